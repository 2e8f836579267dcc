//! `play --watch`: the game's window, which builds the game again whenever a source file is saved.

use std::{
    io::{self, Write},
    ops::ControlFlow,
    sync::mpsc::{Receiver, Sender},
    time::Instant,
};

use callboard_core::{Error, Result, tools::printable};
use callboard_host::Host;
use eframe::egui::{self, Align2, Color32, FontId, Key, Modifiers, RichText};
use winit::event::WindowEvent;

use super::{
    Failure, Handover, Program, Rebuild,
    handover::Placement,
    sources::{Sources, Version},
};
use crate::{Session, WindowError, event_loop::Shell, window::Window};

const FONT_SIZE: f32 = 13.0;
/// A message covers no more than about this much of the window's height. All of it is in the terminal.
const MAX_HEIGHT: f32 = 0.6;

/// Watches a program's sources, and gets a new program ready to take over its game.
pub struct Watch {
    program: Program,
    versions: Receiver<Version>,
    /// Dropping it stops the thread that looks at the files.
    _running: Sender<()>,
    /// The sources as they are, and as they were when the last build began.
    latest: Version,
    built: Version,
    wants_build: bool,
    rebuild: Option<Rebuild>,
    /// How many of the rebuild's lines the terminal has.
    printed: usize,
    /// Why the last rebuild gave no program to go on in.
    failure: Option<Failure>,
    /// Whether the user has given up the running game, which the new build cannot take over.
    is_afresh: bool,
    placement: Option<Placement>,
    /// For a game that has taken over from another: how many frames it has painted.
    frames_since_handover: Option<u32>,
    /// The state for the new program, once that is ready.
    handover: Option<Vec<u8>>,
}

impl Watch {
    /// Begins to watch. `earlier` is what the program before this one has left.
    pub fn new(program: Program, earlier: Option<&Handover>) -> Result<Self> {
        let sources = Sources::of(&program);
        program.build_command().map_err(Error::msg)?;
        if sources.is_empty() {
            return Err(Error::msg("the game's source files were not found; start it with `cargo run`"));
        }
        let latest = sources.version();
        let (versions, running) = sources.watch(latest)?;
        Ok(Self {
            program,
            versions,
            _running: running,
            latest,
            built: latest,
            // What was saved after the build began is not in this program, and live reload takes it for old.
            wants_build: earlier.is_some_and(|earlier| earlier.version != latest),
            rebuild: None,
            printed: 0,
            failure: None,
            is_afresh: false,
            placement: earlier.map(|earlier| earlier.window),
            frames_since_handover: earlier.map(|_| 0),
            handover: None,
        })
    }

    /// Shows a session as [`play`](crate::play) does. If that ends because a new program is ready, the session is not
    /// closed, since its game goes on: drop it, and pass the state that this returns to [`Program::restart`].
    pub fn show(mut self, session: &mut dyn Session) -> Result<Option<Vec<u8>>, WindowError> {
        crate::check_display()?;
        let mut window = Window::new(session);
        let (title, mut options) = window.prepare();
        if let Some(placement) = self.placement {
            // Where the system allows, the keyboard stays with the text editor in which the file was saved.
            options.viewport =
                options.viewport.with_active(placement.is_focused).with_maximized(placement.is_maximized);
            options.viewport.position = placement.position.map(Into::into);
            options.centered = placement.position.is_none();
        }
        crate::event_loop::open(&title, options, &mut WatchedWindow { window, watch: &mut self })?;
        Ok(self.handover)
    }

    /// Starts or follows a rebuild. It never waits for one.
    pub(super) fn update(&mut self, host: &mut Host) {
        self.latest = self.versions.try_iter().last().unwrap_or(self.latest);
        // The other machines of a match could not follow.
        if host.needs_real_time() || host.is_finished() || self.handover.is_some() {
            return;
        }
        // What the new code has refused may be a content file, which is compiled in.
        let is_mended = self.failure.is_some() && self.latest.content != self.built.content;
        self.wants_build |= self.latest.code != self.built.code || is_mended;
        if self.wants_build && !self.rebuild.as_ref().is_some_and(Rebuild::is_building) {
            (self.wants_build, self.built, self.printed, self.rebuild) = (false, self.latest, 0, None);
            match Rebuild::start(&self.program) {
                Ok(rebuild) => self.rebuild = Some(rebuild),
                Err(why) => self.fail(Failure::Build(why)),
            }
        }
        let Some(rebuild) = &mut self.rebuild else { return };
        let (version, placement, is_afresh) = (self.built, self.placement.unwrap_or_default(), self.is_afresh);
        let mut state = || Handover::write(host, version, placement, is_afresh).map_err(|error| error.to_string());
        let (was_building, outcome) = (rebuild.is_building(), rebuild.poll(&mut state));
        for line in &rebuild.lines[std::mem::replace(&mut self.printed, rebuild.lines.len())..] {
            _ = writeln!(io::stderr(), "{}", printable(line));
        }
        if was_building && !rebuild.is_building() && outcome.is_none() {
            tracing::info!("built");
        }
        match outcome {
            Some(Ok(())) if !self.program.is_replaced() => (self.failure, self.is_afresh) = (None, false),
            Some(Ok(())) => match state() {
                Ok(state) => self.handover = Some(state),
                Err(why) => self.fail(Failure::Trial(why)),
            },
            Some(Err(failure)) => self.fail(failure),
            None => {}
        }
    }

