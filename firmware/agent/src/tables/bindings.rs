//! The leaves and scripts of a table that was sent.

use core::convert::Infallible;

use tickbench_wire::Refusal;
use ticktree::script::bytecode::BytecodeHeader;
use ticktree::script::{Blackboard, Bytecode, Interpreter};
use ticktree::table::{Bindings, Need};
use ticktree::{Answer, LeafId, ScriptId};

use crate::StandIns;
use crate::arena::Arena;

pub struct StandInLeaves;

impl Bindings<StandIns> for StandInLeaves {
    type Control = Infallible;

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

/// Leaves, with scripts beside them.
pub struct TableBindings<'a, L> {
    leaves: L,
    interpreter: Option<Interpreter<&'a [u32], &'a mut [u32]>>,
    header: BytecodeHeader,
}

impl<'a, L> TableBindings<'a, L> {
    pub fn new<'m: 'a>(
        leaves: L,
        program: &'a [u8],
        arena: &mut Arena<'m>,
    ) -> Result<Self, Refusal> {
        let (mut interpreter, mut header) = (None, BytecodeHeader::default());
        if !program.is_empty() {
            let words = bytemuck::try_cast_slice(program).map_err(|_| Refusal::BadProgram)?;
            let bytecode = Bytecode::validate(words).map_err(|_| Refusal::BadProgram)?;
            header = bytecode.header();
            let memory = arena.slice(header.memory_words.into(), 0)?;
            interpreter =
                Some(Interpreter::new(bytecode, memory).map_err(|_| Refusal::BadProgram)?);
        }
        Ok(Self {
            leaves,
            interpreter,
            header,
        })
    }

    /// The state that lies outside this value.
    pub fn state_bytes(&self) -> usize {
        usize::from(self.header.memory_words) * size_of::<u32>()
    }
}

impl<C, L: Bindings<C>> Bindings<C> for TableBindings<'_, L> {
    type Control = Infallible;

    const LEAF_COUNT: usize = L::LEAF_COUNT;

    fn supplies(&self, need: Need) -> bool {
        match need {
            Need::Script(script) => script.0 < self.header.scripts,
            Need::Control(_) => false,
            _ => self.leaves.supplies(need),
        }
    }

    #[inline(always)]
    fn action(&mut self, leaf: LeafId, context: &mut C) -> Answer {
        self.leaves.action(leaf, context)
    }

    #[inline(always)]
    fn halt(&mut self, leaf: LeafId, context: &mut C) {
        self.leaves.halt(leaf, context);
    }

    #[inline(always)]
    fn condition(&mut self, leaf: LeafId, context: &mut C) -> bool {
        self.leaves.condition(leaf, context)
    }

    fn script(&mut self, script: ScriptId, _: &mut C) -> Option<i32> {
        self.interpreter.as_mut()?.run(script)
    }

    fn blackboard(&mut self) -> Option<&mut dyn Blackboard> {
        Some(self.interpreter.as_mut()?)
    }

    fn reset(&mut self) {
        self.interpreter.iter_mut().for_each(Interpreter::reset);
    }
}
