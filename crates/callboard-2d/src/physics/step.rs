//! One tick of physics, from top to bottom.

use std::sync::Arc;

use callboard_core::{
    Actor, Controller, DescribeSystem, Error, Inspect, Phase, Result, Stage, System, WorldCx, Written,
};
use glam::Vec2;
use rapier2d::prelude::RigidBodyHandle;
use serde::{Deserialize, Serialize};

use super::{
    Gravity, PhysicsPlugin, RigidBody, RigidKind, is_in_range, joints,
    model::{Model, is_sound, rigid_body, root_of},
    shapes::{vec2, vector},
    simulation::Simulation,
    state::{Physics, Touch},
    write_back,
};
use crate::{
    Body, Collider, ColliderKind, TileMap, Transform,
    collision::rank,
    follower::{Followed, Follower, Kinds},
    transform::pose_of,
};

/// The cache that says which nodes may differ from their models. Only a real difference has any effect.
#[derive(Default)]
pub(super) struct Watcher(Followed);

struct Changed(Vec<Actor>);

impl Follower for Changed {
    type Kinds = (Collider, TileMap, RigidBody);

    fn refresh(&mut self, cx: &impl Inspect, node: Actor) -> bool {
        self.0.push(node);
        matters(cx, node)
    }

    fn moved(&mut self, transform: &Written<Transform>) -> bool {
        self.0.push(transform.node());
        true
    }
}

fn matters(cx: &impl Inspect, node: Actor) -> bool {
    cx.has::<RigidBody>(node)
        || cx.has::<TileMap>(node)
        || cx.has::<Collider>(node) && cx.of::<Collider>(node).is_ok_and(|it| it.kind != ColliderKind::Trigger)
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StepPhysics;

impl System for StepPhysics {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(RigidBody::ORDER).while_paused().in_phase(Phase::Simulate, |_, cx| tick(cx));
    }
}

fn tick(cx: &mut WorldCx) -> Result {
    let is_paused = cx.is_paused();
    let stands_still = is_paused && !cx.actors::<RigidBody>().any(|node| cx.runs_while_paused(node));
    let dt = cx.dt();
    if stands_still || dt == 0.0 {
        return wait(cx);
    }
    if !cx.resource::<Physics>()?.shoves.is_empty() {
        cx.resource_mut::<Physics>()?.shoves.clear();
    }
    let is_new = start_afresh_if_stale(cx)?;
    let has_waited =
        cx.resource::<Physics>()?.has_waited && std::mem::take(&mut cx.resource_mut::<Physics>()?.has_waited);
    let changed = take_changes(cx, is_new || has_waited || simulation(cx)?.is_paused != is_paused)?;
    let edits = list_edits(cx, changed, is_paused)?;
    let gravity = checked_gravity(cx)?;
    let joints = joints::read(cx, is_paused)?;

    let old = simulation(cx)?;
    let is_awake = old.solver.0.islands.num_active_bodies() > 0;
    let is_same = (vec2(old.solver.0.gravity), old.is_paused) == (gravity, is_paused) && joints::are_as(old, &joints);
    if !is_new && !is_awake && is_same && edits.is_empty() {
        return Ok(());
    }
    // It is taken out of the world for the while, since the controllers are written to.
    let mut shared = cx.resource_mut::<Physics>()?.simulation.take().unwrap_or_default();
    let simulation = Arc::make_mut(&mut shared);
    simulation.is_paused = is_paused;
    if std::mem::replace(&mut simulation.solver.0.gravity, vector(gravity)) != vector(gravity) {
        simulation.solver.0.wake_up_all(true);
    }
    let outcome = apply_edits(cx, simulation, edits, dt).and_then(|edited| {
        joints::apply(simulation, joints);
        advance(cx, simulation, edited, dt)
    });
    cx.resource_mut::<Physics>()?.simulation = Some(shared);
    outcome
}

/// A tick in which no time passes leaves the solver alone, and so leaves no trace. It must never take a step of no length:
/// rapier then keeps a part of its tree in its pipeline, which no copy has.
fn wait(cx: &mut WorldCx) -> Result {
    if !cx.resource::<Physics>()?.has_waited {
        cx.resource_mut::<Physics>()?.has_waited = true;
    }
    for node in cx.actors::<RigidBody>() {
        if !cx.of::<RigidBody>(node)?.force.is_zero() {
            cx.of_mut::<RigidBody>(node)?.force = Default::default();
        }
    }
    Ok(())
}

fn simulation<'a>(cx: &'a WorldCx) -> Result<&'a Simulation> {
    cx.resource::<Physics>()?.simulation.as_deref().ok_or_else(|| Error::msg("the solver is in use"))
}

