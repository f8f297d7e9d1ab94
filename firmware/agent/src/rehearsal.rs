//! Finds out what the tracing of leaves costs, so that a profile can leave it out.

use tickbench_wire::{Answer, Selected};
use ticktree::Instant;

use crate::counter::ErasedCall;
use crate::selected::SelectedSubject;
use crate::{StandIns, trace};

/// A tick that does nothing but call two leaves that do nothing.
pub struct Rehearsal {
    pub stand_ins: bool,
}

impl SelectedSubject for Rehearsal {
    fn selected(&mut self) -> Selected {
        Selected::default()
    }

    fn tick(&mut self, _: Instant) -> Option<ErasedCall<'_>> {
        // No tree has this many leaves, so no script moves on.
        const NO_LEAF: u16 = u16::MAX;
        extern "C" fn stand_ins() {
            StandIns.action(NO_LEAF);
            StandIns.action(NO_LEAF);
        }
        extern "C" fn own_leaves() {
            trace::action(NO_LEAF, || Answer::Success);
            trace::action(NO_LEAF, || Answer::Success);
        }
        Some(ErasedCall::bare(if self.stand_ins {
            stand_ins
        } else {
            own_leaves
        }))
    }
}
