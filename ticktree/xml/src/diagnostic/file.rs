//! Reads and decodes the user's files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::report::Diagnostic;
use super::span::SourceFile;

/// The most bytes in a file of any kind.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// Reads a file. It stops one byte past [`MAX_FILE_BYTES`], so that the caller can refuse a file
/// that is too large, or a device that never ends.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decodes a file as UTF-8, or in the encoding that its byte-order mark names.
pub fn decode_utf8(path: &Path, bytes: &[u8]) -> Result<Arc<SourceFile>, Diagnostic> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let source = SourceFile::new(path, text.into_owned());
    match source.text().find(char::REPLACEMENT_CHARACTER) {
        Some(at) if is_malformed => {
            Err(Diagnostic::error(&source.span(at..at), "this is not UTF-8")
                .help("save the file as UTF-8"))
        }
        _ => Ok(source),
    }
}
