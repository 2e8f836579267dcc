//! Actors go on when their chart is replaced.

use callboard_chart::{AddCharts, Charts};
use callboard_core::{Source, World};

use crate::support::{Rig, app, ron};

const BEFORE: &str = r#"states: [State(name: "idle", transitions: (on: "go", to: "chase")),
    State(name: "chase", enter: Log("'grr'"), transitions: (after: 0.3, to: "idle"))]"#;

fn chasing() -> Rig {
    let mut rig = Rig::started(ron(BEFORE));
    rig.send("go");
    rig.run(1);
    rig
}

fn reload(rig: &mut Rig, chart: &str) {
    let app = rig.world.app().to_builder().chart_file("test", ron(chart)).build().unwrap();
    let loaded = World::from_bytes(&app, &rig.world.to_bytes().unwrap());
    rig.world.reload(&app).unwrap();
    // A save is refused if a state of its own is gone. Otherwise it comes to the very same.
    match loaded {
        Ok(loaded) => assert_eq!((loaded.diff(&rig.world), loaded.checksum()), (Ok(vec![]), rig.world.checksum())),
        Err(refusal) => assert!(refusal.to_string().contains("_state("), "{refusal}"),
    }
}

#[test]
fn an_actor_keeps_its_states_and_running_time_outs_and_repeats_no_entry() {
    let mut rig = chasing();
    reload(
        &mut rig,
        r#"vars: {"rage": 7}, states: [State(name: "new"), State(name: "idle"),
           State(name: "chase", enter: Log("'grr'"), update: Log("rage"), transitions: (after: 0.3, to: "new"))]"#,
    );
    assert_eq!([rig.run(1), rig.run(1)], ["7", "-chase +new"]);
}

