//! One browser's connection, from its first byte.

use std::{
    io::{self, ErrorKind, Read, Write},
    net::{IpAddr, SocketAddr},
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use mio::net::TcpStream;
use tungstenite::{
    Error, HandshakeError, Message, ServerHandshake, WebSocket,
    handshake::{
        MidHandshake,
        server::{Callback, ErrorResponse, Request, Response},
    },
    http::StatusCode,
    protocol::WebSocketConfig,
};

use super::policy::Policy;
use crate::{
    limits::{DATAGRAMS_PER_SECOND, RateLimiter},
    socket::DATAGRAM_BYTES,
};

/// So much is read from one connection before the others have their turn.
const BYTES_PER_TURN: usize = 16 << 10;
/// A connection that has been silent for longer has saved up no more than this much of its allowance.
const LONGEST_SAVED: Duration = Duration::from_secs(3);
/// So much may wait to be sent. Further datagrams are lost, and the protocol repeats what matters.
const MAX_UNSENT_BYTES: usize = 512 << 10;

pub(super) struct Connection {
    /// `None` only while it is being advanced.
    stage: Option<Stage>,
    pub peer: SocketAddr,
    /// The browser's own address, once its request has been admitted.
    client: Arc<OnceLock<Result<IpAddr, &'static str>>>,
    /// Twice what the server allows, so that a client which is only past that hears the server's reason.
    messages: RateLimiter,
    last_read: Instant,
    /// When it is dropped, unless the server has it as a client by then.
    pub deadline: Option<Instant>,
    pub has_played: bool,
    /// Since when it has not taken all that it was sent.
    pub stalled_since: Option<Instant>,
}

enum Stage {
    Opening(Box<MidHandshake<ServerHandshake<Stream, Gate>>>),
    Open(Box<WebSocket<Stream>>),
}

/// Decides on a request.
struct Gate {
    policy: Arc<Policy>,
    peer: IpAddr,
    verdict: Arc<OnceLock<Result<IpAddr, &'static str>>>,
}

impl Callback for Gate {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        self.verdict.get_or_init(|| self.policy.admit(self.peer, request.headers())).map(|_| response).map_err(|why| {
            let mut refusal = ErrorResponse::new(Some(format!("Refused: {why}.\n")));
            *refusal.status_mut() = StatusCode::FORBIDDEN;
            refusal
        })
    }
}

/// A TCP stream that counts what is read. It does so below TLS and WebSocket, which can both be fed without end and
/// never give a message.
struct Metered {
    tcp: TcpStream,
    turn: usize,
    bytes: RateLimiter,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.turn == 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        let most = buffer.len().min(self.turn);
        let length = self.tcp.read(&mut buffer[..most])?;
        self.turn -= length;
        if self.bytes.spend(length) { Ok(length) } else { Err(io::Error::other("it has sent too many bytes")) }
    }
}

impl Write for Metered {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.tcp.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.tcp.flush()
    }
}

trait Transport: Read + Write + Send {
    fn metered(&mut self) -> &mut Metered;
}

impl Transport for Metered {
    fn metered(&mut self) -> &mut Metered {
        self
    }
}

impl Transport for rustls::StreamOwned<rustls::ServerConnection, Metered> {
    fn metered(&mut self) -> &mut Metered {
        &mut self.sock
    }
}

type Stream = Box<dyn Transport>;

fn would_block(error: &Error) -> bool {
    matches!(error, Error::Io(error) if error.kind() == ErrorKind::WouldBlock)
}

/// Why a connection has ended. It is `None` if the browser has closed it.
pub(super) type End = Option<String>;

fn end_of(error: Error) -> End {
    use tungstenite::error::ProtocolError::{HandshakeIncomplete, ResetWithoutClosingHandshake};
    match error {
        Error::ConnectionClosed | Error::Protocol(HandshakeIncomplete | ResetWithoutClosingHandshake) => None,
        Error::Io(error) if matches!(error.kind(), ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof) => None,
        // These could quote what was sent.
        Error::Utf8(_) | Error::HttpFormat(_) => Some("it has sent what is no datagram".into()),
        error => Some(error.to_string()),
    }
}

