//! Actors go on when their chart is replaced.

use callboard_chart::{AddCharts, Charts};
use callboard_core::Source;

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
    rig.world.swap_content(&app).unwrap();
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
    assert_eq!([rig.run(3), rig.run(1)], ["", "-chase +idle"]);
}

#[test]
fn an_actor_whose_state_is_gone_starts_the_chart_again() {
    let mut rig = chasing();
    reload(&mut rig, r#"states: [State(name: "idle", transitions: (on: "*", to: "wrong")), State(name: "wrong")]"#);
    assert_eq!(rig.run(9), "+idle");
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
