//! The cycle, and the order of handlers, exits and entries.

use core::cmp::Reverse;
use core::ops::ControlFlow::{Break, Continue};

use heapless::Vec;
use heapless::vec::VecView;
use ticktree::{Inspect, Instant, Status};

use crate::chart::RaisedEvent;
use crate::walk::{Looped, PathWalk, Unrolled};
use crate::{Chart, Event, Priority, Response, Scope, State};

/// Up to this many states, `dispatch` has code of its own for each pair that a handler joins.
/// Build time grows with the fourth power of this number.
const MOST_PAIRED: usize = 6;

/// A running machine, with room for `N` outside events and `N` that its states raised.
/// `N` is at most 255.
#[derive(Debug)]
pub struct Machine<C: Chart, const N: usize = 8> {
    state: C::State,
    /// Whether the last cycle ended in a transition, so that its target has had no update.
    is_fresh: bool,
    chart: C,
    outside: Vec<PostedEvent<C::Event>, N, u8>,
    raised: Vec<RaisedEvent<C>, N, u8>,
}

#[derive(Debug)]
struct PostedEvent<E> {
    event: E,
    is_abnormal: bool,
}

#[derive(Clone, Copy)]
struct PendingTransition<S> {
    /// The state that asked for it: the active one or an ancestor.
    source: S,
    target: S,
}

/// Abnormal before ordinary, then by priority.
type TransitionRank = (bool, Priority);

/// The best transition asked for so far. The first wins a tie.
struct BestTransition<S>(Option<(TransitionRank, PendingTransition<S>)>);

impl<S> BestTransition<S> {
    fn offer(&mut self, rank: TransitionRank, transition: PendingTransition<S>) {
        if self.0.as_ref().is_none_or(|(best, _)| rank > *best) {
            self.0 = Some((rank, transition));
        }
    }

    fn take(&mut self) -> Option<PendingTransition<S>> {
        self.0.take().map(|(_, transition)| transition)
    }
}

impl<C: Chart, const N: usize> Machine<C, N> {
    /// Enters the initial state, after its ancestors.
    pub fn start(chart: C, context: &mut C::Context, now: Instant) -> Self {
        let mut machine = Self {
            state: C::State::INITIAL,
            is_fresh: true,
            chart,
            outside: Vec::new(),
            raised: Vec::new(),
        };
        let (mut run, _) = machine.run(context, now);
        run.enter(C::State::INITIAL.path());
        machine
    }

    /// The innermost active state.
    pub fn state(&self) -> C::State {
        self.state
    }

