//! Checks, from outside the world, that hooks come in order and pair up.

use super::cast::{Call, Hook, Probe, Stance, Star, Who};
use crate::support::{Actor, Inspect, Machine, Stage, World};
use std::collections::BTreeMap;

/// Each hook that opens something, and the one that closes it.
const PAIRS: [(Hook, Hook); 5] = [
    (Hook::PoolSpawned, Hook::PoolDespawned),
    (Hook::Init, Hook::Clear),
    (Hook::BeginPlay, Hook::EndPlay),
    (Hook::BeginDestroy, Hook::FinishDestroy),
    (Hook::Enter, Hook::Exit),
];

#[derive(Default)]
pub struct Ledger {
    /// The lifecycle hooks that each has had so far.
    lives: BTreeMap<(Actor, Who), Vec<Hook>>,
    pub counts: BTreeMap<Hook, u64>,
}

/// The hook that must have come before.
fn needs(who: Who, hook: Hook) -> Option<Hook> {
    Some(match (who, hook) {
        (Who::Machine, Hook::Event | Hook::Phase) => Hook::Enter,
        (_, Hook::Event | Hook::Input | Hook::Phase) => Hook::BeginPlay,
        (_, Hook::Created) => Hook::Awake,
        (_, Hook::Construct) => Hook::Created,
        (_, Hook::PostDuplicate) | (Who::Script, Hook::Init) => Hook::Construct,
        // A kept controller may have woken in an earlier life.
        (Who::Probe(0 | 1 | 3, _), Hook::Init) => Hook::Awake,
        (Who::Script, Hook::SceneAwake) => Hook::PostInit,
        (_, Hook::PostInit | Hook::SceneAwake) => Hook::Init,
        (_, Hook::SceneStart) => Hook::SceneAwake,
        (_, Hook::BeginPlay) => Hook::SceneStart,
        (_, Hook::PostClear) => Hook::Clear,
        _ => PAIRS.iter().find(|pair| pair.1 == hook)?.0,
    })
}

/// Who is on a node now.
fn present(world: &World, node: Actor) -> impl Iterator<Item = Who> {
    let probes = [
        world.of(node).map(Probe::<0>::who),
        world.of(node).map(Probe::<1>::who),
        world.of(node).map(Probe::<2>::who),
        world.of(node).map(Probe::<3>::who),
    ];
    let others = [(world.has::<Star>(node), Who::Script), (world.has::<Machine<Stance>>(node), Who::Machine)];
    probes.into_iter().flatten().chain(others.into_iter().filter_map(|(has, who)| has.then_some(who)))
}

impl Ledger {
    pub fn enter(&mut self, calls: &[Call]) {
        for call @ &Call { node, who, hook } in calls {
            *self.counts.entry(hook).or_default() += 1;
            let life = self.lives.entry((node, who)).or_default();
            let in_order = life.last().is_none_or(|&last| last < hook);
            assert!(
                in_order || matches!((life.last(), hook), (Some(Hook::Enter), Hook::Event | Hook::Phase)),
                "{call:?} after {life:?}"
            );
            assert!(needs(who, hook).is_none_or(|needed| life.contains(&needed)), "{call:?} after {life:?}");
            match hook {
                Hook::Event | Hook::Input | Hook::Phase => {}
                Hook::Exit => life.clear(),
                _ => life.push(hook),
            }
        }
    }

    /// Checks that all who play have begun, and that all who have left were given what they were owed.
    pub fn balance(&mut self, world: &World) {
        for node in world.actors::<()>() {
            assert!(world.has::<Probe<0>>(node) || !world.has::<Probe<1>>(node), "{node} lacks a requirement");
            for who in present(world, node).filter(|_| world.stage(node) == Stage::Playing) {
                let last = self.lives.get(&(node, who)).and_then(|life| life.last());
                assert!(matches!(last, Some(Hook::BeginPlay | Hook::Enter)), "{node} {who:?} plays after {last:?}");
            }
        }
        self.lives.retain(|&(node, who), life| {
            let stays = match who {
                Who::Script => world.stage(node) != Stage::Gone,
                Who::System => world.has::<Probe<0>>(node) && !world.has::<Probe<3>>(node),
                _ => present(world, node).any(|other| other == who),
            };
            let post_clear = (who == Who::Script).then_some((Hook::Init, Hook::PostClear));
            let paired =
                PAIRS.into_iter().chain(post_clear).all(|pair| life.contains(&pair.0) == life.contains(&pair.1));
            assert!(stays || paired, "{node} {who:?} left after {life:?}");
            stays
        });
    }

    pub fn is_settled(&self) -> bool {
        self.lives.is_empty()
    }
}
