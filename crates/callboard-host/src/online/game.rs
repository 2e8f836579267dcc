//! This machine's end of a match: a client, and the server too if the match is hosted here.

use std::time::{Duration, Instant};

use callboard_core::{Actions, Cue, Effect};
use callboard_net::{Client, Reason, Status};

use super::{OnlineStatus, ServerThread, profile::ProfileSharing};
use crate::{
    Assists, Notice, NoticeKind, Runner, SaveGame, SlotAction, SlotReport,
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
    profile: ProfileSharing,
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
            profile: ProfileSharing::Unsent,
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
    pub fn wind_down(&mut self, elapsed: Duration, services: &mut Services) -> bool {
        self.client.leave();
        self.update(elapsed, false, services);
        if !self.has_ended() {
            return false;
        }
        self.shut_down(services);
        if let Some(server) = &self.server {
            server.stop();
        }
        self.server.as_ref().is_none_or(ServerThread::has_stopped)
    }

    /// Leaves, and waits until the server knows. That takes a second at most, and three more for guests who do not answer.
    pub fn finish(&mut self, services: &mut Services) {
        self.client.leave();
        // A page cannot wait, and its connection delivers what was sent.
        if cfg!(target_family = "wasm") {
            return;
        }
        let mut last = Instant::now();
        while !self.has_ended() {
            self.client.wait(Duration::from_millis(5));
            let now = Instant::now();
            self.update(now - std::mem::replace(&mut last, now), false, services);
        }
        self.has_failed |= self.server.as_mut().is_some_and(ServerThread::finish);
    }

    fn has_ended(&self) -> bool {
        matches!(self.client.status(), Status::Ended(_))
    }

    /// Updates the client, and stores what each confirmed tick asks this machine to.
    fn update(&mut self, elapsed: Duration, renders: bool, services: &mut Services) -> Vec<Cue> {
        if self.client.awaits_world() {
            // A loaded world knows only the profiles of the time when it was saved.
            self.profile = ProfileSharing::Unsent;
        }
        // The hosting machine's saves are made by its server.
        let (profile, saves) = (&mut self.profile, self.server.is_none() && self.assists.guests_save);
        let cues = self.client.update_with(elapsed, renders, &mut |world, inputs, cues| {
            profile.confirm(inputs);
            services.store_profile(played(cues).filter(|effect| profile.allows(effect)));
            for save in played(cues).filter_map(Effect::get::<SaveGame>).filter(|_| saves) {
                let request = SlotRequest { is_from_match: true, ..SlotRequest::new(&save.slot, SlotAction::Save) };
                services.archive.serve(request, world);
            }
        });
        cues.to_vec()
    }

    /// Ends the confirmed world's actors, unless that is done. What their last hooks store still reaches the profile.
    fn shut_down(&mut self, services: &mut Services) -> Vec<Effect> {
        let effects = self.client.shut_down();
        services.store_profile(effects.iter().filter(|effect| self.profile.allows(effect)));
        effects
    }

    /// For each local seat, whether it waits for the server to give it a player.
    fn waiting_seats(&self) -> [bool; Actions::MAX_SEATS] {
        std::array::from_fn(|seat| self.client.is_seat_taken(seat) && self.client.player_in(seat).is_none())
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
            for report in self.loads.drain(..) {
                send_report(self.client.pad(), report);
            }
        } else if let (ProfileSharing::Unsent, Some(player)) = (&self.profile, self.client.player())
            && self.assists.has_profile_online
        {
            self.profile = ProfileSharing::send(player, self.client.pad(), services);
        }
        let (received, waited) = (self.client.stats().received, self.waiting_seats());
        // The first world gets the host's locals only in the next frame, and is not drawn without them.
        let cues = self.update(elapsed, self.client.world().is_some(), services);
        self.silence = if self.client.stats().received == received { self.silence + elapsed } else { Duration::ZERO };

        let is_refused = |seat: usize| waited[seat] && !self.client.is_seat_taken(seat);
        if self.client.player().is_some() && (0..Actions::MAX_SEATS).any(is_refused) {
            let why = format_args!("Another player cannot join: {}", Reason::RoomFull);
            services.notices.push(Notice::failure(NoticeKind::SeatRefused, Reason::RoomFull.id(), why));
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
        self.finish(services);
        self.shut_down(services)
    }
}
