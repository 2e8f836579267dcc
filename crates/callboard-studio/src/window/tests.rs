//! The window's shell, with no display.

use callboard_2d::{Pointer, vec2};
use callboard_core::{App, Button};
use callboard_host::MemoryStorage;
use egui::{Modifiers, PointerButton, Pos2, ViewportId};

use super::*;

/// The pointer and the typed text of each frame.
#[derive(Default)]
struct Seen(Vec<(Pointer, String)>);

fn host<const N: usize>(keys: [&'static str; N]) -> Host {
    let app = App::builder().name("Game").button(Button::new("act"), keys).build().unwrap();
    let mut host = Host::builder(&app, MemoryStorage::new()).start().unwrap();
    host.world_mut().unwrap().on_render(|cx| {
        let seen = (*cx.local::<Pointer>(), cx.devices().typed().to_owned());
        cx.local::<Seen>().0.push(seen);
        Ok(())
    });
    host
}

/// Runs a frame of 640 by 400 for each list of events, and returns what was asked of the window system.
fn show(window: &mut Window, frames: &[&[Event]]) -> Vec<ViewportCommand> {
    let (egui, mut commands) = (egui::Context::default(), Vec::new());
    for events in frames {
        let screen_rect = Some(egui::Rect::from_min_max(Pos2::ZERO, Pos2::new(640.0, 400.0)));
        let input = egui::RawInput { events: events.to_vec(), screen_rect, ..Default::default() };
        let mut output = egui.run_ui(input, |ui| window.ui(ui));
        output.textures_delta.clear();
        commands.extend(output.viewport_output[&ViewportId::ROOT].commands.iter().cloned());
    }
    assert_eq!(egui.zoom_factor(), 1.0);
    commands
}

fn chord(modifiers: Modifiers, key: egui::Key) -> [Event; 2] {
    [true, false].map(|pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers })
}

#[test]
fn a_click_and_text_within_one_frame_are_seen_by_that_frame_alone() {
    let (pos, button, modifiers) = (Pos2::new(30.0, 40.0), PointerButton::Primary, Default::default());
    let [down, up] = [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
    let mut host = host(["Z"]);
    let first = [Event::PointerMoved(pos), down, up, Event::Text("é".into()), Event::Paste("a\nb".into())];
    show(&mut Window::new(&mut host), &[&first, &[], &[Event::PointerGone]]);

    let world = host.world_mut().unwrap();
    assert_eq!(world.local::<Viewport>().window, vec2(640.0, 400.0));
    let seen = world.local::<Seen>().0.iter().map(|(it, typed)| (it.position, it.pressed, it.released, typed.as_str()));
    let there = Some(vec2(30.0, 40.0));
    assert_eq!(
        seen.collect::<Vec<_>>(),
        [(there, true, true, "éab"), (there, false, false, ""), (None, false, false, "")]
    );
}

#[test]
fn keys_with_ctrl_neither_close_nor_zoom_the_game() {
    for key in [egui::Key::Q, egui::Key::Minus, egui::Key::Plus, egui::Key::Equals] {
        let mut host = host(["Z"]);
        let commands =
            show(&mut Window::new(&mut host), &[&chord(Modifiers::CTRL | Modifiers::COMMAND, key), &[], &[]]);
        assert!(!commands.contains(&ViewportCommand::Close) && !host.is_finished());
    }
}

#[test]
fn the_windows_own_keys_give_way_to_a_game_that_binds_them() {
    let press = |mut host: Host, keys: [Event; 2]| {
        let commands = show(&mut Window::new(&mut host), &[&keys]);
        (host.is_finished(), commands.contains(&ViewportCommand::Fullscreen(true)))
    };
    let (quit, f11) =
        (chord(Modifiers::MAC_CMD | Modifiers::COMMAND, egui::Key::Q), chord(Modifiers::NONE, egui::Key::F11));
    assert_eq!((press(host(["Q"]), quit.clone()), press(host(["Q"]), f11.clone())), ((true, false), (false, true)));
    assert_eq!((press(host(["SuperLeft", "Q"]), quit), press(host(["F11"]), f11)), ((false, false), (false, false)));
}

#[test]
fn the_window_is_told_once_what_the_game_wants_and_its_size_is_remembered() {
    let mut host = host(["Z"]);
    let mut window = Window::new(&mut host);
    window.session.host().window().set_title("Boss");
    window.session.host().settings().set_window_size([800.0, 600.0]);
    let mut commands = show(&mut window, &[&[], &[]]);
    commands.retain(|command| matches!(command, ViewportCommand::Title(_) | ViewportCommand::InnerSize(_)));
    assert_eq!(commands, [ViewportCommand::Title("Boss".into()), ViewportCommand::InnerSize(egui::vec2(800.0, 600.0))]);
    window.close();
    assert_eq!((host.settings().window_size(), host.world().unwrap().is_playing()), ([640.0, 400.0], false));
}

#[test]
fn a_window_that_is_never_painted_still_runs_frames_and_ends() {
    let (mut host, egui) = (host(["Z"]), egui::Context::default());
    host.window().close();
    let mut window = Window::new(&mut host);
    while let ControlFlow::Continue(next) = window.wake(&egui) {
        std::thread::sleep(next.saturating_duration_since(Instant::now()));
    }
    assert_eq!(host.world_mut().unwrap().local::<Seen>().0.len(), 1);
}
