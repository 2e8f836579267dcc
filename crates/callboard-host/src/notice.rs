//! What the host has to tell the player.

use std::fmt;

use callboard_core::tools::printable;

/// Something that the host did or could not do. It prints as a sentence in English that is safe to show; a game with
/// words of its own goes by the [`kind`](Self::kind) and the [`cause`](Self::cause).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    kind: NoticeKind,
    cause: &'static str,
    text: String,
    /// Whether the host leaves it to the game even where it draws notices, as the game has asked for this outcome.
    pub(crate) is_quiet: bool,
}

/// What a [`Notice`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoticeKind {
    /// A slot was saved.
    Saved,
    /// A slot was loaded.
    Loaded,
    /// A slot was deleted.
    Deleted,
    /// A slot could not be saved.
    SaveFailed,
    /// A slot could not be loaded.
    LoadFailed,
    /// A slot could not be deleted.
    DeleteFailed,
    /// The settings, or one of them, could not be read or stored.
    SettingsFailed,
    /// The profile could not be read or stored.
    ProfileFailed,
    /// A match could not be hosted or joined.
    OnlineFailed,
    /// A further player at this machine got no seat in the match, which goes on.
    SeatRefused,
    /// A match is over for this machine.
    Disconnected,
    /// A gamepad that somebody played with is gone.
    Unplugged,
    /// The game has had a fault, and a replay of it is stored.
    Fault,
}

impl NoticeKind {
    /// A lasting name, such as `save-failed`.
    pub fn id(self) -> &'static str {
        match self {
            Self::Saved => "saved",
            Self::Loaded => "loaded",
            Self::Deleted => "deleted",
            Self::SaveFailed => "save-failed",
            Self::LoadFailed => "load-failed",
            Self::DeleteFailed => "delete-failed",
            Self::SettingsFailed => "settings-failed",
            Self::ProfileFailed => "profile-failed",
            Self::OnlineFailed => "online-failed",
            Self::SeatRefused => "seat-refused",
            Self::Disconnected => "disconnected",
            Self::Unplugged => "unplugged",
            Self::Fault => "fault",
        }
    }
}

impl Notice {
    pub(crate) fn new(kind: NoticeKind, text: impl fmt::Display) -> Self {
        Self { kind, cause: "", text: printable(&text.to_string()), is_quiet: false }
    }

    /// A notice of something that went wrong, which is also logged.
    pub(crate) fn failure(kind: NoticeKind, cause: &'static str, text: impl fmt::Display) -> Self {
        tracing::warn!("{text}");
        // A file's error goes on to quote the line, which is for the log.
        Self::new(kind, text.to_string().lines().next().unwrap_or_default()).because(cause)
    }

    pub(crate) fn because(self, cause: &'static str) -> Self {
        Self { cause, ..self }
    }

    /// What it is about.
    pub fn kind(&self) -> NoticeKind {
        self.kind
    }

    /// A lasting name for why, such as `damaged`, `room-full` or `bad-address`. It is empty if nothing went wrong.
    pub fn cause(&self) -> &'static str {
        self.cause
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
