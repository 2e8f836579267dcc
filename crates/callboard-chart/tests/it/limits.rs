//! What would never end, or never fit, is refused.

use callboard_chart::{AddCharts, Chart, ChartState, Statechart};
use callboard_core::{App, Inspect, Rng, Source};

use crate::support::{Rig, app, assert_has, refusal, ron, scxml};

#[test]
fn an_eventless_loop_that_nothing_can_break_is_refused_at_load() {
    let body =
        "<state id='ping'><transition target='pong'/></state><state id='pong'><transition target='ping'/></state>";
    assert_has(&refusal(&app(scxml(body))), &["loop for ever", "`ping` -> `pong` -> `ping`"]);
    assert_has(&refusal(&app(scxml("<state id='a'><transition/></state>"))), &["`a` -> `a`"]);
}

#[test]
fn a_loop_that_shows_only_as_it_runs_is_one_fault_and_stops_that_chart() {
    for way_back in ["<transition cond='n > 0' target='ping'/>", "<transition event='again' target='ping'/>"] {
        let mut rig = Rig::started(scxml(&format!(
            "<datamodel><data id='n' expr='0'/></datamodel>
             <state id='calm'><transition event='go' target='ping'/></state>
             <state id='ping'><transition target='pong'><assign location='n' expr='n + 1'/></transition></state>
             <state id='pong'><onentry><raise event='again'/></onentry>{way_back}</state>"
        )));
        rig.world.allow_faults();
        rig.send("go");
        rig.run(3);
        let faults = rig.world.faults();
        assert_eq!(faults.len(), 1, "{faults:?}");
        assert_has(&faults[0], &["limit of 1000 steps", "`ping`, `pong`"]);
        assert!(!rig.world.is_enabled::<Statechart>(rig.actor));
        assert_eq!(rig.chart().active().count(), 1);
    }
}

#[test]
fn a_game_can_raise_the_limit_of_steps() {
    let mut app = app(scxml(
        "<datamodel><data id='n' expr='0'/></datamodel>
         <state id='a'><transition cond='n &lt; 1500'><assign location='n' expr='n + 1'/></transition></state>",
    ));
    assert_eq!(Rig::new(app.chart_step_limit(1500)).number("n"), 1500.0);
    assert_has(&Rig::new(app.chart_step_limit(1499)).world.faults()[0], &["limit of 1499 steps"]);
}

#[test]
fn a_chart_that_keeps_sending_to_itself_is_a_runaway_cascade() {
    let mut rig = Rig::started(scxml("<state id='a'><transition event='e'><send event='e'/></transition></state>"));
    rig.send("e");
    assert_has(&rig.world.faults()[0], &["runaway cascade", "Signal"]);
}

#[test]
fn a_text_cannot_double_for_ever() {
    let mut rig = Rig::new(&app(scxml(
        "<datamodel><data id='s'>ab</data></datamodel>
         <state id='a'><transition event='error.execution' target='full'/>
           <transition event='grow'><assign location='s' expr='s + s'/><raise event='grow'/></transition></state>
         <state id='full'/>",
    )));
    assert_eq!(rig.send("grow"), "+a -a +full");
}

#[test]
fn entities_are_refused_before_any_is_expanded() {
    let levels: String = (1..30).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
    for declarations in [format!("<!ENTITY e0 'ha'>{levels}"), "<!ENTITY e29 SYSTEM 'other.txt'>".to_owned()] {
        let text = format!("<!DOCTYPE scxml [\n{declarations}]><scxml><state id='&e29;'/></scxml>");
        assert_has(&refusal(&app(Source::new("bomb.scxml", text))), &["bomb.scxml:2:", "entity declarations"]);
    }
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + &close.repeat(depth)
}

