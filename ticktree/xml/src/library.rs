//! Decides which tree to run, and which tree an ID means, when several files are given together.
//!
//! Projects keep subtrees in files of their own, often with no `<include>`. So a file may take a subtree
//! from any other file that the user named. Unrelated files often reuse an ID such as `Main`, so a
//! file's own trees and its includes' come first. [`TreeLibrary`] holds all the files, and a
//! [`FileScope`] is what one of them sees.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::attributes::EDITOR_ATTRIBUTES;
use crate::declaration::NodeDeclaration;
use crate::diagnostic::{listed, nearest, quoted};
use crate::document::{Document, TreeElement};
use crate::element::{Element, SHAPE_OF_A_FILE};
use crate::text::SpannedText;
use crate::{Diagnostic, Result, version3};

/// A file that the user named, and then every file that it includes.
pub(crate) type FileGroup = Vec<Rc<Document>>;

/// A tree and the file that holds it.
#[derive(Clone, Copy)]
pub(crate) struct TreeInFile<'a> {
    pub document: &'a Document,
    pub tree: &'a TreeElement,
}

pub(crate) struct TreeLibrary<'a> {
    trees: HashMap<&'a str, Vec<TreeInFile<'a>>>,
    /// The trees that some file uses as a subtree without holding them itself.
    borrowed: HashSet<&'a str>,
    /// The files that hold no tree. What they declare holds for all.
    palettes: Vec<&'a Document>,
}

impl<'a> TreeLibrary<'a> {
    pub fn new(groups: impl IntoIterator<Item = &'a FileGroup>) -> Self {
        let mut library = Self {
            trees: HashMap::new(),
            borrowed: HashSet::new(),
            palettes: Vec::new(),
        };
        let mut seen = HashSet::new();
        for group in groups {
            if group[0].trees.is_empty() {
                library.palettes.push(&group[0]);
            }
            for document in group
                .iter()
                .filter(|document| seen.insert(Rc::as_ptr(document)))
            {
                library.add(document);
            }
        }
        library
    }

    fn add(&mut self, document: &'a Document) {
        let mut used = HashSet::new();
        for tree in &document.trees {
            collect_subtrees(&tree.element, &mut used);
        }
        for tree in &document.trees {
            used.remove(tree.id.as_str());
            self.trees
                .entry(&tree.id)
                .or_default()
                .push(TreeInFile { document, tree });
        }
        self.borrowed.extend(used);
    }

    /// Whether another file uses one of this file's trees.
    pub fn is_borrowed_from(&self, document: &Document) -> bool {
        document.trees.iter().any(|tree| self.is_borrowed(&tree.id))
    }

    pub fn is_borrowed(&self, id: &str) -> bool {
        self.borrowed.contains(id)
    }

    /// The names as one of the user's files sees them.
    pub fn scope(&'a self, group: &'a FileGroup) -> FileScope<'a> {
        let documents = group.iter().map(|document| &**document);
        let mut declarations = HashMap::new();
        for document in documents.chain(self.palettes.iter().copied()) {
            for (id, declaration) in &document.declarations {
                declarations.entry(id.as_str()).or_insert(declaration);
            }
        }
        FileScope {
            library: self,
            group,
            members: group.iter().map(Rc::as_ptr).collect(),
            declarations,
        }
    }
}

fn collect_subtrees<'a>(element: &'a Element, used: &mut HashSet<&'a str>) {
    if version3::tag(element.tag()) == "SubTree" {
        used.extend(element.get("ID").map(SpannedText::as_str));
    }
    for child in &element.children {
        collect_subtrees(child, used);
    }
}

/// A file's own names and its includes' come first, so that unrelated files never clash.
pub(crate) struct FileScope<'a> {
    library: &'a TreeLibrary<'a>,
    pub group: &'a FileGroup,
    members: HashSet<*const Document>,
    declarations: HashMap<&'a str, &'a NodeDeclaration>,
}

