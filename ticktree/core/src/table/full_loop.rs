//! The second of the interpreter's two loops, which knows every op.
//!
//! It runs every halt, and what the [fast loop](super::fast_loop) leaves of a tick. A `Call` op is a
//! real call of [`FullLoop::routine`], so the chip's stack is the interpreter's stack.
//!
//! A table that passed the validator may still loop or recurse for ever, if no builder made it. So
//! the depth of calls is limited to what the table declares, and each call and each `Again` spends
//! *fuel*, of which there is more than any real tree needs. A routine that runs out of either fails.

use super::format::Opcode;
use super::leaf_calls::{actions, condition, poll};
use super::op_pointer::{OpPointer, cell, clear};
use super::{Bindings, Table, Word};
use crate::support::{self, ChildRoutine};
use crate::{Control, ControlId, Instant, MAX_DEPTH, ScriptId, SlotOperand, StateSlot, Status};

/// No tree calls or loops this often for each of its words: a level adds at most one round.
const FUEL_PER_WORD: usize = 2 * MAX_DEPTH as usize;

/// What is left of a tick or a halt. Its parts are those of one [`TableTree`](super::TableTree).
#[derive(Debug)]
#[expect(unnameable_types, reason = "it seals `Bindings::run_rest`")]
pub struct RestOfTick<'tree, C> {
    pub(super) table: Table<'tree>,
    pub(super) cells: &'tree mut [u16],
    pub(super) context: &'tree mut C,
    pub(super) now: &'tree Instant,
    pub(super) op: OpPointer,
}

impl<C> RestOfTick<'_, C> {
    /// # Safety
    ///
    /// The bindings must have the `LEAF_COUNT` that the tree was checked with, or no limit.
    #[inline(always)]
    pub(super) unsafe fn run<B: Bindings<C>>(self, bindings: &mut B) -> Status {
        FullLoop {
            table: self.table,
            bindings,
            cells: self.cells,
            context: self.context,
            now: self.now,
            spent: 0,
            depth: 0,
        }
        .routine(self.op)
    }
}

struct FullLoop<'tree, C, B> {
    table: Table<'tree>,
    bindings: &'tree mut B,
    cells: &'tree mut [u16],
    context: &'tree mut C,
    now: &'tree Instant,
    /// The calls and loops so far. Only a table that no builder made spends too many, and it fails.
    spent: usize,
    /// The calls under way.
    depth: u16,
}

