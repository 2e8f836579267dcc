//! One frame of a host, from top to bottom.

use std::time::Duration;

use callboard_core::{Cue, Quit, RemovePlayer, tools::printable};

use super::Host;
use crate::{
    Action, Notice, NoticeKind, Seat, SlotAction, SlotError, SlotReport,
    mode::{Mode, played},
    shared::Lent,
    slots::SlotRequest,
    storage::{Done, SlotFailure, ValuesFile},
};

const QUICK_SLOT: &str = "quick";
/// After a device has done something, frames come at the full rate for this long, so that the game answers at once.
const ALERT_TIME: Duration = Duration::from_millis(400);
/// The time between the frames of a paused game whose picture moves, and of one whose picture stands still.
const PAUSED_FRAME_TIMES: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(100)];

impl Host {
    /// Runs the ticks that this much time makes due, and renders. It returns the effects to play, each once, and those that
    /// a rollback has undone.
    pub fn frame(&mut self, elapsed: Duration) -> &[Cue] {
        self.cues.clear();
        if self.is_closed {
            if self.needs_real_time() {
                // The other machines may not have heard yet that this one has left.
                self.mode.runner_mut().frame(elapsed);
            }
            return &self.cues;
        }
        self.serve_requests();
        self.hear_archive();
        self.update_online(elapsed);
        self.follow_seats();
        self.shared.notices = std::mem::take(&mut self.services.notices);
        self.quiet_for =
            if self.shared.notices.is_empty() { self.quiet_for.saturating_add(elapsed) } else { Duration::ZERO };
        #[cfg(feature = "2d")]
        self.prepare_screen();

        self.cues = self.run_mode(elapsed);

        #[cfg(feature = "2d")]
        self.finish_screen(elapsed);
        self.shared.devices.since_frame = Default::default();
        self.shared.profile = self.services.profile.clone();
        self.update_capture();
        self.serve_requests();
        self.follow_seats();
        self.is_finished |= self.shared.window.is_closing || self.has_game_quit();
        &self.cues
    }

    /// How long the next frame can wait, unless there is input first. It is zero, for as soon as the display wants one,
    /// except in a pause.
    pub fn rest(&self) -> Duration {
        if !self.mode.is_paused() || self.needs_real_time() || self.quiet_for < ALERT_TIME {
            return Duration::ZERO;
        }
        // Ticks go on in a pause, and none is to be dropped.
        let step = self.world().map_or(Duration::ZERO, |world| world.app().timestep().into());
        let is_still = !self.has_changed() || !self.shared.window.is_focused;
        PAUSED_FRAME_TIMES[usize::from(is_still)].min(step * (callboard_core::Accumulator::MAX_STEPS - 1))
    }

    /// Whether the last frame needs painting. It does not if a paused game has drawn just what it did in the one before.
    pub fn has_changed(&self) -> bool {
        #[cfg(feature = "2d")]
        return self.screen.has_changed;
        #[cfg(not(feature = "2d"))]
        true
    }

    /// Runs the ticks and the render hooks, which get a copy of what is shared.
    fn run_mode(&mut self, elapsed: Duration) -> Vec<Cue> {
        if let Some(world) = self.mode.runner_mut().world_mut() {
            let mut lent = self.shared.clone();
            lent.devices.wishes = Default::default();
            *world.local() = Lent::new(lent);
        }
        let cues = self.mode.frame(elapsed, &mut self.services);
        if let Some(changed) = self.world_mut().and_then(|world| world.local::<Lent>().take_back()) {
            self.shared = changed;
        }
        cues
    }

    /// In a match that it can go back from, the end of the room or of its last player is no reason to quit.
    fn has_game_quit(&self) -> bool {
        #[cfg(feature = "net")]
        if self.network.title.is_some() {
            return false;
        }
        let is_empty = self.shared.devices.seats.taken() == 0 && !self.needs_real_time();
        played(&self.cues)
            .any(|effect| effect.get::<Quit>().is_some() || is_empty && effect.get::<RemovePlayer>().is_some())
    }

    /// Carries out what keys, render hooks and the host's owner have asked for.
    pub(super) fn serve_requests(&mut self) {
        self.serve_host_keys();
        for request in std::mem::take(&mut self.shared.slots.requests) {
            self.serve_slot(request);
        }
        for seat in std::mem::take(&mut self.shared.devices.wishes.leaving) {
            let seats = &mut self.shared.devices.seats;
            if seats.taken() > 1 && seats.0.get(seat).is_some_and(Seat::is_taken) {
                seats.0[seat] = Seat::default();
                self.mode.runner_mut().set_seat_taken(seat, false);
            }
        }
        self.store_settings();
        self.shared.slots.is_saving |= self.services.archive.is_saving();
    }

