//! The questions that stop everything else until they are answered.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use eframe::egui::{self, Align, Button, Id, Key, Label, Layout, Modal, RichText, ScrollArea, TextEdit, Ui};

use super::{
    command::{Command, Owner},
    theme,
};
use crate::editor::{keep::KeepPlan, recovery::AbandonedWork};

const WIDTH: f32 = 480.0;
/// A longer list is cut short, and says how much is missing.
const MAX_LINES: usize = 500;

/// What a file is being chosen for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Open,
    Save,
    OpenReplay,
    SaveReplay,
}

pub(crate) enum Question {
    /// Whether to save. It holds the names of the files that saving would write.
    Unsaved(Vec<String>),
    /// Whether to overwrite. It holds the names of the files that another program has changed.
    ChangedOnDisk(Vec<String>),
    Keep(KeepPlan),
    /// `any_level` is whether work on other levels is offered next, if this is discarded.
    Recover {
        work: Box<AbandonedWork>,
        any_level: bool,
    },
    Replace(Purpose, PathBuf),
    File(Purpose),
    Value(Owner),
    /// The name and the file of a new prefab: a variant of `base`, or else one of the selection. `files` has the index
    /// and the name of each file that it can go in.
    Prefab {
        base: Option<String>,
        files: Vec<(usize, String)>,
        file: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Answer {
    Yes,
    No,
    Cancel,
}

/// What a dialog says, and its buttons for yes and no.
struct DialogText {
    title: String,
    text: String,
    yes: Option<&'static str>,
    no: Option<&'static str>,
}

pub(crate) struct Dialog {
    pub question: Question,
    /// A path, or a value.
    pub text: String,
    /// What was wrong with the last answer.
    pub error_text: String,
    /// The command to run once the document has been saved or given up.
    pub then: Option<Command>,
    is_new: bool,
    /// A folder, and what is in it. Folders end in a separator.
    listing: Option<(PathBuf, Vec<String>)>,
}

impl Dialog {
    pub fn new(question: Question, text: String, then: Option<Command>) -> Self {
        Self { question, text, error_text: String::new(), then, is_new: true, listing: None }
    }

    fn dialog_text(&self) -> DialogText {
        let dialog_text =
            |title: &str, text: &str, yes, no| DialogText { title: title.into(), text: text.into(), yes, no };
        match &self.question {
            Question::Unsaved(names) => {
                let text = format!("There are unsaved changes to {}.", names.join(", "));
                dialog_text("Save changes?", &text, Some("Save"), Some("Don't save"))
            }
            Question::ChangedOnDisk(names) => {
                let text = format!("Another program has changed {} since it was read here.", names.join(", "));
                dialog_text("Changed on disk", &text, Some("Overwrite it"), Some("Load it, and drop my changes"))
            }
            Question::Keep(plan) => {
                let (is_leaving, can_keep) = (self.then.is_some(), !plan.changed_files.is_empty());
                let text = if can_keep { "Keeping changes these files. Saving then writes them." } else { "" };
                let no = if is_leaving { Some("Don't keep") } else { (!can_keep).then_some("OK") };
                let title =
                    if can_keep { "Keep what was done in play?" } else { "What was done in play cannot be kept" };
                dialog_text(title, text, can_keep.then_some("Keep"), no)
            }
            Question::Recover { work, .. } => {
                let text = format!("An editor ended with unsaved work on {}.", work.state.title());
                dialog_text("Recover unsaved work?", &text, Some("Recover"), Some("Discard"))
            }
            Question::Replace(_, path) => {
                dialog_text("Replace the file?", &format!("{} exists.", path.display()), Some("Replace"), None)
            }
            Question::File(Purpose::Open) => {
                dialog_text("Open a level", "A RON, LDtk or Tiled file.", Some("Open"), None)
            }
            Question::File(Purpose::Save) => dialog_text("Save the level as", "", Some("Save"), None),
            Question::File(Purpose::OpenReplay) => dialog_text("Open a replay", "", Some("Open"), None),
            Question::File(Purpose::SaveReplay) => dialog_text("Save a replay as", "", Some("Save"), None),
            Question::Prefab { base: None, .. } => {
                let text = "The selection moves into the prefab, and a copy of that takes its place.";
                dialog_text("Make a prefab", text, Some("Make"), None)
            }
            Question::Prefab { base: Some(base), .. } => {
                let text = format!("It follows {base} in all that you do not change.");
                dialog_text("Make a variant", &text, Some("Make"), None)
            }
            Question::Value(owner) => {
                dialog_text(owner.name(), "Its value, as a level file writes it.", Some("Apply"), None)
            }
        }
    }

    pub fn show(&mut self, egui: &egui::Context) -> Option<Answer> {
        let DialogText { title, text, yes, no } = self.dialog_text();
        let cancel = if matches!(self.question, Question::Recover { .. }) { "Not now" } else { "Cancel" };
        let modal = Modal::new(Id::unique("dialog")).show(egui, |ui| {
            ui.set_width(WIDTH);
            ui.heading(title);
            if !text.is_empty() {
                ui.add(Label::new(text).wrap());
            }
            ui.add_space(4.0);
            let entered = ui.input(|input| input.key_pressed(Key::Enter)) && !self.is_new;
            let accepted = entered && yes.is_some() && ui.memory(|it| it.focused().is_none());
            let confirmed = match &self.question {
                Question::File(_) => self.browser(ui, entered),
                Question::Value(_) => self.editor(ui),
                Question::Prefab { .. } => self.prefab_name(ui) && entered,
                Question::Unsaved(_) => accepted,
                Question::Keep(plan) => {
                    show_plan(ui, plan);
                    accepted
                }
                Question::Recover { work, .. } => {
                    show_abandoned_work(ui, work);
                    accepted
                }
                // Enter never overwrites anything.
                Question::ChangedOnDisk(_) | Question::Replace(..) => false,
            };
            if !self.error_text.is_empty() {
                ui.add(Label::new(RichText::new(&self.error_text).color(theme::FAULT).monospace()).wrap());
            }
            ui.add_space(6.0);
            let buttons = [(Some(cancel), Answer::Cancel), (no, Answer::No), (yes, Answer::Yes)];
            let row = |ui: &mut Ui| buttons.map(|(text, answer)| ui.button(text?).clicked().then_some(answer));
            let clicked = ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), row).inner).inner;
            clicked.into_iter().flatten().next().or(confirmed.then_some(Answer::Yes))
        });
        self.is_new = false;
        modal.inner.or(egui.input(|input| input.key_pressed(Key::Escape)).then_some(Answer::Cancel))
    }

    /// Says whether the name has the keyboard.
    fn prefab_name(&mut self, ui: &mut Ui) -> bool {
        let (id, is_choosing) = (Id::unique("prefab name"), egui::Popup::is_any_open(ui.ctx()));
        if !is_choosing && ui.memory(|memory| memory.focused().is_none()) {
            theme::focus(ui.ctx(), id, 0);
        }
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let name = TextEdit::singleline(&mut self.text).id(id).hint_text("Name").desired_width(f32::INFINITY);
        ui.add(name).accessible_name("Prefab's name");
        if let Question::Prefab { files, file, .. } = &mut self.question
            && let Some((_, name)) = files.iter().find(|(at, _)| at == file).filter(|_| files.len() > 1)
        {
            egui::ComboBox::from_label("File").selected_text(name).show_ui(ui, |ui| {
                for (at, name) in files.iter() {
                    ui.selectable_value(file, *at, name);
                }
            });
        }
        has_focus
    }

    fn editor(&mut self, ui: &mut Ui) -> bool {
        let confirmed = ui.input_mut(|input| input.consume_key(egui::Modifiers::COMMAND, Key::Enter));
        ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            let text = TextEdit::multiline(&mut self.text).code_editor().desired_rows(8).desired_width(f32::INFINITY);
            let response = ui.add(text).accessible_name("Value");
            if ui.memory(|memory| memory.focused().is_none()) {
                response.request_focus();
            }
        });
        confirmed
    }

    fn browser(&mut self, ui: &mut Ui, entered: bool) -> bool {
        let id = Id::unique("path");
        if !ui.memory(|memory| memory.has_focus(id)) {
            self.select_name(ui, id);
        }
        ui.add(TextEdit::singleline(&mut self.text).id(id).desired_width(f32::INFINITY))
            .accessible_name("Path")
            .request_focus();
        let folder = PathBuf::from(&self.text[..self.name_start()]);
        let listing = self.listing.take().filter(|(listed, _)| *listed == folder);
        let (_, names) = &*self.listing.insert(listing.unwrap_or_else(|| (folder.clone(), list(&folder))));
        let (mut chosen, mut confirmed) = (None, entered);
        ScrollArea::vertical().max_height(220.0).min_scrolled_height(220.0).auto_shrink(false).show_rows(
            ui,
            theme::ROW,
            names.len(),
            |ui, range| {
                for name in &names[range] {
                    let button = Button::selectable(folder.join(name) == Path::new(&self.text), name).truncate();
                    let response = ui.add(button);
                    confirmed |= response.double_clicked() && !name.ends_with(MAIN_SEPARATOR);
                    if response.clicked() {
                        chosen = Some(folder.join(name));
                    }
                }
            },
        );
        let is_folder = Path::new(&self.text).is_dir();
        if let Some(path) = chosen.or_else(|| (entered && is_folder).then(|| self.text.clone().into())) {
            let path = if path.is_dir() { path.canonicalize().unwrap_or(path).join("") } else { path };
            self.text = path.to_string_lossy().into();
            self.select_name(ui, id);
        }
        confirmed && !is_folder
    }

    fn name_start(&self) -> usize {
        self.text.rfind(std::path::is_separator).map_or(0, |at| at + 1)
    }

    /// Selects the file's name in the path, so that typing replaces the name and keeps its folder.
    fn select_name(&self, ui: &Ui, id: Id) {
        theme::focus(ui.ctx(), id, self.text[..self.name_start()].chars().count());
    }
}

