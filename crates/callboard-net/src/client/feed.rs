//! What the server has sent, checked and put in order, until the client is ready for it.

use std::collections::VecDeque;

use callboard_core::{App, Checksum, Fingerprint, Limits, Player};

use crate::{
    Reason,
    wire::{Channel, Down, Happening, Wire, decode, unpack},
};

/// A client that has more than this waiting will never catch up.
const MOST_ENTRIES: usize = 1 << 17;
const MOST_BYTES: usize = 32 << 20;
/// Above what 64 players can do in one tick.
const MOST_HAPPENINGS: usize = 1024;
/// Leaves room to count on, exactly, in any number type.
const LAST_TICK: u64 = 1 << 48;

pub(super) enum Entry {
    Tick(Vec<(Player, Happening)>),
    Check(Checksum),
    /// The snapshot that is being fetched was taken here.
    Snapshot,
}

struct Download {
    length: usize,
    bytes: Vec<u8>,
    is_fingerprint: bool,
}

#[derive(Default)]
pub(super) struct Feed {
    /// The seat, once the server has given one or none.
    pub welcome: Option<Option<Player>>,
    /// The last tick that has arrived, once it is known where the ticks start.
    pub received: Option<u64>,
    /// Why nothing more will come.
    pub end: Option<Reason>,
    /// A snapshot that has arrived whole, unpacked, and its tick.
    pub snapshot: Option<(u64, Vec<u8>)>,
    /// Whether one must be asked for, and whether one has been.
    pub wants_snapshot: bool,
    pub expects_snapshot: bool,
    snapshot_tick: u64,
    entries: VecDeque<Entry>,
    waiting_bytes: usize,
    next_tick: Vec<(Player, Happening)>,
    download: Option<Download>,
}

fn weight(happening: &Happening) -> usize {
    64 + if let Happening::Deed(deed) = happening { deed.cost() } else { 0 }
}

impl Feed {
    pub fn new() -> Self {
        Self { expects_snapshot: true, ..Self::default() }
    }

    /// Takes what the channels hold, and says whether there was anything.
    pub fn read(&mut self, wire: &mut Wire, app: &App) -> Result<bool, Reason> {
        let mut any = false;
        while let Some(message) = wire.next(Channel::Stream) {
            any = true;
            for down in decode(&message) {
                down.and_then(|down| self.add(down)).map_err(Reason::bad_server)?;
                if self.entries.len() > MOST_ENTRIES || self.waiting_bytes > MOST_BYTES {
                    return Err(Reason::TooSlow);
                }
            }
        }
        while let Some(download) = &mut self.download {
            if download.bytes.len() >= download.length {
                self.finish_download(app)?;
            } else if let Some(piece) = wire.next(Channel::Bulk) {
                any = true;
                download.bytes.extend_from_slice(&piece);
            } else {
                break;
            }
        }
        Ok(any)
    }

    fn add(&mut self, down: Down) -> Result<(), &'static str> {
        let idle = self.download.is_none();
        match (down, &mut self.received) {
            _ if self.end.is_some() => return Err("a message after the end"),
            (Down::Welcome(player), _) if self.welcome.is_none() && idle => self.welcome = Some(player),
            (Down::OtherContent(bytes), _) if self.welcome.is_none() && idle => self.fetch(bytes, true)?,
            (Down::Snapshot { tick, bytes }, received) if self.expects_snapshot && self.welcome.is_some() => {
                if tick > LAST_TICK || received.is_some_and(|last| last != tick) || !self.next_tick.is_empty() {
                    return Err("a snapshot of the wrong tick");
                }
                self.entries.extend(received.replace(tick).map(|_| Entry::Snapshot));
                (self.expects_snapshot, self.snapshot_tick) = (false, tick);
                self.fetch(bytes, false)?;
            }
            (Down::Happening(player, happening), Some(_)) if self.next_tick.len() < MOST_HAPPENINGS => {
                self.waiting_bytes += weight(&happening);
                self.next_tick.push((player, happening));
            }
            (Down::Ticks(more), Some(last)) => {
                *last += 1 + u64::from(more);
                self.entries.extend((0..=more).map(|_| Entry::Tick(std::mem::take(&mut self.next_tick))));
            }
            (Down::Check(checksum), Some(_)) => self.entries.push_back(Entry::Check(checksum)),
            (Down::End(reason), _) => self.end = Some(reason),
            _ => return Err("a message out of its place"),
        }
        Ok(())
    }

    fn fetch(&mut self, bytes: u32, is_fingerprint: bool) -> Result<(), &'static str> {
        if bytes as usize > Limits::FILE_BYTES {
            return Err("a snapshot larger than any file may be");
        }
        self.download = Some(Download { length: bytes as usize, bytes: Vec::new(), is_fingerprint });
        Ok(())
    }

    fn finish_download(&mut self, app: &App) -> Result<(), Reason> {
        const MOST_LISTED: usize = 8;
        let Some(Download { length, bytes, is_fingerprint }) = self.download.take() else { return Ok(()) };
        if bytes.len() != length {
            return Err(Reason::bad_server("a snapshot longer than it announced"));
        }
        let bytes = unpack(&bytes).map_err(Reason::bad_server)?;
        if is_fingerprint {
            let theirs: Fingerprint = app.decode(&bytes).map_err(Reason::bad_server)?;
            return Err(Reason::OtherContent(
                theirs.differences(app.fingerprint()).into_iter().take(MOST_LISTED).collect(),
            ));
        }
        self.snapshot = Some((self.snapshot_tick, bytes));
        Ok(())
    }

    /// How much of a snapshot has come, from 0 to 1, while one is on its way.
    pub fn progress(&self) -> Option<f32> {
        self.download.as_ref().map(|download| download.bytes.len() as f32 / download.length.max(1) as f32)
    }

    pub fn is_complete(&self) -> bool {
        self.end.is_some() && self.download.is_none()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The next entry, unless it is a tick and none is wanted.
    pub fn next(&mut self, wants_tick: bool) -> Option<Entry> {
        let entry = self.entries.pop_front_if(|entry| wants_tick || !matches!(entry, Entry::Tick(_)))?;
        if let Entry::Tick(happenings) = &entry {
            self.waiting_bytes -= happenings.iter().map(|(_, happening)| weight(happening)).sum::<usize>();
        }
        Some(entry)
    }
}
