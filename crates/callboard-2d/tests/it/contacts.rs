use serde::{Deserialize, Serialize};

use crate::support::{Heard::*, *};

#[test]
fn both_sides_hear_enter_and_exit_and_only_who_asks_hears_stay() {
    let mut world = start(&app());
    let gate = spawn(&mut world, (at(0.0, 0.0), square(10.0).stay(), Ear));
    let ball = spawn(&mut world, (at(-15.0, 0.0), Collider::new(Shape::Circle(2.0)), Drift(vec2(5.0, 0.0)), Ear));
    let ticks = [(); 6].map(|()| heard(world.run(1)));
    let both = |event| vec![(gate, event, ball), (ball, event, gate)];
    assert_eq!(ticks, [vec![], both(Enter), vec![(gate, Stay, ball)], vec![(gate, Stay, ball)], both(Exit), vec![]]);
}

#[test]
fn contacts_are_found_after_simulate_and_heard_before_after_simulate() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Count(Vec<(usize, usize)>);
    impl Controller for Count {
        fn describe(this: &mut Describe<Self>) {
            this.order(1_000_000);
        }
        fn simulate(&mut self, cx: &mut Cx) -> Result {
            self.after_simulate(cx)
        }
        fn after_simulate(&mut self, cx: &mut Cx) -> Result {
            self.0.push((cx.contacts(cx.me()).count(), cx.resource::<Log>()?.0.len()));
            Ok(())
        }
    }
    let mut world = start(app().controller::<Count>("Count"));
    let gate = spawn(&mut world, (square(10.0), Ear, Count(Vec::new())));
    spawn(&mut world, (at(-50.0, 0.0), square(2.0), Drift(vec2(50.0, 0.0))));
    assert_eq!(world.run(1).of::<Count>(gate).unwrap().0, [(0, 0), (1, 1)]);
}

#[test]
fn a_pair_meets_only_if_each_mask_has_the_others_layer() {
    let (red, blue) = (Layer::new(1), Layer::new(31));
    let mut world = start(&app());
    let hunter = spawn(&mut world, (square(8.0).layer(red).mask(blue), Ear));
    spawn(&mut world, square(8.0).layer(red));
    spawn(&mut world, square(8.0).layer(blue).mask(Mask::except(&[red])));
    let prey = spawn(&mut world, square(8.0).layer(blue));
    assert_eq!(heard(world.run(2)), [(hunter, Enter, prey)]);
}

#[test]
fn triggers_must_overlap_but_a_solid_need_only_be_touched() {
    let mut world = start(&app());
    let middle = spawn(&mut world, (square(16.0), Ear));
    spawn(&mut world, (at(16.0, 0.0), square(16.0)));
    let floor = spawn(&mut world, (at(0.0, 16.0), square(16.0).solid()));
    assert_eq!(heard(world.run(2)), [(middle, Enter, floor)]);
}

#[test]
fn a_collider_turns_scales_and_moves_with_its_ancestors() {
    let mut world = start(&app());
    let target = spawn(&mut world, (at(30.0, 30.0), square(2.0), Ear));
    let hub = spawn(&mut world, at(0.0, 0.0));
    let blade = spawn(&mut world, Spawn::new(Collider::new(Shape::Box(vec2(60.0, 2.0)))).part_of(hub));
    write(world.run(1), hub, |hub: &mut Transform| hub.rotation = 0.785);
    assert_eq!(heard(world.run(1)), []);
    write(&mut world, hub, |hub: &mut Transform| hub.scale.x = 2.0);
    assert_eq!(heard(world.run(1)), [(target, Enter, blade)]);
    assert_eq!(world.contacts(target).map(|contact| contact.other).collect::<Vec<_>>(), [hub]);
}

#[test]
fn an_actor_hears_for_its_parts_which_never_meet_each_other() {
    let mut world = start(&app());
    let knight = spawn(&mut world, (square(8.0), Ear));
    let sword = spawn(&mut world, Spawn::new((at(6.0, 0.0), square(8.0))).part_of(knight));
    let slime = spawn(&mut world, (at(12.0, 0.0), square(8.0), Ear));
    assert_eq!(heard(world.run(2)), [(knight, Enter, slime), (slime, Enter, sword)]);
    world.edit(|cx| cx.destroy(sword));
    assert_eq!(heard(world.run(2)), [(knight, Exit, slime), (slime, Exit, sword)]);
}

#[test]
fn a_tile_map_is_one_contact_however_many_tiles_are_touched() {
    let mut world = start(&app());
    let map = spawn(&mut world, (at(0.0, 0.0), TileMap::new("room")));
    let ghost = spawn(&mut world, (at(40.0, 50.0), square(20.0), Drift(vec2(3.0, 0.0)), Ear));
    assert_eq!(heard(world.run(20)), [(ghost, Enter, map)]);
    world.edit(|cx| cx.destroy(map));
    assert_eq!(heard(&mut world), [(ghost, Exit, map)]);
}

