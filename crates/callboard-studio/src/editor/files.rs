//! Opening and saving, the questions that come with them, and noticing what changes outside.

use std::path::{Path, PathBuf};

use callboard_core::{App, Source};
use eframe::egui::{self, ViewportCommand};
use serde::{Deserialize, Serialize};

use super::{
    Editor, EditorHost,
    authoring::NewPrefab,
    change::Ron,
    document::{ContentFile, Document, Draft},
    play::Play,
    state::EditorState,
    ui::{
        command::Command,
        dialog::{Answer, Dialog, Purpose, Question},
        dock::Dock,
    },
};

/// What the level is called in a game that has no first level.
const MAIN: &str = "main";
/// How the notice of a save begins.
const SAVED: &str = "Saved ";

/// Where the open level comes from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Origin {
    New,
    /// One of the app's levels, by name.
    Level(String),
    /// A file. It takes the place of the app's first level, unless it is the file of another level.
    File(PathBuf),
}

impl Origin {
    pub fn open(
        &self,
        game: &App,
        host: &mut dyn EditorHost,
        drafts: &[Draft],
        seed: u64,
    ) -> Result<EditorState, String> {
        let empty = |path: &Path| Source::new(path, ContentFile::EMPTY_LEVEL);
        let (mut base, mut level, mut read_only) = (game.clone(), game.first_level().unwrap_or(MAIN).to_owned(), None);
        let mut files = game.files().filter_map(|(level, source)| Some((level?, source)));
        let (path, source) = match self {
            Self::New => (None, empty("untitled.ron".as_ref())),
            Self::Level(name) => {
                level.clone_from(name);
                let source = files.find(|(level, _)| level == name).map(|(_, source)| source);
                read_only = source
                    .is_none()
                    .then(|| "This level comes from LDtk, Tiled or the game's code, and is edited there.".into());
                source.map_or((None, empty(name.as_ref())), |source| (game.file_of(source), source.clone()))
            }
            Self::File(path) => match host.import(game, path) {
                Some(imported) => {
                    base = imported.map_err(|error| error.to_string())?;
                    level = base.first_level().unwrap_or(MAIN).into();
                    let is_ldtk =
                        path.extension().is_some_and(|it| it.to_string_lossy().to_lowercase().starts_with("ldtk"));
                    let (name, tool) =
                        (path.file_name().unwrap_or_default().display(), if is_ldtk { "LDtk" } else { "Tiled" });
                    read_only = Some(format!("{name} is edited in {tool}. Here it can be played and inspected."));
                    (None, empty(path))
                }
                None => {
                    let real = |path: PathBuf| path.canonicalize().ok();
                    let is_it =
                        |source| real(path.clone()).is_some_and(|it| game.file_of(source).and_then(real) == Some(it));
                    level = files.find(|(_, source)| is_it(source)).map_or(level, |(name, _)| name.into());
                    (Some(path.clone()), empty(path))
                }
            },
        };
        let mut document = Document::open(&base, &level, path, &source).map_err(|error| error.to_string())?;
        document.read_only = read_only;
        document.files = document.with_drafts(drafts).map_err(|error| error.to_string())?;
        EditorState::new(base, document, seed).inspect(|state| host.watch(&state.base))
    }
}

impl Editor {
    /// Opens another level, and offers any work that a killed editor has left on it.
    pub(super) fn open_level(&mut self, origin: Origin) -> Result<(), String> {
        // The notice of a save that came just before must outlast the old level's state.
        let notice = self.state.notice.clone();
        self.switch(origin, &[])?;
        if notice.text.starts_with(SAVED) {
            self.state.notice = notice;
        }
        self.offer_recovery(false);
        Ok(())
    }

    /// Opens another level with these unsaved changes. If that fails, this one stays.
    pub(super) fn switch(&mut self, origin: Origin, drafts: &[Draft]) -> Result<(), String> {
        let state = origin.open(&self.game, &mut *self.host, drafts, self.state.seed)?;
        self.stop();
        self.remember_level();
        (self.state, self.origin, self.outliner, self.dock) = (state, origin, Default::default(), Dock::default());
        self.backup.revision = None;
        self.scene.reset(&self.state);
        self.recall_level();
        Ok(())
    }

    /// Whether a level is another of the LDtk or Tiled file that is open.
    pub(super) fn is_imported(&self, level: &str) -> bool {
        self.state.base.level(level).is_some() && self.game.levels().all(|other| other != level)
    }

    /// Shows another level of the file that is open.
    pub(super) fn show_imported_level(&mut self, level: String) -> Result<(), String> {
        self.stop();
        let state = &mut self.state;
        let before = std::mem::replace(&mut state.document.level, level);
        state.selection.clear();
        state.discard_past_tunings();
        self.scene.wants_framing = true;
        state.load(state.document.files.clone()).inspect_err(|_| state.document.level = before)
    }

