//! Answers `GET` requests from memory, so that no request can reach any file.

use std::{
    borrow::Cow,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::atomic::{AtomicUsize, Ordering},
    time::{Duration, Instant},
};

const MAX_REQUEST_BYTES: u64 = 64 << 10;
/// More connections than this at once are closed unanswered.
const MAX_CONNECTIONS: usize = 64;
/// How long a client has for its request, and for each part of the answer. A browser opens connections that it may never use.
const PATIENCE: Duration = Duration::from_secs(10);

/// A content type and a body.
pub(crate) type Page<'a> = (&'static str, Cow<'a, [u8]>);

/// Serves for ever. `find` is given a request's host, without the port, and its path, without the first slash.
pub(crate) fn serve<'a>(listener: &TcpListener, find: impl Fn(&str, &str) -> Option<Page<'a>> + Sync) {
    let (connections, find) = (&AtomicUsize::new(0), &find);
    std::thread::scope(|scope| {
        for stream in listener.incoming().flatten().filter(|_| connections.load(Ordering::Relaxed) < MAX_CONNECTIONS) {
            connections.fetch_add(1, Ordering::Relaxed);
            scope.spawn(move || {
                // A client that has gone needs no answer.
                _ = answer(&stream, find);
                connections.fetch_sub(1, Ordering::Relaxed);
            });
        }
    });
}

fn answer<'a>(mut stream: &TcpStream, find: impl Fn(&str, &str) -> Option<Page<'a>>) -> io::Result<()> {
    stream.set_write_timeout(Some(PATIENCE))?;
    let lines = BufReader::new(Timed { stream, deadline: Instant::now() + PATIENCE }.take(MAX_REQUEST_BYTES)).lines();
    let head = lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty)).collect::<io::Result<Vec<_>>>()?;
    let host = head.iter().find_map(|line| line.split_once(':').filter(|(name, _)| name.eq_ignore_ascii_case("host")));
    let host = host.and_then(|(_, host)| host.trim().split(':').next()).unwrap_or_default();
    let page = head.first().and_then(|line| find(host, line.strip_prefix("GET /")?.split([' ', '?']).next()?));
    let status = if page.is_some() { "200 OK" } else { "404 Not Found" };
    let (kind, body) = page.unwrap_or(("text/plain", b"Not found\n".into()));
    let headers = format!("Content-Type: {kind}\r\nContent-Length: {}\r\nCache-Control: no-cache", body.len());
    stream.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\nConnection: close\r\n\r\n").as_bytes())?;
    stream.write_all(&body)
}

/// Fails at a deadline, however slowly the bytes trickle in.
struct Timed<'a> {
    stream: &'a TcpStream,
    deadline: Instant,
}

impl Read for Timed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A timeout of zero is an error.
        self.stream.set_read_timeout(Some(self.deadline.saturating_duration_since(Instant::now())))?;
        self.stream.read(buffer)
    }
}
