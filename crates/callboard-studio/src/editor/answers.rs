//! Acts on the answers to dialogs.

use std::path::PathBuf;

use eframe::egui;

use super::{
    Editor,
    authoring::NewPrefab,
    change::Ron,
    ui::{
        command::Command,
        dialog::{Answer, Dialog, Purpose, Question},
    },
};

impl Editor {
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
            // The answer is not about a file that has changed while the question stood.
            (Question::ChangedOnDisk(names), _)
                if self.state.document.conflicts().iter().any(|it| !names.contains(it)) =>
            {
                return self.save(then);
            }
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
                // With its own extension, it can be found by the game and cannot replace a file of another kind.
                let extension = if *purpose == Purpose::Save { "ron" } else { "replay" };
                let has_it = path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
                let path = if has_it { path } else { path.with_added_extension(extension) };
                if !path.exists() {
                    return self.write(*purpose, path, then);
                }
                self.dialog = Some(Dialog::new(Question::Replace(*purpose, path), String::new(), then));
            }
            (Question::Replace(purpose, path), _) => return self.write(*purpose, path.clone(), then),
        }
        Ok(None)
    }
}
