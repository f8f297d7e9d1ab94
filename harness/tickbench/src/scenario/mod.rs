//! Runs a scenario that ticks a tree: its steps in each form, and then its budgets.

mod budget;
mod expect;
mod names;
mod picture;
mod play;
mod shadow;
mod stand_ins;

use sha2::{Digest, Sha256};
use tickbench_model::trace;
use tickbench_reports::{self as reports, Engine, Failure, HistoryCost, Outcome};
use tickbench_scenario::{self as file, Changes, Scenario, Source, TreeSource};
use tickbench_wire::Kind;
use ticktree_xml::{Definition, Options};

pub use play::{Played, play};
use stand_ins::StandInTree;

use crate::board::{Client, Firmware, Session, Setback, Trouble};
use crate::drive::{Form, Subject};
use crate::tree::{self, Tree};
use crate::{Error, Exit, OrExit};

/// A scenario with its tree loaded and, if that is XML, its names checked.
pub struct Prepared {
    source: Source,
    scenario: Scenario,
    /// `None` for a tree in the firmware.
    tree: Option<StandInTree>,
    /// The form that the command line asks for, whatever the file says.
    only: Option<Engine>,
}

/// What came of a scenario.
pub struct Ran {
    /// For the report.
    pub result: reports::Scenario,
    /// What its steps cost in each form in which they were counted.
    pub costs: Vec<(Engine, HistoryCost)>,
}

impl Prepared {
    /// Loads the scenario's tree, to run in the form `only` if that is given.
    pub fn new(
        source: Source,
        scenario: Scenario,
        options: &Options,
        only: Option<Engine>,
    ) -> Result<Self, Error> {
        let prepared = Self {
            tree: StandInTree::load(&source, &scenario, options)?,
            source,
            scenario,
            only,
        };
        if let Some(tree) = &prepared.tree {
            names::check_stand_ins(&prepared, &tree.traced).or_exit(Exit::BadInput)?;
            if prepared.is_compiled() {
                tree.shipped.generated()?;
            }
        }
        Ok(prepared)
    }

    /// Its name in results.
    pub fn name(&self) -> &str {
        &self.scenario.name
    }

    /// The name of its tree, if that is one of the firmware's own.
    pub fn firmware_tree(&self) -> Option<&str> {
        match &self.scenario.tree {
            TreeSource::Firmware(name) => Some(name),
            _ => None,
        }
    }

    /// An error that points at the name of its tree.
    pub fn tree_problem(&self, cause: &str, help: &str) -> Error {
        let (TreeSource::File(tree) | TreeSource::Inline(tree) | TreeSource::Firmware(tree)) =
            &self.scenario.tree;
        Error::bad_input(self.source.problem(tree.span(), cause, help))
    }

    /// Its tree as a build would make it, unless that is the firmware's own.
    pub fn shipped(&self) -> Option<&Tree> {
        self.tree.as_ref().map(|tree| &tree.shipped)
    }

    /// The same tree as its steps are taken on it.
    pub fn traced(&self) -> Option<&Tree> {
        self.tree.as_ref().map(|tree| &tree.traced)
    }

    /// What is doubtful in the way that it uses its tree.
    pub fn warnings(&self) -> &[String] {
        self.tree.as_ref().map_or(&[], |tree| &tree.warnings)
    }

    /// Whether it runs the compiled form.
    pub fn is_compiled(&self) -> bool {
        self.engines().contains(&Engine::Compiled)
    }

    /// Its name among the histories of its tree.
    pub fn history_name(&self) -> String {
        format!("scenario {}", self.name())
    }

    /// The same for two scenarios that do the same to their tree, whatever they expect of it.
    pub fn history_id(&self) -> String {
        let mut digest = Sha256::new();
        let actions = self.scenario.steps.iter().map(|step| Some(step.action));
        for (changes, action) in changes(&self.scenario).zip([None].into_iter().chain(actions)) {
            for (name, answers) in &changes.leaves {
                digest.update(format!("{:?}{:?}", name.as_str(), answers.0));
            }
            for values in [&changes.context, &changes.blackboard] {
                for (name, value) in values {
                    digest.update(format!("{:?}{}", name.as_str(), trace_value(value)));
                }
                digest.update(";");
            }
            digest.update(format!("{action:?}"));
        }
        format!("{:.16x}", digest.finalize())
    }

    /// Whether it sends a table over the link.
    pub fn sends_table(&self) -> bool {
        self.tree.is_some() && self.engines().contains(&Engine::Table)
    }

    /// Whether its ticks are counted as well as traced.
    pub fn has_budget(&self) -> bool {
        self.scenario.budget != file::Budget::default()
    }

