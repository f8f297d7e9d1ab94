//! Prints a run of ops as the body of a function.
//!
//! A graph is made of jumps, and Rust has no `goto`. But `break` can leave a labelled block, and so
//! jumps forward to the end of it. The ops are printed in the order in which they run. For each op
//! that is the target of a jump, a block opens before the first such jump and closes just before
//! that op. Simplified, `Sequence { open, enter }` becomes:
//!
//! ```text
//! 'not_done: { 'enter: {
//!     match self.cursor { 6 => break 'enter, _ => {} }
//!     answer = open(context); point = 5;
//!     if answer != Success { break 'not_done }
//! }   answer = enter(context); point = 6;
//!     if answer != Success { break 'not_done }
//!     self.cursor = 1; return Success;
//! }   if answer == Running { self.cursor = point; return Running }
//!     self.cursor = 2; return Failure;
//! ```
//!
//! The real labels are `'o` and the op's index, or `'f…` for a shared [`AnswerFork`]. A jump
//! backwards sets `at` to its target's index, and goes round a loop that starts with a `match` on
//! `at`. Either way, LLVM sees the same graph as it would with `goto`.

use std::collections::{BTreeMap, BTreeSet};

use ticktree_core::{AssignOperator, Label, LeafId, Op, ResumePoint, StateSlot};

use crate::patterns::AnswerFork;
use crate::routine::call;
use crate::state::CompiledState;
use crate::{ControlCode, GlueCode, Graph};

/// Deeper blocks would overflow rustc's stack.
const MOST_DEPTH: usize = 400;

const SUCCESS: &str = "::ticktree::Answer::Success";
const FAILURE: &str = "::ticktree::Answer::Failure";
const RUNNING: &str = "::ticktree::Answer::Running";

pub(crate) struct FunctionBody<'a> {
    graph: &'a Graph,
    state: &'a CompiledState,
    glue: &'a GlueCode,
    ops: &'a [u32],
    /// Whether it is one piece of several, and returns a `Result`.
    is_piece: bool,
    /// The forks that several actions share, each with those actions.
    forks: BTreeMap<AnswerFork, Vec<u32>>,
    /// The labels that some `break` names, each with the first op that does.
    used: BTreeMap<String, u32>,
    /// Whether some jump goes round the loop.
    loops: bool,
    /// The op that is being printed, and the one whose code comes straight after it, if any does.
    current: u32,
    falls_to: Option<u32>,
}

impl<'a> FunctionBody<'a> {
    pub fn new(
        graph: &'a Graph,
        state: &'a CompiledState,
        glue: &'a GlueCode,
        ops: &'a [u32],
        is_piece: bool,
    ) -> Self {
        let mut forks: BTreeMap<AnswerFork, Vec<u32>> = BTreeMap::new();
        for &index in ops {
            for fork in graph.forks(index) {
                forks.entry(fork).or_default().push(index);
            }
        }
        forks.retain(|_, actions| actions.len() > 1);
        Self {
            graph,
            state,
            glue,
            ops,
            is_piece,
            forks,
            used: BTreeMap::new(),
            loops: false,
            current: u32::MAX,
            falls_to: None,
        }
    }

    /// Statements that start at the op numbered `at`, with `point` set, and end by returning.
    /// `None` if their blocks would nest too deeply.
    pub fn print(mut self, entrances: &BTreeSet<u32>) -> Option<String> {
        let (first, last) = (self.ops[0], self.ops[self.ops.len() - 1]);
        let mut start = String::new();
        for &entrance in entrances.range(last..first) {
            start += &format!("{entrance} => {},", self.goto(entrance));
        }
        if !start.is_empty() {
            start = format!("match at {{ {start} _ => {{}} }}\n");
            if !self.is_piece {
                // A tick starts with `at` at 0, and pays only for this test.
                start = format!("if at != 0 {{ ::core::hint::cold_path(); {start} }}");
            }
        }

        let mut blocks = vec![(u32::MAX, String::new(), start)];
        for (position, &index) in self.ops.iter().enumerate() {
            self.current = index;
            // A shared fork is printed after the last of its actions.
            let is_last =
                |fork: &AnswerFork| self.forks.get(fork).and_then(|all| all.last()) == Some(&index);
            let forks: Vec<AnswerFork> = self.graph.forks(index).filter(is_last).collect();
            let following = self.ops.get(position + 1).copied();
            self.falls_to = following.filter(|_| forks.is_empty());
            blocks.push((index, format!("'o{index}"), self.op(self.graph.op(index))));
            for fork in forks {
                blocks.push((index, fork_label(fork), self.fork(fork)));
            }
        }

        let repeat = if self.loops { "'again: loop " } else { "" };
        Some(format!(
            "{}{repeat}{{\n{}\n}}\n",
            self.locals(),
            self.nest(&blocks)?
        ))
    }

