//! What is drawn, and the click on "Retry", with no display.

use std::time::Duration;

use callboard::{DrawList, Frame, Painter, TextRun, Textures, UVec2, prelude::*, testing::TestWorld};
use runner::{
    JUMP,
    hero::{Dead, Invincible},
};

use crate::support::*;

/// Clicks this far from the middle of "Retry".
fn click(world: &mut TestWorld, offset: Vec2) {
    let viewport = *world.local::<Viewport>();
    let (_, retry) = world.local::<DrawList>().placed_texts(viewport).find(|(text, _)| *text == "Retry").unwrap();
    let position = retry + offset * viewport.scale(Space::Screen(Anchor::Center));
    let pointer = world.local::<Pointer>();
    (pointer.position, pointer.pressed) = (Some(position), true);
    world.frame(Duration::ZERO);
    world.local::<Pointer>().pressed = false;
    world.run(3);
}

#[test]
fn the_title_shows_until_the_race_begins() -> Result {
    let mut world = TestWorld::new(&runner::app()?);
    assert_shows(&mut world, "Press Z to run");
    assert!(texts(world.run(2).tap(JUMP).run(2)).iter().all(|text| !text.contains("Press")));
    Ok(())
}

#[test]
fn a_click_on_retry_restarts_and_one_beside_it_does_not() {
    let mut world = running([flat(), place("beetle", 200.0, 0.0)]);
    until::<Dead>(&mut world);
    assert_shows(world.run(30), "Retry");
    click(&mut world, vec2(80.0, 0.0));
    assert_eq!(state(&world), "Dead");
    click(&mut world, Vec2::ZERO);
    assert!(state(&world) == "Run" && feet(&world).x < 10.0);
}

#[test]
fn the_view_moves_evenly_at_any_frame_rate() {
    for rate in [24.0, 50.0, 60.0, 144.0, 240.0] {
        let mut world = running([flat()]);
        let mut center = || world.frame(Duration::from_secs_f32(1.0 / rate)).local::<Viewport>().view.center.x;
        let centers: Vec<_> = (0..60).map(|_| center()).skip(10).collect();
        for speed in centers.windows(2).map(|pair| (pair[1] - pair[0]) * rate) {
            assert!((160.0..164.0).contains(&speed), "{speed} pixels a second at {rate} frames");
        }
    }
}

#[test]
fn a_star_brings_a_cut_in_across_the_screen_of_the_player_who_took_it() -> Result {
    let mut world = running([flat(), place("star", 150.0, -10.0)]);
    let actors = world.actor_count();
    until::<Invincible>(&mut world);
    let cut_in = world.run(30).find("cut_in")?;
    assert!(world.world_position(cut_in)?.x.abs() < 40.0);
    assert_shows(&mut world, "UNSTOPPABLE!");

    world.render(Frame::new(0.0, 0.0).player(None));
    assert!(world.local::<DrawList>().texts().all(|text| text != "UNSTOPPABLE!"));
    assert_eq!(world.run(90).actor_count(), actors - 1, "the star and the cut-in are both gone");
    Ok(())
}

/// Checks that each image is a PNG file, and that what is shown of it lies within it.
struct Checker;

impl Painter for Checker {
    type Texture = String;

    fn load(&mut self, name: &str, bytes: &[u8]) -> Result<(String, UVec2), String> {
        assert!(bytes.starts_with(b"\x89PNG"));
        let [width, height] = [16, 20].map(|at| u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap()));
        Ok((name.to_owned(), UVec2::new(width, height)))
    }

    fn image(&mut self, name: &String, _: [Vec2; 4], uvs: [Vec2; 4], _: Color) {
        assert!(uvs.iter().all(|&uv| Rect::new(0.0, 0.0, 1.0, 1.0).contains(uv)), "{name}: {uvs:?}");
    }

    fn fill(&mut self, _: &[Vec2], _: Color) {}
    fn stroke(&mut self, _: &[Vec2], _: bool, _: f32, _: Color) {}
    fn text(&mut self, _: &TextRun) {}
}

#[test]
fn every_prefab_is_drawn_from_images_that_are_built_in_and_drawing_changes_nothing() -> Result {
    let app = runner::app()?;
    let pieces = app.prefabs().filter(|name| !["start", "hero", "camera", "cut_in", "endless"].contains(name));
    let app = app_with(pieces.map(|name| place(name, 320.0, -40.0)).chain([flat()]));
    let mut textures = Textures::new(Images::clone(app.service()?));
    let [mut drawn, mut unseen] = [0, 1].map(|_| TestWorld::new(&app));
    [&mut drawn, &mut unseen].into_iter().try_for_each(|world| world.runner().set_autopilot(true))?;
    for _ in 0..80 {
        let viewport = *drawn.frame(Duration::from_millis(40)).local::<Viewport>();
        drawn.local::<DrawList>().paint(&viewport, &mut textures, &mut Checker);
    }
    assert_eq!(textures.missing(), []);
    assert_eq!(unseen.run(drawn.tick() as u32).checksum(), drawn.checksum());
    Ok(())
}

#[test]
fn a_jump_is_heard_once_and_its_sound_is_in_the_game() {
    let mut runner = callboard::LocalRunner::new(World::new(&runner::app().unwrap(), 0));
    let mut heard = Vec::new();
    for frame in 0..20 {
        runner.pad().key("PadSouth", frame == 5);
        runner.frame(Duration::from_millis(17));
        heard.extend(runner.world_mut().local::<callboard::Playlist>().take());
    }
    let [jump] = &heard[..] else { panic!("{heard:?}") };
    let sounds = runner.world().service::<callboard::Sounds>().unwrap();
    assert_eq!((&*jump.name, sounds.bytes(&jump.name).map(|wav| &wav[..4])), ("jump", Some(&b"RIFF"[..])));
}
