//! Boards, probes and byte links for Tickbench.
