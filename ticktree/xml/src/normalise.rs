//! Each element becomes an [`ParsedNode`], whichever way it was spelt.

use std::collections::{BTreeSet, HashMap};
use ticktree_core::node_table::{NodeForm, NodeKind};

use crate::attributes::{
    add_defaults, drop_underscored, drop_unknown, fill_in, sorted, warn_of_undeclared_ports,
};
use crate::builtin;
use crate::control::HOW_TO_CHOOSE_WRAP;
use crate::declaration::{ModelCategory, NodeDeclaration};
use crate::diagnostic::{nearest, quoted};
use crate::document::{Document, stray_text};
use crate::element::Element;
use crate::library::{FileScope, TreeInFile};
use crate::limits::too_many_attributes;
use crate::parsed::{AUTOREMAP, NodeRole, ParsedNode, SHARED_BLACKBOARD, TEXTS};
use crate::text::{Attribute, SpannedText, value_of};
use crate::version3::FormatVersion;
use crate::warnings::Warnings;
use crate::{Diagnostic, LeafKind, Options, Result, Span, Substitution, limits, setting, version3};

/// What is known of one of the user's nodes, from all its uses.
#[derive(Default)]
pub(crate) struct UserNode<'a> {
    pub declaration: Option<&'a NodeDeclaration>,
    /// Its kind by the first long spelling, and where that is.
    spelt: Option<(LeafKind, SpannedText)>,
}

impl UserNode<'_> {
    pub fn leaf_kind(&self) -> LeafKind {
        match (self.declaration.map(|found| found.category), &self.spelt) {
            (Some(ModelCategory::Leaf(kind)), _) | (_, &Some((kind, _))) => kind,
            _ => LeafKind::Action,
        }
    }
}

pub(crate) struct Normaliser<'a> {
    pub scope: &'a FileScope<'a>,
    options: &'a Options,
    pub user_nodes: HashMap<String, UserNode<'a>>,
    /// The substitutions that were made, as (theirs, ours).
    pub substituted: BTreeSet<(&'a str, &'a str)>,
    pub warnings: Warnings,
    /// The first misspelt script attribute. It is an error, but one that hides no warning.
    pub slip: Option<Diagnostic>,
    /// The first `RoundRobin` of which neither the file nor the options say whether it wraps.
    pub undecided_wrap: Option<Span>,
    attributes: usize,
}

impl<'a> Normaliser<'a> {
    pub fn new(scope: &'a FileScope<'a>, options: &'a Options) -> Self {
        Self {
            scope,
            options,
            user_nodes: HashMap::new(),
            substituted: BTreeSet::new(),
            warnings: Warnings::default(),
            slip: None,
            undecided_wrap: None,
            attributes: 0,
        }
    }

    /// The top node of a tree.
    pub fn tree(&mut self, found: TreeInFile<'a>) -> Result<ParsedNode> {
        let (element, id) = (&found.tree.element, quoted(&found.tree.id));
        self.warn_of_text(element);
        match version3::top_nodes(element) {
            [top] => self.parsed(top, found),
            [] => Err(
                Diagnostic::error(&element.tag, format!("the tree {id} holds no node"))
                    .help("put one node inside it"),
            ),
            [_, second, ..] => {
                let message = format!("the tree {id} has more than one top node");
                Err(Diagnostic::error(&second.tag, message).help("put them in a `<Sequence>`"))
            }
        }
    }

    fn parsed(&mut self, element: &'a Element, within: TreeInFile<'a>) -> Result<ParsedNode> {
        let parsed = self.resolve(element, within)?;
        // Defaults multiply, so the count in `subtrees` would come too late.
        self.attributes += parsed.attributes.len();
        if self.attributes > limits::ATTRIBUTES {
            return Err(too_many_attributes(&element.tag));
        }
        Ok(parsed)
    }