    pub(super) fn choose_file(&mut self, purpose: Purpose, then: Option<Command>) {
        let level = self.state.document.path().map(Path::to_owned);
        let nearby = level.or_else(|| self.game.files().find_map(|(_, source)| self.game.file_of(source)));
        let path = std::path::absolute(nearby.unwrap_or("level.ron".into())).unwrap_or_default();
        let path = match purpose {
            Purpose::Save if self.state.document.path().is_some() => path,
            Purpose::Save => path.with_file_name("untitled.ron"),
            Purpose::SaveReplay => path.with_extension("replay"),
            Purpose::Open | Purpose::OpenReplay => path.with_file_name(""),
        };
        self.dialog = Some(Dialog::new(Question::File(purpose), path.to_string_lossy().into(), then));
    }

    /// Saves the document. Returns `then` if all is saved, and otherwise passes it to the dialog that it opens.
    pub(super) fn save(&mut self, then: Option<Command>) -> Result<Option<Command>, String> {
        let (document, conflicts) = (&self.state.document, self.state.document.conflicts());
        match &document.read_only {
            Some(why) if !document.is_dirty() => return Err(why.clone()),
            None if document.path().is_none() => self.choose_file(Purpose::Save, then),
            _ if conflicts.is_empty() => return self.overwrite().map(|()| then),
            _ => self.dialog = Some(Dialog::new(Question::ChangedOnDisk(conflicts), String::new(), then)),
        }
        Ok(None)
    }

    fn overwrite(&mut self) -> Result<(), String> {
        let outcome = self.state.document.save(&mut self.written);
        self.remember_level();
        self.announce_written();
        let written = std::mem::take(&mut self.written).join(", ");
        outcome.map_err(|error| if written.is_empty() { error } else { format!("{SAVED}{written}, but {error}") })
    }

    fn announce_written(&mut self) {
        self.state.revision += 1;
        if self.written.is_empty() {
            self.state.set_notice("There was nothing to save.");
        } else {
            self.state.set_notice(format!("{SAVED}{}", self.written.join(", ")));
        }
    }

    /// Shows the dialog, and acts on its answer. If that fails, the dialog stays and says why.
    pub(super) fn show_dialog(&mut self, egui: &egui::Context, commands: &mut Vec<Command>) {
        let Some(answer) = self.dialog.as_mut().and_then(|dialog| dialog.show(egui)) else { return };
        let Some(mut dialog) = self.dialog.take() else { return };
        egui.request_repaint();
        egui.memory_mut(|memory| memory.stop_text_input());
        self.state.set_mouse_down(false);
        match self.apply_answer(&dialog, answer, commands) {
            Ok(then) => {
                if let Some(command) = then {
                    self.run_command(command, egui);
                }
            }
            Err(error_text) => {
                dialog.error_text = error_text;
                self.dialog = Some(dialog);
            }
        }
    }

    /// Acts on the answer to a dialog. Returns the command that can now go ahead.
    fn apply_answer(
        &mut self,
        dialog: &Dialog,
        answer: Answer,
        commands: &mut Vec<Command>,
    ) -> Result<Option<Command>, String> {
        let (path, then) = (PathBuf::from(&dialog.text), dialog.then.clone());
        match (&dialog.question, answer) {
            (_, Answer::Cancel) => self.written.clear(),
            (Question::Keep(plan), answer) => {
                if answer == Answer::Yes || then.is_none() {
                    self.state.keep(plan)?;
                }
                return Ok(then.and_then(|command| self.ask_to_save(command)));
            }
            (Question::Recover { work, .. }, Answer::Yes) => self.recover(work)?,
            (Question::Recover { work, any_level }, Answer::No) => {
                work.recovery_file.discard()?;
                self.offer_recovery(*any_level);
            }
            (Question::Unsaved(_), Answer::Yes) => return self.save(then),
            (Question::Unsaved(_), Answer::No) => return Ok(then),
            (Question::ChangedOnDisk(_), Answer::Yes) => return self.overwrite().map(|()| then),
            (Question::ChangedOnDisk(_), Answer::No) => {
                self.written.clear();
                self.reread(true)?;
            }
            (Question::Prefab { base, file, .. }, _) => {
                self.make_prefab(base.as_deref(), NewPrefab { name: dialog.text.trim(), file: *file })?;
            }
            (Question::Value(owner), _) => owner.set(&mut self.state, &Ron::parse(&dialog.text)?)?,
            (Question::File(_), _) if path.is_dir() || dialog.text.is_empty() => {
                return Err("give a file's name".into());
            }
            (Question::File(Purpose::Open), _) if !path.exists() => return Err("there is no such file".into()),
            (Question::File(Purpose::Open), _) => commands.push(Command::OpenFile(path)),
            (Question::File(Purpose::OpenReplay), _) => self.open_replay(&path)?,
            (Question::File(purpose), _) => {
                let is_bare = *purpose == Purpose::Save && path.extension().is_none();
                let path = if is_bare { path.with_extension("ron") } else { path };
                if !path.exists() {
                    return self.write(*purpose, path, then);
                }
                self.dialog = Some(Dialog::new(Question::Replace(*purpose, path), String::new(), then));
            }
            (Question::Replace(purpose, path), _) => return self.write(*purpose, path.clone(), then),
        }
        Ok(None)
    }

