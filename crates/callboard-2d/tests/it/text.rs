//! Fonts, layout and the painting of glyphs.

use std::time::Duration;

use crate::{font_file::pixel_font, picture::Picture, support::*};

type Glyph<'a> = (char, &'a [&'a str]);

const L: Glyph = ('L', &["#.", "#.", "#.", "##"]);
const T: Glyph = ('T', &["###", ".#.", ".#.", ".#."]);
const SPACE: Glyph = (' ', &["."]);
/// It is in the private use area, so that no font of the machine's stands in for it.
const RARE: char = '\u{10fff0}';

fn app_with(fonts: &[(&'static str, &[Glyph])]) -> AppBuilder {
    let mut app = app();
    for &(name, glyphs) in fonts {
        app.service_mut::<Fonts>().embed(name, pixel_font(128.0, glyphs)).unwrap();
    }
    app
}

fn corner(item: Draw) -> Draw {
    item.screen(Anchor::TopLeft).align(Anchor::TopLeft)
}

fn painted(world: &mut TestWorld, item: Draw, width: u32, height: u32) -> Vec<String> {
    world.on_render(move |cx| {
        cx.draw(item.clone());
        Ok(())
    });
    Picture::of(world, uvec2(width, height)).rows()
}

fn measure(world: &mut TestWorld, item: &Draw) -> TextMetrics {
    world.frame(Duration::ZERO).local::<DrawList>().measure(item)
}

fn warnings(world: &World) -> Vec<String> {
    world.service::<AssetWarnings>().unwrap().all()
}

#[test]
fn a_pixel_font_is_drawn_pixel_for_pixel_wherever_it_is_put_and_whatever_its_units() {
    for (unit, at) in [(128.0, 0.0), (100.0, 0.3), (170.67, -0.4)] {
        let mut app = app();
        app.service_mut::<Fonts>().embed("default", pixel_font(unit, &[L, T])).unwrap();
        let rows = painted(&mut start(&app), corner(Draw::text("LT", 5.0)).at(Vec2::splat(at)), 7, 5);
        assert_eq!(rows, ["#..###.", "#...#..", "#...#..", "##..#..", "......."], "{unit}");
    }
}

#[test]
fn a_pixel_font_grows_by_whole_pixels() {
    let mut world = start(&app_with(&[("default", &[L])]));
    let widths = [2.5, 5.0, 7.0, 9.0, 10.0, 16.0].map(|height| measure(&mut world, &Draw::text("L", height)).size.x);
    assert_eq!(widths, [1.5, 3.0, 3.0, 6.0, 6.0, 9.0]);
    let rows = painted(&mut world, corner(Draw::text("L", 10.0)), 5, 9);
    assert_eq!(rows[5..], ["##...", "####.", "####.", "....."]);
}

#[test]
fn text_is_wrapped_aligned_and_revealed_where_it_was_measured() {
    let mut world = start(&app_with(&[("default", &[L, T, SPACE])]));
    let text = Draw::text("LL T", 5.0).wrap(7.0).screen(Anchor::TopRight).align(Anchor::TopRight);
    let metrics = measure(&mut world, &text);
    assert_eq!((metrics.size, metrics.lines, metrics.letters), (vec2(6.0, 10.0), 2, 4));
    let whole = painted(&mut world, text.clone(), 6, 10);
    assert_eq!([&whole[3], &whole[5]], ["##.##.", "..###."]);
    let begun = painted(&mut world, text.reveal(1), 6, 10);
    assert_eq!([&begun[3], &begun[5]], ["##....", "......"]);
}

#[test]
fn a_clip_cuts_glyphs_shapes_and_lines() {
    let mut world = start(&app_with(&[("default", &[T])]));
    let area = Rect::new(1.0, 0.0, 4.0, 2.0);
    assert_eq!(painted(&mut world, corner(Draw::text("TT", 5.0)).clip(area), 7, 3), [".##.#..", ".#.....", "......."]);
    assert_eq!(painted(&mut world, corner(Draw::rect(vec2(3.0, 9.0))).clip(area), 4, 3), [".##.", ".##.", "...."]);
    let line = corner(Draw::line(vec2(-5.0, 1.5), vec2(9.0, 1.5), 1.0));
    assert_eq!(painted(&mut world, line.clone().clip(area), 7, 2), [".......", ".####.."]);
    assert_eq!(painted(&mut world, line.clip(Rect::default()), 2, 2), ["..", ".."]);
}

#[test]
fn a_letter_comes_from_the_first_font_that_has_it_and_the_language_goes_first() {
    let wide = |rows| [(RARE, rows)];
    let fonts: [(_, &[_]); 4] =
        [("a", &wide(&["#"][..])), ("b", &wide(&["##"])), ("ja/c", &wide(&["###"])), ("title", &[L])];
    let width = |app: &AppBuilder, language| {
        let mut world = start(app);
        *world.local() = Language::new(language);
        measure(&mut world, &Draw::text(format!("L{RARE}"), 5.0).font("title")).size.x - 4.0
    };
    let mut app = app_with(&fonts);
    assert_eq!([width(&app, "en"), width(&app, "ja_JP.UTF-8"), width(&app, "jam")], [1.0, 3.0, 1.0]);
    app.service_mut::<Fonts>().set_fallbacks(["b"]);
    assert_eq!([width(&app, "en"), width(&app, "ja")], [2.0, 3.0]);
}

#[test]
fn a_missing_glyph_or_font_is_reported_once() {
    let mut world = start(&app_with(&[("title", &[L])]));
    for text in ["L\u{10fff0}", "\u{10fff0}\u{10fff0}\u{200d}\t\n"] {
        measure(&mut world, &Draw::text(text, 5.0).font("titel"));
    }
    let [glyph, font] = &warnings(&world)[..] else { panic!("{:?}", warnings(&world)) };
    assert!(glyph.contains("U+10FFF0"), "{glyph}");
    assert_eq!(font, "unknown font `titel`; did you mean `title`?");
}

#[test]
fn a_mistyped_font_in_a_prefab_fails_the_build_at_its_line() {
    let file = "(format: 1, prefabs: {\"sign\": (controllers: [Text(\nfont: \"titel\")])})";
    let error = app_with(&[("title", &[L])]).prefab_file(Source::new("p.ron", file)).build().unwrap_err().to_string();
    assert!(error.starts_with("p.ron:2:") && error.contains("Text.font: unknown font `titel`; did you"), "{error}");
    let mut app = app_with(&[("title", &[L])]);
    app.service_mut::<Fonts>().set_default("tile");
    assert!(app.build().unwrap_err().to_string().contains("did you mean `title`?"));
}

#[test]
fn a_broken_or_huge_font_is_refused_by_name() {
    let whole = pixel_font(128.0, &[L, T]);
    let cases = [
        (whole[..whole.len() - 40].to_vec(), "stops short"),
        (whole[..20].to_vec(), "damaged"),
        (Vec::new(), "empty"),
        (b"wOF2....".to_vec(), "web font"),
        (b"version https://git-lfs.github.com/spec/v1".to_vec(), "git lfs pull"),
        (vec![0; Fonts::MAX_BYTES + 1], "64 MiB"),
    ];
    for (bytes, cause) in cases {
        let error = Fonts::default().embed("body", bytes).unwrap_err().to_string();
        assert!(error.contains("\"body\"") && error.contains(cause), "{error}");
    }
}

#[test]
fn no_damage_to_a_font_makes_text_panic() {
    let (whole, mut rng) = (pixel_font(128.0, &[L, T]), Rng::new(1, 1));
    let mut drawn = 0;
    for _ in 0..150 {
        let (mut bytes, mut app) = (whole.clone(), App::builder());
        bytes[rng.int(0..whole.len() as i32) as usize] = rng.int(0..256) as u8;
        if app.plugin(Plugin2d).service_mut::<Fonts>().embed("default", bytes).is_ok() {
            let mut world = start(&app);
            world.frame(Duration::ZERO).local::<DrawList>().push(Draw::text("LT", 5.0));
            world.local::<DrawList>().paint(&Viewport::default(), &mut Textures::new(Images::new()), &mut Blind);
            drawn += 1;
        }
    }
    assert!(drawn > 50);
}

struct Blind;

impl Painter for Blind {
    type Texture = ();

    fn load(&mut self, _: &str, _: &[u8]) -> Result<((), UVec2), String> {
        Err("there are no images".into())
    }
    fn load_pixels(&mut self, _: &Pixels) -> Result<(), String> {
        Ok(())
    }
    fn image(&mut self, _: &(), _: [Vec2; 4], _: [Vec2; 4], _: Color) {}
    fn fill(&mut self, _: &[Vec2], _: Color) {}
    fn stroke(&mut self, _: &[Vec2], _: bool, _: f32, _: Color) {}
}

#[test]
fn glyphs_go_to_the_painter_once() {
    let (mut list, mut textures, mut picture) =
        (DrawList::default(), Textures::new(Images::new()), Picture::new(UVec2::ONE));
    let mut loads_after = |texts: &[&'static str]| {
        list.clear();
        texts.iter().for_each(|&text| list.push(Draw::text(text, 12.0)));
        list.paint(&Viewport::default(), &mut textures, &mut picture);
        picture.loads
    };
    assert_eq!([loads_after(&["a"]), loads_after(&["a"]), loads_after(&["b", "c", "d"])], [1, 1, 2]);
}

#[test]
#[ignore = "it needs Korean, Chinese and Japanese fonts on the machine"]
#[cfg(feature = "system-fonts")]
fn system_fonts_draw_korean_chinese_and_japanese() {
    let mut world = start(&app());
    let texts = ["한", "글", "这", "這", "あ", "働", "。", "\u{10fff0}"];
    let pictures = texts.map(|text| painted(&mut world, corner(Draw::text(text, 20.0)), 20, 20));
    assert_eq!(pictures.iter().collect::<std::collections::BTreeSet<_>>().len(), texts.len());
    assert_eq!(warnings(&world).len(), 1, "{:?}", warnings(&world));
}
