//! Clips as state. No pixel is decoded here.

use serde::{Deserialize, Serialize};

use crate::{aseprite_file::*, support::*};

/// Notes what its actor hears of clips, with the tick.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Notes(Vec<(u64, String)>);

impl Controller for Notes {
    fn describe(this: &mut Describe<Self>) {
        this.on(|notes, event: &ClipEvent, cx| notes.add(&event.name, cx));
        this.on(|notes, ended: &ClipEnded, cx| notes.add(&format!("end of {}", ended.clip), cx));
    }
}

impl Notes {
    fn add(&mut self, what: &str, cx: &Cx) -> Result {
        self.0.push((cx.tick(), what.into()));
        Ok(())
    }
}

/// A tick is 50 ms.
fn game(sheet: SpriteSheet) -> AppBuilder {
    let mut app = app();
    app.timestep(secs(0.05)).controller::<Notes>("Notes").sprite_sheet("knight", sheet);
    app
}

fn knight_sheet() -> SpriteSheet {
    SpriteSheet::from_aseprite("knight", &knight()).unwrap()
}

fn playing(sheet: SpriteSheet, clip: &'static str) -> (TestWorld, Actor) {
    let mut world = start(&game(sheet));
    let knight = spawn(&mut world, (at(0.0, 0.0), Sprite::new("knight"), Animator::new(clip), Notes::default()));
    (world, knight)
}

fn frames(world: &mut TestWorld, node: Actor, ticks: usize) -> String {
    (0..ticks).map(|_| world.run(1).sprite_frame(node).unwrap().to_string()).collect()
}

/// The knight as Aseprite exports it, with each frame trimmed to its pixel. The names of the frames do not sort.
pub const EXPORT: &str = r#"{ "frames": {
 "k 9": {"frame": {"x": 0, "y": 0, "w": 1, "h": 1}, "rotated": false, "trimmed": true,
   "spriteSourceSize": {"x": 0, "y": 0, "w": 1, "h": 1}, "sourceSize": {"w": 4, "h": 2}, "duration": 50},
 "k 10": {"frame": {"x": 1, "y": 0, "w": 1, "h": 1},
   "spriteSourceSize": {"x": 1, "y": 0, "w": 1, "h": 1}, "sourceSize": {"w": 4, "h": 2}, "duration": 50},
 "k 11": {"frame": {"x": 2, "y": 0, "w": 1, "h": 1},
   "spriteSourceSize": {"x": 2, "y": 0, "w": 1, "h": 1}, "sourceSize": {"w": 4, "h": 2}, "duration": 100},
 "k 12": {"frame": {"x": 1, "y": 0, "w": 1, "h": 1},
   "spriteSourceSize": {"x": 1, "y": 0, "w": 1, "h": 1}, "sourceSize": {"w": 4, "h": 2}, "duration": 50}},
 "meta": {"app": "https://www.aseprite.org/", "image": "packed.png", "scale": "1",
  "frameTags": [{"name": "walk", "from": 0, "to": 2, "direction": "forward"},
   {"name": "back", "from": 0, "to": 2, "direction": "reverse"},
   {"name": "sway", "from": 0, "to": 2, "direction": "pingpong"},
   {"name": "nod", "from": 0, "to": 2, "direction": "pingpong_reverse", "repeat": "2"},
   {"name": "swing", "from": 1, "to": 3, "direction": "forward", "repeat": "1", "data": "of a tag"}],
  "layers": [{"name": "only", "cels": [{"frame": 2, "data": "hit, whoosh"}]}],
  "slices": [{"name": "blade", "keys": [
   {"frame": 2, "bounds": {"x": 3, "y": 0, "w": 5, "h": 1}, "pivot": {"x": 1, "y": 1}},
   {"frame": 3, "bounds": {"x": 0, "y": 0, "w": 0, "h": 0}, "pivot": {"x": 0, "y": 0}}]}]}}"#;

pub fn exported(text: &str) -> Result<SpriteSheet, ContentError> {
    SpriteSheet::from_aseprite_json(&Source::new("k.json", text.to_owned()), SharedStr::new)
}

