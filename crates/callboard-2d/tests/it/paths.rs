//! Paths and flow fields.

use std::{cmp::Reverse, collections::BinaryHeap};

pub use callboard_2d::navigation::*;

use crate::support::*;

/// A level of cells 16 wide: `#` is a wall, `~` costs 5, and all else is floor.
pub fn level_of(rows: &[impl AsRef<str>], plugin: NavigationPlugin) -> AppBuilder {
    let (mut tiles, mut layer) = (Tiles::new(), TileLayer::new("ground", CELL.size()));
    let blank = || Tile::blank(CELL.size());
    let [wall, mud, floor] = [blank().solid(CELL), blank().value(7), blank()].map(|tile| tiles.define(tile));
    for (y, row) in (0..).zip(rows) {
        for (x, symbol) in (0..).zip(row.as_ref().chars()) {
            layer.put(
                ivec2(x, y),
                match symbol {
                    '#' => wall,
                    '~' => mud,
                    _ => floor,
                },
            );
        }
    }
    tiles.add_layer(layer).unwrap();
    let mut app = app();
    app.plugin(plugin.tile_cost("ground", 7, 5)).tiles("map", tiles);
    app.level("map", Level::new().place(Prefab::new().with((at(0.0, 0.0), TileMap::new("map"))))).first_level("map");
    app
}

fn world_of(rows: &[impl AsRef<str>]) -> TestWorld {
    start(&level_of(rows, NavigationPlugin::new(16.0)))
}

/// The middle of a cell.
pub fn cell(x: i32, y: i32) -> Vec2 {
    (ivec2(x, y).as_vec2() + 0.5) * 16.0
}

fn path(world: &mut World, from: Vec2, to: Vec2, walker: impl Into<Walker>) -> Result<Path, PathError> {
    world.edit(|cx| cx.find_path(from, to, walker))
}

/// In cells.
fn grid_length(path: &Path) -> f64 {
    path.steps
        .windows(2)
        .map(|step| (step[1] - step[0]).to_array().map(f64::from))
        .map(|[x, y]| libm::hypot(x, y) / 16.0)
        .sum()
}

#[test]
fn a_path_is_straight_where_it_can_be_and_bends_round_a_wall() {
    let mut world = world_of(&["........", "...#....", "...#....", "...#....", "........"]);
    let (from, to) = (vec2(70.0, 9.0), vec2(121.0, 50.0));
    assert_eq!(path(&mut world, from, to, 4.0).unwrap().points, [from, to]);
    assert_eq!(path(&mut world, from, from, 4.0).unwrap().length(), 0.0);
    let round = path(&mut world, cell(0, 1), cell(6, 1), 8.0).unwrap();
    assert_eq!(round.points, [cell(0, 1), cell(2, 0), cell(4, 0), cell(6, 1)]);
}

#[test]
fn a_walker_takes_the_nearest_gap_that_is_wide_enough() {
    let rows = ["....#....", ".........", "....#....", "....#....", ".........", ".........", "....#...."];
    let mut world = world_of(&rows);
    let mut lowest = |radius: f32| {
        let path = path(&mut world, cell(1, 1), cell(7, 1), radius)?;
        Ok(path.points.iter().fold(0.0, |lowest, point| math::max(point.y, lowest)))
    };
    assert_eq!([8.0, 8.5, 16.0, 16.5].map(&mut lowest), [Ok(24.0), Ok(80.0), Ok(80.0), Err(PathError::NoWay)]);
}

#[test]
fn dear_ground_is_crossed_only_if_that_is_cheaper() {
    let mut world = world_of(&["..~..", "..~..", "....."]);
    assert!(path(&mut world, cell(0, 0), cell(4, 0), 8.0).unwrap().points.contains(&cell(2, 2)));
    let swamp = spawn(&mut world, (at(32.0, 32.0), Terrain::new(CELL, 9)));
    assert_eq!(path(&mut world, cell(0, 0), cell(4, 0), 8.0).unwrap().length(), 64.0);
    world.edit(|cx| cx.destroy(swamp));
    assert!(path(&mut world, cell(0, 0), cell(4, 0), 8.0).unwrap().length() > 80.0);
}

