//! The game's window: a shell that gives a host its events and its time, and paints what that draws.

mod labels;
#[cfg(test)]
mod tests;
mod wishes;

use std::{
    ops::ControlFlow,
    sync::Arc,
    time::{Duration, Instant},
};

use callboard_2d::{DrawList, Images, Viewport};
use callboard_host::{DeviceEvent, Host, HostAccess, Key};
use eframe::egui::{self, Event, ViewportCommand};
use winit::{event::WindowEvent, platform::modifier_supplement::KeyEventExtModifierSupplement};

use self::wishes::Wishes;
use crate::{
    WindowError,
    canvas::Canvas,
    event_loop::{self, Shell},
    events,
    gamepads::Gamepads,
    speaker::Speaker,
};

/// Where the display does not pace frames, this keeps them from taking a whole core.
const MIN_FRAME_TIME: Duration = Duration::from_millis(2);
/// A window that is not asked to paint for this long is taken to be hidden.
const OVERDUE_TIME: Duration = Duration::from_millis(100);
/// How often a hidden window runs a frame, and a resting one looks at its gamepads.
const UNSEEN_FRAME_TIME: Duration = Duration::from_millis(16);

/// What a window shows: a [`Host`], and whatever its owner does around that.
pub trait Session {
    /// The host.
    fn host(&mut self) -> &mut Host;

    /// The host has run a frame of this length.
    fn after_frame(&mut self, elapsed: Duration) {
        _ = elapsed;
    }

    /// The window has closed, and no frame follows. What must not be lost is stored here: when macOS ends the program,
    /// as from the Dock or at logging out, this is called but [`play`] never returns.
    fn close(&mut self) {
        self.host().close();
    }
}

impl Session for Host {
    fn host(&mut self) -> &mut Host {
        self
    }
}

/// Shows a session until the player closes the window or its host has finished. Call it once, on the main thread.
pub fn play(session: &mut dyn Session) -> Result<(), WindowError> {
    event_loop::check_display()?;
    let mut window = Window::new(session);
    let (title, options) = window.prepare();
    event_loop::open(&title, options, &mut window)
}

pub(crate) struct Window<'a> {
    session: &'a mut dyn Session,
    gamepads: Gamepads,
    speaker: Speaker,
    canvas: Canvas,
    /// The images that the canvas was made for.
    images: Option<Arc<Images>>,
    wishes: Wishes,
    /// The size in points, and the pixels to a point.
    size: Option<([f32; 2], f32)>,
    /// The size that the player has left the window at, when it last filled no screen.
    pub own_size: Option<[f32; 2]>,
    is_fullscreen: Option<bool>,
    last_frame: Option<Instant>,
    /// How many frames have run since the last was painted.
    unpainted: u32,
}

impl<'a> Window<'a> {
    pub fn new(session: &'a mut dyn Session) -> Self {
        let (images, size, own_size, is_fullscreen, last_frame) = Default::default();
        let (wishes, canvas) = (Wishes::of(session.host()), Canvas::new(Images::new()));
        let (gamepads, speaker) = (Gamepads::new(), Speaker::new());
        Self {
            session,
            gamepads,
            speaker,
            canvas,
            images,
            wishes,
            size,
            own_size,
            is_fullscreen,
            last_frame,
            unpainted: 0,
        }
    }

    /// Tells the host of the keyboard and the language, and gives the title and the options to open the window with.
    pub fn prepare(&mut self) -> (String, eframe::NativeOptions) {
        let host = self.session.host();
        for label in labels::of_keyboard().unwrap_or_default() {
            host.input(label);
        }
        if let Some(locale) = sys_locale::get_locale() {
            host.input(DeviceEvent::Locale(locale));
        }
        let options = eframe::NativeOptions {
            viewport: self.wishes.viewport(host),
            centered: true,
            dithering: false,
            // With these on, Ctrl would swallow the keys X, C and V.
            clipboard_shortcuts: false,
            ..Default::default()
        };
        (host.window().title().to_owned(), options)
    }

    #[cfg(feature = "editor")]
    pub fn host(&mut self) -> &mut Host {
        self.session.host()
    }

    fn read_input(&mut self, egui: &egui::Context) {
        // By default egui takes Ctrl+Q, Ctrl+Plus, Ctrl+Minus and Ctrl+0 for itself.
        egui.options_mut(|options| {
            options.zoom_with_keyboard = false;
            options.quit_shortcuts.clear();
        });
        let (host, size) = (self.session.host(), (egui.content_rect().size().into(), egui.pixels_per_point()));
        if self.size.replace(size) != Some(size) {
            host.input(DeviceEvent::Resized(size.0, size.1));
        }
        let (events, viewport) = egui.input(|input| (input.events.clone(), input.viewport().clone()));
        // The window system has ways of its own to fill the screen.
        if let Some(now) = viewport.fullscreen
            && self.is_fullscreen.replace(now).is_some_and(|before| before != now)
        {
            host.settings().set_fullscreen(now);
        }
        if viewport.fullscreen != Some(true) && viewport.maximized != Some(true) {
            self.own_size = Some(size.0);
        }
        for event in &events {
            if let Some(event) = events::translate(event, egui::Pos2::ZERO) {
                host.input(event);
            } else if let Event::Key { key, pressed: true, repeat: false, modifiers, .. } = *event {
                shortcut(host, egui, key, modifiers);
            }
        }
    }

