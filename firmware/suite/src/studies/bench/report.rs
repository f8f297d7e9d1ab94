//! The named values that follow each command.

use heapless::String;
use tickbench_agent::wire::Counter;
use tickbench_agent::{Output, Value};
use ticktree_hsm::State;

pub struct Report<'r, 'o, 'a>(&'r mut Output<'o, 'a>);

impl<'r, 'o, 'a> Report<'r, 'o, 'a> {
    pub fn new(output: &'r mut Output<'o, 'a>) -> Self {
        Self(output)
    }

    pub fn number(&mut self, name: &str, value: u32) {
        self.0.value(name, Value::Int(value.into()));
    }

    pub fn flag(&mut self, name: &str, value: bool) {
        self.0.value(name, Value::Bool(value));
    }

    pub fn text(&mut self, name: &str, value: &str) {
        self.0.value(name, Value::Text(value));
    }

    /// Names with a slash between them. What does not fit is left out, and so fails its check.
    pub fn names(&mut self, name: &str, names: impl Iterator<Item = &'static str>) {
        let mut text = String::<96>::new();
        for name in names {
            let separator = if text.is_empty() { "" } else { "/" };
            let _ = text.push_str(separator).and_then(|()| text.push_str(name));
        }
        self.text(name, &text);
    }

    pub fn state(&mut self, state: impl State) {
        self.names("state", state.path().iter().map(|state| state.name()));
    }

    /// What one call costs, in the board's own unit.
    pub fn cost<S>(&mut self, name: &str, state: &mut S, call: impl Fn(&mut S)) {
        match self.0.count(call, state) {
            Some(_) if self.0.counter() == Some(Counter::HostClock) => {
                let reason = "one call is too short for the host's clock: use `cargo xtask bench`";
                self.0.unavailable(name, reason);
            }
            Some(cost) => self.number(name, cost),
            None => self.0.unavailable(name, "this board has no counter"),
        }
    }

    fn cycles(&mut self, name: &str, value: u32) {
        match self.0.counter() {
            Some(Counter::Dwt | Counter::SysTick) => self.number(name, value),
            _ => self.0.unavailable(name, "this board does not count cycles"),
        }
    }
}

/// What one run counted.
#[derive(Default)]
pub(super) struct RunTotals {
    pub ticks: u32,
    /// Events that a full queue handed back to the interrupt.
    pub refused: u32,
    pub awake_cycles: u32,
    /// The longest time from an interrupt's entry to the leaf that reacts to it.
    pub latency: Option<Latency>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Latency {
    pub ms: u32,
    pub cycles: u32,
}

impl RunTotals {
    pub fn report(&self, report: &mut Report) {
        report.number("ticks", self.ticks);
        report.number("refused", self.refused);
        report.cycles("awake_cycles", self.awake_cycles);
        if let Some(Latency { ms, cycles }) = self.latency {
            report.number("latency_ms", ms);
            report.cycles("latency_cycles", cycles);
        }
    }
}
