//! A package's images, sheets, sounds, fonts, translations and tables, and their live reload.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use callboard::{Animator, DrawList, Fonts, Frame, LiveReload, Package, Sounds, prelude::*};

const PICTURE: &[u8] = include_bytes!("../cases/case/content/levels/sheet.png");
const PHOTO: &[u8] = include_bytes!("../cases/photo.jpg");
const KNIGHT: &[u8] = include_bytes!("../cases/knight.aseprite");
const CLICK: &[u8] = include_bytes!("../cases/click.wav");
const FONT: &[u8] = include_bytes!("../cases/pixel.ttf");
const CLIPS: &str = r#"(format: 1, frame: (4, 4), clips: {"walk": (frames: [0, 1], fps: 10)})"#;
const EXPORT: &str = r#"{"frames": [{"frame": {"x": 0, "y": 0, "w": 2, "h": 2}, "sourceSize": {"w": 2, "h": 2}, "duration": 70}],
    "meta": {"image": "..\\art\\packed.png", "frameTags": [{"name": "walk", "from": 0, "to": 0}]}}"#;

const FILES: [(&str, &[u8]); 12] = [
    ("content/art/packed.png", PICTURE),
    ("content/fonts/default.ttf", FONT),
    ("content/images/bat.clips.ron", CLIPS.as_bytes()),
    ("content/images/bat.png", PICTURE),
    ("content/images/credits.json", b"[\"no sheet\"]"),
    ("content/images/knight.aseprite", KNIGHT),
    ("content/images/orc.aseprite", KNIGHT),
    ("content/images/orc.json", EXPORT.as_bytes()),
    ("content/items.csv", b"id,price\nsword,3\n"),
    ("content/sounds/click.wav", CLICK),
    ("content/translations/en/menu.ftl", b"quit = Quit\n"),
    ("content/translations/ko.ftl", b""),
];

#[derive(Serialize, Deserialize)]
struct Item {
    price: u32,
}

/// A game of [`FILES`], in which one may have other bytes.
fn game(folder: &Path, changed: Option<(&str, &[u8])>) -> Result<App, BuildError> {
    let other = |path| changed.filter(|(other, _)| *other == path).map(|(_, bytes)| &*bytes.to_vec().leak());
    let files = FILES.map(|(path, bytes)| (path, other(path).unwrap_or(bytes))).to_vec().leak();
    let package = Package::__new("1.0.0", "f00d", folder.to_str().unwrap().to_owned().leak(), files);
    App::builder().table::<Item>("items.csv").plugin(package).plugin(Plugin2d).build()
}

fn walker(world: &mut World, sheet: &'static str) -> Actor {
    world.edit(|cx| cx.spawn((Sprite::new(sheet), Animator::new("walk")))).unwrap()
}

#[test]
fn each_kind_of_sheet_has_its_clips_and_finds_its_picture() {
    let mut world = World::new(&game("nowhere".as_ref(), None).unwrap(), 0);
    let sheets = [
        ("bat", "bat", 0.2),
        ("knight", "content/images/knight.aseprite", 0.3),
        ("orc", "content/art/packed.png", 0.07),
    ];
    for (name, image, seconds) in sheets {
        let actor = walker(&mut world, name);
        let sheet = world.sprite_sheet(actor).unwrap();
        assert_eq!((sheet.image(), sheet.duration("walk")), (image, Some(secs(seconds))));
    }
    let package = world.service::<Package>().unwrap();
    assert_eq!(package.paths().nth(8), Some("items.csv"));
    assert_eq!(package.bytes("items.csv"), package.bytes("content/items.csv"));
}

