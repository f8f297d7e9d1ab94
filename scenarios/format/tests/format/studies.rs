//! Scenarios for studies: the commands that a step stands for, and the steps that are refused.

use tickbench_scenario::{ScenarioFile, TomlFile, load};

/// The commands of one step in words, or the error.
fn commands(step: &str) -> Result<String, String> {
    let text = format!("study = 'robot'\nstep = [{{ {step} }}]");
    let ScenarioFile::Study(scenario) =
        load(&TomlFile::new("a.toml", text)).map_err(|it| it.to_string())?
    else {
        panic!("it has a `study` key");
    };
    let commands = scenario.steps[0].commands.iter();
    let words = commands.map(|it| format!("{} {} {:?}", it.name, it.text, it.numbers));
    Ok(words.collect::<Vec<_>>().join("; "))
}

#[test]
#[rustfmt::skip]
fn a_step_sets_then_acts_then_runs() {
    for (step, expected) in [
        ("do = 'run', ms = 5, context.on = true", "set on [1]; run  [5]"),
        ("do = 'post', event = ['a', 'b'], ms = 5", "post a []; post b []; run  [5]"),
        ("do = 'interrupt', event = 'e', ms = 9, times = 3, every_ms = 4", "interrupt e [9, 0, 3, 4]"),
        ("do = 'start-goal', goal = 'g', deadline_ms = 70", "start-goal g [70]"),
        ("do = 'cancel_goal'", "cancel-goal  []"),
        ("do = 'call', command = 'c', text = 't', numbers = [-1]", "c t [-1]"),
    ] {
        assert_eq!(commands(&format!("{step}, expect.ticks = 1")).unwrap(), expected);
    }
}

#[test]
#[rustfmt::skip]
fn a_step_that_could_mislead_is_refused() {
    for (step, cause) in [
        ("do = 'run', ms = 5", "expects nothing"),
        ("do = 'run', expect.ticks = 1", "add `ms = 100`"),
        ("do = 'run', ms = 5, expect.ticks = {}", "no limit on `ticks`"),
        ("do = 'run', ms = 5, expect.ticks = { mx = 1 }", "limits such as"),
        ("do = 'run', ms = 5, expect.tick = 1", "did you mean `ticks`?"),
        ("do = 'run', ms = 5, goal = 'g'", "it is for `start-goal`"),
        ("do = 'restart', expect.log = []", "sends nothing"),
        ("do = 'interrupt', event = 'e', ms = 5, after_ms = 5", "before the step ends"),
        ("do = 'call', command = 'c', numbers = [1, 2, 3, 4, 5]", "at most 4"),
    ] {
        let error = commands(step).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
