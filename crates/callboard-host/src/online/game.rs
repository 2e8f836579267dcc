//! This machine's end of a match: a client, and the server too if the match is hosted here.

use std::time::{Duration, Instant};

use callboard_core::{Cue, Effect, Message};
use callboard_net::{Client, Status, limits::COMMAND_BYTES};

use super::{OnlineStatus, ServerThread};
use crate::{
    Assists, Notice, NoticeKind, Runner, SlotAction, SlotReport,
    assists::slot_requests,
    mode::{Mode, Services, played, send_report},
    shared::or_default,
    slots::SlotRequest,
};

/// After this long without a datagram, the player is told why the game stands still.
const SILENCE_WARNING_TIME: Duration = Duration::from_secs(1);

pub(crate) struct OnlineGame {
    pub client: Client,
    pub server: Option<ServerThread>,
    assists: Assists,
    /// Whether the match has been told of the profile, and so may change it. It is `None` until that is decided.
    shares_profile: Option<bool>,
    /// The loads that the server has done. Until the client knows of one, its commands end with the old world.
    loads: Vec<SlotReport>,
    silence: Duration,
    pub has_failed: bool,
}

impl OnlineGame {
    pub fn new(mut client: Client, server: Option<ServerThread>) -> Self {
        let assists = or_default(client.pad().app().service());
        Self {
            client,
            server,
            assists,
            shares_profile: None,
            loads: Vec::new(),
            silence: Duration::ZERO,
            has_failed: false,
        }
    }

    pub fn status(&self) -> OnlineStatus {
        match self.client.status() {
            Status::Connecting => OnlineStatus::Connecting(0.0),
            Status::Loading(share) => OnlineStatus::Connecting(share),
            Status::Playing if self.silence > SILENCE_WARNING_TIME => OnlineStatus::Waiting,
            Status::Playing => OnlineStatus::Playing,
            _ => OnlineStatus::Offline,
        }
    }

    /// Goes on leaving. Returns whether the client has ended and the server has stopped.
    pub fn wind_down(&mut self, elapsed: Duration) -> bool {
        self.client.leave();
        self.client.update(elapsed);
        let has_ended = matches!(self.client.status(), Status::Ended(_));
        if let Some(server) = self.server.as_ref().filter(|_| has_ended) {
            server.stop();
        }
        has_ended && self.server.as_ref().is_none_or(ServerThread::has_stopped)
    }

    /// Leaves, and waits until the server knows. That takes a second at most, and three more for guests who do not answer.
    pub fn finish(&mut self) {
        self.client.leave();
        // A page cannot wait, and its connection delivers what was sent.
        if cfg!(target_family = "wasm") {
            return;
        }
        let mut last = Instant::now();
        while !matches!(self.client.status(), Status::Ended(_)) {
            self.client.wait(Duration::from_millis(5));
            let now = Instant::now();
            self.client.update(now - std::mem::replace(&mut last, now));
        }
        self.has_failed |= self.server.as_mut().is_some_and(ServerThread::finish);
    }

    /// Tells the match of the profile if the game has opted in, and returns whether it has.
    fn share_profile(&mut self, services: &mut Services) -> bool {
        let Some(profile) = services.profile_command().filter(|_| self.assists.has_profile_online) else {
            return false;
        };
        let fits = |profile: &Message, app: &callboard_core::App| {
            app.encode(profile).is_ok_and(|it| it.len() <= COMMAND_BYTES)
        };
        if !fits(&profile, self.client.pad().app()) {
            let why =
                format_args!("The profile is left out of this match, as it takes more than {COMMAND_BYTES} bytes");
            services.notices.push(Notice::failure(NoticeKind::ProfileFailed, "too-large", why));
            return false;
        }
        self.client.pad().command(profile);
        true
    }
}

impl Mode for OnlineGame {
    fn runner(&self) -> &dyn Runner {
        &self.client
    }

    fn runner_mut(&mut self) -> &mut dyn Runner {
        &mut self.client
    }

