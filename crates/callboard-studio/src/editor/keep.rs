//! Writes what was done in play to the document.

use std::collections::{BTreeMap, BTreeSet};

use callboard_core::Actor;

use super::{
    authoring::Author,
    change::Change,
    desk::Desk,
    document::{Key, Sheets, differences},
    overrides::Overrides,
    stage::{Stage, Trial},
    tuning::{Identity, Status, Subject, Tuning},
};

/// The tunings of plays that have ended. They wait until they are kept or discarded.
#[derive(Default)]
pub(crate) struct Leftovers {
    pub tunings: Vec<Tuning>,
    /// Whether an edit or another play has come since the first of them, so that the user may not expect them.
    pub are_old: bool,
}

/// What keeping some tunings would do.
pub(crate) struct Plan {
    sheets: Sheets,
    /// What becomes of each tuning, by its key.
    statuses: BTreeMap<Key, Status>,
    /// Each file that changes, prefab files first, with a line for each change.
    pub files: Vec<(String, Vec<String>)>,
    /// What cannot be kept, and why.
    pub refusals: Vec<String>,
    /// Whether it does more or less than the user can be taken to expect.
    pub needs_review: bool,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.refusals.is_empty()
    }
}

/// The document with tunings in it, and why it does not have the others, by their keys.
struct Attempt {
    sheets: Sheets,
    overrides: Overrides,
    refused: Vec<(Key, String)>,
}

impl Desk {
    /// The tunings that have led to the present moment of the play, and that the document does not have.
    pub fn unkept(&self) -> impl Iterator<Item = &Tuning> {
        self.play.iter().flat_map(|play| play.tunings_until(play.position())).filter(|it| it.status != Status::Kept)
    }

    /// Those of one controller's fields, after the placing of their actor if the document does not have that either.
    pub fn unkept_of(&self, node: Actor, controller: &str) -> Vec<&Tuning> {
        let is_chosen = |tuning: &Tuning| tuning.change.fields_of(node, controller).is_some();
        let subjects = self.unkept().filter(|it| is_chosen(it)).flat_map(|tuning| &tuning.subjects);
        let placements: BTreeSet<_> = subjects.filter_map(|subject| subject.identity.placement()).collect();
        self.unkept().filter(|tuning| is_chosen(tuning) || placements.contains(&tuning.key)).collect()
    }

    /// The tunings that leaving would lose, including those after the present moment of the play.
    pub fn pending(&self) -> impl Iterator<Item = &Tuning> {
        let in_play = self.play.iter().flat_map(|play| play.tunings_until(u64::MAX));
        self.leftovers.tunings.iter().chain(in_play.filter(|it| it.status == Status::Pending))
    }

