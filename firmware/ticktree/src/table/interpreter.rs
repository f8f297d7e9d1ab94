//! Runs the words of a table.
//!
//! A tick starts in a lean loop that knows only the [`common`] ops and needs no state of its
//! own. At the first other op it moves to [`Run`], which knows them all.
//!
//! Nothing here checks a bound: that would double the cost of a tick. Every `unsafe` block rests on
//! what holding a [`Table`](super::Table) and a [`TableTree`] proves.

use core::ptr::NonNull;

use ticktree_rules::table::{Opcode, Operand};
use ticktree_rules::{Point, Slot};

use super::{Bindings, Cells, TableTree, Word};
use crate::support::{self, ChildRoutine};
use crate::{Control, ControlId, Instant, LeafId, ScriptId, Status};

/// No tree calls or loops this often for each of its ops, since each level adds at most one round.
const FUEL_PER_OP: usize = 2 * crate::MAX_DEPTH as usize;

#[inline(always)]
pub(super) fn tick<C, B: Bindings<C>, S: Cells>(
    tree: &mut TableTree<C, B, S>,
    context: &mut C,
    now: Instant,
) -> Status {
    match common(tree, context, Place(tree.table().tick_op()), 0) {
        Ok(status) => status,
        Err((place, point)) => run(tree, context, now, place, point),
    }
}

pub(super) fn halt<C, B: Bindings<C>, S: Cells>(
    tree: &mut TableTree<C, B, S>,
    context: &mut C,
    now: Instant,
) {
    run(tree, context, now, Place(tree.table().halt_op()), 0);
}

#[inline(never)]
fn run<C, B: Bindings<C>, S: Cells>(
    tree: &mut TableTree<C, B, S>,
    context: &mut C,
    now: Instant,
    place: Place,
    point: Point,
) -> Status {
    let (fuel, depth) = (full_fuel(tree), tree.table().call_depth());
    Run {
        tree,
        now,
        fuel,
        depth,
    }
    .routine(context, place, point)
}

fn full_fuel<C, B: Bindings<C>, S: Cells>(tree: &TableTree<C, B, S>) -> usize {
    tree.table().words().len().saturating_mul(FUEL_PER_OP)
}

/// An op of the table that is being run.
#[derive(Clone, Copy)]
struct Place(NonNull<Word>);

impl Place {
    #[inline(always)]
    fn word<'table>(self) -> &'table Word {
        // SAFETY: the table outlives the tick, and a `Place` does not.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    fn opcode(self) -> Opcode {
        // SAFETY: every op of a table is known.
        unsafe { self.word().opcode().unwrap_unchecked() }
    }

    /// The successor in this field, which the op must have.
    #[inline(always)]
    fn follow(self, successor: usize) -> Self {
        // SAFETY: every successor is an op of the table.
        Self(unsafe { self.0.byte_sub(self.word().0[successor].into()) })
    }

    #[inline(always)]
    fn next(self) -> Self {
        self.follow(1)
    }

    #[inline(always)]
    fn branch(self, yes: bool) -> Self {
        if yes { self.follow(1) } else { self.follow(2) }
    }

    /// Where this `Jump` leads.
    #[inline(always)]
    fn jump(self) -> Self {
        // SAFETY: every jump leads to an op of the table.
        Self(unsafe { self.0.sub(self.word().long() as usize) })
    }

    /// Where a case of this op's list leads. The list must have that many.
    #[inline(always)]
    fn case(self, case: usize) -> Self {
        // SAFETY: a case list holds only jumps, each just before the last.
        Self(unsafe { self.follow(2).0.sub(case) }).jump()
    }

    /// The status in this `Finish` or `Return`.
    #[inline(always)]
    fn status(self) -> Status {
        // SAFETY: `validate` checked that it is one, and `Status` is a `u32`.
        unsafe { core::mem::transmute::<u32, Status>(self.word().b().into()) }
    }