    fn frame(&mut self, elapsed: Duration, services: &mut Services) -> Vec<Cue> {
        if self.client.awaits_world() {
            // A loaded world knows only the profiles of the time when it was saved.
            self.shares_profile = None;
            for report in self.loads.drain(..) {
                send_report(self.client.pad(), report);
            }
        } else if self.shares_profile.is_none() && self.client.player().is_some() {
            self.shares_profile = Some(self.share_profile(services));
        }
        let received = self.client.stats().received;
        // The first world gets the host's locals only in the next frame, and is not drawn without them.
        let has_world = self.client.world().is_some();
        let cues = if has_world { self.client.frame(elapsed) } else { self.client.update(elapsed) }.to_vec();
        self.silence = if self.client.stats().received == received { self.silence + elapsed } else { Duration::ZERO };

        if self.shares_profile == Some(true) {
            services.store_profile(played(&cues));
        }
        if self.server.is_none() && self.assists.guests_save {
            let effects: Vec<_> = played(&cues).cloned().collect();
            for request in slot_requests(&effects).filter(|request| request.action == SlotAction::Save) {
                self.serve(SlotRequest { is_from_match: true, ..request }, services);
            }
        }
        cues
    }

    /// A save is taken here and now. The server's next tick may never come, or come after this machine's players have left.
    fn serve(&mut self, request: SlotRequest, services: &mut Services) {
        let is_save = request.action == SlotAction::Save;
        let may_save = is_save && (self.server.is_some() || self.assists.guests_save);
        match (&self.server, self.client.confirmed()) {
            (_, Some(world)) if may_save => _ = services.archive.serve(request, world),
            (_, None) if may_save => services.archive.refuse(request, "the match has not begun"),
            (Some(server), _) => {
                if let Err(request) = server.serve(request) {
                    services.archive.refuse(request, "the match is over");
                }
            }
            (None, _) => services.archive.refuse(request, "only the machine that hosts a match can do that"),
        }
    }

    /// A guest's slots are none of the server's business.
    fn hear(&mut self, report: SlotReport) {
        match report.action {
            _ if self.server.is_none() => {}
            SlotAction::Load | SlotAction::LoadPrevious if report.error.is_none() => self.loads.push(report),
            _ => send_report(self.client.pad(), report),
        }
    }

    #[cfg(feature = "2d")]
    fn draw(&mut self, shown: crate::overlay::Shown) -> bool {
        use crate::overlay::{banner, put, text};

        let warning = match self.client.status() {
            Status::Ended(reason) => Some(format!("Disconnected: {reason}")),
            _ => (self.status() == OnlineStatus::Waiting).then(|| "Waiting for the server".into()),
        };
        let (warning, stats) = (warning.filter(|_| shown.notices), self.client.stats());
        let Some(world) = self.client.world_mut() else { return false };
        if let Some(warning) = &warning {
            banner(world, warning);
        }
        if shown.stats {
            let kilobytes = |rate: u32| rate as f32 / 1000.0;
            let lines = [
                format!("round trip {} ms, loss {:.0}%", stats.round_trip.as_millis(), stats.loss * 100.0),
                format!("ahead {} ticks, rollback {}", stats.ahead, stats.rollback_depth),
                format!("down {:.1} KB/s, up {:.1} KB/s", kilobytes(stats.receive_rate), kilobytes(stats.send_rate)),
                format!("late inputs {}, desyncs {}", stats.late_inputs, stats.desyncs),
            ];
            put(world, callboard_2d::Anchor::BottomLeft, callboard_2d::vec2(8.0, -8.0), text(lines.join("\n")));
        }
        warning.is_some() || shown.stats
    }

    fn close(&mut self, services: &mut Services) -> Vec<Effect> {
        self.finish();
        let effects = self.client.shut_down();
        if self.shares_profile == Some(true) {
            services.store_profile(&effects);
        }
        effects
    }
}
