//! Where datagrams come from and go to.

mod link;
mod memory;
#[cfg_attr(target_family = "wasm", path = "no_udp.rs")]
mod udp;
#[cfg(all(feature = "web", not(target_family = "wasm")))]
pub(crate) mod web;

use std::{net::SocketAddr, time::Duration};

pub use link::{Conditions, SimulatedLink};
pub use memory::{MemoryNetwork, MemorySocket};
pub use udp::Udp;

/// No datagram of the protocol is longer.
pub(crate) const DATAGRAM_BYTES: usize = renetcode::NETCODE_MAX_PACKET_BYTES;

/// Sends a datagram to one address, from any thread and without blocking.
pub type Sender = Box<dyn Fn(&[u8]) + Send + Sync>;

/// Carries datagrams, any of which may be lost, doubled or late. Implement it to play over a platform's relay.
pub trait Socket: Send + Sync + 'static {
    /// The address that it is bound to.
    fn address(&self) -> SocketAddr;

    /// Sends a datagram without blocking. One that cannot be sent is lost.
    fn send(&mut self, to: SocketAddr, datagram: &[u8]);

    /// A way to send to a connected client from the thread that runs its room. Without one, the server's own thread calls
    /// [`send`](Self::send) for each datagram.
    fn sender(&self, to: SocketAddr) -> Option<Sender> {
        _ = to;
        None
    }

    /// Takes a datagram that has arrived, cut to the buffer's length, and returns that length and its sender.
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)>;

    /// A server has let the client at this address in, or has let it go. A socket that holds connections can drop the rest.
    fn set_connected(&mut self, address: SocketAddr, is_connected: bool) {
        _ = (address, is_connected);
    }

    /// This much time has passed for its owner.
    fn advance(&mut self, elapsed: Duration) {
        _ = elapsed;
    }

    /// Sleeps until a datagram may have arrived, but no longer than this.
    fn wait(&mut self, longest: Duration) {
        std::thread::sleep(longest.min(Duration::from_millis(1)));
    }
}

impl Socket for Box<dyn Socket> {
    fn address(&self) -> SocketAddr {
        (**self).address()
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        (**self).send(to, datagram);
    }

    fn sender(&self, to: SocketAddr) -> Option<Sender> {
        (**self).sender(to)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        (**self).receive(buffer)
    }

    fn set_connected(&mut self, address: SocketAddr, is_connected: bool) {
        (**self).set_connected(address, is_connected);
    }

    fn advance(&mut self, elapsed: Duration) {
        (**self).advance(elapsed);
    }

    fn wait(&mut self, longest: Duration) {
        (**self).wait(longest);
    }
}

fn copy_truncated(datagram: &[u8], buffer: &mut [u8]) -> usize {
    let length = datagram.len().min(buffer.len());
    buffer[..length].copy_from_slice(&datagram[..length]);
    length
}
