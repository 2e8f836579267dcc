//! One tick of the agents: they are read, searches go on, and each gives its body a velocity.

use callboard_core::{Actor, DescribeSystem, Error, Inspect, Phase, Result, Stage, System, WorldCx, tools::Merge};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{
    Agent, AgentArrived, AgentStatus, AgentStuck, Goal, PathError, Stuck, Walker,
    agent::Progress,
    cells::Footprint,
    crowd::Crowd,
    ground::{Grid, Ground, Unfit},
    plans::Plans,
    search::Search,
};
use crate::{Body, Collider, Rect, geometry::Primitive, math, pace::time_scale_of, transform::pose_of};

/// While the ground keeps changing, an agent plans no more often than once in this many ticks.
const REPLAN_TICKS: u64 = 15;
/// An agent that has made no headway for this many seconds plans again, since it may have been pushed off its way.
const REPLAN_SECONDS: f32 = 0.5;
/// An agent on a flow field looks this many nodes ahead for a straight line, once in this many ticks.
const LOOK_AHEAD: usize = 8;
const LOOK_TICKS: u64 = 8;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SteerAgents {
    plans: Plans,
}

/// A cache that holds nothing from one tick to the next but its memory.
#[derive(Default)]
pub(super) struct Buffers {
    movers: Vec<Mover>,
    crowd: Crowd,
}

/// An agent as this tick found it.
pub(super) struct Mover {
    pub node: Actor,
    shape: Primitive,
    /// The middle of its shape.
    pub position: Vec2,
    pub walker: Walker,
    pub footprint: Footprint,
    pub avoids: bool,
    dt: f32,
    /// How far it can go in this tick.
    pub stride: f32,
    pub target: Option<Target>,
    pub waits_since: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub node: Actor,
    pub position: Vec2,
    shape: Primitive,
}

impl System for SteerAgents {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(Agent::ORDER).while_paused().in_phase(Phase::Simulate, |this, cx| {
            cx.cache(|buffers: &mut Buffers, _, cx| Ground::with(cx, |ground, cx| this.tick(ground, buffers, cx)))??
        });
    }
}

/// The ground may have changed in ways that its digest does not show.
pub(super) fn plan_again_after_patch(cx: &mut WorldCx, _: &mut Merge) -> Result {
    *cx.system_mut::<SteerAgents>()? = SteerAgents::default();
    for node in cx.actors::<Agent>() {
        cx.of_mut::<Agent>(node)?.progress.planned_for = None;
    }
    Ok(())
}

impl SteerAgents {
    fn tick(&mut self, ground: &mut Ground, Buffers { movers, crowd }: &mut Buffers, cx: &mut WorldCx) -> Result {
        ground.begin_tick();
        movers.clear();
        let mut last_target = None;
        for node in cx.actors::<Agent>() {
            movers.extend(read(ground, node, &mut last_target, cx)?);
        }
        if movers.iter().all(|mover| mover.dt == 0.0) && !movers.is_empty() {
            return Ok(());
        }
        self.plans.advance(ground, movers, cx)?;
        crowd.sort(movers);
        for mover in movers.iter().filter(|mover| mover.dt > 0.0) {
            let wanted = match mover.target {
                Some(target) => self.chase(ground, mover, target, cx)?,
                None => walk(ground, mover, cx)?,
            };
            let mut step = if mover.avoids { crowd.avoid(mover, wanted) } else { wanted };
            // The edge of the map may have no wall, and a crowd must push nobody over it.
            let mut is_on_map = |position| ground.grid(&mover.walker).is_ok_and(|mut grid| grid.is_on_map(position));
            if step != wanted && !is_on_map(mover.position + step) && is_on_map(mover.position) {
                step = Vec2::ZERO;
            }
            note_headway(mover, wanted, cx)?;
            set_velocity(mover.node, step / mover.dt, cx)?;
        }
        Ok(())
    }