#[test]
fn each_tag_is_a_clip_with_its_direction_its_repeats_and_the_times_of_its_frames() {
    let cases =
        [("walk", "012201220"), ("back", "221022102"), ("sway", "012210122"), ("nod", "221012222"), ("", "012230122")];
    for sheet in [knight_sheet(), exported(EXPORT).unwrap()] {
        for (clip, expected) in cases {
            let (mut world, knight) = playing(sheet.clone(), clip);
            assert_eq!(frames(&mut world, knight, 9), expected, "{clip}");
        }
        assert_eq!(sheet.slice("blade", 2).unwrap().pivot, Some(vec2(4.0, 1.0)));
    }
}

#[test]
fn an_export_keeps_its_frames_in_order_if_a_tool_has_sorted_its_keys_or_its_names_have_no_order() {
    let fingerprint = |text: &str| game(exported(text).unwrap()).build().unwrap().fingerprint().clone();
    let mut sorted: serde_json::Value = serde_json::from_str(EXPORT).unwrap();
    sorted.sort_all_objects();
    assert!(sorted.to_string().starts_with(r#"{"frames":{"k 10""#));
    assert_eq!(fingerprint(&sorted.to_string()), fingerprint(EXPORT));

    for names in [["a 10", "b 0", "b 1", "c"], ["k 0", "k 10", "k 0", "k 1"], ["k 4", "k 30", "k 2", "k 1"]] {
        let renamed = (9..).zip(names).fold(EXPORT.to_owned(), |text, (at, name)| {
            text.replace(&format!("\"k {at}\":"), &format!("\"{name}\" :"))
        });
        assert_eq!(fingerprint(&renamed), fingerprint(EXPORT), "{names:?}");
    }
}

#[test]
fn an_export_has_the_fingerprint_of_its_source_and_another_frame_time_has_not() {
    let fingerprint = |sheet| game(sheet).build().unwrap().fingerprint().clone();
    assert_eq!(fingerprint(knight_sheet()), fingerprint(exported(EXPORT).unwrap()));
    let slower = fingerprint(exported(&EXPORT.replace("100", "120")).unwrap());
    assert_eq!(slower.differences(&fingerprint(knight_sheet())), ["the sprite sheet `knight`"]);
}

#[test]
fn a_frame_sends_its_events_once_and_a_clip_says_when_it_ends_at_any_speed() {
    for (speed, [hit, end]) in [(1.0, [2, 5]), (0.5, [3, 9]), (100.0, [2, 2])] {
        let (mut world, knight) = playing(knight_sheet(), "swing");
        write(&mut world, knight, |animator: &mut Animator| animator.speed = speed);
        let expected = [(hit, "hit".into()), (hit, "whoosh".into()), (end, "end of swing".into())];
        assert_eq!(world.run(20).of::<Notes>(knight).unwrap().0, expected);
        assert!(world.of::<Animator>(knight).unwrap().has_ended());
    }
}

#[test]
fn asking_for_the_clip_that_plays_does_not_restart_it_but_playing_it_once_does() {
    let (mut world, knight) = playing(knight_sheet(), "walk");
    world.run(1);
    write(&mut world, knight, |animator: &mut Animator| animator.play("walk"));
    assert_eq!(frames(&mut world, knight, 2), "12");
    write(&mut world, knight, |animator: &mut Animator| animator.play_once("walk"));
    assert_eq!(frames(&mut world, knight, 7), "0122222");
    write(&mut world, knight, |animator: &mut Animator| animator.clip = "swing".into());
    assert_eq!(frames(&mut world, knight, 5), "12233");
}

#[test]
fn a_clip_obeys_hit_stop_and_goes_on_alike_from_a_snapshot_and_a_save() {
    let (mut world, knight) = playing(knight_sheet(), "sway");
    world.run(2).edit(|cx| cx.slow_time(0.0, secs(0.15))).unwrap();
    let (snapshot, bytes) = (world.snapshot(), world.to_bytes().unwrap());
    assert_eq!(frames(&mut world, knight, 7), "1112210");
    let checksum = world.checksum();
    world.restore(&snapshot);
    assert_eq!((frames(&mut world, knight, 7), world.checksum()), ("1112210".into(), checksum));
    *world = World::from_bytes(&world.app().clone(), &bytes).unwrap();
    assert_eq!((frames(&mut world, knight, 7), world.checksum()), ("1112210".into(), checksum));
}

#[test]
fn a_reload_that_shortens_a_clip_keeps_to_its_frames() {
    let (mut world, knight) = playing(knight_sheet(), "swing");
    let shorter = exported(&EXPORT.replace("\"from\": 1, \"to\": 3", "\"from\": 0, \"to\": 1")).unwrap();
    world.run(4).reload(&game(shorter).build().unwrap()).unwrap();
    assert_eq!(frames(&mut world, knight, 3), "111");
}

#[test]
fn a_clip_that_has_ended_holds_its_last_frame_after_a_patch_has_lengthened_it() {
    let shorter = exported(&EXPORT.replace("\"from\": 1, \"to\": 3", "\"from\": 1, \"to\": 2")).unwrap();
    let (mut world, knight) = playing(shorter, "swing");
    write(&mut world, knight, |animator: &mut Animator| animator.play_once("swing"));
    assert_eq!(frames(world.run(20), knight, 1), "2");
    world.reload(&game(knight_sheet()).build().unwrap()).unwrap();
    assert_eq!(frames(&mut world, knight, 2), "33");
}

#[test]
fn a_hit_box_is_open_in_the_frames_of_its_slice_and_follows_a_flip() {
    for (flip, side) in [(Flip::NONE, 1.0), (Flip::X, -1.0)] {
        let blade = Prefab::new().with((Collider::default(), HitBox::new("blade").during("swing")));
        let knight = Prefab::new().with((at(0.0, 0.0), Sprite::new("knight").flip(flip), Animator::new("swing")));
        let mut world = start(game(knight_sheet()).prefab("knight", knight.part(blade)));
        let [near, behind] = [side, -side].map(|side| spawn(&mut world, (at(5.0 * side, -0.5), square(1.0))));
        let knight = spawn(&mut world, Spawn::prefab("knight"));
        let touches = |world: &World| [near, behind].map(|it| world.contacts(it).count() > 0);
        let seen: Vec<_> = (0..5).map(|_| touches(world.run(1))).collect();
        assert_eq!(seen.iter().map(|it| it[0]).collect::<Vec<_>>(), [false, true, true, false, false]);
        assert!(seen.iter().all(|it| !it[1]));
        write(&mut world, knight, |animator: &mut Animator| animator.play("back"));
        assert_eq!(world.run(1).sprite_slice(knight, "blade").unwrap().unwrap().center(), vec2(3.5 * side, -0.5));
        assert_eq!(world.contacts(near).count(), 0);
    }
}

#[test]
fn a_mistyped_image_sheet_clip_slice_or_sound_fails_the_build_at_its_line() {
    let hit_box = |fields| {
        format!("Sprite(image: \"knight\"), Animator()], parts: [(controllers: [Collider(),\nHitBox({fields})])")
    };
    let cases = [
        ("\nSprite(image: \"grasss\")".into(), "Sprite.image: unknown image `grasss`; did you mean `grass`?"),
        ("Animator(),\nSprite(image: \"night\")".into(), "unknown sprite sheet `night`; did you mean `knight`?"),
        ("Sprite(image: \"knight\"),\nAnimator(clip: \"wlak\")".into(), "unknown clip `wlak`; did you mean `walk`?"),
        (hit_box("slice: \"blad\""), "HitBox.slice: unknown slice `blad`; did you mean `blade`?"),
        (hit_box("slice: \"blade\", clip: \"swin\""), "HitBox.clip: unknown clip `swin`; did you mean `swing`?"),
        ("\nMusic(track: \"them\")".into(), "Music.track: unknown sound `them`; did you mean `theme`?"),
        ("\nSoundSource(sound: \"Theme\")".into(), "SoundSource.sound: unknown sound `Theme`; did you mean `theme`?"),
    ];
    for (controllers, expected) in cases {
        let mut app = game(knight_sheet());
        app.service_mut::<Images>().embed("grass", b"").embed("knight", knight());
        app.service_mut::<Sounds>().embed("theme", b"");
        let level = format!("(format: 1, actors: [(controllers: [{controllers}])])");
        let error = app.level_file("a", Source::new("a.ron", level)).build().unwrap_err().to_string();
        assert!(error.starts_with("a.ron:2:") && error.contains(expected), "{error}");
    }
}

#[test]
fn a_games_own_type_keeps_a_name_that_the_plugin_has_too() {
    let mut app = app();
    app.controller::<Notes>("Music").prefab("jukebox", Prefab::new().patch("Music", Value::List(Vec::new())));
    let mut world = start(&app);
    let jukebox = spawn(&mut world, Spawn::prefab("jukebox").with(Music::default()));
    assert!(world.controllers(jukebox).eq(["Music", "callboard.Music"]) && world.has::<Notes>(jukebox));
}

#[test]
fn a_broken_sheet_is_refused_with_its_cause() {
    let whole = knight();
    assert!((0..whole.len()).all(|length| SpriteSheet::from_aseprite("a", &whole[..length]).is_err()));
    let past_the_end = file([1, 1], &[(1, vec![tags(&[("run", 0, 7, 0, 0)])])]);
    assert!(
        SpriteSheet::from_aseprite("a", &past_the_end)
            .unwrap_err()
            .message()
            .contains("\"run\" is of the frames 0 to 7")
    );
    assert!(
        exported(&EXPORT.replace("\"reverse\"", "\"rev\"")).unwrap_err().to_string().starts_with("k.json:12: unknown")
    );
    assert!(exported(&EXPORT.replace("false", "true")).unwrap_err().message().contains("rotated"));
    for (clip, expected) in [
        ("frames: [0, 1], millis: [5]", "clips.run.millis: there are 2 frames and 1 times"),
        ("frames: [0], fps: 0", "clips.run.fps: a frame lasts"),
        ("frames: [], fps: 1", "clips.run.frames: a clip needs"),
        ("frames: [0], fps: 1, events: {3: \"a\"}", "the frame 3 is not among"),
        ("frames: [0], fsp: 1", "did you mean `fps`?"),
        ("frames: [0], fps: 1), \"run\": (frames: [1], fps: 1", "\"run\" is there twice"),
        ("frames: [0], fps: 1, events: {0: \"a\", 0: \"b\"}", "0 is there twice"),
    ] {
        let text = format!("(format: 1, frame: (8, 8), clips: {{\n\"run\": ({clip})}})");
        let error = SpriteSheet::from_ron("a", &Source::new("a.ron", text)).unwrap_err().to_string();
        assert!(error.starts_with("a.ron:2:") && error.contains(expected), "{error}");
    }
}

#[test]
fn a_box_with_its_corners_swapped_is_refused() {
    let text = r#"(format: 1, frame: (8, 8), clips: {}, slices: {"blade": {0: (min: (4, 0), max: (2, 2))}})"#;
    let error = SpriteSheet::from_ron("a", &Source::new("a.ron", text)).unwrap_err().to_string();
    assert!(error.contains("slices.blade: the box of frame 0 has its `min` beyond its `max`"), "{error}");
}

#[test]
fn a_file_of_clips_in_the_first_format_plays() {
    let file = Source::new("clips-1.ron", include_str!("../fixtures/clips-1.ron"));
    let sheet = SpriteSheet::from_ron("knight", &file).unwrap();
    assert_eq!([1, 2, 3].map(|frame| sheet.slice("blade", frame).is_some()), [false, true, false]);
    let (mut world, knight) = playing(sheet, "swing");
    assert_eq!(frames(&mut world, knight, 6), "122333");
    assert_eq!(world.of::<Notes>(knight).unwrap().0, [(2, "hit".into()), (5, "end of swing".into())]);
    let newer = Source::new("a.ron", file.text().replace("format: 1", "format: 2, more: 1"));
    assert!(SpriteSheet::from_ron("knight", &newer).unwrap_err().message().contains("reads format 1, not 2"));
}
