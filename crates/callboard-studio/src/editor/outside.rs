//! Notices what happens outside the editor: changes to files, the end of a build, and a request to close.

use callboard_core::App;
use eframe::egui::{self, ViewportCommand};

use super::{
    Done, Editor,
    ui::{
        command::Command,
        dialog::{Dialog, Question},
    },
};

impl Editor {
    /// Takes in the files that have changed on disk. No undoing goes back before that.
    pub(super) fn reread(&mut self, discard: bool) -> Done {
        let state = &mut self.state;
        let before = state.document.files.clone();
        // A file that has come or gone changes what is unsaved.
        state.revision += 1;
        let reloaded = state.document.reread(&state.base, discard).map_err(|error| format!("not reloaded: {error}"))?;
        if let Some((app, files)) = reloaded {
            state.load_level_of(&app);
            state.history.forget(&files, &before, &state.document.files, discard);
            state.past_tunings.are_old = true;
            let names: Vec<_> = files.iter().map(|&at| state.document.name_of(at)).collect();
            state.set_notice(format!("Reloaded from disk: {}", names.join(", ")));
        }
        match &state.document.conflicts()[..] {
            [] if state.document.has_lost_its_file() => {
                Err(format!("{} is no longer on disk. Saving writes it again.", state.document.name_of(0)))
            }
            [] => Ok(()),
            [name] => Err(format!("{name} has changed on disk. Saving will ask which to keep.")),
            names => Err(format!("{} have changed on disk. Saving will ask which to keep.", names.join(", "))),
        }
    }

    fn replace_content(&mut self, app: App) -> Done {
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
        let (now, closing) = egui.input(|input| (input.time, input.viewport().close_requested()));
        if (closing | std::mem::take(&mut self.wants_to_quit) || self.host.is_interrupted()) && self.exit.is_none() {
            egui.send_viewport_cmd(ViewportCommand::CancelClose);
            match &mut self.dialog {
                Some(Dialog { question: Question::Value(_), error_text, .. }) => {
                    *error_text = "Apply or cancel this before you close the editor.".into();
                }
                _ => commands.push(Command::Quit),
            }
        }
        if now >= self.next_poll {
            self.next_poll = now + super::POLL_INTERVAL.as_secs_f64();
            self.poll_files(egui);
        }
    }

    /// Looks for files that have changed, and at a build that is running.
    pub(super) fn poll_files(&mut self, egui: &egui::Context) {
        // Loading the level would end a drag, whose edit is only made in the frame after the button is let go.
        if self.state.is_mouse_down() || egui.input(|input| input.pointer.any_down()) {
            return;
        }
        self.store_layout();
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
