//! Gives the window what its host asks for.

use callboard_2d::{Bitmap, Images};
use callboard_host::{Cursor, Host, HostAccess};
use eframe::egui::{self, CursorGrab, CursorIcon, IconData, ViewportBuilder, ViewportCommand};

const MIN_SIZE: [f32; 2] = [160.0, 90.0];

/// What the window has been told. Only a change is told again, so the player can still move and resize it.
#[derive(Clone, PartialEq)]
pub(super) struct Wishes {
    title: String,
    size: [f32; 2],
    is_fullscreen: bool,
    confines_pointer: bool,
}

impl Wishes {
    pub fn of(host: &mut Host) -> Self {
        Self {
            title: callboard_core::tools::printable(host.window().title()),
            size: host.settings().window_size(),
            is_fullscreen: host.settings().is_fullscreen(),
            confines_pointer: host.window().confines_pointer() && host.window().is_focused(),
        }
    }

    pub fn viewport(&self, host: &mut Host) -> ViewportBuilder {
        let viewport = ViewportBuilder::default().with_title(&self.title).with_fullscreen(self.is_fullscreen);
        // Without an icon of its own, a game is to have none, and not eframe's.
        viewport.with_inner_size(self.size).with_min_inner_size(MIN_SIZE).with_icon(icon(host).unwrap_or_default())
    }

    pub fn update(&mut self, host: &mut Host, egui: &egui::Context) {
        let (new, send) = (Self::of(host), |command| egui.send_viewport_cmd(command));
        if new.title != self.title {
            send(ViewportCommand::Title(new.title.clone()));
        }
        if new.is_fullscreen != self.is_fullscreen {
            send(ViewportCommand::Fullscreen(new.is_fullscreen));
        }
        if new.size != self.size {
            send(ViewportCommand::InnerSize(new.size.into()));
        }
        if new.confines_pointer != self.confines_pointer {
            send(ViewportCommand::CursorGrab(if new.confines_pointer {
                CursorGrab::Confined
            } else {
                CursorGrab::None
            }));
        }
        *self = new;
        egui.set_cursor_icon(match host.window().cursor() {
            Cursor::Hand => CursorIcon::PointingHand,
            Cursor::Crosshair => CursorIcon::Crosshair,
            Cursor::Hidden => CursorIcon::None,
            _ => CursorIcon::Default,
        });
        if host.devices().is_typing() {
            let rect = egui::Rect::from_center_size(egui.content_rect().center(), egui::Vec2::ZERO);
            let purpose = egui::IMEPurpose::Normal;
            let input_method =
                egui::output::IMEOutput { purpose, rect, cursor_rect: rect, should_interrupt_composition: false };
            egui.output_mut(|output| output.ime = Some(input_method));
        }
    }
}

fn icon(host: &mut Host) -> Option<IconData> {
    let name = host.window().icon()?.to_owned();
    let bytes = host.world()?.app().service::<Images>().ok().and_then(|images| images.bytes(&name).ok());
    let bitmap = bytes.ok_or_else(|| "there is no such image".to_owned());
    let bitmap = bitmap.and_then(|bytes| Bitmap::decode(&bytes).map_err(|error| error.to_string()));
    let bitmap = bitmap.inspect_err(|error| tracing::warn!("the window has no icon {name:?}: {error}")).ok()?;
    Some(IconData { rgba: bitmap.rgba().to_vec(), width: bitmap.size().x, height: bitmap.size().y })
}
