use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use callboard_core::{ContentError, Limits, tools::unknown};

use crate::{
    SharedStr,
    assets::{FileBytes, not_a_file},
};

const MAX_FILE_BYTES: u64 = Limits::FILE_BYTES as u64;
/// The most pixels along one side, which is the largest texture that most graphics cards take.
pub(crate) const MAX_SIDE: u32 = 16_384;

/// Why an image of this size is not drawn, if it is not.
pub(crate) fn size_error(width: u64, height: u64) -> Option<String> {
    let why = if width.max(height) > MAX_SIDE.into() {
        format!("and the limit is {MAX_SIDE} pixels a side")
    } else if 4 * width * height > MAX_FILE_BYTES {
        format!("which unpacks to more than the limit of {} MiB", MAX_FILE_BYTES >> 20)
    } else {
        return None;
    };
    Some(format!("it is {width}x{height}, {why}"))
}

/// Checks what can be told without decoding, which would make every start slow.
fn check(file: &[u8]) -> Result<(), String> {
    if file.len() as u64 > MAX_FILE_BYTES {
        return Err(format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20));
    }
    let unreadable = not_a_file(file).unwrap_or("it is damaged, or is not PNG, JPEG, GIF, BMP, WebP or Aseprite");
    let size = imagesize::blob_size(file).map_err(|_| unreadable)?;
    size_error(size.width as u64, size.height as u64).map_or(Ok(()), Err)?;
    if file.starts_with(b"\x89PNG") && !file.windows(4).rev().any(|name| name == b"IEND") {
        return Err("it stops short".into());
    }
    Ok(())
}

/// Where the bytes of each named image come from. Games and plugins add to `app.service_mut::<Images>()`.
///
/// A name that was not added is taken as a path: under each folder in turn, then as it stands. That is how imported
/// levels name their tilesets.
#[derive(Clone, Debug, Default)]
pub struct Images {
    named: BTreeMap<SharedStr, Origin>,
    folders: Vec<PathBuf>,
    /// The names that imports draw. An import reports those that are missing itself.
    imported: BTreeSet<SharedStr>,
}

#[derive(Clone, Debug)]
enum Origin {
    Embedded(FileBytes),
    File(PathBuf),
}

impl Images {
    /// The extensions of the image files that the window draws.
    pub const EXTENSIONS: &[&str] = &["png", "webp", "gif", "bmp", "jpg", "jpeg", "aseprite", "ase"];

    /// No images yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the bytes of an image file, usually from `include_bytes!`.
    pub fn embed(&mut self, name: impl Into<SharedStr>, bytes: impl Into<Cow<'static, [u8]>>) -> &mut Self {
        self.named.insert(name.into(), Origin::Embedded(bytes.into().into()));
        self
    }

    /// The same, but a file that is huge, cut short or of another format is refused now. Bytes that are not compiled in,
    /// such as those of a live reload, are decoded too.
    #[doc(hidden)]
    pub fn embed_checked(&mut self, names: &[&'static str], bytes: Cow<'static, [u8]>) -> Result<(), ContentError> {
        let checked = check(&bytes);
        #[cfg(feature = "decode")]
        let checked = checked.and_then(|()| match &bytes {
            Cow::Owned(bytes) => crate::Bitmap::decode(bytes).map(drop).map_err(|error| error.to_string()),
            Cow::Borrowed(_) => Ok(()),
        });
        checked.map_err(|cause| ContentError::new(format!("the image cannot be drawn: {cause}")))?;
        let bytes = FileBytes::from(bytes);
        self.named.extend(names.iter().map(|&name| (name.into(), Origin::Embedded(bytes.clone()))));
        Ok(())
    }

    /// Notes that an import draws this name, so that a sprite may have it even if its file is missing.
    #[doc(hidden)]
    pub fn mark_imported(&mut self, name: impl Into<SharedStr>) -> &mut Self {
        self.imported.insert(name.into());
        self
    }

    /// Whether an image has been added under this name.
    #[doc(hidden)]
    pub fn has(&self, name: &str) -> bool {
        self.named.contains_key(name)
    }

    /// One name for each image. A package also names its images by their paths, and those are left out.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let has_short_name = |path: &str| {
            let stem = path.rsplit_once('.').map_or("", |(stem, _)| stem);
            stem.match_indices('/').any(|(at, _)| self.named.contains_key(&stem[at + 1..]))
        };
        self.named.keys().map(|name| &**name).filter(move |name| !has_short_name(name))
    }

    /// The files on disk that have been given names, for live reload to watch.
    #[doc(hidden)]
    pub fn files(&self) -> impl Iterator<Item = &std::path::Path> {
        self.named.values().filter_map(|origin| if let Origin::File(path) = origin { Some(&**path) } else { None })
    }

    /// The error for a name that is no image's. A game that has no images of its own yet may use any, as a placeholder.
    pub(crate) fn check_name(&self, name: &str) -> Result<(), String> {
        if name.is_empty() || self.named.contains_key(name) || self.imported.contains(name) {
            return Ok(());
        }
        let mut own = self.named.keys().filter(|name| !self.imported.contains(*name)).map(|name| &**name).peekable();
        if own.peek().is_none() || self.find_file(name).is_some() { Ok(()) } else { Err(unknown("image", name, own)) }
    }

    /// Whether a name has the very same embedded bytes in both.
    pub(super) fn is_unchanged_in(&self, other: &Self, name: &str) -> bool {
        match (self.named.get(name), other.named.get(name)) {
            (Some(Origin::Embedded(ours)), Some(Origin::Embedded(theirs))) => ours.is(theirs),
            _ => false,
        }
    }

    fn find_file(&self, name: &str) -> Option<PathBuf> {
        self.folders.iter().map(|folder| folder.join(name)).chain([name.into()]).find(|path| path.is_file())
    }

    /// Names a file, which is read when it is first drawn.
    pub fn file(&mut self, name: impl Into<SharedStr>, path: impl Into<PathBuf>) -> &mut Self {
        self.named.insert(name.into(), Origin::File(path.into()));
        self
    }

    /// Adds a folder in which to look for names that were not added.
    pub fn folder(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.folders.push(path.into());
        self
    }

    /// The undecoded bytes of an image.
    pub fn bytes(&self, name: &str) -> Result<Cow<'_, [u8]>, MissingImage> {
        let missing = |cause| MissingImage { name: name.to_owned(), cause };
        let path = match self.named.get(name) {
            Some(Origin::Embedded(bytes)) => return Ok(Cow::Borrowed(bytes.as_ref())),
            Some(Origin::File(path)) => path.clone(),
            None => self
                .find_file(name)
                .ok_or_else(|| missing("no image has that name, and no file has that path".into()))?,
        };
        let read = path.metadata().and_then(|file| match file.len() {
            _ if !file.is_file() => Err(std::io::Error::other("not a regular file")),
            0..=MAX_FILE_BYTES => std::fs::read(&path),
            _ => Err(std::io::Error::other(format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))),
        });
        read.map(Cow::Owned).map_err(|error| missing(format!("{}: {error}", path.display())))
    }
}

/// An image that could not be found, read or decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the image {name:?} cannot be drawn: {cause}")]
#[non_exhaustive]
pub struct MissingImage {
    /// The name that was drawn.
    pub name: String,
    /// What went wrong.
    pub cause: String,
}
