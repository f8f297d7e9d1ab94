//! How slots, values and calls are spelt in generated code.

use ticktree_core::{Answer, Slot, Value};

use crate::state::{State, Variable};
use crate::{Glue, Graph};

/// Spells the uses of one tree's slots.
pub(crate) struct Slots<'a> {
    pub graph: &'a Graph,
    pub state: &'a State,
}

impl Slots<'_> {
    fn variable(&self, slot: Slot) -> Variable {
        self.state
            .variable(slot.cell)
            .expect("a slot that is read has a variable")
    }

    /// A slot as an `i32`, which all arithmetic is done in.
    pub fn read(&self, slot: Slot) -> String {
        format!("({} as i32)", self.variable(slot).place())
    }

    pub fn write(&self, slot: Slot, value: &str) -> String {
        let variable = self.state.variable(slot.cell);
        variable.map_or(String::new(), |variable| {
            format!("{} = ({value}) as {};", variable.place(), variable.ty())
        })
    }

    pub fn value(&self, value: Value) -> String {
        match value {
            Value::Const(value) => format!("{value}i32"),
            Value::Slot(slot) => self.read(slot),
            Value::Now => "(now.0 as i32)".into(),
            Value::Point => "point".into(),
        }
    }

    pub fn time_left(&self, deadline: Slot) -> String {
        format!(
            "::ticktree::support::time_left({}, now)",
            self.read(deadline)
        )
    }

    pub fn wake_within(&self, time: &str) -> String {
        let wake = self
            .graph
            .outline
            .wake
            .expect("a tree that asks for ticks has a wake slot");
        format!(
            "if {time} < {} {{ {} }}",
            self.read(wake),
            self.write(wake, time)
        )
    }
}

impl Glue {
    /// A statement that calls a method of `Control` that takes no argument.
    pub(crate) fn control_call(&self, method: &str, control: usize) -> String {
        format!(
            "::ticktree::Control::<{}>::{method}(&mut {});",
            self.context, self.controls[control]
        )
    }
}

/// An expression that runs a routine.
pub(crate) fn call(start: u32) -> String {
    format!("self.routine_{start}(context, now)")
}

pub(crate) fn call_halt_and_finish(graph: &Graph, cursor: &str) -> String {
    let time = if graph.outline.wake.is_some() {
        ", now"
    } else {
        ""
    };
    format!("self.halt_and_finish(context, {cursor}{time})")
}

pub(crate) fn answer(answer: Answer) -> String {
    format!("::ticktree::Answer::{answer:?}")
}