    /// The leaf of this `Action`, `Condition` or `Halt`.
    #[inline(always)]
    fn leaf<C, B: Bindings<C>>(self) -> LeafId {
        let leaf = LeafId(self.word().a());
        // SAFETY: `TableTree::new` checked every leaf id.
        unsafe { core::hint::assert_unchecked(leaf.index() < B::LEAF_COUNT) };
        leaf
    }
}

/// A cell that an op of the tree's table names.
#[inline(always)]
fn cell<'tree, C, B: Bindings<C>, S: Cells>(
    tree: &'tree mut TableTree<C, B, S>,
    cell: u16,
) -> &'tree mut u16 {
    // SAFETY: every slot lies within the table's cells, and the tree has that many.
    unsafe { tree.cells_mut().get_unchecked_mut(usize::from(cell)) }
}

/// Runs ops to the end of the routine, or returns the first that needs a [`Run`].
#[inline(always)]
fn common<C, B: Bindings<C>, S: Cells>(
    tree: &mut TableTree<C, B, S>,
    context: &mut C,
    mut place: Place,
    mut point: Point,
) -> Result<Status, (Place, Point)> {
    loop {
        // Actions are most of a tick, so they skip the jump table.
        while place.opcode() == Opcode::Action {
            let answer = tree.bindings_mut().action(place.leaf::<C, B>(), context);
            point = place.word().n3();
            place = place.follow(answer as usize);
        }
        let word = place.word();
        place = match place.opcode() {
            Opcode::Condition => {
                let holds = tree.bindings_mut().condition(place.leaf::<C, B>(), context);
                point = word.n3();
                place.follow(1 + usize::from(holds))
            }
            Opcode::FinishUnlessPassed if *cell(tree, 0) > point => place.next(),
            Opcode::Finish | Opcode::FinishUnlessPassed => {
                *cell(tree, 0) = word.a();
                return Ok(place.status());
            }
            Opcode::Return => return Ok(place.status()),
            Opcode::StorePoint => {
                *cell(tree, word.a()) = point;
                place.next()
            }
            Opcode::Store => {
                *cell(tree, word.a()) = word.b();
                place.next()
            }
            Opcode::Increment => {
                let counter = cell(tree, word.a());
                *counter = counter.wrapping_add(1);
                place.next()
            }
            Opcode::Clear => {
                clear(tree, word.a(), word.b());
                place.next()
            }
            Opcode::Between => {
                place.branch(cell(tree, word.a()).wrapping_sub(word.b()) <= word.n3())
            }
            Opcode::Passed => {
                let cursor = *cell(tree, word.a());
                place.branch(point < cursor && cursor <= word.b())
            }
            Opcode::Dispatch => {
                match usize::from(*cell(tree, word.a())).wrapping_sub(word.b().into()) {
                    case if case < word.n3().into() => place.case(case),
                    _ => place.next(),
                }
            }
            Opcode::At => {
                point = word.b();
                place.next()
            }
            Opcode::Jump => place.jump(),
            _ => return Err((place, point)),
        };
    }
}

/// Zeroes the cells of a `Clear`, which are at least one.
#[inline(always)]
fn clear<C, B: Bindings<C>, S: Cells>(tree: &mut TableTree<C, B, S>, first: u16, count: u16) {
    let cells = tree.cells_mut().as_mut_ptr();
    let mut left = usize::from(count);
    loop {
        left -= 1;
        // SAFETY: the whole run lies within the cells. Volatile keeps this from becoming a call of
        // `memset`, which costs more than the few stores.
        unsafe { cells.add(first.into()).add(left).write_volatile(0) };
        if left == 0 {
            return;
        }
    }
}

/// A tick or halt that has met a rarer op.
struct Run<'tree, 'words, C, B, S> {
    tree: &'tree mut TableTree<'words, C, B, S>,
    now: Instant,
    /// The calls and loops that are left. Only a table that no builder made runs out, and it fails.
    fuel: usize,
    /// The levels of calls that are left.
    depth: u16,
}

