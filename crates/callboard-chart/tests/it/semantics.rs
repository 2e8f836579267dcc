//! What SCXML 1.0 prescribes, each as the whole order of exits, actions and entries.

use crate::support::{Rig, app, scxml};
use callboard_core::Source;

fn chart(body: &str) -> Rig {
    Rig::started(scxml(body))
}

#[test]
fn exits_go_inside_out_then_the_transition_acts_then_entries_go_outside_in() {
    let mut rig = chart(
        r#"<state id="a"><onexit><log label="bye"/></onexit>
             <state id="a1"><transition event="go" target="b2"><log label="on-the-way"/></transition></state></state>
           <state id="b"><onentry><log label="hello"/></onentry><state id="b1"/><state id="b2"/></state>"#,
    );
    assert_eq!(rig.send("go"), "-a1 bye -a on-the-way +b hello +b2");
}

#[test]
fn regions_are_entered_in_document_order_and_left_in_reverse() {
    let mut rig = Rig::new(&app(scxml(
        r#"<parallel id="p"><transition event="go" target="out"/>
             <state id="l"><state id="l1"/></state><state id="r"><state id="r1"/></state></parallel>
           <state id="out"/>"#,
    )));
    assert_eq!(rig.story(), "+p +l +l1 +r +r1");
    assert_eq!(rig.send("go"), "-r1 -r -l1 -l -p +out");
}

#[test]
fn transitions_of_one_step_all_exit_before_any_acts_or_enters() {
    let mut rig = chart(
        r#"<parallel id="p">
             <state id="l"><state id="l1"><transition event="go" target="l2"><log label="L"/></transition></state>
               <state id="l2"/></state>
             <state id="r"><state id="r1"><transition event="go" target="r2"><log label="R"/></transition></state>
               <state id="r2"/></state></parallel>"#,
    );
    assert_eq!(rig.send("go"), "-r1 -l1 L R +l2 +r2");
}

#[test]
fn several_targets_are_entered_in_document_order_and_other_regions_by_default() {
    let mut rig = chart(
        r#"<state id="a"><transition event="go" target="z2 x2"/></state>
           <parallel id="p"><state id="x"><state id="x1"/><state id="x2"/></state><state id="y"><state id="y1"/></state>
             <state id="z"><state id="z1"/><state id="z2"/></state></parallel>"#,
    );
    assert_eq!(rig.send("go"), "-a +p +x +x2 +y +y1 +z +z2");
}

#[test]
fn an_initial_element_acts_after_its_parents_entry_and_only_on_a_default_entry() {
    let mut rig = chart(
        r#"<state id="a"><transition event="whole" target="b"/><transition event="inner" target="b2"/></state>
           <state id="b"><onentry><log label="entry"/></onentry><transition event="back" target="a"/>
             <initial><transition target="b2"><log label="initial"/></transition></initial>
             <state id="b1"/><state id="b2"/></state>"#,
    );
    assert_eq!(rig.send("whole"), "-a +b entry initial +b2");
    assert_eq!(rig.send("back inner"), "-b2 -b +a -a +b entry +b2");
}

#[test]
fn an_internal_transition_keeps_its_source_only_for_targets_inside_a_compound_state() {
    let mut rig = chart(
        r#"<state id="a"><transition event="internal" type="internal" target="a1"/>
             <transition event="external" target="a1"/><transition event="self" type="internal" target="a"/>
             <transition event="none"><log label="stays"/></transition><transition event="on" target="p"/>
             <state id="a1"/></state>
           <parallel id="p"><transition event="internal" type="internal" target="r"/><state id="r"/></parallel>"#,
    );
    assert_eq!(rig.send("internal"), "-a1 +a1");
    assert_eq!(rig.send("external"), "-a1 -a +a +a1");
    assert_eq!(rig.send("self"), "-a1 -a +a +a1");
    assert_eq!(rig.send("none"), "stays");
    rig.send("on");
    assert_eq!(rig.send("internal"), "-r -p +p +r");
}

#[test]
fn a_transition_between_regions_leaves_the_parallel_state() {
    let mut rig = chart(
        r#"<parallel id="p"><state id="l"><transition event="go" target="r"/></state><state id="r"/></parallel>"#,
    );
    assert_eq!(rig.send("go"), "-r -l -p +p +l +r");
}

#[test]
fn a_deeper_source_wins_a_conflict_and_otherwise_the_earlier() {
    let body = r#"<parallel id="p"><transition event="deep" target="x"/>
                    <state id="l"><transition event="early" target="x"/></state>
                    <state id="r"><transition event="deep early" target="y"/></state></parallel>
                  <state id="x"/><state id="y"/>"#;
    assert_eq!(chart(body).send("deep"), "-r -l -p +y");
    assert_eq!(chart(body).send("early"), "-r -l -p +x");
}

