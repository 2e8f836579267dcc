//! The rows that a menu can have.

use std::{
    cell::Cell,
    fmt,
    ops::{Deref, DerefMut, Range, RangeInclusive},
};

use callboard_core::{FrameCx, Result};
use callboard_host::{Action, HostAccess, Notice};

use crate::{
    Words,
    input::Input,
    page::{Page, Row, RowKind},
    words::{say, try_say},
};

/// What a gamepad can spell with, in the order in which it comes to them.
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz0123456789.:-_ ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A screen that a menu can [open](Ui::open): one of the [ready ones](crate::screens), or a function of your own.
pub type Screen = fn(&mut Ui) -> Result;

/// Takes a menu's rows, from top to bottom, and says what the player has done to each. It derefs to the render hook's context.
pub struct Ui<'a, 'b> {
    pub(crate) cx: &'a mut FrameCx<'b>,
    pub(crate) page: &'a mut Page,
    pub(crate) input: Input,
    /// Whether this frame's presses are for this menu. The press that has opened it is not.
    pub(crate) listens: bool,
    pub(crate) has_just_opened: bool,
    pub(crate) contents: Contents,
}

/// What a screen has asked for.
#[derive(Default)]
pub(crate) struct Contents {
    pub rows: Vec<Row>,
    focusable: usize,
    /// The rows that scroll, and how many of them are in sight.
    pub list: Option<(Range<usize>, usize)>,
    pub opens: Option<Screen>,
    /// How many screens to go back by.
    pub closes: usize,
    /// Whether the rows have asked if the player backs out, and so have a use for that key.
    pub asks_for_back: Cell<bool>,
    pub has_accepted: bool,
    pub has_changed: bool,
}

impl<'b> Deref for Ui<'_, 'b> {
    type Target = FrameCx<'b>;
    fn deref(&self) -> &Self::Target {
        self.cx
    }
}

impl DerefMut for Ui<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.cx
    }
}

impl Ui<'_, '_> {
    /// A heading.
    pub fn title(&mut self, words: impl Into<Words>) {
        self.add(words, RowKind::Title);
    }

    /// Text, which wraps.
    pub fn label(&mut self, words: impl Into<Words>) {
        self.add(words, RowKind::Label);
    }

    /// The same, in the skin's colour for a warning.
    pub fn warning(&mut self, words: impl Into<Words>) {
        self.label(words);
        self.mark_as_warning();
    }

    /// What the host has told, in the player's language.
    pub fn notice(&mut self, notice: &Notice) {
        let what = say(self.cx, &format!("callboard-{}", notice.kind().id()), &[]);
        match try_say(self.cx, &format!("callboard-cause-{}", notice.cause()), &[]) {
            Some(why) => self.warning(format!("{what} {why}")),
            None if notice.cause().is_empty() => self.label(what),
            None => self.warning(what),
        }
    }

    /// Returns whether it was pressed.
    pub fn button(&mut self, words: impl Into<Words>) -> bool {
        let is_pressed = self.is_pressed();
        self.add(words, RowKind::Button(None));
        is_pressed
    }

    /// A button with a value at its right, as for a row of a list.
    pub fn entry(&mut self, words: impl Into<Words>, value: impl Into<Words>) -> bool {
        let (is_pressed, value) = (self.is_pressed(), value.into().resolve(self.cx));
        self.add(words, RowKind::Button(Some(value)));
        is_pressed
    }

    /// A button that [opens](Self::open) a screen.
    pub fn link(&mut self, words: impl Into<Words>, screen: Screen) {
        if self.button(words) {
            self.open(screen);
        }
    }

    /// Switches a value on and off. Returns whether it has changed.
    pub fn toggle(&mut self, words: impl Into<Words>, value: &mut bool) -> bool {
        let has_changed = self.is_pressed() || self.turn() != 0;
        *value ^= has_changed;
        let shown = say(self.cx, if *value { "callboard-on" } else { "callboard-off" }, &[]);
        self.add(words, RowKind::Button(Some(shown)));
        has_changed
    }

    /// Moves a value within a range, to multiples of `step` from its start. Returns whether it has changed.
    pub fn slider(&mut self, words: impl Into<Words>, value: &mut f32, range: RangeInclusive<f32>, step: f32) -> bool {
        let (least, span, before) = (*range.start(), range.end() - range.start(), *value);
        if span > 0.0 && step > 0.0 {
            let held_at = self.input.held_at.filter(|_| self.has_focus());
            let steps = held_at.map_or((*value - least) / step + self.input.turn as f32, |at| at * span / step);
            if held_at.is_some() || self.turn() != 0 {
                // Nine steps of 0.1 should be stored as 0.9, which they make only if counted in the decimals as written.
                let decimal = |number: f32| number.to_string().parse().unwrap_or(f64::from(number));
                *value =
                    ((decimal(least) + f64::from(steps.round()) * decimal(step)) as f32).clamp(least, *range.end());
            }
        } else {
            self.cx
                .report(callboard_core::Error::msg(format!("a slider cannot run over {range:?} in steps of {step}")));
        }
        self.add(words, RowKind::Slider(if span > 0.0 { ((*value - least) / span).clamp(0.0, 1.0) } else { 0.0 }));
        self.contents.has_changed |= value.to_bits() != before.to_bits();
        value.to_bits() != before.to_bits()
    }

