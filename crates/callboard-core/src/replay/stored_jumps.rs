//! The jumps that a loaded recording keeps as they were stored, until a replay gets to them.

use super::delta::Delta;
use crate::app::App;
use crate::base::wire::{Flaw, Reader};
use crate::base::{SaveError, debug};
use crate::world::World;

/// Worlds as bytes, each of which is a [`Delta`] from the one before.
pub(super) struct StoredJumps {
    app: App,
    /// The first begins from no bytes. A world that was stored whole is among them only if a jump builds on it.
    deltas: Vec<Delta>,
    /// How many bytes the last delta leads to.
    last_len: usize,
    /// In the order of their positions.
    jumps: Vec<Jump>,
}

struct Jump {
    position: u64,
    /// How many deltas lead to its world.
    deltas: usize,
}

/// The last world that was put together from some [`StoredJumps`], so that a later one need not begin at the first.
#[derive(Default)]
pub(super) struct LastJump {
    deltas: usize,
    /// It begins from no bytes, so what it inserts is the world.
    merged: Delta,
}

impl StoredJumps {
    pub fn new(app: &App) -> Self {
        Self { app: app.clone(), deltas: Vec::new(), last_len: 0, jumps: Vec::new() }
    }

    /// Adds the jump whose delta the reader is at. `whole` is the world before it, unless that is the last jump here.
    pub fn read(&mut self, position: u64, whole: Option<&[u8]>, reader: &mut Reader) -> Result<(), Flaw> {
        if let Some(bytes) = whole {
            self.push(Delta::replacing(self.last_len, bytes));
        }
        self.push(Delta::read(reader, self.last_len)?);
        self.jumps.push(Jump { position, deltas: self.deltas.len() });
        Ok(())
    }

    fn push(&mut self, delta: Delta) {
        self.last_len = delta.new_len();
        self.deltas.push(delta);
    }

    pub fn positions(&self) -> impl Iterator<Item = u64> {
        self.jumps.iter().map(|jump| jump.position)
    }

    /// The position of the last jump before this one.
    pub fn before(&self, position: u64) -> Option<u64> {
        self.jumps[..self.jumps.partition_point(|jump| jump.position < position)].last().map(|jump| jump.position)
    }

    /// The world of the jump at this position, if there is one.
    pub fn load(&self, position: u64, last: &mut LastJump) -> Result<Option<World>, SaveError> {
        let Ok(index) = self.jumps.binary_search_by_key(&position, |jump| jump.position) else { return Ok(None) };
        let deltas = self.jumps[index].deltas;
        if deltas < last.deltas {
            *last = LastJump::default();
        }
        if deltas > last.deltas {
            *last = LastJump { deltas, merged: last.merged.then(&Delta::chain(&self.deltas[last.deltas..deltas])) };
        }
        let world = World::from_bytes(&self.app, last.merged.inserted())?;
        if world.is_playing() { Ok(Some(world)) } else { Err(not_playing()) }
    }
}

pub(super) fn not_playing() -> SaveError {
    SaveError::damaged("it has ticks of a world that is not playing")
}

debug! { StoredJumps {} LastJump {} }
