//! A tree, in any form, as a subject.

use crate::leaves::Tape;
use tickbench_wire::{LeafSource, Refusal, Selected, Status, SubjectInfo, SubjectKind, Value};
use ticktree::script::Blackboard;
use ticktree::table::{Table, TreeUser};
use ticktree::{DescriptionId, Instant, NodeId, Tree};

use crate::counter::{ErasedCall, address_on_chip};
use crate::data::{NO_TAPE, tape_over};
use crate::selected::SelectedSubject;
use crate::{Context, Subject, SubjectSession};

/// A tree and its context, which `build` makes afresh each time that they are selected.
///
/// `engine` is `compiled`, `table` or `if-else`. Subjects of one name are shown side by side.
pub const fn tree<T: Tree<C>, C: Context>(
    name: &'static str,
    engine: &'static str,
    build: fn() -> (T, C),
) -> TreeSubject<T, C> {
    TreeSubject::new(name, engine, Constructor::WithContext(build))
}

/// A tree that calls benchmark leaves.
///
/// # Safety
/// On a chip those leaves do not check for the end of the tape. The tree must make the calls for
/// which the host has loaded answers, or at most 32 more in one step.
pub const unsafe fn tree_on_tape<T: Tree<Tape>>(
    name: &'static str,
    engine: &'static str,
    build: fn() -> T,
) -> TreeSubject<T, Tape> {
    TreeSubject::new(
        name,
        engine,
        Constructor::Apart(build, || tape_over(NO_TAPE)),
    )
}

/// What [`tree`] gives.
pub struct TreeSubject<T, C> {
    name: &'static str,
    engine: &'static str,
    build: Constructor<T, C>,
    node_names: &'static [&'static str],
    table_bytes: u32,
    entries: Option<BlackboardAccess<T>>,
}

/// The way to a blackboard that [`Tree::blackboard`] does not give.
pub(crate) type BlackboardAccess<T> = fn(&mut T) -> &mut dyn Blackboard;

enum Constructor<T, C> {
    WithContext(fn() -> (T, C)),
    Apart(fn() -> T, fn() -> C),
}

impl<T, C> Constructor<T, C> {
    fn run(&self) -> (T, C) {
        match self {
            Self::WithContext(build) => build(),
            Self::Apart(tree, context) => (tree(), context()),
        }
    }
}

impl<T, C> TreeSubject<T, C> {
    const fn new(name: &'static str, engine: &'static str, build: Constructor<T, C>) -> Self {
        Self {
            name,
            engine,
            build,
            node_names: &[],
            table_bytes: 0,
            entries: None,
        }
    }

    /// Names the nodes of a tree that is built at run time, in the order of their ids. A tree from a
    /// file or a macro names its own.
    pub const fn node_names(mut self, names: &'static [&'static str]) -> Self {
        self.node_names = names;
        self
    }

    /// Gives an if-else that is a `Blackboard` the values that scenarios write to its tree, by the
    /// tree's entry ids. A tree from a file does not need it, and the count is not used.
    pub const fn with_entries(mut self, _count: u16) -> Self
    where
        T: Blackboard,
    {
        self.entries = Some(|tree| tree);
        self
    }

    /// Gives the size of the table, for a tree in that form.
    pub const fn table_bytes(mut self, bytes: usize) -> Self {
        self.table_bytes = bytes as u32;
        self
    }
}

impl<T: Tree<C>, C: Context> Subject for TreeSubject<T, C> {
    fn info(&self) -> SubjectInfo<&'static str> {
        SubjectInfo {
            name: self.name,
            engine: self.engine,
            kind: SubjectKind::Tree,
            leaves: C::LEAVES,
        }
    }

    fn serve(&self, session: SubjectSession<'_, '_>) -> Result<(), Refusal> {
        let (mut tree, context) = self.build.run();
        session.serve(&mut BuiltTree {
            tree: &mut tree,
            context,
            status: Status::Idle,
            node_names: self.node_names,
            ram_bytes: size_of::<T>() as u32,
            table_bytes: self.table_bytes,
            entries: self.entries,
        })
    }

    fn serve_update(&self, table: &[u8], session: SubjectSession<'_, '_>) -> Result<(), Refusal> {
        // It links a loader and an interpreter for each context, which a small chip has no room for.
        if !cfg!(feature = "updates") {
            return Err(Refusal::Unsupported);
        }
        let (mut tree, context) = self.build.run();
        let (mut session, mut served) = (Some(session), Err(Refusal::Unsupported));
        let server = UpdateServer {
            context,
            session: &mut session,
            served: &mut served,
        };
        match (tree.lend_update(table, server), session) {
            (Some(Err(error)), Some(session)) => Err(session.refuse_table(&error)),
            _ => served,
        }
    }
}

