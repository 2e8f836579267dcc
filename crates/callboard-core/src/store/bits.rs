//! Sets of up to 64 rows, as the bits of a word.

use std::ops::Range;

/// A word's lowest `count` bits, or all of them.
#[inline(always)]
pub(super) fn below(count: usize) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}

/// Each word that has some of these rows, with a bit for each of those.
#[inline(always)]
pub(super) fn words_of(Range { start, end }: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    (start / 64..end.div_ceil(64))
        .map(move |word| (word, below(end - word * 64) & !below(start.saturating_sub(word * 64))))
}

/// The numbers of a word's bits that are set, in ascending order.
#[inline(always)]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
