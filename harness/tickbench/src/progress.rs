//! What the run is doing, on standard error.

use std::fmt::Display;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::output;

/// A line that is redrawn on a terminal. A log gets only the notes.
#[derive(Clone)]
pub struct RunProgress {
    bar: ProgressBar,
    prints_notes: bool,
}

impl RunProgress {
    /// Progress through `total` pieces of work.
    pub fn new(total: usize) -> Self {
        let style = ProgressStyle::with_template("{spinner} {pos}/{len} {elapsed} {wide_msg}");
        let bar = ProgressBar::new(total as u64).with_style(style.expect("the template is valid"));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self {
            bar,
            prints_notes: true,
        }
    }

    /// One that shows nothing, not even notes.
    pub fn hidden() -> Self {
        Self {
            bar: ProgressBar::hidden(),
            prints_notes: false,
        }
    }

    /// Says what is being done now.
    pub fn doing(&self, what: impl Display) {
        self.bar
            .set_message(what.to_string().replace(char::is_control, " "));
    }

    /// Counts one piece of work as done.
    pub fn advance(&self) {
        self.bar.inc(1);
    }

    /// Prints a line that stays.
    pub fn note(&self, line: impl Display) {
        if self.prints_notes {
            self.bar.suspend(|| output::note(line));
        }
    }

    /// Runs something that prints for itself.
    pub fn make_way<T>(&self, work: impl FnOnce() -> T) -> T {
        self.bar.suspend(work)
    }

    /// Takes the line away.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
