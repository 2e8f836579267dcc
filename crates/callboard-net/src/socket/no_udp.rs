//! A browser has no UDP. As in the standard library, the type is there and every attempt to make one fails.

use std::{convert::Infallible, io, net::SocketAddr};

use super::Socket;
use crate::{Access, NetError};

/// A real UDP socket, of which this target has none.
#[derive(Debug)]
pub struct Udp(Infallible);

impl Udp {
    /// Fails.
    pub fn listen(address: SocketAddr, _: &Access) -> Result<Self, NetError> {
        Self::towards(address)
    }

    /// Fails.
    pub fn towards(address: SocketAddr) -> Result<Self, NetError> {
        Err(NetError::Bind(address, io::Error::new(io::ErrorKind::Unsupported, "a browser has no UDP")))
    }
}

impl Socket for Udp {
    fn address(&self) -> SocketAddr {
        match self.0 {}
    }

    fn send(&mut self, _: SocketAddr, _: &[u8]) {}

    fn receive(&mut self, _: &mut [u8]) -> Option<(usize, SocketAddr)> {
        None
    }
}