fn start_afresh_if_stale(cx: &mut WorldCx) -> Result<bool> {
    if matches!(cx.resource()?, Physics { simulation: Some(_), is_stale: false, .. }) {
        return Ok(false);
    }
    let fresh = Arc::new(Simulation::new(cx.service::<PhysicsPlugin>()?.units_per_meter));
    let physics = cx.resource_mut::<Physics>()?;
    physics.is_stale = false;
    if let Some(old) = physics.simulation.replace(fresh) {
        old.members().filter(|member| member.is_solved).for_each(|member| recheck_contacts(cx, member.node));
    }
    Ok(true)
}

/// Has the search for contacts look at a node again, since what the solver says of it has changed.
fn recheck_contacts(cx: &mut WorldCx, node: Actor) {
    if cx.has::<Collider>(node) {
        _ = cx.of_mut::<Collider>(node);
    }
    if cx.has::<TileMap>(node) {
        _ = cx.of_mut::<TileMap>(node);
    }
}

/// Reports a fault on a node, and disables the controller that has caused it, so that it is reported once.
pub(super) fn give_up<T: Controller>(cx: &mut WorldCx, node: Actor, name: &str, why: &str) -> Result {
    cx.set_enabled::<T>(node, false)?;
    Ok(cx.as_actor(node, |cx| cx.report(Error::msg(format_args!("the `{name}` of {node} is disabled: {why}"))))?)
}

/// At least the nodes that differ from their models. The rigid bodies that are left enabled among them are sound.
fn take_changes(cx: &mut WorldCx, wants_all: bool) -> Result<Vec<Actor>> {
    let mut changed = Changed(simulation(cx)?.busy.iter().copied().collect());
    let mut checked = 0;
    loop {
        let is_all = cx.cache(|Watcher(followed): &mut Watcher, changes, cx| {
            if changes.is_everything() {
                followed.rebuild(cx, &mut changed);
            } else if !changes.is_empty() {
                followed.update(cx, changes, &mut changed);
            }
            changes.is_everything()
        })?;
        if is_all || wants_all && checked == 0 {
            changed.0.extend(<Changed as Follower>::Kinds::nodes(cx));
            changed.0.extend(simulation(cx)?.members().map(|member| member.node));
        }
        let unchecked = changed.0[checked..].iter();
        let mut unsound: Vec<_> = unchecked.filter_map(|&node| Some((node, check(cx, node).err()?))).collect();
        if unsound.is_empty() {
            return Ok(changed.0);
        }
        checked = changed.0.len();
        unsound.sort();
        unsound.dedup();
        for (node, why) in unsound {
            give_up::<RigidBody>(cx, node, "RigidBody", &why)?;
        }
    }
}

fn check(cx: &WorldCx, node: Actor) -> Result<(), String> {
    let Some(rigid) = rigid_body(cx, node).filter(|_| cx.stage(node) == Stage::Playing) else { return Ok(()) };
    if cx.is_part(node) {
        Err("a part moves with its actor; make it a nested actor".into())
    } else if cx.is_enabled::<Body>(node) {
        Err("its `Body` moves it already; disable one of the two".into())
    } else if !is_sound(&pose_of(cx, node)) {
        Err("its position, rotation or scale is not a finite number below 1e12".into())
    } else {
        rigid.check()
    }
}

fn checked_gravity(cx: &mut WorldCx) -> Result<Vec2> {
    let &Gravity(gravity) = cx.resource()?;
    if is_in_range(gravity) {
        return Ok(gravity);
    }
    let before = vec2(simulation(cx)?.solver.0.gravity);
    cx.resource_mut::<Gravity>()?.0 = before;
    cx.report(Error::msg(format_args!("gravity cannot be {gravity}, and is {before} again")));
    Ok(before)
}

/// The roots whose models must change, by handle, each with its new one if it is still a root.
fn list_edits(cx: &WorldCx, changed: Vec<Actor>, is_paused: bool) -> Result<Vec<(Actor, Option<Model>)>> {
    let (simulation, mut roots) = (simulation(cx)?, Vec::new());
    for node in changed {
        roots.extend(simulation.member_at(node).and_then(|member| simulation.entry(member.body)).map(|it| it.root));
        roots.extend(matters(cx, node).then(|| root_of(cx, node)));
    }
    roots.sort_unstable();
    roots.dedup();
    let edit = |root| {
        let (model, entry) = (Model::read(cx, root, is_paused), simulation.body_of_root(root).map(|(_, entry)| entry));
        let has_work = entry.is_some_and(|entry| entry.needs_reset || entry.model.has_work());
        (has_work || model.as_ref() != entry.map(|entry| &entry.model)).then_some((root, model))
    };
    Ok(roots.into_iter().filter_map(edit).collect())
}