    fn fail(&mut self, failure: Failure) {
        tracing::error!("not rebuilt; the game plays on as it was");
        (self.failure, self.is_afresh) = (Some(failure), false);
    }

    /// What is shown over the game, and whether it is an error.
    fn message(&self) -> Option<(String, bool)> {
        if self.rebuild.as_ref().is_some_and(Rebuild::is_running) {
            return Some(("Building…".into(), false));
        } else if self.latest.code != self.built.code {
            return Some(("The code has changed. It is built once this match is left.".into(), false));
        }
        Some(match self.failure.as_ref()? {
            Failure::Build(output) => (format!("The build failed. The game plays on as it was.\n\n{output}"), true),
            Failure::Trial(output) => {
                (format!("The new build cannot go on from here. Ctrl+R starts it afresh.\n\n{output}"), true)
            }
        })
    }
}

impl std::fmt::Debug for Watch {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Watch").field("program", &self.program).finish_non_exhaustive()
    }
}

pub(super) struct WatchedWindow<'a> {
    pub window: Window<'a>,
    pub watch: &'a mut Watch,
}

impl WatchedWindow<'_> {
    /// The state for the new program, once that is ready.
    #[cfg(test)]
    pub fn handover(&self) -> Option<&[u8]> {
        self.watch.handover.as_deref()
    }

    fn note_placement(&mut self, egui: &egui::Context) {
        let (viewport, earlier) =
            (egui.input(|input| input.viewport().clone()), self.watch.placement.unwrap_or_default());
        let is_maximized = viewport.maximized == Some(true);
        let own_area = viewport.outer_rect.filter(|_| !is_maximized && viewport.fullscreen != Some(true));
        self.watch.placement = Some(Placement {
            position: own_area.map(|area| area.min.into()).or(earlier.position),
            size: self.window.own_size.or(earlier.size),
            is_maximized,
            is_focused: viewport.focused != Some(false),
        });
    }
}

impl Shell for WatchedWindow<'_> {
    fn ui(&mut self, ui: &mut egui::Ui) {
        if matches!(self.watch.failure, Some(Failure::Trial(_)))
            && ui.input_mut(|it| it.consume_key(Modifiers::COMMAND, Key::R))
        {
            (self.watch.is_afresh, self.watch.wants_build) = (true, true);
        }
        self.window.ui(ui);
        self.note_placement(ui.ctx());
        if let Some((text, is_error)) = self.watch.message() {
            show_message(ui.ctx(), &text, is_error);
        }
        // The first frame is on the screen when the second is asked for.
        if let Some(frames @ 0..2) = &mut self.watch.frames_since_handover {
            *frames += 1;
            ui.ctx().request_repaint();
            if *frames == 2 {
                tracing::info!("playing again");
            }
        }
    }

    fn window_event(&mut self, event: &WindowEvent) {
        self.window.window_event(event);
    }

    fn wake(&mut self, egui: &egui::Context) -> ControlFlow<(), Instant> {
        let (next, shown) = (self.window.wake(egui)?, self.watch.message());
        self.watch.update(self.window.host());
        if self.watch.message() != shown {
            egui.request_repaint();
        }
        if self.watch.handover.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(next) }
    }

    fn close(&mut self) {
        self.watch.rebuild = None;
        if self.watch.handover.is_none() {
            self.window.close();
        }
    }
}

/// Draws along the bottom, as live reload's errors are at the top. The compiler's arrows need a font of one width.
fn show_message(egui: &egui::Context, text: &str, is_error: bool) {
    let window = egui.content_rect();
    let room = (window.height() * MAX_HEIGHT / (FONT_SIZE * 1.2)) as usize;
    let text = text.lines().take(room.max(3)).map(printable).collect::<Vec<_>>().join("\n");
    let fill = if is_error { Color32::from_rgba_unmultiplied(70, 10, 16, 240) } else { Color32::from_black_alpha(180) };
    let area = egui::Area::new(egui::Id::unique("build")).anchor(Align2::LEFT_BOTTOM, [0.0, 0.0]);
    area.interactable(false).fade_in(false).show(egui, |ui| {
        egui::Frame::new().fill(fill).inner_margin(8.0).show(ui, |ui| {
            ui.set_max_width(window.width() - 16.0);
            ui.add(
                egui::Label::new(RichText::new(text).font(FontId::monospace(FONT_SIZE)).color(Color32::WHITE)).wrap(),
            );
        });
    });
}
