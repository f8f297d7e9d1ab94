//! Turns ops into instructions, one for one.
//!
//! That is all that a chip can do with no heap, and [`build`] does it as the ops are made. On a PC,
//! `ticktree-codegen` first looks for runs of ops that one instruction can do, and leaves the rest
//! to [`translate`].

use super::{Assembler, InstructionSink, Opcode, Table, TablePlan, Word};
use crate::{
    AssignOperator, BuildError, Builder, GraphSummary, Label, NO_WAKE, NodeId, Op, OpSink,
    RoutineKind, RunningRange, SlotLifetime, SlotOperand, StateSlot, Status, lower,
};

/// The largest number that a `Number` field holds.
const MOST_NUMBER: i32 = (1 << 24) - 1;

/// Checks the tree in a builder, and writes it as a table at the start of `words`.
pub fn build<'words>(
    builder: &mut Builder,
    words: &'words mut [Word],
) -> Result<Table<'words>, BuildError> {
    // Return addresses lie behind the slots, so the slots are counted first.
    let mut survey = Survey::default();
    let summary = lower(builder, &mut survey)?;
    let plan = survey.plan.with(builder.node_count(), &summary);
    let mut stream = Stream {
        assembler: Assembler::new(bytemuck::must_cast_slice_mut(words), plan),
        wake: summary.wake,
        kind: RoutineKind::Called,
        gathered: None,
    };
    let halt = lower(builder, &mut stream)?.halt;
    stream.assembler.finish(halt.index, &[])
}

impl TablePlan {
    /// Notes a node's range.
    pub fn include(&mut self, range: RunningRange) {
        self.has_wide_ranges |= range.cell.max(range.high).max(range.low) > u8::MAX.into();
    }

    /// The plan for the slots of a graph.
    pub fn with(self, nodes: u16, summary: &GraphSummary) -> Self {
        Self {
            nodes,
            data_words: usize::from(summary.cells).div_ceil(2),
            wake: summary.wake,
            ..self
        }
    }
}

#[derive(Default)]
struct Survey {
    ops: u32,
    plan: TablePlan,
}

impl OpSink for Survey {
    fn push(&mut self, op: Op) -> u32 {
        self.plan.has_loops |= matches!(op, Op::Again { .. });
        self.ops += 1;
        self.ops
    }

    fn close_loop(&mut self, _: u32, _: u32) {}

    fn slot(&mut self, _: StateSlot, _: u16, _: SlotLifetime) {}

    fn running_range(&mut self, _: NodeId, range: RunningRange) {
        self.plan.include(range);
    }
}

struct Stream<'bytes> {
    assembler: Assembler<'bytes>,
    wake: Option<StateSlot>,
    kind: RoutineKind,
    /// The successors of the last op, if that was a `Gathered`.
    gathered: Option<[u32; 3]>,
}

/// Gives an instruction the cases that the assembler holds.
struct HeldCases<'a, 'bytes>(&'a mut Assembler<'bytes>);

impl InstructionSink for HeldCases<'_, '_> {
    fn add_with(&mut self, opcode: Opcode, fields: &[u32], _: &dyn Fn(usize) -> u32) -> u32 {
        self.0.add_with_held_cases(opcode, fields)
    }
}