#[test]
fn a_transition_that_two_regions_inherit_is_taken_once() {
    let mut rig = chart(
        r#"<parallel id="p"><transition event="e"><log label="once"/></transition><state id="l"/><state id="r"/></parallel>"#,
    );
    assert_eq!(rig.send("e"), "once");
}

#[test]
fn descriptors_match_by_whole_tokens() {
    let mut rig = chart(
        r#"<state id="a"><transition event="hit.head"><log label="head"/></transition>
             <transition event="hit"><log label="hit"/></transition>
             <transition event="foo.* bar."><log label="either"/></transition>
             <transition event="hit-stop"><log label="stop"/></transition>
             <transition event="*"><log label="any"/></transition></state>"#,
    );
    let cases = [
        ("hit hit.leg hit.header hit.leg.head", "hit"),
        ("hit.head hit.head.left", "head"),
        ("foo foo.x bar bar.y.z", "either"),
        ("hit-stop hit-stop.long", "stop"),
        ("hits hi Hit food x.hit hit_", "any"),
    ];
    for (events, expected) in cases {
        events.split(' ').for_each(|event| assert_eq!(rig.send(event), expected, "{event}"));
    }
}

#[test]
fn names_that_begin_and_end_alike_are_told_apart() {
    let names = ["aaaa", "aaaaa", "aaaaaaaa", "aaaaaaaaa", "aaaaXaaaa", "aaaaYaaaa", "aaa", "a"];
    let transitions = names.map(|name| format!("<transition event='{name}'><log label='{name}'/></transition>"));
    let mut rig = chart(&format!("<state id='s'>{}</state>", transitions.concat()));
    assert_eq!(rig.send(&names.join(" ")), names.join(" "));
    assert_eq!(rig.send("aa aaaaaa aaaaZaaaa"), "");
}

#[test]
fn eventless_transitions_come_first_then_raised_events_then_external_ones_in_order() {
    let mut rig = chart(
        r##"<state id="all"><transition event="*"><log expr="_event.name"/></transition>
             <state id="a"><transition event="go" target="b">
               <send event="sent"/><raise event="raised"/><send event="inside" target="#_internal"/></transition></state>
             <state id="b"><onentry><raise event="entered"/></onentry><transition target="c"/></state>
             <state id="c"/></state>"##,
    );
    assert_eq!(rig.send("go queued"), "-a +b -b +c raised inside entered queued sent");
}

