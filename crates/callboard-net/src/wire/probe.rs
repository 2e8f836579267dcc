//! The first exchange. Netcode ignores whom it cannot let in, so this tells a client what to expect. It also gives
//! the server's time, so that a client's wrong clock does not keep it out.

const PROBE: &[u8] = b"\xffcallboard?";
const REPLY: &[u8] = b"\xffcallboard!";
/// A probe is longer than its reply, so that a forged sender address cannot amplify traffic.
const PROBE_BYTES: usize = 48;

/// A client's first datagram. It holds a random number, which the reply repeats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Probe(pub [u8; 8]);

impl Probe {
    pub fn write(self) -> Vec<u8> {
        let mut bytes = [PROBE, &self.0].concat();
        bytes.resize(PROBE_BYTES, 0);
        bytes
    }

    pub fn read(datagram: &[u8]) -> Option<Self> {
        datagram.strip_prefix(PROBE).filter(|_| datagram.len() >= PROBE_BYTES)?.first_chunk().copied().map(Self)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ProbeReply {
    pub to: Probe,
    pub version: u16,
    pub needs_token: bool,
    /// The server's time, and when it started, in seconds since 1970.
    pub time: u64,
    pub started: u64,
}

impl ProbeReply {
    pub fn write(self) -> Vec<u8> {
        let [time, started] = [self.time, self.started].map(u64::to_le_bytes);
        [REPLY, &self.to.0, &self.version.to_le_bytes(), &[self.needs_token.into()], &time, &started].concat()
    }

    pub fn read(datagram: &[u8]) -> Option<Self> {
        let (&to, rest) = datagram.strip_prefix(REPLY)?.split_first_chunk()?;
        let (&version, rest) = rest.split_first_chunk()?;
        let (&needs_token, rest) = rest.split_first()?;
        let (&time, rest) = rest.split_first_chunk()?;
        let time = Some(u64::from_le_bytes(time)).filter(|&time| time < 1 << 40)?;
        // A server of the first version stops here, and its client must still learn of that version.
        let started = rest.first_chunk().copied().map_or(0, u64::from_le_bytes);
        Some(Self { to: Probe(to), version: u16::from_le_bytes(version), needs_token: needs_token != 0, time, started })
    }
}
