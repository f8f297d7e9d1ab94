//! Prints the struct of a compiled tree, its routines and its trait impls.

use ticktree_core::{Mark, Op, Status, stored};

use crate::body::Body;
use crate::routine::Routine;
use crate::spelling::{call, call_halt_and_finish};
use crate::state::State;
use crate::{Glue, Graph};

/// Generated code is not the user's to tidy.
const QUIET: &str =
    "#[allow(unused, unreachable_code, clippy::all, clippy::pedantic, clippy::nursery)]";

pub(crate) fn print(graph: &Graph, glue: &Glue) -> String {
    let state = State::new(graph);
    let mut ops = state.routines.values().flat_map(|routine| &routine.ops);
    let finishing_halt = ops
        .find_map(|&index| graph.halt_and_finish(index))
        .map(|end| end.routine);
    let items = Items {
        graph,
        glue,
        state,
        finishing_halt,
    };
    [
        items.structs(),
        items.inherent(),
        items.tree(),
        items.inspect(),
    ]
    .concat()
}

struct Items<'a> {
    graph: &'a Graph,
    glue: &'a Glue,
    state: State,
    /// The routine that `halt_and_finish` runs, if the tick has that shape.
    finishing_halt: Option<u32>,
}

impl Items<'_> {
    fn structs(&self) -> String {
        let Glue {
            header,
            name,
            generics,
            ..
        } = self.glue;
        let state = self.state_type();
        let slots: String = self
            .state
            .fields()
            .map(|field| format!("{}: {},\n", field.name(), field.ty()))
            .collect();
        let zeroes: String = self
            .state
            .fields()
            .map(|field| format!("{}: 0, ", field.name()))
            .collect();
        let fields = self.glue.fields.iter();
        let fields: String = fields
            .map(|field| format!("{} {}: {},\n", field.header, field.name, field.ty))
            .collect();
        format!(
            "#[allow(non_camel_case_types)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct {state} {{\n{slots}}}
impl {state} {{ const IDLE: Self = Self {{ {zeroes} }}; }}
{header} struct {name}<{generics}> {{\nstate: {state},\n{fields}}}
"
        )
    }

    fn inherent(&self) -> String {
        let Glue {
            generics,
            node_names,
            ..
        } = self.glue;
        let (tree, state) = (self.tree_type(), self.state_type());
        let constness = if self.glue.runtime_new { "" } else { "const" };
        let fields: String = self
            .glue
            .fields
            .iter()
            .map(|field| format!("{}: {}, ", field.name, field.initial))
            .collect();
        let names = match node_names.is_empty() {
            true => String::new(),
            false => format!(
                "/// Each node's name, by `NodeId`.\npub const NODE_NAMES: &'static [&'static str] = &{node_names:?};"
            ),
        };
        let halt_and_finish = self.halt_and_finish().unwrap_or_default();
        let routines: String = self
            .state
            .routines
            .values()
            .map(|routine| self.routine(routine))
            .collect();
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

    fn routine(&self, routine: &Routine) -> String {
        let Glue {
            context,
            context_generics,
            ..
        } = self.glue;
        let start = routine.start;
        let entrances = routine.entrances(self.graph);
        let body = |ops| {
            Body::new(self.graph, &self.state, self.glue, ops, routine.is_split()).print(&entrances)
        };
        let parameters = format!("&mut self, context: &mut {context}, now: ::ticktree::Instant");

        let mut pieces = String::new();
        let work = if routine.is_split() {
            let mut arms = String::new();
            for ops in routine.pieces() {
                let (name, last) = (
                    format!("routine_{start}_from_{}", ops[0]),
                    ops[ops.len() - 1],
                );
                arms += &format!(
                    "{last}..={} => self.{name}(context, now, at, point),\n",
                    ops[0]
                );
                pieces += &format!(
                    "#[inline(never)]
fn {name}<{context_generics}>({parameters}, mut at: u32, mut point: i32)
-> ::core::result::Result<::ticktree::Status, (u32, i32)> {{\n{}}}\n",
                    body(ops)
                );
            }
            format!(
                "loop {{ match (match at {{\n{arms}_ => return ::ticktree::Status::Failure }}) {{
::core::result::Result::Ok(status) => return status,
::core::result::Result::Err(next) => (at, point) = next,
}} }}"
            )
        } else {
            body(&routine.ops)
        };
        // The tick has one caller, which should pay for no second frame even at `opt-level = "z"`.
        let is_tick = start == self.graph.target(self.graph.outline.tick);
        let answers = |&index| matches!(self.graph.op(index), Op::Return { status } if status != Status::Idle);
        let only_halts = !routine
            .ops
            .iter()
            .any(|index| answers(index) || self.graph.after_action(*index).is_some());
        // `#[inline]` compiles a routine beside its callers, where unused arguments can be dropped.
        let inline = match (is_tick || self.only_finishes(start), only_halts) {
            (true, _) => "#[inline(always)]",
            (false, true) => "#[inline] #[cold]",
            (false, false) => "#[inline]",
        };
        format!(
            "{inline}
fn routine_{start}<{context_generics}>({parameters}) -> ::ticktree::Status {{
let (mut at, mut point): (u32, i32) = ({start}, 0);
{work}}}
{pieces}"
        )
    }

    /// Whether a routine has no caller but `halt_and_finish`.
    fn only_finishes(&self, start: u32) -> bool {
        let mut ops = self
            .state
            .routines
            .values()
            .flat_map(|routine| &routine.ops);
        self.finishing_halt == Some(start)
            && !ops.any(|&index| {
                self.graph.halt_and_finish(index).is_none()
                    && self.graph.callees(index).contains(&start)
            })
    }

    fn halt_and_finish(&self) -> Option<String> {
        let (halt, root) = (call(self.finishing_halt?), self.state.variable(0)?);
        let Glue {
            context,
            context_generics,
            ..
        } = self.glue;
        // A tree with no timer should not hold the time in a register just for this call.
        let (parameter, time) = match self.graph.outline.wake {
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
        let Glue {
            generics,
            context_generics,
            context,
            reset,
            ..
        } = self.glue;
        let (tree, state) = (self.tree_type(), self.state_type());
        let generics = [generics.as_str(), context_generics]
            .into_iter()
            .filter(|list| !list.is_empty());
        let generics = generics.collect::<Vec<_>>().join(", ");
        let [tick, halt] = [self.graph.outline.tick, self.graph.outline.halt]
            .map(|label| self.graph.target(label));
        // Sharing it saves a function.
        let halt = match self.finishing_halt == Some(halt) {
            true => call_halt_and_finish(self.graph, &format!("{}i32", stored::IDLE)),
            false => call(halt),
        };
        let tick = call(tick);
        let controls: String = (0..self.glue.controls.len())
            .map(|id| self.glue.control_call("reset", id))
            .collect();
        let parameters = format!("&mut self, context: &mut {context}, now: ::ticktree::Instant");
        let blackboard = self.glue.blackboard_method();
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
        let (generics, tree) = (&self.glue.generics, self.tree_type());
        let place = |cell| {
            self.state
                .variable(cell)
                .expect("cursors are always kept")
                .place()
        };
        let wake = self
            .graph
            .outline
            .wake
            .map_or("::core::option::Option::None".into(), |wake| {
                format!(
                    "::ticktree::support::wake_after(::ticktree::Inspect::status(self), {})",
                    place(wake.cell)
                )
            });
        let marks = self
            .graph
            .marks
            .iter()
            .enumerate()
            .filter(|(_, mark)| **mark != Mark::NEVER);
        let arms: String = marks
            .map(|(node, Mark { cell, low, high })| {
                format!("{node} => ({} as u16, {low}, {high}),\n", place(*cell))
            })
            .collect();
        let description = self.glue.description_method();
        format!(
            "{QUIET}
impl<{generics}> ::ticktree::Inspect for {tree} {{
{description}#[inline]
fn status(&self) -> ::ticktree::Status {{ ::ticktree::support::status({} as u16) }}
#[inline]
fn wake_after(&self) -> ::core::option::Option<::ticktree::Millis> {{ {wake} }}
#[inline]
fn node_count(&self) -> u16 {{ {} }}
#[inline]
fn is_running(&self, node: ::ticktree::NodeId) -> bool {{
let (cursor, low, high): (u16, u16, u16) = match node.0 {{\n{arms}_ => return false }};
low <= cursor && cursor <= high
}}
}}
",
            place(0),
            self.graph.marks.len()
        )
    }

    fn tree_type(&self) -> String {
        format!("{}<{}>", self.glue.name, self.glue.generic_arguments)
    }

    fn state_type(&self) -> String {
        format!("{}__State", self.glue.name.trim_start_matches("r#"))
    }
}
