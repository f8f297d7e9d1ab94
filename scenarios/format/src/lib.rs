//! The scenario and project files of Tickbench.
