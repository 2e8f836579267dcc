//! Writes what was done in play to the document.

use std::collections::{BTreeMap, BTreeSet};

use callboard_core::Actor;

use super::{
    authoring::DocumentWriter,
    change::Change,
    document::{ContentFiles, Key, differences},
    loaded_level::{Candidate, LoadedLevel},
    overrides::Overrides,
    state::EditorState,
    tuning::{Identity, Status, Subject, Tuning},
};

/// The tunings of plays that have ended. They wait until they are kept or discarded.
#[derive(Default)]
pub(crate) struct PastTunings {
    pub tunings: Vec<Tuning>,
    /// Whether an edit or another play has come since the first of them, so that the user may not expect them.
    pub are_old: bool,
}

/// What keeping some tunings would do.
pub(crate) struct KeepPlan {
    files: ContentFiles,
    /// What becomes of each tuning, by its key.
    statuses: BTreeMap<Key, Status>,
    /// Each file that changes, the open level last, with a line for each change.
    pub changed_files: Vec<(String, Vec<String>)>,
    /// Each tuning that cannot be kept, and why.
    pub refusals: Vec<String>,
    /// Whether the user must confirm the plan: it changes another file than the open level, refuses a tuning, or includes old tunings.
    pub needs_review: bool,
}

impl KeepPlan {
    pub fn is_empty(&self) -> bool {
        self.changed_files.is_empty() && self.refusals.is_empty()
    }
}

/// The document with tunings in it, and why it does not have the others, by their keys.
struct AppliedTunings {
    files: ContentFiles,
    overrides: Overrides,
    refused: Vec<(Key, String)>,
}

/// The same once it has been loaded, with a message for each value that `construct` overwrites.
struct Written {
    files: ContentFiles,
    refused: Vec<(Key, String)>,
    overwritten: Vec<String>,
}

impl EditorState {
    /// The tunings that have led to the present moment of the play, and that the document does not have.
    pub fn unkept_tunings(&self) -> impl Iterator<Item = &Tuning> {
        self.play.iter().flat_map(|play| play.tunings_until(play.position())).filter(|it| it.status != Status::Kept)
    }

    /// The unkept tunings of one controller's fields. If their actor was placed in play, the tuning that placed it
    /// comes first.
    pub fn unkept_tunings_of(&self, node: Actor, controller: &str) -> Vec<&Tuning> {
        let is_chosen = |tuning: &Tuning| tuning.change.fields_of(node, controller).is_some();
        let subjects = self.unkept_tunings().filter(|it| is_chosen(it)).flat_map(|tuning| &tuning.subjects);
        let placements: BTreeSet<_> = subjects.filter_map(|subject| subject.identity.placement()).collect();
        self.unkept_tunings().filter(|tuning| is_chosen(tuning) || placements.contains(&tuning.key)).collect()
    }

    /// The tunings that leaving would lose, including those after the present moment of the play.
    pub fn pending(&self) -> impl Iterator<Item = &Tuning> {
        let in_play = self.play.iter().flat_map(|play| play.tunings_until(u64::MAX));
        self.past_tunings.tunings.iter().chain(in_play.filter(|it| it.status == Status::Pending))
    }