impl<'a> FileScope<'a> {
    pub fn declaration(&self, id: &str, user: &'a Document) -> Option<&'a NodeDeclaration> {
        user.declarations
            .get(id)
            .or_else(|| self.declarations.get(id).copied())
    }

    fn holds(&self, document: &Document) -> bool {
        self.members.contains(&std::ptr::from_ref(document))
    }

    /// Whether the file or one of its includes holds a tree of this ID.
    pub fn has_tree(&self, id: &str) -> bool {
        let all = self.library.trees.get(id);
        all.is_some_and(|all| all.iter().any(|found| self.holds(found.document)))
    }

    /// The tree that `user` means by this ID.
    pub fn tree(&self, id: &str, user: &Document) -> Result<Option<TreeInFile<'a>>> {
        let all = self.library.trees.get(id).map_or(&[][..], Vec::as_slice);
        let distance = |found: &TreeInFile| match self.holds(found.document) {
            true => 0,
            false if std::ptr::eq(found.document, user) => 1,
            false => 2,
        };
        let least = all.iter().map(distance).min();
        let mut nearest = all.iter().filter(|found| Some(distance(found)) == least);
        let first = nearest.next();
        let differs = |other: &&TreeInFile| {
            first.is_some_and(|first| !is_copy(&first.tree.element, &other.tree.element))
        };
        match (first, nearest.find(differs)) {
            (Some(first), Some(second)) => {
                let message = format!("the tree {} is defined twice", quoted(id));
                Err(Diagnostic::error(&second.tree.id.span, message)
                    .also(&first.tree.id.span, "this is the first")
                    .help("give each `BehaviorTree` an ID of its own"))
            }
            (first, _) => Ok(first.copied()),
        }
    }

    pub fn nearest_tree(&self, id: &str) -> Option<&'a str> {
        nearest(id, self.library.trees.keys().copied())
    }

    /// The IDs of the trees in the file and its includes, in their order.
    pub fn tree_ids(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let trees = self.group.iter().flat_map(|document| &document.trees);
        trees.map(|tree| tree.id.as_str())
    }

    /// The tree to run: the one asked for, or else the one that the file names or holds alone.
    pub fn main(&self, asked: Option<&str>) -> Result<TreeInFile<'a>> {
        let file = &*self.group[0];
        let Some(id) = asked.or_else(|| self.default_main()) else {
            return Err(self.no_main());
        };
        self.tree(id, file)?.ok_or_else(|| {
            let named = file.main.as_ref().filter(|_| asked.is_none());
            let span = named.map_or(&file.root, |main| &main.span);
            let help = match self.tree_ids().next() {
                Some(_) => format!("the trees here are {}", listed(self.tree_ids())),
                None => SHAPE_OF_A_FILE.to_owned(),
            };
            Diagnostic::error(span, format!("the tree {} is missing", quoted(id))).help(help)
        })
    }

    pub fn default_main(&self) -> Option<&'a str> {
        let file = &*self.group[0];
        match (&file.main, &file.trees[..]) {
            (Some(main), _) => Some(main),
            (None, []) => self.main_of_project(),
            (None, trees) => only(trees.iter().map(|tree| tree.id.as_str())),
        }
    }

    /// A Groot2 project holds only includes. Groot names a main tree in each file that it saves,
    /// so those that serve as subtrees do not count.
    fn main_of_project(&self) -> Option<&'a str> {
        let is_top = |id: &&str| !self.library.is_borrowed(id);
        let named = self
            .group
            .iter()
            .filter_map(|document| document.main.as_deref());
        only(named.filter(is_top)).or_else(|| only(self.tree_ids().filter(is_top)))
    }

    fn no_main(&self) -> Diagnostic {
        let root = &self.group[0].root;
        if self.tree_ids().next().is_none() {
            return Diagnostic::error(root, "the file holds no `BehaviorTree`")
                .help(SHAPE_OF_A_FILE);
        }
        let trees = listed(self.tree_ids());
        Diagnostic::error(
            root,
            format!("there are several trees and no main one: {trees}"),
        )
        .help(r#"pick one with `--tree ID`, or add `main_tree_to_execute="ID"` to `root`"#)
    }
}

/// BehaviorTree.CPP writes a running tree with one copy of a subtree for each use.
fn is_copy(left: &Element, right: &Element) -> bool {
    fn meant(element: &Element) -> impl Iterator<Item = (&str, &str)> {
        let attributes = element
            .attributes
            .iter()
            .map(|found| (&*found.name, &*found.value));
        attributes.filter(|(name, _)| !EDITOR_ATTRIBUTES.contains(name))
    }
    left.tag() == right.tag()
        && meant(left).eq(meant(right))
        && left.children.len() == right.children.len()
        && (left.children.iter().zip(&right.children)).all(|(left, right)| is_copy(left, right))
}

/// The one ID, however often it is repeated.
fn only<'a>(mut ids: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let first = ids.next()?;
    ids.all(|id| id == first).then_some(first)
}
