//! Which rows a pass leaves out, as bit sets, so that a run of open rows costs nothing per row.

use super::bits::{below, words_of};
use super::classes::Classes;
use crate::base::{Stamped, TypeIndex, reusing_clone, versioned};
use std::ops::{BitOr, Range};

bitflags::bitflags! {
    /// A set of reasons why a controller may not run on a node. `WorldRef::gates` works them out.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Gates: u16 {
        /// The node is starting or ending.
        const NOT_PLAYING = 1;
        /// The node has begun play since the top of this tick.
        const FRESH = 1 << 1;
        /// The node's simulation is culled.
        const CULLED = 1 << 2;
        /// This client shows the node, but does not predict it.
        const PROXY = 1 << 3;
        /// The node has a time scale of its own, or runs in a pause. This stops no hook, but its row needs its own `dt`.
        const OWN_TIME = 1 << 4;
        /// Some of the node's controllers tick on an interval. This too only asks for a look at the row.
        const HAS_INTERVALS = 1 << 5;

        /// `set_enabled` or a panic has disabled the controller.
        const DISABLED = 1 << 6;
        /// `set_ticking` has taken the controller out of the phases.
        const NOT_TICKING = 1 << 7;
        /// The controller was removed, and waits for its teardown.
        const REMOVED = 1 << 8;
        /// The controller was added to a playing node, and has not begun play.
        const NOT_BEGUN = 1 << 9;
        /// The controller ticks on an interval, and this tick is not its turn.
        const BETWEEN_TURNS = 1 << 10;
        /// A pause stops the controller. A caller asks for this gate only if the game was paused when its phase began.
        const PAUSED = 1 << 11;
        /// Gameplay has culled the node's rendering too.
        const HIDDEN = 1 << 12;
    }
}

/// The store keeps the lowest gates for each row.
const GATES_PER_ROW: usize = 6;

impl Gates {
    pub const OPEN: Self = Self::empty();

    /// The store keeps one bit for all of these, in the controller's own column.
    pub const OF_CONTROLLER: Self = Self::DISABLED.union(Self::NOT_TICKING).union(Self::REMOVED).union(Self::NOT_BEGUN);

    /// What holds up event handlers and changes of state. `input` is also held up by `PROXY` and `PAUSED`.
    pub const FOR_EVENTS: Self = Self::NOT_PLAYING.union(Self::DISABLED).union(Self::REMOVED).union(Self::NOT_BEGUN);
    /// What holds up the hooks of all three phases. `PAUSED` does too, and for `simulate` `PROXY`.
    pub const FOR_PHASES: Self =
        Self::NOT_PLAYING.union(Self::FRESH).union(Self::CULLED).union(Self::OF_CONTROLLER).union(Self::BETWEEN_TURNS);
    /// What holds up a system's pass over its group, when an event or a change sets that off.
    pub const FOR_REACTIONS: Self = Self::NOT_PLAYING.union(Self::CULLED);
    /// What holds up render hooks, besides what the host has culled.
    pub const FOR_RENDERING: Self = Self::NOT_PLAYING.union(Self::DISABLED).union(Self::HIDDEN);

    /// The reasons in words.
    pub fn words(self) -> impl Iterator<Item = &'static str> {
        let all = [
            (Self::NOT_PLAYING, "its actor is not playing"),
            (Self::FRESH, "its actor began play in this tick"),
            (Self::CULLED, "its actor is culled"),
            (Self::PROXY, "its actor is a proxy"),
            (Self::DISABLED, "it is disabled"),
            (Self::NOT_TICKING, "it is set not to tick"),
            (Self::REMOVED, "it was removed"),
            (Self::NOT_BEGUN, "it has not begun play"),
            (Self::BETWEEN_TURNS, "it is between the turns of its interval"),
            (Self::PAUSED, "the game is paused"),
        ];
        all.into_iter().filter(move |&(gate, _)| self.intersects(gate)).map(|(_, words)| words)
    }

    #[must_use]
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::OPEN }
    }

    /// The plane of a single gate.
    const fn plane(self) -> usize {
        self.bits().ilog2() as usize
    }
}

/// One table's gates, 64 rows to a word.
#[derive(Default)]
pub(super) struct TableGates {
    /// The rows that have any gate. In most words that is none, and the rest need not be read.
    any: Vec<u64>,
    each: Stamped<[u64; GATES_PER_ROW]>,
    /// The first word that may have a fresh row.
    first_fresh: Option<usize>,
    /// For the columns that have any, the rows that are blocked for that controller alone. Missing words are zero.
    blocked: Vec<ColumnGate>,
    pub classes: Classes,
}

