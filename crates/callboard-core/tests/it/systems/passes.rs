//! Running over a group, one by one and in slices.

use super::*;

fn one_by_one<S>(_: &mut S, cx: &mut Cx) -> Result {
    say(cx, (cx.dt() * 60.0 + 0.01) as u32)
}

fn in_slices<S>(_: &mut S, rows: &mut Rows) -> Result {
    rows.nodes().try_for_each(|node| {
        let line = format!("{} {}", (rows.dt() * 60.0 + 0.01) as u32, rows.name(node).unwrap_or("?"));
        note(rows, line)
    })
}

fn alive() -> Group {
    Group::of::<Health>().without::<B>().when(|health: &Health| health.points > 0)
}

const EACH_TICK: fn() -> Trigger = || Trigger::each_tick(Phase::Simulate);

system!(Singly, |this| this.group(alive()).react_to_group(EACH_TICK(), one_by_one));
system!(Sliced, |this| this.group(alive()).react_to_rows(EACH_TICK(), in_slices));
system!(Own, |this| this.group(alive()).react_to_actor(EACH_TICK(), one_by_one));

/// Runs a scenario for each way of visiting members, traced and not, since tracing takes rows one at a time.
fn each_way(scenario: impl Fn(&mut Play)) {
    for tracing in [true, false] {
        for mut play in [play_with(Singly), play_with(Sliced), play_with(Own)] {
            play.set_tracing(tracing);
            scenario(&mut play);
        }
    }
}

fn tick(play: &mut Play) -> Vec<String> {
    let mut notes = play.run(1).notes();
    notes.sort();
    notes
}

#[test]
fn a_pass_visits_each_member_once_in_every_table_and_nobody_else() {
    each_way(|play| {
        for (name, points) in [("a", 1), ("dead", 0), ("b", 1), ("c", 1), ("gone", 0)] {
            play.spawn(name, health(points));
        }
        play.spawn("d", (A, health(1)));
        play.spawn("excluded", (health(1), B));
        assert_eq!(tick(play), ["1 a", "1 b", "1 c", "1 d"]);
    });
}

#[test]
fn a_pass_skips_the_culled_and_proxies_and_gives_each_its_own_time() {
    each_way(|play| {
        let [a, culled, fast, _] = ["a", "culled", "fast", "z"].map(|name| play.spawn(name, health(1)));
        play.change(|cx| cx.set_culled(culled, Cull::Simulation, true).and(cx.set_time_scale(fast, 3.0)));
        assert_eq!(tick(play), ["1 a", "1 z", "3 fast"]);
        play.change(|cx| cx.possess(Player::FIRST, a));
        play.predict_only(Some(Player::FIRST));
        assert_eq!(tick(play), ["1 a"]);
    });
}

#[test]
fn in_a_pause_a_pass_visits_only_those_that_run_while_paused() {
    each_way(|play| {
        let [_, menu] = ["a", "menu"].map(|name| play.spawn(name, health(1)));
        play.change(|cx| cx.set_runs_while_paused(menu, true).map(|()| cx.set_paused(true)));
        assert_eq!(tick(play), ["1 menu"]);
    });
}

#[test]
fn a_pass_meets_a_spawn_in_the_next_tick_and_never_meets_the_destroyed() {
    each_way(|play| {
        let doomed = play.spawn("doomed", health(1));
        play.spawn("cause", A);
        play.once("A.before_simulate", |cx| done(cx.spawn(Spawn::new(health(1)).named("new"))));
        play.once("A.simulate", move |cx| Ok(()).map(|()| _ = cx.destroy(doomed)));
        assert!(tick(play).is_empty());
        assert_eq!(tick(play), ["1 new"]);
    });
}

#[test]
fn a_member_that_an_earlier_one_destroys_is_skipped() {
    system!(Duel, |this| {
        this.group(Group::of::<Health>()).react_to_group(EACH_TICK(), |_, cx| {
            let me = cx.me();
            cx.members::<Duel>().filter(|&other| other != me).for_each(|other| _ = cx.destroy(other));
            say(cx, "won")
        })
    });
    let mut play = play_with(Duel);
    play.set_tracing(false);
    (0..200).for_each(|_| _ = play.spawn("x", health(1)));
    assert_eq!(play.run(1).notes(), ["won x"]);
}

