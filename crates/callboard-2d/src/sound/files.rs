use std::{borrow::Cow, collections::BTreeMap};

use callboard_core::{ContentError, Limits, tools::unknown};

use crate::{
    SharedStr,
    assets::{FileBytes, not_a_file},
};

/// The service that holds each named sound, as WAV or Ogg Vorbis. A package adds those under `content/sounds`.
#[derive(Clone, Debug, Default)]
pub struct Sounds(pub(super) BTreeMap<SharedStr, FileBytes>);

impl Sounds {
    /// No sounds yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the bytes of a sound file, usually from `include_bytes!`. If it is broken, that is reported when it is played.
    pub fn embed(&mut self, name: impl Into<SharedStr>, bytes: impl Into<Cow<'static, [u8]>>) -> &mut Self {
        self.0.insert(name.into(), bytes.into().into());
        self
    }

    /// The same, but a file that is huge, cut short or of another format is refused now.
    #[doc(hidden)]
    pub fn embed_checked(&mut self, name: &'static str, bytes: Cow<'static, [u8]>) -> Result<(), ContentError> {
        let bytes = FileBytes::from(bytes);
        let checked = check(bytes.as_ref());
        #[cfg(feature = "mixer")]
        let checked = checked.and_then(|()| super::decode::Stream::open(&bytes).map(drop));
        checked.map_err(|cause| ContentError::new(format!("the sound {name:?} cannot be played: {cause}")))?;
        self.0.insert(name.into(), bytes);
        Ok(())
    }

    /// The undecoded bytes of a sound.
    pub fn bytes(&self, name: &str) -> Option<&[u8]> {
        self.0.get(name).map(FileBytes::as_ref)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|name| &**name)
    }

    /// The error for a name that no sound has. The empty name stands for silence.
    pub(super) fn check_name(sounds: Option<&Self>, name: &str) -> Result<(), String> {
        if name.is_empty() || sounds.is_some_and(|sounds| sounds.0.contains_key(name)) {
            return Ok(());
        }
        Err(unknown("sound", name, sounds.into_iter().flat_map(Self::names)))
    }
}

/// Checks a file's size and framing, which needs no decoder. A decoder would take a cut file for a shorter sound.
pub(super) fn check(file: &[u8]) -> Result<(), String> {
    if file.len() > Limits::FILE_BYTES {
        return Err(format!("it is over the limit of {} MiB", Limits::FILE_BYTES >> 20));
    }
    let is_whole = match file.first_chunk() {
        Some(b"RIFF") if file.get(8..12) == Some(b"WAVE") => wav_is_whole(file),
        Some(b"OggS") if file.get(28..36) == Some(b"OpusHead") => {
            return Err("it is Opus; save it as Ogg Vorbis".into());
        }
        Some(b"OggS") => ogg_is_whole(file),
        _ => return Err(not_a_file(file).unwrap_or("it is not a WAV or Ogg Vorbis file").into()),
    };
    if is_whole { Ok(()) } else { Err("it stops short".into()) }
}

fn wav_is_whole(file: &[u8]) -> bool {
    /// A program that writes to a pipe cannot know the length, and gives one of at least this.
    const UNKNOWN: usize = 0x7fff_0000;
    let mut rest = &file[12..];
    while let Some((&[a, b, c, d, length @ ..], body)) = rest.split_first_chunk::<8>() {
        let length = u32::from_le_bytes(length) as usize;
        if [a, b, c, d] == *b"data" {
            return length <= body.len() || length >= UNKNOWN;
        }
        rest = body.get(length.saturating_add(length % 2)..).unwrap_or_default();
    }
    false
}

/// Tags may follow the last page. Some encoders do not mark that page, so it is enough that it is complete.
fn ogg_is_whole(mut file: &[u8]) -> bool {
    while file.starts_with(b"OggS") {
        let Some(segments) = file.get(26).and_then(|&count| file.get(27..27 + usize::from(count))) else {
            return false;
        };
        let length = 27 + segments.len() + segments.iter().map(|&length| usize::from(length)).sum::<usize>();
        let Some(rest) = file.get(length..) else { return false };
        file = rest;
    }
    true
}
