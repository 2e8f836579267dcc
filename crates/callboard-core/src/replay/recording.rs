//! A snapshot and the inputs that followed it.

use crate::app::App;
use crate::base::wire::{Reader, Writer, tag};
use crate::base::{Checksum, Envelope, Message, Role, SaveError};
use crate::director::Inputs;
use crate::inspect::Inspect;
use crate::save::schema::{self, Payload};
use crate::save::{self, NameCheck};
use crate::world::{Moment, Snapshot, World};
use serde::Serializer;
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

/// A rolling recording keeps no more snapshots than this, however often its world is edited.
const MOST_ROLLING: usize = 16;

/// What a [`Replay`](crate::Replay) plays: a snapshot, and each later tick's inputs and checksum.
///
/// If the world was changed in any other way between two ticks, by an edit, a restore or a load, a new snapshot is
/// taken there. So a recording is counted in steps, and its ticks may jump.
///
/// ```
/// # use callboard_core::*;
/// # let app = App::builder().build()?;
/// let mut world = World::new(&app, 7);
/// let mut recording = Recording::new(&world);
/// (0..100).for_each(|_| recording.step(&mut world, &Inputs::new()));
///
/// let mut replay = Replay::new(Recording::from_bytes(&app, &recording.to_bytes()?)?);
/// replay.seek(100)?;
/// assert_eq!(replay.world().checksum(), world.checksum());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recording {
    /// Never empty.
    pub(super) takes: VecDeque<Take>,
    /// Where the world stood after the last step.
    left_at: Option<Moment>,
    /// How many steps a rolling one keeps at least.
    keeps: Option<usize>,
    checksum_interval: u32,
    changed: Vec<String>,
    from_other_callboard: bool,
}

/// An unbroken run of ticks.
#[derive(Clone, Debug)]
pub(super) struct Take {
    pub start: Arc<Snapshot>,
    /// The take before leads here, so this snapshot need not be stored.
    follows_on: bool,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(super) struct Step(pub Inputs, pub Option<Checksum>);

impl Step {
    fn stored(&self) -> schema::Step<'_> {
        let Self(inputs, checksum) = self;
        schema::Step {
            joins: inputs.joins.clone(),
            leaves: inputs.leaves.clone(),
            holds: inputs.controls.iter().map(|&(player, controls)| (player, controls.into())).collect(),
            commands: inputs.commands().map(|(player, command)| (player, Payload::Live(&*command.0))).collect(),
            checksum: *checksum,
        }
    }
}

impl Take {
    fn new(world: &World, follows_on: bool) -> Self {
        Self { start: Arc::new(world.snapshot()), follows_on, steps: Vec::new() }
    }
}

impl Recording {
    /// Begins at the world as it is now.
    pub fn new(world: &World) -> Self {
        let takes = [Take::new(world, false)].into();
        Self {
            takes,
            left_at: Some(world.moment()),
            keeps: None,
            checksum_interval: 1,
            changed: Vec::new(),
            from_other_callboard: false,
        }
    }

    /// One that forgets its past, so that it can run for ever. It keeps from one to two times this many steps, or
    /// fewer if the world is edited often.
    pub fn rolling(world: &World, steps: usize) -> Self {
        Self { keeps: Some(steps.max(1)), ..Self::new(world) }
    }

    /// One that is put together afterwards, from a snapshot and the inputs of the ticks that followed it. It has no
    /// checksums, so its replay notices no divergence.
    pub fn of(start: Snapshot, inputs: impl IntoIterator<Item = Inputs>) -> Self {
        let steps = inputs.into_iter().map(|inputs| Step(inputs, None)).collect();
        let takes = [Take { start: Arc::new(start), follows_on: false, steps }].into();
        Self {
            takes,
            left_at: None,
            keeps: None,
            checksum_interval: 1,
            changed: Vec::new(),
            from_other_callboard: false,
        }
    }

    /// Takes a checksum only every so many ticks, for a world in which each is too dear. A replay then notices a
    /// divergence that much later. The default is 1.
    pub fn set_checksum_interval(&mut self, ticks: u32) {
        self.checksum_interval = ticks.max(1);
    }

