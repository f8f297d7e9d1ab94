//! The whole interpreter: every op, and routines that call each other.

use crate::Slot;
use crate::table::format::{Opcode, Operand};

use super::interpreter::{actions, condition, poll};
use super::place::{Place, cell, clear};
use super::{Bindings, Table, Word};
use crate::support::{self, ChildRoutine};
use crate::{Control, ControlId, Instant, MAX_DEPTH, ScriptId, Status};

/// No tree calls or loops this often for each of its words: a level adds at most one round.
const FUEL_PER_WORD: usize = 2 * MAX_DEPTH as usize;

/// What is left of a tick or a halt. Its parts are those of one [`TableTree`](super::TableTree).
pub struct Rest<'tree, C> {
    pub(super) table: Table<'tree>,
    pub(super) cells: &'tree mut [u16],
    pub(super) context: &'tree mut C,
    pub(super) now: &'tree Instant,
    pub(super) place: Place,
}

impl<C> Rest<'_, C> {
    /// The bindings must have the `LEAF_COUNT` that the tree was checked with, or no limit.
    #[inline(always)]
    pub(super) fn run<B: Bindings<C>>(self, bindings: &mut B) -> Status {
        let Self {
            table,
            cells,
            context,
            now,
            place,
        } = self;
        Run {
            table,
            bindings,
            cells,
            context,
            now,
            spent: 0,
            depth: 0,
        }
        .routine(place)
    }
}

struct Run<'tree, C, B> {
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

impl<C, B: Bindings<C>> Run<'_, C, B> {
    #[inline(never)]
    fn routine(&mut self, mut place: Place) -> Status {
        let mut point = 0;
        loop {
            place = actions(self.bindings, self.context, place);
            let word = place.word();
            place = match place.opcode() {
                Opcode::Condition => condition(self.bindings, self.context, place),
                Opcode::Poll => poll(self.bindings, self.cells, self.context, place),
                Opcode::Finish if let Some(status) = place.finish(self.cells) => return status,
                Opcode::Wait if let Some(status) = place.wait(self.cells) => return status,
                Opcode::Return => return place.status(),
                Opcode::At | Opcode::Finish | Opcode::Wait => {
                    point = word.n3();
                    place.next()
                }
                Opcode::StorePoint => {
                    *self.cell(word.a()) = point;
                    place.next()
                }
                Opcode::Store | Opcode::Increment | Opcode::Clear | Opcode::Between => {
                    bookkeeping(place, self.cells)
                }
                Opcode::Passed => {
                    let cursor = *self.cell(word.a());
                    place.by_truth(point < cursor && cursor <= word.b())
                }
                Opcode::Dispatch => place.dispatch(self.cells),
                Opcode::Jump => place.jump(),
                Opcode::Halt => {
                    self.bindings.halt(place.leaf::<C, B>(), self.context);
                    place.next()
                }
                Opcode::Call if self.spend() && self.call(place.follow(2)).is_some() => {
                    place.next()
                }
                Opcode::Again if self.spend() => place.again(),
                _ => match self.rare(place) {
                    Some(next) => next,
                    None => return Status::Failure,
                },
            };
        }
    }

    /// Kept apart, so that `routine`, which recurses, has a small frame.
    #[inline(never)]
    fn rare(&mut self, place: Place) -> Option<Place> {
        let word = place.word();
        let deadline = Slot {
            cell: word.a(),
            wide: true,
        };
        match place.opcode() {
            Opcode::Script => {
                let Some(value) = self.bindings.script(ScriptId(word.a()), self.context) else {
                    return Some(place.follow(3));
                };
                if let Some(slot) = word.script_slot() {
                    self.write(slot, value);
                }
                return Some(place.by_truth(value != 0));
            }
            opcode @ (Opcode::Set | Opcode::Add | Opcode::Subtract | Opcode::AtLeast) => {
                let (old, operand) = (self.read(word.slot()), self.operand(word));
                let new = match opcode {
                    Opcode::Set => operand,
                    Opcode::Add => old.wrapping_add(operand),
                    Opcode::Subtract => old.wrapping_sub(operand),
                    _ => return Some(place.by_truth(old >= operand)),
                };
                self.write(word.slot(), new);
            }
            Opcode::Due => {
                return Some(
                    place.by_truth(support::time_left(self.read(deadline), *self.now) <= 0),
                );
            }
            Opcode::WakeAt => {
                let time = support::wake_time(self.read(deadline), *self.now);
                self.wake_within(time);
            }
            Opcode::Control => *self.cell(word.b()) = self.control(place) as u16,
            Opcode::HaltControl => {
                if let Some(control) = self.bindings.control(ControlId(word.a())) {
                    control.halt();
                }
            }
            _ => return None,
        }
        Some(place.next())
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
    fn call(&mut self, routine: Place) -> Option<Status> {
        if self.depth == self.table.call_depth() {
            return None;
        }
        self.depth += 1;
        let status = self.routine(routine);
        self.depth -= 1;
        Some(status)
    }

    #[inline(never)]
    fn control(&mut self, place: Place) -> Status {
        let (id, children) = (ControlId(place.word().a()), place.word().n3());
        let Some(mut control) = self.bindings.control(id).cloned() else {
            return Status::Failure;
        };
        let was_idle = *self.cell(place.word().b()) != 0;
        let Self {
            table, now, depth, ..
        } = *self;
        let (bindings, cells) = (&mut *self.bindings, &mut *self.cells);
        // How often a child is ticked is the control's own business, so each time has fresh fuel.
        let mut child = |ChildRoutine(case), context: &mut C| {
            let mut run = Run {
                table,
                bindings,
                cells,
                context,
                now,
                spent: 0,
                depth,
            };
            run.call(place.case(case)).unwrap_or(Status::Failure)
        };
        let (status, wake) = support::tick_control(
            &mut control,
            self.context,
            children,
            was_idle,
            *now,
            &mut child,
        );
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
            Operand::Const(value) => value,
            Operand::Slot(slot) => self.read(slot),
            Operand::Now => self.now.0 as i32,
        }
    }

    fn read(&mut self, slot: Slot) -> i32 {
        let high = if slot.wide {
            *self.cell(slot.cell + 1)
        } else {
            0
        };
        i32::from(*self.cell(slot.cell)) | i32::from(high) << 16
    }

    fn write(&mut self, slot: Slot, value: i32) {
        *self.cell(slot.cell) = value as u16;
        if slot.wide {
            *self.cell(slot.cell + 1) = (value >> 16) as u16;
        }
    }
}

/// Runs the ops that only test or change a cell, of which several often come in a row.
#[inline(always)]
fn bookkeeping(mut place: Place, cells: &mut [u16]) -> Place {
    loop {
        let word = place.word();
        place = match place.opcode() {
            Opcode::Between => {
                let above = usize::from(*cell(cells, word.a())).wrapping_sub(word.b().into());
                place.by_truth(above <= word.n3().into())
            }
            Opcode::Store => {
                *cell(cells, word.a()) = word.b();
                place.next()
            }
            Opcode::Increment => {
                let count = cell(cells, word.a());
                *count = count.wrapping_add(1);
                place.next()
            }
            Opcode::Clear => {
                clear(cells, word.a(), word.b());
                place.next()
            }
            _ => return place,
        };
        if place.field() < Word::NO_ACTION.into() {
            return place;
        }
    }
}
