//! The part of Tickbench that runs on the chip.
#![no_std]
