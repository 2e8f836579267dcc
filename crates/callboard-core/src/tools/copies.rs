//! What a tool needs to copy a node from one world to another by its values.

use crate::base::{Actor, Refusal, Value};
use crate::cx::WorldCx;
use crate::spawn::Spawn;

impl WorldCx<'_> {
    /// Spawns an actor, or a part of `parent`, whose controllers are given by their registered names. Unlike a
    /// [`patch`](Self::patch) of an empty actor, it takes a script, and controllers that require each other.
    #[doc(hidden)]
    pub fn spawn_values(
        &mut self,
        parent: Option<Actor>,
        is_part: bool,
        controllers: &[(&str, Value)],
    ) -> Result<Actor, Refusal> {
        let (types, mut kinds, mut values) = (&self.catalog.types, Vec::new(), Vec::new());
        for (name, value) in controllers {
            let kind = self.kind_named(name)?;
            values.push(types.decode_named(kind, value)?);
            kinds.push(kind);
        }
        let owner = parent.filter(|_| is_part);
        let actor_has = |kind| owner.is_some_and(|it| self.read().has(self.read().nodes().actor_of(it), kind));
        self.catalog.check_node(&kinds, owner.is_some().then_some(&actor_has))?;
        let node = self.spawn(match (owner, parent) {
            (Some(owner), _) => Spawn::new(()).part_of(owner),
            (None, Some(parent)) => Spawn::new(()).parent(parent),
            (None, None) => Spawn::new(()),
        })?;
        for (kind, value) in kinds.into_iter().zip(values) {
            self.attach(node, kind, value);
        }
        Ok(node)
    }

    /// Whether an actor has itself been [made persistent](Self::set_persistent).
    #[doc(hidden)]
    pub fn is_persistent(&self, actor: Actor) -> bool {
        self.read().details(actor).is_some_and(|details| details.persistent)
    }
}
