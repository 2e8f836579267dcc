//! Serves a site from memory to this machine, so that no request can reach any file.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    time::Duration,
};

use callboard::{Error, Result};

use super::site::Site;

const MAX_REQUEST_BYTES: u64 = 64 << 10;

pub(super) fn listen(port: u16) -> Result<TcpListener> {
    let refused = |error| Error::msg(format!("cannot listen on port {port}: {error}; give another with `--port`"));
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refused)
}

pub(super) fn run(listener: &TcpListener, site: &Site) {
    std::thread::scope(|scope| {
        // A browser opens connections that it may never use, and closes others halfway.
        listener.incoming().flatten().for_each(|stream| _ = scope.spawn(move || answer(&stream, site)));
    });
}

fn answer(mut stream: &TcpStream, site: &Site) -> io::Result<()> {
    stream.set_read_timeout(Some(Duration::from_secs(10)))?;
    let lines = BufReader::new(stream.take(MAX_REQUEST_BYTES)).lines();
    let head = lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty)).collect::<io::Result<Vec<_>>>()?;
    // Another site's name can be made to lead to this machine, and its page could then read the game.
    let host = head.iter().find_map(|line| line.split_once(':').filter(|(name, _)| name.eq_ignore_ascii_case("host")));
    let is_local =
        host.is_some_and(|(_, host)| matches!(host.trim().split(':').next(), Some("127.0.0.1" | "localhost")));
    let path = head.first().and_then(|line| line.strip_prefix("GET /")?.split([' ', '?']).next()).filter(|_| is_local);
    let file = path.and_then(|path| site.0.get_key_value(if path.is_empty() { "index.html" } else { path }));
    let (status, body) = file.map_or(("404 Not Found", &b"Not found\n"[..]), |(_, bytes)| ("200 OK", bytes));
    let kind = match file.and_then(|(name, _)| name.rsplit('.').next()) {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("wasm") => "application/wasm",
        _ => "text/plain",
    };
    let headers = format!("Content-Type: {kind}\r\nContent-Length: {}\r\nCache-Control: no-cache", body.len());
    stream.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\nConnection: close\r\n\r\n").as_bytes())?;
    stream.write_all(body)
}