#[test]
fn a_path_sees_each_write_and_only_the_solids_that_would_stop_its_walker() {
    let mut world = world_of(&["......"]);
    let (glass, ghosts) = (Layer::new(3), Walker::new(4.0).colliding(Layer::new(0), Mask::except(&[Layer::new(3)])));
    let ends = |world: &mut World, walker: Walker| path(world, cell(0, 0), cell(5, 0), walker).map(drop);
    spawn(&mut world, (at(30.0, 8.0), square(16.0)));
    spawn(&mut world, (at(30.0, 8.0), square(16.0).solid(), Body::default()));
    assert_eq!(ends(&mut world, 4.0.into()), Ok(()));
    let pane = spawn(&mut world, (at(48.0, 8.0), slab(0.0, 16.0).solid().layer(glass)));
    assert_eq!([4.0.into(), ghosts].map(|it| ends(&mut world, it)), [Err(PathError::NoWay), Ok(())]);
    // A goal just behind the pane is not taken for one before it.
    assert_eq!(path(&mut world, cell(0, 0), vec2(49.0, 8.0), 4.0), Err(PathError::NoWay));
    put(&mut world, pane, 48.0, -8.0);
    assert_eq!(ends(&mut world, 4.0.into()), Ok(()));
}

#[test]
fn each_reason_for_no_path_has_its_own_answer() {
    use PathError::*;
    let mut world = world_of(&["..#######", "..#######", "..#######"]);
    let (here, inside) = (cell(0, 0), cell(7, 1));
    let mut why = |from, to, radius: f32| path(&mut world, from, to, radius).unwrap_err();
    assert_eq!([why(here, cell(-1, 0), 4.0), why(here, Vec2::NAN, 4.0), why(here, Vec2::MAX, 4.0)], [GoalOffMap; 3]);
    assert_eq!([why(Vec2::INFINITY, here, 4.0), why(inside, here, 4.0)], [StartOffMap, StartBlocked]);
    assert_eq!(
        [why(here, inside, 4.0), why(here, here, f32::NAN), why(here, here, 1e9)],
        [GoalBlocked, BadRadius, BadRadius]
    );
    spawn(&mut world, CameraRoom::new(Rect::new(0.0, 0.0, 1e9, 1e9)));
    assert_eq!(path(&mut world, here, here, 4.0), Err(MapTooLarge));
    assert_eq!(path(&mut start(app().plugin(NavigationPlugin::new(16.0))), here, here, 4.0), Err(NoMap));
    assert_eq!(path(&mut start(&app()), here, here, 4.0), Err(NoPlugin));
    let misspelt = app().plugin(NavigationPlugin::new(16.0).tile_cost("grund", 1, 2)).build();
    assert!(misspelt.unwrap_err().to_string().contains("`grund`"));
}

#[test]
fn a_level_of_colliders_alone_is_a_map() {
    let mut world = start(app().plugin(NavigationPlugin::new(8.0)));
    for (x, y, width, height) in [(0.0, -100.0, 200.0, 4.0), (0.0, 100.0, 200.0, 4.0), (0.0, 0.0, 6.0, 120.0)] {
        spawn(&mut world, (at(x, y).rotation(if y == 0.0 { 0.3 } else { 0.0 }), slab(width, height).solid()));
    }
    assert!((150.0..200.0).contains(&path(&mut world, vec2(-50.0, 0.0), vec2(50.0, 0.0), 6.0).unwrap().length()));
}

/// The cheapest cost by Dijkstra's search, for a walker that is `span` cells wide, between the top left cells of two squares.
fn plain_cost(rows: &[String], span: i32, from: IVec2, to: IVec2) -> Option<f64> {
    let cell = |x: i32, y: i32| rows.get(y as usize)?.as_bytes().get(x as usize).filter(|&&it| it != b'#').copied();
    let cost = |node: IVec2| {
        let mut square = (0..span * span).map(|at| cell(node.x + at % span, node.y + at / span));
        square.try_fold(1.0_f64, |dearest, it| Some(if it? == b'~' { 5.0 } else { dearest }))
    };
    cost(from).and(cost(to))?;
    let (mut open, mut done) =
        (BinaryHeap::from([Reverse((0_u64, from.x, from.y))]), std::collections::BTreeSet::new());
    while let Some(Reverse((so_far, x, y))) = open.pop() {
        let node = ivec2(x, y);
        if node == to {
            return Some(so_far as f64 / 1e9);
        }
        for step in (0..9).map(|at| ivec2(at % 3 - 1, at / 3 - 1)).filter(|_| !done.contains(&(x, y))) {
            if let Some(there) =
                cost(node + step).filter(|_| cost(node + step.with_x(0)).and(cost(node + step.with_y(0))).is_some())
            {
                let added = (cost(node)? + there) / 2.0 * f64::from(step.length_squared()).sqrt();
                open.push(Reverse((so_far + (added * 1e9) as u64, x + step.x, y + step.y)));
            }
        }
        done.insert((x, y));
    }
    Some(f64::INFINITY)
}

