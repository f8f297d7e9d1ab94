//! What firmware offers to the tables that it loads. `ticktree-xml` writes all of this for a tree.

use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::interface::{NodeKind, port_hash};
use super::{Ports, ScriptSupport};
use crate::script::{NumberType, Value};
use crate::{Answer, Control, ControlId, Status};

/// The type of a port or of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PortKind {
    /// A number.
    Number(NumberType),
    /// A text. A leaf can write one of at most so many words.
    Text(u8),
    /// One of [`Firmware::OWN_TYPES`].
    Own(u8),
}

/// One port of a leaf or of a control node.
#[derive(Clone, Copy, Debug)]
pub struct PortSpec {
    pub(super) name: &'static str,
    pub(super) hash: u16,
    pub(super) kind: PortKind,
    pub(super) is_output: bool,
    pub(super) is_optional: bool,
}

impl PortSpec {
    /// A port. An optional one may be left out.
    pub const fn new(
        name: &'static str,
        kind: PortKind,
        is_output: bool,
        is_optional: bool,
    ) -> Self {
        let hash = port_hash(name);
        Self {
            name,
            hash,
            kind,
            is_output,
            is_optional,
        }
    }
}

/// A leaf that a table can call.
#[derive(Debug)]
#[repr(C)]
pub struct Method<C, F> {
    /// Reads its ports and calls it. A condition answers Success for true.
    pub call: fn(&mut C, Ports<'_>, Lent<'_, F>) -> Answer,
    /// Halts it.
    pub halt: fn(&mut C),
    /// An action or a condition.
    pub kind: NodeKind,
    /// In the order of their names.
    pub ports: &'static [PortSpec],
}

/// A `&mut F` that takes no register if `F` has no size, as in most firmware. A Cortex-M0 then has one
/// left for the leaf's address, which saves each call six cycles.
#[derive(Debug)]
pub struct Lent<'a, F>(MaybeUninit<&'a mut F>);

impl<'a, F> Lent<'a, F> {
    #[inline(always)]
    pub(super) fn new(firmware: &'a mut F) -> Self {
        Self(if size_of::<F>() == 0 {
            MaybeUninit::uninit()
        } else {
            MaybeUninit::new(firmware)
        })
    }

    /// The reference.
    #[inline(always)]
    pub fn get(self) -> &'a mut F {
        // SAFETY: `new` was given such a reference. If it did not keep it, any address will do.
        unsafe {
            if size_of::<F>() == 0 {
                NonNull::dangling().as_mut()
            } else {
                self.0.assume_init()
            }
        }
    }
}

/// An entry that the application reads and writes.
#[derive(Clone, Copy, Debug)]
pub struct AppEntry {
    /// Its name in the main tree.
    pub name: &'static str,
    /// Its type.
    pub kind: PortKind,
    /// Where its value is kept, if it is of an own type.
    pub slot: u16,
    /// What the build script starts it with, in its own type.
    pub start: Option<Value<'static>>,
}

/// A type of the user's own, of which the firmware keeps some values.
#[derive(Clone, Copy, Debug)]
pub struct OwnType {
    /// Its name in the trait of leaves.
    pub name: &'static str,
    /// How many values there is room for.
    pub slots: u16,
    /// How many of those, from the first on, are the application's.
    pub reserved: u16,
    /// Whether [`Firmware::copy`] can copy them.
    pub can_copy: bool,
}

/// The leaves, entries and control nodes that a table may name, and the values that it cannot hold
/// itself.
pub trait Firmware<C>: Default {
    /// The scripts that it can run.
    const SCRIPTS: ScriptSupport;
    /// The entries that the application knows.
    const ENTRIES: &'static [AppEntry] = &[];
    /// The user's own types.
    const OWN_TYPES: &'static [OwnType] = &[];
    /// The digest of the build script's constants, which a table must have been made with.
    const CONSTANTS: u32 = 0;
    /// Whether its leaves take any ports, and it knows every entry. That is only for measuring.
    const TAKES_ANY: bool = false;

    /// The user's control nodes, as one type.
    type Control: Control<C>;

    /// The leaf of this name.
    fn leaf<'a>(name: &str, kind: NodeKind, has_ports: bool) -> Option<&'a Method<C, Self>>
    where
        C: 'a,
        Self: 'a;

    /// Copies one value of an own type over another.
    fn copy(&mut self, _own: u8, _to: usize, _from: usize) {}

    /// Makes a value of an own type from a literal. `false` if the literal is not known.
    fn fill(&mut self, _own: u8, _slot: usize, _text: &str) -> bool {
        false
    }

    /// Makes a control node, and gives its ports. Its name includes its literal ports.
    fn make_control(&mut self, _control: ControlId, _name: &str) -> Option<&'static [PortSpec]> {
        None
    }

    /// A control node that was made.
    fn control(&mut self, _control: ControlId) -> Option<&mut Self::Control> {
        None
    }

    /// Gives a control node its ports before each of its ticks, and with its status after.
    fn control_ports(&mut self, _: &mut Self::Control, _: Option<Status>, _: &mut C, _: Ports<'_>) {
    }

    /// Takes over the application's values of own types.
    fn take_over(&mut self, _old: &mut Self) {}
}
