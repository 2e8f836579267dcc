use callboard::{Ghost, prelude::*};

use super::{TEAL, label};
use crate::hero::hero_of;

/// Draws the hero of the best run so far, faintly and just behind the real one.
#[derive(Clone, Serialize, Deserialize)]
pub struct GhostHero;

/// A tick, and where the ghost's feet were before and after it.
#[derive(Default)]
struct Stride(Option<(u64, [Vec2; 2])>);

impl System for GhostHero {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.render(Self::draw);
    }
}

impl GhostHero {
    fn draw(&self, cx: &mut FrameCx) -> Result {
        let Some(world) = cx.local::<Ghost>().world() else { return Ok(()) };
        let Some(hero) = hero_of(world, Player::FIRST) else { return Ok(()) };
        let (feet, sprite) = (world.world_position(hero)?, world.sprite_item(hero)?);
        let layer = world.of::<Sprite>(hero)?.layer - 1;

        // The ghost's world is never rendered, so it is blended between two ticks here.
        let tick = cx.tick();
        let stride = &mut cx.local::<Stride>().0;
        let from = match *stride {
            Some((seen, [from, to])) if seen == tick && to == feet => from,
            Some((seen, [_, to])) if (1..=8).contains(&tick.wrapping_sub(seen)) && to.distance(feet) < 64.0 => {
                feet.lerp(to, 1.0 / (tick - seen) as f32)
            }
            _ => feet,
        };
        *stride = Some((tick, [from, feet]));

        let at = from.lerp(feet, cx.alpha());
        cx.draw(sprite.at(at).layer(layer).color(TEAL.faded(0.55)));
        cx.draw(label("BEST", 8.0).color(TEAL.faded(0.8)).at(at - Vec2::Y * 38.0).layer(layer));
        Ok(())
    }
}