    /// The step that takes an agent towards its target.
    fn chase(&self, ground: &mut Ground, mover: &Mover, target: Target, cx: &mut WorldCx) -> Result<Vec2> {
        let (tick, agent) = (cx.tick(), cx.of::<Agent>(mover.node)?);
        let (status, mut corner) = (agent.progress.status, agent.progress.corners.last().copied());
        // One that has arrived waits for the target to get a little further away, lest it arrive in every tick.
        let slack = if status == AgentStatus::Arrived { mover.walker.radius / 2.0 } else { 0.0 };
        let near = agent.reach + slack + mover.shape.tolerance();
        let is_within = |distance: f32| {
            mover.shape.bounds().grown(Vec2::splat(distance)).intersects(&target.shape.bounds())
                && gap(&mover.shape, &target.shape) <= distance
        };
        // A wall may run through a solid and hide its middle from one who leans on it.
        let leans_on_it = mover.walker.target.is_some() && is_within(slack + mover.shape.tolerance());
        if leans_on_it
            || is_within(near)
                && ground.grid(&mover.walker).is_ok_and(|grid| grid.sees(mover.position, target.position))
        {
            cx.of_mut::<Agent>(mover.node)?.progress.corners.clear();
            announce(cx, mover.node, AgentStatus::Arrived)?;
            return Ok(Vec2::ZERO);
        }

        let is_due = (tick + u64::from(mover.node.index())).is_multiple_of(LOOK_TICKS)
            || matches!(status, AgentStatus::Planning | AgentStatus::Arrived)
            || corner.is_some_and(|corner| corner.distance(mover.position) <= mover.shape.tolerance());
        let mut status = status;
        if is_due {
            let next = self.next_corner(ground, mover, target);
            (status, corner) = match next {
                Some(Ok(next)) if status == AgentStatus::Stuck(Stuck::Blocked) => (status, next),
                Some(Ok(next)) => (AgentStatus::Walking, next),
                Some(Err(error)) => (AgentStatus::Stuck(Stuck::NoPath(error)), None),
                None if matches!(status, AgentStatus::Stuck(Stuck::NoPath(_))) => (status, None),
                None => (AgentStatus::Planning, None),
            };
            let corners = &mut cx.of_mut::<Agent>(mover.node)?.progress.corners;
            corners.clear();
            corners.extend(corner);
            announce(cx, mover.node, status)?;
        }
        let walks = matches!(status, AgentStatus::Walking | AgentStatus::Stuck(Stuck::Blocked));
        Ok(if walks {
            (corner.unwrap_or(target.position) - mover.position).clamp_length_max(mover.stride)
        } else {
            Vec2::ZERO
        })
    }

    /// Where the fields send an agent, once one has reached it. With no corner, it goes straight for its target.
    fn next_corner(
        &self,
        ground: &mut Ground,
        mover: &Mover,
        target: Target,
    ) -> Option<Result<Option<Vec2>, PathError>> {
        let field = self.plans.field(target.node, mover.footprint)?;
        if let Some(error) = field.error {
            return Some(Err(error));
        }
        field.stages.iter().flatten().find_map(|stage| {
            let key = stage.key(ground, &mover.walker).ok()?;
            let (search, mut grid) = ground.search(key, mover.walker.radius).ok()?;
            let node = match grid.node_at(mover.position) {
                Ok(node) => node,
                Err(unfit) => return Some(Err(Unfit::as_start(unfit))),
            };
            let way = grid.ask(search, node, stage.steps).way?;
            Some(way.map(|()| next_on_field(search, &mut grid, mover.position, node)))
        })
    }
}

/// How far apart two shapes are. It may understate that by the width of a corner.
fn gap(a: &Primitive, b: &Primitive) -> f32 {
    -a.penetration(b).depth
}

/// The farthest of the next few nodes of a field that can be walked straight to. `None` at or beside the field's goal.
pub(super) fn next_on_field(search: &Search, grid: &mut Grid, position: Vec2, node: IVec2) -> Option<Vec2> {
    let (mut way, mut length) = ([node; LOOK_AHEAD + 1], 0);
    for (slot, node) in way.iter_mut().zip(search.way_from(node)) {
        (*slot, length) = (node, length + 1);
    }
    let is_at_node = position.distance(grid.position(node)) <= grid.source.extent.cell_size / 8.0;
    let next = way[grid.shortcut(search, position, &way[..length]).max(usize::from(is_at_node)).min(length - 1)];
    (next != search.key.goal || length > 2).then(|| grid.position(next))
}

fn shape_of(cx: &impl Inspect, node: Actor) -> (Primitive, Option<&Collider>) {
    let (pose, collider) = (pose_of(cx, node), cx.of::<Collider>(node).ok());
    let point = Primitive::Box(Rect { min: pose.position, max: pose.position });
    (collider.map_or(point, |it| it.shape.primitive(it.offset, &pose)), collider)
}

