//! A snapshot and the inputs that followed it.

use super::diff::Sampled;
use super::stored_jumps::{LastJump, StoredJumps, not_playing};
use super::timeline::{Retention, Step, Timeline};
use crate::app::App;
use crate::base::wire::{Reader, Writer, tag};
use crate::base::{Envelope, Limits, Message, Role, SaveError};
use crate::input::Inputs;
use crate::inspect::Inspect;
use crate::save::schema::{self};
use crate::save::{self, NameCheck, Payload};
use crate::world::{Moment, Snapshot, World};
use serde::Serializer;
use std::collections::BTreeSet;
use std::sync::Arc;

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
    /// The jumps that it was loaded with, other than whole worlds. They are not in the timeline.
    pub(super) stored_jumps: Arc<StoredJumps>,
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
            stored_jumps: Arc::new(StoredJumps::new(timeline.keyframes()[0].snapshot.app())),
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

    /// Adds a step whose outcome is unknown.
    pub(crate) fn push_unchecked(&mut self, inputs: &Inputs) {
        self.timeline.push(inputs.clone(), None);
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
    ///
    /// Each later snapshot is stored as its difference from the one before, unless the content was reloaded in between.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        let timeline = &self.timeline;
        let mut starts: Vec<u64> = timeline.starts().map(|start| start.position).collect();
        starts.extend(self.stored_jumps.positions());
        starts.sort_unstable();
        starts.push(timeline.last());

        // One writer for all worlds gives a name the same number in each, or a new name would change every struct.
        let (mut writer, mut world_writer) = (Writer::new(), Writer::new());
        let (mut last_jump, mut previous) = (LastJump::default(), None::<(World, Sampled)>);
        for segment in starts.windows(2) {
            let loaded = self.stored_jumps.load(segment[0], &mut last_jump)?.map(|world| world.snapshot());
            let start = loaded.as_ref().or(timeline.keyframe_at(segment[0])).expect("each start is one of the two");
            let app = start.app();
            let (world, before) = previous.filter(|(world, _)| Arc::ptr_eq(&world.app().0, &app.0)).unzip();
            let mut world = world.unwrap_or_else(|| World::from(start));
            world.restore(start);
            let bytes = Sampled::new(world.write(&mut world_writer)?);
            let written = match before {
                Some(before) => before.delta_to(&bytes).write(&mut writer),
                None => writer.serialize_bytes(bytes.bytes()),
            };
            let steps = (segment[0]..segment[1]).filter_map(|position| timeline.step_after(position)).map(stored_step);
            written.and_then(|()| app.with_types(|| writer.collect_seq(steps))).map_err(SaveError::unwritable)?;
            Limits::check(writer.len(), Limits::FILE_BYTES, "bytes").map_err(SaveError::unwritable)?;
            previous = Some((world, bytes));
        }
        Envelope::REPLAY.seal(&mut writer)
    }

    /// The reverse of [`to_bytes`](Self::to_bytes). The bytes need not be trusted.
    ///
    /// A snapshot that was stored as a difference is decoded only when a replay gets to it, so that is where a
    /// [`Replay`](crate::Replay) reports one which this build cannot load.
    pub fn from_bytes(app: &App, bytes: &[u8]) -> Result<Self, SaveError> {
        let (format, document) = Envelope::REPLAY.open(bytes)?;
        let mut reader = Reader::bounded(document.start());
        let mut timeline = Timeline::new(Retention::ALL);
        let mut stored_jumps = StoredJumps::new(app);
        let mut changed = BTreeSet::new();
        let mut from_other_callboard = false;
        while timeline.keyframes().is_empty() || reader.cursor.expect_end().is_err() {
            let bytes = reader.read().map_err(SaveError::damaged)?;
            let (world, header) = World::read(app, bytes)?;
            if header.is_comparable() {
                changed.extend(header.content.differences(app.fingerprint()));
            } else {
                from_other_callboard = true;
            }
            let start = timeline.last();
            timeline.add_jump(start, &world);
            let names = NameCheck::new(app, &header);
            let numbers = names.inputs();
            let (mut whole, mut last_jump) = (Some(bytes), start);
            loop {
                // A difference has the header of the whole world before it, for the steps that follow.
                if format > 1 && reader.cursor.accept(tag::TUPLE) {
                    if std::mem::replace(&mut last_jump, timeline.last()) == timeline.last() {
                        return Err(no_tick());
                    }
                    stored_jumps.read(last_jump, whole.take(), &mut reader).map_err(SaveError::damaged)?;
                } else if !{ reader.cursor }.accept(tag::LIST) {
                    break;
                }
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
                return Err(not_playing());
            }
            if whole.is_none() && timeline.last() == last_jump {
                return Err(no_tick());
            }
        }
        Ok(Self {
            changed_content: changed.into_iter().collect(),
            from_other_callboard,
            stored_jumps: Arc::new(stored_jumps),
            ..Self::from_timeline(timeline)
        })
    }
}

fn no_tick() -> SaveError {
    SaveError::damaged("a difference between snapshots lacks a tick before or after it")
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
