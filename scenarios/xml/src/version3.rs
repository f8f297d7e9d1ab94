//! The spellings of BehaviorTree.CPP 3, and what each is in version 4.

use crate::diagnostic::{Warnings, listed, quoted};
use crate::document::Version;
use crate::element::{Attribute, Element, Text, value_of};
use crate::item::{Item, Role};
use crate::{Diagnostic, Result, builtin, setting};

/// Nodes that mark a file as version 4.
const NEW_NODES: [&str; 5] = [
    "Script",
    "ScriptCondition",
    "Precondition",
    "SequenceWithMemory",
    "RunOnce",
];
const CHECKS: [&str; 4] = [
    "BlackboardCheckInt",
    "BlackboardCheckDouble",
    "BlackboardCheckString",
    "BlackboardCheckBool",
];

/// The subtree attribute that gives it its parent's scope, which version 4 cannot say.
pub(crate) const SHARED_BLACKBOARD: &str = "__shared_blackboard";

/// Version 4 takes a file with no `BTCPP_format` too, so look for what only it has.
pub(crate) fn guess(element: &Element) -> Version {
    let is_new = |name: &str| name == "_autoremap" || crate::item::is_hook(name);
    let uses_four = NEW_NODES.contains(&element.tag())
        || element
            .attributes
            .iter()
            .any(|attribute| is_new(&attribute.name))
        || element
            .children
            .iter()
            .any(|child| guess(child) == Version::Four);
    if uses_four {
        Version::Four
    } else {
        Version::Three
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
            ("SubTree", "__autoremap") => "_autoremap",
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

/// A plain `SubTree` of version 3 names the outer entry without braces.
pub(crate) fn brace_remappings(ports: &mut [Attribute], warnings: &mut Warnings) {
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
            warnings.push(Diagnostic::warning(&port.value.place, message).help(help));
        }
        port.value = port.value.respelt(format!("{{{}}}", &*port.value));
    }
}

pub(crate) fn is_check(name: &str) -> bool {
    CHECKS.contains(&name)
}

/// `BlackboardCheck…` compares on every tick and halts its child on a mismatch, as a
/// `WhileDoElse` over a `ScriptCondition` does.
pub(crate) fn rewrite_check(mut check: Item) -> Result<Item> {
    const ATTRIBUTES: [&str; 3] = ["value_A", "value_B", "return_on_mismatch"];
    let name = check.type_name.clone();
    let form = format!(
        r#"write `<{} value_A="{{entry}}" value_B="…">` around one node"#,
        &*name
    );
    let attributes = std::mem::take(&mut check.attributes);
    if let Some(unknown) = attributes
        .iter()
        .find(|found| !ATTRIBUTES.contains(&&*found.name))
    {
        let message = format!("`{}` has no attribute {}", &*name, quoted(&unknown.name));
        let help = format!("it takes {}", listed(ATTRIBUTES));
        return Err(Diagnostic::error(&unknown.name.place, message).help(help));
    }
    let [Some(left), Some(right), mismatch] = ATTRIBUTES.map(|name| value_of(&attributes, name))
    else {
        let message = format!("`{}` needs `value_A` and `value_B`", &*name);
        return Err(Diagnostic::error(&name.place, message).help(form));
    };
    if check.children.len() != 1 {
        let message = format!(
            "`{}` takes exactly one child, not {}",
            &*name,
            check.children.len()
        );
        return Err(Diagnostic::error(&name.place, message).help(form));
    }
    let code = format!("{} == {}", operand(&name, left)?, operand(&name, right)?);
    let implied = |node: &str, attributes: &[(&str, &str)], children| Item {
        role: builtin::find(node).map_or(Role::Custom, Role::Builtin),
        type_name: name.respelt(node),
        name: None,
        attributes: (attributes.iter())
            .map(|(attribute, value)| Attribute::implied(left, attribute, value))
            .collect(),
        hooks: Vec::new(),
        children,
    };
    let mut children = vec![implied("ScriptCondition", &[("code", &code)], Vec::new())];
    children.append(&mut check.children);
    if let Some(answer) = mismatch.filter(|answer| !answer.is_empty()) {
        let success = implied("AlwaysSuccess", &[], Vec::new());
        match setting::status(answer)? {
            ticktree::Status::Failure => {}
            ticktree::Status::Success => children.push(success),
            _ => {
                let settings = [("if", "false"), ("else", answer.as_str())];
                children.push(implied("Precondition", &settings, vec![success]));
            }
        }
    }
    Ok(Item {
        name: check.name.or_else(|| Some(name.clone())),
        hooks: check.hooks,
        ..implied("WhileDoElse", &[], children)
    })
}

/// One side of a check, as script text.
fn operand(check: &str, value: &Text) -> Result<String> {
    if let Some(entry) = setting::entry_name(value) {
        return Ok(entry.to_owned());
    }
    match check {
        "BlackboardCheckString" if !value.contains('\'') => Ok(format!("'{}'", &**value)),
        "BlackboardCheckString" => Ok(format!("\"{}\"", &**value)),
        "BlackboardCheckBool" => Ok(setting::boolean(value)?.to_string()),
        _ => Ok(setting::real(value)?.to_string()),
    }
}
