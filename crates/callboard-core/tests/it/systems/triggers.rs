//! What sets a reaction off, and the operators in between.

use super::*;

system!(Watcher, |this| {
    this.group(Group::of::<Health>()).react_to_data(Trigger::changed::<Health>(), |_, now, cx| say(cx, now.points))
});

#[test]
fn a_change_reaction_runs_once_a_round_and_not_for_an_equal_value() {
    let mut play = play_with(Watcher);
    let (x, y) = (play.spawn("x", health(1)), play.spawn("y", health(1)));
    play.change(|cx| [2, 3, 4].into_iter().try_for_each(|points| set_health(cx, x, points)));
    assert_eq!(play.notes(), ["4 x"]);
    play.change(|cx| set_health(cx, y, 1).and(set_health(cx, x, 9)).and(set_health(cx, x, 4)));
    assert!(play.notes().is_empty());
}

#[test]
fn changes_are_seen_in_the_order_of_their_first_writes_whether_or_not_unwritten_hooks_are_known_yet() {
    let mut play = Play::new(cast().controller::<Late>("Late").system("It", Watcher));
    let targets = [play.spawn("x", health(1)), play.spawn("y", health(1))];
    play.spawn("writer", Late(targets));
    // Only the first tick calls the default `simulate` of `Health`, before that of `Late`.
    assert_eq!(play.run(2).notes(), ["2 y", "2 x", "3 y", "3 x"]);
}

data! { struct Late([Actor; 2]); }

impl Controller for Late {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let ([x, y], points) = (self.0, cx.tick() as i32 + 1);
        done([y, x, y].into_iter().try_for_each(|node| set_health(cx, node, points)))
    }
}

#[test]
fn every_way_of_writing_is_seen() {
    data! { struct Fuel(u32); }
    impl Controller for Fuel {
        fn describe(this: &mut Describe<Self>) {
            this.on(|fuel, _: &Ping, _| Ok(()).map(|()| fuel.0 += 1));
        }
        fn simulate(&mut self, _: &mut Cx) -> Result {
            self.0 += 1;
            Ok(())
        }
    }
    system!(Gauge, |this| {
        this.group(Group::of::<Fuel>()).react_to_data(Trigger::changed::<Fuel>(), |_, fuel, cx| note(cx, fuel.0));
        this.react_to_group(Trigger::event::<Pong>(), |_, cx| Ok(cx.get_mut::<Fuel>().map(|fuel| fuel.0 += 1)?));
        this.react_to_rows(Trigger::event::<Pong>(), |_, rows| {
            Ok(rows.columns::<&mut Fuel>().map(|all| all[0].0 += 1)?)
        })
    });
    let mut play = Play::new(cast().controller::<Fuel>("Fuel").system("Gauge", Gauge));
    let x = play.spawn("x", (Fuel(0), health(0)));
    play.run(1).edit(|cx| cx.send(x, Ping));
    play.change(|cx| cx.call(x, |fuel: &mut Fuel, _| fuel.0 += 1));
    play.change(|cx| Ok(cx.several_mut::<(Fuel, Health)>([x, x]).map(|(fuel, _)| fuel.0 += 1)?));
    play.change(|cx| cx.patch(x, "Fuel", &Value::of(&Fuel(5)).unwrap()));
    play.edit(|cx| cx.broadcast(Pong));
    assert_eq!(play.notes(), ["1", "2", "3", "4", "5", "7"]);
}

#[test]
fn what_is_written_before_setup_is_no_change_and_what_begin_play_writes_is() {
    let mut play = play_with(Watcher);
    play.on("A.init", |cx| done(cx.get_mut::<Health>().map(|health| health.points = 2)));
    play.spawn("x", (health(1), A));
    assert!(play.notes().is_empty());
    // Back to the value that it was spawned with, which the system never saw.
    play.on("B.init", |cx| Ok(cx.get_mut::<Health>().map(|health| health.points = 2)?));
    play.on("B.begin_play", |cx| Ok(cx.get_mut::<Health>().map(|health| health.points = 1)?));
    play.spawn("y", (health(1), B));
    assert_eq!(play.notes(), ["1 y"]);
}

#[test]
fn an_actor_that_is_changed_and_destroyed_gets_no_reaction_nor_does_its_pooled_successor() {
    let mut app = cast();
    app.system("It", Watcher).prefab("mob", Prefab::new().with(health(1)).with(A).pooled(Pool::new()));
    let mut play = Play::new(&app);
    let x = play.make(Spawn::prefab("mob"));
    play.on("A.end_play", |cx| Ok(cx.get_mut::<Health>().map(|health| health.points = 3)?));
    play.change(|cx| set_health(cx, x, 2).map(|()| cx.destroy(x)));
    let y = play.make(Spawn::prefab("mob").named("y"));
    assert_eq!((y.index(), play.notes().len()), (x.index(), 0));
    play.change(|cx| set_health(cx, y, 3));
    assert_eq!(play.notes(), ["3 y"]);
}