#[test]
fn every_n_ticks_gets_the_time_of_all_of_them() {
    system!(Slow, |this| this.group(alive()).react_to_group(Trigger::every(3, Phase::AfterSimulate), one_by_one));
    let mut play = play_with(Slow);
    play.spawn("x", health(1));
    assert_eq!([(); 6].map(|()| play.run(1).notes().concat()), ["", "", "3 x", "", "", "3 x"]);
}

#[test]
fn a_members_own_trigger_for_every_n_ticks_gets_its_own_time_of_all_of_them() {
    system!(Slow, |this| this.group(alive()).react_to_actor(Trigger::every(3, Phase::AfterSimulate), one_by_one));
    let mut play = play_with(Slow);
    let [_, fast] = ["x", "y"].map(|name| play.spawn(name, health(1)));
    play.change(|cx| cx.set_time_scale(fast, 2.0));
    assert_eq!(play.run(3).notes(), ["3 x", "6 y"]);
}

#[test]
fn a_pass_notices_when_not_every_row_is_a_member_any_more() {
    system!(Hurt, |this| this.group(Group::of::<Health>().tagged("hurt")).react_to_group(EACH_TICK(), one_by_one));
    let mut play = play_with(Hurt);
    let [x, y] = ["x", "y"].map(|name| play.spawn(name, health(1)));
    play.change(|cx| cx.set_tag(x, "hurt", true).and(cx.set_tag(y, "hurt", true)));
    assert_eq!(tick(&mut play), ["1 x", "1 y"]);
    play.change(|cx| cx.set_tag(x, "hurt", false));
    assert_eq!(tick(&mut play), ["1 y"]);
}

#[test]
fn systems_take_their_turns_among_controller_types_by_order_and_registration() {
    system!(Early, |this| this.order(-1).in_phase(Phase::Simulate, |_, _| Ok(())));
    let mut play = Play::new(cast().system("Late", Singly).system("Early", Early));
    play.spawn("x", (health(1), A));
    play.run(1).expect("simulate group", "Early.simulate, x A.simulate, x Late.group");
}

#[test]
fn slices_are_the_members_controllers_and_refuse_what_would_alias() {
    system!(Add, |this| {
        this.group(Group::of::<(Health, Keep)>()).react_to_rows(EACH_TICK(), |_, rows| {
            assert_eq!(rows.columns::<(&mut Keep, &Keep)>().unwrap_err().why(), Missing::Running);
            assert_eq!(rows.columns::<&A>().unwrap_err().why(), Missing::NoController);
            // A spawn into the very table must not move what is borrowed next.
            rows.spawn((health(0), Keep(0)))?;
            let (healths, keeps) = rows.columns::<(&mut Health, &Keep)>()?;
            healths.iter_mut().zip(keeps).for_each(|(health, keep)| health.points += keep.0 as i32);
            rows.for_each::<(&Keep, &mut Health)>(|(keep, health)| health.points += 100 * keep.0 as i32)?;
            Ok(())
        })
    });
    let mut play = play_with(Add);
    let all = [1, 2, 3].map(|n| play.spawn("x", (health(10), Keep(n))));
    play.run(2);
    assert_eq!(all.map(|x| play.of::<Health>(x).unwrap().points), [212, 414, 616]);
    assert_eq!(play.actor_count(), 5);
}

#[test]
fn a_group_that_is_triggered_before_it_has_settled_runs_on_no_outsider() {
    data! { struct Stun(Actor); struct Heal; struct Healer; }
    impl System for Healer {
        fn describe(this: &mut DescribeSystem<Self>) {
            this.group(Group::of::<Health>().without::<A>().when(|health: &Health| health.points > 0));
            this.react_to_event(|_, stun: &Command<Stun>, cx| done(cx.add(stun.value.0, A)));
            this.react_to_group(Trigger::event::<Command<Heal>>(), |_, cx| {
                cx.get_mut::<Health>()?.points = 10;
                Ok(())
            });
        }
    }
    let mut world = Play::new(cast().command::<Stun>("Stun").command::<Heal>("Heal").system("Healer", Healer));
    let [member, outsider] = [5, 0].map(|points| world.make(Health { points }));
    world.run(1).pad().command(Stun(member));
    world.pad().command(Heal);
    world.run(1);
    assert_eq!([member, outsider].map(|actor| world.of::<Health>(actor).unwrap().points), [5, 0]);
}
