//! The siblings that a pass has lent out for writing, until they are entered in the record of writes.
//!
//! Setting a row's bit there would be most of the cost of a small hook. So the loop keeps the columns that one call
//! borrows in a register, and stores that as one byte. For a hook that always borrows the same, LLVM makes one `memset`
//! of those stores.

use super::written::{Class, Writes};

use std::ops::Range;

/// The most words of 64 rows that a pass runs before their loans are entered.
pub(super) const WORDS: usize = 32;

/// It is set with each column's bit, so that the compiler knows a byte not to be zero without knowing the column.
pub(super) const ANY: u8 = 1 << 7;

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
    /// The rows that may have loans. The bytes of all others are zero.
    pub rows: Range<usize>,
    pub bytes: [u8; WORDS * 64],
}

impl Default for Loans {
    fn default() -> Self {
        Self { table: 0, base: 0, rows: 0..0, bytes: [0; _] }
    }
}

impl Loans {
    /// Enters the loans of the rows before `end`.
    pub fn enter(&mut self, end: usize, writes: &mut Writes) {
        let rows = self.rows.start..end.min(self.rows.end);
        if rows.is_empty() {
            return;
        }
        self.rows.start = rows.end;
        let first_word = rows.start / 64;
        let bytes = &mut self.bytes[first_word * 64 - self.base..rows.end.next_multiple_of(64) - self.base];
        let borrowed = bytes.iter().fold(0, |all, byte| all | byte);
        if borrowed == 0 {
            return;
        }
        for column in 0..writes.tables[self.table].len() {
            let entry = &mut writes.tables[self.table][column];
            let bit = entry.loan;
            if borrowed & bit == 0 {
                continue;
            }
            // Snapshots need not know the very rows.
            entry.mark_for_snapshots(rows.clone());
            if entry.has_readers() {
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
