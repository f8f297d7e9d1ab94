//! The user's side of a compiled tree, as Rust text.

/// What [`Graph::print`](crate::Graph::print) needs besides the graph.
///
/// Everything but the node names is pasted in as it is, so it must be Rust that the caller made
/// safe. Expressions may use `context`, a `&mut` to the context, and `self`, a `&mut` to the tree.
#[derive(Clone, Debug, Default)]
pub struct GlueCode {
    /// The struct's attributes and visibility, such as `#[derive(Clone)] pub`.
    pub header: String,
    /// The struct's name.
    pub name: String,
    /// The struct's generic parameters with their bounds, such as `C: Leaves`, or nothing.
    pub generics: String,
    /// The same without bounds, such as `C`.
    pub generic_arguments: String,
    /// Generic parameters that the context needs and the struct does not have.
    pub context_generics: String,
    /// The context's type.
    pub context: String,
    /// Further fields of the struct, such as the blackboard and the control nodes.
    pub fields: Vec<StructField>,
    /// Whether some field's first value cannot be made in a `const fn`.
    pub runtime_new: bool,
    /// By `LeafId`.
    pub leaves: Vec<LeafCode>,
    /// By `ScriptId`: an `Option<i32>`, which is `None` after a fault.
    pub scripts: Vec<String>,
    /// By `ControlId`.
    pub controls: Vec<ControlCode>,
    /// Statements that return the fields to their built state. Control nodes are reset already.
    pub reset: String,
    /// By `NodeId`, as plain text, for the `NODE_NAMES` constant. With none, it is left out.
    pub node_names: Vec<String>,
    /// What [`Description::to_rust`](crate::Description::to_rust) gave, if the tree describes itself.
    pub description: Option<String>,
    /// Further methods of its `impl Tree`.
    pub tree_methods: String,
    /// The place that holds the entries, such as `self.entries`, if there are any.
    pub blackboard: Option<String>,
}

/// A field of the tree's struct. Its name must not be `state`.
#[derive(Clone, Debug, Default)]
pub struct StructField {
    /// Attributes and visibility, such as `#[doc = "Entries."] pub`.
    pub header: String,
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: String,
    /// Its value in a new tree.
    pub initial: String,
}

/// How to call one leaf.
#[derive(Clone, Debug, Default)]
pub struct LeafCode {
    /// An `Answer` for an action, a `bool` for a condition.
    pub call: String,
    /// An expression that halts an action, if it has anything to do then.
    pub halt: Option<String>,
}

/// How to reach one of the user's control nodes.
#[derive(Clone, Debug, Default)]
pub struct ControlCode {
    /// The place that holds the node, such as `self.recovery`.
    pub place: String,
    /// Statements that come before each of its ticks. They may use `control`, a `&mut` to the node.
    pub before: String,
    /// Statements that come after. They may also use its `status`.
    pub after: String,
}

impl GlueCode {
    /// A statement that calls a method of `Control` that takes no argument.
    pub(crate) fn control_call(&self, method: &str, control: usize) -> String {
        let (context, place) = (&self.context, &self.controls[control].place);
        format!("::ticktree::Control::<{context}>::{method}(&mut {place});")
    }

    /// The method `blackboard` of `Tree`, unless the default will do.
    pub(crate) fn blackboard_method(&self) -> String {
        self.blackboard.as_ref().map_or(String::new(), |place| {
            format!(
                "fn blackboard(&mut self) -> ::core::option::Option<&mut dyn ::ticktree::script::Blackboard> \
                 {{ ::core::option::Option::Some(&mut {place}) }}\n"
            )
        })
    }

    /// The method `description` of `Inspect`, unless the default will do.
    pub(crate) fn description_method(&self) -> String {
        self.description.as_ref().map_or(String::new(), |function| {
            format!(
                "fn description(&self) -> ::core::option::Option<::ticktree::DescriptionId> \
                 {{ ::core::option::Option::Some(({function})()) }}\n"
            )
        })
    }
}
