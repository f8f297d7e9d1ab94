//! The call in a firmware's `build.rs`.

use crate::diagnostic::quoted;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use crate::blackboard::{Constant, Purpose, Type};

use super::bindings::TableRoom;
use super::firmware::with_room;
use super::{Forms, Generated};
use crate::{Definition, Diagnostic, Options, Result, printable};

/// Compiles a tree file with the default settings: `Build::new(path).run()`.
pub fn build(path: impl AsRef<Path>) {
    Build::new(path).run();
}

/// Compiles a tree file from a build script.
///
/// ```no_run
/// ticktree_xml::generate::Build::new("trees/patrol.xml").start("battery", 100).run();
/// ```
///
/// The firmware then has `include!(concat!(env!("OUT_DIR"), "/patrol.rs"));`.
#[derive(Clone, Debug)]
#[must_use = "nothing is written until `run`"]
pub struct Build {
    path: PathBuf,
    name: String,
    options: Options,
    forms: Forms,
    room: TableRoom,
}

impl Build {
    /// The file's main tree, in the compiled form, named after the file.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let build = Self {
            path: path.into(),
            name: path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            options: Options::default(),
            forms: Forms::Compiled,
            room: TableRoom::default(),
        };
        build.options(Options::default())
    }

    /// Names the Rust file `{name}.rs`, and the types after it.
    pub fn name(mut self, name: &str) -> Self {
        self.name = name.into();
        self
    }

    /// Replaces all options for loading, so call it before the methods that change one.
    pub fn options(mut self, options: Options) -> Self {
        self.options = options;
        self.options.outside.purpose = Purpose::Ship;
        self
    }

    /// Picks one of the file's trees by its ID.
    pub fn tree(mut self, id: &str) -> Self {
        self.options.tree = Some(id.into());
        self
    }

    /// Gives a root entry its type and its first value. Scripts then never check that it is set.
    pub fn start(mut self, entry: &str, value: impl Into<Constant>) -> Self {
        self.options.outside.start(entry, value.into());
        self
    }

    /// Gives a root entry its type, where the tree's own text would suggest another.
    pub fn declare(mut self, entry: &str, stored: Type) -> Self {
        self.options.outside.declare(entry, stored);
        self
    }

    /// Makes a name stand for a number in scripts, as a registered enum does in BehaviorTree.CPP.
    pub fn constant(mut self, name: &str, value: i32) -> Self {
        self.options.outside.constant(name, value);
        self
    }

    /// Says whether each `RoundRobin` with no `wrap_around` of its own wraps round.
    pub fn wrap_around(mut self, wraps: bool) -> Self {
        self.options.wrap_around = Some(wraps);
        self
    }

    /// Also writes the tree as a table in flash, which calls the same trait.
    pub fn with_table(mut self) -> Self {
        self.forms = Forms::Both;
        self
    }

    /// Makes room for tables with so many times the state, leaves and values of this tree. The default
    /// is 2.
    pub fn table_room(mut self, times: usize) -> Self {
        self.room.times = times.max(1);
        self
    }

    /// Lets tables have scripts on reals, texts and 64-bit numbers, even if this tree has none.
    pub fn table_reals_and_texts(mut self) -> Self {
        self.room.all_scripts = true;
        self
    }

    /// Loads the tree and returns its Rust, with every warning about it.
    pub fn generate(&self) -> Result<(Definition, Generated)> {
        let definition = Definition::load(&self.path, &self.options)?;
        definition.require_wrap_choice()?;
        let entries = definition.blackboard().entries();
        if let Some(unknown) = entries.iter().find(|entry| entry.span.is_none()) {
            let message = format!("the tree has no entry {}", quoted(&unknown.name));
            let used = entries.iter().filter(|it| it.root && it.span.is_some());
            let help = "remove its `start` or `declare` from the build script";
            let error = Diagnostic::without_span(message).help(help);
            return Err(error.did_you_mean(&unknown.name, used.map(|it| it.name.as_str())));
        }
        let generated = with_room(
            &definition,
            &self.name,
            self.forms,
            Some(&self.options),
            self.room,
        )?;
        Ok((definition, generated))
    }

    /// Writes `{name}.rs` to `OUT_DIR`, and has Cargo watch every file of the tree.
    ///
    /// On an error it prints the lines of XML at fault and ends the build script.
    pub fn run(self) {
        if let Err(error) = self.write() {
            eprintln!("error: {error}");
            process::exit(1);
        }
    }

    fn write(&self) -> Result<()> {
        let (definition, generated) = self.generate()?;
        for file in definition.files() {
            // A line break in a file's name would start another instruction.
            let file = file.to_string_lossy().replace(['\n', '\r'], " ");
            println!("cargo::rerun-if-changed={file}");
        }
        for warning in &generated.warnings {
            println!("cargo::warning={}", warning.to_line());
        }
        let folder = env::var_os("OUT_DIR").ok_or_else(|| {
            Diagnostic::without_span("`OUT_DIR` is not set").help("call this from `build.rs`")
        })?;
        let path = Path::new(&folder).join(format!("{}.rs", self.name));
        fs::write(&path, generated.rust).map_err(|error| {
            let path = printable(&path.to_string_lossy());
            Diagnostic::without_span(format!("cannot write {path}: {error}"))
        })
    }
}
