//! Which keys work which buttons and axes on this machine.

use std::{fmt, sync::Arc};

use callboard_core::{Actions, Axis, Button, Control, Refusal, Var};

use super::Key;
use crate::Assists;

/// Something that a key can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Holds one of the game's buttons.
    Button(Button),
    /// Pushes an axis towards -1.
    Negative(Axis),
    /// Pushes an axis towards 1.
    Positive(Axis),
    /// Saves to the slot `quick`; see [`Assists::quick_save`].
    QuickSave,
    /// Loads that slot.
    QuickLoad,
    /// Runs time backwards; see [`Assists::rewind`].
    Rewind,
}

impl From<Button> for Action {
    fn from(button: Button) -> Self {
        Self::Button(button)
    }
}

/// A lasting name, such as `jump`, `steer-`, `steer+` or `(quick save)`.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Button(button) => f.write_str(button.name()),
            Self::Negative(axis) => write!(f, "{}-", axis.name()),
            Self::Positive(axis) => write!(f, "{}+", axis.name()),
            Self::QuickSave => f.write_str("(quick save)"),
            Self::QuickLoad => f.write_str("(quick load)"),
            Self::Rewind => f.write_str("(rewind)"),
        }
    }
}

/// A set of bindings. Each has its own keys for every [`Action`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// A [part of the keyboard](callboard_core::AppBuilder::keyboard_part). Part 0 is the mouse and all keys that the
    /// game has not set apart.
    Keyboard(u8),
    /// Every gamepad.
    Gamepad,
}

/// A key that works more than one thing, of which this is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The key.
    pub key: Key,
    /// Where it is bound too.
    pub layout: Layout,
    /// What it works there.
    pub action: Action,
}

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub layout: Layout,
    pub action: Action,
    /// What it works on a pad, unless it is the host's own.
    pub control: Option<Control>,
    keys: Vec<Key>,
    default: Vec<Key>,
}

impl Binding {
    /// Its name in the settings file. The kind comes before the game's own name, which may be any text.
    fn setting(&self) -> String {
        let layout = match self.layout {
            Layout::Keyboard(0) => "keyboard".into(),
            Layout::Keyboard(part) => format!("keyboard{part}"),
            Layout::Gamepad => "gamepad".into(),
        };
        let kind = match self.action {
            Action::Button(_) => "button",
            Action::Negative(_) | Action::Positive(_) => "axis",
            _ => "host",
        };
        format!("keys.{layout}.{kind}.{}", self.action)
    }
}

/// The keys of each action in each layout. They start as the game declares them, and the player's changes are stored.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// By layout, and then in the order of registration.
    table: Arc<Vec<Binding>>,
    /// The settings that have changed and are not stored yet. `None` stands for the game's own keys.
    changes: Vec<(String, Option<Var>)>,
}

impl Bindings {
    /// Refuses a name that is no key's, and a part of the keyboard that cannot be one.
    pub(crate) fn declared(actions: &Actions, assists: Assists) -> Result<Self, Refusal> {
        let parse = |names: &[&str]| -> Result<Vec<Key>, Refusal> {
            let keys = names.iter().map(|name| Key::parse(name));
            keys.collect::<Result<_, _>>().map_err(|error| Refusal::Invalid(format!("the game binds {error}")))
        };
        let mut declared = Vec::new();
        for (index, axis) in actions.axes.iter().enumerate() {
            let name = Axis::new(axis.name());
            declared.push((Action::Negative(name), Some(Control::Negative(index)), parse(axis.negative_keys())?));
            declared.push((Action::Positive(name), Some(Control::Positive(index)), parse(axis.keys())?));
        }
        for (index, button) in actions.buttons.iter().enumerate() {
            declared.push((Button::new(button.name()).into(), Some(Control::Button(index)), parse(button.keys())?));
        }
        for (action, key) in assists.keys() {
            declared.push((action, None, parse(&[key])?));
        }

        let parts: Vec<_> = actions.keyboard_parts.iter().map(|part| parse(part)).collect::<Result<_, _>>()?;
        for (number, part) in parts.iter().enumerate() {
            for key in part {
                let problem = match key {
                    _ if key.is_on_gamepad() => "is a gamepad's",
                    _ if parts[..number].iter().any(|earlier| earlier.contains(key)) => "is in another part too",
                    _ if !declared.iter().any(|(.., keys)| keys.contains(key)) => "is bound to nothing",
                    _ => continue,
                };
                return Err(Refusal::Invalid(format!("the key {:?} in a part of the keyboard {problem}", key.name())));
            }
        }
        let layout_of = |key: &Key| match parts.iter().position(|part| part.contains(key)) {
            _ if key.is_on_gamepad() => Layout::Gamepad,
            part => Layout::Keyboard(part.map_or(0, |part| part as u8 + 1)),
        };
        let mut table = Vec::new();
        for layout in (0..=parts.len() as u8).map(Layout::Keyboard).chain([Layout::Gamepad]) {
            for &(action, control, ref keys) in &declared {
                let keys: Vec<_> = keys.iter().copied().filter(|key| layout_of(key) == layout).collect();
                table.push(Binding { layout, action, control, default: keys.clone(), keys });
            }
        }
        Ok(Self { table: Arc::new(table), changes: Vec::new() })
    }