    pub fn plan<'a>(&self, tunings: impl Iterator<Item = &'a Tuning>) -> KeepPlan {
        let tunings: Vec<_> = tunings.collect();
        let mut by_level = BTreeMap::<_, Vec<_>>::new();
        for &tuning in &tunings {
            by_level.entry(tuning.subjects.first().and_then(|it| self.other_level_of(it))).or_default().push(tuning);
        }
        let Written { mut files, mut refused, mut overwritten } =
            self.write_all(&by_level.remove(&None).unwrap_or_default());
        for (at, tunings) in by_level.into_iter().filter_map(|(at, tunings)| Some((at?, tunings))) {
            // That level is opened as if to edit it, so that a tuning gets there through the same checks.
            match Self::new(self.base.clone(), self.document.of_other_level(at, files.clone()), self.seed) {
                Ok(other) => {
                    let mut written = other.write_all(&tunings);
                    written.files.swap(0, at);
                    files = written.files;
                    refused.append(&mut written.refused);
                    overwritten.append(&mut written.overwritten);
                }
                Err(why) => refused.extend(tunings.iter().map(|it| (it.key, why.clone()))),
            }
        }

        let mut statuses: BTreeMap<_, _> = tunings.iter().map(|tuning| (tuning.key, Status::Kept)).collect();
        statuses.extend(refused.iter().map(|(key, _)| (*key, Status::Refused)));
        let mut refusals: Vec<_> = refused.into_iter().map(|(_, why)| why).chain(overwritten).collect();
        refusals.sort();
        refusals.dedup();
        let changes = self.document.files.iter().zip(&files).map(|(before, after)| differences(before, after));
        let changes: Vec<_> = changes.enumerate().filter(|(_, lines)| !lines.is_empty()).collect();
        let has_old =
            self.past_tunings.are_old && self.past_tunings.tunings.iter().any(|it| statuses.contains_key(&it.key));
        let needs_review = has_old || !refusals.is_empty() || changes.iter().any(|(at, _)| *at > 0);
        let changed_files = changes.into_iter().rev().map(|(at, lines)| (self.document.name_of(at), lines)).collect();
        KeepPlan { files, statuses, changed_files, refusals, needs_review }
    }

    /// The index of the file that places a node, if that is a level which the game has loaded and not the open one.
    pub fn other_level_of(&self, subject: &Subject) -> Option<usize> {
        let (key, mut others) = (subject.identity.placement()?, self.document.other_levels().map(|(at, _)| at));
        others.find(|&at| self.document.files[at].find(key).is_some())
    }

    /// Writes tunings to a copy of the open level and the prefabs.
    fn write_all(&self, tunings: &[&Tuning]) -> Written {
        let write = |one_by_one| {
            let AppliedTunings { files, overrides, refused } = self.apply_tunings(tunings, one_by_one)?;
            let (candidate, overwritten) = self.try_edit(files, &overrides)?;
            Ok::<_, String>(Written { files: candidate.built.files, refused, overwritten })
        };
        // Loading the level after each tuning is slow, and is only needed to find one that it does not load with.
        write(false).or_else(|_| write(true)).unwrap_or_else(|why| Written {
            files: self.document.files.clone(),
            refused: tunings.iter().map(|it| (it.key, why.clone())).collect(),
            overwritten: Vec::new(),
        })
    }

    fn apply_tunings(&self, tunings: &[&Tuning], one_by_one: bool) -> Result<AppliedTunings, String> {
        let (mut files, mut overrides, mut refused) = (self.document.files.clone(), Overrides::new(), Vec::new());
        let (mut candidate_so_far, mut is_stale) = (None::<Candidate>, false);
        for &tuning in tunings {
            let loaded_level =
                candidate_so_far.as_ref().map_or(&self.loaded_level, |candidate| &candidate.loaded_level);
            if is_stale && needs_fresh_world(tuning, loaded_level) {
                candidate_so_far = Some(self.try_load(files.clone())?);
            }
            let loaded_level =
                candidate_so_far.as_ref().map_or(&self.loaded_level, |candidate| &candidate.loaded_level);
            let before = (one_by_one || !tuning.change.is_value()).then(|| files.clone());
            let mut writer = DocumentWriter::new(self, loaded_level, files);
            let mut outcome = write(&mut writer, loaded_level, tuning);
            let written = writer.overrides;
            (files, is_stale) = (writer.files, true);
            let mut is_accepted = outcome.is_ok() || tuning.change.is_value();
            if one_by_one && is_accepted {
                match self.try_load(files.clone()) {
                    Ok(candidate) => (candidate_so_far, is_stale) = (Some(candidate), false),
                    Err(error) => (outcome, is_accepted) = (Err(error), false),
                }
            }
            match before.filter(|_| !is_accepted) {
                Some(before) => files = before,
                None => overrides.extend(written),
            }
            if let Err(why) = outcome {
                let subject = tuning.subjects.first().map(|it| format!("{}: ", it.label)).unwrap_or_default();
                refused.push((tuning.key, format!("{subject}{}: {why}", tuning.change.label())));
            }
        }
        Ok(AppliedTunings { files, overrides, refused })
    }

    /// Carries out a plan, as one step of the undo history.
    pub fn keep(&mut self, plan: &KeepPlan) -> Result<(), String> {
        self.commit("keep tuned values".into(), self.try_load(plan.files.clone())?);
        self.past_tunings.tunings.retain(|tuning| !plan.statuses.contains_key(&tuning.key));
        for tuning in self.play.iter_mut().flat_map(|play| play.tunings_mut()) {
            tuning.status = plan.statuses.get(&tuning.key).copied().unwrap_or(tuning.status);
        }
        let names: Vec<_> = plan.changed_files.iter().map(|(name, _)| name.as_str()).collect();
        if names.is_empty() {
            self.set_notice("No file was changed.");
        } else {
            self.set_notice(format!("Kept in {}. Save to write it to disk.", names.join(", ")));
        }
        Ok(())
    }

    pub fn discard_past_tunings(&mut self) {
        (self.past_tunings, self.revision) = (PastTunings::default(), self.revision + 1);
    }
}

/// Whether a tuning can only be written once the level has been loaded with the tunings before it.
fn needs_fresh_world(tuning: &Tuning, loaded_level: &LoadedLevel) -> bool {
    let mut placements = tuning.subjects.iter().filter_map(|subject| subject.identity.placement());
    matches!(tuning.change, Change::Reparent(..)) || placements.any(|key| loaded_level.placements.node(key).is_none())
}

/// Writes a tuning to its actor's placement, or for a spawned actor to its prefab.
fn write(writer: &mut DocumentWriter, loaded_level: &LoadedLevel, tuning: &Tuning) -> Result<(), String> {
    if let Change::Place(prefab, at) = &tuning.change {
        return writer.place(prefab.as_deref(), *at, tuning.key);
    }
    if let Some(Subject { identity: Identity::Spawned(prefab), .. }) = tuning.subjects.first() {
        return writer.change_prefab(prefab, &tuning.change);
    }
    match tuning
        .change_for(|subject| subject.identity.find(&loaded_level.world, &|key| loaded_level.placements.node(key)))
    {
        Ok(change) => writer.apply(&change),
        Err(subject) => {
            writer.writable()?;
            Err(format!("the level does not place {}", subject.label))
        }
    }
}
