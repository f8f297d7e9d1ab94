//! A folder to run the command in, and what came of a run.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tickbench_reports::{Benchmark, Engine, Results};

/// An empty folder whose path has a space and a non-ASCII letter.
pub struct Sandbox {
    folder: PathBuf,
    _temporary: Option<tempfile::TempDir>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    results: Option<String>,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new()
            .prefix("my röbot")
            .tempdir()
            .unwrap();
        Self {
            folder: folder.path().into(),
            _temporary: Some(folder),
        }
    }

    /// A folder that stays, with what cargo builds in it, from one test run to the next.
    pub fn lasting(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::create_dir_all(&folder).unwrap();
        Self {
            folder,
            _temporary: None,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Copies in the files of a folder under `tests/fixtures`.
    pub fn lay(&self, fixture: &str) -> &Self {
        let root = in_repository("harness/tickbench/tests/fixtures").join(fixture);
        for entry in walkdir::WalkDir::new(&root) {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
                self.write(name, std::fs::read(&path).unwrap());
            }
        }
        self
    }

    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) -> &Self {
        let text = std::fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{name} has no {from}");
        self.write(name, text.replace(from, to))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    /// Writes a tree file whose one tree is `nodes`.
    pub fn tree(&self, name: &str, nodes: &str) -> &Self {
        self.write(name, format!("<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Main\">\n{nodes}\n</BehaviorTree>\n</root>\n"))
    }

    /// The command, kept away from any board that this computer's environment names.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickbench"));
        command.args(args).current_dir(&self.folder);
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("PROBE_RS_")
                || ["TICKBENCH_BOARD", "CLICOLOR_FORCE"].contains(&&*text)
            {
                command.env_remove(name);
            }
        }
        command
    }

    /// Runs a command line whose words are divided by spaces.
    pub fn run(&self, line: &str) -> Ran {
        self.run_args(&line.split(' ').collect::<Vec<_>>())
    }

    pub fn run_args(&self, args: &[&str]) -> Ran {
        self.ran(self.command(args).output().unwrap())
    }

    pub fn ran(&self, output: Output) -> Ran {
        Ran {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            results: std::fs::read_to_string(self.path("target/tickbench/results.json")).ok(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Each part is somewhere in the output, however the lines were wrapped.
    #[track_caller]
    pub fn says(&self, parts: &[&str]) -> &Self {
        let words = format!("{} {}", self.stdout, self.stderr);
        let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
        for part in parts {
            assert!(
                words.contains(part),
                "no {part:?} in:\n{}\n{}",
                self.stdout,
                self.stderr
            );
        }
        self
    }

    pub fn has_results(&self) -> bool {
        self.results.is_some()
    }

    #[track_caller]
    pub fn results(&self) -> Results {
        serde_json::from_str(self.results.as_deref().expect("the run wrote results.json")).unwrap()
    }
}

#[track_caller]
pub fn benchmark<'a>(results: &'a Results, tree: &str, engine: Engine) -> &'a Benchmark {
    let found = results
        .benchmarks
        .iter()
        .find(|it| it.tree == tree && it.engine == engine);
    found.unwrap_or_else(|| panic!("{tree} ({engine}) was not measured"))
}

/// A file of this repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// Every line of the page's block of output is one that the command prints.
#[track_caller]
pub fn assert_shown(ran: &Ran, page: &str) {
    let page = std::fs::read_to_string(in_repository(page)).unwrap();
    let block = page.lines().skip_while(|line| *line != "```text").skip(1);
    let lines = block.take_while(|line| *line != "```");
    let lines: Vec<String> = lines
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert!(lines.len() > 10);
    ran.says(&lines.iter().map(String::as_str).collect::<Vec<_>>());
}
