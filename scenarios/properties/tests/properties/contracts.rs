//! What the engine promises whatever the model says.

use std::collections::BTreeSet;

use proptest::prelude::*;
use tickbench_model::random::{RandomControl, TreeRecipe, Trial, TrialEvent};
use tickbench_model::{Act, Branch, ModelTree, Step};
use ticktree::{Answer, Hooks, Millis, Node, Number, Status};

use crate::strategy::{check, small_trials, trials};
use crate::{on_table, same, with_table};

#[test]
fn every_started_action_finishes_or_is_halted_exactly_once() {
    check(2000, small_trials(), |trial| {
        let model_tree = ModelTree::from(&trial.tree);
        let mut running = BTreeSet::new();
        for (at, seen) in on_table(trial).iter().enumerate() {
            for logged in &seen.log {
                match *logged {
                    TrialEvent::Called(leaf, Answer::Running) => _ = running.insert(leaf),
                    TrialEvent::Called(leaf, _) => _ = running.remove(&leaf),
                    TrialEvent::Halted(leaf) if !running.remove(&leaf) => {
                        return Err(format!("step {at} halts {leaf:?}, which is not running"));
                    }
                    _ => {}
                }
            }
            let active = seen
                .active
                .iter()
                .filter_map(|&id| match model_tree[id].node {
                    Node::Action(leaf) => Some(leaf),
                    _ => None,
                });
            if running != active.collect()
                || (seen.status != Status::Running && !seen.active.is_empty())
            {
                return Err(format!("step {at} leaves {running:?} running: {seen:?}"));
            }
        }
        Ok(())
    });
}

/// Runs the trial, ends it with `act`, and runs it again on the same tree.
fn runs_as_if_fresh_after(act: Act, trial: &Trial) -> Result<(), String> {
    let second = with_table(trial, |tree| {
        let mut context = trial.context();
        for step in trial.steps.iter().chain(&[Step::new(Millis(0), act)]) {
            context.take(step, tree);
        }
        trial.run(tree)
    });
    same(&on_table(trial), &second)
}

#[test]
fn a_reset_tree_is_a_fresh_one() {
    check(1000, small_trials(), |trial| {
        runs_as_if_fresh_after(Act::Reset, trial)
    });
}

#[test]
fn a_halted_tree_is_a_fresh_one_but_for_the_nodes_with_memory() {
    let forgetful = |node| match node {
        Node::SequenceWithMemory => Node::AsyncSequence,
        Node::RunOnce { .. } | Node::Precondition { .. } => Node::SubTree,
        node => node,
    };
    check(1000, small_trials(), |trial| {
        let tree = ModelTree::from(&trial.tree).branch(ModelTree::ROOT, &|_, place| {
            (forgetful(place.node), place.hooks)
        });
        runs_as_if_fresh_after(
            Act::Halt,
            &Trial {
                tree,
                ..trial.clone()
            },
        )
    });
}

/// The most leaf calls in one tick, and in one halt.
fn most_calls(branch: &Branch) -> (usize, usize) {
    let children: Vec<_> = branch.children.iter().map(most_calls).collect();
    let mut in_halt = children.iter().map(|(_, halt)| halt).sum();
    if let (
        Node::TryCatch {
            catch_on_halt: true,
        },
        Some((tick, halt)),
    ) = (branch.node, children.last())
    {
        in_halt += tick + halt;
    }
    let rounds = match branch.node {
        Node::Action(_) | Node::Condition(_) => return (1, 0),
        Node::Repeat { .. } | Node::RetryUntilSuccessful { .. } => 2,
        Node::RecoveryNode { number_of_retries } => number_of_retries as usize + 1,
        Node::Custom(_) => RandomControl::MOST_TICKS,
        _ => 1,
    };
    let one_round: usize = children.iter().map(|(tick, halt)| tick + halt).sum();
    (rounds * one_round + in_halt, in_halt)
}

#[test]
fn the_work_of_a_tick_is_bounded_by_the_tree() {
    check(1000, small_trials(), |trial| {
        let (in_tick, in_halt) = most_calls(&trial.tree);
        for (step, seen) in trial.steps.iter().zip(on_table(trial)) {
            let calls = seen
                .log
                .iter()
                .filter(|logged| matches!(logged, TrialEvent::Called(..)))
                .count();
            let most = if step.act == Act::Tick {
                in_tick
            } else {
                in_halt
            };
            if calls > most {
                return Err(format!("{calls} calls in a {:?}, against {most}", step.act));
            }
        }
        Ok(())
    });
}

