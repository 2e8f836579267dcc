//! How a player's input changes become a tick's inputs. The server decides by these rules, and a client predicts by
//! them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use callboard_core::{App, Controls, Inputs, Message, Player};

use crate::{
    limits::COMMAND_BYTES,
    wire::{InputChange, TickInput, TimedInput},
};

/// A tick takes at most this many inputs from one player, so that a backlog is spread over several ticks.
const MAX_INPUTS_PER_TICK: usize = 8;

impl InputChange {
    /// The bytes that this change counts for against a player's limits on commands.
    pub fn cost(&self) -> usize {
        match self {
            Self::Controls(..) => 0,
            Self::Command(bytes) => bytes.len() + 16,
        }
    }

    /// Adds this change to a tick's inputs. Fails unless it is something that this app's players can do.
    pub fn apply(&self, app: &App, player: Player, inputs: &mut Inputs) -> Result<(), String> {
        match self {
            Self::Controls(buttons, axes, pointer) => {
                inputs.hold(player, controls(app, *buttons, axes)?.with_pointer(*pointer))
            }
            Self::Command(bytes) => inputs.command(player, command(app, bytes)?),
        };
        Ok(())
    }
}

impl TickInput {
    pub fn apply(&self, app: &App, player: Player, inputs: &mut Inputs) -> Result<(), String> {
        match self {
            Self::Join => inputs.join(player),
            Self::Leave => inputs.leave(player),
            Self::Release => inputs.hold(player, Controls::default()),
            Self::Change(change) => return change.apply(app, player, inputs),
        };
        Ok(())
    }
}

fn controls(app: &App, buttons: u64, given: &[i16]) -> Result<Controls, String> {
    let highest_button = (u64::BITS - buttons.leading_zeros()) as usize;
    if highest_button > app.buttons().len() || given.len() > app.axes().len() {
        return Err("a button or axis that the game does not have".into());
    }
    Ok(Controls::new(buttons, std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(0))))
}

fn command(app: &App, bytes: &[u8]) -> Result<Message, String> {
    if bytes.len() > COMMAND_BYTES {
        return Err(format!("a command of {} bytes, where the limit is {COMMAND_BYTES}", bytes.len()));
    }
    // The game's own `Deserialize` runs here, on a stranger's bytes.
    let decoded = catch_unwind(AssertUnwindSafe(|| app.decode::<Message>(bytes)));
    let command =
        decoded.map_err(|_| "a command that panics when read")?.map_err(|error| format!("a command: {error}"))?;
    app.command_name(&command).map(|_| command).map_err(|refusal| refusal.to_string())
}

/// Which way a player holds each input: a bit for each button, and two for each axis that say to which side it is pushed.
#[derive(Clone, Copy, Default)]
pub(crate) struct HeldInputs(u128);

impl HeldInputs {
    pub fn new(buttons: u64, axes: &[i16]) -> Self {
        let side = |axis: i16| u128::from(axis > i16::MAX / 2) | u128::from(axis < -i16::MAX / 2) << 1;
        let sides = axes.iter().take(Controls::AXES).rev().fold(0, |sides, &axis| sides << 2 | side(axis));
        Self(u128::from(buttons) | sides << Controls::BUTTONS)
    }
}

/// How many of a player's waiting inputs a tick takes, given what they held before it.
///
/// A late input is not dropped, but taken by the next tick. Several share a tick unless a button or a side of an axis
/// would change twice, so exactly one tick sees each press and each release, and a backlog soon clears.
pub(crate) fn count_due<'a>(
    waiting: impl IntoIterator<Item = &'a TimedInput>,
    tick: u64,
    held: &mut HeldInputs,
    mut try_spend: impl FnMut(usize) -> bool,
) -> usize {
    let mut changed = 0;
    let taken = waiting.into_iter().take(MAX_INPUTS_PER_TICK).take_while(|input| match &input.change {
        _ if input.tick > tick => false,
        InputChange::Controls(buttons, axes, _) => {
            let next = HeldInputs::new(*buttons, axes);
            let fits = (next.0 ^ held.0) & changed == 0;
            if fits {
                changed |= next.0 ^ std::mem::replace(held, next).0;
            }
            fits
        }
        InputChange::Command(_) => try_spend(input.change.cost()),
    });
    taken.count()
}
