//! A client's worlds: the confirmed one, and the predicted copy that it shows.

use std::time::Duration;

use callboard_core::{Cues, Effect, Frame, Inputs, Inspect, Player, World};

use super::{
    ClientSettings, Notice, Notices, Prediction,
    clock::Clocks,
    confirmed::{Confirmed, step_unheard},
    feed::{Entry, Feed},
    hands::Hands,
};
use crate::Reason;

/// A client that is far behind catches up over several frames.
const MOST_CONFIRMED: u64 = 240;
/// After a jump of more ticks than this, a correction is shown at once.
const LONGEST_SMOOTHED: u64 = 16;

/// What the worlds are driven by.
pub(super) struct Sources<'a> {
    pub feed: &'a mut Feed,
    pub clocks: &'a mut Clocks,
    pub hands: &'a mut Hands,
    pub notices: &'a mut Notices,
    pub settings: &'a ClientSettings,
}

pub(super) struct Play {
    pub confirmed: Confirmed,
    pub shown: World,
    pub cues: Cues,
    /// The client's seat, and whether the server has been told that it may be filled.
    player: Option<Player>,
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

impl Play {
    pub fn new(confirmed: Confirmed, player: Option<Player>) -> Self {
        let (shown, mut cues) = (confirmed.world.clone(), Cues::new());
        cues.confirm(shown.tick());
        Self {
            confirmed,
            shown,
            cues,
            player,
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

    /// The player whose actors are predicted: none before they have joined.
    pub fn seated(&self) -> Option<Player> {
        self.player.filter(|&player| self.ready && self.confirmed.world.players().any(|other| other == player))
    }

    /// Brings both worlds to where the clocks stand.
    pub fn advance(&mut self, from: &mut Sources, smooth: bool) -> Result<(), Reason> {
        let received = from.feed.received.unwrap_or(0);
        let (playout, playout_alpha) = from.clocks.playout(received);
        let (input, input_alpha) = from.clocks.input().unwrap_or((received, 1.0));
        let delay = u64::from(from.settings.input_delay);
        let wanted = input.saturating_sub(delay);

        let over = from.feed.end.is_some();
        let limit = match (self.seated(), from.settings.prediction) {
            _ if over => received,
            (None, _) => playout,
            (Some(_), Prediction::OwnActors) => playout.min(wanted),
            (Some(_), Prediction::Everything) => wanted,
        };
        self.confirm(from, limit)?;

        let confirmed = self.confirmed.world.tick();
        self.proxy_alpha = match confirmed {
            _ if confirmed == playout => playout_alpha,
            _ if confirmed == wanted => input_alpha,
            _ => 1.0,
        };
        (self.rollback, self.corrected) = (0, false);
        match self.seated().filter(|_| !over) {
            Some(player) => {
                // Without news, the game stands still here instead of guessing ever further.
                let target = wanted.min(confirmed + u64::from(from.settings.longest_prediction));
                self.predict(from, player, (target, input.min(target + delay)), smooth);
                self.alpha = if self.shown.tick() == wanted { input_alpha } else { 1.0 };
            }
            None => {
                self.shown.predict_only(None);
                if std::mem::take(&mut self.stale) || self.shown.tick() != confirmed {
                    self.shown.clone_from(&self.confirmed.world);
                }
                from.hands.forget_guesses();
                self.alpha = self.proxy_alpha;
            }
        }
        Ok(())
    }

    fn confirm(&mut self, from: &mut Sources, limit: u64) -> Result<(), Reason> {
        let limit = limit.min(self.confirmed.world.tick() + MOST_CONFIRMED);
        while let Some(entry) = from.feed.next(self.confirmed.world.tick() < limit) {
            match entry {
                Entry::Tick(happenings) => {
                    self.confirmed.step(&happenings)?;
                    let tick = self.confirmed.world.tick();
                    self.cues.collect(&mut self.confirmed.world);
                    self.cues.confirm(tick);
                    let foreseen = from.hands.confirm(tick, self.player, &happenings)?;
                    // Proxies move only when the confirmed world is copied.
                    self.stale |=
                        !foreseen || tick > self.shown.tick() || from.settings.prediction == Prediction::OwnActors;
                }
                Entry::Check(checksum) => from.feed.wants_snapshot |= self.confirmed.check(checksum),
                Entry::Snapshot => self.confirmed.keep(),
            }
        }
        if let Some(snapshot) = from.feed.snapshot.take_if(|_| self.confirmed.awaits_snapshot()) {
            self.confirmed.mend(snapshot)?.into_iter().for_each(|desync| self.report(desync, from.notices));
            self.stale = true;
        }
        Ok(())
    }

    pub fn report(&mut self, desync: super::Desync, notices: &mut Notices) {
        self.desyncs += 1;
        notices.add(Notice::Desync(desync));
    }

    /// Runs the shown world to `target`, and samples input up to `last_input`.
    fn predict(&mut self, from: &mut Sources, player: Player, (target, last_input): (u64, u64), smooth: bool) {
        let (reached, confirmed) = (self.shown.tick(), self.confirmed.world.tick());
        let target = target.max(reached).max(confirmed);
        if std::mem::take(&mut self.stale) {
            self.corrected = smooth && target - reached <= LONGEST_SMOOTHED;
            if self.corrected {
                self.keep_uncorrected(confirmed);
            }
            self.shown.clone_from(&self.confirmed.world);
            from.hands.forget_guesses();
            self.rollback = reached.saturating_sub(confirmed);
        }
        self.shown.predict_only((from.settings.prediction == Prediction::OwnActors).then_some(player));

        // Ticks that passed while this client stalled get no input.
        from.hands.tick = from.hands.tick.max(confirmed.min(last_input.saturating_sub(1)));
        for tick in self.shown.tick() + 1..=target {
            // The autopilot sees the world as the player would have when giving this input.
            while tick > reached && from.hands.tick < last_input.saturating_sub(target - tick) {
                from.hands.sample(&self.shown, player, from.notices);
            }
            let inputs = from.hands.guess(self.confirmed.world.app(), tick, player);
            // A fault in a guess may never come true. If it does, the confirmed world reports it.
            self.shown.step_quietly(&inputs);
            self.cues.collect(&mut self.shown);
            if let Some(uncorrected) = self.uncorrected.as_mut().filter(|_| self.corrected && tick > reached) {
                step_unheard(uncorrected, &inputs);
            }
        }
        while from.hands.tick < last_input {
            from.hands.sample(&self.shown, player, from.notices);
        }
    }

    /// Copies the shown world before it is corrected, and runs the copy to `tick` if it is not that far.
    fn keep_uncorrected(&mut self, tick: u64) {
        let uncorrected = self.uncorrected.get_or_insert_with(|| self.shown.clone());
        uncorrected.clone_from(&self.shown);
        (uncorrected.tick()..tick).for_each(|_| step_unheard(uncorrected, &Inputs::new()));
    }

    pub fn render(&mut self, clock: Duration, elapsed: Duration, effects: &[Effect]) {
        let frame = Frame::new(clock.as_secs_f64(), elapsed.as_secs_f32()).alpha(self.alpha).effects(effects);
        let frame = frame.player(self.player).proxies_at(self.confirmed.world.tick(), self.proxy_alpha);
        let corrected = std::mem::take(&mut self.corrected);
        self.shown
            .render(self.uncorrected.as_ref().filter(|_| corrected).map_or(frame, |world| frame.corrected_from(world)));
    }
}
