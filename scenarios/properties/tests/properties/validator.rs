//! Any bytes are refused, or are safe to run and end.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use tickbench_model::ModelTree;
use tickbench_model::random::TreeRecipe;
use ticktree::nav2::{Nav2, PipelineSequence};
use ticktree::table::{Bindings, ScriptSupport, Table, TableError, TableTree, seal};
use ticktree::{Answer, ControlId, Inspect, Instant, LeafId, ScriptId, Tree};

use crate::strategy::config;

/// Answers at random to any id.
struct Anything(Nav2);

impl Bindings<fastrand::Rng> for Anything {
    type Control = Nav2;
    const SCRIPTS: ScriptSupport = ScriptSupport::All;

    fn action(&mut self, _: LeafId, rng: &mut fastrand::Rng) -> Answer {
        [Answer::Success, Answer::Failure, Answer::Running][rng.usize(..3)]
    }

    fn halt(&mut self, _: LeafId, _: &mut fastrand::Rng) {}

    fn condition(&mut self, _: LeafId, rng: &mut fastrand::Rng) -> bool {
        rng.bool()
    }

    fn script(&mut self, _: ScriptId, rng: &mut fastrand::Rng) -> Option<i32> {
        [None, Some(0), Some(1), Some(rng.i32(..))][rng.usize(..4)]
    }

    fn control(&mut self, _: ControlId) -> Option<&mut Nav2> {
        Some(&mut self.0)
    }
}

/// Whether the bytes were accepted. A panic or a hang fails the test.
fn run_if_valid(bytes: &[u8], seed: u64) -> bool {
    let Ok(table) = Table::from_bytes(bytes) else {
        return false;
    };
    // Such a tick ends too, but a test cannot wait for billions of rounds.
    if table.most_rounds() > u16::MAX.into() {
        return true;
    }
    let bindings = Anything(Nav2::PipelineSequence(PipelineSequence::new()));
    let mut tree = TableTree::new(table, bindings, vec![0; table.cells()]).unwrap();
    let mut rng = fastrand::Rng::with_seed(seed);
    for now in (0..20).map(Instant) {
        match rng.u8(..8) {
            0 => tree.halt(&mut rng, now),
            _ => _ = tree.tick(&mut rng, now),
        }
        std::hint::black_box((tree.wake_after(), tree.active_nodes().count()));
    }
    true
}

fn random_table(nodes: usize, seed: u64) -> Vec<u8> {
    let graph = ModelTree::from(&TreeRecipe::of(nodes).grow(seed)).graph();
    graph.unwrap().table().unwrap()
}

#[test]
fn a_changed_table_with_a_true_checksum_is_refused_or_safe() {
    let cases = config(20_000);
    let (total, accepted) = (cases.cases, std::cell::Cell::new(0));
    let changes = vec(
        (
            any::<Index>(),
            prop_oneof![0..4u8, 0..64u8, any::<u8>()],
            any::<bool>(),
        ),
        1..4,
    );
    proptest!(cases, |(nodes in 1..16usize, seed: u64, changes in changes)| {
        let mut bytes = random_table(nodes, seed);
        for (at, bits, flips) in changes {
            let byte = at.get_mut(&mut bytes);
            *byte = if flips { *byte ^ bits } else { bits };
        }
        seal(&mut bytes);
        accepted.set(accepted.get() + u32::from(run_if_valid(&bytes, seed)));
    });
    assert!(
        (total / 20..total).contains(&accepted.get()),
        "the changes must go both ways"
    );
}

#[test]
fn any_damage_and_any_cut_is_refused() {
    let bytes = random_table(12, 1);
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        assert!(Table::from_bytes(&damaged).is_err(), "byte {at}");
        let expected = if at < 4 {
            TableError::Format
        } else {
            TableError::CutShort
        };
        assert_eq!(Table::from_bytes(&bytes[..at]).err(), Some(expected));
    }
}
