//! The scripts behind the built-in nodes.

use ticktree_core::script::ops::{ScriptOp, TextEdit};
use ticktree_core::script::{EntryId, Type};

use super::emit::{StepEmitter, TypedValue, flag, int, literal_text};
use super::expression::ValueUse;
use crate::Result;
use crate::blackboard::constant::describe;
use crate::blackboard::step::{BranchTest, ScriptStep, StepOperand, StorageType};
use crate::blackboard::untyped::{LoopQueue, ScriptTask};
use crate::blackboard::{Binding, Constant, LeafPorts, PortType};
use crate::diagnostic::quoted;

impl StepEmitter<'_> {
    /// Emits a task's steps, and gives its result: a `bool` or an `i32`.
    pub fn task(&mut self, task: &ScriptTask) -> Result<TypedValue> {
        match task {
            ScriptTask::Code { statements, test } => {
                let (effects, last) = statements.split_at(statements.len() - usize::from(*test));
                for statement in effects {
                    self.expression(statement, ValueUse::Nothing)?;
                }
                last.first()
                    .map_or(Ok(flag(true)), |last| self.condition(last))
            }
            &ScriptTask::Count(entry) => {
                self.steps.push(ScriptStep::Require(entry));
                let count = self.entry(entry);
                self.convert(count, Type::Int)
            }
            ScriptTask::Set { to, from } => self.set(*to, from),
            &ScriptTask::Unset(entry) => {
                if let Some(entry) = entry {
                    let place = self.entry(entry);
                    if let Some(default) = Constant::default_of(place.stored()) {
                        self.copy(&place.as_kept(), &default.as_kept_in(place.unloaded).into())?;
                    }
                    self.steps.push(ScriptStep::Unset(entry));
                }
                Ok(flag(true))
            }
            &ScriptTask::Updated { entry, seen } => self.updated(entry, seen),
            ScriptTask::Switch {
                variable,
                cases,
                as_texts,
            } => self.switch(variable, cases, *as_texts),
            ScriptTask::Inputs {
                inputs,
                stand_in_outputs,
            } => {
                inputs
                    .iter()
                    .try_for_each(|(entry, port)| self.input(*entry, port.as_ref()))?;
                let writes = stand_in_outputs.iter().copied();
                self.steps.extend(writes.map(ScriptStep::StandInWrote));
                Ok(flag(true))
            }
            ScriptTask::Check { sides, stored } => self.check(sides, *stored),
            ScriptTask::StartQueue(queue) => self.start_queue(queue).map(|()| flag(true)),
            ScriptTask::PopQueue { queue, item, value } => self.pop_queue(queue, *item, *value),
        }
    }

    /// A result that is `otherwise` unless `emit` copies something else to it.
    fn result(
        &mut self,
        otherwise: TypedValue,
        emit: impl FnOnce(&mut Self, &TypedValue) -> Result<()>,
    ) -> Result<TypedValue> {
        let result = self.temp(otherwise.storage);
        self.copy(&result, &otherwise)?;
        emit(self, &result)?;
        Ok(result)
    }

    /// Emits steps that run, with the port's value, only if it has one.
    fn with_value(
        &mut self,
        port: &Binding,
        emit: impl FnOnce(&mut Self, TypedValue) -> Result<()>,
    ) -> Result<()> {
        match *port {
            Binding::Literal(ref text) => emit(self, literal_text(text)),
            Binding::Entry(entry) => {
                let value = self.entry(entry);
                self.when(BranchTest::IsSet(entry), |this| emit(this, value))
            }
        }
    }

    /// Checks that an input has a value, and converts it if its port has another type.
    fn input(&mut self, entry: EntryId, port: Option<&PortType>) -> Result<()> {
        let mut value = self.entry(entry);
        let untyped = &self.untyped.entries[entry.index()];
        if untyped.is_unconnected(value.stored()) {
            return Ok(());
        }
        // A scenario has no way to give a value of the user's own type, as the application would.
        let is_stand_in = self.untyped.leaf_ports == LeafPorts::StoodIn;
        if !(is_stand_in && value.stored() == Type::Opaque && untyped.root) {
            self.steps.push(ScriptStep::Require(entry));
        }
        if let Some(converted) = self.untyped.conversions.get(entry, port) {
            if self.entry(converted).stored() == Type::Text {
                let parts = self.print(value)?;
                value = self.build_text(&parts)?;
            }
            self.store(converted, value)?;
        }
        Ok(())
    }

    fn set(&mut self, to: EntryId, from: &Binding) -> Result<TypedValue> {
        let stored = self.entry(to).stored();
        if let Binding::Literal(text) = from {
            let value = Constant::parse(text, stored).unwrap_or(Constant::Text(text.clone()));
            return self.store(to, value.into()).map(|_| flag(true));
        }
        self.result(flag(false), |this, copied| {
            this.with_value(from, |this, value| {
                this.store(to, value)?;
                this.copy(copied, &flag(true))
            })
        })
    }

    fn updated(&mut self, entry: EntryId, seen: EntryId) -> Result<TypedValue> {
        let writes = TypedValue {
            operand: StepOperand::Writes(entry),
            ..int(0)
        };
        let seen = self.entry(seen);
        self.result(flag(false), |this, updated| {
            this.with_value(&Binding::Entry(entry), |this, _| {
                let differs = this.apply(ScriptOp::IntDiffers, &[&writes, &seen])?;
                this.copy(updated, &differs)?;
                this.copy(&seen, &writes)
            })
        })
    }

    fn switch(
        &mut self,
        variable: &Binding,
        cases: &[Binding],
        as_texts: bool,
    ) -> Result<TypedValue> {
        self.result(int(cases.len() as i32), |this, chosen| {
            this.with_value(variable, |this, value| {
                this.cases(&value, cases, as_texts, 0, chosen)
            })
        })
    }

    /// Tries the cases from `position` on, and stops at the first that matches.
    fn cases(
        &mut self,
        value: &TypedValue,
        cases: &[Binding],
        as_texts: bool,
        position: usize,
        chosen: &TypedValue,
    ) -> Result<()> {
        let Some(case) = cases.get(position) else {
            return Ok(());
        };
        let matches = self.result(flag(false), |this, matches| {
            this.with_value(case, |this, case| {
                let same = match (value.stored(), case.stored()) {
                    (Type::Text, Type::Text) if as_texts => this.equal(value.clone(), case)?,
                    _ => this.matches_case(value.clone(), case)?,
                };
                this.copy(matches, &same)
            })
        })?;
        let (then, ()) = self.block(Vec::new(), |this| this.copy(chosen, &int(position as i32)))?;
        let (otherwise, ()) = self.block(Vec::new(), |this| {
            this.cases(value, cases, as_texts, position + 1, chosen)
        })?;
        self.branch(BranchTest::True(matches.operand), then, otherwise);
        Ok(())
    }

    /// As [`Self::matches`], but a constant's name also equals its number and its other names.
    fn matches_case(&mut self, variable: TypedValue, case: TypedValue) -> Result<TypedValue> {
        let (other, fixed) = match case.constant() {
            Some(_) => (&variable, case.constant()),
            None => (&case, variable.constant()),
        };
        let constants = &self.untyped.constants;
        if fixed.is_none() && !constants.is_empty() {
            return self.matches_by_any_name([variable, case]);
        }
        let number = match fixed {
            Some(Constant::Text(text)) => constants.get(text).copied().or(text.parse().ok()),
            Some(&Constant::Int(number)) => Some(number),
            _ => None,
        };
        let names = constants.iter().filter(|&(_, &it)| Some(it) == number);
        let mut spellings: Vec<_> = names.map(|(name, _)| literal_text(name)).collect();
        let Some(number) = number.filter(|_| !spellings.is_empty()) else {
            return self.matches(variable, case);
        };
        if other.stored() != Type::Text {
            return self.matches(other.clone(), int(number));
        }
        spellings.push(literal_text(&number.to_string()));
        self.result(flag(false), |this, matches| {
            spellings.into_iter().try_for_each(|spelling| {
                let same = this.matches(other.clone(), spelling)?;
                this.when(BranchTest::True(same.operand), |this| {
                    this.copy(matches, &flag(true))
                })
            })
        })
    }

    /// The same for two entries, either of which may hold any constant's name.
    fn matches_by_any_name(&mut self, sides: [TypedValue; 2]) -> Result<TypedValue> {
        let plainly = self.matches(sides[0].clone(), sides[1].clone())?;
        self.result(plainly, |this, matches| {
            for [named, other] in [[&sides[0], &sides[1]], [&sides[1], &sides[0]]] {
                let names = this.untyped.constants.keys();
                for name in names.filter(|_| named.stored() == Type::Text) {
                    let has_name = this.equal(named.clone(), literal_text(name))?;
                    this.when(BranchTest::True(has_name.operand), |this| {
                        let same = this.matches_case(other.clone(), literal_text(name))?;
                        this.copy(matches, &same)
                    })?;
                }
            }
            Ok(())
        })
    }

    /// Whether two values are equal as texts or as numbers. It never faults.
    fn matches(&mut self, a: TypedValue, b: TypedValue) -> Result<TypedValue> {
        let (other, text) = match (a.stored(), b.stored()) {
            (Type::Text, Type::Text) if a.constant().is_some() => (b, a),
            (_, Type::Text) => (a, b),
            (Type::Text, _) => (b, a),
            _ => return self.equal(a, b),
        };
        let spelt = match text.constant() {
            // A real that holds a truth prints as `1.000000`, which `true` does not match.
            Some(Constant::Text(text)) if other.stored() == Type::Bool && !other.real => {
                Some(Constant::parse(text, Type::Bool).unwrap_or(Constant::from_literal(text)))
            }
            Some(Constant::Text(text)) => Some(Constant::from_literal(text)),
            _ => None,
        };
        match (other.stored(), spelt) {
            (Type::Text, Some(Constant::Text(_))) => self.equal(other, text),
            (Type::Text, _) => self.apply(ScriptOp::TextMatches, &[&other, &text]),
            (_, Some(Constant::Text(_))) => Ok(flag(false)),
            (_, Some(number)) => self.equal(other, number.into()),
            (_, None) => {
                let number = self.convert(other, Type::Real)?;
                self.apply(ScriptOp::TextSpells, &[&text, &number])
            }
        }
    }

    fn check(&mut self, [a, b]: &[Binding; 2], stored: Type) -> Result<TypedValue> {
        self.result(flag(false), |this, equal| {
            this.with_value(a, |this, a| {
                this.with_value(b, |this, b| {
                    let typed = |side: TypedValue| match side.constant() {
                        Some(Constant::Text(text)) => {
                            Constant::parse(text, stored).map_or(side, TypedValue::from)
                        }
                        _ => side,
                    };
                    let (a, b) = (typed(a), typed(b));
                    let same = match (a.stored() == Type::Text, b.stored() == Type::Text) {
                        (true, true) if stored == Type::Text => this.equal(a, b)?,
                        _ => this.matches(a, b)?,
                    };
                    this.copy(equal, &same)
                })
            })
        })
    }

    /// The entry that a loop takes its items out of: a shared queue itself, or else its own copy.
    fn consumed(&self, queue: &LoopQueue) -> EntryId {
        match queue.items {
            Binding::Entry(entry)
                if (self.untyped.entries[entry.index()].declared.as_ref())
                    .is_some_and(|(declared, _)| declared.is_shared_queue()) =>
            {
                entry
            }
            _ => queue.rest,
        }
    }

    fn start_queue(&mut self, queue: &LoopQueue) -> Result<()> {
        if self.consumed(queue) != queue.rest {
            return Ok(());
        }
        if let Binding::Literal(_) = queue.items {
            return self.store(queue.rest, int(0)).map(drop);
        }
        self.store(queue.rest, literal_text(""))?;
        self.with_value(&queue.items, |this, items| {
            if items.stored() != Type::Text {
                let error = this.error("a loop's queue must be a text", &[items.from]);
                return Err(error.help("write the items as in `1;2;3`"));
            }
            this.store(queue.rest, items).map(drop)
        })
    }

    fn pop_queue(
        &mut self,
        queue: &LoopQueue,
        item: Type,
        value: Option<EntryId>,
    ) -> Result<TypedValue> {
        let rest = self.consumed(queue);
        let rest = self.entry(rest);
        if let Binding::Literal(items) = &queue.items {
            return self.pop_literal(items, item, &rest, value);
        }
        let empty = self.equal(rest.clone(), literal_text(""))?;
        let popped = self.apply(ScriptOp::Not, &[&empty])?;
        self.when(BranchTest::True(popped.operand.clone()), |this| {
            let bytes = rest.storage.bytes;
            let first = this.build_text(&[(TextEdit::PushFirst, rest.clone(), bytes)])?;
            let others = this.build_text(&[(TextEdit::PushRest, rest.clone(), bytes)])?;
            this.copy(&rest, &others)?;
            if let Some(value) = value {
                let first = this.convert(first, item)?;
                this.store(value, first)?;
            }
            Ok(())
        })?;
        Ok(popped)
    }

    fn pop_literal(
        &mut self,
        list: &str,
        item: Type,
        position: &TypedValue,
        value: Option<EntryId>,
    ) -> Result<TypedValue> {
        let items = list.split_terminator(';').map(|text| {
            Constant::parse(text, item).ok_or_else(|| {
                let message = format!("the item {} is not {}", quoted(text), describe(item));
                self.error(message, &[])
                    .help("write the items as in `1;2;3`")
            })
        });
        let items = items.collect::<Result<Vec<_>, _>>()?;
        let popped = self.temp(StorageType::of(Type::Bool));
        let in_range = self.apply(ScriptOp::IntLess, &[position, &int(items.len() as i32)])?;
        self.copy(&popped, &in_range)?;
        self.when(BranchTest::True(popped.operand.clone()), |this| {
            if let Some(value) = value {
                this.store_item(&items, 0, position, value)?;
            }
            // The position is below the number of items, so this is a plain increment.
            let next = this.apply(ScriptOp::CountWrite, &[position])?;
            this.copy(position, &next)
        })?;
        Ok(popped)
    }

    /// Stores the item at `position` by a binary search. `first` is the position of `items[0]`.
    fn store_item(
        &mut self,
        items: &[Constant],
        first: usize,
        position: &TypedValue,
        value: EntryId,
    ) -> Result<()> {
        let (low, high) = match items {
            [] => return Ok(()),
            [item] => return self.store(value, item.clone().into()).map(drop),
            _ => items.split_at(items.len() / 2),
        };
        let middle = first + low.len();
        let is_low = self.apply(ScriptOp::IntLess, &[position, &int(middle as i32)])?;
        let mut half = |items, first| {
            self.block(Vec::new(), |this| {
                this.store_item(items, first, position, value)
            })
        };
        let ((then, ()), (otherwise, ())) = (half(low, first)?, half(high, middle)?);
        self.branch(BranchTest::True(is_low.operand), then, otherwise);
        Ok(())
    }
}