    /// Joins the statements of ops, each given with its index and label. A label's block closes just
    /// before its code. It opens before its first `break`, or else with the blocks that hold that.
    fn nest(&self, blocks: &[(u32, String, String)]) -> Option<String> {
        // The finished stretches of code, each with its last op and its depth.
        let mut stretches: Vec<(u32, usize, String)> = Vec::new();
        for (index, label, statements) in blocks {
            if let Some(&first_use) = self.used.get(label) {
                let inside = stretches.split_off(stretches.partition_point(|it| it.0 > first_use));
                let depth = 1 + inside.iter().map(|it| it.1).max()?;
                let (last, code) = (
                    inside.last()?.0,
                    String::from_iter(inside.into_iter().map(|it| it.2)),
                );
                stretches.push((
                    last,
                    Some(depth).filter(|&it| it <= MOST_DEPTH)?,
                    format!("{label}: {{ {code} }}"),
                ));
            }
            stretches.push((*index, 0, format!("\n{statements}")));
        }
        Some(stretches.into_iter().map(|it| it.2).collect())
    }

    fn locals(&self) -> String {
        let cells = self.graph.cells_read_by(self.ops).into_iter();
        let variables = cells.filter_map(|cell| self.state.variable(cell));
        let mut text = String::new();
        for local in variables.filter(|variable| variable.is_local) {
            text += &format!("let mut {}: {} = 0;\n", local.name(), local.ty());
        }
        text + &format!("let mut answer = {SUCCESS};\n")
    }

    /// The statements of one op. Each arm gives the op's work, and where it goes on after that.
    fn op(&mut self, op: Op) -> String {
        let (graph, state, glue) = (self.graph, self.state, self.glue);
        let (work, next) = match op {
            Op::Action { leaf, point, .. } => return self.action(leaf, point),
            Op::Condition {
                leaf,
                point,
                yes,
                no,
            } => {
                let call = &glue.leaves[leaf.index()].call;
                self.branch(format!("{{ point = {point}; {call} }}"), yes, no)
            }
            Op::Poll {
                leaf,
                cursor,
                first,
                next,
            } => {
                let call = &glue.leaves[leaf.index()].call;
                let keep = state.write(cursor, "answer as i32");
                let gather = if first { "=" } else { "|=" };
                let work = format!("answer = {call}; {keep} point {gather} answer as i32;");
                (work, next)
            }
            Op::Gathered {
                success,
                failure,
                running,
            } => {
                let other = self.fork(AnswerFork::new(
                    true,
                    graph.target(failure),
                    graph.target(running),
                ));
                let gather = "answer = ::ticktree::Answer::gathered(point as u32);";
                let work = format!("{gather} if !matches!(answer, {SUCCESS}) {{ {other} }}");
                (work, success)
            }
            Op::Halt { leaf, next } => {
                let halt = glue.leaves[leaf.index()].halt.iter();
                (halt.map(|halt| format!("{halt};")).collect(), next)
            }
            Op::Script {
                script,
                into,
                yes,
                no,
                fault,
            } => {
                let (script, fault) = (&glue.scripts[script.index()], self.follow(fault));
                let keep = into.map_or(String::new(), |slot| state.write(slot, "value"));
                let (test, next) = self.branch("value != 0".into(), yes, no);
                let run = format!("let result: ::core::option::Option<i32> = {script};");
                let check =
                    format!("let ::core::option::Option::Some(value) = result else {{ {fault} }};");
                (format!("{{ {run} {check} {keep} {test} }}"), next)
            }
            Op::At { point, next } => (format!("point = {point};"), next),
            Op::Assign {
                slot,
                change,
                value,
                next,
            } => {
                let value = state.operand(value);
                let new = match (change, state.variable(slot.cell)) {
                    (AssignOperator::Set, _) | (_, None) => value,
                    (AssignOperator::Add, _) => {
                        format!("{}.wrapping_add({value})", state.read(slot))
                    }
                    (AssignOperator::Subtract, _) => {
                        format!("{}.wrapping_sub({value})", state.read(slot))
                    }
                };
                (state.write(slot, &new), next)
            }
            Op::Clear { first, count, next } => {
                let slots = (first.cell..first.cell + count).map(StateSlot::narrow);
                (slots.map(|slot| state.write(slot, "0")).collect(), next)
            }
            Op::AtLeast {
                slot,
                value,
                yes,
                no,
            } => {
                let test = format!("{} >= {}", state.read(slot), state.operand(value));
                self.branch(test, yes, no)
            }
            Op::Between {
                slot,
                low,
                high,
                yes,
                no,
            } => {
                let test = format!("matches!({}, {low}..={high})", state.read(slot));
                self.branch(test, yes, no)
            }
            Op::Passed {
                cursor,
                high,
                yes,
                no,
            } => {
                let halt = match graph.halt_and_finish(self.current) {
                    Some(end) => self.give(&state.call_halt_and_finish(&state.operand(end.cursor))),
                    None => self.follow(yes),
                };
                let cursor = state.read(cursor);
                let test = format!("point < {cursor} && {cursor} <= {high}");
                (format!("if {test} {{ {halt} }}"), no)
            }
            Op::Dispatch {
                slot,
                first,
                count,
                cases,
                otherwise,
            } => {
                let mut work = format!("match {} {{\n", state.read(slot));
                for (value, case) in (u32::from(first)..).zip(graph.cases(cases, count.into())) {
                    work += &format!("{value} => {},\n", self.goto(case));
                }
                (work + "_ => {} }", otherwise)
            }
            Op::Due { deadline, yes, no } => {
                let deadline = state.read(deadline);
                let test = format!("::ticktree::support::time_left({deadline}, now) <= 0");
                self.branch(test, yes, no)
            }
            Op::WakeAt { deadline, next } => {
                let deadline = state.read(deadline);
                let time = format!("::ticktree::support::wake_time({deadline}, now)");
                (state.wake_within(&time), next)
            }
            Op::Control {
                control,
                children,
                cases,
                into,
                next,
            } => (
                self.control(&glue.controls[control.index()], children, cases, into),
                next,
            ),
            Op::HaltControl { control, next } => (glue.control_call("halt", control.index()), next),
            Op::Call { routine, next } => (format!("{};", call(graph.target(routine))), next),
            // Each routine has a `point` of its own.
            Op::SavePoint { next, .. } | Op::RestorePoint { next, .. } => (String::new(), next),
            Op::Jump { to } | Op::Again { to, .. } => (String::new(), to),
            Op::Return { status } => return self.give(&format!("::ticktree::Status::{status:?}")),
        };
        work + &self.go_on(graph.target(next))
    }

