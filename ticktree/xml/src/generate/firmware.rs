//! A tree for the user's firmware, with the trait that their leaves implement.

use std::fmt::Write;

use crate::blackboard::Type;
use crate::blackboard::rust::{EntriesType, RUNTIME, c_struct};
use ticktree_codegen::{GlueCode, QUIET};
use ticktree_core::{LeafId, Node};

use super::controls::CustomControls;
use super::names::{Identifiers, code, doc};
use super::signatures::{
    LeafParameter, LeafSignature, LeafSignatures, ParameterType, PortValue, given, plain_name,
};
use super::{ENTRIES, accessors, calls, compiled, table};
use crate::diagnostic::quoted;
use crate::{Definition, Diagnostic, LeafKind, Options, Result};

/// Which forms of a tree to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Forms {
    /// The compiled form.
    #[default]
    Compiled,
    /// The compiled form and the table. The linker drops the one that is not used.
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

/// The method that serves every use of one leaf.
#[derive(Clone, Debug)]
pub struct LeafMethod {
    /// The leaf's first use.
    pub leaf: LeafId,
    /// Such as `fn drive(&mut self, speed: i32) -> ::ticktree::Answer`.
    pub signature: String,
    /// The names of its arguments.
    pub arguments: Vec<String>,
    /// The signature of the method that halts it, if it is an action.
    pub halt: Option<String>,
}

/// Writes the struct `Name`, the trait `NameLeaves` and the blackboard `NameEntries`, where `Name`
/// is `name` in upper camel case. The table form adds `NameBindings` and `NameTable`.
///
/// Given the options that it was loaded with, the tree also [describes](crate::Description) itself.
pub fn for_firmware(
    definition: &Definition,
    name: &str,
    forms: Forms,
    loaded_with: Option<&Options>,
) -> Result<Generated> {
    // Generated code names its generic parameter and these variants without a path.
    let name = Identifiers::without(&["C", "Ok", "Err", "Some", "None"]).camel(name);
    let bound = format!("{name}Leaves");
    let owner = format!("<C as {bound}>");
    let (mut methods, mut types) = (Identifiers::default(), Identifiers::default());
    let mut signatures = LeafSignatures::new(definition, &mut methods, &mut types)?;
    let controls = CustomControls::new(definition, &owner, &mut methods, &mut types)?;
    let entries = entries_type(definition, &signatures, &name, &bound);
    let leaves = calls::leaves(definition, &mut signatures, &entries, &owner)?;

    let warnings: Vec<_> = (definition.warnings().iter())
        .chain(&controls.warnings)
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
    if entries.bound.is_some() || !controls.trait_items.is_empty() {
        glue.generics = std::mem::take(&mut glue.context_generics);
        glue.generic_arguments = "C".into();
    }
    let methods = leaf_methods(&signatures);
    let mut rust = leaves_trait(&name, &signatures, &methods, &controls);
    rust += &entries.print(&format!(
        "{} pub",
        doc(&format!("The blackboard of [`{name}`]."))
    ));
    rust += &accessors::print(definition, &signatures, &entries);
    rust += &node_actions(definition, &glue);
    if forms == Forms::Both {
        rust += &table::print(definition, &glue, &entries, &controls.instances, &bound);
    }
    rust += &compiled(definition, glue, &entries, &controls.instances);
    let fields = [definition.graph().state_layout(), entries.layout()];
    Ok(Generated {
        name,
        rust,
        warnings,
        methods,
        own_types: (signatures.own_types.iter().map(|it| it.name.clone())).collect(),
        blackboard_bytes: entries.layout().size(),
        ram_bytes: c_struct(fields).size(),
    })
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
    signatures: &LeafSignatures<'_>,
    name: &str,
    bound: &str,
) -> EntriesType<'a> {
    let program = definition.blackboard();
    let mut entries = EntriesType::new(program, format!("{name}Entries"));
    entries.bound = (!signatures.own_types.is_empty()).then(|| bound.into());
    let mut keep = |entry, kind| match kind {
        ParameterType::Plain(stored) => entries.keep_as(entry, stored, signatures.text_bytes),
        ParameterType::Own(_) => entries.keep_as_own(entry, signatures.stored_type(kind, "C")),
    };
    for (entry, &kind) in program.entries().iter().zip(&signatures.entries) {
        if let (Type::Opaque, Some(kind)) = (entry.stored, kind) {
            keep(entry.id, kind);
        }
    }
    // Every text that a leaf writes has one size, so that its port has one type.
    for (leaf, &position) in definition.leaves().iter().zip(&signatures.of_leaf) {
        let parameters = &signatures.leaves[position].parameters;
        let outputs = parameters.iter().filter(|parameter| parameter.output);
        for parameter in outputs {
            if let Some((_, PortValue::Entry(entry))) = given(leaf, parameter.port, program) {
                keep(entry.id, parameter.kind);
            }
        }
    }
    entries
}

