//! Random charts and events, against a naive second statement of the rules.

use std::cell::RefCell;
use std::cmp::Reverse;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ticktree::Instant;
use ticktree_hsm::{Chart, Event, Machine, Priority, Response, Scope, State};

const STATES: usize = 7;
const EVENTS: usize = 4;
const CAPACITY: usize = 6;

/// What one state does about one event.
#[derive(Clone, Copy, Debug)]
struct Reaction {
    response: Response<usize>,
    declared: Option<usize>,
    is_allowed: bool,
    raises: Option<usize>,
    priority: i32,
}

#[derive(Clone, Debug)]
struct Row {
    parent: Option<usize>,
    reactions: [Reaction; EVENTS],
    /// What the entry, update and exit actions raise.
    raises: [Option<usize>; 3],
    update_goes: Option<usize>,
}

#[derive(Clone, Debug)]
enum Input {
    /// Events, each with whether it is abnormal.
    Cycle(Vec<(usize, bool)>),
    Dispatch(usize),
}

#[derive(Debug, PartialEq)]
enum Call {
    Enter(usize),
    Update(usize),
    Exit(usize),
    Handle(usize, usize),
}

fn lineage(rows: &[Row], state: usize) -> Vec<usize> {
    let mut path = rows[state].parent.map_or(vec![], |up| lineage(rows, up));
    path.push(state);
    path
}

thread_local! {
    /// The chart under test, which `State` and `Event` have no other way to reach.
    static ROWS: RefCell<Vec<Row>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Numbered(usize);

impl Numbered {
    fn row(self) -> Row {
        ROWS.with_borrow(|rows| rows[self.0].clone())
    }
}

impl State for Numbered {
    const INITIAL: Self = Self(STATES - 1);
    const COUNT: usize = STATES;

    fn path(self) -> &'static [Self] {
        let path = ROWS.with_borrow(|rows| lineage(rows, self.0));
        Vec::leak(path.into_iter().map(Self).collect())
    }
    fn parent(self) -> Option<Self> {
        self.row().parent.map(Self)
    }
    fn name(self) -> &'static str {
        "numbered"
    }
}

impl Event<Numbered> for usize {
    fn priority(&self, state: Numbered) -> Priority {
        Priority(state.row().reactions[*self].priority)
    }
    fn target(&self, state: Numbered) -> Option<Numbered> {
        state.row().reactions[*self].declared.map(Numbered)
    }
}

struct Tabled;

fn act(scope: &mut Scope<Tabled>, call: Call, raises: Option<usize>) {
    scope.context.push(call);
    if let Some(event) = raises {
        let _ = scope.raise(event);
    }
}

impl Chart for Tabled {
    type State = Numbered;
    type Event = usize;
    type Context = Vec<Call>;

    fn enter(&mut self, state: Numbered, scope: &mut Scope<Self>) {
        act(scope, Call::Enter(state.0), state.row().raises[0]);
    }
    fn update(&mut self, state: Numbered, scope: &mut Scope<Self>) -> Option<Numbered> {
        act(scope, Call::Update(state.0), state.row().raises[1]);
        state.row().update_goes.map(Numbered)
    }
    fn exit(&mut self, state: Numbered, scope: &mut Scope<Self>) {
        act(scope, Call::Exit(state.0), state.row().raises[2]);
    }
    fn handle(
        &mut self,
        state: Numbered,
        &event: &usize,
        scope: &mut Scope<Self>,
    ) -> Response<Numbered> {
        let reaction = state.row().reactions[event];
        act(scope, Call::Handle(state.0, event), reaction.raises);
        match reaction.response {
            Response::Handled => Response::Handled,
            Response::Unhandled => Response::Unhandled,
            Response::Transition(target) => Response::Transition(Numbered(target)),
        }
    }
    fn allows(&self, state: Numbered, &event: &usize, _: &Vec<Call>) -> bool {
        state.row().reactions[event].is_allowed
    }
}

struct Wish {
    is_abnormal: bool,
    priority: i32,
    source: usize,
    target: usize,
}

/// Keeps the active states on a stack, and sorts whole lists.
#[derive(Default)]
struct Model {
    rows: Vec<Row>,
    stack: Vec<usize>,
    /// Events, each with the state that raised it.
    raised: Vec<(usize, usize)>,
    /// Raised events that still hold a place in the queue while an earlier one is served.
    unserved: usize,
    wishes: Vec<Wish>,
    calls: Vec<Call>,
}

impl Model {
    fn act(&mut self, call: Call, state: usize, raises: Option<usize>) {
        self.calls.push(call);
        if self.raised.len() + self.unserved < CAPACITY {
            self.raised.extend(raises.map(|event| (event, state)));
        }
    }

    fn priority(&self, event: usize) -> i32 {
        self.rows[*self.stack.last().unwrap()].reactions[event].priority
    }

    fn descend_to(&mut self, target: usize) {
        for state in lineage(&self.rows, target) {
            if !self.stack.contains(&state) {
                self.stack.push(state);
                self.act(Call::Enter(state), state, self.rows[state].raises[0]);
            }
        }
    }

