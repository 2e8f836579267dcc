//! Bytes, rollback, replays and `verify`.

mod added_fields;
mod bytes;
mod changes;
mod chunks;
mod damage;
mod diff;
mod edited_recordings;
mod encoding;
mod names;
mod not_state;
mod replays;
mod rollback;
mod verify;
mod zoo;

/// Declares plain data. A test adds the traits that it needs.
macro_rules! state {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}
use state;
