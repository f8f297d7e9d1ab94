//! The helpers that rules make ops with. Each leaves out an op that could do nothing.
//!
//! Many take an `Option` of a slot. A rule that finds that it needs no counter passes `None`, and
//! is otherwise written as if it had one.

use super::Lowering;
use crate::op::PointUse;
use crate::{
    AssignOperator, Label, Op, ResumePoint, RoutineKind, ScriptId, SlotLifetime, SlotOperand,
    StateSlot, Status,
};

/// A case list in the making, from its last case to its first.
#[derive(Default)]
pub(crate) struct CaseList {
    pub first: Label,
    pub count: u16,
}

impl Lowering<'_> {
    pub fn emit(&mut self, op: Op) -> Label {
        let point_use = match op {
            Op::Action { .. } | Op::Condition { .. } | Op::At { .. } => PointUse::None,
            Op::Poll { .. } | Op::Gathered { .. } | Op::RestorePoint { .. } => PointUse::None,
            Op::Passed { .. } => PointUse::HaltsPassed,
            Op::Assign {
                value: SlotOperand::Point,
                ..
            } => PointUse::Reads,
            _ if op.labels().any(|next| next.point_use != PointUse::None) => PointUse::Reads,
            _ => PointUse::None,
        };
        Label {
            index: self.sink.push(op),
            point_use,
        }
    }

    /// A slot that never holds more than `max`.
    pub fn slot(&mut self, max: u32, lifetime: SlotLifetime) -> StateSlot {
        let narrow = u16::try_from(max).ok();
        self.cells += u32::from(narrow.is_none()) & self.cells;
        // `lower` refuses a tree whose cells wrap.
        let slot = StateSlot {
            cell: self.cells as u16,
            wide: narrow.is_none(),
        };
        self.cells += 1 + u32::from(slot.wide);
        self.sink.slot(slot, narrow.unwrap_or(u16::MAX), lifetime);
        slot
    }

    pub fn wide_slot(&mut self, lifetime: SlotLifetime) -> StateSlot {
        self.slot(u32::MAX, lifetime)
    }

    pub fn assign(
        &mut self,
        slot: StateSlot,
        change: AssignOperator,
        value: SlotOperand,
        next: Label,
    ) -> Label {
        self.emit(Op::Assign {
            slot,
            change,
            value,
            next,
        })
    }

    /// Stores a number, unless the slot was not needed.
    pub fn set(
        &mut self,
        slot: impl Into<Option<StateSlot>>,
        value: impl Into<i32>,
        next: Label,
    ) -> Label {
        let value = SlotOperand::Const(value.into());
        slot.into().map_or(next, |slot| {
            self.assign(slot, AssignOperator::Set, value, next)
        })
    }

    pub fn count_one(&mut self, slot: impl Into<Option<StateSlot>>, next: Label) -> Label {
        slot.into().map_or(next, |slot| {
            self.assign(slot, AssignOperator::Add, SlotOperand::Const(1), next)
        })
    }

    pub fn at_least(
        &mut self,
        slot: StateSlot,
        value: impl Into<SlotOperand>,
        yes: Label,
        no: Label,
    ) -> Label {
        match value.into() {
            _ if yes == no => yes,
            SlotOperand::Const(value) if value <= 0 && !slot.wide => yes,
            value => self.emit(Op::AtLeast {
                slot,
                value,
                yes,
                no,
            }),
        }
    }

    /// Tests a flag. One that needs no slot is always set.
    pub fn if_set(&mut self, flag: impl Into<Option<StateSlot>>, yes: Label, no: Label) -> Label {
        flag.into()
            .map_or(yes, |flag| self.at_least(flag, 1, yes, no))
    }

    pub fn between(
        &mut self,
        slot: StateSlot,
        (low, high): (u16, u16),
        yes: Label,
        no: Label,
    ) -> Label {
        if low > high || yes == no {
            return no;
        }
        self.emit(Op::Between {
            slot,
            low,
            high,
            yes,
            no,
        })
    }

    /// Makes a routine for [`Self::call`]. `body` gets the label that ends it, and returns its start.
    pub fn routine(&mut self, body: impl FnOnce(&mut Self, Label) -> Label) -> Label {
        self.routine_with_no_answer(RoutineKind::Called, body)
    }

    pub fn routine_with_no_answer(
        &mut self,
        kind: RoutineKind,
        body: impl FnOnce(&mut Self, Label) -> Label,
    ) -> Label {
        self.sink.begin_routine(kind);
        let end = self.emit(Op::Return {
            status: Status::Idle,
        });
        let start = body(self, end);
        let routine = self.end_routine(start);
        match start == end && kind == RoutineKind::Called {
            true => Label::UNSET,
            false => routine,
        }
    }

    pub fn end_routine(&mut self, start: Label) -> Label {
        let index = self.sink.end_routine(start.index);
        Label {
            index,
            ..Label::UNSET
        }
    }

    pub fn call(&mut self, routine: Label, next: Label) -> Label {
        if routine == Label::UNSET {
            return next;
        }
        self.emit(Op::Call { routine, next })
    }

    /// Puts `point` in the point register, if what follows reads it.
    pub fn at(&mut self, point: ResumePoint, next: Label) -> Label {
        match next.point_use {
            PointUse::None => next,
            _ => self.emit(Op::At { point, next }),
        }
    }

    pub fn test(&mut self, script: ScriptId, yes: Label, no: Label, fault: Label) -> Label {
        self.emit(Op::Script {
            script,
            into: None,
            yes,
            no,
            fault,
        })
    }

    /// Runs a script for its effects alone.
    pub fn run(&mut self, script: Option<ScriptId>, next: Label) -> Label {
        script.map_or(next, |script| self.test(script, next, next, next))
    }

    /// Keeps a script's value in a wide slot.
    pub fn read(&mut self, script: ScriptId, into: StateSlot, next: Label, fault: Label) -> Label {
        self.emit(Op::Script {
            script,
            into: Some(into),
            yes: next,
            no: next,
            fault,
        })
    }

    /// Asks for another tick at once.
    pub fn wake_now(&mut self, next: Label) -> Label {
        self.set(self.wake, 0, next)
    }

    /// Makes a loop: `body` gets the label that starts it again, and returns its start.
    /// [`Op::Again`] explains `most_rounds`.
    pub fn looping(
        &mut self,
        most_rounds: Option<u32>,
        body: impl FnOnce(&mut Self, Label) -> Label,
    ) -> Label {
        let again = self.emit(Op::Again {
            to: Label::UNSET,
            most_rounds,
        });
        let start = body(self, again);
        self.sink.close_loop(again.index, start.index);
        start
    }

    /// Puts a case in front of a list. No other op may be made until the list is whole.
    pub fn add_case(&mut self, cases: &mut CaseList, to: Label) {
        let case = self.emit(Op::Jump { to });
        cases.first = Label {
            index: case.index,
            point_use: case.point_use.max(cases.first.point_use),
        };
        cases.count += 1;
    }

    /// Takes case `slot - first`, if there is one.
    pub fn dispatch(
        &mut self,
        slot: StateSlot,
        first: u16,
        cases: CaseList,
        otherwise: Label,
    ) -> Label {
        if cases.count == 0 {
            return otherwise;
        }
        self.emit(Op::Dispatch {
            slot,
            first,
            count: cases.count,
            cases: cases.first,
            otherwise,
        })
    }
}

impl From<i32> for SlotOperand {
    fn from(value: i32) -> Self {
        Self::Const(value)
    }
}

impl From<u16> for SlotOperand {
    fn from(value: u16) -> Self {
        Self::Const(value.into())
    }
}

impl From<StateSlot> for SlotOperand {
    fn from(slot: StateSlot) -> Self {
        Self::Slot(slot)
    }
}
