//! How a chart and its game talk to each other.

use callboard_chart::{AddCharts, Signal, Statechart};
use callboard_core::{
    Controller, Cx, Describe, Error, Inspect, Machine, MachineKind, Pool, Prefab, Result, Spawn, State, secs,
};
use serde::{Deserialize, Serialize};

use crate::support::{Rig, app, assert_has, refusal, ron, scxml};

fn say(cx: &mut Cx, text: &str) -> Result {
    cx.trace("log", || text.to_owned());
    Ok(())
}

/// Whether the next tick calls the chart at all.
fn ticks(rig: &mut Rig) -> bool {
    rig.world.take_trace();
    rig.world.run(1).trace().iter().any(|line| line.contains("Statechart"))
}

#[test]
fn a_chart_that_waits_for_an_event_a_time_or_a_variable_is_not_called() {
    let mut app = app(ron(r#"vars: {"health": 1}, states: [
        State(name: "waiting", transitions: [(on: "go", to: "busy"), (after: 9, to: "busy"), (when: "health < 1", to: "busy")]),
        State(name: "busy", update: Call("work"), transitions: (on: "go", to: "polling")),
        State(name: "polling", transitions: [(when: "never()", to: "busy"), (on: "go", to: "waiting")])]"#));
    let mut rig = Rig::new(app.chart_action("work", |_| Ok(())).chart_guard("never", |_| Ok(false)));
    for expected in [false, true, true, false, true] {
        assert_eq!(ticks(&mut rig), expected, "in {}", rig.leaves());
        rig.send("go");
    }
}

#[test]
fn a_write_to_a_variable_wakes_a_chart_in_the_same_settle_point() {
    let mut rig = Rig::started(ron(r#"vars: {"health": 3}, states: [
        State(name: "alive", transitions: (when: "health <= 0", to: "dead")), State(name: "dead")]"#));
    assert_eq!(rig.set("health", 1), "");
    assert_eq!(rig.set("health", 0), "-alive +dead");
}

#[test]
fn the_actors_own_value_wins_over_a_default_and_a_needed_one_must_be_there() {
    let mut app =
        app(ron(r#"vars: {"health": 3}, needs: "speed", states: State(name: "a", enter: Log("health * speed"))"#));
    let mut rig =
        Rig::new(app.prefab("boss", Prefab::new().with(Statechart::new("test")).var("health", 9).var("speed", 2)));
    assert_has(&rig.world.faults()[0], &["test.ron:1:", "no variable `speed`"]);
    assert!(!rig.world.is_alive(rig.actor));
    rig.world.edit(|cx| cx.spawn(Spawn::prefab("boss"))).unwrap();
    assert_eq!(rig.story(), "+a 18");
}

#[test]
fn updates_run_outermost_first_and_guards_are_asked_after_them() {
    let mut app = app(scxml(
        r#"<state id="outer"><game:update><log label="outer"/></game:update>
             <state id="inner"><game:update><game:call action="work"/></game:update>
               <transition cond="late()" target="rest"/></state></state><state id="rest"/>"#,
    ));
    let mut rig = Rig::new(app.chart_action("work", |cx| say(cx, "work")).chart_guard("late", |cx| Ok(cx.tick() == 2)));
    assert_eq!(
        [rig.story(), rig.run(1), rig.run(5)],
        ["+outer +inner", "outer work", "outer work -inner -outer +rest"]
    );
}

#[test]
fn a_time_out_starts_afresh_on_each_entry_and_follows_the_actors_time() {
    let mut rig = Rig::started(ron(r#"states: [
        State(name: "a", transitions: [(after: 0.3, to: "b"), (on: "again", to: "a")]),
        State(name: "b", transitions: (after: 0.3, to: "a"))]"#));
    rig.run(2);
    rig.send("again");
    assert_eq!([rig.run(2), rig.run(1)], ["", "-a +b"]);
    let actor = rig.actor;
    rig.world.edit(|cx| cx.set_time_scale(actor, 0.5)).unwrap();
    assert_eq!([rig.run(5), rig.run(1)], ["", "-b +a"]);
}

#[derive(Clone, Serialize, Deserialize)]
struct Stomped;

#[derive(Clone, Serialize, Deserialize)]
struct Grazed;

#[derive(Clone, Serialize, Deserialize)]
struct Ear;

impl Controller for Ear {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, signal: &Signal, cx| say(cx, signal.name()));
    }
}

#[test]
fn a_chart_hears_typed_events_by_name_and_controllers_hear_its_signals() {
    let mut app = app(ron(r#"states: [State(name: "a", transitions: [(on: "Stomped", to: "b")]),
        State(name: "b", enter: [Raise("private"), Send("ouch")], transitions: (on: "*", do: Log("'any'")))]"#));
    let mut rig = Rig::new(app.event::<Stomped>("Stomped").event::<Grazed>("Grazed").controller::<Ear>("Ear"));
    let actor = rig.actor;
    rig.world.edit(|cx| cx.add(actor, Ear).map(|_| ())).unwrap();
    rig.world.edit(|cx| cx.send(actor, Stomped));
    assert_eq!(rig.story(), "+a -a +b any any ouch");
    rig.world.allow_faults().edit(|cx| cx.send(actor, Grazed));
    let faults = rig.world.faults();
    assert!(matches!(&faults[..], [fault] if fault.contains("nothing in the app handles `Grazed`")), "{faults:?}");
    assert_eq!(rig.story(), "", "a wildcard must not catch a typed event that the chart never names");
}

#[test]
fn a_failing_action_ends_its_block_and_is_a_fault_unless_the_chart_catches_it() {
    let body = |catch| {
        format!(
            "<state id='a'><transition event='{catch}'><log expr='_event.name'/></transition>
               <onentry><game:call action='jam'/><log label='skipped'/></onentry><onentry><log label='next'/></onentry></state>"
        )
    };
    for (catch, faults) in [("error", 0), ("*", 1)] {
        let mut rig = Rig::new(app(scxml(&body(catch))).chart_action("jam", |_| Err(Error::msg("it is stuck"))));
        assert_eq!(rig.story(), "+a next error.execution");
        let found = rig.world.faults();
        assert_eq!(found.len(), faults);
        found.iter().for_each(|fault| assert_has(fault, &["test.scxml:2:", "`jam`", "it is stuck"]));
        assert!(rig.world.is_alive(rig.actor));
    }
}

#[test]
fn a_failing_guard_is_false_and_one_fault() {
    let mut app = app(ron(r#"states: [State(name: "a", transitions: (when: "broken()", to: "b")), State(name: "b")]"#));
    let mut rig = Rig::new(app.chart_guard("broken", |_| Err(Error::msg("no eyes"))));
    let faults = rig.world.faults();
    assert_eq!((faults.len(), rig.leaves()), (1, "a".to_owned()));
    assert_has(&faults[0], &["`broken`", "no eyes"]);
}

#[test]
fn an_action_may_destroy_its_actor() {
    let mut app = app(ron(r#"states: [State(name: "a", transitions: (on: "e", to: "b", do: Call("die"))),
        State(name: "b", update: Call("die"), transitions: (after: 1, to: "a"))]"#));
    let mut rig = Rig::new(app.chart_action("die", |cx| {
        cx.destroy(cx.me());
        Ok(())
    }));
    assert_eq!(rig.send("e e"), "+a -a +b -b");
}

#[test]
fn a_tasks_answer_is_raised_inside_the_chart() {
    // With and without a second update, which takes the tick the long way round.
    for more in ["", "Set(\"n\", 1)"] {
        let mut app = app(ron(&format!(
            r#"vars: {{"n": 0}}, states: [
               State(name: "walk", update: [Call("step"), {more}], transitions: (on: "arrived", to: "rest")),
               State(name: "rest", enter: Call("step"), transitions: (on: "arrived", do: Log("_event.name")))]"#
        )));
        let mut rig = Rig::new(app.chart_task("step", |cx| Ok((cx.tick() == 3).then_some("arrived.home"))));
        assert_eq!([rig.run(2), rig.run(1)], ["+walk", "-walk +rest arrived.home"]);
    }
}

#[test]
fn a_failing_update_is_an_error_event_with_its_line() {
    let mut app = app(ron(r#"states: State(name: "a",
        update: Call("jam"), transitions: (on: "*", do: Log("_event.name")))"#));
    let mut rig = Rig::new(app.chart_action("jam", |_| Err(Error::msg("it is stuck"))));
    rig.world.allow_faults();
    assert_eq!(rig.run(1), "+a error.execution");
    assert_has(&rig.world.faults()[0], &["test.ron:2:", "`jam`", "it is stuck"]);
}

#[test]
fn a_panic_in_the_middle_of_a_step_disables_the_chart_which_starts_again_if_it_is_enabled() {
    let mut app = app(ron(r#"states: [State(name: "a", transitions: (on: "e", to: "b")),
        State(name: "b", enter: Call("boom"), states: State(name: "b1"))]"#));
    let mut rig = Rig::new(app.chart_action("boom", |_| panic!("boom")));
    assert_eq!(rig.send("e"), "+a -a +b");
    assert_has(&rig.world.faults()[0], &["boom"]);
    let actor = rig.actor;
    assert!(!rig.world.is_enabled::<Statechart>(actor) && rig.chart().active().next().is_none());
    rig.world.edit(|cx| cx.set_enabled::<Statechart>(actor, true)).unwrap();
    assert_eq!(rig.send("other"), "+a");
}

struct Legs;

impl MachineKind for Legs {}

#[derive(Clone, Serialize, Deserialize)]
struct Gait(String);

impl State for Gait {
    type Machine = Legs;
    fn enter(&mut self, cx: &mut Cx) -> Result {
        say(cx, &format!("start-{}", self.0))
    }
    fn update(&mut self, cx: &mut Cx) -> Result {
        say(cx, &self.0)
    }
    fn exit(&mut self, cx: &mut Cx) -> Result {
        say(cx, &format!("stop-{}", self.0))
    }
}

#[test]
fn a_state_of_the_game_runs_for_as_long_as_the_state_that_names_it() {
    let mut app = app(ron(r#"states: [State(name: "a", runs: "walk", transitions: (on: "e", to: "b")),
        State(name: "b", runs: "run", transitions: (on: "e", to: "c")), State(name: "c")]"#));
    app.machine::<Legs>("Legs").state::<Gait>("Gait").chart_state("walk", Gait("walk".into()));
    assert_has(&refusal(&app), &["no state `run`"]);
    let mut rig = Rig::new(app.chart_state("run", Gait("run".into())));
    assert_eq!(rig.run(1), "+a start-walk walk");
    assert_eq!(rig.send("e") + " " + &rig.run(1), "-a +b stop-walk start-run run");
    assert_eq!(rig.send("e") + &rig.run(1), "-b +c stop-run");
    assert!(!rig.world.has::<Machine<Legs>>(rig.actor));
}

#[test]
fn two_pieces_of_code_cannot_share_a_name() {
    let mut app = app(scxml("<state id='a'/>"));
    assert_has(&refusal(app.chart_action("x", |_| Ok(())).chart_action("x", |_| Ok(()))), &["`x`", "twice"]);
}

#[test]
fn charts_on_an_actor_and_its_part_keep_their_time_outs_apart() {
    let mut rig =
        Rig::started(ron(r#"states: [State(name: "a", transitions: (after: 0.3, to: "b")), State(name: "b")]"#));
    let actor = rig.actor;
    rig.run(1);
    let part = rig.world.edit(|cx| cx.spawn(Spawn::new(Statechart::new("test")).part_of(actor))).unwrap();
    rig.run(2);
    assert!(rig.chart().is_in("b") && rig.world.of::<Statechart>(part).unwrap().is_in("a"));
    assert_eq!(rig.run(1), "-a +b");
}

#[test]
fn a_pooled_actor_starts_its_chart_afresh() {
    let mut app = app(ron(r#"vars: {"lives": 0}, states: [
        State(name: "a", enter: [Set("lives", "lives + 1"), Log("lives")], transitions: (after: 0.2, to: "b")),
        State(name: "b", update: Log("'busy'"))]"#));
    let bat = Prefab::new().with(Statechart::new("test")).life_span(secs(0.3)).pooled(Pool::new());
    let mut rig = Rig::new(app.prefab("bat", bat));
    let first = rig.actor;
    rig.world.edit(|cx| cx.destroy(first));
    for _ in 0..2 {
        rig.story();
        rig.world.edit(|cx| cx.spawn(Spawn::prefab("bat"))).unwrap();
        assert_eq!(rig.run(5), "+a 1 -a +b busy -b");
        assert_eq!(rig.world.idle_count("bat"), 1);
    }
}
