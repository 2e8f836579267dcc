//! Where a graph's boxes, edges and labels are, in points at full size.

use callboard_2d::{IVec2, ivec2};
use eframe::egui::{Pos2, Rect, pos2, vec2};

use super::{
    placement::{self, Area},
    routing::Router,
};
use crate::editor::ui::graph::Graph;

/// The distance between two lines of the grid.
const UNIT: f32 = 10.0;
/// The sizes of a state's name, and of all other text.
pub(super) const NAME_SIZE: f32 = 13.0;
pub(super) const SMALL_SIZE: f32 = 10.5;
/// The height of a line of small text.
pub(super) const LINE: f32 = 12.0;

pub(super) struct Layout {
    pub boxes: Vec<Rect>,
    /// The part of each box that has its own text. For a state with no children, that is all of it.
    pub heads: Vec<Rect>,
    pub routes: Vec<Route>,
    pub bounds: Rect,
}

#[derive(Clone)]
pub(super) struct Route {
    /// Its ends and corners, from the one state's border to the other's.
    pub points: Vec<Pos2>,
    pub label: Rect,
}

fn units(points: f32) -> i32 {
    (points / UNIT).ceil() as i32
}

fn position(point: IVec2) -> Pos2 {
    pos2(point.x as f32 * UNIT, point.y as f32 * UNIT)
}

impl Layout {
    /// `width` measures a text in a size.
    pub fn new(graph: &Graph, width: impl Fn(&str, f32) -> f32) -> Self {
        let mut ends = vec![0; graph.states.len()];
        for edge in graph.edges.iter().filter(|edge| !edge.is_undeclared) {
            ends[edge.from] += 1;
            ends[edge.to] += 1;
        }
        let head_size = |at: usize| {
            let lines = graph.states[at].lines();
            let text = lines
                .iter()
                .map(|line| width(line, SMALL_SIZE))
                .fold(width(&graph.states[at].name, NAME_SIZE), f32::max);
            let size = ivec2(units(text + 24.0), units(20.0 + LINE * lines.len() as f32));
            // An even size has a middle on the grid, and each edge needs a point of the border to itself.
            if graph.is_leaf(at) { (size.max(ivec2(ends[at].max(8), 4)) + 1) / 2 * 2 } else { size + IVec2::Y }
        };
        let sizes: Vec<_> = (0..graph.states.len()).map(head_size).collect();
        let labels: Vec<_> = graph.edges.iter().map(|edge| width(&edge.label, SMALL_SIZE)).collect();
        let areas = placement::place(graph, &sizes, &labels.iter().map(|&it| units(it)).collect::<Vec<_>>());
        let head = |(at, area): (usize, &Area)| Area {
            max: area.min + sizes[at] - if graph.is_leaf(at) { IVec2::ZERO } else { IVec2::Y },
            ..*area
        };
        let heads: Vec<_> = areas.iter().enumerate().map(head).collect();

        // Short edges go first, and get the straight ways.
        let mut order: Vec<_> = graph.edges.iter().enumerate().collect();
        order.sort_by_key(|(_, it)| {
            (it.is_undeclared, areas[it.from].gap_to(areas[it.to]).max(IVec2::ZERO).element_sum())
        });
        let mut router = Router::new(&areas, &heads);
        let mut routes = vec![Route { points: Vec::new(), label: Rect::NOTHING }; order.len()];
        for (at, edge) in order {
            let reach = (!edge.label.is_empty()).then(|| units(labels[at] / 2.0 - 3.0));
            let (points, label) = router.add(areas[edge.from], areas[edge.to], reach);
            let is_corner = |&nth: &usize| {
                nth == 0 || points.get(nth + 1).is_none_or(|&next| next - points[nth] != points[nth] - points[nth - 1])
            };
            routes[at] = Route {
                points: (0..points.len()).filter(is_corner).map(|nth| position(points[nth])).collect(),
                label: Rect::from_center_size(position(label), vec2(labels[at], UNIT)),
            };
        }
        let rects = |all: &[Area]| -> Vec<_> {
            all.iter().map(|it| Rect::from_min_max(position(it.min), position(it.max))).collect()
        };
        let (boxes, heads) = (rects(&areas), rects(&heads));
        let drawn = routes.iter().map(|route| Rect::from_points(&route.points).union(route.label));
        let bounds = boxes.iter().copied().chain(drawn).fold(Rect::ZERO, Rect::union).expand(6.0);
        Self { boxes, heads, routes, bounds }
    }
}