    pub(crate) fn serve_host_keys(&mut self) {
        for (action, down) in std::mem::take(&mut self.router.host_actions) {
            let request = |action| SlotRequest { is_by_key: true, ..SlotRequest::new(QUICK_SLOT, action) };
            match action {
                Action::QuickSave if down => self.serve_slot(request(SlotAction::Save)),
                Action::QuickLoad if down => self.serve_slot(request(SlotAction::Load)),
                _ => self.mode.hold(action, down),
            }
        }
    }

    fn serve_slot(&mut self, request: SlotRequest) {
        #[cfg(feature = "net")]
        let request = SlotRequest { is_from_match: self.online_game().is_some(), ..request };
        match request.action {
            SlotAction::Delete => self.services.archive.delete(request),
            _ => self.mode.serve(request, &mut self.services),
        }
    }

    /// The mode that a request came from, unless that was a match which is over.
    fn origin_of(&mut self, request: &SlotRequest) -> Option<&mut Box<dyn Mode>> {
        #[cfg(feature = "net")]
        if self.online_game().is_some() {
            return if request.is_from_match { Some(&mut self.mode) } else { self.network.title.as_mut() };
        }
        (!request.is_from_match).then_some(&mut self.mode)
    }

    pub(super) fn store_settings(&mut self) {
        let changes =
            self.shared.settings.take_changes().into_iter().chain(self.shared.devices.bindings.take_changes());
        self.services.archive.store(&ValuesFile::Settings, changes);
    }

    /// The runner decides who is seated, since the game or a server can take a player out.
    pub(super) fn follow_seats(&mut self) {
        let runner = self.mode.runner();
        for (number, seat) in self.shared.devices.seats.0.iter_mut().enumerate() {
            let taken = Seat { is_taken: true, player: runner.player_in(number), ..*seat };
            *seat = if runner.is_seat_taken(number) { taken } else { Seat::default() };
        }
    }

    pub(super) fn hear_archive(&mut self) {
        // It is asked first, so that the list has every save that is no longer being written.
        self.shared.slots.is_saving = self.services.archive.is_saving();
        self.shared.slots.now = Some(self.services.archive.storage().now());
        for done in self.services.archive.take_done() {
            match done {
                Done::Listed(slots) => self.shared.slots.list = Some(slots),
                Done::Notice(notice) => self.services.notices.push(notice),
                Done::Slot(request, outcome) => {
                    self.services.notices.push(slot_notice(&request, &outcome));
                    if let Some(mode) = self.origin_of(&request) {
                        let SlotRequest { slot, action, .. } = request;
                        mode.hear(SlotReport { slot, action, error: outcome.err().map(|failure| failure.0) });
                    }
                }
            }
        }
    }

    #[cfg(not(feature = "net"))]
    fn update_online(&mut self, _: Duration) {
        if let Some(crate::online::Request::Host(_) | crate::online::Request::Join(_)) =
            self.shared.online.request.take()
        {
            let notice = Notice::failure(NoticeKind::OnlineFailed, "no-network", "This build has no network play");
            self.shared.online.ended = Some(notice.clone());
            self.services.notices.push(notice);
        }
    }
}

/// A game that has asked says so itself if it likes, so the host draws only a failure or the answer to its own key.
fn slot_notice(request: &SlotRequest, outcome: &Result<(), SlotFailure>) -> Notice {
    let (done, failed, verb) = match request.action {
        SlotAction::Save => (NoticeKind::Saved, NoticeKind::SaveFailed, "saved"),
        SlotAction::Load | SlotAction::LoadPrevious => (NoticeKind::Loaded, NoticeKind::LoadFailed, "loaded"),
        SlotAction::Delete => (NoticeKind::Deleted, NoticeKind::DeleteFailed, "deleted"),
    };
    let mut notice = match outcome {
        Ok(()) => Notice::new(done, verb[..1].to_uppercase() + &verb[1..]),
        Err(SlotFailure(SlotError::Empty, _)) => {
            Notice::new(failed, "Nothing is saved yet").because(SlotError::Empty.id())
        }
        Err(SlotFailure(error, why)) => {
            let slot = printable(&request.slot);
            return Notice::failure(failed, error.id(), format_args!("The slot `{slot}` was not {verb}: {why}"));
        }
    };
    notice.is_quiet = !request.is_by_key;
    notice
}
