//! The third stage: each element becomes an [`Item`], whichever way it was spelt.

use std::collections::{BTreeSet, HashMap};
use ticktree_core::node_table::{NodeForm, NodeKind};

use crate::attributes::{
    add_defaults, drop_underscored, drop_unknown, fill_in, sorted, warn_of_undeclared_ports,
};
use crate::builtin;
use crate::declaration::{Category, Declaration};
use crate::diagnostic::{nearest, quoted};
use crate::document::{Document, stray_text};
use crate::element::Element;
use crate::item::{AUTOREMAP, Item, Role, SHARED_BLACKBOARD};
use crate::library::{Found, View};
use crate::limits::too_many_attributes;
use crate::text::{Attribute, Text};
use crate::version3::Version;
use crate::warnings::Warnings;
use crate::{Diagnostic, LeafKind, Options, Result, Substitution, limits, setting, version3};

/// What is known of one of the user's nodes, from all its uses.
#[derive(Default)]
pub(crate) struct UserNode<'a> {
    pub declaration: Option<&'a Declaration>,
    /// Its kind by the first long spelling, and where that is.
    spelt: Option<(LeafKind, Text)>,
}

impl UserNode<'_> {
    pub fn leaf_kind(&self) -> LeafKind {
        match (self.declaration.map(|found| found.category), &self.spelt) {
            (Some(Category::Leaf(kind)), _) | (_, &Some((kind, _))) => kind,
            _ => LeafKind::Action,
        }
    }
}

pub(crate) struct Normaliser<'a> {
    pub view: &'a View<'a>,
    options: &'a Options,
    pub user_nodes: HashMap<String, UserNode<'a>>,
    /// The substitutions that were made, as (theirs, ours).
    pub substituted: BTreeSet<(&'a str, &'a str)>,
    pub warnings: Warnings,
    /// The first misspelt script attribute. It is an error, but one that hides no warning.
    pub slip: Option<Diagnostic>,
    attributes: usize,
}

impl<'a> Normaliser<'a> {
    pub fn new(view: &'a View<'a>, options: &'a Options) -> Self {
        Self {
            view,
            options,
            user_nodes: HashMap::new(),
            substituted: BTreeSet::new(),
            warnings: Warnings::default(),
            slip: None,
            attributes: 0,
        }
    }

