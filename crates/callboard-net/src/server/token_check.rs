//! Which tokens may begin a handshake. A second use of one would repeat the first one's keys and nonces, so this is
//! decided before anything is sent.
//!
//! A server remembers the tokens that were used while it ran. It stores nothing, so it takes none that was issued before
//! it started, which an earlier run may have used, and none from the future, which a later run would take again.

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use super::ServerSettings;
use crate::{
    Access,
    access::issue_time,
    wire::{OPEN_TOKEN_SECONDS, Probe, ProbeReply, VERSION, validate::Request},
};

/// Clients repeat their requests, so the log tells of a token from the wrong time no more often than this.
const WARNING_INTERVAL: Duration = Duration::from_secs(10);

/// All its times are since 1970.
pub(super) struct TokenCheck {
    pub access: Access,
    clock: fn() -> SystemTime,
    started: Duration,
    now: Duration,
    /// The MACs of the tokens that have been used, and the second in which each expires.
    used: BTreeMap<u128, u64>,
    next_warning: Duration,
}

impl TokenCheck {
    pub fn new(settings: &ServerSettings) -> Self {
        let (access, clock, started) = (settings.access.clone(), settings.clock, read(settings.clock));
        Self { access, clock, started, now: started, used: BTreeMap::new(), next_warning: started }
    }

    pub fn now(&self) -> Duration {
        self.now
    }

    /// Follows the real clock, since `elapsed` leaves out the time for which the machine slept. It never goes back, or a
    /// token that has expired and been forgotten would work again.
    pub fn advance(&mut self, elapsed: Duration) {
        let before = self.now.as_secs();
        self.now = (self.now + elapsed).max(read(self.clock));
        let second = self.now.as_secs();
        if second != before {
            self.used.retain(|_, expires| *expires >= second);
        }
    }

    pub fn answer(&self, to: Probe) -> ProbeReply {
        let needs_token = matches!(self.access, Access::Tokens(_));
        ProbeReply { to, version: VERSION, needs_token, time: self.now.as_secs(), started: self.started.as_secs() }
    }

    /// Whether a request may be challenged. Netcode goes on to check its signature, its address and its expiry.
    pub fn admits(&mut self, from: SocketAddr, request: &Request, datagram: &[u8]) -> bool {
        let Access::Tokens(key) = &self.access else {
            return request.expires <= self.now.as_secs() + 2 * OPEN_TOKEN_SECONDS;
        };
        if self.used.contains_key(&request.token_mac) {
            return false;
        }
        let problem = match issue_time(key, datagram) {
            Some(issued) if issued < self.started => "before this server started",
            Some(issued) if issued > self.now => "in the future; the clocks of its issuer and this server must agree",
            _ => return true,
        };
        if self.now >= self.next_warning {
            self.next_warning = self.now + WARNING_INTERVAL;
            tracing::warn!("{from} has a token that was issued {problem}");
        }
        false
    }

    pub fn spend(&mut self, request: &Request) {
        if matches!(self.access, Access::Tokens(_)) {
            self.used.insert(request.token_mac, request.expires);
        }
    }
}

fn read(clock: fn() -> SystemTime) -> Duration {
    clock().duration_since(UNIX_EPOCH).unwrap_or_default()
}