fn show_plan(ui: &mut Ui, plan: &KeepPlan) {
    let most = ui.ctx().content_rect().height() * 0.6;
    ScrollArea::vertical().max_height(most).min_scrolled_height(most).auto_shrink([false, true]).show(ui, |ui| {
        for (file, lines) in &plan.changed_files {
            show_lines(ui, RichText::new(file).color(theme::TUNED), lines);
        }
        if !plan.refusals.is_empty() {
            show_lines(ui, RichText::new("Not kept").color(theme::FAULT), &plan.refusals);
        }
    });
}

fn show_abandoned_work(ui: &mut Ui, work: &AbandonedWork) {
    let files = work.state.drafts.iter().map(|draft| match &draft.source {
        Some(path) => format!("Changes to {}", path.display()),
        None => "Changes to the level".into(),
    });
    let tunings = work.state.has_tunings().then(|| "Values that were tuned in play".into());
    show_lines(ui, RichText::new("It holds").color(theme::TUNED), &files.chain(tunings).collect::<Vec<_>>());
}

fn show_lines(ui: &mut Ui, heading: RichText, lines: &[String]) {
    let id = ui.label(heading).id;
    ui.indent(id, |ui| {
        for line in lines.iter().take(MAX_LINES) {
            // A loader's message goes on to quote the file.
            ui.add(Label::new(line.lines().next().unwrap_or_default()).wrap());
        }
        if lines.len() > MAX_LINES {
            ui.weak(format!("and {} more", lines.len() - MAX_LINES));
        }
    });
}

fn list(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let named = entries.map(|entry| (!entry.path().is_dir(), entry.file_name().to_string_lossy().into_owned()));
    let mut all: Vec<_> = named.filter(|(_, name)| !name.starts_with('.')).chain([(false, "..".into())]).collect();
    all.sort();
    all.into_iter().map(|(is_file, name)| if is_file { name } else { format!("{name}{MAIN_SEPARATOR}") }).collect()
}
