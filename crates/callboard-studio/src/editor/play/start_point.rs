//! "Play from here": brings the player's actor to a point of the level, with no help from the game's code.
//!
//! A level that is only a section gives the player no actor. Then the placements that do so in another level are found by
//! trying each kind alone, and the section borrows those for this play.

use std::collections::{BTreeMap, BTreeSet};

use callboard_2d::{Camera, Place, Spatial, Transform, Vec2};
use callboard_core::{Actor, App, Inputs, Inspect, LevelId, Player, Refusal, Value, World, WorldCx};

use super::node_values::{HandleMap, NodeTree};
use crate::editor::{patch, state::lineage};

/// How many ticks a level gets to give a player who has joined an actor, when it is tried.
const TRIAL_TICKS: usize = 10;

pub(crate) struct StartPoint {
    pub position: Vec2,
    level: String,
    borrowed: Option<Borrowed>,
    /// Whether a trial has shown that the player gets an actor.
    gives_actor: bool,
    /// Each time that the level has been opened or restarted, as a retry does.
    visits: BTreeMap<Opening, Visit>,
    /// The tick in which the game went on to another level. One who comes back then arrives as the game has it.
    left_at: Option<u64>,
}

/// Placements of another level. The first is the one that gives the player an actor.
struct Borrowed {
    level: String,
    label: String,
    trees: Vec<NodeTree>,
}

/// Tells one loading of the level from another: its id, and the first handle that it gave out.
type Opening = (LevelId, Option<Actor>);

struct Visit {
    opened_at: u64,
    /// The tick in which the player's actor was moved.
    arrived_at: Option<u64>,
}

impl StartPoint {
    /// `game` has the game's own first level, which the open level may have taken the place of in the `edited` world.
    pub fn new(position: Vec2, edited: &World, game: &App) -> Self {
        let level = edited.app().first_level().unwrap_or_default().to_owned();
        let has_own = gives_actor(edited);
        let borrowed = if has_own { None } else { borrow(edited, &level, game) };
        let gives_actor = has_own || borrowed.is_some();
        Self { position, level, borrowed, gives_actor, visits: BTreeMap::new(), left_at: None }
    }

    /// What the user should know of how the play begins.
    pub fn remark(&self) -> String {
        match &self.borrowed {
            Some(Borrowed { level, label, .. }) => format!("Playing with the {label} of the level {level}."),
            None if self.gives_actor => String::new(),
            None => "No level gives the player an actor at once. The first that they possess is brought here.".into(),
        }
    }

    /// Forgets what happened after a tick.
    pub fn cut(&mut self, tick: u64) {
        self.left_at.take_if(|left_at| *left_at > tick);
        self.visits.retain(|_, visit| visit.opened_at <= tick);
        for visit in self.visits.values_mut() {
            visit.arrived_at.take_if(|arrived_at| *arrived_at > tick);
        }
    }

    /// Call it before the first tick and after each. A tick that is run again gets the same as it did the first time.
    pub fn update(&mut self, world: &mut World) -> Result<(), Refusal> {
        let tick = world.tick();
        if self.left_at.is_some_and(|left_at| left_at <= tick) {
            return Ok(());
        }
        let Some((id, _)) = world.levels().next().filter(|(_, name)| *name == self.level) else {
            self.left_at = Some(tick);
            return Ok(());
        };
        let opening = (id, world.placed(id).iter().find_map(|node| *node));
        let visit = self.visits.entry(opening).or_insert(Visit { opened_at: tick, arrived_at: None });
        if let Some(borrowed) = self.borrowed.as_ref().filter(|_| visit.opened_at == tick && lead(world).is_none()) {
            world.edit(|cx| {
                let mut handles = HandleMap::new();
                NodeTree::spawn_all(&borrowed.trees, cx, None, &mut handles)?;
                bring(cx, &[handles[&borrowed.trees[0].handle]], self.position);
                Ok::<_, Refusal>(())
            })?;
        }
        if let Some(lead) = lead(world).filter(|_| visit.arrived_at.is_none_or(|arrived_at| arrived_at == tick)) {
            let all: BTreeSet<_> = world.players().flat_map(|player| world.possessed(player)).collect();
            let is_carried = |node| lineage(world, node).skip(1).any(|it| all.contains(&it));
            let others = all.iter().copied().filter(|&node| node != lead && !is_carried(node));
            let party: Vec<_> = [lead].into_iter().chain(others).collect();
            world.edit(|cx| bring(cx, &party, self.position));
            visit.arrived_at = Some(tick);
        }
        Ok(())
    }
}

