//! What the server has sent, checked and put in order, until the client is ready for it.

use std::collections::VecDeque;

use callboard_core::{App, Checksum, Fingerprint, Limits, Player};

use crate::{
    Reason,
    wire::{Channel, Channels, ServerMessage, TickInput, decode, unpack},
};

/// A client that has more than this waiting will never catch up.
const MAX_ENTRIES: usize = 1 << 17;
const MAX_BYTES: usize = 32 << 20;
/// More inputs than 64 players can give in one tick.
const MAX_TICK_INPUTS: usize = 1024;
/// A snapshot's tick is at most this, so that later ticks neither overflow nor lose precision as an `f64`.
const MAX_TICK: u64 = 1 << 48;

pub(super) enum Entry {
    Tick(Vec<(Player, TickInput)>),
    Check(Checksum),
    /// The snapshot that is being fetched was taken here.
    Snapshot,
    Seat(u8, Option<Player>),
}

struct Download {
    length: usize,
    bytes: Vec<u8>,
    is_fingerprint: bool,
}

#[derive(Default)]
pub(super) struct Inbox {
    /// The server's welcome, once it has come. It holds the player, or `None` for a spectator.
    pub welcome: Option<Option<Player>>,
    /// The last tick that has arrived, once it is known where the ticks start.
    pub received: Option<u64>,
    /// Why nothing more will come.
    pub end: Option<Reason>,
    /// A snapshot that has arrived whole, unpacked, and its tick.
    pub snapshot: Option<(u64, Vec<u8>)>,
    /// Whether a snapshot must be requested.
    pub wants_snapshot: bool,
    /// Whether a snapshot has been requested, and the server has not announced it yet.
    pub expects_snapshot: bool,
    /// Whether the room has gone to another world. Nothing more is read until [`restart`](Self::restart).
    pub must_restart: bool,
    /// Whether the server has said that it is behind, since that was last noticed.
    pub server_is_behind: bool,
    /// How many bytes are still to come of a snapshot that a restart has made useless.
    unwanted_bytes: usize,
    snapshot_tick: u64,
    entries: VecDeque<Entry>,
    waiting_bytes: usize,
    next_tick: Vec<(Player, TickInput)>,
    download: Option<Download>,
}

/// Roughly the memory that a waiting input takes.
fn queued_bytes(tick_input: &TickInput) -> usize {
    64 + if let TickInput::Change(change) = tick_input { change.cost() } else { 0 }
}

impl Inbox {
    pub fn new() -> Self {
        Self { expects_snapshot: true, ..Self::default() }
    }

    /// Reads all that the channels hold. Returns whether there was anything.
    pub fn read(&mut self, channels: &mut Channels, app: &App) -> Result<bool, Reason> {
        let mut any = false;
        while !self.must_restart
            && let Some(bytes) = channels.next(Channel::Stream)
        {
            any = true;
            for message in decode(&bytes) {
                message.and_then(|message| self.add(message)).map_err(Reason::bad_server)?;
                if self.entries.len() > MAX_ENTRIES || self.waiting_bytes > MAX_BYTES {
                    return Err(Reason::TooSlow);
                }
            }
        }
        while self.unwanted_bytes > 0
            && let Some(piece) = channels.next(Channel::Bulk)
        {
            self.unwanted_bytes = self.unwanted_bytes.saturating_sub(piece.len());
        }
        while let Some(download) = &mut self.download {
            if download.bytes.len() >= download.length {
                self.finish_download(app)?;
            } else if let Some(piece) = channels.next(Channel::Bulk) {
                any = true;
                download.bytes.extend_from_slice(&piece);
            } else {
                break;
            }
        }
        Ok(any)
    }

    fn add(&mut self, message: ServerMessage) -> Result<(), &'static str> {
        let idle = self.download.is_none();
        match (message, &mut self.received) {
            _ if self.end.is_some() => return Err("a message after the end"),
            (ServerMessage::Behind, _) => self.server_is_behind = true,
            _ if self.must_restart => return Err("a message with a restart"),
            (ServerMessage::Welcome(player), _) if self.welcome.is_none() && idle => self.welcome = Some(player),
            (ServerMessage::OtherContent(bytes), _) if self.welcome.is_none() && idle => {
                self.start_download(bytes, true)?
            }
            (ServerMessage::Snapshot { tick, bytes }, received) if self.expects_snapshot && self.welcome.is_some() => {
                if tick > MAX_TICK || received.is_some_and(|last| last != tick) || !self.next_tick.is_empty() {
                    return Err("a snapshot of the wrong tick");
                }
                self.entries.extend(received.replace(tick).map(|_| Entry::Snapshot));
                (self.expects_snapshot, self.snapshot_tick) = (false, tick);
                self.start_download(bytes, false)?;
            }
            (ServerMessage::TickInput(player, tick_input), Some(_)) if self.next_tick.len() < MAX_TICK_INPUTS => {
                self.waiting_bytes += queued_bytes(&tick_input);
                self.next_tick.push((player, tick_input));
            }
            (ServerMessage::Ticks(more), Some(last)) => {
                *last += 1 + u64::from(more);
                self.entries.extend((0..=more).map(|_| Entry::Tick(std::mem::take(&mut self.next_tick))));
            }
            (ServerMessage::Check(checksum), Some(_)) => self.entries.push_back(Entry::Check(checksum)),
            (ServerMessage::Seat(seat, player), Some(_)) => self.entries.push_back(Entry::Seat(seat, player)),
            (ServerMessage::Restart, Some(_)) => self.must_restart = true,
            (ServerMessage::End(reason), _) => self.end = Some(reason),
            _ => return Err("a message out of its place"),
        }
        Ok(())
    }

    /// Forgets the old world's ticks and snapshots, and waits for a first snapshot again.
    pub fn restart(&mut self) {
        let unread = self.download.as_ref().map_or(0, |download| download.length.saturating_sub(download.bytes.len()));
        let mut entries = std::mem::take(&mut self.entries);
        entries.retain(|entry| matches!(entry, Entry::Seat(..)));
        *self = Self { welcome: self.welcome, unwanted_bytes: self.unwanted_bytes + unread, entries, ..Self::new() };
    }

    fn start_download(&mut self, bytes: u32, is_fingerprint: bool) -> Result<(), &'static str> {
        if bytes as usize > Limits::FILE_BYTES {
            return Err("a snapshot larger than any file may be");
        }
        self.download = Some(Download { length: bytes as usize, bytes: Vec::new(), is_fingerprint });
        Ok(())
    }

    fn finish_download(&mut self, app: &App) -> Result<(), Reason> {
        const MAX_LISTED: usize = 8;
        let Some(Download { length, bytes, is_fingerprint }) = self.download.take() else { return Ok(()) };
        if bytes.len() != length {
            return Err(Reason::bad_server("a snapshot longer than it announced"));
        }
        let bytes = unpack(&bytes).map_err(Reason::bad_server)?;
        if is_fingerprint {
            let theirs: Fingerprint = app.decode(&bytes).map_err(Reason::bad_server)?;
            return Err(Reason::OtherContent(
                theirs.differences(app.fingerprint()).into_iter().take(MAX_LISTED).collect(),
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
        if let Entry::Tick(tick_inputs) = &entry {
            self.waiting_bytes -= tick_inputs.iter().map(|(_, tick_input)| queued_bytes(tick_input)).sum::<usize>();
        }
        Some(entry)
    }
}
