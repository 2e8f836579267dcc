//! plan, with a system that runs plainly or in parallel.

use crate::Transform;
use callboard_core::*;
use peers::{PLANNERS, Tally};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Planner {
    rules: peers::Planner,
    target: Actor,
}

impl Controller for Planner {}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Plan<const PARALLEL: bool>(Tally);

impl<const PARALLEL: bool> System for Plan<PARALLEL> {
    fn describe(this: &mut DescribeSystem<Self>) {
        let each_tick = Trigger::each_tick(Phase::Simulate);
        this.group(Group::of::<Planner>());
        if PARALLEL {
            this.react_in_parallel::<&mut Planner>(each_tick, |_, planner, cx| {
                if let Some(score) = planner.rules.step(&cx.of::<Transform>(planner.target)?.0) {
                    cx.afterwards(move |plan, _| {
                        plan.0.record(score);
                        Ok(())
                    });
                }
                Ok(())
            });
        } else {
            this.react_to_group(each_tick, |plan, cx| {
                let target = cx.of::<Transform>(cx.get::<Planner>()?.target)?.0;
                if let Some(score) = cx.get_mut::<Planner>()?.rules.step(&target) {
                    plan.0.record(score);
                }
                Ok(())
            });
        }
    }
}

fn run<const PARALLEL: bool>() {
    let mut app = App::builder();
    app.controller::<Transform>("Transform").controller::<Planner>("Planner");
    let mut world = World::new(&app.system("Plan", Plan::<PARALLEL>::default()).build().unwrap(), 0);
    world.edit(|cx| {
        let actors: Vec<_> = (0..PLANNERS).map(|id| cx.spawn(Transform(peers::Transform::new(id))).unwrap()).collect();
        for ((rules, target), &actor) in (0..PLANNERS).map(peers::Planner::new).zip(&actors) {
            cx.add(actor, Planner { rules, target: actors[target] }).unwrap();
        }
    });
    let checksum = |world: &mut World| {
        let planners = world.actors::<Planner>().map(|actor| world.of::<Planner>(actor).unwrap().rules.hash());
        peers::sum(planners) ^ world.system::<Plan<PARALLEL>>().unwrap().0.hash()
    };
    peers::plan(world, |world| world.step(&Inputs::new()), checksum);
}

pub fn plainly() {
    run::<false>();
}

pub fn on_threads(threads: usize) {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().unwrap();
    run::<true>();
}
