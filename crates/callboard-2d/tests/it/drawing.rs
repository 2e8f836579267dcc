use serde::{Deserialize, Serialize};

use crate::support::*;

const RED: Color = Color::hex(0xff0000);

/// What a painter was asked to paint.
#[derive(Debug)]
pub struct Mark {
    what: String,
    pub bounds: Rect,
    color: Color,
    /// The pixel of the image that each corner shows.
    pixels: [Vec2; 4],
}

/// Takes any bytes but "junk" for an image of 64 by 32.
#[derive(Default)]
struct Recorder {
    marks: Vec<Mark>,
    loads: usize,
}

impl Recorder {
    fn mark(&mut self, what: &str, points: &[Vec2], color: Color, uvs: [Vec2; 4]) {
        let bounds = points.iter().map(|&point| Rect::centered(point, Vec2::ZERO)).reduce(|a, b| a.union(&b)).unwrap();
        self.marks.push(Mark {
            what: what.into(),
            bounds,
            color,
            pixels: uvs.map(|uv| (uv * vec2(64.0, 32.0)).round()),
        });
    }
}

impl Painter for Recorder {
    type Texture = String;

    fn load(&mut self, name: &str, bytes: &[u8]) -> Result<(String, UVec2), String> {
        self.loads += 1;
        if bytes == b"junk" { Err("not a picture".into()) } else { Ok((name.into(), uvec2(64, 32))) }
    }
    fn image(&mut self, texture: &String, corners: [Vec2; 4], uvs: [Vec2; 4], tint: Color) {
        self.mark(texture, &corners, tint, uvs);
    }
    fn fill(&mut self, points: &[Vec2], color: Color) {
        self.mark("fill", points, color, Default::default());
    }
    fn stroke(&mut self, points: &[Vec2], _: bool, width: f32, color: Color) {
        self.mark(&format!("stroke {width}"), points, color, Default::default());
    }
    fn text(&mut self, run: &TextRun) {
        self.mark(&format!("{} {}", run.text, run.height), &[run.position], run.color, Default::default());
    }
}

fn paint_list(list: &DrawList, viewport: &Viewport) -> Vec<Mark> {
    let mut recorder = Recorder::default();
    list.paint(viewport, &mut Textures::new(Images::new().embed("sheet", &b"picture"[..]).clone()), &mut recorder);
    recorder.marks
}

/// Paints the last frame.
pub fn paint(world: &mut World) -> Vec<Mark> {
    let viewport = *world.local();
    paint_list(world.local(), &viewport)
}

fn frame(world: &mut World, dt: f32) -> Vec<Mark> {
    world.render(Frame::new(0.0, dt));
    paint(world)
}

fn paint_one(item: Draw, viewport: &Viewport) -> Vec<Mark> {
    let mut list = DrawList::default();
    list.push(item);
    paint_list(&list, viewport)
}

#[test]
fn sprites_tiles_shapes_and_text_need_no_hook_and_are_painted_by_layer() {
    let mut world = start(app().tiles("rock", tiles(&["#"])));
    let mut score = Text::new("Score", 10.0).layer(9);
    score.screen = Some(Anchor::BottomRight);
    spawn(&mut world, (at(-8.0, -4.0), score));
    spawn(&mut world, (at(100.0, 50.0), Camera::new(vec2(640.0, 360.0)), Sprite::new("sheet").layer(5)));
    spawn(&mut world, (at(110.0, 50.0), Figure::new(Shape::Box(vec2(4.0, 6.0)), RED).layer(-1)));
    spawn(&mut world, TileMap::new("rock"));
    let checksum = world.checksum();
    frame(&mut world, 0.0);
    let marks = frame(&mut world, 0.0);
    let expected = [
        ("fill", Rect::new(656.0, 354.0, 8.0, 12.0), RED),
        ("sheet", Rect::new(440.0, 260.0, 32.0, 32.0), Color::WHITE),
        ("sheet", Rect::new(576.0, 328.0, 128.0, 64.0), Color::WHITE),
        ("Score 20", Rect::new(1264.0, 712.0, 0.0, 0.0), Color::WHITE),
    ];
    assert_eq!(marks.iter().map(|mark| (&*mark.what, mark.bounds, mark.color)).collect::<Vec<_>>(), expected);
    assert_eq!(world.checksum(), checksum);
}