    /// [`World::step`]s the world, and records that.
    pub fn step(&mut self, world: &mut World, inputs: &Inputs) {
        if !world.is_playing() {
            return world.step(inputs);
        }
        let follows_on = self.left_at == Some(world.moment());
        let length = self.takes.back().map_or(0, |take| take.steps.len());
        if !follows_on || self.keeps.is_some_and(|keeps| length >= keeps) {
            self.takes.pop_back_if(|take| take.steps.is_empty());
            self.takes.push_back(Take::new(world, follows_on));
        }
        world.step(inputs);
        self.left_at = Some(world.moment());
        let checksum = world.tick().is_multiple_of(self.checksum_interval.into()).then(|| world.checksum());
        self.takes.back_mut().into_iter().for_each(|take| take.steps.push(Step(inputs.clone(), checksum)));
        while let Some(keeps) = self.keeps
            && (self.takes.len() > MOST_ROLLING || self.len() - self.takes[0].steps.len() >= keeps)
        {
            self.takes.pop_front();
        }
    }

    /// How many steps it has.
    pub fn len(&self) -> usize {
        self.takes.iter().map(|take| take.steps.len()).sum()
    }

    /// Whether it is only a snapshot.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What was different in the app that recorded it, as [`Fingerprint::differences`](crate::Fingerprint::differences)
    /// names it. If there is anything, a replay may diverge.
    pub fn changed_content(&self) -> &[String] {
        &self.changed
    }

    /// Whether another version of callboard recorded it. Checksums and digests belong to one version, so its replay
    /// notices no divergence, and [`changed_content`](Self::changed_content) is empty.
    pub fn is_from_other_callboard(&self) -> bool {
        self.from_other_callboard
    }

    /// The recording as bytes, which are versioned and checksummed, but not compressed.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        let mut writer = Writer::new();
        for (at, take) in self.takes.iter().enumerate() {
            if at == 0 || !take.follows_on {
                writer.serialize_bytes(&take.start.to_bytes()?).map_err(SaveError::unwritable)?;
            }
            take.start
                .app()
                .with_types(|| writer.collect_seq(take.steps.iter().map(Step::stored)))
                .map_err(SaveError::unwritable)?;
        }
        Envelope::REPLAY.seal(writer)
    }

    /// The reverse of [`to_bytes`](Self::to_bytes). The bytes need not be trusted.
    pub fn from_bytes(app: &App, bytes: &[u8]) -> Result<Self, SaveError> {
        let (format, document) = Envelope::REPLAY.open(bytes)?;
        let (mut reader, mut takes, mut changed) =
            (Reader::bounded(document.start()), VecDeque::new(), BTreeSet::new());
        let mut from_other_callboard = false;
        while takes.is_empty() || reader.cursor.expect_end().is_err() {
            let (world, header) = World::read(app, reader.read().map_err(SaveError::damaged)?)?;
            if header.is_comparable() {
                changed.extend(header.content.differences(app.fingerprint()));
            } else {
                from_other_callboard = true;
            }
            let (mut take, names) = (Take::new(&world, false), NameCheck::new(app, &header));
            let numbers = names.inputs();
            while { reader.cursor }.accept(tag::LIST) {
                for step in save::read_steps(format, &mut reader).map_err(SaveError::damaged)? {
                    let mut inputs = Inputs { joins: step.joins, leaves: step.leaves, ..Inputs::new() };
                    for (player, held) in step.holds {
                        numbers.check(held);
                        inputs.controls.push((player, numbers.controls(held)));
                    }
                    for (player, command) in step.commands {
                        let command =
                            names.scope(|| save::decode(app, &document, header.version, (command, Role::Command)))?;
                        inputs.commands.extend(command.map(|command| (player, Message(command))));
                    }
                    take.steps.push(Step(inputs, step.checksum.filter(|_| header.is_comparable())));
                }
            }
            names.verdict()?;
            if !world.is_playing() && !take.steps.is_empty() {
                return Err(SaveError::damaged("it has ticks of a world that is not playing"));
            }
            takes.push_back(take);
        }
        let changed = changed.into_iter().collect();
        Ok(Self { takes, left_at: None, keeps: None, checksum_interval: 1, changed, from_other_callboard })
    }
}
