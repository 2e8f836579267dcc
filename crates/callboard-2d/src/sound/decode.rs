//! Sound files to stereo samples: short ones all at once, and long ones as they play.

use std::{
    io::{Cursor, ErrorKind},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use symphonia::core::{
    codecs::{CodecParameters, audio::AudioDecoder},
    errors::Error,
    formats::{FormatReader, TrackType},
    io::MediaSourceStream,
};

use crate::assets::FileBytes;

/// Left and right.
pub(super) type Sample = [f32; 2];

/// A sound of at most this many seconds is decoded once and kept.
const LONGEST_KEPT: u64 = 3;

/// A sound that is ready to be played any number of times.
#[derive(Clone)]
pub(super) struct Recording {
    pub file: FileBytes,
    pub rate: u32,
    /// All of it, if it is short.
    samples: Option<Arc<[Sample]>>,
}

impl Recording {
    pub fn new(file: &FileBytes) -> Result<Self, String> {
        super::files::check(file.as_ref())?;
        let mut stream = Stream::open(file)?;
        let most = LONGEST_KEPT * u64::from(stream.rate);
        let mut samples = None;
        if stream.length.is_some_and(|length| length <= most) {
            // The declared length is not trusted.
            let all: Vec<_> = std::iter::from_fn(|| stream.next()).take(most as usize + 1).collect();
            stream.error.take().map_or(Ok(()), Err)?;
            samples = (all.len() as u64 <= most).then(|| all.into());
        }
        Ok(Self { file: file.clone(), rate: stream.rate, samples })
    }

    /// `loop_start` is the sample to go back to at the end, if it repeats.
    pub fn play(&self, loop_start: Option<u64>) -> Result<Playback, String> {
        Ok(match &self.samples {
            Some(samples) => {
                let loop_start = loop_start.map(|start| if start < samples.len() as u64 { start as usize } else { 0 });
                Playback::Kept { samples: samples.clone(), next: 0, loop_start }
            }
            None => {
                let stream = Box::new(Stream::open(&self.file)?);
                let loop_start =
                    loop_start.map(|start| if stream.length.is_none_or(|end| start < end) { start } else { 0 });
                Playback::Streamed { stream, spare: None, file: self.file.clone(), loop_start }
            }
        })
    }
}

/// A place in a recording.
pub(super) enum Playback {
    Kept {
        samples: Arc<[Sample]>,
        next: usize,
        loop_start: Option<usize>,
    },
    Streamed {
        stream: Box<Stream>,
        /// A second reader, which is brought to the start of the loop a little at a time and takes over at the end.
        /// That is exact to the sample in every format, which seeking is not, and never holds up the device.
        spare: Option<Box<Stream>>,
        file: FileBytes,
        loop_start: Option<u64>,
    },
}

impl Playback {
    pub fn next(&mut self) -> Option<Sample> {
        match self {
            Self::Kept { samples, next, loop_start } => {
                if *next == samples.len() {
                    *next = (*loop_start)?;
                }
                *next += 1;
                samples.get(*next - 1).copied()
            }
            Self::Streamed { stream, loop_start: None, .. } => stream.next(),
            Self::Streamed { stream, spare, file, loop_start: Some(start) } => {
                if spare.is_none() {
                    *spare = Some(Box::new(Stream::open(file).ok()?));
                }
                let sample = stream.next();
                // It gains on the playing reader, so it is ready in time unless the loop is far shorter than its lead-in.
                let behind = spare.as_mut()?;
                let steps = if sample.is_some() { 8 } else { u64::MAX };
                for _ in 0..start.saturating_sub(behind.position).min(steps) {
                    if behind.next().is_none() {
                        *start = behind.position;
                        break;
                    }
                }
                if sample.is_none() && stream.error.is_none() {
                    *stream = spare.take()?;
                    return stream.next();
                }
                sample
            }
        }
    }

    /// Why it ended early, if it did.
    pub fn error(&self) -> Option<&str> {
        if let Self::Streamed { stream, .. } = self { stream.error.as_deref() } else { None }
    }
}

pub(super) struct Stream {
    format: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
    rate: u32,
    channels: usize,
    /// In samples, if the file says.
    length: Option<u64>,
    /// The samples that have been handed out.
    position: u64,
    /// The last packet, with its channels interleaved, and how much of it has been handed out.
    packet: Vec<f32>,
    used: usize,
    has_ended: bool,
    error: Option<String>,
}

impl Stream {
    pub fn open(file: &FileBytes) -> Result<Self, String> {
        let stream = guarded(|| {
            let source = MediaSourceStream::new(Box::new(Cursor::new(file.clone())), Default::default());
            let probe = symphonia::default::get_probe();
            let format = probe.probe(&Default::default(), source, Default::default(), Default::default())?;
            let track = format.default_track(TrackType::Audio).ok_or(Error::Unsupported("it has no audio"))?;
            let Some(CodecParameters::Audio(audio)) = &track.codec_params else {
                return Err(Error::Unsupported("its codec is not PCM or Vorbis"));
            };
            Ok(Self {
                decoder: symphonia::default::get_codecs().make_audio_decoder(audio, &Default::default())?,
                track: track.id,
                rate: audio.sample_rate.unwrap_or(0),
                channels: audio.channels.as_ref().map_or(0, |channels| channels.count()),
                length: track.num_frames,
                position: 0,
                packet: Vec::new(),
                used: 0,
                has_ended: false,
                error: None,
                format,
            })
        })?;
        match (stream.rate, stream.channels) {
            (1000..=384_000, 1 | 2) => Ok(stream),
            (rate, 1 | 2) => Err(format!("it has {rate} samples a second, and the limits are 1,000 and 384,000")),
            (_, channels) => Err(format!("it has {channels} channels; save it as mono or stereo")),
        }
    }

    fn next(&mut self) -> Option<Sample> {
        while self.used + self.channels > self.packet.len() {
            if self.has_ended {
                return None;
            }
            self.used = 0;
            self.packet.clear();
            self.error = guarded(|| self.read_packet()).err();
            self.has_ended |= self.error.is_some();
        }
        let sample = [self.packet[self.used], self.packet[self.used + self.channels - 1]];
        (self.used, self.position) = (self.used + self.channels, self.position + 1);
        // A file of floats can hold anything, and one NaN would silence the whole mix.
        Some(sample.map(|level| if level.is_finite() { level.clamp(-8.0, 8.0) } else { 0.0 }))
    }

    fn read_packet(&mut self) -> Result<(), Error> {
        match self.format.next_packet() {
            Ok(Some(packet)) if packet.track_id == self.track => {
                self.decoder.decode(&packet)?.copy_to_vec_interleaved(&mut self.packet);
            }
            Ok(Some(_)) => {}
            // The file's framing has been checked, so this is the end of one that does not give its length.
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => self.has_ended = true,
            Ok(None) => self.has_ended = true,
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// The decoders panic on some damage.
fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, String> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|_| "it is damaged")?;
    outcome.map_err(|error| format!("it cannot be decoded: {error}"))
}
