//! The generator and the shrinker themselves, and random trees that go through XML.

use std::collections::HashSet;
use std::convert::Infallible;
use std::mem::discriminant;

use tickbench_model::random::{Branching, TreeRecipe, Trial, TrialEvent, shrink};
use tickbench_model::{CallEvent, ModelTree, play_on_table};
use ticktree::Node;
use ticktree_core::node_table::{NODE_KINDS, NodeForm, write_node};

fn trial(recipe: TreeRecipe, seed: u64) -> Trial {
    Trial::random(recipe.grow(seed), 30, seed)
}

#[test]
fn every_kind_of_node_is_grown() {
    let shapes = (0..200).map(|seed| ModelTree::from(&TreeRecipe::of(20).grow(seed)));
    let nodes: Vec<Node> = shapes
        .flat_map(|model_tree| model_tree.ids().map(move |id| model_tree[id].node))
        .collect();
    let kinds: HashSet<_> = nodes.iter().map(discriminant).collect();
    assert_eq!(kinds.len(), 40);
    for kind in NODE_KINDS {
        let is_it = |node| write_node(node, |_, _| {}) == Some(kind.name);
        let is_plain = matches!(kind.form, NodeForm::Plain);
        assert!(!is_plain || nodes.iter().any(is_it), "{}", kind.name);
    }
}

#[test]
fn trees_have_the_size_and_the_outline_asked_for() {
    let grow = |branching| {
        ModelTree::from(
            &TreeRecipe {
                branching,
                ..TreeRecipe::of(5000)
            }
            .grow(1),
        )
    };
    let (wide, deep) = (grow(Branching::Wide), grow(Branching::Deep));
    assert_eq!((wide.nodes().len(), deep.nodes().len()), (5000, 5000));
    assert!(wide.nodes().iter().any(|place| place.children.len() > 100));
    let level = |id| std::iter::successors(Some(id), |&id| deep[id].parent).count();
    assert!((180..=200).contains(&deep.ids().map(level).max().unwrap()));
}

#[test]
fn a_failing_trial_shrinks_to_its_cause() {
    let halts = |trial: &Trial| {
        trial
            .expected()
            .iter()
            .flat_map(|seen| &seen.log)
            .any(|logged| matches!(logged, TrialEvent::Halted(_)))
    };
    let large = (0..)
        .map(|seed| trial(TreeRecipe::of(60), seed))
        .find(halts)
        .unwrap();
    let Ok(small) = shrink(large, |trial| Ok::<_, Infallible>(halts(trial)));
    assert!(halts(&small));
    assert!(small.tree.size() <= 3 && small.steps.len() <= 2, "{small}");
}

#[test]
fn a_tree_from_xml_does_what_one_built_in_code_does() {
    for seed in 0..300 {
        let trial = trial(
            TreeRecipe {
                scripts: false,
                controls: false,
                ..TreeRecipe::of(12)
            },
            seed,
        );
        let model_tree = ModelTree::from(&trial.tree);
        let name = |leaf: ticktree::LeafId| {
            let is_action = model_tree
                .nodes()
                .iter()
                .any(|place| place.node == Node::Action(leaf));
            format!("{}{}", if is_action { 'A' } else { 'C' }, leaf.0)
        };
        let from_xml = play_on_table(&trial.to_case(String::new()).unwrap()).unwrap();
        for (outcome, seen) in from_xml.into_iter().zip(trial.expected()) {
            let in_code = seen.log.iter().map(|logged| match *logged {
                TrialEvent::Called(leaf, answer) => (name(leaf), CallEvent::Answered(answer)),
                TrialEvent::Halted(leaf) => (name(leaf), CallEvent::Halted),
                _ => unreachable!("the tree has no script and no control"),
            });
            assert!(
                in_code.eq(outcome
                    .calls
                    .into_iter()
                    .map(|call| (call.leaf, call.event))),
                "{trial}"
            );
            assert_eq!(outcome.status.unwrap_or_default(), seen.status, "{trial}");
        }
    }
}

#[test]
fn with_real_scripts_the_table_does_what_the_model_does() {
    for seed in 0..400 {
        let trial = trial(TreeRecipe::of(2 + seed as usize % 25), seed);
        let case = trial
            .to_case(String::new())
            .unwrap_or_else(|error| panic!("{trial}{error}"));
        case.check(&play_on_table(&case).unwrap())
            .unwrap_or_else(|mismatch| panic!("{trial}{mismatch}"));
    }
}
