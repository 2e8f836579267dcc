//! Time and input go in, and effects come out.

use bevy_app_0_20::AppExit;
use bevy_ecs_0_20::entity::Entity;
use bevy_input_0_20::{
    ButtonState,
    gamepad::{
        GamepadAxis, GamepadButton, GamepadConnection, GamepadConnectionEvent, RawGamepadAxisChangedEvent,
        RawGamepadButtonChangedEvent, RawGamepadEvent,
    },
    keyboard::{KeyCode, KeyboardFocusLost},
    mouse::{MouseButton, MouseButtonInput},
};
use bevy_time_0_20::{Time, TimePlugin, TimeUpdateStrategy, Virtual};
use callboard::{Button, Inspect, LocalRunner, Player, Quit, World};
use callboard_bevy::v0_20::{CallboardPlugin, Game};

use crate::{
    game::{self, BEEP, DRIVE, Noise},
    rig::{Rig, local},
};

fn controls(rig: &mut Rig) -> (bool, f32) {
    let input = rig.frame(100).world().input_of(Player::FIRST);
    (input.held(BEEP), input.axis(DRIVE))
}

#[test]
fn ticks_follow_bevys_time_with_its_pause_and_speed() {
    let mut rig = Rig::new();
    assert_eq!([40, 40, 40, 200].map(|millis| rig.frame(millis).world().tick()), [1, 1, 2, 4]);
    rig.bevy.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(2.0);
    assert_eq!(rig.frame(100).world().tick(), 6);
    rig.bevy.world_mut().resource_mut::<Time<Virtual>>().pause();
    assert_eq!(rig.frame(200).world().tick(), 6);
    rig.game().runner_mut::<LocalRunner>().unwrap().single_step();
    assert_eq!(rig.frame(200).world().tick(), 7);
}

#[test]
fn a_game_goes_exactly_as_it_does_without_bevy() {
    let (mut rig, mut plain) = (Rig::new(), local());
    plain.tick();
    for tick in 0..20 {
        rig.key(KeyCode::KeyD, tick % 3 > 0).frame(30).frame(70);
        plain.pad().key("D", tick % 3 > 0);
        plain.tick();
        assert_eq!(rig.world().checksum(), plain.world().checksum());
    }
    assert_eq!(rig.played, (1..=13).map(Noise::Passed).collect::<Vec<_>>());
}

#[test]
fn each_tap_is_one_press_even_within_a_frame_that_runs_no_tick() {
    let mut rig = Rig::new();
    [true, false, true, false].into_iter().for_each(|down| _ = rig.key(KeyCode::Space, down));
    (0..100).for_each(|_| _ = rig.frame(10));
    assert_eq!(rig.played, [Noise::Beep, Noise::Beep]);
}

#[test]
fn losing_the_focus_or_ceasing_to_listen_lets_go() {
    let mut rig = Rig::new();
    let click =
        MouseButtonInput { button: MouseButton::Left, state: ButtonState::Pressed, window: Entity::PLACEHOLDER };
    rig.key(KeyCode::ArrowLeft, true).bevy.world_mut().write_message(click);
    assert_eq!(controls(&mut rig), (true, -1.0));
    rig.bevy.world_mut().write_message(KeyboardFocusLost);
    assert_eq!(controls(&mut rig), (false, 0.0));

    assert_eq!(controls(rig.key(KeyCode::KeyD, true)), (false, 1.0));
    rig.game().set_listening(false);
    assert_eq!(controls(rig.key(KeyCode::Space, true)), (false, 0.0));
    rig.game().set_listening(true);
    assert_eq!(controls(&mut rig), (false, 0.0));
}

#[test]
fn a_gamepad_steers_by_degrees_until_it_is_unplugged() {
    let mut rig = Rig::new();
    let gamepad = rig.bevy.world_mut().spawn_empty().id();
    let plug = |rig: &mut Rig, connection| {
        let event = GamepadConnectionEvent::new(gamepad, connection);
        rig.bevy.world_mut().write_message(event.clone());
        rig.bevy.world_mut().write_message(RawGamepadEvent::Connection(event));
    };
    plug(&mut rig, GamepadConnection::Connected { name: "test".into(), vendor_id: None, product_id: None });
    rig.bevy.world_mut().write_message_batch([
        RawGamepadEvent::Axis(RawGamepadAxisChangedEvent::new(gamepad, GamepadAxis::LeftStickX, -0.5)),
        RawGamepadEvent::Button(RawGamepadButtonChangedEvent::new(gamepad, GamepadButton::South, 1.0)),
    ]);
    // The host takes off its dead zone, and Bevy none.
    let (held, drive) = controls(&mut rig);
    assert!(held && (drive + (0.5 - 0.2) / 0.8).abs() < 1e-4, "{held} {drive}");
    plug(&mut rig, GamepadConnection::Disconnected);
    assert_eq!(controls(&mut rig), (false, 0.0));
}

#[test]
fn a_binding_to_no_key_is_refused() {
    let app = game::builder().button(Button::new("menu"), ["Escpae"]).build().unwrap();
    let error = Game::new(LocalRunner::new(World::new(&app, 0))).unwrap_err().to_string();
    assert_eq!(error, "the game binds the unknown key \"Escpae\"; did you mean \"Escape\"?");
}

#[test]
fn the_games_quit_ends_bevy_and_bevys_exit_ends_the_actors() {
    let (mut asked, mut closed) = (Rig::new(), Rig::new());
    asked.world().edit(|cx| cx.effect(Quit));
    closed.bevy.world_mut().write_message(AppExit::Success);
    for mut rig in [asked, closed] {
        assert_eq!(rig.frame(10).bevy.should_exit(), Some(AppExit::Success));
        assert_eq!((rig.world().is_playing(), &rig.played[..]), (false, &[Noise::Parked][..]));
    }
}

#[test]
fn a_server_needs_no_input_plugin_and_may_get_its_game_later() {
    let mut bevy = bevy_app_0_20::App::new();
    bevy.add_plugins((TimePlugin, CallboardPlugin::default()));
    bevy.insert_resource(TimeUpdateStrategy::ManualDuration(std::time::Duration::from_millis(200))).update();
    bevy.insert_resource(Game::new(local()).unwrap()).update();
    assert_eq!(bevy.world().resource::<Game>().world().unwrap().tick(), 2);
}
