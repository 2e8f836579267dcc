//! What the menus, the buttons and the shortcuts ask for.

use std::path::PathBuf;

use callboard_2d::{Vec2, vec2};
use callboard_core::Actor;
use eframe::egui::{Button, Event, InputState, Key, KeyboardShortcut, Modifiers, Ui};

use super::handles::Tool;
use crate::editor::{arrange::Arrangement, flags::Flag, state::EditorState, tuning::Status};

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
    /// Asks the system for the clipboard's text, which comes as `PasteText`.
    Paste(PasteAt),
    PasteText(String),
    Duplicate,
    Delete,
    SelectAll,
    Rename,
    Find,
    Frame,
    /// Moves the selection by this many steps of the grid.
    Nudge(Vec2),
    Arrange(Arrangement),
    UseTool(Tool),
    /// Puts the selection below a new actor.
    Group,
    SetPart(bool),
    /// Gives the selection a flag, or takes it away if all of the selection has it.
    Toggle(Flag),
    /// Takes a flag from everything.
    Clear(Flag),
    /// Asks for a name, and moves the selection into a prefab of that name.
    MakePrefab,
    /// Asks for a name, and makes a variant of this prefab or else of the selected actor's.
    MakeVariant(Option<String>),
    /// Shows this prefab alone, or else the one that the selected node comes from.
    OpenPrefab(Option<String>),
    /// Goes back to where the open prefab was opened from.
    LeavePrefab,
    Unpack,
    SelectCopies(String),
    DeletePrefab(String),
    ResetLayout,
    TogglePlay,
    Play,
    /// Plays with the player's actor at this position, or else at the pointer.
    PlayFrom(Option<Vec2>),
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
    /// Asks for a controller's value as RON, starting from this text and this error about it.
    AsText(Owner, String, String),
}

/// Where pasted actors go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PasteAt {
    /// At the pointer if that is in the scene, and otherwise where they can be seen.
    Sight,
    Position(Vec2),
    /// Where they were copied from.
    Origin,
}

