//! The host's part in a 2D frame: the viewport and the pointer before it, and its own words after it.

use std::time::Duration;

use callboard_2d::{Color, Draw, DrawList, Language, Pointer, Space, Vec2, Viewport, Volumes};

use super::Host;
use crate::{
    Device, DeviceEvent, Key,
    overlay::{self, Shown},
    viewer::Viewer,
};

/// A notice is drawn for a second, and for this much longer with each character.
const READING_TIME: Duration = Duration::from_millis(50);
const STATS_KEY: &str = "F3";

pub(super) struct Screen {
    shown: Shown,
    has_stats_key: bool,
    /// The size in points, and the pixels to a point. An engine that never tells them sets the viewport itself.
    size: Option<(Vec2, f32)>,
    /// The same holds for the pointer.
    pointer: Option<Pointer>,
    /// The notice that is drawn, and for how much longer.
    notice: Option<(String, Duration)>,
    has_drawn: bool,
    /// What the last frame of a pause drew.
    paused_picture: Option<(Vec<Draw>, Color, Viewport)>,
    pub has_changed: bool,
}

impl Screen {
    pub fn new(notices: bool, has_stats_key: bool) -> Self {
        let (size, pointer, notice, paused_picture) = Default::default();
        let shown = Shown { notices, stats: false };
        Self { shown, has_stats_key, size, pointer, notice, has_drawn: false, paused_picture, has_changed: true }
    }

    pub fn note(&mut self, event: &DeviceEvent) {
        match (event, &mut self.pointer) {
            (&DeviceEvent::Resized(size, pixels), _) => self.size = Some((size.into(), pixels)),
            (&DeviceEvent::Pointer(at), pointer) => pointer.get_or_insert_default().position = at.map(Vec2::from),
            (&DeviceEvent::Key(key, down), Some(pointer)) if key.name() == "MouseLeft" && pointer.down != down => {
                pointer.down = down;
                *if down { &mut pointer.pressed } else { &mut pointer.released } = true;
            }
            (DeviceEvent::Focus(false), Some(pointer)) => pointer.down = false,
            _ => {}
        }
    }
}

impl Host {
    /// Shows how a connection is doing, as the key F3 does.
    #[doc(hidden)]
    pub fn show_stats(&mut self, shown: bool) {
        self.screen.shown.stats = shown;
    }

    pub(super) fn prepare_screen(&mut self) {
        let (screen, devices) = (&mut self.screen, &self.shared.devices);
        let is_stats_key = |key: Key| key.name() == STATS_KEY && !devices.bindings.is_bound(key);
        screen.shown.stats ^= screen.has_stats_key && devices.presses().iter().any(|press| is_stats_key(press.key));

        let Some(world) = self.mode.runner_mut().world_mut() else { return };
        // A game without the 2D plugin never empties the list.
        if std::mem::take(&mut screen.has_drawn) {
            world.local::<DrawList>().clear();
        }
        if let Some(language) = self.shared.settings.language() {
            *world.local() = Language::new(&language);
        }
        world.local::<callboard_2d::SharedScreen>().set(devices.seats().iter().filter_map(|seat| seat.player));
        for (group, volume) in self.shared.settings.volumes() {
            world.local::<Volumes>().set(group, volume);
        }
        let viewport = world.local::<Viewport>();
        if let Some((size, pixels_per_point)) = screen.size {
            viewport.window = size;
            viewport.whole_pixels = self.shared.settings.has_integer_scaling().then_some(pixels_per_point);
        }
        let (viewport, has_pointer_input) = (*viewport, world.app().actions().has_pointer);
        if let Some(pointer) = &mut screen.pointer {
            *world.local() = *pointer;
            // A click that ends a wait for a key is not one on the menu too.
            if devices.rebound().is_some() {
                world.local::<Pointer>().pressed = false;
            }
            (pointer.pressed, pointer.released) = (false, false);
        }
        if let Some(pointer) = screen.pointer.filter(|_| has_pointer_input && !self.router.is_captured()) {
            self.aim(pointer.position_in(&viewport, Space::World));
        }
        if let Some(viewer) = (self.mode.runner_mut() as &mut dyn std::any::Any).downcast_mut::<Viewer>() {
            self.shared.devices.presses().iter().for_each(|press| viewer.press(press.key));
        }
    }

    /// Points for the player who has the mouse, through the view that they last saw.
    fn aim(&mut self, position: Option<Vec2>) {
        let devices = &self.shared.devices;
        let owner = devices.seats.worked_by(Device::Keyboard(0)).filter(|&seat| match devices.seats.0[seat].device {
            Some(device) if devices.seats.taken() > 1 => matches!(device, Device::Keyboard(_)),
            _ => !matches!(devices.last_used, Some(Device::Gamepad(_))),
        });
        for seat in 0..devices.seats.0.len() {
            let position = position.filter(|position| owner == Some(seat) && position.is_finite());
            if let Some(pad) = self.mode.runner_mut().pad_in(seat) {
                // It is finite, so it is not refused.
                _ = pad.point(position.map(Into::into));
            }
        }
    }

    pub(super) fn finish_screen(&mut self, elapsed: Duration) {
        let screen = &mut self.screen;
        screen.notice = screen.notice.take().and_then(|(text, left)| Some((text, left.checked_sub(elapsed)?)));
        if let Some(notice) = self.shared.notices.iter().rfind(|notice| screen.shown.notices && !notice.is_quiet) {
            let text = notice.to_string();
            let time = Duration::from_secs(1) + READING_TIME * text.chars().take(140).count() as u32;
            screen.notice = Some((text, time));
        }
        screen.has_drawn = self.mode.draw(screen.shown);
        let is_paused = self.mode.is_paused();
        let Some(world) = self.mode.runner_mut().world_mut() else { return };
        if let Some((text, _)) = screen.notice.as_ref().filter(|_| !screen.has_drawn || screen.shown.stats) {
            overlay::banner(world, text);
            screen.has_drawn = true;
        }

        let (viewport, list) = (*world.local::<Viewport>(), world.local::<DrawList>());
        let is_same = |(items, background, view): &(Vec<Draw>, Color, Viewport)| {
            (*background, *view) == (list.background, viewport) && items == list.items()
        };
        screen.has_changed = !is_paused || !screen.paused_picture.as_ref().is_some_and(is_same);
        if screen.has_changed {
            screen.paused_picture = is_paused.then(|| (list.items().to_vec(), list.background, viewport));
        }
    }
}
