//! How a table's Nav2 nodes travel: each as its kind and its one setting.

use ticktree::Millis;
use ticktree::nav2::{Nav2, PipelineSequence, RateController, RecoveryNode, RoundRobin};

/// The kind and the setting of a node. Its state is not sent.
pub const fn encode(control: &Nav2) -> (u8, u32) {
    match control {
        Nav2::PipelineSequence(_) => (0, 0),
        Nav2::RecoveryNode(node) => (1, node.number_of_retries),
        Nav2::RoundRobin(node) => (2, node.wrap_around as u32),
        Nav2::RateController(node) => (3, node.period.0),
    }
}

/// A fresh node from what [`encode`] gave, or `None` if no node gives that.
pub const fn decode(kind: u8, setting: u32) -> Option<Nav2> {
    Some(match (kind, setting) {
        (0, 0) => Nav2::PipelineSequence(PipelineSequence::new()),
        (1, _) => Nav2::RecoveryNode(RecoveryNode::new(setting)),
        (2, 0 | 1) => Nav2::RoundRobin(RoundRobin::new(setting == 1)),
        (3, _) => Nav2::RateController(RateController::new(Millis(setting))),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_comes_back_with_its_setting() {
        for code in [(0, 0), (1, 7), (2, 0), (2, 1), (3, 250)] {
            assert_eq!(decode(code.0, code.1).as_ref().map(encode), Some(code));
        }
    }

    #[test]
    fn an_unknown_code_is_refused() {
        assert_eq!([decode(4, 0), decode(2, 2), decode(0, 1)], [None; 3]);
    }
}
