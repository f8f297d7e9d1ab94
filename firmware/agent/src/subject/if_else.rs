//! The hand-written code that a tree replaces, as a subject.

use ticktree::script::{Blackboard, EntryId, Fault, Incident, Value};
use ticktree::{Inspect, Instant, Millis, NodeId, Status, Tree};

/// Plain code that does what a tree does.
///
/// Register it as `tree(NAME, "if-else", || (Plain(code), context))`. The harness checks that it
/// makes the same calls as the tree of that name, and measures both.
pub trait IfElse<C>: Default {
    /// Does what a tick of the tree does.
    fn tick(&mut self, context: &mut C, now: Instant) -> Status;

    /// Halts whatever is running.
    fn halt(&mut self, context: &mut C);
}

/// An [`IfElse`] as a tree with no nodes. It adds no code and no state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plain<T>(pub T);

impl<C, T: IfElse<C>> Tree<C> for Plain<T> {
    #[inline(always)]
    fn tick(&mut self, context: &mut C, now: Instant) -> Status {
        self.0.tick(context, now)
    }

    #[inline(always)]
    fn halt(&mut self, context: &mut C, _: Instant) {
        self.0.halt(context);
    }

    fn reset(&mut self, context: &mut C, _: Instant) {
        self.0.halt(context);
        self.0 = T::default();
    }
}

/// It remembers no status. The agent reports what each tick returns.
impl<T> Inspect for Plain<T> {
    fn status(&self) -> Status {
        Status::Idle
    }

    fn wake_after(&self) -> Option<Millis> {
        None
    }

    fn node_count(&self) -> u16 {
        0
    }

    fn is_running(&self, _: NodeId) -> bool {
        false
    }
}

/// So that code with entries of its own can be given its tree's inputs.
impl<T: Blackboard> Blackboard for Plain<T> {
    fn get(&self, entry: EntryId) -> Option<Value<'_>> {
        self.0.get(entry)
    }

    fn set(&mut self, entry: EntryId, value: Value<'_>) -> Result<(), Fault> {
        self.0.set(entry, value)
    }

    fn take_fault(&mut self) -> Option<Incident> {
        self.0.take_fault()
    }
}
