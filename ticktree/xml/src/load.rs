//! Runs the stages that turn files into a [`Definition`].

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::diagnostic::{listed, quoted};
use crate::files::FileReader;
use crate::library::{FileGroup, FileScope, TreeInFile, TreeLibrary};
use crate::normalise::Normaliser;
use crate::{
    Definition, Diagnostic, Options, Result, differences, expand, hazards, limits, misspelt,
    outcomes, subtrees, validate,
};

impl Definition {
    /// Loads the tree of a file or of a Groot2 project.
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        load_alone(&FileReader::new(options).open(path.as_ref())?, options)
    }

    /// Loads the tree of a text. Its includes are relative to the current folder.
    pub fn parse(xml: &str, options: &Options) -> Result<Self> {
        Self::parse_as(xml, "tree.xml", options)
    }

    /// Loads the tree of a text as if it were the file at `path`, for messages and includes.
    pub fn parse_as(xml: &str, path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        load_alone(
            &FileReader::new(options).open_text(path.as_ref(), xml)?,
            options,
        )
    }

    /// Loads the tree of each file, in order. The result is empty only if `paths` is.
    ///
    /// A file takes the subtrees that it lacks from the others. One that has no tree of its own to
    /// run is passed over if it serves the others, with subtrees or with a `TreeNodesModel`. With
    /// [`Options::tree`], only the files that hold that tree give one.
    pub fn load_each(paths: &[impl AsRef<Path>], options: &Options) -> Vec<Result<Self>> {
        let mut trees = Vec::new();
        Self::visit_each(paths, options, |tree| trees.push(tree));
        trees
    }

    /// [`Definition::load_each`], without holding all the trees at once.
    pub fn visit_each(
        paths: &[impl AsRef<Path>],
        options: &Options,
        mut visit: impl FnMut(Result<Self>),
    ) {
        let mut files = FileReader::new(options);
        let opened: Vec<_> = paths.iter().map(|path| files.open(path.as_ref())).collect();
        let library = TreeLibrary::new(opened.iter().flatten());
        let wanted = wanted(&opened, &library, options);

        for (group, _) in opened
            .iter()
            .zip(wanted)
            .filter(|(_, is_wanted)| *is_wanted)
        {
            let group = group.as_ref().map_err(Clone::clone);
            visit(group.and_then(|group| load(&library.scope(group), options)));
        }
    }

    /// Loads one tree that is spread over several files: the one that no other file uses.
    pub fn load_together(paths: &[impl AsRef<Path>], options: &Options) -> Result<Self> {
        let trees = Self::load_each(paths, options)
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        let mut tops = Self::without_subtrees(trees);
        if let [first, _, ..] = &tops[..] {
            let ids = listed(tops.iter().map(Self::id));
            let message = format!("there are several trees and no main one: {ids}");
            return Err(Diagnostic::error(&first.nodes[0].span, message)
                .help("pick one with `--tree ID`, or name only its files"));
        }
        tops.pop()
            .ok_or_else(|| Diagnostic::without_span("no tree file was named"))
    }

    /// Leaves out the trees of [`Definition::load_each`] that are subtrees of the others.
    fn without_subtrees(mut trees: Vec<Self>) -> Vec<Self> {
        let nodes = trees.iter().flat_map(|tree| &tree.nodes[1..]);
        let inner: HashSet<_> = nodes.map(|node| node.span.key()).collect();
        trees.retain(|tree| !inner.contains(&tree.nodes[0].span.key()));
        trees
    }
}

/// Which files give a tree or an error. If none would, the first gives the reason.
fn wanted(opened: &[Result<FileGroup>], library: &TreeLibrary, options: &Options) -> Vec<bool> {
    let is_included = |group: &FileGroup| {
        let mut includes = opened.iter().flatten().flat_map(|other| &other[1..]);
        includes.any(|included| std::rc::Rc::ptr_eq(included, &group[0]))
    };
    let is_wanted = |group: &FileGroup| {
        let (scope, file) = (library.scope(group), &group[0]);
        match &options.tree {
            Some(id) => scope.has_tree(id) && !is_included(group),
            None if scope.default_main().is_some() => true,
            None => scope.tree_ids().next().is_some() && !library.is_borrowed_from(file),
        }
    };
    let mut wanted: Vec<_> = opened
        .iter()
        .map(|file| file.as_ref().map_or(true, is_wanted))
        .collect();
    if let (false, Some(first)) = (wanted.contains(&true), wanted.first_mut()) {
        *first = true;
    }
    wanted
}

