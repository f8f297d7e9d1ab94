//! Writing an image, only when the chip does not hold it yet.

use std::io::Cursor;

use probe_rs::Session;
use probe_rs::flashing::{
    DownloadOptions, ElfLoader, FlashProgress, ProgressEvent, ProgressOperation,
};

use crate::error::causes;
use crate::{Error, FlashProgressFn, Loaded, Result};

pub(super) fn load(
    session: &mut Session,
    elf: &[u8],
    progress: FlashProgressFn<'_>,
) -> Result<Loaded> {
    let mut loader = session.target().flash_loader();
    loader
        .load_image(
            session,
            &mut Cursor::new(elf),
            ElfLoader(Default::default()),
            None,
        )
        .map_err(|error| Error::Image(format!("cannot be flashed: {}", causes(&error))))?;
    // Flash that cannot be read yet, as on a blank RP2040, is flash that needs writing.
    if loader.verify(session, &mut FlashProgress::empty()).is_ok() {
        return Ok(Loaded::AlreadyThere);
    }

    let (mut done, mut total) = (0, 0);
    let mut options = DownloadOptions::new();
    options.verify = true;
    options.progress = FlashProgress::new(|event| match event {
        ProgressEvent::AddProgressBar {
            operation: ProgressOperation::Program,
            total: Some(bytes),
        } => total += bytes,
        ProgressEvent::Progress {
            operation: ProgressOperation::Program,
            size,
            ..
        } => {
            done += size;
            progress(done, total);
        }
        _ => {}
    });
    loader
        .commit(session, options)
        .map_err(|error| Error::Flash {
            cause: causes(&error),
        })?;
    Ok(Loaded::Flashed)
}
