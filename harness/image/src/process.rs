//! Runs cargo and other tools, and ends them if the run is interrupted.

use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use crate::ImageError;
use crate::error::At;

/// How often a wait looks for an interruption.
pub(crate) const POLL: Duration = Duration::from_millis(50);

static INTERRUPTED: OnceLock<fn() -> bool> = OnceLock::new();

/// Makes every build end, with [`ImageError::Interrupted`], once `interrupted` is true.
pub fn stop_when(interrupted: fn() -> bool) {
    INTERRUPTED.get_or_init(|| interrupted);
}

pub(crate) fn ensure_not_interrupted() -> Result<(), ImageError> {
    match INTERRUPTED.get() {
        Some(interrupted) if interrupted() => Err(ImageError::Interrupted),
        _ => Ok(()),
    }
}

/// Runs a tool and hands over its standard error by the line. Gives its standard output if it succeeds.
pub(crate) fn run(
    command: &mut Command,
    each: &mut dyn FnMut(String),
) -> Result<Option<String>, ImageError> {
    let program = command.get_program().to_owned();
    let mut stdout = tempfile::tempfile().at(env::temp_dir())?;
    command.stdin(Stdio::null()).stderr(Stdio::piped());
    command.stdout(stdout.try_clone().at(&program)?);
    // In a group of its own it can be ended with its children, but Ctrl-C no longer reaches it.
    #[cfg(unix)]
    if INTERRUPTED.get().is_some() {
        std::os::unix::process::CommandExt::process_group(command, 0);
    }
    let mut child = command.spawn().at(&program)?;
    let stderr = BufReader::new(child.stderr.take().expect("it is piped"));
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        stderr
            .split(b'\n')
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line))
    });
    loop {
        ensure_not_interrupted().inspect_err(|_| end(&mut child))?;
        match lines.recv_timeout(POLL) {
            Ok(line) => each(String::from_utf8_lossy(&line).into_owned()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let succeeded = child.wait().at(&program)?.success();
    let mut text = String::new();
    stdout
        .rewind()
        .and_then(|()| stdout.read_to_string(&mut text))
        .at(&program)?;
    Ok(succeeded.then_some(text))
}

/// Runs a tool for its standard output.
pub(crate) fn output(command: &mut Command, step: &str) -> Result<String, ImageError> {
    let mut lines = Vec::new();
    let stdout = run(command, &mut |line| lines.push(line))?;
    stdout
        .map(|text| text.trim().to_owned())
        .ok_or_else(|| ImageError::Failed {
            step: step.to_owned(),
            output: lines.join("\n"),
        })
}

fn end(child: &mut Child) {
    // SAFETY: it takes no pointer, and the group is the child's own until that is reaped below.
    #[cfg(unix)]
    unsafe {
        libc::killpg(child.id() as libc::pid_t, libc::SIGKILL)
    };
    // It may have ended by itself.
    let _ = child.kill();
    let _ = child.wait();
}

/// Cargo in `dir`, with these flags for rustc in place of any that the user has set.
pub(crate) fn cargo(dir: &Path, rustflags: &[String]) -> Command {
    let mut command = Command::new("cargo");
    command
        .current_dir(dir)
        .env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"))
        .env("CARGO_TERM_COLOR", "never")
        .env_remove("CARGO_BUILD_TARGET");
    command
}
