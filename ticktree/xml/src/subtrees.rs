//! Finds every subtree, and holds the whole to the limits before it is built.

use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;

use crate::diagnostic::{listed, printable, quoted};
use crate::document::{Document, TreeElement};
use crate::files::cycle_text;
use crate::library::TreeInFile;
use crate::limits::{too_deep, too_many_attributes, too_many_nodes};
use crate::normalise::Normaliser;
use crate::parsed::{NodeRole, ParsedNode};
use crate::text::SpannedText;
use crate::{Diagnostic, Result, limits};

/// A tree whose subtrees all exist, form no cycle and expand to a size within the limits.
#[derive(Default)]
pub(crate) struct ResolvedTree<'a> {
    /// The top node of the main tree, and then the one that each `SubTree` stands for, in the order
    /// of the expanded tree.
    pub tops: Vec<Rc<ParsedNode>>,
    /// The trees in use, in the order of their first use.
    pub used: Vec<TreeInFile<'a>>,
}

pub(crate) fn resolve<'a>(
    main: TreeInFile<'a>,
    normaliser: &mut Normaliser<'a>,
) -> Result<ResolvedTree<'a>> {
    let mut resolver = SubtreeResolver {
        normaliser,
        lookups: HashMap::new(),
        tops: HashMap::new(),
        resolved: ResolvedTree::default(),
        open: Vec::new(),
        missing: Vec::new(),
        nodes: 0,
        attributes: 0,
        bytes: 0,
    };
    resolver.tree(main, 1)?;
    resolver.refuse_missing()?;
    Ok(resolver.resolved)
}

struct SubtreeResolver<'a, 'n> {
    normaliser: &'n mut Normaliser<'a>,
    /// What an ID means in a file. A look-up may compare many copies, so each is made once.
    lookups: HashMap<(String, *const Document), Option<TreeInFile<'a>>>,
    tops: HashMap<*const TreeElement, Rc<ParsedNode>>,
    resolved: ResolvedTree<'a>,
    /// The trees that enclose the present node.
    open: Vec<TreeInFile<'a>>,
    missing: Vec<SpannedText>,
    nodes: usize,
    attributes: usize,
    bytes: usize,
}

impl<'a> SubtreeResolver<'a, '_> {
    fn tree(&mut self, found: TreeInFile<'a>, level: usize) -> Result<()> {
        let top = match self.tops.entry(found.tree) {
            Entry::Occupied(known) => Rc::clone(known.get()),
            Entry::Vacant(new) => {
                self.resolved.used.push(found);
                Rc::clone(new.insert(Rc::new(self.normaliser.tree(found)?)))
            }
        };
        self.resolved.tops.push(Rc::clone(&top));
        self.open.push(found);
        self.node(&top, found, level)?;
        self.open.pop();
        Ok(())
    }

    fn node(&mut self, parsed: &ParsedNode, within: TreeInFile<'a>, level: usize) -> Result<()> {
        self.count(parsed, level)?;
        if let NodeRole::SubTree = parsed.role {
            return self.subtree(&parsed.type_name, within, level);
        }
        parsed
            .children
            .iter()
            .try_for_each(|child| self.node(child, within, level + 1))
    }

    fn count(&mut self, parsed: &ParsedNode, level: usize) -> Result<()> {
        let span = &parsed.type_name.span;
        self.nodes += 1;
        self.bytes += parsed.type_name.len() + parsed.name.as_ref().map_or(0, |name| name.len());
        for attribute in parsed.attributes.iter().chain(&parsed.hooks) {
            self.attributes += 1;
            self.bytes += attribute.name.len() + attribute.value.len();
        }
        if level > limits::LEVELS {
            Err(too_deep(span))
        } else if self.nodes > limits::NODES {
            Err(too_many_nodes(span))
        } else if self.attributes > limits::ATTRIBUTES || self.bytes > limits::FILE_BYTES {
            Err(too_many_attributes(span))
        } else {
            Ok(())
        }
    }

    fn subtree(&mut self, id: &SpannedText, within: TreeInFile<'a>, level: usize) -> Result<()> {
        let found = match self.lookups.entry((id.to_string(), within.document)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(self.normaliser.scope.tree(id, within.document)?),
        };
        let Some(found) = found else {
            self.missing.push(id.clone());
            return Ok(());
        };
        if let Some(start) = self
            .open
            .iter()
            .position(|open| std::ptr::eq(open.tree, found.tree))
        {
            let cycle = self.open[start..].iter().chain([&found]);
            let cycle = cycle_text(cycle.map(|open| printable(&open.tree.id)));
            let message = format!("a subtree contains itself: {cycle}");
            return Err(Diagnostic::error(&id.span, message)
                .help("a tree cannot recurse; `Repeat` and `KeepRunningUntilFailure` make loops"));
        }
        self.tree(found, level + 1)
    }

    /// Names them all, so that the user fetches them in one go.
    fn refuse_missing(&self) -> Result<()> {
        let Some(first) = self.missing.first() else {
            return Ok(());
        };
        let mut ids: Vec<_> = self.missing.iter().map(SpannedText::as_str).collect();
        ids.sort_unstable();
        ids.dedup();
        let message = match ids[..] {
            [id] => format!("the subtree {} is missing", quoted(id)),
            _ => format!("{} subtrees are missing: {}", ids.len(), listed(&ids)),
        };
        let hint = self.normaliser.scope.nearest_tree(first);
        let hint = hint.map_or(String::new(), |meant| {
            format!("did you mean {}? If not, ", quoted(meant))
        });
        Err(Diagnostic::error(&first.span, message).help(format!(
            r#"{hint}name the file that holds it as well, or add `<include path="…"/>`"#
        )))
    }
}
