//! What the menus, the buttons and the shortcuts ask for.

use std::path::PathBuf;

use callboard_2d::{Vec2, vec2};
use callboard_core::Actor;
use eframe::egui::{Button, Event, InputState, Key, KeyboardShortcut, Modifiers, Ui};

use crate::editor::{desk::Desk, tuning::Status};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    New,
    Open,
    OpenLevel(String),
    OpenFile(PathBuf),
    Save,
    SaveAs,
    OpenReplay,
    SaveReplay,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    /// With the clipboard's text, or else with what was last copied here.
    Paste(Option<String>),
    Duplicate,
    Delete,
    SelectAll,
    Rename,
    Find,
    Frame,
    /// In steps of the grid.
    Nudge(Vec2),
    TogglePlay,
    Play,
    Pause,
    Stop,
    Step,
    StepBack,
    Keep,
    /// Keeps the tuned fields of one controller of a node.
    KeepController(Actor, &'static str),
    /// Gives up the tunings of the plays that have ended.
    DiscardTuned,
    Rerun,
    Rebuild,
    /// Asks for a controller's value as RON, starting from this text and this complaint about it.
    AsText(Owner, String, String),
}

/// What a value belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Controller(Actor, &'static str),
    Resource(&'static str),
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);

/// A menu shows a command's first. Those that also work while typing or playing come with `true`.
const SHORTCUTS: [(Command, Modifiers, Key, bool); 33] = [
    (Command::New, CTRL, Key::N, true),
    (Command::Open, CTRL, Key::O, true),
    (Command::Save, CTRL, Key::S, true),
    (Command::SaveAs, CTRL_SHIFT, Key::S, true),
    (Command::Quit, CTRL, Key::Q, true),
    (Command::Undo, CTRL, Key::Z, false),
    (Command::Redo, CTRL_SHIFT, Key::Z, false),
    (Command::Redo, CTRL, Key::Y, false),
    (Command::Cut, CTRL, Key::X, false),
    (Command::Copy, CTRL, Key::C, false),
    (Command::Paste(None), CTRL, Key::V, false),
    (Command::Duplicate, CTRL, Key::D, false),
    (Command::Delete, PLAIN, Key::Delete, false),
    (Command::Delete, PLAIN, Key::Backspace, false),
    (Command::SelectAll, CTRL, Key::A, false),
    (Command::Rename, PLAIN, Key::F2, false),
    (Command::Find, CTRL, Key::F, true),
    (Command::Frame, PLAIN, Key::F, false),
    (Command::Nudge(vec2(-1.0, 0.0)), PLAIN, Key::ArrowLeft, false),
    (Command::Nudge(vec2(1.0, 0.0)), PLAIN, Key::ArrowRight, false),
    (Command::Nudge(vec2(0.0, -1.0)), PLAIN, Key::ArrowUp, false),
    (Command::Nudge(vec2(0.0, 1.0)), PLAIN, Key::ArrowDown, false),
    (Command::Play, PLAIN, Key::F5, true),
    (Command::TogglePlay, CTRL, Key::P, true),
    (Command::Pause, PLAIN, Key::F7, true),
    (Command::Pause, CTRL_SHIFT, Key::P, true),
    (Command::Stop, PLAIN, Key::F8, true),
    (Command::Stop, SHIFT, Key::F5, true),
    (Command::Step, PLAIN, Key::F10, true),
    (Command::StepBack, SHIFT, Key::F10, true),
    (Command::Keep, CTRL, Key::K, true),
    (Command::Rerun, CTRL, Key::R, true),
    (Command::Rebuild, CTRL, Key::B, true),
];

impl Command {
    /// Takes the shortcuts out of this frame's input. While `busy`, most keys belong to a text box or the game.
    /// So does a chord that `is_bound` by the game.
    pub fn from_keys(input: &mut InputState, busy: bool, is_bound: impl Fn(Key, Modifiers) -> bool) -> Vec<Self> {
        let mut commands = Vec::new();
        input.events.retain(|event| {
            let command = match event {
                Event::Key { key, modifiers, .. } if is_bound(*key, *modifiers) => None,
                Event::Key { key, modifiers, pressed: true, .. } => (SHORTCUTS.into_iter())
                    .find(|it| it.2 == *key && modifiers.matches_exact(it.1) && (it.3 || !busy))
                    .map(|it| it.0),
                Event::Cut if !busy => Some(Self::Cut),
                Event::Copy if !busy => Some(Self::Copy),
                Event::Paste(text) if !busy => Some(Self::Paste(Some(text.clone()))),
                _ => None,
            };
            command.map(|command| commands.push(command)).is_none()
        });
        commands
    }

    pub fn shortcut(&self, ui: &Ui) -> String {
        let found = SHORTCUTS.into_iter().find(|it| it.0 == *self);
        found
            .map(|(_, modifiers, key, _)| ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)))
            .unwrap_or_default()
    }

    pub fn is_possible(&self, desk: &Desk) -> bool {
        let (editing, selected) = (desk.play.is_none(), !desk.selection.is_empty());
        let is_live = desk.play.as_ref().is_some_and(|play| play.timeline().is_some());
        match self {
            Self::SaveAs => desk.document.read_only.is_none(),
            Self::Undo => editing && !desk.history.undos.is_empty(),
            Self::Redo => editing && !desk.history.redos.is_empty(),
            Self::Cut | Self::Copy | Self::Duplicate => editing && selected,
            Self::Paste(_) => editing,
            Self::Delete | Self::Rename | Self::Nudge(_) => selected,
            Self::Pause | Self::Stop | Self::StepBack | Self::SaveReplay => !editing,
            Self::Keep => !desk.leftovers.tunings.is_empty() || desk.unkept().any(|it| it.status == Status::Pending),
            Self::DiscardTuned => !desk.leftovers.tunings.is_empty(),
            Self::Rerun => is_live,
            _ => true,
        }
    }

    /// Shows it in a menu.
    pub fn item(self, ui: &mut Ui, text: &str, desk: &Desk, commands: &mut Vec<Self>) {
        let button = Button::new(text).shortcut_text(self.shortcut(ui));
        if ui.add_enabled(self.is_possible(desk), button).accessible_name(text).clicked() {
            commands.push(self);
        }
    }
}

/// The part of the Edit menu that a right click on an actor shows too.
pub(crate) fn actor_menu(ui: &mut Ui, desk: &Desk, commands: &mut Vec<Command>) {
    let items = [
        (Command::Cut, "Cut"),
        (Command::Copy, "Copy"),
        (Command::Paste(None), "Paste"),
        (Command::Duplicate, "Duplicate"),
        (Command::Delete, "Delete"),
        (Command::Rename, "Rename"),
        (Command::Frame, "Frame in the scene"),
    ];
    items.into_iter().for_each(|(command, text)| command.item(ui, text, desk, commands));
}
