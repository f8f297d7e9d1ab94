//! A table from a file, bound by name to the firmware that runs it.

use core::marker::PhantomData;
use core::ptr::NonNull;

use super::interpreter::{self, Runner};
use super::link::{link, own_place};
use super::op_pointer::{Memory, OpPointer};
use super::state::{TableState, inspect_state};
use super::tree::Invariant;
use super::{Cells, Firmware, Lent, LoadError, Method, Ports, ScriptSupport, Table};
use crate::script::{Blackboard, Fault, Incident, Value};
use crate::{Answer, ControlId, Inspect, Instant, Status, Tree};

/// What one of a table's leaves was bound to.
#[derive(Debug)]
pub struct Link<'t, C, F> {
    pub(super) method: Option<&'t Method<C, F>>,
    pub(super) arguments: NonNull<u8>,
}

// SAFETY: it points only at a table and at functions.
unsafe impl<C, F> Send for Link<'_, C, F> {}
// SAFETY: as above.
unsafe impl<C, F> Sync for Link<'_, C, F> {}

impl<C, F> Link<'_, C, F> {
    /// Unused storage.
    pub const EMPTY: Self = Self {
        method: None,
        arguments: NonNull::dangling(),
    };
}

impl<C, F> Clone for Link<'_, C, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, F> Copy for Link<'_, C, F> {}

/// Storage for a table's links: an array or a borrowed slice.
///
/// # Safety
///
/// The method must always give the same links.
pub unsafe trait Links<'t, C, F> {
    /// The links.
    fn links(&mut self) -> &mut [Link<'t, C, F>];
}

// SAFETY: they are its own.
unsafe impl<'t, C, F, const N: usize> Links<'t, C, F> for [Link<'t, C, F>; N] {
    #[inline(always)]
    fn links(&mut self) -> &mut [Link<'t, C, F>] {
        self
    }
}

// SAFETY: it has the only reference to them.
unsafe impl<'t, C, F> Links<'t, C, F> for &mut [Link<'t, C, F>] {
    #[inline(always)]
    fn links(&mut self) -> &mut [Link<'t, C, F>] {
        self
    }
}

/// Work to do with a loaded table, whatever its type.
pub trait TreeUser<C> {
    /// Does it.
    fn with<T: Tree<C>>(self, table: Table<'_>, tree: &mut T);
}

/// A tree in the `table` form, whose leaves, ports and entries are bound by name.
///
/// Holding one proves that there are enough cells, that each leaf and control node that the code
/// names has a link, and that every argument lies in the table and names only its data.
#[derive(Debug)]
#[repr(C)]
pub struct LoadedTree<'t, C, F, S, L> {
    state: TableState<'t, S>,
    links: L,
    firmware: F,
    checked_for: Invariant<(C, F, S, L)>,
}

