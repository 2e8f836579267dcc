//! The editor.
//!
//! A level is edited as its file has it (`document`), and after each edit loaded as the game would load it
//! (`loaded_level`). Play copies that world (`play`). The panels (`ui`) see all three through `EditorState` (`state`).
#![allow(clippy::disallowed_methods, reason = "nothing here reaches a simulation but as a recorded change")]

mod arithmetic;
mod arrange;
mod authoring;
mod change;
mod commands;
mod document;
mod edit_commands;
mod faults;
mod field_path;
mod files;
mod flags;
mod history;
mod host;
mod keep;
mod layout;
mod loaded_level;
mod open_prefab;
mod overrides;
mod patch;
mod play;
mod rebuild;
mod recovery;
mod resume;
mod state;
#[cfg(test)]
mod tests;
mod tuning;
mod ui;

use std::{
    ops::{ControlFlow, RangeInclusive},
    path::Path,
    time::{Duration, Instant},
};

use callboard_core::{Actor, App, Error, Result, World};
use callboard_host::{DeviceEvent, HostAccess};
use eframe::egui::{self, CentralPanel, Event, Key, Panel, Ui, ViewportCommand};

pub use self::host::{EditorHost, Exit};
use self::{
    files::Origin,
    layout::Layout,
    recovery::Backup,
    state::EditorState,
    ui::{
        bars::{self, Transport},
        command::{Command, PasteAt},
        dialog::Dialog,
        dock::Dock,
        inspector::Inspector,
        outliner::Outliner,
        palette::Pictures,
        theme,
        viewport::Scene,
    },
};
use crate::{
    WindowError,
    event_loop::{self, Shell},
    events,
    gamepads::Gamepads,
    rebuild::Rebuild,
    speaker::Speaker,
};

const INITIAL_SIZE: [f32; 2] = [1280.0, 720.0];
const MIN_SIZE: [f32; 2] = [960.0, 540.0];
/// How often an idle editor looks at its files, its build and its host.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Edits a level of any app, plays it, and goes back in time.
///
/// ```no_run
/// # let app = callboard_core::App::builder().build()?;
/// callboard_studio::Editor::new(&app, None, ())?.run()?;
/// # Ok::<(), callboard_core::Error>(())
/// ```
pub struct Editor {
    host: Box<dyn EditorHost>,
    /// The app with no imported level in it.
    game: App,
    origin: Origin,
    state: EditorState,

    gamepads: Gamepads,
    speaker: Speaker,
    transport: Transport,
    scene: Scene,
    outliner: Outliner,
    inspector: Inspector,
    dock: Dock,
    dialog: Option<Dialog>,
    build: Option<Rebuild>,
    backup: Backup,
    /// The files that a save has written so far. It can stop half way to ask a question.
    written: Vec<String>,
    /// Where the text goes that the system's clipboard has been asked for, and the frame in which that was. It comes in
    /// the next frame, or with an empty clipboard never.
    paste_request: Option<(PasteAt, u64)>,
    layout: Layout,
    /// The layout as its file has it; `None` if that file is not to be written.
    stored_layout: Option<Layout>,
    /// egui remembers a panel's size by its id, so each reset gives the panels new ones.
    layout_resets: u32,
    /// Empty until the first frame.
    title: String,
    next_poll: f64,
    /// When the files are next looked at between frames.
    next_wake: Instant,
    /// Whether an interrupt has come between frames.
    is_interrupted: bool,
    exit: Option<Exit>,
}

impl Editor {
    /// Opens a level file, or with `None` the app's first level. A file that does not exist yet is an empty level.
    ///
    /// It begins by offering any work that a killed editor has left in the host's
    /// [`recovery_folder`](EditorHost::recovery_folder).
    pub fn new(app: &App, file: Option<&Path>, host: impl EditorHost + 'static) -> Result<Self> {
        let first = || app.first_level().map_or(Origin::New, |level| Origin::Level(level.into()));
        let origin = file.map_or_else(first, |path| Origin::File(path.into()));
        let mut editor = Self::open(app, origin, Box::new(host), &[], 0)?;
        editor.offer_recovery(file.is_none());
        Ok(editor)
    }

