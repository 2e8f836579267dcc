//! A crate on a pressure plate, and all the ways in which it can leave or seem to.

use serde::{Deserialize, Serialize};

use crate::support::{Heard::*, *};

/// A plate and a crate that have just met.
fn plate_and_crate(pooled: bool) -> (TestWorld, Actor, Actor) {
    let prefab = Prefab::new().with((at(0.0, 0.0), square(8.0)));
    let prefab = if pooled { prefab.pooled(Pool::new()) } else { prefab };
    let cargo = Level::new().place(Prefab::extending("crate").named("crate"));
    let mut world = start(app().prefab("crate", prefab).level("cargo", cargo).level("empty", Level::new()));
    let plate = spawn(&mut world, (at(0.0, 0.0), square(16.0), Ear));
    world.edit(|cx| cx.add_level("cargo")).unwrap();
    let cargo = world.find("crate").unwrap();
    assert_eq!(heard(world.run(3)), [(plate, Enter, cargo)]);
    (world, plate, cargo)
}

#[test]
fn however_a_crate_leaves_a_plate_the_plate_hears_exactly_one_exit() {
    type Leave = fn(&mut WorldCx, Actor) -> Result;
    let ways: [(bool, Leave); 9] = [
        (false, |cx, cargo| Ok(_ = cx.destroy(cargo))),
        (true, |cx, cargo| Ok(_ = cx.destroy(cargo))),
        (false, |cx, cargo| Ok(cx.set_enabled::<Collider>(cargo, false)?)),
        (false, |cx, cargo| Ok(_ = cx.remove::<Collider>(cargo)?)),
        (false, |cx, cargo| Ok(cx.remove_level(cx.level_of(cargo).unwrap())?)),
        (true, |cx, cargo| Ok(cx.remove_level(cx.level_of(cargo).unwrap())?)),
        (false, |cx, cargo| Ok(cx.set_world_position(cargo, vec2(50.0, 0.0))?)),
        (false, |cx, cargo| cx.of_mut(cargo).map(|it: &mut Collider| it.mask = Mask::NONE).map_err(Error::from)),
        (false, |cx, cargo| Ok(_ = (cx.set_enabled::<Collider>(cargo, false), cx.destroy(cargo)))),
    ];
    for (way, (pooled, leave)) in ways.into_iter().enumerate() {
        let (mut world, plate, cargo) = plate_and_crate(pooled);
        assert_eq!(world.contacts(plate).map(|contact| contact.other).collect::<Vec<_>>(), [cargo]);
        world.edit(|cx| leave(cx, cargo)).unwrap();
        assert_eq!(heard(world.run(5)), [(plate, Exit, cargo)], "way {way}");
        assert_eq!((world.contacts(plate).count(), world.idle_count("crate")), (0, usize::from(pooled)));
    }
}

#[test]
fn a_crate_that_is_reused_at_once_is_a_new_contact() {
    let (mut world, plate, old) = plate_and_crate(true);
    world.edit(|cx| cx.destroy(old));
    assert_eq!(heard(&mut world), [(plate, Exit, old)]);
    let new = spawn(&mut world, Spawn::prefab("crate"));
    assert_eq!(new.index(), old.index());
    assert_eq!(heard(world.run(3)), [(plate, Enter, new)]);
}

#[test]
fn reparenting_alone_sends_nothing() {
    let (mut world, plate, cargo) = plate_and_crate(false);
    let cart = spawn(&mut world, at(300.0, 40.0).rotation(1.0));
    world.edit(|cx| cx.set_parent(cargo, plate)).unwrap();
    world.run(2).edit(|cx| cx.attach_in_place(cargo, cart)).unwrap();
    world.run(2).edit(|cx| cx.attach_in_place(plate, cargo)).unwrap();
    assert_eq!(heard(world.run(2)), []);
    assert_eq!(world.contacts(plate).count(), 1);
}

#[test]
fn a_collider_at_no_finite_place_is_a_fault_and_leaves_its_contacts() {
    let (mut world, plate, cargo) = plate_and_crate(false);
    put(world.allow_faults(), cargo, f32::NAN, 0.0);
    assert_eq!(heard(world.run(3)), [(plate, Exit, cargo)]);
    let faults = world.faults();
    assert!(faults.len() == 1 && faults[0].contains(&format!("{cargo} cannot collide")), "{faults:?}");
}

#[test]
fn however_a_crate_ends_the_plate_hears_exactly_one_exit() {
    type End = fn(&mut WorldCx, Actor) -> Result;
    let ways: [End; 5] = [
        |cx, cargo| Ok(cx.as_actor(cargo, |cx| cx.set_life_span(cx.ticks(2)))?),
        |cx, _| Ok(_ = cx.open_level("empty")?),
        |cx, cargo| {
            let cart = cx.spawn(())?;
            cx.set_parent(cargo, cart)?;
            Ok(_ = cx.destroy(cart))
        },
        |cx, cargo| Ok(_ = (cx.set_paused(true), cx.destroy(cargo))),
        |cx, cargo| Ok(_ = (cx.set_culled(cargo, Cull::Everything, true)?, cx.destroy(cargo))),
    ];
    for (way, end) in ways.into_iter().enumerate() {
        for pooled in [false, true] {
            let (mut world, plate, cargo) = plate_and_crate(pooled);
            world.edit(|cx| cx.set_persistent(plate, true)).unwrap();
            world.edit(|cx| end(cx, cargo)).unwrap();
            assert_eq!(heard(world.run(5)), [(plate, Exit, cargo)], "way {way}, pooled {pooled}");
        }
    }
}

/// Takes its own actor off the plate, from one kind of hook.
#[derive(Clone, Serialize, Deserialize)]
struct Leaver {
    hook: String,
    way: String,
}

