//! A copy of the edited world that is being played, or a replay.

mod derived;
mod hosted;
mod node_values;
mod script;
mod start_point;
mod timeline;
mod watch;

use std::{
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use callboard_core::{
    Accumulator, Actor, App, Effect, EndReason, Frame, Inspect, LocalRunner, Pad, Quit, Recording, Replay, Trace, World,
};

use self::watch::{Activity, SeenTransitions};
pub(crate) use self::{
    hosted::{FrameOrders, HostedPlay},
    node_values::NodeValues,
    script::Script,
    start_point::StartPoint,
    timeline::{BUDGET, Timeline},
    watch::{Breakpoints, Halt, Profile, SeenTransition, WatchOptions},
};
use super::{
    change::Change,
    document::Document,
    faults::FaultLog,
    loaded_level::{LoadedLevel, Placements},
    tuning::{Tuner, Tuning},
};

/// Ticks get this long in a frame, so that the editor answers however slow the game is.
const FRAME_BUDGET: Duration = Duration::from_millis(50);
/// A larger world is traced only for a breakpoint or the activity list.
const SMALL_WORLD: usize = 5000;
/// How many ticks back an actor's hooks are listed after a jump.
const MAX_ACTIVITY_TICKS: usize = 300;
/// The same limit in ticks times actors, which shortens the list in a large world.
const MAX_ACTIVITY_WORK: usize = 100_000;

enum Source {
    Live(Box<LocalRunner>, Box<Timeline>),
    Replay(Box<Replay>),
}

pub(crate) struct Play {
    source: Source,
    pub paused: bool,
    /// The position that it is on its way to.
    goal: Option<u64>,
    time: Accumulator,
    orders: FrameOrders,
    /// Why the last frame has paused.
    halt: Option<Halt>,
    /// The render clock, and the position that was last rendered.
    clock: f64,
    rendered_at: u64,
    /// Takes what the host has for a replay.
    unread_pad: Pad,
    effects: Vec<Effect>,
    /// Whether the last tunings are of a drag that has not ended.
    is_tuning: bool,
    /// The app of the last live reload, and whether the end of the timeline may be without it.
    reloaded: Option<App>,
    lacks_reload: bool,
    pub placements: Placements,
    pub faults: FaultLog,
    pub activity: Activity,
    pub seen: SeenTransitions,
    pub profile: Profile,
    /// The hooks that ran before the first tick.
    start_trace: Vec<Trace>,
    /// The trace that the host has yet to be given.
    pub trace: Vec<Trace>,
}

impl Play {
    /// Starts playing a copy of the edited world. With a script, it is on its way to that script's tick.
    pub fn start(
        loaded_level: &LoadedLevel,
        document: &Document,
        watch_options: WatchOptions,
        script: Option<Script>,
        start_point: Option<StartPoint>,
    ) -> Result<Self, String> {
        let (faults, edited) = (FaultLog::default(), &loaded_level.world);
        let world = World::builder(edited.app()).on_fault(faults.handler());
        let world = world.tracing(watch_options.trace || edited.actor_count() <= SMALL_WORLD).play(edited);
        let mut world = world.map_err(|refusal| refusal.to_string())?;
        let start_trace = world.take_trace();
        world.set_tracing(false);
        let trace = if watch_options.trace { start_trace.clone() } else { Vec::new() };
        let placements = loaded_level.placements.with_streamed(edited.app(), document);
        let tuner = Tuner::new(placements.clone(), document.read_only.as_ref().map(|_| document.level.clone()));
        let (mut timeline, goal) = (Timeline::new(&world, tuner, BUDGET), script.as_ref().map(|script| script.tick));
        timeline.start_point = start_point;
        if let Some(script) = script {
            script.load(&mut timeline, edited.app());
        }
        timeline.apply_tunings(&mut world);
        let mut play = Self { start_trace, trace, ..Self::of(live(world, timeline), placements, faults) };
        if let Some(goal) = goal {
            play.seek(goal);
        }
        Ok(play)
    }

    /// Opens a replay, paused. A replay may be of any level, so none of its actors is taken for a placement.
    pub fn replay(recording: Recording) -> Self {
        let (mut replay, faults) = (Replay::new(recording), FaultLog::default());
        replay.world_mut().on_fault(faults.handler());
        Self { paused: true, ..Self::of(Source::Replay(Box::new(replay)), Placements::default(), faults) }
    }

    fn of(source: Source, placements: Placements, faults: FaultLog) -> Self {
        let app = match &source {
            Source::Live(runner, _) => runner.world().app(),
            Source::Replay(replay) => replay.world().app(),
        };
        Self {
            time: Accumulator::new(app.timestep()),
            unread_pad: Pad::new(app),
            source,
            paused: false,
            goal: None,
            orders: FrameOrders::default(),
            halt: None,
            clock: 0.0,
            rendered_at: 0,
            effects: Vec::new(),
            is_tuning: false,
            reloaded: None,
            lacks_reload: false,
            placements,
            faults,
            activity: Activity::default(),
            seen: SeenTransitions::default(),
            profile: Profile::default(),
            start_trace: Vec::new(),
            trace: Vec::new(),
        }
    }

    pub fn world(&self) -> &World {
        match &self.source {
            Source::Live(runner, _) => runner.world(),
            Source::Replay(replay) => replay.world(),
        }
    }

    pub fn world_mut(&mut self) -> &mut World {
        match &mut self.source {
            Source::Live(runner, _) => runner.world_mut(),
            Source::Replay(replay) => replay.world_mut(),
        }
    }

    /// The timeline of a live game, or `None` for a replay.
    pub fn timeline(&self) -> Option<&Timeline> {
        if let Source::Live(_, timeline) = &self.source { Some(timeline) } else { None }
    }

    /// The tick, or in a replay the count of steps.
    pub fn position(&self) -> u64 {
        match &self.source {
            Source::Live(runner, _) => runner.world().tick(),
            Source::Replay(replay) => replay.position() as u64,
        }
    }

    /// Where it will be once it has caught up.
    pub fn playhead(&self) -> u64 {
        self.goal.unwrap_or(self.position())
    }

    pub fn position_of(&self, tick: u64) -> u64 {
        (self.position() + tick).saturating_sub(self.world().tick())
    }

    pub fn range(&self) -> RangeInclusive<u64> {
        match &self.source {
            Source::Live(_, timeline) => timeline.past.first()..=timeline.past.last(),
            Source::Replay(replay) => 0..=replay.recording().len() as u64,
        }
    }

    pub fn is_seeking(&self) -> bool {
        self.goal.is_some()
    }

    /// Pauses, and goes there over the next frames.
    pub fn seek(&mut self, position: u64) {
        (self.paused, self.goal) = (true, Some(position.clamp(*self.range().start(), *self.range().end())));
    }

    pub fn script(&self) -> Result<Script, String> {
        let timeline = self.timeline().ok_or("a replay starts from its own snapshot, not from this level")?;
        Script::of(timeline, self.world().app(), self.playhead())
    }

    pub fn recording(&mut self) -> Option<Recording> {
        match &mut self.source {
            Source::Live(_, timeline) => script::record(timeline),
            Source::Replay(replay) => Some(replay.recording().clone()),
        }
    }

    /// Makes this moment the present: what came after it is given up, and a replay becomes a game.
    pub fn take_over(&mut self) {
        let tick = self.world().tick();
        let had_future = match &mut self.source {
            Source::Live(_, timeline) => timeline.cut(tick),
            Source::Replay(replay) => {
                let mut world = replay.world().clone();
                world.on_fault(self.faults.handler());
                let timeline = Timeline::new(&world, Tuner::default(), BUDGET);
                self.source = live(world, timeline);
                true
            }
        };
        self.goal = None;
        if had_future {
            self.faults.truncate(tick);
            self.world_mut().forget_faults();
            // The cut may have gone through a drag, or have taken a reload with it.
            (self.is_tuning, self.lacks_reload) = (true, true);
        }
    }

    /// Takes an app's charts, imports, images and other content. Levels and prefabs stay as the play began with them.
    ///
    /// The past stays as it was. A play that has gone back gets the content when it goes on from there.
    pub fn reload(&mut self, app: &App) -> Result<(), String> {
        if self.timeline().is_none() {
            return Ok(());
        }
        let (mut builder, played) = (app.to_builder(), self.world().app());
        for (level, source) in played.files() {
            match level {
                Some(level) => builder.level_file(level, source.clone()),
                None => builder.prefab_file(source.clone()),
            };
        }
        let app = builder.first_level(played.first_level().unwrap_or_default()).build();
        let app = app.map_err(|error| format!("not reloaded in this play: {error}"))?;
        (self.reloaded, self.lacks_reload) = (Some(app), true);
        self.catch_up_on_reload()
    }

    fn catch_up_on_reload(&mut self) -> Result<(), String> {
        let (Source::Live(runner, timeline), Some(app)) = (&mut self.source, &self.reloaded) else { return Ok(()) };
        if runner.world().tick() < timeline.past.last() || !std::mem::take(&mut self.lacks_reload) {
            return Ok(());
        }
        timeline.reload(app, runner.world_mut()).map_err(|why| format!("not reloaded in this play: {why}"))
    }

    /// Changes the world, as a part of its timeline. Returns the last actor that it spawned, if any.
    ///
    /// What start hooks work out from the changes follows at once, or in a drag at [its end](Self::finish_tuning).
    pub fn tune(&mut self, changes: &[Change], is_dragging: bool) -> Result<Option<Actor>, String> {
        let made = changes.iter().try_fold(None, |made, change| {
            let Source::Live(runner, timeline) = &mut self.source else {
                return Err("a replay cannot be changed; take over first".to_owned());
            };
            let made = timeline.add(change.clone(), runner.world_mut())?.or(made);
            self.take_over();
            self.is_tuning = true;
            Ok(made)
        });
        let goes_on = is_dragging && changes.iter().all(Change::is_value);
        let followed = if goes_on { Ok(()) } else { self.finish_tuning().unwrap_or(Ok(())) };
        made.and_then(|made| followed.map(|()| made))
    }

    /// Ends the edit that is being made, if there is one, and says how that went.
    pub fn finish_tuning(&mut self) -> Option<Result<(), String>> {
        let Source::Live(runner, timeline) = &mut self.source else { return None };
        let is_at_end = runner.world().tick() == timeline.past.last();
        (is_at_end && std::mem::take(&mut self.is_tuning)).then(|| timeline.finish_edit(runner.world_mut()))
    }

    /// The tunings that were made up to a tick, in their order.
    pub fn tunings_until(&self, tick: u64) -> impl Iterator<Item = &Tuning> {
        self.timeline().into_iter().flat_map(move |it| it.tunings.range(..=tick)).flat_map(|it| it.1)
    }

    pub fn tunings_mut(&mut self) -> impl Iterator<Item = &mut Tuning> {
        let timeline = if let Source::Live(_, timeline) = &mut self.source { Some(timeline) } else { None };
        timeline.into_iter().flat_map(|timeline| timeline.tunings.values_mut().flatten())
    }

    pub fn set_autopilot(&mut self, on: bool) {
        if let Source::Live(runner, _) = &mut self.source {
            _ = runner.set_autopilot(on);
        }
    }

    /// Runs the ticks that are due, or goes on towards the goal.
    fn advance(&mut self, elapsed: Duration, orders: &FrameOrders) -> Option<Halt> {
        let (began, mut halt) = (Instant::now(), None);
        self.world_mut().set_stopwatch(None);
        if self.goal.is_some() {
            halt = self.catch_up(began);
        } else if !self.paused {
            if self.timeline().is_some() {
                self.take_over();
            }
            for _ in 0..self.time.advance(elapsed, orders.speed) {
                halt = self.step(&orders.breakpoints, orders.watch_options);
                if halt.is_some() || began.elapsed() >= FRAME_BUDGET {
                    break;
                }
            }
        }
        self.paused |= halt.is_some();
        if self.paused {
            self.time = Accumulator::new(self.world().ticks(1));
        }
        let mut placements = std::mem::take(&mut self.placements);
        placements.update_handles(self.world());
        self.placements = placements;
        halt
    }

    fn catch_up(&mut self, began: Instant) -> Option<Halt> {
        let mut reason = None;
        while let Some(goal) = self.goal.filter(|&goal| goal != self.position() && began.elapsed() < FRAME_BUDGET) {
            match &mut self.source {
                Source::Live(runner, timeline) => {
                    timeline.step_towards(runner.world_mut(), goal);
                    reason = reason.or(timeline.error_text.take());
                }
                Source::Replay(replay) => {
                    let next = (goal as usize).min(replay.position() + 60);
                    reason = reason.or(replay.seek(next).err().map(|divergence| divergence.to_string()));
                }
            }
            self.world_mut().take_effects().for_each(drop);
        }
        self.faults.lock().first_unseen = None;
        self.goal = self.goal.filter(|&goal| goal != self.position());
        reason.map(|reason| Halt { reason, actor: None })
    }

    /// Runs one tick: the recorded one if there is one, or else a new one.
    pub fn step(&mut self, breakpoints: &Breakpoints, watch_options: WatchOptions) -> Option<Halt> {
        if let Err(reason) = self.catch_up_on_reload() {
            return Some(Halt { reason, actor: None });
        }
        let world = self.world_mut();
        let alive: Vec<_> = breakpoints.endings.iter().copied().filter(|&actor| world.is_alive(actor)).collect();
        let (before, is_small) = (world.tick(), world.actor_count() <= SMALL_WORLD);
        let wanted = watch_options.trace || watch_options.activity.is_some() || watch_options.transitions && is_small;
        world.set_tracing(wanted || !breakpoints.states.is_empty());
        world.set_stopwatch(watch_options.times.then_some(watch::clock));
        let error = self.run_tick().err();

        let world = self.world_mut();
        let (trace, timings) = (world.take_trace(), world.take_timings());
        world.set_tracing(false);
        self.profile.ticks += u32::from(watch_options.times);
        self.profile.add(timings);
        self.seen.note(&trace);
        if let Some(node) = watch_options.activity {
            let mut activity = std::mem::take(&mut self.activity);
            if activity.of != Some((node, before)) {
                activity.lines.clear();
            }
            activity.note(node, &trace, self.world());
            self.activity = activity;
        }
        let fault = self.faults.lock().first_unseen.take().filter(|_| breakpoints.on_fault);
        let halt = fault.map(|fault| Halt { reason: fault.to_string(), actor: fault.place().actor });
        let halt = halt.or(error.map(|reason| Halt { reason, actor: None })).or_else(|| breakpoints.entered(&trace));
        if watch_options.trace {
            self.trace.extend(trace);
        }
        halt.or_else(|| Breakpoints::ended(&alive, self.world()))
    }

    fn run_tick(&mut self) -> Result<(), String> {
        let before = self.effects.len();
        match &mut self.source {
            Source::Live(runner, timeline) if runner.world().tick() < timeline.past.last() => {
                timeline.replay_tick(runner.world_mut());
            }
            Source::Live(runner, _) if !runner.world().is_playing() => return Err("this world has ended".into()),
            Source::Live(runner, timeline) => {
                self.effects.extend_from_slice(runner.tick());
                timeline.push(runner.last_inputs().clone(), runner.world_mut());
            }
            Source::Replay(replay) => {
                if !replay.step().map_err(|divergence| divergence.to_string())? {
                    return Err("the replay has ended".into());
                }
            }
        }
        let effects: Vec<_> = self.world_mut().take_effects().collect();
        self.effects.extend(effects);
        let quit = self.effects[before..].iter().any(|effect| effect.get::<Quit>().is_some());
        if quit { Err("the game asked to quit".into()) } else { Ok(()) }
    }

    /// Lists the hooks that led a node to this moment, by running the last ticks again on a copy.
    pub fn rebuild_activity(&mut self, node: Actor) {
        let (now, actors) = (self.world().tick(), self.world().actor_count());
        if self.activity.of == Some((node, now)) || self.goal.is_some() {
            return;
        }
        self.activity = Activity { of: Some((node, now)), ..Activity::default() };
        let Source::Live(_, timeline) = &mut self.source else { return };
        let from = now
            .saturating_sub((MAX_ACTIVITY_WORK / actors.max(1)).clamp(1, MAX_ACTIVITY_TICKS) as u64)
            .max(timeline.past.first());
        let Some(mut world) = timeline.world_near(from) else { return };
        self.activity.note(node, if from == 0 { &self.start_trace } else { &[] }, &world);
        while world.tick() < now {
            world.set_tracing(world.tick() >= from);
            timeline.replay_tick(&mut world);
            world.take_effects().for_each(drop);
            let trace = world.take_trace();
            self.seen.note(&trace);
            self.activity.note(node, &trace, &world);
        }
    }

    fn render(&mut self, dt: f32, watch_options: WatchOptions) {
        self.clock += f64::from(dt);
        let (effects, paused) = (std::mem::take(&mut self.effects), self.paused);
        let frame = Frame::new(self.clock, dt).alpha(if paused { 1.0 } else { self.time.fraction() }).effects(&effects);
        let timed = watch_options.times && (!paused || self.profile.ticks > 0);
        let world = self.world_mut();
        world.set_stopwatch(timed.then_some(watch::clock));
        world.render(frame);
        let (commands, timings) = (world.take_commands().collect::<Vec<_>>(), world.take_timings());
        self.profile.frames += u32::from(timed);
        self.profile.add(timings);
        self.profile.end_frame(paused);
        if let (Source::Live(runner, _), false) = (&mut self.source, paused) {
            for command in commands {
                runner.pad().command(command);
            }
        }
    }

    /// Ends every actor, and gives what was traced since the host last asked.
    pub fn stop(&mut self, watch_options: WatchOptions) -> Vec<Trace> {
        let world = self.world_mut();
        world.set_tracing(watch_options.trace);
        world.shut_down(EndReason::EndPlayInEditor);
        let last = world.take_trace();
        [std::mem::take(&mut self.trace), last].concat()
    }
}

fn live(world: World, timeline: Timeline) -> Source {
    Source::Live(Box::new(LocalRunner::new(world)), Box::new(timeline))
}
