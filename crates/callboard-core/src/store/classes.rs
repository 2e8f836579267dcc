//! A column's rows sorted into classes by their values, as bit sets. A machine's classes are its states.
//!
//! The sets are a cache that reads the record of writes. No unsafe block relies on them.

use crate::base::TypeIndex;

/// The sets of each column of one table that has any.
#[derive(Default)]
pub(super) struct Classes(Vec<Sets>);

pub(super) struct Sets {
    kind: TypeIndex,
    /// One more than there are classes. The last set has the rows that a walk has misplaced.
    stride: usize,
    /// For each 64 rows, a word of each set.
    bits: Vec<u64>,
}

impl Classes {
    pub fn sets(&mut self, kind: TypeIndex, classes: usize) -> &mut Sets {
        let at = self.0.iter().position(|sets| sets.kind == kind).unwrap_or_else(|| {
            self.0.push(Sets { kind, stride: classes + 1, bits: Vec::new() });
            self.0.len() - 1
        });
        &mut self.0[at]
    }

    /// A function that gives the rows of a word which are in one class.
    #[inline(always)]
    pub fn rows_of(&self, kind: TypeIndex, class: usize) -> impl Fn(usize) -> u64 {
        let sets = self.0.iter().find(|sets| sets.kind == kind);
        let (bits, stride) = sets.map_or((&[][..], 0), |sets| (&sets.bits, sets.stride));
        move |word| bits.get(word * stride + class).copied().unwrap_or(0)
    }

    /// Moves a row to another class, for a write that is marked as [`Class::Kept`](super::written::Class::Kept).
    #[inline]
    pub fn change(&mut self, row: usize, kind: TypeIndex, from: usize, to: usize) {
        if let Some(sets) = self.0.iter_mut().find(|sets| sets.kind == kind)
            && let Some(bits) = sets.bits.get_mut(row / 64 * sets.stride..(row / 64 + 1) * sets.stride)
        {
            bits[from] &= !(1 << (row % 64));
            bits[to] |= 1 << (row % 64);
        }
    }
}

impl Sets {
    /// Puts a row in its class, and says whether it did.
    ///
    /// `reached` is the class and the row that a walk through the classes in turn has come to. That walk must come to each
    /// row once. So a row that changes class is left in none if the walk has passed it, and is otherwise put in the last.
    pub fn sort(&mut self, row: usize, class: usize, reached: Option<(usize, usize)>) -> bool {
        let (bit, end) = (1 << (row % 64), (row / 64 + 1) * self.stride);
        self.bits.resize(self.bits.len().max(end), 0);
        let [classes @ .., misplaced] = &mut self.bits[end - self.stride..end] else { return true };
        if reached.is_some() && *misplaced & bit != 0 {
            return true;
        }
        let old = classes.iter().position(|bits| bits & bit != 0);
        // Between walks a row can be in two classes, if its value was overwritten and then changed state.
        for bits in classes.iter_mut().chain([&mut *misplaced]) {
            *bits &= !bit;
        }
        let Some((old, reached)) = old.filter(|old| *old != class).zip(reached) else {
            classes[class] |= bit;
            return true;
        };
        if (old, row) >= reached {
            classes[classes.len() - 1] |= bit;
        }
        *misplaced |= bit;
        false
    }
}
