//! Does what a game's [`Assists`] ask for.

use std::{path::PathBuf, time::Duration};

use callboard_core::{Effect, History, Inputs, Inspect, LocalRunner, Player, Result, World};

use super::{ghosts::Ghosts, overlay::Notice, slots::Slots};

use crate::{Assists, LoadGame, SaveGame};

const QUICK_SAVE: &str = "quick";
/// How many times faster than it ran forwards time runs backwards.
const REWIND_SPEED: f64 = 1.5;

pub(super) struct Assistant {
    assists: Assists,
    pub keys: Vec<&'static str>,
    slots: Slots,
    history: Option<History>,
    /// While the key is held: the part of a tick that is still to be undone.
    rewinding: Option<f64>,
    ghosts: Ghosts,
    /// The world has gone back, so it may not know what the profile holds.
    pub went_back: bool,
    pub notice: Notice,
}

impl Assistant {
    pub fn new(world: &World, folder: Option<PathBuf>) -> Self {
        let assists = world.app().service::<Assists>().map_or_else(|_| Assists::new(), |assists| **assists);
        let reach = assists.rewind.map(|(_, reach)| reach.as_secs_f64() / world.app().timestep().as_secs_f64());
        let mut history = reach.map(|ticks| History::new((ticks.round() as usize).saturating_add(1)));
        history.iter_mut().for_each(|history| history.save(world));
        Self {
            assists,
            keys: assists.quick_save.into_iter().flatten().chain(assists.rewind.map(|(key, _)| key)).collect(),
            ghosts: Ghosts::new(folder.clone()),
            slots: Slots::new(folder),
            history,
            rewinding: None,
            went_back: false,
            notice: Notice::default(),
        }
    }

    pub fn key(&mut self, key: &str, down: bool, world: &mut World) {
        let outcome = match (self.assists.quick_save, self.assists.rewind) {
            (Some([save, _]), _) if down && key == save => self.slots.save(QUICK_SAVE, world).map(|()| "Saved"),
            (Some([_, load]), _) if down && key == load => {
                self.load(QUICK_SAVE, world).map(|found| if found { "Loaded" } else { "Nothing is saved yet" })
            }
            (_, Some((rewind, _))) if key == rewind => {
                self.went_back |= std::mem::replace(&mut self.rewinding, down.then_some(0.0)).is_some();
                return;
            }
            _ => return,
        };
        self.notice.show(outcome.unwrap_or_else(|error| {
            tracing::error!("{error}");
            "That failed; the log says why"
        }));
    }

    /// Saves and loads as a tick has asked. The game says so itself if it likes, so only a failure is shown.
    fn serve(&mut self, world: &mut World, effects: &[Effect]) {
        // Saves come first, since they are of the world that asked for them.
        let saves = effects.iter().filter_map(Effect::get::<SaveGame>);
        let mut errors: Vec<_> = saves.filter_map(|save| self.slots.save(&save.slot, world).err()).collect();
        let loads = effects.iter().filter_map(Effect::get::<LoadGame>);
        errors.extend(loads.filter_map(|load| self.load(&load.slot, world).err()));
        for error in errors {
            tracing::error!("{error}");
            self.notice.show("A save could not be written or read; the log says why");
        }
    }

    /// Says whether the slot held a save.
    fn load(&mut self, slot: &str, world: &mut World) -> Result<bool> {
        if !self.slots.load(slot, world)? {
            return Ok(false);
        }
        self.start_afresh(world);
        self.went_back = true;
        Ok(true)
    }

    /// The world has new content.
    pub fn reloaded(&mut self, world: &mut World) {
        self.ghosts.forget();
        self.start_afresh(world);
    }

    fn start_afresh(&mut self, world: &mut World) {
        self.ghosts.abandon(world);
        if let Some(history) = &mut self.history {
            history.clear();
            history.save(world);
        }
    }

    /// Runs a frame, forwards or backwards.
    pub fn frame<'a>(&mut self, runner: &'a mut LocalRunner, elapsed: Duration) -> &'a [Effect] {
        runner.set_paused(self.rewinding.is_some());
        if let Some((owed, history)) = self.rewinding.as_mut().zip(self.history.as_ref()) {
            // Keys that are worked meanwhile must not play out afterwards.
            runner.pad().sample(Player::FIRST, &mut Inputs::new());
            let world = runner.world_mut();
            let steps = elapsed.as_secs_f64() / world.app().timestep().as_secs_f64();
            let ticks = *owed + REWIND_SPEED * steps.clamp(0.0, LocalRunner::MAX_STEPS.into());
            *owed = ticks.fract();
            let tick = world.tick().saturating_sub(ticks as u64).max(history.ticks().next().unwrap_or(0));
            if tick < world.tick() && history.restore(tick, world).is_ok() {
                self.ghosts.rewound(world);
            }
            self.notice.flash("<< Rewind");
        }
        runner.frame_with(elapsed, |world, inputs, effects| {
            self.history.iter_mut().for_each(|history| history.save(world));
            self.ghosts.after_tick(world, inputs, effects);
            self.serve(world, effects);
        })
    }
}
