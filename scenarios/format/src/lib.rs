//! Reads the files that a user writes: scenarios, and the project file.
//!
//! A scenario is a TOML file that names a tree and lists steps, each with what it expects. A second
//! kind commands a [`study`]. `docs/scenarios.md` describes both, and [`bundled`] holds our own.
//!
//! A file is read in two stages. Serde first reads it into a `Written…` type, which has the keys
//! exactly as they are spelt, and whose doc comments are the text of the JSON Schema. That is then
//! checked, and becomes a type such as [`TreeScenario`] in which no senseless step is left. This
//! crate does not load the tree, so it cannot check the names of leaves and entries. They keep their
//! place in the file ([`Located`]), so that the runner can point at a misspelt one.

pub mod bundled;
mod project;
mod scenario;
mod source;
mod step;
pub mod study;
mod words;

pub use project::Project;
pub use scenario::{EngineChoice, ScenarioBudget, ScenarioTree, TreeScenario, is_xml};
pub use source::{FORMAT, Located, TomlFile};
pub use step::{Action, Changes, Expect, MAX_TICKS, ScenarioStep};
pub use ticktree_xml::diagnostic::{Diagnostic, suggest};
pub use words::{Answers, FaultWord, StatusWord};

/// A scenario file of any kind.
#[derive(Clone, Debug)]
pub enum ScenarioFile {
    /// One that ticks a tree.
    Tree(Box<TreeScenario>),
    /// One that commands a study.
    Study(study::StudyScenario),
}

/// Reads a scenario file.
pub fn load(source: &TomlFile) -> Result<ScenarioFile, Diagnostic> {
    if source.has_key("study") {
        return study::StudyScenario::parse(source).map(ScenarioFile::Study);
    }
    Ok(ScenarioFile::Tree(Box::new(TreeScenario::parse(source)?)))
}

/// The JSON Schema of a scenario file.
pub fn scenario_schema() -> schemars::Schema {
    /// A Tickbench scenario.
    #[derive(schemars::JsonSchema)]
    #[schemars(untagged)]
    #[expect(dead_code, reason = "only its schema is used")]
    enum Scenario {
        Tree(Box<scenario::WrittenScenario>),
        Study(study::WrittenStudy),
    }

    schemars::schema_for!(Scenario)
}

/// The JSON Schema of a project file.
pub fn project_schema() -> schemars::Schema {
    schemars::schema_for!(Project)
}
