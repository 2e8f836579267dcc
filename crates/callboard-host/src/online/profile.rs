//! What a match may do to this machine's profile, in a game that has opted in.

use std::sync::Arc;

use callboard_core::{Effect, Inputs, Pad, Player, Profile, SaveToProfile};
use callboard_net::limits::COMMAND_BYTES;

use crate::{Notice, NoticeKind, mode::Services};

/// How far the profile has got on its way to a match's world.
pub(super) enum ProfileSharing {
    Unsent,
    /// It is left alone, cannot be read, or is too large for a command.
    Withheld,
    /// This player has sent this profile. Until the world has heard of it, that would store a lower high score over a
    /// higher, so it may only add values.
    Sent(Player, Arc<Profile>),
    Heard,
}

impl ProfileSharing {
    /// Sends the profile through a player's pad, if it can be.
    pub fn send(player: Player, pad: &mut Pad, services: &mut Services) -> Self {
        let Some(command) = services.profile_command() else { return Self::Withheld };
        if !pad.app().encode(&command).is_ok_and(|bytes| bytes.len() <= COMMAND_BYTES) {
            let why =
                format_args!("The profile is left out of this match, as it takes more than {COMMAND_BYTES} bytes");
            services.notices.push(Notice::failure(NoticeKind::ProfileFailed, "too-large", why));
            return Self::Withheld;
        }
        pad.command(command);
        Self::Sent(player, services.profile.clone())
    }

    /// Looks for the profile among the inputs of a confirmed tick.
    pub fn confirm(&mut self, inputs: &Inputs) {
        if let Self::Sent(sender, _) = self
            && inputs.commands().any(|(player, command)| player == *sender && command.get::<Profile>().is_some())
        {
            *self = Self::Heard;
        }
    }

    /// Whether the profile is to obey this effect.
    pub fn allows(&self, effect: &Effect) -> bool {
        match (self, effect.get::<SaveToProfile>()) {
            (Self::Heard, Some(_)) => true,
            (Self::Sent(_, profile), Some(change)) => profile.iter().all(|(name, _)| name != change.name),
            _ => false,
        }
    }
}
