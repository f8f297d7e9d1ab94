//! Runs a table: one loop, and one statement of what each instruction does.
//!
//! A Cortex-M0 keeps three values in registers across a call. They are the instruction, the tree and
//! the context, and so the tree is one object that leads to all else: see [`Runner`].
//!
//! The loop is the tree's `tick` itself, so that no second frame is paid for. A halt points the
//! tree at another routine and ticks it. Calls keep their return addresses in the tree's state, so the
//! chip's stack does not grow with the tree. Only a control node of the user's enters the loop again,
//! because it is code that calls its children.
//!
//! The shape of this code was chosen by counting cycles. Run `tickbench hil` after any change.

use core::hint::{cold_path, unreachable_unchecked};
use core::mem::MaybeUninit;
use core::ops::ControlFlow::{self, Break, Continue};
use core::ptr::NonNull;

use super::format::instruction::fields;
use super::format::{NO_ACTION, Opcode};
use super::op_pointer::{Memory, OpPointer, pinned, pinned_for_calls, status};
use super::{ScriptSupport, Table};
use crate::script::memory::{apply_to_words, large};
use crate::script::{Fault, Incident, ops};
use crate::stored::{FAILURE, FIRST_POINT, IDLE, SUCCESS};
use crate::support::{self, ChildRoutine};
use crate::{Answer, AssignOperator, Control, ControlId, Instant, NO_WAKE, ScriptId, Status, Tree};

/// A tree in the table form, as the interpreter sees it.
///
/// # Safety
///
/// `memory` must give the cells that the table needs. The table must use no more than `SCRIPTS`
/// allows, and the methods must be safe for every id that it names. `Tree::tick` must be [`run`].
pub(super) unsafe trait Runner<'bytes, C>: Tree<C> + Sized {
    const SCRIPTS: ScriptSupport;
    type Control: Control<C>;

    fn table(&mut self) -> &mut Table<'bytes>;
    fn memory(&mut self) -> Memory;
    fn action(&mut self, leaf: usize, context: &mut C) -> Answer;
    fn condition(&mut self, leaf: usize, context: &mut C) -> bool;
    fn halt_action(&mut self, leaf: usize, context: &mut C);
    fn control(&mut self, control: ControlId) -> Option<&mut Self::Control>;

    fn script(&mut self, _script: ScriptId, _context: &mut C) -> Option<i32> {
        None
    }

    /// Comes before each tick of a control node, and with its status after.
    fn control_ports(&mut self, _: ControlId, _: &mut Self::Control, _: Option<Status>, _: &mut C) {
    }

    /// Copies a value of the user's own type. Each is named by what its entry's word holds.
    fn copy_own(&mut self, _to: u32, _from: u32) {}
}

/// What lasts from one instruction to the next.
struct Registers {
    point: usize,
    now: Instant,
    /// What the next `Fault` instruction records. With no scripts it is never set, which saves
    /// every tick four cycles.
    fault: MaybeUninit<Fault>,
}

/// Runs the routine at which the tree's table points.
#[inline(always)]
pub(super) fn run<'bytes, C, T: Runner<'bytes, C>>(
    tree: &mut T,
    context: &mut C,
    now: Instant,
) -> Status {
    let fault = match T::SCRIPTS {
        ScriptSupport::None => MaybeUninit::uninit(),
        _ => MaybeUninit::new(Fault::Unset),
    };
    // Lowering sets the point before each use, so any value will do, and this one is at hand.
    let point = now.0 as usize;
    let mut registers = Registers { point, now, fault };
    let mut op = OpPointer(tree.table().start());
    let (mut tree, mut context) = (NonNull::from_mut(tree), NonNull::from_mut(context));
    loop {
        (op, tree) = pinned_for_calls(op, tree);
        context = pinned(context);
        // SAFETY: they are the two references that were passed in.
        let (tree, context) = unsafe { (tree.as_mut(), context.as_mut()) };
        match step::<C, T, false>(tree, context, op, &mut registers) {
            Continue(next) => op = next,
            Break(status) => return status,
        }
    }
}

/// Runs another routine of the same table.
#[inline(always)]
pub(super) fn enter<'bytes, C>(
    tree: &mut impl Runner<'bytes, C>,
    routine: Table<'bytes>,
    context: &mut C,
    now: Instant,
) -> Status {
    let own = core::mem::replace(tree.table(), routine);
    let status = tree.tick(context, now);
    *tree.table() = own;
    status
}

