//! The window, and what it does in each frame.

use std::{
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use callboard_2d::{DrawList, Images, Pointer, Viewport, vec2};
use callboard_core::World;
use eframe::egui::{self, Event, Key, ViewportCommand};

use crate::{
    canvas::Canvas,
    gamepads::{GamepadEvent, Gamepads},
    keys::Keys,
    speaker::Speaker,
};

const INITIAL_SIZE: [f32; 2] = [960.0, 540.0];
const MIN_SIZE: [f32; 2] = [160.0, 90.0];
/// Where the display does not pace frames, this keeps them from taking a whole core.
const MIN_FRAME_TIME: Duration = Duration::from_millis(2);

/// What a window shows: a local game, a replay, or one end of a network game.
pub trait Session {
    /// The world that is rendered. The window sets its [`Viewport`] and [`Pointer`], and paints its [`DrawList`].
    fn world(&mut self) -> &mut World;

    /// A key went down or came up, under the name by which the app bound it.
    fn key(&mut self, name: &str, down: bool);

    /// A stick is pushed this far, from 0 to 1, in the direction of this name. Unless this is passed on to
    /// [`Pad::tilt`](callboard_core::Pad::tilt), the direction is a key that is down past half way.
    fn tilt(&mut self, name: &str, tilt: f32) {
        self.key(name, tilt > 0.5);
    }

    /// Keys that the session itself wants to hear of, besides those that the app binds.
    #[doc(hidden)]
    fn own_keys(&self) -> &[&'static str] {
        &[]
    }

    /// Runs the ticks that are due and renders the world. `Break` closes the window.
    fn frame(&mut self, elapsed: Duration) -> ControlFlow<()>;

    /// The window has closed, and no frame follows. What must not be lost is stored here: when macOS ends the program,
    /// as from the Dock or at logging out, this is called but [`play`] never returns.
    fn close(&mut self) {}
}

/// Why there is no window.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WindowError {
    /// There is no display, or it cannot show a window.
    #[error("cannot open a window: {0}")]
    Unavailable(String),
    /// The app binds a key that no keyboard has.
    #[error("the game binds the unknown key {name:?}{}", nearest.map(|key| format!("; did you mean {key:?}?")).unwrap_or_default())]
    #[non_exhaustive]
    UnknownKey {
        /// The name in the binding.
        name: &'static str,
        /// The key that was probably meant.
        nearest: Option<&'static str>,
    },
}

/// Shows a session until the player closes the window or the session breaks off. Call it on the main thread.
///
/// The world is left as it is, for [`Session::close`] or the caller to shut down.
pub fn play(session: &mut dyn Session) -> Result<(), WindowError> {
    let title = session.world().app().name().to_owned();
    let mut window = Window::new(session)?;
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size(INITIAL_SIZE).with_min_inner_size(MIN_SIZE),
        centered: true,
        dithering: false,
        // With these on, Ctrl would swallow the keys X, C and V.
        clipboard_shortcuts: false,
        ..Default::default()
    };
    open(&title, options, EframeApp(&mut window))
}

pub(crate) fn open(title: &str, options: eframe::NativeOptions, app: impl eframe::App) -> Result<(), WindowError> {
    check_display()?;
    #[cfg(target_os = "macos")]
    let options = eframe::NativeOptions { event_loop_builder: Some(Box::new(omit_default_menu)), ..options };
    let mut opened = false;
    let create = |_: &eframe::CreationContext| {
        opened = true;
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    match catch_unwind(AssertUnwindSafe(|| eframe::run_native(title, options, Box::new(create)))) {
        Ok(result) => result.map_err(|error| WindowError::Unavailable(error.to_string())),
        // The window system's bindings panic when one of its libraries is missing.
        Err(_) if !opened => {
            Err(WindowError::Unavailable("the window system failed to start, as reported above".into()))
        }
        Err(panic) => resume_unwind(panic),
    }
}

/// The default menu takes Cmd+Q, and ends the process with no chance to ask anything. Without it, Cmd+Q is a key.
#[cfg(target_os = "macos")]
fn omit_default_menu(builder: &mut eframe::EventLoopBuilder<eframe::UserEvent>) {
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(builder, false);
}

/// Fails as [`play`] would where there is no display, for a caller that has much to do before it opens a window.
#[doc(hidden)]
pub fn check_display() -> Result<(), WindowError> {
    let why = "there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)";
    if has_display() { Ok(()) } else { Err(WindowError::Unavailable(why.into())) }
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_vendor = "apple")) || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().any(is_set)
}

struct Window<'a> {
    session: &'a mut dyn Session,
    keys: Keys,
    gamepads: Gamepads,
    speaker: Speaker,
    canvas: Canvas,
    /// The images that the canvas was made for.
    images: Option<Arc<Images>>,
    last_frame: Option<Instant>,
}

