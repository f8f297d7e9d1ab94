//! The chip with no probe: load a program straight into memory, and call its functions.

use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};

use super::bus::{FLASH, RAM};
use super::{Activity, Chip, ChipState, LR, PC, SP, rom};

/// Cycles after which a call is taken to hang.
const CALL_LIMIT: u64 = 100_000_000;

/// Why a program could not be loaded or called.
#[derive(Debug, thiserror::Error)]
pub enum ChipError {
    /// The bytes are not a 32-bit little-endian ELF file.
    #[error("not a Cortex-M ELF file: {0}")]
    Elf(#[from] object::Error),
    /// The range is neither in flash nor in RAM.
    #[error("{bytes} bytes at {address:#010x} are outside the RP2040's flash and RAM")]
    Unmapped {
        /// The first address.
        address: u32,
        /// The length.
        bytes: usize,
    },
    /// The function faulted, fell asleep for good or ran for 100 million cycles.
    #[error("the call did not return: the core is {state:?} at {pc:#010x}")]
    NoReturn {
        /// What the core was doing.
        state: ChipState,
        /// Where.
        pc: u32,
    },
}

/// What one call did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountedCall {
    /// `r0` after the return.
    pub result: u32,
    /// From the function's first instruction through its return.
    pub cycles: u64,
    /// How far the stack pointer went down, whether or not that memory was written.
    pub stack_bytes: u32,
}

impl Chip {
    /// Puts an ELF in memory, with its statics initialised, and points the core at its entry. The
    /// boot ROM is skipped, so it needs no boot2.
    pub fn load_elf(&mut self, elf: &[u8]) -> Result<(), ChipError> {
        let file = ElfFile32::<LittleEndian>::parse(elf)?;
        let endian = LittleEndian;
        for segment in file
            .elf_program_headers()
            .iter()
            .filter(|segment| segment.p_type(endian) == PT_LOAD)
        {
            let data = segment.data(endian, elf).unwrap_or_default();
            self.memory(segment.p_vaddr(endian), segment.p_memsz(endian) as usize)?
                .fill(0);
            self.write(segment.p_vaddr(endian), data)?;
            self.write(segment.p_paddr(endian), data)?;
        }
        let symbols = file
            .symbols()
            .filter_map(|symbol| Some((symbol.name().ok()?.to_owned(), symbol.address() as u32)));
        self.symbols = symbols.collect();
        self.reset_chip();
        match file.section_by_name(".vector_table") {
            Some(table) => self.jump_through(table.address() as u32),
            None => self.set_register(PC, file.entry() as u32),
        }
        Ok(())
    }

    /// The address of a symbol of the loaded ELF. A function's has its Thumb bit set.
    pub fn symbol(&self, name: &str) -> Option<u32> {
        self.symbols.get(name).copied()
    }

    /// Reads flash or RAM.
    pub fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), ChipError> {
        buffer.copy_from_slice(self.memory(address, buffer.len())?);
        Ok(())
    }

    /// Reads a word of flash or RAM.
    pub fn read_word(&mut self, address: u32) -> Result<u32, ChipError> {
        let mut word = [0; 4];
        self.read(address, &mut word)?;
        Ok(u32::from_le_bytes(word))
    }

    /// Overwrites flash or RAM.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), ChipError> {
        self.memory(address, bytes.len())?.copy_from_slice(bytes);
        if address < RAM {
            self.core.invalidate_decode_cache_all();
        }
        Ok(())
    }

    /// `r0` to `r15`.
    pub fn register(&self, index: usize) -> u32 {
        self.core.regs.r[index]
    }

    /// Sets one of `r0` to `r15`.
    pub fn set_register(&mut self, index: usize, value: u32) {
        self.core.regs.r[index] = if index == PC { value & !1 } else { value };
    }

    /// The instruction that comes next.
    pub fn pc(&self) -> u32 {
        self.register(PC)
    }

    /// Sets up a call with at most four arguments, to [`step`](Self::step) through until it
    /// [`has_returned`](Self::has_returned).
    pub fn start_call(&mut self, function: u32, arguments: &[u32]) {
        self.core.regs.r[..4][..arguments.len()].copy_from_slice(arguments);
        self.set_register(LR, rom::RETURN | 1);
        self.set_register(PC, function);
        self.activity = Activity::Executing;
    }

    /// Whether the function of [`start_call`](Self::start_call) has returned.
    pub fn has_returned(&self) -> bool {
        self.pc() == rom::RETURN
    }

    /// Calls a function with at most four arguments, on the present stack.
    pub fn call(&mut self, function: u32, arguments: &[u32]) -> Result<CountedCall, ChipError> {
        self.start_call(function, arguments);
        let (start, top) = (self.cycles(), self.register(SP));
        let mut lowest = top;
        while !self.has_returned() {
            let (state, spent) = (self.state(), self.cycles() - start);
            match state {
                ChipState::Running if spent < CALL_LIMIT => _ = self.step(),
                ChipState::Sleeping if spent < CALL_LIMIT => {
                    self.run((self.bus.next_alarm() - self.cycles()).min(CALL_LIMIT))
                }
                _ => {
                    return Err(ChipError::NoReturn {
                        state,
                        pc: self.pc(),
                    });
                }
            }
            lowest = lowest.min(self.register(SP));
        }
        Ok(CountedCall {
            result: self.register(0),
            cycles: self.cycles() - start,
            stack_bytes: top - lowest,
        })
    }

    fn memory(&mut self, address: u32, bytes: usize) -> Result<&mut [u8], ChipError> {
        let (memory, start): (&mut [u8], _) = match address {
            RAM.. => (&mut *self.bus.ram, address - RAM),
            _ => (&mut *self.bus.flash, address.wrapping_sub(FLASH)),
        };
        let start = start as usize;
        memory
            .get_mut(start..start + bytes)
            .ok_or(ChipError::Unmapped { address, bytes })
    }
}
