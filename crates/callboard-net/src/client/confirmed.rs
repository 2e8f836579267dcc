//! The client's copy of the server's world, and how it is mended when the two differ.

use std::fmt;

use callboard_core::{App, Checksum, Difference, Inputs, Inspect, Player, World};

use crate::{Reason, wire::Happening};

/// The most ticks that are kept for replay while a snapshot is on its way.
const LONGEST_REPAIR: usize = 1 << 16;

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
        const MOST_LISTED: usize = 8;
        write!(f, "this world parted from the server's between ticks {} and {}", self.agreed, self.noticed)?;
        match (self.compared, self.differences.len()) {
            (None, _) => f.write_str(", too late in the match to compare the two"),
            (Some(tick), 0) => write!(f, ", but no difference was left at tick {tick}"),
            (Some(tick), count) => {
                write!(f, "; at tick {tick}, with this client's values first:")?;
                self.differences.iter().take(MOST_LISTED).try_for_each(|difference| write!(f, "\n  {difference}"))?;
                if count > MOST_LISTED { write!(f, "\n  and {} more", count - MOST_LISTED) } else { Ok(()) }
            }
        }
    }
}

struct Repair {
    noticed: u64,
    /// Our world at the tick of the server's snapshot, and the inputs since.
    kept: Option<(World, Vec<Inputs>)>,
}

pub(super) struct Confirmed {
    pub world: World,
    agreed: u64,
    last_check: Option<(u64, Checksum)>,
    repair: Option<Repair>,
}

fn load(app: &App, (tick, bytes): (u64, Vec<u8>)) -> Result<World, Reason> {
    let world = World::from_bytes(app, &bytes).map_err(Reason::bad_server)?;
    let sound = world.tick() == tick && world.is_playing();
    if sound { Ok(world) } else { Err(Reason::bad_server("a snapshot of another moment than it announced")) }
}

/// Steps a world whose faults and effects are of no account.
pub(super) fn step_unheard(world: &mut World, inputs: &Inputs) {
    world.step_quietly(inputs);
    world.take_effects().for_each(drop);
}

impl Confirmed {
    pub fn new(app: &App, snapshot: (u64, Vec<u8>)) -> Result<Self, Reason> {
        load(app, snapshot).map(|world| Self { agreed: world.tick(), world, last_check: None, repair: None })
    }

    pub fn step(&mut self, happenings: &[(Player, Happening)]) -> Result<(), Reason> {
        let mut inputs = Inputs::new();
        for (player, happening) in happenings {
            let does = |what: Happening| happenings.iter().any(|(other, did)| other == player && *did == what);
            let present = || self.world.players().any(|other| other == *player) && !does(Happening::Leave);
            if matches!(happening, Happening::Deed(_) | Happening::Release) && !present() && !does(Happening::Join) {
                return Err(Reason::bad_server(format_args!("input from {player}, who has not joined")));
            }
            happening.apply(self.world.app(), *player, &mut inputs).map_err(Reason::bad_server)?;
        }
        self.world.step(&inputs);
        match self.repair.as_mut().and_then(|repair| repair.kept.as_mut()) {
            Some((_, since)) if since.len() >= LONGEST_REPAIR => return Err(Reason::TooSlow),
            Some((_, since)) => since.push(inputs),
            None => {}
        }
        Ok(())
    }

    /// Says whether a snapshot must now be asked for.
    pub fn check(&mut self, theirs: Checksum) -> bool {
        let tick = self.world.tick();
        let repeated = self.last_check.replace((tick, theirs)) == Some((tick, theirs));
        if self.repair.is_some() || repeated {
            return false;
        }
        if self.world.checksum() == theirs {
            self.agreed = tick;
        } else {
            self.repair = Some(Repair { noticed: tick, kept: None });
        }
        self.repair.is_some()
    }

    /// The server took its snapshot at this tick. Play goes on while that travels.
    pub fn keep(&mut self) {
        self.repair.iter_mut().for_each(|repair| repair.kept = Some((self.world.clone(), Vec::new())));
    }

    pub fn awaits_snapshot(&self) -> bool {
        self.repair.as_ref().is_some_and(|repair| repair.kept.is_some())
    }

    /// Takes the server's world, and brings it to where ours was. Those ticks' effects have been played already.
    pub fn mend(&mut self, snapshot: (u64, Vec<u8>)) -> Result<Option<Desync>, Reason> {
        let Some(Repair { noticed, kept: Some((ours, since)) }) = self.repair.take() else { return Ok(None) };
        let mut theirs = load(self.world.app(), snapshot)?;
        let differences = ours.diff(&theirs).map_err(Reason::bad_server)?;
        let desync = Desync { agreed: self.agreed, noticed, compared: Some(theirs.tick()), differences };
        self.agreed = theirs.tick();
        since.iter().for_each(|inputs| step_unheard(&mut theirs, inputs));
        self.world.clone_from(&theirs);
        Ok(Some(desync))
    }

    /// What is left unmended when nothing more will come.
    pub fn last_desync(&mut self) -> Option<Desync> {
        let last =
            self.last_check.filter(|&(tick, theirs)| tick == self.world.tick() && theirs != self.world.checksum());
        let noticed = self.repair.take().map(|repair| repair.noticed).or(last.map(|(tick, _)| tick))?;
        Some(Desync { agreed: self.agreed, noticed, compared: None, differences: Vec::new() })
    }
}