    /// The active states, outermost first.
    pub fn path(&self) -> &'static [C::State] {
        self.state.path()
    }

    /// The chart, with its trees.
    pub fn chart(&self) -> &C {
        &self.chart
    }

    /// Leaves an event for the next cycle.
    ///
    /// # Errors
    /// Hands the event back if the queue is full.
    pub fn post(&mut self, event: C::Event) -> Result<(), C::Event> {
        self.enqueue(event, false)
    }

    /// Leaves an event that goes before every ordinary one, as does the transition that it causes.
    ///
    /// # Errors
    /// If the queue is full, the ordinary event that would be served last makes room and is handed
    /// back. The abnormal one is handed back only if there is no ordinary one.
    pub fn post_abnormal(&mut self, event: C::Event) -> Result<(), C::Event> {
        let Err(event) = self.enqueue(event, true) else {
            return Ok(());
        };
        let least = (self.outside.iter().enumerate().rev())
            .filter(|(_, posted)| !posted.is_abnormal)
            .min_by_key(|(_, posted)| posted.event.priority(self.state));
        let Some((index, _)) = least else {
            return Err(event);
        };
        let displaced = remove(&mut self.outside, index);
        self.enqueue(event, true)?;
        displaced.map_or(Ok(()), |displaced| Err(displaced.event))
    }

    /// Runs one cycle, which takes at most two transitions.
    ///
    /// It serves the abnormal events and then the outside ones, takes the best transition, updates
    /// the active states and ticks their trees, serves the raised events, and takes one more.
    pub fn cycle(&mut self, context: &mut C::Context, now: Instant) {
        let (mut run, outside) = self.run(context, now);
        let mut candidate = BestTransition(None);

        let active = *run.state;
        let rank =
            |posted: &PostedEvent<C::Event>| (posted.is_abnormal, posted.event.priority(active));
        while let Some(index) = first_best(outside.iter().map(rank))
            && let Some(PostedEvent { event, is_abnormal }) = remove(outside, index)
        {
            run.serve(&event, None, is_abnormal, &mut candidate);
        }
        run.take_best(&mut candidate);

        run.update(&mut candidate);

        // What is raised from here on waits for the next cycle, which keeps this one bounded.
        let active = *run.state;
        for waiting in (1..=run.scope.raised.len()).rev() {
            let due = run.scope.raised.iter().take(waiting);
            if let Some(index) = first_best(due.map(|raised| raised.event.priority(active)))
                && let Some(RaisedEvent { event, by }) = remove(run.scope.raised, index)
            {
                run.serve(&event, Some(by), false, &mut candidate);
            }
        }
        let is_fresh = candidate.0.is_some();
        run.take_best(&mut candidate);
        self.is_fresh = is_fresh;
    }

    /// Hands one event straight to the active state, and takes its transition at once.
    ///
    /// No update runs, and queued or raised events wait for a [`cycle`](Self::cycle).
    #[inline]
    pub fn dispatch(&mut self, event: &C::Event, context: &mut C::Context, now: Instant) {
        let (mut run, _) = self.run(context, now);
        let mut transition = None;
        run.state.as_constant(
            #[inline(always)]
            |active| {
                transition = run.bubble::<Unrolled>(active, event, None);
                if const { C::State::COUNT <= MOST_PAIRED }
                    && let Some(PendingTransition { source, target }) = transition.take()
                {
                    target.as_constant(
                        #[inline(always)]
                        |target| run.take::<Unrolled>(active, PendingTransition { source, target }),
                    );
                }
            },
        );
        if let Some(transition) = transition {
            run.take::<Unrolled>(*run.state, transition);
        }
    }

    /// Whether events are waiting, or the last cycle entered a state after its updates.
    pub fn wants_cycle(&self) -> bool {
        self.is_fresh || !self.outside.is_empty() || !self.raised.is_empty()
    }

    /// Shows each active state's tree to `visit`, such as a scheduler's `follow`.
    pub fn each_tree(&mut self, mut visit: impl FnMut(&dyn Inspect)) {
        for &state in self.state.path() {
            if let Some(tree) = self.chart.tree(state) {
                visit(tree);
            }
        }
    }

    fn enqueue(&mut self, event: C::Event, is_abnormal: bool) -> Result<(), C::Event> {
        self.outside
            .push(PostedEvent { event, is_abnormal })
            .map_err(|posted| posted.event)
    }

    #[inline(always)]
    fn run<'a>(
        &'a mut self,
        context: &'a mut C::Context,
        now: Instant,
    ) -> (
        Dispatcher<'a, C>,
        &'a mut VecView<PostedEvent<C::Event>, u8>,
    ) {
        let run = Dispatcher {
            scope: Scope {
                context,
                now,
                state: self.state,
                raised: &mut self.raised,
            },
            chart: &mut self.chart,
            state: &mut self.state,
        };
        (run, &mut self.outside)
    }
}

/// `Vec::remove`, without the kilobytes of flash that its panic message and `memmove` bring.
fn remove<T>(queue: &mut VecView<T, u8>, index: usize) -> Option<T> {
    let mut item = queue.pop()?;
    for slot in queue.iter_mut().skip(index).rev() {
        core::mem::swap(slot, &mut item);
    }
    Some(item)
}

