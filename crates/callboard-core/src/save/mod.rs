//! What a save holds, and the ways between that and a running world.
//!
//! ```text
//!               write            capture
//!   format 2  <-------          <-------
//!             ------->  schema  ------->  store and state
//!   format 1  ------->           rebuild
//! ```
//!
//! Only [`schema`] and the readers of earlier formats decide what is stored. The runtime's own structs can change
//! freely, as long as `capture` and `rebuild` follow.

mod capture;
mod document;
mod format1;
mod names;
mod rebuild;
pub(crate) mod schema;
mod values;
mod waits;

pub(crate) use capture::{capture, header};
pub(crate) use document::{Opened, read_steps, write};
pub(crate) use names::NameCheck;
pub(crate) use rebuild::rebuild;
pub(crate) use schema::{Details, Header, Payload, Row};
pub(crate) use values::{Complete, Holder, decode};
pub(crate) use waits::{DeclaredDelay, Waits};