impl<'a> Window<'a> {
    fn new(session: &'a mut dyn Session) -> Result<Self, WindowError> {
        let own_keys = session.own_keys().to_vec();
        let keys = Keys::of(session.world().app(), &own_keys)?;
        let (gamepads, speaker) = (Gamepads::new(), Speaker::new());
        Ok(Self {
            session,
            keys,
            gamepads,
            speaker,
            canvas: Canvas::new(Images::new()),
            images: None,
            last_frame: None,
        })
    }

    fn read_input(&mut self, egui: &egui::Context) {
        // By default egui takes Ctrl+Q, Ctrl+Plus, Ctrl+Minus and Ctrl+0 for itself.
        egui.options_mut(|options| {
            options.zoom_with_keyboard = false;
            options.quit_shortcuts.clear();
        });
        let size = egui.content_rect().size();
        self.session.world().local::<Viewport>().window = vec2(size.x, size.y);
        egui.input(|input| {
            for event in &input.events {
                self.keys.translate(event, |name, down| self.session.key(name, down));
            }
            let pointer = self.session.world().local::<Pointer>();
            pointer.position = input.pointer.latest_pos().map(|at| vec2(at.x, at.y));
            pointer.down = input.pointer.primary_down();
            pointer.pressed = input.pointer.primary_pressed();
            pointer.released = input.pointer.primary_released();
        });
        self.shortcuts(egui);
    }

    /// Acts on the window's own keys, unless the game binds them: F11, and on macOS Cmd+Q.
    fn shortcuts(&self, egui: &egui::Context) {
        let is_quit = |event: &Event| {
            matches!(*event, Event::Key { key: Key::Q, pressed: true, modifiers, .. }
                if modifiers.mac_cmd && !self.keys.binds_chord(Key::Q, modifiers))
        };
        if egui.input(|input| input.events.iter().any(is_quit)) {
            egui.send_viewport_cmd(ViewportCommand::Close);
        }
        if egui.input(|input| input.key_released(Key::F11)) && !self.keys.binds(Key::F11) {
            let is_fullscreen = egui.input(|input| input.viewport().fullscreen == Some(true));
            egui.send_viewport_cmd(ViewportCommand::Fullscreen(!is_fullscreen));
        }
    }

    /// Runs ticks and render hooks.
    fn advance(&mut self, egui: &egui::Context) {
        let now = Instant::now();
        let elapsed = self.last_frame.replace(now).map_or(Duration::ZERO, |last| now - last);
        for event in self.gamepads.poll() {
            match event {
                GamepadEvent::Key(name, down) => self.session.key(name, down),
                GamepadEvent::Tilt(name, tilt) => self.session.tilt(name, tilt),
            }
        }
        if self.session.frame(elapsed).is_break() {
            egui.send_viewport_cmd(ViewportCommand::Close);
        }
        self.speaker.play(self.session.world());
        egui.request_repaint();
    }

    fn paint(&mut self, ui: &egui::Ui) {
        let world = self.session.world();
        // A live reload can bring other images.
        if let Ok(images) = world.app().service::<Images>()
            && self.images.replace(images.clone()).is_none_or(|shown| !Arc::ptr_eq(&shown, images))
        {
            self.canvas.set_images(Images::clone(images));
        }
        let viewport = *world.local::<Viewport>();
        self.canvas.paint(ui.painter(), egui::Pos2::ZERO, world.local::<DrawList>(), &viewport);
    }
}

/// The app that eframe owns. It only borrows the window's state, so that the state outlives eframe.
struct EframeApp<'a, 'b>(&'a mut Window<'b>);

impl eframe::App for EframeApp<'_, '_> {
    fn logic(&mut self, egui: &egui::Context, _: &mut eframe::Frame) {
        if let Some(last) = self.0.last_frame {
            std::thread::sleep(MIN_FRAME_TIME.saturating_sub(last.elapsed()));
        }
        // A hidden window gets no `ui` and no fresh input, but must still hear an interrupt or its server.
        if egui.input(|input| input.viewport().visible() == Some(false)) {
            *self.0.session.world().local() = Pointer::default();
            self.0.advance(egui);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.0.read_input(ui.ctx());
        self.0.advance(ui.ctx());
        self.0.paint(ui);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.0.session.close();
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        [0.0, 0.0, 0.0, 1.0]
    }
}

#[cfg(test)]
mod tests {
    use callboard_core::{App, Button};
    use egui::{Modifiers, PointerButton, Pos2, ViewportId};

    use super::*;

    /// A session that notes what reached it before each frame, and ends when End goes down.
    struct Notes {
        world: World,
        keys: Vec<(String, bool)>,
        frames: Vec<(usize, Pointer)>,
        is_closed: bool,
    }

    impl Notes {
        fn binding(key: &'static str) -> Self {
            Self::binding_all([key, "End"])
        }

        fn binding_all<const N: usize>(keys: [&'static str; N]) -> Self {
            let app = App::builder().button(Button::new("act"), keys).build().unwrap();
            Self { world: World::new(&app, 0), keys: Vec::new(), frames: Vec::new(), is_closed: false }
        }
    }

