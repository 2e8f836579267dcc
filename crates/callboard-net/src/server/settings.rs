use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, SystemTime},
};

use callboard_core::Snapshot;

use crate::{Access, NetError, error::check_range};

/// How a [`Server`](crate::Server) runs its rooms. Start from the default, and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerSettings {
    /// Who is let in: by default, anyone on this machine.
    pub access: Access,
    /// The addresses that tokens may name besides the socket's own, as for a server behind a router.
    pub public_addresses: Vec<SocketAddr>,
    /// Players in a room: 8, and at most 64.
    pub seats: usize,
    /// Spectators in a room: 8.
    pub spectators: usize,
    /// Rooms at once: 256.
    pub rooms: usize,
    /// The seed of every room's world. By default each gets a new one.
    pub seed: Option<u64>,
    /// The world that every room starts as, such as a loaded save. Its players' actors wait for whoever gets their
    /// seats. By default a room starts in the game's first level.
    pub first_world: Option<Arc<Snapshot>>,
    /// The length of a match. With one, a room runs to its end even if nobody is left in it.
    pub ticks: Option<u64>,
    /// Clients are sent the new ticks every this many ticks: 2. With 1 they hear sooner, for nearly twice the traffic.
    /// Together those ticks may last a quarter of a second at most.
    pub send_every: u32,
    /// They are sent a checksum every this many ticks: 30.
    pub check_every: u32,
    /// How long a client may be silent: 10 seconds.
    pub timeout: Duration,
    /// How long a lost player's seat and actors are kept for their return: a minute.
    pub rejoin_time: Duration,
    /// Records at least this many of each room's last ticks, for its [`Outcome`](crate::Outcome). By default none.
    pub recorded_ticks: Option<usize>,
    /// How many threads run the rooms, at most 1,024. With 0, the default, they run within each
    /// [`update`](crate::Server::update), where one that is slow or hangs holds up the rest.
    pub threads: usize,
    /// With threads, a room that takes this long over the ticks between two sends has hung: 8 seconds, so that its
    /// clients are told before they give up.
    pub hang_time: Duration,
    /// The clock by which tokens expire: the system's.
    pub clock: fn() -> SystemTime,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            access: Access::Local,
            public_addresses: Vec::new(),
            seats: 8,
            spectators: 8,
            rooms: 256,
            seed: None,
            first_world: None,
            ticks: None,
            send_every: 2,
            check_every: 30,
            timeout: Duration::from_secs(10),
            rejoin_time: Duration::from_secs(60),
            recorded_ticks: None,
            threads: 0,
            hang_time: Duration::from_secs(8),
            clock: SystemTime::now,
        }
    }
}

impl ServerSettings {
    pub(super) fn check(&self, step: Duration) -> Result<(), NetError> {
        const DAY: Duration = Duration::from_secs(24 * 3600);
        check_range("the number of seats", self.seats, 1, 64)?;
        check_range("the number of spectators", self.spectators, 0, 1024)?;
        check_range("the number of rooms", self.rooms, 1, 4096)?;
        check_range("the ticks between sends", self.send_every, 1, 250)?;
        // Handshakes, rejections and the clients' clocks all count on hearing from the server this often.
        check_range("the time between sends", step * self.send_every, Duration::ZERO, Duration::from_millis(250))?;
        check_range("the ticks between checksums", self.check_every, 1, u32::MAX)?;
        check_range("the number of threads", self.threads, 0, 1024)?;
        check_range("the time after which a room has hung", self.hang_time, Duration::from_millis(100), DAY)?;
        check_range("the timeout", self.timeout, Duration::from_millis(500), DAY)?;
        check_range("the time to rejoin", self.rejoin_time, Duration::ZERO, DAY)
    }
}
