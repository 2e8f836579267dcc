//! The siblings that a pass has lent out for writing, until they are entered in the record of writes.
//!
//! Setting a row's bit there would be most of the cost of a small hook. So the loop keeps the columns that have been
//! borrowed in a register, which is all that snapshots need. If a call borrows one that has other readers, it also stores
//! a byte for its row.

use super::table::READ;
use super::written::{Class, Writes};

use std::ops::Range;

/// The most words of 64 rows that a pass runs before their loans are entered.
pub(super) const WORDS: usize = 32;

/// What one call of a hook leaves for its pass. An inlined hook keeps it in registers.
#[derive(Default)]
pub(super) struct CallNotes {
    /// Set when a gate changes, so that the pass looks again before its next row.
    pub stops_pass: bool,
    /// The siblings that were borrowed for writing.
    pub loans: u8,
}

pub(super) struct Loans {
    pub table: usize,
    /// The row of the first byte, which is a multiple of 64.
    pub base: usize,
    /// The rows that are being run, and the first of them whose byte has not been entered.
    pub rows: Range<usize>,
    pub unentered: usize,
    /// All that those rows have borrowed, as far as the loop has told.
    pub borrowed: u8,
    /// They are zero for all other rows.
    pub bytes: [u8; WORDS * 64],
}

impl Default for Loans {
    fn default() -> Self {
        Self { table: 0, base: 0, rows: 0..0, unentered: 0, borrowed: 0, bytes: [0; _] }
    }
}

impl Loans {
    /// Enters all loans of the rows that have been run.
    #[inline]
    pub fn finish(&mut self, writes: &mut Writes) {
        let borrowed = std::mem::take(&mut self.borrowed);
        if borrowed & READ != 0 {
            self.tell_readers(self.rows.end, writes);
        }
        if borrowed != 0 {
            for column in writes.tables[self.table].iter_mut().filter(|column| column.loan & borrowed & !READ != 0) {
                column.mark_for_snapshots(self.rows.clone());
            }
        }
    }

    /// Enters the bytes of the rows before `end`.
    pub fn tell_readers(&mut self, end: usize, writes: &mut Writes) {
        let first_word = self.unentered / 64;
        let bytes = &mut self.bytes[first_word * 64 - self.base..end.next_multiple_of(64) - self.base];
        let borrowed = bytes.iter().fold(0, |all, byte| all | byte);
        for column in 0..if borrowed == 0 { 0 } else { writes.tables[self.table].len() } {
            let entry = &writes.tables[self.table][column];
            let bit = entry.loan & !READ;
            if borrowed & bit != 0 && entry.has_readers() {
                for (bytes, word) in bytes.as_chunks::<64>().0.iter().zip(first_word..) {
                    match rows_with(bytes, bit) {
                        0 => {}
                        bits => writes.tell_readers(self.table, column, word, bits, Class::Unknown),
                    }
                }
            }
        }
        bytes.fill(0);
    }
}

/// A bit for each of 64 bytes that has `bit`.
#[inline]
fn rows_with(bytes: &[u8; 64], bit: u8) -> u64 {
    let eights = bytes.as_chunks::<8>().0.iter().map(|&eight| u64::from_le_bytes(eight));
    let lowest = u64::from_le_bytes([1; 8]);
    if eights.clone().fold(lowest * u64::from(bit), |all, eight| all & eight) == lowest * u64::from(bit) {
        return u64::MAX;
    }
    // The multiplication gathers the lowest bit of each byte in the highest byte.
    let gather = |eight: u64| (eight >> bit.trailing_zeros() & lowest).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    eights.rev().fold(0, |bits, eight| bits << 8 | gather(eight))
}
