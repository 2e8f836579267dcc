//! From keys and the pointer to what one frame does to a menu.

use std::collections::VecDeque;

use callboard_2d::{Anchor, Rect, Render2d, Space, Vec2};
use callboard_core::FrameCx;
use callboard_host::{HostAccess, Key};

use crate::page::{Drag, Page};

/// A key that is held begins to repeat after the first of these times, and then does so at the second. They are seconds.
const REPEAT_TIMES: [f64; 2] = [0.4, 0.08];
/// Presses that no frame has taken. More are mashing, and would play out long after.
const MAX_WAITING: usize = 16;
const LINES_PER_NOTCH: f32 = 2.0;
/// How far beside the scroll bar a press takes hold of it, in heights of a line.
const BAR_REACH: f32 = 2.0;

#[derive(Clone, Copy, PartialEq)]
enum Intent {
    Vertical(i32),
    Horizontal(i32),
    Accept,
    Back,
    Erase,
}

/// In a text field, the keys that type are text.
fn intent_of(key: Key, is_on_field: bool) -> Option<Intent> {
    Some(match (key.name(), is_on_field) {
        ("Up" | "PadUp" | "LeftStickUp", _) | ("W", false) => Intent::Vertical(-1),
        ("Down" | "PadDown" | "LeftStickDown", _) | ("S", false) => Intent::Vertical(1),
        ("Left" | "PadLeft" | "LeftStickLeft", _) | ("A", false) => Intent::Horizontal(-1),
        ("Right" | "PadRight" | "LeftStickRight", _) | ("D", false) => Intent::Horizontal(1),
        ("Enter" | "NumpadEnter" | "PadSouth", _) | ("Space", false) => Intent::Accept,
        ("Escape" | "PadEast" | "MouseBack", _) => Intent::Back,
        ("Backspace", true) => Intent::Erase,
        _ => return None,
    })
}

/// What this frame does to the row that has the focus.
#[derive(Default)]
pub(crate) struct Input {
    pub has_moved: bool,
    pub accepts: bool,
    pub is_from_gamepad: bool,
    pub backs_out: bool,
    /// Left is -1, and right is 1.
    pub turn: i32,
    /// The same for up and down, while a gamepad is spelling.
    pub spin: i32,
    pub erased: usize,
    pub typed: String,
    /// Whether the pointer's button has gone down on the row.
    pub clicks: bool,
    /// Where the pointer holds the row's control, which reaches from 0 to 1.
    pub held_at: Option<f32>,
}

/// What is kept of the devices from frame to frame.
#[derive(Default)]
pub(crate) struct Reader {
    /// A frame takes presses only up to one that may change the rows, so that a quick player loses none.
    waiting: VecDeque<Key>,
    /// The key that is held, and the render clock's time of its next repeat.
    repeating: Option<(Key, f64)>,
    pointer: Option<Vec2>,
}

impl Reader {
    pub fn read(&mut self, cx: &mut FrameCx, page: &mut Page) -> Input {
        let mut input = Input { typed: cx.devices().typed().into(), ..Input::default() };
        self.queue_keys(cx);
        while let Some(key) = self.waiting.pop_front() {
            match intent_of(key, page.is_on_field()) {
                None => continue,
                Some(Intent::Erase) => input.erased += 1,
                Some(Intent::Vertical(step)) if !page.is_spelling => {
                    page.focus = (page.focus as i32 + step).rem_euclid(page.targets.len().max(1) as i32) as usize;
                    (page.follows_focus, input.has_moved) = (true, true);
                }
                Some(intent) => {
                    match intent {
                        Intent::Vertical(step) => input.spin = step,
                        Intent::Horizontal(step) => input.turn = step,
                        Intent::Accept => (input.accepts, input.is_from_gamepad) = (true, key.is_on_gamepad()),
                        _ => input.backs_out = true,
                    }
                    break;
                }
            }
        }
        self.read_pointer(cx, page, &mut input);
        input
    }

    /// Takes note of the pointer without acting on it, so that a menu which opens under it keeps its first focus.
    pub fn pass_over(&mut self, cx: &mut FrameCx) {
        self.pointer = cx.pointer().position;
    }

    fn queue_keys(&mut self, cx: &mut FrameCx) {
        let (clock, devices) = (cx.clock(), cx.devices());
        for press in devices.presses() {
            self.waiting.push_back(press.key);
            let repeats = intent_of(press.key, false).map_or(press.key.name() == "Backspace", |intent| {
                matches!(intent, Intent::Vertical(_) | Intent::Horizontal(_))
            });
            self.repeating = repeats.then_some((press.key, clock + REPEAT_TIMES[0]));
        }
        self.repeating = self.repeating.filter(|&(key, _)| devices.is_held(key));
        if let Some((key, due)) = self.repeating.as_mut().filter(|(_, due)| *due <= clock) {
            self.waiting.push_back(*key);
            *due = clock + REPEAT_TIMES[1];
        }
        self.waiting.truncate(MAX_WAITING);
    }

    fn read_pointer(&mut self, cx: &mut FrameCx, page: &mut Page, input: &mut Input) {
        page.scroll -= cx.devices().scrolled() * LINES_PER_NOTCH * page.line_height;
        let pointer = cx.pointer();
        let has_moved = std::mem::replace(&mut self.pointer, pointer.position) != pointer.position;
        page.drag = page.drag.filter(|_| pointer.down && !pointer.pressed);
        let Some(at) = pointer.position.map(|at| cx.viewport().from_window(Space::Screen(Anchor::Center), at)) else {
            return;
        };

        let under = page.targets.iter().position(|target| target.area.is_some_and(|area| area.contains(at)));
        // The bar is too thin for a finger, so a press beside it counts too, unless that is on a row.
        let is_on_bar = |bar: Rect| under.is_none() && bar.grown(Vec2::X * BAR_REACH * page.line_height).contains(at);
        if pointer.pressed && page.scroll_bar.is_some_and(is_on_bar) {
            page.drag = Some(Drag::ScrollBar);
        } else if let Some(row) = under.filter(|_| page.drag.is_none() && (has_moved || pointer.pressed)) {
            let has_changed = std::mem::replace(&mut page.focus, row) != row;
            (input.has_moved, page.is_spelling) = (input.has_moved || has_changed, page.is_spelling && !has_changed);
            if pointer.pressed {
                let control = page.targets[row].control;
                input.clicks = true;
                page.drag = control.grown(Vec2::splat(page.line_height / 2.0)).contains(at).then_some(Drag::Row);
            }
        }
        match (page.drag, page.scroll_bar, page.targets.get(page.focus)) {
            (Some(Drag::ScrollBar), Some(bar), _) => {
                page.scroll = (at.y - bar.min.y) / bar.size().y * page.scroll_range
            }
            (Some(Drag::Row), _, Some(target)) => {
                input.held_at = Some(((at.x - target.control.min.x) / target.control.size().x).clamp(0.0, 1.0));
            }
            _ => {}
        }
    }
}
