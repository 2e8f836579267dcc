//! What is due when, on one clock.
//!
//! ```text
//!   wheel  [bucket][bucket][bucket] ..   1,024 of 12 ms each, from `turn` on
//!             |
//!           block -> block               ten items each
//!   far    a heap of all that is due later
//! ```
//!
//! What is due within some seconds goes on a wheel, where adding and taking cost the same however many there are. The
//! rest goes in a heap. Where an item is depends on this copy's history, so the caller sorts what it takes.

use crate::base::{Stamped, versioned};

/// A bucket of the wheel spans this power of two of time's units, which is 12 ms.
const BUCKET_BITS: u32 = 23;
const BUCKETS: u64 = 1024;
/// A world with fewer timers than this does not pay for a wheel.
const FEW: usize = 64;
const BLOCK: usize = 10;
/// Ends a list of blocks.
const END: u32 = u32::MAX;

/// It may be stale: the timer may have ended or moved since.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Due {
    pub at: u64,
    pub serial: u64,
    /// That of a timer's entry, or the slot whose life span it is.
    pub index: u32,
    pub life_span: bool,
}

/// Buckets share one pool of blocks, so a steady game stops allocating wherever its bursts fall.
#[derive(Clone, Copy)]
struct Block {
    len: u32,
    next: u32,
    items: [Due; BLOCK],
}

#[derive(Clone, Copy)]
struct Bucket {
    first: u32,
    last: u32,
    earliest: u64,
}

impl Bucket {
    const EMPTY: Self = Self { first: END, last: END, earliest: u64::MAX };
}

#[derive(Default)]
pub(crate) struct Queue {
    /// A binary heap with the earliest first. The standard one could only be copied whole.
    far: Stamped<Due>,
    buckets: Stamped<Bucket>,
    blocks: Stamped<Block>,
    free_blocks: Stamped<u32>,
    on_wheel: usize,
    /// The number of the wheel's earliest bucket.
    turn: u64,
}

versioned!(Queue {
    cloned: on_wheel, turn;
    versioned: far, buckets, blocks, free_blocks;
});

impl Queue {
    pub fn len(&self) -> usize {
        self.far.len() + self.on_wheel
    }

    pub fn clear(&mut self) {
        self.far.truncate(0);
        self.buckets.truncate(0);
        self.blocks.truncate(0);
        self.free_blocks.truncate(0);
        self.on_wheel = 0;
    }

    #[inline]
    pub fn push(&mut self, item: Due) {
        let near = (item.at >> BUCKET_BITS).wrapping_sub(self.turn) < BUCKETS;
        if near && (!self.buckets.is_empty() || self.far.len() >= FEW) {
            self.buckets.grow_to(BUCKETS as usize, || Bucket::EMPTY);
            self.put_on_wheel(item);
        } else {
            self.push_far(item);
        }
    }

    fn push_far(&mut self, item: Due) {
        let mut at = self.far.len();
        while let Some(parent) = at.checked_sub(1).map(|before| before / 2).filter(|&parent| item < self.far[parent]) {
            self.far.put(at, self.far[parent]);
            at = parent;
        }
        self.far.put(at, item);
    }

    fn remove_earliest_far(&mut self) {
        let (Some(item), mut at) = (self.far.pop(), 0) else { return };
        while let Some(child) = (2 * at + 1..self.far.len().min(2 * at + 3)).min_by_key(|&child| self.far[child])
            && self.far[child] < item
        {
            self.far[at] = self.far[child];
            at = child;
        }
        if let Some(place) = self.far.get_mut(at) {
            *place = item;
        }
    }

    #[inline]
    fn put_on_wheel(&mut self, item: Due) {
        let bucket = &mut self.buckets[((item.at >> BUCKET_BITS) % BUCKETS) as usize];
        bucket.earliest = bucket.earliest.min(item.at);
        self.on_wheel += 1;
        if let Some(block) = self.blocks.get_mut(bucket.last as usize)
            && let Some(place) = block.items.get_mut(block.len as usize)
        {
            (*place, block.len) = (item, block.len + 1);
            return;
        }
        let added = self.free_blocks.pop().unwrap_or(self.blocks.len() as u32);
        self.blocks.put(added as usize, Block { len: 1, next: END, items: [item; BLOCK] });
        match std::mem::replace(&mut bucket.last, added) {
            END => bucket.first = added,
            last => self.blocks[last as usize].next = added,
        }
    }

    /// Takes out all that is due by `now`, which never goes back.
    pub fn take_due(&mut self, now: u64, due: &mut Vec<Due>) {
        while let Some(&first) = self.far.first().filter(|first| first.at <= now) {
            due.push(first);
            self.remove_earliest_far();
        }
        let from = std::mem::replace(&mut self.turn, now >> BUCKET_BITS);
        for number in (from..=self.turn).take(if self.on_wheel == 0 { 0 } else { BUCKETS as usize }) {
            let at = (number % BUCKETS) as usize;
            if self.buckets[at].earliest > now {
                continue;
            }
            let mut next = std::mem::replace(&mut self.buckets[at], Bucket::EMPTY).first;
            while let Some(&block) = self.blocks.get(next as usize) {
                self.free_blocks.push(std::mem::replace(&mut next, block.next));
                self.on_wheel -= block.len as usize;
                for &item in &block.items[..block.len as usize] {
                    if item.at <= now { due.push(item) } else { self.put_on_wheel(item) }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Original, Rng, Versioned};

    #[test]
    fn it_gives_what_a_plain_list_would_at_any_pace() {
        let (mut rng, mut now) = (Rng::new(3, 0), 0);
        let (mut queue, mut copy, mut model) = (Queue::default(), Queue::default(), Vec::new());
        for serial in 0..30_000 {
            let wait = rng.u64() >> (26 + rng.below(20));
            let item = Due { at: (now + wait).saturating_sub(1 << 18), serial, ..Due::default() };
            queue.push(item);
            model.push(item);
            if rng.chance(0.02) {
                now += rng.u64() >> (28 + rng.below(20));
                copy.restore(Original::Live(&queue));
                std::mem::swap(&mut copy, &mut queue);
                let mut due = Vec::new();
                queue.take_due(now, &mut due);
                due.sort_by_key(|item| item.serial);
                assert_eq!(due, model.extract_if(.., |item| item.at <= now).collect::<Vec<_>>());
                assert_eq!(queue.len(), model.len());
            }
        }
        assert!(queue.blocks.len() > 10, "the wheel was used");
    }
}