versioned!(TableGates {
    cloned: any, first_fresh, blocked;
    versioned: each;
    local: classes;
});

/// How far a pass over a table has come, and which rows it wants.
#[derive(Clone, Copy)]
pub(crate) struct Walk {
    pub table: u32,
    /// The next row to look at. After an error or a panic, the row before it is the one that failed.
    pub row: usize,
    pub end: usize,
    /// The controller type or system that runs. Rows in which that one controller is switched off are passed over.
    pub kind: TypeIndex,
    /// If given, rows in which that controller is of another class are passed over too.
    pub class: Option<usize>,
    /// So are rows with any of these gates.
    pub skip: Gates,
    /// The pass returns before a row with any of these.
    pub stop: Gates,
}

struct ColumnGate {
    kind: TypeIndex,
    rows: Vec<u64>,
}

reusing_clone!(ColumnGate { kind, rows });

impl ColumnGate {
    fn get(&self, row: usize) -> bool {
        self.rows.get(row / 64).is_some_and(|bits| bits >> (row % 64) & 1 != 0)
    }

    fn set(&mut self, row: usize, blocked: bool) {
        self.rows.resize(self.rows.len().max(row / 64 + 1), 0);
        self.rows[row / 64] = self.rows[row / 64] & !(1 << (row % 64)) | u64::from(blocked) << (row % 64);
    }
}

impl TableGates {
    #[inline(always)]
    pub fn closed(&self, word: usize, gates: Gates) -> u64 {
        if self.any[word] == 0 {
            return 0;
        }
        let chosen = |plane: usize| 0_u64.wrapping_sub(u64::from(gates.bits() >> plane & 1));
        self.each[word].iter().enumerate().fold(0, |closed, (plane, bits)| closed | bits & chosen(plane))
    }

    #[inline(always)]
    pub fn is_open(&self, row: usize) -> bool {
        self.any[row / 64] >> (row % 64) & 1 == 0
    }

    #[inline]
    pub fn get(&self, row: usize) -> Gates {
        if self.is_open(row) {
            return Gates::OPEN;
        }
        let bit = |(plane, bits): (usize, &u64)| ((bits >> (row % 64) & 1) as u16) << plane;
        Gates::from_bits_retain(self.each[row / 64].iter().enumerate().map(bit).sum())
    }

    /// Adds rows after the last, with the gate [`Gates::NOT_PLAYING`].
    pub fn add_rows(&mut self, rows: Range<usize>) {
        let words = rows.end.div_ceil(64).max(self.any.len());
        self.any.resize(words, 0);
        self.each.grow_to(words, Default::default);
        for (word, bits) in words_of(rows) {
            self.any[word] |= bits;
            self.each[word][Gates::NOT_PLAYING.plane()] |= bits;
        }
    }

    /// Takes some gates from a row and gives it others, at least one. Only the planes that are named are touched.
    #[inline(always)]
    pub fn turn(&mut self, row: usize, open: Gates, close: Gates) {
        let (word, bit) = (row / 64, 1 << (row % 64));
        self.any[word] |= bit;
        for (plane, bits) in self.each[word].iter_mut().enumerate() {
            if close.bits() >> plane & 1 != 0 {
                *bits |= bit;
            } else if open.bits() >> plane & 1 != 0 {
                *bits &= !bit;
            }
        }
        if close.intersects(Gates::FRESH) {
            self.first_fresh = Some(self.first_fresh.map_or(word, |first| first.min(word)));
        }
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, gates: Gates) {
        let (word, others) = (row / 64, !(1 << (row % 64)));
        if self.any[word] & !others != 0 {
            self.any[word] &= others;
            self.each[word].iter_mut().for_each(|bits| *bits &= others);
        }
        if gates != Gates::OPEN {
            self.turn(row, Gates::OPEN, gates);
        }
    }

    pub fn open_fresh(&mut self) {
        let Some(first) = self.first_fresh.take() else { return };
        for word in first..self.any.len() {
            if self.any[word] != 0 && self.each[word][Gates::FRESH.plane()] != 0 {
                self.each[word][Gates::FRESH.plane()] = 0;
                self.any[word] = self.each[word].iter().fold(0, BitOr::bitor);
            }
        }
    }

    pub fn set_blocked(&mut self, row: usize, kind: TypeIndex, blocked: bool) {
        if blocked && self.blocked.iter().all(|column| column.kind != kind) {
            self.blocked.push(ColumnGate { kind, rows: Vec::new() });
        }
        self.blocked.iter_mut().filter(|column| column.kind == kind).for_each(|column| column.set(row, blocked));
    }

