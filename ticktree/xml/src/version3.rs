//! The spellings of BehaviorTree.CPP 3, and what each is in version 4.

use ticktree_core::node_table::NodeKind;
use ticktree_core::{Node, Status};

use crate::diagnostic::quoted;
use crate::warnings::Warnings;

use crate::blackboard::{Constant, Type};
use crate::element::Element;
use crate::parsed::{AUTOREMAP, NodeRole, ParsedNode, TEXTS, is_hook};
use crate::text::{Attribute, value_of};
use crate::{Diagnostic, Result, builtin, setting};

/// The version of BehaviorTree.CPP that a file was written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FormatVersion {
    Three,
    Four,
}

/// Nodes that mark a file as version 4.
const NEW_NODES: &[&str] = &[
    "Script",
    "ScriptCondition",
    "Precondition",
    "SequenceWithMemory",
    "RunOnce",
    "AsyncSequence",
    "AsyncFallback",
    "ParallelAll",
    "TryCatch",
    "UnsetBlackboard",
    "WasEntryUpdated",
    "SkipUnlessUpdated",
    "WaitValueUpdate",
    "LoopInt",
    "LoopBool",
    "LoopDouble",
    "LoopString",
];

/// Version 4 takes a file with no `BTCPP_format` too, so look for what only it has.
pub(crate) fn guess(element: &Element) -> FormatVersion {
    let node = element.get("ID").map_or(element.tag(), |id| id);
    let is_new = |name: &str| {
        name == AUTOREMAP
            || is_hook(name)
            || node == "Parallel" && matches!(name, "success_count" | "failure_count")
    };
    let uses_four = NEW_NODES.contains(&node)
        || element
            .attributes
            .iter()
            .any(|attribute| is_new(&attribute.name))
        || element
            .children
            .iter()
            .any(|child| guess(child) == FormatVersion::Four);
    if uses_four {
        FormatVersion::Four
    } else {
        FormatVersion::Three
    }
}

/// The present name of an element or a node.
pub(crate) fn tag(name: &str) -> &str {
    match name {
        "SequenceStar" => "SequenceWithMemory",
        "FallbackStar" => "Fallback",
        "RetryUntilSuccesful" => "RetryUntilSuccessful",
        "SubTreePlus" | "Subtree" => "SubTree",
        _ => name,
    }
}

/// The nodes in a `<BehaviorTree>`. Early versions of Groot wrap them in a `<Root>`.
pub(crate) fn top_nodes(tree: &Element) -> &[Element] {
    match &tree.children[..] {
        [wrapper] if wrapper.tag() == "Root" && !wrapper.children.is_empty() => &wrapper.children,
        nodes => nodes,
    }
}

/// Gives a built-in node's attributes their present names.
pub(crate) fn rename_attributes(node: &str, attributes: &mut Vec<Attribute>) {
    let mut implied = None;
    for attribute in attributes.iter_mut() {
        let present = match (node, attribute.name.as_str()) {
            ("Parallel", "success_threshold") => "success_count",
            ("Parallel", "failure_threshold") => "failure_count",
            ("Parallel", "threshold") => {
                // It failed only once too few children were left.
                implied = Some(Attribute::implied(&attribute.name, "failure_count", "-1"));
                "success_count"
            }
            ("SubTree", "__autoremap") => AUTOREMAP,
            _ => continue,
        };
        attribute.name = attribute.name.respelt(present);
    }
    attributes.extend(implied.filter(|_| value_of(attributes, "failure_count").is_none()));
}

/// `${x}` is the older way to write `{x}`.
pub(crate) fn drop_dollars(attributes: &mut [Attribute]) {
    for Attribute { value, .. } in attributes {
        if let Some(entry) = value
            .strip_prefix('$')
            .filter(|rest| setting::entry_name(rest).is_some())
        {
            *value = value.respelt(entry);
        }
    }
}

