use callboard::prelude::*;

use super::BACKDROP;
use crate::{course::Pickup, race::Race};

/// From the back, each with how much of the camera's motion it shows.
const LAYERS: [(&str, f32); 5] = [("sky", 0.0), ("clouds", 0.03), ("mountains", 0.07), ("hills", 0.2), ("woods", 0.45)];

/// Draws the backdrop, and hides what the local player has picked up while it is still there for others.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scenery;

impl System for Scenery {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(-1).render(Self::backdrop).render(Self::hide_taken);
    }
}

impl Scenery {
    fn backdrop(&self, cx: &mut FrameCx) -> Result {
        if cx.resource::<Race>()?.start.is_some() {
            for (image, parallax) in LAYERS {
                cx.draw(Draw::image(image).parallax(vec2(parallax, 0.0)).repeat(true, false).layer(BACKDROP));
            }
        }
        Ok(())
    }

    fn hide_taken(&self, cx: &mut FrameCx) -> Result {
        for actor in cx.actors::<Pickup>() {
            let pickup = cx.of::<Pickup>(actor)?;
            cx.set_render_culled(actor, cx.local_player().is_some_and(|player| pickup.is_taken_by(player)))?;
        }
        Ok(())
    }
}
