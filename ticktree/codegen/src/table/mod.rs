//! Writes a graph as a table.
//!
//! Each instruction costs about ten cycles to reach, so the work here is to need few. Every routine
//! is translated from its last op to its first. `fuse` looks at the instructions that an op leads to,
//! and joins them with its own where the interpreter has one for the pair. `code` keeps one copy of
//! equal tails. Only what can then be reached is handed to the assembler.

mod code;
mod fuse;

use std::collections::{BTreeSet, HashMap};

use ticktree_core::table::{Assembler, InstructionSink, Opcode, TablePlan, translate};
use ticktree_core::{BuildError, NodeId, Op, RoutineKind, ScriptId, StateSlot, Status};

use self::code::RoutineCode;
use crate::Graph;

/// A routine of at most so many instructions is copied into its callers.
const MOST_INLINED: usize = 1;

/// One use of a script, with its successors as instructions.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "they are those of `Op::Script`")]
pub struct ScriptUse {
    pub script: ScriptId,
    pub into: Option<StateSlot>,
    pub yes: u32,
    pub no: u32,
    pub fault: u32,
}

/// What a tree from a file adds to its table.
pub trait TableScripts {
    /// The words of data, with the slots.
    fn data_words(&self) -> usize;

    /// Adds the instructions of a script, and returns the first.
    fn script(&self, script: ScriptUse, out: &mut dyn InstructionSink) -> u32;

    /// The same for one that chooses a case, and leads to that directly. Any value that is no
    /// case leads to the last.
    fn choice(&self, script: ScriptUse, cases: &[u32], out: &mut dyn InstructionSink) -> u32;

    /// The table's interface.
    fn interface(&self) -> &[u8];
}

impl Graph {
    /// The tree as a table whose leaves and scripts are those of its bindings.
    pub fn table(&self) -> Result<Vec<u8>, BuildError> {
        TableWriter::new(self, None).write()
    }

    /// The tree as a table with its scripts in it.
    pub fn table_with(&self, scripts: &dyn TableScripts) -> Result<Vec<u8>, BuildError> {
        TableWriter::new(self, Some(scripts)).write()
    }
}

struct TableWriter<'a> {
    graph: &'a Graph,
    scripts: Option<&'a dyn TableScripts>,
    /// The slots that something reads. Writes to the others are left out.
    read: BTreeSet<u16>,
    /// By the first op of a routine, how many ops call it.
    callers: HashMap<u32, usize>,
    /// The code and start of each routine that has been translated, by [`routine_id`].
    routines: HashMap<u32, (RoutineCode, u32)>,
}

/// The halt of a tree may be both called and entered, and ends differently each way.
fn routine_id(start: u32, kind: RoutineKind) -> u32 {
    2 * start + kind as u32
}

impl<'a> TableWriter<'a> {
    fn new(graph: &'a Graph, scripts: Option<&'a dyn TableScripts>) -> Self {
        let mut writer = Self {
            graph,
            scripts,
            read: graph
                .running_ranges
                .iter()
                .map(|range| range.cell)
                .collect(),
            callers: HashMap::new(),
            routines: HashMap::new(),
        };
        writer.read.extend(graph.summary.wake.map(|wake| wake.cell));
        let entered = [graph.summary.tick, graph.summary.halt]
            .map(|it| (graph.target(it), RoutineKind::Entered));
        let (mut found, mut open) = (BTreeSet::new(), Vec::from(entered));
        while let Some((start, kind)) = open.pop() {
            if !found.insert((start, kind)) {
                continue;
            }
            let ops = Vec::from_iter(graph.ops_from(start));
            writer.read.extend(graph.cells_read_by(&ops));
            for index in ops {
                match graph.op(index) {
                    Op::Call { routine, .. } => {
                        *writer.callers.entry(graph.target(routine)).or_default() += 1;
                        open.push((graph.target(routine), RoutineKind::Called));
                    }
                    Op::Control { .. } => open.extend(
                        graph
                            .callees(index)
                            .into_iter()
                            .map(|it| (it, RoutineKind::Entered)),
                    ),
                    Op::RestorePoint { slot, .. } => _ = writer.read.insert(slot.cell),
                    _ => {}
                }
            }
        }
        // A routine's ops are made before those of its callers.
        for (start, kind) in found {
            let mut code = RoutineCode::default();
            let end = |code: &mut RoutineCode, status: Status| match kind {
                RoutineKind::Called => code.add(Opcode::Return, &[]),
                RoutineKind::Entered => code.add(Opcode::Finish, &[status as u32]),
            };
            let first = writer.translate(start, &mut code, &end, 0);
            writer
                .routines
                .insert(routine_id(start, kind), (code, first));
        }
        writer
    }

