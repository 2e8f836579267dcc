//! Giving an actor a player's input and authority.

use crate::base::{Actor, Player, Refusal};
use crate::cx::WorldCx;

impl WorldCx<'_> {
    /// Gives an actor a player's input and authority, taking it from any other player. A player may possess several.
    pub fn possess(&mut self, player: Player, actor: Actor) -> Result<(), Refusal> {
        self.read().living_actor(actor)?;
        if !self.records.state.players.contains_key(&player) {
            return Err(Refusal::NoSuchPlayer(player));
        }
        if self.records.state.nodes.details(actor).own.authority == Some(player) {
            return Ok(());
        }
        self.unpossess(actor);
        self.records.state.players.entry(player).or_default().possessed.push(actor);
        self.switch(actor, |details| details.own.authority = Some(player))
    }

    /// Ends the possession of an actor, and says whose it was.
    pub fn unpossess(&mut self, actor: Actor) -> Option<Player> {
        let player = self.read().details(actor)?.own.authority?;
        // A player who leaves lets go of the latest first, so the search begins there.
        let possessed = &mut self.records.state.players.get_mut(&player)?.possessed;
        if let Some(at) = possessed.iter().rposition(|&other| other == actor) {
            possessed.remove(at);
        }
        self.records.state.nodes.details_mut(actor).own.authority = None;
        self.pass_down(actor);
        Some(player)
    }
}
