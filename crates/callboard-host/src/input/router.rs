//! Sends each key to where it belongs: a wait for a new binding, a free seat, a player's pad, or the host itself.

use std::collections::BTreeMap;

use callboard_core::{Button, Control};

use super::{Action, Device, Devices, GamepadId, Key, Layout, Press, Rebound, StickAxis};
use crate::Runner;

/// More than anybody can press in one frame. It bounds what piles up while no frame runs.
const MAX_PRESSES: usize = 1024;

/// A key that is not at rest.
struct Held {
    gamepad: Option<GamepadId>,
    key: Key,
    /// Tells it from the other keys on a pad.
    source: u64,
    is_down: bool,
    /// Whether it works nothing until it has come to rest, as its press was used for something else.
    is_spent: bool,
    /// What it has been sent to. It goes on working those, whatever happens to seats and bindings meanwhile.
    targets: Vec<Target>,
}

#[derive(Clone, Copy)]
enum Target {
    Pad(usize, Control),
    Host(Action),
}

#[derive(Default)]
pub(crate) struct Router {
    pub join_button: Option<Button>,
    /// Whether keys are kept from the game.
    is_captured: bool,
    /// Whether they are kept from the host's own actions too. A menu leaves those, so that a player can rewind out of one.
    is_deaf: bool,
    held: Vec<Held>,
    presses_seen: u64,
    /// Where each gamepad's two sticks stand.
    sticks: BTreeMap<GamepadId, [[f32; 2]; 2]>,
    /// The host's own actions that went down (`true`) or came up, and that it has yet to act on.
    pub host_actions: Vec<(Action, bool)>,
}

impl Router {
    #[cfg(feature = "2d")]
    pub fn is_captured(&self) -> bool {
        self.is_captured
    }

    pub fn set_captured(&mut self, captured: bool, deaf: bool, runner: &mut dyn Runner) {
        let is_new = (captured && !self.is_captured) || (deaf && !self.is_deaf);
        (self.is_captured, self.is_deaf) = (captured, deaf);
        for held in self.held.iter_mut().filter(|held| is_new && (deaf || !held.works_host())) {
            held.spend(runner, &mut self.host_actions);
        }
    }

    /// Has some of the held keys let go of what they work, until they are pressed again.
    pub fn spend(&mut self, runner: &mut dyn Runner, is_chosen: impl Fn(Option<GamepadId>, Key) -> bool) {
        for held in self.held.iter_mut().filter(|held| is_chosen(held.gamepad, held.key)) {
            held.spend(runner, &mut self.host_actions);
        }
    }

    /// Lets go of every key of a gamepad, or with `None` of the keyboard and the mouse.
    pub fn release(&mut self, gamepad: Option<GamepadId>, devices: &mut Devices, runner: &mut dyn Runner) {
        self.spend(runner, |other, _| other == gamepad);
        self.held.retain(|held| held.gamepad != gamepad);
        self.sticks.retain(|&id, _| Some(id) != gamepad);
        self.list_held(devices);
    }

