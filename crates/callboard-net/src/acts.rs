//! How a player's deeds become a tick's inputs. The server decides by these rules, and a client predicts by them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use callboard_core::{App, Controls, Inputs, Message, Player};

use crate::{
    limits::COMMAND_BYTES,
    wire::{Act, Deed, Happening},
};

/// So that a backlog is spread over several ticks.
const MOST_IN_A_TICK: usize = 8;

impl Deed {
    /// What it takes of a player's allowance for commands.
    pub fn cost(&self) -> usize {
        match self {
            Self::Hold(..) => 0,
            Self::Command(bytes) => bytes.len() + 16,
        }
    }

    /// Adds it to a tick's inputs, if it is something that this app's players can do.
    pub fn apply(&self, app: &App, player: Player, inputs: &mut Inputs) -> Result<(), String> {
        match self {
            Self::Hold(buttons, axes) => inputs.hold(player, controls(app, *buttons, axes)?),
            Self::Command(bytes) => inputs.command(player, command(app, bytes)?),
        };
        Ok(())
    }
}

impl Happening {
    pub fn apply(&self, app: &App, player: Player, inputs: &mut Inputs) -> Result<(), String> {
        match self {
            Self::Join => inputs.join(player),
            Self::Leave => inputs.leave(player),
            Self::Release => inputs.hold(player, Controls::default()),
            Self::Deed(deed) => return deed.apply(app, player, inputs),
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
pub(crate) struct Pushed(u128);

impl Pushed {
    pub fn new(buttons: u64, axes: &[i16]) -> Self {
        let side = |axis: i16| u128::from(axis > i16::MAX / 2) | u128::from(axis < -i16::MAX / 2) << 1;
        let sides = axes.iter().take(Controls::AXES).rev().fold(0, |sides, &axis| sides << 2 | side(axis));
        Self(u128::from(buttons) | sides << Controls::BUTTONS)
    }
}

/// How many of a player's waiting acts a tick takes, given what they held before it.
///
/// A late act is not dropped, but taken by the next tick. Several share a tick unless a button or a side of an axis
/// would change twice, so exactly one tick sees each press and each release, and a backlog soon clears.
pub(crate) fn due<'a>(
    waiting: impl IntoIterator<Item = &'a Act>,
    tick: u64,
    held: &mut Pushed,
    mut affords: impl FnMut(usize) -> bool,
) -> usize {
    let mut changed = 0;
    let taken = waiting.into_iter().take(MOST_IN_A_TICK).take_while(|act| match &act.deed {
        _ if act.tick > tick => false,
        Deed::Hold(buttons, axes) => {
            let next = Pushed::new(*buttons, axes);
            let fits = (next.0 ^ held.0) & changed == 0;
            if fits {
                changed |= next.0 ^ std::mem::replace(held, next).0;
            }
            fits
        }
        Deed::Command(_) => affords(act.deed.cost()),
    });
    taken.count()
}