    fn serve(&mut self, event: usize, raiser: Option<usize>, is_abnormal: bool) {
        let offered = self.stack.clone().into_iter().rev();
        for source in offered.filter(|&state| Some(state) != raiser) {
            let reaction = self.rows[source].reactions[event];
            self.act(Call::Handle(source, event), source, reaction.raises);
            let declared = reaction.declared.filter(|_| reaction.is_allowed);
            match (reaction.response, declared) {
                (Response::Transition(target), _) | (_, Some(target)) => {
                    return self.wishes.push(Wish {
                        is_abnormal,
                        priority: reaction.priority,
                        source,
                        target,
                    });
                }
                (Response::Handled, None) => return,
                (Response::Unhandled, None) => {}
            }
        }
    }

    fn grant_best_wish(&mut self) {
        let mut wishes = std::mem::take(&mut self.wishes);
        wishes.sort_by_key(|wish| (!wish.is_abnormal, Reverse(wish.priority)));
        let Some(&Wish { source, target, .. }) = wishes.first() else {
            return;
        };
        while let Some(&top) = self.stack.last() {
            let holds = |state| lineage(&self.rows, state).contains(&top);
            if holds(source) && holds(target) && [source, target] != [top, top] {
                break;
            }
            self.stack.pop();
            self.act(Call::Exit(top), top, self.rows[top].raises[2]);
        }
        self.descend_to(target);
    }

    fn cycle(&mut self, mut events: Vec<(usize, bool)>) {
        events.sort_by_key(|&(event, is_abnormal)| (!is_abnormal, Reverse(self.priority(event))));
        for (event, is_abnormal) in events {
            self.serve(event, None, is_abnormal);
        }
        self.grant_best_wish();
        for source in self.stack.clone() {
            self.act(Call::Update(source), source, self.rows[source].raises[1]);
            self.wishes
                .extend(self.rows[source].update_goes.map(|target| Wish {
                    is_abnormal: false,
                    priority: 0,
                    source,
                    target,
                }));
        }
        let mut raised = std::mem::take(&mut self.raised);
        raised.sort_by_key(|&(event, _)| Reverse(self.priority(event)));
        self.unserved = raised.len();
        for (event, raiser) in raised {
            self.unserved -= 1;
            self.serve(event, Some(raiser), false);
        }
        self.grant_best_wish();
    }
}

fn rare(below: usize) -> impl Strategy<Value = Option<usize>> {
    prop::option::weighted(0.15, 0..below)
}

fn reaction() -> impl Strategy<Value = Reaction> {
    let response = prop_oneof![
        1 => Just(Response::Handled),
        3 => Just(Response::Unhandled),
        2 => (0..STATES).prop_map(Response::Transition),
    ];
    (response, rare(STATES), any::<bool>(), rare(EVENTS), -1..3).prop_map(
        |(response, declared, is_allowed, raises, priority)| Reaction {
            response,
            declared,
            is_allowed,
            raises,
            priority,
        },
    )
}

fn row(state: usize) -> impl Strategy<Value = Row> {
    let reactions = prop::array::uniform(reaction());
    let raises = prop::array::uniform(rare(EVENTS));
    (0..=state, reactions, raises, rare(STATES)).prop_map(
        move |(parent, reactions, raises, update_goes)| Row {
            parent: (parent < state).then_some(parent),
            reactions,
            raises,
            update_goes,
        },
    )
}

fn input() -> impl Strategy<Value = Input> {
    let posted = (0..EVENTS, prop::bool::weighted(0.15));
    prop_oneof![
        prop::collection::vec(posted, 0..=CAPACITY).prop_map(Input::Cycle),
        (0..EVENTS).prop_map(Input::Dispatch),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..Default::default() })]

    #[test]
    fn the_machine_makes_the_calls_of_the_model(
        rows in (0..STATES).map(row).collect::<Vec<_>>(),
        inputs in prop::collection::vec(input(), 1..30),
    ) {
        ROWS.set(rows.clone());
        let mut model = Model { rows, ..Model::default() };
        model.descend_to(STATES - 1);
        let mut calls = Vec::new();
        let mut machine = Machine::<_, CAPACITY>::start(Tabled, &mut calls, Instant::ZERO);
        for input in inputs {
            match input {
                Input::Dispatch(event) => {
                    machine.dispatch(&event, &mut calls, Instant::ZERO);
                    model.serve(event, None, false);
                    model.grant_best_wish();
                }
                Input::Cycle(events) => {
                    for &(event, is_abnormal) in &events {
                        let post = if is_abnormal { Machine::post_abnormal } else { Machine::post };
                        post(&mut machine, event).unwrap();
                    }
                    machine.cycle(&mut calls, Instant::ZERO);
                    model.cycle(events);
                }
            }
            prop_assert_eq!(&calls, &model.calls);
            prop_assert!(machine.path().iter().map(|state| &state.0).eq(&model.stack));
        }
    }
}