#[test]
fn a_region_is_flipped_as_tiled_flips_it() {
    let shown = |flip| {
        let item = Draw::image("sheet").region(Rect::new(16.0, 0.0, 8.0, 4.0)).flip(flip);
        let mark = paint_one(item, &Viewport::default()).remove(0);
        (mark.bounds.size(), mark.pixels)
    };
    let [a, b, c, d] = Rect::new(16.0, 0.0, 8.0, 4.0).corners();
    assert_eq!(shown(Flip::NONE), (vec2(8.0, 4.0), [a, b, c, d]));
    assert_eq!(shown(Flip::X), (vec2(8.0, 4.0), [b, a, d, c]));
    // A quarter turn clockwise.
    assert_eq!(shown(Flip { diagonal: true, ..Flip::X }), (vec2(4.0, 8.0), [d, a, b, c]));
}

#[test]
fn a_repeating_backdrop_covers_the_view_and_lags_behind_the_camera() {
    let mut viewport = Viewport::default();
    viewport.view.center.x = 1_000_020.0;
    let marks =
        paint_one(Draw::image("sheet").pivot(Vec2::ZERO).parallax(vec2(0.5, 1.0)).repeat(true, false), &viewport);
    assert_eq!((marks.len(), marks[0].bounds.min.x, marks[20].bounds.max.x), (21, -42.0, 1302.0));
}

#[test]
fn only_the_tiles_in_sight_are_listed_and_they_animate() {
    let mut tiles = Tiles::new();
    let second = CELL.translated(vec2(16.0, 0.0));
    let water = tiles.define(Tile::blank(CELL.size()).frame("sheet", CELL, 0.25).frame("sheet", second, 0.5));
    let mut layer = TileLayer::new("sea", CELL.size());
    (-10_000..10_000).for_each(|x| layer.put(ivec2(x, 0), PlacedTile::from(water).opacity(0.5)));
    layer.put(ivec2(0, 1_000_000), water);
    tiles.add_layer(layer).unwrap();
    let mut world = start(app().tiles("sea", tiles));
    spawn(&mut world, TileMap::new("sea"));
    for (clock, left) in [(0.1, 0.0), (0.7, 16.0), (0.8, 0.0)] {
        world.render(Frame::new(clock, 0.0));
        assert!((80..=82).contains(&world.local::<DrawList>().items().len()));
        assert!(paint(&mut world).iter().all(|mark| mark.pixels[0].x == left && mark.color.a == 128));
    }
}

#[test]
fn an_animation_plays_restarts_when_changed_and_stops_in_a_pause() {
    let mut world = start(&app());
    let hero = spawn(&mut world, Sprite::new("sheet").region(CELL).animation(Animation::new(3, 2, 4.0).columns(4)));
    let next = |world: &mut World| frame(world, 0.25)[0].pixels[0].to_array();
    assert_eq!([(); 3].map(|()| next(&mut world)), [[48.0, 0.0], [0.0, 16.0], [48.0, 0.0]]);
    world.edit(|cx| cx.set_paused(true));
    assert_eq!(next(&mut world), [48.0, 0.0]);
    world.edit(|cx| cx.set_paused(false));
    write(&mut world, hero, |sprite: &mut Sprite| sprite.animation = Some(Animation::new(0, 2, 4.0).once()));
    assert_eq!([(); 3].map(|()| next(&mut world)), [[0.0, 0.0], [16.0, 0.0], [16.0, 0.0]]);
}

#[test]
fn an_animation_plays_on_in_a_pause_if_its_actor_does() {
    let mut world = start(&app());
    let menu = spawn(&mut world, Sprite::new("sheet").region(CELL).animation(Animation::new(0, 3, 4.0)));
    world.edit(|cx| cx.set_runs_while_paused(menu, true).map(|()| cx.set_paused(true))).unwrap();
    assert_eq!([(); 3].map(|()| frame(&mut world, 0.25)[0].pixels[0].x), [0.0, 16.0, 32.0]);
}

#[test]
fn the_camera_is_the_local_players_with_the_highest_priority() {
    let mut world = start(&app());
    for (x, priority, player) in [(1.0, 0, None), (2.0, 5, Some(0)), (3.0, 9, Some(1)), (4.0, 1, None)] {
        let mut camera = Camera::default();
        (camera.priority, camera.player) = (priority, player.map(Player::new));
        spawn(&mut world, (at(x, 0.0), camera));
    }
    let centers = [Some(1), Some(0), None].map(|seat| {
        world.render(Frame::new(0.0, 0.0).player(seat.map(Player::new)));
        world.local::<Viewport>().view.center.x
    });
    assert_eq!(centers, [3.0, 2.0, 4.0]);
}

