//! A fight, and ways to take a hand in it.

use std::time::Duration;

use callboard::{DrawList, prelude::*, testing::TestWorld};
use swarm::{
    FIRE,
    boss::{Boss, Hull},
    bullet::Bullet,
    fight::Fight,
    ship::{Ship, ship_of},
};

pub fn app() -> App {
    swarm::app().unwrap().to_builder().first_level("sparse").build().unwrap()
}

/// A fight that has just begun, against a boss with this density of bullets.
pub fn fighting(density: f32) -> TestWorld {
    let mut world = TestWorld::new(&app());
    world.edit(|cx| cx.of_mut::<Boss>(boss(cx)).map(|boss| boss.density = density)).unwrap();
    world.run(1).tap(FIRE).run(2);
    assert!(matches!(fight(&world), Fight::On { .. }));
    world
}

pub fn fight(world: &World) -> Fight {
    *world.resource().unwrap()
}

pub fn boss(cx: &impl Inspect) -> Actor {
    cx.actors::<Boss>().next().unwrap()
}

pub fn boss_is_in(world: &World, state: &str) -> bool {
    world.of::<Statechart>(boss(world)).unwrap().is_in(state)
}

pub fn turrets(cx: &impl Inspect) -> Vec<Actor> {
    cx.parts_with::<Hull>(boss(cx)).skip(1).collect()
}

pub fn ship(cx: &impl Inspect) -> Actor {
    ship_of(cx, Player::FIRST).unwrap()
}

pub fn lives(world: &World) -> u32 {
    world.of::<Ship>(ship(world)).unwrap().lives
}

pub fn change_ship(world: &mut World, change: impl FnOnce(&mut Ship)) {
    world.edit(|cx| cx.of_mut::<Ship>(ship(cx)).map(change)).unwrap();
}

/// Puts a bullet this far from the ship.
pub fn bullet(world: &mut World, offset: Vec2, velocity: Vec2) -> Actor {
    let at = Transform::at(world.world_position(ship(world)).unwrap() + offset);
    world.edit(|cx| cx.spawn(Spawn::prefab("bullet").with((at, Bullet { velocity, ..Bullet::default() })))).unwrap()
}

#[track_caller]
pub fn assert_shows(world: &mut TestWorld, text: &str) {
    world.frame(Duration::ZERO);
    let texts: Vec<_> = world.local::<DrawList>().texts().collect();
    assert!(texts.iter().any(|shown| shown.contains(text)), "{text:?} is not among {texts:?}");
}
