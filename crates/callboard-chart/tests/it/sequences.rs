//! Sequences, at ten ticks to the second.

use callboard_chart::{AddCharts, Ease, Play, Playback, Sequence, Signal};
use callboard_core::{
    AppBuilder, Controller, Cx, Describe, Error, Inspect, Machine, MachineKind, Pool, Prefab, Result, Source, Spawn,
    State, secs,
};
use serde::{Deserialize, Serialize};

use crate::support::{Rig, app, assert_has, refusal, ron};

/// Logs each signal with its tick.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Body {
    at: (f32, f32),
    count: u8,
    tint: String,
}

impl Controller for Body {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, signal: &Signal, cx| {
            let line = format!("{}@{}", signal.name(), cx.tick());
            cx.trace("log", || line);
            Ok(())
        });
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chime;

#[derive(Clone, Serialize, Deserialize)]
struct Landed;

struct Mind;

impl MachineKind for Mind {}

#[derive(Clone, Serialize, Deserialize)]
struct Humming(bool);

impl State for Humming {
    type Machine = Mind;
    fn enter(&mut self, cx: &mut Cx) -> Result {
        if self.0 { cx.play(beat()).map(drop) } else { Ok(()) }
    }
}

pub fn stage(chart: &str) -> AppBuilder {
    let mut app = app(ron(chart));
    app.controller::<Body>("Body").effect::<Chime>("Chime").event::<Landed>("Landed");
    app.machine::<Mind>("Mind").state::<Humming>("Humming").chart_state("hum", Humming(true));
    app.chart_action("mark", |cx| Ok(cx.set_var(cx.me(), "glow", 0)?));
    app.chart_action("jam", |_| Err(Error::msg("it is stuck")));
    app.sequence("beat", beat())
        .sequence_file("entrance", Source::new("e.ron", include_str!("../fixtures/entrance-1.ron")));
    app
}

const STILL: &str = r#"states: State(name: "a")"#;

fn rig_on(chart: &str) -> Rig {
    let mut rig = Rig::new(&stage(chart));
    let actor = rig.actor;
    rig.world.edit(|cx| cx.add(actor, Body { tint: "#000000".into(), ..Body::default() }).map(drop)).unwrap();
    rig.story();
    rig
}

fn playing(sequence: Sequence) -> (Rig, Playback) {
    let mut rig = rig_on(STILL);
    let actor = rig.actor;
    let handle = rig.world.edit(|cx| cx.as_actor(actor, |cx| cx.play(sequence))).unwrap().unwrap();
    (rig, handle)
}

fn say(name: &'static str) -> Sequence {
    Sequence::new().send(Signal::new(name))
}

fn pause(seconds: f64) -> Sequence {
    Sequence::new().wait(secs(seconds))
}

fn beat() -> Sequence {
    Sequence::new().forever(pause(0.2).send(Signal::new("beat")))
}

fn body(rig: &Rig) -> &Body {
    rig.world.of(rig.actor).unwrap()
}

#[test]
fn steps_run_in_order_and_the_handle_knows_when_they_are_over() {
    let (mut rig, handle) = playing(say("a").wait(secs(0.2)).send(Signal::new("b")).effect(Chime));
    assert_eq!([rig.story(), rig.run(1)], ["a@0", ""]);
    assert!(handle.is_playing(&*rig.world));
    assert_eq!(rig.run(1), "b@2");
    assert_eq!(rig.world.effects::<Chime>(), [Chime]);
    assert!(!handle.is_playing(&*rig.world));
}

#[test]
fn waits_carry_their_remainder_and_do_not_drift() {
    let (mut rig, _) = playing(Sequence::new().repeat(4, pause(0.25).send(Signal::new("x"))));
    assert_eq!(rig.run(20), "x@3 x@5 x@8 x@10");
}

#[test]
fn a_wait_for_an_event_takes_signals_by_token_and_typed_events_by_name_and_costs_no_tick() {
    let (mut rig, _) =
        playing(Sequence::new().wait_for("hit").send(Signal::new("ow")).wait_for("Landed").effect(Chime));
    rig.story();
    assert!(rig.world.run(3).trace().iter().all(|line| !line.contains("Sequences")));
    assert_eq!(rig.send("hits hit.head"), "hits@3 hit.head@3 ow@3");
    assert_eq!(rig.world.effects::<Chime>(), []);
    let actor = rig.actor;
    rig.world.edit(|cx| cx.send(actor, Landed));
    assert_eq!(rig.world.effects::<Chime>(), [Chime]);
}

