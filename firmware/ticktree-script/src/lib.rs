//! The blackboard and script interpreter of Ticktree.
#![no_std]
