//! Carries out commands.

use callboard_2d::Vec2;
use callboard_core::Inspect;
use eframe::egui;

use super::{
    Editor, Exit,
    change::Change,
    document::Node,
    files::Origin,
    keep::Plan,
    play::Script,
    rebuild::Build,
    ui::{
        command::Command,
        dialog::{Dialog, Purpose, Question},
        dock::Tab,
        inspector, outliner, viewport,
    },
};

type Done = Result<(), String>;

impl Editor {
    pub(super) fn execute(&mut self, command: Command, egui: &egui::Context) {
        self.desk.set_held(false);
        let leaves = matches!(command, Command::New | Command::OpenLevel(_) | Command::OpenFile(_) | Command::Quit);
        if leaves {
            self.leave(command, egui);
        } else if command.is_possible(&self.desk) {
            self.carry_out(command, egui);
        }
    }

    /// Carries out a command that closes the level, once the user has said what becomes of tunings and edits.
    fn leave(&mut self, command: Command, egui: &egui::Context) {
        let plan = self.desk.pending().next().map(|_| self.desk.plan(self.desk.pending()));
        if let Some(plan) = plan.filter(|plan| !plan.is_empty()) {
            self.dialog = Some(Dialog::new(Question::Keep(plan), String::new(), Some(command)));
        } else if let Some(command) = self.ask_to_save(command) {
            self.carry_out(command, egui);
        }
    }

    /// It gives the command back if there is nothing to save, and otherwise passes it to the dialog that it opens.
    pub(super) fn ask_to_save(&mut self, command: Command) -> Option<Command> {
        if !self.desk.document.is_dirty() {
            return Some(command);
        }
        let question = Question::Unsaved(self.desk.document.unsaved_names());
        self.dialog = Some(Dialog::new(question, String::new(), Some(command)));
        None
    }

    fn keep(&mut self, plan: Plan) -> Done {
        if !plan.needs_review {
            return self.desk.keep(&plan);
        }
        self.dialog = Some(Dialog::new(Question::Keep(plan), String::new(), None));
        Ok(())
    }

    /// It asks nothing about unsaved changes.
    pub(super) fn carry_out(&mut self, command: Command, egui: &egui::Context) {
        let outcome = self.try_to(command, egui);
        self.desk.report(outcome);
    }

