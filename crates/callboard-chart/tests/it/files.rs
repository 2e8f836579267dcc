//! Reading charts, and what is said of their mistakes.

use callboard_chart::{AddCharts, Chart, ChartState, Statechart, Transition, parse_duration};
use callboard_core::{App, Prefab, Source, Time, secs, testing::TestWorld};

use crate::support::{Rig, app, assert_has, refusal, ron, scxml};

#[test]
fn a_chart_of_format_1_is_read() {
    let mut app = app(Source::new("guard.ron", include_str!("../fixtures/guard-1.ron")));
    app.prefab("guard", Prefab::new().with(Statechart::new("test")).var("post", 2));
    let mut world = TestWorld::new(&app.build().unwrap());
    let actor = world.edit(|cx| cx.spawn(callboard_core::Spawn::prefab("guard"))).unwrap();
    let mut rig = Rig { world, actor };
    assert_eq!(rig.story(), "+alive +legs +patrol +left +voice");
    assert_eq!(rig.run(1), "it's calm");
    assert_eq!(rig.send("turn halt"), "-left +right -right -patrol +stunned");
    assert_eq!(rig.run(2), "-stunned +patrol +right");
    assert_eq!(rig.number("range"), 3.5);
    assert_eq!(rig.send("hit.head"), "");
    assert_eq!(rig.send("burn"), "-voice -right -patrol -legs -alive +dead gone -dead");
}

