//! Turns a [`Definition`] into Rust. `docs/shipping.md` is the guide.
//!
//! [`Build`] is for firmware: it writes the tree with a trait that lists the leaves.
//! [`with_stand_ins`] is for a harness, which supplies the leaves itself. Both print the tree and
//! its blackboard by the same code.

mod accessors;
mod build;
mod calls;
mod controls;
mod firmware;
mod names;
mod signatures;
mod table;

use ticktree::LeafId;
pub use ticktree_blackboard::Type;
use ticktree_blackboard::rust::{EntriesType, QUIET, RUNTIME};
use ticktree_codegen::{Field, Glue, LeafCode};

pub use self::build::{Build, build};
pub use self::firmware::{Forms, Generated, for_firmware};
use crate::{Definition, LeafKind};

/// The parts of the generator point at attributes, as the blackboard does.
type Result<T> = std::result::Result<T, ticktree_blackboard::Error>;

/// Where the code of leaves and scripts finds the entries, in both forms.
const ENTRIES: &str = "self.entries";

/// What is done with a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// An action is ticked, and gives an `Answer`.
    Action,
    /// A running action is halted.
    Halt,
    /// A condition is tested, and gives a `bool`.
    Condition,
}

/// Rust items for a struct `name` with a `const fn new`. It implements `Tree<context>` and
/// `Blackboard`.
///
/// `call` gives the expression for each leaf, in which `context` is a `&mut` to the context. Such
/// leaves get no ports, and opaque entries take no room. It is an error if the tree has a control
/// node that the firmware must supply.
pub fn with_stand_ins(
    definition: &Definition,
    name: &str,
    context: &str,
    call: impl Fn(Call, LeafId) -> String,
) -> crate::Result<String> {
    definition.require_controls()?;
    let leaves = definition.leaves().iter().zip((0..).map(LeafId));
    let leaves = leaves.map(|(leaf, id)| match leaf.kind {
        LeafKind::Action => LeafCode {
            call: call(Call::Action, id),
            halt: Some(call(Call::Halt, id)),
        },
        LeafKind::Condition => LeafCode {
            call: call(Call::Condition, id),
            halt: None,
        },
    });
    let glue = Glue {
        header: "pub".into(),
        name: name.into(),
        context: context.into(),
        leaves: leaves.collect(),
        ..Glue::default()
    };
    let entries = EntriesType::new(definition.blackboard(), format!("{name}Entries"));
    let controls = definition.controls().iter().filter_map(controls::shipped);
    let tree = compiled(definition, glue, &entries, &controls.collect::<Vec<_>>());
    Ok(entries.print("pub") + &tree)
}

/// The compiled form: `glue` with the blackboard and the control nodes added.
fn compiled(
    definition: &Definition,
    mut glue: Glue,
    entries: &EntriesType<'_>,
    controls: &[controls::Instance],
) -> String {
    let new_entries = format!("{}::new()", entries.name);
    if !definition.blackboard().is_empty() {
        // The tree's own state then comes first, where a Cortex-M0 reaches it with one load.
        glue.header = format!("#[repr(C)] {}", glue.header);
    }
    glue.fields.push(Field {
        header: "#[doc = \"The blackboard.\"] pub".into(),
        name: "entries".into(),
        ty: entries.path(),
        initial: new_entries.clone(),
    });
    glue.scripts = entries.script_calls(ENTRIES);
    glue.reset = format!("{ENTRIES} = {new_entries};");
    for (id, control) in controls.iter().enumerate() {
        glue.controls.push(format!("self.control_{id}"));
        glue.fields.push(Field {
            header: String::new(),
            name: format!("control_{id}"),
            ty: control.ty.clone(),
            initial: control.initial.clone(),
        });
    }
    glue.runtime_new = !entries.is_const() || controls.iter().any(|control| !control.is_const);
    let tree = format!("{}<{}>", glue.name, glue.generic_arguments);
    definition.graph().print(&glue) + &forward_blackboard(&glue.generics, &tree)
}

/// Makes a type that has the entries as a field a `Blackboard` too.
fn forward_blackboard(generics: &str, owner: &str) -> String {
    format!(
        "{QUIET}
impl<{generics}> {RUNTIME}::Blackboard for {owner} {{
fn get(&self, entry: {RUNTIME}::EntryId) -> ::core::option::Option<{RUNTIME}::Value<'_>> {{
{RUNTIME}::Blackboard::get(&{ENTRIES}, entry)
}}
fn set(&mut self, entry: {RUNTIME}::EntryId, value: {RUNTIME}::Value<'_>) -> ::core::result::Result<(), {RUNTIME}::Fault> {{
{RUNTIME}::Blackboard::set(&mut {ENTRIES}, entry, value)
}}
fn take_fault(&mut self) -> ::core::option::Option<{RUNTIME}::Incident> {{
{RUNTIME}::Blackboard::take_fault(&mut {ENTRIES})
}}
}}
"
    )
}