#[test]
fn on_random_maps_a_path_is_as_cheap_as_a_plain_search_finds_and_touches_no_wall() {
    let (mut found, mut refused) = (0, 0);
    for seed in 0..12 {
        let mut rng = Rng::new(seed, 0);
        let mut symbol = || {
            if rng.chance(0.04 + seed as f32 * 0.02) {
                '#'
            } else if rng.chance(0.1) {
                '~'
            } else {
                '.'
            }
        };
        let rows: Vec<String> = (0..22).map(|_| (0..37).map(|_| symbol()).collect()).collect();
        let mut world = world_of(&rows);
        for _ in 0..25 {
            let (span, radius) = *rng.pick(&[(1, 0.5), (1, 5.0), (1, 8.0), (2, 11.0), (2, 16.0), (3, 20.0)]).unwrap();
            let [from, to] = [(); 2].map(|()| ivec2(rng.int(0..37), rng.int(0..22)));
            let Some(expected) = plain_cost(&rows, span, from, to) else { continue };
            let [from, to] = [from, to].map(|it| (it.as_vec2() + span as f32 / 2.0) * 16.0);
            let answer = path(&mut world, from, to, radius);
            assert_eq!(world.edit(|cx| cx.flow_direction(from, to, radius)).is_ok(), answer.is_ok());
            let Ok(path) = answer else {
                assert_eq!((answer, expected), (Err(PathError::NoWay), f64::INFINITY));
                refused += 1;
                continue;
            };
            let node = |point: Vec2| (point / 16.0 - span as f32 / 2.0).as_ivec2();
            let step_cost = |it: &[Vec2]| plain_cost(&rows, span, node(it[0]), node(it[1])).unwrap();
            assert!((path.steps.windows(2).map(step_cost).sum::<f64>() - expected).abs() < 1e-3, "seed {seed}");
            assert!(f64::from(path.length()) <= grid_length(&path) * 16.0 + 0.01);
            for leg in path.points.windows(2) {
                let shape = Shape::Box(Vec2::splat(2.0 * radius - 0.2));
                assert_eq!(
                    world.edit(|cx| cx.cast_shape(shape, leg[0], leg[1] - leg[0], Filter::ALL)),
                    None,
                    "seed {seed}"
                );
            }
            found += 1;
        }
    }
    assert!(found > 80 && refused > 3, "{found}, {refused}");
}

#[test]
fn a_flow_field_leads_to_its_goal_from_anywhere() {
    let mut world = world_of(&[".....#...", ".###.#.#.", "...#...#.", "##.#####.", "........."]);
    for mut here in [cell(0, 0), cell(0, 4), cell(4, 2), cell(2, 2)] {
        for _ in 0..200 {
            here += world.edit(|cx| cx.flow_direction(here, cell(6, 0), 6.0)).unwrap() * 2.0;
            assert_eq!(world.edit(|cx| cx.overlaps(Shape::Circle(4.0), here, Filter::ALL).len()), 0);
        }
        assert!(here.distance(cell(6, 0)) <= 2.0, "{here}");
    }
}

/// `CALLBOARD_EVERY_PATH=1` runs all scenarios, which wants `--release`.
#[test]
#[ignore = "needs the corpus in CALLBOARD_DATA"]
fn corpus_paths() {
    let folder =
        std::path::Path::new(&std::env::var_os("CALLBOARD_DATA").expect("CALLBOARD_DATA is not set")).join("paths");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut checked = 0;
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "map")) {
        let map = std::fs::read_to_string(&file).unwrap();
        let symbol = |it| if matches!(it, '.' | 'G' | 'S') { '.' } else { '#' };
        let rows = map.lines().skip_while(|line| line.trim() != "map").skip(1);
        let mut world = world_of(&rows.map(|row| row.chars().map(symbol).collect()).collect::<Vec<String>>());
        let scenarios = std::fs::read_to_string(file.with_extension("map.scen")).unwrap();
        let every =
            if std::env::var_os("CALLBOARD_EVERY_PATH").is_some() { 1 } else { scenarios.lines().count().div_ceil(25) };
        for line in scenarios.lines().skip(1).filter(|line| !line.trim().is_empty()).step_by(every) {
            let last: Vec<f64> = line.split_whitespace().rev().take(5).map(|it| it.parse().unwrap()).collect();
            let [length, to_y, to_x, from_y, from_x] = last[..] else { panic!("{line}") };
            let found =
                path(&mut world, cell(from_x as i32, from_y as i32), cell(to_x as i32, to_y as i32), 8.0).unwrap();
            assert!(
                (grid_length(&found) - length).abs() <= 1e-5 * libm::fmax(length, 1.0),
                "{line}: {}",
                grid_length(&found)
            );
            checked += 1;
        }
    }
    println!("{checked} scenarios");
    assert!(checked > 0);
}