/// # Safety
///
/// `tree` must come from a `&mut`. As a pointer it says nothing of its size, so trees that differ only
/// in their cells share this code.
#[cold]
#[inline(never)]
unsafe fn wide_step<'bytes, C, T: Runner<'bytes, C>>(
    mut tree: NonNull<T>,
    context: &mut C,
    op: OpPointer,
    registers: &mut Registers,
) -> OpPointer {
    // SAFETY: the caller vouches for it.
    match step::<C, T, true>(unsafe { tree.as_mut() }, context, op, registers) {
        Continue(next) => next,
        // SAFETY: no instruction that finishes can be wide.
        Break(_) => unsafe { unreachable_unchecked() },
    }
}

#[inline(always)]
fn step<'bytes, C, T: Runner<'bytes, C>, const WIDE: bool>(
    tree: &mut T,
    context: &mut C,
    op: OpPointer,
    registers: &mut Registers,
) -> ControlFlow<Status, OpPointer> {
    let read = |op: OpPointer, place| {
        if WIDE {
            op.read_wide(place)
        } else {
            op.read(place)
        }
    };
    macro_rules! place {
        ($opcode:ident.$field:ident) => {
            const {
                Opcode::$opcode
                    .shape()
                    .place(fields::$opcode::$field as usize, WIDE)
            }
        };
    }
    macro_rules! field {
        ($($name:tt)*) => { read(op, place!($($name)*)) };
    }
    macro_rules! go {
        ($($name:tt)*) => {
            match place!($($name)*) {
                (offset, 1) if !WIDE => op.follow(offset),
                place => op.forward(read(op, place)),
            }
        };
    }
    macro_rules! test {
        ($opcode:ident, $truth:expr) => {
            if $truth {
                go!($opcode.yes)
            } else {
                go!($opcode.no)
            }
        };
    }
    macro_rules! narrow {
        ($($name:tt)*) => { *tree.memory().narrow(field!($($name)*)) };
    }
    macro_rules! word {
        ($($name:tt)*) => { *tree.memory().word(field!($($name)*)) };
    }
    /// The field of an item that has one. Items of two lie in a row likewise.
    macro_rules! item {
        ($opcode:ident, $index:expr) => {{
            let (first, size) = place!($opcode.items);
            read(op.forward($index * size), (first, size))
        }};
    }
    macro_rules! unless_fault {
        ($opcode:ident, $result:expr) => {
            match $result {
                Ok(()) => go!($opcode.next),
                Err(fault) => {
                    registers.fault.write(fault);
                    go!($opcode.fault)
                }
            }
        };
    }
    let has_scripts = const { !matches!(T::SCRIPTS, ScriptSupport::None) };
    let has_large = const { matches!(T::SCRIPTS, ScriptSupport::All) };
    let has_passed = |tree: &mut T, point| usize::from(*tree.memory().narrow(0)) > point;

    Continue(match op.opcode(WIDE) {
        Opcode::Action if !WIDE => {
            let answer = tree.action(field!(Action.leaf), context);
            registers.point = field!(Action.point);
            op.by_answer(answer)
        }
        Opcode::LongAction if !WIDE => {
            let answer = tree.action(field!(LongAction.leaf), context);
            registers.point = field!(LongAction.point);
            op.by_answer(answer)
        }
        Opcode::UnfinishedAction
            if !WIDE && matches!(narrow!(UnfinishedAction.cursor), SUCCESS | FAILURE) =>
        {
            go!(UnfinishedAction.finished)
        }
        Opcode::StoredAction | Opcode::UnfinishedAction if !WIDE => {
            let answer = tree.action(field!(StoredAction.leaf), context);
            narrow!(StoredAction.cursor) = answer as u16;
            op.by_answer(answer)
        }
        Opcode::Poll => {
            registers.point = registers.point & field!(Poll.keep) | Answer::Success as usize;
            let (first, size) = place!(Poll.items);
            let (mut item, end) = (op, op.forward(2 * size * field!(Poll.count)));
            while item.0 != end.0 {
                let answer = tree.action(read(item, (first, size)), context);
                *tree.memory().narrow(read(item, (first + size, size))) = answer as u16;
                registers.point |= answer as usize;
                item = OpPointer(pinned(item.forward(2 * size).0));
            }
            match Answer::gathered(registers.point as u32) {
                Answer::Success => go!(Poll.success),
                Answer::Failure => go!(Poll.failure),
                Answer::Running => go!(Poll.running),
            }
        }
        Opcode::Condition if !WIDE => {
            let truth = tree.condition(field!(Condition.leaf), context);
            registers.point = field!(Condition.point);
            op.by_truth(truth)
        }
        Opcode::LongCondition if !WIDE => {
            let truth = tree.condition(field!(LongCondition.leaf), context);
            registers.point = field!(LongCondition.point);
            op.by_truth(truth)
        }
        Opcode::Halt => {
            tree.halt_action(field!(Halt.leaf), context);
            go!(Halt.next)
        }
        Opcode::HaltIfRunning if !WIDE => {
            if narrow!(HaltIfRunning.cursor) >= FIRST_POINT {
                narrow!(HaltIfRunning.cursor) = IDLE;
                tree.halt_action(field!(HaltIfRunning.leaf), context);
            }
            go!(HaltIfRunning.next)
        }
        Opcode::HaltAt if !WIDE => {
            let point = core::mem::replace(&mut narrow!(HaltAt.cursor), IDLE);
            let case = usize::from(point).wrapping_sub(FIRST_POINT.into());
            if case < field!(HaltAt.count) && item!(HaltAt, case) != NO_ACTION as usize {
                tree.halt_action(item!(HaltAt, case), context);
            }
            go!(HaltAt.next)
        }

        Opcode::Finish if !WIDE => return Break(status(field!(Finish.status))),
        Opcode::Answer if !WIDE => return answer(tree.memory(), field!(Answer.status)),
        Opcode::AnswerUnlessPassed if !WIDE => match has_passed(tree, registers.point) {
            true => go!(AnswerUnlessPassed.passed),
            false => return answer(tree.memory(), field!(AnswerUnlessPassed.status)),
        },
        Opcode::WaitUnlessPassed if !WIDE && has_passed(tree, registers.point) => {
            go!(WaitUnlessPassed.passed)
        }
        Opcode::Wait | Opcode::WaitUnlessPassed if !WIDE => {
            *tree.memory().narrow(0) = registers.point as u16;
            return Break(Status::Running);
        }
        Opcode::Call => {
            word!(Call.frame) = go!(Call.next).to_word() as i32;
            go!(Call.routine)
        }
        Opcode::Return => op.with_word(word!(Return.frame) as u32),
        Opcode::Jump => go!(Jump.to),
        Opcode::Dispatch => {
            let case = usize::from(narrow!(Dispatch.slot)).wrapping_sub(field!(Dispatch.first));
            match case < field!(Dispatch.count) {
                true => op.forward(item!(Dispatch, case)),
                false => go!(Dispatch.otherwise),
            }
        }
        Opcode::Rounds => {
            word!(Rounds.rounds) = !(-1i32).unbounded_shl(field!(Rounds.bits) as u32);
            go!(Rounds.next)
        }
        Opcode::Again if word!(Again.rounds) == 0 => go!(Again.spent),
        Opcode::Again => {
            word!(Again.rounds) = word!(Again.rounds).wrapping_sub(1);
            op.back(field!(Again.back))
        }

        Opcode::At => {
            registers.point = field!(At.point);
            go!(At.next)
        }
        Opcode::LoadPoint => {
            registers.point = narrow!(LoadPoint.slot).into();
            go!(LoadPoint.next)
        }
        Opcode::StorePoint => {
            narrow!(StorePoint.slot) = registers.point as u16;
            go!(StorePoint.next)
        }
        Opcode::Store => {
            narrow!(Store.slot) = field!(Store.value) as u16;
            go!(Store.next)
        }
        Opcode::Count => {
            let count = narrow!(Count.slot).wrapping_add(1);
            narrow!(Count.slot) = count;
            test!(Count, usize::from(count) >= field!(Count.goal))
        }
        Opcode::Clear => {
            let mut slots = NonNull::from_mut(&mut narrow!(Clear.first));
            // SAFETY: the validator has checked that all of them lie in the data.
            unsafe {
                let end = slots.add(field!(Clear.slots));
                while slots != end {
                    slots.write(0);
                    slots = pinned(slots.add(1));
                }
            }
            go!(Clear.next)
        }
        Opcode::AtLeast => test!(
            AtLeast,
            usize::from(narrow!(AtLeast.slot)) >= field!(AtLeast.value)
        ),
        Opcode::Between => {
            let above = usize::from(narrow!(Between.slot)).wrapping_sub(field!(Between.low));
            test!(Between, above <= field!(Between.span))
        }
        Opcode::Passed => {
            let cursor = usize::from(narrow!(Passed.cursor));
            test!(
                Passed,
                registers.point < cursor && cursor <= field!(Passed.high)
            )
        }
        Opcode::Assign => {
            assign(
                tree.memory(),
                field!(Assign.slot),
                field!(Assign.change),
                field!(Assign.from),
            );
            go!(Assign.next)
        }
        Opcode::AtLeastSlot => {
            let memory = tree.memory();
            test!(
                AtLeastSlot,
                memory.read(field!(AtLeastSlot.a)) >= memory.read(field!(AtLeastSlot.b))
            )
        }

        Opcode::StartTimer => {
            word!(StartTimer.deadline) =
                registers.now.0.wrapping_add(field!(StartTimer.time) as u32) as i32;
            go!(StartTimer.next)
        }
        Opcode::AddNow => {
            word!(AddNow.word) = word!(AddNow.word).wrapping_add_unsigned(registers.now.0);
            go!(AddNow.next)
        }
        Opcode::Due => test!(
            Due,
            support::time_left(word!(Due.deadline), registers.now) <= 0
        ),
        Opcode::WakeAt => {
            let time = support::wake_time(word!(WakeAt.deadline), registers.now);
            word!(WakeAt.wake) = time.min(word!(WakeAt.wake));
            go!(WakeAt.next)
        }
        Opcode::NoWake => {
            word!(NoWake.wake) = NO_WAKE;
            go!(NoWake.next)
        }

        Opcode::Set => {
            word!(Set.word) = field!(Set.value) as i32;
            go!(Set.next)
        }
        Opcode::SetBits => {
            let (first, size) = place!(SetBits.items);
            let (mut item, end, mut word) = (
                op,
                op.forward(size * field!(SetBits.count)),
                field!(SetBits.first),
            );
            while item.0 != end.0 {
                *tree.memory().word(word) = read(item, (first, size)) as i32;
                (item, word) = (OpPointer(pinned(item.forward(size).0)), word + 1);
            }
            go!(SetBits.next)
        }
        Opcode::AddBits => {
            word!(AddBits.word) = word!(AddBits.word).wrapping_add(field!(AddBits.bits) as i32);
            go!(AddBits.next)
        }
        Opcode::Less => test!(
            Less,
            ops::int_less(word!(Less.word), field!(Less.value) as i32)
        ),
        Opcode::LessBits => test!(
            LessBits,
            ops::int_less(word!(LessBits.word), field!(LessBits.bits) as i32)
        ),
        Opcode::Equal if has_scripts => test!(
            Equal,
            ops::int_equal(word!(Equal.word), field!(Equal.value) as i32)
        ),
        Opcode::EqualBits if has_scripts => test!(
            EqualBits,
            ops::int_equal(word!(EqualBits.word), field!(EqualBits.bits) as i32)
        ),
        Opcode::Copy if has_scripts => {
            word!(Copy.to) = word!(Copy.from);
            go!(Copy.next)
        }
        Opcode::EqualWords if has_scripts => test!(
            EqualWords,
            ops::int_equal(word!(EqualWords.a), word!(EqualWords.b))
        ),
        Opcode::LessWords if has_scripts => test!(
            LessWords,
            ops::int_less(word!(LessWords.a), word!(LessWords.b))
        ),
        Opcode::AddSmall if has_scripts => {
            let sum = ops::int_add(word!(AddSmall.a), (field!(AddSmall.change) as i8).into());
            unless_fault!(AddSmall, sum.map(|sum| word!(AddSmall.to) = sum))
        }
        Opcode::Apply if has_scripts => {
            let result = apply_to_words(field!(Apply.op) as u8, word!(Apply.a), word!(Apply.b));
            unless_fault!(Apply, result.map(|result| word!(Apply.to) = result))
        }
        opcode @ (Opcode::ApplyLarge | Opcode::Edit) if has_large => {
            // The fields of the two lie alike.
            let places = [
                field!(ApplyLarge.to),
                field!(ApplyLarge.a),
                field!(ApplyLarge.b),
            ];
            let work = if opcode == Opcode::Edit {
                large::edit
            } else {
                large::apply
            };
            unless_fault!(
                ApplyLarge,
                work(field!(ApplyLarge.op) as u8, data(tree), &places)
            )
        }
        Opcode::CopyOwn if has_scripts => {
            let (to, from) = (word!(CopyOwn.to), word!(CopyOwn.from));
            tree.copy_own(to as u32, from as u32);
            go!(CopyOwn.next)
        }
        Opcode::Fault if has_scripts => {
            // SAFETY: with scripts, `run` has set it.
            let fault =
                core::mem::replace(unsafe { registers.fault.assume_init_mut() }, Fault::Unset);
            record(
                &mut word!(Fault.incident),
                fault,
                ScriptId(field!(Fault.script) as u16),
            );
            go!(Fault.next)
        }
        Opcode::Script => match tree.script(ScriptId(field!(Script.script) as u16), context) {
            None => go!(Script.fault),
            Some(value) => {
                if field!(Script.count) > 0 {
                    *tree.memory().word(item!(Script, 0)) = value;
                }
                test!(Script, value != 0)
            }
        },

        Opcode::Control => {
            cold_path();
            // SAFETY: it is a `&mut`.
            unsafe { tick_control(NonNull::from_mut(tree), context, op, registers.now) }
        }
        Opcode::HaltControl => {
            if let Some(control) = tree.control(ControlId(field!(HaltControl.control) as u16)) {
                control.halt();
            }
            go!(HaltControl.next)
        }
        // SAFETY: it is a `&mut`.
        Opcode::Wide if !WIDE => unsafe {
            wide_step(NonNull::from_mut(tree), context, op, registers)
        },
        // SAFETY: the validator lets nothing lead to a routine's header, and only some instructions be
        // wide. The `Runner` vouches for the scripts.
        _ => unsafe { unreachable_unchecked() },
    })
}

