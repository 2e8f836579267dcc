//! Sparks. They live on the host and follow its clock, so they go on through a hit-stop.

use callboard::{Rng, prelude::*};

use super::{ACTORS, GOLD, PALE};
use crate::fight::{Explosion, Impact};

/// How long one lasts, in seconds.
const LENGTH: f32 = 0.8;

#[derive(Clone, Serialize, Deserialize)]
pub struct Explosions;

/// Those that show on this host, each with how far it has got, from 0 to 1.
#[derive(Default)]
struct Showing(Vec<(Impact, f32)>);

impl System for Explosions {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.render(Self::draw);
    }
}

impl Explosions {
    fn draw(&self, cx: &mut FrameCx) -> Result {
        let Showing(mut showing) = std::mem::take(cx.local());
        showing.extend(cx.effects().map(|&Explosion(impact)| (impact, 0.0)));
        showing.retain(|&(_, age)| age < 1.0);
        for (Impact { at, force }, age) in &mut showing {
            let left = 1.0 - *age;
            let (reach, color) = (110.0 * *force * (1.0 - left * left * left), GOLD.mix(PALE, left).faded(left));
            cx.draw(Draw::image("glow").size(Vec2::splat(260.0 * *force * left)).at(*at).color(color).layer(ACTORS));
            // The same dice in each frame throw the same sparks.
            let mut dice = Rng::new(at.x.to_bits().into(), 0);
            for _ in 0..(30.0 * *force) as u32 {
                let tip = math::direction(dice.float(0.0..7.0)) * reach * dice.float(0.3..1.0);
                cx.draw(Draw::line(tip * (1.0 - 0.3 * left), tip, 2.5).at(*at).color(color).layer(ACTORS));
            }
            *age += cx.dt() / LENGTH;
        }
        *cx.local() = Showing(showing);
        Ok(())
    }
}
