//! The back end for tables: entries as words of data, and scripts as instructions in the tree's code.
//!
//! `layout` places the entries, and `scripts` writes the instructions. `host` uses both to make a
//! table with no tree in it, in which the reference model runs one script at a time.

mod host;
mod layout;
mod scripts;

use ticktree_codegen::{Graph, ScriptUse, TableScripts};
use ticktree_core::table::InstructionSink;
use ticktree_core::table::interface::InterfaceWriter;

pub use self::host::HostInterpreter;
pub(crate) use self::host::HostScripts;
pub(crate) use self::layout::DataLayout;
use self::scripts::ScriptWriter;
use crate::blackboard::Program;
use crate::{Diagnostic, Result};

impl Program {
    /// A graph of this tree as a table with its scripts, for leaves that are bound by id and take no
    /// ports. Stand-ins are such leaves.
    pub fn table(&self, graph: &Graph) -> Result<Vec<u8>> {
        let layout = DataLayout::new(self, graph.summary.cells, self.entry_kinds())?;
        layout.table(graph, layout.interface(true))
    }
}

impl DataLayout<'_> {
    /// The table of a graph, with the nodes that `interface` has been given.
    pub fn table(&self, graph: &Graph, interface: InterfaceWriter<'_>) -> Result<Vec<u8>> {
        let interface = interface.finish(self.incident, self.program.constants_digest());
        let table = graph.table_with(&InStream(self, &interface));
        table.map_err(|error| {
            Diagnostic::without_span(format!("the tree cannot be a table: {error}"))
        })
    }
}

struct InStream<'a>(&'a DataLayout<'a>, &'a [u8]);

impl TableScripts for InStream<'_> {
    fn data_words(&self) -> usize {
        self.0.words
    }

    fn script(&self, script: ScriptUse, out: &mut dyn InstructionSink) -> u32 {
        ScriptWriter::write(self.0, script, None, out)
    }

    fn choice(&self, script: ScriptUse, cases: &[u32], out: &mut dyn InstructionSink) -> u32 {
        ScriptWriter::write(self.0, script, Some(cases), out)
    }

    fn interface(&self) -> &[u8] {
        self.1
    }
}
