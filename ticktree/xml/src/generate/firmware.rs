//! A tree for the user's firmware, with the trait that their leaves implement.

use crate::blackboard::Type;
use crate::blackboard::rust::{EntriesType, c_struct};
use ticktree_codegen::{GlueCode, LeafCode, QUIET};
use ticktree_core::Node;

use super::bindings::{BindingsPrinter, TableRoom};
use super::calls::CallWriter;
use super::controls::{self, ControlKind, ItemNames};
use super::methods::{LeafMethod, LeafMethods};
use super::names::{Identifiers, code, doc};
use super::signatures::{ParameterType, PortValue, Signatures};
use super::table::TableFile;
use super::{ENTRIES, accessors, compiled};
use crate::diagnostic::quoted;
use crate::{Definition, Diagnostic, Options, Result};

/// Which forms of a tree to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Forms {
    /// The compiled form.
    #[default]
    Compiled,
    /// The compiled form, and the tree's own table too. The linker drops the one that is not used.
    Both,
}

/// Rust for `include!`.
#[derive(Clone, Debug)]
pub struct Generated {
    /// The name of the tree's type.
    pub name: String,
    /// The items.
    pub rust: String,
    /// The loader's warnings, and what the file says and the items cannot do.
    pub warnings: Vec<Diagnostic>,
    /// The methods of the trait `NameLeaves` that are leaves.
    pub methods: Vec<LeafMethod>,
    /// The names of that trait's associated types for entries.
    pub own_types: Vec<String>,
    /// The size of the compiled tree on a Cortex-M, without the user's own types and control nodes.
    pub ram_bytes: usize,
    /// The part of that which is its entries.
    pub blackboard_bytes: usize,
}

/// Writes the struct `Name`, the trait `NameLeaves` and the blackboard `NameEntries`, where `Name`
/// is `name` in upper camel case.
///
/// Given the options that it was loaded with, the tree also [describes](crate::Description) itself.
/// With those or with both forms, it also has `NameBindings`, which loads tables.
pub fn for_firmware(
    definition: &Definition,
    name: &str,
    forms: Forms,
    loaded_with: Option<&Options>,
) -> Result<Generated> {
    with_room(definition, name, forms, loaded_with, TableRoom::default())
}

pub(super) fn with_room(
    definition: &Definition,
    name: &str,
    forms: Forms,
    loaded_with: Option<&Options>,
    room: TableRoom,
) -> Result<Generated> {
    // Generated code names its generic parameter and these variants without a path.
    let name = Identifiers::without(&["C", "Ok", "Err", "Some", "None"]).camel(name);
    let bound = format!("{name}Leaves");
    let owner = format!("<C as {bound}>");
    let program = definition.blackboard();
    let [methods, types, groups] = [(); 3].map(|()| Identifiers::default());
    let mut names = ItemNames {
        methods,
        types,
        groups,
    };
    let mut signatures = Signatures::new(definition, &mut names.methods, &mut names.types)?;
    let methods = LeafMethods::new(&signatures, &name, &mut names.groups);
    let kinds = ControlKind::all(&signatures, program, &name, &mut names);
    let entries = entries_type(definition, &signatures, &name, &bound);

    let mut calls = CallWriter::new(program, &signatures, &entries, &owner);
    let mut leaves = Vec::new();
    for &(leaf, position) in &signatures.uses[..definition.leaves().len()] {
        let halt = signatures.nodes[position].halt.as_ref();
        leaves.push(LeafCode {
            call: calls.call(leaf, &methods.calls[position], "context")?,
            halt: halt.map(|halt| format!("{owner}::{halt}(context)")),
        });
    }
    let controls = controls::instances(&kinds, &signatures, program, &mut calls, &owner)?;
    for entry in calls.cloned {
        signatures.needs_clone(entry);
    }

    let warnings: Vec<_> = (definition.warnings().iter())
        .cloned()
        .chain(unreachable_inputs(definition))
        .collect();
    let description = loaded_with.map(|options| {
        let mut description = definition.describe();
        let warnings = warnings.iter().map(Diagnostic::to_line).collect();
        description.source = Some(definition.source(options, warnings));
        description.to_rust()
    });

    let source = code(&definition.node(Definition::ROOT).span.short());
    let about = format!("The tree {} of {source}.", code(definition.id()));
    let mut glue = GlueCode {
        header: format!("{} pub", doc(&about)),
        name: name.clone(),
        context: "C".into(),
        context_generics: format!("C: {bound}"),
        leaves,
        node_names: definition
            .nodes()
            .iter()
            .map(|it| it.name.clone())
            .collect(),
        description,
        blackboard: (!definition.blackboard().is_empty()).then(|| ENTRIES.into()),
        ..GlueCode::default()
    };
    if entries.bound.is_some() || !kinds.is_empty() {
        glue.generics = std::mem::take(&mut glue.context_generics);
        glue.generic_arguments = "C".into();
    }
    let control_items: String = kinds.iter().map(|it| it.trait_items(&signatures)).collect();
    let mut rust = methods.print(&name, &signatures, &control_items);
    rust.extend(kinds.iter().map(|it| it.groups(&signatures)));
    rust += &entries.print(&format!(
        "{} pub",
        doc(&format!("The blackboard of [`{name}`]."))
    ));
    let accessors = accessors::print(&name, program, &signatures, &entries);
    rust += &accessors.compiled;
    rust += &node_actions(definition, &glue);
    let own = match (forms, loaded_with) {
        (Forms::Both, _) => Some(TableFile::new(definition, &signatures)?),
        // A tree that cannot be a table can still be compiled.
        (_, Some(_)) => TableFile::new(definition, &signatures).ok(),
        (_, None) => None,
    };
    if let Some(own) = &own {
        let (signatures, methods, kinds, controls) = (&signatures, &methods, &kinds, &controls);
        let printer = BindingsPrinter {
            name: &name,
            program,
            signatures,
            methods,
            kinds,
            controls,
            own,
            room,
        };
        rust += &match forms {
            Forms::Both => printer.print(&own_table(&own.bytes), &own_description(&glue)),
            Forms::Compiled => printer.print("", ""),
        };
        rust += &accessors.table;
        glue.tree_methods = lend_update(&name, &accessors.hand_over);
    }
    rust += &compiled(definition, glue, &entries, &controls);
    let fields = [definition.graph().state_layout(), entries.layout()];
    Ok(Generated {
        name,
        rust,
        warnings,
        methods: methods.listed,
        own_types: (signatures.own_types.iter().map(|it| it.name.clone())).collect(),
        blackboard_bytes: entries.layout().size(),
        ram_bytes: c_struct(fields).size(),
    })
}

