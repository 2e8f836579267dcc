//! Joints.

use serde::{Deserialize, Serialize};

use crate::{rigid_bodies::*, support::*};

#[derive(Clone, Default, Serialize, Deserialize)]
struct Breaks(Vec<JointBroken>);

impl Controller for Breaks {
    fn describe(this: &mut Describe<Self>) {
        this.on(|breaks, broken: &JointBroken, _| {
            breaks.0.push(*broken);
            Ok(())
        });
    }
}

fn hung(joint: Joint, rigid: RigidBody) -> (TestWorld, Actor) {
    let mut world = start(game(GRAVITY).controller::<Breaks>("Breaks"));
    let body = spawn(&mut world, (crate_at(100.0, 0.0, rigid), joint, Breaks::default()));
    (world, body)
}

fn rotation(world: &World, node: Actor) -> f32 {
    world.of::<Transform>(node).unwrap().rotation
}

#[test]
fn a_hinge_swings_within_its_limits_and_its_motor_turns_it() {
    let (mut world, bob) = hung(Joint::hinge().anchor(vec2(-40.0, 0.0)), RigidBody::default().damping(3.0));
    assert_within(place(world.run(300), bob), 60.0, 40.0, 1.0);

    let limited = Joint::new(JointKind::Hinge { limits: Some((-0.2, 0.5)), motor: None });
    let (mut world, bob) = hung(limited.anchor(vec2(-40.0, 0.0)), RigidBody::default());
    assert!((rotation(world.run(120), bob) - 0.5).abs() < 0.02);

    let driven = |speed| JointKind::Hinge { limits: None, motor: Some(Motor { speed, strength: 1e5 }) };
    let (mut world, wheel) = hung(Joint::new(driven(2.0)), RigidBody::default());
    assert!((rotation(world.run(60), wheel) - 2.0).abs() < 0.05);
    write(&mut world, wheel, |joint: &mut Joint| joint.kind = driven(-1.0));
    assert!((rotation(world.run(60), wheel) - 1.0).abs() < 0.05);
    assert_within(place(&world, wheel), 100.0, 0.0, 0.1);
}

#[test]
fn a_slider_keeps_to_its_line() {
    let slope = JointKind::Slider { axis: vec2(3.0, 4.0), limits: Some((0.0, 50.0)), motor: None };
    let (mut world, cart) = hung(Joint::new(slope), RigidBody::default());
    assert_within(place(world.run(90), cart), 130.0, 40.0, 0.2);
    assert!(rotation(&world, cart).abs() < 0.01);
}

#[test]
fn a_rope_has_slack_and_a_spring_bears_a_weight() {
    let (mut world, lamp) = hung(Joint::rope(50.0).other_anchor(vec2(0.0, -20.0)), RigidBody::default());
    assert_within(rigid(world.run(6), lamp).velocity, 0.0, 60.0, 0.01);
    assert_within(place(world.run(90), lamp), 100.0, 30.0, 0.2);

    let (mut world, weight) = hung(Joint::spring(20.0, 60.0, 8.0).other_anchor(vec2(0.0, -20.0)), RigidBody::default());
    assert_within(place(world.run(240), weight), 100.0, GRAVITY / 60.0, 0.5);
}

#[test]
fn a_joint_follows_a_node_with_no_body_and_breaks_when_that_ends() {
    let (mut world, lamp) = hung(Joint::rope(30.0).other_anchor(Vec2::ZERO), RigidBody::default().damping(4.0));
    let hook = spawn(&mut world, at(100.0, -30.0));
    write(&mut world, lamp, |joint: &mut Joint| joint.to = Some(hook));
    assert!(rigid(world.run(120), lamp).is_asleep());
    world.edit(|cx| cx.add(hook, Drift(vec2(0.0, -0.5))).map(drop)).unwrap();
    assert_within(place(world.run(120), lamp), 100.0, -60.0, 1.5);
    world.edit(|cx| cx.destroy(hook));
    assert!(place(world.run(90), lamp).y > 50.0 && !world.is_enabled::<Joint>(lamp));
    assert!(
        matches!(world.of::<Breaks>(lamp).unwrap().0[..], [JointBroken { part, other, .. }] if (part, other) == (lamp, hook))
    );
}

#[test]
fn a_joint_to_the_world_goes_with_a_teleport() {
    let (mut world, lamp) = hung(Joint::rope(20.0).other_anchor(vec2(0.0, -20.0)), RigidBody::default());
    write(world.run(60), lamp, |it: &mut Transform| it.teleport(it.position + vec2(500.0, 70.0)));
    assert_within(place(world.run(60), lamp), 600.0, 70.0, 0.2);
}

