//! Coins, which turn up somewhere else when they are taken.

use callboard::prelude::*;

use crate::hero::Hero;

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Coin>("Coin");
}

/// Goes to the hero that touches it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Coin;

impl Controller for Coin {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Collider>().on(Self::touched);
    }
}

impl Coin {
    fn touched(&mut self, touch: &ContactEnter, cx: &mut Cx) -> Result {
        cx.of_mut::<Hero>(touch.other)?.coins += 1;
        let place = vec2(cx.rng().float(-200.0..200.0), cx.rng().float(-100.0..100.0));
        cx.get_mut::<Transform>()?.teleport(place);
        Ok(())
    }
}