/// Serves an update once it has loaded. Until then the session stays with the caller.
struct UpdateServer<'u, 's, 'a, C> {
    context: C,
    session: &'u mut Option<SubjectSession<'s, 'a>>,
    served: &'u mut Result<(), Refusal>,
}

impl<C: Context> TreeUser<C> for UpdateServer<'_, '_, '_, C> {
    fn with<T: Tree<C>>(self, table: Table<'_>, tree: &mut T) {
        if let Some(session) = self.session.take() {
            *self.served = session.serve(&mut BuiltTree::of_table(tree, self.context, table));
        }
    }
}

pub(crate) struct BuiltTree<'t, T, C> {
    pub tree: &'t mut T,
    pub context: C,
    /// What the last tick returned, which an if-else need not remember.
    pub status: Status,
    pub node_names: &'static [&'static str],
    pub ram_bytes: u32,
    pub table_bytes: u32,
    pub entries: Option<BlackboardAccess<T>>,
}

impl<'t, T, C> BuiltTree<'t, T, C> {
    /// A tree that runs a table which was sent.
    pub fn of_table(tree: &'t mut T, context: C, table: Table<'_>) -> Self {
        Self {
            tree,
            context,
            status: Status::Idle,
            node_names: &[],
            ram_bytes: crate::table_ram_bytes(table) as u32,
            table_bytes: table.bytes().len() as u32,
            entries: None,
        }
    }
}

/// The function that is counted: the tree's own tick, and nothing else.
fn tick<T: Tree<C>, C>() -> extern "C" fn(&mut T, &mut C, u32) -> Status {
    extern "C" fn wrapped<T: Tree<C>, C>(tree: &mut T, context: &mut C, now: u32) -> Status {
        tree.tick(context, Instant(now))
    }
    if !cfg!(target_os = "none") {
        return wrapped::<T, C>;
    }
    // SAFETY: on a Cortex-M both ABIs pass two pointers and a word, and return a word, in the same
    // registers. A wrapper would add a frame that firmware does not pay for: Thumb-1 has no tail call.
    unsafe { core::mem::transmute(T::tick as fn(&mut T, &mut C, Instant) -> Status) }
}

/// Kept apart, so that its size can be read from the image.
#[inline(never)]
extern "C" fn halt<T: Tree<C>, C>(tree: &mut T, context: &mut C, now: u32) {
    tree.halt(context, Instant(now));
}

#[inline(never)]
extern "C" fn reset<T: Tree<C>, C>(tree: &mut T, context: &mut C, now: u32) {
    tree.reset(context, Instant(now));
}

impl<T: Tree<C>, C: Context> SelectedSubject for BuiltTree<'_, T, C> {
    fn selected(&mut self) -> Selected {
        Selected {
            ram_bytes: self.ram_bytes,
            table_bytes: self.table_bytes,
            tick_address: address_on_chip(tick::<T, C>() as *const ()),
            halt_address: address_on_chip(halt::<T, C> as *const ()),
        }
    }

    fn tick(&mut self, now: Instant) -> Option<ErasedCall<'_>> {
        let arguments = (&mut *self.tree, &mut self.context, now.0);
        Some(ErasedCall::tick(
            tick::<T, C>(),
            arguments,
            &mut self.status,
        ))
    }

    fn halt(&mut self, now: Instant) -> Option<ErasedCall<'_>> {
        self.status = Status::Idle;
        Some(ErasedCall::halt(
            halt::<T, C>,
            (self.tree, &mut self.context, now.0),
        ))
    }

    fn reset(&mut self, now: Instant) -> Option<ErasedCall<'_>> {
        self.status = Status::Idle;
        Some(ErasedCall::halt(
            reset::<T, C>,
            (self.tree, &mut self.context, now.0),
        ))
    }

    fn description(&self) -> Option<DescriptionId> {
        self.tree.description()
    }

    fn leaves(&self) -> LeafSource {
        C::LEAVES
    }

    fn status(&self) -> Status {
        self.status
    }

    fn active_nodes(&self, each: &mut dyn FnMut(NodeId)) {
        self.tree.active_nodes().for_each(each);
    }

    fn names(&self) -> [&'static [&'static str]; 2] {
        [C::LEAF_NAMES, self.node_names]
    }

    fn set(&mut self, name: &str, value: Value<&str>) -> Result<(), Refusal> {
        self.context.set(name, value)
    }

    fn values(&self, each: &mut dyn FnMut(&str, Value<&str>)) {
        self.context.values(each);
    }

    fn blackboard(&mut self) -> Option<&mut dyn Blackboard> {
        match self.entries {
            Some(reach) => Some(reach(self.tree)),
            None => self.tree.blackboard(),
        }
    }

    fn tape(&mut self) -> Option<&mut Tape> {
        self.context.tape()
    }
}
