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

/// Puts a camera at the start, with a room that keeps every view above the bottom of the course.
pub fn place(camera: Actor, cx: &mut WorldCx) -> Result {
    let &Race { start, bottom, .. } = cx.resource()?;
    let start = start.unwrap_or_default();
    cx.set_world_position(camera, start)?;
    cx.add(camera, CameraRoom::new(Rect { min: Vec2::splat(-1e9), max: vec2(1e9, bottom - start.y - 10.0) }))?;
    Ok(())
}

/// In saves of the first version, each camera's node stood where it looked.
pub fn upgrade(cx: &mut WorldCx) -> Result {
    for camera in cx.actors::<Chase>() {
        match cx.parent(camera) {
            Some(_) => cx.of_mut::<Transform>(camera)?.teleport(Vec2::ZERO),
            None => place(camera, cx)?,
        }
    }
    Ok(())
}
