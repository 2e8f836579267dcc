//! The pixels of sprites: frames, trimming, flashes and sorting.

use std::path::Path;

use crate::{
    animation::{EXPORT, exported},
    aseprite_file::*,
    picture::Picture,
    support::*,
};

fn showing(sheet: SpriteSheet, sprite: Sprite, clip: &'static str) -> (TestWorld, Actor) {
    let mut app = app();
    app.timestep(secs(0.05)).sprite_sheet("knight", sheet);
    let packed = file([3, 1], &[(1, vec![cel(2, 30)])]);
    app.service_mut::<Images>().embed("knight", knight()).embed("packed.png", packed);
    let mut world = start(&app);
    let node = spawn(&mut world, (at(0.0, 0.0), sprite, Animator::new(clip)));
    (world, node)
}

/// The red of each pixel in the top row, in a window that the knight fills.
fn reds(world: &mut TestWorld) -> Vec<u8> {
    Picture::of(world, uvec2(4, 2)).pixels[..4].iter().map(|&[red, _]| red).collect()
}

#[test]
fn a_sprite_shows_the_frame_that_its_animator_has_reached() {
    let (mut world, _) = showing(SpriteSheet::from_aseprite("knight", &knight()).unwrap(), Sprite::new("knight"), "");
    let shown = [0, 2, 1, 2].map(|ticks| reds(world.run(ticks)));
    assert_eq!(shown, [[10, 0, 0, 0], [0, 20, 0, 0], [0, 0, 30, 0], [0, 20, 0, 0]]);
}

#[test]
fn a_trimmed_frame_is_where_the_whole_one_would_be_also_when_flipped() {
    for (flip, expected) in [(Flip::NONE, [0, 0, 30, 0]), (Flip::X, [0, 30, 0, 0]), (Flip::Y, [0; 4])] {
        for sheet in [SpriteSheet::from_aseprite("knight", &knight()), exported(EXPORT)] {
            assert_eq!(reds(&mut showing(sheet.unwrap(), Sprite::new("knight").flip(flip), "back").0), expected);
        }
    }
}

#[test]
fn a_flash_is_white_in_the_sprites_shape_until_its_time() {
    let (mut world, node) = showing(exported(EXPORT).unwrap(), Sprite::new("knight"), "back");
    write(&mut world, node, |sprite: &mut Sprite| sprite.flash_until = secs(0.1));
    assert_eq!([reds(world.run(1)), reds(world.run(1))], [[0, 0, 255, 0], [0, 0, 30, 0]]);
}

#[test]
fn of_sorted_sprites_the_one_whose_actor_stands_lower_is_in_front() {
    let mut app = app();
    for (name, red) in [("a", 1), ("b", 2), ("floor", 3)] {
        app.service_mut::<Images>().embed(name, file([1, 1], &[(1, vec![cel(0, red)])]));
    }
    let (mut world, large) = (start(&app), |name| Sprite::new(name).size(Vec2::splat(99.0)));
    let a = spawn(&mut world, at(0.0, 5.0));
    spawn(&mut world, Spawn::new((at(0.0, -9.0), large("a").y_sorted())).part_of(a));
    spawn(&mut world, (at(0.0, 0.0), large("b").y_sorted()));
    spawn(&mut world, (at(0.0, 9.0), large("floor")));
    assert_eq!(reds(&mut world)[0], 1);
    put(&mut world, a, 0.0, -5.0);
    assert_eq!(reds(&mut world)[0], 2);
}

#[test]
fn many_large_frames_are_refused_before_any_is_drawn() {
    let huge = file([4096, 4096], &vec![(1, Vec::new()); 1000]);
    assert!(Bitmap::frames(&huge).unwrap_err().to_string().contains("256 MiB"));
    let lost_link = file([1, 1], &[(1, vec![linked_cel(0, 5)])]);
    assert!(Bitmap::frames(&lost_link).unwrap_err().to_string().contains("linked to none"));
}

/// The colour of a clear pixel does not count.
fn visible(bitmap: &Bitmap) -> (UVec2, Vec<[u8; 4]>) {
    let pixels = bitmap.rgba().as_chunks::<4>().0.iter().map(|&pixel| if pixel[3] == 0 { [0; 4] } else { pixel });
    (bitmap.size(), pixels.collect())
}

#[test]
#[ignore = "needs the corpus in CALLBOARD_DATA"]
fn corpus_sprites() {
    let folder = Path::new(&std::env::var_os("CALLBOARD_DATA").expect("CALLBOARD_DATA is not set")).join("sprites");
    let read = |name: &str| std::fs::read(folder.join(name)).unwrap();
    let cases: Vec<serde_json::Value> = serde_json::from_slice(&read("expected.json")).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let file = read(case["file"].as_str().unwrap());
        let (frames, pictures) = (Bitmap::frames(&file).unwrap(), case["frames"].as_array().unwrap());
        assert_eq!(SpriteSheet::from_aseprite("it", &file).unwrap().frame_count(), frames.len());
        assert!(Bitmap::decode(&file).unwrap() == frames[0] && pictures.len() <= frames.len());
        for (frame, picture) in frames.iter().zip(pictures) {
            let expected = Bitmap::decode(&read(picture.as_str().unwrap())).unwrap();
            assert!(visible(frame) == visible(&expected), "{} differs from {picture}", case["file"]);
        }
    }
}
