//! Serves a site to this machine.

use std::net::{Ipv4Addr, TcpListener};

use callboard::{Error, Result};

use super::site::Site;

pub(super) fn listen(port: u16) -> Result<TcpListener> {
    let refused = |error| Error::msg(format!("cannot listen on port {port}: {error}; give another with `--port`"));
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refused)
}

pub(super) fn run(listener: &TcpListener, site: &Site) {
    crate::http::serve(listener, |host, path| {
        // Another site's name can be made to lead to this machine, and its page could then read the game.
        let is_local = matches!(host, "127.0.0.1" | "localhost");
        let (name, bytes) =
            site.0.get_key_value(if path.is_empty() { "index.html" } else { path }).filter(|_| is_local)?;
        let kind = match name.rsplit('.').next() {
            Some("html") => "text/html",
            Some("js") => "text/javascript",
            Some("css") => "text/css",
            Some("wasm") => "application/wasm",
            _ => "application/octet-stream",
        };
        Some((kind, bytes[..].into()))
    });
}
