//! The client: one player's or spectator's end of a match.

mod clock;
mod confirmed;
mod feed;
mod hands;
pub(crate) mod line;
mod play;
mod report;
mod settings;
mod talk;

use std::{fmt, net::SocketAddr, time::Duration};

use callboard_core::{App, Cue, Effect, EndReason, Inspect, Pad, Player, Refusal, World};
use clock::Clocks;
pub use confirmed::Desync;
use feed::Feed;
use hands::Hands;
use line::{Credentials, Line};
use play::Play;
use report::{Meter, Notices};
pub use report::{Notice, Stats, Status};
pub use settings::{ClientSettings, Prediction};

use crate::{
    NetError, Pass, Reason, Socket, Token,
    wire::{Build, Up, Wire},
};

/// Follows a room of a [`Server`](crate::Server) in a confirmed world, and shows a predicted copy of it.
///
/// Drive it as a local runner: keys go into its [`pad`](Self::pad), and each [`frame`](Self::frame) takes the elapsed
/// time, renders, and returns the effects to play. It never blocks. Dropping it says nothing to the server, which then
/// keeps the player's seat for a while.
pub struct Client {
    app: App,
    settings: ClientSettings,
    line: Line,
    wire: Wire,
    feed: Feed,
    clocks: Clocks,
    hands: Hands,
    /// There once the first snapshot has come.
    play: Option<Box<Play>>,
    notices: Notices,
    meter: Meter,
    cues: Vec<Cue>,
    /// What is to be said with the next datagram.
    unsaid: Vec<Up>,
    now: Duration,
    /// When the server last sent something new, when we last sent anything, and when that was something new.
    heard: Duration,
    flushed: Duration,
    spoke: Duration,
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
        Self::on(app, Line::new(Box::new(socket), server, Credentials::Pass(pass)), settings)
    }

    /// Starts connecting to the server that a token is for.
    pub fn with_token(
        app: &App,
        socket: impl Socket,
        token: Token,
        settings: ClientSettings,
    ) -> Result<Self, NetError> {
        Self::on(app, Line::new(Box::new(socket), token.server(), Credentials::Token(token)), settings)
    }

    fn on(app: &App, line: Line, settings: ClientSettings) -> Result<Self, NetError> {
        settings.check()?;
        Ok(Self {
            app: app.clone(),
            settings,
            line,
            wire: Wire::of_client(),
            feed: Feed::new(),
            clocks: Clocks::new(crate::step_of(app)),
            hands: Hands::new(app),
            play: None,
            notices: Notices::default(),
            meter: Meter::default(),
            cues: Vec::new(),
            unsaid: vec![Up::Hello(Build::of(app)?)],
            now: Duration::ZERO,
            heard: Duration::ZERO,
            flushed: Duration::ZERO,
            spoke: Duration::ZERO,
            leaving_since: None,
            ended: None,
        })
    }

    /// How far it has come.
    pub fn status(&self) -> Status {
        match (&self.ended, &self.play, self.feed.welcome) {
            (Some(reason), ..) => Status::Ended(reason.clone()),
            _ if self.leaving_since.is_some() => Status::Leaving,
            (None, Some(_), _) => Status::Playing,
            (None, None, Some(_)) => Status::Loading(self.feed.progress().unwrap_or(0.0)),
            (None, None, None) => Status::Connecting,
        }
    }

    /// Its seat, once it has been let in, unless it is a spectator.
    pub fn player(&self) -> Option<Player> {
        self.feed.welcome.flatten()
    }

    /// The world that it shows, once it has one. Some of it is a guess.
    pub fn world(&self) -> Option<&World> {
        self.play.as_ref().map(|play| &play.shown)
    }

    /// The same, for the host's locals and render culling. An edit is lost at the next correction.
    pub fn world_mut(&mut self) -> Option<&mut World> {
        self.play.as_mut().map(|play| &mut play.shown)
    }

    /// The world as the server had it a moment ago: the one to save or compare. It reports the simulation's faults.
    pub fn confirmed(&self) -> Option<&World> {
        self.play.as_ref().map(|play| &play.confirmed.world)
    }

    /// Where the player's keys and commands go.
    pub fn pad(&mut self) -> &mut Pad {
        &mut self.hands.pad
    }

    /// Has the app's autopilot hold the buttons instead of the pad. The pad's commands still count.
    pub fn set_autopilot(&mut self, on: bool) -> Result<(), Refusal> {
        if on && self.app.autopilot().is_none() {
            return Err(Refusal::Invalid("this game has no autopilot; `AppBuilder::autopilot` gives it one".into()));
        }
        self.hands.autopilot = on;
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
        self.play.iter_mut().for_each(|play| play.stale |= changed);
        Ok(())
    }

    /// How the connection is doing.
    pub fn stats(&self) -> Stats {
        let ahead = self.play.as_ref().map_or(0, |play| play.shown.tick().saturating_sub(play.confirmed.world.tick()));
        Stats {
            round_trip: self.clocks.round_trip.unwrap_or_default(),
            loss: self.wire.loss() as f32,
            ahead: ahead as u32,
            late_inputs: self.hands.late,
            desyncs: self.play.as_ref().map_or(0, |play| play.desyncs),
            ..self.meter.stats
        }
    }

    /// Takes what has gone wrong since the last call: the first 64, oldest first.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices.untaken)
    }

    /// Does all that [`update`](Self::update) does, and renders the shown world with corrections smoothed.
    pub fn frame(&mut self, elapsed: Duration) -> &[Cue] {
        self.advance(elapsed, true);
        if let Some(play) = &mut self.play {
            let played = |cue: &Cue| if let Cue::Play(effect) = cue { Some(effect.clone()) } else { None };
            play.render(self.now, elapsed, &self.cues.iter().filter_map(played).collect::<Vec<Effect>>());
            play.shown.take_commands().for_each(|command| self.hands.pad.command(command));
        }
        &self.cues
    }

    /// Reads what has arrived, runs the ticks that are due, and sends. It returns the effects to play, each once, and
    /// those that a correction has cancelled.
    pub fn update(&mut self, elapsed: Duration) -> &[Cue] {
        self.advance(elapsed, false);
        &self.cues
    }

    /// For a host with no frames to pace it: sleeps until a datagram arrives, but no longer than this.
    pub fn wait(&mut self, longest: Duration) {
        self.line.socket.wait(longest);
    }

    /// Gives up the seat for good. Go on updating until it has [`Status::Ended`], which takes a second at most.
    pub fn leave(&mut self) {
        if self.ended.is_none() && self.leaving_since.is_none() {
            self.leaving_since = Some(self.now);
            self.unsaid.push(Up::Leave);
            // It goes out now, since the next update may come too late or never.
            self.flushed = Duration::ZERO;
            self.speak().unwrap_or_else(|reason| self.end(reason));
        }
    }

    /// Hangs up if need be, and ends the confirmed world's actors with the quit reason. Returns their last effects.
    pub fn shut_down(&mut self) -> Vec<Effect> {
        self.end(Reason::Left);
        let Some(play) = &mut self.play else { return Vec::new() };
        play.confirmed.world.shut_down(EndReason::Quit);
        play.confirmed.world.take_effects().collect()
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Client").field("status", &self.status()).field("player", &self.player()).finish_non_exhaustive()
    }
}
