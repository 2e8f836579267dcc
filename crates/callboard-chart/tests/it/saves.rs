//! A chart or a sequence goes on from a save as if there had been none.

use std::{env, fs, path::Path, process::Command};

use callboard_chart::{AddCharts, Ease, Play, Sequence, Signal, Statechart};
use callboard_core::{App, Inputs, Inspect, Source, Spawn, World, secs};

use crate::{
    sequences::{Body, stage},
    support::{assert_has, ron, story},
};

const TICKS: u64 = 60;

/// Histories, regions, time-outs, delayed signals, a machine's state and sequences, all under way at some tick.
const SHOW: &str = r#"vars: {"encores": 0}, states: [
    State(name: "wings", enter: SendAfter(delay: 0.35, event: "cue", id: "cue"), transitions: (on: "cue", to: "place")),
    Parallel(name: "stage", transitions: (on: "smash", to: "wings", do: Set("encores", "encores + 1")), states: [
        History(name: "place", deep: true),
        State(name: "feet", states: [
            State(name: "walk", plays: "entrance", transitions: (after: 0.9, to: "stand")),
            State(name: "stand", runs: "hum", update: Log("encores"), transitions: (after: 0.7, to: "walk"))]),
        State(name: "hands", states: [
            State(name: "down", transitions: (on: "beat", to: "up")),
            State(name: "up", transitions: (on: "beat", to: "down"))])])]"#;

fn app() -> App {
    let mut app = stage(SHOW);
    app.chart_file("door", Source::new("door.scxml", include_str!("../fixtures/door.scxml"))).build().unwrap()
}

/// Runs to the last tick, and gives a line for each with its checksum and all that happened in it.
fn play_out(world: &mut World, mut before_each: impl FnMut(&World)) -> Vec<String> {
    world.set_tracing(true);
    let mut lines = Vec::new();
    while world.tick() < TICKS {
        before_each(world);
        let signal = match world.tick() {
            3 | 8 | 30 => Some("knock"),
            15 | 41 => Some("smash"),
            _ => None,
        };
        world.edit(|cx| signal.into_iter().for_each(|name| cx.broadcast(Signal::new(name))));
        world.step(&Inputs::new());
        lines.push(format!("{} {} {}", world.tick(), world.checksum(), story(world)));
    }
    assert_eq!(world.fault_count(), 0);
    lines
}

fn opening(app: &App) -> World {
    let mut world = World::new(app, 1);
    world
        .edit(|cx| {
            cx.spawn(Statechart::new("door"))?;
            cx.spawn((Body::default(), Statechart::new("test")))?;
            let slow = cx.spawn(Spawn::new((Body::default(), Statechart::new("test"))))?;
            cx.set_time_scale(slow, 0.7)?;
            let drift =
                Sequence::new().tween_by("Body.at.y", 1.0 / 3.0, secs(0.55), Ease::ElasticOut).wait_for("knock");
            cx.as_actor(slow, |cx| cx.play(Sequence::new().repeat(3, drift)))?
        })
        .unwrap();
    world
}

/// It runs itself again as the second process.
#[test]
fn a_save_at_any_tick_goes_on_identically_in_a_new_process() {
    const FOLDER: &str = "CALLBOARD_TEST_SAVES";
    let app = app();
    if let Some(folder) = env::var_os(FOLDER) {
        for tick in 0..TICKS {
            let file = Path::new(&folder).join(tick.to_string());
            let mut world = World::from_bytes(&app, &fs::read(&file).unwrap()).unwrap();
            fs::write(file.with_extension("txt"), play_out(&mut world, |_| {}).join("\n")).unwrap();
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let file = |tick: u64| folder.path().join(tick.to_string());
    let lines = play_out(&mut opening(&app), |world| fs::write(file(world.tick()), world.to_bytes().unwrap()).unwrap());
    assert_has(&lines.concat(), &["+open", "+broken", "+stand", "+up", "-stage +wings", "beat@"]);

    let this = "saves::a_save_at_any_tick_goes_on_identically_in_a_new_process";
    let child = Command::new(env::current_exe().unwrap()).args(["--exact", this]).env(FOLDER, folder.path()).output();
    assert!(child.as_ref().unwrap().status.success(), "{child:?}");
    for tick in 0..TICKS {
        let resumed = fs::read_to_string(file(tick).with_extension("txt")).unwrap();
        assert_eq!(resumed.lines().collect::<Vec<_>>(), lines[tick as usize..], "from tick {tick}");
    }
}

#[test]
fn a_later_build_with_another_chart_opens_a_save_by_the_names_of_its_states() {
    let mut world = opening(&app());
    (0..5).for_each(|_| world.step(&Inputs::new()));
    let door = r#"initial: "whole", states: [State(name: "new"), State(name: "whole", states: [
        State(name: "locked"), State(name: "shut", transitions: (on: "kick", to: "new"))])]"#;
    let later = app().to_builder().chart_file("door", ron(door)).build().unwrap();
    assert_eq!(later.fingerprint().differences(app().fingerprint()), ["chart `door`"]);

    let mut world = World::from_bytes(&later, &world.to_bytes().unwrap()).unwrap();
    world.set_tracing(true);
    world.edit(|cx| cx.broadcast(Signal::new("kick")));
    assert_has(&story(&mut world), &["-shut -whole +new"]);
}

