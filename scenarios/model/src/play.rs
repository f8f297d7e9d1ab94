//! Running a case on the host, with no board.

use ticktree::table::{Bindings, ScriptSupport, Table, TableTree};
use ticktree::{Answer, Instant, LeafId, Tree};
use ticktree_xml::{Definition, Diagnostic, LeafKind};

use crate::host::write_entries;
use crate::leaves::NamedLeaves;
use crate::trace::{Case, CaseOutcome, LeafCall, entry_name};
use crate::{HostBindings, HostLeaves, Model, ModelTree};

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
pub fn play(case: &Case) -> Result<Vec<CaseOutcome>, PlayError> {
    let definition = Definition::parse(&case.xml, &case.options())?;
    let model_tree = ModelTree::from(&definition);
    let model = Model::new(&model_tree, HostBindings::new(&definition));
    run(case, &definition, model)
}

/// What the engine's `table` form shows at each step of a case.
pub fn play_on_table(case: &Case) -> Result<Vec<CaseOutcome>, PlayError> {
    let definition = Definition::parse(&case.xml, &case.options())?;
    let bytes = definition.blackboard().table(definition.graph())?;
    let table = Table::from_bytes(&bytes).expect("the assembler makes valid tables");
    let tree = TableTree::new(table, OnlyLeaves, vec![0; table.cells()]);
    run(case, &definition, tree.expect("it has all that it needs"))
}

/// For a table that has its scripts and its entries in it.
struct OnlyLeaves;

impl<C: HostLeaves> Bindings<C> for OnlyLeaves {
    type Control = std::convert::Infallible;
    const SCRIPTS: ScriptSupport = ScriptSupport::All;

    fn action(&mut self, leaf: LeafId, leaves: &mut C) -> Answer {
        leaves.call(leaf, LeafKind::Action)
    }

    fn halt(&mut self, leaf: LeafId, leaves: &mut C) {
        leaves.halt(leaf);
    }

    fn condition(&mut self, leaf: LeafId, leaves: &mut C) -> bool {
        leaves.call(leaf, LeafKind::Condition) == Answer::Success
    }
}

fn run<'a>(
    case: &'a Case,
    definition: &'a Definition,
    mut tree: impl Tree<NamedLeaves<'a>>,
) -> Result<Vec<CaseOutcome>, PlayError> {
    let program = definition.blackboard();
    let (mut now, mut leaves) = (Instant::ZERO, NamedLeaves::new(definition, &case.leaves));
    let history = case.history(program).map_err(PlayError::Set)?;
    let outcomes = history.iter().map(|step| {
        now = now + step.advance;
        if let Some(blackboard) = tree.blackboard() {
            write_entries(blackboard, &step.set)
                .map_err(|entry| PlayError::Set(entry_name(program, entry)))?;
        }
        let status = step.act.apply(&mut tree, &mut leaves, now);
        let blackboard = tree.blackboard();
        let root = program.entries().iter().filter(|entry| entry.root);
        let entries =
            root.filter_map(|it| Some((it.name.clone(), blackboard.as_ref()?.get(it.id)?.into())));
        let name = |(leaf, event)| LeafCall::new(&definition.leaf(leaf).name, event);
        Ok(CaseOutcome {
            calls: leaves.calls.drain(..).map(name).collect(),
            status,
            blackboard: (!program.entries().is_empty()).then(|| entries.collect()),
        })
    });
    outcomes.collect()
}