#[test]
fn a_render_hook_reads_the_pointer_in_world_and_screen_space() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Cursor;
    impl Controller for Cursor {
        fn render(&self, cx: &mut RenderCx) -> Result {
            let (pointer, viewport) = (cx.pointer(), cx.viewport());
            let on_button = pointer.is_over(&viewport, Space::Screen(Anchor::TopLeft), Rect::new(0.0, 0.0, 20.0, 20.0));
            *cx.local() = (pointer.position_in(&viewport, Space::World), on_button);
            Ok(())
        }
    }
    let mut world = start(app().controller::<Cursor>("Cursor"));
    let mut camera = Camera::new(vec2(100.0, 100.0)).fit(Fit::Letterbox);
    camera.zoom = 2.0;
    spawn(&mut world, (Cursor, at(1000.0, 0.0), camera));
    world.local::<Viewport>().window = vec2(800.0, 400.0);
    let mut point_at = |x, y| {
        world.local::<Pointer>().position = Some(vec2(x, y));
        world.render(Frame::new(0.0, 0.0));
        *world.local::<(Option<Vec2>, bool)>()
    };
    assert_eq!(point_at(240.0, 40.0), (Some(vec2(980.0, -20.0)), true));
    assert_eq!(point_at(400.0, 200.0), (Some(vec2(1000.0, 0.0)), false));
    assert_eq!(point_at(100.0, 40.0), (None, false));
}

#[test]
fn a_missing_image_is_reported_once_and_drawn_as_a_placeholder() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("héros.png"), "picture").unwrap();
    let mut images = Images::new();
    images.folder(folder.path()).embed("broken", &b"junk"[..]).file("moved", folder.path().join("x"));
    let (mut list, mut textures, mut recorder) = (DrawList::default(), Textures::new(images), Recorder::default());
    ["héros.png", "unknown", "broken", "moved"].into_iter().for_each(|name| list.push(Draw::image(name)));
    (0..3).for_each(|_| list.paint(&Viewport::default(), &mut textures, &mut recorder));

    let missing: Vec<_> = textures.missing().iter().map(|missing| &*missing.name).collect();
    assert_eq!((missing, recorder.loads), (vec!["unknown", "broken", "moved"], 2));
    assert_eq!(textures.missing()[1].to_string(), "the image \"broken\" cannot be drawn: not a picture");
    assert_eq!(recorder.marks[0].what, "héros.png");
    assert_eq!(recorder.marks.iter().filter(|mark| mark.color == Color::hex(0xff00ff)).count(), 3 * 3 * 2);
}

#[test]
fn a_host_can_pin_the_view_and_leave_out_the_screen() {
    let mut world = start(&app());
    spawn(&mut world, (at(50.0, 0.0), Camera::default(), Sprite::new("a")));
    world.local::<Viewport>().pinned = true;
    world.render(Frame::new(0.0, 0.0));
    assert_eq!(world.local::<Viewport>().view, CameraView::default());
    let list = world.local::<DrawList>();
    list.push(Draw::text("Score", 8.0).screen(Anchor::Top));
    list.clear_screen();
    assert_eq!((list.items().len(), list.texts().count()), (1, 0));
}

/// A camera that looks far past the corner of a room, and a hook that brings the view back inside.
#[test]
fn tiles_are_culled_for_the_view_that_the_frame_ends_with() {
    const ROOM: Rect = Rect::new(0.0, 0.0, 640.0, 320.0);
    fn keep_inside(cx: &mut FrameCx) -> Result {
        let viewport = cx.local::<Viewport>();
        let slack = ((ROOM.size() - viewport.visible(Space::World).size()) / 2.0).max(Vec2::ZERO);
        viewport.view.center = viewport.view.center.clamp(ROOM.center() - slack, ROOM.center() + slack);
        Ok(())
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct KeepInside(String);
    impl Controller for KeepInside {
        fn render(&self, cx: &mut RenderCx) -> Result {
            if self.0 == "render" { keep_inside(cx) } else { Ok(()) }
        }
        fn after_render(&self, cx: &mut RenderCx) -> Result {
            if self.0 == "after_render" { keep_inside(cx) } else { Ok(()) }
        }
    }
    for hook in ["render", "after_render", "host"] {
        let room = tiles(&[&*"#".repeat(40); 20]);
        let mut world = start(app().controller::<KeepInside>("KeepInside").tiles("big", room));
        spawn(&mut world, TileMap::new("big"));
        spawn(&mut world, (at(-50.0, -20.0), Camera::new(vec2(312.0, 175.5)), KeepInside(hook.into())));
        if hook == "host" {
            world.on_render(keep_inside);
        }
        assert_eq!(frame(&mut world, 0.0).len(), 20 * 11, "{hook}");
        assert!(hook == "host" || world.local::<DrawList>().items().len() == 20 * 11, "{hook}");
    }
}

#[test]
fn a_list_that_is_painted_for_another_view_has_that_views_tiles_in_their_place() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Backdrop;
    impl System for Backdrop {
        fn describe(this: &mut DescribeSystem<Self>) {
            this.order(-1).render(|_, cx| {
                cx.draw(Draw::text("Score", 8.0).screen(Anchor::Top));
                cx.draw(Draw::rect(Vec2::splat(1e5)));
                Ok(())
            });
        }
    }
    let mut world = start(app().system("Backdrop", Backdrop).tiles("rock", tiles(&["##"])));
    for x in [0.0, 5000.0] {
        spawn(&mut world, (at(x, 0.0), TileMap::new("rock"), Text::new("Sign", 8.0)));
    }
    frame(&mut world, 0.0);
    world.local::<DrawList>().clear_screen();
    world.local::<Viewport>().view.center.x = 5000.0;
    let marks = paint(&mut world);
    assert_eq!(
        marks.iter().map(|mark| &*mark.what).collect::<Vec<_>>(),
        ["fill", "sheet", "sheet", "Sign 8", "Sign 8"]
    );
}

