//! A client's worlds: the confirmed one, and the predicted copy that it shows.

use std::time::Duration;

use callboard_core::{Cue, Cues, Effect, Frame, Inputs, Inspect, Player, World};

use super::{
    ClientSettings, Notice, Notices, Prediction,
    clock::Clocks,
    confirmed::{ConfirmedWorld, step_silently},
    inbox::{Entry, Inbox},
    local_players::LocalPlayers,
};
use crate::Reason;

/// A client that is far behind catches up over several frames.
const MAX_CONFIRMED_PER_FRAME: u64 = 240;
/// After a jump of more ticks than this, a correction is shown at once.
const MAX_SMOOTHED_TICKS: u64 = 16;

/// Is shown the confirmed world after each of its ticks, with that tick's inputs and the cues that confirming it gave.
pub(super) type AfterTick<'a> = dyn FnMut(&World, &Inputs, &[Cue]) + 'a;

/// The other parts of a client, which drive its worlds.
pub(super) struct ClientParts<'a> {
    pub inbox: &'a mut Inbox,
    pub clocks: &'a mut Clocks,
    pub players: &'a mut LocalPlayers,
    pub notices: &'a mut Notices,
    pub settings: &'a ClientSettings,
    pub cues: &'a mut Vec<Cue>,
    pub after_tick: &'a mut AfterTick<'a>,
}

pub(super) struct Worlds {
    pub confirmed: ConfirmedWorld,
    pub shown: World,
    pub cues: Cues,
    /// Whether the room has gone to another world, of which no snapshot has come yet.
    pub is_outdated: bool,
    /// Whether the server has been told that the players may join.
    pub ready: bool,
    /// Whether the shown world no longer follows from the confirmed one.
    pub stale: bool,
    /// What the shown world would be without this frame's rollback, if `corrected`.
    uncorrected: Option<World>,
    corrected: bool,
    alpha: f32,
    proxy_alpha: f32,
    /// How many ticks this frame's rollback ran again.
    pub rollback: u64,
    pub desyncs: u64,
}

impl Worlds {
    pub fn new(confirmed: ConfirmedWorld) -> Self {
        let (shown, mut cues) = (confirmed.world.clone(), Cues::new());
        cues.confirm(shown.tick());
        Self {
            confirmed,
            shown,
            cues,
            is_outdated: false,
            ready: false,
            stale: false,
            uncorrected: None,
            corrected: false,
            alpha: 1.0,
            proxy_alpha: 1.0,
            rollback: 0,
            desyncs: 0,
        }
    }

    /// Goes on from the first snapshot of another world. The shown world keeps its locals, and both their counts of faults.
    pub fn restart(&mut self, confirmed: ConfirmedWorld) {
        let mut old = std::mem::replace(self, Self::new(confirmed));
        for (kept, new) in [(&mut old.shown, &mut self.shown), (&mut old.confirmed.world, &mut self.confirmed.world)] {
            kept.become_loaded(new);
            std::mem::swap(kept, new);
        }
        self.desyncs = old.desyncs;
    }

    /// Brings both worlds to where the clocks stand.
    pub fn advance(&mut self, client: &mut ClientParts, smooth: bool) -> Result<(), Reason> {
        let received = client.inbox.received.unwrap_or(0);
        let (playout, playout_alpha) = client.clocks.playout(received);
        let (input, input_alpha) = client.clocks.input().unwrap_or((received, 1.0));
        let delay = u64::from(client.settings.input_delay);
        let wanted = input.saturating_sub(delay);

        let over = client.inbox.end.is_some() || client.inbox.must_restart;
        let limit = match (client.players.playing().next(), client.settings.prediction) {
            _ if over => received,
            (None, _) => playout,
            (Some(_), Prediction::OwnActors) => playout.min(wanted),
            (Some(_), Prediction::Everything) => wanted,
        };
        self.confirm(client, limit)?;
        if self.ready {
            client.players.admit(&self.confirmed.world);
        }

        let confirmed = self.confirmed.world.tick();
        self.proxy_alpha = match confirmed {
            _ if confirmed == playout => playout_alpha,
            _ if confirmed == wanted => input_alpha,
            _ => 1.0,
        };
        (self.rollback, self.corrected) = (0, false);
        let is_playing = client.players.playing().next().is_some();
        if is_playing && !over {
            // When the server is silent, the game stands still here instead of predicting ever further.
            let target = wanted.min(confirmed + u64::from(client.settings.longest_prediction));
            self.predict(client, (target, input.min(target + delay)), smooth);
            self.alpha = if self.shown.tick() == wanted { input_alpha } else { 1.0 };
        } else {
            self.shown.predict_only(None);
            if std::mem::take(&mut self.stale) || self.shown.tick() != confirmed {
                self.shown.clone_from(&self.confirmed.world);
            }
            client.players.reset_prediction();
            self.alpha = self.proxy_alpha;
        }
        Ok(())
    }

