//! Groups, reactions and computed values against a plain recomputation, under random edits.

use super::*;
use std::collections::{BTreeMap, BTreeSet};

data! {
    /// What a system has been told.
    #[derive(Default)]
    struct Ledger<const N: usize> {
        members: BTreeSet<Actor>,
        changes: Vec<(Actor, i32)>,
        visits: Vec<Actor>,
    }
    struct Total(i32);
}

impl<const N: usize> System for Ledger<N> {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(match N {
            0 => Group::of::<Health>(),
            1 => Group::of::<(Health, A)>().without::<B>(),
            _ => Group::of::<()>().without::<A>().when(|health: &Health| health.points % 2 == 0).tagged("foe"),
        });
        this.setup(|ledger, cx| ledger.members.insert(cx.me()).then_some(()).ok_or(Error::msg("set up twice")));
        this.teardown(|ledger, cx| {
            cx.get::<Health>()?;
            ledger.members.remove(&cx.me()).then_some(()).ok_or(Error::msg("never set up"))
        });
        this.react_to_data(Trigger::changed::<Health>(), |ledger, health, cx| {
            ledger.changes.push((cx.me(), health.points));
            Ok(())
        });
        this.react_to_group(Trigger::each_tick(Phase::Simulate), |ledger, cx| {
            ledger.visits.push(cx.me());
            Ok(())
        });
    }
}

fn fits(world: &World, system: usize, node: Actor) -> bool {
    let (a, b) = (world.has::<A>(node), world.has::<B>(node));
    world.of::<Health>(node).is_ok_and(|health| match system {
        0 => true,
        1 => a && !b,
        _ => !a && health.points % 2 == 0 && world.has_tag(node, "foe"),
    })
}

fn healths(world: &World) -> BTreeMap<Actor, i32> {
    world.actors::<Health>().map(|node| (node, world.of::<Health>(node).unwrap().points)).collect()
}

/// Makes one random change, which may be refused. It adds the node to `reshaped` if its controllers or tags change.
fn meddle(cx: &mut WorldCx, reshaped: &mut BTreeSet<Actor>) {
    let nodes: Vec<_> = cx.actors::<()>().collect();
    let [what, who, points] = [20, nodes.len().max(1) as u32, 4].map(|limit| cx.rng().below(limit));
    let points = points as i32;
    let Some(&node) = nodes.get(who as usize).filter(|_| what > 2 || nodes.len() > 40) else {
        _ = match what {
            0 => cx.spawn((health(points), A)),
            1 => cx.spawn(Spawn::prefab("pooled")),
            _ => cx.spawn(()),
        };
        return;
    };
    reshaped.extend((what < 12).then_some(node));
    match what {
        ..=3 => _ = cx.destroy(node),
        4 => _ = cx.add(node, health(points)),
        5 => _ = cx.remove::<Health>(node),
        6 => _ = cx.add(node, A),
        7 => _ = cx.remove::<A>(node),
        8 => _ = cx.add(node, B),
        9 => _ = cx.remove::<B>(node),
        10 => _ = cx.set_tag(node, "foe", points > 0),
        11 => _ = cx.spawn(Spawn::new(health(points)).part_of(node)),
        12 => _ = cx.set_culled(node, Cull::Simulation, points == 0),
        13 => _ = cx.set_system_on::<Ledger<1>>(points > 0),
        _ => _ = set_health(cx, node, points),
    }
}

/// Returns how many reactions it has checked.
fn check<const N: usize>(play: &mut Play, before: &BTreeMap<Actor, i32>, reshaped: &BTreeSet<Actor>) -> usize {
    let expected: BTreeSet<_> =
        play.actors::<()>().filter(|&node| play.is_system_on::<Ledger<N>>() && fits(play, N, node)).collect();
    let ledger = play.system::<Ledger<N>>().unwrap().clone();
    assert_eq!((&ledger.members, &play.members::<Ledger<N>>().collect()), (&expected, &expected));

    let mut visits = ledger.visits;
    visits.sort();
    assert!(visits.iter().eq(expected.iter().filter(|&&node| !play.is_culled(node, Cull::Simulation))));

    // Whether one that joins or leaves in the same edit hears of a change depends on the order of the two.
    let steady = |&(node, _): &(Actor, i32)| !reshaped.contains(&node) && before.contains_key(&node);
    let changed =
        healths(play).into_iter().filter(|(node, now)| expected.contains(node) && before.get(node) != Some(now));
    let changed: Vec<_> = changed.filter(steady).collect();
    let mut heard: Vec<_> = ledger.changes.into_iter().filter(steady).collect();
    heard.sort();
    assert_eq!(heard, changed);

    play.change(|cx| cx.system_mut().map(|it: &mut Ledger<N>| (it.changes, it.visits) = (vec![], vec![])));
    changed.len()
}

#[test]
fn groups_reactions_and_computed_values_agree_with_a_plain_recomputation() {
    let mut app = cast();
    app.system("All", Ledger::<0>::default()).system("Some", Ledger::<1>::default());
    app.system("Even", Ledger::<2>::default());
    app.computed("Total", Group::of::<()>(), |all: Members<Health>| Total(all.map(|(_, it)| it.points).sum()));
    let app = app.prefab("pooled", Prefab::new().with(health(0)).tagged("foe").pooled(Pool::new())).build().unwrap();
    let mut reactions = [0; 3];
    for seed in 0..8 {
        let mut play = Play(testing::TestWorld::with(&app, |world| world.seed(seed).tracing(false).start()));
        for turn in 0..200 {
            let (before, mut reshaped, mut twin) = (healths(&play), BTreeSet::new(), play.clone());
            play.edit(|cx| (0..6).for_each(|_| meddle(cx, &mut reshaped)));
            twin.edit(|cx| (0..6).for_each(|_| meddle(cx, &mut BTreeSet::new())));
            assert_eq!(play.checksum(), twin.checksum(), "seed {seed}, turn {turn}");
            play.run(1);
            reactions[0] += check::<0>(&mut play, &before, &reshaped);
            reactions[1] += check::<1>(&mut play, &before, &reshaped);
            reactions[2] += check::<2>(&mut play, &before, &reshaped);
            assert_eq!(play.computed::<Total>().unwrap().0, healths(&play).values().sum::<i32>());
        }
    }
    assert!(reactions.iter().all(|&count| count > 10), "{reactions:?}");
}
