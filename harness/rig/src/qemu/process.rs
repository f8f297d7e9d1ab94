//! A QEMU process that does not outlive its owner.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::PATIENCE;
use super::gdb::Gdb;
use crate::QEMU_PROGRAM;
use crate::board::QEMU_ICOUNT_SHIFT;

pub(super) struct QemuProcess {
    child: Child,
    log: File,
}

/// The streams of a machine that stands at its reset vector.
pub(super) struct QemuStreams {
    pub(super) uart: TcpStream,
    pub(super) gdb: Gdb,
}

impl QemuProcess {
    pub(super) fn start(machine: &[String], elf: &[u8]) -> io::Result<(Self, QemuStreams)> {
        let mut image = tempfile::NamedTempFile::new()?;
        image.write_all(elf)?;
        let log = tempfile::tempfile()?;
        // QEMU connects to us, so no port has to be guessed and none stays open.
        let listen = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let (uart, gdb) = (listen()?, listen()?);

        let mut command = Command::new(QEMU_PROGRAM);
        command.args(machine).arg("-kernel").arg(image.path());
        command.args([
            "-nodefaults",
            "-display",
            "none",
            "-S",
            "-action",
            "reboot=shutdown,shutdown=pause",
        ]);
        command.args(["-icount", &format!("shift={QEMU_ICOUNT_SHIFT},sleep=off")]);
        for (id, option, listener) in [("uart", "-serial", &uart), ("stub", "-gdb", &gdb)] {
            let port = listener.local_addr()?.port();
            command.args([
                "-chardev",
                &format!("socket,id={id},host=127.0.0.1,port={port},nodelay=on"),
            ]);
            command.args([option, &format!("chardev:{id}")]);
        }
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(log.try_clone()?);
        tie_to_this_process(&mut command);

        let mut process = Self {
            child: command.spawn()?,
            log,
        };
        let mut streams = QemuStreams {
            uart: process.accept(&uart)?,
            gdb: Gdb::new(process.accept(&gdb)?)?,
        };
        // Once the stub answers, QEMU has read the image and the file can go.
        streams
            .gdb
            .registers()
            .map_err(|_| process.did_not_start())?;
        Ok((process, streams))
    }

    /// Ends the process, and returns what it had printed.
    pub(super) fn finish(&mut self) -> String {
        self.kill();
        let mut printed = String::new();
        _ = self
            .log
            .rewind()
            .and_then(|()| self.log.read_to_string(&mut printed));
        printed
    }

    fn accept(&mut self, listener: &TcpListener) -> io::Result<TcpStream> {
        listener.set_nonblocking(true)?;
        let start = Instant::now();
        loop {
            match listener.accept() {
                Ok((stream, _)) => {
                    stream.set_nonblocking(false)?;
                    stream.set_nodelay(true)?;
                    return Ok(stream);
                }
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                Err(_) if self.child.try_wait()?.is_some() || start.elapsed() > PATIENCE => {
                    return Err(self.did_not_start());
                }
                Err(_) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }

    fn did_not_start(&mut self) -> io::Error {
        io::Error::other(format!("it did not start: {}", self.finish().trim()))
    }

    fn kill(&mut self) {
        // Both fail only for a process that has ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Drop for QemuProcess {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Covers the exits that run no destructor, such as `SIGKILL`.
#[cfg(target_os = "linux")]
fn tie_to_this_process(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use rustix::process::{self, Resource, Rlimit, Signal};

    // In a group of its own it misses Ctrl-C, which would look like a rig fault.
    command.process_group(0);
    let in_child = || {
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        // QEMU aborts when the core locks up, and must not drop a core file in the user's folder.
        Ok(process::setrlimit(
            Resource::Core,
            Rlimit {
                current: Some(0),
                maximum: Some(0),
            },
        )?)
    };
    // SAFETY: between fork and exec the closure makes two system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(in_child) };
}

/// Elsewhere QEMU stays in our process group, so Ctrl-C or a closed terminal ends it too.
#[cfg(not(target_os = "linux"))]
fn tie_to_this_process(_command: &mut Command) {}
