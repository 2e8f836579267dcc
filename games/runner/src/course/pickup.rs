use callboard::prelude::*;

use crate::{
    hero::{Hero, runners},
    race::SEATS,
};

/// Something to collect. In a race each player can take it once, so the leader does not get everything.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pickup {
    /// What it gives.
    pub prize: Prize,
    /// By seat.
    #[serde(default)]
    taken_by: [bool; SEATS as usize],
}

/// What a [`Pickup`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Prize {
    /// Points.
    Coin,
    /// Invincibility.
    Star,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GotCoin;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GotStar;

impl Controller for Pickup {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Collider>().on(Self::touched).hint("taken_by", FieldHint::Internal);
    }
}

impl Pickup {
    /// Whether this player has had it.
    pub fn is_taken_by(&self, player: Player) -> bool {
        self.taken_by.get(usize::from(player.seat())) == Some(&true)
    }

    fn touched(&mut self, touch: &ContactEnter, cx: &mut Cx) -> Result {
        let running = cx.of::<Hero>(touch.other).is_ok_and(Hero::is_running);
        let Some(player) = cx.authority(touch.other).filter(|&player| running && !self.is_taken_by(player)) else {
            return Ok(());
        };
        self.taken_by[usize::from(player.seat())] = true;
        match self.prize {
            Prize::Coin => cx.send(touch.other, GotCoin),
            Prize::Star => cx.send(touch.other, GotStar),
        }
        if runners(cx).filter_map(|(hero, _)| cx.authority(hero)).all(|player| self.is_taken_by(player)) {
            cx.destroy(cx.me());
        }
        Ok(())
    }
}
