//! The thread that accepts browsers, and moves their datagrams.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, ErrorKind},
    net::{IpAddr, SocketAddr},
    sync::{
        Arc,
        mpsc::{Receiver, SyncSender, TryRecvError},
    },
    time::{Duration, Instant},
};

use mio::{Events, Interest, Poll, Token, Waker, net::TcpListener};

use super::{
    Order,
    connection::{Connection, End},
    policy::{Policy, address_of, network_of},
};
use crate::limits::RateLimiter;

/// Connections have the numbers from 2, and below this.
const NUMBERS: u32 = 1 << 31;
const LISTENER: Token = Token(0);
const WAKER: Token = Token(1);
const MAX_CONNECTIONS: usize = 8192;
/// So many are accepted before those that there are have their turn.
const ACCEPTS_PER_TURN: usize = 16;
/// How often deadlines are looked at.
const SWEEP_INTERVAL: Duration = Duration::from_millis(100);
/// How long a connection stays after the server has let its client go, so that the last datagrams arrive.
const LINGER: Duration = Duration::from_secs(1);

pub(super) struct Listener {
    poll: Poll,
    listener: TcpListener,
    policy: Arc<Policy>,
    server: Waker,
    arrived: SyncSender<(SocketAddr, Vec<u8>)>,
    orders: Receiver<Order>,
    /// Each with the network that it is counted for. Behind a proxy, that is known only from its request.
    connections: BTreeMap<u32, (Connection, Option<IpAddr>)>,
    counts: BTreeMap<IpAddr, usize>,
    last_number: u32,
    /// A flood of connections must not become one of lines in the log.
    log: RateLimiter,
}

