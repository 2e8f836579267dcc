//! Finding a small [`Delta`] between the bytes of two worlds, in about linear time.
//!
//! It works as a patience diff does. Places whose content is in each side exactly once are the anchors, which line the
//! two sides up. Between two anchors, each mismatch ends at the nearest place where the sides agree again. Neither half
//! would do alone: a column of equal values has no anchors, and in a column of similar ones the nearest agreement is
//! often with the wrong row.

use super::delta::Delta;

/// An odd number whose bits look random, for multiplicative hashes.
const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
/// About one place in so many is a candidate for an anchor.
const SPACING: usize = 128;

/// Bytes that are ready to be compared.
pub(super) struct Sampled {
    bytes: Vec<u8>,
    /// Places that were picked by the hash of the 32 bytes before them, with that hash, which no other place has. They
    /// are in the order of the hashes.
    samples: Vec<(u64, usize)>,
}

/// A place in each side, where the two are taken to be in line.
#[derive(Clone, Copy)]
struct Anchor {
    old: usize,
    new: usize,
}

impl Anchor {
    fn shift(self) -> i64 {
        self.new as i64 - self.old as i64
    }
}

impl Sampled {
    pub fn new(bytes: Vec<u8>) -> Self {
        let (mut all, mut hash) = (Vec::new(), 0_u64);
        for (at, &byte) in bytes.iter().enumerate() {
            let mixed = (u64::from(byte) + 1).wrapping_mul(MIX);
            hash = (hash << 2).wrapping_add(mixed ^ mixed >> 29);
            if hash.wrapping_mul(MIX) < u64::MAX / SPACING as u64 {
                all.push((hash, at + 1));
            }
        }
        all.sort_unstable();
        let unique = all.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() == 1);
        Self { bytes, samples: unique.map(|same| same[0]).collect() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The edits that turn these bytes into `new`.
    pub fn delta_to(&self, new: &Self) -> Delta {
        let in_both = new.samples.iter().filter_map(|&(hash, new)| {
            let found = self.samples.binary_search_by_key(&hash, |sample| sample.0).ok()?;
            Some(Anchor { old: self.samples[found].1, new })
        });
        let mut anchors: Vec<Anchor> = in_both.collect();
        anchors.sort_unstable_by_key(|anchor| anchor.new);
        let mut anchors = longest_ascending(&anchors);
        anchors.insert(0, Anchor { old: 0, new: 0 });
        anchors.push(Anchor { old: self.bytes.len(), new: new.bytes.len() });

        let (mut delta, mut seen) = (Delta::default(), [[0; SEEN]; 2]);
        for ends in without_detours(&anchors).windows(2) {
            let (from, to) = (ends[0], ends[1]);
            diff_between(&self.bytes[from.old..to.old], &new.bytes[from.new..to.new], &mut seen, &mut delta);
        }
        delta
    }
}

/// The most anchors that are in the same order in both sides. They are given in that of the new one.
fn longest_ascending(anchors: &[Anchor]) -> Vec<Anchor> {
    // For each length, the sequence of that length which ends earliest; and for each anchor, the one before it.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (at, anchor) in anchors.iter().enumerate() {
        let length = ends.partition_point(|&end| anchors[end].old < anchor.old);
        previous.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&at| previous[at]);
    let mut longest: Vec<Anchor> = backwards.map(|at| anchors[at]).collect();
    longest.reverse();
    longest
}

/// Leaves out each run of anchors that costs more to get to and back from than it stands for. A lone mark that has
/// moved along a column of equal values makes such a run.
fn without_detours(anchors: &[Anchor]) -> Vec<Anchor> {
    let mut runs: Vec<&[Anchor]> = Vec::new();
    for next in anchors.chunk_by(|a, b| a.shift() == b.shift()) {
        while let [.., before, run] = runs[..] {
            let [before, shift, after] = [before, run, next].map(|run| run[0].shift());
            if shift.abs_diff(shift.clamp(before.min(after), before.max(after))) <= (run.len() * SPACING) as u64 {
                break;
            }
            runs.pop();
        }
        runs.push(next);
    }
    runs.concat()
}

/// How many words of each side [`next_agreement`] remembers.
const SEEN: usize = 1 << 12;

/// For each side, where a word with each hash was last seen. Entries are checked before use, so none is ever cleared.
type Seen = [[usize; SEEN]; 2];

fn diff_between(old: &[u8], new: &[u8], seen: &mut Seen, delta: &mut Delta) {
    if old == new {
        return delta.keep(old.len());
    }
    let suffix = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (mut old, mut new) = (&old[..old.len() - suffix], &new[..new.len() - suffix]);
    while !old.is_empty() || !new.is_empty() {
        let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        delta.keep(same);
        (old, new) = (&old[same..], &new[same..]);
        let [skipped, inserted] = next_agreement([old, new], seen);
        delta.replace(skipped, &new[..inserted]);
        (old, new) = (&old[skipped..], &new[inserted..]);
    }
    delta.keep(suffix);
}

/// The nearest places in two sides at which the same eight bytes begin, or else their ends. Fewer bytes would not pay
/// for an edit.
fn next_agreement(sides: [&[u8]; 2], seen: &mut Seen) -> [usize; 2] {
    let word = |side: usize, at: usize| Some(u64::from_le_bytes(*sides[side].get(at..)?.first_chunk()?));
    for at in 0..sides[0].len().max(sides[1].len()) {
        for (side, other) in [(0, 1), (1, 0)] {
            let Some(ours) = word(side, at) else { continue };
            let hash = (ours.wrapping_mul(MIX) >> (u64::BITS - SEEN.ilog2())) as usize;
            seen[side][hash] = at;
            for theirs in [at, seen[other][hash]] {
                if theirs <= at && word(other, theirs) == Some(ours) {
                    return if side == 0 { [at, theirs] } else { [theirs, at] };
                }
            }
        }
    }
    sides.map(<[u8]>::len)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;

    #[test]
    fn any_stretch_of_a_chain_of_deltas_leads_to_the_bytes_at_its_end() {
        for seed in 0..20 {
            let (mut rng, mut versions) = (Rng::new(seed, 0), vec![Vec::new()]);
            let alphabet = [1, 2, 256][seed as usize % 3];
            for _ in 0..12 {
                let mut bytes = versions[versions.len() - 1].clone();
                for _ in 0..rng.below(6) {
                    let (at, most) = (rng.below(bytes.len() as u32 + 1) as usize, [4, 40, 900][rng.below(3) as usize]);
                    let end = bytes.len().min(at + rng.below(most) as usize);
                    match rng.below(4) {
                        0 => bytes.rotate_left(at),
                        1 => bytes.extend_from_within(at..end),
                        _ => drop(bytes.splice(at..end, (0..rng.below(2 * most)).map(|_| rng.below(alphabet) as u8))),
                    }
                }
                versions.push(bytes);
            }
            let sampled: Vec<Sampled> = versions.iter().cloned().map(Sampled::new).collect();
            let deltas: Vec<Delta> = sampled.windows(2).map(|pair| pair[0].delta_to(&pair[1])).collect();
            for (from, to) in (0..versions.len()).flat_map(|to| (0..to).map(move |from| (from, to))) {
                let made = Delta::replacing(0, &versions[from]).then(&Delta::chain(&deltas[from..to]));
                assert!(made.inserted() == versions[to], "seed {seed}, from {from} to {to}");
            }
        }
    }
}
