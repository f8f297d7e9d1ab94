//! The trait that the user implements, and the structs in which its methods get their ports.
//!
//! Rust does not check the names of a method's arguments. If a method took two numbers, renaming a
//! port in the file could exchange them, and the firmware would still compile. So two or more ports
//! come as the fields of one struct.

use std::fmt::Write;

use ticktree_codegen::QUIET;
use ticktree_core::LeafId;

use super::names::{Identifiers, code, doc};
use super::signatures::{Parameter, ParameterType, Signatures};
use crate::LeafKind;
use crate::blackboard::rust::RUNTIME;

/// The method that serves every use of one leaf.
#[derive(Clone, Debug)]
pub struct LeafMethod {
    /// The leaf's first use.
    pub leaf: LeafId,
    /// Such as `fn drive(&mut self, speed: i32) -> ::ticktree::Answer`.
    pub signature: String,
    /// Its ports as its body names them, such as `speed` or `ports.speed`.
    pub arguments: Vec<String>,
    /// The signature of the method that halts it, if it is an action.
    pub halt: Option<String>,
}

/// A method of the trait that takes ports.
pub(super) struct PortMethod<'a> {
    pub name: String,
    pub parameters: Vec<Parameter<'a>>,
    /// The Rust name of each parameter.
    fields: Vec<String>,
    /// The struct that holds them, if there are several.
    group: Option<String>,
}

impl<'a> PortMethod<'a> {
    /// `group` makes the struct's name, if one is needed.
    pub fn new(
        name: String,
        parameters: Vec<Parameter<'a>>,
        group: impl FnOnce() -> String,
    ) -> Self {
        // A control node's methods have these arguments too.
        let mut names = Identifiers::without(if parameters.len() == 1 {
            &["node", "status"]
        } else {
            &[]
        });
        Self {
            name,
            fields: parameters.iter().map(|it| names.snake(it.port)).collect(),
            group: (parameters.len() > 1).then(group),
            parameters,
        }
    }

    /// What follows the other arguments in a call, given the value of each parameter.
    pub fn pass(&self, values: &[String]) -> String {
        let Some(group) = &self.group else {
            return values.iter().flat_map(|value| [", ", value]).collect();
        };
        let fields = self.fields.iter().zip(values);
        let fields: String = fields
            .map(|(field, value)| format!("{field}: {value}, "))
            .collect();
        format!(", {group} {{ {fields} }}")
    }

    /// What follows the other parameters in its signature.
    pub fn declare(&self, signatures: &Signatures<'_>) -> String {
        match (&self.group, &self.parameters[..]) {
            (Some(group), _) => format!(
                ", ports: {group}<{}>",
                self.generics(signatures, "'_", "Self::")
            ),
            (None, [only]) => format!(
                ", {}: {}",
                self.fields[0],
                type_of(only, signatures, "'_", "Self::")
            ),
            (None, _) => String::new(),
        }
    }

    /// The struct's definition, if it has one.
    pub fn define_group(&self, signatures: &Signatures<'_>, node: &str) -> String {
        let Some(group) = &self.group else {
            return String::new();
        };
        let mut fields = String::new();
        for (field, parameter) in self.fields.iter().zip(&self.parameters) {
            let about = doc(&format!("The port {}.", code(parameter.port)));
            let ty = type_of(parameter, signatures, "'a", "");
            let _ = writeln!(fields, "{about}\npub {field}: {ty},");
        }
        let about = doc(&format!("The ports of {}.", code(node)));
        let generics = self.generics(signatures, "'a", "");
        format!(
            "{about}\n{QUIET}\n#[derive(Debug)]\npub struct {group}<{generics}> {{\n{fields}}}\n"
        )
    }

    fn generics(&self, signatures: &Signatures<'_>, lifetime: &str, owner: &str) -> String {
        let borrows =
            |it: &Parameter<'_>| it.output || !matches!(it.kind, ParameterType::Number(_));
        let mut generics =
            Vec::from_iter(self.parameters.iter().any(borrows).then(|| lifetime.into()));
        for parameter in &self.parameters {
            if let ParameterType::Own(own) = parameter.kind
                && let name = format!("{owner}{}", signatures.own_types[own].name)
                && !generics.contains(&name)
            {
                generics.push(name);
            }
        }
        generics.join(", ")
    }