impl Listener {
    /// It also returns what wakes it.
    pub fn bind(
        address: SocketAddr,
        policy: Policy,
        server: Waker,
        arrived: SyncSender<(SocketAddr, Vec<u8>)>,
        orders: Receiver<Order>,
    ) -> io::Result<(Self, Waker)> {
        let (poll, mut listener) = (Poll::new()?, listen(address)?);
        poll.registry().register(&mut listener, LISTENER, Interest::READABLE)?;
        let (waker, policy) = (Waker::new(poll.registry(), WAKER)?, Arc::new(policy));
        let (connections, counts, log) = (BTreeMap::new(), BTreeMap::new(), RateLimiter::new(1, 20));
        Ok((Self { poll, listener, policy, server, arrived, orders, connections, counts, last_number: 1, log }, waker))
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    pub fn run(mut self) {
        let (mut events, mut swept) = (Events::with_capacity(1024), Instant::now());
        // The system reports only what is new, so whatever has not been read to its end is remembered.
        let (mut ready, mut may_accept) = (BTreeSet::new(), false);
        loop {
            let rest = if ready.is_empty() && !may_accept { SWEEP_INTERVAL } else { Duration::ZERO };
            // It fails when a signal ends the sleep early.
            _ = self.poll.poll(&mut events, Some(rest));
            let now = Instant::now();
            for event in &events {
                may_accept |= event.token() == LISTENER;
                ready.insert(event.token().0 as u32);
            }
            if now - swept >= SWEEP_INTERVAL {
                self.log.refill(now - std::mem::replace(&mut swept, now));
                self.sweep(now);
                // An attempt that has failed, as for want of file descriptors, is not reported again.
                may_accept = true;
            }
            may_accept = may_accept && (0..ACCEPTS_PER_TURN).all(|_| self.accept(now));

            let (mut written, mut has_delivered) = (ready.clone(), false);
            ready.retain(|&number| self.read(number, now, &mut has_delivered));
            if has_delivered {
                _ = self.server.wake();
            }
            let goes_on = self.obey(now, &mut written);
            for number in written {
                if let Some(Err(end)) = self.connections.get_mut(&number).map(|(it, _)| it.flush(now)) {
                    self.drop_connection(number, end);
                }
            }
            if !goes_on {
                return self.connections.into_values().for_each(|(connection, _)| connection.close());
            }
        }
    }

    /// Says whether another may be waiting.
    fn accept(&mut self, now: Instant) -> bool {
        let (mut tcp, peer) = match self.listener.accept() {
            Ok(accepted) => accepted,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return false,
            Err(error) => {
                self.warn(format_args!("a browser cannot be accepted: {error}"));
                return false;
            }
        };
        let number = (self.last_number + 1..NUMBERS).chain(2..).find(|number| !self.connections.contains_key(number));
        self.last_number = number.unwrap_or(2);
        let (number, interest) = (self.last_number, Interest::READABLE | Interest::WRITABLE);
        let registered = self.poll.registry().register(&mut tcp, Token(number as usize), interest);
        match registered
            .map_err(|error| Some(error.to_string()))
            .and_then(|()| Connection::new(tcp, peer, &self.policy, now))
        {
            Ok(connection) => {
                self.connections.insert(number, (connection, None));
                if self.connections.len() > MAX_CONNECTIONS {
                    self.drop_connection(number, Some(format!("there are {MAX_CONNECTIONS} connections already")));
                } else if !self.policy.is_proxy(peer.ip()) {
                    self.count(number, peer.ip());
                }
            }
            Err(why) => {
                self.warn(format_args!("the browser at {peer} cannot be accepted: {}", why.unwrap_or_default()))
            }
        }
        true
    }

    /// Counts a connection for its client's network, unless it has been, and drops it if that has too many.
    fn count(&mut self, number: u32, client: IpAddr) {
        let Some((_, counted @ None)) = self.connections.get_mut(&number) else { return };
        let count = self.counts.entry(*counted.insert(network_of(client))).or_default();
        *count += 1;
        if *count > self.policy.settings.per_address {
            self.drop_connection(number, Some("its address has too many connections".into()));
        }
    }

    /// Says whether the connection may have more to read.
    fn read(&mut self, number: u32, now: Instant, has_delivered: &mut bool) -> bool {
        let Some((connection, _)) = self.connections.get_mut(&number) else { return false };
        let port = connection.peer.port();
        let outcome = connection.read(now, |client, datagram| {
            *has_delivered |= self.arrived.try_send((address_of(client, port, number), datagram)).is_ok();
        });
        if let Some(client) = connection.client() {
            self.count(number, client);
        }
        outcome.unwrap_or_else(|end| {
            self.drop_connection(number, end);
            false
        })
    }

    /// Carries out the server's orders, and says whether that is still there.
    fn obey(&mut self, now: Instant, written: &mut BTreeSet<u32>) -> bool {
        loop {
            match self.orders.try_recv() {
                Ok(Order::Send(number, datagram)) => {
                    if let Some((connection, _)) = self.connections.get_mut(&number) {
                        connection.send(datagram);
                        written.insert(number);
                    }
                }
                Ok(Order::SetConnected(number, is_connected)) => {
                    if let Some((connection, _)) = self.connections.get_mut(&number) {
                        connection.deadline = (!is_connected).then(|| now + LINGER);
                        connection.has_played = true;
                    }
                }
                Err(error) => return error == TryRecvError::Empty,
            }
        }
    }

    fn sweep(&mut self, now: Instant) {
        let overdue = |(&number, (it, _)): (&u32, &(Connection, _))| {
            if it.stalled_since.is_some_and(|since| now - since > self.policy.settings.timeout) {
                return Some((number, Some("it does not read what it is sent".into())));
            }
            it.deadline
                .filter(|&at| at < now)
                .map(|_| (number, (!it.has_played).then(|| "it was not let in in time".into())))
        };
        for (number, end) in self.connections.iter().filter_map(overdue).collect::<Vec<_>>() {
            self.drop_connection(number, end);
        }
    }

    fn drop_connection(&mut self, number: u32, end: End) {
        let Some((connection, network)) = self.connections.remove(&number) else { return };
        if let Some((network, count)) = network.and_then(|network| self.counts.remove_entry(&network)) {
            self.counts.extend((count > 1).then_some((network, count - 1)));
        }
        if let Some(why) = end {
            let client = connection.client().unwrap_or(connection.peer.ip());
            self.warn(format_args!("a browser at {client} was dropped: {why}"));
        }
        connection.close();
    }

    fn warn(&mut self, what: std::fmt::Arguments) {
        if self.log.spend(1) {
            tracing::warn!("{}", callboard_core::tools::printable(&what.to_string()));
        }
    }
}

/// As with UDP, `[::]` takes IPv4 too, which is not the default everywhere.
fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = socket2::Socket::new(socket2::Domain::for_address(address), socket2::Type::STREAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    // This lets a server restart at once. On Windows it would let another program take the port instead.
    socket.set_reuse_address(cfg!(unix))?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(1024)?;
    Ok(TcpListener::from_std(socket.into()))
}
