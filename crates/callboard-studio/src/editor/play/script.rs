//! All that was done to a game since it began, in a form that another build can do again.

use std::collections::BTreeSet;

use callboard_2d::Vec2;
use callboard_core::{Actions, App, Controls, Inputs, Inspect, KeyBinding, Player, Recording};
use serde::{Deserialize, Serialize};

use super::timeline::Timeline;
use crate::editor::{
    change::Change,
    document::Key,
    tuning::{Status, Subject, Tuning},
};

#[derive(Serialize, Deserialize)]
pub(crate) struct Script {
    /// The names of the buttons and axes, in the order that the inputs have them.
    buttons: Vec<String>,
    axes: Vec<String>,
    inputs: Vec<Inputs>,
    /// The tunings, in the order in which they were made.
    tunings: Vec<StoredTuning>,
    /// The key and the subjects of each tuning. One that has none here takes its handles as they are.
    #[serde(default)]
    subjects: Vec<(Key, Vec<Subject>)>,
    /// The keys of the tunings whose edit goes on in the next.
    #[serde(default)]
    continued: BTreeSet<Key>,
    /// Where the play began, if it was played from a point.
    #[serde(default)]
    pub start_point: Option<Vec2>,
    /// The tick to come back to.
    pub tick: u64,
}

/// A tuning's tick, its change, and whether it was kept. The stored format has these by position.
#[derive(Serialize, Deserialize)]
struct StoredTuning(u64, Change, bool);

fn names(actions: &[KeyBinding]) -> Vec<String> {
    actions.iter().map(|action| action.name().into()).collect()
}

impl Script {
    pub fn of(timeline: &Timeline, app: &App, tick: u64) -> Result<Self, String> {
        if timeline.past.first() > 0 {
            return Err("this run's timeline does not go back to the level's start".into());
        }
        let tunings = timeline.tunings.iter().flat_map(|(&tick, all)| all.iter().map(move |it| (tick, it)));
        Ok(Self {
            buttons: names(app.buttons()),
            axes: names(app.axes()),
            inputs: timeline.past.inputs().cloned().collect(),
            tunings: tunings
                .clone()
                .map(|(tick, it)| StoredTuning(tick, it.change.clone(), it.status == Status::Kept))
                .collect(),
            continued: tunings.clone().filter(|(_, it)| it.continues).map(|(_, it)| it.key).collect(),
            start_point: timeline.start_point.as_ref().map(|point| point.position),
            subjects: tunings.map(|(_, tuning)| (tuning.key, tuning.subjects.clone())).collect(),
            tick,
        })
    }

    /// Makes this the future of a timeline that has just begun. Buttons and axes are matched by name.
    pub fn load(self, timeline: &mut Timeline, app: &App) {
        let numbers = |now, then: &[String]| -> Vec<_> {
            names(now).iter().map(|name| then.iter().position(|old| old == name)).collect()
        };
        let (buttons, axes) = (numbers(app.buttons(), &self.buttons), numbers(app.axes(), &self.axes));
        for mut inputs in self.inputs {
            for player in (0..Actions::MAX_SEATS as u8).map(Player::new) {
                let Some(old) = inputs.held_by(player) else { continue };
                let is_held = |was: usize| was < Controls::BUTTONS && old.buttons() >> was & 1 != 0;
                let held = buttons.iter().zip(0..).filter(|(was, _)| was.is_some_and(is_held)).map(|(_, is)| 1 << is);
                let axis = |is| axes.get(is).and_then(|&was| old.axes().get(was?).copied()).unwrap_or(0);
                inputs.hold(player, Controls::new(held.sum(), std::array::from_fn(axis)).with_pointer(old.pointer()));
            }
            timeline.past.push(inputs, None);
        }
        let mut subjects = self.subjects.into_iter();
        for StoredTuning(tick, change, kept) in self.tunings {
            let (key, subjects) = subjects.next().unwrap_or_else(|| (Key::fresh(), Vec::new()));
            let status = if kept { Status::Kept } else { Status::Pending };
            let continues = self.continued.contains(&key);
            let tuning = Tuning { key, status, subjects, is_from_script: true, continues, ..Tuning::new(change) };
            timeline.tunings.entry(tick).or_default().push(tuning);
        }
    }
}

/// The whole timeline as a replay, which it gets by running it again.
pub(super) fn record(timeline: &mut Timeline) -> Option<Recording> {
    let mut world = timeline.world_near(timeline.past.first())?;
    let mut recording = Recording::new(&world);
    while let Some(inputs) = timeline.past.inputs_after(world.tick()) {
        recording.step(&mut world, inputs);
        world.take_effects().for_each(drop);
        timeline.apply_tunings(&mut world);
    }
    Some(recording)
}
