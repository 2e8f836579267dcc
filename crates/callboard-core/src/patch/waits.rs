//! Having the timers of machines' time-outs, and of throttles and debounces, follow their declarations.

use super::report::PatchReport;
use crate::actor::Owner;
use crate::base::wire::Upgrade;
use crate::base::{Actor, Gather, Role, Time, TypeIndex, Wait};
use crate::dispatcher::Dispatcher;
use crate::lifecycle::Step;
use crate::machine::{Cause, StateTable};
use crate::save::{DeclaredDelay, Waits};
use crate::system::{Delay, Held};
use crate::timer::{Timer, TimerAction};
use std::collections::BTreeMap;

/// The state that a time-out leads to, and its number among the transitions into that.
type Transition = (TypeIndex, u32);

/// No state or system declares more. A forged save could, and matching takes the square.
const MOST_DECLARED: usize = 256;

/// `old` is `None` for a save of format 1, which does not say what was declared.
pub(super) fn follow(dispatcher: &mut Dispatcher, old: Option<Waits>, upgrade: Upgrade, report: &mut PatchReport) {
    let catalog = dispatcher.catalog;
    let kind = |saved: &str, role| catalog.types.named(upgrade.name(saved)?, Some(role)).ok();
    let time_outs = old.as_ref().map(|old| {
        let mut by_state = BTreeMap::<TypeIndex, BTreeMap<Transition, Time>>::new();
        for declared in &old.time_outs {
            if let Some((from, to)) = kind(&declared.from, Role::State).zip(kind(&declared.to, Role::State)) {
                let known = by_state.entry(from).or_default();
                known.extend((known.len() < MOST_DECLARED).then_some(((to, declared.transition), declared.after)));
            }
        }
        by_state
    });
    for machine in catalog.types.all(Role::Controller).filter(|&kind| catalog[kind].machine) {
        let is_migrated = upgrade.migrates(catalog.name(machine));
        for node in dispatcher.read().with_kinds(&[machine]) {
            follow_time_outs(dispatcher, (node, machine), time_outs.as_ref(), is_migrated, report);
        }
    }
    if let Some(old) = old {
        follow_delays(dispatcher, old.delays, upgrade, report);
    }
}

/// Pairs places in two lists, those of the least cost first. A cost of `None` forbids a pair.
fn pair_up<C: Ord>(old: usize, new: usize, cost: impl Fn(usize, usize) -> Option<C>) -> Vec<Option<usize>> {
    let all = (0..old).flat_map(|old| (0..new).map(move |new| (old, new)));
    let mut candidates: Vec<_> = all.filter_map(|(old, new)| Some((cost(old, new)?, old, new))).collect();
    candidates.sort_unstable();
    let (mut new_of, mut is_taken) = (vec![None; old], vec![false; new]);
    for (_, old, new) in candidates {
        if new_of[old].is_none() && !std::mem::replace(&mut is_taken[new], true) {
            new_of[old] = Some(new);
        }
    }
    new_of
}

fn gap(a: Time, b: Time) -> Time {
    a.max(b) - a.min(b)
}

/// A time-out is known by its target, and among those with one target by its length. It keeps the time that it has run.
fn follow_time_outs(
    dispatcher: &mut Dispatcher,
    (node, machine): (Actor, TypeIndex),
    declared: Option<&BTreeMap<TypeIndex, BTreeMap<Transition, Time>>>,
    is_migrated: bool,
    report: &mut PatchReport,
) {
    let (catalog, state) = (dispatcher.catalog, &dispatcher.records.state);
    let owner = Owner { node: Some(node), kind: machine };
    let id = dispatcher.hook_table.controller(machine).machine.and_then(|it| (it.id)(dispatcher.store.reader(), node));
    let table = id.and_then(|id| StateTable::of(catalog, catalog.types.kind_of(id)));
    let Some(table) = table.filter(|_| state.nodes.step(node, machine) == Step::Begun) else { return };
    let new = table.exits.iter().filter_map(|exit| match exit.cause {
        Cause::TimeOut(after) => Some(((exit.into, exit.nth), after)),
        _ => None,
    });
    let new: Vec<(Transition, Time)> = new.collect();
    let running = state.timers.of(Some(node), &state.nodes).filter_map(|(timer, entry)| match entry.action {
        TimerAction::TimeOut { into, nth } if entry.owner == owner => {
            Some(((into, nth), (timer, entry.left(&state.clock))))
        }
        _ => None,
    });
    let mut running: BTreeMap<Transition, (Timer, Time)> = running.gather();

    // One that was declared and has no timer has been offered already, unless a migration has swapped the state.
    let old: Vec<(Transition, Option<Time>)> = match declared {
        Some(declared) => (declared.get(&table.kind).into_iter().flatten())
            .filter(|(transition, _)| !is_migrated || running.contains_key(transition))
            .map(|(&transition, &after)| (transition, Some(after)))
            .collect(),
        None => running.keys().take(MOST_DECLARED).map(|&transition| (transition, None)).collect(),
    };
    let new_of = pair_up(old.len(), new.len(), |from, to| {
        let ((from, was), (to, is)) = (old[from], new[to]);
        // Without its old length, all that is known is that it was no shorter than what is left.
        let apart = match was {
            Some(was) => (false, gap(was, is)),
            None => (running[&from].1 > is, gap(running[&from].1, is)),
        };
        (from.0 == to.0).then_some((apart, from.1 != to.1))
    });

    let mut is_added = vec![true; new.len()];
    let set = |dispatcher: &mut Dispatcher, (into, nth): Transition, wait: Time| {
        dispatcher.cx().start_timer(owner, TimerAction::TimeOut { into, nth }, wait.into(), false);
    };
    for (&(from, was), at) in old.iter().zip(new_of).filter_map(|(old, at)| Some((old, at?))) {
        is_added[at] = false;
        let ((to, is), Some((timer, left))) = (new[at], running.remove(&from)) else { continue };
        let now_left = was.map_or(left.min(is), |was| left + is - was);
        if (from, left) != (to, now_left) {
            dispatcher.cx().cancel(timer);
            set(dispatcher, to, now_left);
        }
        if left != now_left {
            report.change(
                dispatcher.read(),
                node,
                format_args!("the time-out to `{}` is now {is:?}", catalog.name(to.0)),
            );
        }
    }
    for ((into, _), (timer, _)) in running {
        dispatcher.cx().cancel(timer);
        report.change(dispatcher.read(), node, format_args!("the time-out to `{}` was removed", catalog.name(into)));
    }
    for (&(to, after), _) in new.iter().zip(is_added).filter(|(_, is_added)| *is_added) {
        set(dispatcher, to, after);
        report.change(dispatcher.read(), node, format_args!("a time-out to `{}` was added", catalog.name(to.0)));
    }
}