/// What a value belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    /// A controller of one or more nodes. The first node's value is the one that is shown.
    Controller(Vec<Actor>, &'static str),
    Resource(&'static str),
}

struct Shortcut {
    command: Command,
    modifiers: Modifiers,
    key: Key,
    /// Whether it also works while typing or playing.
    works_when_busy: bool,
}

impl Shortcut {
    const fn always(command: Command, modifiers: Modifiers, key: Key) -> Self {
        Self { command, modifiers, key, works_when_busy: true }
    }

    const fn when_idle(command: Command, modifiers: Modifiers, key: Key) -> Self {
        Self { command, modifiers, key, works_when_busy: false }
    }
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);

/// A menu shows the first shortcut of each command.
static SHORTCUTS: &[Shortcut] = &[
    Shortcut::always(Command::New, CTRL, Key::N),
    Shortcut::always(Command::Open, CTRL, Key::O),
    Shortcut::always(Command::Save, CTRL, Key::S),
    Shortcut::always(Command::SaveAs, CTRL_SHIFT, Key::S),
    Shortcut::always(Command::Quit, CTRL, Key::Q),
    Shortcut::when_idle(Command::Undo, CTRL, Key::Z),
    Shortcut::when_idle(Command::Redo, CTRL_SHIFT, Key::Z),
    Shortcut::when_idle(Command::Redo, CTRL, Key::Y),
    Shortcut::when_idle(Command::Cut, CTRL, Key::X),
    Shortcut::when_idle(Command::Copy, CTRL, Key::C),
    Shortcut::when_idle(Command::Paste(PasteAt::Sight), CTRL, Key::V),
    Shortcut::when_idle(Command::Paste(PasteAt::Origin), CTRL_SHIFT, Key::V),
    Shortcut::when_idle(Command::Group, CTRL, Key::G),
    Shortcut::when_idle(Command::MakePrefab, CTRL_SHIFT, Key::G),
    Shortcut::when_idle(Command::OpenPrefab(None), PLAIN, Key::P),
    Shortcut::when_idle(Command::LeavePrefab, SHIFT, Key::P),
    Shortcut::when_idle(Command::Toggle(Flag::Hidden), PLAIN, Key::H),
    Shortcut::when_idle(Command::Clear(Flag::Hidden), SHIFT, Key::H),
    Shortcut::when_idle(Command::Toggle(Flag::Locked), PLAIN, Key::L),
    Shortcut::when_idle(Command::Clear(Flag::Locked), SHIFT, Key::L),
    Shortcut::when_idle(Command::UseTool(Tool::Move), PLAIN, Key::W),
    Shortcut::when_idle(Command::UseTool(Tool::Rotate), PLAIN, Key::E),
    Shortcut::when_idle(Command::UseTool(Tool::Scale), PLAIN, Key::R),
    Shortcut::when_idle(Command::UseTool(Tool::Resize), PLAIN, Key::T),
    Shortcut::when_idle(Command::UseTool(Tool::Collider), PLAIN, Key::Y),
    Shortcut::when_idle(Command::Duplicate, CTRL, Key::D),
    Shortcut::when_idle(Command::Delete, PLAIN, Key::Delete),
    Shortcut::when_idle(Command::Delete, PLAIN, Key::Backspace),
    Shortcut::when_idle(Command::SelectAll, CTRL, Key::A),
    Shortcut::when_idle(Command::Rename, PLAIN, Key::F2),
    Shortcut::always(Command::Find, CTRL, Key::F),
    Shortcut::when_idle(Command::Frame, PLAIN, Key::F),
    Shortcut::when_idle(Command::Nudge(vec2(-1.0, 0.0)), PLAIN, Key::ArrowLeft),
    Shortcut::when_idle(Command::Nudge(vec2(1.0, 0.0)), PLAIN, Key::ArrowRight),
    Shortcut::when_idle(Command::Nudge(vec2(0.0, -1.0)), PLAIN, Key::ArrowUp),
    Shortcut::when_idle(Command::Nudge(vec2(0.0, 1.0)), PLAIN, Key::ArrowDown),
    Shortcut::always(Command::Play, PLAIN, Key::F5),
    Shortcut::always(Command::PlayFrom(None), CTRL, Key::F5),
    Shortcut::always(Command::TogglePlay, CTRL, Key::P),
    Shortcut::always(Command::Pause, PLAIN, Key::F7),
    Shortcut::always(Command::Pause, CTRL_SHIFT, Key::P),
    Shortcut::always(Command::Stop, PLAIN, Key::F8),
    Shortcut::always(Command::Stop, SHIFT, Key::F5),
    Shortcut::always(Command::Step, PLAIN, Key::F10),
    Shortcut::always(Command::StepBack, SHIFT, Key::F10),
    Shortcut::always(Command::Keep, CTRL, Key::K),
    Shortcut::always(Command::Rerun, CTRL, Key::R),
    Shortcut::always(Command::Rebuild, CTRL, Key::B),
];

impl Command {
    /// Takes the shortcuts out of this frame's input. While `busy`, most keys belong to a text box or the game.
    /// So does a chord that `is_bound` by the game.
    pub fn from_keys(input: &mut InputState, busy: bool, is_bound: impl Fn(Key, Modifiers) -> bool) -> Vec<Self> {
        let mut commands = Vec::new();
        input.events.retain(|event| {
            let command = match event {
                Event::Key { key, modifiers, .. } if is_bound(*key, *modifiers) => None,
                Event::Key { key, modifiers, pressed: true, .. } => (SHORTCUTS.iter())
                    .find(|it| it.key == *key && modifiers.matches_exact(it.modifiers) && (it.works_when_busy || !busy))
                    .map(|it| it.command.clone()),
                Event::Cut if !busy => Some(Self::Cut),
                Event::Copy if !busy => Some(Self::Copy),
                Event::Paste(text) if !busy => Some(Self::PasteText(text.clone())),
                _ => None,
            };
            let Some(command) = command else { return true };
            commands.push(command);
            false
        });
        commands
    }

    pub fn shortcut(&self, ui: &Ui) -> String {
        let plain = if let Self::Paste(PasteAt::Position(_)) = self { &Self::Paste(PasteAt::Sight) } else { self };
        let found = SHORTCUTS.iter().find(|it| it.command == *plain);
        found
            .map(|&Shortcut { modifiers, key, .. }| ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)))
            .unwrap_or_default()
    }

    pub fn is_possible(&self, state: &EditorState) -> bool {
        let (editing, selected) = (state.play.is_none(), !state.selection.is_empty());
        let is_live = state.play.as_ref().is_some_and(|play| play.timeline().is_some());
        match self {
            Self::SaveAs => state.document.read_only.is_none(),
            Self::Undo => editing && !state.history.undos.is_empty(),
            Self::Redo => editing && !state.history.redos.is_empty(),
            Self::Cut | Self::Copy | Self::Duplicate | Self::Group | Self::MakePrefab | Self::SetPart(_) => {
                editing && selected
            }
            Self::Paste(_) | Self::PasteText(_) | Self::MakeVariant(Some(_)) => editing,
            Self::Delete | Self::Nudge(_) | Self::Toggle(_) => selected,
            Self::Rename => state.selection.len() == 1,
            Self::Arrange(Arrangement::Align(..)) => state.selection.len() > 1,
            Self::Arrange(Arrangement::Distribute(_)) => state.selection.len() > 2,
            Self::Clear(flag) => state.flags.is_used(*flag),
            Self::OpenPrefab(Some(name)) | Self::DeletePrefab(name) => editing && state.has_prefab_in_file(name),
            Self::OpenPrefab(None) | Self::MakeVariant(None) => {
                editing && state.primary().is_some_and(|node| state.source_prefab(node).is_some())
            }
            Self::Unpack => editing && state.selection.iter().any(|&node| state.can_unpack(node)),
            Self::LeavePrefab => state.document.prefab.is_some(),
            Self::Pause | Self::Stop | Self::StepBack | Self::SaveReplay => !editing,
            Self::Keep => {
                !state.past_tunings.tunings.is_empty() || state.unkept_tunings().any(|it| it.status == Status::Pending)
            }
            Self::DiscardTuned => !state.past_tunings.tunings.is_empty(),
            Self::Rerun => is_live,
            _ => true,
        }
    }

    /// Whether it is about the level, or about play, and so first closes a prefab that is open.
    pub fn needs_level(&self) -> bool {
        let opens = matches!(self, Self::New | Self::OpenLevel(_) | Self::OpenFile(_) | Self::OpenReplay | Self::Quit);
        opens
            || matches!(
                self,
                Self::Play | Self::PlayFrom(_) | Self::TogglePlay | Self::Step | Self::Keep | Self::Rebuild
            )
    }

    /// Shows it in a menu.
    pub fn item(self, ui: &mut Ui, text: &str, state: &EditorState, commands: &mut Vec<Self>) {
        let button = Button::new(text).shortcut_text(self.shortcut(ui));
        if ui.add_enabled(self.is_possible(state), button).accessible_name(text).clicked() {
            commands.push(self);
        }
    }
}