impl Connection {
    pub fn new(tcp: TcpStream, peer: SocketAddr, policy: &Arc<Policy>, now: Instant) -> Result<Self, End> {
        tcp.set_nodelay(true).map_err(|error| end_of(error.into()))?;
        let metered = Metered { tcp, turn: 0, bytes: RateLimiter::new(DATAGRAMS_PER_SECOND * DATAGRAM_BYTES, 3) };
        let stream: Stream = match &policy.settings.certificate {
            Some(certificate) => {
                let tls = rustls::ServerConnection::new(certificate.0.clone()).map_err(|error| error.to_string())?;
                Box::new(rustls::StreamOwned::new(tls, metered))
            }
            None => Box::new(metered),
        };
        let config = WebSocketConfig::default()
            .read_buffer_size(4096)
            .max_write_buffer_size(MAX_UNSENT_BYTES)
            .max_message_size(Some(DATAGRAM_BYTES))
            .max_frame_size(Some(DATAGRAM_BYTES));
        let client = Arc::<OnceLock<_>>::default();
        let gate = Gate { policy: policy.clone(), peer: peer.ip(), verdict: client.clone() };
        Ok(Self {
            stage: Some(Stage::Opening(Box::new(ServerHandshake::start(stream, gate, Some(config))))),
            peer,
            client,
            messages: RateLimiter::new(2 * DATAGRAMS_PER_SECOND, 3),
            last_read: now,
            deadline: Some(now + policy.settings.timeout),
            has_played: false,
            stalled_since: None,
        })
    }

    pub fn client(&self) -> Option<IpAddr> {
        self.client.get()?.ok()
    }

    /// Takes one turn at reading, and says whether more may be waiting.
    pub fn read(&mut self, now: Instant, mut deliver: impl FnMut(IpAddr, Vec<u8>)) -> Result<bool, End> {
        let elapsed = now - std::mem::replace(&mut self.last_read, now);
        self.messages.refill(elapsed.min(LONGEST_SAVED));
        let metered = self.metered()?;
        metered.bytes.refill(elapsed.min(LONGEST_SAVED));
        metered.turn = BYTES_PER_TURN;
        self.stage = match self.stage.take() {
            Some(Stage::Opening(handshake)) => Some(match handshake.handshake() {
                Ok(socket) => Stage::Open(Box::new(socket)),
                Err(HandshakeError::Interrupted(handshake)) => Stage::Opening(Box::new(handshake)),
                Err(HandshakeError::Failure(error)) => {
                    return Err(self.client.get().and_then(|it| it.err()).map(Into::into).or_else(|| end_of(error)));
                }
            }),
            open => open,
        };
        if let (Some(client), Some(Stage::Open(socket))) = (self.client(), &mut self.stage) {
            loop {
                match socket.read() {
                    Ok(_) if !self.messages.spend(1) => return Err(Some("it has sent too many messages".into())),
                    Ok(Message::Binary(datagram)) => deliver(client, datagram.into()),
                    Ok(Message::Text(_)) => return Err(Some("it has sent what is no datagram".into())),
                    Ok(_) => {}
                    Err(error) if would_block(&error) => break,
                    Err(error) => return Err(end_of(error)),
                }
            }
        }
        Ok(self.metered()?.turn == 0)
    }

    fn metered(&mut self) -> Result<&mut Metered, End> {
        Ok(match self.stage.as_mut().ok_or(None)? {
            Stage::Opening(handshake) => handshake.get_mut().get_mut().metered(),
            Stage::Open(socket) => socket.get_mut().metered(),
        })
    }

    /// One that finds no room is lost. What else goes wrong shows in [`Self::flush`].
    pub fn send(&mut self, datagram: Vec<u8>) {
        if let Some(Stage::Open(socket)) = &mut self.stage {
            _ = socket.write(Message::binary(datagram));
        }
    }

    pub fn flush(&mut self, now: Instant) -> Result<(), End> {
        let Some(Stage::Open(socket)) = &mut self.stage else { return Ok(()) };
        match socket.flush() {
            Ok(()) => self.stalled_since = None,
            Err(error) if would_block(&error) => _ = self.stalled_since.get_or_insert(now),
            Err(error) => return Err(end_of(error)),
        }
        Ok(())
    }

    /// Says goodbye if that can be done at once.
    pub fn close(self) {
        if let Some(Stage::Open(mut socket)) = self.stage {
            _ = socket.close(None);
        }
    }
}
