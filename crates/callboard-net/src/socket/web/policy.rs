//! Which requests become connections, and the addresses by which the server knows those.

use std::net::{IpAddr, Ipv6Addr, SocketAddr, SocketAddrV6};

use tungstenite::http::HeaderMap;

use super::WebSettings;

/// Settings that have been checked.
pub(super) struct Policy {
    pub settings: WebSettings,
    pub is_local: bool,
}

impl Policy {
    pub fn is_proxy(&self, peer: IpAddr) -> bool {
        self.settings.proxies.iter().any(|proxy| proxy.to_canonical() == peer.to_canonical())
    }

    /// The client's own address, or why its request is refused.
    pub fn admit(&self, peer: IpAddr, headers: &HeaderMap) -> Result<IpAddr, &'static str> {
        let [origin] = headers.get_all("origin").iter().collect::<Vec<_>>()[..] else {
            return Err("it names no page that it is from");
        };
        let origin = origin.to_str().unwrap_or_default();
        let is_allowed = match &self.settings.origins[..] {
            [] => matches!(origin_host(origin), Some("localhost" | "127.0.0.1" | "[::1]")),
            named => named.iter().any(|named| named == origin),
        };
        if !is_allowed {
            return Err("its page is not from an origin that this server takes");
        }
        if self.is_proxy(peer) {
            // A client can send this header too. Only its last entry is the proxy's own word.
            let last = headers.get_all("x-forwarded-for").iter().next_back().and_then(|it| it.to_str().ok());
            let client = last.and_then(|list| list.rsplit(',').next()?.trim().parse().ok());
            return client.ok_or("the proxy has not said whom it is from");
        }
        if self.is_local && ["forwarded", "x-forwarded-for", "x-real-ip"].iter().any(|&it| headers.contains_key(it)) {
            return Err("it has come through a proxy, and this server is only for its own machine");
        }
        Ok(peer)
    }
}

/// The host of an origin as a browser writes it. `null`, which any sandboxed page can have, is none.
pub(super) fn origin_host(origin: &str) -> Option<&str> {
    let rest = origin.strip_prefix("https://").or_else(|| origin.strip_prefix("http://"))?;
    let host = rest.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(rest, |(host, _)| host);
    let is_name = !host.is_empty() && host.bytes().all(|it| it.is_ascii_alphanumeric() || b"-._".contains(&it));
    let is_ipv6 = || host.strip_prefix('[')?.strip_suffix(']')?.parse::<Ipv6Addr>().ok();
    (is_name || is_ipv6().is_some()).then_some(host)
}

/// Whom a limit on connections counts as one. Anyone with IPv6 has a whole network of addresses.
pub(super) fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

/// No network interface has such a number.
const MARK: u32 = 1 << 31;

/// A connection's address has its number as the scope, so that it is neither another's nor that of a UDP client.
pub(super) fn address_of(client: IpAddr, port: u16, number: u32) -> SocketAddr {
    let ip = match client {
        IpAddr::V4(ip) => ip.to_ipv6_mapped(),
        IpAddr::V6(ip) => ip,
    };
    SocketAddrV6::new(ip, port, 0, MARK | number).into()
}

pub(super) fn connection_of(address: SocketAddr) -> Option<u32> {
    let SocketAddr::V6(address) = address else { return None };
    address.scope_id().checked_sub(MARK)
}
