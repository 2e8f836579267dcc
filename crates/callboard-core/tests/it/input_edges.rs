//! Presses and releases that fall between two ticks, or in a pause.

use crate::support::*;

/// Works keys, as `+Left -Left`, and gives the axis in each of the next four ticks.
fn walk_after(world: &mut Play, keys: &str) -> [f32; 4] {
    for key in keys.split_whitespace() {
        world.pad().key(&key[1..], key.starts_with('+'));
    }
    [(); 4].map(|()| world.run(1).input_of(Player::FIRST).axis(WALK))
}

#[test]
fn one_tick_sees_each_tap_of_a_key_that_drives_an_axis() {
    let mut world = play();
    assert_eq!(walk_after(&mut world, "+Right -Right"), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(walk_after(&mut world, "+Left -Left +Left -Left"), [-1.0, 0.0, -1.0, 0.0]);
    assert_eq!(walk_after(&mut world, "+Left -Left +Right"), [-1.0, 1.0, 1.0, 1.0]);
    assert_eq!(walk_after(&mut world, "-Right +Right"), [0.0, 1.0, 1.0, 1.0]);
    assert_eq!(walk_after(&mut world, "-Right +Left"), [-1.0; 4]);
}

#[test]
fn a_stick_that_moves_by_degrees_is_never_behind_and_a_flick_is_seen() {
    let mut world = play();
    let mut after = |tilts: &[f32]| {
        tilts.iter().for_each(|&tilt| _ = world.pad().tilt("Right", tilt));
        [(); 2].map(|()| (world.run(1).input_of(Player::FIRST).axis(WALK) * 10.0).round())
    };
    assert_eq!(after(&[0.1, 0.3, 0.5, 0.7, 0.9]), [9.0, 9.0]);
    assert_eq!(after(&[0.8, 0.55, 0.45, 0.55, 0.3, 0.2]), [2.0, 2.0]);
    assert_eq!(after(&[0.5, 1.0, 0.1, 0.0]), [10.0, 0.0]);
}

/// What `input` says of the button, as notes.
fn note_edges(input: Input, who: &str) -> Vec<String> {
    let edges = [(input.pressed(JUMP), "pressed"), (input.released(JUMP), "released")];
    edges.into_iter().filter(|edge| edge.0).map(|edge| format!("{who} {}", edge.1)).collect()
}

data! { struct Hero; struct Menu; }

impl Controller for Hero {
    fn input(&mut self, input: &mut Input, cx: &mut Cx) -> Result {
        note_edges(*input, "hook").into_iter().try_for_each(|edge| note(cx, edge))
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        note_edges(cx.input(), "poll").into_iter().try_for_each(|edge| note(cx, edge))
    }
}

impl Controller for Menu {
    fn describe(this: &mut Describe<Self>) {
        this.while_paused();
    }

    fn input(&mut self, input: &mut Input, cx: &mut Cx) -> Result {
        note_edges(*input, "menu").into_iter().try_for_each(|edge| note(cx, edge))?;
        cue(cx, "Menu.input")
    }
}

fn holding_jump() -> Play {
    let mut world = Play::new(cast().controller::<Hero>("Hero").controller::<Menu>("Menu"));
    let hero = world.make((Hero, Menu));
    world.run(1).change(|cx| cx.possess(Player::FIRST, hero));
    world.press(JUMP).run(2);
    world.forget();
    world
}

fn toggle_pause(cx: &mut Cx) -> Result {
    cx.set_paused(!cx.is_paused());
    Ok(())
}

#[test]
fn a_button_that_is_let_go_in_a_pause_is_released_once_for_everyone() {
    // From the very tick that pauses to the very tick that resumes.
    for let_go in 0..4 {
        let mut world = holding_jump();
        for tick in 0..7 {
            if tick == 0 || tick == 3 {
                world.once("Menu.input", toggle_pause);
            }
            if tick == let_go {
                world.release(JUMP);
            }
            let bytes = world.run(1).to_bytes().unwrap();
            world.load(&bytes).unwrap();
        }
        let mut notes = world.notes();
        notes.sort();
        assert_eq!(notes, ["hook released", "menu released", "poll released"], "let go in tick {let_go}");
    }
}

#[test]
fn a_tap_within_a_pause_does_not_reach_what_the_pause_stops() {
    let mut world = holding_jump();
    world.release(JUMP).run(1).edit(|cx| cx.set_paused(true));
    world.forget().tap(JUMP).run(3).edit(|cx| cx.set_paused(false));
    assert_eq!(world.run(2).notes(), ["menu pressed", "menu released"]);
}