/// The part of the Edit menu that a right click shows too. `position` is where in the scene that click was.
pub(crate) fn actor_menu(ui: &mut Ui, state: &EditorState, position: Option<Vec2>, commands: &mut Vec<Command>) {
    let items = [
        (Command::Cut, "Cut"),
        (Command::Copy, "Copy"),
        (Command::Paste(position.map_or(PasteAt::Sight, PasteAt::Position)), "Paste"),
        (Command::Paste(PasteAt::Origin), "Paste in place"),
        (Command::Duplicate, "Duplicate"),
        (Command::Delete, "Delete"),
        (Command::Rename, "Rename"),
        (Command::Group, "Group"),
    ];
    for (command, text) in items {
        command.item(ui, text, state, commands);
    }
    ui.separator();
    ui.menu_button("Prefab", |ui| prefab_menu(ui, state, commands));
    ui.menu_button("Arrange", |ui| {
        for (arrangement, text) in Arrangement::ALL {
            Command::Arrange(arrangement).item(ui, text, state, commands);
        }
    });
    ui.separator();
    for (flag, set, clear) in [(Flag::Hidden, "Hide", "Show"), (Flag::Locked, "Lock", "Unlock")] {
        let text = if state.is_selection_flagged(flag) { clear } else { set };
        Command::Toggle(flag).item(ui, text, state, commands);
    }
    Command::Frame.item(ui, "Frame in the scene", state, commands);
}

pub(crate) fn prefab_menu(ui: &mut Ui, state: &EditorState, commands: &mut Vec<Command>) {
    let items = [
        (Command::MakePrefab, "Make a prefab…"),
        (Command::MakeVariant(None), "Make a variant…"),
        (Command::OpenPrefab(None), "Open prefab"),
        (Command::LeavePrefab, "Leave the open prefab"),
        (Command::Unpack, "Unpack"),
    ];
    for (command, text) in items {
        command.item(ui, text, state, commands);
    }
}
