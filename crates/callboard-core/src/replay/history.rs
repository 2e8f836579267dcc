//! The ring of snapshots that a rollback goes back to.

use super::timeline::{Retention, Timeline};
use crate::base::Refusal;
use crate::inspect::Inspect;
use crate::world::{Snapshot, World};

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
    /// Its positions are ticks. It has no steps, since the host brings the inputs when it runs ticks again.
    timeline: Timeline,
}

impl History {
    /// Keeps this many snapshots, and at least one.
    pub fn new(capacity: usize) -> Self {
        Self { timeline: Timeline::new(Retention { keyframes: capacity.max(1), ..Retention::ALL }) }
    }

    /// Takes a snapshot. It replaces any of that tick or a later one, which are of a future that was undone.
    pub fn save(&mut self, world: &World) {
        self.timeline.truncate(world.tick());
        self.timeline.add_jump(world.tick(), world);
    }

    /// The snapshot from after this tick, if it is still held.
    pub fn get(&self, tick: u64) -> Option<&Snapshot> {
        self.timeline.keyframe_at(tick)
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
        self.timeline.keyframes().iter().map(|keyframe| keyframe.position)
    }

    /// Forgets all snapshots, and keeps their buffers.
    pub fn clear(&mut self) {
        self.timeline.clear();
    }
}
