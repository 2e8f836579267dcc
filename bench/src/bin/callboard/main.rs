//! callboard, written as a game would write it: ordinary hooks and look-ups, through the public API.

mod actors;
mod chart;
mod churn;
mod fsm;
mod lookup;
mod plan;
mod react;
mod scenery;
mod systems;

use callboard_core::Controller;
use peers::{AGED, CHURN, SNAPSHOT, TICK, run};
use serde::{Deserialize, Serialize};

/// The shared rules are another crate's types, so each controller wraps one.
#[derive(Clone, Serialize, Deserialize)]
struct Transform(peers::Transform);

impl Controller for Transform {}

fn main() {
    run(&[
        (TICK, "-", |w| peers::actors(w, actors::with_hooks)),
        (TICK, "system", |w| peers::actors(w, systems::by_rows)),
        (TICK, "members", |w| peers::actors(w, systems::one_by_one)),
        (AGED, "-", |w| peers::actors(w, actors::with_hooks)),
        (SNAPSHOT, "-", |w| peers::actors(w, actors::with_hooks)),
        ("snapshot_scenery", "-", |_| peers::scenery(scenery::Stage::new(false))),
        ("snapshot_scenery", "all", |_| peers::scenery(scenery::Stage::new(true))),
        (CHURN, "-", |w| churn::run(w, false)),
        (CHURN, "pooled", |w| churn::run(w, true)),
        ("fsm", "-", fsm::run),
        ("fsm", "chart", |w| chart::run(w, chart::Style::Answers)),
        ("fsm", "chart_signals", |w| chart::run(w, chart::Style::Signals)),
        ("fsm", "chart_guards", |w| chart::run(w, chart::Style::Guards)),
        ("fsm_waiting", "chart", |w| chart::run(w, chart::Style::Waiting)),
        ("react", "-", |w| react::run(w, 1)),
        ("react", "tenfold", |w| react::run(w, 10)),
        ("lookup", "-", lookup::run),
        ("plan", "-", |_| plan::plainly()),
        ("plan", "1_thread", |_| plan::on_threads(1)),
        ("plan", "2_threads", |_| plan::on_threads(2)),
    ]);
}
