//! Runs the worst-tick search on the board. `docs/worst-tick.md` gives the method.

use tickbench_model::trace::Event;
use tickbench_reports::{self as reports, Call, Coverage, Engine, Reply};
use tickbench_rig::Machine;
use tickbench_worst::{Search, Step, Stopwatch, Worst};
use ticktree::{Answer, Instant};

use super::Bench;
use crate::board::{Client, Setback, Trouble};
use crate::drive::{Beat, Form, Move, Slot, Subject, count};

/// The operating system may interrupt any one reading on `host`, so the least of these counts.
const READINGS_ON_HOST: usize = 3;

/// Searches one form of a tree that has been measured, and fills in its `worst`.
pub fn add(
    bench: &mut Bench<'_>,
    search: &Search<'_>,
    form: Form<'_>,
    benchmark: &mut reports::Benchmark,
) -> Result<(), Setback> {
    let label = format!(
        "the worst tick of {} ({})",
        benchmark.tree, benchmark.engine
    );
    let on_host = bench.session.board().machine == Machine::Host;
    let readings = if on_host { READINGS_ON_HOST } else { 1 };
    let found = bench.session.attempt(&label, bench.firmware, |client| {
        search.measure(&mut Board {
            client,
            subject: form.subject,
            readings,
        })
    })?;
    let mut worst = report(
        found,
        form,
        &format!("{} ({})", benchmark.tree, benchmark.engine),
    );
    // Hand-written code has states of its own that the search cannot see, and a time is no bound.
    let can_be_exhaustive = benchmark.engine != Engine::IfElse && !on_host;
    // A cache can make a tick cost more than it did when the search met it.
    let seen = if on_host { 0 } else { benchmark.tick.max };
    if worst.coverage == Coverage::Exhaustive && (!can_be_exhaustive || seen > worst.cycles) {
        worst.coverage = Coverage::Found;
    }
    worst.cycles = worst.cycles.max(seen);
    benchmark.worst = Some(worst);
    Ok(())
}

fn report(mut worst: Worst, form: Form<'_>, name: &str) -> reports::Worst {
    let call = |&(node, event)| Call {
        name: form.tree.definition().node(node).name.clone(),
        node: Some(node.index()),
        reply: match event {
            Event::Answered(Answer::Success) => Reply::Success,
            Event::Answered(Answer::Failure) => Reply::Failure,
            Event::Answered(Answer::Running) => Reply::Running,
            Event::Halted => Reply::Halted,
        },
    };
    worst.witness.id = name.into();
    reports::Worst {
        cycles: worst.cost,
        coverage: match worst.coverage {
            tickbench_worst::Coverage::Exhaustive => Coverage::Exhaustive,
            tickbench_worst::Coverage::Found => Coverage::Found,
            tickbench_worst::Coverage::Estimate => Coverage::Estimate,
        },
        ticks: Some(worst.ticks() as u64),
        path: worst.path.iter().map(call).collect(),
        witness: Some(serde_json::to_value(&worst.witness).expect("a case is JSON")),
    }
}

struct Board<'a> {
    client: &'a mut Client,
    subject: Subject<'a>,
    readings: usize,
}

impl Stopwatch for Board<'_> {
    type Error = Trouble;

    fn time(&mut self, steps: &[Step]) -> Result<Vec<u32>, Trouble> {
        let mut at = Instant::ZERO;
        let beats = steps.iter().map(|step| {
            at = at + step.advance;
            let sets = step.set.iter().map(|setting| {
                (
                    Slot::Entry(setting.entry.0),
                    setting.value.as_value().into(),
                )
            });
            Beat {
                made: Move {
                    at,
                    sets: sets.collect(),
                    act: step.act,
                },
                answers: step.answers.clone(),
                halts: step.halts,
                status: Some(step.status),
            }
        });
        let beats: Vec<Beat> = beats.collect();
        let mut least = count(self.client, self.subject, &beats)?.ticks;
        for _ in 1..self.readings {
            let again = count(self.client, self.subject, &beats)?.ticks;
            least
                .iter_mut()
                .zip(again)
                .for_each(|(least, again)| *least = again.min(*least));
        }
        Ok(least)
    }
}

#[cfg(test)]
mod tests {
    use tickbench_image::OptLevel;
    use tickbench_model::random::{Recipe, Trial};
    use tickbench_model::trace::{Act, Case};
    use tickbench_rig::BoardOptions;
    use tickbench_worst::{Budget, LeafCosts};
    use ticktree_xml::Definition;

    use super::*;
    use crate::board::Session;
    use crate::progress::Progress;
    use crate::tree::Tree;
    use crate::workshop::{Needs, Workshop};

    /// A small tree, with a long random history of it.
    fn random_case(seed: u64) -> (Tree, Case) {
        let recipe = Recipe {
            scripts: false,
            ..Recipe::of(5 + seed as usize % 6)
        };
        let case = Trial::random(recipe.grow(seed), 400, seed)
            .to_case(String::new())
            .unwrap();
        (
            Tree::new(Definition::parse(&case.xml, &case.options()).unwrap()).unwrap(),
            case,
        )
    }

    #[test]
    fn no_tick_on_the_board_costs_more_than_an_exhaustive_figure() {
        let selection = BoardOptions::default().select().unwrap();
        let mut session = Session::open(&selection, None, Progress::hidden()).unwrap();
        let workshop = Workshop::new(&selection, OptLevel::default(), Progress::hidden());
        let count_of_trees =
            std::env::var("PROPERTY_SCALE").map_or(1, |scale| scale.parse().unwrap()) * 20;
        let cases: Vec<_> = (0..count_of_trees).map(random_case).collect();
        let mut exhaustive = 0;
        let ran = workshop.for_each(
            &cases,
            |(tree, _)| Needs {
                counted: Some(tree),
                tables: true,
                ..Needs::default()
            },
            |(tree, case), firmware| {
                let firmware = firmware?;
                let searched =
                    tickbench_worst::Subject::new(tree.definition(), LeafCosts::default());
                let search = Search::new(
                    &searched,
                    Budget {
                        guided_calls: 0,
                        ..Budget::USUAL
                    },
                );
                let beats = case.timed_steps().map(|(at, step)| {
                    let events = step.expected.calls.iter().map(|call| call.event);
                    Beat::new(Move::new(at, step.act), events, step.expected.status)
                });
                let beats: Vec<_> = beats.collect();
                assert!(beats.iter().any(|beat| beat.made.act == Act::Halt));
                for Form { subject, .. } in [Form::compiled(tree), Form::sent(tree)] {
                    let (worst, again, random) = session.attempt("test", firmware, |client| {
                        let mut board = Board {
                            client,
                            subject,
                            readings: 1,
                        };
                        let worst = search.measure(&mut board)?;
                        let again = board.time(&worst.history)?.pop();
                        Ok((worst, again, count(client, subject, &beats)?.ticks))
                    })?;
                    assert_eq!(again.map(u64::from), Some(worst.cost), "{}", case.xml);
                    if worst.coverage == tickbench_worst::Coverage::Exhaustive {
                        exhaustive += 1;
                        assert!(random.into_iter().max() <= again, "{}", case.xml);
                    }
                }
                Ok(())
            },
        );
        ran.unwrap();
        assert!(exhaustive > count_of_trees, "{exhaustive}");
    }
}
