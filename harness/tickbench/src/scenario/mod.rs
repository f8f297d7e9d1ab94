//! Runs a scenario that ticks a tree: its steps in each form, and then its budgets.

mod budget;
mod expect;
mod names;
mod picture;
mod play;

use tickbench_model::trace;
use tickbench_reports::{self as reports, Engine, Failure, Outcome};
use tickbench_scenario::{self as file, Scenario, Source, TreeSource};
use tickbench_wire::Kind;
use ticktree_xml::{Definition, Options};

pub use play::{Played, play};

use crate::board::{Client, Firmware, Session, Setback, Trouble};
use crate::drive::{Form, Subject};
use crate::tree::{self, Tree};
use crate::{Error, Exit, OrExit};

/// A scenario with its tree loaded and, if that is XML, its names checked.
pub struct Prepared {
    source: Source,
    scenario: Scenario,
    /// `None` for a tree in the firmware.
    tree: Option<Tree>,
}

impl Prepared {
    /// Loads the scenario's tree. The scenario's own settings go before those of `options`.
    pub fn new(source: Source, scenario: Scenario, options: &Options) -> Result<Self, Error> {
        let tree = load_tree(&source, &scenario, options)?;
        let prepared = Self {
            source,
            scenario,
            tree,
        };
        if let Some(tree) = &prepared.tree {
            names::check_stand_ins(&prepared, tree).or_exit(Exit::BadInput)?;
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

    /// Its tree, if that must be compiled into the image.
    pub fn tree_to_compile(&self) -> Option<&Tree> {
        self.tree
            .as_ref()
            .filter(|_| self.engines().contains(&Engine::Compiled))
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
        match (self.scenario.engine.as_deref(), &self.tree) {
            (Some(file::Engine::Table), _) | (None, Some(_)) => &[Engine::Table],
            (Some(file::Engine::Compiled), _) => &[Engine::Compiled],
            (Some(file::Engine::Both), _) | (None, None) => &[Engine::Compiled, Engine::Table],
        }
    }

    /// Runs it. `file` is the XML of a tree in the firmware, if the project names that.
    pub fn run(
        &self,
        session: &mut Session,
        firmware: &Firmware,
        file: Option<&Tree>,
    ) -> Result<reports::Scenario, Setback> {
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
                play(client, self, subject, file, &mut played)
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
                return Ok(result);
            }
            if self.has_budget() {
                let counted = session.attempt(name, firmware, |client| {
                    crate::drive::count(client, subject, &played.beats)
                })?;
                budget::check(
                    &self.scenario.budget,
                    &counted,
                    session.board(),
                    &label,
                    &mut result,
                );
            }
        }
        if let Some(fault) = result
            .timeline
            .iter()
            .flat_map(|moment| &moment.notes)
            .next()
        {
            session.note(format_args!("warning: in {name:?}, {fault}"));
        }
        if result.broken_budgets().next().is_some() {
            result.outcome = Outcome::Failed;
        } else if result.budgets.is_empty() && !self.scenario.has_expectations() {
            result.outcome = Outcome::Skipped;
            result.reason = Some("it has only budgets, and this board can check none".into());
        }
        Ok(result)
    }

    /// The forms to run.
    fn subjects(&self, client: &Client) -> Result<Vec<(Engine, Subject<'_>)>, Trouble> {
        let engines = self.engines().iter().copied();
        let Some(name) = self.firmware_tree() else {
            let tree = self
                .tree
                .as_ref()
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
        if present.is_empty() || (self.scenario.engine.is_some() && present != self.engines()) {
            let help = "register it as `compiled` or `table`, to match the scenario's `engine`";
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

fn load_tree(
    source: &Source,
    scenario: &Scenario,
    options: &Options,
) -> Result<Option<Tree>, Error> {
    let mut options = options.clone();
    if let Some(id) = &scenario.tree_id {
        options.tree = Some(id.to_string());
    }
    options
        .substitutions
        .splice(0..0, tree::substitutions(source, &scenario.stand_ins)?);
    let changes =
        std::iter::once(&scenario.start).chain(scenario.steps.iter().map(|step| &step.changes));
    let sets = changes.flat_map(|changes| &changes.blackboard);
    let options = tree::for_tests(
        options,
        sets.map(|(name, value)| (name.as_str(), trace_value(value))),
    );
    let definition = match &scenario.tree {
        TreeSource::Firmware(_) => return Ok(None),
        TreeSource::File(file) => {
            let path = source.resolve(file);
            if !path.is_file() {
                let cause = format!("there is no file {}", path.display());
                let help = "the path is relative to the scenario";
                return Err(Error::bad_input(source.problem(file.span(), &cause, help)));
            }
            Definition::load(path, &options)
        }
        TreeSource::Inline(xml) => {
            // Blank lines in front make the XML's line numbers those of the scenario.
            let span = xml.span();
            let first_line = source
                .line(&(span.end..span.end))
                .saturating_sub(xml.matches('\n').count());
            let is_declared = xml.trim_start().starts_with("<?xml");
            let padding = "\n".repeat(if is_declared {
                0
            } else {
                first_line.saturating_sub(1)
            });
            Definition::parse_as(&format!("{padding}{xml}"), source.path(), &options)
        }
    };
    Tree::new(definition.or_exit(Exit::BadInput)?).map(Some)
}

fn trace_value(value: &file::Value) -> trace::Value {
    match value {
        file::Value::Bool(flag) => trace::Value::Bool(*flag),
        file::Value::Int(number) => trace::Value::Int(*number),
        file::Value::Real(number) => trace::Value::Real(*number),
        file::Value::Text(text) => trace::Value::Text(text.clone()),
    }
}
