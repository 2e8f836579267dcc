//! What passes between a world and its host: time, players, input, commands, rendering and effects.

use crate::support::*;
use std::time::Duration;

data! {
    struct Hero;
    struct Menu { open: bool }
    struct Rename(String);
    struct Stored(u32);
    struct Painter;
}

/// A view: the frames in which a `Painter` was drawn.
#[derive(Default)]
struct Frames(Vec<(f64, f32, f32)>);

impl Controller for Hero {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, name: &Command<Rename>, cx| note(cx, format!("{} is {}", name.player, name.value.0)));
        this.on(|_, profile: &Command<Profile>, cx| {
            cx.effect(SaveToProfile::new("runs", profile.value.get::<u32>("runs")?.unwrap_or(0) + 1));
            Ok(())
        });
    }
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        done(cx.possess(Player::FIRST, cx.me()))
    }
    fn input(&mut self, input: &mut Input, cx: &mut Cx) -> Result {
        let edges = [("pressed", input.pressed(JUMP)), ("released", input.released(JUMP))];
        edges.into_iter().filter(|edge| edge.1).try_for_each(|edge| note(cx, edge.0))
    }
}

impl Controller for Menu {
    fn describe(this: &mut Describe<Self>) {
        this.priority(1);
    }
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        done(cx.possess(Player::FIRST, cx.me()))
    }
    fn input(&mut self, input: &mut Input, _: &mut Cx) -> Result {
        if self.open {
            input.consume(JUMP);
        }
        Ok(())
    }
}

impl Controller for Painter {
    fn render(&self, cx: &mut RenderCx) -> Result {
        let frame = (cx.clock(), cx.dt(), cx.alpha());
        cx.view::<Frames>().0.push(frame);
        if cx.has_tag(cx.me(), "clicked") {
            cx.command(Rename("Ada".into()))?;
        }
        Ok(())
    }
}

/// A world whose player has joined.
fn hosted() -> Play {
    let mut app = cast();
    app.controller::<Hero>("Hero").controller::<Menu>("Menu").controller::<Painter>("Painter");
    let mut world = Play::new(app.command::<Rename>("Rename").confirmed_effect::<Stored>("Stored"));
    world.run(1);
    world
}

fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

#[test]
fn the_step_is_fixed_whatever_the_frame_rate() {
    for (step, ticks) in [(None, 60), (Some(secs(0.02)), 50)] {
        for rate in [20, 60, 144] {
            let mut app = cast();
            step.into_iter().for_each(|step| _ = app.timestep(step));
            let mut world = Play::new(&app);
            world.on("A.simulate", move |cx| {
                assert_eq!(cx.delta() * ticks, secs(1.0));
                Ok(())
            });
            world.make(A);
            (0..rate).for_each(|_| _ = world.frame(seconds(1.001 / f64::from(rate))));
            assert_eq!(world.tick(), u64::from(ticks));
        }
    }
}

#[test]
fn the_hosts_pause_single_step_and_speed_change_only_when_ticks_run() {
    let (mut world, mut plain) = (play(), play());
    world.runner().set_paused(true);
    assert_eq!(world.frame(seconds(0.1)).tick(), 0);
    world.runner().single_step();
    assert_eq!(world.frame(seconds(0.1)).frame(seconds(0.1)).tick(), 1);
    world.runner().set_paused(false);
    world.runner().set_speed(2.0).unwrap();
    assert_eq!(world.frame(seconds(0.1)).tick(), 13);
    assert_eq!(world.checksum(), plain.run(13).checksum());
}

#[test]
fn a_long_frame_catches_up_by_a_bounded_number_of_steps() {
    let mut world = play();
    assert_eq!(world.frame(Duration::MAX).frame(Duration::ZERO).tick(), u64::from(Accumulator::MAX_STEPS));
}

#[test]
fn joining_and_leaving_are_events_and_a_player_who_leaves_lets_go() {
    let (mut world, guest) = (play(), Player::new(3));
    let actor = world.make(Ear);
    world.run(1).step(Inputs::new().join(guest).join(Player::FIRST));
    world.change(|cx| cx.possess(guest, actor));
    assert_eq!(World::clone(&world).players().collect::<Vec<_>>(), [Player::FIRST, guest]);
    world.step(Inputs::new().leave(guest));
    assert_eq!(world.notes(), ["player 0 joined", "player 3 joined", "player 3 left"]);
    assert_eq!(world.authority(actor), None);
    assert_eq!(world.edit(|cx| cx.possess(guest, actor)), Err(Refusal::NoSuchPlayer(guest)));
}

#[test]
fn input_is_per_player() {
    let (mut world, guest) = (hosted(), Player::new(1));
    world.step(Inputs::new().join(guest));
    let [_, other] = ["first", "guest"].map(|name| world.spawn(name, (Hero, A)));
    world.change(|cx| cx.possess(guest, other));
    world.on("A.simulate", |cx| {
        let line = format!("{} {}", cx.name(cx.me()).unwrap(), cx.input().held(JUMP));
        note(cx, line)
    });
    world.press(JUMP);
    assert_eq!(world.run(1).notes(), ["pressed", "first true", "guest false"]);
}

