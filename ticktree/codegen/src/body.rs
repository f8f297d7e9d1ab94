//! Prints a run of ops as the body of a function.
//!
//! Rust has no `goto`. A jump further on is a `break` out of a labelled block that ends where its
//! target starts, and any other jump goes round a loop that picks its target by number. LLVM sees
//! the same graph as it would with `goto`.

use std::collections::{BTreeMap, BTreeSet};

use ticktree_core::{Answer, Change, Label, LeafId, Op, Point, Slot};

use crate::shapes::Fork;
use crate::spelling::{Slots, answer, call, call_halt_and_finish};
use crate::state::{State, reads};
use crate::{Glue, Graph};

pub(crate) struct Body<'a> {
    graph: &'a Graph,
    slots: Slots<'a>,
    glue: &'a Glue,
    ops: &'a [u32],
    /// Whether it is one piece of several, and returns a `Result`.
    is_piece: bool,
    /// The forks that several actions share, each with the first and last of those actions.
    forks: BTreeMap<Fork, (u32, u32)>,
    /// The labels that some `break` names.
    used: BTreeSet<String>,
    loops: bool,
    current: u32,
}

impl<'a> Body<'a> {
    pub fn new(
        graph: &'a Graph,
        state: &'a State,
        glue: &'a Glue,
        ops: &'a [u32],
        is_piece: bool,
    ) -> Self {
        let mut sharers: BTreeMap<Fork, Vec<u32>> = BTreeMap::new();
        for &index in ops {
            for fork in graph.forks(index) {
                sharers.entry(fork).or_default().push(index);
            }
        }
        let forks = sharers
            .into_iter()
            .filter_map(|(fork, actions)| match actions[..] {
                [first, .., last] => Some((fork, (first, last))),
                _ => None,
            });
        let forks = forks.collect();
        Self {
            graph,
            slots: Slots { graph, state },
            glue,
            ops,
            is_piece,
            forks,
            used: BTreeSet::new(),
            loops: false,
            current: u32::MAX,
        }
    }

    /// Statements that start at the op numbered `at`, with `point` set, and end by returning.
    pub fn print(mut self, entrances: &BTreeSet<u32>) -> String {
        let (first, last) = (self.ops[0], self.ops[self.ops.len() - 1]);
        let mut start = String::new();
        for &entrance in entrances.range(last..first) {
            start += &format!("{entrance} => {},", self.goto(entrance));
        }
        if !start.is_empty() {
            start = format!("match at {{ {start} _ => {{}} }}\n");
        }

        let mut blocks = Vec::new();
        for (position, &index) in self.ops.iter().enumerate() {
            self.current = index;
            let forks: Vec<Fork> = self
                .graph
                .forks(index)
                .filter(|fork| self.forks.get(fork).is_some_and(|&(_, last)| last == index))
                .collect();
            let falls_to = self
                .ops
                .get(position + 1)
                .copied()
                .filter(|_| forks.is_empty());
            blocks.push((
                format!("'o{index}"),
                self.op(self.graph.op(index), falls_to),
            ));
            blocks.extend(
                forks
                    .into_iter()
                    .map(|fork| (fork_label(fork), self.fork(fork))),
            );
        }

        let mut text = self.locals();
        text += if self.loops {
            "'again: loop {\n"
        } else {
            "{\n"
        };
        for (label, _) in blocks
            .iter()
            .rev()
            .filter(|(label, _)| self.used.contains(label))
        {
            text += &format!("{label}: {{ ");
        }
        text += &start;
        for (label, code) in &blocks {
            text += if self.used.contains(label) {
                "}\n"
            } else {
                "\n"
            };
            text += code;
        }
        text + "\n}\n"
    }

    fn locals(&self) -> String {
        let cells = self
            .ops
            .iter()
            .flat_map(|&index| reads(self.graph.op(index)))
            .map(|slot| slot.cell);
        let variables = cells
            .collect::<BTreeSet<_>>()
            .into_iter()
            .filter_map(|cell| self.slots.state.variable(cell));
        let locals = variables.filter(|variable| variable.is_local);
        let declarations =
            locals.map(|local| format!("let mut {}: {} = 0;\n", local.name(), local.ty()));
        declarations
            .chain(["let mut answer = ::ticktree::Answer::Success;\n".into()])
            .collect()
    }

