//! Straight lines across the grid, and straightening a way with them.

use glam::{IVec2, Vec2};

use super::{cells::BLOCKED, ground::Grid, search::Search};
use crate::math;

impl Grid<'_> {
    /// The highest cost that the walker meets on a line, unless it cannot walk it.
    ///
    /// Its own square lies within those of the nodes that are nearer than `reach` along both axes, so those must be free.
    pub fn line_cost(&mut self, from: Vec2, to: Vec2) -> Option<u8> {
        let (extent, span) = (*self.source.extent, self.footprint().span);
        // More than a half keeps it from slipping between two corners, and less than one lets it walk along a wall.
        let reach = (1.0 + self.radius / extent.cell_size - f32::from(span) / 2.0).clamp(0.51, 0.995);
        let [from, to] = [from, to].map(|position| extent.to_nodes(position, span));
        let (along, across) = if (to - from).x.abs() >= (to - from).y.abs() { (0, 1) } else { (1, 0) };
        let (from, to) = if from[along] <= to[along] { (from, to) } else { (to, from) };
        let length = to[along] - from[along];
        let slope = if length > 0.0 { (to[across] - from[across]) / length } else { 0.0 };
        let within = |least: f32, most: f32| (least - reach).ceil() as i32..=(most + reach).floor() as i32;
        let mut dearest = 1;
        for column in within(from[along], to[along]) {
            let [a, b] = [-reach, reach].map(|by| (column as f32 + by - from[along]).clamp(0.0, length) * slope);
            for row in within(from[across] + math::min(a, b), from[across] + math::max(a, b)) {
                match self.cost(if along == 0 { IVec2::new(column, row) } else { IVec2::new(row, column) }) {
                    BLOCKED => return None,
                    cost => dearest = cost.max(dearest),
                }
            }
        }
        Some(dearest)
    }

    /// The place in a search's `way` of a far node that the walker can go straight to from a position at its first, at
    /// no more cost than along the way. It is 0 if there is none.
    pub fn shortcut(&mut self, search: &Search, from: Vec2, way: &[IVec2]) -> usize {
        let (first, size) = (self.position(way[0]), self.source.extent.cell_size);
        let mut is_shortcut = |at: usize| {
            let (to, saved) = (self.position(way[at]), search.cost_from(way[0]) - search.cost_from(way[at]));
            let length = f64::from(first.distance(to) / size);
            self.line_cost(from, to).is_some_and(|cost| at == 1 || f64::from(cost) * length <= saved + 0.01)
        };
        // It doubles the distance until that fails, and then halves the difference, so a long way takes few lines.
        let (mut good, mut bad) = (0, way.len());
        while good + 1 < bad {
            let next = if bad == way.len() { (good * 2 + 4).min(bad - 1) } else { good.midpoint(bad) };
            *(if is_shortcut(next) { &mut good } else { &mut bad }) = next;
        }
        good
    }

    /// The corners of a straightened way from a position near its first node. It ends at `goal` if the walker fits
    /// there, and else at the last node.
    pub fn straightened(&mut self, search: &Search, from: Vec2, mut way: &[IVec2], goal: Vec2) -> Vec<Vec2> {
        let (mut corners, mut here) = (Vec::new(), from);
        loop {
            let is_at_node = here == self.position(way[0]);
            way = &way[self.shortcut(search, here, way).max(usize::from(is_at_node)).min(way.len() - 1)..];
            let before = std::mem::replace(&mut here, self.position(way[0]));
            if way.len() > 1 {
                corners.push(here);
                continue;
            }
            let end = if self.fits(goal) { goal } else { here };
            let direct = self.line_cost(before, end);
            if end != here && direct.is_none_or(|cost| Some(cost) > self.line_cost(before, here)) && here != before {
                corners.push(here);
            }
            corners.push(end);
            return corners;
        }
    }
}
