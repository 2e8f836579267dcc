//! What tools see of a chart.

use callboard_chart::{Chart, ChartState, Charts, StateKind, Transition};
use callboard_core::Source;

use crate::support::app;

fn door() -> Source {
    Source::new("door.scxml", include_str!("../fixtures/door.scxml"))
}

#[test]
fn an_app_gives_the_outline_of_each_chart() {
    let app = app(door()).build().unwrap();
    let charts = app.service::<Charts>().unwrap();
    assert_eq!(charts.names().collect::<Vec<_>>(), ["test"]);
    assert!(charts.outline("other").is_none());
    let states = charts.outline("test").unwrap().states();
    let rows: Vec<_> = states.iter().map(|state| (state.name(), state.kind(), state.parent(), state.depth())).collect();
    assert_eq!(
        rows,
        [
            ("whole", StateKind::Compound, None, 0),
            ("last", StateKind::DeepHistory, Some(0), 1),
            ("shut", StateKind::Atomic, Some(0), 1),
            ("open", StateKind::Parallel, Some(0), 1),
            ("draught", StateKind::Atomic, Some(3), 2),
            ("creak", StateKind::Atomic, Some(3), 2),
            ("broken", StateKind::Final, None, 0),
        ]
    );
    let ways: Vec<_> = states[2].transitions().iter().map(|way| (way.label(), way.targets())).collect();
    assert_eq!(ways, [("knock [knocks >= 1]", &[3][..]), ("knock", &[])]);
}

#[test]
fn a_diagram_has_every_state_and_transition() {
    let expected = r#"stateDiagram-v2
    state "whole" as s0 {
        state "last (H#42;)" as s1
        state "shut" as s2
        state "open" as s3 {
            state "draught" as s4
            --
            state "creak" as s5
        }
        [*] --> s1
    }
    state "broken" as s6
    s6 --> [*]
    [*] --> s0
    s1 --> s2 : default
    s2 --> s3 : knock #91;knocks #62;#61; 1#93;
    s2 --> s2 : knock (stays)
    s3 --> s2 : swing
    s0 --> s6 : smash
"#;
    assert_eq!(Chart::from_source(&door()).unwrap().outline().unwrap().mermaid(), expected);
}

/// What Mermaid shows for a label. It fails the test on any character that is more than text there.
fn shown(mut label: &str) -> String {
    let mut text = String::new();
    while let Some(c) = label.chars().next() {
        if c == '#' {
            let (code, rest) = label[1..].split_once(';').unwrap();
            text.push(char::from_u32(code.parse().unwrap()).unwrap());
            label = rest;
        } else {
            assert!(c.is_alphanumeric() || " _-.".contains(c), "{c:?} is not escaped");
            text.push(c);
            label = &label[c.len_utf8()..];
        }
    }
    text
}

#[test]
fn names_stay_text_in_a_diagram() {
    let names =
        ["say \"hi\" as x", "[*]", "a --> b", "}\nclick s0", "<b>&amp;#35;", "%%{init}%%", "`**x**`", "direction LR"];
    for name in names {
        let event = name.replace(char::is_whitespace, "");
        let chart = Chart::new().state(ChartState::new(name).transition(Transition::on(&event).to(name)));
        let diagram = chart.outline().unwrap().mermaid();
        let [_, state, _, arrow] = diagram.lines().collect::<Vec<_>>()[..] else { panic!("{diagram}") };
        assert_eq!(shown(state.strip_prefix("    state \"").unwrap().strip_suffix("\" as s0").unwrap()), name);
        assert_eq!(shown(arrow.strip_prefix("    s0 --> s0 : ").unwrap()), event);
        assert!(!diagram.contains("direction "));
    }
}
