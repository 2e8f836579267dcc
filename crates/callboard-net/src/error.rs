use std::{io, net::SocketAddr};

/// Why a server, a client or a token could not be set up. What ends a connection later is a [`Reason`](crate::Reason).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// A server for local clients was asked to listen where others could reach it.
    #[error("{0} is not a loopback address; listening there takes a key for tokens, or saying that the server is open")]
    NotLoopback(SocketAddr),
    /// The operating system would not give out the address.
    #[error("cannot listen on {0}: {1}")]
    Bind(SocketAddr, io::Error),
    /// A setting, a name, a key or a token is not what it must be. The text never holds a secret.
    #[error("{0}")]
    Invalid(String),
}

/// Refuses a setting outside its range, by name.
pub(crate) fn check_range<T: PartialOrd + std::fmt::Debug>(
    what: &str,
    value: T,
    least: T,
    most: T,
) -> Result<(), NetError> {
    if least <= value && value <= most {
        return Ok(());
    }
    Err(NetError::Invalid(format!("{what} must be from {least:?} to {most:?}, not {value:?}")))
}
