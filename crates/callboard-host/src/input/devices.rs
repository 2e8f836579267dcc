//! This machine's input, as render hooks see it.

use std::{collections::BTreeMap, sync::Arc};

use callboard_core::{Player, Refusal, Var};

use super::{Action, Bindings, Conflict, Device, Key, Layout, Seat, seats::Seats};
use crate::WindowOptions;

/// A key that went down since the last frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Press {
    /// The key.
    pub key: Key,
    /// Its device.
    pub device: Device,
    /// The player that the device works for.
    pub player: Option<Player>,
    /// What the key is bound to.
    pub actions: Vec<Action>,
}

/// How a wait for a key has ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rebound {
    /// The layout that was changed.
    pub layout: Layout,
    /// The action.
    pub action: Action,
    /// Its new key, or `None` if the player backed out.
    pub key: Option<Key>,
    /// What else that key works.
    pub conflicts: Vec<Conflict>,
}

/// This machine's keyboard, mouse and gamepads: who has which, what they are bound to, and what was pressed and typed.
///
/// Each press and each character is here for exactly one frame, whatever the frame rate, and whether or not ticks run.
#[derive(Clone, Debug, Default)]
pub struct Devices {
    pub(crate) bindings: Bindings,
    pub(crate) seats: Seats,
    /// What the keyboard has printed where that differs from a US keyboard.
    labels: Arc<BTreeMap<Key, char>>,
    pub(crate) last_used: Option<Device>,
    /// The key and the label of each button on a phone's screen.
    touch_buttons: Arc<[(Key, Arc<str>)]>,
    pub(crate) is_touched: bool,
    pub(crate) held: Vec<Key>,
    pub(crate) rebinding: Option<(Layout, Action)>,
    pub(crate) since_frame: SinceFrame,
    pub(crate) wishes: Wishes,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SinceFrame {
    pub presses: Vec<Press>,
    pub typed: String,
    pub scrolled: f32,
    pub rebound: Option<Rebound>,
}

/// What the render hooks of one frame have asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wishes {
    pub captures: bool,
    pub is_typing: bool,
    pub leaving: Vec<usize>,
}

impl Devices {
    pub(crate) fn new(bindings: Bindings, seats: usize, options: &WindowOptions) -> Self {
        let touch_buttons =
            options.touch_buttons().filter_map(|(label, key)| Some((Key::named(key)?, label.into()))).collect();
        Self { bindings, touch_buttons, seats: Seats(vec![Seat::default(); seats]), ..Self::default() }
    }

    /// The keys that went down since the last frame, in order. Those that took a seat or were bound anew are left out.
    pub fn presses(&self) -> &[Press] {
        &self.since_frame.presses
    }

    /// Whether any of those is bound to this button or action.
    pub fn pressed(&self, action: impl Into<Action>) -> bool {
        let action = action.into();
        self.presses().iter().any(|press| press.actions.contains(&action))
    }

    /// Whether any of those is the key of this name.
    pub fn key_pressed(&self, name: &str) -> bool {
        self.presses().iter().any(|press| Some(press.key) == Key::named(name))
    }

    /// Whether a key is down, on any device.
    pub fn is_held(&self, key: Key) -> bool {
        self.held.contains(&key)
    }

    /// What was typed or pasted since the last frame, without control characters.
    pub fn typed(&self) -> &str {
        &self.since_frame.typed
    }

    /// How many lines the wheel was turned upwards since the last frame.
    pub fn scrolled(&self) -> f32 {
        self.since_frame.scrolled
    }

    /// Keeps all keys from the game until a frame does not call this, as an open menu should. What is held is let go.
    /// The keys of [`Assists`](crate::Assists) still work.
    pub fn capture(&mut self) {
        self.wishes.captures = true;
    }

    /// Like [`capture`](Self::capture), for a text field, which has those keys too. The window then takes pasted text and the system's input method.
    pub fn capture_text(&mut self) {
        (self.wishes.captures, self.wishes.is_typing) = (true, true);
    }

