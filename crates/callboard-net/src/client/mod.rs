//! The client: one machine's end of a match.

mod clock;
mod confirmed;
mod inbox;
mod local_input;
mod local_players;
mod report;
mod settings;
pub(crate) mod transport;
mod update;
mod worlds;

use std::{fmt, net::SocketAddr, time::Duration};

use callboard_core::{App, Cue, Effect, EndReason, Inspect, Pad, Player, Refusal, World};
use clock::Clocks;
pub use confirmed::Desync;
use inbox::Inbox;
use local_players::LocalPlayers;
pub use report::{Notice, Stats, Status};
use report::{Notices, StatsMeter};
pub use settings::{ClientSettings, Prediction};
use transport::{ClientTransport, Credentials};
use worlds::{AfterTick, Worlds};

use crate::{
    NetError, Pass, Reason, Socket, Token,
    wire::{Build, Channels, ClientMessage},
};

/// Follows a room of a [`Server`](crate::Server) in a confirmed world, and shows a predicted copy of it.
///
/// Drive it as a local runner: keys go into its [`pad`](Self::pad), and each [`frame`](Self::frame) takes the elapsed
/// time, renders, and returns the effects to play. It never blocks. Dropping it says nothing to the server, which then
/// keeps the player's seat for a while.
pub struct Client {
    app: App,
    settings: ClientSettings,
    transport: ClientTransport,
    channels: Channels,
    inbox: Inbox,
    clocks: Clocks,
    players: LocalPlayers,
    /// `None` until the first snapshot has come.
    worlds: Option<Box<Worlds>>,
    notices: Notices,
    meter: StatsMeter,
    cues: Vec<Cue>,
    /// Messages to send with the next datagram.
    outbox: Vec<ClientMessage>,
    now: Duration,
    /// When the server last sent a new message.
    last_received: Duration,
    /// When we last sent a datagram, even one that only acknowledges.
    last_flushed: Duration,
    /// When we last sent a new message.
    last_message_sent: Duration,
    leaving_since: Option<Duration>,
    ended: Option<Reason>,
}

impl Client {
    /// Starts connecting to a server that needs no token.
    pub fn new(
        app: &App,
        socket: impl Socket,
        server: SocketAddr,
        pass: Pass,
        settings: ClientSettings,
    ) -> Result<Self, NetError> {
        pass.check()?;
        Self::with_transport(app, ClientTransport::new(Box::new(socket), server, Credentials::Pass(pass)), settings)
    }

    /// Starts connecting to the server that a token is for.
    pub fn with_token(
        app: &App,
        socket: impl Socket,
        token: Token,
        settings: ClientSettings,
    ) -> Result<Self, NetError> {
        Self::with_transport(
            app,
            ClientTransport::new(Box::new(socket), token.server(), Credentials::Token(token)),
            settings,
        )
    }

    fn with_transport(app: &App, transport: ClientTransport, settings: ClientSettings) -> Result<Self, NetError> {
        settings.check()?;
        Ok(Self {
            app: app.clone(),
            settings,
            transport,
            channels: Channels::for_client(),
            inbox: Inbox::new(),
            clocks: Clocks::new(crate::tick_duration(app)),
            players: LocalPlayers::new(app),
            worlds: None,
            notices: Notices::default(),
            meter: StatsMeter::default(),
            cues: Vec::new(),
            outbox: vec![ClientMessage::Hello(Build::of(app)?)],
            now: Duration::ZERO,
            last_received: Duration::ZERO,
            last_flushed: Duration::ZERO,
            last_message_sent: Duration::ZERO,
            leaving_since: None,
            ended: None,
        })
    }

    /// How far it has come.
    pub fn status(&self) -> Status {
        match (&self.ended, &self.worlds, self.inbox.welcome) {
            (Some(reason), ..) => Status::Ended(reason.clone()),
            _ if self.leaving_since.is_some() => Status::Leaving,
            (None, Some(_), _) => Status::Playing,
            (None, None, Some(_)) => Status::Loading(self.inbox.progress().unwrap_or(0.0)),
            (None, None, None) => Status::Connecting,
        }
    }

    /// Its first player, once it has been let in, unless it is a spectator.
    pub fn player(&self) -> Option<Player> {
        self.players.first_player()
    }

    /// The player in a local seat, once the server has let them in. Local seats are numbered from 0, and there are as
    /// many as the app [declares](callboard_core::AppBuilder::seats).
    pub fn player_in(&self, seat: usize) -> Option<Player> {
        self.players.player(seat)
    }

    /// Asks the server to let another player in from this machine. The first local seat is asked for by connecting.
    pub fn take_seat(&mut self, seat: usize) {
        self.players.add(seat);
    }

    /// Takes a local seat's player out of the match. With the last one gone, the connection ends.
    pub fn give_up_seat(&mut self, seat: usize) {
        self.players.remove(seat);
    }

    /// Whether a local seat has a player, or is waiting for one. It is free again if the room is full, or if the game
    /// has taken that player out.
    pub fn is_seat_taken(&self, seat: usize) -> bool {
        self.players.is_taken(seat)
    }

    /// The world that it shows, once it has one. Some of it is a guess.
    pub fn world(&self) -> Option<&World> {
        self.worlds.as_ref().map(|worlds| &worlds.shown)
    }

    /// The same, for the host's locals and render culling. An edit is lost at the next correction.
    pub fn world_mut(&mut self) -> Option<&mut World> {
        self.worlds.as_mut().map(|worlds| &mut worlds.shown)
    }

