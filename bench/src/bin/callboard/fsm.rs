//! fsm, with a type for each state.

use callboard_core::*;
use peers::N;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Agent(peers::Agent);

impl Controller for Agent {}

struct Brain;

impl MachineKind for Brain {}

#[derive(Clone, Serialize, Deserialize)]
struct Mood<const S: u8>;

impl<const S: u8> State for Mood<S> {
    type Machine = Brain;
    fn enter(&mut self, cx: &mut Cx) -> Result {
        cx.get_mut::<Agent>()?.0.enter(S);
        Ok(())
    }
    fn update(&mut self, cx: &mut Cx) -> Result {
        match cx.get_mut::<Agent>()?.0.update(S) {
            None => return Ok(()),
            Some(0) => cx.go(Mood::<0>)?,
            Some(1) => cx.go(Mood::<1>)?,
            Some(2) => cx.go(Mood::<2>)?,
            Some(_) => cx.go(Mood::<3>)?,
        };
        Ok(())
    }
    fn exit(&mut self, cx: &mut Cx) -> Result {
        cx.get_mut::<Agent>()?.0.exit(S);
        Ok(())
    }
}

pub fn run(name: &str) {
    let mut app = App::builder();
    app.controller::<Agent>("Agent").machine::<Brain>("Brain");
    app.state::<Mood<0>>("Idle").state::<Mood<1>>("Patrol").state::<Mood<2>>("Chase").state::<Mood<3>>("Attack");
    let mut world = World::new(&app.build().unwrap(), 0);
    let machines = [Machine::new(Mood::<0>), Machine::new(Mood::<1>), Machine::new(Mood::<2>), Machine::new(Mood::<3>)];
    world.edit(|cx| {
        for (agent, first) in (0..N).map(peers::Agent::new) {
            cx.spawn((Agent(agent), machines[usize::from(first)].clone())).unwrap();
        }
    });
    let checksum = |world: &mut World| {
        let number = |actor| {
            ["Idle", "Patrol", "Chase", "Attack"]
                .iter()
                .position(|&name| world.state_name::<Brain>(actor) == Some(name))
        };
        peers::sum(
            world.actors::<Agent>().map(|actor| world.of::<Agent>(actor).unwrap().0.hash(number(actor).unwrap() as u8)),
        )
    };
    peers::simple(name, world, |world, _| world.step(&Inputs::new()), checksum);
}