    impl Session for Notes {
        fn world(&mut self) -> &mut World {
            &mut self.world
        }

        fn key(&mut self, name: &str, down: bool) {
            self.keys.push((name.into(), down));
        }

        fn frame(&mut self, _: Duration) -> ControlFlow<()> {
            self.frames.push((self.keys.len(), *self.world.local()));
            if self.keys.contains(&("End".into(), true)) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }

        fn close(&mut self) {
            self.is_closed = true;
        }
    }

    /// Runs a frame of 640 by 400 for each list of events, and returns what was asked of the window system.
    fn show(session: &mut Notes, frames: &[&[Event]]) -> Vec<ViewportCommand> {
        let (egui, mut window, mut commands) = (egui::Context::default(), Window::new(session).unwrap(), Vec::new());
        for events in frames {
            let screen_rect = Some(egui::Rect::from_min_max(Pos2::ZERO, Pos2::new(640.0, 400.0)));
            let input = egui::RawInput { events: events.to_vec(), screen_rect, ..Default::default() };
            let mut output = egui.run_ui(input, |ui| {
                window.read_input(ui.ctx());
                window.advance(ui.ctx());
                window.paint(ui);
            });
            output.textures_delta.clear();
            commands.extend(output.viewport_output[&ViewportId::ROOT].commands.iter().cloned());
        }
        assert_eq!(egui.zoom_factor(), 1.0);
        commands
    }

    fn tap(key: Key) -> [Event; 2] {
        chord(Modifiers::NONE, key)
    }

    fn chord(modifiers: Modifiers, key: Key) -> [Event; 2] {
        [true, false].map(|pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers })
    }

    #[test]
    fn a_tap_within_one_frame_arrives_whole_before_that_frame_runs() {
        let mut notes = Notes::binding("Z");
        show(&mut notes, &[&tap(Key::Z), &tap(Key::Y)]);
        assert_eq!(notes.keys, [("Z".into(), true), ("Z".into(), false)]);
        assert_eq!(notes.frames[0].0, 2);
        assert_eq!(notes.world.local::<Viewport>().window, vec2(640.0, 400.0));
    }

    #[test]
    fn a_click_within_one_frame_is_seen_by_that_frame_alone() {
        let (pos, button, modifiers) = (Pos2::new(30.0, 40.0), PointerButton::Primary, Default::default());
        let click = [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
        let mut notes = Notes::binding("Z");
        show(&mut notes, &[&click, &[], &[Event::PointerGone]]);
        let seen = notes.frames.iter().map(|(_, pointer)| (pointer.position, pointer.pressed, pointer.released));
        let there = Some(vec2(30.0, 40.0));
        assert_eq!(seen.collect::<Vec<_>>(), [(there, true, true), (there, false, false), (None, false, false)]);
    }

    #[test]
    fn f11_asks_for_full_screen_and_a_session_that_breaks_off_closes_the_window() {
        let commands = show(&mut Notes::binding("Z"), &[&tap(Key::F11)]);
        assert!(commands.contains(&ViewportCommand::Fullscreen(true)) && !commands.contains(&ViewportCommand::Close));
        assert!(show(&mut Notes::binding("Z"), &[&tap(Key::End)]).contains(&ViewportCommand::Close));
    }

    #[test]
    fn keys_with_ctrl_reach_the_game_and_neither_close_nor_zoom_it() {
        let ctrl = Modifiers::CTRL | Modifiers::COMMAND;
        for (key, name) in [(Key::Q, "Q"), (Key::Minus, "Minus"), (Key::Plus, "Plus"), (Key::Equals, "Equals")] {
            let mut notes = Notes::binding(name);
            assert!(!show(&mut notes, &[&chord(ctrl, key), &[], &[]]).contains(&ViewportCommand::Close));
            assert_eq!(notes.keys, [(name.into(), true), (name.into(), false)]);
        }
    }

    #[test]
    fn the_windows_own_keys_give_way_to_a_game_that_binds_them() {
        let quit = chord(Modifiers::MAC_CMD | Modifiers::COMMAND, Key::Q);
        assert!(show(&mut Notes::binding("Q"), &[&quit]).contains(&ViewportCommand::Close));
        assert!(!show(&mut Notes::binding_all(["SuperLeft", "Q"]), &[&quit]).contains(&ViewportCommand::Close));
        assert!(!show(&mut Notes::binding("F11"), &[&tap(Key::F11)]).contains(&ViewportCommand::Fullscreen(true)));
    }

    #[test]
    fn a_session_hears_of_the_end_before_the_window_system_returns() {
        let mut notes = Notes::binding("Z");
        eframe::App::on_exit(&mut EframeApp(&mut Window::new(&mut notes).unwrap()), None);
        assert!(notes.is_closed);
    }

    #[test]
    fn a_misspelt_key_is_refused_before_any_window_opens() {
        let error = play(&mut Notes::binding("Escpae")).unwrap_err().to_string();
        assert_eq!(error, "the game binds the unknown key \"Escpae\"; did you mean \"Escape\"?");
    }
}
