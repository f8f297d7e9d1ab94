//! Gathers replies into numbered frames.

use core::fmt;

use tickbench_wire::Reply;
use tickbench_wire::frame::{self, MAX_REPLY_PAYLOAD};

use crate::Link;

pub struct Outbox<'a> {
    pub link: &'a mut dyn Link,
    /// Frames sent since the handshake.
    pub sent: u32,
    payload: [u8; MAX_REPLY_PAYLOAD],
    length: usize,
    /// Kept here and not on the stack, which stays shallow between ticks.
    frame: [u8; frame::encoded_len(MAX_REPLY_PAYLOAD)],
}

impl<'a> Outbox<'a> {
    pub fn new(link: &'a mut dyn Link) -> Self {
        Self {
            link,
            sent: 0,
            payload: [0; _],
            length: 0,
            frame: [0; _],
        }
    }

    /// Queues a reply, and sends the queue first if it is full.
    #[inline(never)]
    pub fn send(&mut self, reply: &Reply<&str>) {
        loop {
            if let Ok(message) = postcard::to_slice(reply, &mut self.payload[self.length..]) {
                self.length += message.len();
                return;
            }
            assert!(self.length > 0, "a name or text is too long for a frame");
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        let payload = &self.payload[..core::mem::take(&mut self.length)];
        if !payload.is_empty() {
            let bytes = frame::encode(self.sent as u16, payload, &mut self.frame);
            self.link.write(bytes);
            self.sent += 1;
        }
    }
}

/// Formatted text, cut off at `N` bytes.
pub struct BoundedText<const N: usize> {
    bytes: [u8; N],
    length: usize,
}

impl<const N: usize> BoundedText<N> {
    pub fn new(text: fmt::Arguments<'_>) -> Self {
        let mut line = Self {
            bytes: [0; N],
            length: 0,
        };
        // An error only means that the text was cut off.
        let _ = fmt::write(&mut line, text);
        line
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length]).unwrap_or_default()
    }
}

impl<const N: usize> fmt::Write for BoundedText<N> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(N - self.length);
        self.bytes[self.length..][..fits].copy_from_slice(&text.as_bytes()[..fits]);
        self.length += fits;
        if fits == text.len() {
            Ok(())
        } else {
            Err(fmt::Error)
        }
    }
}