impl OpSink for Stream<'_> {
    fn push(&mut self, op: Op) -> u32 {
        let (out, is_called) = (&mut self.assembler, self.kind == RoutineKind::Called);
        let end = |out: &mut Assembler, status: Status| match is_called {
            true => out.add(Opcode::Return, &[]),
            false => out.add(Opcode::Finish, &[status as u32]),
        };
        match op {
            Op::Return { status } => end(out, status),
            Op::Again { most_rounds, .. } => {
                let spent = end(out, Status::Failure);
                let again = out.add(Opcode::Again, &[spent]);
                out.allow_rounds(most_rounds);
                again
            }
            Op::Gathered {
                success,
                failure,
                running,
            } => {
                self.gathered = Some([success.index, failure.index, running.index]);
                success.index
            }
            Op::Poll {
                leaf,
                cursor,
                first,
                next,
            } => {
                let [success, failure, running] = self.gathered.take().unwrap_or([next.index; 3]);
                let keep = if first { 0 } else { u8::MAX.into() };
                let item = [leaf.0, cursor.cell];
                out.add_with(Opcode::Poll, &[success, failure, running, keep, 1], &|it| {
                    item[it].into()
                })
            }
            Op::Jump { to } => out.hold_case(to.index),
            Op::Dispatch { .. } | Op::Control { .. } => {
                translate(op, &mut HeldCases(out), self.wake, &|_| 0)
            }
            _ => translate(op, out, self.wake, &|_| 0),
        }
    }

    fn close_loop(&mut self, again: u32, target: u32) {
        self.assembler.close_loop(again, target);
    }

    fn begin_routine(&mut self, kind: RoutineKind) {
        self.kind = kind;
        self.assembler.begin_routine(kind);
    }

    fn end_routine(&mut self, start: u32) -> u32 {
        self.assembler.end_routine(start)
    }

    fn slot(&mut self, _: StateSlot, _: u16, _: SlotLifetime) {}

    fn running_range(&mut self, node: NodeId, range: RunningRange) {
        self.assembler.set_range(node, range);
    }
}

/// Adds the instructions of an op whose labels are already the sink's numbers, and returns the
/// first. `case` gives the targets of its case list.
///
/// # Panics
///
/// For the ops that depend on those around them: `Return`, `Again`, `Poll` and `Gathered`.
pub fn translate(
    op: Op,
    out: &mut dyn InstructionSink,
    wake: Option<StateSlot>,
    case: &dyn Fn(usize) -> u32,
) -> u32 {
    let is_short = |numbers: [u16; 2]| numbers.iter().all(|&it| it <= u8::MAX.into());
    match op {
        Op::Action {
            leaf,
            point,
            success,
            failure,
            running,
        } => {
            let [success, failure, running] = [success.index, failure.index, running.index];
            match is_short([leaf.0, point]) {
                true => out.add(
                    Opcode::Action,
                    &[success, failure, leaf.0.into(), point.into(), running],
                ),
                false => out.add(
                    Opcode::LongAction,
                    &[success, failure, leaf.0.into(), running, point.into()],
                ),
            }
        }
        Op::Condition {
            leaf,
            point,
            yes,
            no,
        } => {
            let opcode = if is_short([leaf.0, point]) {
                Opcode::Condition
            } else {
                Opcode::LongCondition
            };
            out.add(opcode, &[no.index, yes.index, leaf.0.into(), point.into()])
        }
        Op::Halt { leaf, next } => out.add(Opcode::Halt, &[next.index, leaf.0.into()]),
        Op::Script {
            script,
            into,
            yes,
            no,
            fault,
        } => {
            let fields = [
                no.index,
                yes.index,
                fault.index,
                script.0.into(),
                into.is_some().into(),
            ];
            out.add_with(Opcode::Script, &fields, &|_| into.map_or(0, word))
        }
        Op::At { point, next } => out.add(Opcode::At, &[next.index, point.into()]),
        Op::SavePoint { slot, next } => {
            out.add(Opcode::StorePoint, &[next.index, slot.cell.into()])
        }
        Op::RestorePoint { slot, next } => {
            out.add(Opcode::LoadPoint, &[next.index, slot.cell.into()])
        }
        Op::Assign {
            slot,
            change,
            value,
            next,
        } => assign(slot, change, value, next.index, out),
        Op::Clear { first, count, next } => out.add(
            Opcode::Clear,
            &[next.index, first.cell.into(), count.into()],
        ),
        Op::AtLeast {
            slot,
            value,
            yes,
            no,
        } => at_least(slot, value, yes, no, out),
        Op::Between {
            slot,
            low,
            high,
            yes,
            no,
        } => out.add(
            Opcode::Between,
            &[
                no.index,
                yes.index,
                slot.cell.into(),
                low.into(),
                (high - low).into(),
            ],
        ),
        Op::Passed {
            cursor,
            high,
            yes,
            no,
        } => out.add(
            Opcode::Passed,
            &[no.index, yes.index, cursor.cell.into(), high.into()],
        ),
        Op::Dispatch {
            slot,
            first,
            count,
            otherwise,
            ..
        } => out.add_with(
            Opcode::Dispatch,
            &[
                otherwise.index,
                slot.cell.into(),
                first.into(),
                count.into(),
            ],
            case,
        ),
        Op::Due { deadline, yes, no } => {
            out.add(Opcode::Due, &[no.index, yes.index, word(deadline)])
        }
        Op::WakeAt { deadline, next } => {
            let wake = wake.expect("a tree that wakes has a wake slot");
            out.add(Opcode::WakeAt, &[next.index, word(deadline), word(wake)])
        }
        Op::Control {
            control,
            children,
            into,
            next,
            ..
        } => {
            let fields = [
                next.index,
                control.0.into(),
                into.cell.into(),
                2 * u32::from(children),
            ];
            out.add_with(Opcode::Control, &fields, case)
        }
        Op::HaltControl { control, next } => {
            out.add(Opcode::HaltControl, &[next.index, control.0.into()])
        }
        Op::Call { routine, next } => out.add(Opcode::Call, &[next.index, routine.index]),
        Op::Jump { to } => to.index,
        Op::Return { .. } | Op::Again { .. } | Op::Poll { .. } | Op::Gathered { .. } => {
            unreachable!("the caller deals with these")
        }
    }
}

