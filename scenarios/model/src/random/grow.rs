//! Growing a random tree.

use fastrand::Rng;
use ticktree::{ControlId, Hooks, LeafId, Node, Number, ScriptId, Status};

use crate::Branch;

/// The most levels that a tree may have.
const DEEPEST: usize = 200;

/// What sort of tree to grow.
#[derive(Clone, Copy, Debug)]
pub struct TreeRecipe {
    /// How many nodes: from 1 to 5,000.
    pub nodes: usize,
    /// How they are spread.
    pub branching: Branching,
    /// Whether hooks, and nodes that need scripts, may appear.
    pub scripts: bool,
    /// Whether timers may appear.
    pub timers: bool,
    /// Whether custom controls may appear.
    pub controls: bool,
}

/// How a tree's nodes are spread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branching {
    /// A few children a node.
    Bushy,
    /// Up to 300 children a node.
    Wide,
    /// Most of the nodes lie under one child, to a depth of 200.
    Deep,
}

impl TreeRecipe {
    /// A bushy tree that may hold any kind of node.
    pub const fn of(nodes: usize) -> Self {
        Self {
            nodes,
            branching: Branching::Bushy,
            scripts: true,
            timers: true,
            controls: true,
        }
    }

    /// Grows a tree that the builder accepts. No two nodes share a leaf, a script or a control.
    pub fn grow(self, seed: u64) -> Branch {
        let mut rng = Rng::with_seed(seed);
        let share = [0.15, 0.3, 1.0][rng.usize(..3)];
        let mut grower = TreeGrower {
            recipe: Self {
                scripts: self.scripts && rng.u8(..4) > 0,
                ..self
            },
            favoured: std::array::from_fn(|_| rng.f32() < share),
            hook_chance: [0.0, 0.03, 0.15][rng.usize(..3)],
            skip_chance: [0.0, 0.3][rng.usize(..2)],
            rng,
            leaves: 0,
            scripts: 0,
            controls: 0,
        };
        grower.branch(self.nodes, DEEPEST)
    }
}

/// The kinds are numbered: first the leaves, then the decorators, then the control nodes.
const FIRST_DECORATOR: usize = 7;
const FIRST_CONTROL: usize = 22;
const KINDS: usize = 40;

struct TreeGrower {
    recipe: TreeRecipe,
    rng: Rng,
    favoured: [bool; KINDS],
    hook_chance: f32,
    skip_chance: f32,
    leaves: u16,
    scripts: u16,
    controls: u16,
}

impl TreeGrower {
    fn branch(&mut self, nodes: usize, levels: usize) -> Branch {
        let sizes = self.split(nodes - 1, levels - 1);
        let node = self.node(sizes.len());
        let hooks = self.hooks();
        let children = sizes
            .into_iter()
            .map(|size| self.branch(size, levels - 1))
            .collect();
        Branch {
            node,
            hooks,
            children,
        }
    }

    /// Shares `nodes` out among some children.
    fn split(&mut self, nodes: usize, levels: usize) -> Vec<usize> {
        if nodes == 0 || levels == 1 {
            return vec![1; nodes];
        }
        let most = match self.recipe.branching {
            Branching::Wide => 300,
            Branching::Bushy => 5,
            Branching::Deep => 3,
        };
        let count = if self.rng.u8(..4) == 0 {
            1
        } else {
            self.rng.usize(1..=most.min(nodes))
        };
        let mut cuts: Vec<usize> = if self.recipe.branching == Branching::Deep && levels > 20 {
            let spine = self.rng.usize(..count);
            (1..count)
                .map(|cut| if cut > spine { nodes - count } else { 0 })
                .collect()
        } else {
            (1..count)
                .map(|_| self.rng.usize(..=nodes - count))
                .collect()
        };
        cuts.extend([0, nodes - count]);
        cuts.sort_unstable();
        cuts.windows(2).map(|pair| pair[1] - pair[0] + 1).collect()
    }

    fn node(&mut self, children: usize) -> Node {
        loop {
            let kind = match children {
                0 if self.rng.bool() => 0,
                0 => self.rng.usize(..FIRST_DECORATOR),
                1 => self.rng.usize(FIRST_DECORATOR..KINDS),
                _ => self.rng.usize(FIRST_CONTROL..KINDS),
            };
            if kind > 1 && !self.favoured[kind] && self.rng.u8(..32) > 0 {
                continue;
            }
            let ids = (self.scripts, self.controls);
            if let Some(node) = self.kind(kind, children)
                && (node.arity().min..=node.arity().max).contains(&(children as u16))
            {
                return node;
            }
            (self.scripts, self.controls) = ids;
        }
    }

