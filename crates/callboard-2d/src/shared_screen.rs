use callboard_core::{FrameCx, Player};

/// The players who sit at this machine together. It is a local, which a host with several players sets before a frame.
///
/// A sound, a shake or music that is meant for one of them is played here, and a camera that follows the local player
/// follows them all. The frame's own player always counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SharedScreen(Vec<Player>);

impl SharedScreen {
    /// Names the players, in place of the earlier ones.
    pub fn set(&mut self, players: impl IntoIterator<Item = Player>) {
        self.0.clear();
        self.0.extend(players);
    }
}

/// Whether something that may be meant for one player is for this host.
pub(crate) fn is_for_this_host(player: Option<Player>, cx: &mut FrameCx) -> bool {
    player.is_none_or(|player| cx.local_player() == Some(player) || cx.local::<SharedScreen>().0.contains(&player))
}
