//! What every outgoing HTTP connection has in common.

use std::time::Duration;

use url::{Host, Url};

/// A client for requests to `url`. A proxy is never asked for this machine's own addresses.
pub fn client_for(url: &Url) -> reqwest::ClientBuilder {
    let mut builder = reqwest::Client::builder().connect_timeout(Duration::from_secs(10));
    if url.scheme() == "http" {
        // Loading the system's certificates takes longer than the rest of our start.
        builder = builder.tls_certs_only([]);
    }
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    if is_loopback { builder.no_proxy() } else { builder }
}

/// Each of the `segments` stays one, whatever characters it has.
pub fn under(base: &Url, segments: impl IntoIterator<Item: AsRef<str>>) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}

/// The innermost cause, such as "Connection refused".
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
