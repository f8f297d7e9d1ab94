//! Running a case on the host, with no board.

use ticktree::Tree;
use ticktree::script::Blackboard;
use ticktree::table::{Table, TableTree};
use ticktree_xml::{Definition, Diagnostic};

use crate::leaves::NamedLeaves;
use crate::trace::{Case, CaseOutcome, LeafCall, entry_name};
use crate::{HostBindings, HostRun, Model, ModelTree};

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
    let words = definition.graph().table();
    let table = Table::validate(&words).expect("the builder makes valid tables");
    let tree = TableTree::new(
        table,
        HostBindings::new(&definition),
        vec![0; table.cells()],
    );
    run(case, &definition, tree.expect("it has all that it needs"))
}

fn run<'a>(
    case: &'a Case,
    definition: &'a Definition,
    tree: impl Tree<NamedLeaves<'a>> + AsMut<HostBindings>,
) -> Result<Vec<CaseOutcome>, PlayError> {
    let program = definition.blackboard();
    let (mut run, mut leaves) = (
        HostRun::new(tree),
        NamedLeaves::new(definition, &case.leaves),
    );
    let history = case.history(program).map_err(PlayError::Set)?;
    let outcomes = history.iter().map(|step| {
        let status = run.take(step, &mut leaves);
        let status = status.map_err(|entry| PlayError::Set(entry_name(program, entry)))?;
        let blackboard = &run.tree.as_mut().blackboard;
        let root = program.entries().iter().filter(|entry| entry.root);
        let entries = root.filter_map(|it| Some((it.name.clone(), blackboard.get(it.id)?.into())));
        let name = |(leaf, event)| LeafCall::new(&definition.leaf(leaf).name, event);
        Ok(CaseOutcome {
            calls: leaves.calls.drain(..).map(name).collect(),
            status,
            blackboard: (!program.entries().is_empty()).then(|| entries.collect()),
        })
    });
    outcomes.collect()
}
