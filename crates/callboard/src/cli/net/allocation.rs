//! Where Agones says that a server can be reached.

use std::{
    io::Read,
    net::{SocketAddr, ToSocketAddrs},
    path::Path,
};

use callboard_core::{ContentError, Source, tools::printable};
use serde::Deserialize;

/// An allocation holds the server's lists, of up to a thousand values each.
const MAX_BYTES: u64 = 4 << 20;

/// What the status of a `GameServer` and that of an allocation have in common.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Location {
    pub address: String,
    pub ports: Option<Vec<Port>>,
}

#[derive(Deserialize)]
pub(super) struct Port {
    #[serde(default)]
    name: String,
    port: u16,
}

impl Location {
    /// The addresses for tokens. The ports that take browsers come last, since a token names the UDP port.
    pub fn addresses(&self) -> Result<Vec<SocketAddr>, String> {
        let mut ports: Vec<_> = self.ports.iter().flatten().collect();
        // Agones makes `NAME-tcp` and `NAME-udp` of a port that has both protocols.
        ports.sort_by_key(|port| matches!(&*port.name, "web" | "metrics") || port.name.ends_with("-tcp"));
        if self.address.is_empty() || ports.is_empty() {
            return Err("it has no address and port".into());
        }
        let hosts = (&*self.address, 0).to_socket_addrs();
        let hosts = hosts.map_err(|error| format!("its address `{}`: {error}", printable(&self.address)))?;
        Ok(hosts.flat_map(|host| ports.iter().map(move |port| SocketAddr::new(host.ip(), port.port))).collect())
    }
}

/// A `GameServerAllocation`, or the answer of Agones's allocator service, which is its status alone.
#[derive(Deserialize)]
struct Allocation {
    status: Option<Box<Allocation>>,
    state: Option<String>,
    #[serde(flatten)]
    location: Location,
}

/// The address of the server that was allocated. The path `-` is standard input.
pub(super) fn read(path: &Path) -> Result<SocketAddr, ContentError> {
    let (name, reader): (_, std::io::Result<Box<dyn Read>>) = match path.to_str() {
        Some("-") => (Path::new("standard input"), Ok(Box::new(std::io::stdin()))),
        _ => (path, std::fs::File::open(path).map(|file| Box::new(file) as _)),
    };
    let (refuse, mut bytes) = (|why: String| ContentError::new(why).in_file(name), Vec::new());
    reader
        .and_then(|reader| reader.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|why| refuse(why.to_string()))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(refuse(format!("an allocation has at most {MAX_BYTES} bytes")));
    }
    let allocation: Allocation = serde_json::from_str(Source::from_bytes(name, bytes)?.text())
        .map_err(|error| refuse(format!("this is not the JSON of a GameServerAllocation: {error}")))?;
    let Allocation { state, location, .. } = allocation.status.as_deref().unwrap_or(&allocation);
    if let Some(state) = state.as_deref().filter(|&state| state != "Allocated") {
        return Err(refuse(format!("no server was allocated: the state is `{}`", printable(state))));
    }
    let addresses = location.addresses().map_err(|why| refuse(format!("the allocation is of no use: {why}")))?;
    addresses.first().copied().ok_or_else(|| refuse("the allocation's address leads nowhere".into()))
}