    /// The layouts: each part of the keyboard, and then the gamepad.
    pub fn layouts(&self) -> impl Iterator<Item = Layout> + use<> {
        let parts =
            self.table.iter().filter_map(|it| if let Layout::Keyboard(part) = it.layout { Some(part) } else { None });
        (0..=parts.max().unwrap_or(0)).map(Layout::Keyboard).chain([Layout::Gamepad])
    }

    /// All that can be bound: the sides of the axes, the buttons, and the keys of [`Assists`].
    pub fn actions(&self) -> impl Iterator<Item = Action> {
        self.table.iter().filter(|binding| binding.layout == Layout::Gamepad).map(|binding| binding.action)
    }

    /// The keys of an action.
    pub fn keys(&self, layout: Layout, action: impl Into<Action>) -> &[Key] {
        self.position(layout, action.into()).map_or(&[], |index| &self.table[index].keys)
    }

    /// Whether a key works anything.
    pub fn is_bound(&self, key: Key) -> bool {
        self.of_key(key).next().is_some()
    }

    /// Gives an action these keys in place of those that it had, and returns its [`conflicts`](Self::conflicts).
    pub fn bind(&mut self, layout: Layout, action: impl Into<Action>, keys: &[Key]) -> Result<Vec<Conflict>, Refusal> {
        let action = action.into();
        let index = self.find(layout, action)?;
        check_fit(layout, keys)?;
        self.set(index, keys.to_vec());
        Ok(self.conflicts(layout, action))
    }

    /// What else an action's keys work, in any layout. A key that the game itself binds to both is no conflict.
    pub fn conflicts(&self, layout: Layout, action: impl Into<Action>) -> Vec<Conflict> {
        let Some(index) = self.position(layout, action.into()) else { return Vec::new() };
        let (binding, mut conflicts) = (&self.table[index], Vec::new());
        for &key in &binding.keys {
            for (_, other) in
                self.table.iter().enumerate().filter(|&(at, other)| at != index && other.keys.contains(&key))
            {
                if !(binding.default.contains(&key) && other.default.contains(&key)) {
                    conflicts.push(Conflict { key, layout: other.layout, action: other.action });
                }
            }
        }
        conflicts
    }

    /// Goes back to the game's own keys in a layout.
    pub fn reset(&mut self, layout: Layout) {
        // Every setting is removed, since the file may have one that was passed over or that another process has stored.
        for binding in Arc::make_mut(&mut self.table).iter_mut().filter(|binding| binding.layout == layout) {
            binding.keys.clone_from(&binding.default);
            self.changes.push((binding.setting(), None));
        }
    }

    /// Only a difference from the game's own keys is stored, so a patch that changes those reaches every other action.
    fn set(&mut self, index: usize, keys: Vec<Key>) {
        let binding = &mut Arc::make_mut(&mut self.table)[index];
        if binding.keys != keys {
            let names: Vec<_> = keys.iter().map(|key| key.name()).collect();
            self.changes.push((binding.setting(), (keys != binding.default).then(|| names.join(" ").into())));
            binding.keys = keys;
        }
    }

    fn position(&self, layout: Layout, action: Action) -> Option<usize> {
        self.table.iter().position(|binding| (binding.layout, binding.action) == (layout, action))
    }

    pub(crate) fn find(&self, layout: Layout, action: Action) -> Result<usize, Refusal> {
        let unknown = || Refusal::Invalid(format!("the game has no action `{action}` in the layout {layout:?}"));
        self.position(layout, action).ok_or_else(unknown)
    }

    pub(crate) fn of_key(&self, key: Key) -> impl Iterator<Item = &Binding> {
        let is_listed = self.table.iter().any(|binding| binding.keys.contains(&key));
        let key = if is_listed { key } else { key.twin().unwrap_or(key) };
        self.table.iter().filter(move |binding| binding.keys.contains(&key))
    }

    /// Takes a stored setting. One for an action that this build lacks is passed over, and so stays in the file.
    pub(crate) fn restore(&mut self, setting: &str, value: &Var) -> Result<(), String> {
        let Some(index) = self.table.iter().position(|binding| binding.setting() == setting) else { return Ok(()) };
        let Var::Text(names) = value else { return Err("it must be text that lists keys".into()) };
        let keys: Result<Vec<_>, _> = names.split_whitespace().map(Key::parse).collect();
        let keys = keys.map_err(|error| format!("it has {error}"))?;
        check_fit(self.table[index].layout, &keys).map_err(|error| error.to_string())?;
        Arc::make_mut(&mut self.table)[index].keys = keys;
        Ok(())
    }

    pub(crate) fn take_changes(&mut self) -> Vec<(String, Option<Var>)> {
        std::mem::take(&mut self.changes)
    }
}

fn check_fit(layout: Layout, keys: &[Key]) -> Result<(), Refusal> {
    match keys.iter().find(|key| key.is_on_gamepad() != (layout == Layout::Gamepad)) {
        Some(key) => Err(Refusal::Invalid(format!("the key {:?} is not one of the layout {layout:?}", key.name()))),
        None => Ok(()),
    }
}
