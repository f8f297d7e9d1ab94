//! Bindings made of plain functions.

use core::convert::Infallible;

use super::{Bindings, Need};
use crate::{Answer, DescriptionId, LeafId};

/// One action or condition. A slice of them, by [`LeafId`], is a [`Bindings`].
// Every function is valid whatever the kind, so a call needs no test.
#[derive(Debug)]
#[repr(C)]
pub struct Leaf<C> {
    action: fn(&mut C) -> Answer,
    condition: fn(&mut C) -> bool,
    halt: fn(&mut C),
    is_action: bool,
}

impl<C> Leaf<C> {
    const NONE: Self = Self {
        is_action: false,
        action: |_| Answer::Failure,
        condition: |_| false,
        halt: |_| {},
    };

    /// An action that has nothing to do when it is halted.
    pub const fn action(action: fn(&mut C) -> Answer) -> Self {
        Self {
            is_action: true,
            action,
            ..Self::NONE
        }
    }

    /// An action, and what stops it.
    pub const fn haltable(action: fn(&mut C) -> Answer, halt: fn(&mut C)) -> Self {
        Self {
            halt,
            ..Self::action(action)
        }
    }

    /// A condition.
    pub const fn condition(condition: fn(&mut C) -> bool) -> Self {
        Self {
            condition,
            ..Self::NONE
        }
    }

    pub(super) const fn any_is(leaves: &[Self], need: Need) -> bool {
        match need {
            Need::Action(leaf) => leaf.index() < leaves.len() && leaves[leaf.index()].is_action,
            Need::Condition(leaf) => leaf.index() < leaves.len() && !leaves[leaf.index()].is_action,
            Need::Script(_) | Need::Control(_) | Need::Scripts(_) => false,
        }
    }
}

impl<C> Clone for Leaf<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Leaf<C> {}

impl<C> Bindings<C> for &[Leaf<C>] {
    type Control = Infallible;

    fn supplies(&self, need: Need) -> bool {
        Leaf::any_is(self, need)
    }

    #[inline(always)]
    fn action(&mut self, leaf: LeafId, context: &mut C) -> Answer {
        match self.get(leaf.index()) {
            Some(leaf) => (leaf.action)(context),
            None => Answer::Failure,
        }
    }

    #[inline(always)]
    fn halt(&mut self, leaf: LeafId, context: &mut C) {
        if let Some(leaf) = self.get(leaf.index()) {
            (leaf.halt)(context);
        }
    }

    #[inline(always)]
    fn condition(&mut self, leaf: LeafId, context: &mut C) -> bool {
        match self.get(leaf.index()) {
            Some(leaf) => (leaf.condition)(context),
            None => false,
        }
    }
}

/// A fixed number of leaves, by [`LeafId`]. A reference to them is the fastest [`Bindings`].
// With the leaves first, a call needs no offset.
#[derive(Debug)]
#[repr(C)]
pub struct Leaves<C, const N: usize> {
    pub(super) by_id: [Leaf<C>; N],
    description: Option<fn() -> DescriptionId>,
}

impl<C, const N: usize> Leaves<C, N> {
    /// Each leaf's position is its id.
    pub const fn new(leaves: [Leaf<C>; N]) -> Self {
        Self {
            by_id: leaves,
            description: None,
        }
    }

    #[doc(hidden)]
    pub const fn described_by(mut self, description: fn() -> DescriptionId) -> Self {
        self.description = Some(description);
        self
    }
}

// The interpreter tells the compiler that ids are below `LEAF_COUNT`, so no bound is checked.
impl<C, const N: usize> Bindings<C> for &Leaves<C, N> {
    type Control = Infallible;

    const LEAF_COUNT: usize = N;

    fn supplies(&self, need: Need) -> bool {
        Leaf::any_is(&self.by_id, need)
    }

    #[inline(always)]
    fn action(&mut self, leaf: LeafId, context: &mut C) -> Answer {
        (&self.by_id as &[_]).action(leaf, context)
    }

    #[inline(always)]
    fn halt(&mut self, leaf: LeafId, context: &mut C) {
        (&self.by_id as &[_]).halt(leaf, context);
    }

    #[inline(always)]
    fn condition(&mut self, leaf: LeafId, context: &mut C) -> bool {
        (&self.by_id as &[_]).condition(leaf, context)
    }

    fn description(&self) -> Option<DescriptionId> {
        self.description.map(|id| id())
    }
}
