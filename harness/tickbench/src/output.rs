//! Results go to standard output, everything else to standard error.
//!
//! Colour is stripped for a pipe and under `NO_COLOR`.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anstyle::AnsiColor;

use crate::{Error, Exit};

/// Writes `text` to standard output as it is.
///
/// A reader that has gone away (`| head`) is no error: the exit code still tells the outcome.
pub fn print(text: impl Display) -> Result<(), Error> {
    let mut stdout = anstream::stdout().lock();
    match write!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::new(
            Exit::BadInput,
            format_args!("cannot write to standard output: {error}"),
        )),
        _ => Ok(()),
    }
}

/// Writes a line to standard error.
pub fn note(line: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(anstream::stderr().lock(), "{line}");
}

/// Writes an error to standard error. A rendered source snippet brings its own heading.
pub fn error(error: &Error) {
    let text = error.to_string();
    if anstream::adapter::strip_str(&text)
        .to_string()
        .starts_with("error")
    {
        note(text.trim_end());
    } else {
        let red = AnsiColor::Red.on_default().bold();
        note(format_args!("{red}error{red:#}: {}", text.trim_end()));
    }
}