fn range() -> (TestWorld, [Actor; 2]) {
    let mut world = start(&app());
    let sheets = [700.0, 300.0].map(|x| spawn(&mut world, (at(x, 0.0), Collider::new(Shape::Box(vec2(1.0, 50.0))))));
    (world, sheets)
}

#[test]
fn a_swept_bullet_meets_what_it_passes_nearest_first_from_its_first_tick() {
    let (mut world, [far, near]) = range();
    let bullet = |collider| (at(0.0, 0.0), collider, Drift(vec2(1000.0, 0.0)), Ear);
    spawn(&mut world, bullet(square(2.0).offset(vec2(0.0, 10.0))));
    let swept = spawn(&mut world, bullet(square(2.0).swept()));
    assert_eq!(heard(world.run(1)), [(swept, Enter, near), (swept, Enter, far)]);
    assert_eq!(heard(world.run(3)), [(swept, Exit, far), (swept, Exit, near)]);
}

#[test]
fn two_swept_bullets_meet_only_if_they_cross_at_the_same_moment() {
    for (start_y, meet) in [(-500.0, true), (-100.0, false)] {
        let mut world = start(&app());
        spawn(&mut world, (at(-500.0, 0.0), square(4.0).swept(), Drift(vec2(1000.0, 0.0)), Ear));
        spawn(&mut world, (at(0.0, start_y), square(4.0).swept(), Drift(vec2(0.0, 1000.0))));
        assert_eq!(heard(world.run(1)).len(), usize::from(meet));
    }
}

#[test]
fn nothing_is_swept_over_a_teleport_or_while_disabled() {
    let (mut world, _) = range();
    let cart = spawn(&mut world, at(0.0, 0.0));
    let bullet = spawn(&mut world, Spawn::new((at(0.0, 0.0), square(2.0).swept(), Ear)).parent(cart));
    write(world.run(2), cart, |cart: &mut Transform| cart.teleport(vec2(1000.0, 0.0)));
    world.run(2).edit(|cx| cx.set_enabled::<Collider>(bullet, false)).unwrap();
    put(world.run(1), cart, 0.0, 0.0);
    world.run(1).edit(|cx| cx.set_enabled::<Collider>(bullet, true)).unwrap();
    assert_eq!(heard(world.run(2)), []);
    put(&mut world, cart, 1000.0, 0.0);
    assert_eq!(heard(world.run(1)).len(), 2);
}

#[test]
fn a_pause_stops_stay_events() {
    let mut world = start(&app());
    spawn(&mut world, (square(8.0).stay(), Ear));
    spawn(&mut world, square(8.0));
    world.run(1).edit(|cx| cx.set_paused(true));
    assert_eq!(heard(world.run(5)).len(), 1);
}

#[test]
fn what_runs_while_paused_goes_on_hearing_stay() {
    let mut world = start(&app());
    let menu = spawn(&mut world, ());
    let cursor = spawn(&mut world, Spawn::new((square(8.0).stay(), Ear)).parent(menu));
    let button = spawn(&mut world, (square(8.0).stay(), Ear));
    heard(world.run(1));
    world.edit(|cx| cx.set_runs_while_paused(menu, true).map(|()| cx.set_paused(true))).unwrap();
    assert_eq!(heard(world.run(2)), [(cursor, Stay, button); 2]);
}

#[test]
fn a_tick_sends_exits_then_enters_then_stays() {
    let mut world = start(&app());
    let gate = spawn(&mut world, (square(10.0).stay(), Ear));
    let [stays, comes, goes] = [0.0, 99.0, 0.0].map(|x| spawn(&mut world, (at(x, 0.0), square(2.0))));
    assert_eq!(heard(world.run(1)), [(gate, Enter, stays), (gate, Enter, goes)]);
    put(&mut world, comes, 0.0, 0.0);
    put(&mut world, goes, 99.0, 0.0);
    assert_eq!(heard(world.run(1)), [(gate, Exit, goes), (gate, Enter, comes), (gate, Stay, stays)]);
}

#[test]
fn a_deferred_spawn_makes_no_contact_until_it_plays() {
    let mut world = start(&app());
    let gate = spawn(&mut world, (square(10.0), Ear));
    let late = spawn(&mut world, Spawn::new((square(2.0), Ear)).deferred());
    assert_eq!(heard(world.run(3)), []);
    world.edit(|cx| cx.init(late));
    assert_eq!(heard(world.run(3)), [(gate, Enter, late), (late, Enter, gate)]);
}
