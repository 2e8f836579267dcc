//! A real socket, which reads many datagrams with one system call, and answers each from the address that it asked.

#![expect(clippy::disallowed_types, reason = "each datagram is looked up by its sender, and the order is never used")]

use std::{
    collections::{HashMap, VecDeque},
    fmt,
    io::{self, ErrorKind, IoSliceMut},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    ops::Range,
    sync::{Arc, Mutex},
    time::Duration,
};

use mio::{Events, Interest, Poll, Token, net::UdpSocket};
use quinn_udp::{BATCH_SIZE, RecvMeta, Transmit, UdpSocketState};
use socket2::{Domain, Protocol, Type};

use super::{Sender, Socket, copy_truncated};
use crate::{Access, NetError, lock};

/// The system may join one sender's datagrams into a single read of up to this many bytes.
const READ_BYTES: usize = 1 << 16;
/// What a server asks the system to hold for it, each way. The system may give less.
const SERVER_BUFFER_BYTES: usize = 8 << 20;
/// A busy server lets datagrams gather for this long, since waking for each would cost more than reading it.
const GATHERING_TIME: Duration = Duration::from_millis(1);
/// How many senders who are not connected it remembers the way back to.
const MAX_STRANGERS: usize = 16 << 10;

/// A real UDP socket.
pub struct Udp {
    shared: Arc<Shared>,
    poll: Poll,
    events: Events,
    is_server: bool,
    /// Room for one batch of reads, and the datagrams in it that have not been taken.
    batch: Vec<u8>,
    unread: VecDeque<(SocketAddr, Range<usize>)>,
    /// Which of this machine's addresses each sender has asked, if the socket is bound to them all. A client takes
    /// answers only from that one. A connected client's entry stays as it is, since anyone can forge a sender.
    asked_by_strangers: HashMap<SocketAddr, IpAddr>,
    asked_by_connected: HashMap<SocketAddr, IpAddr>,
    /// The system reports only fresh arrivals, so sleeping is safe only once all have been taken.
    drained: bool,
    /// Whether anything has arrived since the last wait.
    is_busy: bool,
}

/// What every thread that sends needs.
struct Shared {
    socket: UdpSocket,
    state: UdpSocketState,
    address: SocketAddr,
    last_failure: Mutex<Option<ErrorKind>>,
}

impl Udp {
    /// A socket for a server. An address that `access` does not allow is refused before anything is bound. `[::]` takes
    /// IPv4 too.
    pub fn listen(address: SocketAddr, access: &Access) -> Result<Self, NetError> {
        access.check(address)?;
        Self::bind(address, true).map_err(|error| NetError::Bind(address, error))
    }

