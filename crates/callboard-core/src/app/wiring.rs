//! Arranges what systems declared for running.

use super::assemble::Assembly;
use super::builder::{AppBuilder, Detail};
use super::error::{BuildError, Built};
use crate::base::{Gather, Role, TypeIndex, Watchers};
use crate::catalog::WatchedLabels;
use crate::controller::TypeRef;
use crate::hook_table::Turn;
use crate::system::{BuiltSystem, Cause, DeclaredSystem, ParallelPass, TriggerId, Watched};
use std::any::TypeId;
use std::sync::Arc;

impl AppBuilder {
    fn declared_systems(&self) -> impl Iterator<Item = &DeclaredSystem> {
        self.types.iter().filter_map(|entry| match &entry.detail {
            Detail::System { declared, .. } => Some(&**declared),
            _ => None,
        })
    }

    /// Who looks at the writes to each controller type that anyone does.
    pub(super) fn watchers(&self) -> impl Fn(TypeId) -> Watchers + use<> {
        let cached: Vec<_> = self.caches.iter().map(|(_, watch)| watch.controllers.clone()).collect();
        let asked: Vec<TypeRef> = self.declared_systems().flat_map(DeclaredSystem::asked).collect();
        let compared: Vec<_> = self.declared_systems().flat_map(DeclaredSystem::compared).map(|(it, _)| it).collect();
        move |id| {
            let has = |list: &Vec<TypeRef>| list.iter().any(|it| it.id == id);
            let (asked, comparing) = (has(&asked), has(&compared));
            let caches = cached.iter().rfold(0, |bits, watched| bits << 1 | u64::from(has(watched)));
            Watchers { caches, systems: asked || comparing, comparing, classes: false }
        }
    }

    pub(super) fn watched_labels(&self) -> WatchedLabels {
        let groups = || self.declared_systems().flat_map(|system| &system.group);
        let triggers = self.declared_systems().flat_map(DeclaredSystem::causes).filter_map(|cause| match cause {
            Cause::Var(name) => Some(name),
            _ => None,
        });
        WatchedLabels {
            vars: groups().flat_map(|group| &group.vars).chain(triggers).cloned().gather(),
            asked_vars: groups().flat_map(|group| &group.vars).cloned().gather(),
            tags: groups().flat_map(|group| &group.tags).cloned().gather(),
        }
    }
}

impl Assembly<'_> {
    /// Systems are added by their order.
    pub(super) fn add_system(&mut self, kind: TypeIndex, declared: &Arc<DeclaredSystem>) -> Built {
        let (name, number) = (self.types[kind].name, self.hook_table.systems.all.len());
        let never = |cause: &Cause| matches!(cause, Cause::Tick { every: 0, .. });
        let mistake = declared
            .mistake
            .or(declared.causes().any(never).then_some("has a trigger for every 0 ticks; ask for 1 or more"))
            .or((declared.needs_group() && declared.group.is_none())
                .then_some("is about members, but has no `.group(..)`"));
        if let Some(mistake) = mistake {
            return Err(BuildError::Invalid(format!("the system `{name}` {mistake}")));
        }
        self.traits[kind.index()].while_paused = declared.while_paused;
        for (after, job) in &declared.renders {
            self.hook_table.renders[usize::from(*after)].push(Turn::System(kind, job.clone()));
        }
        self.add_taps(kind, number, declared)?;
        for read in declared.asked() {
            self.watched(name, read)?.asked = true;
        }
        for (read, take_changes) in declared.compared() {
            let watched = self.watched(name, read)?;
            watched.changes = Some(take_changes);
            watched.copied |= declared.reads_changes(read);
            watched.computed.extend(declared.computation.is_some().then_some(kind));
        }

        let (mut required, mut excluded) = (Vec::new(), Vec::new());
        if let Some(group) = &declared.group {
            let missing =
                |refusal| BuildError::Missing(format!("the group of `{name}` names a missing type: {refusal}"));
            for (bundles, kinds) in [(&group.required, &mut required), (&group.excluded, &mut excluded)] {
                bundles.iter().try_for_each(|list| list(self.types, &mut |kind| kinds.push(kind))).map_err(missing)?;
            }
            if let Some(&both) = required.iter().find(|kind| excluded.contains(kind)) {
                let both = self.types[both].name;
                return Err(BuildError::Invalid(format!("the group of `{name}` both needs and leaves out `{both}`")));
            }
            declared.parallel_passes().try_for_each(|pass| self.check_columns(name, pass, &required))?;
        }
        self.hook_table.systems.add(BuiltSystem { kind, required, excluded, code: declared.clone() });
        Ok(())
    }

    /// Every member must have the columns of a parallel pass, and they must differ.
    fn check_columns(&self, system: &str, pass: &ParallelPass, required: &[TypeIndex]) -> Built {
        for (at, &column) in pass.columns.iter().enumerate() {
            let kind = self.need(system, column, Role::Controller)?;
            let mistake = if !required.contains(&kind) {
                ", which its group does not ask for"
            } else if pass.columns[..at].contains(&column) {
                " twice"
            } else {
                continue;
            };
            let column = self.types[kind].name;
            return Err(BuildError::Invalid(format!("the parallel pass of `{system}` takes `{column}`{mistake}")));
        }
        Ok(())
    }

    /// Lists each source of the system's triggers where it will be looked for.
    fn add_taps(&mut self, kind: TypeIndex, system: usize, declared: &DeclaredSystem) -> Built {
        for (code, reaction) in declared.reactions.iter().zip(0..) {
            for (cause, source) in code.sources.iter().map(|source| &source.cause).zip(0..) {
                let trigger_id = TriggerId { system, reaction, source };
                match cause {
                    Cause::Tick { phase, .. } => {
                        self.hook_table.phases[*phase as usize].push(Turn::System(kind, trigger_id))
                    }
                    Cause::Event(event) => {
                        let event = self.hear(kind, *event)?.index();
                        self.hook_table.audiences[event].systems.push(trigger_id);
                        self.traits[event].heard_by_members.extend(code.target.is_per_member().then_some(kind));
                    }
                    Cause::Changed(..) | Cause::Var(_) => self.hook_table.systems.on_change.push((system, reaction)),
                }
            }
        }
        self.hook_table.systems.on_change.dedup();
        Ok(())
    }

    fn watched(&mut self, user: &str, read: TypeRef) -> Built<&mut Watched> {
        let (kind, list) = (self.need(user, read, Role::Controller)?, &mut self.hook_table.systems.watched);
        let at = list.iter().position(|watched| watched.kind == kind).unwrap_or_else(|| {
            list.push(Watched { kind, changes: None, copied: false, asked: false, computed: Vec::new() });
            list.len() - 1
        });
        Ok(&mut list[at])
    }
}