/// The methods of `NameBindings` for the table of its own tree.
fn own_table(bytes: &[u8]) -> String {
    format!(
        "/// The table of the firmware's own tree.
pub fn own_table() -> &'static [u8] {{ static TABLE: [u8; {}] = *b\"{}\"; &TABLE }}
/// That tree as a table in flash, never ticked.
pub fn start() -> Self {{ match Self::load(Self::own_table()) {{ Ok(tree) => tree, Err(_) => unreachable!() }} }}
",
        bytes.len(),
        bytes.escape_ascii()
    )
}

/// Only the firmware's own table is the tree that it describes.
fn own_description(glue: &GlueCode) -> String {
    glue.description.as_ref().map_or(String::new(), |function| {
        format!(
            "fn description(&self) -> ::core::option::Option<::ticktree::DescriptionId> {{
::core::ptr::eq(self.entries.0.table().bytes(), Self::own_table()).then({function})\n}}\n"
        )
    })
}

/// The method by which a scenario tries an update on the leaves of a tree.
pub(super) fn lend_update(name: &str, hand_over: &str) -> String {
    format!(
        "fn lend_update(&mut self, table: &[u8], user: impl ::ticktree::table::TreeUser<C>)
-> ::core::option::Option<::core::result::Result<(), ::ticktree::table::LoadError>> {{
let mut loaded = {name}Bindings::<C>::load(table);
Some(loaded.as_mut().map_err(|error| *error).map(|loaded| {{\n{hand_over}user.with(loaded.entries.0.table(), &mut loaded.entries.0) }}))
}}
"
    )
}

/// The application reaches only root entries, so a subtree's entry that nothing writes stays empty.
fn unreachable_inputs(definition: &Definition) -> impl Iterator<Item = Diagnostic> {
    let entries = definition.blackboard().entries().iter();
    let unreachable = entries.filter(|it| it.input && !it.root && !it.written);
    unreachable.filter_map(|entry| {
        let name = quoted(&entry.name);
        let message = format!("nothing can give the subtree's entry {name} a value");
        let warning = Diagnostic::warning(entry.span.as_ref()?, message);
        Some(warning.help("remap it on the `SubTree`, or write `@` before its name"))
    })
}

fn entries_type<'a>(
    definition: &'a Definition,
    signatures: &Signatures<'_>,
    name: &str,
    bound: &str,
) -> EntriesType<'a> {
    let program = definition.blackboard();
    let mut entries = EntriesType::new(program, format!("{name}Entries"));
    entries.bound = (!signatures.own_types.is_empty()).then(|| bound.into());
    let mut keep = |entry, kind| entries.keep_as(entry, signatures.field_type(kind, "C"));
    for (entry, &kind) in program.entries().iter().zip(&signatures.entries) {
        if let (Type::Opaque, Some(kind)) = (entry.stored, kind) {
            keep(entry.id, kind);
        }
    }
    // Every text that a leaf writes has one size, so that its port has one type.
    for &(node, position) in &signatures.uses {
        let parameters = signatures.nodes[position].parameters.iter();
        for parameter in parameters.filter(|it| it.output && it.kind == ParameterType::Text) {
            if let Some((_, PortValue::Entry(entry))) = node.given(parameter.port, program) {
                keep(entry.id, parameter.kind);
            }
        }
    }
    entries
}

fn node_actions(definition: &Definition, glue: &GlueCode) -> String {
    let action = |node: &Node| match *node {
        Node::Action(leaf) => Some(&definition.leaf(leaf).name),
        _ => None,
    };
    let actions: Vec<_> = definition
        .nodes()
        .iter()
        .map(|it| action(&it.node))
        .collect();
    format!(
        "{QUIET}
impl<{}> {}<{}> {{
/// By `NodeId`, the ID of each action, and `None` for the other nodes.
pub const NODE_ACTIONS: &'static [::core::option::Option<&'static str>] = &{actions:?};
}}
",
        glue.generics, glue.name, glue.generic_arguments
    )
}
