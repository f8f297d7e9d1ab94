//! Bindings made of plain functions.

use core::convert::Infallible;

use super::{Bindings, Need};
use crate::{Answer, LeafId};

/// One action or condition.
pub struct Leaf<C> {
    is_action: bool,
    action: fn(&mut C) -> Answer,
    condition: fn(&mut C) -> bool,
    halt: fn(&mut C),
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
}

impl<C> Clone for Leaf<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Leaf<C> {}

/// The leaves of a table, by [`LeafId`]. A reference to them is a [`Bindings`].
// One array for each kind of function, so that a call is a shift and a load.
#[repr(C)]
pub struct Leaves<C, const N: usize> {
    actions: [fn(&mut C) -> Answer; N],
    conditions: [fn(&mut C) -> bool; N],
    halts: [fn(&mut C); N],
    is_action: [bool; N],
}

impl<C, const N: usize> Leaves<C, N> {
    /// Each leaf's position is its id.
    pub const fn new(leaves: [Leaf<C>; N]) -> Self {
        let Leaf {
            is_action,
            action,
            condition,
            halt,
        } = Leaf::NONE;
        let mut all = Self {
            actions: [action; N],
            conditions: [condition; N],
            halts: [halt; N],
            is_action: [is_action; N],
        };
        let mut id = 0;
        while id < N {
            all.actions[id] = leaves[id].action;
            all.conditions[id] = leaves[id].condition;
            all.halts[id] = leaves[id].halt;
            all.is_action[id] = leaves[id].is_action;
            id += 1;
        }
        all
    }

    pub(super) const fn has(&self, need: Need) -> bool {
        match need {
            Need::Action(leaf) => leaf.index() < N && self.is_action[leaf.index()],
            Need::Condition(leaf) => leaf.index() < N && !self.is_action[leaf.index()],
            Need::Script(_) | Need::Control(_) => false,
        }
    }
}

// The interpreter tells the compiler that ids are below `LEAF_COUNT`, so these checks cost nothing.
impl<C, const N: usize> Bindings<C> for &Leaves<C, N> {
    type Control = Infallible;

    const LEAF_COUNT: usize = N;

    fn supplies(&self, need: Need) -> bool {
        self.has(need)
    }

    #[inline(always)]
    fn action(&mut self, leaf: LeafId, context: &mut C) -> Answer {
        match self.actions.get(leaf.index()) {
            Some(action) => action(context),
            None => Answer::Failure,
        }
    }

    #[inline(always)]
    fn halt(&mut self, leaf: LeafId, context: &mut C) {
        if let Some(halt) = self.halts.get(leaf.index()) {
            halt(context);
        }
    }

    #[inline(always)]
    fn condition(&mut self, leaf: LeafId, context: &mut C) -> bool {
        match self.conditions.get(leaf.index()) {
            Some(condition) => condition(context),
            None => false,
        }
    }
}