/// A throttle or a debounce is known by its system and by what leads into it, and among those by its length.
fn follow_delays(
    dispatcher: &mut Dispatcher,
    declared: Vec<DeclaredDelay>,
    upgrade: Upgrade,
    report: &mut PatchReport,
) {
    let catalog = dispatcher.catalog;
    let mut systems = BTreeMap::<String, [Vec<DeclaredDelay>; 2]>::new();
    for mut delay in declared {
        delay.sources = delay
            .sources
            .iter()
            .filter_map(|(&at, cause)| Some((at, upgrade.name(cause)?.into())))
            .take(MOST_DECLARED)
            .gather();
        let old = &mut systems.entry(upgrade.name(&delay.system).unwrap_or("").into()).or_default()[0];
        old.extend((old.len() < MOST_DECLARED).then_some(delay));
    }
    for delay in Waits::of(catalog, dispatcher.hook_table).delays {
        systems.entry(delay.system.clone()).or_default()[1].push(delay);
    }
    let mut successors = BTreeMap::new();
    for (system, [old, new]) in &systems {
        let new_of = pair_up(old.len(), new.len(), |old_at, new_at| {
            let (old, new) = (&old[old_at], &new[new_at]);
            let shared = old.sources.values().filter(|&cause| new.sources.values().any(|it| it == cause)).count();
            let is_like = shared > 0 && (old.debounce, old.per_member) == (new.debounce, new.per_member);
            let unshared = (old.sources.len() + new.sources.len()).saturating_sub(2 * shared);
            is_like.then_some((unshared, gap(old.wait, new.wait)))
        });
        let pairs = old.iter().zip(new_of).filter_map(|(old, at)| Some((old, &new[at?])));
        successors.extend(pairs.map(|(old, new)| ((&**system, old.reaction, old.operator), (old, new))));
    }

    let state = &dispatcher.records.state;
    let owners = dispatcher.read().with_kinds(&[]).map(Some).chain([None]);
    let timers = owners.flat_map(|node| state.timers.of(node, &state.nodes));
    let timers = timers.filter(|(_, entry)| matches!(entry.action, TimerAction::Delay(..)));
    let mut timers: Vec<_> = timers.map(|(timer, entry)| (timer, entry.clone(), entry.left(&state.clock))).collect();
    timers.sort_by_key(|&(timer, ..)| timer);
    for (timer, entry, left) in timers {
        let (TimerAction::Delay(was, held), system) = (entry.action, catalog.name(entry.owner.kind)) else { continue };
        let successor = successors.get(&(system, was.reaction, was.stage)).and_then(|&(old, new)| {
            let source = match &held {
                Some(held) if old.sources == new.sources => Some(held.source),
                Some(held) => Some(*new.sources.iter().find(|it| Some(it.1) == old.sources.get(&held.source))?.0),
                None => None,
            };
            Some((Delay { reaction: new.reaction, stage: new.operator }, source, left + new.wait - old.wait))
        });
        if successor == Some((was, held.as_ref().map(|held| held.source), left)) {
            continue;
        }
        dispatcher.cx().cancel(timer);
        let Some((delay, source, time)) = successor else {
            report.note(format_args!("a throttle or debounce of `{system}` was removed"));
            continue;
        };
        let held = held.zip(source).map(|(held, source)| Box::new(Held { source, ..*held }));
        let wait = Wait { time, unscaled: entry.rate.clock_kind.unscaled };
        dispatcher.cx().start_timer(entry.owner, TimerAction::Delay(delay, held), wait, false);
    }
}
