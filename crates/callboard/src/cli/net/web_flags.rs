//! The flags with which a server takes browsers too.

use std::{
    net::{IpAddr, SocketAddr},
    path::PathBuf,
};

use callboard_core::{Error, Result};
use callboard_net::{Access, Socket, Udp};

use super::flags::address;

#[derive(clap::Args)]
#[command(next_help_heading = "Serving browsers")]
pub(super) struct WebFlags {
    /// Take browsers too, at this TCP address; only pages from this machine, unless --origin names others
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "127.0.0.1:7777", value_parser = address)]
    web: Option<SocketAddr>,
    /// A site whose pages may join, such as https://example.org; this and those below take --key or --open
    #[arg(long, value_name = "ORIGIN", requires = "web")]
    origin: Vec<String>,
    /// Use TLS, with this chain of certificates in PEM
    #[arg(long, value_name = "FILE", requires_all = ["web", "certificate_key"])]
    certificate: Option<PathBuf>,
    /// The certificate's private key in PEM
    #[arg(long, value_name = "FILE", requires = "certificate")]
    certificate_key: Option<PathBuf>,
    /// Believe the X-Forwarded-For of the proxy at this address
    #[arg(long, value_name = "IP", requires = "web")]
    proxy: Vec<IpAddr>,
}

impl WebFlags {
    /// Refuses what would let others into a server that is for this machine.
    pub(super) fn check(&self, access: &Access) -> Result {
        let lets_others_in = self.web.is_some_and(|web| access.check(web).is_err())
            || !(self.origin.is_empty() && self.certificate.is_none() && self.proxy.is_empty());
        if lets_others_in && matches!(access, Access::Local) {
            return Err(Error::msg(
                "others could reach this server with a browser; give `--key FILE` to let in only those with a token, or \
                 `--open` to let in anyone",
            ));
        }
        Ok(())
    }

    /// The server's socket, which takes browsers too if that was asked for.
    pub(super) fn beside(&self, udp: Udp, access: &Access) -> Result<Box<dyn Socket>> {
        match self.web {
            Some(web) => self.cross_play(web, udp, access),
            None => Ok(Box::new(udp)),
        }
    }

    #[cfg(feature = "web")]
    fn cross_play(&self, web: SocketAddr, udp: Udp, access: &Access) -> Result<Box<dyn Socket>> {
        use callboard_core::Source;
        use callboard_net::{Certificate, CrossPlay, WebSettings};

        let mut settings = WebSettings::new(web);
        (settings.origins, settings.proxies) = (self.origin.clone(), self.proxy.clone());
        if let Some((chain, key)) = self.certificate.as_ref().zip(self.certificate_key.as_ref()) {
            settings.certificate = Some(Certificate::from_pem(Source::read(chain)?.text(), Source::read(key)?.text())?);
        }
        let socket = CrossPlay::new(udp, settings, access)?;
        let scheme = if self.certificate.is_some() { "wss" } else { "ws" };
        tracing::info!("taking browsers at {scheme}://{}", socket.web_address());
        Ok(Box::new(socket))
    }

    #[cfg(not(feature = "web"))]
    fn cross_play(&self, _: SocketAddr, _: Udp, _: &Access) -> Result<Box<dyn Socket>> {
        Err(Error::msg("this build takes no browsers; build it with callboard's feature `web`"))
    }
}