/// The names that a build gives a chart, its state, that state's sequence, and the sequence's action.
fn sentry([chart, state, sequence, action]: [&str; 4]) -> callboard_core::AppBuilder {
    let text = format!(
        r#"states: [
    State(name: "{state}", plays: "{sequence}", transitions: (after: 0.5, to: "asleep")), State(name: "asleep")]"#
    );
    let mut app = App::builder();
    app.chart_file(chart, ron(&text)).sequence(sequence, Sequence::new().wait(secs(0.25)).call(action));
    app.chart_action(action, |cx| Ok(cx.set_var(cx.me(), "yawned", cx.tick() as u32)?));
    app
}

const SENTRY: [&str; 4] = ["sentry", "watching", "fidget", "yawn"];

/// Opens a save from ten ticks into the first state, and gives the ticks of the yawn and of the time-out.
fn resumed(later: &callboard_core::AppBuilder) -> Result<(Option<u32>, u64), String> {
    let mut world = World::new(&sentry(SENTRY).build().unwrap(), 0);
    let actor = world.edit(|cx| cx.spawn(Statechart::new("sentry"))).unwrap();
    (0..10).for_each(|_| world.step(&Inputs::new()));
    let mut world =
        World::from_bytes(&later.build().unwrap(), &world.to_bytes().unwrap()).map_err(|it| it.to_string())?;
    while world.of::<Statechart>(actor).is_ok_and(|chart| !chart.is_in("asleep")) && world.tick() < 99 {
        world = World::from_bytes(world.app(), &world.to_bytes().unwrap()).unwrap();
        world.step(&Inputs::new());
        assert_eq!(world.fault_count(), 0);
    }
    Ok((world.var(actor, "yawned").ok(), world.tick()))
}

#[test]
fn a_renamed_chart_state_sequence_or_action_refuses_the_save_until_that_is_declared() {
    type Declare = fn(&mut callboard_core::SaveChanges) -> &mut callboard_core::SaveChanges;
    let renames: [(&str, &str, Declare); 4] = [
        ("guard", r#".renamed_chart("sentry", "guard")"#, |it| it.renamed_chart("sentry", "guard")),
        ("watchful", r#".renamed_state("sentry", "watching", "watchful")"#, |it| {
            it.renamed_state("sentry", "watching", "watchful")
        }),
        ("idle", r#".renamed_sequence("fidget", "idle")"#, |it| it.renamed_sequence("fidget", "idle")),
        ("gape", r#".renamed_action("yawn", "gape")"#, |it| it.renamed_action("yawn", "gape")),
    ];
    assert_eq!(resumed(&sentry(SENTRY)), Ok((Some(15), 30)));
    for (at, (new, declaration, declare)) in renames.into_iter().enumerate() {
        let mut names = SENTRY;
        names[at] = new;
        let mut later = sentry(names);
        assert_has(&resumed(&later).unwrap_err(), &[&format!("did you mean `{new}`?"), declaration]);
        assert_eq!(resumed(later.save_version(2, declare)), Ok((Some(15), 30)), "{declaration}");
    }
}

#[test]
fn a_removed_action_is_passed_over_and_a_removed_state_starts_the_chart_again() {
    let mut later = sentry(["sentry", "watching", "fidget", "gape"]);
    assert_eq!(resumed(later.save_version(2, |it| it.removed_action("yawn"))), Ok((None, 30)));
    let mut later = sentry(["sentry", "alert", "fidget", "yawn"]);
    assert_eq!(resumed(later.save_version(2, |it| it.removed_state("sentry", "watching"))).map(|it| it.1), Ok(40));
}

#[test]
fn an_edit_can_take_away_the_controllers_of_a_chart_that_is_gone() {
    let mut later = sentry(["guard", "watching", "fidget", "yawn"]);
    later.save_version(2, |it| {
        it.edit(|cx| Ok(cx.actors::<Statechart>().try_for_each(|it| cx.remove::<Statechart>(it).map(drop))?))
    });
    assert_eq!(resumed(&later), Ok((None, 10)));
}

#[test]
fn a_tween_that_is_playing_follows_its_controllers_new_name() {
    let app = |name| App::builder().plugin(callboard_chart::ChartPlugin).controller::<Body>(name).clone();
    let mut world = World::new(&app("Body").build().unwrap(), 0);
    let actor = world.edit(|cx| cx.spawn(Body::default())).unwrap();
    let rise = Sequence::new().tween("Body.at.y", 8.0, secs(0.5), Ease::Linear);
    world.edit(|cx| cx.as_actor(actor, |cx| cx.play(rise))).unwrap().unwrap();
    let later = app("Frame").save_version(2, |it| it.renamed_type("Body", "Frame")).build().unwrap();
    let mut world = World::from_bytes(&later, &world.to_bytes().unwrap()).unwrap();
    (0..30).for_each(|_| world.step(&Inputs::new()));
    let y = world.value_of(actor, "Frame").unwrap().field("at").map(|at| at.to::<(f32, f32)>().unwrap().1);
    assert_eq!((y, world.fault_count()), (Some(8.0), 0));
}

#[test]
fn a_fingerprint_sees_a_changed_sequence_but_not_its_comments() {
    let with = |text: &'static str| app().to_builder().sequence_file("s", Source::new("s.ron", text)).build().unwrap();
    let first = with("Sequence(format: 1, steps: [Wait(1)])");
    let differences = |other: App| other.fingerprint().differences(first.fingerprint());
    assert_eq!(differences(with("Sequence(format: 1, steps: [Wait(2)])")), ["sequence `s`"]);
    assert!(differences(with("// Rest.\r\nSequence(format: 1,\r\n steps: [Wait(1)])")).is_empty());
}
