//! Carries the editor's state from one process to the next: across a rebuild, or after a crash.

use std::path::{Path, PathBuf};

use callboard_2d::Vec2;
use callboard_core::{Actor, App, Error, Result, Source, Value};
use serde::{Deserialize, Serialize};

use super::{
    Editor, EditorHost,
    change::Ron,
    document::{Draft, Key, Sheet},
    files::Origin,
    play::Script,
    recovery::Claim,
    tuning::Tuning,
};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Suspended {
    format: u32,
    pub origin: Origin,
    /// Which of an imported file's levels it is.
    level: String,
    pub drafts: Vec<Draft>,
    seed: u64,
    /// The scene's middle and zoom.
    view: (Vec2, f32),
    selection: Vec<Actor>,
    /// The states to break on.
    states: Vec<String>,
    /// A [`Script`], or why there is none. It is read apart, so that the drafts outlive a command that has changed.
    play: Option<Result<Ron, String>>,
    #[serde(default)]
    tuned: Option<Tuned>,
    /// The level's file, which tells two copies of one game apart.
    #[serde(default)]
    level_file: Option<PathBuf>,
    /// The copy for recovery, which the next process takes over.
    #[serde(default)]
    backup: Option<PathBuf>,
}

/// Tunings, and the nodes that their keys name.
#[derive(Serialize, Deserialize)]
struct Tuned {
    /// The level's text and the keys of its nodes, by which those are found even if the file has changed since.
    level: String,
    keys: Vec<Key>,
    /// Those that are not kept yet. The first `leftovers` are from plays that had ended.
    pending: Vec<Tuning>,
    leftovers: usize,
}

/// A path as every process spells it, even if there is no such file yet.
fn real(path: &Path) -> PathBuf {
    let in_real_folder =
        || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.into())
}

impl Suspended {
    pub fn parse(text: &str) -> Result<Self, String> {
        let value = Ron::parse(text)?;
        if value.field("format") != Some(&Value::Int(FORMAT.into())) {
            return Err(format!("this build resumes an editor's state of format {FORMAT} only"));
        }
        value.to().map_err(|error| error.to_string())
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
        source.and_then(|(_, source)| game.file_of(source)).map(|path| real(&path)) == self.level_file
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
        if let Origin::File(path) = &self.origin { Some(real(path)) } else { self.desk.document.path().map(real) }
    }

    /// All that is not saved, without the game that is being played.
    pub(super) fn suspended(&self) -> Suspended {
        let (desk, level_file) = (&self.desk, self.level_file());
        let has_tunings = desk.pending().chain(desk.play.iter().flat_map(|it| it.tunings_until(u64::MAX))).next();
        let tuned = has_tunings.map(|_| Tuned {
            level: desk.document.texts().next().unwrap_or_default().into(),
            keys: desk.document.sheets[0].nodes().iter().map(|node| node.key).collect(),
            pending: desk.pending().cloned().collect(),
            leftovers: desk.leftovers.tunings.len(),
        });
        Suspended {
            format: FORMAT,
            // The next process may have another working directory.
            origin: match &self.origin {
                Origin::File(path) => Origin::File(std::path::absolute(path).unwrap_or_else(|_| path.clone())),
                other => other.clone(),
            },
            level: desk.document.level.clone(),
            drafts: desk.document.drafts(),
            seed: desk.seed,
            view: (self.scene.center, self.scene.zoom),
            selection: desk.selection.clone(),
            states: desk.breakpoints.states.iter().cloned().collect(),
            play: None,
            tuned,
            level_file,
            backup: None,
        }
    }

    /// The text for [`resume`](Self::resume).
    pub(super) fn suspend(&self) -> Result<String, String> {
        let desk = &self.desk;
        let value_of = |script: Script| desk.base.with_types(|| Value::of(&script)).map_err(|error| error.to_string());
        let play = desk.play.as_ref().map(|play| play.script().and_then(value_of).map(Ron));
        let backup = self.backup.claim.as_ref().map(|claim| claim.path.clone());
        Suspended { play, backup, ..self.suspended() }.to_text()
    }

    /// Takes on the view and the tunings of a state whose origin has just been opened, with its drafts.
    pub(super) fn restore(&mut self, state: &Suspended) -> Result<(), String> {
        if self.is_imported(&state.level) {
            self.turn_to(state.level.clone())?;
        }
        if let Some(tuned) = &state.tuned {
            let level = Sheet::parse(&Source::new("", tuned.level.clone()), "actors");
            let mut level = level.map_err(|error| error.to_string())?;
            level.set_keys(&tuned.keys);
            self.desk.document.sheets[0].inherit_keys(&level);
            self.desk.leftovers.tunings.clone_from(&tuned.pending);
            self.desk.leftovers.are_old = tuned.leftovers > 0;
            self.desk.restage(&self.desk.stage.world.app().clone());
        }
        (self.scene.center, self.scene.zoom, self.scene.wants_framing) = (state.view.0, state.view.1, false);
        self.desk.breakpoints.states.extend(state.states.iter().cloned());
        Ok(())
    }

    /// Goes on from the text of an [`Exit::Restart`](crate::Exit::Restart), with its unsaved changes.
    ///
    /// If a game was being played, it is played again from its start, with the same inputs and tunings and the new
    /// code, and pauses at the same tick.
    pub fn resume(app: &App, state: &str, host: impl EditorHost + 'static) -> Result<Self> {
        let state = Suspended::parse(state).map_err(Error::msg)?;
        let mut editor = Self::open(app, state.origin.clone(), Box::new(host), &state.drafts, state.seed)?;
        editor.restore(&state).map_err(Error::msg)?;
        editor.backup.claim = state.backup.and_then(|path| Claim::of(path).ok());
        let script = |script: Ron| app.with_types(|| script.0.to()).map_err(|error| error.to_string());
        let outcome = state.play.map_or(Ok(()), |play| editor.start(Some(play.and_then(script)?)));
        editor.desk.say("Rebuilt.");
        if editor.desk.report(outcome.map_err(|why| format!("Rebuilt, but the game cannot be played again: {why}"))) {
            editor.desk.selection = state.selection;
            // The others are in the new play's timeline.
            editor.desk.leftovers.tunings.truncate(state.tuned.map_or(0, |tuned| tuned.leftovers));
        }
        Ok(editor)
    }
}
