//! Saves the level and the timeline, and opens replays.

use std::path::{Path, PathBuf};

use super::{
    Done, Editor,
    origin::Origin,
    play::Play,
    ui::{
        command::Command,
        dialog::{Dialog, Purpose, Question},
    },
};

/// How the notice of a save begins.
pub(super) const SAVED: &str = "Saved ";

impl Editor {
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

    pub(super) fn overwrite(&mut self) -> Done {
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

    pub(super) fn write(
        &mut self,
        purpose: Purpose,
        path: PathBuf,
        then: Option<Command>,
    ) -> Result<Option<Command>, String> {
        if purpose == Purpose::Save {
            self.save_level_as(&path)?;
            self.origin = Origin::File(path);
            self.remember_level();
            self.announce_written();
            return self.save(then);
        }
        let recording = self.state.play.as_mut().and_then(|play| play.recording()).ok_or("nothing is being played")?;
        self.host.write_replay(&recording, &path).map_err(|error| error.to_string())?;
        self.state.set_notice(format!("Saved {} ticks to {}", recording.len(), path.display()));
        Ok(None)
    }

    /// Writes the level to another file, which it belongs to from then on. If that fails, all stays as it was.
    fn save_level_as(&mut self, path: &Path) -> Done {
        let state = &mut self.state;
        let mut moved = state.document.moved_to(&state.base, path)?;
        let app = moved.adopt(moved.build(&state.base, moved.files.clone()).map_err(|error| error.to_string())?);
        self.written.clear();
        moved.save_level(&mut self.written)?;
        let (before, present) = (std::mem::replace(&mut state.document, moved).files, &state.document.files);
        if before.len() != present.len() || before.iter().zip(present).any(|(old, new)| !old.is_clone_of(new)) {
            state.history.keep_level_only(&before, present);
        }
        state.load_level_of(&app);
        Ok(())
    }

    pub(super) fn open_replay(&mut self, path: &Path) -> Done {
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
}
