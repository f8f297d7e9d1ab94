//! Prints the struct of a compiled tree, its routines and its trait impls.

use ticktree_core::stored::IDLE;
use ticktree_core::{Op, RunningRange, Status};

use crate::body::FunctionBody;
use crate::routine::{Routine, call};
use crate::state::CompiledState;
use crate::{GlueCode, Graph};

/// Generated code is not the user's to tidy.
pub const QUIET: &str =
    "#[allow(unused, unreachable_code, clippy::all, clippy::pedantic, clippy::nursery)]";

impl Graph {
    /// The tree as Rust items: a struct that implements `ticktree::Tree`, and what it needs.
    pub fn print(&self, glue: &GlueCode) -> String {
        let state = CompiledState::new(self);
        let finish = state.ops().find_map(|index| self.halt_and_finish(index));
        let context = &glue.context;
        let items = ItemPrinter {
            graph: self,
            glue,
            state,
            finishing_halt: finish.map(|end| end.routine),
            tree_type: format!("{}<{}>", glue.name, glue.generic_arguments),
            state_type: format!("{}__State", glue.name.trim_start_matches("r#")),
            parameters: format!("&mut self, context: &mut {context}, now: ::ticktree::Instant"),
        };
        items.structs() + &items.inherent() + &items.tree() + &items.inspect()
    }
}

struct ItemPrinter<'a> {
    graph: &'a Graph,
    glue: &'a GlueCode,
    state: CompiledState,
    /// The routine that `halt_and_finish` runs, if the tick has that pattern.
    finishing_halt: Option<u32>,
    tree_type: String,
    state_type: String,
    /// The parameters of every routine.
    parameters: String,
}