#[test]
fn one_event_ends_one_wait() {
    let (mut rig, _) = playing(Sequence::new().repeat(2, Sequence::new().wait_for("e")).send(Signal::new("end")));
    assert_eq!([rig.send("e"), rig.send("e")], ["e@0", "e@0 end@0"]);
}

#[test]
fn together_waits_for_the_last_branch_and_a_race_for_the_first() {
    let branches = || [pause(0.4).send(Signal::new("slow")), pause(0.2).send(Signal::new("fast"))];
    let end = Signal::new("end");
    assert_eq!(playing(Sequence::new().together(branches()).send(end.clone())).0.run(9), "fast@2 slow@4 end@4");
    assert_eq!(playing(Sequence::new().race(branches()).send(end)).0.run(9), "fast@2 end@2");
}

#[test]
fn a_race_has_one_winner_even_if_two_branches_would_end_in_one_tick() {
    let race = Sequence::new().race([pause(0.2).send(Signal::new("first")), pause(0.2).send(Signal::new("second"))]);
    assert_eq!(playing(race).0.run(9), "first@2");
}

#[test]
fn a_tween_follows_its_easing_from_the_value_that_it_finds_and_ends_exactly() {
    let there = Sequence::new().tween("Body.at", (16.0, 0.1), secs(0.4), Ease::QuadIn);
    let (mut rig, _) = playing(there.tween_by("Body.at.x", -6.0, secs(0.2), Ease::Linear));
    let mut next = || rig.world.run(1).of::<Body>(rig.actor).unwrap().at.0;
    assert_eq!([(); 7].map(|()| next()), [1.0, 4.0, 9.0, 16.0, 13.0, 10.0, 10.0]);
    assert_eq!(body(&rig).at.1, 0.1);
}

#[test]
fn variables_whole_numbers_and_colours_can_be_tweened() {
    let over = secs(0.4);
    let (mut rig, _) = playing(Sequence::new().call("mark").together([
        Sequence::new().tween("glow", 2, over, Ease::Linear),
        Sequence::new().tween("Body.count", 10, over, Ease::Linear),
        Sequence::new().tween("Body.tint", "#804020", over, Ease::Linear),
    ]));
    rig.run(1);
    assert_eq!((rig.number("glow"), body(&rig).count, &*body(&rig).tint), (0.5, 3, "#201008ff"));
}

#[test]
fn a_sequence_follows_its_actors_time_scale_and_the_pause() {
    let (mut rig, _) = playing(beat());
    let actor = rig.actor;
    rig.world.edit(|cx| cx.set_time_scale(actor, 0.5)).unwrap();
    assert_eq!(rig.run(8), "beat@4 beat@8");
    rig.world.edit(|cx| cx.set_paused(true));
    assert_eq!(rig.run(8), "");
    rig.world.edit(|cx| cx.set_runs_while_paused(actor, true)).unwrap();
    assert_eq!(rig.run(4), "beat@20");
}

#[test]
fn a_stopped_sequence_takes_no_further_step() {
    let (mut rig, handle) = playing(beat());
    assert_eq!(rig.run(3), "beat@2");
    assert_eq!(rig.world.edit(|cx| [handle.stop(cx), handle.stop(cx)]), [true, false]);
    assert_eq!(rig.run(9), "");
}

#[test]
fn a_sequence_ends_with_its_actor_and_is_not_in_a_pooled_actors_next_life() {
    let mut rig = Rig::new(stage(STILL).prefab("drum", Prefab::new().with(Body::default()).pooled(Pool::new())));
    let drum = rig.world.edit(|cx| cx.spawn(Spawn::prefab("drum"))).unwrap();
    let handle = rig.world.edit(|cx| cx.as_actor(drum, |cx| cx.play_named("beat"))).unwrap().unwrap();
    assert_eq!(rig.run(3), "+a beat@2");
    rig.world.edit(|cx| cx.destroy(drum));
    assert!(!handle.is_playing(&*rig.world));
    rig.run(2);
    rig.world.edit(|cx| cx.spawn(Spawn::prefab("drum"))).unwrap();
    assert_eq!(rig.run(9), "");
}

