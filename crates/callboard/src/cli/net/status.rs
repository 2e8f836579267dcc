//! What the network loop shows of its server to other threads, and the page of metrics.

use std::{
    collections::BTreeSet,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    sync::{Arc, Mutex, PoisonError},
};

use callboard_core::{Error, Result};
use callboard_net::{Metrics, Server};

use crate::cli::http;

#[derive(Clone, Default)]
pub(super) struct Status {
    pub metrics: Metrics,
    /// Each player's name, or for one who has none `ROOM/SEAT`.
    #[cfg_attr(not(feature = "agones"), expect(dead_code, reason = "only Agones is told of names"))]
    pub players: BTreeSet<String>,
}

/// The latest status. Its clones share it.
#[derive(Clone, Default)]
pub(super) struct StatusBoard(Arc<Mutex<Arc<Status>>>);

impl StatusBoard {
    pub fn post(&self, server: &Server) {
        let players = server.players().map(|seated| match &*seated.name {
            "" => format!("{}/{}", seated.room, seated.player.seat()),
            name => name.to_owned(),
        });
        let status = Arc::new(Status { metrics: server.metrics(), players: players.collect() });
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = status;
    }

    pub fn read(&self) -> Arc<Status> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Serves the metrics for as long as the process lives.
    pub fn serve_metrics(&self, address: SocketAddr) -> Result {
        let listener = TcpListener::bind(address)
            .map_err(|error| Error::msg(format!("cannot listen for metrics on {address}: {error}")))?;
        tracing::info!("metrics are at http://{}/metrics", listener.local_addr()?);
        let board = self.clone();
        std::thread::Builder::new().name("metrics".into()).spawn(move || {
            http::serve(&listener, |_, path| {
                let text = matches!(path, "metrics" | "").then(|| board.read().metrics.to_string())?;
                Some(("text/plain; version=0.0.4; charset=utf-8", text.into_bytes().into()))
            });
        })?;
        Ok(())
    }
}

/// Reads `--metrics`, where a bare port is on loopback.
pub(super) fn metrics_address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let first = std::net::ToSocketAddrs::to_socket_addrs(text).ok().and_then(|mut addresses| addresses.next());
    first.ok_or_else(|| "expected a port, such as 9100, or an address with one, such as 0.0.0.0:9100".into())
}
