//! How one run of bytes differs from another, and how such differences add up.

use crate::base::wire::{Flaw, Reader, Writer, tag};
use serde::Serializer;
use std::borrow::Cow;

/// The edits that turn old bytes into new ones, from front to back. Together they keep or skip each old byte once.
///
/// ```text
/// old    a b c d e f g h
/// edits  keep 2, skip 3, insert "XY";  keep 3
/// new    a b X Y f g h
/// ```
///
/// No edit can repeat or reorder old bytes. So however a list of deltas was forged, what it makes is no longer than
/// what it inserts, and two deltas merge into one in linear time. Lengths fit a `u32`, since files are smaller.
#[derive(Clone, Default)]
pub(super) struct Delta {
    edits: Vec<Edit>,
    /// What all the edits insert.
    inserted: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Edit {
    keep: u32,
    skip: u32,
    insert: u32,
}

impl Delta {
    /// The delta that skips all of `old_len` bytes, and inserts these.
    pub fn replacing(old_len: usize, bytes: &[u8]) -> Self {
        let mut delta = Self::default();
        delta.replace(old_len, bytes);
        delta
    }

    /// What it inserts. If there were no old bytes, that is all of the new ones.
    pub fn inserted(&self) -> &[u8] {
        &self.inserted
    }

    pub fn new_len(&self) -> usize {
        self.edits.iter().map(|edit| edit.keep as usize).sum::<usize>() + self.inserted.len()
    }

    /// Goes on by keeping so many old bytes.
    pub fn keep(&mut self, count: usize) {
        match self.edits.last_mut() {
            _ if count == 0 => {}
            Some(last) if last.skip == 0 && last.insert == 0 => last.keep += count as u32,
            _ => self.edits.push(Edit { keep: count as u32, ..Edit::default() }),
        }
    }

    /// Goes on by putting `bytes` in the place of so many old ones.
    pub fn replace(&mut self, count: usize, bytes: &[u8]) {
        let mut last = self.edits.pop().unwrap_or_default();
        last.skip += count as u32;
        last.insert += bytes.len() as u32;
        self.edits.push(last);
        self.inserted.extend_from_slice(bytes);
    }

    /// The one delta that does what these do in turn. There must be at least one.
    ///
    /// Merging by halves takes time for the edits, and not for the bytes that each delta keeps.
    pub fn chain(deltas: &[Self]) -> Cow<'_, Self> {
        if deltas.len() == 1 {
            return Cow::Borrowed(&deltas[0]);
        }
        let (earlier, later) = deltas.split_at(deltas.len() / 2);
        Cow::Owned(Self::chain(earlier).then(&Self::chain(later)))
    }

    /// The delta that does this and then `next`, whose old bytes are this one's new bytes.
    pub fn then(&self, next: &Self) -> Self {
        let mut merged = Self::default();
        let (mut edits, mut ours, mut theirs) = (self.edits.iter(), &self.inserted[..], &next.inserted[..]);
        // What is left of the edit of ours that `next` has got to.
        let mut left = Edit::default();
        for edit in &next.edits {
            for (mut count, is_kept) in [(edit.keep, true), (edit.skip, false)] {
                while count > 0 {
                    let (old, new) = (count.min(left.keep), count.saturating_sub(left.keep).min(left.insert));
                    let (bytes, rest) = ours.split_at(new as usize);
                    if is_kept {
                        merged.keep(old as usize);
                        merged.replace(0, bytes);
                    } else {
                        merged.replace(old as usize, &[]);
                    }
                    (ours, count, left.keep, left.insert) =
                        (rest, count - old - new, left.keep - old, left.insert - new);
                    if count > 0 {
                        merged.replace(left.skip as usize, &[]);
                        left = *edits.next().expect("a delta is checked against the length of its old bytes");
                    }
                }
            }
            let (bytes, rest) = theirs.split_at(edit.insert as usize);
            merged.replace(0, bytes);
            theirs = rest;
        }
        merged.replace((left.skip + edits.map(|edit| edit.skip).sum::<u32>()) as usize, &[]);
        merged
    }

    /// Adds it to a document, as a tuple that has two counts and a run of bytes for each edit.
    pub fn write(&self, writer: &mut Writer) -> Result<(), Flaw> {
        let mut inserted = &self.inserted[..];
        writer.open(tag::TUPLE)?;
        for edit in &self.edits {
            let (bytes, rest) = inserted.split_at(edit.insert as usize);
            writer.add(&edit.keep)?;
            writer.add(&edit.skip)?;
            writer.serialize_bytes(bytes)?;
            inserted = rest;
        }
        writer.close();
        Ok(())
    }

    /// Reads what follows the tag of that tuple, and refuses it unless it accounts for exactly `old_len` bytes.
    pub fn read(reader: &mut Reader, mut old_len: usize) -> Result<Self, Flaw> {
        let unfit = || Flaw::new("a difference does not fit the world before it");
        let mut delta = Self::default();
        while !reader.cursor.accept(tag::END) {
            let (keep, skip): (usize, usize) = (reader.read()?, reader.read()?);
            old_len = old_len.checked_sub(keep).and_then(|rest| rest.checked_sub(skip)).ok_or_else(unfit)?;
            delta.keep(keep);
            delta.replace(skip, reader.read()?);
        }
        delta.edits.shrink_to_fit();
        delta.inserted.shrink_to_fit();
        if old_len == 0 { Ok(delta) } else { Err(unfit()) }
    }
}
