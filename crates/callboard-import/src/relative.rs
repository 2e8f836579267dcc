//! Paths as editors write them, which mean the same on every platform.

/// A file's path from the folder of the imported file, with `/` between its parts.
///
/// Levels hold only such paths, so that they are the same wherever the project is kept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Relative(String);

impl Relative {
    pub fn new(path: &str) -> Self {
        let root = if path.starts_with(['/', '\\']) { "/" } else { "" };
        let mut parts = Vec::new();
        for part in path.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        Self(format!("{root}{}", parts.join("/")))
    }

    /// The file that this one means by `reference`.
    pub fn sibling(&self, reference: &str) -> Self {
        if is_absolute(reference) { Self::new(reference) } else { Self::new(&format!("{}{reference}", self.folder())) }
    }

    /// Everything up to and including the last `/`.
    pub fn folder(&self) -> &str {
        self.0.rfind('/').map_or("", |slash| &self.0[..=slash])
    }

    pub fn file_name(&self) -> &str {
        &self.0[self.folder().len()..]
    }

    pub fn without_extension(&self) -> &str {
        self.file_name().rfind('.').map_or(&self.0, |dot| &self.0[..self.folder().len() + dot])
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// True on every platform for a path that is absolute on any, as editors store those of the designer's machine.
pub(crate) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..])
}