    /// Whether the last frame had a text field open.
    pub fn is_typing(&self) -> bool {
        self.wishes.is_typing
    }

    /// The seats that the game declares.
    pub fn seats(&self) -> &[Seat] {
        &self.seats.0
    }

    /// Whether a player is at this machine.
    pub fn is_local(&self, player: Player) -> bool {
        self.seats().iter().any(|seat| seat.player == Some(player))
    }

    /// Has the player in a seat leave the game, unless nobody else is at this machine.
    pub fn leave(&mut self, seat: usize) {
        self.wishes.leaving.push(seat);
    }

    /// The bindings, to read or change.
    pub fn bindings(&mut self) -> &mut Bindings {
        &mut self.bindings
    }

    /// Waits for the player to press a key, and makes that the action's only one in this layout. Escape backs out, and
    /// so does a key of another kind of device.
    pub fn rebind(&mut self, layout: Layout, action: impl Into<Action>) -> Result<(), Refusal> {
        let action = action.into();
        self.bindings.find(layout, action).map(|_| self.rebinding = Some((layout, action)))
    }

    /// What it is waiting to bind.
    pub fn rebinding(&self) -> Option<(Layout, Action)> {
        self.rebinding
    }

    /// Stops waiting, and changes nothing.
    pub fn stop_rebinding(&mut self) {
        self.rebinding = None;
    }

    /// How the wait has ended, for one frame.
    pub fn rebound(&self) -> Option<&Rebound> {
        self.since_frame.rebound.as_ref()
    }

    /// What is printed on a key: `Z` for the key `W` on a French keyboard. A key that types nothing goes by its name,
    /// in words: `Left Shift`.
    pub fn label(&self, key: Key) -> String {
        self.labels.get(&key).map_or_else(|| key.us_label(), char::to_string)
    }

    /// The label of the key to tell a player about, on their own device or else on the one that was used last.
    pub fn prompt(&self, player: Option<Player>, action: impl Into<Action>) -> String {
        let (action, seat) =
            (action.into(), self.seats().iter().find(|seat| player.is_some() && seat.player == player));
        let is_bound = |key| self.bindings.of_key(key).any(|binding| binding.action == action);
        if let Some((_, label)) = self.touch_buttons.iter().find(|&&(key, _)| self.is_touched && is_bound(key)) {
            return label.to_string();
        }
        // In company, a first player who has pressed nothing yet has the main part of the keyboard.
        let own = seat.filter(|_| self.seats.taken() > 1).map(|seat| seat.device.unwrap_or(Device::Keyboard(0)));
        let layouts = own.or(self.last_used).map(Device::layout).into_iter().chain(self.bindings.layouts());
        let key = layouts.into_iter().find_map(|layout| self.bindings.keys(layout, action).first());
        key.map(|&key| self.label(key)).unwrap_or_default()
    }

    /// Notes a key's label. Returns the setting to store if it is news, since some systems tell it only at a press.
    pub(crate) fn learn_label(&mut self, key: Key, typed: char) -> Option<(String, Option<Var>)> {
        let mut capitals = typed.to_uppercase();
        // The row of digits has small letters printed on it, where it has any.
        let is_digit = key.name().parse::<u8>().is_ok();
        let label = capitals.next().filter(|_| capitals.len() == 0 && !is_digit).unwrap_or(typed);
        if !key.has_local_label() || label.is_control() || label.is_whitespace() || self.label(key) == label.to_string()
        {
            return None;
        }
        Arc::make_mut(&mut self.labels).insert(key, label);
        let differs = key.us_label() != label.to_string();
        Some((format!("label.{}", key.name()), differs.then(|| label.to_string().into())))
    }

    /// Takes a stored label.
    pub(crate) fn restore_label(&mut self, key: &str, value: &Var) -> Result<(), String> {
        let label = if let Var::Text(text) = value { text.parse().ok() } else { None };
        let label = label.ok_or("it must be text of one character")?;
        Key::parse(key).map(|key| _ = self.learn_label(key, label)).map_err(|error| format!("it is for {error}"))
    }
}
