//! The messages and frames between Tickbench and a board.
#![no_std]
