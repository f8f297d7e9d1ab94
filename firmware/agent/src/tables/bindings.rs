//! The leaves of a table that was sent.

use core::convert::Infallible;

use ticktree::script::NumberType;
use ticktree::table::interface::NodeKind;
use ticktree::table::{
    Bindings, Firmware, Lent, Method, Need, PortKind, PortValue, Ports, ScriptSupport,
};
use ticktree::{Answer, LeafId};

use crate::StandIns;
use crate::leaves::{PortArgument, Tape};

pub struct StandInLeaves;

impl Bindings<StandIns> for StandInLeaves {
    type Control = Infallible;
    const SCRIPTS: ScriptSupport = ScriptSupport::All;

    fn supplies(&self, need: Need) -> bool {
        !matches!(need, Need::Control(_) | Need::Script(_))
    }

    #[inline(always)]
    fn action(&mut self, leaf: LeafId, context: &mut StandIns) -> Answer {
        context.action(leaf.0)
    }

    #[inline(always)]
    fn halt(&mut self, leaf: LeafId, context: &mut StandIns) {
        if !(cfg!(feature = "planted-fault") && leaf == LeafId(2)) {
            context.halt(leaf.0);
        }
    }

    #[inline(always)]
    fn condition(&mut self, leaf: LeafId, context: &mut StandIns) -> bool {
        context.condition(leaf.0)
    }
}

crate::leaves! {
    action 0 tape_action;
    halt 0 tape_halt;
}

/// Firmware that has a benchmark leaf of every name. A table calls its leaves through pointers, so
/// one function costs what many would.
#[derive(Default)]
pub struct TapeFirmware;

type Call = fn(&mut Tape, Ports<'_>, Lent<'_, TapeFirmware>) -> Answer;

/// In real firmware a leaf with no ports is the function that the table calls, and so it is here.
// SAFETY: on a chip the leaf is assembly, which reads only its first argument.
#[cfg(target_os = "none")]
const WITHOUT_PORTS: Call = unsafe { core::mem::transmute(tape_action as fn(&mut Tape) -> Answer) };
#[cfg(not(target_os = "none"))]
const WITHOUT_PORTS: Call = |tape, _, _| tape_action(tape);

/// Reads each port as generated code does, but has to ask for its type first.
#[inline]
fn with_ports(tape: &mut Tape, ports: Ports<'_>, _: Lent<'_, TapeFirmware>) -> Answer {
    #[inline(always)]
    fn pass<T: PortValue + PortArgument>(ports: &Ports<'_>) {
        ports.input::<T>().pass();
    }

    while let Some(kind) = ports.next_kind() {
        use NumberType::*;
        match kind {
            PortKind::Number(U32 | U64 | I64) => pass::<i64>(&ports),
            PortKind::Number(F32) => pass::<f32>(&ports),
            PortKind::Number(F64) => pass::<f64>(&ports),
            PortKind::Number(_) => pass::<i32>(&ports),
            PortKind::Text(_) => ports.text().pass(),
            PortKind::Own(_) => ports.next_own().map(|it| it.slot as u32).pass(),
        }
    }
    tape_action(tape)
}

impl Firmware<Tape> for TapeFirmware {
    const SCRIPTS: ScriptSupport = ScriptSupport::All;
    const TAKES_ANY: bool = true;
    type Control = Infallible;

    #[inline]
    fn leaf<'a>(_: &str, kind: NodeKind, has_ports: bool) -> Option<&'a Method<Tape, Self>> {
        const fn methods(kind: NodeKind) -> [Method<Tape, TapeFirmware>; 2] {
            let (halt, ports) = (tape_halt, &[]);
            [
                Method {
                    call: WITHOUT_PORTS,
                    halt,
                    kind,
                    ports,
                },
                Method {
                    call: with_ports,
                    halt,
                    kind,
                    ports,
                },
            ]
        }
        let methods = const { &[methods(NodeKind::Action), methods(NodeKind::Condition)] };
        Some(&methods.get(kind as usize)?[usize::from(has_ports)])
    }
}