#[test]
fn a_sequence_ends_with_the_state_of_a_machine_that_played_it() {
    let mut rig = rig_on(STILL);
    let actor = rig.actor;
    rig.world.edit(|cx| cx.add(actor, Machine::new(Humming(true))).map(drop)).unwrap();
    assert_eq!(rig.run(3), "beat@2");
    rig.world.edit(|cx| cx.reenter_state(actor, Humming(false))).unwrap();
    assert_eq!(rig.run(9), "");
}

#[test]
fn a_sequence_ends_with_the_state_of_a_chart_that_plays_it() {
    let mut rig = rig_on(
        r#"states: [State(name: "a", transitions: (on: "e", to: "b")),
           State(name: "b", plays: "beat", transitions: (after: 0.5, to: "a"))]"#,
    );
    rig.send("e");
    assert_eq!(rig.run(20), "beat@2 beat@4 -b +a");
}

#[test]
fn a_chart_can_play_a_sequence_in_its_first_state() {
    let mut app =
        stage(r#"states: [State(name: "a", plays: "intro", transitions: (on: "over", to: "b")), State(name: "b")]"#);
    let mut rig = Rig::new(app.sequence("intro", pause(0.2).send(Signal::new("over"))));
    assert_eq!([rig.run(1), rig.run(1)], ["+a", "-a +b"]);
}

#[test]
fn a_sequence_of_format_1_is_read() {
    let mut rig = rig_on(STILL);
    let actor = rig.actor;
    rig.world.edit(|cx| cx.as_actor(actor, |cx| cx.play_named("entrance"))).unwrap().unwrap();
    rig.run(3);
    assert_eq!((body(&rig).at, rig.number("glow")), ((2.0, 1.0), 0.5));
    assert_eq!(rig.run(6), "beat@6 beat@8");
    assert_eq!((body(&rig).at, rig.number("glow")), ((8.0, 4.0), 2.0));
    assert_eq!(rig.world.effects::<Chime>(), [Chime]);
}

#[test]
fn mistakes_in_a_file_are_refused_with_their_line() {
    let cases = [
        ("Wiat(1)", "mean `Wait`"),
        ("Call(\"mrak\")", "mean `mark`"),
        ("Send(Lnaded)", "mean `Landed`"),
        ("Tween(target: \"glow\", to: 1, over: 1, ease: QuadOt)", "mean `QuadOut`"),
        ("Tween(target: \"glow\", over: 1)", "either `to` or `by`"),
        ("Tween(target: \"Bdoy.at\", to: 1, over: 1)", "mean `Body`"),
        ("Forever([Send(Landed)])", "never waits"),
        ("Race([])", "at least one"),
    ];
    for (step, expected) in cases {
        let file = Source::new("bad.ron", format!("Sequence(format: 1, steps: [\n{step}])"));
        assert_has(&refusal(stage(STILL).sequence_file("bad", file)), &["bad.ron:2:", expected]);
    }
    let deep = (0..11).fold(pause(1.0), |inner, _| Sequence::new().repeat(1, inner));
    assert_has(&refusal(stage(STILL).sequence("deep", deep)), &["`deep`", "limit of 10"]);
}

#[test]
fn a_step_that_fails_is_one_fault_and_stops_its_sequence() {
    let tween = |target| Sequence::new().tween(target, 1, secs(1.0), Ease::Linear);
    let cases = [
        (Sequence::new().call("jam"), "it is stuck"),
        (tween("Body.cuont"), "mean `count`"),
        (tween("Body.at"), "1 numbers for a value that has 2"),
        (tween("glow"), "`glow`"),
        (Sequence::new().forever(pause(0.0)), "limit of 1000"),
    ];
    for (sequence, expected) in cases {
        let (mut rig, handle) = playing(sequence.send(Signal::new("after")));
        rig.world.allow_faults();
        assert_eq!(rig.run(20), "");
        let faults = rig.world.faults();
        assert_eq!(faults.len(), 1, "{faults:?}");
        assert_has(&faults[0], &[expected]);
        assert!(!handle.is_playing(&*rig.world));
    }
}
