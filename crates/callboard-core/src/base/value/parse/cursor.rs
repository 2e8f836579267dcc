//! Where the parser is in its text.

pub(super) type Parsed<T> = Result<T, (usize, String)>;

pub(super) struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    pub(super) depth: usize,
    /// How many values have been read, and how many may be.
    pub(super) values: usize,
    pub(super) most_values: usize,
}