    fn confirm(&mut self, client: &mut ClientParts, limit: u64) -> Result<(), Reason> {
        let limit = limit.min(self.confirmed.world.tick() + MAX_CONFIRMED_PER_FRAME);
        while let Some(entry) = client.inbox.next(self.confirmed.world.tick() < limit) {
            match entry {
                Entry::Tick(tick_inputs) => {
                    let inputs = self.confirmed.step(&tick_inputs)?;
                    let tick = self.confirmed.world.tick();
                    self.cues.collect(&mut self.confirmed.world);
                    self.cues.confirm(tick);
                    let earlier = client.cues.len();
                    client.cues.extend(self.cues.take());
                    (client.after_tick)(&self.confirmed.world, &inputs, &client.cues[earlier..]);
                    let as_predicted = client.players.confirm(tick, &tick_inputs)?;
                    // Proxies move only when the confirmed world is copied.
                    self.stale |= !as_predicted
                        || tick > self.shown.tick()
                        || client.settings.prediction == Prediction::OwnActors;
                }
                Entry::Check(checksum) => client.inbox.wants_snapshot |= self.confirmed.check(checksum),
                Entry::Seat(seat, player) => client.players.answer(seat, player)?,
                Entry::Snapshot => self.confirmed.mark_snapshot_tick(),
            }
        }
        if let Some(snapshot) = client.inbox.snapshot.take_if(|_| self.confirmed.awaits_snapshot()) {
            if let Some(desync) = self.confirmed.finish_resync(snapshot)? {
                self.report(desync, client.notices);
            }
            self.stale = true;
        }
        Ok(())
    }

    pub fn report(&mut self, desync: super::Desync, notices: &mut Notices) {
        self.desyncs += 1;
        notices.add(Notice::Desync(desync));
    }

    /// Runs the shown world to `target`, and samples input up to `last_input`.
    fn predict(&mut self, client: &mut ClientParts, (target, last_input): (u64, u64), smooth: bool) {
        let (reached, confirmed) = (self.shown.tick(), self.confirmed.world.tick());
        let target = target.max(reached).max(confirmed);
        if std::mem::take(&mut self.stale) {
            self.corrected = smooth && target - reached <= MAX_SMOOTHED_TICKS;
            if self.corrected {
                self.keep_uncorrected(confirmed);
            }
            self.shown.clone_from(&self.confirmed.world);
            client.players.reset_prediction();
            self.rollback = reached.saturating_sub(confirmed);
        }
        self.shown
            .predict_only(client.players.playing().filter(|_| client.settings.prediction == Prediction::OwnActors));

        // Ticks that passed while this client stalled get no input.
        client.players.tick = client.players.tick.max(confirmed.min(last_input.saturating_sub(1)));
        for tick in self.shown.tick() + 1..=target {
            // The autopilot sees the world as the player would have when giving this input.
            while tick > reached && client.players.tick < last_input.saturating_sub(target - tick) {
                client.players.sample(&self.shown, client.notices);
            }
            let inputs = client.players.predicted_inputs(self.confirmed.world.app(), tick);
            // A fault in a prediction may never come true. If it does, the confirmed world reports it.
            self.shown.step_quietly(&inputs);
            self.cues.collect(&mut self.shown);
            if let Some(uncorrected) = self.uncorrected.as_mut().filter(|_| self.corrected && tick > reached) {
                step_silently(uncorrected, &inputs);
            }
        }
        while client.players.tick < last_input {
            client.players.sample(&self.shown, client.notices);
        }
    }

    /// Copies the shown world before it is corrected, and runs the copy to `tick` if it is not that far.
    fn keep_uncorrected(&mut self, tick: u64) {
        let uncorrected = self.uncorrected.get_or_insert_with(|| self.shown.clone());
        uncorrected.clone_from(&self.shown);
        for _ in uncorrected.tick()..tick {
            step_silently(uncorrected, &Inputs::new());
        }
    }

    pub fn render(
        &mut self,
        clock: Duration,
        elapsed: Duration,
        player: Option<Player>,
        [played, cancelled]: [&[Effect]; 2],
    ) {
        let frame = Frame::new(clock.as_secs_f64(), elapsed.as_secs_f32()).alpha(self.alpha).effects(played);
        let frame = frame.cancelled(cancelled).player(player).proxies_at(self.confirmed.world.tick(), self.proxy_alpha);
        let corrected = std::mem::take(&mut self.corrected);
        self.shown
            .render(self.uncorrected.as_ref().filter(|_| corrected).map_or(frame, |world| frame.corrected_from(world)));
    }
}
