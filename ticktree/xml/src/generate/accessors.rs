//! The methods by which the application reads and writes the root entries.

use std::fmt::Write;
use ticktree_codegen::QUIET;

use crate::blackboard::rust::{EntriesType, RUNTIME};

use super::names::{Identifiers, code, doc};
use super::signatures::{ParameterType, Signatures};
use crate::Definition;

/// Methods that the struct has already, or gets from `Blackboard`.
const TAKEN: [&str; 6] = ["new", "settle", "record", "get", "set", "take_fault"];

pub(super) fn print(
    definition: &Definition,
    signatures: &Signatures<'_>,
    entries: &EntriesType<'_>,
) -> String {
    let program = definition.blackboard();
    let scripts = (0..program.script_count()).map(|script| format!("script_{script}"));
    let scripts: Vec<_> = scripts.collect();
    let taken: Vec<_> = scripts.iter().map(String::as_str).chain(TAKEN).collect();
    let mut names = Identifiers::without(&taken);
    let mut methods = String::new();
    for (entry, kind) in program.entries().iter().zip(&signatures.entries) {
        let (true, Some(kind)) = (entry.root, *kind) else {
            continue;
        };
        let field = EntriesType::field("self", entry.id);
        let note = entries.note_write("self", entry.id);
        let ty = signatures.field_type(kind, "C").name;
        let assign = format!("(&mut self, value: {ty}) {{ {field} = value; {note} }}");
        let (get, set) = match kind {
            ParameterType::Text => (
                format!("&str {{ {} }}", entries.read_text(entry.id)),
                format!(
                    "(&mut self, value: &str) -> ::core::result::Result<(), {RUNTIME}::Fault> \
                     {{ {} {note} Ok(()) }}",
                    entries.write_text(entry.id, "value")
                ),
            ),
            ParameterType::Number(_) => (format!("{ty} {{ {field} }}"), assign),
            ParameterType::Own(_) => (format!("&{ty} {{ &{field} }}"), assign),
        };
        let name = code(&entry.name);
        let role = if entry.input {
            ", which is an input of the scripts"
        } else {
            ""
        };
        let _ = writeln!(
            methods,
            "{}\n#[inline] pub fn {}(&self) -> {get}\n{}\n#[inline] pub fn {}{set}",
            doc(&format!(
                "The entry {name}, or its type's default if it has no value."
            )),
            names.snake(&entry.name),
            doc(&format!("Writes the entry {name}{role}.")),
            names.snake(&format!("set_{}", entry.name)),
        );
    }

    let entry_names = program.entries().iter();
    let entry_names: Vec<_> = entry_names.map(|it| it.root.then_some(&it.name)).collect();
    let places: Vec<_> = program.sources.iter().map(|it| it.span.short()).collect();
    format!(
        "{QUIET}
impl<{}> {} {{
/// By `EntryId`, the name of each entry of the main tree, and `None` for the others.
pub const NAMES: &'static [::core::option::Option<&'static str>] = &{entry_names:?};
/// By `ScriptId`, the file and line of each script, with which to report a fault.
pub const SCRIPT_PLACES: &'static [&'static str] = &{places:?};
{methods}}}
",
        entries.generics(),
        entries.path()
    )
}