impl<'t, C: 't, F: Firmware<C> + 't, S: Cells, L: Links<'t, C, F>> LoadedTree<'t, C, F, S, L> {
    /// Checks a table from any source, and binds it. The tree is idle.
    pub fn load(bytes: &'t [u8], cells: S, links: L) -> Result<Self, LoadError> {
        Self::bind(
            Table::from_bytes(bytes).map_err(LoadError::Table)?,
            cells,
            links,
        )
    }

    /// The same for a table that has been validated.
    pub fn bind(table: Table<'t>, cells: S, links: L) -> Result<Self, LoadError> {
        let mut tree = Self {
            state: TableState::new(table, (), cells).map_err(LoadError::Bind)?,
            links,
            firmware: F::default(),
            checked_for: PhantomData,
        };
        tree.start().map(|()| tree)
    }

    #[inline(never)]
    fn start(&mut self) -> Result<(), LoadError> {
        self.state.restart();
        link(
            self.state.table,
            self.state.data_mut(),
            self.links.links(),
            &mut self.firmware,
        )
    }

    #[inline(never)]
    fn start_again(&mut self) {
        self.firmware = F::default();
        // Binding takes far more time and stack than a tick, so it is done again only if it made something.
        if F::TAKES_ANY || F::OWN_TYPES.is_empty() && self.state.interface().node_counts()[1] == 0 {
            self.state.restart();
            for entry in F::ENTRIES {
                entry
                    .start
                    .inspect(|&value| _ = self.store(entry.name, value));
            }
        } else {
            self.bind_again();
        }
    }

    #[inline(never)]
    fn bind_again(&mut self) {
        assert!(self.start().is_ok(), "it was bound before");
    }

    /// Halts this tree, and puts another in its place. The application's entries keep their values.
    pub fn replace(&mut self, mut new: Self, context: &mut C, now: Instant) {
        self.halt(context, now);
        self.hand_over(&mut new);
        *self = new;
    }

    /// Gives another tree the values of the application's entries.
    pub fn hand_over<'n>(&mut self, new: &mut LoadedTree<'n, C, F, S, impl Links<'n, C, F>>)
    where
        C: 'n,
        F: 'n,
    {
        for entry in F::ENTRIES {
            match self.get(entry.name) {
                // A text that is too long, or that the new tree does not know, is left behind.
                Some(value) => _ = new.store(entry.name, value),
                None if self.has_own_value(entry.name) => {
                    _ = new.store(entry.name, Value::Bool(true))
                }
                None => {}
            }
        }
        new.firmware.take_over(&mut self.firmware);
    }

    fn has_own_value(&self, name: &str) -> bool {
        let interface = self.state.interface();
        let layout = interface.find(name).and_then(|id| interface.layout(id));
        layout.is_some_and(|it| {
            let is_set =
                it.end() == it.mark_word() || self.state.data().get(it.mark_word()) != Some(&0);
            matches!(it.kind, super::interface::EntryKind::Own { .. }) && is_set
        })
    }

    /// The table that it runs.
    pub const fn table(&self) -> Table<'t> {
        self.state.table
    }

    /// The value of an entry of the main tree. `None` if it has none, or the table has no such entry.
    pub fn get(&self, name: &str) -> Option<Value<'_>> {
        let interface = self.state.interface();
        interface.get(self.state.data(), interface.find(name)?)
    }

    /// Writes an entry of the main tree, with a value of its own type. If the table has no such
    /// entry, it has no use for the value.
    pub fn store(&mut self, name: &str, value: Value<'_>) -> Result<(), Fault> {
        let interface = self.state.interface();
        let entry = interface.find(name);
        entry.map_or(Ok(()), |entry| {
            interface.store(self.state.data_mut(), entry, value)
        })
    }

    /// The first fault since the last call.
    pub fn take_fault(&mut self) -> Option<Incident> {
        self.state.take_fault()
    }

    /// Its entries, by the table's own ids.
    pub fn entries(&self) -> &impl Blackboard {
        &self.state
    }

    /// The same, to write.
    pub fn entries_mut(&mut self) -> &mut impl Blackboard {
        &mut self.state
    }

    /// The values of own types, and the control nodes.
    pub const fn firmware(&self) -> &F {
        &self.firmware
    }

    /// The same, to change.
    pub const fn firmware_mut(&mut self) -> &mut F {
        &mut self.firmware
    }

    #[inline(always)]
    fn link(&mut self, id: usize) -> Link<'t, C, F> {
        // SAFETY: the interpreter passes only ids that the code names.
        unsafe { *self.links.links().get_unchecked(id) }
    }

    #[inline(always)]
    fn method(link: Link<'t, C, F>) -> &'t Method<C, F> {
        // SAFETY: every leaf that the code names has one.
        unsafe { link.method.unwrap_unchecked() }
    }

    #[inline(always)]
    fn ports<'call>(&mut self, link: Link<'t, C, F>) -> Ports<'call> {
        // SAFETY: they were checked, and the callers do not touch the cells until the call is over.
        unsafe { Ports::new(OpPointer(link.arguments), self.state.memory()) }
    }
}

// SAFETY: that is what holding a `LoadedTree` proves.
unsafe impl<'t, C: 't, F: Firmware<C> + 't, S: Cells, L: Links<'t, C, F>> Runner<'t, C>
    for LoadedTree<'t, C, F, S, L>
{
    const SCRIPTS: ScriptSupport = F::SCRIPTS;
    type Control = F::Control;

    #[inline(always)]
    fn table(&mut self) -> &mut Table<'t> {
        &mut self.state.table
    }

    #[inline(always)]
    fn memory(&mut self) -> Memory {
        self.state.memory()
    }

    #[inline(always)]
    fn action(&mut self, leaf: usize, context: &mut C) -> Answer {
        let link = self.link(leaf);
        (Self::method(link).call)(context, self.ports(link), Lent::new(&mut self.firmware))
    }

    #[inline(always)]
    fn condition(&mut self, leaf: usize, context: &mut C) -> bool {
        self.action(leaf, context) == Answer::Success
    }

    #[inline(always)]
    fn halt_action(&mut self, leaf: usize, context: &mut C) {
        (Self::method(self.link(leaf)).halt)(context);
    }

    fn control(&mut self, control: ControlId) -> Option<&mut F::Control> {
        self.firmware.control(control)
    }

    fn control_ports(
        &mut self,
        control: ControlId,
        node: &mut F::Control,
        status: Option<Status>,
        context: &mut C,
    ) {
        let [leaves, _] = self.state.interface().node_counts();
        let link = self.link(leaves + control.index());
        let ports = self.ports(link);
        self.firmware.control_ports(node, status, context, ports);
    }

    #[inline(never)]
    fn copy_own(&mut self, to: u32, from: u32) {
        let ((own, to), (_, from)) = (own_place(to), own_place(from));
        self.firmware.copy(own, to, from);
    }
}

impl<'t, C: 't, F: Firmware<C> + 't, S: Cells, L: Links<'t, C, F>> Tree<C>
    for LoadedTree<'t, C, F, S, L>
{
    #[inline(never)]
    fn tick(&mut self, context: &mut C, now: Instant) -> Status {
        interpreter::run(self, context, now)
    }

    fn halt(&mut self, context: &mut C, now: Instant) {
        interpreter::enter(self, self.state.table.halting(), context, now);
    }

    fn reset(&mut self, context: &mut C, now: Instant) {
        self.halt(context, now);
        self.start_again();
    }

    fn blackboard(&mut self) -> Option<&mut dyn Blackboard> {
        self.state
            .interface()
            .has_blackboard()
            .then_some(&mut self.state)
    }
}

impl<C, F, S: Cells, L> Inspect for LoadedTree<'_, C, F, S, L> {
    inspect_state!();
}
