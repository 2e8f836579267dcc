//! The client's copy of the server's world, and how it is resynchronised when the two differ.

use std::fmt;

use callboard_core::{App, Checksum, Difference, Inputs, Inspect, Player, World};

use crate::{Reason, wire::TickInput};

/// The most ticks that are kept for replay while a snapshot is on its way.
const MAX_RESYNC_TICKS: usize = 1 << 16;

/// The client's confirmed world did not have the server's checksum. Some state escapes the game's world, or the two
/// ends run different code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Desync {
    /// The last tick at which the two were known to agree.
    pub agreed: u64,
    /// The tick at which the checksums differed.
    pub noticed: u64,
    /// The tick at which the two worlds were compared, unless the match ended first.
    pub compared: Option<u64>,
    /// What differed then, with the client's value on the left.
    pub differences: Vec<Difference>,
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const MAX_LISTED: usize = 8;
        write!(f, "this world parted from the server's between ticks {} and {}", self.agreed, self.noticed)?;
        match (self.compared, self.differences.len()) {
            (None, _) => f.write_str(", too late in the match to compare the two"),
            (Some(tick), 0) => write!(f, ", but no difference was left at tick {tick}"),
            (Some(tick), count) => {
                write!(f, "; at tick {tick}, with this client's values first:")?;
                self.differences.iter().take(MAX_LISTED).try_for_each(|difference| write!(f, "\n  {difference}"))?;
                if count > MAX_LISTED { write!(f, "\n  and {} more", count - MAX_LISTED) } else { Ok(()) }
            }
        }
    }
}

/// A desync that is waiting for the server's snapshot.
struct Resync {
    noticed: u64,
    /// Our world at the tick of the server's snapshot, and the inputs since.
    kept: Option<(World, Vec<Inputs>)>,
}

pub(super) struct ConfirmedWorld {
    pub world: World,
    agreed: u64,
    last_check: Option<(u64, Checksum)>,
    resync: Option<Resync>,
}

fn load(app: &App, (tick, bytes): (u64, Vec<u8>)) -> Result<World, Reason> {
    let world = World::from_bytes(app, &bytes).map_err(Reason::bad_server)?;
    let valid = world.tick() == tick && world.is_playing();
    if valid { Ok(world) } else { Err(Reason::bad_server("a snapshot of another moment than it announced")) }
}

/// Steps a world, and discards its faults and effects.
pub(super) fn step_silently(world: &mut World, inputs: &Inputs) {
    world.step_quietly(inputs);
    world.take_effects().for_each(drop);
}

impl ConfirmedWorld {
    pub fn new(app: &App, snapshot: (u64, Vec<u8>)) -> Result<Self, Reason> {
        load(app, snapshot).map(|world| Self { agreed: world.tick(), world, last_check: None, resync: None })
    }

    /// Runs a tick, and returns the inputs that it had.
    pub fn step(&mut self, tick_inputs: &[(Player, TickInput)]) -> Result<Inputs, Reason> {
        let mut inputs = Inputs::new();
        for (player, tick_input) in tick_inputs {
            let has_input =
                |wanted: TickInput| tick_inputs.iter().any(|(other, input)| other == player && *input == wanted);
            let present = || self.world.players().any(|other| other == *player) && !has_input(TickInput::Leave);
            if matches!(tick_input, TickInput::Change(_) | TickInput::Release)
                && !present()
                && !has_input(TickInput::Join)
            {
                return Err(Reason::bad_server(format_args!("input from {player}, who has not joined")));
            }
            tick_input.apply(self.world.app(), *player, &mut inputs).map_err(Reason::bad_server)?;
        }
        self.world.step(&inputs);
        match self.resync.as_mut().and_then(|resync| resync.kept.as_mut()) {
            Some((_, since)) if since.len() >= MAX_RESYNC_TICKS => return Err(Reason::TooSlow),
            Some((_, since)) => since.push(inputs.clone()),
            None => {}
        }
        Ok(inputs)
    }

    /// Compares the server's checksum with ours. Returns whether a snapshot must now be requested.
    pub fn check(&mut self, theirs: Checksum) -> bool {
        let tick = self.world.tick();
        let repeated = self.last_check.replace((tick, theirs)) == Some((tick, theirs));
        if self.resync.is_some() || repeated {
            return false;
        }
        if self.world.checksum() == theirs {
            self.agreed = tick;
        } else {
            self.resync = Some(Resync { noticed: tick, kept: None });
        }
        self.resync.is_some()
    }

    /// Keeps a copy of the world at this tick, at which the server took its snapshot. Play goes on during the download.
    pub fn mark_snapshot_tick(&mut self) {
        if let Some(resync) = &mut self.resync {
            resync.kept = Some((self.world.clone(), Vec::new()));
        }
    }

    pub fn awaits_snapshot(&self) -> bool {
        self.resync.as_ref().is_some_and(|resync| resync.kept.is_some())
    }

    /// Takes the server's world, and brings it to where ours was. Those ticks' effects have been played already.
    pub fn finish_resync(&mut self, snapshot: (u64, Vec<u8>)) -> Result<Option<Desync>, Reason> {
        let Some(Resync { noticed, kept: Some((ours, since)) }) = self.resync.take() else { return Ok(None) };
        let mut theirs = load(self.world.app(), snapshot)?;
        let differences = ours.diff(&theirs).map_err(Reason::bad_server)?;
        let desync = Desync { agreed: self.agreed, noticed, compared: Some(theirs.tick()), differences };
        self.agreed = theirs.tick();
        for inputs in &since {
            step_silently(&mut theirs, inputs);
        }
        self.world.clone_from(&theirs);
        Ok(Some(desync))
    }

    /// The desync that is still unresolved when the connection ends, if any.
    pub fn last_desync(&mut self) -> Option<Desync> {
        let last =
            self.last_check.filter(|&(tick, theirs)| tick == self.world.tick() && theirs != self.world.checksum());
        let noticed = self.resync.take().map(|resync| resync.noticed).or(last.map(|(tick, _)| tick))?;
        Some(Desync { agreed: self.agreed, noticed, compared: None, differences: Vec::new() })
    }
}
