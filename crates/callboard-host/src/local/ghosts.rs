//! Keeps the best run of each course, and plays it beside the present one.

use std::{collections::BTreeMap, io};

use callboard_core::{Checksum, Effect, Error, Inputs, Inspect, Recording, Replay, Snapshot, Time, World};

use crate::{Attempt, Ghost, Storage, files, storage::Archive};

#[derive(Default)]
pub(super) struct Ghosts {
    /// By the digest of the course and the seed. `None` says that the storage has none either.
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
    pub fn after_tick(&mut self, world: &mut World, inputs: &Inputs) {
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
    }

    pub fn obey(&mut self, effects: &[Effect], world: &mut World, archive: &Archive) {
        for attempt in effects.iter().filter_map(Effect::get) {
            match attempt {
                Attempt::Begun(course) => self.begin(course, world, archive),
                &Attempt::Ended(score) => self.end(score, archive),
            }
        }
    }

    /// The run goes on from an earlier tick as if nothing had happened.
    pub fn rewound(&mut self, world: &mut World) {
        let kept = self.run.as_ref().and_then(|run| world.tick().checked_sub(run.start.tick()));
        let Some((run, kept)) = self.run.as_mut().zip(kept) else { return self.abandon(world) };
        run.ticks.truncate(kept as usize);
        let position = run.ticks.last().map_or(0, |tick| tick.1);
        if let Some(ghost) = world.local::<Ghost>().replay_mut() {
            _ = ghost.seek(position);
        }
    }

    /// The world was loaded or edited, so its inputs no longer lead here.
    pub fn abandon(&mut self, world: &mut World) {
        (self.run, *world.local()) = (None, Ghost::default());
    }

    /// The content has changed, so the runs so far were on other courses.
    #[cfg(feature = "reload")]
    pub fn forget(&mut self) {
        self.best.clear();
    }

    fn begin(&mut self, course: &str, world: &mut World, archive: &Archive) {
        let course = Checksum::of(&(course, world.seed())).to_bits();

        let best = self
            .best
            .entry(course)
            .or_insert_with(|| read(archive.storage(), &format!("ghost-{course:016x}.replay"), world));
        let ghost = best.as_ref().map(|best| silent(best.recording.clone()));
        let began = [world.time(), ghost.as_ref().map_or(Time::ZERO, |ghost| ghost.world().time())];
        *world.local() = Ghost(ghost);
        self.run = Some(Run { course, start: world.snapshot(), began, ticks: Vec::new() });
    }

    /// The run stays open, since the player may rewind and end it better.
    fn end(&mut self, score: f64, archive: &Archive) {
        let Some(run) = self.run.as_ref().filter(|_| !score.is_nan()) else { return };
        if self.best.get(&run.course).and_then(Option::as_ref).is_some_and(|best| best.score >= score) {
            return;
        }
        let recording = Recording::of(run.start.clone(), run.ticks.iter().map(|tick| tick.0.clone()));
        archive.store_replay("ghost", format!("{:016x}", run.course), recording.clone());
        self.best.insert(run.course, Some(Best { score, recording }));
    }
}

/// Its faults were reported when it was played.
fn silent(recording: Recording) -> Replay {
    let mut replay = Replay::new(recording);
    replay.world_mut().on_fault(|_| {});
    replay
}

/// A stored ghost is a plain replay. Playing it gives its score, and shows that it still leads to its end.
fn read(storage: &dyn Storage, name: &str, world: &World) -> Option<Best> {
    let file = match storage.read(name, files::MAX_FILE_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
        file => file.map_err(Error::from),
    };
    let recording = file.and_then(|file| Ok(Recording::from_bytes(world.app(), &files::unpack(file)?)?));
    let warn = |error: &Error| tracing::warn!("playing without a ghost: {:?}: {error}", storage.path(name));
    let recording = recording
        .inspect_err(warn)
        .ok()
        .filter(|it| it.changed_content().is_empty() && !it.is_from_other_callboard())?;
    let mut replay = silent(recording.clone());
    replay.seek(recording.len().checked_sub(1)?).and_then(|()| replay.step()).ok()?;
    let score = replay.world_mut().take_effects().find_map(|effect| match effect.get() {
        Some(&Attempt::Ended(score)) => Some(score),
        _ => None,
    });
    Some(Best { score: score?, recording })
}
