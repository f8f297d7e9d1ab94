//! Runs of ops that one instruction can do.

use std::collections::HashMap;

use ticktree_core::stored::{FAILURE, FIRST_POINT, IDLE, SUCCESS};
use ticktree_core::table::{InstructionSink, NO_ACTION, Opcode};
use ticktree_core::{
    Answer, AssignOperator, Label, Op, ResumePoint, SlotOperand, StateSlot, Status,
};

use super::{RoutineCode, ScriptUse, TableWriter};

/// So many items still leave an instruction's successors within a byte of its start.
const MOST_POLLED: usize = 32;
const MOST_HALTED: usize = 200;

fn is_short(numbers: &[u32]) -> bool {
    numbers.iter().all(|&number| number < NO_ACTION)
}

impl RoutineCode {
    /// The fields of an instruction, if it has this opcode.
    fn fields<const N: usize>(&self, id: u32, opcode: Opcode) -> Option<[u32; N]> {
        let instruction = self.get(id);
        (instruction.opcode == opcode).then(|| instruction.numbers.first_chunk().copied())?
    }

    /// What follows an instruction that stores this value in this slot.
    fn after_store(&self, id: u32, slot: u32, value: u32) -> Option<u32> {
        let [next, stored_in, stored] = self.fields(id, Opcode::Store)?;
        ((stored_in, stored) == (slot, value)).then_some(next)
    }

    /// The leaf of an instruction that halts one and then makes `cursor` idle, and what follows.
    fn halt_to_idle(&self, id: u32, cursor: u32) -> Option<(u32, u32)> {
        let [next, leaf] = self.fields(id, Opcode::Halt)?;
        Some((leaf, self.after_store(next, cursor, IDLE.into())?))
    }
}

