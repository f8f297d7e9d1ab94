//! Builds and inspects the firmware images of Tickbench.