    fn try_to(&mut self, command: Command, egui: &egui::Context) -> Done {
        let desk = &mut self.desk;
        match command {
            Command::New => self.open_level(Origin::New)?,
            Command::OpenLevel(level) => match self.is_imported(&level) {
                true => self.turn_to(level)?,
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
            Command::Undo | Command::Redo => desk.undo(command == Command::Redo)?,
            Command::Copy => self.copy(egui)?,
            Command::Cut => self.copy(egui).and_then(|()| self.try_to(Command::Delete, egui))?,
            Command::Paste(text) => {
                let nodes = Node::read_list(text.as_ref().unwrap_or(&self.copied))?;
                desk.edit("paste".into(), |author| author.paste(nodes))?;
            }
            Command::Duplicate => {
                let (nodes, offset) = (desk.topmost(), Vec2::X * self.scene.step() * 2.0);
                desk.edit("duplicate".into(), |author| author.duplicate(&nodes, offset))?;
            }
            Command::Delete => desk.try_change(&desk.topmost().into_iter().map(Change::Destroy).collect::<Vec<_>>())?,
            Command::SelectAll => {
                desk.selection = desk.world().actors::<()>().filter(|&it| desk.world().parent(it).is_none()).collect();
                desk.selection.sort_unstable();
            }
            Command::Rename => desk.primary().into_iter().for_each(|node| focus(egui, inspector::name_id(node))),
            Command::Find => focus(egui, outliner::search_id()),
            Command::Frame => (self.scene.wants_framing, self.scene.as_game) = (true, false),
            Command::Nudge(way) => {
                let goals = viewport::positions(desk).map(|(node, at)| (node, at + way * self.scene.step()));
                desk.try_change(&viewport::moves(desk, goals))?;
            }
            Command::Keep => {
                let plan = desk.plan(desk.leftovers.tunings.iter().chain(desk.unkept()));
                self.keep(plan)?;
            }
            Command::KeepController(node, name) => {
                let plan = desk.plan(desk.unkept_of(node, name).into_iter());
                self.keep(plan)?;
            }
            Command::DiscardTuned => {
                desk.discard_leftovers();
                desk.say("");
            }
            Command::AsText(owner, text, complaint) => {
                self.dialog.insert(Dialog::new(Question::Value(owner), text, None)).complaint = complaint;
            }
            Command::Rebuild => self.rebuild()?,
            command => self.transport(&command)?,
        }
        Ok(())
    }

    fn transport(&mut self, command: &Command) -> Done {
        let desk = &mut self.desk;
        match (command, &mut desk.play) {
            (Command::Stop | Command::TogglePlay, Some(_)) => self.stop(),
            (Command::Rerun, Some(play)) => {
                let (script, selection) = (play.script()?, desk.selection.clone());
                let earlier = desk.leftovers.tunings.len();
                self.stop();
                self.start(Some(script))?;
                // The last play's tunings are in the new one's timeline.
                self.desk.leftovers.tunings.truncate(earlier);
                self.desk.selection = selection;
            }
            (Command::Play, Some(play)) => {
                play.paused = false;
                desk.say("");
            }
            (Command::Pause, Some(play)) => play.paused = !play.paused,
            (Command::StepBack, Some(play)) => play.seek(play.playhead().saturating_sub(1)),
            (Command::Step, Some(play)) if play.is_seeking() => play.seek(play.playhead() + 1),
            (Command::Step, Some(play)) => {
                play.paused = true;
                let halt = play.step(&desk.breakpoints, desk.interest);
                desk.say("");
                desk.halt(halt);
            }
            (Command::Play | Command::TogglePlay | Command::Step, None) => {
                self.start(None)?;
                self.desk.play.iter_mut().for_each(|play| play.paused = *command == Command::Step);
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn start(&mut self, script: Option<Script>) -> Done {
        self.desk.interest.trace = self.host.is_tracing();
        self.desk.start(script)?;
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
        if self.desk.play.is_some() {
            let trace = self.desk.stop();
            self.host.trace(&trace);
            self.scene.as_game = false;
            if self.dock.tab == Tab::Machines {
                self.dock.tab = Tab::Prefabs;
            }
        }
    }

    /// The clipboard gets the placements as a level file has them.
    fn copy(&mut self, egui: &egui::Context) -> Done {
        let mut author = self.desk.author();
        let nodes = self.desk.topmost().into_iter().map(|node| author.lift(node));
        self.copied = Node::write_list(&nodes.collect::<Result<Vec<_>, _>>()?);
        egui.copy_text(self.copied.clone());
        Ok(())
    }

    fn rebuild(&mut self) -> Done {
        self.dock.tab = Tab::Build;
        if !self.build.as_ref().is_some_and(Build::is_running) {
            let command = self.host.build_command().ok_or("this program does not know how to build itself")?;
            let program = command.get_program().display().to_string();
            self.build = Some(Build::start(command).map_err(|error| format!("cannot run {program}: {error}"))?);
            self.desk.play.iter_mut().for_each(|play| play.paused = true);
            self.desk.say("Building…");
        }
        Ok(())
    }
}

/// Gives a text box the keyboard, with all of its text selected.
fn focus(egui: &egui::Context, id: egui::Id) {
    let mut state = egui::TextEdit::load_state(egui, id).unwrap_or_default();
    let [start, end] = [0, usize::MAX / 2].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    egui::TextEdit::store_state(egui, id, state);
    egui.memory_mut(|memory| memory.request_focus(id));
}
