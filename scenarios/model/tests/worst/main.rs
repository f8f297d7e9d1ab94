//! The search, against a board whose costs are known: the engine on the host, with a price list.

mod exhaustive;
mod guided;

use std::convert::Infallible;

use tickbench_model::worst::{LeafCosts, Search, SearchBudget, SearchSpace, TickTimer, WorstTick};
use tickbench_model::{Act, CallEvent, HostBindings, HostLeaves, Step, play_on_table};
use ticktree::script::Blackboard;
use ticktree::table::{Table, TableTree};
use ticktree::{Answer, Inspect, Instant, LeafId};
use ticktree_xml::blackboard::{BlackboardOptions, Purpose};
use ticktree_xml::{Definition, LeafKind, Options};

/// Differs from leaf to leaf, in ways that the search's own guesses do not know.
fn price(leaf: LeafId, event: CallEvent) -> u32 {
    match event {
        CallEvent::Answered(Answer::Success) => 20 + u32::from(leaf.0) % 4,
        CallEvent::Answered(Answer::Failure) => 21,
        CallEvent::Answered(Answer::Running) => 23 - u32::from(leaf.0) % 3,
        CallEvent::Halted => 25,
    }
}

/// Answers from a list and then succeeds, and adds up the prices.
#[derive(Default)]
struct Till {
    answers: Vec<Answer>,
    calls: usize,
    halts: u32,
    total: u32,
}

impl Till {
    fn new(answers: Vec<Answer>) -> Self {
        Self {
            answers,
            ..Self::default()
        }
    }
}

impl HostLeaves for Till {
    fn call(&mut self, leaf: LeafId, kind: LeafKind) -> Answer {
        let answer = self
            .answers
            .get(self.calls)
            .copied()
            .unwrap_or(Answer::Success);
        let answer = if answer == Answer::Running && kind == LeafKind::Condition {
            Answer::Failure
        } else {
            answer
        };
        self.calls += 1;
        self.total += price(leaf, CallEvent::Answered(answer));
        answer
    }

    fn halt(&mut self, leaf: LeafId) {
        self.halts += 1;
        self.total += price(leaf, CallEvent::Halted);
    }
}

struct PriceList<'a>(&'a Definition);

impl TickTimer for PriceList<'_> {
    type Error = Infallible;

    fn time(&mut self, steps: &[Step]) -> Result<Vec<u32>, Infallible> {
        let bytes = self.0.graph().table().unwrap();
        let table = Table::from_bytes(&bytes).unwrap();
        let mut tree =
            TableTree::new(table, HostBindings::new(self.0), vec![0; table.cells()]).unwrap();
        let mut now = Instant::ZERO;
        let ticks = steps.iter().filter_map(|step| {
            now = now + step.advance;
            tree.bindings_mut().write(&step.set).unwrap();
            let mut till = Till::new(step.answers.clone());
            step.act.apply(&mut tree, &mut till, now);
            assert_eq!(
                (till.calls, till.halts, Some(tree.status())),
                (step.answers.len(), step.halts, step.status)
            );
            (step.act == Act::Tick).then_some(till.total)
        });
        Ok(ticks.collect())
    }

    fn slowest_uncollected(&mut self, steps: &[Step]) -> Result<Option<u32>, Infallible> {
        Ok(self.time(steps)?.into_iter().max())
    }
}

fn load(xml: &str) -> Definition {
    let options = Options {
        outside: BlackboardOptions::new(Purpose::Ship),
        ..Options::tree("Main")
    };
    Definition::parse(xml, &options).unwrap_or_else(|error| panic!("{error}"))
}

fn tree(nodes: &str) -> Definition {
    load(&format!(
        r#"<root BTCPP_format="4"><BehaviorTree ID="Main">{nodes}</BehaviorTree></root>"#
    ))
}

/// Searches, and checks that the history, the path and the witness all show the tick found.
fn search_within(definition: &Definition, budget: SearchBudget) -> WorstTick {
    let subject = SearchSpace::new(definition, LeafCosts::default());
    let Ok(worst) = Search::new(&subject, budget).measure(&mut PriceList(definition));
    let worst = worst.expect("some tick can be measured");
    let Ok(again) = PriceList(definition).time(&worst.history);
    assert_eq!(again.last().copied().map(u64::from), Some(worst.cost));
    worst
        .witness
        .check(&play_on_table(&worst.witness).unwrap())
        .unwrap();
    let last = &worst.witness.steps.last().unwrap().expected.calls;
    let path = worst
        .path
        .iter()
        .map(|&(node, event)| (&definition.node(node).type_name, event));
    assert!(path.eq(last.iter().map(|call| (&call.leaf, call.event))));
    worst
}

fn search(definition: &Definition) -> WorstTick {
    search_within(definition, SearchBudget::USUAL)
}

fn random_tree(recipe: tickbench_model::random::TreeRecipe, seed: u64) -> Definition {
    let trial = tickbench_model::random::Trial::random(recipe.grow(seed), 1, seed);
    load(&trial.to_case(String::new()).unwrap().xml)
}

/// The costliest of many ticks with random answers, halts, clock steps and inputs.
fn random_worst(definition: &Definition, steps: usize) -> u64 {
    let bytes = definition.graph().table().unwrap();
    let table = Table::from_bytes(&bytes).unwrap();
    let mut tree =
        TableTree::new(table, HostBindings::new(definition), vec![0; table.cells()]).unwrap();
    let inputs = definition.blackboard().writable();
    let mut rng = fastrand::Rng::with_seed(5);
    let (mut now, mut worst) = (Instant::ZERO, 0);
    for step in 0..steps {
        now.0 += rng.u32(..3);
        if let Some(input) = rng.choice(&inputs) {
            let value = rng.choice(&input.candidates).unwrap();
            tree.bindings_mut()
                .blackboard
                .set(input.entry, value.as_value())
                .unwrap();
        }
        let favourite = step / 100 % 4;
        let answer = |_| {
            [Answer::Success, Answer::Failure, Answer::Running][if favourite < 3 && rng.u8(..4) > 0
            {
                favourite
            } else {
                rng.usize(..3)
            }]
        };
        let mut till = Till::new((0..2 * definition.leaves().len()).map(answer).collect());
        let act = [Act::Reset, Act::Halt]
            .get(rng.usize(..30))
            .copied()
            .unwrap_or(Act::Tick);
        act.apply(&mut tree, &mut till, now);
        worst = worst.max(if act == Act::Tick { till.total } else { 0 });
    }
    worst.into()
}