fn opposite(answer: Answer) -> Answer {
    match answer {
        Answer::Success => Answer::Failure,
        Answer::Failure => Answer::Success,
        Answer::Running => Answer::Running,
    }
}

/// A node and the one that does the same with success and failure exchanged.
fn duals(node: Node, children: usize) -> [Node; 2] {
    use Node::*;
    match node {
        Action(_) | Condition(_) | Inverter | SubTree | RunOnce { .. } | Delay { .. } => {
            [node, node]
        }
        Sequence | IfThenElse => [Sequence, Fallback],
        Fallback | WhileDoElse => [Fallback, Sequence],
        AsyncSequence | SequenceWithMemory => [AsyncSequence, AsyncFallback],
        AsyncFallback => [AsyncFallback, AsyncSequence],
        ReactiveFallback => [ReactiveFallback, ReactiveSequence],
        ForceSuccess => [ForceSuccess, ForceFailure],
        Repeat { num_cycles: count }
        | RetryUntilSuccessful {
            num_attempts: count,
        } => [
            Repeat { num_cycles: count },
            RetryUntilSuccessful {
                num_attempts: count,
            },
        ],
        _ if children == 0 => [AlwaysSuccess, AlwaysFailure],
        _ => [ReactiveSequence, ReactiveFallback],
    }
}

#[test]
fn sequence_and_fallback_are_duals() {
    let recipes = (1..25usize).prop_map(|nodes| TreeRecipe {
        scripts: false,
        ..TreeRecipe::of(nodes)
    });
    check(1000, trials(recipes), |trial| {
        let model_tree = ModelTree::from(&trial.tree);
        let [one, mut other] = [0, 1].map(|side| {
            let tree = model_tree.branch(ModelTree::ROOT, &|_, place| {
                (duals(place.node, place.children.len())[side], Hooks::NONE)
            });
            Trial {
                tree,
                ..trial.clone()
            }
        });
        other
            .answers
            .values_mut()
            .flatten()
            .for_each(|answer| *answer = opposite(*answer));
        let mut mirrored = on_table(&other);
        for seen in &mut mirrored {
            seen.status = match seen.status {
                Status::Success => Status::Failure,
                Status::Failure => Status::Success,
                status => status,
            };
            for logged in &mut seen.log {
                if let TrialEvent::Called(_, answer) = logged {
                    *answer = opposite(*answer);
                }
            }
        }
        same(&on_table(&one), &mirrored)
    });
}

/// With no action to wait for, a tree that is ticked only when it asks ends as one that is ticked
/// every millisecond does.
#[test]
fn a_tree_asks_for_every_tick_that_it_needs() {
    use Node::*;
    // These go round, or ask a finished child again, for as long as they are ticked.
    let unhurried = |node, children| match node {
        Action(leaf) => Condition(leaf),
        Repeat { .. } => Repeat {
            num_cycles: Number::Fixed(2),
        },
        RetryUntilSuccessful { .. } => RetryUntilSuccessful {
            num_attempts: Number::Fixed(2),
        },
        KeepRunningUntilFailure | RepeatPerTick { .. } | RunOnce { .. } | Timeout { .. } => SubTree,
        Parallel { .. } | ReactiveParallel { .. } => ParallelAll {
            max_failures: Number::Fixed(1),
        },
        ReactiveSequence | ReactiveFallback | WhileDoElse | PipelineSequence if children > 1 => {
            AsyncSequence
        }
        node => node,
    };
    let recipes = (1..15usize).prop_map(|nodes| TreeRecipe {
        scripts: false,
        controls: false,
        ..TreeRecipe::of(nodes)
    });
    check(500, trials(recipes), |trial| {
        let model_tree = ModelTree::from(&trial.tree);
        let tree = model_tree.branch(ModelTree::ROOT, &|_, place| {
            (unhurried(place.node, place.children.len()), Hooks::NONE)
        });
        let mut trial = Trial {
            tree,
            ..trial.clone()
        };
        for answers in trial.answers.values_mut() {
            *answers = vec![Answer::from(answers[0] != Answer::Failure)];
        }
        let outcome = |next: fn(Option<Millis>) -> Option<Millis>| {
            with_table(&trial, |tree| {
                let (mut context, mut advance) = (trial.context(), Millis(0));
                while context.take(&Step::new(advance, Act::Tick), tree).status == Status::Running {
                    advance = next(tree.wake_after())?;
                }
                Some(tree.status())
            })
        };
        match (outcome(|_| Some(Millis(1))), outcome(|asked| asked)) {
            (periodic, on_events) if periodic == on_events => Ok(()),
            outcomes => Err(format!("periodic, and on events: {outcomes:?}")),
        }
    });
}
