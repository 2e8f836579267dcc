//! Places in files, the errors and warnings that point at them, and the limits on an import.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use callboard_core::{ContentError, tools::printable};

pub(crate) type Result<T, E = ContentError> = std::result::Result<T, E>;

/// A file, and a line in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct At {
    pub file: Arc<str>,
    pub line: Option<u32>,
}

impl At {
    pub fn file(name: &str) -> Self {
        Self { file: name.into(), line: None }
    }

    pub fn line(file: Arc<str>, line: u32) -> Self {
        Self { file, line: Some(line) }
    }

    /// `field` is empty if no one field is at fault.
    pub fn error(&self, field: &str, message: impl Into<String>) -> ContentError {
        let error = ContentError::new(message.into()).in_file(&*self.file).in_field(field);
        self.line.into_iter().fold(error, |error, line| error.at_line(line as usize))
    }
}

/// The start of a piece of a file, quoted so that it cannot disturb a terminal.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Something in a file that loads, but not as the designer may expect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The file, as it was opened.
    pub file: String,
    /// The line of the first case.
    pub line: Option<usize>,
    /// The level, unless it concerns the whole file.
    pub level: Option<String>,
    /// The entity or layer of the first case, such as `entity "Door" (id 12)`.
    pub subject: Option<String>,
    /// What is wrong, and what was done about it.
    pub message: String,
    /// How many times the same thing was found in this level.
    pub count: usize,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&printable(&self.file))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        if let Some(level) = &self.level {
            write!(f, ": level {level:?}")?;
        }
        if let Some(subject) = &self.subject {
            write!(f, ": {subject}")?;
        }
        if self.count > 1 {
            write!(f, " and {} more", self.count - 1)?;
        }
        write!(f, ": {}", printable(&self.message))
    }
}

/// Gathers warnings, folding repeats within a level into the first.
#[derive(Default)]
pub(crate) struct Warnings {
    /// The level being worked on.
    pub level: Option<String>,
    pub list: Vec<Warning>,
    seen: BTreeMap<(Option<String>, String), usize>,
}

impl Warnings {
    /// Adds the level and `subject` to an error's message.
    pub fn blame(&self, error: ContentError, subject: &str) -> ContentError {
        let level = self.level.as_deref().unwrap_or_default();
        let subject = if subject.is_empty() { String::new() } else { format!(", {subject}") };
        let file = error.file().unwrap_or("".as_ref()).to_string_lossy();
        let at = At { file: file.into(), line: error.line().map(|line| line as u32) };
        at.error(error.field().unwrap_or_default(), format!("{} (level {level:?}{subject})", error.message()))
    }

    /// Like `add`, for a cause whose repeats are not worth counting.
    pub fn add_once(&mut self, at: &At, subject: &str, message: String) {
        if !self.seen.contains_key(&(self.level.clone(), message.clone())) {
            self.add(at, subject, message);
        }
    }

    /// `subject` is empty if the warning concerns the whole level.
    pub fn add(&mut self, at: &At, subject: &str, message: impl Into<String>) {
        let message = message.into();
        let index = *self.seen.entry((self.level.clone(), message.clone())).or_insert(self.list.len());
        match self.list.get_mut(index) {
            Some(first) => first.count += 1,
            None => self.list.push(Warning {
                file: at.file.to_string(),
                line: at.line.map(|line| line as usize),
                level: self.level.clone(),
                subject: (!subject.is_empty()).then(|| subject.to_owned()),
                message,
                count: 1,
            }),
        }
    }
}

/// How much more an import may unpack. Everything that can be far larger than its text is charged before it is made.
pub(crate) struct Budget {
    limit: u64,
    spent: u64,
    tiles: u64,
}

impl Budget {
    /// About what a tile takes while it is imported.
    const BYTES_PER_TILE: u64 = 64;

    pub fn new(limit: u64) -> Self {
        Self { limit, spent: 0, tiles: 0 }
    }

    pub fn spend(&mut self, bytes: u64, at: &At, field: &str, what: &str) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent <= self.limit {
            return Ok(());
        }
        let limit = match self.limit {
            limit if limit.is_multiple_of(1 << 20) => format!("{} MiB", limit >> 20),
            limit => format!("{limit} bytes"),
        };
        Err(at.error(field, format!("{what} takes the import past its size limit of {limit} once unpacked")))
    }

    pub fn count_tiles(&mut self, count: usize, at: impl FnOnce() -> At) -> Result<()> {
        self.tiles += count as u64;
        let limit = self.limit / Self::BYTES_PER_TILE;
        if self.tiles > limit {
            return Err(
                at().error("", format!("the import is past its size limit, which allows {limit} tiles and cells"))
            );
        }
        Ok(())
    }
}
