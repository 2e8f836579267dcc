//! One world, and its players. A room knows nothing of any other, or of the network.

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use callboard_core::{App, EndReason, Inputs, Inspect, Player, Quit, Recording, World};
use renet::Bytes;

use super::{Event, Outcome, ServerSettings, seat::Seat};
use crate::{
    Pass, Reason,
    reason::clipped,
    wire::{Down, Happening, MESSAGE_BYTES, encode, pack},
};

/// However many clients come and go, a room spends time on a snapshot no more often than this.
const SNAPSHOT_GAP: Duration = Duration::from_millis(250);

pub(super) struct Room {
    pub name: Arc<str>,
    pub world: World,
    pub seats: BTreeMap<Player, Seat>,
    /// Who is connected, and in which seat.
    pub members: BTreeMap<SocketAddr, Option<Player>>,
    /// Why it is about to close.
    pub ending: Option<Reason>,
    /// Spreads the rooms' sending over the ticks.
    pub phase: u64,
    /// What the members have not been sent.
    news: Vec<Down>,
    inputs: Inputs,
    recording: Option<Recording>,
    joined: u64,
    next_snapshot: Duration,
    /// Puts the room's name on the faults that its world logs.
    span: tracing::Span,
}

/// The world catches its hooks' panics, but not those of a game's `Clone`, `Serialize` or `Drop`.
fn guarded<R>(span: &tracing::Span, work: impl FnOnce() -> Result<R, String>) -> Result<R, Reason> {
    let result = span.in_scope(|| catch_unwind(AssertUnwindSafe(work))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("a panic: {}", text.unwrap_or("no message")))
    });
    result.map_err(|error| Reason::RoomFailed(clipped(error)))
}

impl Room {
    pub fn open(app: &App, name: &str, settings: &ServerSettings, phase: u64) -> Result<Self, Reason> {
        let span = tracing::error_span!("room", name);
        let seed = settings.seed.unwrap_or_else(|| u64::from_le_bytes(renetcode::generate_random_bytes()));
        let (world, recording) = guarded(&span, || {
            let world = World::new(app, seed);
            let mut recording = settings.recorded_ticks.map(|ticks| Recording::rolling(&world, ticks));
            recording.iter_mut().for_each(|recording| recording.set_checksum_interval(settings.check_every));
            Ok((world, recording))
        })?;
        Ok(Self {
            name: name.into(),
            world,
            seats: BTreeMap::new(),
            members: BTreeMap::new(),
            ending: None,
            phase,
            news: Vec::new(),
            inputs: Inputs::new(),
            recording,
            joined: 0,
            next_snapshot: Duration::ZERO,
            span,
        })
    }

    /// Finds a place for the bearer of a pass, and says whether it was theirs already.
    pub fn place(&mut self, pass: &Pass, settings: &ServerSettings) -> Result<(Option<Player>, bool), Reason> {
        if pass.spectator {
            let watching = self.members.values().filter(|player| player.is_none()).count();
            return if watching < settings.spectators { Ok((None, false)) } else { Err(Reason::RoomFull) };
        }
        if let Some((&player, seat)) = self.seats.iter_mut().find(|(_, seat)| seat.pass.is_same_player(pass)) {
            seat.take_over();
            return Ok((Some(player), true));
        }
        if !pass.name.is_empty() && self.seats.values().any(|seat| seat.pass.name == pass.name) {
            return Err(Reason::NameTaken);
        }
        let free = (0..settings.seats as u8).map(Player::new).find(|player| !self.seats.contains_key(player));
        let player = free.ok_or(Reason::RoomFull)?;
        self.seats.insert(player, Seat::new(pass.clone()));
        Ok((Some(player), false))
    }

    /// With nobody connected, a room stands still until somebody returns.
    pub fn is_awake(&self, settings: &ServerSettings) -> bool {
        !self.members.is_empty() || settings.ticks.is_some() || self.seats.values().any(Seat::is_leaving)
    }