    fn write(&mut self, purpose: Purpose, path: PathBuf, then: Option<Command>) -> Result<Option<Command>, String> {
        if purpose == Purpose::Save {
            self.state.document.save_as(path.clone())?;
            self.origin = Origin::File(path);
            self.remember_level();
            self.written = vec![self.state.document.name_of(0)];
            self.announce_written();
            return self.save(then);
        }
        let recording = self.state.play.as_mut().and_then(|play| play.recording()).ok_or("nothing is being played")?;
        self.host.write_replay(&recording, &path).map_err(|error| error.to_string())?;
        self.state.set_notice(format!("Saved {} ticks to {}", recording.len(), path.display()));
        Ok(None)
    }

    fn open_replay(&mut self, path: &Path) -> Result<(), String> {
        let recording =
            self.host.read_replay(self.state.loaded_level.world.app(), path).map_err(|error| error.to_string())?;
        let changed = recording.changed_content().join(", ");
        self.stop();
        self.state.selection.clear();
        self.state.show(Play::replay(recording))?;
        self.show_game();
        if !changed.is_empty() {
            self.state.set_notice(format!("This replay may diverge, as it was recorded with other content: {changed}"));
        }
        Ok(())
    }

    /// Takes in the files that have changed on disk. No undoing goes back before that.
    fn reread(&mut self, discard: bool) -> Result<(), String> {
        let state = &mut self.state;
        let reloaded = state.document.reread(&state.base, discard).map_err(|error| format!("not reloaded: {error}"))?;
        if let Some((app, files)) = reloaded {
            state.reload_level(&app);
            state.history.forget(&files, &state.document.files);
            state.past_tunings.are_old = true;
            let names: Vec<_> = files.iter().map(|&at| state.document.name_of(at)).collect();
            state.set_notice(format!("Reloaded from disk: {}", names.join(", ")));
        }
        match &state.document.conflicts()[..] {
            [] => Ok(()),
            [name] => Err(format!("{name} has changed on disk. Saving will ask which to keep.")),
            names => Err(format!("{} have changed on disk. Saving will ask which to keep.", names.join(", "))),
        }
    }

    fn replace_content(&mut self, app: App) -> Result<(), String> {
        let before = std::mem::replace(&mut self.state.base, app);
        let files = self.state.document.files.clone();
        self.state
            .load(files)
            .inspect_err(|_| self.state.base = before)
            .map_err(|error| format!("not reloaded: {error}"))?;
        if self.state.document.read_only.is_none() {
            self.game = self.state.base.clone();
        }
        self.scene.reset(&self.state);
        self.dock.palette.forget();
        self.state.play.as_mut().map_or(Ok(()), |play| play.reload(&self.state.base))
    }

    pub(super) fn poll(&mut self, egui: &egui::Context, commands: &mut Vec<Command>) {
        let (now, closing, held) = egui.input(|it| (it.time, it.viewport().close_requested(), it.pointer.any_down()));
        if (closing | std::mem::take(&mut self.is_interrupted) || self.host.is_interrupted()) && self.exit.is_none() {
            egui.send_viewport_cmd(ViewportCommand::CancelClose);
            commands.push(Command::Quit);
        }
        if !held && now >= self.next_poll {
            self.next_poll = now + super::POLL_INTERVAL.as_secs_f64();
            self.poll_files();
            self.store_layout();
        }
    }

    /// Looks for files that have changed, and at a build that is running.
    pub(super) fn poll_files(&mut self) {
        if self.dialog.is_some() {
            return;
        }
        let mut outcome = if self.state.document.poll() { self.reread(false) } else { Ok(()) };
        if let Some(reloaded) = self.host.reload() {
            let app = reloaded.map_err(|error| format!("not reloaded: {error}"));
            outcome = outcome.and(app.and_then(|app| self.replace_content(app)));
            if outcome.is_ok() && self.state.notice.text.starts_with("not reloaded") {
                self.state.set_notice("Reloaded from disk.");
            }
        }
        outcome = outcome.and(self.poll_rebuild());
        self.state.report(outcome);
    }
}