    fn op(&mut self, op: Op, falls_to: Option<u32>) -> String {
        let (work, next) = match op {
            Op::Action { leaf, point, .. } => return self.action(leaf, point, falls_to),
            Op::Condition {
                leaf,
                point,
                yes,
                no,
            } => {
                let test = format!(
                    "{{ point = {point}; {} }}",
                    self.glue.leaves[leaf.index()].call
                );
                self.branch(test, yes, no, falls_to)
            }
            Op::Poll {
                leaf,
                cursor,
                first,
                next,
            } => {
                let (call, keep) = (
                    &self.glue.leaves[leaf.index()].call,
                    self.slots.write(cursor, "answer as i32"),
                );
                let gather = if first { "=" } else { "|=" };
                (
                    format!("answer = {call}; {keep} point {gather} answer as i32;"),
                    next,
                )
            }
            Op::Gathered {
                success,
                failure,
                running,
            } => {
                let [finished, running] = [failure, running].map(|label| self.graph.target(label));
                let other = self.fork(Fork {
                    passes_on_success: true,
                    finished,
                    running,
                });
                let gather = "answer = ::ticktree::Answer::gathered(point as u32);";
                (
                    format!(
                        "{gather} if !matches!(answer, {}) {{ {other} }}",
                        answer(Answer::Success)
                    ),
                    success,
                )
            }
            Op::Halt { leaf, next } => (
                self.glue.leaves[leaf.index()]
                    .halt
                    .iter()
                    .map(|halt| format!("{halt};"))
                    .collect(),
                next,
            ),
            Op::Script {
                script,
                into,
                yes,
                no,
                fault,
            } => {
                let (script, fault) = (&self.glue.scripts[script.index()], self.follow(fault));
                let keep = into.map_or(String::new(), |slot| self.slots.write(slot, "value"));
                let (test, next) = self.branch("value != 0".into(), yes, no, falls_to);
                let run = format!("let result: ::core::option::Option<i32> = {script};");
                (
                    format!(
                        "{{ {run} let ::core::option::Option::Some(value) = result else {{ {fault} }}; {keep} {test} }}"
                    ),
                    next,
                )
            }
            Op::At { point, next } => (format!("point = {point};"), next),
            Op::Assign {
                slot,
                change,
                value,
                next,
            } => {
                let value = self.slots.value(value);
                let new = match (change, self.slots.state.variable(slot.cell)) {
                    (Change::Set, _) | (_, None) => value,
                    (Change::Add, _) => format!("{}.wrapping_add({value})", self.slots.read(slot)),
                    (Change::Subtract, _) => {
                        format!("{}.wrapping_sub({value})", self.slots.read(slot))
                    }
                };
                (self.slots.write(slot, &new), next)
            }
            Op::Clear { first, count, next } => {
                let cells = first.cell..first.cell + count;
                (
                    cells
                        .map(|cell| self.slots.write(Slot { cell, wide: false }, "0"))
                        .collect(),
                    next,
                )
            }
            Op::AtLeast {
                slot,
                value,
                yes,
                no,
            } => self.branch(
                format!("{} >= {}", self.slots.read(slot), self.slots.value(value)),
                yes,
                no,
                falls_to,
            ),
            Op::Between {
                slot,
                low,
                high,
                yes,
                no,
            } => self.branch(
                format!("matches!({}, {low}..={high})", self.slots.read(slot)),
                yes,
                no,
                falls_to,
            ),
            Op::Passed {
                cursor,
                high,
                yes,
                no,
            } => {
                let halt = match self.graph.halt_and_finish(self.current) {
                    Some(end) => self.give(&call_halt_and_finish(
                        self.graph,
                        &self.slots.value(end.cursor),
                    )),
                    None => self.follow(yes),
                };
                let cursor = self.slots.read(cursor);
                (
                    format!("if point < {cursor} && {cursor} <= {high} {{ {halt} }}"),
                    no,
                )
            }
            Op::Dispatch {
                slot,
                first,
                count,
                cases,
                otherwise,
            } => {
                let arms = (u32::from(first)..).zip(self.graph.cases(cases, count.into()));
                let arms: String = arms
                    .map(|(value, case)| format!("{value} => {},\n", self.goto(case)))
                    .collect();
                (
                    format!("match {} {{\n{arms}_ => {{}} }}", self.slots.read(slot)),
                    otherwise,
                )
            }
            Op::Due { deadline, yes, no } => self.branch(
                format!("{} <= 0", self.slots.time_left(deadline)),
                yes,
                no,
                falls_to,
            ),
            Op::WakeAt { deadline, next } => {
                let time = format!(
                    "::ticktree::support::wake_time({}, now)",
                    self.slots.read(deadline)
                );
                (self.slots.wake_within(&time), next)
            }
            Op::Control {
                control,
                children,
                cases,
                into,
                next,
            } => {
                let place = &self.glue.controls[control.index()];
                let routines = self.graph.cases(cases, 2 * u32::from(children)).enumerate();
                let arms: String = routines
                    .map(|(case, start)| format!("{case} => {},\n", call(start)))
                    .collect();
                let run = format!(
                    "&mut |routine, context| match routine.0 {{\n{arms}_ => ::ticktree::Status::Failure }}"
                );
                let arguments = format!(
                    "context, {children}, {} != 0, now, {run}",
                    self.slots.read(into)
                );
                let tick = format!("::ticktree::support::tick_control(&mut control, {arguments})");
                let (keep, wake) = (
                    self.slots.write(into, "status as i32"),
                    self.slots.wake_within("wake"),
                );
                let take = format!("let mut control = ::core::clone::Clone::clone(&{place});");
                (
                    format!(
                        "{{ {take} let (status, wake) = {tick}; {place} = control; {keep} {wake} }}"
                    ),
                    next,
                )
            }
            Op::HaltControl { control, next } => {
                (self.glue.control_call("halt", control.index()), next)
            }
            Op::Call { routine, next } => (format!("{};", call(self.graph.target(routine))), next),
            Op::Jump { to } | Op::Again { to } => (String::new(), to),
            Op::Return { status } => return self.give(&format!("::ticktree::Status::{status:?}")),
        };
        work + &self.go_on(self.graph.target(next), falls_to)
    }