    fn arguments(&self) -> Vec<String> {
        let prefix = if self.group.is_some() { "ports." } else { "" };
        self.fields
            .iter()
            .map(|it| format!("{prefix}{it}"))
            .collect()
    }
}

fn type_of(
    parameter: &Parameter<'_>,
    signatures: &Signatures<'_>,
    lifetime: &str,
    owner: &str,
) -> String {
    let stored = match parameter.kind {
        ParameterType::Own(own) => format!("{owner}{}", signatures.own_types[own].name),
        plain => signatures.field_type(plain, "").name,
    };
    let borrow = if lifetime == "'_" {
        "&".into()
    } else {
        format!("&{lifetime} ")
    };
    let input = match parameter.kind {
        _ if parameter.output => return format!("{RUNTIME}::Output<{lifetime}, {stored}>"),
        ParameterType::Number(_) => stored,
        ParameterType::Text => format!("{borrow}str"),
        ParameterType::Own(_) => format!("{borrow}{stored}"),
    };
    match parameter.optional {
        true => format!("::core::option::Option<{input}>"),
        false => input,
    }
}

/// The leaves' part of the trait.
pub(super) struct LeafMethods<'a> {
    /// By position in [`Signatures::nodes`].
    pub calls: Vec<PortMethod<'a>>,
    /// The same, as tools see them.
    pub listed: Vec<LeafMethod>,
}

impl<'a> LeafMethods<'a> {
    /// `groups` hands out the names of the structs, which start with `tree`.
    pub fn new(signatures: &Signatures<'a>, tree: &str, groups: &mut Identifiers) -> Self {
        let (mut calls, mut listed) = (Vec::new(), Vec::new());
        for leaf in &signatures.nodes {
            let answer = match leaf.first.kind {
                Some(LeafKind::Action) => "::ticktree::Answer",
                Some(LeafKind::Condition) => "bool",
                None => break,
            };
            let group = || groups.camel(&format!("{tree} {} ports", leaf.first.name));
            let call = PortMethod::new(leaf.method.clone(), leaf.parameters.clone(), group);
            listed.push(LeafMethod {
                leaf: LeafId(leaf.first_position as u16),
                signature: format!(
                    "fn {}(&mut self{}) -> {answer}",
                    call.name,
                    call.declare(signatures)
                ),
                arguments: call.arguments(),
                halt: (leaf.halt.as_ref()).map(|halt| format!("fn {halt}(&mut self)")),
            });
            calls.push(call);
        }
        Self { calls, listed }
    }

    /// The trait, with `other_items` at its end, and the structs of the leaves' ports.
    pub fn print(&self, tree: &str, signatures: &Signatures<'_>, other_items: &str) -> String {
        let (mut items, mut groups) = (String::new(), String::new());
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
            let entry = code(&own.entry);
            let about = doc(&format!(
                "The type of the entry {entry}, and of those that share its ports."
            ));
            let _ = writeln!(
                items,
                "{about}\ntype {}: ::core::default::Default{clone}{from};",
                own.name
            );
        }
        for ((leaf, method), call) in signatures.nodes.iter().zip(&self.listed).zip(&self.calls) {
            let what = if method.halt.is_some() {
                "action"
            } else {
                "condition"
            };
            let (id, place) = (code(leaf.first.name), code(&leaf.first.span.short()));
            let about = doc(&format!("The {what} {id}, first used at {place}."));
            let _ = writeln!(items, "{about}\n{};", method.signature);
            if let Some(halt) = &method.halt {
                let about = doc(&format!(
                    "Stops {id} after it answered Running. By default it does nothing."
                ));
                let _ = writeln!(items, "{about}\n{halt} {{}}");
            }
            groups += &call.define_group(signatures, leaf.first.name);
        }
        format!(
            "/// What the context of [`{tree}`] must do.
{QUIET}
pub trait {tree}Leaves: ::core::marker::Sized {{\n{items}{other_items}}}
{groups}"
        )
    }
}
