//! Finds each edge a way along the grid, by A*, and a place for its label. What is drawn makes its points dearer for the
//! edges that come later, so those cross it only where they must.

use std::{cmp::Reverse, collections::BinaryHeap};

use callboard_2d::{IVec2, ivec2};

use super::placement::Area;

/// The room around the chart, for edges that go round it.
const MARGIN: i32 = 4;
const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// The searches of one chart visit no more points than this. Edges that are left over are straight lines.
const MAX_VISITS: usize = 1_000_000;

/// What a route pays for a step, for a turn, and for each point by what is there.
const STEP: u32 = 2;
const TURN: u32 = 6;
const BESIDE_BOX: u32 = 2;
const BORDER: u32 = 12;
const EDGE: u32 = 16;
const TEXT: u32 = 60;
/// No route enters a point that costs this much.
const SOLID: u32 = 1000;

pub(super) struct Router {
    bounds: Area,
    tolls: Vec<u32>,
    /// For each point and the direction in which it is entered: the cost of the best way there, and the entry before.
    best: Vec<(u32, Option<usize>)>,
    visits_left: usize,
}

fn points(area: Area) -> impl Iterator<Item = IVec2> {
    (area.min.y..=area.max.y).flat_map(move |y| (area.min.x..=area.max.x).map(move |x| ivec2(x, y)))
}

/// The points of a box's border but for its corners, each with the direction that leads out and its way from the middle.
fn ports(area: Area) -> Vec<(IVec2, usize, u32)> {
    let (Area { min, max }, middle) = (area, (area.min + area.max) / 2);
    let sides = (min.y + 1..max.y)
        .flat_map(|y| [(ivec2(max.x, y), 0), (ivec2(min.x, y), 2)].map(|(at, out)| (at, out, y.abs_diff(middle.y))));
    let ends = (min.x + 1..max.x)
        .flat_map(|x| [(ivec2(x, max.y), 1), (ivec2(x, min.y), 3)].map(|(at, out)| (at, out, x.abs_diff(middle.x))));
    sides.chain(ends).collect()
}

impl Router {
    /// `heads` has the part of each box that holds its text, which for a state with no children is all of it.
    pub fn new(boxes: &[Area], heads: &[Area]) -> Self {
        let max = boxes.iter().fold(IVec2::ZERO, |max, area| max.max(area.max));
        let bounds = Area { min: IVec2::splat(-MARGIN), max: max + MARGIN };
        let count = (bounds.max - bounds.min + 1).element_product() as usize;
        let best = vec![(u32::MAX, None); count * DIRECTIONS.len()];
        let mut router = Self { bounds, tolls: vec![0; count], best, visits_left: MAX_VISITS };
        for (&area, &head) in boxes.iter().zip(heads) {
            for (port, out, _) in ports(area) {
                router.raise([port], BORDER);
                router.raise([port + DIRECTIONS[out], port - DIRECTIONS[out]], BESIDE_BOX);
            }
            router.raise([area.min, area.max, ivec2(area.min.x, area.max.y), ivec2(area.max.x, area.min.y)], TEXT);
            router.raise(points(head), SOLID);
        }
        router
    }

    fn index(&self, point: IVec2) -> Option<usize> {
        let (from_corner, width) = (point - self.bounds.min, self.bounds.max.x - self.bounds.min.x + 1);
        self.bounds.contains(point).then(|| (from_corner.y * width + from_corner.x) as usize)
    }

    fn point(&self, entry: usize) -> IVec2 {
        let (index, width) = ((entry / DIRECTIONS.len()) as i32, self.bounds.max.x - self.bounds.min.x + 1);
        self.bounds.min + ivec2(index % width, index / width)
    }

    fn toll(&self, point: IVec2) -> u32 {
        self.index(point).map_or(0, |index| self.tolls[index])
    }

    fn raise(&mut self, points: impl IntoIterator<Item = IVec2>, toll: u32) {
        for point in points {
            if let Some(index) = self.index(point) {
                self.tolls[index] += toll;
            }
        }
    }

