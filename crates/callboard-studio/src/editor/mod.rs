//! The editor.
//!
//! A level is edited as its file has it (`document`), and after each edit loaded as the game would load it
//! (`loaded_level`). Play copies that world (`play`). The panels (`ui`) see all three through `EditorState` (`state`).
#![allow(clippy::disallowed_methods, reason = "nothing here reaches a simulation but as a recorded change")]

mod answers;
mod arithmetic;
mod arrange;
mod authoring;
mod change;
mod commands;
mod document;
mod edit_commands;
mod faults;
mod field_path;
mod flags;
mod history;
mod host;
mod input;
mod keep;
mod layout;
mod loaded_level;
mod open_prefab;
mod origin;
mod outside;
mod overrides;
mod panels;
mod patch;
mod play;
mod rebuild;
mod recovery;
mod resume;
mod saving;
mod state;
#[cfg(test)]
mod tests;
mod tuning;
mod ui;

use std::{
    ops::ControlFlow,
    path::Path,
    time::{Duration, Instant},
};

use callboard_core::{Actor, App, Error, Result, World};
use eframe::egui::{self, Ui, ViewportCommand};

pub use self::host::{EditorHost, Exit};
use self::{
    layout::Layout,
    origin::Origin,
    recovery::Backup,
    state::EditorState,
    ui::{
        bars::{self, Transport},
        command::{Command, PasteAt},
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
    event_loop::{self, Shell},
    gamepads::Gamepads,
    rebuild::Rebuild,
    speaker::Speaker,
};

/// The outcome of something that the user asked for. The error is for the status bar, or for a dialog.
type Done = Result<(), String>;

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
    /// Whether it has been asked to end between frames. The next frame asks about unsaved work.
    wants_to_quit: bool,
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
            wants_to_quit: false,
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
        self.state.reload_level();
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
        if !commands.is_empty() || self.exit.is_some() {
            // A text box that is being edited enters its text before a command runs, or the editor ends.
            egui.memory_mut(|memory| memory.stop_text_input());
        }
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
        self.update_restart();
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

    /// The scene runs the play's frame, once it knows its size.
    fn prepare_play(&mut self) {
        self.state.watch_options = self.dock.watch_options(&self.state, self.host.is_tracing());
        self.scene.speed = self.dialog.is_none().then_some(self.transport.speed);
        if let Some(play) = &mut self.state.play {
            play.set_autopilot(self.transport.autopilot);
        }
    }
}

impl Shell for Editor {
    fn logic(&mut self, egui: &egui::Context) {
        // A hidden window gets no `ui`, and has to be shown to ask about unsaved changes.
        let (hidden, closing) =
            egui.input(|it| (it.viewport().visible() == Some(false), it.viewport().close_requested()));
        if hidden && closing && self.exit.is_none() && (self.state.has_unsaved_work() || egui.text_edit_focused()) {
            egui.send_viewport_cmd(ViewportCommand::CancelClose);
            egui.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.wants_to_quit = true;
            egui.request_repaint();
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
            // Only a frame can enter the text that is being typed, so the editor must not end here while there is any.
            let is_typing = egui.text_edit_focused();
            self.wants_to_quit |= self.host.is_interrupted();
            if !(is_typing && was_building) {
                self.poll_files(egui);
            }
            if self.wants_to_quit && !is_typing && self.dialog.is_none() && !self.state.has_unsaved_work() {
                self.execute(Command::Quit, egui);
            }
            if picture(self) != before || self.wants_to_quit || was_building {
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
