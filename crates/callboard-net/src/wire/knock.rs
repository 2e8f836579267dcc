//! The first exchange. Netcode ignores whom it cannot let in, so this tells a client what to expect. It also gives
//! the server's time, so that a client's wrong clock does not keep it out.

const KNOCK: &[u8] = b"\xffcallboard?";
const ANSWER: &[u8] = b"\xffcallboard!";
/// Longer than the answer, so that a forged sender gains nothing.
const KNOCK_BYTES: usize = 48;

/// A random number, which the answer repeats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Knock(pub [u8; 8]);

impl Knock {
    pub fn write(self) -> Vec<u8> {
        let mut bytes = [KNOCK, &self.0].concat();
        bytes.resize(KNOCK_BYTES, 0);
        bytes
    }

    pub fn read(datagram: &[u8]) -> Option<Self> {
        datagram.strip_prefix(KNOCK).filter(|_| datagram.len() >= KNOCK_BYTES)?.first_chunk().copied().map(Self)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Answer {
    pub to: Knock,
    pub version: u16,
    pub needs_token: bool,
    /// Seconds since 1970.
    pub time: u64,
}

impl Answer {
    pub fn write(self) -> Vec<u8> {
        [ANSWER, &self.to.0, &self.version.to_le_bytes(), &[self.needs_token.into()], &self.time.to_le_bytes()].concat()
    }

    pub fn read(datagram: &[u8]) -> Option<Self> {
        let (&to, rest) = datagram.strip_prefix(ANSWER)?.split_first_chunk()?;
        let (&version, rest) = rest.split_first_chunk()?;
        let (&needs_token, rest) = rest.split_first()?;
        let time = Some(u64::from_le_bytes(*rest.first_chunk()?)).filter(|&time| time < 1 << 40)?;
        Some(Self { to: Knock(to), version: u16::from_le_bytes(version), needs_token: needs_token != 0, time })
    }
}