fn leaf_methods(signatures: &LeafSignatures<'_>) -> Vec<LeafMethod> {
    let method = |leaf: &LeafSignature<'_>| {
        let mut names = Identifiers::default();
        let ports = leaf.parameters.iter();
        let arguments: Vec<String> = ports.map(|it| names.snake(it.port)).collect();
        let parameters: String = (arguments.iter().zip(&leaf.parameters))
            .map(|(name, it)| format!(", {name}: {}", parameter_type(it, signatures)))
            .collect();
        let answer = match leaf.first.kind {
            LeafKind::Action => "::ticktree::Answer",
            LeafKind::Condition => "bool",
        };
        LeafMethod {
            leaf: leaf.first_id,
            signature: format!("fn {}(&mut self{parameters}) -> {answer}", leaf.method),
            arguments,
            halt: (leaf.halt.as_ref()).map(|halt| format!("fn {halt}(&mut self)")),
        }
    };
    signatures.leaves.iter().map(method).collect()
}

fn leaves_trait(
    name: &str,
    signatures: &LeafSignatures<'_>,
    methods: &[LeafMethod],
    controls: &CustomControls,
) -> String {
    let mut items = String::new();
    for own in &signatures.own_types {
        let clone = if own.cloned {
            " + ::core::clone::Clone"
        } else {
            ""
        };
        let from = if own.from_text {
            " + ::core::convert::From<&'static str>"
        } else {
            ""
        };
        let about = format!(
            "The type of the entry {}, and of those that share its ports.",
            code(&own.entry)
        );
        let _ = writeln!(
            items,
            "{}\ntype {}: ::core::default::Default{clone}{from};",
            doc(&about),
            own.name
        );
    }
    for (leaf, method) in signatures.leaves.iter().zip(methods) {
        let what = match leaf.first.kind {
            LeafKind::Action => "action",
            LeafKind::Condition => "condition",
        };
        let (id, place) = (code(&leaf.first.name), code(&leaf.first.span.short()));
        let about = doc(&format!("The {what} {id}, first used at {place}."));
        let _ = writeln!(items, "{about}\n{};", method.signature);
        if let Some(halt) = &method.halt {
            let about = doc(&format!(
                "Stops {id} after it answered Running. By default it does nothing."
            ));
            let _ = writeln!(items, "{about}\n{halt} {{}}");
        }
    }
    format!(
        "/// What the context of [`{name}`] must do.
{QUIET}
pub trait {name}Leaves: ::core::marker::Sized {{\n{items}{}}}
",
        controls.trait_items
    )
}

fn parameter_type(parameter: &LeafParameter<'_>, signatures: &LeafSignatures<'_>) -> String {
    let stored = signatures.stored_type(parameter.kind, "Self");
    let input = match parameter.kind {
        _ if parameter.output => return format!("{RUNTIME}::Output<'_, {stored}>"),
        ParameterType::Plain(stored) => plain_name(stored),
        ParameterType::Own(_) => format!("&{stored}"),
    };
    match parameter.optional {
        true => format!("::core::option::Option<{input}>"),
        false => input,
    }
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
