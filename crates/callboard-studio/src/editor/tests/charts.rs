//! The diagram of a chart, and charts that change while the game plays.

use std::{cell::RefCell, rc::Rc};

use callboard_chart::{AddCharts, Statechart};

use super::rig::*;

const DOOR: &str = r#"(prefab: "door", name: "gate")"#;

/// A host whose live reload gives the app that is put into it.
#[derive(Clone, Default)]
struct Reloader(Rc<RefCell<Option<App>>>);

impl EditorHost for Reloader {
    fn reload(&mut self) -> Option<Result<App>> {
        self.0.take().map(Ok)
    }
}

/// An app whose door goes round this many states, and stays in each for three ticks.
fn with_ring(app: &App, count: usize) -> App {
    let state =
        |at| format!(r#"State(name: "step {at}", transitions: (after: 0.05, to: "step {}")),"#, (at + 1) % count);
    let chart = format!("Chart(format: 1, states: [{}])", (0..count).map(state).collect::<String>());
    app.to_builder().chart_file("door", Source::new("door.ron", chart)).build().unwrap()
}

fn ring(count: usize) -> (Rig, Reloader) {
    let (mut rig, host) = (Rig::with_actors(DOOR), Reloader::default());
    rig.restart(1.0, |app, _| Editor::new(&with_ring(app, count), None, host.clone()));
    rig.select("gate").click("Machines");
    (rig, host)
}

/// The boxes of the states that are in sight.
fn boxes(rig: &Rig) -> Vec<egui::Rect> {
    rig.ui.query_all_by_label_contains("State step").map(|node| node.rect()).collect()
}

fn step(rig: &Rig) -> usize {
    let chart = rig.played().of::<Statechart>(rig.played().find("gate").unwrap()).unwrap();
    (0..100).find(|at| chart.is_in(&format!("step {at}"))).unwrap()
}

#[test]
fn a_chart_takes_several_rows_and_the_wheel_and_fit_zoom_it() {
    let (mut rig, _) = ring(60);
    let (before, width) = (boxes(&rig).len(), |rig: &Rig| boxes(rig).iter().map(|it| it.width() as u32).max());
    let all = boxes(rig.click("Fit"));
    assert!(before < 60 && all.len() == 60);
    assert!(all.iter().any(|it| it.top() > all[0].bottom()) && all.iter().any(|it| it.left() > all[0].right()));

    let (small, pointer) = (width(&rig), rig.at("State step 30"));
    let (unit, delta, phase) = (egui::MouseWheelUnit::Point, egui::vec2(0.0, 300.0), egui::TouchPhase::Move);
    rig.click("Follow").send([
        Event::PointerMoved(pointer),
        Event::MouseWheel { unit, delta, phase, source: egui::MouseWheelSource::Wheel, modifiers: Modifiers::NONE },
    ]);
    assert!(width(rig.frames(30)) > small && boxes(&rig).len() < 60);
    assert!(rig.ui.get_by_label("State step 30").rect().contains(pointer));
}

#[test]
fn the_view_follows_the_active_state_until_it_is_dragged() {
    let (mut rig, _) = ring(60);
    let is_in_sight = |rig: &Rig| rig.shows(&format!("State step {} (active)", step(rig)));
    for _ in 0..6 {
        assert!(is_in_sight(rig.play(20)));
    }
    let middle = rig.at("Diagram");
    let still = boxes(rig.drag(middle, middle + egui::vec2(30.0, 30.0)));
    assert_eq!(boxes(rig.key(Key::F5).until(|rig| !is_in_sight(rig)).key(Key::F7)), still);
    assert!(is_in_sight(rig.click("Follow")));
}

#[test]
fn a_saved_chart_is_taken_up_in_play_and_the_past_stays_as_it_was() {
    let (mut rig, host) = ring(2);
    let (saved_at, before) = (rig.play(4).played().tick(), step(&rig));
    let early = rig.go_to(5).played().checksum();
    host.0.replace(Some(with_ring(rig.go_to(saved_at).edited().app(), 50)));
    assert!(step(rig.frames(20)) == before && boxes(&rig).len() > 2);

    let (end, checksum) = (rig.play(30).played().tick(), rig.played().checksum());
    assert!(step(&rig) > 5);
    assert_eq!((rig.go_to(5).played().checksum(), boxes(&rig).len()), (early, 2));
    assert_eq!(rig.go_to(end).played().checksum(), checksum);
    // Playing on from before the save does not bring the old chart back.
    assert!(step(rig.go_to(2).play(30)) > 5);
}

#[test]
fn a_chart_that_is_saved_while_the_past_is_shown_waits_for_play_to_go_on() {
    let (mut rig, host) = ring(2);
    let end = rig.play(20).played().tick();
    host.0.replace(Some(with_ring(rig.go_to(3).edited().app(), 50)));
    assert_eq!(boxes(rig.frames(20).go_to(end)).len(), 2);
    assert!(step(rig.play(30)) > 5);
}
