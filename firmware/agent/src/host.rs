//! The agent on a host: in a thread of this process, or in a program of its own.

use std::io::{self, PipeWriter, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::{Agent, Closed, Link, Subject};

/// Room for the largest tree that loads, with a long tape.
const MEMORY_BYTES: usize = 64 << 20;
const STACK_BYTES: usize = 64 << 20;

/// The host's end of a link to an agent. Dropping it ends the agent.
pub struct HostAgent {
    input: PipeWriter,
    output: Receiver<Vec<u8>>,
    child: Option<Child>,
}

/// Starts an agent in a thread. It runs tables, and the subjects that `subjects` gives.
pub fn spawn(
    subjects: fn() -> &'static [&'static [&'static dyn Subject]],
) -> io::Result<HostAgent> {
    let (agent_input, input) = io::pipe()?;
    let (output, agent_output) = io::pipe()?;
    serve_in_thread(agent_input, agent_output, subjects)?;
    Ok(HostAgent::new(input, output, None))
}

/// Is the whole of a host image's `main`: serves standard input and output until they close.
pub fn serve_stdio(subjects: fn() -> &'static [&'static [&'static dyn Subject]]) -> io::Result<()> {
    std::panic::set_hook(Box::new(|info| {
        let message = info.payload_as_str().unwrap_or_default();
        // SAFETY: the process ends next.
        unsafe { crate::panic::report(format_args!("{message}"), info.location()) };
        std::process::exit(1);
    }));
    let served = serve_in_thread(io::stdin(), io::stdout(), subjects)?.join();
    served.map_err(|_| io::Error::other("the agent panicked"))
}

impl HostAgent {
    /// Starts a host image.
    pub fn start(program: &Path) -> io::Result<Self> {
        let (agent_input, input) = io::pipe()?;
        let (output, agent_output) = io::pipe()?;
        let child = Command::new(program)
            .stdin(agent_input)
            .stdout(agent_output)
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self::new(input, output, Some(child)))
    }

    fn new(input: PipeWriter, mut pipe: io::PipeReader, child: Option<Child>) -> Self {
        let (sender, output) = mpsc::channel();
        // A pipe has no read with a timeout.
        thread::spawn(move || {
            let mut buffer = [0; 16 * 1024];
            while let Ok(length @ 1..) = pipe.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        });
        Self {
            input,
            output,
            child,
        }
    }

    /// Sends bytes to the agent.
    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.input.write_all(bytes)
    }

    /// Waits for bytes from the agent. There are none after a timeout, and an error if it has ended.
    pub fn receive(&mut self, timeout: Duration) -> io::Result<Vec<u8>> {
        match self.output.recv_timeout(timeout) {
            Ok(bytes) => Ok(bytes),
            Err(RecvTimeoutError::Timeout) => Ok(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => Err(io::Error::new(
                io::ErrorKind::BrokenPipe,
                "the agent has ended",
            )),
        }
    }
}

impl Drop for HostAgent {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            // It may have ended already, or hang in a leaf.
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

fn serve_in_thread(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    subjects: fn() -> &'static [&'static [&'static dyn Subject]],
) -> io::Result<thread::JoinHandle<()>> {
    let builder = thread::Builder::new().name("agent".into());
    builder.stack_size(STACK_BYTES).spawn(move || {
        let link = &mut PipeLink(io::BufReader::new(input), output);
        Agent::new(link, &mut vec![0; MEMORY_BYTES])
            .with_tables()
            .serve(subjects());
    })
}

struct PipeLink<R, W>(R, W);

impl<R: Read, W: Write> Link for PipeLink<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Closed> {
        match self.0.read(buffer) {
            Ok(length @ 1..) => Ok(length),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(0),
            _ => Err(Closed),
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        // If the host has gone, the next read says so.
        let _ = self.1.write_all(bytes).and_then(|()| self.1.flush());
    }
}