    fn action(&mut self, leaf: LeafId, point: Point, falls_to: Option<u32>) -> String {
        let after = self
            .graph
            .after_action(self.current)
            .expect("the op is an action");
        let mut text = format!(
            "answer = {}; point = {point};",
            self.glue.leaves[leaf.index()].call
        );
        text.extend(
            after
                .stores_in
                .map(|cursor| self.slots.write(cursor, "answer as i32")),
        );
        let Some([success, failure, running]) = after.targets else {
            return text + &self.give("::core::convert::From::from(answer)");
        };
        // Success is taken to be the usual answer. The first child of a fallback is then the usual
        // way out, and is worth its own copy of the fork.
        let shared = self.graph.forks(self.current).find(|fork| {
            self.forks
                .get(fork)
                .is_some_and(|&(first, _)| fork.passes_on_success || first != self.current)
        });
        let (passing, next, other) = match shared {
            Some(fork) if fork.passes_on_success => {
                (Answer::Success, success, self.break_to(fork_label(fork)))
            }
            Some(fork) => (Answer::Failure, failure, self.break_to(fork_label(fork))),
            None => (
                Answer::Success,
                success,
                self.fork(Fork {
                    passes_on_success: true,
                    finished: failure,
                    running,
                }),
            ),
        };
        let hint = if passing == Answer::Success {
            "::core::hint::cold_path();"
        } else {
            ""
        };
        text += &format!(
            "if !matches!(answer, {}) {{ {hint} {other} }}",
            answer(passing)
        );
        text + &self.go_on(next, falls_to)
    }

    fn go_on(&mut self, target: u32, falls_to: Option<u32>) -> String {
        if falls_to == Some(target) {
            String::new()
        } else {
            format!(" {};", self.goto(target))
        }
    }

    /// A statement that ends the routine.
    fn give(&self, status: &str) -> String {
        match self.is_piece {
            true => format!("return ::core::result::Result::Ok({status});"),
            false => format!("return {status};"),
        }
    }

    fn fork(&mut self, fork: Fork) -> String {
        let (running, finished) = (self.goto(fork.running), self.goto(fork.finished));
        format!(
            "if let {} = answer {{ {running} }} {finished};",
            answer(Answer::Running)
        )
    }

    /// A test that leaves by one label, and the label that is left over.
    fn branch(
        &mut self,
        test: String,
        yes: Label,
        no: Label,
        falls_to: Option<u32>,
    ) -> (String, Label) {
        match falls_to == Some(self.graph.target(yes)) {
            true => (format!("if !({test}) {{ {} }}", self.follow(no)), yes),
            false => (format!("if ({test}) {{ {} }}", self.follow(yes)), no),
        }
    }

    fn follow(&mut self, label: Label) -> String {
        self.goto(self.graph.target(label))
    }

    /// An expression that goes to an op.
    fn goto(&mut self, target: u32) -> String {
        if !(self.ops[self.ops.len() - 1]..=self.ops[0]).contains(&target) {
            format!("return ::core::result::Result::Err(({target}, point))")
        } else if target < self.current {
            self.break_to(format!("'o{target}"))
        } else {
            self.loops = true;
            format!("{{ at = {target}; continue 'again }}")
        }
    }

    fn break_to(&mut self, label: String) -> String {
        let text = format!("break {label}");
        self.used.insert(label);
        text
    }
}

fn fork_label(fork: Fork) -> String {
    format!(
        "'f{}_{}_{}",
        u8::from(fork.passes_on_success),
        fork.finished,
        fork.running
    )
}