impl Leaver {
    fn leave(&self, hook: &str, cx: &mut Cx) -> Result {
        let me = cx.me();
        match &*self.way {
            _ if hook != self.hook || cx.contacts(me).next().is_none() => {}
            "destroy" => _ = cx.destroy(me),
            "disable" => cx.set_enabled::<Collider>(me, false)?,
            "remove" => _ = cx.remove::<Collider>(me)?,
            _ => cx.level_of(me).map_or(Ok(()), |level| cx.remove_level(level))?,
        }
        Ok(())
    }
}

impl Controller for Leaver {
    fn describe(this: &mut Describe<Self>) {
        this.on(|this, _: &ContactEnter, cx| this.leave("enter", cx));
        this.on(|this, _: &ContactStay, cx| this.leave("stay", cx));
    }
    fn before_simulate(&mut self, cx: &mut Cx) -> Result {
        self.leave("before_simulate", cx)
    }
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.leave("simulate", cx)
    }
    fn after_simulate(&mut self, cx: &mut Cx) -> Result {
        self.leave("after_simulate", cx)
    }
}

#[test]
fn whenever_in_a_tick_a_crate_leaves_the_plate_hears_one_enter_and_one_exit() {
    for hook in ["enter", "stay", "before_simulate", "simulate", "after_simulate"] {
        for way in ["destroy", "disable", "remove", "unload"] {
            for (pooled, plate_first) in [(false, false), (false, true), (true, false), (true, true)] {
                let prefab = Prefab::new().with((square(8.0).stay(), Leaver { hook: hook.into(), way: way.into() }));
                let prefab = if pooled { prefab.pooled(Pool::new()) } else { prefab };
                let yard = Level::new().place(Prefab::extending("crate").named("crate"));
                let mut app = app();
                app.controller::<Leaver>("Leaver").prefab("crate", prefab).level("yard", yard);
                let mut world = start(app.level("hall", Level::new()).first_level("hall"));
                let early = plate_first.then(|| spawn(&mut world, (square(16.0), Ear)));
                world.edit(|cx| cx.add_level("yard")).unwrap();
                let plate = early.unwrap_or_else(|| spawn(&mut world, (square(16.0), Ear)));
                let cargo = world.find("crate").unwrap();
                assert_eq!(heard(world.run(6)), [(plate, Enter, cargo), (plate, Exit, cargo)], "{way} in {hook}");
            }
        }
    }
}

#[test]
fn a_crate_that_is_placed_afresh_or_enabled_again_leaves_and_then_enters() {
    let (mut world, plate, old) = plate_and_crate(true);
    world.edit(|cx| cx.restart_level(cx.level_of(old).unwrap())).unwrap();
    let new = world.find("crate").unwrap();
    for enabled in [false, true] {
        world.run(2).edit(|cx| cx.set_enabled::<Collider>(new, enabled)).unwrap();
    }
    let events = [(Exit, old), (Enter, new), (Exit, new), (Enter, new)];
    assert_eq!(heard(world.run(2)), events.map(|(event, cargo)| (plate, event, cargo)));
}

#[test]
fn a_culled_crate_still_weighs_on_the_plate() {
    let (mut world, plate, cargo) = plate_and_crate(false);
    world.edit(|cx| cx.set_culled(cargo, Cull::Everything, true)).unwrap();
    assert_eq!((heard(world.run(3)), world.contacts(plate).count()), (vec![], 1));
}

#[test]
fn a_part_takes_its_contact_along_to_another_actor() {
    let mut world = start(&app());
    let plate = spawn(&mut world, (square(16.0), Ear));
    let [giver, taker] = [(); 2].map(|()| spawn(&mut world, ()));
    let boot = spawn(&mut world, Spawn::new((at(0.0, 0.0), square(4.0).stay(), Ear)).part_of(giver));
    assert_eq!(heard(world.run(1)), [(plate, Enter, boot), (boot, Enter, plate)]);
    world.edit(|cx| cx.set_parent(boot, taker)).unwrap();
    assert_eq!(heard(world.run(1)), [(boot, Stay, plate)]);
    put(&mut world, boot, 99.0, 0.0);
    assert_eq!(heard(world.run(2)), [(plate, Exit, boot), (boot, Exit, plate)]);
}

#[test]
fn picking_up_a_part_ends_its_contact_only_when_they_part() {
    let mut world = start(&app());
    let (hero, rack) = (spawn(&mut world, (square(16.0), Ear)), spawn(&mut world, ()));
    let sword = spawn(&mut world, Spawn::new((at(0.0, 0.0), square(4.0))).part_of(rack));
    assert_eq!(heard(world.run(1)), [(hero, Enter, sword)]);
    world.edit(|cx| cx.set_parent(sword, hero)).unwrap();
    assert_eq!(heard(world.run(2)), []);
    put(&mut world, sword, 99.0, 0.0);
    put(world.run(1), sword, 0.0, 0.0);
    assert_eq!(heard(world.run(2)), [(hero, Exit, sword)]);
}

#[test]
fn a_node_with_a_collider_and_tiles_keeps_the_contacts_of_the_one_that_is_left() {
    let mut world = start(&app());
    let ship = spawn(&mut world, (at(0.0, 0.0), TileMap::new("room"), square(4.0).offset(vec2(-50.0, 0.0))));
    let [on_deck, at_bow] = [(40.0, 50.0), (-50.0, 0.0)].map(|(x, y)| spawn(&mut world, (at(x, y), square(4.0), Ear)));
    assert_eq!(heard(world.run(1)), [(on_deck, Enter, ship), (at_bow, Enter, ship)]);
    world.edit(|cx| cx.remove::<Collider>(ship)).unwrap();
    assert_eq!(heard(world.run(2)), [(at_bow, Exit, ship)]);
}
