//! Runs one script at a time on this computer, with the interpreter that tables use.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use ticktree_codegen::ScriptUse;
use ticktree_core::script::{Blackboard, EntryId, Fault, Incident, Value};
use ticktree_core::table::interface::{EntryKind, Interface};
use ticktree_core::table::{
    Assembler, InstructionSink, Opcode, OwnedTable, TablePlan, run_scripts,
};
use ticktree_core::{BuildError, RoutineKind, ScriptId, StateSlot, Status};

use super::{DataLayout, ScriptWriter};
use crate::blackboard::Program;
use crate::{Diagnostic, Result};

/// The slot that says which script to run, the one that takes its value, and the cells of all slots.
const SCRIPT: StateSlot = StateSlot::narrow(1);
const VALUE: StateSlot = StateSlot::wide(2);
const CELLS: u16 = 4;

/// A table whose tick runs the script that [`SCRIPT`] names, and fails if that faults.
#[derive(Debug)]
pub(crate) struct HostScripts {
    table: OwnedTable,
    /// The words that hold the entries.
    pub state: Range<usize>,
}

impl HostScripts {
    pub fn new(program: &Program) -> Result<Self> {
        // Tools may write any text, so none works as an enum.
        let kinds = program.entry_kinds().into_iter().zip(&program.entries);
        let kinds = kinds.map(|(kind, entry)| match kind {
            EntryKind::Symbol => EntryKind::Text(entry.storage().words() as u8),
            _ => kind,
        });
        let mut layout = DataLayout::new(program, CELLS, kinds.collect())?;
        layout.wipes_texts = true;
        let interface = layout.interface(false).finish(layout.incident, 0);
        let mut buffer = vec![0; 64 * program.scripts.len() + interface.len() + 256];
        loop {
            let data_words = layout.words;
            let mut out = Assembler::new(
                &mut buffer,
                TablePlan {
                    data_words,
                    ..TablePlan::default()
                },
            );
            let halt = write_routines(&layout, &mut out);
            match out.finish(halt, &interface) {
                Ok(table) => {
                    return Ok(Self {
                        table: table.into(),
                        state: layout.state,
                    });
                }
                Err(BuildError::TableFull { .. }) => buffer.resize(2 * buffer.len(), 0),
                Err(_) => {
                    return Err(Diagnostic::without_span(
                        "the tree's scripts take more than 16 MB",
                    ));
                }
            }
        }
    }
}

/// Returns the halt, which does nothing.
fn write_routines(layout: &DataLayout<'_>, out: &mut Assembler<'_>) -> u32 {
    let finish =
        |out: &mut Assembler<'_>, status: Status| out.add(Opcode::Finish, &[status as u32]);
    out.begin_routine(RoutineKind::Entered);
    let idle = finish(out, Status::Idle);
    let halt = out.end_routine(idle);

    out.begin_routine(RoutineKind::Entered);
    let [done, fault] = [Status::Success, Status::Failure].map(|status| finish(out, status));
    let scripts = (0..layout.program.scripts.len() as u16).map(ScriptId);
    let (into, yes, no) = (Some(VALUE), done, done);
    let write = |script| {
        ScriptWriter::write(
            layout,
            ScriptUse {
                script,
                into,
                yes,
                no,
                fault,
            },
            None,
            out,
        )
    };
    let starts: Vec<_> = scripts.map(write).collect();
    let start = out.add_with(
        Opcode::Dispatch,
        &[fault, SCRIPT.cell.into(), 0, starts.len() as u32],
        &|it| starts[it],
    );
    out.end_routine(start);
    halt
}

/// A tree's entries and scripts, with no tree. Two of one program are equal if their entries are,
/// whatever faults they have met.
#[derive(Clone, Debug)]
pub struct HostInterpreter {
    scripts: Arc<HostScripts>,
    cells: Vec<u64>,
}

impl HostInterpreter {
    pub(crate) fn new(scripts: Arc<HostScripts>) -> Self {
        let cells = vec![0; scripts.table.table().cells()];
        let mut interpreter = Self { scripts, cells };
        interpreter.reset();
        interpreter
    }

    /// Returns every entry to its starting state, and forgets any fault.
    pub fn reset(&mut self) {
        self.cells.fill(0);
        let (interface, data) = self.parts();
        interface.start(data);
    }

    /// Runs a script for its value. `None` if it faulted: the writes before the fault stay.
    pub fn run(&mut self, script: ScriptId) -> Option<i32> {
        bytemuck::must_cast_slice_mut(&mut self.cells)[usize::from(SCRIPT.cell)] = script.0;
        let status = run_scripts(self.scripts.table.table(), &mut self.cells);
        (status == Ok(Status::Success)).then(|| self.data()[usize::from(VALUE.cell / 2)] as i32)
    }

    fn data(&self) -> &[u32] {
        bytemuck::must_cast_slice(&self.cells)
    }

    fn parts(&mut self) -> (Interface<'_>, &mut [u32]) {
        let interface = Interface::of(self.scripts.table.table());
        (interface, bytemuck::must_cast_slice_mut(&mut self.cells))
    }

    fn state(&self) -> &[u32] {
        &self.data()[self.scripts.state.clone()]
    }
}

impl Blackboard for HostInterpreter {
    fn get(&self, entry: EntryId) -> Option<Value<'_>> {
        Interface::of(self.scripts.table.table()).get(self.data(), entry)
    }

    fn set(&mut self, entry: EntryId, value: Value<'_>) -> Result<(), Fault> {
        let (interface, data) = self.parts();
        interface.set(data, entry, value)
    }

    fn take_fault(&mut self) -> Option<Incident> {
        let (interface, data) = self.parts();
        interface.take_fault(data)
    }
}

impl PartialEq for HostInterpreter {
    fn eq(&self, other: &Self) -> bool {
        self.state() == other.state()
    }
}

impl Eq for HostInterpreter {}

impl Hash for HostInterpreter {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.state().hash(state);
    }
}
