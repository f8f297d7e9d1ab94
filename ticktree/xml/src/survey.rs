//! The fourth stage: finds every subtree, and holds the whole to the limits before it is built.

use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;

use crate::diagnostic::{listed, printable, quoted};
use crate::document::{Document, TreeElement};
use crate::files::cycle_text;
use crate::item::{Item, Role};
use crate::library::Found;
use crate::limits::{too_deep, too_many_attributes, too_many_nodes};
use crate::normalise::Normaliser;
use crate::text::Text;
use crate::{Diagnostic, Result, limits};

/// A tree whose subtrees all exist, form no cycle and expand to a size within the limits.
pub(crate) struct Surveyed<'a> {
    pub top: Rc<Item>,
    /// The top node that each `SubTree` stands for, in the order of the expanded tree.
    pub subtrees: Vec<Rc<Item>>,
    /// The trees in use, in the order of their first use.
    pub used: Vec<Found<'a>>,
}

pub(crate) fn survey<'a>(main: Found<'a>, normaliser: &mut Normaliser<'a>) -> Result<Surveyed<'a>> {
    let mut survey = Survey {
        normaliser,
        lookups: HashMap::new(),
        tops: HashMap::new(),
        subtrees: Vec::new(),
        used: Vec::new(),
        open: Vec::new(),
        missing: Vec::new(),
        nodes: 0,
        attributes: 0,
        bytes: 0,
    };
    let top = survey.top_of(main)?;
    survey.tree(main, &top, 1)?;
    survey.refuse_missing()?;
    let Survey { subtrees, used, .. } = survey;
    Ok(Surveyed {
        top,
        subtrees,
        used,
    })
}

struct Survey<'a, 'n> {
    normaliser: &'n mut Normaliser<'a>,
    /// What an ID means in a file. A look-up may compare many copies, so each is made once.
    lookups: HashMap<(String, *const Document), Option<Found<'a>>>,
    tops: HashMap<*const TreeElement, Rc<Item>>,
    subtrees: Vec<Rc<Item>>,
    used: Vec<Found<'a>>,
    /// The trees that enclose the present node.
    open: Vec<Found<'a>>,
    missing: Vec<Text>,
    nodes: usize,
    attributes: usize,
    bytes: usize,
}

impl<'a> Survey<'a, '_> {
    fn top_of(&mut self, found: Found<'a>) -> Result<Rc<Item>> {
        let key = std::ptr::from_ref(found.tree);
        if !self.tops.contains_key(&key) {
            self.tops.insert(key, Rc::new(self.normaliser.tree(found)?));
            self.used.push(found);
        }
        Ok(Rc::clone(&self.tops[&key]))
    }

    fn tree(&mut self, found: Found<'a>, top: &Item, level: usize) -> Result<()> {
        self.open.push(found);
        self.node(top, found, level)?;
        self.open.pop();
        Ok(())
    }

    fn node(&mut self, item: &Item, within: Found<'a>, level: usize) -> Result<()> {
        self.count(item, level)?;
        if let Role::SubTree = item.role {
            return self.subtree(&item.type_name, within, level);
        }
        item.children
            .iter()
            .try_for_each(|child| self.node(child, within, level + 1))
    }

    fn count(&mut self, item: &Item, level: usize) -> Result<()> {
        let place = &item.type_name.place;
        self.nodes += 1;
        self.bytes += item.type_name.len() + item.name.as_ref().map_or(0, |name| name.len());
        for attribute in item.attributes.iter().chain(&item.hooks) {
            self.attributes += 1;
            self.bytes += attribute.name.len() + attribute.value.len();
        }
        if level > limits::LEVELS {
            Err(too_deep(place))
        } else if self.nodes > limits::NODES {
            Err(too_many_nodes(place))
        } else if self.attributes > limits::ATTRIBUTES || self.bytes > limits::FILE_BYTES {
            Err(too_many_attributes(place))
        } else {
            Ok(())
        }
    }

    fn subtree(&mut self, id: &Text, within: Found<'a>, level: usize) -> Result<()> {
        let found = match self.lookups.entry((id.to_string(), within.document)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(self.normaliser.view.tree(id, within.document)?),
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
            return Err(Diagnostic::error(&id.place, message)
                .help("a tree cannot recurse; `Repeat` and `KeepRunningUntilFailure` make loops"));
        }
        let top = self.top_of(found)?;
        self.subtrees.push(Rc::clone(&top));
        self.tree(found, &top, level + 1)
    }

    /// Names them all, so that the user fetches them in one go.
    fn refuse_missing(&self) -> Result<()> {
        let Some(first) = self.missing.first() else {
            return Ok(());
        };
        let mut ids: Vec<_> = self.missing.iter().map(Text::as_str).collect();
        ids.sort_unstable();
        ids.dedup();
        let message = match ids[..] {
            [id] => format!("the subtree {} is missing", quoted(id)),
            _ => format!("{} subtrees are missing: {}", ids.len(), listed(&ids)),
        };
        let hint = self.normaliser.view.nearest_tree(first);
        let hint = hint.map_or(String::new(), |meant| {
            format!("did you mean {}? If not, ", quoted(meant))
        });
        Err(Diagnostic::error(&first.place, message).help(format!(
            r#"{hint}name the file that holds it as well, or add `<include path="…"/>`"#
        )))
    }
}