#[test]
fn a_variable_is_watched_like_a_controller() {
    system!(Moods, |this| {
        this.group(Group::of::<()>());
        this.react_to_data(Trigger::var_changed("mood"), |_, mood, cx| note(cx, format!("{mood:?}")))
    });
    let mut play = play_with(Moods);
    let x = play.spawn("x", ());
    play.change(|cx| cx.set_var(x, "mood", 1).and(cx.set_var(x, "mood", 2)).and(cx.set_var(x, "other", 1)));
    play.change(|cx| cx.set_var(x, "mood", 3).and(cx.set_var(x, "mood", 2)));
    play.edit(|cx| cx.remove_var(x, "mood"));
    assert_eq!(play.notes(), ["Some(Number(2.0))", "None"]);
}

#[test]
fn a_reaction_without_a_value_runs_once_however_many_members_or_sources_changed() {
    system!(Both, |this| {
        let either = Trigger::changed::<Health>().map(|_| ()).merge(Trigger::changed::<Keep>().map(|_| ()));
        this.group(Group::of::<Health>()).react_to_actor(either.clone(), nothing).react_to_group(either, nothing)
    });
    let mut play = play_with(Both);
    let [x, y, _] = ["x", "y", "z"].map(|name| play.spawn(name, (health(1), Keep(0))));
    play.forget().change(|cx| {
        cx.of_mut::<Keep>(x)?.0 = 1;
        set_health(cx, x, 2).and(set_health(cx, y, 2))
    });
    play.expect("*", "x It.actor, y It.actor, x It.group, y It.group, z It.group");
}

#[test]
fn a_members_trigger_hears_what_is_sent_to_it_or_to_the_world_after_its_controllers() {
    system!(Listener, |this| {
        this.group(Group::of::<Health>()).react_to_actor(Trigger::event::<Ping>(), nothing);
        this.react_to_event(|_, _: &Ping, _| Ok(()))
    });
    let mut play = play_with(Listener);
    let (x, y, other) = (play.spawn("x", (health(1), A)), play.spawn("y", health(1)), play.spawn("other", ()));
    assert_eq!([x, y, other].map(|node| play.hears::<Ping>(node)), [true, true, false]);
    play.forget().edit(|cx| [x, other].map(|node| cx.send(node, Ping)));
    play.expect("*", "x A.on(Ping), x It.actor").edit(|cx| cx.broadcast(Ping));
    play.expect("*", "x A.on(Ping), x It.actor, y It.actor, It.on(Ping)");
}

#[test]
fn filter_map_and_merge_compose() {
    system!(Sums, |this| {
        let low = Trigger::changed::<Health>().map(|health| health.points).filter(|&points| points < 5);
        this.group(Group::of::<Health>());
        this.react_to_data(low.merge(Trigger::event::<Ping>().map(|_| 50)).map(|n| n * 2), |_, n, cx| note(cx, n))
    });
    let mut play = play_with(Sums);
    let x = play.spawn("x", health(9));
    [7, 4, 6].into_iter().for_each(|points| play.change(|cx| set_health(cx, x, points)));
    play.edit(|cx| cx.send(x, Ping));
    assert_eq!(play.notes(), ["8", "100"]);
}

fn ticks(count: u32) -> Time {
    secs(1.0 / 60.0) * count
}

fn stamp(cx: &mut Cx, what: impl std::fmt::Display) -> Result {
    say(cx, format!("{} at {}", what, cx.tick()))
}

#[test]
fn a_throttle_lets_the_first_through_and_counts_for_each_member_in_its_own_time() {
    system!(Steps, |this| {
        this.group(Group::of::<Health>());
        this.react_to_actor(Trigger::each_tick(Phase::Simulate).throttle(ticks(3)), |_, cx| stamp(cx, "step"))
    });
    let mut play = play_with(Steps);
    play.spawn("x", health(1));
    let slow = play.spawn("slow", health(1));
    play.change(|cx| cx.set_time_scale(slow, 0.5));
    assert_eq!(play.run(7).notes(), ["step at 1 x", "step at 1 slow", "step at 4 x", "step at 7 x", "step at 7 slow"]);
}

system!(Calm, |this| {
    let points = Trigger::changed::<Health>().map(|health| format!("{} points", health.points));
    let either = points.merge(Trigger::event::<Ping>().map(|_| "ping".to_string()));
    this.group(Group::of::<Health>()).react_to_data(either.debounce(ticks(3)), |_, what, cx| stamp(cx, what))
});

