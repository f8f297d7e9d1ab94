//! Talks to a board, whichever machine is behind it.
//!
//! There are three layers. A `Connection` of the rig moves bytes. A [`Client`] turns those into
//! requests and replies, with a deadline on every wait. A [`BoardSession`] owns the client, flashes
//! the right image, and starts again when the rig fails. Other modules get a client only through
//! [`BoardSession::attempt`].

mod client;
mod crash;
mod error;
mod firmware;
mod host;
mod session;
#[cfg(test)]
mod tests;

pub use client::Client;
pub use crash::Crash;
pub use error::{AttemptError, ItemError};
pub use firmware::BoardFirmware;
pub use session::BoardSession;
