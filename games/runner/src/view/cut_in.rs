//! The banner for a star. `content/sequences/cut_in.ron` moves it, and this only draws it.

use callboard::prelude::*;

use super::{BEHIND_SPRITES, INK, TEAL, label};
use crate::{course::GotStar, hero::Hero};

/// Spawns a cut-in for each star. Having been spawned by a hero, it is that player's.
#[derive(Clone, Serialize, Deserialize)]
pub struct Announcer;

impl System for Announcer {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Hero>()).react_to_actor(Trigger::event::<GotStar>(), |_, cx| {
            cx.spawn(Spawn::prefab("cut_in").named("cut_in"))?;
            Ok(())
        });
    }
}

/// Its position is on the screen, and its vertical scale is how far the band behind it has opened.
#[derive(Clone, Serialize, Deserialize)]
pub struct CutIn;

impl Controller for CutIn {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>();
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.play_named("cut_in").map(drop)
    }

    fn render(&self, cx: &mut RenderCx) -> Result {
        if cx.authority(cx.me()) != cx.local_player() {
            return Ok(());
        }
        let pose = cx.drawn_pose(cx.me())?;
        let band = Draw::rect(vec2(500.0, 38.0 * pose.scale.y)).at(Vec2::Y * pose.position.y);
        let face = Draw::image("hero").region(Rect::new(10.0, 50.0, 24.0, 18.0)).scale(Vec2::splat(2.0));
        for item in [
            band.clone().color(INK.faded(0.85)),
            band.outline(1.5).color(TEAL),
            face.at(pose.position - Vec2::X * 84.0),
            label("UNSTOPPABLE!", 26.0).color(TEAL).at(pose.position + Vec2::X * 28.0),
        ] {
            cx.draw(item.screen(Anchor::Center).layer(BEHIND_SPRITES));
        }
        Ok(())
    }
}

/// The last step of the sequence.
pub fn vanish(cx: &mut Cx) -> Result {
    cx.destroy(cx.me());
    Ok(())
}