#[test]
fn a_debounce_lets_the_last_of_its_sources_through_once_they_are_quiet() {
    let mut play = play_with(Calm);
    let x = play.spawn("x", health(1));
    play.edit(|cx| cx.send(x, Ping));
    play.run(2).change(|cx| set_health(cx, x, 2));
    play.run(2).change(|cx| set_health(cx, x, 3));
    assert_eq!(play.run(10).notes(), ["3 points at 7 x"]);
}

#[test]
fn a_restore_in_the_middle_of_a_debounce_goes_on_as_the_original_did() {
    let mut play = play_with(Calm);
    let x = play.spawn("x", health(1));
    play.change(|cx| set_health(cx, x, 2));
    let waiting = play.run(1).snapshot();
    let original = (play.run(5).notes(), play.checksum());
    assert_eq!(original.0, ["2 points at 3 x"]);
    play.restore(&waiting);
    assert_eq!((play.run(5).notes(), play.checksum()), original);
}

#[test]
fn a_debounce_ends_with_its_member_or_its_system() {
    type End = fn(&mut WorldCx, Actor) -> Result<(), Refusal>;
    let ways: [End; 3] = [
        |cx, x| cx.remove::<Health>(x).map(drop),
        |cx, x| Ok(()).map(|()| _ = cx.destroy(x)),
        |cx, _| cx.set_system_on::<Calm>(false),
    ];
    for end in ways {
        let mut play = play_with(Calm);
        let x = play.spawn("x", health(1));
        play.change(|cx| set_health(cx, x, 2));
        play.run(1).change(|cx| end(cx, x));
        play.change(|cx| cx.set_system_on::<Calm>(true));
        assert!(play.run(5).notes().is_empty());
    }
}

#[test]
fn the_changes_of_all_members_share_a_world_triggers_delays() {
    system!(Autosave, |this| {
        let settled = Trigger::changed::<Health>().throttle(ticks(2)).debounce(ticks(3));
        this.group(Group::of::<Health>());
        this.react_to(settled, |_, last, cx| note(cx, format!("{} at {}", last.points, cx.tick())))
    });
    let mut play = play_with(Autosave);
    let (x, y) = (play.spawn("x", health(0)), play.spawn("y", health(0)));
    for (node, points) in [(x, 1), (y, 2), (y, 3), (x, 4)] {
        play.change(|cx| set_health(cx, node, points));
        play.run(1);
    }
    assert_eq!(play.run(9).notes(), ["3 at 5"]);
}

#[test]
fn two_reactions_that_feed_each_other_stop_at_the_limit_with_a_fault_that_shows_the_chain() {
    system!(Left, |this| {
        this.group(Group::of::<Health>());
        this.react_to_actor(Trigger::changed::<Health>(), |_, cx| Ok(cx.get_mut::<Keep>().map(|keep| keep.0 += 1)?))
    });
    system!(Right, |this| {
        this.group(Group::of::<Health>()).teardown(|_, cx| say(cx, "teardown"));
        this.react_to_actor(Trigger::changed::<Keep>(), |_, cx| Ok(cx.get_mut::<Health>().map(|it| it.points += 1)?))
    });
    let mut play = Play::new(cast().system("Left", Left).system("Right", Right));
    let x = play.spawn("x", (health(0), Keep(0)));
    play.allow_faults();
    play.change(|cx| set_health(cx, x, 1));
    let fault = play.fault();
    assert!(fault.contains("the limit of 1000 settle rounds"), "{fault}");
    assert!(
        fault.contains("change of Keep (for Right) on x #0.1 -> change of Health (for Left) on x #0.1 -> and"),
        "{fault}"
    );
    assert_eq!(play.of::<Keep>(x).unwrap().0, 500);
    play.run(2).destroy(x);
    assert_eq!((play.notes(), play.faults().len()), (vec!["teardown x".to_string()], 0));
}

#[test]
fn a_setup_and_a_teardown_that_undo_each_other_stop_at_the_limit_in_whole_pairs() {
    data! { struct Flicker(i32); }
    impl System for Flicker {
        fn describe(this: &mut DescribeSystem<Self>) {
            fn flip(flicker: &mut Flicker, cx: &mut Cx, points: i32) -> Result {
                flicker.0 += points;
                done(cx.get_mut::<Health>().map(|health| health.points = points))
            }
            this.group(Group::of::<Health>().when(|health: &Health| health.points < 0));
            this.setup(|it, cx| flip(it, cx, 1)).teardown(|it, cx| flip(it, cx, -1));
        }
    }
    let mut play = play_with(Flicker(0));
    play.allow_faults();
    play.spawn("x", health(-1));
    assert!(play.fault().contains("change of Health (for It)"));
    assert_eq!(play.system::<Flicker>().unwrap().0, play.members::<Flicker>().len() as i32);
}