    /// A socket for a client of this server, on a free port. For a server on loopback, it is on loopback too.
    pub fn towards(server: SocketAddr) -> Result<Self, NetError> {
        let ip: IpAddr = match server.ip() {
            ip if ip.to_canonical().is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let address = SocketAddr::new(ip, 0);
        Self::bind(address, false).map_err(|error| NetError::Bind(address, error))
    }

    fn bind(address: SocketAddr, is_server: bool) -> io::Result<Self> {
        let socket = socket2::Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        if is_server {
            // Some systems refuse a size above their limit, and their usual one serves all but a crowded server.
            _ = socket.set_recv_buffer_size(SERVER_BUFFER_BYTES);
            _ = socket.set_send_buffer_size(SERVER_BUFFER_BYTES);
        }
        socket.bind(&address.into())?;
        let state = UdpSocketState::new((&socket).into())?;
        let (mut socket, poll) = (UdpSocket::from_std(socket.into()), Poll::new()?);
        poll.registry().register(&mut socket, Token(0), Interest::READABLE)?;
        Ok(Self {
            shared: Arc::new(Shared { address: socket.local_addr()?, socket, state, last_failure: Mutex::new(None) }),
            poll,
            events: Events::with_capacity(1),
            is_server,
            batch: vec![0; READ_BYTES * if is_server { BATCH_SIZE } else { 1 }],
            unread: VecDeque::new(),
            asked_by_strangers: HashMap::new(),
            asked_by_connected: HashMap::new(),
            drained: false,
            is_busy: false,
        })
    }

    /// What ends a [`wait`](Socket::wait) from another thread.
    #[cfg(feature = "web")]
    pub(super) fn waker(&self) -> io::Result<mio::Waker> {
        mio::Waker::new(self.poll.registry(), Token(1))
    }

    fn read_batch(&mut self) -> io::Result<()> {
        let Shared { socket, state, address, .. } = &*self.shared;
        let (count, mut buffers) = (self.batch.len() / READ_BYTES, self.batch.chunks_mut(READ_BYTES));
        let mut buffers: [_; BATCH_SIZE] = std::array::from_fn(|_| IoSliceMut::new(buffers.next().unwrap_or_default()));
        let mut reads = [RecvMeta::default(); BATCH_SIZE];
        let count = socket.try_io(|| state.recv(socket.into(), &mut buffers[..count], &mut reads))?;
        for (index, read) in reads[..count].iter().enumerate() {
            let (start, end) = (index * READ_BYTES, index * READ_BYTES + read.len);
            for start in (start..end.max(start + 1)).step_by(read.stride.max(1)) {
                self.unread.push_back((read.addr, start..end.min(start + read.stride)));
            }
            if let Some(asked) = read.dst_ip.filter(|_| self.is_server && address.ip().is_unspecified())
                && !self.asked_by_connected.contains_key(&read.addr)
            {
                // A stranger who is forgotten asks again.
                if self.asked_by_strangers.len() >= MAX_STRANGERS {
                    self.asked_by_strangers.clear();
                }
                self.asked_by_strangers.insert(read.addr, asked);
            }
        }
        Ok(())
    }

    fn asked_by(&self, sender: SocketAddr) -> Option<IpAddr> {
        self.asked_by_connected.get(&sender).or_else(|| self.asked_by_strangers.get(&sender)).copied()
    }
}

impl Shared {
    fn send(&self, src_ip: Option<IpAddr>, destination: SocketAddr, contents: &[u8]) {
        let transmit = Transmit { destination, ecn: None, contents, segment_size: None, src_ip };
        if let Err(error) = self.state.try_send((&self.socket).into(), &transmit) {
            self.note(&error);
        }
    }

    fn note(&self, error: &io::Error) {
        if lock(&self.last_failure).replace(error.kind()) != Some(error.kind()) {
            tracing::warn!("the socket on {} is losing datagrams: {error}", self.address);
        }
    }
}

impl Socket for Udp {
    fn address(&self) -> SocketAddr {
        self.shared.address
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        self.shared.send(self.asked_by(to), to, datagram);
    }

    fn sender(&self, to: SocketAddr) -> Option<Sender> {
        let (shared, from) = (self.shared.clone(), self.asked_by(to));
        Some(Box::new(move |datagram| shared.send(from, to, datagram)))
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        if self.unread.is_empty() {
            let read = self.read_batch();
            self.drained = read.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
            // Windows reports here that an earlier datagram found nobody. That may not hold up the datagrams behind it, so
            // it counts as an empty one.
            if let Some(error) = read.err().filter(|_| !self.drained) {
                if error.kind() != ErrorKind::ConnectionReset {
                    self.shared.note(&error);
                }
                return Some((0, self.shared.address));
            }
        }
        let (from, bytes) = self.unread.pop_front()?;
        self.is_busy = true;
        Some((copy_truncated(&self.batch[bytes], buffer), from))
    }

    fn set_connected(&mut self, address: SocketAddr, is_connected: bool) {
        if !is_connected {
            self.asked_by_connected.remove(&address);
        } else if let Some(asked) = self.asked_by_strangers.remove(&address) {
            self.asked_by_connected.insert(address, asked);
        }
    }

    fn wait(&mut self, longest: Duration) {
        if !self.drained {
            return;
        }
        if std::mem::take(&mut self.is_busy) && self.is_server {
            return std::thread::sleep(longest.min(GATHERING_TIME));
        }
        // It fails when a signal ends the sleep early, which is what the caller wants.
        _ = self.poll.poll(&mut self.events, Some(longest));
    }
}

impl fmt::Debug for Udp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Udp").field("address", &self.shared.address).finish_non_exhaustive()
    }
}
