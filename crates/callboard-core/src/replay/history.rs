//! The ring of snapshots that a rollback goes back to.

use crate::base::Refusal;
use crate::inspect::Inspect;
use crate::world::{Snapshot, World};
use std::collections::VecDeque;

/// The last few snapshots of a world, by tick. Once it is full, saving reuses their buffers.
///
/// ```
/// # use callboard_core::*;
/// # let app = App::builder().build()?;
/// let (mut world, mut history) = (World::new(&app, 0), History::new(8));
/// for _ in 0..20 {
///     world.step(&Inputs::new());
///     history.save(&world);
/// }
/// history.restore(15, &mut world)?;
/// assert_eq!(world.tick(), 15);
/// assert!(history.restore(5, &mut world).is_err());
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct History {
    capacity: usize,
    /// Oldest first.
    held: VecDeque<Snapshot>,
    spare: Vec<Snapshot>,
}

impl History {
    /// Keeps this many snapshots, and at least one.
    pub fn new(capacity: usize) -> Self {
        Self { capacity: capacity.max(1), held: VecDeque::new(), spare: Vec::new() }
    }

    /// Takes a snapshot. It replaces any of that tick or a later one, which are of a future that was undone.
    pub fn save(&mut self, world: &World) {
        while let Some(undone) = self.held.pop_back_if(|snapshot| snapshot.tick() >= world.tick()) {
            self.spare.push(undone);
        }
        let reused = if self.held.len() == self.capacity { self.held.pop_front() } else { self.spare.pop() };
        self.held.push_back(match reused {
            Some(mut snapshot) => {
                world.snapshot_into(&mut snapshot);
                snapshot
            }
            None => world.snapshot(),
        });
    }

    /// The snapshot from after this tick, if it is still held.
    pub fn get(&self, tick: u64) -> Option<&Snapshot> {
        self.held.binary_search_by_key(&tick, Snapshot::tick).ok().map(|at| &self.held[at])
    }

    /// [`World::restore`]s a tick. Later ones stay until the next [`save`](Self::save), so one can go forward again.
    pub fn restore(&self, tick: u64, world: &mut World) -> Result<(), Refusal> {
        let snapshot = self.get(tick).ok_or_else(|| {
            let held = match (self.ticks().next(), self.ticks().next_back()) {
                (Some(oldest), Some(newest)) => format!("runs from tick {oldest} to tick {newest}"),
                _ => "is empty".into(),
            };
            Refusal::Invalid(format!("tick {tick} is not in the history, which {held}"))
        })?;
        world.restore(snapshot);
        Ok(())
    }

    /// The ticks that it holds, oldest first.
    pub fn ticks(&self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator {
        self.held.iter().map(Snapshot::tick)
    }

    /// Forgets them all, and keeps their buffers.
    pub fn clear(&mut self) {
        self.spare.extend(self.held.drain(..));
    }
}
