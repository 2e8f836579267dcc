//! Keeps the best run of each course, and plays it beside the present one.

use std::{collections::BTreeMap, fs, io, path::PathBuf};

use callboard_core::{Checksum, Effect, Inputs, Inspect, Recording, Replay, Result, Snapshot, Time, World};

use crate::{Attempt, Ghost, cli::black_box::prune, files};

pub(super) struct Ghosts {
    /// Without one, runs are kept until the window closes.
    folder: Option<PathBuf>,
    /// By the digest of the course and the seed. `None` says that the disk has none either.
    best: BTreeMap<u64, Option<Best>>,
    run: Option<Run>,
}

struct Best {
    score: f64,
    recording: Recording,
}

struct Run {
    course: u64,
    start: Snapshot,
    /// The game's time at the start, here and in the ghost's world.
    began: [Time; 2],
    /// Each tick's inputs, and the ghost's position after it.
    ticks: Vec<(Inputs, usize)>,
}

impl Ghosts {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, best: BTreeMap::new(), run: None }
    }

    pub fn after_tick(&mut self, world: &mut World, inputs: &Inputs, effects: &[Effect]) {
        if let Some(run) = &mut self.run {
            // By the game's time, so that a pause in either run does not part them.
            let due = run.began[1] + (world.time() - run.began[0]);
            let mut ghost = world.local::<Ghost>().replay_mut();
            while let Some(ghost) = ghost.as_mut().filter(|ghost| ghost.world().time() < due)
                && ghost.step() == Ok(true)
            {
                ghost.world_mut().take_effects().for_each(drop);
            }
            run.ticks.push((inputs.clone(), ghost.map_or(0, |ghost| ghost.position())));
        }
        for attempt in effects.iter().filter_map(Effect::get) {
            match attempt {
                Attempt::Begun(course) => self.begin(course, world),
                &Attempt::Ended(score) => self.end(score),
            }
        }
    }

    /// The run goes on from an earlier tick as if nothing had happened.
    pub fn rewound(&mut self, world: &mut World) {
        let kept = self.run.as_ref().and_then(|run| world.tick().checked_sub(run.start.tick()));
        let Some((run, kept)) = self.run.as_mut().zip(kept) else { return self.abandon(world) };
        run.ticks.truncate(kept as usize);
        let position = run.ticks.last().map_or(0, |tick| tick.1);
        world.local::<Ghost>().replay_mut().into_iter().for_each(|ghost| _ = ghost.seek(position));
    }

    /// The world was loaded or edited, so its inputs no longer lead here.
    pub fn abandon(&mut self, world: &mut World) {
        (self.run, *world.local()) = (None, Ghost::default());
    }

    /// The content has changed, so the runs so far were on other courses.
    pub fn forget(&mut self) {
        self.best.clear();
    }

    fn path(&self, course: u64) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("ghost-{course:016x}.replay")))
    }

    fn begin(&mut self, course: &str, world: &mut World) {
        let course = Checksum::of(&(course, world.seed())).to_bits();
        let path = self.path(course);
        let best = self.best.entry(course).or_insert_with(|| read(path?, world));
        let ghost = best.as_ref().map(|best| silent(best.recording.clone()));
        let began = [world.time(), ghost.as_ref().map_or(Time::ZERO, |ghost| ghost.world().time())];
        *world.local() = Ghost(ghost);
        self.run = Some(Run { course, start: world.snapshot(), began, ticks: Vec::new() });
    }

    /// The run stays open, since the player may rewind and end it better.
    fn end(&mut self, score: f64) {
        let Some(run) = self.run.as_ref().filter(|_| !score.is_nan()) else { return };
        if self.best.get(&run.course).and_then(Option::as_ref).is_some_and(|best| best.score >= score) {
            return;
        }
        let recording = Recording::of(run.start.clone(), run.ticks.iter().map(|tick| tick.0.clone()));
        if let Err(error) = self.write(run.course, &recording) {
            tracing::warn!("the ghost was not stored: {error}");
        }
        self.best.insert(run.course, Some(Best { score, recording }));
    }

    fn write(&self, course: u64, recording: &Recording) -> Result {
        let Some((folder, path)) = self.folder.as_ref().zip(self.path(course)) else { return Ok(()) };
        fs::create_dir_all(folder)?;
        files::write(path, &recording.to_bytes()?)?;
        prune(folder, "ghost-");
        Ok(())
    }
}

/// Its faults were reported when it was played.
fn silent(recording: Recording) -> Replay {
    let mut replay = Replay::new(recording);
    replay.world_mut().on_fault(|_| {});
    replay
}

/// A stored ghost is a plain replay. Playing it gives its score, and shows that it still leads to its end.
fn read(path: PathBuf, world: &World) -> Option<Best> {
    let recording = match files::read(path, |bytes| Recording::from_bytes(world.app(), bytes)) {
        Ok(recording) => {
            Some(recording).filter(|it| it.changed_content().is_empty() && !it.is_from_other_callboard())?
        }
        Err(error) if error.io().is_some_and(|error| error.kind() == io::ErrorKind::NotFound) => return None,
        Err(error) => {
            tracing::warn!("playing without a ghost: {error}");
            return None;
        }
    };
    let mut replay = silent(recording.clone());
    replay.seek(recording.len().checked_sub(1)?).and_then(|()| replay.step()).ok()?;
    let score = replay.world_mut().take_effects().find_map(|effect| match effect.get() {
        Some(&Attempt::Ended(score)) => Some(score),
        _ => None,
    });
    Some(Best { score: score?, recording })
}
