//! Carries the editor's state from one build of a game to the next.

use callboard_2d::Vec2;
use callboard_core::{Actor, App, Error, Result, Value};
use serde::{Deserialize, Serialize};

use super::{Editor, EditorHost, change::Ron, document::Draft, files::Origin, play::Script};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Suspended {
    format: u32,
    origin: Origin,
    /// Which of an imported file's levels it is.
    level: String,
    drafts: Vec<Draft>,
    seed: u64,
    /// The scene's middle and zoom.
    view: (Vec2, f32),
    selection: Vec<Actor>,
    /// The states to break on.
    states: Vec<String>,
    /// A [`Script`], or why there is none. It is read apart, so that the drafts outlive a command that has changed.
    play: Option<Result<Ron, String>>,
}

impl Editor {
    pub(super) fn suspend(&self) -> Result<String, String> {
        let desk = &self.desk;
        let value_of = |script: Script| desk.base.with_types(|| Value::of(&script)).map_err(|error| error.to_string());
        let suspended = Suspended {
            format: FORMAT,
            origin: self.origin.clone(),
            level: desk.document.level.clone(),
            drafts: desk.document.drafts(),
            seed: desk.seed,
            view: (self.scene.center, self.scene.zoom),
            selection: desk.selection.clone(),
            states: desk.breakpoints.states.iter().cloned().collect(),
            play: desk.play.as_ref().map(|play| play.script().and_then(value_of).map(Ron)),
        };
        Value::of(&suspended).map(|value| format!("{value:#}\n")).map_err(|error| error.to_string())
    }

    /// Goes on from the text of an [`Exit::Restart`](crate::Exit::Restart), with its unsaved changes.
    ///
    /// If a game was being played, it is played again from its start, with the same inputs and tunings and the new
    /// code, and pauses at the same tick.
    pub fn resume(app: &App, state: &str, host: impl EditorHost + 'static) -> Result<Self> {
        let value = Ron::parse(state).map_err(Error::msg)?;
        if value.field("format") != Some(&Value::Int(FORMAT.into())) {
            return Err(Error::msg(format!("this build resumes an editor's state of format {FORMAT} only")));
        }
        let Suspended { origin, level, drafts, seed, view, selection, states, play, .. } = value.to()?;
        let mut editor = Self::open(app, origin, Box::new(host), &drafts, seed)?;
        if editor.is_imported(&level) {
            editor.turn_to(level).map_err(Error::msg)?;
        }
        (editor.scene.center, editor.scene.zoom, editor.scene.wants_framing) = (view.0, view.1, false);
        editor.desk.breakpoints.states.extend(states);
        let script = |script: Ron| app.with_types(|| script.0.to()).map_err(|error| error.to_string());
        let outcome = play.map_or(Ok(()), |play| editor.start(Some(play.and_then(script)?)));
        editor.desk.say("Rebuilt.");
        if editor.desk.report(outcome.map_err(|why| format!("Rebuilt, but the game cannot be played again: {why}"))) {
            editor.desk.selection = selection;
        }
        Ok(editor)
    }
}