    /// The top node of a tree.
    pub fn tree(&mut self, found: Found<'a>) -> Result<Item> {
        let (element, id) = (&found.tree.element, quoted(&found.tree.id));
        self.warn_of_text(element);
        match version3::top_nodes(element) {
            [top] => self.item(top, found),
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

    fn item(&mut self, element: &'a Element, within: Found<'a>) -> Result<Item> {
        let item = self.resolve(element, within)?;
        // Defaults multiply, so the survey's count would come too late.
        self.attributes += item.attributes.len();
        if self.attributes > limits::ATTRIBUTES {
            return Err(too_many_attributes(&element.tag));
        }
        Ok(item)
    }

    fn resolve(&mut self, element: &'a Element, within: Found<'a>) -> Result<Item> {
        self.warn_of_text(element);
        let spelt = Category::of_tag(version3::tag(element.tag()));
        let mut item = sorted(element, spelt)?;
        let children = element
            .children
            .iter()
            .map(|child| self.item(child, within));
        item.children = children.collect::<Result<_>>()?;

        let document = within.document;
        if document.version == Version::Three {
            version3::drop_dollars(&mut item.attributes);
        }
        let declaration = self.view.declaration(&item.type_name, document);
        let category = spelt.or(declaration.map(|found| found.category));
        let builtin = builtin::find(version3::tag(&item.type_name));
        if spelt == Some(Category::SubTree) {
            self.subtree(item, element, declaration, document)
        } else if version3::is_check(&item) {
            version3::rewrite_check(item, |test, kind| self.builtin(test, kind, document))
        } else if let Some(builtin) = builtin
            && !is_users_own(&item, builtin, spelt, declaration, document)
        {
            item.type_name = item.type_name.respelt(builtin.name);

            version3::rename_attributes(builtin.name, &mut item.attributes);
            self.builtin(item, builtin, document)
        } else if let Some(substitution) = self.substitution(&item.type_name) {
            self.substitute(item, substitution)
        } else if self.is_short_subtree(&item, category, within) {
            self.subtree(item, element, declaration, document)
        } else {
            self.users_node(item, spelt, declaration)
        }
    }

    fn drop_underscored(&mut self, item: &mut Item, flags: &[&'static str]) {
        let slip = drop_underscored(item, flags, &mut self.warnings);
        self.slip = self.slip.take().or(slip);
    }

    fn warn_of_text(&mut self, element: &Element) {
        if let Some(text) = &element.text {
            self.warnings.push(stray_text(text));
        }
    }

    /// Version 3 lets a tree's ID stand as a tag.
    fn is_short_subtree(&mut self, item: &Item, category: Option<Category>, within: Found) -> bool {
        let id = &item.type_name;
        if !item.children.is_empty() || **id == *within.tree.id {
            return false;
        }
        match category {
            Some(category) => category == Category::SubTree,
            None if !self.view.has_tree(id) => false,
            None if within.document.version == Version::Three => true,
            None => {
                let message = format!("{} is taken as an action, not as the tree", quoted(id));
                let help =
                    r#"a tree is used as `<SubTree ID="…"/>`, an action as `<Action ID="…"/>`"#;
                self.warnings
                    .push(Diagnostic::warning(&id.place, message).help(help));
                false
            }
        }
    }

    fn builtin(
        &mut self,
        mut item: Item,
        kind: &'static NodeKind,
        document: &Document,
    ) -> Result<Item> {
        item.role = Role::Ours(kind);
        if document.version == Version::Three {
            item.attributes.retain(|attribute| &*attribute.name != "ID");
        }
        self.drop_underscored(&mut item, &[]);
        if let Some(unknown) = drop_unknown(&mut item, kind).into_iter().next() {
            return Err(unknown);
        }
        fill_in(&mut item, kind)?;
        Ok(item)
    }

    fn substitution(&self, name: &str) -> Option<&'a Substitution> {
        let mut substitutions = self.options.substitutions.iter();
        substitutions.rfind(|substitution| substitution.theirs() == name)
    }

    fn substitute(&mut self, mut item: Item, substitution: &'a Substitution) -> Result<Item> {
        let (theirs, ours) = (item.type_name.clone(), substitution.kind.name);
        self.substituted.insert((substitution.theirs(), ours));
        item.type_name = theirs.respelt(ours);
        for (name, value) in &substitution.settings {
            item.attributes
                .retain(|attribute| *attribute.name != **name);
            item.attributes
                .push(Attribute::implied(&theirs, name, value));
        }
        item.name.get_or_insert(theirs);
        self.lenient_settings(&mut item, substitution.kind)
            .map_err(|error| {
                let example = substitution
                    .kind
                    .settings
                    .iter()
                    .map(|spec| format!(",{}={}", spec.name, spec.value));
                let (theirs, example) = (substitution.theirs(), example.collect::<String>());
                error.help(format!("give it with `--as {theirs}={ours}{example}`"))
            })?;
        Ok(item)
    }

    /// For a node that is the user's, though ours does its work.
    fn lenient_settings(&mut self, item: &mut Item, kind: &'static NodeKind) -> Result<()> {
        item.role = Role::Ours(kind);
        self.drop_underscored(item, &[]);
        for mut ignored in drop_unknown(item, kind) {
            ignored.message += ", so it is ignored";
            self.warnings.push(ignored);
        }
        fill_in(item, kind)
    }

    fn subtree(
        &mut self,
        mut item: Item,
        element: &Element,
        declaration: Option<&Declaration>,
        document: &Document,
    ) -> Result<Item> {
        item.role = Role::SubTree;
        if let Some(child) = element.children.first() {
            return Err(Diagnostic::error(&child.tag, "a `SubTree` takes no child")
                .help("put these nodes in a `<BehaviorTree>` of the same ID"));
        }
        version3::rename_attributes("SubTree", &mut item.attributes);
        let flags = [AUTOREMAP, SHARED_BLACKBOARD];
        self.drop_underscored(&mut item, &flags);
        if document.version == Version::Three && element.tag() != "SubTreePlus" {
            version3::brace_remappings(&mut item.attributes, &mut self.warnings);
        }
        if item.flag(SHARED_BLACKBOARD)? {
            // As in version 3. Groot saves each port as its own name, which loses nothing.
            let is_lost = |port: &&Attribute| {
                !port.value.is_empty() && setting::entry_name(&port.value) != Some(&port.name)
            };
            for port in item.subtree_ports().filter(is_lost) {
                let message = format!("this port is ignored, as `{SHARED_BLACKBOARD}` is set");
                self.warnings
                    .push(Diagnostic::warning(&port.name.place, message));
            }
        }
        let inherits = item.flag(AUTOREMAP)? || item.flag(SHARED_BLACKBOARD)?;
        if let Some(declaration) = declaration.filter(|found| found.category == Category::SubTree) {
            warn_of_undeclared_ports(&item, declaration, &mut self.warnings);
            if !inherits {
                add_defaults(&mut item, declaration);
            }
        }
        Ok(item)
    }

    fn users_node(
        &mut self,
        mut item: Item,
        spelt: Option<Category>,
        declaration: Option<&'a Declaration>,
    ) -> Result<Item> {
        let declaration = declaration.filter(|found| found.category != Category::SubTree);
        let category = spelt.or(declaration.map(|found| found.category));
        if let Some(kind) = builtin::find_ours(&item.type_name)
            && matches!(kind.form, NodeForm::Nav2(_))
            && !matches!(category, Some(Category::Leaf(_)))
            && self.has_fixed_settings(&item)
        {
            self.lenient_settings(&mut item, kind)?;
            return Ok(item);
        }
        check_children(&item, category)?;
        item.role = if item.children.is_empty() {
            Role::Leaf
        } else {
            Role::Custom
        };
        self.drop_underscored(&mut item, &[]);
        for id in item.attributes.extract_if(.., |found| &*found.name == "ID") {
            let message = format!(
                "{} is the node's ID already, so this one is ignored",
                quoted(&item.type_name)
            );
            let help = "`ID` goes with `Action`, `Condition`, `Control`, `Decorator` and `SubTree`";
            self.warnings
                .push(Diagnostic::warning(&id.name.place, message).help(help));
        }
        if !self.user_nodes.contains_key(&*item.type_name) {
            self.warn_of_slip_in_name(&item, category);
        }
        let known = self
            .user_nodes
            .entry(item.type_name.to_string())
            .or_default();
        known.declaration = known.declaration.or(declaration);
        if let Some(Category::Leaf(kind)) = spelt {
            let first = known
                .spelt
                .get_or_insert_with(|| (kind, item.type_name.clone()))
                .1
                .clone();
            let taken = known.leaf_kind();
            if kind != taken {
                let (name, taken) = (quoted(&first), Category::Leaf(taken).tag());
                let message = format!("{name} is both an action and a condition");
                let other = known.declaration.map_or(&first, |found| &found.id);
                let warning = Diagnostic::warning(&item.type_name.place, message);
                self.warnings
                    .push(warning.also(&other.place, format!("`{taken}` holds")));
            }
        }
        if let Some(declaration) = declaration {
            warn_of_undeclared_ports(&item, declaration, &mut self.warnings);
            add_defaults(&mut item, declaration);
        }
        Ok(item)
    }

    /// A control node has no ports on the chip, so ours cannot follow an entry.
    fn has_fixed_settings(&mut self, item: &Item) -> bool {
        let mut values = item.attributes.iter().map(|attribute| &attribute.value);
        let Some(entry) = values.find(|value| setting::entry_name(value).is_some()) else {
            return true;
        };
        let name = &*item.type_name;
        let message = format!("our `{name}` cannot read an entry, so the firmware must supply one");
        let help = "write the value itself, or give one with `--as`";
        self.warnings
            .push(Diagnostic::warning(&entry.place, message).help(help));
        false
    }

    fn warn_of_slip_in_name(&mut self, item: &Item, category: Option<Category>) {
        if category.is_some() || self.warnings.is_full() {
            return;
        }
        let name = &item.type_name;
        let meant = nearest(
            name,
            builtin::names().chain(["SubTree", "Action", "Condition"]),
        );
        if let Some(meant) = meant.filter(|&meant| meant != name.as_str()) {
            let message = format!("{} is not built in, so it is taken as yours", quoted(name));
            let warning = Diagnostic::warning(&name.place, message);
            self.warnings
                .push(warning.help(format!("did you mean `{meant}`?")));
        }
    }
}

/// Whether a node with a built-in's name is the user's own, as `Sleep` often was before version 4
/// had one. It is, if it has ports that ours lacks and the file says what it is.
fn is_users_own(
    item: &Item,
    kind: &NodeKind,
    spelt: Option<Category>,
    declaration: Option<&Declaration>,
    document: &Document,
) -> bool {
    let is_ours =
        |name: &str| name.starts_with('_') || kind.settings.iter().any(|spec| spec.name == name);
    let mut names = item
        .attributes
        .iter()
        .map(|attribute| attribute.name.as_str());
    let is_old_leaf =
        document.version == Version::Three && matches!(spelt, Some(Category::Leaf(_)));
    item.children.is_empty()
        && names.any(|name| {
            !is_ours(name)
                && (is_old_leaf || declaration.is_some_and(|found| found.port(name).is_some()))
        })
}

/// Holds one of the user's nodes to what the file says that it is.
fn check_children(item: &Item, category: Option<Category>) -> Result<()> {
    let (category, takes) = match (category, item.children.len()) {
        (Some(category @ Category::Leaf(_)), 1..) => (category, "no child"),
        (Some(category @ Category::Decorator), 0 | 2..) => (category, "exactly one child"),
        (Some(category @ Category::Control), 0) => (category, "at least one child"),
        _ => return Ok(()),
    };
    let (name, kind) = (quoted(&item.type_name), category.tag().to_lowercase());
    let message = format!(
        "the {kind} {name} takes {takes}, but has {}",
        item.children.len()
    );
    Err(Diagnostic::error(&item.type_name.place, message))
}