/// The position of the first of the largest.
fn first_best(ranks: impl Iterator<Item = impl Ord + Copy>) -> Option<usize> {
    let best = ranks.enumerate().min_by_key(|&(_, rank)| Reverse(rank));
    best.map(|(index, _)| index)
}

/// A machine and its context, for the length of one call.
struct Dispatcher<'a, C: Chart> {
    chart: &'a mut C,
    state: &'a mut C::State,
    scope: Scope<'a, C>,
}

impl<C: Chart> Dispatcher<'_, C> {
    /// Offers an event to the active state and then its ancestors, until one takes it.
    #[inline(always)]
    fn bubble<W: PathWalk>(
        &mut self,
        active: C::State,
        event: &C::Event,
        raised_by: Option<C::State>,
    ) -> Option<PendingTransition<C::State>> {
        let mut transition = None;
        W::outwards(
            active.path(),
            #[inline(always)]
            |_, source| {
                if raised_by == Some(source) {
                    return Continue(());
                }
                let response = self.chart.handle(source, event, self.scope.of(source));
                let target = match response {
                    Response::Transition(target) => Some(target),
                    _ => (event.target(source))
                        .filter(|_| self.chart.allows(source, event, self.scope.context)),
                };
                transition = target.map(|target| PendingTransition { source, target });
                match (response, target) {
                    (Response::Unhandled, None) => Continue(()),
                    _ => Break(()),
                }
            },
        );
        transition
    }

    fn serve(
        &mut self,
        event: &C::Event,
        raised_by: Option<C::State>,
        is_abnormal: bool,
        candidate: &mut BestTransition<C::State>,
    ) {
        if let Some(transition) = self.bubble::<Looped>(*self.state, event, raised_by) {
            let rank = (is_abnormal, event.priority(transition.source));
            candidate.offer(rank, transition);
        }
    }

    fn update(&mut self, candidate: &mut BestTransition<C::State>) {
        for &source in self.state.path() {
            let mut ask = |target: Option<C::State>| {
                if let Some(target) = target {
                    candidate.offer(
                        TransitionRank::default(),
                        PendingTransition { source, target },
                    );
                }
            };
            ask(self.chart.update(source, self.scope.of(source)));
            if let Some(tree) = self.chart.tree(source) {
                let status = tree.tick(self.scope.context, self.scope.now);
                if status != Status::Running {
                    ask(self.chart.tree_finished(source, status, &mut self.scope));
                }
            }
        }
    }

    fn take_best(&mut self, candidate: &mut BestTransition<C::State>) {
        if let Some(transition) = candidate.take() {
            self.take::<Looped>(*self.state, transition);
        }
    }

    #[inline(always)]
    fn take<W: PathWalk>(
        &mut self,
        active: C::State,
        PendingTransition { source, target }: PendingTransition<C::State>,
    ) {
        // What lies inside the source is left, as is the source in a self-transition.
        let most_kept = source.path().len() - usize::from(source == target);
        let to = target.path();
        let mut kept = 0;
        W::with_path(
            active,
            #[inline(always)]
            |path| {
                W::outwards(
                    path,
                    #[inline(always)]
                    |level, state| {
                        if level < most_kept && to.get(level) == Some(&state) {
                            kept = level + 1;
                            return Break(());
                        }
                        self.exit(state);
                        Continue(())
                    },
                )
            },
        );
        *self.state = target;
        W::with_path(
            target,
            #[inline(always)]
            |path| {
                W::inwards(
                    path,
                    #[inline(always)]
                    |level, state| {
                        if level >= kept {
                            self.chart.enter(state, self.scope.of(state));
                        }
                    },
                )
            },
        );
    }

    #[inline(always)]
    fn exit(&mut self, state: C::State) {
        if let Some(tree) = self.chart.tree(state) {
            tree.reset(self.scope.context, self.scope.now);
        }
        self.chart.exit(state, self.scope.of(state));
    }

    #[inline(always)]
    fn enter(&mut self, states: &[C::State]) {
        for &state in states {
            self.chart.enter(state, self.scope.of(state));
        }
    }
}
