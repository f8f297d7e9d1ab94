//! Any words are refused, or safe to run.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use tickbench_model::ModelTree;
use tickbench_model::random::TreeRecipe;
use ticktree::nav2::{Nav2, PipelineSequence};
use ticktree::table::{Bindings, Table, TableTree, Word};
use ticktree::{Answer, ControlId, Inspect, Instant, LeafId, ScriptId, Tree};

use crate::strategy::config;

/// Answers at random to any id.
struct Anything(Nav2);

impl Bindings<fastrand::Rng> for Anything {
    type Control = Nav2;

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

/// Whether the words were accepted. A panic or a hang fails the test.
fn run_if_valid(words: &[Word], seed: u64) -> bool {
    let Ok(table) = Table::validate(words) else {
        return false;
    };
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

#[test]
fn a_damaged_table_is_refused_or_safe() {
    let cases = config(4000);
    let (total, accepted) = (cases.cases, std::cell::Cell::new(0));
    let damage = vec(
        (any::<Index>(), prop_oneof![0..4u16, 0..64u16, any::<u16>()]),
        1..4,
    );
    proptest!(cases, |(nodes in 1..16usize, seed: u64, damage in damage)| {
        let mut words = ModelTree::from(&TreeRecipe::of(nodes).grow(seed)).graph().unwrap().table();
        for (at, bits) in damage {
            let at = at.index(words.len() * 6);
            let mut fields = words[at / 6].to_bits();
            fields[at % 6] ^= bits;
            words[at / 6] = Word::from_bits(fields);
        }
        accepted.set(accepted.get() + u32::from(run_if_valid(&words, seed)));
    });
    assert!(
        (1..total).contains(&accepted.get()),
        "the damage must go both ways"
    );
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn noise_is_refused_or_safe(words in vec(prop_oneof![any::<[u16; 6]>(), prop::array::uniform6(0..8u16)], 0..12), seed: u64) {
        run_if_valid(&Vec::from_iter(words.into_iter().map(Word::from_bits)), seed);
    }
}
