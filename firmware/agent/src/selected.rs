//! A subject that has been built, with its type erased, so that one copy of the agent serves all.

use crate::leaves::Tape;
use tickbench_wire::{LeafSource, Refusal, Selected, Status, Value};
use ticktree::script::Blackboard;
use ticktree::{DescriptionId, Instant, NodeId};

use crate::Output;
use crate::counter::ErasedCall;

/// The defaults suit a subject that is no tree.
pub trait SelectedSubject {
    fn selected(&mut self) -> Selected;

    /// The function that is counted.
    fn tick(&mut self, _now: Instant) -> Option<ErasedCall<'_>> {
        None
    }

    fn halt(&mut self, _now: Instant) -> Option<ErasedCall<'_>> {
        None
    }

    fn reset(&mut self, _now: Instant) -> Option<ErasedCall<'_>> {
        None
    }

    fn leaves(&self) -> LeafSource {
        LeafSource::Own
    }

    fn status(&self) -> Status {
        Status::Idle
    }

    fn active_nodes(&self, _each: &mut dyn FnMut(NodeId)) {}

    fn description(&self) -> Option<DescriptionId> {
        None
    }

    /// The names of its leaves and of its nodes.
    fn names(&self) -> [&'static [&'static str]; 2] {
        [&[], &[]]
    }

    fn set(&mut self, _name: &str, _value: Value<&str>) -> Result<(), Refusal> {
        Err(Refusal::Unknown)
    }

    fn values(&self, _each: &mut dyn FnMut(&str, Value<&str>)) {}

    fn blackboard(&mut self) -> Option<&mut dyn Blackboard> {
        None
    }

    fn tape(&mut self) -> Option<&mut Tape> {
        None
    }

    fn command(
        &mut self,
        _name: &str,
        _text: &str,
        _numbers: &[i32],
        _output: &mut Output<'_, '_>,
    ) -> Result<(), &'static str> {
        Err("this subject takes no commands")
    }
}
