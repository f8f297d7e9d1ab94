//! Turns a [`Definition`] into Rust. `docs/shipping.md` is the guide.
//!
//! [`Build`] is for a build script: it writes the tree with a trait that lists the leaves. A
//! harness calls [`for_firmware`] and implements that trait itself, so it measures the same code.
//!
//! `ticktree-codegen` prints the tree's control flow. This module writes what that code calls:
//! `signatures` finds the types of the ports, `methods` writes the trait, `calls` passes each leaf its
//! ports, `controls` makes the control nodes that are not built in, and `accessors` lets the application reach the entries.
//! `table` writes the tree as a table, and `bindings` the code that loads any such table onto the
//! same trait. `firmware` puts the parts together.

mod accessors;
mod bindings;
mod build;
mod calls;
mod controls;
mod firmware;
mod methods;
mod names;
mod signatures;
mod table;

pub use crate::blackboard::Type;
use crate::blackboard::rust::{EntriesType, RUNTIME};
use ticktree_codegen::{GlueCode, QUIET, StructField};

pub use self::build::{Build, build};
pub use self::firmware::{Forms, Generated, for_firmware};
pub use self::methods::LeafMethod;
pub use self::table::table;
use crate::Definition;

/// Where compiled code finds the entries.
const ENTRIES: &str = "self.entries";

/// The compiled form: `glue` with the blackboard and the control nodes added.
fn compiled(
    definition: &Definition,
    mut glue: GlueCode,
    entries: &EntriesType<'_>,
    controls: &[controls::ControlInstance],
) -> String {
    let new_entries = format!("{}::new()", entries.name);
    // The tree's own state then comes first, where a Cortex-M0 reaches it with one load.
    glue.header = format!("#[repr(C)] {}", glue.header);
    glue.fields.push(StructField {
        header: "#[doc = \"The blackboard.\"] pub".into(),
        name: "entries".into(),
        ty: entries.path(),
        initial: new_entries.clone(),
    });
    glue.scripts = entries.script_calls(ENTRIES);
    glue.reset = format!("{ENTRIES} = {new_entries};");
    for (id, control) in controls.iter().enumerate() {
        glue.controls.push(control.code.clone());
        glue.fields.push(StructField {
            header: String::new(),
            name: format!("control_{id}"),
            ty: control.ty.clone(),
            initial: control.initial.clone(),
        });
    }
    glue.runtime_new = !entries.is_const() || !controls.is_empty();
    let tree = format!("{}<{}>", glue.name, glue.generic_arguments);
    definition.graph().print(&glue)
        + &forward_blackboard(
            &glue.generics,
            &tree,
            ["&self.entries", "&mut self.entries"],
        )
}

/// Makes a type a `Blackboard`, given how it borrows one to read and to write.
fn forward_blackboard(generics: &str, owner: &str, [shared, exclusive]: [&str; 2]) -> String {
    format!(
        "{QUIET}
impl<{generics}> {RUNTIME}::Blackboard for {owner} {{
fn get(&self, entry: {RUNTIME}::EntryId) -> ::core::option::Option<{RUNTIME}::Value<'_>> {{
{RUNTIME}::Blackboard::get({shared}, entry)
}}
fn set(&mut self, entry: {RUNTIME}::EntryId, value: {RUNTIME}::Value<'_>) -> ::core::result::Result<(), {RUNTIME}::Fault> {{
{RUNTIME}::Blackboard::set({exclusive}, entry, value)
}}
fn take_fault(&mut self) -> ::core::option::Option<{RUNTIME}::Incident> {{
{RUNTIME}::Blackboard::take_fault({exclusive})
}}
}}
"
    )
}
