//! The first of the interpreter's two loops, in which every tick starts.
//!
//! One loop that knows every op needs more registers than a Cortex-M0 has, and so spends much of its
//! time saving and loading them. But most ticks only call leaves, jump on a cursor and finish. This
//! loop knows just those ops, and fits in the three spare registers.
//!
//! At the first other op, such as a timer, a script or a halt, it hands its position to the
//! [full loop](super::full_loop), which runs the rest of that tick. So a tree pays for the big loop
//! only in the ticks that need it.
//!
//! The shape of this code was chosen by counting cycles. Run `tickbench hil` after any change.

use core::hint::cold_path;

use super::format::Opcode;
use super::full_loop::RestOfTick;
use super::leaf_calls::{actions, condition, poll};
use super::op_pointer::OpPointer;
use super::{Bindings, Cells, TableTree};
use crate::script::Blackboard;
use crate::{Instant, Status, Tree};

impl<C, B: Bindings<C>, S: Cells> Tree<C> for TableTree<'_, C, B, S> {
    #[inline]
    fn tick(&mut self, context: &mut C, now: Instant) -> Status {
        let (table, bindings, cells) = self.parts();
        let mut op = actions(bindings, context, OpPointer::start_of_tick(table));
        'hot: {
            // Reading the opcode again keeps the tests a chain of comparisons, in this order. That
            // beats a jump table.
            while op.opcode() != Opcode::Finish {
                op = match op.opcode_afresh() {
                    Opcode::Condition => condition(bindings, context, op),
                    Opcode::Poll => poll(bindings, cells, context, op),
                    Opcode::Dispatch => op.dispatch(cells),
                    _ if op.opcode() == Opcode::Wait
                        && let Some(status) = op.wait(cells) =>
                    {
                        return status;
                    }
                    _ => break 'hot,
                };
                op = actions(bindings, context, op);
            }
            if let Some(status) = op.finish(cells) {
                return status;
            }
        }
        cold_path();
        run_full_loop(self, context, &now, op)
    }

    fn halt(&mut self, context: &mut C, now: Instant) {
        run_full_loop(self, context, &now, OpPointer::start_of_halt(self.table()));
    }

    fn reset(&mut self, context: &mut C, now: Instant) {
        self.halt(context, now);
        self.cells_mut().fill(0);
        self.bindings_mut().reset();
    }

    fn blackboard(&mut self) -> Option<&mut dyn Blackboard> {
        self.bindings_mut().blackboard()
    }
}

/// The time comes by reference, so that it waits on the stack and takes no register from the loop.
#[inline(never)]
fn run_full_loop<C, B: Bindings<C>, S: Cells>(
    tree: &mut TableTree<C, B, S>,
    context: &mut C,
    now: &Instant,
    op: OpPointer,
) -> Status {
    let (table, bindings, cells) = tree.parts();
    let rest = RestOfTick {
        table,
        cells,
        context,
        now,
        op,
    };
    // SAFETY: these are the bindings of the tree that `rest` was taken from.
    unsafe { bindings.run_rest(rest) }
}
