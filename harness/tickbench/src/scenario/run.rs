//! Runs a scenario in each form of its tree, and then holds it to its budgets.

use tickbench_reports::{self as reports, Engine, HistoryCost, Outcome};
use tickbench_scenario::suggest;
use tickbench_wire::SubjectKind;
use ticktree_xml::Definition;

use super::{LoadedScenario, ScenarioLog, budget};
use crate::Error;
use crate::board::{AttemptError, BoardFirmware, BoardSession, Client, ItemError};
use crate::execute::{BoardSubject, count};
use crate::tree::TreeUpdate;

/// What a scenario's steps cost, in each form in which they were counted.
type ScenarioCosts = Vec<(Engine, HistoryCost)>;

impl LoadedScenario {
    /// Runs it. `own` is the definition of a tree in the firmware, if the image gives that.
    pub fn run(
        &self,
        session: &mut BoardSession,
        firmware: &BoardFirmware,
        own: Option<&Definition>,
    ) -> Result<(reports::Scenario, ScenarioCosts), ItemError> {
        let (name, mut costs) = (self.name(), Vec::new());
        let mut result = reports::Scenario::new(name, Outcome::Passed);
        if self.is_update() && self.only == Some(Engine::Compiled) {
            result.outcome = Outcome::Skipped;
            result.reason = Some("an update is a table, and `--engine` asks for `compiled`".into());
            return Ok((result, costs));
        }
        let update = session.attempt(name, firmware, |client| self.update(client))?;
        let (subjects, own) = match (&update, self.firmware_tree()) {
            (Some((update, replaced)), Some(tree)) => {
                let subject = BoardSubject::Update(update, tree, *replaced);
                (vec![(Engine::Table, subject)], update.definition.as_ref())
            }
            _ => (
                session.attempt(name, firmware, |client| Ok(self.subjects(client)?))?,
                own,
            ),
        };
        for &(engine, subject) in &subjects {
            let label = |text: &str| match subjects.len() {
                1 => text.to_owned(),
                _ => format!("{text} ({engine})"),
            };
            let mut log = ScenarioLog::default();
            let play = |client: &mut Client| log.play(client, self, subject, own);
            let failure = match session.attempt(name, firmware, play) {
                Err(ItemError::Failed(message)) => Some(log.cut_short(message)),
                ended => ended?,
            };
            result.timeline = log.timeline;
            if let Some(mut failure) = failure {
                failure.message = label(&failure.message);
                (result.outcome, result.failure) = (Outcome::Failed, Some(failure));
                return Ok((result, costs));
            }
            if self.has_budget() {
                let subject =
                    (self.shipped()).map_or(subject, |tree| BoardSubject::of(tree, engine));
                let count = |client: &mut Client| count(client, subject, &log.history);
                let counted = session.attempt(name, firmware, count)?;
                let cost = counted.cost(&self.history_name(), &self.history_id());
                // An update is another tree than the one that is measured under this name.
                costs.extend(update.is_none().then_some((engine, cost)));
                let limits = &self.scenario.budget;
                budget::check(limits, &counted, session.board(), &label, &mut result);
            }
        }
        if result.broken_budgets().next().is_some() {
            result.outcome = Outcome::Failed;
        } else if result.budgets.is_empty() && !self.scenario.has_expectations() {
            result.outcome = Outcome::Skipped;
            result.reason = Some("it has only budgets, and this board can check none".into());
        }
        Ok((result, costs))
    }

    /// Its update, if it has one, and the form of the firmware's tree that this replaces.
    fn update(&self, client: &mut Client) -> Result<Option<(TreeUpdate, Engine)>, AttemptError> {
        let Some(file) = &self.update else {
            return Ok(None);
        };
        let (replaced, subject) = self.subjects(client)?[0];
        let Some(source) = subject.select_and_describe(client)?.description.source else {
            let help = "an update needs a tree that `generate::build` has made";
            return Err(self
                .tree_problem("the firmware's tree is not from a file", help)
                .into());
        };
        Ok(Some((file.for_firmware(source)?, replaced)))
    }

    /// The forms to run.
    fn subjects(&self, client: &Client) -> Result<Vec<(Engine, BoardSubject<'_>)>, Error> {
        // An update runs as a table, whichever form it replaces.
        let engines = if self.is_update() {
            &[Engine::Compiled, Engine::Table]
        } else {
            self.engines()
        };
        let engines = engines.iter().copied();
        let Some(name) = self.firmware_tree() else {
            let tree = self.traced().expect("a tree from XML is loaded");
            return Ok(engines.map(|it| (it, BoardSubject::of(tree, it))).collect());
        };
        let trees = || client.subjects_of(SubjectKind::Tree).map(|(_, it)| it);
        if !trees().any(|it| it.name == name) {
            let help = suggest(name, trees().map(|it| it.name.as_str()));
            return Err(self.tree_problem("the firmware has no tree of this name", &help));
        }
        let has = |engine: &Engine| trees().any(|it| it.name == name && it.engine == engine.name());
        let present: Vec<Engine> = engines.filter(has).collect();
        let is_asked = !self.is_update() && (self.only.is_some() || self.scenario.engine.is_some());
        if present.is_empty() || (is_asked && present != self.engines()) {
            let help = match self.only {
                Some(_) => "register it as `compiled` or `table`, to match `--engine`",
                None => "register it as `compiled` or `table`, to match the scenario's `engine`",
            };
            return Err(self.tree_problem("the firmware lacks a form of this tree", help));
        }
        let subject = |engine| (engine, BoardSubject::built(name, engine));
        Ok(present.into_iter().map(subject).collect())
    }
}
