//! The entities that stand for a world's nodes.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, Ordering},
};

use callboard_core::{Actor, Inspect, Stage, World};

use super::Game;
use super::bevy_ecs::{self, prelude::*};
use super::bevy_transform::components::Transform;
use super::placing::Placer;

/// On an entity that stands for an actor or a part. Add a mesh, a sprite or children to it.
///
/// The plugin writes its [`Transform`], in world space, and despawns it when the node ends or a rollback undoes its
/// spawn. Each life of a pooled actor has an entity of its own.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct Mirror(Actor);

impl Mirror {
    /// The node that it stands for.
    pub fn actor(&self) -> Actor {
        self.0
    }
}

/// The resource that finds a node's [`Mirror`].
#[derive(Resource, Debug, Default)]
pub struct Mirrors {
    /// With the frame that last showed each.
    entities: BTreeMap<Actor, (Entity, u64)>,
    frame: u64,
}

impl Mirrors {
    /// The entity that stands for a node in this frame.
    pub fn entity(&self, node: Actor) -> Option<Entity> {
        self.entities.get(&node).map(|mirror| mirror.0)
    }
}

/// How the plugin was told to mirror.
#[derive(Resource, Clone)]
pub(super) struct Mirroring {
    pub placer: Placer,
    /// In two dimensions an entity's z is the order of drawing, and belongs to Bevy's side.
    pub keeps_depth: bool,
}

/// The world's local in which its last frame has left what to show.
#[derive(Default)]
struct Placed(Vec<(Actor, Transform)>);

/// Whether a node has had an entity. A rollback can give a handle to another spawn, but a view stays with its own.
#[derive(Default)]
struct Claimed(AtomicBool);

/// It runs before each frame, since the game or its world may have been replaced.
pub(super) fn prepare(mut game: ResMut<Game>, mirroring: Res<Mirroring>) {
    let (Some(world), placer) = (game.world_mut(), mirroring.placer.clone()) else { return };
    world.on_render(move |cx| {
        let mut placed = std::mem::take(&mut cx.local::<Placed>().0);
        placed.clear();
        let result = placer(cx, &mut placed);
        placed.retain(|&(node, _)| cx.stage(node) == Stage::Playing && cx.view_of::<Claimed>(node).is_some());
        cx.local::<Placed>().0 = placed;
        result
    });
}

pub(super) fn follow(
    game: Option<ResMut<Game>>,
    mirroring: Res<Mirroring>,
    mirrors: ResMut<Mirrors>,
    mut transforms: Query<&mut Transform, With<Mirror>>,
    mut commands: Commands,
) {
    let Mirrors { entities, frame } = mirrors.into_inner();
    *frame += 1;
    if let Some(world) = game.and_then(|game| game.into_inner().world_mut()) {
        let placed = std::mem::take(world.local::<Placed>());
        for &(node, mut place) in &placed.0 {
            let same_spawn = claim(world, node);
            if let Some((entity, shown)) = entities.get_mut(&node).filter(|_| same_spawn)
                && let Ok(mut transform) = transforms.get_mut(*entity)
            {
                if mirroring.keeps_depth {
                    place.translation.z = transform.translation.z;
                }
                transform.set_if_neq(place);
                *shown = *frame;
            } else {
                if let Some((stale, _)) = entities.remove(&node) {
                    commands.entity(stale).try_despawn();
                }
                entities.insert(node, (commands.spawn((Mirror(node), place)).id(), *frame));
            }
        }
        *world.local() = placed;
    }
    for (_, (entity, _)) in entities.extract_if(.., |_, (_, shown)| shown != frame) {
        commands.entity(entity).try_despawn();
    }
}

/// Says whether this very spawn was claimed before.
fn claim(world: &World, node: Actor) -> bool {
    world.find_view::<Claimed>(node).is_some_and(|claimed| claimed.0.swap(true, Ordering::Relaxed))
}
