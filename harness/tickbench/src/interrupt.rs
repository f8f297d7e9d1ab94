//! Ctrl-C: the run stops at its next wait, so that it can save what it has and clean up.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Exit, output};

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Catches Ctrl-C and termination signals from now on. A second one ends the process at once.
pub fn watch() {
    let handler = || {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            std::process::exit(Exit::Interrupted.exit_code().into());
        }
    };
    if let Err(error) = ctrlc::set_handler(handler) {
        output::note(format_args!(
            "Ctrl-C will not save partial results: {error}"
        ));
    }
}

/// Whether the user has asked to stop.
pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
