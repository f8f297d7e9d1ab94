//! Checks every name in a scenario against its tree, before any step runs.

use tickbench_scenario::{Located, Problem};
use ticktree::Answer;
use ticktree_xml::LeafKind;

use super::expect::is_called;
use super::{Prepared, changes};
use crate::tree::{Outline, Tree};

/// A name in `expect.calls` that starts so is a halt.
pub const HALT: &str = "halt ";

/// For a tree from XML, whose leaves are stand-ins.
pub fn check_stand_ins(prepared: &Prepared, tree: &Tree) -> Result<(), Problem> {
    let (source, outline) = (&prepared.source, tree.outline());
    for (name, answers) in changes(&prepared.scenario).flat_map(|changes| &changes.leaves) {
        let Some(&leaf) = outline.leaves_named(name).first() else {
            return Err(unknown_leaf(prepared, outline, name, name));
        };
        if tree.definition().leaf(leaf).kind == LeafKind::Condition
            && answers.0.contains(&Answer::Running)
        {
            let help = "a condition answers \"success\" or \"failure\"";
            return Err(source.problem(name.span(), "a condition cannot be running", help));
        }
    }
    if let Some(name) = context_names(prepared).next() {
        let help = "use `leaves` or `blackboard`, or name a tree in your firmware";
        return Err(source.problem(name.span(), "a tree from XML has no context", help));
    }
    check_shared(prepared, outline)
}

/// For a tree in the firmware.
pub fn check_own(prepared: &Prepared, outline: &Outline) -> Result<(), Problem> {
    let source = &prepared.source;
    if let Some(name) = changes(&prepared.scenario)
        .flat_map(|changes| changes.leaves.keys())
        .next()
    {
        let help =
            "steer them with `context` values, or name the tree's .xml file to get stand-ins";
        return Err(source.problem(
            name.span(),
            "the firmware's own leaves cannot be scripted",
            help,
        ));
    }
    if let Some(name) = context_names(prepared).find(|name| !outline.context.contains(name)) {
        let known = outline.context.iter().map(String::as_str);
        return Err(source.unknown(
            name,
            "the firmware's context has no value of this name",
            known,
        ));
    }
    for step in &prepared.scenario.steps {
        let (cause, help) = if step.expect.calls.is_some() && outline.leaf_names().next().is_none()
        {
            (
                "the firmware does not report this tree's calls",
                "register it with traced leaves too, as `tickbench init` does",
            )
        } else if step.expect.active.is_some() && outline.nodes().is_empty() {
            (
                "the firmware does not name this tree's nodes",
                "register it with `.node_names(…)`",
            )
        } else {
            continue;
        };
        return Err(source.problem(step.span.clone(), cause, help));
    }
    check_shared(prepared, outline)
}

fn check_shared(prepared: &Prepared, outline: &Outline) -> Result<(), Problem> {
    let source = &prepared.source;
    let expectations = || prepared.scenario.steps.iter().map(|step| &step.expect);
    for call in expectations().flat_map(|expect| expect.calls.iter().flatten()) {
        let leaf = call.strip_prefix(HALT).unwrap_or(call);
        if outline.leaves_named(call).is_empty() && outline.leaves_named(leaf).is_empty() {
            return Err(unknown_leaf(prepared, outline, call, leaf));
        }
    }
    for name in expectations().flat_map(|expect| expect.active.iter().flatten()) {
        if !outline.nodes().iter().any(|node| is_called(node, name)) {
            let known = outline
                .nodes()
                .iter()
                .flat_map(|node| [&*node.name, &node.type_name]);
            return Err(source.unknown(name, "the tree has no node of this name", known));
        }
    }
    let named = || {
        let set = changes(&prepared.scenario).flat_map(|changes| changes.blackboard.keys());
        set.chain(expectations().flat_map(|expect| expect.blackboard.keys()))
    };
    match named().find(|name| outline.entry(name).is_none()) {
        Some(name) if prepared.tree.is_none() && outline.description.source.is_none() => {
            let help = "only a tree that is generated from a file has entries";
            Err(source.problem(name.span(), "this tree's entries are not known", help))
        }
        Some(name) => {
            let known = outline.root_entries().map(|(_, name)| name);
            Err(source.unknown(name, "the tree has no entry of this name", known))
        }
        None => Ok(()),
    }?;
    let entries = &outline.description.entries;
    let is_opaque = |name: &&Located<String>| {
        (outline.entry(name)).is_some_and(|index| entries[usize::from(index)].type_name == "opaque")
    };
    match named().find(is_opaque) {
        Some(name) => {
            let help = "a scenario can set and expect only numbers and texts; use the context";
            Err(source.problem(name.span(), "this entry has a type of your own", help))
        }
        None => Ok(()),
    }
}

fn unknown_leaf(
    prepared: &Prepared,
    outline: &Outline,
    written: &Located<String>,
    name: &str,
) -> Problem {
    let help = match outline.nodes().iter().find(|node| node.name == name) {
        Some(node) if !outline.leaves_named(&node.type_name).is_empty() => {
            format!("a leaf goes by its ID: write `{}`", node.type_name)
        }
        _ => tickbench_scenario::suggest(name, outline.leaf_names()),
    };
    prepared
        .source
        .problem(written.span(), "the tree has no leaf of this name", &help)
}

fn context_names(prepared: &Prepared) -> impl Iterator<Item = &Located<String>> {
    let expected = prepared
        .scenario
        .steps
        .iter()
        .flat_map(|step| step.expect.context.keys());
    changes(&prepared.scenario)
        .flat_map(|changes| changes.context.keys())
        .chain(expected)
}