#[test]
fn at_any_frame_rate_exactly_one_tick_sees_a_press_and_one_its_release() {
    for rate in [20, 60, 240] {
        for (wait, held) in (0..4).flat_map(|wait| [0, 1, 7].map(|held| (wait, held))) {
            let mut world = hosted();
            world.make(Hero);
            let frames =
                |world: &mut Play, count| (0..count).for_each(|_| _ = world.frame(seconds(1.0 / f64::from(rate))));
            frames(&mut world, wait);
            world.press(JUMP);
            frames(&mut world, held);
            world.release(JUMP);
            frames(&mut world, 12);
            assert_eq!(world.notes(), ["pressed", "released"], "{rate} {wait} {held}");
        }
    }
}

#[test]
fn default_bindings_work_buttons_and_axes_and_axes_are_quantised() {
    let mut world = hosted();
    assert_eq!(["space", "Left", "Q"].map(|key| world.pad().key(key, true)), [true, true, false]);
    let input = world.run(1).input_of(Player::FIRST);
    assert_eq!((input.held(JUMP), input.axis(WALK)), (true, -1.0));
    let readings = [0.3, 0.300_001].map(|value| {
        world.pad().set_axis(WALK, value).unwrap();
        world.run(1).input_of(Player::FIRST).axis(WALK)
    });
    assert_eq!(readings, [9830.0 / 32767.0; 2]);
}

#[test]
fn input_goes_by_descending_priority_which_orders_nothing_in_the_lifecycle() {
    let mut world = hosted();
    world.make((Hero, Menu { open: false }));
    world.press(JUMP);
    world.run(1).expect("*", "Hero.begin_play, Menu.begin_play, Menu.input, Hero.input");
    assert_eq!(world.notes(), ["pressed"]);
}

#[test]
fn input_that_is_consumed_reaches_no_later_controller_but_can_be_polled() {
    let mut world = hosted();
    world.make(Hero);
    world.make(Menu { open: true });
    world.press(JUMP);
    assert_eq!(world.run(1).notes(), [""; 0]);
    assert!(world.input_of(Player::FIRST).pressed(JUMP));
}

#[test]
fn only_a_possessed_actor_and_its_parts_get_input() {
    let mut world = hosted();
    let hero = world.make(Hero);
    world.make(Spawn::new(A).part_of(hero));
    world.make(Spawn::new(B).parent(hero));
    world.run(1).expect("input", "Hero.input, A.input").edit(|cx| cx.unpossess(hero));
    world.run(1).expect("input", "");
}

#[test]
fn polling_a_button_that_is_not_registered_is_a_fault() {
    let mut world = hosted();
    world.on("A.simulate", |cx| {
        assert!(!cx.input().held(Button::new("jmup")));
        Ok(())
    });
    world.allow_faults().edit(|cx| cx.spawn(A)).unwrap();
    assert!(world.run(1).fault().ends_with("unknown button `jmup`; did you mean `jump`?"));
}

#[test]
fn a_command_from_the_host_is_delivered_in_one_tick_before_input() {
    let mut world = hosted();
    world.make(Hero);
    world.press(JUMP).pad().command(Rename("Bo".into()));
    assert_eq!(world.run(3).notes(), ["player 0 is Bo", "pressed"]);
}

#[test]
fn a_command_from_a_render_hook_is_part_of_the_next_ticks_inputs() {
    let mut world = hosted();
    let actor = world.make((Hero, Painter));
    world.change(|cx| cx.set_tag(actor, "clicked", true));
    let mut copy = World::clone(world.frame(Duration::ZERO));
    assert_eq!(world.run(1).notes(), ["player 0 is Ada"]);
    copy.step(world.runner().last_inputs());
    assert_eq!(copy.take_effects().map(|effect| effect.name()).collect::<Vec<_>>(), ["Note"]);
    assert_eq!(world.run(2).notes(), [""; 0]);
}

#[test]
fn a_render_hook_gets_the_clock_the_duration_and_the_fraction_and_writes_only_its_view() {
    let mut world = Play::new(cast().controller::<Painter>("Painter").timestep(secs(1.0)));
    let actor = world.make(Painter);
    let before = world.frame(seconds(1.25)).checksum();
    assert_eq!(world.frame(seconds(0.5)).checksum(), before);
    assert_eq!(world.find_view::<Frames>(actor).unwrap().0, [(1.25, 1.25, 0.25), (1.75, 0.5, 0.75)]);
    assert!(World::clone(&world).find_view::<Frames>(actor).is_none());
    world.destroy(actor);
    assert!(world.find_view::<Frames>(actor).is_none());
}

#[test]
fn an_effect_reaches_the_host_once_and_is_not_state() {
    let mut world = hosted();
    let before = world.checksum();
    world.edit(|cx| (note(cx, "thud").unwrap(), cx.effect(Stored(3))));
    assert_eq!((world.checksum(), World::clone(&world).take_effects().len()), (before, 0));
    let effects = world.take_effects().map(|effect| (effect.name(), effect.tick(), effect.is_confirmed_only()));
    assert_eq!(effects.collect::<Vec<_>>(), [("Note", 1, false), ("Stored", 1, true)]);
    assert_eq!(world.take_effects().len(), 0);
}

#[test]
fn the_profile_is_read_in_as_a_command_and_written_by_an_effect() {
    let (mut world, mut profile) = (hosted(), Profile::new());
    profile.set("runs", 4);
    world.make(Hero);
    world.pad().command(profile);
    assert_eq!(world.run(1).effects::<SaveToProfile>(), [SaveToProfile::new("runs", 5)]);
}