    /// Moves a stick. The dead zone is round, and what is outside it is stretched so that a push starts from 0.
    pub fn stick(
        &mut self,
        (gamepad, axis, value): (GamepadId, StickAxis, f32),
        dead_zone: f32,
        devices: &mut Devices,
        runner: &mut dyn Runner,
    ) {
        let (stick, along) = (axis as usize / 2, axis as usize % 2);
        let position = &mut self.sticks.entry(gamepad).or_default()[stick];
        position[along] = if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) };
        let length = (position[0] * position[0] + position[1] * position[1]).sqrt();
        let scale =
            if length > dead_zone { (length.clamp(0.0, 1.0) - dead_zone) / (1.0 - dead_zone) / length } else { 0.0 };
        let [x, y] = position.map(|value| value * scale);
        for (key, tilt) in Key::of_stick(stick).into_iter().zip([-x, x, -y, y]) {
            self.tilt(Some(gamepad), key, tilt, devices, runner);
        }
    }

    /// A key is pushed this far, from 0 to 1. As on a pad, it goes down past 0.6 and comes up within 0.4.
    pub fn tilt(
        &mut self,
        gamepad: Option<GamepadId>,
        key: Key,
        tilt: f32,
        devices: &mut Devices,
        runner: &mut dyn Runner,
    ) {
        let found = self.held.iter().position(|held| (held.gamepad, held.key) == (gamepad, key));
        let mut held = match found {
            Some(index) => self.held.swap_remove(index),
            None if tilt > 0.0 => {
                self.presses_seen += 1;
                let source = (1 << 32) + self.presses_seen;
                Held { gamepad, key, source, is_down: false, is_spent: false, targets: Vec::new() }
            }
            None => return,
        };
        let is_down = tilt > if held.is_down { 0.4 } else { 0.6 };
        if is_down && !held.is_down && self.press(gamepad, key, devices, runner) {
            held.spend(runner, &mut self.host_actions);
        }
        if held.targets.is_empty() && !held.is_spent && !self.is_deaf && devices.rebinding.is_none() {
            held.targets = targets(gamepad, key, devices);
            held.targets.retain(|target| !self.is_captured || matches!(target, Target::Host(_)));
        }
        held.is_spent |= self.is_captured;
        held.send(tilt, is_down, runner, &mut self.host_actions);
        held.is_down = is_down;
        if tilt > 0.0 {
            self.held.push(held);
        }
        self.list_held(devices);
    }

    fn list_held(&self, devices: &mut Devices) {
        devices.held.clear();
        devices.held.extend(self.held.iter().filter(|held| held.is_down).map(|held| held.key));
    }

    /// Takes note of a key that has gone down. Returns whether that has used it up.
    fn press(&mut self, gamepad: Option<GamepadId>, key: Key, devices: &mut Devices, runner: &mut dyn Runner) -> bool {
        if let Some((layout, action)) = devices.rebinding.take() {
            let conflicts =
                if key.name() == "Escape" { None } else { devices.bindings.bind(layout, action, &[key]).ok() };
            let (key, conflicts) = (conflicts.is_some().then_some(key), conflicts.unwrap_or_default());
            devices.since_frame.rebound = Some(Rebound { layout, action, key, conflicts });
            return true;
        }
        let layout = devices.bindings.of_key(key).next().map_or(Layout::Keyboard(0), |binding| binding.layout);
        let device = device_of(gamepad, layout);
        let actions: Vec<_> = devices.bindings.of_key(key).map(|binding| binding.action).collect();
        devices.last_used = Some(device);
        if !key.is_on_mouse() && !actions.is_empty() && self.take_seat(device, &actions, devices, runner) {
            return true;
        }
        let player = devices.seats.worked_by(device).and_then(|seat| devices.seats.0[seat].player);
        if devices.since_frame.presses.len() < MAX_PRESSES {
            devices.since_frame.presses.push(Press { key, device, player, actions });
        }
        false
    }

    /// Returns whether the press has joined the game.
    fn take_seat(
        &mut self,
        device: Device,
        actions: &[Action],
        devices: &mut Devices,
        runner: &mut dyn Runner,
    ) -> bool {
        if devices.seats.0.len() == 1 || devices.seats.owned_by(device).is_some() || devices.seats.claim_first(device) {
            return false;
        }
        let joins = match self.join_button {
            Some(button) => actions.contains(&button.into()) && !devices.wishes.is_typing,
            None => !self.is_captured && actions.iter().any(|action| matches!(action, Action::Button(_))),
        };
        let Some(seat) = joins.then(|| devices.seats.join(device)).flatten() else { return false };
        let is_its = |gamepad, key| devices.bindings.of_key(key).any(|it| device_of(gamepad, it.layout) == device);
        self.spend(runner, is_its);
        runner.set_seat_taken(seat, true);
        true
    }
}

impl Held {
    fn works_host(&self) -> bool {
        self.targets.iter().any(|target| matches!(target, Target::Host(_)))
    }

    fn spend(&mut self, runner: &mut dyn Runner, host_actions: &mut Vec<(Action, bool)>) {
        self.send(0.0, false, runner, host_actions);
        (self.is_spent, self.targets) = (true, Vec::new());
    }

    fn send(&self, tilt: f32, is_down: bool, runner: &mut dyn Runner, host_actions: &mut Vec<(Action, bool)>) {
        for &target in &self.targets {
            match target {
                Target::Pad(seat, control) => {
                    if let Some(pad) = runner.pad_in(seat) {
                        pad.push(control, self.source, tilt);
                    }
                }
                Target::Host(action) if is_down != self.is_down => host_actions.push((action, is_down)),
                Target::Host(_) => {}
            }
        }
    }
}

fn device_of(gamepad: Option<GamepadId>, layout: Layout) -> Device {
    match (gamepad, layout) {
        (Some(gamepad), _) => Device::Gamepad(gamepad),
        (None, Layout::Keyboard(part)) => Device::Keyboard(part),
        (None, Layout::Gamepad) => Device::Keyboard(0),
    }
}

fn targets(gamepad: Option<GamepadId>, key: Key, devices: &Devices) -> Vec<Target> {
    let targets = devices.bindings.of_key(key).filter_map(|binding| match binding.control {
        Some(control) => {
            devices.seats.worked_by(device_of(gamepad, binding.layout)).map(|seat| Target::Pad(seat, control))
        }
        None => Some(Target::Host(binding.action)),
    });
    targets.collect()
}