    fn resolve(&mut self, element: &'a Element, within: TreeInFile<'a>) -> Result<ParsedNode> {
        self.warn_of_text(element);
        let spelt = ModelCategory::of_tag(version3::tag(element.tag()));
        let mut parsed = sorted(element, spelt)?;
        let children = element
            .children
            .iter()
            .map(|child| self.parsed(child, within));
        parsed.children = children.collect::<Result<_>>()?;

        let document = within.document;
        if document.version == FormatVersion::Three {
            version3::drop_dollars(&mut parsed.attributes);
        }
        let declaration = self.scope.declaration(&parsed.type_name, document);
        let category = spelt.or(declaration.map(|found| found.category));
        let builtin = builtin::find(version3::tag(&parsed.type_name));
        if spelt == Some(ModelCategory::SubTree) {
            self.subtree(parsed, element, declaration, document)
        } else if version3::is_check(&parsed) {
            version3::rewrite_check(parsed, |test, kind| self.builtin(test, kind, document))
        } else if let Some(builtin) = builtin
            && !is_users_own(&parsed, builtin, spelt, declaration, document)
            && !self.gives_way(builtin, declaration)
        {
            parsed.type_name = parsed.type_name.respelt(builtin.name);

            version3::rename_attributes(builtin.name, &mut parsed.attributes);
            self.builtin(parsed, builtin, document)
        } else if let Some(substitution) = self.substitution(&parsed.type_name) {
            self.substitute(parsed, substitution)
        } else if self.is_short_subtree(&parsed, category, within) {
            self.subtree(parsed, element, declaration, document)
        } else {
            self.users_node(parsed, spelt, declaration)
        }
    }

    fn drop_underscored(&mut self, parsed: &mut ParsedNode, flags: &[&'static str]) {
        let slip = drop_underscored(parsed, flags, &mut self.warnings);
        self.slip = self.slip.take().or(slip);
    }

    fn warn_of_text(&mut self, element: &Element) {
        if let Some(text) = &element.text {
            self.warnings.push(stray_text(text));
        }
    }

    /// Version 3 lets a tree's ID stand as a tag.
    fn is_short_subtree(
        &mut self,
        parsed: &ParsedNode,
        category: Option<ModelCategory>,
        within: TreeInFile,
    ) -> bool {
        let id = &parsed.type_name;
        if !parsed.children.is_empty() || **id == *within.tree.id {
            return false;
        }
        match category {
            Some(category) => category == ModelCategory::SubTree,
            None if !self.scope.has_tree(id) => false,
            None if within.document.version == FormatVersion::Three => true,
            None => {
                let message = format!("{} is taken as an action, not as the tree", quoted(id));
                let help =
                    r#"a tree is used as `<SubTree ID="…"/>`, an action as `<Action ID="…"/>`"#;
                self.warnings
                    .push(Diagnostic::warning(&id.span, message).help(help));
                false
            }
        }
    }

    fn builtin(
        &mut self,
        mut parsed: ParsedNode,
        kind: &'static NodeKind,
        document: &Document,
    ) -> Result<ParsedNode> {
        parsed.role = NodeRole::Ours(kind);
        if document.version == FormatVersion::Three {
            parsed
                .attributes
                .retain(|attribute| &*attribute.name != "ID");
            version3::unbrace_output_key(&mut parsed.attributes);
        }
        let is_switch = matches!(kind.form, NodeForm::Switch);
        if is_switch && document.version == FormatVersion::Three {
            version3::mark_texts(&mut parsed);
        }
        let is_mark = |found: &mut Attribute| is_switch && &*found.name == TEXTS;
        let mark = parsed.attributes.extract_if(.., is_mark).next();
        self.drop_underscored(&mut parsed, &[]);
        if let Some(unknown) = drop_unknown(&mut parsed, kind).into_iter().next() {
            return Err(unknown);
        }
        fill_in(&mut parsed, kind)?;
        parsed.attributes.extend(mark);
        Ok(parsed)
    }

    /// A node that only we have yields to one that is substituted, or declared without our setting.
    fn gives_way(&self, kind: &NodeKind, declaration: Option<&NodeDeclaration>) -> bool {
        let differs = |declared: &NodeDeclaration| {
            kind.settings
                .iter()
                .any(|it| declared.port(it.name).is_none())
        };
        builtin::is_our_addition(kind.name)
            && (self.substitution(kind.name).is_some() || declaration.is_some_and(differs))
    }

    fn substitution(&self, name: &str) -> Option<&'a Substitution> {
        let mut substitutions = self.options.substitutions.iter();
        substitutions.rfind(|substitution| substitution.theirs() == name)
    }

    fn substitute(
        &mut self,
        mut parsed: ParsedNode,
        substitution: &'a Substitution,
    ) -> Result<ParsedNode> {
        let (theirs, ours) = (parsed.type_name.clone(), substitution.kind.name);
        self.substituted.insert((substitution.theirs(), ours));
        parsed.type_name = theirs.respelt(ours);
        for (name, value) in &substitution.settings {
            parsed
                .attributes
                .retain(|attribute| *attribute.name != **name);
            parsed
                .attributes
                .push(Attribute::implied(&theirs, name, value));
        }
        parsed.name.get_or_insert(theirs);
        self.lenient_settings(&mut parsed, substitution.kind)
            .map_err(|error| {
                let example = substitution
                    .kind
                    .settings
                    .iter()
                    .map(|spec| format!(",{}={}", spec.name, spec.value));
                let (theirs, example) = (substitution.theirs(), example.collect::<String>());
                error.help(format!("give it with `--as {theirs}={ours}{example}`"))
            })?;
        Ok(parsed)
    }

