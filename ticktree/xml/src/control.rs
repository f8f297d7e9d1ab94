//! Control nodes that BehaviorTree.CPP does not define, and those of them that we ship.

use ticktree_core::nav2::{Nav2, PipelineSequence, RateController, RecoveryNode, RoundRobin};
use ticktree_core::node_table::NodeKind;
use ticktree_core::{Millis, NodeId};

use crate::text::SpannedText;
use crate::{Diagnostic, Port, Result, setting};

/// One use of a control node or decorator that is not built in.
#[derive(Clone, Debug)]
pub struct CustomControl {
    /// Its name in the file.
    pub name: String,
    /// Where it is in the tree.
    pub node: NodeId,
    /// Its attributes.
    pub ports: Vec<Port>,
    /// Whether we have it.
    pub supply: ControlOrigin,
}

/// Whether we have a [`CustomControl`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ControlOrigin {
    /// It is in `ticktree::nav2`.
    Shipped(Nav2Control),
    /// The firmware must supply it.
    Missing,
}

/// A node of `ticktree::nav2` with the settings that the file gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nav2Control {
    value: Nav2,
    pub(crate) kind: &'static NodeKind,
    arguments: String,
}

impl Nav2Control {
    /// Its size and alignment, which are the same on a host and on a chip.
    pub(crate) fn layout(&self) -> std::alloc::Layout {
        use std::alloc::Layout;
        match &self.value {
            Nav2::PipelineSequence(node) => Layout::for_value(node),
            Nav2::RecoveryNode(node) => Layout::for_value(node),
            Nav2::RoundRobin(node) => Layout::for_value(node),
            Nav2::RateController(node) => Layout::for_value(node),
        }
    }

    /// The node, for a table.
    pub fn value(&self) -> Nav2 {
        self.value
    }

    /// Its type, as Rust.
    pub(crate) fn rust_type(&self) -> String {
        format!("::ticktree::nav2::{}", self.kind.name)
    }

    /// A `const` expression of that type, as Rust.
    pub fn rust_value(&self) -> String {
        format!("{}::new({})", self.rust_type(), self.arguments)
    }

    /// Reads a node of [`NodeForm::Nav2`](ticktree_core::node_table::NodeForm::Nav2). None has more than one setting.
    pub(crate) fn read(kind: &'static NodeKind, setting: &SpannedText) -> Result<Self> {
        let (value, arguments) = match kind.name {
            "RecoveryNode" => {
                let retries = setting::whole(setting, 0, u32::MAX)?;
                (
                    Nav2::RecoveryNode(RecoveryNode::new(retries)),
                    retries.to_string(),
                )
            }
            "RoundRobin" => {
                let wraps = setting::boolean(setting)?;
                (Nav2::RoundRobin(RoundRobin::new(wraps)), wraps.to_string())
            }
            "RateController" => {
                let period = period(setting)?;
                let arguments = format!("::ticktree::Millis({})", period.0);
                (Nav2::RateController(RateController::new(period)), arguments)
            }
            _ => (
                Nav2::PipelineSequence(PipelineSequence::new()),
                String::new(),
            ),
        };
        Ok(Self {
            value,
            kind,
            arguments,
        })
    }
}

/// The longest time that the engine measures.
pub(crate) const LONGEST_PERIOD: Millis = Millis(i32::MAX as u32);

/// Rounds up, so that the rate is never passed. Files say "once" with a tiny rate.
fn period(hz: &SpannedText) -> Result<Millis> {
    let period = (1000.0 / setting::real(hz)?).ceil();
    if !(1.0..f64::INFINITY).contains(&period) {
        return Err(Diagnostic::error(&hz.span, "a rate must be above zero"));
    }
    Ok(Millis(period as u32).min(LONGEST_PERIOD))
}