/// In version 3, `output_key="{x}"` writes `x`. In version 4, `x` holds the name of what is written.
pub(crate) fn unbrace_output_key(attributes: &mut [Attribute]) {
    for Attribute { name, value } in attributes {
        if let ("output_key", Some(entry)) = (name.as_str(), setting::entry_name(value)) {
            *value = value.respelt(entry);
        }
    }
}

/// Marks a node that has a literal which version 4 would take for a number.
pub(crate) fn mark_texts(parsed: &mut ParsedNode) {
    let is_number = |it: &Attribute| Constant::from_literal(&it.value).stored() != Type::Text;
    if parsed.subtree_ports().any(is_number) && value_of(&parsed.attributes, TEXTS).is_none() {
        let mark = Attribute::implied(&parsed.type_name, TEXTS, "true");
        parsed.attributes.push(mark);
    }
}

/// A plain `SubTree` of version 3 names the outer entry without braces.
pub(crate) fn brace_remappings(ports: &mut [Attribute], warnings: &mut Warnings) {
    // Version 3 has no braces here, so a file that writes them means the rest as literals.
    if ports
        .iter()
        .any(|port| setting::entry_name(&port.value).is_some())
    {
        return;
    }
    let is_entry = |value: &str| {
        value.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && value
                .chars()
                .all(|next| next.is_alphanumeric() || next == '_')
            && !matches!(value, "true" | "false")
    };
    let ports = ports.iter_mut().filter(|port| !port.name.starts_with('_'));
    for port in ports.filter(|port| is_entry(&port.value)) {
        if *port.name != *port.value {
            let entry = quoted(&port.value);
            let message = format!("this is read as version 3 reads it: as the entry {entry}");
            let help = r#"if it is meant as text, add `BTCPP_format="4"` to `root`"#;
            warnings.push(Diagnostic::warning(&port.value.span, message).help(help));
        }
        port.value = port.value.respelt(format!("{{{}}}", &*port.value));
    }
}

/// Whether it is a `BlackboardCheck…` over a child. Without one, it is only the comparison.
pub(crate) fn is_check(parsed: &ParsedNode) -> bool {
    let name = &parsed.type_name;
    name.starts_with("BlackboardCheck")
        && builtin::find(name).is_some()
        && !parsed.children.is_empty()
}

/// A check compares on every tick and halts its child on a mismatch, as a `WhileDoElse` over the
/// comparison does. `verify` holds the comparison to its attributes.
pub(crate) fn rewrite_check(
    mut check: ParsedNode,
    verify: impl FnOnce(ParsedNode, &'static NodeKind) -> Result<ParsedNode>,
) -> Result<ParsedNode> {
    let name = &check.type_name.clone();
    check.check_child_count(Node::Inverter.arity())?;
    let find = |node: &str| builtin::find(node).expect("the node is built in");
    let implied = |node: &str, attributes, children| ParsedNode {
        role: NodeRole::Ours(find(node)),
        type_name: name.respelt(node),
        name: None,
        attributes,
        hooks: Vec::new(),
        children,
    };
    let is_answer = |found: &mut Attribute| &*found.name == "return_on_mismatch";
    let mismatch = check.attributes.extract_if(.., is_answer).next();
    let mut children = vec![verify(
        implied(name, check.attributes, Vec::new()),
        find(name),
    )?];
    children.append(&mut check.children);
    if let Some(Attribute { value, .. }) = mismatch.filter(|answer| !answer.value.is_empty()) {
        let success = implied("AlwaysSuccess", Vec::new(), Vec::new());
        match setting::status(&value)? {
            Status::Failure => {}
            Status::Success => children.push(success),
            _ => {
                let never = Attribute::implied(&value, "if", "false");
                let answer = Attribute::implied(&value, "else", &value);
                children.push(implied("Precondition", vec![never, answer], vec![success]));
            }
        }
    }
    Ok(ParsedNode {
        name: check.name.or_else(|| Some(name.clone())),
        hooks: check.hooks,
        ..implied("WhileDoElse", Vec::new(), children)
    })
}