    /// For a node that is the user's, though ours does its work.
    fn lenient_settings(&mut self, parsed: &mut ParsedNode, kind: &'static NodeKind) -> Result<()> {
        parsed.role = NodeRole::Ours(kind);
        self.drop_underscored(parsed, &[]);
        for mut ignored in drop_unknown(parsed, kind) {
            ignored.message += ", so it is ignored";
            self.warnings.push(ignored);
        }
        if kind.name == "RoundRobin" {
            self.decide_wrap(parsed);
        }
        fill_in(parsed, kind)
    }

    fn decide_wrap(&mut self, parsed: &mut ParsedNode) {
        if value_of(&parsed.attributes, "wrap_around").is_some_and(|it| !it.is_empty()) {
            return;
        }
        let node = &parsed.type_name;
        if let Some(wraps) = self.options.wrap_around {
            parsed.attributes = vec![Attribute::implied(node, "wrap_around", &wraps.to_string())];
        } else if self.undecided_wrap.is_none() {
            let message =
                "this `RoundRobin` is taken not to wrap round, as in Nav2's newest release";
            self.warnings
                .push(Diagnostic::warning(&node.span, message).help(HOW_TO_CHOOSE_WRAP));
            self.undecided_wrap = Some(node.span.clone());
        }
    }

    fn subtree(
        &mut self,
        mut parsed: ParsedNode,
        element: &Element,
        declaration: Option<&NodeDeclaration>,
        document: &Document,
    ) -> Result<ParsedNode> {
        parsed.role = NodeRole::SubTree;
        if let Some(child) = element.children.first() {
            return Err(Diagnostic::error(&child.tag, "a `SubTree` takes no child")
                .help("put these nodes in a `<BehaviorTree>` of the same ID"));
        }
        version3::rename_attributes("SubTree", &mut parsed.attributes);
        let flags = [AUTOREMAP, SHARED_BLACKBOARD, TEXTS];
        self.drop_underscored(&mut parsed, &flags);
        if document.version == FormatVersion::Three && element.tag() != "SubTreePlus" {
            version3::brace_remappings(&mut parsed.attributes, &mut self.warnings);
        }
        if parsed.flag(SHARED_BLACKBOARD)? {
            // As in version 3. Groot saves each port as its own name, which loses nothing.
            let is_lost = |port: &&Attribute| {
                !port.value.is_empty() && setting::entry_name(&port.value) != Some(&port.name)
            };
            for port in parsed.subtree_ports().filter(is_lost) {
                let message = format!("this port is ignored, as `{SHARED_BLACKBOARD}` is set");
                self.warnings
                    .push(Diagnostic::warning(&port.name.span, message));
            }
        }
        let inherits = parsed.flag(AUTOREMAP)? || parsed.flag(SHARED_BLACKBOARD)?;
        if let Some(declaration) =
            declaration.filter(|found| found.category == ModelCategory::SubTree)
        {
            warn_of_undeclared_ports(&parsed, declaration, &mut self.warnings);
            if !inherits {
                add_defaults(&mut parsed, declaration);
            }
        }
        if document.version == FormatVersion::Three {
            version3::mark_texts(&mut parsed);
        }
        Ok(parsed)
    }