    /// The kinds for which a row is blocked.
    pub fn blocked_for(&self, row: usize) -> impl Iterator<Item = TypeIndex> {
        self.blocked.iter().filter(move |column| column.get(row)).map(|column| column.kind)
    }

    /// Moves the gates of the row `from`, which must have some, to the row `to`. If they are one row, it is left with none.
    #[inline]
    fn move_gates(&mut self, from: usize, to: usize) {
        let (given, taken) = (1 << (to % 64), 1 << (from % 64));
        let moved = self.each[from / 64].map(|bits| (bits >> (from % 64) & 1) << (to % 64));
        self.any[to / 64] |= given;
        self.each[to / 64].iter_mut().zip(moved).for_each(|(bits, moved)| *bits = *bits & !given | moved);
        self.any[from / 64] &= !taken;
        self.each[from / 64].iter_mut().for_each(|bits| *bits &= !taken);
        if moved[Gates::FRESH.plane()] != 0 {
            self.first_fresh = self.first_fresh.map(|first| first.min(to / 64));
        }
    }

    /// Gives `row` the gates of `last`, and clears those.
    #[inline(always)]
    pub fn swap_remove(&mut self, row: usize, last: usize) {
        if self.any[last / 64] >> (last % 64) & 1 == 0 {
            self.set(row, Gates::OPEN);
        } else {
            self.move_gates(last, row);
        }

        for column in &mut self.blocked {
            column.set(row, column.get(last));
            column.set(last, false);
        }
    }

    /// A function that gives the rows of a word which a walk passes over.
    #[inline(always)]
    fn skipped(&self, walk: &Walk) -> impl Fn(usize) -> u64 {
        let (skip, blocked) = (walk.skip, self.blocked_rows(walk.kind));
        let class = walk.class.map(|class| self.classes.rows_of(walk.kind, class));
        #[inline(always)]
        move |word| {
            let other_classes = class.as_ref().map_or(0, |rows_of_class| !rows_of_class(word));
            self.closed(word, skip) | blocked.get(word).copied().unwrap_or(0) | other_classes
        }
    }

    /// The next row that a walk does not pass over, or its end.
    #[inline]
    pub fn next_open(&self, walk: &Walk) -> usize {
        let skipped = self.skipped(walk);
        first_row(walk, |word| !skipped(word))
    }

    /// The next row that a walk passes over or stops at, or its end.
    pub fn next_closed(&self, walk: &Walk) -> usize {
        let skipped = self.skipped(walk);
        first_row(walk, |word| skipped(word) | self.closed(word, walk.stop))
    }

    /// The next rows of a walk as a bit each, in `words` from that of `walk.row` on. It returns where the rows that it has
    /// covered end, which is early if there is a row to stop at.
    #[inline(never)]
    pub fn pick(&self, walk: &Walk, words: &mut [u64]) -> usize {
        let (first, skipped) = (walk.row / 64, self.skipped(walk));
        let mut end = walk.end.min((first + words.len()) * 64);
        let words = &mut words[..end.div_ceil(64) - first];
        words.fill(u64::MAX);
        words[0] = !below(walk.row % 64);
        words[words.len() - 1] &= below(end - (first + words.len() - 1) * 64);
        let has_gates = self.any[first..first + words.len()].iter().fold(0, BitOr::bitor) != 0;
        if !has_gates && walk.class.is_none() && self.blocked_rows(walk.kind).is_empty() {
            return end;
        }
        for (rows, word) in words.iter_mut().zip(first..) {
            *rows &= !skipped(word);
            let stops = *rows & self.closed(word, walk.stop);
            if stops != 0 {
                (*rows, end) =
                    (*rows & below(stops.trailing_zeros() as usize), word * 64 + stops.trailing_zeros() as usize);
                break;
            }
        }
        end
    }

    #[inline]
    fn blocked_rows(&self, kind: TypeIndex) -> &[u64] {
        self.blocked.iter().find(|column| column.kind == kind).map_or(&[], |column| &column.rows)
    }
}

/// The first of a walk's rows that is among those which `rows_of` gives for its word, or the walk's end.
#[inline(always)]
fn first_row(walk: &Walk, rows_of: impl Fn(usize) -> u64) -> usize {
    let mut wanted = !below(walk.row % 64);
    let found = (walk.row / 64..walk.end.div_ceil(64)).find_map(|word| {
        let rows = std::mem::replace(&mut wanted, u64::MAX) & rows_of(word);
        (rows != 0).then(|| word * 64 + rows.trailing_zeros() as usize)
    });
    found.map_or(walk.end, |row| row.min(walk.end))
}