impl ItemPrinter<'_> {
    fn structs(&self) -> String {
        let (header, name, generics) = (&self.glue.header, &self.glue.name, &self.glue.generics);
        let state = &self.state_type;
        let [mut slots, mut zeroes, mut fields] = [const { String::new() }; 3];
        // Thumb-1 reaches 32 bytes with one load of a byte, and 128 with that of a word.
        let mut smallest_first = Vec::from_iter(self.state.fields());
        smallest_first.sort_by_key(|slot| slot.bytes);
        for slot in smallest_first {
            slots += &format!("{}: {},\n", slot.name(), slot.ty());
            zeroes += &format!("{}: 0, ", slot.name());
        }
        for field in &self.glue.fields {
            fields += &format!("{} {}: {},\n", field.header, field.name, field.ty);
        }
        format!(
            "#[allow(non_camel_case_types)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
struct {state} {{\n{slots}}}
impl {state} {{ const IDLE: Self = Self {{ {zeroes} }}; }}
{header} struct {name}<{generics}> {{\nstate: {state},\n{fields}}}
"
        )
    }

    fn inherent(&self) -> String {
        let (generics, node_names) = (&self.glue.generics, &self.glue.node_names);
        let (tree, state) = (&self.tree_type, &self.state_type);
        let constness = if self.glue.runtime_new { "" } else { "const" };
        let mut fields = String::new();
        for field in &self.glue.fields {
            fields += &format!("{}: {}, ", field.name, field.initial);
        }
        let names = match node_names.is_empty() {
            true => String::new(),
            false => format!(
                "/// Each node's name, by `NodeId`.\npub const NODE_NAMES: &'static [&'static str] = &{node_names:?};"
            ),
        };
        let halt_and_finish = self.halt_and_finish().unwrap_or_default();
        let routines = self.state.routines.values();
        let routines: String = routines.map(|routine| self.routine(routine)).collect();
        format!(
            "{QUIET}
impl<{generics}> {tree} {{
{names}
/// A tree that was never ticked.
pub {constness} fn new() -> Self {{ Self {{ state: {state}::IDLE, {fields} }} }}
{routines}{halt_and_finish}}}
impl<{generics}> ::core::default::Default for {tree} {{ fn default() -> Self {{ Self::new() }} }}
"
        )
    }

    /// One function. A long routine has one more for each piece, and only calls those in turn: a
    /// piece returns `Ok` with the answer, or `Err` with the op at which another must go on.
    fn routine(&self, routine: &Routine) -> String {
        let (context_generics, parameters) = (&self.glue.context_generics, &self.parameters);
        let start = routine.start;
        let entrances = routine.entrances(self.graph);
        let body = |ops| {
            FunctionBody::new(self.graph, &self.state, self.glue, ops, routine.is_split())
                .print(&entrances)
        };
        let Some(mut bodies) = routine.pieces().map(body).collect::<Option<Vec<_>>>() else {
            return self.routine(&routine.cut_finer());
        };

        let mut pieces = String::new();
        let work = if routine.is_split() {
            let mut arms = String::new();
            for (ops, body) in routine.pieces().zip(bodies) {
                let (first, last) = (ops[0], ops[ops.len() - 1]);
                let name = format!("routine_{start}_from_{first}");
                arms += &format!("{last}..={first} => self.{name}(context, now, at, point),\n");
                pieces += &format!(
                    "#[inline(never)]
fn {name}<{context_generics}>({parameters}, mut at: u32, mut point: i32)
-> ::core::result::Result<::ticktree::Status, (u32, i32)> {{\n{body}}}\n"
                );
            }
            format!(
                "loop {{ match (match at {{\n{arms}_ => return ::ticktree::Status::Failure }}) {{
::core::result::Result::Ok(status) => return status,
::core::result::Result::Err(next) => (at, point) = next,
}} }}"
            )
        } else {
            bodies.remove(0)
        };
        let at = if routine.is_split() { start } else { 0 };
        // The tick has one caller, which should pay for no second frame even at `opt-level = "z"`.
        let is_tick = start == self.graph.target(self.graph.summary.tick);
        let answers = routine.ops.iter().any(|&index| match self.graph.op(index) {
            Op::Return { status } => status != Status::Idle,
            op => matches!(op, Op::Action { .. }),
        });
        // `#[inline]` compiles a routine beside its callers, where unused arguments can be dropped.
        let inline = match (is_tick || self.only_finishes(start), answers) {
            (true, _) => "#[inline(always)]",
            (false, false) => "#[inline] #[cold]",
            (false, true) => "#[inline]",
        };
        format!(
            "{inline}
fn routine_{start}<{context_generics}>({parameters}) -> ::ticktree::Status {{
let (mut at, mut point): (u32, i32) = ({at}, 0);
{work}}}
{pieces}"
        )
    }

    /// Whether a routine has no caller but `halt_and_finish`.
    fn only_finishes(&self, start: u32) -> bool {
        self.finishing_halt == Some(start)
            && !self.state.ops().any(|index| {
                self.graph.halt_and_finish(index).is_none()
                    && self.graph.callees(index).contains(&start)
            })
    }

    fn halt_and_finish(&self) -> Option<String> {
        let (halt, root) = (call(self.finishing_halt?), self.state.variable(0)?);
        let (context, context_generics) = (&self.glue.context, &self.glue.context_generics);
        // A tree with no timer should not hold the time in a register just for this call.
        let (parameter, time) = match self.state.wake {
            Some(_) => (", now: ::ticktree::Instant", ""),
            None => ("", "let now = ::ticktree::Instant::ZERO;"),
        };
        // Being generic, it is compiled beside the routines that it calls, not with copies of them.
        Some(format!(
            "#[inline(never)] #[cold]
fn halt_and_finish<{context_generics}>(&mut self, context: &mut {context}, cursor: impl ::core::convert::Into<i32>{parameter})
-> ::ticktree::Status {{ let cursor: i32 = cursor.into(); {time} {halt}; {} = cursor as {}; ::ticktree::support::finished(cursor) }}
",
            root.place(),
            root.ty()
        ))
    }

    fn tree(&self) -> String {
        let (graph, glue) = (self.graph, self.glue);
        let (context, reset) = (&glue.context, &glue.reset);
        let (tree, state, parameters) = (&self.tree_type, &self.state_type, &self.parameters);
        let mut generics = vec![glue.generics.as_str(), &glue.context_generics];
        generics.retain(|list| !list.is_empty());
        let generics = generics.join(", ");
        let tick = call(graph.target(graph.summary.tick));
        let halt = graph.target(graph.summary.halt);
        // Sharing it saves a function.
        let halt = match self.finishing_halt == Some(halt) {
            true => self.state.call_halt_and_finish(&format!("{IDLE}i32")),
            false => call(halt),
        };
        let controls = (0..glue.controls.len()).map(|id| glue.control_call("reset", id));
        let controls: String = controls.collect();
        let blackboard = glue.blackboard_method() + &glue.tree_methods;
        format!(
            "{QUIET}
impl<{generics}> ::ticktree::Tree<{context}> for {tree} {{
#[inline]
fn tick({parameters}) -> ::ticktree::Status {{ {tick} }}
#[inline]
fn halt({parameters}) {{ {halt}; }}
#[inline]
fn reset({parameters}) {{ {halt}; self.state = {state}::IDLE; {controls} {reset} }}
{blackboard}}}
"
        )
    }

    fn inspect(&self) -> String {
        let (generics, tree) = (&self.glue.generics, &self.tree_type);
        let wake = match self.state.wake {
            Some(wake) => format!(
                "::ticktree::support::wake_after(::ticktree::Inspect::status(self), {})",
                self.state.place(wake.cell)
            ),
            None => "::core::option::Option::None".into(),
        };
        let mut arms = String::new();
        for (node, range) in self.graph.running_ranges.iter().enumerate() {
            if *range != RunningRange::NEVER {
                let (cursor, low, high) = (self.state.place(range.cell), range.low, range.high);
                arms += &format!("{node} => ({cursor} as u16, {low}, {high}),\n");
            }
        }
        let description = self.glue.description_method();
        let (root, node_count) = (self.state.place(0), self.graph.running_ranges.len());
        format!(
            "{QUIET}
impl<{generics}> ::ticktree::Inspect for {tree} {{
{description}#[inline]
fn status(&self) -> ::ticktree::Status {{ ::ticktree::support::status({root} as u16) }}
#[inline]
fn wake_after(&self) -> ::core::option::Option<::ticktree::Millis> {{ {wake} }}
#[inline]
fn node_count(&self) -> u16 {{ {node_count} }}
#[inline]
fn is_running(&self, node: ::ticktree::NodeId) -> bool {{
let (cursor, low, high): (u16, u16, u16) = match node.0 {{\n{arms}_ => return false }};
low <= cursor && cursor <= high
}}
}}
"
        )
    }
}
