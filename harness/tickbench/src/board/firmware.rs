//! What a board is to run.

use std::rc::Rc;

use tickbench_image::Image;
use tickbench_wire::{BuildId, Selected};

/// An image, or the agent that is built into this program. Clones are cheap.
#[derive(Clone)]
pub struct BoardFirmware(Option<Rc<Image>>);

impl BoardFirmware {
    /// For `host`: it runs tables and needs no build, but its times are not those of shipped code.
    pub const IN_PROCESS: Self = Self(None);

    /// The image, unless the agent runs in this process.
    pub fn image(&self) -> Option<&Image> {
        self.0.as_deref()
    }

    /// The flash that a subject's code takes, on a chip.
    pub fn code_bytes(&self, selected: &Selected) -> Option<tickbench_image::CodeBytes> {
        self.image()?.code_bytes(selected)
    }

    pub(super) fn build_id(&self) -> BuildId {
        self.image().map(Image::build_id).unwrap_or_default()
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        self.image().map(Image::path) == other.image().map(Image::path)
    }
}

impl From<Image> for BoardFirmware {
    fn from(image: Image) -> Self {
        Self(Some(Rc::new(image)))
    }
}
