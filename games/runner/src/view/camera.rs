use callboard::{CameraFollow, CameraRoom, CameraTarget, prelude::*};

use crate::{
    hero::{Hero, leader},
    race::Race,
};

/// How long a player who is out sees their own hero, before they watch the others.
const LINGER: Time = secs(1.5);

/// Chooses whom to watch. A camera that is a hero's child follows that hero, and one with no parent the leader.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chase;

impl Controller for Chase {
    fn after_simulate(&mut self, cx: &mut Cx) -> Result {
        let Some((front, _)) = leader(cx) else { return Ok(()) };
        match cx.parent(cx.me()) {
            Some(hero) if cx.of::<Hero>(hero)?.time_out(cx.time()) > Some(LINGER) => _ = cx.destroy(cx.me()),
            None if !matches!(&cx.get::<CameraFollow>()?.target, CameraTarget::Actors(all) if *all == [front]) => {
                cx.get_mut::<CameraFollow>()?.target = CameraTarget::Actors(vec![front]);
            }
            _ => {}
        }
        Ok(())
    }
}

/// Spawns the spectators' camera at the start, with a room that keeps every view above the bottom of the course.
pub fn spawn_for_spectators(cx: &mut WorldCx) -> Result {
    let &Race { start, bottom, .. } = cx.resource()?;
    let start = start.unwrap_or_default();
    let room = CameraRoom::new(Rect { min: Vec2::splat(-1e9), max: vec2(1e9, bottom - start.y - 10.0) });
    cx.spawn(Spawn::prefab("camera").with((Transform::at(start), room)))?;
    Ok(())
}

pub fn spawn_for_hero(hero: Actor, cx: &mut WorldCx) -> Result {
    let (player, camera) = (cx.authority(hero), cx.spawn(Spawn::prefab("camera").parent(hero))?);
    let camera = cx.of_mut::<Camera>(camera)?;
    (camera.player, camera.priority) = (player, 1);
    Ok(())
}

/// The cameras in a save of the first version moved their own nodes, so they are replaced.
pub fn upgrade(cx: &mut WorldCx) -> Result {
    for camera in cx.actors::<Chase>() {
        match cx.parent(camera) {
            Some(hero) => spawn_for_hero(hero, cx)?,
            None => spawn_for_spectators(cx)?,
        }
        cx.destroy(camera);
    }
    Ok(())
}