impl<C, B: Bindings<C>> FullLoop<'_, C, B> {
    #[inline(never)]
    fn routine(&mut self, mut op: OpPointer) -> Status {
        let mut point = 0;
        loop {
            op = actions(self.bindings, self.context, op);
            let word = op.word();
            op = match op.opcode() {
                Opcode::Condition => condition(self.bindings, self.context, op),
                Opcode::Poll => poll(self.bindings, self.cells, self.context, op),
                Opcode::Finish if let Some(status) = op.finish(self.cells) => return status,
                Opcode::Wait if let Some(status) = op.wait(self.cells) => return status,
                Opcode::Return => return op.status(),
                Opcode::At | Opcode::Finish | Opcode::Wait => {
                    point = word.n3();
                    op.next()
                }
                Opcode::StorePoint => {
                    *self.cell(word.a()) = point;
                    op.next()
                }
                Opcode::Store | Opcode::Increment | Opcode::Clear | Opcode::Between => {
                    bookkeeping(op, self.cells)
                }
                Opcode::Passed => {
                    let cursor = *self.cell(word.a());
                    op.by_truth(point < cursor && cursor <= word.b())
                }
                Opcode::Dispatch => op.dispatch(self.cells),
                Opcode::Jump => op.jump(),
                Opcode::Halt => {
                    self.bindings.halt(op.leaf::<C, B>(), self.context);
                    op.next()
                }
                Opcode::Call if self.spend() && self.call(op.follow(2)).is_some() => op.next(),
                Opcode::Again if self.spend() => op.again(),
                _ => match self.rare(op) {
                    Some(next) => next,
                    None => return Status::Failure,
                },
            };
        }
    }

    /// Kept apart, so that `routine`, which recurses, has a small frame.
    #[inline(never)]
    fn rare(&mut self, op: OpPointer) -> Option<OpPointer> {
        let word = op.word();
        let deadline = StateSlot::wide(word.a());
        match op.opcode() {
            Opcode::Script => {
                let Some(value) = self.bindings.script(ScriptId(word.a()), self.context) else {
                    return Some(op.follow(3));
                };
                if let Some(slot) = word.script_slot() {
                    self.write(slot, value);
                }
                return Some(op.by_truth(value != 0));
            }
            opcode @ (Opcode::Set | Opcode::Add | Opcode::Subtract | Opcode::AtLeast) => {
                let (old, operand) = (self.read(word.slot()), self.operand(word));
                let new = match opcode {
                    Opcode::Set => operand,
                    Opcode::Add => old.wrapping_add(operand),
                    Opcode::Subtract => old.wrapping_sub(operand),
                    _ => return Some(op.by_truth(old >= operand)),
                };
                self.write(word.slot(), new);
            }
            Opcode::Due => {
                let time_left = support::time_left(self.read(deadline), *self.now);
                return Some(op.by_truth(time_left <= 0));
            }
            Opcode::WakeAt => {
                let time = support::wake_time(self.read(deadline), *self.now);
                self.wake_within(time);
            }
            Opcode::Control => *self.cell(word.b()) = self.control(op) as u16,
            Opcode::HaltControl => {
                if let Some(control) = self.bindings.control(ControlId(word.a())) {
                    control.halt();
                }
            }
            _ => return None,
        }
        Some(op.next())
    }

    #[inline(always)]
    fn cell(&mut self, index: u16) -> &mut u16 {
        cell(self.cells, index)
    }

    #[inline(always)]
    fn spend(&mut self) -> bool {
        self.spent += 1;
        self.spent / FUEL_PER_WORD < self.table.words().len()
    }

    #[inline(always)]
    fn call(&mut self, routine: OpPointer) -> Option<Status> {
        if self.depth == self.table.call_depth() {
            return None;
        }
        self.depth += 1;
        let status = self.routine(routine);
        self.depth -= 1;
        Some(status)
    }

    #[inline(never)]
    fn control(&mut self, op: OpPointer) -> Status {
        let (id, children) = (ControlId(op.word().a()), op.word().n3());
        let Some(mut control) = self.bindings.control(id).cloned() else {
            return Status::Failure;
        };
        self.bindings
            .control_ports(id, &mut control, None, self.context);
        let was_idle = *self.cell(op.word().b()) != 0;
        let (table, now, depth) = (self.table, self.now, self.depth);
        let (bindings, cells) = (&mut *self.bindings, &mut *self.cells);
        // How often a child is ticked is the control's own business, so each time has fresh fuel.
        let mut child = |ChildRoutine(case), context: &mut C| {
            let mut run = FullLoop {
                table,
                bindings,
                cells,
                context,
                now,
                spent: 0,
                depth,
            };
            run.call(op.case(case)).unwrap_or(Status::Failure)
        };
        let (status, wake) = support::tick_control(
            &mut control,
            self.context,
            children,
            was_idle,
            *now,
            &mut child,
        );
        self.bindings
            .control_ports(id, &mut control, Some(status), self.context);
        if let Some(stored) = self.bindings.control(id) {
            *stored = control;
        }
        self.wake_within(wake);
        status
    }

    fn wake_within(&mut self, time: i32) {
        if let Some(wake) = self.table.wake().filter(|&wake| time < self.read(wake)) {
            self.write(wake, time);
        }
    }

    fn operand(&mut self, word: &Word) -> i32 {
        match word.operand() {
            SlotOperand::Const(value) => value,
            SlotOperand::Slot(slot) => self.read(slot),
            // A word cannot name the point register.
            SlotOperand::Now | SlotOperand::Point => self.now.0 as i32,
        }
    }

    fn read(&mut self, slot: StateSlot) -> i32 {
        let high = if slot.wide {
            *self.cell(slot.cell + 1)
        } else {
            0
        };
        i32::from(*self.cell(slot.cell)) | i32::from(high) << 16
    }

    fn write(&mut self, slot: StateSlot, value: i32) {
        *self.cell(slot.cell) = value as u16;
        if slot.wide {
            *self.cell(slot.cell + 1) = (value >> 16) as u16;
        }
    }
}

/// Runs the ops that only test or change a cell, of which several often come in a row.
#[inline(always)]
fn bookkeeping(mut op: OpPointer, cells: &mut [u16]) -> OpPointer {
    loop {
        let word = op.word();
        op = match op.opcode() {
            Opcode::Between => {
                let above = usize::from(*cell(cells, word.a())).wrapping_sub(word.b().into());
                op.by_truth(above <= word.n3().into())
            }
            Opcode::Store => {
                *cell(cells, word.a()) = word.b();
                op.next()
            }
            Opcode::Increment => {
                let count = cell(cells, word.a());
                *count = count.wrapping_add(1);
                op.next()
            }
            Opcode::Clear => {
                clear(cells, word.a(), word.b());
                op.next()
            }
            _ => return op,
        };
        if op.field() < Word::NO_ACTION.into() {
            return op;
        }
    }
}