    /// Ticks a clone of the user's control node, since its children need all of `self`.
    fn control(&self, code: &ControlCode, children: u16, cases: Label, into: StateSlot) -> String {
        let mut run = String::from("&mut |routine, context| match routine.0 {\n");
        for (case, start) in self.graph.cases(cases, 2 * u32::from(children)).enumerate() {
            run += &format!("{case} => {},\n", call(start));
        }
        run += "_ => ::ticktree::Status::Failure }";
        let was_idle = self.state.read(into);
        let arguments = format!("context, {children}, {was_idle} != 0, now, {run}");
        let tick = format!("::ticktree::support::tick_control(control, {arguments})");
        let keep = self.state.write(into, "status as i32");
        let wake = self.state.wake_within("wake");
        let ControlCode {
            place,
            before,
            after,
        } = code;
        let take = format!(
            "let mut clone = ::core::clone::Clone::clone(&{place}); let control = &mut clone;"
        );
        format!(
            "{{ {take} {before} let (status, wake) = {tick}; {after} {place} = clone; {keep} {wake} }}"
        )
    }

    fn action(&mut self, leaf: LeafId, point: ResumePoint) -> String {
        let after = self.graph.after_action(self.current);
        let after = after.expect("the op is an action");
        let call = &self.glue.leaves[leaf.index()].call;
        let mut text = format!("answer = {call}; point = {point};");
        if let Some(cursor) = after.stores_in {
            text += &self.state.write(cursor, "answer as i32");
        }
        let Some([success, failure, running]) = after.targets else {
            return text + &self.give("::core::convert::From::from(answer)");
        };
        // Success is taken to be the usual answer. The first child of a fallback is then the usual
        // way out, and is worth its own copy of the fork.
        let shared = self.graph.forks(self.current).find(|fork| {
            let actions = self.forks.get(fork);
            actions.is_some_and(|actions| fork.passes_on_success || actions[0] != self.current)
        });
        let other = match shared {
            Some(fork) => self.break_to(fork_label(fork)),
            None => self.fork(AnswerFork::new(true, failure, running)),
        };
        let (passing, next, hint) = match shared {
            Some(fork) if !fork.passes_on_success => (FAILURE, failure, ""),
            _ => (SUCCESS, success, "::core::hint::cold_path();"),
        };
        text += &format!("if !matches!(answer, {passing}) {{ {hint} {other} }}");
        text + &self.go_on(next)
    }

    fn go_on(&mut self, target: u32) -> String {
        if self.falls_to == Some(target) {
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

    fn fork(&mut self, fork: AnswerFork) -> String {
        let (running, finished) = (self.goto(fork.running), self.goto(fork.finished));
        format!("if let {RUNNING} = answer {{ {running} }} {finished};")
    }

    /// A test that leaves by one label, and the label that is left over.
    fn branch(&mut self, test: String, yes: Label, no: Label) -> (String, Label) {
        match self.falls_to == Some(self.graph.target(yes)) {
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
        self.used.entry(label).or_insert(self.current);
        text
    }
}

fn fork_label(fork: AnswerFork) -> String {
    let passes = u8::from(fork.passes_on_success);
    format!("'f{passes}_{}_{}", fork.finished, fork.running)
}
