//! Whom the listener for browsers takes, and how.

use std::{
    fmt,
    net::{IpAddr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};

use super::policy::{Policy, origin_host};
use crate::{Access, NetError};

/// How a [`CrossPlay`](super::CrossPlay) socket listens. By default it takes only pages from this machine.
///
/// A proxy's connections look like a local client's. So an origin, a certificate or a proxy is refused with
/// [`Access::Local`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WebSettings {
    /// The TCP address to listen on.
    pub listen: SocketAddr,
    /// The only pages that may connect, each as in `https://example.org`.
    pub origins: Vec<String>,
    /// For TLS, which a page from `https` needs unless a proxy provides it.
    pub certificate: Option<Certificate>,
    /// The proxies whose `X-Forwarded-For` counts. They must send it.
    pub proxies: Vec<IpAddr>,
    /// How long a connection may take to be let in, or to read what it is sent: 10 seconds.
    pub timeout: Duration,
    /// How many connections one address may have: 64. For IPv6, that is one network of 64 bits.
    pub per_address: usize,
}

impl WebSettings {
    /// With the defaults.
    pub fn new(listen: SocketAddr) -> Self {
        let (origins, certificate, proxies) = Default::default();
        Self { listen, origins, certificate, proxies, timeout: Duration::from_secs(10), per_address: 64 }
    }

    pub(super) fn check(mut self, access: &Access) -> Result<Policy, NetError> {
        access.check(self.listen)?;
        let is_local = matches!(access, Access::Local);
        if is_local && !(self.origins.is_empty() && self.certificate.is_none() && self.proxies.is_empty()) {
            let why = "an origin, a certificate or a proxy lets others in, which takes a key for tokens, or saying that \
                       the server is open";
            return Err(NetError::Invalid(why.into()));
        }
        for origin in &mut self.origins {
            let usual_port = if origin.starts_with("https:") { ":443" } else { ":80" };
            *origin = origin.trim_end_matches('/').trim_end_matches(usual_port).to_ascii_lowercase();
            if origin_host(origin).is_none() {
                let origin = callboard_core::tools::printable(origin);
                return Err(NetError::Invalid(format!(
                    "`{origin}` is no origin; write one as `https://example.org`, with no path and no wildcard"
                )));
            }
        }
        Ok(Policy { settings: self, is_local })
    }
}

/// A chain of certificates with its private key, which is never printed.
#[derive(Clone)]
pub struct Certificate(pub(super) Arc<rustls::ServerConfig>);

impl Certificate {
    /// From PEM text, such as that of `fullchain.pem` and `privkey.pem`.
    pub fn from_pem(chain: &str, key: &str) -> Result<Self, NetError> {
        let invalid = |why: &dyn fmt::Display| NetError::Invalid(format!("the certificate cannot be used: {why}"));
        let chain = CertificateDer::pem_slice_iter(chain.as_bytes()).collect::<Result<Vec<_>, _>>().ok();
        let chain = chain.filter(|chain| !chain.is_empty()).ok_or_else(|| invalid(&"it has no certificate in PEM"))?;
        let key = PrivateKeyDer::from_pem_slice(key.as_bytes());
        let key = key.map_err(|_| invalid(&"its key is no unencrypted private key in PEM"))?;
        #[allow(deprecated, reason = "ring has no post-quantum keys, but the other provider is a long build of C")]
        let provider = rustls::crypto::ring::default_provider();
        let builder = rustls::ServerConfig::builder_with_provider(provider.into());
        let builder = builder.with_safe_default_protocol_versions().map_err(|error| invalid(&error))?;
        builder.with_no_client_auth().with_single_cert(chain, key).map(|it| Self(it.into())).map_err(|it| invalid(&it))
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Certificate(..)")
    }
}
