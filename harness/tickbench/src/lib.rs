//! A hardware-in-the-loop harness and benchmark suite for behavior trees on Cortex-M.
