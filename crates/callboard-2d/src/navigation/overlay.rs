//! The editor's diagram of where a walker can stand, and of the selected agents' ways.

use callboard_core::{Actor, Inspect, World};
use glam::{Vec2, ivec2};

use super::{
    Agent, Goal, NavigationPlugin, Walker,
    cells::{BLOCKED, CHUNK},
    ground::Ground,
};
use crate::{Collider, Color, Mark, Rect, Spatial};

const PLAIN: Color = Color::rgba(0x40, 0xc8, 0x78, 0x40);
const DEAR: Color = Color::rgba(0xe0, 0xa0, 0x28, 0x60);
const WAY: Color = Color::hex(0xfff078);
/// With more chunks than this in sight, a cell is about a pixel, and the ground is left out.
const MOST_CHUNKS: usize = 1500;

/// The ground is shown for the first selected agent's size, and else for the smallest.
pub(super) fn draw(world: &World, area: Rect, selected: &[Actor]) -> Vec<Mark> {
    let agents = || {
        selected
            .iter()
            .filter_map(|&node| Some((node, world.of::<Agent>(node).ok()?, world.collider_bounds(node).ok()?)))
    };
    let walker = agents().find_map(|(node, _, bounds)| {
        let class = world.of::<Collider>(node).ok()?.class();
        Some(Walker { radius: bounds.size().max_element() / 2.0, class, target: None })
    });
    let mut marks = ground(world, area, &walker.unwrap_or(Walker::new(0.0))).unwrap_or_default();
    for (_, agent, bounds) in agents() {
        let mut points: Vec<_> = [bounds.center()].into_iter().chain(agent.corners()).collect();
        if let Goal::Actor(target) = agent.goal {
            points.extend(rest_of_way(world, &points, target, walker).unwrap_or_default());
        }
        marks.extend(points[1..].iter().map(|&corner| Mark::Dot(corner, WAY)));
        marks.push(Mark::Line(points, WAY));
    }
    marks
}

/// An agent on a flow field knows only its next corner, so the rest is searched for.
fn rest_of_way(world: &World, so_far: &[Vec2], target: Actor, walker: Option<Walker>) -> Option<Vec<Vec2>> {
    let mut ground = Ground::of(world, world.service::<NavigationPlugin>().ok()?.clone());
    let to = world.collider_bounds(target).map(|bounds| bounds.center()).or(world.world_position(target)).ok()?;
    Some(ground.path(*so_far.last()?, to, &walker?).ok()?.points.split_off(1))
}

fn ground(world: &World, area: Rect, walker: &Walker) -> Option<Vec<Mark>> {
    let mut ground = Ground::of(world, world.service::<NavigationPlugin>().ok()?.clone());
    let mut grid = ground.grid(walker).ok()?;
    let (extent, mut marks) = (*grid.source.extent, Vec::new());
    let chunks: Vec<_> = extent.chunks_under(area, grid.footprint().span).take(MOST_CHUNKS + 1).collect();
    let (first, last) = (*chunks.first()?, *chunks.last().filter(|_| chunks.len() <= MOST_CHUNKS)? + CHUNK - 1);
    for y in first.y..=last.y {
        let row: Vec<_> = (first.x..=last.x).map(|x| (ivec2(x, y), grid.cost(ivec2(x, y)))).collect();
        for run in row.chunk_by(|a, b| a.1.min(2) == b.1.min(2)).filter(|run| run[0].1 != BLOCKED) {
            let centers = Rect { min: grid.position(run[0].0), max: grid.position(run[run.len() - 1].0) };
            let color = if run[0].1 == 1 { PLAIN } else { DEAR };
            marks.push(Mark::Fill(centers.grown(Vec2::splat(extent.cell_size / 2.0)), color));
        }
    }
    Some(marks)
}
