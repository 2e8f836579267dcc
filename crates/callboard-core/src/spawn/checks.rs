//! What is checked before a spawn, so that one which is refused changes nothing.

use super::pools::AtCap;
use super::recipe::{Capped, Recipe};
use super::request::{Overrides, Request, is_placed};
use crate::base::{Actor, Limits, Refusal, TypeIndex};
use crate::cx::WorldCx;

impl WorldCx<'_> {
    /// Checks that there is room for a tree of `count` nodes and `depth` further levels under `parent`.
    #[inline]
    pub(crate) fn check_room(&self, count: usize, depth: usize, parent: Option<Actor>) -> Result<(), Refusal> {
        if let Some(why) = self.records.pending.closed {
            return Err(Refusal::Closed(why));
        }
        let (nodes, limits) = (&self.records.state.nodes, &self.catalog.limits);
        Limits::check(nodes.count + count, limits.actors, "actors")?;
        parent.map_or(Ok(()), |parent| self.read().alive(parent))?;
        let above = parent.map_or(0, |parent| nodes.details(parent).depth as usize + 1);
        Limits::check(above + depth + 1, limits.hierarchy, "levels of hierarchy")
    }

    /// Checks the controllers of a node that is to go under `parent`.
    #[inline]
    pub(crate) fn check_kinds(&self, kinds: &[TypeIndex], part: bool, parent: Option<Actor>) -> Result<(), Refusal> {
        if !part {
            return self.catalog.check_node(kinds, None);
        }
        let actor = self.records.state.nodes.actor_of(parent.ok_or(Refusal::PartWithoutActor)?);
        self.catalog.check_node(kinds, Some(&|kind| self.read().has(actor, kind)))
    }

    /// Checks what a bundle and a request can change about a recipe, and returns the table of its root. The rest was
    /// checked when the app was built.
    #[inline(never)]
    pub(super) fn check_recipe(
        &mut self,
        recipe: &Recipe,
        request: &Request,
        overrides: &Overrides,
    ) -> Result<u32, Refusal> {
        let (root, mut kinds) = (&recipe.nodes[0], std::mem::take(&mut self.records.local.kinds));
        kinds.clone_from(&root.kinds);
        (overrides.kinds)(&self.catalog.types, &mut |kind| kinds.push(kind))?;
        let own = &kinds[root.kinds.len()..];
        if let Some((_, &twice)) = own.iter().enumerate().find(|&(at, kind)| own[..at].contains(kind)) {
            return Err(Refusal::DuplicateController(self.catalog.name(twice)));
        }
        kinds.extract_if(root.kinds.len().., |kind| root.kinds.contains(kind)).for_each(drop);
        self.check_kinds(&kinds, request.part, request.parent)?;
        if request.part {
            self.check_as_part(recipe, request.parent)?;
        }
        let table = self.store.table_for(&kinds, (!request.part).then_some((recipe.id, overrides.bundle)));
        self.records.local.kinds = kinds;
        Ok(table)
    }

    fn check_as_part(&self, recipe: &Recipe, parent: Option<Actor>) -> Result<(), Refusal> {
        let root = &recipe.nodes[0];
        if !root.handles.is_empty() || root.labels.as_ref().is_some_and(|labels| !labels.vars.is_empty()) {
            return Err(Refusal::Invalid("a part has no variables of its own, but this prefab gives some".into()));
        }
        // The root hands its own parts to the actor above it.
        let mut at = 1;
        while let Some(node) = recipe.nodes.get(at) {
            at = if node.part { at + 1 } else { node.end as usize };
            if node.part {
                self.check_kinds(&node.kinds, true, parent)?;
            }
        }
        Ok(())
    }

    /// Checks that no pool would refuse. `freed` says how many actors of a prefab will have ended by then.
    #[inline(always)]
    pub(crate) fn check_pools(
        &self,
        recipe: &Recipe,
        skipped: &[bool],
        freed: impl Fn(&str) -> u32,
    ) -> Result<(), Refusal> {
        for Capped { prefab, cap, roots, .. } in recipe.capped.iter().filter(|it| it.settings.at_cap == AtCap::Refuse) {
            let wanted = roots.iter().filter(|&&at| is_placed(skipped, at as usize)).count();
            let alive = self.records.state.pools.named(prefab).map_or(0, |pool| pool.alive);
            if wanted > cap.saturating_sub(alive.saturating_sub(freed(prefab))) as usize {
                return Err(Refusal::PoolFull { prefab: prefab.to_string(), cap: *cap });
            }
        }
        Ok(())
    }
}
