//! Runs a scenario that ticks a tree.
//!
//! A scenario is loaded, and its names are checked against its tree, before the board is touched
//! (`loaded`, `stand_ins`, `names`). It then runs once in each form of the tree (`run`).
//!
//! A step of the file may stand for many ticks, and `tick-until` does not know how many. So the
//! history is made as the board answers (`play`), and each step is held to its expectations
//! (`expect`). If the scenario has budgets, that history is taken again and counted (`budget`).
//!
//! A failure shows the tree with what each node did (`tree_dump`). A board cannot tell that, so the
//! reference model takes the same steps alongside (`follower`).

mod budget;
mod expect;
mod follower;
mod loaded;
mod names;
mod play;
mod run;
mod stand_ins;
mod tree_dump;

pub use loaded::LoadedScenario;
pub use play::ScenarioLog;