const SWING: Animation = Animation::new(0, 3, 4.0).once();

#[test]
fn an_animation_restarts_after_a_tick_of_another_that_was_not_drawn() {
    for first in [SWING, Animation::new(0, 4, 4.0)] {
        for between in [Some(Animation::new(3, 1, 4.0)), None] {
            let mut world = start(&app());
            let hero = spawn(&mut world, Sprite::new("sheet").region(CELL).animation(first));
            let play = |world: &mut TestWorld| [(); 3].map(|()| frame(world.run(1), 0.25)[0].pixels[0].x);
            assert_eq!(play(&mut world), [0.0, 16.0, 32.0]);
            write(&mut world, hero, |sprite: &mut Sprite| sprite.animation = between);
            write(world.run(1), hero, |sprite: &mut Sprite| sprite.animation = Some(first));
            assert_eq!(play(&mut world), [0.0, 16.0, 32.0]);
        }
    }
}

#[test]
fn only_the_animation_that_a_tick_ends_with_counts() {
    /// Replaces the whole sprite twice in each tick. At the very end of tick 5 it sets another animation.
    #[derive(Clone, Serialize, Deserialize)]
    struct Fidget;
    #[derive(Clone, Serialize, Deserialize)]
    struct Flinch;
    fn show(animation: Animation, cx: &mut Cx) -> Result {
        *cx.get_mut()? = Sprite::new("sheet").region(CELL).animation(animation);
        Ok(())
    }
    impl Controller for Fidget {
        fn describe(this: &mut Describe<Self>) {
            this.on(|_, _: &Flinch, cx| show(Animation::default(), cx));
        }
        fn before_simulate(&mut self, cx: &mut Cx) -> Result {
            show(Animation::default(), cx)
        }
        fn after_simulate(&mut self, cx: &mut Cx) -> Result {
            if cx.tick() == 5 {
                cx.send(cx.me(), Flinch);
            }
            show(SWING, cx)
        }
    }
    let mut world = start(app().controller::<Fidget>("Fidget").event::<Flinch>("Flinch"));
    spawn(&mut world, (Sprite::default(), Fidget));
    let shown = [1, 1, 1, 1, 2, 1].map(|ticks| frame(world.run(ticks), 0.25)[0].pixels[0].x);
    assert_eq!(shown, [0.0, 16.0, 32.0, 32.0, 0.0, 16.0]);
}

#[test]
fn neither_a_first_tick_nor_a_rollback_restarts_an_animation() {
    let mut world = start(&app());
    let hero = spawn(&mut world, Sprite::new("sheet").region(CELL).animation(SWING));
    assert_eq!(frame(&mut world, 0.25)[0].pixels[0].x, 0.0);
    let snapshot = world.run(1).snapshot();
    assert_eq!(frame(world.run(3), 0.25)[0].pixels[0].x, 16.0);
    world.restore(&snapshot);
    write(&mut world, hero, |sprite: &mut Sprite| sprite.animation.as_mut().unwrap().fps = 8.0);
    assert_eq!(frame(world.run(3), 0.25)[0].pixels[0].x, 32.0);
}

