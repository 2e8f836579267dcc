//! What `--agones` comes to in a build without that feature.

use std::{convert::Infallible, net::SocketAddr, time::Duration};

use callboard_core::{Error, Result};

use super::status::StatusBoard;
use crate::cli::interrupt::Interrupt;

pub(super) struct Agones(Infallible);

impl Agones {
    pub fn new() -> Result<Self> {
        Err(Error::msg("this build cannot join a fleet; build it with callboard's feature `agones`"))
    }

    pub fn public_addresses(&self, _: &Interrupt) -> Option<Vec<SocketAddr>> {
        match self.0 {}
    }

    pub fn attend(&self, _: &StatusBoard, _: usize, _: Duration, _: impl FnOnce()) {
        match self.0 {}
    }
}