#[test]
fn a_time_out_that_was_removed_never_rings_and_one_that_was_added_starts() {
    let mut rig = chasing();
    reload(&mut rig, r#"states: [State(name: "idle"), State(name: "chase")]"#);
    assert_eq!(rig.run(9), "");
    reload(&mut rig, BEFORE);
    assert_eq!([rig.run(2), rig.run(1)], ["", "-chase +idle"]);
}

#[test]
fn an_actor_whose_state_is_gone_starts_the_chart_again() {
    let mut rig = chasing();
    reload(&mut rig, r#"states: [State(name: "idle", transitions: (on: "*", to: "wrong")), State(name: "wrong")]"#);
    assert_eq!(rig.run(9), "+idle");
}

/// What happens, and at which tick, to an actor that has waited for nine ticks when its transitions change.
fn waiting(before: &str, after: &str) -> String {
    let chart = |transitions| {
        format!(
            r#"states: [State(name: "on", transitions: [{transitions}]), State(name: "hint"), State(name: "over")]"#
        )
    };
    let mut rig = Rig::started(ron(&chart(before)));
    rig.run(9);
    reload(&mut rig, &chart(after));
    let stories = (10..=70).map(|tick| (tick, rig.run(1))).filter(|(_, story)| !story.is_empty());
    stories.map(|(tick, story)| format!("{tick}: {story}")).collect::<Vec<_>>().join(", ")
}

const HINT: &str = r#"(after: 1, to: "hint"),"#;
const OVER: &str = r#"(after: 6, to: "over"),"#;

#[test]
fn a_time_out_keeps_its_own_time_whatever_comes_or_goes_beside_it() {
    let (both, swapped) = (format!("{HINT}{OVER}"), format!("{OVER}{HINT}"));
    assert_eq!([waiting(&both, OVER), waiting(&swapped, OVER)], ["60: -on +over"; 2]);
    assert_eq!(waiting(&both, &swapped), "10: -on +hint");
    assert_eq!(waiting(OVER, &both), "19: -on +hint");
    assert_eq!(waiting(&format!(r#"(after: 1, to: "over"),{OVER}"#), OVER), "60: -on +over");
}

#[test]
fn a_time_out_of_another_length_or_target_keeps_the_time_that_it_has_run() {
    assert_eq!(waiting(OVER, r#"(after: 2, to: "over")"#), "20: -on +over");
    assert_eq!(waiting(OVER, r#"(after: 0.5, to: "over")"#), "10: -on +over");
    assert_eq!(waiting(OVER, r#"(after: 6, to: "hint")"#), "60: -on +hint");
}

#[test]
fn a_time_out_that_has_fired_does_not_fire_again() {
    let gift = r#"(after: 0.3, do: Log("'gift'")),"#;
    assert_eq!(waiting(gift, &format!("{OVER}{gift}")), "69: -on +over");
    assert_eq!(waiting(&format!("{OVER}{gift}"), &gift.replace("0.3", "2")), "");
}

const QUEST: &str = r#"State(name: "quest", states: [
    State(name: "open", transitions: (on: "deliver", to: "done")), State(name: "done", enter: Log("'paid'"))]),"#;
const SKY: &str = r#"State(name: "sky", states: [State(name: "sun"), State(name: "rain")]),"#;

#[test]
fn each_region_that_still_fits_stays_as_it_is() {
    let chart = |regions: &str| format!(r#"states: [Parallel(name: "all", states: [{regions}])]"#);
    let wind = r#"State(name: "wind", states: [State(name: "calm")]),"#;
    let patches = [
        (format!("{wind}{QUEST}{SKY}"), "+wind +calm", "calm done sun"),
        (format!("{QUEST}{}", SKY.replace("sun", "clear")), "+clear", "done clear"),
        (format!("{SKY}{QUEST}"), "", "sun done"),
        (QUEST.into(), "", "done"),
        (format!(r#"State(name: "tale", states: [{QUEST}]), {SKY}"#), "", "done sun"),
    ];
    for (regions, story, leaves) in patches {
        let mut rig = Rig::started(ron(&chart(&format!("{QUEST}{SKY}"))));
        assert_eq!(rig.send("deliver"), "-open +done paid");
        reload(&mut rig, &chart(&regions));
        assert_eq!([rig.run(3), rig.leaves()], [story, leaves], "{regions}");
    }
}

#[test]
fn a_parallel_state_is_done_when_its_last_unfinished_region_is_removed() {
    let chart = |to: &str, regions: &str| {
        let found = r#"State(name: "key", states: [Final(name: "found")]),"#;
        let on_done = format!(r#"(on: "done.state.all", {to} do: Log("'paid'"))"#);
        format!(
            r#"states: [Parallel(name: "all", transitions: {on_done}, states: [{found}{regions}]), State(name: "won")]"#
        )
    };
    let mut rig = Rig::started(ron(&chart(r#"to: "won","#, SKY)));
    reload(&mut rig, &chart(r#"to: "won","#, ""));
    assert_eq!(rig.leaves(), "won");

    let mut rig = Rig::started(ron(&chart("", r#"State(name: "map", states: [Final(name: "read")])"#)));
    reload(&mut rig, &chart("", ""));
    assert_eq!(rig.run(3), "", "it was done before, and has paid");
}

#[test]
fn comments_and_line_ends_do_not_change_a_world() {
    let (mut plain, mut commented) = (chasing(), chasing());
    reload(&mut commented, &format!("// a note\r\n{}", BEFORE.replace('\n', "\r\n")));
    assert_eq!(plain.world.run(1).checksum(), commented.world.run(1).checksum());
}

#[test]
fn the_files_to_watch_are_listed() {
    let mut app = app(ron(BEFORE));
    let app = app.sequence_file("wave", Source::new("wave.ron", "Sequence(format: 1, steps: [])")).build().unwrap();
    let charts = app.service::<Charts>().unwrap();
    let files = charts.chart_files().chain(charts.sequence_files()).map(|(name, file)| (name, file.path().to_str()));
    assert_eq!(files.collect::<Vec<_>>(), [("test", Some("test.ron")), ("wave", Some("wave.ron"))]);
}
