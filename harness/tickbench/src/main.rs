//! The `tickbench` command.

fn main() -> std::process::ExitCode {
    tickbench::main().into()
}
