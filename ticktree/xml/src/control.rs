//! Control nodes that BehaviorTree.CPP does not define: the user's own, and Nav2's.

use ticktree_core::node_table::NodeKind;
use ticktree_core::{Node, NodeId};

use crate::text::SpannedText;
use crate::{Diagnostic, Port, Result, setting};

pub(crate) const HOW_TO_CHOOSE_WRAP: &str = "write `wrap_around=\"true\"` as in Humble to Kilted, or `\"false\"` as in \
    Lyrical; to choose once, set `wrap_around` in the project file, on `Build`, or with `--wrap-around`";

/// One use of a control node or decorator that the firmware must supply.
#[derive(Clone, Debug)]
pub struct CustomControl {
    /// Its name in the file.
    pub name: String,
    /// Where it is in the tree.
    pub node: NodeId,
    /// Its attributes.
    pub ports: Vec<Port>,
}

/// Reads a node of [`NodeForm::Nav2`](ticktree_core::node_table::NodeForm::Nav2) from its settings.
pub(crate) fn nav2_node(kind: &NodeKind, values: &[&SpannedText]) -> Result<Node> {
    Ok(match kind.name {
        "RecoveryNode" => Node::RecoveryNode {
            // Nav2's count is an `int`.
            number_of_retries: setting::whole(values[0], 0, u32::MAX)?
                .try_into()
                .unwrap_or(i32::MAX),
        },
        "RoundRobin" => Node::RoundRobin {
            wrap_around: setting::boolean(values[0])?,
        },
        "RateController" => Node::RateController {
            period_msec: period_msec(values[0])?,
        },
        _ => Node::PipelineSequence,
    })
}

/// Rounds up, so that the rate is never passed. Files say "once" with a tiny rate, which becomes
/// the longest time that the engine measures.
fn period_msec(hz: &SpannedText) -> Result<i32> {
    let period = (1000.0 / setting::real(hz)?).ceil();
    if !(1.0..f64::INFINITY).contains(&period) {
        return Err(Diagnostic::error(&hz.span, "a rate must be above zero"));
    }
    Ok(period as i32)
}
