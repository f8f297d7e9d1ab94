//! Users' trees in users' firmware. Each case is laid over a project from release 1bc6eb1's `init`.

use std::fs;
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tickbench_reports::{Engine, Outcome};

use crate::sandbox::{Sandbox, benchmark, in_repository};
use crate::tree_dumps::tree_dump;

/// The one folder in which these tests take turns, so that its dependencies are built once.
pub struct Project {
    sandbox: Sandbox,
    _turn: MutexGuard<'static, ()>,
}

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Project {
    pub fn released() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let sandbox = Sandbox::lasting("released-project");
        for folder in ["scenarios", "src", "trees", "x"].map(|name| sandbox.path(name)) {
            if folder.exists() {
                fs::remove_dir_all(folder).unwrap();
            }
        }
        sandbox.lay("release-1bc6eb1/project");
        Self {
            sandbox,
            _turn: turn,
        }
    }

    fn of_case(name: &str) -> Self {
        let project = Self::released();
        fs::remove_file(project.path("scenarios/obstacle.toml")).unwrap();
        project.lay(&format!("cases/{name}"));
        project
    }

    fn keep_results(&self, name: &str) {
        fs::copy(self.path("target/tickbench/results.json"), self.path(name)).unwrap();
    }
}

#[test]
fn a_released_project_runs_unchanged_against_its_released_results() {
    let project = Project::released();
    let old = in_repository("harness/tickbench/tests/fixtures/release-1bc6eb1/results.json");
    let with_old = || project.run_args(&["hil", "--baseline", old.to_str().unwrap()]);
    let ran = with_old();
    ran.exits(0)
        .says(&["2 scenarios passed", "Not compared: worst, stack of patrol"]);
    project.run("hil --board host").exits(0);

    let slower = "for step in 0..4 { core::hint::black_box(step); } self.obstacle_cm > 30";
    project.edit("src/robot.rs", "self.obstacle_cm > 30", slower);
    with_old().exits(3).says(&["Regressed: patrol (compiled)"]);
}

#[test]
fn entries_are_numbered_as_the_firmware_numbers_them() {
    let project = Project::of_case("heater");
    let check = |line: &str| {
        let results = project.run(line).exits(1).results();
        let outcomes: Vec<_> = results
            .scenarios
            .iter()
            .map(|it| (&*it.name, it.outcome))
            .collect();
        assert_eq!(
            outcomes,
            [("correct", Outcome::Passed), ("wrong", Outcome::Failed)]
        );
        results
    };
    check("hil");

    // With no count of entries and no file in the project, and with a constant among the names.
    project
        .edit(
            "src/main.rs",
            ".with_entries(HeaterEntries::NAMES.len() as u16)",
            "",
        )
        .edit("tickbench.toml", "heater = \"trees/heater.xml\"", "")
        .edit(
            "trees/heater.xml",
            "temperature &lt;",
            "MARGIN + temperature &lt;",
        )
        .edit("build.rs", ".start(", ".constant(\"MARGIN\", 2).start(");
    let results = check("hil");
    assert_eq!(
        benchmark(&results, "heater", Engine::Compiled).nodes[2].depth,
        1
    );
    // These leaves do not report their calls, so nothing more is known.
    assert_eq!(
        tree_dump(&results, "wrong"),
        [
            "Sequence  failure",
            "  ScriptCondition  not running",
            "  Heat  not running"
        ]
    );
    check("hil --board host");

    project.write(
        "x/cold.toml",
        "tree = 'heater'\n[[step]]\ndo = 'tick'\nexpect.status = 'failure'",
    );
    let ran = project.run("hil x/cold.toml");
    ran.exits(1)
        .says(&["heater.xml:4", "`temperature` has no value"]);
    project
        .run("hil x/cold.toml --engine table")
        .exits(2)
        .says(&["--engine"]);
}

#[test]
fn an_image_of_another_tree_is_refused() {
    let project = Project::released();
    project.run("hil scenarios").exits(0);
    let built = walkdir::WalkDir::new(project.path("target/thumbv6m-none-eabi")).max_depth(2);
    let mut files = built.into_iter().map(|entry| entry.unwrap().into_path());
    let elf = files
        .find(|path| path.ends_with("firmware") && path.is_file())
        .unwrap();
    fs::copy(elf, project.path("mine.elf")).unwrap();

    project.edit(
        "trees/patrol.xml",
        "<root",
        "<!-- The same tree. -->\r\n<root",
    );
    project.run("hil --elf mine.elf scenarios").exits(0);
    project.edit("trees/patrol.xml", "ReactiveSequence", "Sequence");
    let ran = project.run("hil --elf mine.elf scenarios");
    ran.exits(2).says(&["is not the one in trees/patrol.xml"]);
    project.edit("tickbench.toml", "patrol = ", "patrl = ");
    let ran = project.run("hil --elf mine.elf scenarios");
    ran.exits(2).says(&["`patrl` under [trees]", "`patrol`"]);
}

#[test]
fn a_deep_frame_and_a_slow_tick_are_measured() {
    let project = Project::of_case("leaves");
    for scenario in ["stack1", "stack2"] {
        let results = project
            .run(&format!("hil x/{scenario}.toml"))
            .exits(3)
            .results();
        assert!(
            results.scenarios[0].budgets[0].actual > 20_000,
            "{scenario}"
        );
    }
    project.run("hil x/slow.toml").exits(0);

    // Only the halt takes any stack to speak of.
    project.edit("src/robot.rs", "spin(1000);", "full();").write(
        "x/halt.toml",
        "tree = 'patrol'\nbudget.stack_bytes = 1000\n[[step]]\ndo = 'tick'\n[[step]]\ndo = 'halt'",
    );
    project.run("hil x/halt.toml").exits(3);
}

#[test]
fn a_new_scenario_breaks_no_gate_and_a_slower_leaf_still_does() {
    let project = Project::of_case("vacuum");
    fs::remove_file(project.path("scenarios/full.toml")).unwrap();
    project.run("hil").exits(0);
    project.keep_results("before.json");
    project.lay("cases/vacuum");
    project.run("hil --baseline before.json").exits(0);

    let slower = "for step in 0..40 { core::hint::black_box(step); } self.lifted }";
    project.edit("src/robot.rs", "self.lifted }", slower);
    project.run("hil --baseline before.json").exits(3);

    // `ReadBattery` writes the entry that a script then tests, and the tree dump follows that.
    project.write(
        "x/wrong.toml",
        "tree = 'vacuum'\nblackboard.start = true\n[[step]]\ndo = 'tick'\nexpect.status = 'failure'",
    );
    let lines = tree_dump(&project.run("hil x").exits(1).results(), "wrong");
    let is_drawn = |text: &str| lines.iter().any(|line| line.contains(text));
    assert!(
        is_drawn("ScriptCondition  failure") && !is_drawn("not running"),
        "{lines:#?}"
    );
}