#[test]
fn a_broken_or_huge_file_fails_the_build_by_name() {
    let mut huge = PICTURE.to_vec();
    huge[16..24].copy_from_slice(&[0, 0, 0x30, 0, 0, 0, 0x30, 0]);
    let cases: [(_, &[u8], _); 9] = [
        ("content/images/bat.png", &PICTURE[..PICTURE.len() - 20], "stops short"),
        ("content/images/bat.png", &huge, "12288x12288"),
        ("content/images/bat.png", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("content/images/knight.aseprite", &KNIGHT[..200], "stops short"),
        ("content/images/orc.json", &EXPORT.as_bytes()[..120], "EOF"),
        ("content/sounds/click.wav", &CLICK[..100], "stops short"),
        ("content/fonts/default.ttf", &FONT[..FONT.len() / 2], "stops short"),
        ("content/translations/ko.ftl", b"a = b\nc", ":2:"),
        ("content/items.csv", b"id,price\nsword,much", ":2: price: "),
    ];
    for (path, bytes, cause) in cases {
        let error = game("nowhere".as_ref(), Some((path, bytes))).unwrap_err().to_string();
        assert!(error.starts_with(path) && error.contains(cause), "{error}");
    }
    assert!(App::builder().table::<Item>("items.csv").build().unwrap_err().to_string().contains("has no package"));
}

#[test]
fn every_kind_of_file_reloads_live_and_a_broken_one_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in FILES {
        std::fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(path), bytes).unwrap();
    }
    let app = game(folder.path(), None).unwrap();
    let (mut world, mut reload) = (World::new(&app, 0), LiveReload::watch(&app).unwrap());
    let bat = walker(&mut world, "bat");
    world.edit(|cx| cx.spawn(Text::message("quit", 5.0))).unwrap();
    // Each save has another length, so it is noticed however coarse the file system's clock is.
    let mut save = |world: &mut World, path: &str, bytes: &[u8], is_sound: bool| {
        let (began, earlier) = (Instant::now(), reload.error().map(str::to_owned));
        std::fs::write(folder.path().join("content").join(path), bytes).unwrap();
        while !reload.update(world) && reload.error() == earlier.as_deref() {
            assert!(began.elapsed().as_secs() < 60, "{path} was not noticed");
            std::thread::sleep(Duration::from_millis(20));
        }
        assert!(reload.error().map_or(is_sound, |error| !is_sound && error.contains(path)), "{:?}", reload.error());
    };

    save(&mut world, "images/bat.png", &PHOTO[..PHOTO.len() - 9], false);
    assert_eq!(*world.service::<Images>().unwrap().bytes("bat").unwrap(), *PICTURE);
    save(&mut world, "images/bat.png", PHOTO, true);
    assert_eq!(*world.service::<Images>().unwrap().bytes("bat").unwrap(), *PHOTO);

    save(&mut world, "images/bat.clips.ron", CLIPS.replace("10", "2").as_bytes(), true);
    assert_eq!(world.sprite_sheet(bat).unwrap().duration("walk"), Some(secs(1.0)));

    save(&mut world, "items.csv", b"id;price\r\nsword;30\r\n", true);
    assert_eq!(world.table::<Item>().unwrap().get("sword").unwrap().price, 30);

    let longer = [CLICK, b"\0\0"].concat();
    save(&mut world, "sounds/click.wav", &longer, true);
    assert_eq!(world.service::<Sounds>().unwrap().bytes("click"), Some(&*longer));

    save(&mut world, "translations/en/menu.ftl", b"quit = Leave\n", true);
    world.render(Frame::new(0.0, 0.0));
    assert!(world.local::<DrawList>().texts().eq(["Leave"]));

    let width = |world: &mut World| {
        world.render(Frame::new(0.0, 0.0));
        world.local::<DrawList>().measure(&Draw::text("L", 5.0)).size.x
    };
    assert_eq!(width(&mut world), 3.0);
    save(&mut world, "fonts/default.ttf", include_bytes!("../cases/wide.ttf"), true);
    assert_eq!((width(&mut world), world.service::<Fonts>().unwrap().names().count()), (4.0, 1));
}
