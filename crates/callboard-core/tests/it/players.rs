//! Several players on one machine, the pointer, and the presses that render hooks see.

use std::time::Duration;

use callboard_core::{testing::TestWorld, *};
use serde::{Deserialize, Serialize};

const JUMP: Button = Button::new("jump");
const SECOND: Player = Player::new(1);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Log(Vec<String>);

/// The presses and releases that frames have seen.
#[derive(Default)]
struct Seen([u32; 2]);

#[derive(Clone, Serialize, Deserialize)]
struct Resign;

impl System for Log {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.react_to_event(|log, it: &PlayerJoined, _| {
            log.0.push(format!("+{}", it.player.seat()));
            Ok(())
        });
        this.react_to_event(|log, it: &PlayerLeft, _| {
            log.0.push(format!("-{}", it.player.seat()));
            Ok(())
        });
        this.react_to_event(|_, it: &Command<Resign>, cx| {
            cx.effect(RemovePlayer::new(it.player));
            Ok(())
        });
        this.in_phase(Phase::Simulate, |log, cx| {
            let jumping = cx.players().filter(|&player| cx.input_of(player).pressed(JUMP));
            log.0.extend(jumping.map(|player| format!("jump {}", player.seat())));
            Ok(())
        });
        this.render(|_, cx| {
            let input = cx.input_of(Player::FIRST);
            let (pressed, released, seen) = (input.pressed(JUMP), input.released(JUMP), &mut cx.local::<Seen>().0);
            *seen = [seen[0] + u32::from(pressed), seen[1] + u32::from(released)];
            Ok(())
        });
    }
}

fn builder() -> AppBuilder {
    let mut app = App::builder();
    app.button(JUMP, ["Z"]).command::<Resign>("Resign").system("Log", Log::default());
    app
}

fn log(world: &World) -> &[String] {
    &world.system::<Log>().unwrap().0
}

#[test]
fn each_player_has_a_pad_and_the_game_can_take_one_out() {
    let mut world = TestWorld::new(&builder().build().unwrap());
    let recording = Recording::new(&world);
    world.runner().set_recording(Some(recording));
    world.run(1).join(SECOND).play_as(SECOND).tap(JUMP).run(2).play_as(Player::FIRST).tap(JUMP).run(2);
    world.pad().command(Resign);
    world.run(3).leave(SECOND).join(SECOND).run(1);
    assert_eq!(log(&world), ["+0", "+1", "jump 1", "jump 0", "-0", "-1", "+1"]);

    let mut replay = Replay::new(world.runner().set_recording(None).unwrap());
    replay.seek(usize::MAX).unwrap();
    assert_eq!(replay.world().checksum(), world.checksum());
}

#[test]
fn the_autopilot_plays_every_seat() {
    let mut world = TestWorld::new(
        &builder()
            .autopilot(|world, player, pad| Ok(pad.set(JUMP, world.tick() == 1 + u64::from(player.seat()))?))
            .build()
            .unwrap(),
    );
    world.runner().set_autopilot(true).unwrap();
    assert_eq!(log(world.join(SECOND).run(5)), ["+0", "+1", "jump 0", "jump 1"]);
}

#[test]
fn seats_that_cannot_be_are_refused_when_the_app_is_built() {
    let error = |app: &mut AppBuilder| app.build().unwrap_err().to_string();
    assert!(error(builder().seats(9)).contains("1 to 8 seats, not 9"));
    assert!(error(builder().keyboard_part(["Z"])).contains("needs `seats(2)`"));
    assert!(error(builder().join_button(Button::new("jmup"))).contains("`jump`"));
}

#[test]
fn a_pointer_is_input_and_is_saved_and_replayed() {
    let app = builder().build().unwrap();
    let mut runner = LocalRunner::new(World::new(&app, 0));
    runner.set_recording(Some(Recording::new(runner.world())));
    assert!(runner.pad().point(Some([f32::NAN, 0.0])).is_err());
    runner.pad().point(Some([-3.26, 100_000.5])).unwrap();
    runner.tick();

    let loaded = World::from_bytes(&app, &runner.world().to_bytes().unwrap()).unwrap();
    let mut replay =
        Replay::new(Recording::from_bytes(&app, &runner.recording().unwrap().to_bytes().unwrap()).unwrap());
    replay.seek(1).unwrap();
    for world in [runner.world(), &loaded, replay.world()] {
        assert_eq!(world.input_of(Player::FIRST).pointer(), Some([-3.25, 100_000.5]));
    }
}

#[test]
fn a_render_hook_sees_each_press_once_at_any_frame_rate() {
    for hertz in [20, 30, 60, 75, 144, 1000] {
        let mut world = TestWorld::new(&builder().build().unwrap());
        for _ in 0..10 {
            world.tap(JUMP);
            (0..hertz / 5).for_each(|_| _ = world.frame(Duration::from_secs(1) / hertz));
        }
        assert_eq!(world.local::<Seen>().0, [10, 10], "{hertz} Hz");
    }
}

#[test]
fn a_press_that_a_rollback_runs_again_or_puts_off_is_not_seen_again() {
    let mut world = World::new(&builder().build().unwrap(), 0);
    let hold = |held| Inputs::new().join(Player::FIRST).hold(Player::FIRST, Controls::new(held, [0; 8])).clone();
    world.step(&hold(0));
    let confirmed = world.snapshot();
    for ticks in [&[1][..], &[1, 1], &[0, 0, 1], &[1, 0, 0, 0], &[1, 0, 0, 0, 0]] {
        world.restore(&confirmed);
        ticks.iter().for_each(|&held| world.step(&hold(held)));
        world.render(Frame::new(0.0, 0.0));
    }
    assert_eq!(world.local::<Seen>().0, [1, 1]);
}