    /// Adds the instructions of the routine that starts at this op. `end` makes those of a `Return`.
    fn translate(
        &self,
        start: u32,
        code: &mut RoutineCode,
        end: &dyn Fn(&mut RoutineCode, Status) -> u32,
        depth: usize,
    ) -> u32 {
        let graph = self.graph;
        let (mut ids, mut loops) = (HashMap::new(), Vec::new());
        for index in graph.ops_from(start) {
            let id = |ids: &HashMap<u32, u32>, label| ids[&graph.target(label)];
            let made = match graph.op(index) {
                Op::Return { status } => end(code, status),
                Op::Again { to, most_rounds } => {
                    let spent = end(code, Status::Failure);
                    let again = code.open_loop(spent);
                    loops.push((again, to, most_rounds));
                    again
                }
                Op::Call { routine, next } => {
                    self.call(graph.target(routine), id(&ids, next), code, depth)
                }
                Op::Control {
                    control,
                    children,
                    cases,
                    into,
                    next,
                } => {
                    let cases = graph.cases(cases, 2 * u32::from(children));
                    let cases: Vec<_> = cases
                        .map(|it| routine_id(it, RoutineKind::Entered))
                        .collect();
                    let fields = [
                        id(&ids, next),
                        control.0.into(),
                        into.cell.into(),
                        cases.len() as u32,
                    ];
                    code.add_with(Opcode::Control, &fields, &|case| cases[case])
                }
                op => self
                    .fused(index, op, &ids, code)
                    .unwrap_or_else(|| self.plain(op, &ids, code)),
            };
            ids.insert(index, made);
        }
        for (again, to, most_rounds) in loops {
            code.close_loop(again, ids[&graph.target(to)], most_rounds);
        }
        ids[&start]
    }

    fn plain(&self, mut op: Op, ids: &HashMap<u32, u32>, code: &mut RoutineCode) -> u32 {
        let graph = self.graph;
        let cases: Vec<_> = match op {
            Op::Dispatch { cases, count, .. } => graph
                .cases(cases, count.into())
                .map(|it| ids[&it])
                .collect(),
            _ => Vec::new(),
        };
        for label in op.labels_mut().into_iter().flatten() {
            label.index = ids[&graph.target(*label)];
        }
        translate(op, code, graph.summary.wake, &|case| cases[case])
    }

    fn call(&self, routine: u32, next: u32, code: &mut RoutineCode, depth: usize) -> u32 {
        /// Each level of copies is translated again for every level above it.
        const MOST_DEPTH: usize = 8;
        let id = routine_id(routine, RoutineKind::Called);
        let (callee, start) = &self.routines[&id];
        let is_small = callee.reached(*start).len() <= MOST_INLINED + 1;
        let is_only_call = self.callers[&routine] == 1
            && !self
                .routines
                .contains_key(&routine_id(routine, RoutineKind::Entered));
        match (is_small || is_only_call) && depth < MOST_DEPTH {
            true => self.translate(routine, code, &|_, _| next, depth + 1),
            false => code.add(Opcode::Call, &[next, id]),
        }
    }

    fn write(&self) -> Result<Vec<u8>, BuildError> {
        let graph = self.graph;
        let [halt, tick] = [graph.summary.halt, graph.summary.tick]
            .map(|it| routine_id(graph.target(it), RoutineKind::Entered));
        let (mut used, mut open) = (BTreeSet::new(), vec![halt, tick]);
        while let Some(id) = open.pop() {
            if used.insert(id) {
                open.extend(self.routines[&id].0.callees(self.routines[&id].1));
            }
        }
        let mut plan = TablePlan::default().with(graph.running_ranges.len() as u16, &graph.summary);
        graph
            .running_ranges
            .iter()
            .for_each(|&range| plan.include(range));
        plan.has_loops = graph.ops.iter().any(|op| matches!(op, Op::Again { .. }));
        plan.data_words = self
            .scripts
            .map_or(plan.data_words, TableScripts::data_words);
        let interface = self.scripts.map_or(&[][..], TableScripts::interface);

        let mut buffer = vec![0; 8 * graph.ops.len() + interface.len() + 256];
        loop {
            let mut out = Assembler::new(&mut buffer, plan);
            let mut starts = HashMap::new();
            for &id in &used {
                let (code, start) = &self.routines[&id];
                out.begin_routine([RoutineKind::Called, RoutineKind::Entered][id as usize % 2]);
                let start = code.write(*start, &starts, &mut out);
                starts.insert(id, out.end_routine(start));
            }
            for (node, &range) in (0..).map(NodeId).zip(&graph.running_ranges) {
                out.set_range(node, range);
            }
            match out.finish(starts[&halt], interface) {
                Err(BuildError::TableFull { .. }) => buffer.resize(2 * buffer.len(), 0),
                table => return table.map(|table| table.bytes().to_vec()),
            }
        }
    }
}

impl Graph {
    /// The ops of the routine that starts here, successors first, with no pattern left out.
    fn ops_from(&self, start: u32) -> BTreeSet<u32> {
        let (mut reached, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(index) = open.pop() {
            if reached.insert(index) {
                match self.op(index) {
                    op @ (Op::Action { .. } | Op::Passed { .. }) => {
                        open.extend(op.labels().map(|it| self.target(it)))
                    }
                    _ => open.extend(self.successors(index)),
                }
            }
        }
        reached
    }
}
