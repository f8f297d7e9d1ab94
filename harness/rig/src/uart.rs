//! UARTs reduced to register steps and two flags, so that one polled driver serves every board.

use serde::Deserialize;

use crate::{Error, Result, SetupStep};

/// A board's UART.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Uart {
    /// Its register layout.
    pub kind: UartKind,
    /// The address of its first register.
    pub base: u32,
    /// Where to connect, in words.
    pub pins: String,
    /// Gives it a clock and pins.
    #[serde(default)]
    setup: Vec<SetupStep>,
}

/// The register layouts that are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UartKind {
    /// Arm's PL011, as in the RP2040 and RP2350.
    Pl011,
    /// Arm's CMSDK UART.
    Cmsdk,
    /// The UART without DMA of the nRF51 and nRF52.
    Nrf,
    /// The USART of the STM32F1 and F4, with `SR` and `DR`.
    Stm32V1,
    /// The USART of later STM32s, with `ISR`, `RDR` and `TDR`.
    Stm32V2,
}

/// A condition that holds while `register & mask == value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterFlag {
    /// The register.
    pub address: u32,
    /// The bits that matter.
    pub mask: u32,
    /// What they read when the condition holds.
    pub value: u32,
    /// Whether the driver must write 0 to the register before it touches the data.
    pub clear: bool,
}

/// All that a polled driver needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UartRegisters {
    /// A byte is waiting.
    pub received: RegisterFlag,
    /// The register to read it from.
    pub receive_data: u32,
    /// There is room for a byte.
    pub ready: RegisterFlag,
    /// The register to write it to.
    pub transmit_data: u32,
}

impl Uart {
    /// The steps that bring it up as 8N1 at `baud`, on a board whose clock is `clock_hz`.
    pub fn setup(&self, clock_hz: u32, baud: u32) -> Result<Vec<SetupStep>> {
        let writes = self
            .kind
            .start(clock_hz, baud)
            .ok_or(Error::Baud { baud, clock_hz })?;
        let writes = writes.into_iter().map(|(offset, value)| SetupStep::Write {
            address: self.base + offset,
            value,
        });
        Ok(self.setup.iter().copied().chain(writes).collect())
    }

    /// Where its flags and data are.
    pub fn registers(&self) -> UartRegisters {
        let clear = self.kind == UartKind::Nrf;
        let flag = |offset, mask, value| RegisterFlag {
            address: self.base + offset,
            mask,
            value,
            clear,
        };
        let set = |offset, mask| flag(offset, mask, mask);
        let (received, receive_data, ready, transmit_data) = match self.kind {
            UartKind::Pl011 => (flag(0x18, 0x10, 0), 0, flag(0x18, 0x20, 0), 0),
            UartKind::Cmsdk => (set(0x4, 0x2), 0, flag(0x4, 0x1, 0), 0),
            UartKind::Nrf => (set(0x108, 1), 0x518, set(0x11c, 1), 0x51c),
            UartKind::Stm32V1 => (set(0, 0x20), 0x4, set(0, 0x80), 0x4),
            UartKind::Stm32V2 => (set(0x1c, 0x20), 0x24, set(0x1c, 0x80), 0x28),
        };
        UartRegisters {
            received,
            receive_data: self.base + receive_data,
            ready,
            transmit_data: self.base + transmit_data,
        }
    }
}

impl UartKind {
    /// Offsets and values to write, or nothing if no divisor comes within 2% of `baud`.
    fn start(self, clock_hz: u32, baud: u32) -> Option<Vec<(u32, u32)>> {
        let (clock, baud) = (u64::from(clock_hz), u64::from(baud));
        let divide = |rate: u64, valid: std::ops::RangeInclusive<u64>| {
            let divisor = (rate + baud / 2)
                .checked_div(baud)
                .filter(|divisor| valid.contains(divisor))?;
            ((rate / divisor).abs_diff(baud) * 50 <= baud).then_some(divisor as u32)
        };
        Some(match self {
            Self::Pl011 => {
                // The divisor has six bits of fraction, and the write to LCR_H latches it.
                let divisor = divide(4 * clock, 64..=0x3f_ffc0)?;
                vec![
                    (0x24, divisor >> 6),
                    (0x28, divisor & 0x3f),
                    (0x2c, 0x70),
                    (0x30, 0x301),
                ]
            }
            Self::Cmsdk => vec![(0x10, divide(clock, 16..=0xf_ffff)?), (0x8, 0x3)],
            Self::Nrf => {
                // BAUDRATE is a fraction of 16 MHz of which the top 20 bits count.
                let rate = (1200..=1_000_000)
                    .contains(&baud)
                    .then_some((baud << 32) / 16_000_000)?;
                let rate = (rate as u32 + 0x800) & !0xfff;
                // TXDRDY means "sent", not "empty": a first zero, which frames ignore, raises it.
                vec![(0x500, 4), (0x524, rate), (0x0, 1), (0x8, 1), (0x51c, 0)]
            }
            Self::Stm32V1 => vec![(0x8, divide(clock, 16..=0xffff)?), (0xc, 0x200c)],
            // Without OVRDIS, one overrun would stop reception for good.
            Self::Stm32V2 => vec![
                (0xc, divide(clock, 16..=0xffff)?),
                (0x8, 0x1000),
                (0x0, 0xd),
            ],
        })
    }
}
