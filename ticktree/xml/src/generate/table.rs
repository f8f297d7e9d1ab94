//! The same tree as a table in flash. Its leaves, entries and scripts are those of the compiled form.

use std::fmt::Write;

use crate::blackboard::rust::EntriesType;
use ticktree_codegen::{GlueCode, QUIET};

use super::controls::ControlInstance;
use super::{ENTRIES, forward_blackboard};
use crate::{Definition, LeafKind};

/// `glue` gives the name and the leaves, and `bound` is the trait.
pub(super) fn print(
    definition: &Definition,
    glue: &GlueCode,
    entries: &EntriesType<'_>,
    controls: &[ControlInstance],
    bound: &str,
) -> String {
    let name = &glue.name;
    let (entries_name, entries_path) = (&entries.name, entries.path());
    let graph = definition.graph();
    let cells = graph.summary.cells;
    let words = graph.table().into_iter();
    let words: String = words
        .map(|word| format!("Word::from_bits({:?}),\n", word.to_bits()))
        .collect();

    let [mut actions, mut halts, mut conditions, mut scripts] = [const { String::new() }; 4];
    for (id, (leaf, code)) in definition.leaves().iter().zip(&glue.leaves).enumerate() {
        let arms = match leaf.kind {
            LeafKind::Action => &mut actions,
            LeafKind::Condition => &mut conditions,
        };
        let _ = writeln!(arms, "{id} => {},", code.call);
        if let Some(halt) = &code.halt {
            let _ = writeln!(halts, "{id} => {halt},");
        }
    }
    for (id, call) in entries.script_calls(ENTRIES).iter().enumerate() {
        let _ = writeln!(scripts, "{id} => {call},");
    }
    let (blackboard, description) = (glue.blackboard_method(), glue.description_method());
    let count = controls.len();
    let ports: String = (controls.iter().enumerate())
        .map(|(id, it)| {
            let (before, after) = (&it.code.before, &it.code.after);
            format!("{name}Control::Use{id}(control) => match status {{ None => {{ {before} }} Some(status) => {{ {after} }} }},\n")
        })
        .collect();
    let instances: String = (controls.iter().enumerate())
        .map(|(id, control)| format!("{name}Control::Use{id}({}),\n", control.initial))
        .collect();
    format!(
        "{}{}
/// What the table form of [`{name}`] calls.
pub struct {name}Bindings<C: {bound}> {{
/// The blackboard.
pub entries: {entries_path},
controls: [{name}Control<C>; {count}],
}}
/// The table form of [`{name}`]. Its blackboard is `bindings_mut().entries`.
pub type {name}Table<C> = ::ticktree::table::TableTree<'static, C, {name}Bindings<C>, [u16; {cells}]>;
{QUIET}
impl<C: {bound}> {name}Bindings<C> {{
/// The table, which is checked when the firmware is compiled.
#[allow(long_running_const_eval)]
pub const TABLE: ::ticktree::table::Table<'static> = {{
use ::ticktree::table::{{Table, Word}};
match Table::validate(&[\n{words}]) {{ Ok(table) => table, Err(_) => panic!(\"not a table\") }}
}};
/// A tree in the table form that was never ticked.
pub fn start() -> {name}Table<C> {{
let bindings = Self {{ entries: {entries_name}::new(), controls: [\n{instances}] }};
match {name}Table::new(Self::TABLE, bindings, [0; {cells}]) {{ Ok(tree) => tree, Err(_) => unreachable!() }}
}}
}}
{QUIET}
impl<C: {bound}> ::ticktree::table::Bindings<C> for {name}Bindings<C> {{
type Control = {name}Control<C>;
fn action(&mut self, leaf: ::ticktree::LeafId, context: &mut C) -> ::ticktree::Answer {{
match leaf.0 {{\n{actions}_ => ::ticktree::Answer::Failure }}
}}
fn halt(&mut self, leaf: ::ticktree::LeafId, context: &mut C) {{
match leaf.0 {{\n{halts}_ => {{}} }}
}}
fn condition(&mut self, leaf: ::ticktree::LeafId, context: &mut C) -> bool {{
match leaf.0 {{\n{conditions}_ => false }}
}}
fn script(&mut self, script: ::ticktree::ScriptId, _: &mut C) -> ::core::option::Option<i32> {{
match script.0 {{\n{scripts}_ => None }}
}}
fn control(&mut self, control: ::ticktree::ControlId) -> ::core::option::Option<&mut Self::Control> {{
self.controls.get_mut(control.index())
}}
fn control_ports(&mut self, _: ::ticktree::ControlId, node: &mut Self::Control, status: ::core::option::Option<::ticktree::Status>, context: &mut C) {{
match node {{\n{ports}_ => {{}} }}
}}
{blackboard}{description}fn reset(&mut self) {{
{ENTRIES} = {entries_name}::new();
self.controls.iter_mut().for_each(::ticktree::Control::<C>::reset);
}}
}}
",
        control_enum(name, controls, bound),
        forward_blackboard(&format!("C: {bound}"), &format!("{name}Bindings<C>")),
    )
}

/// A table's control nodes must have one type.
fn control_enum(name: &str, controls: &[ControlInstance], bound: &str) -> String {
    let variants: String = (controls.iter().enumerate())
        .map(|(id, control)| format!("Use{id}({}),\n", control.ty))
        .collect();
    let each = |arm: &str| {
        let arms = (0..controls.len()).map(|id| {
            let arm = arm.replace("VARIANT", &format!("Self::Use{id}"));
            format!("Self::Use{id}(node) => {arm},\n")
        });
        let arms: String = arms.collect();
        format!("match self {{\n{arms}Self::None(never, _) => match *never {{}} }}")
    };
    let control = "::ticktree::Control::<C>";
    format!(
        "#[doc(hidden)]
{QUIET}
pub enum {name}Control<C: {bound}> {{
{variants}None(::core::convert::Infallible, ::core::marker::PhantomData<fn(&mut C)>),
}}
{QUIET}
impl<C: {bound}> ::core::clone::Clone for {name}Control<C> {{ fn clone(&self) -> Self {{ {} }} }}
{QUIET}
impl<C: {bound}> ::ticktree::Control<C> for {name}Control<C> {{
fn tick(&mut self, context: &mut C, children: &mut dyn ::ticktree::Children<C>) -> ::ticktree::Status {{ {} }}
fn halt(&mut self) {{ {} }}
fn reset(&mut self) {{ {} }}
}}
",
        each("VARIANT(::core::clone::Clone::clone(node))"),
        each(&format!("{control}::tick(node, context, children)")),
        each(&format!("{control}::halt(node)")),
        each(&format!("{control}::reset(node)")),
    )
}
