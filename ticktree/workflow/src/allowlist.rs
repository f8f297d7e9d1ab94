//! The workflows that firmware offers. The list is fixed when the firmware is built.

use ticktree::Tree;

use crate::Percent;

/// A set of a workflow's "stopped?" hooks, one bit for each.
pub(crate) type HookMask = u32;

/// What is known of one workflow beside its tree.
#[derive(Debug)]
pub struct Workflow<C: 'static> {
    /// The name by which a request asks for it.
    pub name: &'static str,
    /// The name of each node.
    pub node_names: &'static [&'static str],
    /// For each node, the bit of its action's hook, or zero.
    #[doc(hidden)]
    pub hook_masks: &'static [HookMask],
    /// The "stopped?" hooks.
    #[doc(hidden)]
    pub hooks: &'static [fn(&mut C) -> bool],
    /// How far the goal has come, if the context knows.
    pub progress: Option<fn(&C) -> Percent>,
}

/// Every workflow that can be started, each with its tree. [`allowlist!`](crate::allowlist!) implements it.
pub trait Allowlist {
    /// What the trees' leaves work on.
    type Context: 'static;

    /// The workflows.
    const WORKFLOWS: &'static [Workflow<Self::Context>];

    /// The tree of the workflow at this position.
    fn tree(&mut self, workflow: usize) -> Option<&mut dyn Tree<Self::Context>>;
}

/// Declares the workflows that can be started, from trees that were generated from XML.
///
/// `docs/workflows.md` has an example.
///
/// `stopped` gives up to 32 actions a hook, `fn(&mut Context) -> bool`, which is true when nothing
/// that the action started is still going on. An action with no hook stops with its halt. Naming
/// an action that the tree lacks does not compile. `progress` is optional.
#[macro_export]
macro_rules! allowlist {
    (
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident for $context:ty {
            $($workflow:ident: $tree:ty {
                stopped: [$($action:literal => $hook:expr),* $(,)?]
                $(, progress: $progress:expr)? $(,)?
            }),+ $(,)?
        }
    ) => {
        $(#[$meta])*
        $visibility struct $name {
            $($workflow: $tree),+
        }

        impl $name {
            /// Every workflow, with its tree idle.
            #[allow(clippy::new_without_default)]
            pub const fn new() -> Self {
                Self { $($workflow: <$tree>::new()),+ }
            }
        }

        impl $crate::Allowlist for $name {
            type Context = $context;

            const WORKFLOWS: &'static [$crate::Workflow<$context>] = &[$($crate::Workflow {
                name: stringify!($workflow),
                node_names: &<$tree>::NODE_NAMES,
                hook_masks: &$crate::hook_masks::<{ <$tree>::NODE_ACTIONS.len() }>(
                    <$tree>::NODE_ACTIONS,
                    &[$(($action, concat!(
                        "`", stringify!($workflow), "` has no action `", $action, "`"
                    ))),*],
                ),
                hooks: &[$($hook),*],
                progress: $crate::allowlist!(@optional $($progress)?),
            }),+];

            fn tree(&mut self, workflow: usize) -> Option<&mut dyn $crate::Tree<$context>> {
                [$(&mut self.$workflow as &mut dyn $crate::Tree<$context>),+]
                    .into_iter()
                    .nth(workflow)
            }
        }
    };
    (@optional) => { None };
    (@optional $value:expr) => { Some($value) };
}

/// Finds each node's hook while the firmware is built. A hook is an action's name, and the message
/// for when there is no such action.
pub const fn hook_masks<const NODES: usize>(
    actions: &[Option<&str>],
    hooks: &[(&str, &str)],
) -> [HookMask; NODES] {
    assert!(
        hooks.len() <= HookMask::BITS as usize,
        "a workflow has at most 32 hooks"
    );
    let mut masks = [0; NODES];
    let mut hook = 0;
    while hook < hooks.len() {
        let (name, if_missing) = hooks[hook];
        let (mut node, mut is_found) = (0, false);
        while node < NODES {
            if matches!(actions[node], Some(action) if is_same(action.as_bytes(), name.as_bytes()))
            {
                masks[node] |= 1 << hook;
                is_found = true;
            }
            node += 1;
        }
        assert!(is_found, "{}", if_missing);
        hook += 1;
    }
    masks
}

/// `==` on slices is not yet `const`.
const fn is_same(a: &[u8], b: &[u8]) -> bool {
    let mut at = 0;
    while at < a.len() && at < b.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len() && at == b.len()
}
