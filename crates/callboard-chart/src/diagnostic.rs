//! What is wrong with a chart or a sequence, and how that becomes an error that points into its file.

use std::fmt;

use callboard_core::{ContentError, Source, tools::nearest};

use crate::limits;

/// A byte offset into a file. A chart that was built in code has none.
pub(crate) type Location = Option<usize>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Diagnostic {
    pub location: Location,
    pub field: &'static str,
    pub message: String,
    pub suggestion: Option<String>,
}

impl Diagnostic {
    pub fn new(location: Location, field: &'static str, message: impl Into<String>) -> Self {
        Self { location, field, message: message.into(), suggestion: None }
    }

    pub fn too_deep(location: Location, what: &str) -> Self {
        Self::new(location, "", format!("{what} are nested past the limit of {} levels", limits::NESTING))
    }

    /// Suggests the one of `known` that is nearest to `name`, if any is near.
    pub fn nearest<'a>(mut self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        self.suggestion = nearest(name, known).map(str::to_owned);
        self
    }

    /// Makes the error that points into `source`. With no file, it names the content that `what` describes.
    pub fn locate(&self, source: Option<&Source>, what: &str) -> ContentError {
        match (source, self.location) {
            (Some(source), Some(offset)) => source.error_at(offset, self),
            (Some(source), None) => ContentError::new(self).in_file(source.path()),
            (None, _) => ContentError::new(format!("in {what}, {self}")),
        }
        .in_field(self.field)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        self.suggestion.iter().try_for_each(|near| write!(f, "; did you mean {}?", quoted(near)))
    }
}

impl std::error::Error for Diagnostic {}

/// Puts a user's text between backticks, and cuts it short enough to read.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 80;
    let shown: String = text.chars().take(SHOWN).collect();
    let more = if shown.len() < text.len() { "..." } else { "" };
    format!("`{shown}{more}`")
}
