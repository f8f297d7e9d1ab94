//! Talking to a board, whichever machine is behind it.

mod client;
mod crash;
mod firmware;
mod host;
mod session;
#[cfg(test)]
mod tests;
mod trouble;

pub use client::Client;
pub use crash::Crash;
pub use firmware::Firmware;
pub use session::{Session, Setback};
pub use trouble::Trouble;
