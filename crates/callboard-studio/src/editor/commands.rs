//! Carries out commands.

use callboard_2d::Vec2;
use eframe::egui;

use super::{
    Done, Editor, Exit,
    keep::KeepPlan,
    origin::Origin,
    play::{Script, StartPoint},
    ui::{
        command::Command,
        dialog::{Dialog, Purpose, Question},
        dock::Tab,
    },
};

impl Editor {
    pub(super) fn execute(&mut self, command: Command, egui: &egui::Context) {
        self.state.set_mouse_down(false);
        let leaves = matches!(command, Command::New | Command::OpenLevel(_) | Command::OpenFile(_) | Command::Quit);
        if command.needs_level() && command.is_possible(&self.state) {
            let outcome = self.state.close_prefabs();
            self.scene.follow_prefab(&self.state);
            if !self.state.report(outcome) {
                return;
            }
        }
        if leaves {
            self.run_closing_command(command, egui);
        } else if command.is_possible(&self.state) {
            self.run_command(command, egui);
        }
    }

    /// Carries out a command that closes the level, once the user has said what becomes of tunings and edits.
    fn run_closing_command(&mut self, command: Command, egui: &egui::Context) {
        let plan = self.state.pending().next().map(|_| self.state.plan(self.state.pending()));
        if let Some(plan) = plan.filter(|plan| !plan.is_empty()) {
            self.dialog = Some(Dialog::new(Question::Keep(plan), String::new(), Some(command)));
        } else if let Some(command) = self.ask_to_save(command) {
            self.run_command(command, egui);
        }
    }

    /// Returns the command if there is nothing to save, and otherwise passes it to the dialog that it opens.
    pub(super) fn ask_to_save(&mut self, command: Command) -> Option<Command> {
        if !self.state.document.is_dirty() {
            return Some(command);
        }
        let question = Question::Unsaved(self.state.document.unsaved_names());
        self.dialog = Some(Dialog::new(question, String::new(), Some(command)));
        None
    }

    fn keep(&mut self, plan: KeepPlan) -> Done {
        if !plan.needs_review {
            return self.state.keep(&plan);
        }
        self.dialog = Some(Dialog::new(Question::Keep(plan), String::new(), None));
        Ok(())
    }

    /// Runs a command without asking about unsaved changes, and shows its error if it fails.
    pub(super) fn run_command(&mut self, command: Command, egui: &egui::Context) {
        let outcome = self.try_command(command, egui);
        self.state.report(outcome);
    }

    fn try_command(&mut self, command: Command, egui: &egui::Context) -> Done {
        let state = &mut self.state;
        match command {
            Command::New => self.open_level(Origin::New)?,
            Command::OpenLevel(level) => match self.is_imported(&level) {
                true => self.show_imported_level(level)?,
                false => self.open_level(Origin::Level(level))?,
            },
            Command::OpenFile(path) => self.open_level(Origin::File(path))?,
            Command::Open => self.choose_file(Purpose::Open, None),
            Command::Save => _ = self.save(None)?,
            Command::SaveAs => self.choose_file(Purpose::Save, None),
            Command::OpenReplay => self.choose_file(Purpose::OpenReplay, None),
            Command::SaveReplay => self.choose_file(Purpose::SaveReplay, None),
            Command::Quit => {
                self.exit = Some(Exit::Closed);
                self.discard_backup()?;
            }
            Command::Undo | Command::Redo => state.undo(command == Command::Redo)?,
            Command::Keep => {
                let plan = state.plan(state.past_tunings.tunings.iter().chain(state.unkept_tunings()));
                self.keep(plan)?;
            }
            Command::KeepController(node, name) => {
                let plan = state.plan(state.unkept_tunings_of(node, name).into_iter());
                self.keep(plan)?;
            }
            Command::DiscardTuned => {
                state.discard_past_tunings();
                state.set_notice("");
            }
            Command::AsText(owner, text, error_text) => {
                self.dialog.insert(Dialog::new(Question::Value(owner), text, None)).error_text = error_text;
            }
            Command::Rebuild => self.rebuild()?,
            Command::ResetLayout => self.reset_layout(),
            command => {
                if !self.run_edit_command(&command, egui)? {
                    self.run_play_command(&command)?;
                }
            }
        }
        Ok(())
    }

    fn run_play_command(&mut self, command: &Command) -> Done {
        let state = &mut self.state;
        match (command, state.play.as_deref_mut()) {
            (Command::Stop | Command::TogglePlay, Some(_)) => self.stop(),
            (Command::Rerun, Some(play)) => {
                let (script, selection) = (play.script()?, state.selection.clone());
                let earlier = state.past_tunings.tunings.len();
                self.stop();
                self.start(Some(script))?;
                // The last play's tunings are in the new one's timeline.
                self.state.past_tunings.tunings.truncate(earlier);
                self.state.selection = selection;
            }
            (&Command::PlayFrom(position), _) => {
                self.stop();
                self.start_from(None, Some(position.unwrap_or(self.scene.pointer.unwrap_or(self.scene.center))))?;
            }
            (Command::Play, Some(play)) => {
                play.paused = false;
                state.set_notice("");
            }
            (Command::Pause, Some(play)) => play.paused = !play.paused,
            (Command::StepBack, Some(play)) => play.seek(play.playhead().saturating_sub(1)),
            (Command::Step, Some(play)) if play.is_seeking() => play.seek(play.playhead() + 1),
            (Command::Step, Some(play)) => {
                play.paused = true;
                let halt = play.step(&state.breakpoints, state.watch_options);
                state.set_notice("");
                state.halt(halt);
            }
            (Command::Play | Command::TogglePlay | Command::Step, None) => {
                self.start(None)?;
                if let Some(play) = &mut self.state.play {
                    play.paused = *command == Command::Step;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn start(&mut self, script: Option<Script>) -> Done {
        let position = script.as_ref().and_then(|script| script.start_point);
        self.start_from(script, position)
    }

    fn start_from(&mut self, script: Option<Script>, position: Option<Vec2>) -> Done {
        self.state.watch_options.trace = self.host.is_tracing();
        let from = position.map(|position| StartPoint::new(position, &self.state.loaded_level.world, &self.game));
        let remark = from.as_ref().map(StartPoint::remark).unwrap_or_default();
        self.state.start(script, from)?;
        self.state.set_notice(remark);
        self.show_game();
        Ok(())
    }

    pub(super) fn show_game(&mut self) {
        (self.scene.as_game, self.dock.palette.armed) = (true, None);
        if self.dock.tab == Tab::Prefabs {
            self.dock.tab = Tab::Machines;
        }
    }

    pub(super) fn stop(&mut self) {
        if self.state.play.is_some() {
            let trace = self.state.stop();
            self.host.trace(&trace);
            self.scene.as_game = false;
            if self.dock.tab == Tab::Machines {
                self.dock.tab = Tab::Prefabs;
            }
        }
    }
}
