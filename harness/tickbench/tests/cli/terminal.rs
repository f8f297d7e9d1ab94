//! Help, completions, colour and pipes.

use crate::sandbox::Sandbox;

fn with_failing_scenario() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.tree("a.xml", "<A/>").write(
        "a.toml",
        "tree = 'a.xml'\nstep = [{ do = 'tick', expect.status = 'failure' }]",
    );
    sandbox
}

#[test]
fn help_has_examples() {
    for command in [
        "--help",
        "hil --help",
        "replay --help",
        "check --help",
        "report --help",
    ] {
        Sandbox::new()
            .run(command)
            .exits(0)
            .says(&["Examples: tickbench"]);
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Sandbox::new()
            .run(&format!("completions {shell}"))
            .exits(0)
            .says(&["replay", "baseline"]);
    }
}

#[test]
fn colour_is_for_terminals_and_gives_way_to_no_color() {
    let sandbox = with_failing_scenario();
    let is_coloured = |variables: &[&str]| {
        let mut command = sandbox.command(&["hil", "a.toml", "--board", "host"]);
        command
            .env_remove("NO_COLOR")
            .envs(variables.iter().map(|name| (name, "1")));
        sandbox
            .ran(command.output().unwrap())
            .exits(1)
            .stdout
            .contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_changes_neither_the_exit_code_nor_the_results() {
    let sandbox = with_failing_scenario();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command(&["hil", "a.toml", "--board", "host"]);
    command.stderr(writer.try_clone().unwrap()).stdout(writer);
    assert!(
        sandbox
            .ran(command.output().unwrap())
            .exits(1)
            .has_results()
    );
}
