//! Downloads, for code that does not wait asynchronously.

use std::sync::OnceLock;

use rayon::prelude::*;
use skillrack_client::Downloader;
use tokio::runtime::Runtime;
use url::{Host, Url};

use crate::Error;
use crate::source::Address;

const AT_ONCE: usize = 8;

pub(super) struct Web {
    started: OnceLock<Result<(Runtime, Downloader), Error>>,
    key: Option<String>,
    server: Option<url::Origin>,
}

impl Web {
    pub(super) fn new(key: Option<String>, server: Option<&str>) -> Self {
        Self {
            started: OnceLock::new(),
            key,
            server: server.and_then(|server| Url::parse(server).ok()).map(|url| url.origin()),
        }
    }

    /// Any site could claim to be a skillrack server.
    fn key_for(&self, url: &Url) -> Option<&str> {
        let is_here = match url.host()? {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        };
        self.key.as_deref().filter(|_| self.server.as_ref().map_or(is_here, |server| *server == url.origin()))
    }

    /// Nothing, if the address answers that it has nothing.
    pub(super) fn find(&self, address: &Address) -> Result<Option<(Url, Vec<u8>)>, Error> {
        let start = || {
            let runtime =
                tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
            Ok((runtime, Downloader::new().map_err(Error::new)?))
        };
        let (runtime, downloader) = self.started.get_or_init(start).as_ref().map_err(Clone::clone)?;
        let url = Url::parse(&address.private).map_err(Error::new)?;
        runtime.block_on(downloader.get(&url, self.key_for(&url), self.server == Some(url.origin()))).map_err(
            |error| {
                let causes =
                    std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
                let failure = Error::new(
                    address.redact(&causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")),
                );
                match error {
                    skillrack_client::Error::Refused { status: 401, .. } => failure.with_hint(format!(
                        "Set `SKILLRACK_API_KEY`, and `SKILLRACK_SERVER` to {} so that it is sent there",
                        url.origin().ascii_serialization()
                    )),
                    _ => failure,
                }
            },
        )
    }

    pub(super) fn get(&self, address: &Address) -> Result<Vec<u8>, Error> {
        Ok(self
            .find(address)?
            .ok_or_else(|| Error::new(format!("there is nothing at {}", address.public)))?
            .1)
    }

    /// Several downloads at once.
    #[expect(clippy::unused_self, reason = "How many is the web's concern")]
    pub(super) fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        download: impl Fn(&T) -> R + Send + Sync,
    ) -> Result<Vec<R>, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(AT_ONCE).build().map_err(Error::new)?;
        Ok(pool.install(|| items.par_iter().map(download).collect()))
    }
}
