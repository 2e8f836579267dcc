//! A snapshot and the inputs that followed it.

use super::timeline::{Retention, Step, Timeline};
use crate::app::App;
use crate::base::wire::{Reader, Writer, tag};
use crate::base::{Envelope, Message, Role, SaveError};
use crate::input::Inputs;
use crate::inspect::Inspect;
use crate::save::schema::{self};
use crate::save::{self, NameCheck, Payload};
use crate::world::{Moment, Snapshot, World};
use serde::Serializer;
use std::collections::BTreeSet;

/// A rolling recording keeps no more snapshots than this, however often its world is edited.
const MAX_ROLLING_KEYFRAMES: usize = 16;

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
    /// It always has a keyframe.
    pub(super) timeline: Timeline,
    /// Where the world stood after the last step. If it is elsewhere before the next, it has been changed.
    last_moment: Option<Moment>,
    /// A rolling recording adds a keyframe after this many steps, so that it can drop the steps before that.
    keyframe_interval: Option<usize>,
    checksum_interval: u32,
    changed_content: Vec<String>,
    from_other_callboard: bool,
}

impl Recording {
    /// Begins at the world as it is now.
    pub fn new(world: &World) -> Self {
        Self::retaining(world, Retention::ALL)
    }

    /// A recording that forgets its oldest steps, so that it can run for ever. It keeps from one to two times this
    /// many, or fewer if the world is edited often.
    pub fn rolling(world: &World, steps: usize) -> Self {
        let retention = Retention { steps: steps.max(1), keyframes: MAX_ROLLING_KEYFRAMES };
        Self { keyframe_interval: Some(retention.steps), ..Self::retaining(world, retention) }
    }

    /// A recording that is put together afterwards, from a snapshot and the inputs of the ticks that followed it. It
    /// has no checksums, so its replay notices no divergence.
    pub fn of(start: Snapshot, inputs: impl IntoIterator<Item = Inputs>) -> Self {
        let mut timeline = Timeline::starting_from(start);
        for inputs in inputs {
            timeline.push(inputs, None);
        }
        Self::from_timeline(timeline)
    }

    fn retaining(world: &World, retention: Retention) -> Self {
        let mut timeline = Timeline::new(retention);
        timeline.add_keyframe(0, world);
        Self { last_moment: Some(world.moment()), ..Self::from_timeline(timeline) }
    }

    fn from_timeline(timeline: Timeline) -> Self {
        Self {
            timeline,
            last_moment: None,
            keyframe_interval: None,
            checksum_interval: 1,
            changed_content: Vec::new(),
            from_other_callboard: false,
        }
    }

    /// Takes a checksum only every so many ticks, for a world so large that one in each tick costs too much. A
    /// replay then notices a divergence that much later. The default is 1.
    pub fn set_checksum_interval(&mut self, ticks: u32) {
        self.checksum_interval = ticks.max(1);
    }

    /// [`World::step`]s the world, and records that.
    pub fn step(&mut self, world: &mut World, inputs: &Inputs) {
        if !world.is_playing() {
            return world.step(inputs);
        }
        let position = self.timeline.last();
        let since_keyframe = self.timeline.keyframes().back().map_or(0, |keyframe| position - keyframe.position);
        if self.last_moment != Some(world.moment()) {
            self.timeline.add_jump(position, world);
        } else if self.keyframe_interval.is_some_and(|interval| since_keyframe >= interval as u64) {
            self.timeline.add_keyframe(position, world);
        }
        world.step(inputs);
        self.last_moment = Some(world.moment());
        let checksum = world.tick().is_multiple_of(self.checksum_interval.into()).then(|| world.checksum());
        self.timeline.push(inputs.clone(), checksum);
    }

    /// How many steps it has.
    pub fn len(&self) -> usize {
        self.timeline.inputs().len()
    }

    /// Whether it is only a snapshot.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What was different in the app that recorded it, as [`Fingerprint::differences`](crate::Fingerprint::differences)
    /// names it. If there is anything, a replay may diverge.
    pub fn changed_content(&self) -> &[String] {
        &self.changed_content
    }

    /// Whether another version of callboard recorded it. Checksums and digests belong to one version, so its replay
    /// notices no divergence, and [`changed_content`](Self::changed_content) is empty.
    pub fn is_from_other_callboard(&self) -> bool {
        self.from_other_callboard
    }

    /// The recording as bytes, which are versioned and checksummed, but not compressed.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        let mut writer = Writer::new();
        for (start, steps) in self.timeline.segments() {
            writer.serialize_bytes(&start.to_bytes()?).map_err(SaveError::unwritable)?;
            start.app().with_types(|| writer.collect_seq(steps.map(stored_step))).map_err(SaveError::unwritable)?;
        }
        Envelope::REPLAY.seal(writer)
    }

    /// The reverse of [`to_bytes`](Self::to_bytes). The bytes need not be trusted.
    pub fn from_bytes(app: &App, bytes: &[u8]) -> Result<Self, SaveError> {
        let (format, document) = Envelope::REPLAY.open(bytes)?;
        let mut reader = Reader::bounded(document.start());
        let mut timeline = Timeline::new(Retention::ALL);
        let mut changed = BTreeSet::new();
        let mut from_other_callboard = false;
        while timeline.keyframes().is_empty() || reader.cursor.expect_end().is_err() {
            let (world, header) = World::read(app, reader.read().map_err(SaveError::damaged)?)?;
            if header.is_comparable() {
                changed.extend(header.content.differences(app.fingerprint()));
            } else {
                from_other_callboard = true;
            }
            let start = timeline.last();
            timeline.add_jump(start, &world);
            let names = NameCheck::new(app, &header);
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
                    timeline.push(inputs, step.checksum.filter(|_| header.is_comparable()));
                }
            }
            names.verdict()?;
            if !world.is_playing() && timeline.last() > start {
                return Err(SaveError::damaged("it has ticks of a world that is not playing"));
            }
        }
        Ok(Self {
            changed_content: changed.into_iter().collect(),
            from_other_callboard,
            ..Self::from_timeline(timeline)
        })
    }
}

fn stored_step(Step { inputs, checksum }: &Step) -> schema::Step<'_> {
    schema::Step {
        joins: inputs.joins.clone(),
        leaves: inputs.leaves.clone(),
        holds: inputs.controls.iter().map(|&(player, controls)| (player, controls.into())).collect(),
        commands: inputs.commands().map(|(player, command)| (player, Payload::Live(&*command.0))).collect(),
        checksum: *checksum,
    }
}