/// Returns the dynamic bodies among the edited.
fn apply_edits(
    cx: &mut WorldCx,
    simulation: &mut Simulation,
    edits: Vec<(Actor, Option<Model>)>,
    dt: f32,
) -> Result<Vec<RigidBodyHandle>> {
    // All that goes does so first, since a node may pass from one root to another.
    let mut keeps_colliders = Vec::with_capacity(edits.len());
    for (root, model) in &edits {
        let old = simulation.body_of_root(*root).map(|(_, entry)| &entry.model);
        let keeps = old.zip(model.as_ref()).is_some_and(|(old, new)| old.has_colliders_of(new));
        if !keeps {
            let solved = old.into_iter().chain(model).filter(|model| model.is_dynamic());
            solved.flat_map(|model| &model.parts).for_each(|part| recheck_contacts(cx, part.node));
            simulation.strip(*root, model.is_some());
        }
        keeps_colliders.push(keeps);
    }
    let mut dynamic = Vec::new();
    for ((root, model), keeps_colliders) in edits.into_iter().zip(keeps_colliders) {
        let Some(mut model) = model else { continue };
        if model.of_kind(RigidKind::Kinematic).is_some() && model.has_work() {
            write_back::drive(cx, root, &mut model, dt)?;
        }
        let (before, is_dynamic) = (model.rigid, model.is_dynamic());
        let body = simulation.set(cx, root, model, keeps_colliders, dt);
        if let Some(after) = simulation.entry(body).and_then(|entry| entry.model.rigid).filter(|&it| Some(it) != before)
        {
            *cx.of_mut(root)? = after;
        }
        dynamic.extend(is_dynamic.then_some(body));
    }
    Ok(dynamic)
}

/// Steps, and writes back what has moved. When time is sped up it takes several steps, so that none is longer than a tick.
fn advance(cx: &mut WorldCx, simulation: &mut Simulation, mut moved: Vec<RigidBodyHandle>, dt: f32) -> Result {
    let steps = ((dt / cx.ticks(1).as_secs_f32() - 0.01).ceil() as u32).max(1);
    let mut touches = Vec::with_capacity(cx.resource::<Physics>()?.touches.len() * 9 / 8);
    let mut lost = Vec::new();
    for _ in 0..steps {
        moved.extend(simulation.solver.0.islands.active_bodies());
        simulation.step(dt / steps as f32, &mut touches);
        lost.extend(simulation.solver.0.quarantine().bodies().iter().copied());
    }
    moved.extend(simulation.solver.0.islands.active_bodies());
    write_back::write_all(cx, simulation, &moved)?;
    store_touches(cx, &touches)?;
    if lost.is_empty() {
        // All that has been written since the changes were taken agrees with the models, or concerns the busy roots.
        cx.cache(|_: &mut Watcher, _, _| {})?;
    }
    for body in lost {
        if let Some(root) = simulation.entry(body).map(|entry| entry.root) {
            give_up::<RigidBody>(cx, root, "RigidBody", "its forces have made its motion infinite")?;
        }
    }
    Ok(())
}

fn store_touches(cx: &mut WorldCx, found: &[Touch]) -> Result {
    // Numbers sort much faster than touches do. The place breaks ties, so that impulses are added in one order.
    let mut order: Vec<_> = (0..).zip(found).map(|(at, touch)| u128::from(rank(touch.nodes)) << 64 | at).collect();
    order.sort_unstable();
    let mut touches: Vec<_> = order.into_iter().map(|entry| found[entry as u32 as usize]).collect();
    touches.dedup_by(|again, kept| {
        if again.nodes == kept.nodes {
            kept.impulse += again.impulse;
        }
        again.nodes == kept.nodes
    });
    let touches = Arc::new(touches);
    let earlier = std::mem::replace(&mut cx.resource_mut::<Physics>()?.touches, touches.clone());
    let (mut earlier, mut now) = (&earlier[..], &touches[..]);
    loop {
        let differs = match (earlier.first(), now.first()) {
            (None, None) => return Ok(()),
            (Some(old), Some(new)) if old.nodes == new.nodes => {
                (earlier, now) = (&earlier[1..], &now[1..]);
                continue;
            }
            (Some(old), Some(new)) if rank(old.nodes) < rank(new.nodes) => earlier.split_off_first(),
            (_, Some(_)) => now.split_off_first(),
            (_, None) => earlier.split_off_first(),
        };
        if let Some(&Touch { nodes: (a, b), .. }) = differs {
            recheck_contacts(cx, if cx.has::<TileMap>(a) { b } else { a });
        }
    }
}