    /// Goes round some options, of which `chosen` is the index. Returns whether that has changed.
    pub fn choice<W: Into<Words>>(
        &mut self,
        words: impl Into<Words>,
        chosen: &mut usize,
        options: impl IntoIterator<Item = W>,
    ) -> bool {
        let (mut options, before): (Vec<Words>, _) = (options.into_iter().map(Into::into).collect(), *chosen);
        let is_on_left_arrow = self.input.clicks && self.input.held_at.is_some_and(|at| at < 0.25);
        let step = if self.is_pressed() { if is_on_left_arrow { -1 } else { 1 } } else { self.turn() };
        if step != 0 && !options.is_empty() {
            *chosen =
                ((*chosen).min(options.len() - 1) + options.len()).wrapping_add_signed(step as isize) % options.len();
        }
        let shown = if *chosen < options.len() { options.swap_remove(*chosen).resolve(self.cx) } else { String::new() };
        self.add(words, RowKind::Choice(shown));
        *chosen != before
    }

    /// A line of text of at most `max_letters` characters, which is typed or pasted at its end while it has the focus. A
    /// gamepad spells it letter by letter. Returns whether the player has ended it, with Enter or the gamepad's button.
    pub fn text_field(&mut self, words: impl Into<Words>, text: &mut String, max_letters: usize) -> bool {
        let mut has_ended = false;
        if self.has_focus() {
            self.cx.devices().capture_text();
            (0..self.input.erased).for_each(|_| _ = text.pop());
            text.extend(self.input.typed.chars().take(max_letters.saturating_sub(text.chars().count())));
            if self.page.is_spelling {
                self.spell(text, max_letters);
            }
            if self.input.accepts {
                self.page.is_spelling = !self.page.is_spelling && self.input.is_from_gamepad;
                has_ended = !self.page.is_spelling;
            }
        }
        let is_spelling = self.has_focus() && self.page.is_spelling;
        self.add(words, RowKind::Field(text.clone()));
        if is_spelling {
            self.label("callboard-spelling");
        }
        has_ended
    }

    /// Has the rows that `rows` adds scroll, with at most `in_sight` of them shown. A menu has one list. Without one, all
    /// below the title scrolls if the screen is too low for it.
    pub fn list<R>(&mut self, in_sight: usize, rows: impl FnOnce(&mut Self) -> R) -> R {
        let (first, answer) = (self.contents.rows.len(), rows(self));
        if self.contents.list.replace((first..self.contents.rows.len(), in_sight)).is_some() {
            self.cx.report(callboard_core::Error::msg("a menu can have only one list"));
        }
        answer
    }

    /// Whether the player has backed out of the menu, with Escape or a gamepad's right face button. From a screen that the
    /// menu has opened, that goes back by itself.
    pub fn backs_out(&self) -> bool {
        self.contents.asks_for_back.set(true);
        self.input.backs_out
    }

    /// Whether a key of one of the game's own buttons was pressed in this menu. The press that has opened it is not.
    pub fn pressed(&mut self, action: impl Into<Action>) -> bool {
        self.listens && !self.page.is_on_field() && self.cx.devices().pressed(action)
    }

    /// Whether this is the first frame in which the menu is shown.
    pub fn has_just_opened(&self) -> bool {
        self.has_just_opened
    }

    /// Shows a screen in the place of this one, until the player backs out of it.
    pub fn open(&mut self, screen: Screen) {
        self.contents.opens = Some(screen);
    }

    /// Goes back from a screen that was opened. Each call goes back by one more, and from the first screen it closes a
    /// menu of [`Menu::show_on`](crate::Menu::show_on).
    pub fn close(&mut self) {
        self.contents.closes += 1;
    }

    /// The button that does that, for the end of a screen.
    pub fn back_button(&mut self) {
        if self.button("callboard-back") {
            self.close();
        }
    }

    /// Gives the last row the skin's colour for a warning.
    pub fn mark_as_warning(&mut self) {
        if let Some(row) = self.contents.rows.last_mut() {
            row.is_warning = true;
        }
    }

    /// Whether the row that is added next has the focus.
    pub fn has_focus(&self) -> bool {
        self.contents.focusable == self.page.focus
    }

    /// Gives the focus to the row that is added next.
    pub fn take_focus(&mut self) {
        self.page.focus = self.contents.focusable;
    }

    fn is_pressed(&mut self) -> bool {
        let is_pressed = self.has_focus() && (self.input.accepts || self.input.clicks);
        self.contents.has_accepted |= is_pressed;
        is_pressed
    }

    fn turn(&mut self) -> i32 {
        let turn = if self.has_focus() { self.input.turn } else { 0 };
        self.contents.has_changed |= turn != 0;
        turn
    }

    fn spell(&mut self, text: &mut String, max_letters: usize) {
        if self.input.turn < 0 {
            text.pop();
        } else if self.input.turn > 0 || self.input.spin != 0 && text.is_empty() {
            let next = text.chars().next_back().filter(|&last| LETTERS.contains(last)).unwrap_or('a');
            text.extend(Some(next).filter(|_| text.chars().count() < max_letters));
        } else if let Some(last) = (self.input.spin != 0).then(|| text.pop()).flatten() {
            let at = LETTERS
                .find(last)
                .map_or(0, |at| (at as i32 + self.input.spin).rem_euclid(LETTERS.len() as i32) as usize);
            text.push_str(&LETTERS[at..=at]);
        }
    }

    fn add(&mut self, words: impl Into<Words>, kind: RowKind) {
        self.contents.focusable += usize::from(kind.takes_focus());
        self.contents.rows.push(Row { text: words.into().resolve(self.cx), kind, is_warning: false });
    }
}

impl fmt::Debug for Ui<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Ui").field("rows", &self.contents.rows.len()).finish_non_exhaustive()
    }
}