#[test]
fn what_is_left_out_as_out_of_sight_would_not_have_been_painted() {
    let (mut world, mut dice) = (World::new(&app().build().unwrap(), 0), Rng::new(4, 0));
    let mut point = move |reach: f32| vec2(dice.float(-reach..reach), dice.float(-reach..reach));
    let camera = spawn(&mut world, (at(0.0, 0.0), Camera::new(vec2(200.0, 100.0))));
    spawn(&mut world, TileMap::new("room"));
    let mut nodes = vec![camera];
    for nth in 0..300 {
        let place = Transform::at(point(700.0)).rotation(point(3.0).x).scale(point(2.0));
        let sprite = Sprite::new("sheet").size(point(90.0)).pivot(point(2.0)).offset(point(50.0));
        let node = match nth % 5 {
            0 => spawn(&mut world, (place, Figure::new(Shape::Box(point(200.0)), RED).offset(point(90.0)))),
            1 => spawn(&mut world, Spawn::new((place, sprite)).parent(nodes[nth / 2])),
            2 => spawn(&mut world, (place, sprite, Drift(point(30.0)), Text::new("name", 8.0))),
            3 if nth % 4 == 0 => spawn(&mut world, (place, sprite.parallax(point(1.0)))),
            _ => spawn(&mut world, (place, sprite)),
        };
        nodes.push(node);
    }
    let (mut painted, mut left_out, start) = (0, 0, world.snapshot());
    for round in 0..60 {
        let to = point(500.0);
        put(&mut world, nodes[round * 7 % 5], to.x, to.y);
        write(&mut world, nodes[round / 5 * 5 + 5], |sprite: &mut Sprite| sprite.size = Some(point(900.0)));
        world.step(&Inputs::new());
        if round % 17 == 16 {
            world.restore(&start);
        }
        world.render(Frame::new(0.0, 0.0));
        let (mut all, viewport) = (world.clone(), *world.local());
        let wide = all.local::<Viewport>();
        (wide.pinned, wide.window) = (true, Vec2::splat(1e6));
        all.render(Frame::new(0.0, 0.0));
        let marks = paint(&mut world);
        let expected = paint_list(all.local(), &viewport);
        assert_eq!(marks.len(), expected.len(), "round {round}");
        for (mark, expected) in marks.iter().zip(expected) {
            // Only one of the worlds interpolates, which rounds.
            assert!(
                mark.what == expected.what && mark.bounds.min.distance(expected.bounds.min) < 0.1,
                "{mark:?} {expected:?}"
            );
        }
        painted += marks.len();
        left_out += all.local::<DrawList>().items().len() - world.local::<DrawList>().items().len();
    }
    assert!(painted > 4_000 && left_out > 4_000, "{painted} and {left_out}");
}

#[test]
fn a_sprite_without_a_size_is_as_large_as_its_image_says() {
    let header = [&b"GIF89a"[..], &[232, 3, 10, 0], &[0; 8]].concat();
    let mut app = app();
    app.service_mut::<Images>().embed("wide", header);
    let mut world = start(&app);
    for (image, x) in [("wide", 1_100.0), ("wide", 3_000.0), ("unknown", 3_000.0)] {
        spawn(&mut world, (at(x, 0.0), Sprite::new(image)));
    }
    world.render(Frame::new(0.0, 0.0));
    let expected = [Draw::image("wide").at(vec2(1_100.0, 0.0)), Draw::image("unknown").at(vec2(3_000.0, 0.0))];
    assert_eq!(world.local::<DrawList>().items(), expected);
}

#[test]
fn an_animation_plays_on_out_of_sight() {
    let mut world = start(&app());
    let sprite = Sprite::new("sheet").region(CELL).animation(Animation::new(0, 4, 6.0).once());
    let [_, far] = [0.0, 5_000.0].map(|x| spawn(&mut world, (at(x, 0.0), sprite.clone())));
    for _ in 0..25 {
        frame(world.run(1), 1.0 / 60.0);
    }
    put(&mut world, far, 0.0, 0.0);
    let marks = frame(world.run(1), 1.0 / 60.0);
    assert_eq!([marks[0].pixels[0], marks[1].pixels[0]], [vec2(32.0, 0.0); 2]);
}

#[test]
fn a_host_that_paints_another_view_gets_its_sprites_from_the_next_frame_on() {
    let mut world = start(&app());
    spawn(&mut world, (at(5_000.0, 0.0), Sprite::new("sheet").region(CELL)));
    let mut elsewhere = Viewport::default();
    elsewhere.view.center.x = 5_000.0;
    let painted = [(); 3].map(|()| {
        world.render(Frame::new(0.0, 0.0));
        paint_list(world.local(), &elsewhere).len()
    });
    assert_eq!(painted, [0, 1, 1]);
}
