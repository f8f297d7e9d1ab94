//! Running a case on the host, with no board.

use ticktree::script::Blackboard;
use ticktree::table::{Table, TableTree};
use ticktree::{Answer, LeafId, Tree};
use ticktree_xml::{Definition, Diagnostic};

use crate::trace::{Call, Case, Entries, Event, Outcome, find_entry};
use crate::{HostBindings, Leaves, Model, Shape};

/// Why a case cannot be run.
#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    /// Its tree does not load.
    #[error(transparent)]
    Tree(#[from] Diagnostic),
    /// A step writes an entry that the tree lacks, or a value that the entry cannot hold.
    #[error("the entry `{0}` cannot be set to that value")]
    Set(String),
}

/// What the reference model shows at each step of a case.
pub fn play(case: &Case) -> Result<Vec<Outcome>, PlayError> {
    let definition = Definition::parse(&case.xml, &case.options())?;
    let shape = Shape::from(&definition);
    let model = Model::new(&shape, HostBindings::new(&definition));
    run(case, &definition, model, Model::bindings_mut)
}

/// What the engine's `table` form shows at each step of a case.
pub fn play_on_table(case: &Case) -> Result<Vec<Outcome>, PlayError> {
    let definition = Definition::parse(&case.xml, &case.options())?;
    let words = definition.graph().table();
    let table = Table::validate(&words).expect("the builder makes valid tables");
    let tree = TableTree::new(
        table,
        HostBindings::new(&definition),
        vec![0; table.cells()],
    );
    run(
        case,
        &definition,
        tree.expect("it has all that it needs"),
        TableTree::bindings_mut,
    )
}

fn run<'a, T: Tree<StandIns<'a>>>(
    case: &'a Case,
    definition: &'a Definition,
    mut tree: T,
    bindings: impl Fn(&mut T) -> &mut HostBindings,
) -> Result<Vec<Outcome>, PlayError> {
    let program = definition.blackboard();
    let answers = case
        .leaves
        .iter()
        .map(|(name, answers)| (name.as_str(), answers.iter().copied().cycle()));
    let mut leaves = StandIns {
        definition,
        answers: answers.collect(),
        calls: Vec::new(),
    };
    let outcomes = case.timed_steps().enumerate().map(|(index, (now, step))| {
        for (name, value) in &case.writes_before(index, program) {
            let written = find_entry(program, name).and_then(|entry| {
                bindings(&mut tree)
                    .blackboard
                    .set(entry, value.to_constant().as_value())
                    .ok()
            });
            written.ok_or_else(|| PlayError::Set(name.clone()))?;
        }
        let status = step.act.apply(&mut tree, &mut leaves, now);
        let blackboard = &bindings(&mut tree).blackboard;
        let root = program.entries().iter().filter(|entry| entry.root);
        let entries: Entries = root
            .filter_map(|entry| Some((entry.name.clone(), blackboard.get(entry.id)?.into())))
            .collect();
        let has_entries = !program.entries().is_empty();
        Ok(Outcome {
            calls: std::mem::take(&mut leaves.calls),
            status,
            blackboard: has_entries.then_some(entries),
        })
    });
    outcomes.collect()
}

type Answers<'a> = std::iter::Cycle<std::iter::Copied<std::slice::Iter<'a, Answer>>>;

/// A leaf for which the case has no answers succeeds.
struct StandIns<'a> {
    definition: &'a Definition,
    answers: std::collections::HashMap<&'a str, Answers<'a>>,
    calls: Vec<Call>,
}

impl StandIns<'_> {
    fn next_answer(&mut self, leaf: LeafId) -> Answer {
        let answers = self
            .answers
            .get_mut(self.definition.leaf(leaf).name.as_str());
        answers.and_then(Iterator::next).unwrap_or(Answer::Success)
    }

    fn note(&mut self, leaf: LeafId, event: Event) {
        let leaf = self.definition.leaf(leaf).name.clone();
        self.calls.push(Call { leaf, event });
    }
}

impl Leaves for StandIns<'_> {
    fn action(&mut self, leaf: LeafId) -> Answer {
        let answer = self.next_answer(leaf);
        self.note(leaf, Event::Answered(answer));
        answer
    }

    fn condition(&mut self, leaf: LeafId) -> bool {
        let holds = self.next_answer(leaf) == Answer::Success;
        self.note(leaf, Event::Answered(holds.into()));
        holds
    }

    fn halt(&mut self, leaf: LeafId) {
        self.note(leaf, Event::Halted);
    }
}
