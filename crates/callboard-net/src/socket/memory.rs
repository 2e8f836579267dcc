use std::{
    collections::{BTreeMap, VecDeque},
    io::ErrorKind,
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, Mutex, MutexGuard},
};

use super::Socket;
use crate::NetError;

/// Like a real socket, one that is not read loses what does not fit.
const INBOX: usize = 8192;

/// A network inside one process, for tests on virtual time. It delivers at once; wrap a socket in a
/// [`SimulatedLink`](crate::SimulatedLink) for delay and loss. Its clones are the same network.
#[derive(Clone, Debug, Default)]
pub struct MemoryNetwork(Arc<Mutex<Hub>>);

#[derive(Debug, Default)]
struct Hub {
    ports: BTreeMap<SocketAddr, Port>,
    issued: u32,
}

#[derive(Debug, Default)]
struct Port {
    inbox: VecDeque<(SocketAddr, Vec<u8>)>,
    unplugged: bool,
}

impl MemoryNetwork {
    /// A network with no sockets.
    pub fn new() -> Self {
        Self::default()
    }

    /// A socket at a loopback address that this network has not given out before.
    pub fn socket(&self) -> MemorySocket {
        loop {
            let mut hub = self.hub();
            hub.issued += 1;
            let address = SocketAddr::from((Ipv4Addr::from_bits(Ipv4Addr::LOCALHOST.to_bits() + hub.issued), 1));
            drop(hub);
            if let Ok(socket) = self.socket_at(address) {
                return socket;
            }
        }
    }

    /// A socket at any address that is free. Nothing real is bound.
    pub fn socket_at(&self, address: SocketAddr) -> Result<MemorySocket, NetError> {
        let mut hub = self.hub();
        if hub.ports.contains_key(&address) {
            return Err(NetError::Bind(address, ErrorKind::AddrInUse.into()));
        }
        hub.ports.insert(address, Port::default());
        Ok(MemorySocket { network: self.clone(), address })
    }

    /// Loses everything to and from an address, or stops doing so.
    pub fn set_unplugged(&self, address: SocketAddr, unplugged: bool) {
        if let Some(port) = self.hub().ports.get_mut(&address) {
            port.unplugged = unplugged;
        }
    }

    fn hub(&self) -> MutexGuard<'_, Hub> {
        crate::lock(&self.0)
    }
}

/// A socket of a [`MemoryNetwork`].
#[derive(Debug)]
pub struct MemorySocket {
    network: MemoryNetwork,
    address: SocketAddr,
}

impl Socket for MemorySocket {
    fn address(&self) -> SocketAddr {
        self.address
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        let ports = &mut self.network.hub().ports;
        if ports.get(&self.address).is_some_and(|port| !port.unplugged)
            && let Some(port) = ports.get_mut(&to).filter(|port| !port.unplugged && port.inbox.len() < INBOX)
        {
            port.inbox.push_back((self.address, datagram.to_vec()));
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let (from, datagram) = self.network.hub().ports.get_mut(&self.address)?.inbox.pop_front()?;
        Some((super::copy_truncated(&datagram, buffer), from))
    }
}

impl Drop for MemorySocket {
    fn drop(&mut self) {
        self.network.hub().ports.remove(&self.address);
    }
}