    fn users_node(
        &mut self,
        mut parsed: ParsedNode,
        spelt: Option<ModelCategory>,
        declaration: Option<&'a NodeDeclaration>,
    ) -> Result<ParsedNode> {
        let declaration = declaration.filter(|found| found.category != ModelCategory::SubTree);
        let category = spelt.or(declaration.map(|found| found.category));
        if let Some(kind) = builtin::find_ours(&parsed.type_name)
            && kind.form == NodeForm::Nav2
            && !matches!(category, Some(ModelCategory::Leaf(_)))
            && self.has_fixed_settings(&parsed)
        {
            self.lenient_settings(&mut parsed, kind)?;
            return Ok(parsed);
        }
        check_children(&parsed, category)?;
        parsed.role = if parsed.children.is_empty() {
            NodeRole::Leaf
        } else {
            NodeRole::Custom
        };
        self.drop_underscored(&mut parsed, &[]);
        for id in parsed
            .attributes
            .extract_if(.., |found| &*found.name == "ID")
        {
            let message = format!(
                "{} is the node's ID already, so this one is ignored",
                quoted(&parsed.type_name)
            );
            let help = "`ID` goes with `Action`, `Condition`, `Control`, `Decorator` and `SubTree`";
            self.warnings
                .push(Diagnostic::warning(&id.name.span, message).help(help));
        }
        if !self.user_nodes.contains_key(&*parsed.type_name) {
            self.warn_of_slip_in_name(&parsed, category);
        }
        let known = self
            .user_nodes
            .entry(parsed.type_name.to_string())
            .or_default();
        known.declaration = known.declaration.or(declaration);
        if let Some(ModelCategory::Leaf(kind)) = spelt {
            let first = known
                .spelt
                .get_or_insert_with(|| (kind, parsed.type_name.clone()))
                .1
                .clone();
            let taken = known.leaf_kind();
            if kind != taken {
                let (name, taken) = (quoted(&first), ModelCategory::Leaf(taken).tag());
                let message = format!("{name} is both an action and a condition");
                let other = known.declaration.map_or(&first, |found| &found.id);
                let warning = Diagnostic::warning(&parsed.type_name.span, message);
                self.warnings
                    .push(warning.also(&other.span, format!("`{taken}` holds")));
            }
        }
        if let Some(declaration) = declaration {
            warn_of_undeclared_ports(&parsed, declaration, &mut self.warnings);
            add_defaults(&mut parsed, declaration);
        }
        Ok(parsed)
    }

    /// The settings of Nav2's nodes are fixed when the tree is built.
    fn has_fixed_settings(&mut self, parsed: &ParsedNode) -> bool {
        let mut values = parsed.attributes.iter().map(|attribute| &attribute.value);
        let Some(entry) = values.find(|value| setting::entry_name(value).is_some()) else {
            return true;
        };
        let name = &*parsed.type_name;
        let message = format!("our `{name}` cannot read an entry, so the firmware must supply one");
        let help = "write the value itself, or give one with `--as`";
        self.warnings
            .push(Diagnostic::warning(&entry.span, message).help(help));
        false
    }

    fn warn_of_slip_in_name(&mut self, parsed: &ParsedNode, category: Option<ModelCategory>) {
        if category.is_some() || self.warnings.is_full() {
            return;
        }
        let name = &parsed.type_name;
        let meant = nearest(
            name,
            builtin::names().chain(["SubTree", "Action", "Condition"]),
        );
        if let Some(meant) = meant.filter(|&meant| meant != name.as_str()) {
            let message = format!("{} is not built in, so it is taken as yours", quoted(name));
            let warning = Diagnostic::warning(&name.span, message);
            self.warnings
                .push(warning.help(format!("did you mean `{meant}`?")));
        }
    }
}

/// Whether a node with a built-in's name is the user's own, as `Sleep` often was before version 4
/// had one. It is, if it has ports that ours lacks and the file says what it is.
fn is_users_own(
    parsed: &ParsedNode,
    kind: &NodeKind,
    spelt: Option<ModelCategory>,
    declaration: Option<&NodeDeclaration>,
    document: &Document,
) -> bool {
    let is_ours =
        |name: &str| name.starts_with('_') || kind.settings.iter().any(|spec| spec.name == name);
    let mut names = parsed
        .attributes
        .iter()
        .map(|attribute| attribute.name.as_str());
    let is_old_leaf =
        document.version == FormatVersion::Three && matches!(spelt, Some(ModelCategory::Leaf(_)));
    parsed.children.is_empty()
        && names.any(|name| {
            !is_ours(name)
                && (is_old_leaf || declaration.is_some_and(|found| found.port(name).is_some()))
        })
}

/// Holds one of the user's nodes to what the file says that it is.
fn check_children(parsed: &ParsedNode, category: Option<ModelCategory>) -> Result<()> {
    let (category, takes) = match (category, parsed.children.len()) {
        (Some(category @ ModelCategory::Leaf(_)), 1..) => (category, "no child"),
        (Some(category @ ModelCategory::Decorator), 0 | 2..) => (category, "exactly one child"),
        (Some(category @ ModelCategory::Control), 0) => (category, "at least one child"),
        _ => return Ok(()),
    };
    let (name, kind) = (quoted(&parsed.type_name), category.tag().to_lowercase());
    let message = format!(
        "the {kind} {name} takes {takes}, but has {}",
        parsed.children.len()
    );
    Err(Diagnostic::error(&parsed.type_name.span, message))
}
