//! Finds a free port, and keeps other launches off it.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener, UdpSocket};

use super::LaunchError;

const FIRST: u16 = 8888;
const DEFAULT_ATTEMPTS: u64 = 100;

pub struct Port {
    pub number: u16,
    /// JupyterLab takes seconds to bind its port. Holding the UDP port of the same number keeps
    /// another launch from choosing it meanwhile, and goes away with us.
    _claim: Option<UdpSocket>,
}

impl Port {
    pub fn pinned(number: u16) -> Result<Self, LaunchError> {
        is_free(number)
            .then(|| Self { number, _claim: claim(number) })
            .ok_or(LaunchError::PortBusy(number))
    }

    pub fn scan(attempts: Option<u64>) -> Result<Self, LaunchError> {
        let attempts = attempts.filter(|attempts| *attempts > 0).unwrap_or(DEFAULT_ATTEMPTS);
        let last = FIRST.saturating_add(u16::try_from(attempts - 1).unwrap_or(u16::MAX));
        let found = (FIRST..=last).find_map(|number| {
            Some(Self { number, _claim: Some(claim(number).filter(|_| is_free(number))?) })
        });
        found.ok_or(LaunchError::NoFreePort { first: FIRST, last })
    }
}

fn claim(number: u16) -> Option<UdpSocket> {
    UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()
}

/// `localhost` can mean either loopback address. A host with no IPv6 fails in another way.
fn is_free(number: u16) -> bool {
    let addresses: [IpAddr; 3] =
        [Ipv4Addr::UNSPECIFIED.into(), Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
    addresses.into_iter().all(|address| {
        !TcpListener::bind((address, number))
            .is_err_and(|error| error.kind() == ErrorKind::AddrInUse)
    })
}
