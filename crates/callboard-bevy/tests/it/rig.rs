//! A Bevy app whose frames last as long as a test says.

use std::time::Duration;

use bevy_ecs_0_20::{
    entity::Entity,
    message::{MessageCursor, Messages},
};
use bevy_input_0_20::{
    ButtonState, InputPlugin,
    keyboard::{Key, KeyCode, KeyboardInput},
};
use bevy_math_0_20::{Quat, Vec3};
use bevy_time_0_20::{TimePlugin, TimeUpdateStrategy};
use bevy_transform_0_20::{
    TransformPlugin,
    components::{GlobalTransform, Transform},
};
use callboard::{Actor, Inspect, LocalRunner, Player, Spawnable, World};
use callboard_bevy::{
    Runner,
    v0_20::{CallboardPlugin, Game, GameEffect, Mirror, Mirrors, Placement},
};

use crate::game::{self, Noise, Place};

pub struct Rig {
    pub bevy: bevy_app_0_20::App,
    effects: MessageCursor<GameEffect>,
    pub played: Vec<Noise>,
    pub cancelled: Vec<Noise>,
}

pub fn in_3d() -> CallboardPlugin {
    CallboardPlugin::mirroring(|place: &Place| {
        let transform =
            Transform::from_translation(Vec3::from(place.at)).with_rotation(Quat::from_rotation_y(place.yaw));
        Placement::with_teleports(transform, place.jumps)
    })
}

pub fn local() -> LocalRunner {
    LocalRunner::new(World::new(&game::app(), 1))
}

impl Rig {
    /// A local game after its first tick, in which its player has joined.
    pub fn new() -> Self {
        let mut rig = Self::with(in_3d(), local());
        rig.frame(100);
        rig
    }

    pub fn with(plugin: CallboardPlugin, runner: impl Runner) -> Self {
        Self::of(plugin, Game::new(runner).unwrap())
    }

    pub fn of(plugin: CallboardPlugin, game: Game) -> Self {
        let mut bevy = bevy_app_0_20::App::new();
        bevy.add_plugins((TimePlugin, InputPlugin, TransformPlugin, plugin)).insert_resource(game);
        let mut rig = Self { bevy, effects: MessageCursor::default(), played: Vec::new(), cancelled: Vec::new() };
        // Bevy's first frame has no duration.
        rig.frame(0);
        rig
    }

    pub fn frame(&mut self, millis: u64) -> &mut Self {
        self.bevy.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(millis))).update();
        for effect in self.effects.read(self.bevy.world().resource::<Messages<GameEffect>>()) {
            self.played.extend(effect.played().cloned());
            self.cancelled.extend(effect.cancelled().cloned());
        }
        let world = self.bevy.world().get_resource::<Game>().and_then(Game::world);
        assert_eq!(world.map_or(0, World::fault_count), 0);
        self
    }

    pub fn game(&mut self) -> &mut Game {
        self.bevy.world_mut().resource_mut::<Game>().into_inner()
    }

    pub fn world(&mut self) -> &mut World {
        self.game().world_mut().unwrap()
    }

    pub fn spawn(&mut self, what: impl Spawnable) -> Actor {
        self.world().edit(|cx| cx.spawn(what)).unwrap()
    }

    pub fn car(&mut self, player: Player) -> Actor {
        self.world().possessed(player).next().unwrap()
    }

    pub fn key(&mut self, key_code: KeyCode, down: bool) -> &mut Self {
        let state = if down { ButtonState::Pressed } else { ButtonState::Released };
        let (logical_key, window) = (Key::Dead(None), Entity::PLACEHOLDER);
        self.bevy.world_mut().write_message(KeyboardInput {
            key_code,
            logical_key,
            state,
            text: None,
            repeat: false,
            window,
        });
        self
    }

    #[track_caller]
    pub fn entity(&self, node: Actor) -> Entity {
        self.bevy.world().resource::<Mirrors>().entity(node).expect("it is mirrored")
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.bevy.world().get_entity(entity).is_ok()
    }

    /// Where Bevy would draw a node.
    #[track_caller]
    pub fn drawn(&self, node: Actor) -> Transform {
        self.bevy.world().get::<GlobalTransform>(self.entity(node)).unwrap().compute_transform()
    }

    #[track_caller]
    pub fn assert_at(&self, node: Actor, at: [f32; 3]) {
        let drawn = self.drawn(node).translation;
        assert!(drawn.abs_diff_eq(Vec3::from(at), 1e-3), "it is drawn at {drawn}, not {at:?}");
    }

    /// The nodes that Bevy has entities for, in order.
    pub fn mirrored(&mut self) -> Vec<Actor> {
        let world = self.bevy.world_mut();
        let mut nodes: Vec<_> = world.query::<&Mirror>().iter(world).map(Mirror::actor).collect();
        nodes.sort();
        nodes
    }
}
