//! Random charts under random events. `CALLBOARD_ROUNDS` raises their number.

mod model;
mod reference;

use std::collections::BTreeSet;

use callboard_core::Rng;
use model::{EVENTS, Kind, Model};
use reference::Reference;

use crate::support::{Rig, app, scxml};

/// Follows a story, and fails if it enters an active state or leaves an inactive one.
fn follow(story: &str, open: &mut BTreeSet<usize>) {
    for word in story.split_whitespace() {
        if let Some(state) = word.strip_prefix("+s") {
            assert!(open.insert(state.parse().unwrap()), "{word} twice in {story}");
        } else if let Some(state) = word.strip_prefix("-s") {
            assert!(open.remove(&state.parse().unwrap()), "{word} without an entry in {story}");
        }
    }
}

/// SCXML's definition of a legal configuration.
fn assert_legal(model: &Model, active: &BTreeSet<usize>) {
    for &state in active.iter().chain(&[0]) {
        let (node, children) = (&model.states[state], model.children(state));
        let wanted = if node.kind == Kind::Parallel { children.len() } else { children.len().min(1) };
        assert_eq!(children.iter().filter(|child| active.contains(child)).count(), wanted, "inside s{state}");
        assert!(!node.kind.is_history() && (node.parent == 0 || active.contains(&node.parent)), "s{state}");
    }
}

/// Shows the chart that a failed assertion was about.
struct Blame<'a>(u64, &'a str);

impl Drop for Blame<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}:\n{}", self.0, self.1);
        }
    }
}

#[test]
fn random_charts_stay_legal_pair_their_entries_and_exits_and_agree_with_the_plain_algorithm() {
    let rounds = std::env::var("CALLBOARD_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let (mut completed, mut moves) = (0, 0);
    'charts: for seed in 0..rounds {
        let mut rng = Rng::new(seed, 0);
        let model = Model::random(&mut rng);
        let text = model.to_scxml();
        let _blame = Blame(seed, &text);
        let mut reference = Reference::new(&model);
        // Endless loops have tests of their own.
        let Some(mut expected) = reference.start() else { continue };
        let (mut rig, mut open) = (Rig::new(&app(scxml(&text))), BTreeSet::new());
        let mut story = rig.story();
        for _ in 0..30 {
            assert_eq!(story, expected);
            follow(&story, &mut open);
            let active: BTreeSet<usize> = rig.chart().active().map(|name| name[1..].parse().unwrap()).collect();
            assert_legal(&model, &active);
            assert_eq!(open, if reference.is_running() { active } else { BTreeSet::new() });
            moves += story.matches('+').count();

            if rng.chance(0.1) {
                let bytes = rig.world.to_bytes().unwrap();
                rig.world.load(&bytes).unwrap();
            }
            let event = *rng.pick(&EVENTS).unwrap();
            // A tick must find nothing left to do, and a changed variable is looked at as if an event had come.
            let outcome = if rng.chance(0.1) {
                let value = rng.below(3);
                reference.set(value).map(|expected| (expected, rig.run(1) + &rig.set("n", value)))
            } else {
                reference.hear(event).map(|expected| (expected, rig.send(event)))
            };
            let Some(outcome) = outcome else { continue 'charts };
            (expected, story) = outcome;
        }
        let actor = rig.actor;
        rig.world.edit(|cx| cx.destroy(actor));
        follow(&format!("{story} {}", rig.story()), &mut open);
        assert_eq!(open, BTreeSet::new());
        completed += 1;
    }
    assert!(completed > rounds / 2 && moves as u64 > rounds * 20, "only {completed} charts, with {moves} entries");
}