fn load_alone(group: &FileGroup, options: &Options) -> Result<Definition> {
    load(&TreeLibrary::new([group]).scope(group), options)
}

fn load(scope: &FileScope, options: &Options) -> Result<Definition> {
    let main = scope.main(options.tree.as_deref())?;
    let (mut definition, used) = build(main, scope, options)?;
    for warning in scope.group.iter().flat_map(|file| file.warnings.as_slice()) {
        definition.warnings.push(warning.clone());
    }
    let nodes = definition.nodes.iter();
    definition.behaviours =
        outcomes::of_tree(nodes.map(|it| (it.node, it.hooks, &it.children[..])));
    let slips = misspelt::entries(&definition.blackboard, &options.outside);
    for hazard in hazards::find(&definition)
        .chain(differences::find(&definition))
        .chain(slips)
        .collect::<Vec<_>>()
    {
        definition.warnings.push(hazard);
    }
    definition.files = files(scope, &used);
    note_unused_trees(&mut definition, scope, &used, options);
    Ok(definition)
}

/// Gives a tree, and the trees that it is made of.
fn build<'a>(
    main: TreeInFile<'a>,
    scope: &'a FileScope,
    options: &'a Options,
) -> Result<(Definition, Vec<TreeInFile<'a>>)> {
    let mut normaliser = Normaliser::new(scope, options);
    let resolved = subtrees::resolve(main, &mut normaliser)?;
    if let Some(mut slip) = normaliser.slip.take() {
        slip.warnings = normaliser.warnings.as_slice().to_vec();
        return Err(slip);
    }
    let mut expanded = expand::expand(&resolved, &normaliser.user_nodes, &options.outside)?;
    let mut graph = validate::lower(&expanded, options.stateful_actions)?;
    let blackboard = std::mem::take(&mut expanded.scripts)
        .finish(&graph)
        .map_err(|error| error.or_at(&expanded.nodes[0].span))?;
    // Most checks of inputs turn out to be needless, and their nodes are cheaper without them.
    let checks = expanded.nodes.iter_mut().map(|it| &mut it.hooks.inputs);
    let dropped = checks.filter_map(|check| check.take_if(|it| blackboard.is_idle(*it)));
    if dropped.count() > 0 {
        graph = validate::lower(&expanded, options.stateful_actions)?;
    }
    let substituted = normaliser.substituted.iter();
    let definition = Definition {
        id: main.tree.id.to_string(),
        files: Vec::new(),
        nodes: expanded.nodes,
        leaves: expanded.leaves,
        controls: expanded.controls,
        behaviours: Vec::new(),
        blackboard,
        graph,
        undecided_wrap: normaliser.undecided_wrap,
        stateful_actions: options.stateful_actions,
        substituted: substituted
            .map(|&(theirs, ours)| (theirs.into(), ours.into()))
            .collect(),
        unused_trees: Vec::new(),
        warnings: normaliser.warnings,
    };
    Ok((definition, resolved.used))
}

fn files(scope: &FileScope, used: &[TreeInFile]) -> Vec<PathBuf> {
    let own = scope.group.iter().map(|document| document.path());
    let paths = own.chain(used.iter().map(|found| found.document.path()));
    let mut seen = HashSet::new();
    paths
        .filter(|&path| seen.insert(path))
        .map(Path::to_owned)
        .collect()
}

/// A fault in a tree that is not run stops nothing, but BehaviorTree.CPP might refuse the file.
/// The search for one ends early, so that a large library costs no more than one more tree.
fn note_unused_trees(
    definition: &mut Definition,
    scope: &FileScope,
    used: &[TreeInFile],
    options: &Options,
) {
    const MOST_TRIED: usize = 100;
    let document = &*scope.group[0];
    let used: HashSet<_> = used.iter().map(|found| found.tree.id.as_str()).collect();
    let unused = || {
        document
            .trees
            .iter()
            .filter(|tree| !used.contains(&*tree.id))
    };
    definition.unused_trees = unused().map(|tree| tree.id.to_string()).collect();
    let mut nodes = 0;
    for tree in unused().take(MOST_TRIED) {
        match build(TreeInFile { document, tree }, scope, options) {
            Ok((other, _)) => nodes += other.nodes.len(),
            Err(mut fault) => {
                fault.message =
                    format!("in the unused tree {}: {}", quoted(&tree.id), fault.message);
                return definition.warnings.push(fault);
            }
        }
        if nodes > limits::NODES {
            return;
        }
    }
}
