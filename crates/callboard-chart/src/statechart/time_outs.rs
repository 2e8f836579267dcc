//! Telling which of a state's `after` transitions each running timer is, once the chart has changed.

use std::collections::BTreeMap;

use callboard_core::{Cx, Inspect, Result, Time, Timer};
use smol_str::SmolStr;
use thin_vec::ThinVec;

use super::{TimeOut, host::Held};
use crate::{
    events::time_out_of,
    program::{DeclaredTimeOut, Op, Program},
    state_set::StateSet,
};

/// No more of one state's time-outs are matched, as a forged save could have any number.
const MOST_MATCHED: usize = 64;

struct Old<'a> {
    timer: Timer,
    /// The name that the timer's event bears.
    event: SmolStr,
    /// `None` once it has fired.
    left: Option<Time>,
    declared: Option<&'a DeclaredTimeOut>,
}

/// The name of a time-out's event, and its declaration.
type New<'a> = (&'a SmolStr, &'a DeclaredTimeOut);

/// Gives each held time-out the name and the length that it now has, and cancels those that are gone. One keeps the time
/// that it has run, and one that has fired does not fire again. `declared` has what they were, in their order.
pub(super) fn follow(
    held: &mut ThinVec<Held>,
    declared: &[DeclaredTimeOut],
    (program, active): (&Program, &StateSet),
    cx: &mut Cx,
) -> Result {
    let (mut by_state, mut declared) = (BTreeMap::<Option<u32>, Vec<Old>>::new(), declared.iter());
    for time_out in held.extract_if(.., |held| matches!(held, Held::TimeOut { .. })) {
        let Held::TimeOut { id, timer, set_as } = time_out else { continue };
        let state = time_out_of(&id).and_then(|(_, state)| program.by_name.get(state).copied());
        let old = Old { timer, event: set_as.unwrap_or(id), left: cx.time_left(timer), declared: declared.next() };
        by_state.entry(state.filter(|&state| active.contains(state))).or_default().push(old);
    }
    for (state, old) in by_state {
        let blocks = state.into_iter().flat_map(|state| &program.node(state).enter);
        let new = blocks.filter_map(|block| match &block[..] {
            [(Op::SendLater(delayed), _)] => Some((&delayed.event, &program.timeouts.get(&*delayed.event)?.1)),
            _ => None,
        });
        let new: Vec<New> = new.collect();
        let matched = &old[..old.len().min(MOST_MATCHED.max(new.len()))];
        let mut new_of =
            if old.iter().all(|old| old.declared.is_some()) { pair(matched, &new) } else { guess(matched, &new) };
        new_of.resize(old.len(), None);
        for (old, at) in old.into_iter().zip(new_of) {
            let Some((id, is)) = at.map(|at| new[at]) else {
                cx.cancel(old.timer);
                continue;
            };
            let left = old.left.map(|left| old.declared.map_or(left.min(is.after), |was| left + is.after - was.after));
            let mut timer = old.timer;
            if let Some(left) = left.filter(|_| (left, id) != (old.left, &old.event)) {
                cx.cancel(timer);
                timer = cx.after(left, TimeOut { node: cx.me(), name: id.clone() })?;
            }
            held.push(Held::TimeOut { id: id.clone(), timer, set_as: None });
        }
    }
    Ok(())
}

fn gap(a: Time, b: Time) -> Time {
    a.max(b) - a.min(b)
}

/// For each old one, its place among the new. The pairs of the least cost come first, and `None` forbids one.
fn pair_by<C: Ord>(old: &[Old], new: &[New], cost: impl Fn(&Old, New) -> Option<C>) -> Vec<Option<usize>> {
    let all = (0..old.len()).flat_map(|from| (0..new.len()).map(move |to| (from, to)));
    let mut candidates: Vec<_> = all.filter_map(|(from, to)| Some((cost(&old[from], new[to])?, from, to))).collect();
    candidates.sort_unstable();
    let (mut new_of, mut is_taken) = (vec![None; old.len()], vec![false; new.len()]);
    for (_, from, to) in candidates {
        if new_of[from].is_none() && !std::mem::replace(&mut is_taken[to], true) {
            new_of[from] = Some(to);
        }
    }
    new_of
}

/// A time-out is known by where it leads, then by what it does, and then by its length.
fn pair(old: &[Old], new: &[New]) -> Vec<Option<usize>> {
    pair_by(old, new, |old, (_, is)| {
        let was = old.declared?;
        let is_like = if was.to == is.to {
            was.to.is_some() || was.does == is.does || was.after == is.after
        } else {
            // Its target has been renamed or swapped. If it has fired, the new one is yet to be offered.
            was.after == is.after && (old.left.is_some() || was.to.is_some() && was.does == is.does)
        };
        is_like.then_some((was.to != is.to, was.does != is.does, gap(was.after, is.after)))
    })
}

/// A save of format 1 has only the time that each has left. All of a state's began together, so this looks for the time
/// since then that explains the most of them, and of equals takes the shortest.
fn guess(old: &[Old], new: &[New]) -> Vec<Option<usize>> {
    let fitting = |elapsed: Time| {
        pair_by(old, new, |old, (id, is)| {
            let fits =
                old.left.map_or(is.after <= elapsed, |left| gap(left + elapsed, is.after) <= Time::from_millis(1));
            fits.then_some(*id != old.event)
        })
    };
    let running = old.iter().filter_map(|old| old.left);
    let candidates =
        running.flat_map(|left| new.iter().filter(move |new| new.1.after >= left).map(move |new| new.1.after - left));
    let mut candidates: Vec<Time> = candidates.collect();
    candidates.sort_unstable();
    let best = candidates
        .into_iter()
        .take(MOST_MATCHED)
        .rev()
        .map(fitting)
        .max_by_key(|new_of| new_of.iter().flatten().count());
    // If all have fired, or all are now shorter than what was left, they can only be taken in order of length.
    best.unwrap_or_else(|| pair_by(old, new, |old, (_, is)| Some((old.left, is.after))))
}
