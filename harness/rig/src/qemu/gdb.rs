//! The few requests of GDB's remote protocol that stop a core and look at it.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::TcpStream;

use super::PATIENCE;

/// QEMU's stub answers at most 2 KB of memory at a time.
const READ_CHUNK: usize = 1024;

pub(super) struct Gdb(BufReader<TcpStream>);

/// Why the machine stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StopReply {
    Breakpoint,
    /// The firmware asked for a reset, which QEMU is told to take as a shutdown.
    Shutdown,
    Interrupted,
}

impl Gdb {
    pub(super) fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_read_timeout(Some(PATIENCE))?;
        Ok(Self(BufReader::new(stream)))
    }

    pub(super) fn break_at(&mut self, address: u32) -> io::Result<()> {
        self.request(&format!("Z1,{address:x},2")).map(drop)
    }

    pub(super) fn resume(&mut self) -> io::Result<()> {
        self.send("c")
    }

    /// Stops the machine. If it had stopped by itself, the answer says why.
    pub(super) fn interrupt(&mut self) -> io::Result<StopReply> {
        self.0.get_mut().write_all(&[3])?;
        let packet = self.receive()?;
        match packet.get(..3) {
            Some("T05") => Ok(StopReply::Breakpoint),
            Some("T03") => Ok(StopReply::Shutdown),
            _ if packet.starts_with('T') => Ok(StopReply::Interrupted),
            _ => Err(ErrorKind::UnexpectedEof.into()),
        }
    }

    /// `r0` to `r15`.
    pub(super) fn registers(&mut self) -> io::Result<[u32; 16]> {
        words(&unhex(&self.request("g")?)?)
    }

    pub(super) fn read_words<const N: usize>(&mut self, address: u32) -> io::Result<[u32; N]> {
        let mut bytes = vec![0; 4 * N];
        self.read(address, &mut bytes)?;
        words(&bytes)
    }

    pub(super) fn read(&mut self, address: u32, buffer: &mut [u8]) -> io::Result<()> {
        for (start, chunk) in (u64::from(address)..)
            .step_by(READ_CHUNK)
            .zip(buffer.chunks_mut(READ_CHUNK))
        {
            let bytes = unhex(&self.request(&format!("m{start:x},{:x}", chunk.len()))?)?;
            chunk.copy_from_slice(bytes.get(..chunk.len()).ok_or(ErrorKind::UnexpectedEof)?);
        }
        Ok(())
    }

    fn request(&mut self, command: &str) -> io::Result<String> {
        self.send(command)?;
        let reply = self.receive()?;
        if reply.is_empty() || reply.starts_with('E') {
            return Err(io::Error::other(format!(
                "its debug stub refused `{command}`"
            )));
        }
        Ok(reply)
    }

    fn send(&mut self, command: &str) -> io::Result<()> {
        let checksum = command.bytes().fold(0, u8::wrapping_add);
        self.0
            .get_mut()
            .write_all(format!("${command}#{checksum:02x}").as_bytes())
    }

    fn receive(&mut self) -> io::Result<String> {
        let mut packet = Vec::new();
        self.0.skip_until(b'$')?;
        self.0.read_until(b'#', &mut packet)?;
        packet.pop();
        io::Read::read_exact(&mut self.0, &mut [0; 2])?;
        self.0.get_mut().write_all(b"+")?;
        Ok(String::from_utf8_lossy(&packet).into_owned())
    }
}

fn unhex(text: &str) -> io::Result<Vec<u8>> {
    let byte = |at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
    (0..text.len())
        .step_by(2)
        .map(byte)
        .collect::<Option<_>>()
        .ok_or(ErrorKind::InvalidData.into())
}

fn words<const N: usize>(bytes: &[u8]) -> io::Result<[u32; N]> {
    let words = bytes
        .as_chunks()
        .0
        .first_chunk::<N>()
        .ok_or(ErrorKind::UnexpectedEof)?;
    Ok(words.map(u32::from_le_bytes))
}
