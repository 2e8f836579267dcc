//! Paths beside the pathfinding crate's A*, and a crowd after one hero beside the same crowd walking straight at it.

use facade::{Inputs, Tile, TileLayer, Tiles, navigation::*, prelude::*};
use peers::{mix, nanos};
use serde::{Deserialize, Serialize};

const CELL: f32 = 16.0;
const ROUNDS: usize = 11;
const SPEED: f32 = 50.0;

/// Rooms of 16 by 16 cells. Most of their walls have a door that is four cells wide, and a few pillars stand about.
fn is_wall(cell: IVec2, side: i32) -> bool {
    let (room, inside) = (cell / 16, cell % 16);
    let has_door = |wall: u32| mix((room.x * 997 + room.y) as u32 * 2 + wall) % 5 != 0;
    cell.min_element() <= 0
        || cell.max_element() >= side - 1
        || inside.x == 0 && !((6..10).contains(&inside.y) && has_door(0))
        || inside.y == 0 && !((6..10).contains(&inside.x) && has_door(1))
        || inside.min_element() > 2 && inside.max_element() < 14 && mix((cell.x * 4099 + cell.y) as u32) % 40 == 0
}

fn free_cell(seed: u32, side: i32) -> IVec2 {
    let cells = (0..).map(|nth| IVec2::from([0, 1].map(|axis| (mix(seed * 64 + nth * 2 + axis) % side as u32) as i32)));
    cells.into_iter().find(|&cell| !is_wall(cell, side)).unwrap()
}

fn middle(cell: IVec2) -> Vec2 {
    (cell.as_vec2() + 0.5) * CELL
}

/// Heads for the hero, whatever is in the way.
#[derive(Clone, Serialize, Deserialize)]
struct Straight(Actor);

impl Controller for Straight {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let way = cx.world_position(self.0)? - cx.world_position(cx.me())?;
        cx.get_mut::<Body>()?.velocity = way.normalize_or_zero() * SPEED;
        Ok(())
    }
}

/// Runs from one random spot to the next.
#[derive(Clone, Serialize, Deserialize)]
struct Hero(u32);

impl Controller for Hero {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let agent = cx.get_mut::<Agent>()?;
        if !matches!(agent.status(), AgentStatus::Walking | AgentStatus::Planning) {
            self.0 += 1;
            agent.goal = Goal::Point(middle(free_cell(self.0, 128)));
        }
        Ok(())
    }
}

/// Without `has_rooms`, only the outer wall stands.
fn world(side: i32, has_rooms: bool) -> World {
    let (square, mut tiles) = (Rect::new(0.0, 0.0, CELL, CELL), Tiles::new());
    let (wall, mut layer) =
        (tiles.define(Tile::blank(square.size()).solid(square)), TileLayer::new("walls", square.size()));
    for cell in (0..side * side).map(|at| ivec2(at % side, at / side)).filter(|&cell| is_wall(cell, side)) {
        if has_rooms || cell.min_element() == 0 || cell.max_element() == side - 1 {
            layer.put(cell, wall);
        }
    }
    tiles.add_layer(layer).unwrap();
    let mut app = App::builder();
    app.plugin(NavigationPlugin::new(CELL)).controller::<Straight>("Straight").controller::<Hero>("Hero");
    let mut world = World::new(&app.tiles("rooms", tiles).build().unwrap(), 0);
    world.edit(|cx| cx.spawn((Transform::default(), TileMap::new("rooms")))).unwrap();
    world
}

