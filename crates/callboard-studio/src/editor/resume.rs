//! Carries the editor's state from one process to the next: across a rebuild, or after a crash.

use std::{collections::BTreeSet, path::PathBuf};

use callboard_2d::Vec2;
use callboard_core::{Actor, App, Error, Result, Source, Value};
use serde::{Deserialize, Serialize};

use super::{
    Editor, EditorHost,
    change::Ron,
    document::{ContentFile, Draft, Key, canonical_path},
    origin::Origin,
    play::Script,
    recovery::RecoveryFile,
    tuning::Tuning,
};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSession {
    format: u32,
    pub origin: Origin,
    /// Which of an imported file's levels it is.
    level: String,
    pub drafts: Vec<Draft>,
    seed: u64,
    /// The scene's centre and zoom.
    view: (Vec2, f32),
    selection: Vec<Actor>,
    /// The states to break on.
    states: Vec<String>,
    /// A [`Script`], or why there is none. It is parsed separately, so that the drafts outlive a command that has
    /// changed.
    play: Option<Result<Ron, String>>,
    #[serde(default)]
    tuned: Option<SavedTunings>,
    /// The level's file, which tells two copies of one game apart.
    #[serde(default)]
    level_file: Option<PathBuf>,
    /// The copy for recovery, which the next process takes over.
    #[serde(default)]
    backup: Option<PathBuf>,
}

/// Tunings, and the nodes that their keys name.
#[derive(Serialize, Deserialize)]
struct SavedTunings {
    /// The level's text and the keys of its nodes, by which those are found even if the file has changed since.
    level: String,
    keys: Vec<Key>,
    /// The same for each other level that has been tuned.
    #[serde(default)]
    other_levels: Vec<KeyedLevel>,
    /// The tunings that are not kept yet. The first `leftovers` are from plays that had ended.
    pending: Vec<Tuning>,
    leftovers: usize,
}

#[derive(Serialize, Deserialize)]
struct KeyedLevel {
    name: String,
    text: String,
    keys: Vec<Key>,
}

fn keys_of(file: &ContentFile) -> Vec<Key> {
    file.nodes().iter().map(|node| node.key).collect()
}

/// Gives the nodes of a level the keys that they had in an earlier process, where the level had this text.
fn inherit_keys(file: &mut ContentFile, text: &str, keys: &[Key]) -> Result<(), String> {
    let earlier = ContentFile::parse(&Source::new("", text.to_owned()), "actors");
    let mut earlier = earlier.map_err(|error| error.to_string())?;
    earlier.set_keys(keys);
    file.inherit_keys(&earlier);
    Ok(())
}

impl SavedSession {
    pub fn parse(text: &str) -> Result<Self, String> {
        let value = Ron::parse(text)?;
        if value.field("format") != Some(&Value::Int(FORMAT.into())) {
            return Err(format!("this build resumes an editor's state of format {FORMAT} only"));
        }
        let mut session: Self = value.to().map_err(|error| error.to_string())?;
        // The game no longer finds a level whose file is gone, so that is opened as a file which does not exist yet.
        if let Some(path) = session.level_file.as_ref().filter(|path| !path.exists()) {
            session.origin = Origin::File(path.clone());
        }
        Ok(session)
    }

    pub fn to_text(&self) -> Result<String, String> {
        Value::of(self).map(|value| format!("{value:#}\n")).map_err(|error| error.to_string())
    }

    /// Whether it is work on the level that this editor has open.
    pub fn is_of_level(&self, editor: &Editor) -> bool {
        match (&self.level_file, editor.level_file()) {
            (None, None) => self.origin == editor.origin,
            (ours, theirs) => *ours == theirs,
        }
    }

    /// Whether opening its origin gives the file that it was made for, and not that of another copy of the game.
    pub fn is_of_game(&self, game: &App) -> bool {
        let Origin::Level(name) = &self.origin else { return true };
        let source = game.files().find(|(level, _)| *level == Some(name));
        source.and_then(|(_, source)| game.file_of(source)).map(|path| canonical_path(&path)) == self.level_file
    }

    /// What the user calls its level.
    pub fn title(&self) -> String {
        match (&self.level_file, &self.origin) {
            (Some(path), _) => path.display().to_string(),
            (None, Origin::New) => "a new level".into(),
            (None, _) => self.level.clone(),
        }
    }

    pub fn has_tunings(&self) -> bool {
        self.tuned.as_ref().is_some_and(|tuned| !tuned.pending.is_empty())
    }
}

impl Editor {
    fn level_file(&self) -> Option<PathBuf> {
        if let Origin::File(path) = &self.origin {
            Some(canonical_path(path))
        } else {
            self.state.document.path().map(canonical_path)
        }
    }