    fn engines(&self) -> &'static [Engine] {
        let asked = match self.only {
            Some(Engine::Table) => Some(file::Engine::Table),
            Some(_) => Some(file::Engine::Compiled),
            None => self.scenario.engine.as_deref().copied(),
        };
        match (asked, &self.tree) {
            (Some(file::Engine::Table), _) | (None, Some(_)) => &[Engine::Table],
            (Some(file::Engine::Compiled), _) => &[Engine::Compiled],
            (Some(file::Engine::Both), _) | (None, None) => &[Engine::Compiled, Engine::Table],
        }
    }

    /// Runs it. `own` is the definition of a tree in the firmware, if the image gives that.
    pub fn run(
        &self,
        session: &mut Session,
        firmware: &Firmware,
        own: Option<&Definition>,
    ) -> Result<Ran, Setback> {
        let mut costs = Vec::new();
        let name = self.name();
        let mut result = reports::Scenario::new(name, Outcome::Passed);
        let subjects = session.attempt(name, firmware, |client| self.subjects(client))?;
        for &(engine, subject) in &subjects {
            let label = |text: &str| match subjects.len() {
                1 => text.to_owned(),
                _ => format!("{text} ({engine})"),
            };
            let mut played = Played::default();
            let ended = session.attempt(name, firmware, |client| {
                play(client, self, subject, own, &mut played)
            });
            let failure = match ended {
                Ok(failure) => failure,
                Err(Setback::Failed(message)) => Some(played.cut_short(message)),
                Err(other) => return Err(other),
            };
            result.timeline = std::mem::take(&mut played.timeline);
            if let Some(failure) = failure {
                result.outcome = Outcome::Failed;
                result.failure = Some(Failure {
                    message: label(&failure.message),
                    ..failure
                });
                return Ok(Ran { result, costs });
            }
            if self.has_budget() {
                let shipped = self.shipped().map(|tree| Form::of(tree, engine).subject);
                let subject = shipped.unwrap_or(subject);
                let counted = session.attempt(name, firmware, |client| {
                    crate::drive::count(client, subject, &played.beats)
                })?;
                costs.push((
                    engine,
                    counted.cost(&self.history_name(), &self.history_id()),
                ));
                budget::check(
                    &self.scenario.budget,
                    &counted,
                    session.board(),
                    &label,
                    &mut result,
                );
            }
        }
        if result.broken_budgets().next().is_some() {
            result.outcome = Outcome::Failed;
        } else if result.budgets.is_empty() && !self.scenario.has_expectations() {
            result.outcome = Outcome::Skipped;
            result.reason = Some("it has only budgets, and this board can check none".into());
        }
        Ok(Ran { result, costs })
    }

    /// The forms to run.
    fn subjects(&self, client: &Client) -> Result<Vec<(Engine, Subject<'_>)>, Trouble> {
        let engines = self.engines().iter().copied();
        let Some(name) = self.firmware_tree() else {
            let tree = self
                .traced()
                .expect("a tree that is not the firmware's is loaded");
            return Ok(engines
                .map(|engine| (engine, Form::of(tree, engine).subject))
                .collect());
        };
        let trees = || client.subjects().iter().filter(|it| it.kind == Kind::Tree);
        let has = |engine: &Engine| {
            trees().any(|it| it.name == name && it.engine == tree::engine_name(*engine))
        };
        let present: Vec<Engine> = engines.filter(has).collect();
        if !trees().any(|it| it.name == name) {
            let help = file::suggest(name, trees().map(|it| it.name.as_str()));
            return Err(self
                .tree_problem("the firmware has no tree of this name", &help)
                .into());
        }
        let is_asked = self.only.is_some() || self.scenario.engine.is_some();
        if present.is_empty() || (is_asked && present != self.engines()) {
            let help = match self.only {
                Some(_) => "register it as `compiled` or `table`, to match `--engine`",
                None => "register it as `compiled` or `table`, to match the scenario's `engine`",
            };
            return Err(self
                .tree_problem("the firmware lacks a form of this tree", help)
                .into());
        }
        let subject = |engine| {
            (
                engine,
                Subject::Built {
                    name,
                    engine: tree::engine_name(engine),
                },
            )
        };
        Ok(present.into_iter().map(subject).collect())
    }
}

/// What is set before the first step, and then by each step.
fn changes(scenario: &Scenario) -> impl Iterator<Item = &Changes> {
    let later = scenario.steps.iter().map(|step| &step.changes);
    std::iter::once(&scenario.start).chain(later)
}

fn trace_value(value: &file::Value) -> trace::Value {
    match value {
        file::Value::Bool(flag) => trace::Value::Bool(*flag),
        file::Value::Int(number) => trace::Value::Int(*number),
        file::Value::Real(number) => trace::Value::Real(*number),
        file::Value::Text(text) => trace::Value::Text(text.clone()),
    }
}
