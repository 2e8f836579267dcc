//! The editor.
//!
//! A level is edited as its file has it (`document`), and after each edit loaded as the game would load it
//! (`loaded_level`). Play copies that world (`play`). The panels (`ui`) see all three through `EditorState` (`state`).
#![allow(clippy::disallowed_methods, reason = "nothing here reaches a simulation but as a recorded change")]

mod authoring;
mod change;
mod commands;
mod document;
mod faults;
mod files;
mod history;
mod host;
mod keep;
mod loaded_level;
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

use std::{path::Path, time::Duration};

use callboard_core::{Actor, App, Error, Result, World};
use eframe::egui::{self, CentralPanel, Event, Key, Panel, Ui, ViewportCommand};

pub use self::host::{EditorHost, Exit};
use self::{
    files::Origin,
    rebuild::Build,
    recovery::Backup,
    state::EditorState,
    ui::{
        bars::{self, Transport},
        command::Command,
        dialog::Dialog,
        dock::Dock,
        inspector::Inspector,
        outliner::Outliner,
        theme,
        viewport::Scene,
    },
};
use crate::{
    WindowError,
    gamepads::{GamepadEvent, Gamepads},
    keys::Keys,
    speaker::Speaker,
    window,
};

const INITIAL_SIZE: [f32; 2] = [1280.0, 720.0];
const MIN_SIZE: [f32; 2] = [960.0, 540.0];
/// How often an idle editor looks at its files, its build and its host.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Play advances by at most this much in one frame, and drops the rest of a longer one.
const MAX_FRAME_SECONDS: f32 = 0.15;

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
    keys: Keys,
    gamepads: Gamepads,
    speaker: Speaker,
    transport: Transport,
    scene: Scene,
    outliner: Outliner,
    inspector: Inspector,
    dock: Dock,
    dialog: Option<Dialog>,
    build: Option<Build>,
    backup: Backup,
    /// The files that a save has written so far. It can stop half way to ask a question.
    written: Vec<String>,
    /// What was last copied, for a window system that has no clipboard.
    copied: String,
    /// Empty until the first frame.
    title: String,
    next_poll: f64,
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
        let keys = Keys::of(app, &[])?;
        let state = origin.open(app, &mut *host, drafts, seed).map_err(Error::msg)?;
        let (transport, outliner, inspector, dock, copied, title) = Default::default();
        let mut scene = Scene::new();
        scene.reset(&state);
        Ok(Self {
            host,
            game: app.clone(),
            origin,
            state,
            keys,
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
            copied,
            title,
            next_poll: 0.0,
            exit: None,
        })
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
        let viewport = egui::ViewportBuilder::default().with_inner_size(INITIAL_SIZE).with_min_inner_size(MIN_SIZE);
        let options = eframe::NativeOptions { viewport, ..Default::default() };
        let shown = window::open(&self.window_title(), options, EframeApp(&mut self));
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
        self.advance(&egui);
        let before = (self.state.version(), self.state.primary());
        self.panels(ui, &mut commands);
        match &mut self.state.play {
            Some(play) => self.speaker.play(play.world_mut()),
            None => self.speaker.stop(),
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
        egui.request_repaint_after(if is_busy || is_stale { Duration::ZERO } else { POLL_INTERVAL });
        if self.exit.is_some() {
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
        let (typing, running) = (egui.text_edit_focused(), self.state.is_running());
        let is_unobstructed = self.dialog.is_none() && !egui::Popup::is_any_open(egui);
        let is_bound = |key, modifiers| running && !typing && self.keys.binds_chord(key, modifiers);
        let shortcuts = |input: &mut egui::InputState| Command::from_keys(input, typing || running, is_bound);
        let commands = if is_unobstructed { egui.input_mut(shortcuts) } else { Vec::new() };
        if !commands.is_empty() {
            // A text box that is being edited commits its text before the shortcut runs.
            egui.memory_mut(|memory| memory.stop_text_input());
        }
        let (keys, clicks) = (&mut self.keys, self.scene.is_pointed_at());
        let mut pad = self.state.play.as_mut().and_then(|play| play.pad());
        egui.input_mut(|input| {
            input.events.retain(|event| {
                let (is_press, is_key) = match event {
                    Event::Key { pressed, .. } => (*pressed, true),
                    Event::PointerButton { pressed, .. } => (*pressed, false),
                    _ => (false, false),
                };
                let is_for_game = running && is_unobstructed && if is_key { !typing } else { clicks };
                if is_for_game || !is_press {
                    keys.translate(event, |name, down| {
                        if let Some(pad) = &mut pad {
                            _ = pad.key(name, down);
                        }
                    });
                }
                !(is_key && is_for_game)
            });
        });
        for event in self.gamepads.poll() {
            match (event, &mut pad) {
                (GamepadEvent::Key(name, down), Some(pad)) if running || !down => _ = pad.key(name, down),
                (GamepadEvent::Tilt(name, tilt), Some(pad)) => _ = pad.tilt(name, if running { tilt } else { 0.0 }),
                _ => {}
            }
        }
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

    fn advance(&mut self, egui: &egui::Context) {
        let state = &mut self.state;
        state.watch_options = self.dock.watch_options(state, self.host.is_tracing());
        let Some(play) = state.play.as_mut().filter(|_| self.dialog.is_none()) else { return };
        play.set_autopilot(self.transport.autopilot);
        let seconds = egui.input(|input| input.stable_dt).min(MAX_FRAME_SECONDS) * self.transport.speed;
        let halt = play.advance(seconds, &state.breakpoints, state.watch_options);
        if !play.trace.is_empty() {
            self.host.trace(&std::mem::take(&mut play.trace));
        }
        state.halt(halt);
    }

    /// Shows the panels. The inspector comes first, so that a text box is left before a click elsewhere selects another
    /// actor.
    fn panels(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let Self { state, scene, dock, .. } = self;
        let (size, frame) =
            (ui.max_rect().size(), egui::Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(8, 4)));
        Panel::top("menus").frame(frame).show(ui, |ui| self.transport.show(ui, state, commands));
        Panel::bottom("status").show(ui, |ui| bars::status(ui, state, commands));
        let inspector =
            Panel::right("inspector").frame(frame).default_size(160.0 + size.x / 8.0).size_range(280.0..=size.x * 0.35);
        inspector.show(ui, |ui| self.inspector.show(ui, state, commands));
        let bottom = Panel::bottom("dock")
            .frame(frame)
            .resizable(true)
            .default_size(size.y * 0.35)
            .size_range(120.0..=size.y * 0.7);
        bottom.show(ui, |ui| {
            ui.take_available_space();
            dock.show(ui, state, &mut scene.canvas, self.build.as_ref());
        });
        let outliner = Panel::left("outliner").frame(frame).default_size(230.0).size_range(170.0..=size.x * 0.3);
        outliner.show(ui, |ui| self.outliner.show(ui, state, commands));
        CentralPanel::no_frame().show(ui, |ui| {
            Panel::top("tools").frame(frame).show(ui, |ui| {
                scene.toolbar(ui);
                if let Some(why) = &state.document.read_only {
                    ui.colored_label(theme::TUNED, why);
                }
            });
            scene.show(ui, state, &mut dock.palette, commands);
        });
    }
}

struct EframeApp<'a>(&'a mut Editor);

impl eframe::App for EframeApp<'_> {
    fn logic(&mut self, egui: &egui::Context, _: &mut eframe::Frame) {
        // A hidden window gets no `ui`, and has to be shown to ask about unsaved changes.
        let (hidden, closing) =
            egui.input(|it| (it.viewport().visible() == Some(false), it.viewport().close_requested()));
        if hidden && closing && self.0.exit.is_none() && self.0.state.has_unsaved_work() {
            egui.send_viewport_cmd(ViewportCommand::CancelClose);
            egui.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.0.execute(Command::Quit, egui);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.0.ui(ui);
    }

    // When macOS ends the program, as from the Dock, `run` never returns. Unsaved work is then left for recovery.
    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.0.stop();
    }
}

impl std::fmt::Debug for Editor {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Editor").field("title", &self.title).finish_non_exhaustive()
    }
}
