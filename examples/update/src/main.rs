//! A valve whose tree is a table. `tickbench hil` flashes it once, and a scenario then sends another.
#![cfg_attr(target_os = "none", no_std, no_main)]

use tickbench_agent::{Subject, tree};
use ticktree::Answer;

include!(concat!(env!("OUT_DIR"), "/valve.rs"));

#[derive(Default)]
pub struct Pipe {
    is_wet: bool,
    percent: u8,
}

impl ValveLeaves for Pipe {
    fn leak(&mut self) -> bool {
        self.is_wet
    }

    fn close(&mut self) -> Answer {
        self.open(0)
    }

    fn open(&mut self, percent: u8) -> Answer {
        self.percent = percent;
        Answer::Success
    }
}

tickbench_agent::context!(Pipe { is_wet, percent });

tickbench_agent::traced! {
    struct Traced(Pipe): ValveLeaves {
        condition "Leak" => leak();
        action "Close" => close(), halt_close;
        action "Open" => open(percent: u8), halt_open;
    }
}

const SUBJECTS: &[&dyn Subject] = &[
    &tree("valve", "table", || (ValveTable::start(), Pipe::default())),
    &tree("valve", "table", || {
        (ValveTable::start(), Traced(Pipe::default()))
    }),
];

tickbench_images::main!(SUBJECTS);
