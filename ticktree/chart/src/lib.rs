//! Checks state machines written in JSON and turns them into Rust for `ticktree-hsm`.
//!
//! ```no_run
//! // build.rs
//! ticktree_chart::compile("drive_assist.json", "DriveAssist")?;
//! # Ok::<(), ticktree_chart::Diagnostic>(())
//! ```
//!
//! The file lists states, each with its parent and its transitions; `docs/state-machine.md` describes
//! the format. The generated Rust has an enum of the states, an enum of the events, and a `match` that
//! gives each transition's target and priority. What a state *does* is left to the firmware.
//!
//! There are four stages. `json` parses values that remember where they stand, so that every error
//! can show its line. `read` checks the keys and the types of their values. `resolve` turns names into
//! positions, and refuses unknown names and cycles. `generate` prints the Rust.

mod generate;
mod json;
mod read;
mod resolve;

use std::path::{Path, PathBuf};
use std::{env, fs};

pub use ticktree_xml::Diagnostic;
use ticktree_xml::Result;
use ticktree_xml::diagnostic::{self, SourceFile, Span, quoted};

/// The most states, and the most events, in one machine.
pub const MAX_NAMES: usize = 4096;
/// The most bytes in a file.
pub const MAX_FILE_BYTES: usize = diagnostic::MAX_FILE_BYTES;

/// A machine whose names all resolve and whose parents form no cycle.
#[derive(Clone, Debug)]
pub struct ChartFile {
    name: ChartName,
    states: Vec<ChartState>,
    events: Vec<ChartName>,
}

/// A name from the file.
#[derive(Clone, Debug)]
pub struct ChartName {
    /// As it was written.
    pub text: String,
    /// As it is spelt in Rust.
    pub identifier: String,
    /// Where it first stands.
    pub span: Span,
}

/// A state. Other states and events are given by their positions in the [`ChartFile`].
#[derive(Clone, Debug)]
pub struct ChartState {
    /// Its name.
    pub name: ChartName,
    /// The state that holds it.
    pub parent: Option<usize>,
    /// At most one for each event.
    pub transitions: Vec<ChartTransition>,
}

/// A way out of a state.
#[derive(Clone, Debug)]
pub struct ChartTransition {
    /// What causes it.
    pub event: usize,
    /// The larger number goes first.
    pub priority: i32,
    /// A label, which may be empty.
    pub key: String,
    /// Where it leads.
    pub target: usize,
}

impl ChartFile {
    /// Reads a file. If `machine` is given, the root key has to be that name.
    pub fn load(path: &Path, machine: Option<&str>) -> Result<Self> {
        let refuse = |cause| Diagnostic::without_span(format!("{}: {cause}", path.display()));
        let bytes = diagnostic::read_file(path)
            .map_err(|error| refuse(format!("cannot read it: {error}")))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(refuse("it passes the limit of 16 MB".to_owned()));
        }
        resolve::resolve(read::read(
            &diagnostic::decode_utf8(path, &bytes)?,
            machine,
        )?)
    }

    /// Reads a text that stands for the file at `path`.
    pub fn parse(path: impl Into<PathBuf>, text: &str, machine: Option<&str>) -> Result<Self> {
        let source = SourceFile::new(path, text.to_owned());
        resolve::resolve(read::read(&source, machine)?)
    }

    /// The root key.
    pub fn name(&self) -> &ChartName {
        &self.name
    }

    /// The states, the initial one first.
    pub fn states(&self) -> &[ChartState] {
        &self.states
    }

    /// The events, in the order in which they first appear.
    pub fn events(&self) -> &[ChartName] {
        &self.events
    }

    /// A state and then its ancestors.
    pub fn lineage(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    /// A warning for each state that no transition of the file leads into.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut is_reached = vec![false; self.states.len()];
        let mut targets = vec![0];
        while let Some(target) = targets.pop() {
            for state in self.lineage(target) {
                if std::mem::replace(&mut is_reached[state], true) {
                    break;
                }
                targets.extend(self.states[state].transitions.iter().map(|t| t.target));
            }
        }
        let unreached = (self.states.iter().zip(is_reached)).filter(|(_, is_reached)| !is_reached);
        unreached
            .map(|(ChartState { name, .. }, _)| {
                let quoted = quoted(&name.text);
                Diagnostic::warning(&name.span, format!("no transition reaches {quoted}"))
                    .help("make it a `Target`: entering a parent enters none of its children")
            })
            .collect()
    }
}

/// For a build script: checks the machine, and writes its Rust to `$OUT_DIR/STEM.rs`.
pub fn compile(path: impl AsRef<Path>, machine: &str) -> Result<()> {
    let path = path.as_ref();
    println!("cargo::rerun-if-changed={}", path.display());
    let rust = ChartFile::load(path, Some(machine))?.to_rust();
    let folder = env::var_os("OUT_DIR")
        .ok_or_else(|| Diagnostic::without_span("OUT_DIR is not set: call this from build.rs"))?;
    let output = Path::new(&folder).join(path.with_extension("rs").file_name().unwrap_or_default());
    fs::write(&output, rust).map_err(|error| {
        Diagnostic::without_span(format!("cannot write {}: {error}", output.display()))
    })
}
