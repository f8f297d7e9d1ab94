//! What the user writes: the actions and handlers of each state.

use heapless::vec::VecView;
use ticktree::{Instant, Status, Tree};

use crate::State;

/// The larger number goes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Priority(pub i32);

/// An event of a machine whose states are `S`. It may carry data.
#[allow(unused_variables)]
pub trait Event<S> {
    /// The event's priority in a state. Most events have the same one in all.
    #[inline(always)]
    fn priority(&self, state: S) -> Priority {
        Priority(0)
    }

    /// The target of the transition that this very state declares for the event, as a JSON chart
    /// does. A chart in Rust can answer [`Response::Transition`] instead.
    #[inline(always)]
    fn target(&self, state: S) -> Option<S> {
        None
    }
}

/// A handler's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Response<S> {
    /// The event goes no further.
    Handled,
    /// The parent gets the event.
    Unhandled,
    /// The machine should go to this state.
    Transition(S),
}

/// The behaviour of every state of one machine. The implementing type holds the states' trees.
///
/// Each method is a `match` on the state, and does nothing by default.
#[allow(unused_variables)]
pub trait Chart: Sized {
    /// The states.
    type State: State;
    /// The events.
    type Event: Event<Self::State>;
    /// What the machine shares with its trees.
    type Context;

    /// Runs when a state is entered, after its parent's entry.
    #[inline(always)]
    fn enter(&mut self, state: Self::State, scope: &mut Scope<Self>) {}

    /// Runs once a cycle for each active state, after its parent's update. It may ask for a transition.
    #[inline(always)]
    fn update(&mut self, state: Self::State, scope: &mut Scope<Self>) -> Option<Self::State> {
        None
    }

    /// Runs when a state is left, before its parent's exit and after its tree's reset.
    #[inline(always)]
    fn exit(&mut self, state: Self::State, scope: &mut Scope<Self>) {}

    /// Offers an event to a state. It is called for events with a declared transition too.
    #[inline(always)]
    fn handle(
        &mut self,
        state: Self::State,
        event: &Self::Event,
        scope: &mut Scope<Self>,
    ) -> Response<Self::State> {
        Response::Unhandled
    }

    /// The guard of a declared transition. If it refuses, the handler's answer stands.
    #[inline(always)]
    fn allows(&self, state: Self::State, event: &Self::Event, context: &Self::Context) -> bool {
        true
    }

    /// The tree that a state owns. It is ticked after the state's update, and reset when it exits.
    #[inline(always)]
    fn tree(&mut self, state: Self::State) -> Option<&mut dyn Tree<Self::Context>> {
        None
    }

    /// Runs when a state's tree answers anything but Running. It may ask for a transition.
    #[inline(always)]
    fn tree_finished(
        &mut self,
        state: Self::State,
        status: Status,
        scope: &mut Scope<Self>,
    ) -> Option<Self::State> {
        None
    }
}

/// An event and the state that raised it.
#[derive(Debug)]
pub(crate) struct RaisedEvent<C: Chart> {
    pub(crate) event: C::Event,
    pub(crate) by: C::State,
}

/// What an action or a handler can reach.
pub struct Scope<'a, C: Chart> {
    /// The user's context.
    pub context: &'a mut C::Context,
    /// The time of this cycle.
    pub now: Instant,
    pub(crate) state: C::State,
    pub(crate) raised: &'a mut VecView<RaisedEvent<C>, u8>,
}

impl<C: Chart> Scope<'_, C> {
    /// Leaves an event for the other states: the one that raises it is never offered it.
    ///
    /// # Errors
    /// Hands the event back if the queue is full.
    pub fn raise(&mut self, event: C::Event) -> Result<(), C::Event> {
        let by = self.state;
        self.raised
            .push(RaisedEvent { event, by })
            .map_err(|raised| raised.event)
    }

    #[inline(always)]
    pub(crate) fn of(&mut self, state: C::State) -> &mut Self {
        self.state = state;
        self
    }
}

impl<C: Chart> core::fmt::Debug for Scope<'_, C> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}