    fn poll_gamepads(&mut self) {
        let host = self.session.host();
        for event in self.gamepads.poll() {
            host.input(event);
        }
    }

    /// Runs ticks and render hooks.
    fn advance(&mut self) {
        let now = Instant::now();
        let elapsed = self.last_frame.replace(now).map_or(Duration::ZERO, |last| now - last);
        self.session.host().frame(elapsed);
        self.session.after_frame(elapsed);
        if let Some(world) = self.session.host().world_mut() {
            self.speaker.play(world);
        }
        self.unpainted = self.unpainted.saturating_add(1);
    }

    fn paint(&mut self, ui: &egui::Ui) {
        self.unpainted = 0;
        let Some(world) = self.session.host().world_mut() else { return };
        // A live reload can bring other images.
        if let Ok(images) = world.app().service::<Images>()
            && self.images.replace(images.clone()).is_none_or(|shown| !Arc::ptr_eq(&shown, images))
        {
            self.canvas.set_images(Images::clone(images));
        }
        let viewport = *world.local::<Viewport>();
        self.canvas.paint(ui.painter(), egui::Pos2::ZERO, world.local::<DrawList>(), &viewport);
    }

    /// When the next frame must run, if the display has not asked for one by then.
    fn next_frame(&mut self) -> Option<Instant> {
        let unseen = if self.unpainted > 0 { UNSEEN_FRAME_TIME } else { OVERDUE_TIME };
        Some(self.last_frame? + Some(self.session.host().rest()).filter(|rest| !rest.is_zero()).unwrap_or(unseen))
    }
}

/// Acts on the window's own keys, unless the game binds them: F11, pasting into a text field, and on macOS Cmd+Q.
fn shortcut(host: &mut Host, egui: &egui::Context, key: egui::Key, modifiers: egui::Modifiers) {
    let is_typing = host.devices().is_typing();
    let mut is_bound = |name| Key::named(name).is_some_and(|key| host.devices().bindings().is_bound(key));
    match key {
        egui::Key::V if modifiers.command && is_typing => egui.send_viewport_cmd(ViewportCommand::RequestPaste),
        egui::Key::Q if modifiers.mac_cmd && !(is_bound("Q") && (is_bound("SuperLeft") || is_bound("SuperRight"))) => {
            host.window().close();
        }
        egui::Key::F11 if !is_bound("F11") => {
            let is_fullscreen = host.settings().is_fullscreen();
            host.settings().set_fullscreen(!is_fullscreen);
        }
        _ => {}
    }
}

impl Shell for Window<'_> {
    fn ui(&mut self, ui: &mut egui::Ui) {
        let since = self.last_frame.map_or(Duration::MAX, |last| last.elapsed());
        self.read_input(ui.ctx());
        // In a pause, the frame that has asked for this painting is still good.
        if self.unpainted == 0 || self.session.host().rest().is_zero() {
            std::thread::sleep(MIN_FRAME_TIME.saturating_sub(since));
            self.poll_gamepads();
            self.advance();
        }
        self.paint(ui);
        self.wishes.update(self.session.host(), ui.ctx());
        if self.session.host().rest().is_zero() {
            ui.ctx().request_repaint();
        }
    }

    /// Keys are taken here, since egui has them only for a window that is painted, and by label.
    fn window_event(&mut self, event: &WindowEvent) {
        let host = self.session.host();
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                // winit makes up presses of the keys that are down when the window gets the keyboard.
                let is_down = event.state.is_pressed();
                let Some(key) =
                    events::place(event.physical_key).filter(|_| !(is_down && (*is_synthetic || event.repeat)))
                else {
                    return;
                };
                if let Some(label) = event.key_without_modifiers().to_text().and_then(|text| text.parse().ok()) {
                    host.input(DeviceEvent::Label(key, label));
                }
                host.input(DeviceEvent::Key(key, is_down));
            }
            WindowEvent::Focused(focused) => host.input(DeviceEvent::Focus(*focused)),
            _ => {}
        }
    }

    fn wake(&mut self, egui: &egui::Context) -> ControlFlow<(), Instant> {
        self.poll_gamepads();
        // A window that starts hidden is never painted.
        let due = self.next_frame();
        self.last_frame.get_or_insert_with(Instant::now);
        if due.is_some_and(|due| due <= Instant::now()) {
            self.advance();
            let host = self.session.host();
            if host.has_changed() || host.rest().is_zero() || Wishes::of(host) != self.wishes {
                egui.request_repaint();
            }
        }
        if self.session.host().is_finished() {
            return ControlFlow::Break(());
        }
        let soon = Instant::now() + UNSEEN_FRAME_TIME;
        ControlFlow::Continue(
            self.next_frame().map_or(soon, |next| if self.gamepads.any() { next.min(soon) } else { next }),
        )
    }

    fn close(&mut self) {
        let settings = self.session.host().settings();
        if let Some(size) = self.own_size.filter(|&size| size != settings.window_size()) {
            settings.set_window_size(size);
        }
        self.session.close();
    }
}