/// Reads an agent, takes up a new goal, and has it wait for a path if it needs one.
fn read(ground: &Ground, node: Actor, last_target: &mut Option<Target>, cx: &mut WorldCx) -> Result<Option<Mover>> {
    if cx.stage(node) != Stage::Playing {
        return Ok(None);
    }
    if !cx.is_enabled::<Agent>(node) {
        if cx.of::<Agent>(node)?.progress.is_steering {
            set_velocity(node, Vec2::ZERO, cx)?;
        }
        return Ok(None);
    }
    let ((shape, collider), agent) = (shape_of(cx, node), cx.of::<Agent>(node)?);
    let Some(class) = collider.map(Collider::class) else { return Ok(None) };
    // The way to a solid leads straight into it, so that it is come to from whichever side is nearest.
    let target = match agent.goal {
        Goal::Actor(target) if cx.is_alive(target) && ground.features.is_solid(target) => Some(target),
        _ => None,
    };
    let walker = Walker { radius: shape.bounds().size().max_element() / 2.0, class, target };
    let footprint = Footprint::of(&walker, ground.settings.cell_size).map_err(|error| error.to_string());
    let footprint = match agent.check().and(footprint) {
        Ok(footprint) if shape.is_finite() => footprint,
        unsound => {
            let why = unsound.err().unwrap_or_else(|| "its position is not a finite number".into());
            cx.set_enabled::<Agent>(node, false)?;
            set_velocity(node, Vec2::ZERO, cx)?;
            fault(cx, node, format_args!("the `Agent` of {node} is disabled: {why}"))?;
            return Ok(None);
        }
    };
    let (dt, position) = (cx.dt() * time_scale_of(cx, node, cx.is_paused()), shape.bounds().center());
    let (goal, stride, avoids) = (agent.goal, agent.speed * dt, agent.avoids);
    let mut mover =
        Mover { node, shape, position, walker, footprint, avoids, dt, stride, target: None, waits_since: None };
    if dt == 0.0 {
        return Ok(Some(mover));
    }

    let tick = cx.tick();
    let progress = &mut cx.of_mut::<Agent>(node)?.progress;
    if progress.goal != goal {
        take_up(progress, goal, position);
    }
    match goal {
        Goal::Point(point) if progress.status != AgentStatus::Arrived => {
            let is_outdated = progress.ground != ground.features.digest || progress.seconds >= REPLAN_SECONDS;
            if progress.planned_for != Some(point) || is_outdated && tick >= progress.planned_at + REPLAN_TICKS {
                progress.waits_since.get_or_insert(tick);
            }
            mover.waits_since = progress.waits_since;
        }
        Goal::Actor(target) if cx.is_alive(target) => {
            mover.target = Some(last_target.filter(|last| last.node == target).unwrap_or_else(|| {
                let (shape, _) = shape_of(cx, target);
                *last_target.insert(Target { node: target, position: shape.bounds().center(), shape })
            }));
        }
        Goal::Actor(_) => {
            cx.of_mut::<Agent>(node)?.progress.corners.clear();
            announce(cx, node, AgentStatus::Stuck(Stuck::TargetGone))?;
        }
        _ => {}
    }
    Ok(Some(mover))
}

/// From one point to another it keeps walking its old path, and its place in the queue, until it has the new one.
fn take_up(progress: &mut Progress, goal: Goal, position: Vec2) {
    if matches!((progress.goal, goal), (Goal::Point(_), Goal::Point(_))) && !progress.corners.is_empty() {
        progress.goal = goal;
        return;
    }
    let status = if goal == Goal::None { AgentStatus::Idle } else { AgentStatus::Planning };
    let (waits_since, is_steering) =
        (progress.waits_since.filter(|_| matches!(goal, Goal::Point(_))), progress.is_steering);
    *progress = Progress { goal, status, position, waits_since, is_steering, ..Progress::default() };
}