#[test]
fn nesting_is_allowed_up_to_the_limit_and_refused_past_it() {
    assert_eq!(Rig::started(scxml(&nested("<state>", "</state>", 64))).chart().active().count(), 64);
    for depth in [65, 50_000] {
        let conditions = format!("<state><onentry>{}</onentry></state>", nested("<if cond='true'>", "</if>", depth));
        let sources = [
            scxml(&nested("<state>", "</state>", depth)),
            scxml(&conditions),
            scxml(&format!("<state><transition event='e' cond='{}'/></state>", nested("(", ")", depth))),
            ron(&format!("states: [{}]", nested("State(name: \"a\", states: [", "])", depth))),
        ];
        sources.into_iter().for_each(|source| assert_has(&refusal(&app(source)), &["64"]));
    }
    let tower = (0..65).fold(ChartState::new("top"), |inner, n| ChartState::new(&n.to_string()).state(inner));
    assert_has(&refusal(App::builder().chart("tower", Chart::new().state(tower))), &["limit of 64"]);
}

#[test]
fn an_editors_own_elements_may_be_of_any_depth() {
    let notes = format!("<state id='a'><n xmlns='urn:editor'>{}</n></state>", nested("<n>", "</n>", 50_000));
    assert_eq!(Rig::started(scxml(&notes)).leaves(), "a");
}

#[test]
fn thousands_of_regions_move_in_one_step() {
    let region = |n| format!("<state><state><transition event='e' target='b{n}'/></state><state id='b{n}'/></state>");
    let mut rig = Rig::started(scxml(&format!("<parallel>{}</parallel>", (0..5000).map(region).collect::<String>())));
    rig.send("e");
    assert_eq!(rig.chart().leaves().filter(|leaf| leaf.starts_with('b')).count(), 5000);
}

/// `CALLBOARD_ROUNDS` makes it longer.
#[test]
fn a_damaged_file_is_read_or_refused_without_a_panic() {
    let samples = [include_str!("../fixtures/guard-1.ron"), include_str!("../fixtures/door.scxml")];
    let pieces =
        ["", "", "\"", "'", "(", ")", "[]", "()", "None", "Some(", "<", "/>", "é", "-1", "1e999", " ", "\n", "*"];
    let (mut rng, mut read) = (Rng::new(6, 0), 0);
    let rounds = std::env::var("CALLBOARD_ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let sample = *rng.pick(&samples).unwrap();
        let mut words: Vec<&str> = sample.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        for _ in 0..=rng.below(2) {
            let (at, from) = (rng.below(words.len() as u32) as usize, *rng.pick(&words).unwrap());
            words[at] = if rng.chance(0.5) { from } else { rng.pick(&pieces).unwrap() };
        }
        match Chart::from_source(&Source::new("damaged", words.concat())).and_then(|chart| chart.outline()) {
            Ok(outline) => read += u32::from(!outline.mermaid().is_empty()),
            Err(error) => assert_has(&error.to_string(), &["damaged"]),
        }
    }
    assert!(read > rounds / 50, "only {read} files were still charts");
}

#[test]
fn charts_that_drive_each_other_for_ever_are_named_with_their_states() {
    let chart = ron(r#"states: [
        State(name: "calm", transitions: (on: "shove", to: "cross", do: Call("shove"))),
        State(name: "cross", transitions: (on: "shove", to: "calm", do: Call("shove")))]"#);
    let mut app = App::builder();
    app.chart_file("brawler", chart).chart_action("shove", |cx| {
        let rival = cx.actors::<Statechart>().find(|&other| other != cx.me());
        cx.send(rival.unwrap(), callboard_chart::Signal::new("shove"));
        Ok(())
    });
    let mut world = callboard_core::testing::TestWorld::new(&app.build().unwrap());
    let [_, tom] = ["ann", "tom"]
        .map(|name| world.edit(|cx| cx.spawn(callboard_core::Spawn::new(Statechart::new("brawler")).named(name))));
    world.allow_faults().edit(|cx| cx.send(tom.unwrap(), callboard_chart::Signal::new("shove")));
    let names = ["ann #0.1 in calm", "ann #0.1 in cross", "tom #1.1 in calm", "tom #1.1 in cross"];
    assert_has(&world.faults().concat(), &names);
}
