//! The results of a Tickbench run, their gates and their renderers.