#[test]
fn mistakes_in_ron_are_refused_with_their_line_and_the_nearest_name() {
    let cases: [(&str, &[&str]); 12] = [
        (r#"transitions: [(on: "e", to: "idel")]"#, &["no state `idel`", "mean `idle`"]),
        (r#"transitions: [(when: "In('idel')")]"#, &["no state `idel`", "mean `idle`"]),
        (r#"transitions: [(when: "helth > 0")]"#, &["no variable `helth`", "mean `health`"]),
        (r#"transitions: [(when: "health = 0")]"#, &["found `=`", "mean `==`"]),
        (r#"transitions: [(on: "e", when: "redy()")]"#, &["`redy`", "mean `ready`"]),
        (r#"transitions: [(on: "e", after: 1)]"#, &["not for both"]),
        (r#"transitions: [(after: -1)]"#, &["cannot be -1 seconds"]),
        (r#"transition: []"#, &["unknown field `transition`", "mean `transitions`"]),
        (r#"enter: [Call("fier")]"#, &["no action `fier`", "mean `fire`"]),
        (r#"enter: [Rase("e")]"#, &["unknown action `Rase`", "mean `Raise`"]),
        (r#"plays: "intro""#, &["no sequence `intro`"]),
        (r#"states: [State(name: "idle")]"#, &["two states are named `idle`"]),
    ];
    for (fields, expected) in cases {
        let mut app = app(ron(&format!("vars: {{\"health\": 1}},\nstates: [State(name: \"idle\",\n{fields})]")));
        let message = refusal(app.chart_guard("ready", |_| Ok(true)).chart_action("fire", |_| Ok(())));
        assert_has(&message, expected);
        assert_has(&message, &["test.ron:3:"]);
    }
}

#[test]
fn a_file_must_give_a_format_that_this_build_reads() {
    assert_has(&refusal(&app(Source::new("a.ron", "Chart(format: 2, novel: 1)"))), &["format 2", "reads format 1"]);
    assert_has(&refusal(&app(Source::new("a.ron", "Chart(states: [])"))), &["format: 1"]);
    assert_has(&refusal(&app(ron("states: []"))), &["no states"]);
}

#[test]
fn what_needs_a_script_engine_or_another_session_is_refused_by_name_and_line() {
    let cases = [
        ("<onentry><script>x = 1</script></onentry>", "`<script>`"),
        ("<invoke src='child.scxml'/>", "`<invoke>`"),
        ("<onentry><foreach array='a' item='b'/></onentry>", "`<foreach>`"),
        ("<transition cond='Math.random() > 0.5'/>", "`Math.random`"),
        ("<transition event='e' cond='isNaN(1)'/>", "`isNaN`"),
        ("<transition event='e' cond='ready()'/>", "`ready`"),
        ("<transition event='e' cond='_event.data'/>", "`_event.data`"),
        ("<onentry><send event='e' target='#_parent'/></onentry>", "`#_parent`"),
        ("<onentry><send event='e' delayexpr='1 + 1'/></onentry>", "`delayexpr` must be a literal"),
        ("<onentry><send event='e' delay='soon'/></onentry>", "`soon` is not a duration"),
        ("<onentry><send event='e'><param name='x' expr='1'/></send></onentry>", "`<param>`"),
        ("<datamodel><data id='x' src='file:x.json'/></datamodel>", "`src`"),
        ("<datamodel><data id='x'>[1, 2]</data></datamodel>", "structured data"),
        ("<transiton event='e'/>", "did you mean `transition`"),
        ("<transition event='e' target='a b'/><state id='b'/>", "cannot both be targets"),
        ("<history id='h' type='deap'/><state id='b'/>", "did you mean `deep`"),
        ("<onentry></onexit>", "not well-formed"),
    ];
    for (inside, expected) in cases {
        let message = refusal(&app(scxml(&format!("\n<state id='a'>\n{inside}\n</state>"))));
        assert_has(&message, &["test.scxml:3:", expected]);
    }
}

#[test]
fn what_an_editor_adds_is_passed_over() {
    let text = "\u{feff}<?xml version='1.0' encoding='UTF-8'?>\r\n<!DOCTYPE scxml>\r\n<!-- saved by an editor -->\r
        <sc:scxml xmlns:sc='http://www.w3.org/2005/07/scxml' xmlns:ed='urn:editor' version='1.0' ed:zoom='2' initial='開'>\r
          <ed:info><sc:script/><ed:state id='ghost'/></ed:info>\r
          <sc:state id='閉' ed:initial='x'/>\r
          <sc:state id='開' x='10'><?pin here?><ed:box w='3'/>\r
            <sc:transition event=' shut\r\n slam ' cond='' type='external' target='閉'><ed:bend/></sc:transition>\r
          </sc:state></sc:scxml>";
    let source = Source::new("door.scxml", text);
    assert_eq!(Chart::from_source(&source).unwrap().outline().unwrap().warnings(), []);
    assert_eq!(Rig::started(source).send("slam"), "-開 +閉");
}

#[test]
fn an_unreachable_state_is_a_warning_with_its_line() {
    let source = scxml(
        "<state id='a'><transition event='e' target='b2'/></state>
         <state id='b'><state id='b1'/><state id='b2'/></state>
         <state id='island'><transition event='e' target='a'/><state id='hut'/></state>",
    );
    let outline = Chart::from_source(&source).unwrap().outline().unwrap();
    let warnings: Vec<_> = outline.warnings().iter().map(|warning| (warning.line(), warning.message())).collect();
    let unreachable = |state| format!("the state `{state}` is unreachable: nothing leads to it");
    assert_eq!(warnings, [(Some(2), &*unreachable("b1")), (Some(3), &*unreachable("island"))]);
    assert_eq!(Rig::started(source).leaves(), "a");
}

#[test]
fn thousands_of_slips_give_a_page_of_warnings_and_the_first_get_suggestions() {
    let state = |n| {
        format!("<state id='room{n}'><transition event='done.state.rom{n}' target='room{}'/></state>", (n + 1) % 3000)
    };
    let source = scxml(&(0..3000).map(state).collect::<String>());
    let outline = Chart::from_source(&source).unwrap().outline().unwrap();
    let messages: Vec<_> = outline.warnings().iter().map(|warning| warning.message()).collect();
    assert_has(messages[0], &["names no state", "mean `room0`"]);
    assert_eq!(
        messages[99..],
        ["`done.state.rom99` names no state, so the chart never raises it", "and 2900 more warnings"]
    );
}

#[test]
fn a_mistake_in_code_names_its_chart() {
    let chart = Chart::new().state(ChartState::new("shut").transition(Transition::on("knock").to("shot")));
    assert_has(&refusal(App::builder().chart("door", chart)), &["the chart `door`", "`shot`", "mean `shut`"]);
}

#[test]
fn a_prefab_a_part_or_a_placement_that_names_no_chart_is_refused_at_its_line() {
    let node = r#"(controllers: [Statechart(chart: "tset")])"#;
    let mut apps = [(); 3].map(|()| app(scxml("<state id='a'/>")));
    apps[0].prefab_file(Source::new("p.ron", format!("(format: 1, prefabs: {{\n\"bat\": {node}}})")));
    apps[1].prefab_file(Source::new("p.ron", format!("(format: 1, prefabs: {{\n\"bat\": (parts: [{node}])}})")));
    apps[2].level_file("cave", Source::new("p.ron", format!("(format: 1, actors: [\n{node}])")));
    for app in apps {
        assert_has(&refusal(&app), &["p.ron:2:", "no chart `tset`", "mean `test`"]);
    }
}

#[test]
fn durations_are_read_as_scxml_writes_them() {
    for (text, time) in [("250ms", Time::from_millis(250)), (".5s", secs(0.5)), ("2m", secs(120.0)), ("0", Time::ZERO)]
    {
        assert_eq!(parse_duration(text), Ok(time));
    }
    for text in ["", "5", "-1s", "1e3s", "1.2.3s", "s", "1 fortnight", "99999999d"] {
        assert!(parse_duration(text).is_err(), "{text}");
    }
}
