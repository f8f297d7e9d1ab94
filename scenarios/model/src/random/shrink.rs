//! Shrinking a trial that fails to one from which nothing more can be taken.

use ticktree::{Instant, Millis, Node, Number};

use super::Trial;
use crate::role::hook_slots;
use crate::{Branch, ModelTree};

/// The simplest trial that still `fails`, which the given one must. An error ends the search.
pub fn shrink<E>(
    mut trial: Trial,
    mut fails: impl FnMut(&Trial) -> Result<bool, E>,
) -> Result<Trial, E> {
    // Going on from the place of the last success, and not from the start, keeps this linear.
    let (mut position, mut shrunk) = (0, false);
    loop {
        let mut found = None;
        for (at, candidate) in trial.simpler().enumerate().skip(position) {
            let candidate = candidate();
            if fails(&candidate)? {
                found = Some((at, candidate));
                break;
            }
        }
        match found {
            Some((at, simpler)) => (trial, position, shrunk) = (simpler, at, true),
            None if shrunk => (position, shrunk) = (0, false),
            None => return Ok(trial),
        }
    }
}

type LazyTrial<'a> = Box<dyn FnOnce() -> Trial + 'a>;

impl Trial {
    /// Every trial that is one change simpler, the largest changes first. Each is made on demand.
    fn simpler(&self) -> impl Iterator<Item = LazyTrial<'_>> {
        let mut all: Vec<LazyTrial> = Vec::new();
        macro_rules! offer {
            (|$trial:ident| $change:expr) => {
                all.push(Box::new(move || {
                    let mut $trial = self.clone();
                    $change;
                    $trial.without_unused()
                }))
            };
        }
        let count = self.steps.len();
        for kept in [count / 2, count - 1].into_iter().filter(|&kept| kept > 0) {
            offer!(|trial| trial.steps.truncate(kept));
        }
        for (path, branch) in branches(&self.tree, Vec::new()) {
            for change in changes(branch) {
                let path = path.clone();
                offer!(|trial| {
                    let at = path
                        .iter()
                        .fold(&mut trial.tree, |at, &child| &mut at.children[child]);
                    change.apply(at);
                });
            }
        }
        for (at, step) in self.steps.iter().enumerate() {
            if count > 1 {
                offer!(|trial| trial.steps.remove(at));
            }
            if step.advance != Millis(0) {
                offer!(|trial| trial.steps[at].advance = Millis(0));
            }
        }
        for (leaf, list) in self.answers.iter().filter(|(_, list)| list.len() > 1) {
            for at in (0..list.len()).rev() {
                offer!(|trial| trial.answers.get_mut(leaf).map(|list| list.remove(at)));
            }
        }
        for (script, (_, list)) in self.values.iter().filter(|(_, (_, list))| list.len() > 1) {
            for at in (0..list.len()).rev() {
                offer!(|trial| trial
                    .values
                    .get_mut(script)
                    .map(|(_, list)| list.remove(at)));
            }
        }
        if self.start != Instant::ZERO {
            offer!(|trial| trial.start = Instant::ZERO);
        }
        all.into_iter()
    }

    fn without_unused(mut self) -> Self {
        let (mut answers, mut values) = (
            std::mem::take(&mut self.answers),
            std::mem::take(&mut self.values),
        );
        for position in ModelTree::from(&self.tree).nodes() {
            if let Node::Action(leaf) | Node::Condition(leaf) = position.node {
                self.answers.extend(answers.remove_entry(&leaf));
            }
            let scripts = position.scripts().into_iter();
            self.values
                .extend(scripts.filter_map(|(script, _)| values.remove_entry(&script)));
        }
        self
    }
}

/// Every branch in pre-order, with the children to take to reach it.
fn branches(root: &Branch, path: Vec<usize>) -> Vec<(Vec<usize>, &Branch)> {
    let mut all = vec![(path.clone(), root)];
    for (at, child) in root.children.iter().enumerate() {
        all.extend(branches(child, [&path[..], &[at]].concat()));
    }
    all
}

#[derive(Clone, Copy)]
enum BranchEdit {
    Hoist(usize),
    Drop(usize),
    Replace(Node),
    Unhook(usize),
}

fn changes(branch: &Branch) -> Vec<BranchEdit> {
    let children = 0..branch.children.len();
    let mut changes: Vec<BranchEdit> = children.clone().map(BranchEdit::Hoist).collect();
    if !matches!(branch.node, Node::AlwaysSuccess | Node::AlwaysFailure) {
        changes.extend([Node::AlwaysSuccess, Node::AlwaysFailure].map(BranchEdit::Replace));
    }
    let fewest = match branch.node {
        // `Switch2` is the smallest that a file can hold.
        Node::Switch { .. } => 3,
        node => node.arity().min.into(),
    };
    if children.len() > fewest {
        changes.extend(children.map(BranchEdit::Drop));
    }
    let mut hooks = branch.hooks;
    let slots = hook_slots(&mut hooks).into_iter().enumerate();
    changes.extend(slots.filter_map(|(at, slot)| slot.2.map(|_| BranchEdit::Unhook(at))));
    changes
}

impl BranchEdit {
    fn apply(self, branch: &mut Branch) {
        match self {
            Self::Hoist(child) => *branch = branch.children.swap_remove(child),
            Self::Replace(node) => (branch.node, branch.children) = (node, Vec::new()),
            Self::Unhook(at) => *hook_slots(&mut branch.hooks)[at].2 = None,
            Self::Drop(child) => {
                branch.children.remove(child);
                fit_thresholds(&mut branch.node, branch.children.len() as u16);
            }
        }
    }
}

fn fit_thresholds(node: &mut Node, children: u16) {
    let fit = |count: &mut Number| {
        if let Number::Fixed(count) = count {
            *count = (*count).min(children.into());
        }
    };
    match node {
        Node::ReactiveParallel { threshold } => *threshold = children.min(*threshold),
        Node::Parallel {
            success_count,
            failure_count,
        } => {
            fit(success_count);
            fit(failure_count);
        }
        Node::ParallelAll { max_failures } => fit(max_failures),
        _ => {}
    }
}
