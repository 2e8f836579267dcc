//! A game on this machine alone, with its slots, rewinding, ghosts, recording and live reload.

mod black_box;
mod ghosts;

use std::{sync::Arc, time::Duration};

use callboard_core::{Accumulator, Cue, Effect, History, Inputs, Inspect, LocalRunner, Profile, World};

pub use self::black_box::BlackBox;
use self::ghosts::Ghosts;
use crate::{
    Action, Assists, Notice, NoticeKind, Runner, SlotAction, SlotReport,
    assists::slot_requests,
    mode::{Mode, Services, send_report},
    shared::or_default,
    slots::SlotRequest,
    storage::Archive,
};

/// How many times faster than it ran forwards time runs backwards.
const REWIND_SPEED: f32 = 1.5;

pub(crate) struct LocalGame {
    pub runner: LocalRunner,
    #[cfg(feature = "reload")]
    pub reload: Option<crate::LiveReload>,
    black_box: BlackBox,
    past: Past,
    /// The profile as the last frame left it. If the host has another by the next, a match has changed it.
    profile: Arc<Profile>,
    /// The time that runs backwards, while the key is held.
    rewinding: Option<Accumulator>,
}

/// What is kept of the ticks that have led to the world, and so is void when that is replaced.
struct Past {
    history: Option<History>,
    ghosts: Ghosts,
    /// The world may not know what the profile holds, and so would store a lower high score over a higher.
    needs_profile: bool,
}

impl Past {
    fn start_afresh(&mut self, world: &mut World) {
        self.ghosts.abandon(world);
        if let Some(history) = &mut self.history {
            history.clear();
            history.save(world);
        }
    }

    /// Does what some effects ask of the ghosts and the slots.
    fn obey(&mut self, effects: &[Effect], world: &mut World, archive: &Archive) {
        self.ghosts.obey(effects, world, archive);
        for request in slot_requests(effects) {
            self.serve(request, world, archive);
        }
    }

    fn serve(&mut self, request: SlotRequest, world: &mut World, archive: &Archive) {
        if let Some(loaded) = archive.serve(request, world) {
            world.become_loaded(&loaded);
            self.start_afresh(world);
            self.needs_profile = true;
        }
    }
}

impl LocalGame {
    pub fn new(mut runner: LocalRunner, records_all: bool) -> Self {
        let app = runner.world().app();
        let reach = or_default::<Assists>(app.service()).reach();
        let ticks = reach.map(|reach| (reach.as_secs_f64() / app.timestep().as_secs_f64()).round() as usize);
        let history = ticks.map(|ticks| History::new(ticks.saturating_add(1)));
        let mut past = Past { history, ghosts: Ghosts::default(), needs_profile: true };
        past.start_afresh(runner.world_mut());
        Self {
            black_box: BlackBox::install(&mut runner, records_all),
            runner,
            #[cfg(feature = "reload")]
            reload: None,
            past,
            profile: Arc::default(),
            rewinding: None,
        }
    }

    fn rewind(&mut self, elapsed: Duration) {
        let Some((time, history)) = self.rewinding.as_mut().zip(self.past.history.as_ref()) else { return };
        // Keys that are worked meanwhile must not play out afterwards.
        for player in self.runner.players().collect::<Vec<_>>() {
            self.runner.pad_of(player).sample(player, &mut Inputs::new());
        }
        let world = self.runner.world_mut();
        let earliest = history.ticks().next().unwrap_or(0);
        let tick = world.tick().saturating_sub(time.advance(elapsed, REWIND_SPEED).into()).max(earliest);
        if tick < world.tick() && history.restore(tick, world).is_ok() {
            self.past.ghosts.rewound(world);
        }
    }
}

impl Mode for LocalGame {
    fn runner(&self) -> &dyn Runner {
        &self.runner
    }

    fn runner_mut(&mut self) -> &mut dyn Runner {
        &mut self.runner
    }

    fn frame(&mut self, elapsed: Duration, services: &mut Services) -> Vec<Cue> {
        #[cfg(feature = "reload")]
        if self.reload.as_mut().is_some_and(|reload| reload.update(self.runner.world_mut())) {
            self.past.ghosts.forget();
            self.past.start_afresh(self.runner.world_mut());
            services.archive.list(self.runner.world().app());
        }
        self.past.needs_profile |= !Arc::ptr_eq(&self.profile, &services.profile);
        if let Some(profile) =
            std::mem::take(&mut self.past.needs_profile).then(|| services.profile_command()).flatten()
        {
            self.runner.pad().command(profile);
        }
        self.rewind(elapsed);

        let (past, was_paused) = (&mut self.past, self.runner.is_paused());
        self.runner.set_paused(was_paused || self.rewinding.is_some());
        let mut obeyed = 0;
        let effects = self.runner.frame_with(elapsed, |world, inputs, effects| {
            if let Some(history) = &mut past.history {
                history.save(world);
            }
            past.ghosts.after_tick(world, inputs);
            past.obey(effects, world, &services.archive);
            obeyed += effects.len();
        });
        let effects = effects.to_vec();
        // The first level's start and a host's edit raise effects outside any tick, and this frame may have had none.
        self.past.obey(&effects[obeyed..], self.runner.world_mut(), &services.archive);
        services.store_profile(&effects);
        self.profile = services.profile.clone();
        self.runner.set_paused(was_paused);

        if let Some(recording) = self.black_box.watch(&mut self.runner).cloned() {
            let world = self.runner.world();
            services.archive.store_replay("fault", format!("{}-{}", world.tick(), world.checksum()), recording);
            services.notices.push(Notice::new(NoticeKind::Fault, "Something went wrong; the log names a replay of it"));
        }
        effects.into_iter().map(Cue::Play).collect()
    }

    fn serve(&mut self, request: SlotRequest, services: &mut Services) {
        self.past.serve(request, self.runner.world_mut(), &services.archive);
    }

    fn hear(&mut self, report: SlotReport) {
        send_report(self.runner.pad(), report);
    }

    fn hold(&mut self, action: Action, down: bool) {
        if action == Action::Rewind {
            let time = down.then(|| Accumulator::new(self.runner.world().ticks(1)));
            self.past.needs_profile |= std::mem::replace(&mut self.rewinding, time).is_some();
        }
    }

    fn is_paused(&self) -> bool {
        self.rewinding.is_none() && (self.runner.is_paused() || self.runner.world().is_paused())
    }

    #[cfg(feature = "2d")]
    fn draw(&mut self, shown: crate::overlay::Shown) -> bool {
        let rewinds = self.rewinding.is_some() && shown.notices;
        if rewinds {
            crate::overlay::banner(self.runner.world_mut(), "<< Rewind");
        }
        #[cfg(feature = "reload")]
        if let Some(reload) = self.reload.as_ref().filter(|reload| reload.error().is_some()) {
            reload.draw(self.runner.world_mut());
            return true;
        }
        rewinds
    }

    /// What the last hooks store still reaches the profile.
    fn close(&mut self, services: &mut Services) -> Vec<Effect> {
        let effects = self.runner.shut_down();
        services.store_profile(&effects);
        for request in slot_requests(&effects).filter(|request| request.action == SlotAction::Save) {
            services.archive.refuse(request, "the world has ended; save in the tick that raises `Quit`, or earlier");
        }
        effects
    }
}
