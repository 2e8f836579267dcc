//! Each player's hero, and the place where they start.

use callboard::prelude::*;

use crate::{ACROSS, DOWN};

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Hero>("Hero").controller::<Start>("Start");
}

/// Walks where its player steers.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hero {
    /// In pixels a second.
    pub speed: f32,
    /// How many it has collected.
    pub coins: u32,
}

impl Controller for Hero {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Body>();
    }

    fn input(&mut self, input: &mut Input, cx: &mut Cx) -> Result {
        let way = vec2(input.axis(ACROSS), input.axis(DOWN));
        cx.get_mut::<Body>()?.velocity = way.clamp_length_max(1.0) * self.speed;
        Ok(())
    }

    fn render(&self, cx: &mut RenderCx) -> Result {
        let overhead = cx.drawn_pose(cx.me())?.position - vec2(0.0, 16.0);
        let count = Draw::text(self.coins.to_string(), 12.0);
        cx.draw(count.align(Anchor::Center).at(overhead).layer(2));
        Ok(())
    }
}

/// Gives each player a hero here, for as long as they play.
#[derive(Clone, Serialize, Deserialize)]
struct Start;

impl Controller for Start {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, joined: &PlayerJoined, cx| enter(joined.player, cx));
        this.on(|_, left: &PlayerLeft, cx| leave(left.player, cx));
    }

    // When a level restarts, its players are there already.
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        let players: Vec<Player> = cx.players().collect();
        players.into_iter().try_for_each(|player| enter(player, cx))
    }
}

fn enter(player: Player, cx: &mut Cx) -> Result {
    // A hero that is persistent, or streams levels, may have come from another level.
    if cx.possessed(player).next().is_some() {
        return Ok(());
    }
    let place = cx.world_position(cx.me())? + vec2(0.0, 16.0 * f32::from(player.seat() % 4));
    let hero = cx.spawn(Spawn::prefab("hero").with(Transform::at(place)))?;
    Ok(cx.possess(player, hero)?)
}

fn leave(player: Player, cx: &mut Cx) -> Result {
    for hero in cx.possessed(player) {
        cx.destroy(hero);
    }
    Ok(())
}