    pub fn plan<'a>(&self, tunings: impl Iterator<Item = &'a Tuning>) -> Plan {
        let tunings: Vec<_> = tunings.collect();
        let attempt = |one_by_one| {
            let Attempt { sheets, overrides, refused } = self.attempt(&tunings, one_by_one)?;
            self.try_edit(sheets, &overrides).map(|(trial, overwritten)| (trial.built.sheets, refused, overwritten))
        };
        // Loading the level after each tuning is slow, and is only needed to find one that it does not load with.
        let (sheets, refused, overwritten) = attempt(false).or_else(|_| attempt(true)).unwrap_or_else(|why| {
            (self.document.sheets.clone(), tunings.iter().map(|it| (it.key, why.clone())).collect(), Vec::new())
        });

        let mut statuses: BTreeMap<_, _> = tunings.iter().map(|tuning| (tuning.key, Status::Kept)).collect();
        statuses.extend(refused.iter().map(|(key, _)| (*key, Status::Refused)));
        let mut refusals: Vec<_> = refused.into_iter().map(|(_, why)| why).chain(overwritten).collect();
        refusals.sort();
        refusals.dedup();
        let changes = self.document.sheets.iter().zip(&sheets).map(|(before, after)| differences(before, after));
        let changes: Vec<_> = changes.enumerate().filter(|(_, lines)| !lines.is_empty()).collect();
        let has_old = self.leftovers.are_old && self.leftovers.tunings.iter().any(|it| statuses.contains_key(&it.key));
        let needs_review = has_old || !refusals.is_empty() || changes.iter().any(|(at, _)| *at > 0);
        let files = changes.into_iter().rev().map(|(at, lines)| (self.document.name_of(at), lines)).collect();
        Plan { sheets, statuses, files, refusals, needs_review }
    }

    fn attempt(&self, tunings: &[&Tuning], one_by_one: bool) -> Result<Attempt, String> {
        let (mut sheets, mut overrides, mut refused) = (self.document.sheets.clone(), Overrides::new(), Vec::new());
        let (mut loaded, mut is_stale) = (None::<Trial>, false);
        for &tuning in tunings {
            let stage = loaded.as_ref().map_or(&self.stage, |trial| &trial.stage);
            if is_stale && needs_fresh_world(tuning, stage) {
                loaded = Some(self.try_load(sheets.clone())?);
            }
            let stage = loaded.as_ref().map_or(&self.stage, |trial| &trial.stage);
            let before = (one_by_one || !tuning.change.is_value()).then(|| sheets.clone());
            let mut author = Author::new(self, stage, sheets);
            let mut outcome = write(&mut author, stage, tuning);
            let written = author.overrides;
            (sheets, is_stale) = (author.sheets, true);
            let mut is_sound = outcome.is_ok() || tuning.change.is_value();
            if one_by_one && is_sound {
                match self.try_load(sheets.clone()) {
                    Ok(trial) => (loaded, is_stale) = (Some(trial), false),
                    Err(error) => (outcome, is_sound) = (Err(error), false),
                }
            }
            match before.filter(|_| !is_sound) {
                Some(before) => sheets = before,
                None => overrides.extend(written),
            }
            if let Err(why) = outcome {
                let subject = tuning.subjects.first().map(|it| format!("{}: ", it.label)).unwrap_or_default();
                refused.push((tuning.key, format!("{subject}{}: {why}", tuning.change.label())));
            }
        }
        Ok(Attempt { sheets, overrides, refused })
    }

    /// Carries out a plan, as one step of the undo history.
    pub fn keep(&mut self, plan: &Plan) -> Result<(), String> {
        self.commit("keep tuned values".into(), self.try_load(plan.sheets.clone())?);
        self.leftovers.tunings.retain(|tuning| !plan.statuses.contains_key(&tuning.key));
        for tuning in self.play.iter_mut().flat_map(|play| play.tunings_mut()) {
            tuning.status = plan.statuses.get(&tuning.key).copied().unwrap_or(tuning.status);
        }
        let names: Vec<_> = plan.files.iter().map(|(name, _)| name.as_str()).collect();
        if names.is_empty() {
            self.say("No file was changed.");
        } else {
            self.say(format!("Kept in {}. Save to write it to disk.", names.join(", ")));
        }
        Ok(())
    }

    pub fn discard_leftovers(&mut self) {
        (self.leftovers, self.revision) = (Leftovers::default(), self.revision + 1);
    }
}

/// Whether a tuning can only be written once the level has been loaded with the tunings before it.
fn needs_fresh_world(tuning: &Tuning, stage: &Stage) -> bool {
    let mut placements = tuning.subjects.iter().filter_map(|subject| subject.identity.placement());
    matches!(tuning.change, Change::Reparent(..)) || placements.any(|key| stage.placements.node(key).is_none())
}

/// Writes a tuning to its actor's placement, or for a spawned actor to its prefab.
fn write(author: &mut Author, stage: &Stage, tuning: &Tuning) -> Result<(), String> {
    if let Change::Place(prefab, at) = &tuning.change {
        return author.place(prefab.as_deref(), *at, tuning.key);
    }
    if let Some(Subject { identity: Identity::Spawned(prefab), .. }) = tuning.subjects.first() {
        return author.change_prefab(prefab, &tuning.change);
    }
    match tuning.change_for(|subject| subject.identity.find(&stage.world, &|key| stage.placements.node(key))) {
        Ok(change) => author.apply(&change),
        Err(subject) => {
            author.writable()?;
            Err(format!("the level does not place {}", subject.label))
        }
    }
}
