//! No warning and no flag is dropped without a word.

use tickbench_reports::Engine;

use crate::sandbox::{Sandbox, benchmark};

#[test]
fn a_scenario_shows_what_check_would_say_of_its_tree() {
    let sandbox = Sandbox::new();
    sandbox.lay("cases/hidden-warnings");
    let ran = sandbox.run("hil typo.toml");
    ran.exits(2)
        .says(&["did you mean `_skipIf`?", "warning:", "AlwaysFailure"]);

    sandbox.edit("typo.toml", r#" _skipif="!armed""#, "");
    let ran = sandbox.run("hil typo.toml");
    ran.exits(0).says(&["typo.toml:1", "AlwaysFailure"]);
    assert_eq!(ran.results().warnings[0].about, "typo");
}

#[test]
fn the_engine_flag_decides_and_one_program_is_measured_everywhere() {
    let sandbox = Sandbox::new();
    sandbox.lay("cases/other-program");
    let both = sandbox.run("hil guard.xml guard.toml");
    let results = both.exits(3).results();
    let [compiled, table] =
        [Engine::Compiled, Engine::Table].map(|it| benchmark(&results, "guard", it));
    let ram = [compiled, table].map(|it| it.ram_bytes.unwrap());
    assert_eq!(ram[0], 12, "the has-a-value flags and the fault are in it");
    let line = format!("RAM {} bytes compiled, {} bytes as a table", ram[0], ram[1]);
    sandbox.run("check guard.xml").exits(0).says(&[&line]);

    for (file_says, bare) in [
        ("", compiled),
        ("engine = 'table'", compiled),
        ("engine = 'compiled'", table),
    ] {
        sandbox.lay("cases/other-program");
        sandbox.edit("guard.toml", r#"engine = "both""#, file_says);
        let ran = sandbox.run(&format!("hil guard.toml --engine {}", bare.engine));
        let budgets = ran.exits(3).results().scenarios.remove(0).budgets;
        let measured: Vec<u64> = budgets.iter().map(|it| it.actual).collect();
        let in_the_joint_run = bare.histories.iter().find(|it| it.name == "scenario guard");
        assert_eq!(
            measured,
            [in_the_joint_run.unwrap().max, bare.ram_bytes.unwrap()]
        );
        assert!(measured[0] <= bare.worst.as_ref().unwrap().cycles);
    }
}

#[test]
fn a_flag_that_has_no_effect_is_named() {
    let sandbox = Sandbox::new();
    sandbox.tree("tree.xml", "<A/>");
    let step = "[[step]]\ndo = 'tick'\nexpect.status = 'success'";
    sandbox.write(
        "go.toml",
        format!("tree = 'tree.xml'\ntree_id = 'Main'\nas.Ours = 'Sequence'\n{step}"),
    );
    let flags = "--tree Other --as Theirs=Sequence --samples 5 --offsets 2 -f go -f stop";
    let results = sandbox
        .run(&format!("hil go.toml {flags}"))
        .exits(0)
        .results();
    let about: Vec<&str> = results.warnings.iter().map(|it| &*it.about).collect();
    assert_eq!(
        about,
        ["go", "--tree", "--as", "--samples", "--offsets", "--filter"]
    );
    sandbox.run("hil --random 5 --engine compiled").exits(2);
}

#[test]
fn a_scenario_that_changes_an_entrys_type_says_so() {
    let sandbox = Sandbox::new();
    sandbox.tree(
        "tree.xml",
        r#"<ScriptCondition code="battery &lt; 20 &amp;&amp; volts &lt; 3.3"/>"#,
    );
    let run = |battery: &str| {
        let start = format!("tree = 'tree.xml'\nblackboard = {{ battery = {battery}, volts = 3 }}");
        sandbox.write(
            "low.toml",
            format!("{start}\n[[step]]\ndo = 'tick'\nexpect.status = 'success'"),
        );
        sandbox.run("hil low.toml").exits(0).results().warnings
    };
    assert_eq!(run("19"), []);
    let warning = run("19.5").remove(0).message;
    assert!(
        warning.contains("`battery`") && warning.contains("Type::Real"),
        "{warning}"
    );
}

#[test]
fn a_list_of_answers_runs_up_to_its_limit_and_is_refused_past_it() {
    let sandbox = Sandbox::new();
    sandbox.tree("tree.xml", "<A/>");
    for (answers, exit) in [(65_535, 0), (66_000, 2)] {
        let (list, step) = (
            "'F',".repeat(answers),
            "[[step]]\ndo = 'tick'\nexpect.status = 'failure'",
        );
        sandbox.write(
            "long.toml",
            format!("tree = 'tree.xml'\nleaves.A = [{list}]\n{step}"),
        );
        let ran = sandbox.run("hil long.toml");
        ran.exits(exit)
            .says(&[["passed", "", "65535"][exit as usize]]);
    }
}
