//! In random trees, no check that could fail is dropped: a read of an empty entry always faults.

use std::convert::Infallible;

use fastrand::Rng;
use ticktree::table::{Bindings, Table, TableTree};
use ticktree::{Answer, Instant, LeafId, ScriptId, Tree};
use ticktree_xml::blackboard::{Blackboard, HostInterpreter, Program, Purpose};

use crate::nodes::parse;

/// Each reads its entries before it writes any.
const SCRIPTS: [&str; 7] = [
    "a := 1",
    "b := 0",
    "a := 0; b := 1",
    "a := 1",
    "a > 0",
    "b > 0",
    "b := a * 1",
];
const HOOKS: [&str; 8] = [
    "_skipIf",
    "_while",
    "_successIf",
    "_failureIf",
    "_onSuccess",
    "_onFailure",
    "_post",
    "_onHalted",
];
/// With their numbers of children.
const PARENTS: [(&str, usize); 27] = [
    ("Sequence", 3),
    ("Sequence", 2),
    ("Fallback", 2),
    ("ReactiveSequence", 3),
    ("ReactiveFallback", 2),
    ("SequenceWithMemory", 2),
    ("AsyncFallback", 2),
    ("IfThenElse", 3),
    ("IfThenElse", 2),
    ("WhileDoElse", 3),
    ("Parallel success_count='1'", 2),
    ("TryCatch catch_on_halt='true'", 2),
    ("Inverter", 1),
    ("ForceSuccess", 1),
    ("RunOnce", 1),
    ("Repeat num_cycles='0'", 1),
    ("Repeat num_cycles='2'", 1),
    ("RetryUntilSuccessful num_attempts='2'", 1),
    ("RepeatPerTick count='2'", 1),
    ("KeepRunningUntilFailure", 1),
    ("RunOnce then_skip='false'", 1),
    ("Timeout msec='2'", 1),
    ("Delay delay_msec='1'", 1),
    ("Precondition if='a > 0' else='RUNNING'", 1),
    ("Parallel", 3),
    ("ParallelAll", 2),
    ("ReactiveParallel threshold='2'", 2),
];

fn grow(rng: &mut Rng, depth: u32) -> String {
    let script = |rng: &mut Rng| SCRIPTS[rng.usize(..SCRIPTS.len())];
    let hook = match rng.u8(..5) {
        0 => format!("{}='{}'", HOOKS[rng.usize(..HOOKS.len())], script(rng)),
        _ => String::new(),
    };
    match (depth, rng.u8(..8)) {
        (_, 0) => format!("<Go {hook}/>"),
        (_, 1) => format!("<ScriptCondition code='{}' {hook}/>", script(rng)),
        (0, _) | (_, 2) => format!("<Script code='{}' {hook}/>", script(rng)),
        _ => {
            let (tag, children) = PARENTS[rng.usize(..PARENTS.len())];
            let children: String = (0..children).map(|_| grow(rng, depth - 1)).collect();
            format!(
                "<{tag} {hook}>{children}</{}>",
                tag.split(' ').next().unwrap()
            )
        }
    }
}

struct Watcher<'a> {
    program: &'a Program,
    board: HostInterpreter,
    xml: &'a str,
}

impl Bindings<Rng> for Watcher<'_> {
    type Control = Infallible;

    fn action(&mut self, _: LeafId, rng: &mut Rng) -> Answer {
        [Answer::Success, Answer::Failure, Answer::Running][rng.usize(..3)]
    }

    fn halt(&mut self, _: LeafId, _: &mut Rng) {}

    fn condition(&mut self, _: LeafId, rng: &mut Rng) -> bool {
        rng.bool()
    }

    fn script(&mut self, script: ScriptId, _: &mut Rng) -> Option<i32> {
        let reads = self.program.reads(script);
        let was_empty: Vec<_> = reads
            .iter()
            .map(|&it| self.board.get(it).is_none())
            .collect();
        let result = self.board.run(script);
        // A script that tests its own assignment reads what it has just written.
        let is_empty = |(&entry, was_empty)| was_empty && self.board.get(entry).is_none();
        let must_fault = reads.iter().zip(was_empty).any(is_empty);
        assert_eq!(result.is_none(), must_fault, "{script:?} of {}", self.xml);
        result
    }
}

#[test]
fn a_read_of_an_empty_entry_always_faults() {
    for seed in 0..4_000 {
        let mut rng = Rng::with_seed(seed);
        let xml = grow(&mut rng, 3) + &grow(&mut rng, 1);
        let definition = parse(&xml, "", Purpose::Test).unwrap();
        let (bytes, program) = (definition.graph().table().unwrap(), definition.blackboard());
        let table = Table::from_bytes(&bytes).unwrap();
        let watcher = Watcher {
            program,
            board: program.interpreter(),
            xml: &xml,
        };
        let mut tree = TableTree::new(table, watcher, vec![0; table.cells()]).unwrap();
        for now in (0..20).map(Instant) {
            match rng.u8(..6) {
                0 => tree.halt(&mut rng, now),
                _ => drop(tree.tick(&mut rng, now)),
            }
        }
    }
}
