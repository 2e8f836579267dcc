//! A client's datagrams, as the messages of the page's WebSocket.

use std::{
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use callboard_net::Socket;

use crate::bridge::Request;

struct WebSocket {
    number: u32,
    /// Where its datagrams are said to come from. A page never learns a server's real address.
    server: SocketAddr,
}

/// Only the page knows which servers its build lists.
pub(crate) fn dial(name: Option<&str>, server: SocketAddr) -> Result<Box<dyn Socket>, String> {
    let number = Request::Connect { server: name }.value(&[]).map_err(|error| error.to_string())?;
    Ok(Box::new(WebSocket { number, server }))
}

impl Socket for WebSocket {
    fn address(&self) -> SocketAddr {
        (Ipv4Addr::UNSPECIFIED, 0).into()
    }

    fn send(&mut self, _: SocketAddr, datagram: &[u8]) {
        Request::Send { socket: self.number }.tell(datagram);
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let datagram = Request::Receive { socket: self.number }.bytes(&[]).ok().filter(|it| !it.is_empty())?;
        let length = datagram.len().min(buffer.len());
        buffer[..length].copy_from_slice(&datagram[..length]);
        Some((length, self.server))
    }

    /// A page cannot sleep.
    fn wait(&mut self, _: Duration) {}
}

impl Drop for WebSocket {
    fn drop(&mut self) {
        Request::Disconnect { socket: self.number }.tell(&[]);
    }
}
