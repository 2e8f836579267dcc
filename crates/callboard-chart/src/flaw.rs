//! What is wrong with a chart or a sequence, and how that becomes an error that points into its file.

use std::fmt;

use callboard_core::{ContentError, Source, tools::nearest};

use crate::limits;

/// A byte offset into a file. What was built in code has none.
pub(crate) type Spot = Option<usize>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Flaw {
    pub spot: Spot,
    pub field: &'static str,
    pub message: String,
    pub suggestion: Option<String>,
}

impl Flaw {
    pub fn new(spot: Spot, field: &'static str, message: impl Into<String>) -> Self {
        Self { spot, field, message: message.into(), suggestion: None }
    }

    pub fn too_deep(spot: Spot, what: &str) -> Self {
        Self::new(spot, "", format!("{what} are nested past the limit of {} levels", limits::NESTING))
    }

    /// Suggests the one of `known` that is nearest to `name`, if any is near.
    pub fn nearest<'a>(mut self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        self.suggestion = nearest(name, known).map(str::to_owned);
        self
    }

    /// The error in its file, or with no file, in the content that `what` describes.
    pub fn locate(&self, source: Option<&Source>, what: &str) -> ContentError {
        match (source, self.spot) {
            (Some(source), Some(offset)) => source.error_at(offset, self),
            (Some(source), None) => ContentError::new(self).in_file(source.path()),
            (None, _) => ContentError::new(format!("in {what}, {self}")),
        }
        .in_field(self.field)
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        self.suggestion.iter().try_for_each(|near| write!(f, "; did you mean {}?", quoted(near)))
    }
}

impl std::error::Error for Flaw {}

/// A user's text between backticks, and short enough to read.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 80;
    let shown: String = text.chars().take(SHOWN).collect();
    let more = if shown.len() < text.len() { "..." } else { "" };
    format!("`{shown}{more}`")
}
