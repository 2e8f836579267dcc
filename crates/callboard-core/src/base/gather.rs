//! Collecting into ordered maps and sets with less code.

pub(crate) trait Gather: Iterator + Sized {
    /// Like `collect`, but it inserts the items one by one. Collecting a `BTreeMap` or a `BTreeSet` is quicker for very
    /// many items, but compiles a whole sort for each type, which adds kilobytes to a browser's download.
    fn gather<C: Default + Extend<Self::Item>>(self) -> C {
        let mut all = C::default();
        all.extend(self);
        all
    }
}

impl<I: Iterator> Gather for I {}