    /// The world as the server had it a moment ago: the one to save or compare. It reports the simulation's faults.
    pub fn confirmed(&self) -> Option<&World> {
        self.worlds.as_ref().map(|worlds| &worlds.confirmed.world)
    }

    /// Whether it is fetching the room's world, as after a load. A command that is given now is for that world.
    #[doc(hidden)]
    pub fn awaits_world(&self) -> bool {
        self.worlds.as_ref().is_none_or(|worlds| worlds.is_outdated)
    }

    /// Where the first player's keys and commands go.
    pub fn pad(&mut self) -> &mut Pad {
        self.players.first_pad()
    }

    /// The same for any local seat that the app has.
    pub fn pad_in(&mut self, seat: usize) -> Option<&mut Pad> {
        self.players.pad(seat)
    }

    /// Has the app's autopilot hold the buttons instead of the pad. The pad's commands still count.
    pub fn set_autopilot(&mut self, on: bool) -> Result<(), Refusal> {
        if on && self.app.autopilot().is_none() {
            return Err(Refusal::Invalid("this game has no autopilot; `AppBuilder::autopilot` gives it one".into()));
        }
        self.players.autopilot = on;
        Ok(())
    }

    /// Its settings.
    pub fn settings(&self) -> ClientSettings {
        self.settings
    }

    /// Changes its settings, also in the middle of a match.
    pub fn set_settings(&mut self, settings: ClientSettings) -> Result<(), NetError> {
        settings.check()?;
        let changed = std::mem::replace(&mut self.settings, settings).prediction != settings.prediction;
        if let Some(worlds) = &mut self.worlds {
            worlds.stale |= changed;
        }
        Ok(())
    }

    /// How the connection is doing.
    pub fn stats(&self) -> Stats {
        let ahead =
            self.worlds.as_ref().map_or(0, |worlds| worlds.shown.tick().saturating_sub(worlds.confirmed.world.tick()));
        Stats {
            round_trip: self.clocks.round_trip.unwrap_or_default(),
            loss: self.channels.loss() as f32,
            ahead: ahead as u32,
            late_inputs: self.players.late,
            desyncs: self.worlds.as_ref().map_or(0, |worlds| worlds.desyncs),
            ..self.meter.stats
        }
    }

    /// Takes what has gone wrong since the last call: the first 64, oldest first.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices.untaken)
    }

    /// Does all that [`update`](Self::update) does, and renders the shown world with corrections smoothed.
    pub fn frame(&mut self, elapsed: Duration) -> &[Cue] {
        self.update_with(elapsed, true, &mut |_, _, _| {})
    }

    /// Reads what has arrived, runs the ticks that are due, and sends. It returns the effects to play, each once, and
    /// those that a correction has cancelled.
    pub fn update(&mut self, elapsed: Duration) -> &[Cue] {
        self.update_with(elapsed, false, &mut |_, _, _| {})
    }

    /// Updates, and renders if asked. `after_tick` is shown the confirmed world after each of its ticks, with that tick's
    /// inputs and the cues that confirming it gave, among which are its confirmed-only effects.
    #[doc(hidden)]
    pub fn update_with(&mut self, elapsed: Duration, renders: bool, after_tick: &mut AfterTick) -> &[Cue] {
        self.advance(elapsed, renders, after_tick);
        if let Some(worlds) = self.worlds.as_mut().filter(|_| renders) {
            let played = |cue: &Cue| if let Cue::Play(effect) = cue { Some(effect.clone()) } else { None };
            let undone = |cue: &Cue| if let Cue::Cancel(effect) = cue { Some(effect.clone()) } else { None };
            let played: Vec<Effect> = self.cues.iter().filter_map(played).collect();
            let cancelled: Vec<Effect> = self.cues.iter().filter_map(undone).collect();
            worlds.render(self.now, elapsed, self.players.first_player(), [&played, &cancelled]);
            for command in worlds.shown.take_commands() {
                self.players.first_pad().command(command);
            }
        }
        &self.cues
    }

    /// For a host with no frames to pace it: sleeps until a datagram arrives, but no longer than this.
    pub fn wait(&mut self, longest: Duration) {
        self.transport.socket.wait(longest);
    }

    /// Gives up the seat for good. Go on updating until it has [`Status::Ended`], which takes a second at most.
    ///
    /// What is in the pads is still sent, and those updates confirm the ticks up to the one in which its players leave.
    pub fn leave(&mut self) {
        if self.ended.is_none() && self.leaving_since.is_none() {
            self.leaving_since = Some(self.now);
            if let Some(worlds) = &self.worlds {
                self.players.sample(&worlds.shown, &mut self.notices);
            }
            self.players.outbox.push(ClientMessage::Leave);
            // It goes out now, since the next update may come too late or never.
            self.last_flushed = Duration::ZERO;
            if let Err(reason) = self.send() {
                self.end(reason);
            }
        }
    }

    /// Disconnects if need be, and ends the confirmed world's actors with the quit reason. Returns their last effects.
    pub fn shut_down(&mut self) -> Vec<Effect> {
        self.end(Reason::Left);
        let Some(worlds) = &mut self.worlds else { return Vec::new() };
        worlds.confirmed.world.shut_down(EndReason::Quit);
        worlds.confirmed.world.take_effects().collect()
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Client").field("status", &self.status()).field("player", &self.player()).finish_non_exhaustive()
    }
}