    /// Draws an edge, and gives each point of it and the middle of its label, which reaches this far to each side.
    pub fn add(&mut self, from: Area, to: Area, label_reach: Option<i32>) -> (Vec<IVec2>, IVec2) {
        let middles = [from, to].map(|area| (area.min + area.max) / 2);
        let Some(route) = self.search(from, to) else { return (middles.into(), (middles[0] + middles[1]) / 2) };
        let label = self.label_place(&route, label_reach.unwrap_or(0));
        self.raise(route.iter().copied(), EDGE);
        // Two edges that shared an end would be taken for one.
        self.raise([route[0], route[route.len() - 1]], TEXT);
        if let Some(reach) = label_reach {
            self.raise(points(Area { min: label - ivec2(reach, 0), max: label + ivec2(reach, 0) }), TEXT);
        }
        (route, label)
    }

    fn search(&mut self, from: Area, to: Area) -> Option<Vec<IVec2>> {
        // An edge between a parent and its child meets the parent's border from within.
        let [leaves_inwards, arrives_outwards] = [from.contains(to.min), to.contains(from.min)];
        let (reversed, middle) = (|direction: usize| (direction + 2) % 4, (to.min + to.max) / 2);
        let estimate = |at: IVec2| STEP * to.gap_to(Area { min: at, max: at }).max(IVec2::ZERO).element_sum() as u32;
        // If this step ends the edge, how far that is from the middle of the target's side.
        let arrival = |at: IVec2, direction: usize| {
            let (step, inside) = (DIRECTIONS[direction], Area { min: to.min + 1, max: to.max - 1 });
            let is_port = to.contains(at)
                && !inside.contains(at)
                && inside.contains(if arrives_outwards { at - step } else { at + step });
            is_port.then(|| (at - middle).perp_dot(step).unsigned_abs())
        };
        let (mut open, mut touched) = (BinaryHeap::new(), Vec::new());
        for (port, out, off_middle) in ports(from) {
            let entry = self.index(port)? * DIRECTIONS.len() + if leaves_inwards { reversed(out) } else { out };
            self.best[entry] = (self.toll(port) % SOLID + off_middle, None);
            open.push((Reverse(self.best[entry].0 + estimate(port)), self.best[entry].0, entry));
            touched.push(entry);
        }
        let mut route = None;
        while let Some((_, cost, entry)) = open.pop().filter(|_| self.visits_left > 0) {
            let (at, heading, (best, before)) = (self.point(entry), entry % DIRECTIONS.len(), self.best[entry]);
            if cost > best {
                continue;
            } else if before.is_some() && arrival(at, heading).is_some() {
                let entries = std::iter::successors(Some(entry), |&entry| self.best[entry].1);
                route = Some(entries.map(|entry| self.point(entry)).collect::<Vec<_>>());
                break;
            }
            self.visits_left -= 1;
            for direction in (0..4).filter(|&it| it == heading || before.is_some() && it != reversed(heading)) {
                let next = at + DIRECTIONS[direction];
                let Some(index) = self.index(next) else { continue };
                let toll = arrival(next, direction).map_or(self.tolls[index], |off| self.tolls[index] % SOLID + off);
                let cost = cost + STEP + toll + if direction == heading { 0 } else { TURN };
                let next_entry = index * DIRECTIONS.len() + direction;
                if toll < SOLID && cost < self.best[next_entry].0 {
                    self.best[next_entry] = (cost, Some(entry));
                    open.push((Reverse(cost + estimate(next)), cost, next_entry));
                    touched.push(next_entry);
                }
            }
        }
        for entry in touched {
            self.best[entry] = (u32::MAX, None);
        }
        route.map(|route| route.into_iter().rev().collect())
    }

    /// The place on or beside a route, near its middle, where a label covers least.
    fn label_place(&self, route: &[IVec2], reach: i32) -> IVec2 {
        let (middle, ends) =
            (route.len() / 2, [route[0], route[route.len().saturating_sub(2)], route[route.len() - 1]]);
        let offsets = [IVec2::ZERO, IVec2::NEG_Y, IVec2::Y, ivec2(reach + 1, 0), ivec2(-reach - 1, 0)];
        let places = route.iter().enumerate().flat_map(|(nth, &at)| offsets.map(|offset| (nth, at, offset)));
        let cost = |&(nth, at, offset): &(usize, IVec2, IVec2)| {
            let covered = points(Area { min: at + offset - ivec2(reach, 0), max: at + offset + ivec2(reach, 0) });
            let tolls = covered.map(|point| self.toll(point) + if ends.contains(&point) { TEXT } else { 0 });
            tolls.sum::<u32>() + nth.abs_diff(middle) as u32 + if offset == IVec2::ZERO { 0 } else { TURN }
        };
        places.min_by_key(cost).map_or(route[middle], |(_, at, offset)| at + offset)
    }
}
