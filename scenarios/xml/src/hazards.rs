//! The last stage: what is legal in a tree but rarely meant.

use ticktree::{Node, Number};

use crate::diagnostic::quoted;
use crate::outcomes::{self, FAILURE, Outcomes, RUNNING, SKIPPED, SUCCESS, count, threshold};
use crate::{Definition, Diagnostic, TreeNode};

/// A node, with what it and its children may answer.
struct Subject<'a> {
    tree: &'a Definition,
    node: &'a TreeNode,
    own: Outcomes,
    children: Vec<Outcomes>,
}

fn subjects(tree: &Definition) -> impl Iterator<Item = Subject<'_>> {
    let all = outcomes::of_tree(tree);
    tree.nodes()
        .iter()
        .enumerate()
        .map(move |(index, node)| Subject {
            tree,
            node,
            own: all[index],
            children: outcomes::of_children(node, &all),
        })
}

pub(crate) fn find(tree: &Definition) -> impl Iterator<Item = Diagnostic> {
    let checks = [dead_branch, stuck_parallel, stale_action, idle_timeout];
    subjects(tree)
        .flat_map(move |subject| checks.map(|check| check(&subject)))
        .flatten()
}

impl Definition {
    /// Rules that this tree depends on and that often surprise, each at its first place. Unlike
    /// warnings, they hold for most well-made trees.
    pub fn notes(&self) -> Vec<Diagnostic> {
        let notes = [late_halt, kept_position].into_iter();
        notes
            .filter_map(|note| subjects(self).find_map(|subject| note(&subject)))
            .collect()
    }
}

impl Subject<'_> {
    fn child(&self, position: usize) -> &TreeNode {
        self.tree.node(self.node.children[position])
    }

    fn warning(&self, says: &str, help: &str) -> Diagnostic {
        let message = format!("this {} {says}", quoted(&self.node.type_name));
        Diagnostic::warning(&self.node.place, message).help(help)
    }

    fn never_runs(&self, position: usize, cause: &TreeNode, why: &str) -> Diagnostic {
        let dead = self.child(position);
        Diagnostic::warning(
            &dead.place,
            format!("{} can never run", quoted(&dead.type_name)),
        )
        .also(&cause.place, why)
    }

    /// The first of the leading `children` that never lets its parent move on.
    fn blocker(&self, children: usize, moves_on: Outcomes) -> Option<Diagnostic> {
        let blocks = |child: &Outcomes| !child.may(moves_on | SKIPPED);
        let position = self.children[..children - 1].iter().position(blocks)?;
        Some(self.never_runs(position + 1, self.child(position), never(moves_on)))
    }
}

fn never(outcome: Outcomes) -> &'static str {
    if outcome == SUCCESS {
        "this never succeeds"
    } else {
        "this never fails"
    }
}

fn dead_branch(subject: &Subject) -> Option<Diagnostic> {
    let (node, children) = (subject.node, &subject.children[..]);
    if let Some(moves_on) = outcomes::moves_on_at(node.node) {
        return subject.blocker(children.len(), moves_on);
    }
    match node.node {
        Node::IfThenElse | Node::WhileDoElse => {
            let mut branches = (1..children.len()).zip([SUCCESS, FAILURE]);
            let (dead, picked_by) = branches.find(|&(_, answer)| !children[0].may(answer))?;
            Some(subject.never_runs(dead, subject.child(0), never(picked_by)))
        }
        Node::TryCatch { catch_on_halt } => {
            let catch = children.len() - 1;
            let is_dead = !catch_on_halt && count(&children[..catch], FAILURE) == 0;
            let dead_catch = || {
                is_dead
                    .then(|| subject.never_runs(catch, node, "nothing before its last child fails"))
            };
            subject.blocker(catch, SUCCESS).or_else(dead_catch)
        }
        Node::Repeat {
            num_cycles: Number::Fixed(..=-2 | 0),
        }
        | Node::RetryUntilSuccessful {
            num_attempts: Number::Fixed(..=-2 | 0),
        } => Some(
            subject
                .never_runs(0, node, "this makes no round")
                .help("a count of -1 means for ever"),
        ),
        Node::Parallel { success_count, .. }
            if children.len() > 1 && threshold(success_count, children.len()) == Some(0) =>
        {
            let why = "this needs no success, so it succeeds after its first child";
            Some(
                subject
                    .never_runs(1, node, why)
                    .help("a count of -1 means all the children"),
            )
        }
        _ => None,
    }
}

