//! The register accesses with which firmware starts a board.

use serde::Deserialize;

/// One 32-bit register access of a board's start-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum SetupStep {
    /// Stores a value.
    Write {
        /// The register.
        #[serde(rename = "write")]
        address: u32,
        /// What to store.
        value: u32,
    },
    /// Reads a register, clears bits, sets bits and stores it.
    Modify {
        /// The register.
        #[serde(rename = "modify")]
        address: u32,
        /// The bits to clear.
        clear: u32,
        /// The bits to set afterwards.
        set: u32,
    },
    /// Spins until `register & mask == value`.
    Wait {
        /// The register.
        #[serde(rename = "wait")]
        address: u32,
        /// The bits that matter.
        mask: u32,
        /// What they must read.
        value: u32,
    },
}
