//! What the host asks of a window, and what it draws itself.

use callboard_2d::{Draw, DrawList, Fit, Plugin2d, Render2d, Space, Viewport, vec2};

use crate::rig::*;

#[test]
fn losing_the_keyboard_lets_go_of_every_key_and_the_game_can_pause() {
    let mut host = fresh(&builder());
    host.key("Z", true).key("Left", true).ticks(1);
    for focused in [false, false] {
        host.input(DeviceEvent::Focus(focused));
    }
    let world = host.ticks(1).world().unwrap();
    assert!(
        world.is_paused()
            && !world.input_of(Player::FIRST).held(HOP)
            && world.input_of(Player::FIRST).axis(WALK) == 0.0
    );
    host.input(DeviceEvent::Focus(true));
    assert_eq!(host.ticks(1).ledger().focus, [false, true]);
}

#[test]
fn a_paused_game_rests_until_a_device_stirs_and_is_painted_only_when_its_picture_changes() {
    let mut host = fresh(builder().plugin(Plugin2d));
    host.world_mut().unwrap().on_render(|cx| {
        let radius = if *cx.local::<bool>() { cx.clock() as f32 } else { 1.0 };
        cx.draw(Draw::circle(radius));
        Ok(())
    });
    assert!(host.ticks(9).rest().is_zero() && host.has_changed());
    host.world_mut().unwrap().edit(|cx| cx.set_paused(true));
    let still = host.ticks(9).rest();
    assert!(!still.is_zero() && !host.has_changed());
    *host.world_mut().unwrap().local() = true;
    assert!(host.ticks(1).has_changed() && !host.rest().is_zero() && host.rest() < still);
    assert!(host.key("K", true).rest().is_zero());
}

#[test]
fn integer_scaling_puts_each_unit_on_whole_pixels() {
    let mut host = fresh(builder().plugin(WindowOptions::new().integer_scaling(true)));
    let view = &mut host.world_mut().unwrap().local::<Viewport>().view;
    (view.size, view.fit) = (Some(vec2(320.0, 180.0)), Fit::Letterbox);
    for (size, pixels_per_point, pixels) in
        [([1001.0, 701.0], 1.0, 3.0), ([1024.0, 576.0], 1.25, 4.0), ([160.0, 90.0], 1.0, 0.5)]
    {
        host.input(DeviceEvent::Resized(size, pixels_per_point));
        let viewport = *host.ticks(1).world_mut().unwrap().local::<Viewport>();
        assert_eq!(viewport.scale(Space::World) * pixels_per_point, pixels);
        for corner in [viewport.area().min, viewport.to_window(Space::World, vec2(2.0, 2.0))] {
            let corner = corner * pixels_per_point;
            assert!(corner.abs_diff_eq(corner.round(), 1e-3), "{corner}");
        }
    }
    host.settings().set_integer_scaling(false);
    host.input(DeviceEvent::Resized([1120.0, 630.0], 1.0));
    assert_eq!(host.ticks(1).world_mut().unwrap().local::<Viewport>().scale(Space::World), 3.5);
}

#[test]
fn the_game_says_how_its_window_starts_and_changes_it_from_a_render_hook() {
    let options = WindowOptions::new().title("Keep").size([640.0, 360.0]).icon("shield").cursor(Cursor::Hidden);
    let mut host = fresh(builder().plugin(options));
    assert_eq!(host.settings().window_size(), [640.0, 360.0]);
    let window = host.window();
    assert_eq!((window.title(), window.icon(), window.cursor()), ("Keep", Some("shield"), Cursor::Hidden));
    host.world_mut().unwrap().on_render(|cx| {
        cx.window().set_cursor(Cursor::Crosshair);
        cx.window().close();
        Ok(())
    });
    assert!(host.ticks(1).is_finished() && host.window().cursor() == Cursor::Crosshair);
}

#[test]
fn in_a_players_build_the_host_draws_no_words_unless_the_game_lets_it() {
    for (for_players, notices, expected) in
        [(false, None, "Saved"), (true, None, ""), (true, Some(true), "Saved"), (false, Some(false), "")]
    {
        let options = notices.map_or(WindowOptions::new(), |drawn| WindowOptions::new().notices(drawn));
        let app = builder_with(assists().quick_save("F5", "F9")).plugin(options).build().unwrap();
        let mut host = Host::builder(&app, MemoryStorage::new()).for_players(for_players).start().unwrap();
        let drawn: String = host.tap("F5").settle().world_mut().unwrap().local::<DrawList>().texts().collect();
        assert_eq!((drawn.as_str(), host.told()), (expected, vec![(NoticeKind::Saved, "")]));
    }
}