#[inline(always)]
fn answer(memory: Memory, field: usize) -> ControlFlow<Status, OpPointer> {
    *memory.narrow(0) = field as u16;
    Break(status(field))
}

#[inline(never)]
fn assign(memory: Memory, slot: usize, change: usize, from: usize) {
    let (old, operand) = (memory.read(slot), memory.read(from));
    let new = match change {
        _ if change == AssignOperator::Add as usize => old.wrapping_add(operand),
        _ if change == AssignOperator::Subtract as usize => old.wrapping_sub(operand),
        _ => operand,
    };
    memory.write(slot, new);
}

#[inline(never)]
fn data<'a, 'bytes, C>(tree: &mut impl Runner<'bytes, C>) -> &'a mut [u32] {
    tree.memory().words(tree.table().header().data_words)
}

#[cold]
#[inline(never)]
fn record(word: &mut i32, fault: Fault, script: ScriptId) {
    let mut incident = Incident::from_word(*word as u32);
    Incident::record(&mut incident, fault, script);
    *word = Incident::to_word(incident) as i32;
}

/// Runs a `Control` instruction, and gives its successor.
///
/// # Safety
///
/// As for [`wide_step`].
#[cold]
#[inline(never)]
unsafe fn tick_control<'bytes, C, T: Runner<'bytes, C>>(
    mut tree: NonNull<T>,
    context: &mut C,
    op: OpPointer,
    now: Instant,
) -> OpPointer {
    use fields::Control::*;
    // SAFETY: the caller vouches for it.
    let tree = unsafe { tree.as_mut() };
    let wide = op.opcode(false) == Opcode::Wide;
    let place = |field: fields::Control| Opcode::Control.shape().place(field as usize, wide);
    let field = |field| op.read_wide(place(field));
    let (id, slot, after) = (
        ControlId(field(control) as u16),
        field(status),
        op.forward(field(next)),
    );
    let Some(mut node) = tree.control(id).cloned() else {
        *tree.memory().narrow(slot) = FAILURE;
        return after;
    };
    let (table, was_idle) = (*tree.table(), *tree.memory().narrow(slot) != 0);
    // Each tick of a child is given its own rounds, which must not become this routine's.
    let header = table.header();
    let rounds =
        (header.first_frame > header.data_words).then(|| *tree.memory().word(header.data_words));

    tree.control_ports(id, &mut node, None, context);
    let mut child = |ChildRoutine(case), context: &mut C| {
        let (first, size) = place(items);
        let start = op.forward(op.read((first + case * size, size)));
        // SAFETY: it is where an `Entry` field leads.
        enter(tree, unsafe { table.entered_at(start.0) }, context, now)
    };
    let children = (field(count) / 2) as u16;
    let (answer, wake) =
        support::tick_control(&mut node, context, children, was_idle, now, &mut child);
    tree.control_ports(id, &mut node, Some(answer), context);

    if let Some(stored) = tree.control(id) {
        *stored = node;
    }
    let memory = tree.memory();
    *memory.narrow(slot) = answer as u16;
    rounds.inspect(|&rounds| *memory.word(header.data_words) = rounds);
    table
        .wake()
        .inspect(|&word| *memory.word(word) = wake.min(*memory.word(word)));
    after
}
