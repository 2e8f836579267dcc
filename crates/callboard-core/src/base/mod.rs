//! The vocabulary that everything else is written in: handles, time, errors, types and values.

mod actor;
mod checksum;
mod data;
mod error;
mod limits;
mod link;
mod refusal;
mod rng;
mod slot_set;
mod source;
mod suggest;
mod time;
mod types;
mod value;
mod var;

pub use actor::{Actor, EndReason, Player, Stage};
pub use checksum::Checksum;
pub(crate) use checksum::Hasher;
pub(crate) use data::{AnyData, Boxed, reusing_clone};
pub use data::{Data, Message};
pub(crate) use error::panic_text;
pub use error::{Error, LookupError, Missing, Result};
pub use limits::Limits;
pub use link::{LevelId, Link};
pub use refusal::Refusal;
pub use rng::Rng;
pub(crate) use slot_set::SlotSet;
pub use source::{ContentError, Source};
pub use suggest::{nearest, printable};
pub(crate) use suggest::{short_name, unknown};
pub(crate) use time::Scale;
pub use time::{Time, Wait, secs};
pub(crate) use types::{Kind, Role, TypeIndex, TypeInfo, Types};
pub use value::{Field, Name, Value, ValueError, Whereabouts};
pub(crate) use value::{Links, NoLinks};
pub use var::{FromVar, Var, VarError};
