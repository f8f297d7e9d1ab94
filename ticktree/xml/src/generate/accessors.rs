//! The methods by which the application reads and writes the root entries, in both forms.

use std::fmt::Write;
use ticktree_codegen::QUIET;

use crate::blackboard::Program;
use crate::blackboard::rust::{EntriesType, RUNTIME, cast, value_variant};

use super::bindings::app_entries;
use super::names::{Identifiers, code, doc};
use super::signatures::{ParameterType, Signatures};

/// Methods that the struct has already, or gets from `Blackboard`.
const TAKEN: [&str; 6] = ["new", "settle", "record", "get", "set", "take_fault"];

pub(super) struct Accessors {
    /// An `impl` for the compiled form's entries.
    pub compiled: String,
    /// An `impl` with the same methods, for a loaded table's.
    pub table: String,
    /// Statements that give `loaded`, which is such a table, what has been written to `self`, which is
    /// the compiled tree.
    pub hand_over: String,
}

pub(super) fn print(
    name: &str,
    program: &Program,
    signatures: &Signatures<'_>,
    entries: &EntriesType<'_>,
) -> Accessors {
    let scripts = (0..program.script_count()).map(|script| format!("script_{script}"));
    let scripts: Vec<_> = scripts.collect();
    let taken: Vec<_> = scripts.iter().map(String::as_str).chain(TAKEN).collect();
    let mut names = Identifiers::without(&taken);
    let [mut compiled, mut table, mut hand_over] = [const { String::new() }; 3];
    for (entry, kind, slot) in app_entries(program, signatures) {
        let (field, key) = (
            EntriesType::field("self", entry.id),
            format!("{:?}", entry.name),
        );
        let note = entries.note_write("self", entry.id);
        let ty = signatures.field_type(kind, "C").name;
        let assign = format!("{field} = value; {note}");
        let store = |value: &str| format!("self.0.store({key}, {RUNTIME}::Value::{value})");
        let read = |variant: &str, value: &str| {
            format!(
                "match self.0.get({key}) {{ Some({RUNTIME}::Value::{variant}(value)) => {value}, _ => ::core::default::Default::default() }}"
            )
        };
        // The two signatures, and then the bodies of the getter and the setter in each form.
        let (gives, takes, bodies) = match kind {
            ParameterType::Text => (
                "&str".into(),
                format!("&str) -> ::core::result::Result<(), {RUNTIME}::Fault>"),
                [
                    [
                        entries.read_text(entry.id),
                        format!("{} {note} Ok(())", entries.write_text(entry.id, "value")),
                    ],
                    [read("Text", "value"), store("Text(value)")],
                ],
            ),
            ParameterType::Number(number) => {
                let (variant, wide) = value_variant(number);
                let stored = store(&format!("{variant}({})", cast("value", number, wide)));
                let in_table = [
                    read(&variant, &cast("value", wide, number)),
                    format!("let _ = {stored};"),
                ];
                (ty.clone(), format!("{ty})"), [[field, assign], in_table])
            }
            ParameterType::Own(own) => {
                let value = format!("own_{own}[{slot}]");
                let set = format!(
                    "self.0.firmware_mut().{value} = value; let _ = {};",
                    store("Bool(true)")
                );
                (
                    format!("&{ty}"),
                    format!("{ty})"),
                    [
                        [format!("&{field}"), assign],
                        [format!("&self.0.firmware().{value}"), set],
                    ],
                )
            }
        };
        let (quoted, role) = (
            code(&entry.name),
            if entry.input {
                ", which is an input of the tree"
            } else {
                ""
            },
        );
        let about_get = doc(&format!(
            "The entry {quoted}, or its type's default if it has no value."
        ));
        let about_set = doc(&format!("Writes the entry {quoted}{role}."));
        let (getter, setter) = (
            names.snake(&entry.name),
            names.snake(&format!("set_{}", entry.name)),
        );
        for (methods, [get, set]) in [&mut compiled, &mut table].into_iter().zip(bodies) {
            let _ = writeln!(
                methods,
                "{about_get}\n#[inline] pub fn {getter}(&self) -> {gives} {{ {get} }}"
            );
            let _ = writeln!(
                methods,
                "{about_set}\n#[inline] pub fn {setter}(&mut self, value: {takes} {{ {set} }}"
            );
        }
        // An entry with no mark counts as written once it differs from a fresh tree's.
        let is_set = entries.is_set_in(super::ENTRIES, entry.id);
        let _ = match kind {
            ParameterType::Own(_) => {
                let field = EntriesType::field(super::ENTRIES, entry.id);
                writeln!(
                    hand_over,
                    "if {is_set} {{ loaded.entries.{setter}(::core::mem::take(&mut {field})); }}"
                )
            }
            _ => {
                let value = format!("{}.{getter}()", super::ENTRIES);
                let is_marked = entry.mark != crate::blackboard::WriteTracking::None;
                writeln!(
                    hand_over,
                    "if {is_set} && ({is_marked} || {value} != fresh.{getter}()) {{ let _ = loaded.entries.{setter}({value}); }}"
                )
            }
        };
    }

    let entry_names = program.entries().iter();
    let entry_names: Vec<_> = entry_names.map(|it| it.root.then_some(&it.name)).collect();
    let places: Vec<_> = program.sources.iter().map(|it| it.span.short()).collect();
    let (generics, path) = (entries.generics(), entries.path());
    Accessors {
        compiled: format!(
            "{QUIET}
impl<{generics}> {path} {{
/// By `EntryId`, the name of each entry of the main tree, and `None` for the others.
pub const NAMES: &'static [::core::option::Option<&'static str>] = &{entry_names:?};
/// By `ScriptId`, the file and line of each script, with which to report a fault.
pub const SCRIPT_PLACES: &'static [&'static str] = &{places:?};
{compiled}}}
"
        ),
        table: format!(
            "{QUIET}\nimpl<'t, C: {name}Leaves + 't> {name}TableEntries<'t, C> {{\n{table}}}\n"
        ),
        hand_over: format!("let fresh = <{path}>::new();\n{hand_over}"),
    }
}
