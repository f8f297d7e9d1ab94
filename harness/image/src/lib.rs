//! Builds and inspects the firmware images of Tickbench.
//!
//! [`build`] turns a [`Recipe`] into an [`Image`], [`build_project`] builds a user's project, and
//! [`Image::open`] takes a file that the user built. All that is kept between runs lies in
//! [`cache_dir`], which can be deleted at any time between them.

mod board;
mod build;
mod cache;
mod cargo;
mod code_size;
mod error;
mod files;
mod freshness;
mod image;
mod locate;
mod owned;
mod process;
mod recipe;
pub mod sources;
pub mod toolchain;

pub use build::{build, build_padded_project, build_project};
pub use cache::cache_dir;
pub use code_size::CodeBytes;
pub use error::ImageError;
pub use image::Image;
pub use locate::{Location, Stop};
pub use owned::{OwnedFiles, Owner, WriteError};
pub use process::stop_when;
pub use recipe::{OptLevel, Platform, Recipe};
pub use sources::PROJECT_CRATES;

/// Told what a long step is doing, a line at a time.
pub type BuildProgress<'a> = &'a mut dyn FnMut(&str);