#[test]
fn a_chain_from_a_file_holds_together() {
    const PREFABS: &str = r#"(format: 1, prefabs: {
        "link": (controllers: [Transform(), Collider(shape: Box((20, 4)), kind: Solid), RigidBody(damping: 3), Joint(anchor: (-10, 0))]),
        "chain": (controllers: [Transform(position: (0, 50))], children: [
            (prefab: "link", name: "first", controllers: [Transform(position: (10, 0))]),
            (prefab: "link", name: "last", controllers: [
                Transform(position: (30, 0)),
                Joint(to: Link("first"), kind: Hinge(limits: (-1, 1))),
            ]),
        ]),
    })"#;
    let mut world = start(game(GRAVITY).prefab_file(Source::new("prefabs.ron", PREFABS)));
    spawn(&mut world, Spawn::prefab("chain"));
    let last = world.run(400).find("last").unwrap();
    assert_within(place(&world, last), 0.0, 80.0, 1.0);
}

#[test]
fn a_joint_that_cannot_hold_is_one_fault_that_names_its_node() {
    type Mistake = fn(&mut Joint, [Actor; 2]);
    let mistakes: [(&str, Mistake); 5] = [
        ("which is not there", |joint, [_, gone]| joint.to = Some(gone)),
        ("to itself", |joint, [own, _]| joint.to = Some(own)),
        ("anchor is NaN", |joint, _| joint.anchor = Vec2::NAN),
        ("axis's length is 0", |joint, _| *joint = Joint::slider(Vec2::ZERO)),
        ("upper limit", |joint, _| joint.kind = JointKind::Hinge { limits: Some((1.0, 0.0)), motor: None }),
    ];
    for (words, mistake) in mistakes {
        let (mut world, body) = hung(Joint::hinge(), RigidBody::default());
        let gone = spawn(&mut world, at(0.0, 0.0));
        world.edit(|cx| cx.destroy(gone));
        write(world.allow_faults().run(1), body, |joint| mistake(joint, [body, gone]));
        let faults = world.run(30).faults();
        assert!(
            matches!(&faults[..], [it] if it.contains(words) && it.contains(&body.to_string())),
            "{words}: {faults:?}"
        );
        assert!(place(&world, body).y > 50.0);
    }
    let mut world = start(&game(GRAVITY));
    spawn(&mut world, (at(0.0, 0.0), Joint::hinge()));
    assert!(world.allow_faults().run(2).faults()[0].contains("neither of its ends has a `RigidBody`"));
}

#[test]
fn the_editors_overlay_shows_a_joint_before_it_has_taken_hold() {
    let (world, _) = hung(Joint::rope(50.0).other_anchor(vec2(0.0, -20.0)), RigidBody::default());
    let draw = world.services::<Overlay>().next().unwrap().draw;
    let marks = draw(&world, Rect::new(0.0, -50.0, 200.0, 100.0), &[]);
    assert!(marks.iter().any(|mark| matches!(mark, &Mark::Dot(at, _) if at == vec2(100.0, -20.0))));
    assert!(marks.iter().any(|mark| matches!(mark, Mark::Line(outline, _) if outline.contains(&vec2(108.0, 8.0)))));
    assert_eq!(draw(&world, Rect::new(0.0, 0.0, 50.0, 50.0), &[]), []);
}

#[test]
fn a_joint_to_the_world_moves_exactly_as_far_as_its_swinging_body_is_teleported() {
    let (mut world, bob) = hung(Joint::hinge().anchor(vec2(-40.0, 0.0)), RigidBody::default().damping(3.0));
    write(world.run(20), bob, |it: &mut Transform| it.teleport(it.position + vec2(500.0, 0.0)));
    assert_within(world.run(60).world_pose(bob).unwrap().to_world(vec2(-40.0, 0.0)), 560.0, 0.0, 0.1);
}

#[test]
fn an_anchor_that_a_patch_changes_is_measured_from_where_the_joint_took_hold() {
    let rest = |before, after| {
        let app = |joint: Joint| {
            let bob = Prefab::new().named("bob").with((crate_at(100.0, 0.0, RigidBody::default().damping(3.0)), joint));
            game(GRAVITY).level("a", Level::new().place(bob)).first_level("a").build().unwrap()
        };
        let mut world = TestWorld::new(&app(before));
        world.run(30).reload(&app(after)).unwrap();
        let bob = world.find("bob").unwrap();
        place(world.run(400), bob)
    };
    let rope = |x| Joint::rope(40.0).other_anchor(vec2(x, 0.0));
    assert_within(rest(rope(-40.0), rope(-30.0)), 70.0, 40.0, 1.0);
    let hinge = |x| Joint::hinge().anchor(vec2(x, 0.0));
    assert_within(rest(hinge(-40.0), hinge(-30.0)), 70.0, 30.0, 1.0);
}