impl TableWriter<'_> {
    /// The instructions of an op, unless those of `translate` are as good.
    pub(super) fn fused(
        &self,
        index: u32,
        op: Op,
        ids: &HashMap<u32, u32>,
        code: &mut RoutineCode,
    ) -> Option<u32> {
        use {AssignOperator::*, SlotOperand::*};
        let id = |label: Label| ids[&self.graph.target(label)];
        let is_read = |slot: StateSlot| self.read.contains(&slot.cell);
        Some(match op {
            Op::Assign { slot, next, .. } | Op::SavePoint { slot, next } if !is_read(slot) => {
                id(next)
            }
            Op::Clear { first, count, next } => {
                let mut read =
                    (first.cell..first.cell + count).filter(|cell| self.read.contains(cell));
                let Some(first) = read.next() else {
                    return Some(id(next));
                };
                let count = read.next_back().unwrap_or(first) - first + 1;
                code.add(Opcode::Clear, &[id(next), first.into(), count.into()])
            }
            Op::Assign {
                slot: StateSlot::ROOT,
                change: Set,
                value,
                next,
            } => {
                let [status] = code.fields(id(next), Opcode::Finish)?;
                match value {
                    Const(value) if value as u32 == status => code.add(Opcode::Answer, &[status]),
                    Point if status == Status::Running as u32 => code.add(Opcode::Wait, &[]),
                    _ => return None,
                }
            }
            Op::Assign {
                slot,
                change: Set,
                value: Const(time),
                next,
            } if slot.wide => {
                let [next, word] = code.fields(id(next), Opcode::AddNow)?;
                (word == u32::from(slot.cell / 2))
                    .then(|| code.add(Opcode::StartTimer, &[next, word, time as u32]))?
            }
            Op::Assign {
                slot,
                change: Add,
                value: Const(1),
                next,
            } if !slot.wide => {
                let [no, yes, tested, goal] = code.fields(id(next), Opcode::AtLeast)?;
                (tested == u32::from(slot.cell))
                    .then(|| code.add(Opcode::Count, &[no, yes, tested, goal]))?
            }
            Op::Passed {
                cursor: StateSlot::ROOT,
                high: ResumePoint::MAX,
                yes,
                no,
            } if code.get(id(no)).opcode == Opcode::Wait => {
                code.add(Opcode::WaitUnlessPassed, &[id(yes)])
            }
            Op::Passed {
                cursor,
                high,
                yes,
                no,
            } => match code.fields(id(no), Opcode::Answer) {
                Some([status]) if (cursor, high) == (StateSlot::ROOT, ResumePoint::MAX) => {
                    code.add(Opcode::AnswerUnlessPassed, &[id(yes), status])
                }
                // No cursor exceeds its own maximum, which is more likely to fit a byte.
                _ => {
                    let high = high.min(self.graph.slots[&cursor.cell].max);
                    code.add(
                        Opcode::Passed,
                        &[id(no), id(yes), cursor.cell.into(), high.into()],
                    )
                }
            },
            Op::Action {
                leaf,
                success,
                failure,
                running,
                ..
            } => {
                let [_, cursor] = code.fields(id(running), Opcode::Store)?;
                let after =
                    |label, answer: Answer| code.after_store(id(label), cursor, answer as u32);
                let [success, failure] = [
                    after(success, Answer::Success)?,
                    after(failure, Answer::Failure)?,
                ];
                let fields = [
                    success,
                    failure,
                    leaf.0.into(),
                    cursor,
                    after(running, Answer::Running)?,
                ];
                let needs_point = [success, failure, fields[4]]
                    .iter()
                    .any(|&it| code.reads_point(it));
                (is_short(&fields[2..4]) && !needs_point)
                    .then(|| code.add(Opcode::StoredAction, &fields))?
            }
            Op::Between {
                slot,
                low: SUCCESS,
                high: FAILURE,
                yes,
                no,
            } => {
                let [success, failure, leaf, cursor, running] =
                    code.fields(id(no), Opcode::StoredAction)?;
                let fields = [success, failure, leaf, cursor, running, id(yes)];
                (cursor == u32::from(slot.cell))
                    .then(|| code.add(Opcode::UnfinishedAction, &fields))?
            }
            Op::AtLeast {
                slot,
                value: Const(least),
                yes,
                no,
            } if !slot.wide && least == i32::from(FIRST_POINT) => {
                let cursor = slot.cell.into();
                let (leaf, next) = code
                    .halt_to_idle(id(yes), cursor)
                    .filter(|it| is_short(&[it.0, cursor]))?;
                match id(no) == next {
                    true => code.add(Opcode::HaltIfRunning, &[next, leaf, cursor]),
                    false => self.halt_at(cursor, &[id(yes)], id(no), code)?,
                }
            }
            Op::Dispatch {
                slot,
                first: FIRST_POINT,
                count,
                cases,
                otherwise,
            } => {
                let cases: Vec<_> = self
                    .graph
                    .cases(cases, count.into())
                    .map(|it| ids[&it])
                    .collect();
                self.halt_at(slot.cell.into(), &cases, id(otherwise), code)?
            }
            // Only the `Poll` before it leads here.
            Op::Gathered { success, .. } => id(success),
            Op::Poll { .. } => self.poll(index, ids, code),
            Op::Script {
                script,
                into,
                yes,
                no,
                fault,
            } => {
                let (scripts, [yes, no, fault]) = (self.scripts?, [yes, no, fault].map(id));
                let script = ScriptUse {
                    script,
                    into,
                    yes,
                    no,
                    fault,
                };
                match into.and_then(|value| cases_of(value, yes, code)) {
                    Some(cases) => scripts.choice(script, &cases, code),
                    None => scripts.script(script, code),
                }
            }
            _ => return None,
        })
    }

    /// One instruction for a jump on a cursor, if each way halts at most a leaf and makes it idle.
    fn halt_at(
        &self,
        cursor: u32,
        cases: &[u32],
        otherwise: u32,
        code: &mut RoutineCode,
    ) -> Option<u32> {
        let next = code.after_store(otherwise, cursor, IDLE.into())?;
        let leaf = |&case: &u32| match code.halt_to_idle(case, cursor) {
            _ if case == otherwise => Some(NO_ACTION),
            halt => halt
                .filter(|it| it.1 == next && is_short(&[it.0]))
                .map(|it| it.0),
        };
        let leaves = cases.iter().map(leaf).collect::<Option<Vec<_>>>()?;
        let fields = [next, cursor, leaves.len() as u32];
        (is_short(&[cursor]) && leaves.len() <= MOST_HALTED)
            .then(|| code.add_with(Opcode::HaltAt, &fields, &|it| leaves[it]))
    }

    /// One instruction for as many `Poll`s from this one on as it can hold.
    fn poll(&self, mut index: u32, ids: &HashMap<u32, u32>, code: &mut RoutineCode) -> u32 {
        let (mut items, mut keep) = (Vec::new(), u8::MAX.into());
        let successors = loop {
            match self.graph.op(index) {
                Op::Poll {
                    leaf,
                    cursor,
                    first,
                    next,
                } if items.len() < 2 * MOST_POLLED => {
                    items.extend([u32::from(leaf.0), cursor.cell.into()]);
                    (keep, index) = (if first { 0 } else { keep }, next.index);
                }
                Op::Gathered {
                    success,
                    failure,
                    running,
                } => {
                    break [success, failure, running].map(|label| ids[&self.graph.target(label)]);
                }
                _ => break [ids[&index]; 3],
            }
        };
        let [success, failure, running] = successors;
        code.add_with(
            Opcode::Poll,
            &[success, failure, running, keep, items.len() as u32 / 2],
            &|it| items[it],
        )
    }
}

/// The cases of a `Switch`, if `next` is what its rule does with the script's value.
fn cases_of(value: StateSlot, next: u32, code: &RoutineCode) -> Option<Vec<u32>> {
    let [in_range, default, word, 0] = code.fields(next, Opcode::Less)? else {
        return None;
    };
    let [beyond, assign, tested, _] = code.fields(in_range, Opcode::Less)?;
    let [dispatch] = code.fields(assign, Opcode::Assign)?;
    let [otherwise, _, 0, _] = code.fields(dispatch, Opcode::Dispatch)? else {
        return None;
    };
    let is_switch =
        [word, tested] == [u32::from(value.cell / 2); 2] && [beyond, otherwise] == [default; 2];
    is_switch.then(|| code.get(dispatch).numbers[4..].to_vec())
}
