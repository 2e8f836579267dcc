//! Recognising a fault that comes again because its tick is run again.

use super::fault::Fault;
use crate::base::Checksum;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};

/// Past this many faults in the ticks that a rollback spans, the oldest are reported again.
const REMEMBERED: usize = 1 << 16;

/// A fault's tick, and a digest of the rest.
type Print = (u64, u64);

#[derive(Default)]
pub(crate) struct Repeats {
    /// Those of the ticks that led to the present.
    past: VecDeque<Print>,
    /// Those of ticks that were undone, with how often each came.
    undone: BTreeMap<Print, u32>,
}

impl Repeats {
    /// Notes a fault, and says whether it was reported before a rollback.
    pub fn is_repeat(&mut self, fault: &Fault) -> bool {
        let print = (fault.place.tick, Checksum::of(&fault.to_string()).to_bits());
        if self.past.len() == REMEMBERED {
            self.past.pop_front();
        }
        self.past.push_back(print);
        let Entry::Occupied(mut count) = self.undone.entry(print) else { return false };
        *count.get_mut() -= 1;
        if *count.get() == 0 {
            count.remove();
        }
        true
    }

    /// The ticks after this one are undone.
    #[inline]
    pub fn go_back(&mut self, tick: u64) {
        while let Some(print) = self.past.pop_back_if(|print| print.0 > tick) {
            *self.undone.entry(print).or_default() += 1;
        }
        while self.undone.len() > REMEMBERED {
            self.undone.pop_first();
        }
    }
}
