//! The scenario and project files of Tickbench.
//!
//! Both are TOML. Names keep their place in the file, so that the runner, which knows the tree,
//! can point at a misspelt one. `docs/scenarios.md` describes the format.

pub mod bundled;
mod project;
mod scenario;
mod source;
mod step;
pub mod study;
mod words;

pub use project::Project;
pub use scenario::{Budget, Engine, Scenario, TreeSource};
pub use source::{FORMAT, Located, Source};
pub use step::{Action, Changes, Expect, MAX_TICKS, Step, Value};
pub use ticktree_xml::diagnostic::{Diagnostic as Problem, suggest};
pub use words::{Answers, FaultWord, StatusWord};

/// A scenario file of any kind.
#[derive(Clone, Debug)]
pub enum File {
    /// One that ticks a tree.
    Tree(Box<Scenario>),
    /// One that commands a study.
    Study(study::Scenario),
}

/// Reads a scenario file.
pub fn load(source: &Source) -> Result<File, Problem> {
    if source.has_key("study") {
        return study::Scenario::parse(source).map(File::Study);
    }
    Ok(File::Tree(Box::new(Scenario::parse(source)?)))
}

/// The JSON Schema of a scenario file.
pub fn scenario_schema() -> schemars::Schema {
    /// A Tickbench scenario.
    #[derive(schemars::JsonSchema)]
    #[schemars(untagged)]
    #[expect(dead_code, reason = "only its schema is used")]
    enum Scenario {
        Tree(Box<scenario::Written>),
        Study(study::Written),
    }

    schemars::schema_for!(Scenario)
}

/// The JSON Schema of a project file.
pub fn project_schema() -> schemars::Schema {
    schemars::schema_for!(Project)
}
