//! The sixth stage: the engine's own checks, told in the user's terms.

use ticktree::{Arity, Node};

use crate::diagnostic::quoted;
use crate::{Definition, Diagnostic, Result, Supply, TreeNode};

pub(crate) fn validate(definition: &Definition) -> Result<()> {
    for node in definition.nodes() {
        let arity = match node.node {
            Node::Custom(id)
                if let Supply::Shipped(shipped) = &definition.controls[id.index()].supply =>
            {
                shipped.arity()
            }
            kind => kind.arity(),
        };
        if !(arity.min.into()..=arity.max.into()).contains(&node.children.len()) {
            return Err(wrong_child_count(node, arity));
        }
    }
    Ok(())
}

fn wrong_child_count(node: &TreeNode, arity: Arity) -> Diagnostic {
    let takes = match (arity.min, arity.max) {
        (0, 0) => "no child".to_owned(),
        (1, 1) => "exactly one child".to_owned(),
        (1, u16::MAX) => "at least one child".to_owned(),
        (min, u16::MAX) => format!("at least {min} children"),
        (min, max) if min == max => format!("exactly {min} children"),
        (min, max) => format!("{min} or {max} children"),
    };
    let (name, count) = (&node.type_name, node.children.len());
    let help = match arity.max {
        0 => format!("end its tag with `/>`, and put it in a `<Sequence>` with the others"),
        _ if count < arity.min.into() => {
            format!("put its children between `<{name}>` and `</{name}>`")
        }
        _ => "put the nodes that belong together in a `<Sequence>`".to_owned(),
    };
    Diagnostic::error(
        &node.place,
        format!("{} takes {takes}, but has {count}", quoted(name)),
    )
    .help(help)
}