    fn open(
        app: &App,
        origin: Origin,
        mut host: Box<dyn EditorHost>,
        drafts: &[document::Draft],
        seed: u64,
    ) -> Result<Self> {
        let state = origin.open(app, &mut *host, drafts, seed).map_err(Error::msg)?;
        let (transport, outliner, inspector, dock, title) = Default::default();
        let mut scene = Scene::new();
        scene.reset(&state);
        let mut editor = Self {
            host,
            game: app.clone(),
            origin,
            state,
            gamepads: Gamepads::new(),
            speaker: Speaker::new(),
            transport,
            scene,
            outliner,
            inspector,
            dock,
            dialog: None,
            build: None,
            backup: Backup::default(),
            written: Vec::new(),
            paste_request: None,
            layout: Layout::default(),
            stored_layout: None,
            layout_resets: 0,
            title,
            next_poll: 0.0,
            next_wake: Instant::now(),
            is_interrupted: false,
            exit: None,
        };
        editor.load_layout();
        editor.recall_level();
        Ok(editor)
    }

    /// The seed of the worlds that it plays. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.state.seed = seed;
        self.state.reload_level(&self.state.loaded_level.world.app().clone());
        self
    }

    /// Shows it in a window until that is closed. Call it on the main thread.
    pub fn run(mut self) -> Result<Exit, WindowError> {
        let size = self.layout.window.map_or(INITIAL_SIZE, |size| size.max(MIN_SIZE.into()).into());
        let viewport = egui::ViewportBuilder::default().with_inner_size(size).with_min_inner_size(MIN_SIZE);
        let viewport = viewport.with_maximized(self.layout.is_maximized);
        let options = eframe::NativeOptions { viewport, ..Default::default() };
        let shown = event_loop::open(&self.window_title(), options, &mut self);
        self.stop();
        shown.map(|()| self.exit.take().unwrap_or(Exit::Closed))
    }

    /// The edited world. Playing never changes it.
    pub fn edited(&self) -> &World {
        &self.state.loaded_level.world
    }

    /// The copy that is being played, or the replay.
    pub fn played(&self) -> Option<&World> {
        self.state.play.as_ref().map(|play| play.world())
    }

    /// The selected nodes: in the played world if there is one, and otherwise in the edited one.
    pub fn selection(&self) -> &[Actor] {
        &self.state.selection
    }

    /// Why it has asked its window to close, once it has.
    pub fn exit(&self) -> Option<&Exit> {
        self.exit.as_ref()
    }

    /// One frame.
    fn ui(&mut self, ui: &mut Ui) {
        let egui = ui.ctx().clone();
        if self.title.is_empty() {
            theme::apply(&egui);
            ui.set_style(egui.global_style());
        }
        let mut commands = self.read_input(&egui);
        self.poll(&egui, &mut commands);
        self.prepare_play();
        let before = (self.state.version(), self.state.primary());
        self.panels(ui, &mut commands);
        if let Some(play) = &mut self.state.play {
            self.speaker.play(play.world_mut());
            if !play.trace.is_empty() {
                self.host.trace(&std::mem::take(&mut play.trace));
            }
        } else {
            self.speaker.stop();
        }
        self.show_dialog(&egui, &mut commands);
        for command in commands {
            egui.request_repaint();
            self.execute(command, &egui);
        }
        if self.exit != Some(Exit::Closed) {
            self.back_up();
        }
        let title = self.window_title();
        if title != self.title {
            egui.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        let is_busy = self.state.play.as_ref().is_some_and(|play| !play.paused || play.is_seeking());
        let is_stale = before != (self.state.version(), self.state.primary());
        if is_busy || is_stale {
            egui.request_repaint();
        }
        if self.exit.is_some() {
            self.remember_level();
            self.store_layout();
            egui.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    fn window_title(&self) -> String {
        let (document, mode) = (&self.state.document, bars::mode(&self.state));
        let star = if document.is_dirty() { "*" } else { "" };
        callboard_core::tools::printable(&format!("{}{star} - {} - {mode}", document.title(), self.game.name()))
    }

    /// Sorts the keys into shortcuts and the game's input.
    fn read_input(&mut self, egui: &egui::Context) -> Vec<Command> {
        let (has_press, has_repeat) = egui.input(|input| {
            let has_key = |is| {
                input.events.iter().any(|it| matches!(it, Event::Key { pressed: true, repeat, .. } if *repeat == is))
            };
            (has_key(false) || input.pointer.any_pressed(), has_key(true))
        });
        self.state.history.note_input(has_press, has_repeat);
        let (typing, running) = (egui.text_edit_focused(), self.state.is_running());
        let is_unobstructed = self.dialog.is_none() && !egui::Popup::is_any_open(egui);
        let bindings =
            self.state.play.as_mut().filter(|_| running && !typing).map(|play| &*play.host.devices().bindings());
        let binds = |name| callboard_host::Key::named(name).zip(bindings).is_some_and(|(key, all)| all.is_bound(key));
        // A key with Ctrl, or on macOS with Cmd, is no shortcut if the game binds both.
        let is_bound = |key: Key, modifiers: egui::Modifiers| {
            let held = if modifiers.mac_cmd { ["SuperLeft", "SuperRight"] } else { ["ControlLeft", "ControlRight"] };
            modifiers.command && binds(key.name()) && held.into_iter().any(binds)
        };
        let shortcuts = |input: &mut egui::InputState| Command::from_keys(input, typing || running, is_bound);
        let commands = if is_unobstructed { egui.input_mut(shortcuts) } else { Vec::new() };
        if !commands.is_empty() {
            // A text box that is being edited commits its text before the shortcut runs.
            egui.memory_mut(|memory| memory.stop_text_input());
        }
        self.pass_input(egui, running && is_unobstructed, typing);
        if is_unobstructed && !typing && egui.input(|input| input.key_pressed(Key::Escape) && !input.pointer.any_down())
        {
            if self.dock.palette.armed.take().is_none() {
                self.state.selection.clear();
            }
            self.state.set_notice("");
        }
        self.state.set_mouse_down(egui.input(|input| input.pointer.primary_down() || input.pointer.primary_released()));
        commands
    }

    /// Gives a play the events that are for it. What lets go of a key always is, so that none stays held.
    fn pass_input(&mut self, egui: &egui::Context, listens: bool, typing: bool) {
        let gamepad_events = self.gamepads.poll();
        let Some(play) = &mut self.state.play else { return };
        let (has_keys, has_pointer) = (listens && !typing, listens && self.scene.is_pointed_at());
        egui.input_mut(|input| {
            input.events.retain(|event| {
                let is_key = matches!(event, Event::Key { .. } | Event::Text(_));
                let is_for_game = if is_key { has_keys } else { has_pointer };
                match events::translate_key(event).or_else(|| events::translate(event, self.scene.origin)) {
                    Some(event @ (DeviceEvent::Key(_, false) | DeviceEvent::Focus(_))) => play.host.input(event),
                    Some(DeviceEvent::Pointer(_)) if !self.scene.as_game => play.host.input(DeviceEvent::Pointer(None)),
                    Some(event @ DeviceEvent::Pointer(_)) => play.host.input(event),
                    Some(event) if is_for_game => play.host.input(event),
                    _ => {}
                }
                !(is_key && is_for_game)
            });
        });
        for event in gamepad_events {
            if listens || !matches!(event, DeviceEvent::Button(.., true)) {
                play.host.input(event);
            }
        }
    }

    /// The scene runs the play's frame, once it knows its size.
    fn prepare_play(&mut self) {
        self.state.watch_options = self.dock.watch_options(&self.state, self.host.is_tracing());
        self.scene.speed = self.dialog.is_none().then_some(self.transport.speed);
        if let Some(play) = &mut self.state.play {
            play.set_autopilot(self.transport.autopilot);
        }
    }

    /// Shows the panels. The inspector comes first, so that a text box is left before a click elsewhere selects another
    /// actor.
    fn panels(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let Self { state, scene, dock, layout, layout_resets, .. } = self;
        let (size, frame) =
            (ui.max_rect().size(), egui::Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(8, 4)));
        layout.is_maximized = ui.input(|input| input.viewport().maximized) == Some(true);
        if !layout.is_maximized {
            layout.window = Some(callboard_2d::vec2(size.x, size.y));
        }
        Panel::top("menus").frame(frame).show(ui, |ui| self.transport.show(ui, state, layout, commands));
        Panel::bottom("status").show(ui, |ui| bars::status(ui, state, commands));
        let sizes = &mut layout.panels;
        let inspector = Panel::right(("inspector", *layout_resets)).frame(frame);
        sized(inspector, &mut sizes.inspector, 160.0 + size.x / 8.0, 280.0..=size.x * 0.35, ui, |ui| {
            let pictures = Pictures { palette: &mut dock.palette, canvas: &mut scene.canvas };
            self.inspector.show(ui, state, pictures, commands);
        });
        let bottom = Panel::bottom(("dock", *layout_resets)).frame(frame).resizable(true);
        sized(bottom, &mut sizes.dock, (size.y * 0.35).min(300.0), 120.0..=size.y * 0.7, ui, |ui| {
            ui.take_available_space();
            dock.show(ui, state, &mut scene.canvas, self.build.as_ref(), commands);
        });
        let outliner = Panel::left(("outliner", *layout_resets)).frame(frame);
        sized(outliner, &mut sizes.outliner, 230.0, 170.0..=size.x * 0.3, ui, |ui| {
            self.outliner.show(ui, state, layout.folds_alike, commands);
        });
        CentralPanel::no_frame().show(ui, |ui| {
            Panel::top("tools").frame(frame).show(ui, |ui| {
                scene.toolbar(ui, state);
                bars::banner(ui, state, commands);
            });
            scene.show(ui, state, &mut dock.palette, commands);
        });
    }
}

/// Shows a panel at the size that it was last dragged to, or else at `default`, and notes a drag of its border.
fn sized(
    panel: Panel,
    size: &mut Option<f32>,
    default: f32,
    range: RangeInclusive<f32>,
    ui: &mut Ui,
    content: impl FnOnce(&mut Ui),
) {
    let room = ui.available_size();
    let wanted = size.unwrap_or(default).min(*range.end()).max(*range.start());
    panel.default_size(wanted).size_range(range).show(ui, content);
    let taken = (room - ui.available_size()).max_elem().round();
    if ui.input(|input| input.pointer.primary_down() || input.pointer.primary_released())
        && (taken - wanted).abs() > 1.0
    {
        *size = Some(taken);
    }
}

impl Shell for Editor {
    fn logic(&mut self, egui: &egui::Context) {
        // A hidden window gets no `ui`, and has to be shown to ask about unsaved changes.
        let (hidden, closing) =
            egui.input(|it| (it.viewport().visible() == Some(false), it.viewport().close_requested()));
        if hidden && closing && self.exit.is_none() && self.state.has_unsaved_work() {
            egui.send_viewport_cmd(ViewportCommand::CancelClose);
            egui.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.execute(Command::Quit, egui);
        }
    }

    fn ui(&mut self, ui: &mut Ui) {
        self.ui(ui);
    }

    /// An idle editor is painted only if something has changed.
    fn wake(&mut self, egui: &egui::Context) -> ControlFlow<(), Instant> {
        if self.next_wake <= Instant::now() {
            self.next_wake = Instant::now() + POLL_INTERVAL;
            let picture =
                |editor: &Self| (editor.state.version(), editor.state.notice.text.clone(), editor.dialog.is_some());
            let before = picture(self);
            let was_building = self.build.as_ref().is_some_and(Rebuild::is_running);
            self.is_interrupted |= self.host.is_interrupted();
            if !egui.input(|input| input.pointer.any_down()) {
                self.poll_files();
                self.store_layout();
            }
            if self.is_interrupted && self.dialog.is_none() && !self.state.has_unsaved_work() {
                self.execute(Command::Quit, egui);
            }
            if picture(self) != before || self.is_interrupted || was_building {
                egui.request_repaint();
            }
        }
        if self.exit.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(self.next_wake) }
    }

    // When macOS ends the program, as from the Dock, `run` never returns. Unsaved work is then left for recovery.
    fn close(&mut self) {
        self.remember_level();
        self.store_layout();
        self.stop();
    }
}

impl std::fmt::Debug for Editor {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Editor").field("title", &self.title).finish_non_exhaustive()
    }
}