fn word(slot: StateSlot) -> u32 {
    (slot.cell / 2).into()
}

fn any_slot(slot: StateSlot) -> u32 {
    2 * u32::from(slot.cell) + u32::from(slot.wide)
}

fn assign(
    slot: StateSlot,
    change: AssignOperator,
    value: SlotOperand,
    next: u32,
    out: &mut dyn InstructionSink,
) -> u32 {
    use {AssignOperator::*, SlotOperand::*};
    let cell = slot.cell.into();
    match (slot.wide, change, value) {
        (_, _, Slot(from)) => out.add(
            Opcode::Assign,
            &[next, any_slot(slot), change as u32, any_slot(from)],
        ),
        (false, Set, Const(value)) => out.add(Opcode::Store, &[next, cell, (value as u16).into()]),
        (false, Set, Point) => out.add(Opcode::StorePoint, &[next, cell]),
        (false, Add, Const(1)) => out.add(Opcode::Count, &[next, next, cell, 0]),
        (true, Set, Const(NO_WAKE)) => out.add(Opcode::NoWake, &[next, word(slot)]),
        (true, Set, Const(value)) => out.set_word(word(slot), value, next),
        (true, Set, Now) => out.add(Opcode::StartTimer, &[next, word(slot), 0]),
        (true, Add, Const(value)) => out.add(Opcode::AddBits, &[next, word(slot), value as u32]),
        (true, Add, Now) => out.add(Opcode::AddNow, &[next, word(slot)]),
        _ => unreachable!("no rule makes such an assignment"),
    }
}

fn at_least(
    slot: StateSlot,
    value: SlotOperand,
    yes: Label,
    no: Label,
    out: &mut dyn InstructionSink,
) -> u32 {
    let (yes, no) = (yes.index, no.index);
    match value {
        SlotOperand::Const(value) if slot.wide => out.if_less(word(slot), value, no, yes),
        SlotOperand::Const(value) => out.add(
            Opcode::AtLeast,
            &[
                no,
                yes,
                slot.cell.into(),
                value.clamp(0, MOST_NUMBER) as u32,
            ],
        ),
        SlotOperand::Slot(other) => out.add(
            Opcode::AtLeastSlot,
            &[no, yes, any_slot(slot), any_slot(other)],
        ),
        SlotOperand::Now | SlotOperand::Point => unreachable!("no rule makes such a test"),
    }
}

impl dyn InstructionSink + '_ {
    /// Stores any number in a word.
    pub fn set_word(&mut self, word: u32, value: i32, next: u32) -> u32 {
        match u8::try_from(value) {
            Ok(small) => self.add(Opcode::Set, &[next, word, small.into()]),
            Err(_) => self.add_with(Opcode::SetBits, &[next, word, 1], &|_| value as u32),
        }
    }

    /// Tests `word < value`, for any number.
    pub fn if_less(&mut self, word: u32, value: i32, yes: u32, no: u32) -> u32 {
        let opcode = if u8::try_from(value).is_ok() {
            Opcode::Less
        } else {
            Opcode::LessBits
        };
        self.add(opcode, &[no, yes, word, value as u32])
    }
}