    /// `None` if the recipe rules this kind out.
    fn kind(&mut self, kind: usize, children: usize) -> Option<Node> {
        let all = children as i32;
        Some(match kind {
            0 => Node::Action(LeafId(next(&mut self.leaves))),
            1 => Node::Condition(LeafId(next(&mut self.leaves))),
            2 => Node::AlwaysSuccess,
            3 => Node::AlwaysFailure,
            4 => Node::Sleep { msec: self.time()? },
            5 => Node::Script(self.script()?),
            6 => Node::ScriptCondition(self.script()?),

            FIRST_DECORATOR => Node::Inverter,
            8 => Node::ForceSuccess,
            9 => Node::ForceFailure,
            10 => Node::SubTree,
            11 => Node::KeepRunningUntilFailure,
            12 => Node::Repeat {
                num_cycles: self.number(-2, 4),
            },
            13 => Node::RetryUntilSuccessful {
                num_attempts: self.number(-2, 4),
            },
            14 => Node::RepeatPerTick {
                count: self.rng.u32(..4),
            },
            15 => Node::RunOnce {
                then_skip: self.rng.u8(..3) > 0,
            },
            16 => Node::Timeout { msec: self.time()? },
            17 => Node::Delay {
                delay_msec: self.time()?,
            },
            18 => Node::Precondition {
                test: self.script()?,
                otherwise: self.status(4),
            },
            19 => Node::WhenUpdated {
                updated: self.script()?,
                otherwise: self.status(2),
            },
            20 => Node::Loop {
                start: self.script()?,
                pop: self.script()?,
                if_empty: self.status(4),
            },
            21 if self.recipe.timers => Node::RateController {
                period_msec: self.rng.i32(1..20),
            },

            FIRST_CONTROL => Node::Sequence,
            23 => Node::Fallback,
            24 => Node::AsyncSequence,
            25 => Node::AsyncFallback,
            26 => Node::SequenceWithMemory,
            27 => Node::ReactiveSequence,
            28 => Node::ReactiveFallback,
            29 => Node::ReactiveParallel {
                threshold: self.rng.u16(1..=children as u16),
            },
            30 if self.rng.bool() => Node::Parallel {
                success_count: Number::Fixed(-1),
                failure_count: Number::Fixed(1),
            },
            30 => Node::Parallel {
                success_count: self.number(-all - 2, all),
                failure_count: self.number(-all - 2, all),
            },
            31 => Node::ParallelAll {
                max_failures: self.number(-all - 2, all),
            },
            32 => Node::IfThenElse,
            33 => Node::WhileDoElse,
            34 => Node::TryCatch {
                catch_on_halt: self.rng.bool(),
            },
            35 if (3..=7).contains(&children) => Node::Switch {
                select: self.script()?,
            },
            36 if self.recipe.controls => Node::Custom(ControlId(next(&mut self.controls))),
            37 => Node::PipelineSequence,
            38 if children == 2 => Node::RecoveryNode {
                number_of_retries: self.rng.i32(0..3),
            },
            39 => Node::RoundRobin {
                wrap_around: self.rng.bool(),
            },
            _ => return None,
        })
    }

    fn hooks(&mut self) -> Hooks {
        let chance = self.hook_chance;
        Hooks {
            failure_if: self.hook(chance),
            success_if: self.hook(chance),
            skip_if: self.hook(chance + self.skip_chance),
            run_while: self.hook(chance),
            on_success: self.hook(chance),
            on_failure: self.hook(chance),
            post: self.hook(chance),
            on_halted: self.hook(chance * 3.0),
            // With no draw of its own, so that each seed's tree is otherwise the same.
            inputs: (self.rng.clone().f32() > 1.0 - chance * 2.0)
                .then(|| self.script())
                .flatten(),
        }
    }

    fn hook(&mut self, chance: f32) -> Option<ScriptId> {
        (self.rng.f32() < chance).then(|| self.script())?
    }

    fn script(&mut self) -> Option<ScriptId> {
        self.recipe
            .scripts
            .then(|| ScriptId(next(&mut self.scripts)))
    }

    fn number(&mut self, least: i32, most: i32) -> Number {
        match self.hook(0.25) {
            Some(script) => Number::Script(script),
            None => Number::Fixed(self.rng.i32(least..=most)),
        }
    }

    fn time(&mut self) -> Option<Number> {
        self.recipe.timers.then(|| self.number(0, 6))
    }

    fn status(&mut self, choices: usize) -> Status {
        [
            Status::Skipped,
            Status::Running,
            Status::Success,
            Status::Failure,
        ][self.rng.usize(..choices)]
    }
}

fn next(counter: &mut u16) -> u16 {
    *counter += 1;
    *counter - 1
}
