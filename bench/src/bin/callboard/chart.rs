//! fsm, as a chart that is data and names the game's actions and guards.

use callboard_chart::{Action, AddCharts, Chart, ChartState, Signal, Statechart, Transition};
use callboard_core::{App, AppBuilder, Controller, Cx, Inputs, Inspect, Result, World, secs};
use peers::N;
use serde::{Deserialize, Serialize};

const STATES: [&str; 4] = ["idle", "patrol", "chase", "attack"];

#[derive(Clone, Serialize, Deserialize)]
struct Agent {
    rules: peers::Agent,
    wish: Option<u8>,
}

impl Controller for Agent {}

/// How the game tells the chart where to go.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// An update answers with an event, as a handler in statig returns a transition.
    Answers,
    /// An update sends a signal through the world's queue, as a machine's state calls `cx.go`.
    Signals,
    /// The chart asks three guards on every tick.
    Guards,
    /// Nothing comes: each state waits for a signal or an hour.
    Waiting,
}

fn update_and_answer<const S: u8>(cx: &mut Cx) -> Result<Option<&'static str>> {
    Ok(cx.get_mut::<Agent>()?.rules.update(S).map(|next| STATES[usize::from(next)]))
}

fn update_and_send<const S: u8>(cx: &mut Cx) -> Result {
    if let Some(next) = cx.get_mut::<Agent>()?.rules.update(S) {
        let me = cx.me();
        cx.send(me, Signal::new(STATES[usize::from(next)]));
    }
    Ok(())
}

fn update_and_wish<const S: u8>(cx: &mut Cx) -> Result {
    let agent = cx.get_mut::<Agent>()?;
    agent.wish = agent.rules.update(S);
    Ok(())
}

fn state<const S: u8>(app: &mut AppBuilder, style: Style) -> ChartState {
    let name = STATES[usize::from(S)];
    let [enter, update, exit, wants] = ["enter", "update", "exit", "wants"].map(|verb| format!("{verb}_{name}"));
    app.chart_action(&enter, |cx| Ok(cx.get_mut::<Agent>()?.rules.enter(S)));
    match style {
        Style::Answers | Style::Waiting => app.chart_task(&update, update_and_answer::<S>),
        Style::Signals => app.chart_action(&update, update_and_send::<S>),
        Style::Guards => app.chart_action(&update, update_and_wish::<S>),
    };
    app.chart_action(&exit, |cx| Ok(cx.get_mut::<Agent>()?.rules.exit(S)));
    app.chart_guard(&wants, |cx| Ok(cx.get::<Agent>()?.wish == Some(S)));

    let state = ChartState::new(name).enter(Action::call(&enter)).exit(Action::call(&exit));
    let state = match style {
        Style::Waiting => state.transition(Transition::after(secs(3600.0)).to("idle")),
        _ => state.update(Action::call(&update)),
    };
    STATES.iter().filter(|other| **other != name).fold(state, |state, other| match style {
        Style::Guards => state.transition(Transition::always().when(&format!("wants_{other}()")).to(other)),
        _ => state.transition(Transition::on(other).to(other)),
    })
}

pub fn run(name: &str, style: Style) {
    let mut app = App::builder();
    let states = [state::<0>, state::<1>, state::<2>, state::<3>].map(|state| state(&mut app, style));
    // The first state differs from agent to agent, and a variable picks it.
    let pick = |(number, name)| Transition::always().when(&format!("first == {number}")).to(name);
    let start = STATES.into_iter().enumerate().map(pick).fold(ChartState::new("start"), ChartState::transition);
    let chart = states.into_iter().fold(Chart::new().needs("first").state(start), Chart::state);
    let mut world = World::new(&app.controller::<Agent>("Agent").chart("brain", chart).build().unwrap(), 0);
    world.edit(|cx| {
        for (rules, first) in (0..N).map(peers::Agent::new) {
            let agent = cx.spawn((Agent { rules, wish: None }, Statechart::new("brain"))).unwrap();
            cx.set_var(agent, "first", u32::from(first)).unwrap();
        }
    });
    let checksum = |world: &mut World| {
        let number = |actor| STATES.iter().position(|name| world.of::<Statechart>(actor).unwrap().is_in(name));
        let hash = |actor| world.of::<Agent>(actor).unwrap().rules.hash(number(actor).unwrap() as u8);
        peers::sum(world.actors::<Agent>().map(hash))
    };
    peers::simple(name, world, |world, _| world.step(&Inputs::new()), checksum);
}
