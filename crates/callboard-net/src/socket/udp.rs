use std::{
    io::{self, ErrorKind},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use mio::{Events, Interest, Poll, Token, net::UdpSocket};

use super::Socket;
use crate::{Access, NetError};

/// A real UDP socket.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    address: SocketAddr,
    poll: Poll,
    events: Events,
    /// The system reports only fresh arrivals, so sleeping is safe only once all have been taken.
    drained: bool,
    last_failure: Option<ErrorKind>,
}

impl Udp {
    /// A socket for a server. An address that `access` does not allow is refused before anything is bound.
    pub fn listen(address: SocketAddr, access: &Access) -> Result<Self, NetError> {
        access.check(address)?;
        Self::bind(address)
    }

    /// A socket for a client of this server, on a free port. For a server on loopback, it is on loopback too.
    pub fn towards(server: SocketAddr) -> Result<Self, NetError> {
        let ip: IpAddr = match server.ip() {
            ip if ip.to_canonical().is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        Self::bind(SocketAddr::new(ip, 0))
    }

    fn bind(address: SocketAddr) -> Result<Self, NetError> {
        let bind = || {
            let (mut socket, poll) = (UdpSocket::bind(address)?, Poll::new()?);
            poll.registry().register(&mut socket, Token(0), Interest::READABLE)?;
            let (address, events) = (socket.local_addr()?, Events::with_capacity(1));
            Ok(Self { socket, address, poll, events, drained: false, last_failure: None })
        };
        bind().map_err(|error| NetError::Bind(address, error))
    }

    /// What ends a [`wait`](Socket::wait) from another thread.
    #[cfg(feature = "web")]
    pub(super) fn waker(&self) -> io::Result<mio::Waker> {
        mio::Waker::new(self.poll.registry(), Token(1))
    }

    fn note(&mut self, error: &io::Error) {
        if self.last_failure.replace(error.kind()) != Some(error.kind()) {
            tracing::warn!("the socket on {} is losing datagrams: {error}", self.address);
        }
    }
}

impl Socket for Udp {
    fn address(&self) -> SocketAddr {
        self.address
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        if let Err(error) = self.socket.send_to(datagram, to) {
            self.note(&error);
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let received = self.socket.recv_from(buffer);
        self.drained = received.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        match received {
            Ok(received) => Some(received),
            Err(_) if self.drained => None,
            // Windows reports here that an earlier datagram found nobody, or that this one is too long. Neither may
            // hold up the datagrams behind it, so it counts as an empty one.
            Err(error) => {
                if error.kind() != ErrorKind::ConnectionReset {
                    self.note(&error);
                }
                Some((0, self.address))
            }
        }
    }

    fn wait(&mut self, longest: Duration) {
        if self.drained {
            // It fails when a signal ends the sleep early, which is what the caller wants.
            _ = self.poll.poll(&mut self.events, Some(longest));
        }
    }
}
