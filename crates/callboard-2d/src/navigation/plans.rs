//! Sharing out a tick's steps among the searches that agents wait for. How far each has come is state.

use callboard_core::{Actor, Inspect, Result, WorldCx};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{
    Agent, AgentStatus, Goal, PathError, Stuck,
    cells::Footprint,
    ground::{Ground, Unfit},
    search::SearchKey,
    steering::{Mover, announce},
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Plans {
    /// Paths are searched for one at a time, for whoever has waited longest.
    path: Option<PathSearch>,
    /// In the order of their keys.
    fields: Vec<Field>,
}

/// It holds points and not nodes, which mean something else once the map has grown.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct PathSearch {
    agent: Actor,
    from: Vec2,
    to: Vec2,
    steps: u32,
}

/// The ways to one actor. While it moves, its followers use an older field until the next has reached them.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Field {
    key: (Actor, Footprint),
    /// The newer comes first. There is an older one only while the newer has not reached all of them.
    pub stages: [Option<Stage>; 2],
    /// Why no field can lead to where the actor is now.
    pub error: Option<PathError>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Stage {
    /// Where its goal's node is.
    pub goal: Vec2,
    pub steps: u32,
}

impl Plans {
    pub fn field(&self, target: Actor, footprint: Footprint) -> Option<&Field> {
        self.fields.binary_search_by_key(&(target, footprint), |field| field.key).ok().map(|at| &self.fields[at])
    }

    /// Each field gets an equal share of what is left of the budget, and so do the paths, which come last.
    pub fn advance(&mut self, ground: &mut Ground, movers: &[Mover], cx: &mut WorldCx) -> Result {
        let mut followers: Vec<_> =
            movers.iter().filter_map(|it| Some(((it.target?.node, it.footprint), it))).collect();
        followers.sort_by_key(|&(key, _)| key);
        let groups: Vec<_> = followers.chunk_by(|a, b| a.0 == b.0).collect();
        let blank = |key| Field { key, stages: [None; 2], error: None };
        self.fields = groups
            .iter()
            .map(|it| it[0].0)
            .map(|key| self.field(key.0, key.1).copied().unwrap_or(blank(key)))
            .collect();

        let mut waiting: Vec<_> = movers.iter().filter_map(|it| Some((it.waits_since?, it))).collect();
        waiting.sort_by_key(|&(since, mover)| (since, mover.node));
        let (mut budget, mut sharers) =
            (ground.settings.steps_per_tick, groups.len() + usize::from(!waiting.is_empty()));
        for turn in 0..groups.len() {
            // They take turns to be first, which matters when there are more of them than steps.
            let at = ((cx.tick() + turn as u64) % groups.len() as u64) as usize;
            let share = (budget / sharers as u32).max(budget.min(1));
            budget -= self.fields[at].advance(ground, groups[at].iter().map(|&(_, mover)| mover), share);
            sharers -= 1;
        }

        // The search that is under way goes on first.
        let current = waiting.iter().position(|(_, mover)| self.path.is_some_and(|path| path.agent == mover.node));
        match current {
            Some(at) => waiting[..=at].rotate_right(1),
            None => self.path = None,
        }
        for (_, mover) in waiting {
            if budget == 0 {
                break;
            }
            budget -= self.advance_path(ground, mover, budget, cx)?;
        }
        Ok(())
    }

    /// Returns the steps that it has used. A search that has not finished has used them all.
    fn advance_path(&mut self, ground: &mut Ground, mover: &Mover, budget: u32, cx: &mut WorldCx) -> Result<u32> {
        let Goal::Point(goal) = cx.of::<Agent>(mover.node)?.goal else { return Ok(0) };
        // A search is finished even if the goal has moved since, or one that moves in each tick would never get a path.
        let path =
            self.path.take().unwrap_or(PathSearch { agent: mover.node, from: mover.position, to: goal, steps: 0 });
        let (limit, mut used) = (path.steps.saturating_add(budget), 1);
        let found = ground.key(path.from, path.to, &mover.walker).and_then(|key| {
            let ((search, mut grid), start) = (ground.search(key, mover.walker.radius)?, key.start.unwrap_or(key.goal));
            let answer = grid.ask(search, start, limit);
            used = answer.steps.saturating_sub(path.steps).clamp(1, budget);
            let Some(()) = answer.way.transpose()? else { return Ok(None) };
            // It may have walked on meanwhile, so it joins the way where that is nearest.
            let way: Vec<_> = search.way_from(start).collect();
            let distance = |at: usize| grid.position(way[at]).distance_squared(mover.position);
            let nearest = (0..way.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
            let joins = if mover.position != path.from && grid.sees(mover.position, grid.position(way[nearest])) {
                nearest
            } else {
                0
            };
            Ok(Some(grid.straightened(search, mover.position, &way[joins..], path.to)))
        });
        let Some(found) = found.transpose() else {
            self.path = Some(PathSearch { steps: limit, ..path });
            return Ok(budget);
        };
        let tick = cx.tick();
        let progress = &mut cx.of_mut::<Agent>(mover.node)?.progress;
        (progress.planned_for, progress.planned_at, progress.waits_since) = (Some(path.to), tick, None);
        progress.ground = ground.features.digest;
        progress.corners = found.iter().flatten().rev().copied().collect();
        match found {
            Ok(_) if progress.status == AgentStatus::Stuck(Stuck::Blocked) => {}
            Ok(_) => announce(cx, mover.node, AgentStatus::Walking)?,
            Err(error) if path.to == goal => announce(cx, mover.node, AgentStatus::Stuck(Stuck::NoPath(error)))?,
            Err(_) => {}
        }
        Ok(used)
    }
}

impl Field {
    /// Returns the steps that it has used.
    fn advance<'a>(&mut self, ground: &mut Ground, followers: impl Iterator<Item = &'a Mover>, share: u32) -> u32 {
        let mut followers = followers.peekable();
        let Some((walker, Some(target))) = followers.peek().map(|first| (first.walker, first.target)) else { return 0 };
        let goal = ground.grid(&walker).and_then(|mut grid| {
            let node = grid.node_at(target.position).map_err(Unfit::as_goal)?;
            Ok(grid.position(node))
        });
        self.error = goal.err();
        if let (Ok(goal), [newer, None]) = (goal, self.stages)
            && newer.is_none_or(|newer| newer.goal != goal)
        {
            // A first field counts as under way too, or a target that keeps moving would have it start over for ever.
            self.stages = [Some(Stage { goal, steps: 0 }), newer.or(Some(Stage { goal, steps: 0 }))];
        }
        let Some(stage) = &mut self.stages[0] else { return 0 };
        let Ok((search, mut grid)) = stage.key(ground, &walker).and_then(|key| ground.search(key, walker.radius))
        else {
            self.stages = [None; 2];
            return 0;
        };
        let (limit, before, mut has_reached_all) = (stage.steps.saturating_add(share), stage.steps, true);
        for follower in followers {
            if let Ok(node) = grid.node_at(follower.position) {
                let answer = grid.ask(search, node, limit);
                stage.steps = stage.steps.max(answer.steps);
                if answer.way.is_none() {
                    has_reached_all = false;
                    break;
                }
            }
        }
        let used = stage.steps - before;
        if has_reached_all {
            self.stages[1] = None;
        }
        used
    }
}

impl Stage {
    pub fn key(&self, ground: &mut Ground, walker: &super::Walker) -> Result<SearchKey, PathError> {
        let mut grid = ground.grid(walker)?;
        let goal = grid.node_at(self.goal).map_err(Unfit::as_goal)?;
        Ok(SearchKey { footprint: grid.footprint(), goal, start: None })
    }
}
