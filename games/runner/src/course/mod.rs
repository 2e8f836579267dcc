//! What a course is made of. `content/prefabs.ron` has a prefab for each piece.
//!
//! Any level with a `start` is a course. It ends at a `finish`, or goes on for ever from an `endless`.

mod endless;
mod ground;
mod pickup;

use callboard::prelude::*;

use crate::{hero::runners, race::Race};
pub use endless::{Endless, Section};
pub use ground::Ground;
pub(crate) use pickup::{GotCoin, GotStar};
pub use pickup::{Pickup, Prize};

/// The collision layer of ground and platforms. It is also the one that tile maps have by default.
pub(crate) const GROUND: Layer = Layer::new(0);
pub(crate) const HEROES: Layer = Layer::new(1);
pub(crate) const ENEMIES: Layer = Layer::new(2);
/// Whatever else a hero can touch.
const ITEMS: Layer = Layer::new(3);

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.service_mut::<LayerNames>()
        .set(GROUND, "ground")
        .set(HEROES, "heroes")
        .set(ENEMIES, "enemies")
        .set(ITEMS, "items");
    app.controller::<Start>("Start")
        .controller::<Finish>("Finish")
        .controller::<Ground>("Ground")
        .controller::<Enemy>("Enemy")
        .controller::<Pickup>("Pickup")
        .controller::<Endless>("Endless")
        .controller::<Section>("Section")
        .event::<CourseOpened>("CourseOpened")
        .event::<GotCoin>("GotCoin")
        .event::<GotStar>("GotStar")
        .chart_guard("hero_is_near", hero_is_near);
}

/// Where the heroes line up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start;

/// A course has begun play, whether for the first time, after a retry or in the editor.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CourseOpened {
    pub start: Vec2,
}

impl Controller for Start {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>();
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        if cx.actors::<Self>().next() != Some(cx.me()) {
            return Err(Error::msg("a course has one start, and this is a second"));
        }
        cx.broadcast(CourseOpened { start: cx.world_position(cx.me())? });
        Ok(())
    }
}

/// A hero that touches this has finished.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finish;

impl Controller for Finish {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Collider>();
    }
}

/// A hero that touches this dies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Enemy;

impl Controller for Enemy {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Collider>();
    }
}

/// For the charts of enemies: whether a hero is about to get here, or has only just passed.
fn hero_is_near(cx: &Cx) -> Result<bool> {
    let (here, speed) = (cx.world_position(cx.me())?, cx.resource::<Race>()?.speed);
    Ok(runners(cx).any(|(_, hero)| (-0.3 * speed..1.5 * speed).contains(&(here.x - hero.x))))
}

/// The boxes of the ground, platforms and tiles that reach into an area.
pub(crate) fn terrain(cx: &impl Inspect, area: Rect) -> Result<Vec<(ColliderKind, Rect)>> {
    let mut found = Vec::new();
    for ground in cx.actors::<Ground>() {
        found.push((cx.of::<Collider>(ground)?.kind, cx.collider_bounds(ground)?));
    }
    for map in cx.actors::<TileMap>() {
        found.extend(cx.tile_bounds(map, area)?);
    }
    found.retain(|(kind, bounds)| *kind != ColliderKind::Trigger && bounds.intersects(&area));
    Ok(found)
}
