//! Finding state that escapes the world.

use super::divergence::Divergence;
use crate::base::{Field, Value};
use crate::input::Inputs;
use crate::inspect::Inspect;
use crate::report::Effect;
use crate::world::{Difference, Differences, Moment, Snapshot, World};

const NOT_REPEATABLE: &str = "running it twice from one snapshot gave two results; look for a static, a \
    clock or the order of a hash map";
const RESTORED_DIFFERS: &str = "a restored copy ran it differently; look for a cache whose answers depend on \
    its history, a `Clone` that leaves something out, or a static";
const LOAD_CHANGES_STATE: &str = "saving and loading changed the world; look for a hash map, or a `Deserialize` \
    that does not undo its `Serialize`";
const LOADED_DIFFERS: &str = "a copy that was loaded from bytes ran it differently; look for a field that \
    serde skips, or the order of a hash map";

/// Runs each of a world's ticks again, in a restored copy without caches and in a copy loaded from bytes, and
/// reports the first that comes out differently. A game that passes can be saved, replayed and played online.
///
/// ```
/// # use callboard_core::*;
/// # let app = App::builder().build()?;
/// let mut runner = LocalRunner::new(World::new(&app, 7));
/// let mut verifier = Verifier::new(runner.world());
/// for _ in 0..100 {
///     let effects = runner.tick().to_vec();
///     verifier.check(runner.world(), runner.last_inputs(), &effects)?;
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Verifier {
    /// The world as it was at the last check.
    before: Snapshot,
    last_moment: Moment,
    /// The world in which ticks are run again.
    copy: World,
}

impl Verifier {
    /// Begins at the world as it is now.
    pub fn new(world: &World) -> Self {
        let mut copy = world.clone();
        copy.on_fault(|_| {});
        Self { before: world.snapshot(), last_moment: world.moment(), copy }
    }

    /// Checks the tick that `world` has just run, given what went into it and what came out. Call it after each.
    /// If the world was also edited or restored since the last call, only saving and loading it is checked.
    pub fn check(&mut self, world: &World, inputs: &Inputs, effects: &[Effect]) -> Result<(), Divergence> {
        let stepped = std::mem::replace(&mut self.last_moment, world.moment()).next() == world.moment();
        let checked = if stepped { self.run_again(world, inputs, effects) } else { Ok(()) };
        world.snapshot_into(&mut self.before);
        checked?;
        let loaded = reload(&self.before)?;
        compare(LOAD_CHANGES_STATE, (world, &Value::Unit), (&loaded, &Value::Unit))
    }

    fn run_again(&mut self, world: &World, inputs: &Inputs, effects: &[Effect]) -> Result<(), Divergence> {
        let first = (world, &effects_of_last_tick(world, effects));
        self.copy.restore(&self.before);
        self.copy.drop_caches();
        let effects = run(&mut self.copy, inputs);
        if let Err(divergence) = compare(RESTORED_DIFFERS, first, (&self.copy, &effects)) {
            let mut third = World::from(&self.before);
            let third_effects = run(&mut third, inputs);
            let repeatable = compare("", (&self.copy, &effects), (&third, &third_effects)).is_ok();
            return Err(if repeatable {
                divergence
            } else {
                Divergence { cause: NOT_REPEATABLE.into(), ..divergence }
            });
        }
        let mut loaded = reload(&self.before)?;
        let effects = run(&mut loaded, inputs);
        compare(LOADED_DIFFERS, first, (&loaded, &effects))
    }
}

fn reload(snapshot: &Snapshot) -> Result<World, Divergence> {
    let loaded = snapshot.to_bytes().and_then(|bytes| World::from_bytes(snapshot.app(), &bytes));
    let cause = |error| format!("the world does not survive saving and loading, as {error}");
    loaded.map_err(|error| Divergence { tick: snapshot.tick(), cause: cause(error), differences: Vec::new() })
}

/// Steps a copy, and returns its effects. Its faults are dropped, since the original has reported them.
fn run(copy: &mut World, inputs: &Inputs) -> Value {
    copy.on_fault(|_| {});
    copy.step(inputs);
    let effects: Vec<_> = copy.take_effects().collect();
    effects_of_last_tick(copy, &effects)
}

fn effects_of_last_tick(world: &World, effects: &[Effect]) -> Value {
    let raised = effects.iter().filter(|effect| effect.tick == world.tick());
    let value = |effect: &Effect| Value::of(&effect.value).unwrap_or_else(|_| Value::Text(effect.name.into()));
    world.app().with_types(|| Value::List(raised.map(value).collect()))
}

/// Fails with `cause` if the two sides differ. Each is a world and the effects of its last tick.
fn compare(cause: &str, left: (&World, &Value), right: (&World, &Value)) -> Result<(), Divergence> {
    let mut effects = Differences::default();
    effects.within(Field::Named("effects".into()), |found| found.compare(left.1, right.1));
    if effects.len() == 0 && left.0.checksum() == right.0.checksum() {
        return Ok(());
    }
    let mut differences: Vec<Difference> = left.0.diff(right.0).unwrap_or_default();
    differences.extend(effects.into_list());
    Err(Divergence { tick: left.0.tick(), cause: cause.into(), differences })
}
