//! A server's socket that also takes browsers, each of whose WebSocket messages is one datagram.
//!
//! Everything above the socket is as for any client, tokens and limits included. The connections have a thread of their
//! own, so that no handshake and no flood holds up a tick.

mod connection;
mod listener;
mod policy;
mod settings;

use std::{
    net::SocketAddr,
    sync::{Mutex, PoisonError, mpsc},
    thread::JoinHandle,
    time::Duration,
};

use mio::Waker;
pub use settings::{Certificate, WebSettings};

use super::{Sender, Socket, Udp, copy_truncated};
use crate::{Access, NetError};

/// How many datagrams may wait for the server's thread. More are lost, as on any network.
const QUEUE_LENGTH: usize = 16 << 10;

/// What the server's thread tells the listener's.
enum Order {
    Send(u32, Vec<u8>),
    SetConnected(u32, bool),
}

/// A [`Udp`] socket with a WebSocket listener beside it, so that browsers and native clients share a server's rooms.
#[derive(Debug)]
pub struct CrossPlay {
    udp: Udp,
    address: SocketAddr,
    /// The lock only makes it `Sync`, and is never taken.
    arrivals: Mutex<mpsc::Receiver<(SocketAddr, Vec<u8>)>>,
    /// `None` once it is being dropped, which ends the thread.
    orders: Option<mpsc::Sender<Order>>,
    waker: Waker,
    has_orders: bool,
    /// The two take turns, so that a flood on one cannot starve the other.
    is_webs_turn: bool,
    thread: Option<JoinHandle<()>>,
}

impl CrossPlay {
    /// Listens for browsers too. Settings that `access` does not allow are refused before anything is bound.
    pub fn new(udp: Udp, settings: WebSettings, access: &Access) -> Result<Self, NetError> {
        let (listen, policy) = (settings.listen, settings.check(access)?);
        let ((arrived, arrivals), (orders, ordered)) = (mpsc::sync_channel(QUEUE_LENGTH), mpsc::channel());
        let start = || {
            let (listener, waker) = listener::Listener::bind(listen, policy, udp.waker()?, arrived, ordered)?;
            let address = listener.address()?;
            Ok((address, waker, std::thread::Builder::new().name("web".into()).spawn(|| listener.run())?))
        };
        let (address, waker, thread) = start().map_err(|error| NetError::Bind(listen, error))?;
        let (arrivals, orders, thread) = (Mutex::new(arrivals), Some(orders), Some(thread));
        Ok(Self { udp, address, arrivals, orders, waker, has_orders: false, is_webs_turn: false, thread })
    }

    /// Where it listens for browsers.
    pub fn web_address(&self) -> SocketAddr {
        self.address
    }

    fn order(&mut self, order: Order) {
        // The listener's thread ends only when this is dropped.
        _ = self.orders.as_ref().map(|orders| orders.send(order));
        self.has_orders = true;
    }

    /// It is woken once for all that an update has sent.
    fn pass_orders_on(&mut self) {
        if std::mem::take(&mut self.has_orders) {
            _ = self.waker.wake();
        }
    }

    fn receive_from_web(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let (from, datagram) = self.arrivals.get_mut().unwrap_or_else(PoisonError::into_inner).try_recv().ok()?;
        Some((copy_truncated(&datagram, buffer), from))
    }
}

impl Socket for CrossPlay {
    fn address(&self) -> SocketAddr {
        self.udp.address()
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        match policy::connection_of(to) {
            Some(number) => self.order(Order::Send(number, datagram.into())),
            None => self.udp.send(to, datagram),
        }
    }

    fn sender(&self, to: SocketAddr) -> Option<Sender> {
        self.udp.sender(to).filter(|_| policy::connection_of(to).is_none())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        self.is_webs_turn ^= true;
        match self.is_webs_turn {
            true => self.receive_from_web(buffer).or_else(|| self.udp.receive(buffer)),
            false => self.udp.receive(buffer).or_else(|| self.receive_from_web(buffer)),
        }
    }

    fn set_connected(&mut self, address: SocketAddr, is_connected: bool) {
        match policy::connection_of(address) {
            Some(number) => self.order(Order::SetConnected(number, is_connected)),
            None => self.udp.set_connected(address, is_connected),
        }
    }

    fn advance(&mut self, _: Duration) {
        self.pass_orders_on();
    }

    fn wait(&mut self, longest: Duration) {
        self.pass_orders_on();
        self.udp.wait(longest);
    }
}

impl Drop for CrossPlay {
    fn drop(&mut self) {
        self.orders = None;
        _ = self.waker.wake();
        // A panic there has been reported already.
        _ = self.thread.take().map(JoinHandle::join);
    }
}
