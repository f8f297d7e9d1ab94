//! How the engine's types travel, so that the engine need not know serde.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(remote = "ticktree::Answer")]
pub enum Answer {
    Success,
    Failure,
    Running,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ticktree::Status")]
pub enum Status {
    Idle,
    Success,
    Failure,
    Running,
    Skipped,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ticktree::LeafId")]
pub struct LeafId(pub u16);

#[derive(Serialize, Deserialize)]
#[serde(remote = "ticktree::NodeId")]
pub struct NodeId(pub u16);
