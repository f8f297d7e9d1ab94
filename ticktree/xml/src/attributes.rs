//! Sorts a node's attributes, and holds them to those that it takes.

use std::collections::HashSet;

use ticktree_core::node_table::NodeKind;

use crate::builtin;
use crate::declaration::{ModelCategory, NodeDeclaration};
use crate::diagnostic::{listed, nearest, quoted};
use crate::element::Element;
use crate::parsed::{HOOKS, NodeRole, ParsedNode, is_hook};
use crate::text::Attribute;
use crate::warnings::Warnings;
use crate::{Diagnostic, Result};

/// What Groot, MoveIt Pro and BehaviorTree.CPP's own writer keep for themselves.
pub(crate) const EDITOR_ATTRIBUTES: [&str; 6] = [
    "_description",
    "_collapsed",
    "_uid",
    "_fullpath",
    "_favorite",
    "_hardcoded",
];

/// Sorts an element's attributes into its ID, its name, its hooks and the rest.
pub(crate) fn sorted(element: &Element, spelt: Option<ModelCategory>) -> Result<ParsedNode> {
    let type_name = match (spelt, element.get("ID")) {
        (None, _) => element.tag.clone().into(),
        (Some(_), Some(id)) if !id.trim().is_empty() => id.clone(),
        (Some(_), _) => {
            let tag = element.tag();
            return Err(
                Diagnostic::error(&element.tag, format!("this `{tag}` has no `ID`"))
                    .help(format!(r#"write `<{tag} ID="Name"/>`"#)),
            );
        }
    };
    let mut parsed = ParsedNode {
        role: NodeRole::Leaf,
        type_name,
        name: None,
        attributes: Vec::new(),
        hooks: Vec::new(),
        children: Vec::new(),
    };
    for attribute in &element.attributes {
        let is_blank = attribute.value.trim().is_empty();
        match attribute.name.as_str() {
            "ID" if spelt.is_some() => {}
            "name" => parsed.name = (!is_blank).then(|| attribute.value.clone()),
            name if !name.starts_with('_') => parsed.attributes.push(attribute.clone()),
            name if is_hook(name) => parsed.hooks.extend((!is_blank).then(|| attribute.clone())),
            name if EDITOR_ATTRIBUTES.contains(&name) => {}
            _ => parsed.attributes.push(attribute.clone()),
        }
    }
    Ok(parsed)
}

/// Removes the attributes that a node of ours lacks, and says what is wrong with each.
pub(crate) fn drop_unknown(parsed: &mut ParsedNode, kind: &NodeKind) -> Vec<Diagnostic> {
    let names = || kind.settings.iter().map(|spec| spec.name);
    let is_unknown = |found: &mut Attribute| !names().any(|name| name == &*found.name);
    let node = &*parsed.type_name;
    let unknown = parsed
        .attributes
        .extract_if(.., is_unknown)
        .map(|Attribute { name, .. }| {
            let known = names()
                .chain(HOOKS.iter().map(|hook| hook.0))
                .chain(["name"]);
            let help = match kind.settings {
                [] => format!("write `<{node}>`, or `<{node} name=\"…\">`"),
                _ => format!(
                    "it takes {}, as in `{}`",
                    listed(names()),
                    builtin::example(kind)
                ),
            };
            let message = format!("`{node}` has no attribute {}", quoted(&name));
            Diagnostic::error(&name.span, message)
                .help(help)
                .did_you_mean(&name, known)
        });
    unknown.collect()
}

/// Leaves exactly one attribute for each setting of `kind`. Groot saves an unset one as empty.
pub(crate) fn fill_in(parsed: &mut ParsedNode, kind: &NodeKind) -> Result<()> {
    for spec in kind.settings {
        let node = &parsed.type_name;
        let mut given = parsed
            .attributes
            .iter_mut()
            .filter(|found| &*found.name == spec.name);
        match (given.next(), given.next()) {
            (Some(_), Some(second)) => {
                let message = format!("`{}` is given twice, under two names", spec.name);
                return Err(Diagnostic::error(&second.name.span, message).help("remove one"));
            }
            (Some(found), None) if found.value.is_empty() && !spec.is_required => {
                found.value = found.value.respelt(spec.value);
            }
            (Some(_), None) => {}
            (None, _) if spec.is_required => {
                let message = format!("`{}` needs the attribute `{}`", &**node, spec.name);
                let help = format!("write `{}`", builtin::example(kind));
                return Err(Diagnostic::error(&node.span, message).help(help));
            }
            (None, _) => parsed
                .attributes
                .push(Attribute::implied(node, spec.name, spec.value)),
        }
    }
    Ok(())
}

pub(crate) fn add_defaults(parsed: &mut ParsedNode, declaration: &NodeDeclaration) {
    let given: HashSet<_> = parsed
        .attributes
        .iter()
        .map(|given| given.name.as_str())
        .collect();
    let absent = declaration
        .ports
        .iter()
        .filter(|port| !given.contains(&*port.name));
    let defaults = absent.filter_map(|port| {
        let (name, value) = (port.name.clone(), port.default.clone()?);
        Some(Attribute { name, value })
    });
    let defaults: Vec<_> = defaults.collect();
    parsed.attributes.extend(defaults);
}

pub(crate) fn warn_of_undeclared_ports(
    parsed: &ParsedNode,
    declaration: &NodeDeclaration,
    warnings: &mut Warnings,
) {
    for name in parsed.attributes.iter().map(|attribute| &attribute.name) {
        if declaration.port(name).is_some() || name.starts_with('_') || warnings.is_full() {
            continue;
        }
        let node = quoted(&parsed.type_name);
        let message = format!("`TreeNodesModel` gives {node} no port {}", quoted(name));
        let ports = declaration.ports.iter().map(|port| port.name.as_str());
        let warning = Diagnostic::warning(&name.span, message)
            .help("declare the port there, or remove it here");
        warnings.push(warning.did_you_mean(name, ports));
    }
}

/// No port starts with `_`. Warns of such attributes, and gives back an error for the first that
/// looks like a misspelt script, since losing a guard changes what the tree does.
pub(crate) fn drop_underscored(
    parsed: &mut ParsedNode,
    flags: &[&'static str],
    warnings: &mut Warnings,
) -> Option<Diagnostic> {
    let is_unknown =
        |found: &mut Attribute| found.name.starts_with('_') && !flags.contains(&&*found.name);
    let mut slips = Vec::new();
    for Attribute { name, .. } in parsed.attributes.extract_if(.., is_unknown) {
        let message = format!(
            "{} has no attribute {}",
            quoted(&parsed.type_name),
            quoted(&name)
        );
        let known = HOOKS.iter().map(|hook| hook.0).chain(flags.iter().copied());
        match nearest(&name, known) {
            Some(meant) => slips.push(
                Diagnostic::error(&name.span, message).help(format!("did you mean `{meant}`?")),
            ),
            None => warnings.push(Diagnostic::warning(
                &name.span,
                message + ", so it is ignored",
            )),
        }
    }
    slips.into_iter().next()
}
