//! Opens a window, and runs its events.
//!
//! eframe calls an app only to paint, and the system asks for no painting of a window that is hidden. So the loop is
//! ours, with eframe inside it. A shell then hears of keys and time whether or not it is seen.

use std::{
    cell::{OnceCell, RefCell},
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    time::Instant,
};

use eframe::{UserEvent, egui};
use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, StartCause, WindowEvent},
    event_loop::{self, ActiveEventLoop, EventLoop},
    window::WindowId,
};

/// Why there is no window.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WindowError {
    /// There is no display, or it cannot show a window.
    #[error("cannot open a window: {0}")]
    Unavailable(String),
}

/// What is shown in a window.
pub(crate) trait Shell {
    /// Paints a frame.
    fn ui(&mut self, ui: &mut egui::Ui);

    /// Runs before each frame, and in place of it when eframe knows that the window is hidden.
    fn logic(&mut self, _: &egui::Context) {}

    /// Hears an event as the system gives it.
    fn window_event(&mut self, _: &WindowEvent) {}

    /// Does what is due without painting. It says when it wants to be called again at the latest, or ends the loop.
    fn wake(&mut self, egui: &egui::Context) -> ControlFlow<(), Instant>;

    /// The window has closed. When macOS ends the program, as from the Dock, [`open`] never returns after this.
    fn close(&mut self);
}

/// Shows a shell until its window closes. A process can do so once, and only on its main thread.
pub(crate) fn open(title: &str, options: eframe::NativeOptions, shell: &mut dyn Shell) -> Result<(), WindowError> {
    check_display()?;
    let (shell, egui) = (RefCell::new(shell), OnceCell::new());
    let run = || {
        let mut builder = EventLoop::with_user_event();
        // The default menu takes Cmd+Q, and ends the process with no chance to ask anything. Without it, Cmd+Q is a key.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        let event_loop = builder.build()?;
        let create = |context: &eframe::CreationContext| {
            egui.get_or_init(|| context.egui_ctx.clone());
            Ok(Box::new(App(&shell)) as Box<dyn eframe::App>)
        };
        let eframe = eframe::create_native(title, options, Box::new(create), &event_loop);
        event_loop.run_app(&mut Handler { eframe, shell: &shell, egui: &egui })
    };
    // eframe only logs why it has failed, and the system's bindings panic when one of its libraries is missing.
    match (catch_unwind(AssertUnwindSafe(run)), egui.get()) {
        (Ok(Err(error)), _) => Err(WindowError::Unavailable(error.to_string())),
        (_, None) => Err(WindowError::Unavailable("the window system failed to start, as reported above".into())),
        (Ok(Ok(())), _) => Ok(()),
        (Err(panic), _) => resume_unwind(panic),
    }
}

/// Fails as opening a window would where there is no display, for a caller that has much to do before that.
#[doc(hidden)]
pub fn check_display() -> Result<(), WindowError> {
    let why = "there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)";
    if has_display() { Ok(()) } else { Err(WindowError::Unavailable(why.into())) }
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_vendor = "apple")) || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().any(is_set)
}

type SharedShell<'a, 'b> = &'a RefCell<&'b mut dyn Shell>;

struct App<'a, 'b>(SharedShell<'a, 'b>);

impl eframe::App for App<'_, '_> {
    fn logic(&mut self, egui: &egui::Context, _: &mut eframe::Frame) {
        self.0.borrow_mut().logic(egui);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.0.borrow_mut().ui(ui);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.0.borrow_mut().close();
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        [0.0, 0.0, 0.0, 1.0]
    }
}

struct Handler<'a, 'b> {
    eframe: eframe::EframeWinitApplication<'a>,
    shell: SharedShell<'a, 'b>,
    egui: &'a OnceCell<egui::Context>,
}

impl ApplicationHandler<UserEvent> for Handler<'_, '_> {
    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        self.shell.borrow_mut().window_event(&event);
        self.eframe.window_event(event_loop, window, event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.eframe.about_to_wait(event_loop);
        let Some(egui) = self.egui.get().filter(|_| !event_loop.exiting()) else { return };
        match (self.shell.borrow_mut().wake(egui), event_loop.control_flow()) {
            (ControlFlow::Break(()), _) => event_loop.exit(),
            (ControlFlow::Continue(ours), event_loop::ControlFlow::WaitUntil(theirs)) if theirs <= ours => {}
            (ControlFlow::Continue(ours), _) => event_loop.set_control_flow(event_loop::ControlFlow::WaitUntil(ours)),
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        self.eframe.new_events(event_loop, cause);
    }

    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.eframe.resumed(event_loop);
    }

    fn suspended(&mut self, event_loop: &ActiveEventLoop) {
        self.eframe.suspended(event_loop);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: UserEvent) {
        self.eframe.user_event(event_loop, event);
    }

    fn device_event(&mut self, event_loop: &ActiveEventLoop, device: DeviceId, event: DeviceEvent) {
        self.eframe.device_event(event_loop, device, event);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.eframe.exiting(event_loop);
    }
}