    /// Runs a tick if it is awake, and decides whether it is over.
    pub fn beat(&mut self, times: (Duration, Duration), settings: &ServerSettings, events: &mut Vec<Event>) {
        let is_finished = |room: &Self| settings.ticks.is_some_and(|ticks| room.world.tick() >= ticks);
        if self.ending.is_some() {
            return;
        }
        if !self.is_awake(settings) {
            self.ending = self.seats.values().all(|seat| !seat.is_expected(times.0)).then_some(Reason::Left);
            return;
        }
        if !is_finished(self) {
            self.ending = guarded(&self.span.clone(), || self.tick(times, settings, events)).err();
        }
        if self.pass_on_effects(events) || is_finished(self) {
            self.ending.get_or_insert(Reason::Finished);
        }
    }

    fn tick(
        &mut self,
        times: (Duration, Duration),
        settings: &ServerSettings,
        events: &mut Vec<Event>,
    ) -> Result<(), String> {
        let (tick, known) = (self.world.tick() + 1, self.news.len());
        let news = &mut self.news;
        self.seats.retain(|&player, seat| seat.play(tick, times, |what| news.push(Down::Happening(player, what))));

        // The inputs are read back from the news, so that the server runs exactly what its clients will.
        self.inputs.clear();
        for down in &self.news[known..] {
            if let Down::Happening(player, what) = down {
                what.apply(self.world.app(), *player, &mut self.inputs)?;
                if *what == Happening::Join {
                    self.joined += 1;
                    events.push(Event::Joined(self.name.clone(), *player));
                }
            }
        }
        match &mut self.recording {
            Some(recording) => recording.step(&mut self.world, &self.inputs),
            None => self.world.step(&self.inputs),
        }
        match self.news.last_mut() {
            Some(Down::Ticks(more)) if *more < u8::MAX => *more += 1,
            _ => self.news.push(Down::Ticks(0)),
        }
        if tick.is_multiple_of(settings.check_every.into()) {
            self.news.push(Down::Check(self.world.checksum()));
        }
        Ok(())
    }

    /// Says whether one of them was [`Quit`].
    fn pass_on_effects(&mut self, events: &mut Vec<Event>) -> bool {
        let mut quit = false;
        for effect in self.world.take_effects() {
            quit |= effect.get::<Quit>().is_some();
            events.push(Event::Effect(self.name.clone(), effect));
        }
        quit
    }

    /// The news, encoded once for all members.
    pub fn take_news(&mut self) -> Vec<Bytes> {
        let mut messages: Vec<Vec<u8>> = Vec::new();
        for item in self.news.drain(..).map(|down| encode(&down)) {
            match messages.last_mut() {
                Some(message) if message.len() + item.len() <= MESSAGE_BYTES => message.extend(item),
                _ => messages.push(item),
            }
        }
        messages.into_iter().map(Bytes::from).collect()
    }

    /// The world as it stands, unless it is too soon for another. A world that cannot be written ends the room.
    pub fn snapshot(&mut self, now: Duration) -> Option<Bytes> {
        if now < self.next_snapshot && self.ending.is_none() {
            return None;
        }
        self.next_snapshot = now + SNAPSHOT_GAP;
        let packed = guarded(&self.span, || pack(&self.world.to_bytes().map_err(|error| error.to_string())?));
        packed.map_err(|reason| self.ending = Some(reason)).ok()
    }

    /// Ends every actor. Returns what is left to tell the members.
    pub fn close(mut self, mut reason: Reason, events: &mut Vec<Event>) -> Vec<Down> {
        let (tick, actors) = (self.world.tick(), self.world.actor_count());
        let checksum = match reason {
            Reason::RoomFailed(_) => None,
            _ => guarded(&self.span, || Ok(self.world.checksum())).map_err(|failure| reason = failure).ok(),
        };
        let span = self.span.clone();
        _ = guarded(&span, || {
            self.world.shut_down(EndReason::Quit);
            Ok(())
        })
        .map_err(|failure| reason = failure);
        self.pass_on_effects(events);

        let last_words = checksum.map(Down::Check).into_iter().chain([Down::End(reason.clone())]).collect();
        let Self { name: room, world, recording, joined: players, .. } = self;
        let faults = world.fault_count();
        events.push(Event::Closed(Box::new(Outcome {
            room,
            reason,
            tick,
            checksum,
            actors,
            faults,
            players,
            recording,
        })));
        _ = guarded(&span, || {
            drop(world);
            Ok(())
        });
        last_words
    }
}