/// The step that takes an agent along its path, if it has one.
fn walk(ground: &mut Ground, mover: &Mover, cx: &mut WorldCx) -> Result<Vec2> {
    let (tick, &Mover { position, .. }) = (cx.tick(), mover);
    let Agent { goal: Goal::Point(goal), reach, progress, .. } = cx.of_mut::<Agent>(mover.node)? else {
        return Ok(Vec2::ZERO);
    };
    let (exactly, near) = (4.0 * mover.shape.tolerance(), 4.0 * mover.walker.radius + ground.settings.cell_size);
    // A crowd cannot all stand on one corner, so it is passed as soon as the next is in sight.
    while let [.., after, next] = progress.corners[..] {
        let mut may_cut = || {
            let mut costs =
                |mut grid: Grid| Some(grid.line_cost(position, after)? <= grid.line_cost(next, after).unwrap_or(1));
            (tick + u64::from(mover.node.index())).is_multiple_of(4)
                && ground.grid(&mover.walker).ok().and_then(&mut costs) == Some(true)
        };
        if !(next.distance(position) <= exactly || next.distance(position) <= near && may_cut()) {
            break;
        }
        progress.corners.pop();
    }
    let (Some(&end), Some(&next)) = (progress.corners.first(), progress.corners.last()) else { return Ok(Vec2::ZERO) };
    let is_in_reach = end.distance(position) <= *reach + exactly
        && progress.planned_for == Some(*goal)
        && ground.grid(&mover.walker).is_ok_and(|grid| grid.sees(position, end));
    if is_in_reach {
        (progress.corners, progress.waits_since) = (Vec::new(), None);
        announce(cx, mover.node, AgentStatus::Arrived)?;
        return Ok(Vec2::ZERO);
    }
    Ok((next - position).clamp_length_max(mover.stride))
}

/// Headway is counted along the directions that it wanted, so one that only circles a crowd is stuck too.
fn note_headway(mover: &Mover, wanted: Vec2, cx: &mut WorldCx) -> Result {
    let Agent { patience, speed, progress, .. } = cx.of_mut::<Agent>(mover.node)?;
    progress.headway += (mover.position - progress.position).dot(progress.heading);
    (progress.position, progress.heading) = (mover.position, wanted.normalize_or_zero());
    progress.seconds += mover.dt;
    let enough = math::min(mover.walker.radius, *speed * REPLAN_SECONDS / 2.0);
    let is_blocked = progress.status == AgentStatus::Stuck(Stuck::Blocked);
    if wanted == Vec2::ZERO || progress.headway >= enough {
        (progress.headway, progress.seconds) = (0.0, 0.0);
        if is_blocked && wanted != Vec2::ZERO {
            announce(cx, mover.node, AgentStatus::Walking)?;
        }
    } else {
        progress.headway = math::max(progress.headway, -enough);
        if progress.seconds >= *patience && progress.seconds > REPLAN_SECONDS / 2.0 && !is_blocked {
            announce(cx, mover.node, AgentStatus::Stuck(Stuck::Blocked))?;
        }
    }
    Ok(())
}

/// An agent at rest leaves its body alone, so that the game can knock it about.
fn set_velocity(node: Actor, velocity: Vec2, cx: &mut WorldCx) -> Result {
    let was_steering = std::mem::replace(&mut cx.of_mut::<Agent>(node)?.progress.is_steering, velocity != Vec2::ZERO);
    if was_steering || velocity != Vec2::ZERO {
        let body = cx.of_mut::<Body>(node)?;
        (body.velocity, body.max_slope) = (velocity, 0.0);
    }
    Ok(())
}

/// Sets an agent's status, and tells its actor if that is news.
pub(super) fn announce(cx: &mut WorldCx, node: Actor, status: AgentStatus) -> Result {
    let progress = &mut cx.of_mut::<Agent>(node)?.progress;
    if std::mem::replace(&mut progress.status, status) == status {
        return Ok(());
    }
    let goal = progress.goal;
    let actor = cx.actor_of(node).unwrap_or(node);
    match status {
        AgentStatus::Arrived => cx.send(actor, AgentArrived { goal }),
        AgentStatus::Stuck(why) => cx.send(actor, AgentStuck { goal, why }),
        _ => {}
    }
    // An actor may run off the map in play, but a point outside it, or no map at all, is a mistake.
    match (status, goal) {
        (AgentStatus::Stuck(Stuck::NoPath(error @ PathError::GoalOffMap)), Goal::Point(point)) => {
            fault(cx, node, format_args!("{node} cannot go to {point}: {error}"))
        }
        (AgentStatus::Stuck(Stuck::NoPath(error @ (PathError::NoMap | PathError::MapTooLarge))), _) => {
            fault(cx, node, format_args!("{node} cannot find its way: {error}"))
        }
        _ => Ok(()),
    }
}

fn fault(cx: &mut WorldCx, node: Actor, what: std::fmt::Arguments) -> Result {
    Ok(cx.as_actor(node, |cx| cx.report(Error::msg(what)))?)
}