/// Microseconds for a path on 512 by 512 cells, ours and then theirs. Ours includes filling in the grid, and straightening.
fn paths() -> [f64; 2] {
    const SIDE: i32 = 512;
    let ends: Vec<_> = (0..100).map(|nth| [0, 1].map(|end| free_cell(2 * nth + end, SIDE))).collect();
    let (mut world, mut lengths) = (world(SIDE, true), [Vec::new(), Vec::new()]);
    let ours = nanos(|| {
        for &[from, to] in &ends {
            let path = world.edit(|cx| cx.find_path(middle(from), middle(to), CELL / 2.0));
            lengths[0].push(path.ok().map(|path| path.steps.len()));
        }
    });
    let walls: Vec<_> = (0..SIDE * SIDE).map(|at| is_wall(ivec2(at % SIDE, at / SIDE), SIDE)).collect();
    let is_free = |x: i32, y: i32| !walls[(y * SIDE + x) as usize];
    let neighbors = |&(x, y): &(i32, i32)| {
        let steps = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)].into_iter();
        let open = steps.filter(move |(dx, dy)| is_free(x + dx, y + dy) && is_free(x + dx, y) && is_free(x, y + dy));
        open.map(move |(dx, dy)| ((x + dx, y + dy), if dx * dy == 0 { 985 } else { 1393 }))
    };
    let theirs = nanos(|| {
        for &[from, to] in &ends {
            let apart = |&cell: &(i32, i32)| (IVec2::from(cell) - to).abs();
            let estimate = |cell: &_| apart(cell).max_element() * 985 + apart(cell).min_element() * 408;
            let path = pathfinding::prelude::astar(&from.into(), neighbors, estimate, |&cell| cell == to.into());
            lengths[1].push(path.map(|(steps, _)| steps.len()));
        }
    });
    assert_eq!(lengths[0], lengths[1]);
    [ours, theirs].map(|nanos| nanos / 1e3 / ends.len() as f64)
}

/// The mean and the longest tick of ten seconds, in microseconds. The crowd meets only walls, so no contacts are counted.
fn crowd(navigates: bool, has_rooms: bool) -> [f64; 2] {
    let (mut world, inputs) = (world(128, has_rooms), Inputs::new());
    let body = |seed| {
        let collider = Collider::new(Shape::Circle(5.0)).layer(Layer::new(1)).mask(Layer::new(0));
        (Transform::at(middle(free_cell(seed, 128))), collider, Body::default().max_slope(0.0))
    };
    world.edit(|cx| {
        let hero = cx.spawn((body(5000), Agent::new(2.0 * SPEED), Hero(9000))).unwrap();
        for seed in 0..1000 {
            let spawned = match navigates {
                true => cx.spawn((body(seed), Agent::new(SPEED).goal(Goal::Actor(hero)))),
                false => cx.spawn((body(seed), Straight(hero))),
            };
            spawned.unwrap();
        }
    });
    let ticks: Vec<_> = (0..610).map(|_| nanos(|| world.step(&inputs)) / 1e3).skip(10).collect();
    assert_eq!(world.fault_count(), 0);
    [ticks.iter().sum::<f64>() / ticks.len() as f64, ticks.into_iter().fold(0.0, f64::max)]
}

fn main() {
    let mut fastest = [[f64::INFINITY; 2]; 5];
    for _ in 0..std::env::args().nth(1).map_or(ROUNDS, |rounds| rounds.parse().unwrap()) {
        let round = [paths(), crowd(true, true), crowd(false, true), crowd(true, false), crowd(false, false)];
        fastest = std::array::from_fn(|at| [0, 1].map(|side| fastest[at][side].min(round[at][side])));
    }
    let [[ours, theirs], in_rooms, straight_in_rooms, in_the_open, straight_in_the_open] = fastest;
    println!("a path: {ours:.0} µs, and {theirs:.0} µs with the pathfinding crate: {:.2}x", ours / theirs);
    for (place, [agents, worst], [straight, _]) in
        [("in rooms", in_rooms, straight_in_rooms), ("in the open", in_the_open, straight_in_the_open)]
    {
        let ratio = agents / straight;
        println!(
            "a crowd {place}: {agents:.0} µs, {worst:.0} at worst, and {straight:.0} µs walking straight: {ratio:.2}x"
        );
    }
}
