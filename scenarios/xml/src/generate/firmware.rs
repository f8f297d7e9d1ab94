//! A tree for the user's firmware, with the trait that their leaves implement.

use std::fmt::Write;

use ticktree::Node;
use ticktree_blackboard::Type;
use ticktree_blackboard::rust::{EntriesType, QUIET, RUNTIME};
use ticktree_codegen::Glue;

use super::controls::Controls;
use super::names::{Names, code, doc, short_place};
use super::signatures::{Argument, Kind, Parameter, Signatures, given, plain_name};
use super::{accessors, calls, compiled, table};
use crate::{Definition, Diagnostic, LeafKind, Result, quoted};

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
    /// What the file says and the items cannot do.
    pub warnings: Vec<Diagnostic>,
}

/// Writes the struct `Name`, the trait `NameLeaves` and the blackboard `NameEntries`, where `Name`
/// is `name` in upper camel case. The table form adds `NameBindings` and `NameTable`.
pub fn for_firmware(definition: &Definition, name: &str, forms: Forms) -> Result<Generated> {
    let root = &definition.node(Definition::ROOT).place;
    print(definition, name, forms).map_err(|error| definition.origins.diagnostic(error, root))
}

fn print(definition: &Definition, name: &str, forms: Forms) -> super::Result<Generated> {
    // Generated code names its generic parameter and these variants without a path.
    let name = Names::without(&["C", "Ok", "Err", "Some", "None"]).camel(name);
    let bound = format!("{name}Leaves");
    let owner = format!("<C as {bound}>");
    let (mut methods, mut types) = (Names::default(), Names::default());
    let mut signatures = Signatures::new(definition, &mut methods, &mut types)?;
    let controls = Controls::new(definition, &owner, &mut methods, &mut types)?;
    let entries = entries_type(definition, &signatures, &name, &bound);
    let leaves = calls::leaves(definition, &mut signatures, &entries, &owner)?;

    let source = code(&short_place(&definition.node(Definition::ROOT).place));
    let about = format!("The tree {} of {source}.", code(definition.id()));
    let mut glue = Glue {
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
        ..Glue::default()
    };
    if entries.bound.is_some() || !controls.trait_items.is_empty() {
        glue.generics = std::mem::take(&mut glue.context_generics);
        glue.generic_arguments = "C".into();
    }
    let mut rust = leaves_trait(&name, &signatures, &controls);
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
    Ok(Generated {
        name,
        rust,
        warnings: (controls.warnings.into_iter())
            .chain(unreachable_inputs(definition))
            .collect(),
    })
}

/// The application reaches only root entries, so a subtree's entry that nothing writes stays empty.
fn unreachable_inputs(definition: &Definition) -> impl Iterator<Item = Diagnostic> {
    let entries = definition.blackboard().entries().iter();
    let unreachable = entries.filter(|it| it.input && !it.root && !it.written);
    unreachable.filter_map(|entry| {
        let name = quoted(&entry.name);
        let message = format!("nothing can give the subtree's entry {name} a value");
        let warning = Diagnostic::warning(definition.place_of(entry.origin?), message);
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
    for (entry, &kind) in program.entries().iter().zip(&signatures.entries) {
        if entry.stored == Type::Opaque {
            entries.types[entry.id.index()] = kind.map(|kind| signatures.stored_type(kind, "C"));
        }
    }
    // Every text that a leaf writes has one size, so that its port has one type.
    for (leaf, &position) in definition.leaves().iter().zip(&signatures.of_leaf) {
        let parameters = &signatures.leaves[position].parameters;
        let outputs = parameters.iter().filter(|parameter| parameter.output);
        for parameter in outputs {
            if let Some((_, Argument::Entry(entry))) = given(leaf, parameter.port, program) {
                entries.types[entry.id.index()] = Some(signatures.stored_type(parameter.kind, "C"));
            }
        }
    }
    entries
}

fn leaves_trait(name: &str, signatures: &Signatures<'_>, controls: &Controls) -> String {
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
    for leaf in &signatures.leaves {
        let mut names = Names::default();
        let parameters: String = (leaf.parameters.iter())
            .map(|it| {
                format!(
                    ", {}: {}",
                    names.snake(it.port),
                    parameter_type(it, signatures)
                )
            })
            .collect();
        let (what, answer) = match leaf.first.kind {
            LeafKind::Action => ("action", "::ticktree::Answer"),
            LeafKind::Condition => ("condition", "bool"),
        };
        let (id, place) = (
            code(&leaf.first.name),
            code(&short_place(&leaf.first.place)),
        );
        let about = doc(&format!("The {what} {id}, first used at {place}."));
        let _ = writeln!(
            items,
            "{about}\nfn {}(&mut self{parameters}) -> {answer};",
            leaf.method
        );
        if let Some(halt) = &leaf.halt {
            let about = doc(&format!(
                "Stops {id} after it answered Running. By default it does nothing."
            ));
            let _ = writeln!(items, "{about}\nfn {halt}(&mut self) {{}}");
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

fn parameter_type(parameter: &Parameter<'_>, signatures: &Signatures<'_>) -> String {
    let stored = signatures.stored_type(parameter.kind, "Self");
    let input = match parameter.kind {
        _ if parameter.output => return format!("{RUNTIME}::Output<'_, {stored}>"),
        Kind::Plain(stored) => plain_name(stored),
        Kind::Own(_) => format!("&{stored}"),
    };
    match parameter.optional {
        true => format!("::core::option::Option<{input}>"),
        false => input,
    }
}

fn node_actions(definition: &Definition, glue: &Glue) -> String {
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