fn stuck_parallel(subject: &Subject) -> Option<Diagnostic> {
    let children = subject.children.len();
    let never_ends = || {
        let help = "too few of its children can succeed, and too few can fail";
        (!subject.own.may(SUCCESS | FAILURE)).then(|| subject.warning("can never finish", help))
    };
    let help = "a count of -1 means all the children";
    match subject.node.node {
        Node::Parallel { failure_count, .. } if threshold(failure_count, children) == Some(0) => {
            Some(subject.warning("allows 0 failures, so it may fail when no child has", help))
        }
        Node::ParallelAll { max_failures } if threshold(max_failures, children) == Some(0) => {
            let help = "it fails when the failures reach `max_failures`; 1 allows none";
            Some(subject.warning("always fails", help))
        }
        Node::Parallel {
            success_count: Number::Fixed(needed @ 1..),
            failure_count,
        } => {
            let failures = threshold(failure_count, children)?;
            never_ends().or_else(|| skips_stall(subject, needed as usize, failures))
        }
        Node::Parallel { .. } | Node::ParallelAll { .. } | Node::ReactiveParallel { .. } => {
            never_ends()
        }
        _ => None,
    }
}

/// With a `success_count` above zero, a skipped child counts neither way.
fn skips_stall(subject: &Subject, needed: usize, failure_count: usize) -> Option<Diagnostic> {
    let children = subject.children.len();
    let skipped = count(&subject.children, SKIPPED).min(children - 1);
    let harmless = (failure_count - 1)
        .min(children - needed)
        .min(count(&subject.children, FAILURE));
    (skipped > 0 && children - skipped < needed + harmless).then(|| {
        let help = "a skipped child counts as a success only if `success_count` is negative";
        subject.warning("may never finish while a child is skipped", help)
    })
}

/// A finished action repeats its result, uncalled, until its parent resets it.
fn stale_action(subject: &Subject) -> Option<Diagnostic> {
    let effect = match subject.node.node {
        Node::WhileDoElse => "is not called again while a branch of `WhileDoElse` runs",
        Node::IfThenElse if subject.children.len() == 2 => {
            "is not called again once it fails, as this `IfThenElse` has no third child"
        }
        _ => return None,
    };
    let test = subject.child(0);
    matches!(test.node, Node::Action(_)).then(|| {
        let message = format!("the action {} {effect}", quoted(&test.type_name));
        let help =
            r#"if it is a condition, write `<Condition ID="…"/>`; else put it in a `<Sequence>`"#;
        Diagnostic::warning(&test.place, message).help(help)
    })
}

fn idle_timeout(subject: &Subject) -> Option<Diagnostic> {
    let is_idle =
        matches!(subject.node.node, Node::Timeout { .. }) && !subject.children[0].may(RUNNING);
    is_idle.then(|| subject.warning("can never expire", "its child never answers Running"))
}

fn late_halt(subject: &Subject) -> Option<Diagnostic> {
    let is_reactive = matches!(
        subject.node.node,
        Node::ReactiveSequence | Node::ReactiveFallback
    );
    (is_reactive && count(&subject.children, RUNNING) > 1).then(|| {
        let message =
            "a child that takes over here is called before the one that it interrupts is halted";
        Diagnostic::note(&subject.node.place, message)
    })
}

fn kept_position(subject: &Subject) -> Option<Diagnostic> {
    (subject.node.node == Node::SequenceWithMemory).then(|| {
        let message =
            "a `SequenceWithMemory` keeps its position through a halt; only a reset rewinds it";
        Diagnostic::note(&subject.node.place, message)
    })
}
