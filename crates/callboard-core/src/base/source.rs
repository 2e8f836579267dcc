//! A text file's name and contents, and errors that point into it.

use super::debug::debug_as_display;
use super::limits::Limits;
use super::suggest::printable;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A text file that content is read from. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Source(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    path: PathBuf,
    text: Cow<'static, str>,
}

/// The text of a file, and whether any bytes had to be replaced. All text that callboard reads comes through here.
fn decode(bytes: Cow<'static, [u8]>) -> (Cow<'static, str>, bool) {
    fn text_of(bytes: &[u8]) -> (Cow<'_, str>, bool) {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        (text, is_malformed)
    }
    match bytes {
        Cow::Borrowed(bytes) => text_of(bytes),
        Cow::Owned(bytes) => {
            let (text, is_malformed) = text_of(&bytes);
            (Cow::Owned(text.into_owned()), is_malformed)
        }
    }
}

impl Source {
    /// Text that is already in memory, as from `include_str!`. Errors will name it by `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<Cow<'static, str>>) -> Self {
        // `include_str!` keeps a file's byte-order mark, so text goes the way of bytes.
        let (text, _) = decode(match text.into() {
            Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
            Cow::Owned(text) => Cow::Owned(text.into_bytes()),
        });
        Self(Arc::new(Inner { path: path.into(), text }))
    }

    /// A file's bytes, in UTF-8 or in UTF-16 with a byte-order mark. Errors will name it by `path`.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self, ContentError> {
        let (path, (text, is_malformed)) = (path.into(), decode(bytes.into()));
        if is_malformed {
            let line = text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count();
            let error = ContentError::new("the file is not UTF-8; save it in that encoding");
            return Err(error.in_file(path).at_line(line + 1));
        }
        Ok(Self(Arc::new(Inner { path, text })))
    }

    /// Reads a file in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ContentError> {
        let path = path.as_ref();
        let failed = |message: String| ContentError::new(message).in_file(path);
        let too_large = || failed(format!("the file is over the limit of {} MiB", Limits::FILE_BYTES >> 20));
        let unreadable = |error| failed(format!("cannot read the file: {error}"));
        let file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > Limits::FILE_BYTES as u64 {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        // A pipe or a device has no length, so the read is bounded too.
        file.take(Limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() > Limits::FILE_BYTES {
            return Err(too_large());
        }
        Self::from_bytes(path, bytes)
    }

    /// The file's path, as it was given.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The text, without any byte-order mark.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// An error at a byte offset into [`text`](Self::text), which quotes that line.
    pub fn error_at(&self, offset: usize, message: impl fmt::Display) -> ContentError {
        /// A minified file is one line, of which this many bytes on each side are enough.
        const CONTEXT: usize = 120;
        let text = self.text();
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let head = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let tail = after.split(['\n', '\r']).next().unwrap_or_default();
        let shown = |text: &str| printable(&text.replace('\t', "    "));
        let line = 1 + before.matches('\n').count() + before.matches('\r').count() - before.matches("\r\n").count();
        let mut error = ContentError::new(message).in_file(self.path()).at_line(line);
        error.0.column = Some(1 + head.chars().count());
        error.0.excerpt = Some((
            shown(&head[head.floor_char_boundary(head.len().saturating_sub(CONTEXT))..]),
            shown(&tail[..tail.floor_char_boundary(CONTEXT)]),
        ));
        error
    }
}

/// A fault in a prefab, a level or another content file: where it is, and what is wrong.
#[derive(Clone, PartialEq, Eq)]
pub struct ContentError(Box<Details>);

#[derive(Clone, Default, PartialEq, Eq)]
struct Details {
    message: String,
    file: Option<PathBuf>,
    line: Option<usize>,
    column: Option<usize>,
    field: Option<String>,
    /// The line's text before the place, and from it on.
    excerpt: Option<(String, String)>,
}

impl ContentError {
    /// An error with no place yet.
    pub fn new(message: impl fmt::Display) -> Self {
        Self(Box::new(Details { message: message.to_string(), ..Details::default() }))
    }

    /// Names the file.
    #[must_use]
    pub fn in_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.file = Some(path.into());
        self
    }

    /// Names the line, counted from 1.
    #[must_use]
    pub fn at_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Names the field, such as `Health.points`.
    #[must_use]
    pub fn in_field(mut self, field: impl Into<String>) -> Self {
        self.0.field = Some(field.into()).filter(|field| !field.is_empty());
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file, if the content came from one.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The field.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }
}

/// One line, `file:line:column: field: message`, and then the quoted line if there is one.
impl fmt::Display for ContentError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Details { message, file, line, column, field, excerpt } = &*self.0;
        if let Some(file) = file {
            f.write_str(&printable(&file.to_string_lossy()))?;
            [line, column].into_iter().flatten().try_for_each(|number| write!(f, ":{number}"))?;
            f.write_str(": ")?;
        }
        if let Some(field) = field {
            write!(f, "{}: ", printable(field))?;
        }
        f.write_str(&printable(message))?;
        if let (Some((head, tail)), Some(line)) = (excerpt, line) {
            let word = tail.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(tail.len());
            let span = head.len()..head.len() + word.max(tail.ceil_char_boundary(1));
            let snippet = Snippet::source(format!("{head}{tail}")).line_start(*line);
            let quote = annotate_snippets::Group::with_level(Level::ERROR)
                .element(snippet.annotation(AnnotationKind::Primary.span(span)));
            write!(f, "\n{}", Renderer::plain().render(&[quote]))?;
        }
        Ok(())
    }
}

debug_as_display!(ContentError);

impl std::error::Error for ContentError {}