/// The actor that the first player who has one walks about with.
fn lead(world: &World) -> Option<Actor> {
    let mut possessed = world.players().flat_map(|player| world.possessed(player));
    possessed.find(|&actor| world.has::<Transform>(actor) && !world.has::<Camera>(actor))
}

/// Teleports the first of some actors to a position, and the others as far as that one.
fn bring(cx: &mut WorldCx, actors: &[Actor], position: Vec2) {
    let Ok(from) = cx.world_position(actors[0]) else { return };
    for &actor in actors {
        let moved = cx.world_position(actor).and_then(|at| cx.set_world_position(actor, position + (at - from)));
        if let Ok(transform) = moved.and_then(|()| cx.of_mut::<Transform>(actor)) {
            transform.teleport(transform.position);
        }
    }
}

/// Whether a player who joins an edited world's play gets an actor.
fn gives_actor(edited: &World) -> bool {
    let Ok(mut world) = World::builder(edited.app()).on_fault(|_| {}).play(edited) else { return false };
    let mut inputs = Inputs::new();
    inputs.join(Player::FIRST);
    (0..TRIAL_TICKS).any(|_| {
        world.step(&std::mem::take(&mut inputs));
        lead(&world).is_some()
    })
}

/// The controllers of a node, which say what kind of thing it is.
fn kind(world: &impl Inspect, node: Actor) -> BTreeSet<&'static str> {
    world.controllers(node).collect()
}

/// Looks through the game's other levels, from its first on.
fn borrow(edited: &World, open_level: &str, game: &App) -> Option<Borrowed> {
    // If the open level has such a placement and gives no actor, it is only slow to, and a second would give two.
    let mut tried: BTreeSet<_> = edited.actors::<()>().map(|node| kind(edited, node)).collect();
    let has_camera = edited.actors::<Camera>().next().is_some();
    let others = game.levels().filter(|&level| Some(level) != game.first_level());
    for level in game.first_level().into_iter().chain(others) {
        let app = if level == open_level { game } else { edited.app() };
        let mut roots = Vec::new();
        let read = |cx: &mut WorldCx, placed: &[Option<Actor>]| {
            for &root in placed.iter().flatten() {
                if cx.parent(root).is_none() {
                    roots.push((NodeTree::read(cx, root, &|_| true), kind(cx, root), cx.name(root).map(String::from)));
                    cx.destroy(root);
                }
            }
            Ok(())
        };
        // A level that cannot be placed has nothing to lend.
        _ = World::builder(app).on_fault(|_| {}).edited_with(Some(level), read);
        let all: Vec<_> = roots.iter().map(|(tree, ..)| tree).collect();
        let is_camera = |tree: &NodeTree| tree.nodes().iter().any(|node| node.values.has("Camera"));
        for (at, (_, kind, name)) in roots.iter().enumerate().filter(|(_, (_, kind, _))| tried.insert(kind.clone())) {
            if !gives_actor_alone(edited, &with_linked(&all, vec![at])) {
                continue;
            }
            let camera = all.iter().position(|tree| is_camera(tree)).filter(|_| !has_camera);
            let controller = kind.iter().find(|&&name| name != "Transform");
            let label = name.clone().or(controller.map(|&name| name.into())).unwrap_or_default();
            let trees = with_linked(&all, [at].into_iter().chain(camera.filter(|&it| it != at)).collect());
            return Some(Borrowed { level: level.into(), label, trees });
        }
    }
    None
}

fn gives_actor_alone(edited: &World, trees: &[NodeTree]) -> bool {
    let spawn = |cx: &mut WorldCx, _: &[Option<Actor>]| NodeTree::spawn_all(trees, cx, None, &mut HandleMap::new());
    World::builder(edited.app()).on_fault(|_| {}).edited_with(None, spawn).is_ok_and(|alone| gives_actor(&alone))
}

/// Some of a level's topmost placements, by their numbers, followed by all that their handles lead to.
fn with_linked(all: &[&NodeTree], mut chosen: Vec<usize>) -> Vec<NodeTree> {
    let mut next = 0;
    while let Some(&at) = chosen.get(next) {
        let mut targets = BTreeSet::new();
        for mut value in all[at].nodes().into_iter().flat_map(|node| node.values.slots().into_values()) {
            patch::visit_mut(&mut value, &mut |value| {
                if let Value::Actor(target) = value {
                    targets.insert(*target);
                }
            });
        }
        for (other, tree) in all.iter().enumerate().filter(|_| !targets.is_empty()) {
            if tree.nodes().iter().any(|node| targets.contains(&node.handle)) && !chosen.contains(&other) {
                chosen.push(other);
            }
        }
        next += 1;
    }
    chosen.into_iter().map(|at| all[at].clone()).collect()
}