impl<C, B: Bindings<C>, S: Cells> Run<'_, '_, C, B, S> {
    fn routine(&mut self, context: &mut C, mut place: Place, mut point: Point) -> Status {
        loop {
            (place, point) = match common(self.tree, context, place, point) {
                Ok(status) => return status,
                Err(rare) => rare,
            };
            match self.rare(context, place) {
                Some(next) => place = next,
                None => return Status::Failure,
            }
        }
    }

    #[inline(always)]
    fn rare(&mut self, context: &mut C, place: Place) -> Option<Place> {
        let word = place.word();
        let deadline = Slot {
            cell: word.a(),
            wide: true,
        };
        match place.opcode() {
            Opcode::Halt => self.tree.bindings_mut().halt(place.leaf::<C, B>(), context),
            Opcode::Script => {
                let Some(value) = self.tree.bindings_mut().script(ScriptId(word.a()), context)
                else {
                    return Some(place.follow(3));
                };
                if let Some(slot) = word.script_slot() {
                    self.write(slot, value);
                }
                return Some(place.branch(value != 0));
            }
            opcode @ (Opcode::Set | Opcode::Add | Opcode::Subtract | Opcode::AtLeast) => {
                let (old, operand) = (self.read(word.slot()), self.operand(word));
                let new = match opcode {
                    Opcode::Set => operand,
                    Opcode::Add => old.wrapping_add(operand),
                    Opcode::Subtract => old.wrapping_sub(operand),
                    _ => return Some(place.branch(old >= operand)),
                };
                self.write(word.slot(), new);
            }
            Opcode::Due => {
                return Some(place.branch(support::time_left(self.read(deadline), self.now) <= 0));
            }
            Opcode::WakeAt => {
                let left = support::time_left(self.read(deadline), self.now);
                self.wake_within(left);
            }
            Opcode::Control => *cell(self.tree, word.b()) = self.control(context, place) as u16,
            Opcode::HaltControl => {
                if let Some(control) = self.tree.bindings_mut().control(ControlId(word.a())) {
                    control.halt();
                }
            }
            Opcode::Call => {
                self.fuel = self.fuel.checked_sub(1)?;
                self.call(context, place.follow(2))?;
            }
            Opcode::Again => {
                self.fuel = self.fuel.checked_sub(1)?;
                // SAFETY: every `Again` leads to an op of the table.
                return Some(Place(unsafe { place.0.add(word.long() as usize) }));
            }
            _ => return None,
        }
        Some(place.next())
    }

    fn call(&mut self, context: &mut C, routine: Place) -> Option<Status> {
        self.depth = self.depth.checked_sub(1)?;
        let status = self.routine(context, routine, 0);
        self.depth += 1;
        Some(status)
    }

    #[inline(never)]
    fn control(&mut self, context: &mut C, place: Place) -> Status {
        let (id, children) = (ControlId(place.word().a()), place.word().n3());
        let Some(mut control) = self.tree.bindings_mut().control(id).cloned() else {
            return Status::Failure;
        };
        let was_idle = *cell(self.tree, place.word().b()) != 0;
        let (status, wake) = support::tick_control(
            &mut control,
            context,
            children,
            was_idle,
            self.now,
            &mut |routine, context| {
                // How often a child is ticked is the control's own business.
                let spent = core::mem::replace(&mut self.fuel, full_fuel(self.tree));
                let ChildRoutine(case) = routine;
                let status = self.call(context, place.case(case));
                self.fuel = spent;
                status.unwrap_or(Status::Failure)
            },
        );
        if let Some(stored) = self.tree.bindings_mut().control(id) {
            *stored = control;
        }
        self.wake_within(wake);
        status
    }

    fn wake_within(&mut self, time: i32) {
        if let Some(wake) = self
            .tree
            .table()
            .wake()
            .filter(|&wake| time < self.read(wake))
        {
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
            *cell(self.tree, slot.cell + 1)
        } else {
            0
        };
        i32::from(*cell(self.tree, slot.cell)) | i32::from(high) << 16
    }

    fn write(&mut self, slot: Slot, value: i32) {
        *cell(self.tree, slot.cell) = value as u16;
        if slot.wide {
            *cell(self.tree, slot.cell + 1) = (value >> 16) as u16;
        }
    }
}