#[test]
fn a_wildcard_is_not_eventless() {
    let mut rig = chart(r#"<state id="a"><transition event="*" target="b"/></state><state id="b"/>"#);
    assert_eq!(rig.run(3), "");
    assert_eq!(rig.send("x"), "-a +b");
}

#[test]
fn a_parallel_state_is_done_after_its_last_region() {
    let mut rig = chart(
        r#"<parallel id="p"><transition event="done.state"><log expr="_event.name"/></transition>
             <state id="l"><state id="l1"><transition event="left" target="l2"/></state><final id="l2"/></state>
             <state id="r"><state id="r1"><transition event="right" target="r2"/></state>
               <final id="r2"><onentry><raise event="done.state.first"/></onentry></final></state></parallel>"#,
    );
    assert_eq!(rig.send("left"), "-l1 +l2 done.state.l");
    assert_eq!(rig.send("right"), "-r1 +r2 done.state.first done.state.r done.state.p");
}

#[test]
fn regions_that_end_in_one_step_make_their_parallel_state_done_once() {
    let mut rig = Rig::new(&app(scxml(
        r#"<parallel id="p"><transition event="done"><log expr="_event.name"/></transition>
             <state id="l"><final id="l1"/></state><state id="r"><final id="r1"/></state></parallel>"#,
    )));
    assert_eq!(rig.story(), "+p +l +l1 +r +r1 done.state.l done.state.r done.state.p");
}

#[test]
fn a_top_level_final_state_ends_the_chart_and_its_delayed_events() {
    let mut rig = chart(
        r#"<state id="a"><onentry><send event="late" delay="1s"/></onentry><transition event="go" target="end"/></state>
           <final id="end"><onexit><log label="over"/></onexit></final>"#,
    );
    assert_eq!(rig.send("go go"), "-a +end over -end");
    assert_eq!(rig.leaves(), "end");
    assert!(rig.world.run(20).trace().iter().all(|line| !line.contains("Signal")));
    let actor = rig.actor;
    rig.world.edit(|cx| cx.destroy(actor));
    assert_eq!(rig.story(), "");
}

const HISTORIES: &str = r#"
    <state id="out"><transition event="shallow" target="h"/><transition event="deep" target="hh"/></state>
    <state id="in"><onentry><log label="entry"/></onentry><transition event="leave" target="out"/>
      <history id="h"><transition target="b"><log label="default"/></transition></history>
      <history id="hh" type="deep"><transition target="a"/></history>
      <state id="a"/>
      <state id="b"><state id="b1"><transition event="next" target="b2"/></state><state id="b2"/></state></state>"#;

#[test]
fn a_history_takes_its_default_until_it_remembers_something() {
    let mut rig = chart(HISTORIES);
    assert_eq!(rig.send("shallow"), "-out +in entry default +b +b1");
    rig.send("leave");
    assert_eq!(rig.send("shallow"), "-out +in entry +b +b1");
}

#[test]
fn a_shallow_history_remembers_the_child_and_a_deep_one_the_leaves() {
    let mut rig = chart(HISTORIES);
    rig.send("shallow next leave");
    assert_eq!(rig.send("deep"), "-out +in entry +b +b2");
    rig.send("leave");
    assert_eq!(rig.send("shallow"), "-out +in entry +b +b1");
}

#[test]
fn a_state_is_active_during_its_own_entry_and_exit_but_not_between() {
    let mut rig = chart(
        r#"<state id="a"><onexit><log expr="In('a')"/></onexit>
             <transition event="go" target="b"><log expr="In('a') || In('b')"/></transition></state>
           <state id="b"><onentry><log expr="In('b') + ',' + In('b1')"/></onentry><state id="b1"/></state>"#,
    );
    assert_eq!(rig.send("go"), "true -a false +b true,false +b1");
}

#[test]
fn conditions_are_all_tested_before_any_transition_of_the_step_acts() {
    let mut rig = chart(
        r#"<datamodel><data id="n" expr="0"/></datamodel>
           <parallel id="p">
             <state id="l"><transition event="e" cond="n === 0"><assign location="n" expr="n + 1"/></transition></state>
             <state id="r"><transition event="e" cond="n === 0"><assign location="n" expr="n * 10"/></transition></state>
           </parallel>"#,
    );
    rig.send("e e");
    assert_eq!(rig.number("n"), 10.0);
}

#[test]
fn only_the_first_true_branch_runs() {
    let mut rig = chart(
        r#"<datamodel><data id="n">0</data></datamodel>
           <state id="a"><transition event="e"><assign location="n" expr="n + 1"/>
             <if cond="n &lt; 2"><log label="one"/><elseif cond="n &lt; 3"/><log label="two"/><else/><log label="many"/></if>
           </transition></state>"#,
    );
    assert_eq!(rig.send("e e e"), "one two many");
}

#[test]
fn delayed_events_come_by_due_time_and_outlast_their_state_unless_cancelled() {
    let mut rig = chart(
        r#"<state id="all"><transition event="*"><log expr="_event.name"/></transition>
             <state id="a"><onentry><send event="third" delay=".3s"/><send event="second" delayexpr="'190ms'"/>
               <send event="first" delay="110ms"/><send event="never" id="x" delay="200ms"/></onentry>
               <transition event="go" target="b"><cancel sendid="x"/></transition></state>
             <state id="b"/></state>"#,
    );
    assert_eq!(rig.send("go"), "-a +b");
    assert_eq!([rig.run(1), rig.run(1), rig.run(1), rig.run(9)], ["", "first second", "third", ""]);
}

#[test]
fn data_is_bound_at_the_start_or_with_late_binding_on_first_entry() {
    let body = r#"<state id="a"><onentry><log expr="typeof n"/></onentry><transition event="go" target="b"/></state>
                  <state id="b"><datamodel><data id="n" expr="1"/></datamodel>
                    <onentry><assign location="n" expr="n + 1"/><log expr="n"/></onentry>
                    <transition event="go" target="b"/></state>"#;
    for (binding, start) in [("early", "+a number"), ("late", "+a undefined")] {
        let mut rig = Rig::new(&app(Source::new("test.scxml", format!("<scxml binding='{binding}'>{body}</scxml>"))));
        assert_eq!(rig.story(), start);
        assert_eq!(rig.send("go go"), "-a +b 2 -b +b 3");
    }
}

#[test]
fn the_end_of_play_leaves_every_state_innermost_first() {
    let mut rig = chart(r#"<parallel id="p"><state id="l"><state id="l1"/></state><state id="r"/></parallel>"#);
    let actor = rig.actor;
    rig.world.edit(|cx| cx.destroy(actor));
    assert_eq!(rig.story(), "-r -l1 -l -p");
}
