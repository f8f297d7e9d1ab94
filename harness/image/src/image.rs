//! A built image, stamped with its id.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{Architecture, LittleEndian, Object, ObjectSection, ObjectSymbol};
use tickbench_wire::{BUILD_ID_SYMBOL, BuildId};

use crate::error::At;
use crate::toolchain::Toolchain;
use crate::{ImageError, Platform, cache};

pub(crate) type Elf<'a> = ElfFile32<'a, LittleEndian>;

/// Firmware that has the agent in it: an ELF for a Cortex-M, or a program for this computer.
#[derive(Clone)]
pub struct Image {
    path: PathBuf,
    bytes: Vec<u8>,
    hash: [u8; 32],
    build_id: BuildId,
    compiler: String,
}

impl Image {
    /// Reads an ELF that the user built. The file is left as it is.
    pub fn open(path: &Path) -> Result<Self, ImageError> {
        let refuse = |cause: String| ImageError::NotAnImage {
            path: path.to_owned(),
            cause,
        };
        let mut bytes = fs::read(path).map_err(|error| refuse(error.to_string()))?;
        let elf = Elf::parse(&bytes)
            .ok()
            .filter(|elf| elf.architecture() == Architecture::Arm);
        let elf = elf.ok_or_else(|| {
            refuse("this is not a whole ELF file for a Cortex-M; give the file that cargo builds for a `thumb…` target".into())
        })?;
        let place = build_id_place(&elf).ok_or_else(|| {
            refuse("the Tickbench agent is not in this firmware, or its symbols were stripped; call `tickbench_agent::Agent::serve` and build with `strip = false`".into())
        })?;
        let loaded = loaded_segments(&elf)
            .flat_map(|(address, data)| [address.to_le_bytes().to_vec(), data.to_vec()]);
        let hash = cache::hash(loaded);
        let compiler = compiler(&elf).unwrap_or_else(|| "unknown".into());
        let build_id = BuildId(*hash.first_chunk().expect("a hash is longer than an id"));
        bytes[place].copy_from_slice(&build_id.0);
        Ok(Self {
            path: path.to_owned(),
            bytes,
            hash,
            build_id,
            compiler,
        })
    }

    pub(crate) fn built(
        path: &Path,
        platform: &Platform,
        toolchain: &Toolchain,
    ) -> Result<Self, ImageError> {
        let compiler = toolchain.version().to_owned();
        if platform.board().is_some() {
            return Self::open(path).map(|image| Self { compiler, ..image });
        }
        // A program is started by its path, so it cannot be stale and needs no stamp.
        let bytes = fs::read(path).at(path)?;
        Ok(Self {
            path: path.to_owned(),
            hash: cache::hash([&bytes]),
            bytes,
            build_id: BuildId::default(),
            compiler,
        })
    }

    /// The file, which has no stamp: run it on the host, or give it to a debugger.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The ELF to flash, with its id stamped in.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The id that the agent must answer the handshake with.
    pub fn build_id(&self) -> BuildId {
        self.build_id
    }

    /// The SHA-256 of what is flashed, in hexadecimal.
    pub fn hash(&self) -> String {
        hex::encode(self.hash)
    }

    /// The compiler that built it.
    pub fn compiler(&self) -> &str {
        &self.compiler
    }

    /// The address of a symbol.
    pub fn symbol(&self, name: &str) -> Option<u32> {
        Some(self.elf()?.symbol_by_name(name)?.address() as u32)
    }

    /// The addresses that flashing writes to. None for a host image.
    pub fn flashed_ranges(&self) -> Vec<Range<u32>> {
        let range = |(start, data): (u32, &[u8])| start..start.saturating_add(data.len() as u32);
        self.elf()
            .map_or_else(Vec::new, |elf| loaded_segments(&elf).map(range).collect())
    }

    pub(crate) fn elf(&self) -> Option<Elf<'_>> {
        Elf::parse(&self.bytes).ok()
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({}, {})", self.path.display(), self.build_id)
    }
}

fn loaded_segments<'a>(elf: &Elf<'a>) -> impl Iterator<Item = (u32, &'a [u8])> {
    let headers = elf.elf_program_headers().iter();
    headers
        .filter(|header| header.p_type(LittleEndian) == PT_LOAD)
        .filter_map(|header| {
            Some((
                header.p_paddr(LittleEndian),
                header.data(LittleEndian, elf.data()).ok()?,
            ))
        })
        .filter(|(_, data)| !data.is_empty())
}

/// Where in the file the id lies.
fn build_id_place(elf: &Elf<'_>) -> Option<Range<usize>> {
    let symbol = elf.symbol_by_name(BUILD_ID_SYMBOL)?;
    let section = elf.section_by_index(symbol.section_index()?).ok()?;
    let start = section.file_range()?.0 + symbol.address().checked_sub(section.address())?;
    let place = start as usize..start as usize + size_of::<BuildId>();
    elf.data().get(place.clone()).map(|_| place)
}

fn compiler(elf: &Elf<'_>) -> Option<String> {
    let comments = String::from_utf8_lossy(elf.section_by_name(".comment")?.data().ok()?);
    let version = comments
        .split('\0')
        .find_map(|comment| comment.strip_prefix("rustc version "))?;
    Some(format!("rustc {version}"))
}
