//! Builds real images, and runs them on the virtual Pico, on QEMU and on the host.

mod boards;
mod building;
mod client;
mod counting;
mod faults;
mod unpacking;
