//! View resolvers.

use super::*;

struct Model(String);

/// What the host has on show, and how many models it has made.
#[derive(Default)]
struct Stage {
    shown: Vec<String>,
    spare: Vec<Model>,
    made: u32,
    drawn: Vec<String>,
}

system!(Models, |this| {
    this.group(Group::of::<Health>().when(|health: &Health| health.points > 0)).resolve_view(show, hide);
    this.render_members(|_, cx| {
        let name = cx.find_view::<Model>(cx.me()).map(|model| model.0.clone());
        cx.local::<Stage>().drawn.extend(name);
        Ok(())
    })
});

fn show(_: &Models, cx: &mut RenderCx) -> Result<Model> {
    let name = cx.name(cx.me()).ok_or(Error::msg("no name"))?.to_string();
    assert_ne!(name, "cursed");
    let stage = cx.local::<Stage>();
    stage.made += u32::from(stage.spare.pop().is_none());
    stage.shown.push(name.clone());
    stage.shown.sort();
    Ok(Model(name))
}

fn hide(_: &Models, model: Model, cx: &mut FrameCx) -> Result {
    let stage = cx.local::<Stage>();
    stage.shown.remove(stage.shown.iter().position(|name| *name == model.0).unwrap());
    stage.spare.push(model);
    Ok(())
}

fn shown(world: &mut World) -> String {
    world.render(Frame::new(0.0, 0.0));
    world.local::<Stage>().shown.join(" ")
}

#[test]
fn a_member_has_its_view_while_it_is_in_the_group_and_views_can_be_pooled() {
    let mut play = play_with(Models);
    let x = play.spawn("x", health(1));
    assert_eq!(play.find_view::<Model>(x).unwrap().0, "x");
    play.change(|cx| set_health(cx, x, 0));
    assert!(play.find_view::<Model>(x).is_none());
    play.spawn("y", health(1));
    assert_eq!((shown(&mut play), play.local::<Stage>().made), ("y".into(), 1));
    play.shut_down(EndReason::Quit);
    assert!(play.local::<Stage>().shown.is_empty());
}

#[test]
fn after_a_restore_views_match_the_world_and_those_of_the_same_spawn_are_kept() {
    let mut play = play_with(Models);
    let [_, killed, felled, raised] = [("kept", 1), ("killed", 1), ("felled", 1), ("raised", 0)]
        .map(|(name, points)| play.spawn(name, health(points)));
    let before = play.snapshot();
    play.change(|cx| set_health(cx, felled, 0).and(set_health(cx, raised, 1)).map(|()| cx.destroy(killed)));
    play.run(2).spawn("heir", health(1));
    play.spawn("new", health(1));
    assert_eq!(shown(&mut play), "heir kept new raised");

    play.forget().restore(&before);
    assert_eq!(shown(&mut play), "felled kept killed");
    play.expect("view", "killed It.view, felled It.view");
    assert_eq!(shown(&mut play.clone()), "felled kept killed");
}

#[test]
fn a_spawn_that_a_rollback_repeats_keeps_its_view_and_another_in_its_slot_does_not() {
    let mut play = play_with(Models);
    let empty = play.snapshot();
    play.spawn("first", health(1));
    play.forget().restore(&empty);
    play.spawn("first", health(1));
    assert_eq!(shown(&mut play), "first");
    play.expect("view remove_view", "").restore(&empty);
    play.spawn("second", (health(1), A));
    assert_eq!(shown(&mut play), "second");
}

#[test]
fn a_resolver_that_fails_or_panics_changes_no_state_and_is_reported_once() {
    let mut play = play_with(Models);
    play.allow_faults();
    play.make(health(1));
    play.spawn("cursed", health(1));
    play.spawn("x", health(1));
    let same = play.snapshot();
    play.restore(&same);
    assert_eq!((shown(&mut play), play.faults().len()), ("x".into(), 2));
    assert_eq!(play.members::<Models>().len(), 3);
}

#[test]
fn render_culling_applies_to_a_systems_members() {
    let mut play = play_with(Models);
    let [x, y, _] = ["x", "y", "z"].map(|name| play.spawn(name, health(1)));
    play.set_render_culled(x, true).unwrap();
    play.change(|cx| cx.set_culled(y, Cull::Everything, true));
    assert_eq!(shown(&mut play), "x y z");
    assert_eq!(play.local::<Stage>().drawn, ["z"]);
}