#[cfg(test)]
mod tests {
    use callboard_core::Rng;

    use super::*;
    use crate::editor::ui::graph::State;

    fn layout(graph: &Graph) -> Layout {
        Layout::new(graph, |text, size| text.len() as f32 * size / 2.0)
    }

    fn graph(parents: impl IntoIterator<Item = Option<usize>>) -> Graph {
        let state = |(at, parent)| State { parent, ..State::new(&format!("state {at}")) };
        Graph { title: String::new(), states: parents.into_iter().enumerate().map(state).collect(), edges: Vec::new() }
    }

    #[test]
    fn no_box_covers_another_and_each_edge_joins_its_states_without_running_through_any() {
        for seed in 0..40 {
            let (mut dice, mut open, mut parents) = (Rng::new(seed, 0), Vec::new(), Vec::new());
            for at in 0..2 + dice.below(14) as usize {
                open.truncate(dice.below(4) as usize);
                parents.push(open.last().copied());
                open.push(at);
            }
            let (mut graph, count) = (graph(parents.clone()), parents.len() as u32);
            for _ in 0..dice.below(count * 3 / 2) {
                graph.connect(dice.below(count) as usize, dice.below(count) as usize, "on hit", false);
            }
            let Layout { boxes, heads, routes, bounds } = layout(&graph);
            for (a, b) in (0..boxes.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
                match graph.lineage(b).any(|above| above == a) {
                    true => assert!(boxes[a].contains_rect(boxes[b]) && !heads[a].intersects(boxes[b]), "seed {seed}"),
                    false => assert!(!boxes[a].intersects(boxes[b]) && bounds.contains_rect(boxes[b]), "seed {seed}"),
                }
            }
            for (edge, Route { points, .. }) in graph.edges.iter().zip(routes) {
                let is_on =
                    |state: usize, point| boxes[state].contains(point) && !boxes[state].shrink(1.0).contains(point);
                assert!(is_on(edge.from, points[0]) && is_on(edge.to, points[points.len() - 1]), "seed {seed}");
                let is_clear =
                    |ends: &[Pos2]| heads.iter().all(|head| !head.shrink(1.0).intersects(Rect::from_points(ends)));
                assert!(points.windows(2).all(is_clear), "seed {seed}");
            }
        }
    }

    #[test]
    fn a_ring_of_any_length_takes_several_rows_and_its_labels_cover_nothing() {
        for count in [6, 11, 40, 300] {
            let mut graph = graph(vec![None; count]);
            for at in 0..count {
                graph.connect(at, (at + 1) % count, "after 10s", false);
            }
            let Layout { boxes, routes, bounds, .. } = layout(&graph);
            assert!((1.5..6.0).contains(&bounds.aspect_ratio()), "{count} states take {bounds:?}");
            for (at, route) in routes.iter().enumerate() {
                let mut others = boxes.iter().chain(routes[..at].iter().map(|other| &other.label));
                assert!(others.all(|other| !other.shrink(1.0).intersects(route.label)), "label {at} of {count}");
            }
        }
    }

    #[test]
    fn an_edge_that_turns_up_in_play_moves_no_state() {
        let mut graph = graph([None; 5]);
        graph.connect(0, 1, "go", false);
        let before = layout(&graph).boxes;
        graph.connect(0, 4, "", true);
        graph.connect(2, 2, "", true);
        assert_eq!(layout(&graph).boxes, before);
    }
}
