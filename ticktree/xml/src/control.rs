//! Control nodes that BehaviorTree.CPP does not define, and those of them that we ship.

use ticktree_core::nav2::{Nav2, PipelineSequence, RateController, RecoveryNode, RoundRobin};
use ticktree_core::{Arity, Millis, NodeId};

use crate::builtin::{self, Spec};
use crate::text::Text;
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
    pub supply: Supply,
}

/// Whether we have a [`CustomControl`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Supply {
    /// It is in `ticktree::nav2`.
    Shipped(Shipped),
    /// The firmware must supply it.
    Missing,
}

/// A node of `ticktree::nav2` with the settings that the file gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shipped {
    value: Nav2,
    kind: &'static str,
    arguments: String,
    arity: Arity,
}

impl Shipped {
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
    pub fn rust_type(&self) -> String {
        format!("::ticktree::nav2::{}", self.kind)
    }

    /// A `const` expression of that type, as Rust.
    pub fn rust_value(&self) -> String {
        format!("{}::new({})", self.rust_type(), self.arguments)
    }

    /// How many children it takes.
    pub fn arity(&self) -> Arity {
        self.arity
    }
}

/// A node that we ship. None has more than one setting.
pub(crate) struct ShippedKind {
    pub name: &'static str,
    pub attributes: &'static [Spec],
    pub arity: Arity,
    /// Gives the node, and the arguments of its `new` as Rust.
    read: fn(&Text) -> Result<(Nav2, String)>,
}

impl ShippedKind {
    pub fn read(&self, setting: &Text) -> Result<Shipped> {
        let (value, arguments) = (self.read)(setting)?;
        Ok(Shipped {
            value,
            kind: self.name,
            arguments,
            arity: self.arity,
        })
    }
}

const ANY: Arity = Arity {
    min: 1,
    max: u16::MAX,
};

static SHIPPED: [ShippedKind; 4] = [
    ShippedKind {
        name: "PipelineSequence",
        attributes: &[],
        arity: ANY,
        read: |_| {
            Ok((
                Nav2::PipelineSequence(PipelineSequence::new()),
                String::new(),
            ))
        },
    },
    ShippedKind {
        name: "RecoveryNode",
        attributes: &[Spec::default("number_of_retries", "1")],
        arity: Arity { min: 2, max: 2 },
        read: |retries| {
            let retries = setting::whole(retries, 0, u32::MAX)?;
            Ok((
                Nav2::RecoveryNode(RecoveryNode::new(retries)),
                retries.to_string(),
            ))
        },
    },
    ShippedKind {
        name: "RoundRobin",
        attributes: &[Spec::default("wrap_around", "false")],
        arity: ANY,
        read: |wraps| {
            let wraps = setting::boolean(wraps)?;
            Ok((Nav2::RoundRobin(RoundRobin::new(wraps)), wraps.to_string()))
        },
    },
    ShippedKind {
        name: "RateController",
        attributes: &[Spec::default("hz", "10.0")],
        arity: Arity { min: 1, max: 1 },
        read: |hz| {
            let period = period(hz)?;
            let arguments = format!("::ticktree::Millis({})", period.0);
            Ok((Nav2::RateController(RateController::new(period)), arguments))
        },
    },
];

/// Rounds up, so that the rate is never passed.
fn period(hz: &Text) -> Result<Millis> {
    let period = (1000.0 / setting::real(hz)?).ceil();
    if !(1.0..=f64::from(i32::MAX)).contains(&period) {
        let message = "a rate must be above zero, and at least once in 24 days";
        return Err(Diagnostic::error(&hz.place, message));
    }
    Ok(Millis(period as u32))
}

pub(crate) fn find_shipped(name: &str) -> Option<&'static ShippedKind> {
    SHIPPED.iter().find(|kind| kind.name == name)
}

/// The names of the nodes that are built in or shipped.
pub(crate) fn names_of_ours<'a>() -> impl Iterator<Item = &'a str> {
    let builtins = builtin::ALL.iter().map(|builtin| builtin.name);
    builtins.chain(SHIPPED.iter().map(|kind| kind.name))
}

/// The attributes of a node that is built in or shipped.
pub(crate) fn attributes_of_ours(name: &str) -> Option<Vec<&'static str>> {
    let builtin = builtin::find(name).map(|builtin| builtin.attributes);
    let specs = builtin.or_else(|| Some(find_shipped(name)?.attributes))?;
    Some(specs.iter().map(|spec| spec.name).collect())
}