    /// All that is not saved, without the game that is being played.
    pub(super) fn saved_session(&self) -> SavedSession {
        let (state, level_file) = (&self.state, self.level_file());
        let tunings = || state.pending().chain(state.play.iter().flat_map(|it| it.tunings_until(u64::MAX)));
        let tuned_levels: BTreeSet<_> =
            tunings().flat_map(|it| &it.subjects).filter_map(|it| state.other_level_of(it)).collect();
        let keyed = |(at, name): (usize, &str)| {
            let file = &state.document.files[at];
            KeyedLevel { name: name.into(), text: file.to_text(), keys: keys_of(file) }
        };
        let tuned = tunings().next().map(|_| SavedTunings {
            level: state.document.texts().next().unwrap_or_default().into(),
            keys: keys_of(&state.document.files[0]),
            other_levels: state
                .document
                .other_levels()
                .filter(|(at, _)| tuned_levels.contains(at))
                .map(keyed)
                .collect(),
            pending: state.pending().cloned().collect(),
            leftovers: state.past_tunings.tunings.len(),
        });
        SavedSession {
            format: FORMAT,
            // The next process may have another working directory.
            origin: match &self.origin {
                Origin::File(path) => Origin::File(std::path::absolute(path).unwrap_or_else(|_| path.clone())),
                other => other.clone(),
            },
            level: state.document.level.clone(),
            drafts: state.document.drafts(),
            seed: state.seed,
            view: self.scene.level_view(),
            selection: state.selection.clone(),
            states: state.breakpoints.states.iter().cloned().collect(),
            play: None,
            tuned,
            level_file,
            backup: None,
        }
    }

    /// The text for [`resume`](Self::resume).
    pub(super) fn suspend(&self) -> Result<String, String> {
        let state = &self.state;
        let value_of = |script: Script| state.base.with_types(|| Value::of(&script)).map_err(|error| error.to_string());
        let play = state.play.as_ref().map(|play| play.script().and_then(value_of).map(Ron));
        let backup = self.backup.recovery_file.as_ref().map(|recovery_file| recovery_file.path.clone());
        SavedSession { play, backup, ..self.saved_session() }.to_text()
    }

    /// Takes on the view and the tunings of a state whose origin has just been opened, with its drafts.
    pub(super) fn restore(&mut self, saved: &SavedSession) -> Result<(), String> {
        if self.is_imported(&saved.level) {
            self.show_imported_level(saved.level.clone())?;
        }
        if let Some(tuned) = &saved.tuned {
            let document = &mut self.state.document;
            inherit_keys(&mut document.files[0], &tuned.level, &tuned.keys)?;
            for level in &tuned.other_levels {
                let found = document.other_levels().find(|(_, name)| *name == level.name).map(|(at, _)| at);
                found.map_or(Ok(()), |at| inherit_keys(&mut document.files[at], &level.text, &level.keys))?;
            }
            self.state.past_tunings.tunings.clone_from(&tuned.pending);
            self.state.past_tunings.are_old = tuned.leftovers > 0;
            self.state.reload_level();
        }
        (self.scene.center, self.scene.zoom, self.scene.wants_framing) = (saved.view.0, saved.view.1, false);
        self.state.breakpoints.states.extend(saved.states.iter().cloned());
        Ok(())
    }

    /// Goes on from the text of an [`Exit::Restart`](crate::Exit::Restart), with its unsaved changes.
    ///
    /// If a game was being played, it is played again from its start, with the same inputs and tunings and the new
    /// code, and pauses at the same tick.
    #[doc(hidden)]
    pub fn resume(app: &App, saved: &str, host: impl EditorHost + 'static) -> Result<Self> {
        let saved = SavedSession::parse(saved).map_err(Error::msg)?;
        let mut editor = Self::open(app, saved.origin.clone(), Box::new(host), &saved.drafts, saved.seed)?;
        editor.restore(&saved).map_err(Error::msg)?;
        editor.backup.recovery_file = saved.backup.and_then(|path| RecoveryFile::of(path).ok());
        let script = |script: Ron| app.with_types(|| script.0.to()).map_err(|error| error.to_string());
        let outcome = saved.play.map_or(Ok(()), |play| editor.start(Some(play.and_then(script)?)));
        editor.state.set_notice("Rebuilt.");
        if editor.state.report(outcome.map_err(|why| format!("Rebuilt, but the game cannot be played again: {why}"))) {
            editor.state.selection = saved.selection;
            // The tunings of the interrupted play are now in the new play's timeline.
            editor.state.past_tunings.tunings.truncate(saved.tuned.map_or(0, |tuned| tuned.leftovers));
        }
        Ok(editor)
    }
}
