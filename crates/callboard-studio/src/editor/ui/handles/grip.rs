//! What dragging each kind of handle does. All is worked out from the world as it was at the press, so that a long drag
//! gathers no rounding.

use callboard_2d::{Collider, Figure, Pose, Rect, Shape, Spatial, Sprite, Transform, Vec2};
use callboard_core::{Actor, Inspect, Value, World};
use eframe::egui::Modifiers;

use crate::editor::{
    arrange::{moves, tidy},
    change::{Change, Ron, TRANSFORM},
    field_path::{self, Segment},
    patch,
    state::EditorState,
    ui::{number::degrees, viewport::Snap},
};

pub(super) const COLLIDER: &str = "Collider";
pub(super) const FIGURE: &str = "Figure";

/// A value within a node's controller.
#[derive(Clone)]
pub(super) struct Place {
    pub node: Actor,
    pub controller: &'static str,
    pub path: Vec<Segment>,
}

impl Place {
    pub fn with_path(&self, path: &[Segment]) -> Self {
        Self { path: path.into(), ..*self }
    }

    pub fn change(&self, world: &World, change: impl FnOnce(&mut Value)) -> Option<Change> {
        let fields = field_path::patch_for(world.value_of(self.node, self.controller).ok()?, &self.path, change)?;
        Some(Change::Fields(self.node, self.controller.into(), Ron(fields)))
    }

    /// Whether it is an item of a list, which can do without it.
    pub fn is_in_list(&self, world: &World) -> bool {
        let mut whole = world.value_of(self.node, self.controller).unwrap_or_default();
        let holder = self.path.split_last().and_then(|(_, path)| field_path::get_mut(&mut whole, path));
        matches!(holder, Some(Value::List(_)))
    }

    fn set_number(&self, world: &World, number: f32) -> Option<Change> {
        let number = tidy(Vec2::splat(number)).x;
        self.change(world, |value| match value {
            Value::Int(whole) => *whole = number.round() as i128,
            _ => *value = Value::F32(number),
        })
    }
}

/// What a box with handles stands for.
#[derive(Clone)]
pub(super) enum BoxOf {
    Sprite,
    Figure,
    /// The fields for a width and a height, of which one may be missing.
    Lengths([Option<Place>; 2]),
    Collider,
    Area(Place),
}

#[derive(Clone)]
pub(super) enum Grip {
    /// Moves the selection along one axis.
    Move(Vec2),
    Rotate {
        pivot: Vec2,
    },
    /// `right` is where the x axis points, and `axes` has 1 for each axis that is scaled.
    Scale {
        pivot: Vec2,
        right: Vec2,
        axes: Vec2,
    },
    /// A side or a corner of `area`, which is in the coordinates of `frame`. `side` has -1, 0 or 1 for each axis.
    Side {
        node: Actor,
        frame: Pose,
        area: Rect,
        side: Vec2,
        of: BoxOf,
    },
    /// A point in the coordinates of `frame`, which is `at` in the world. One that it `adds` is put into its list first.
    Point {
        place: Place,
        frame: Pose,
        at: Vec2,
        adds: bool,
    },
    Radius {
        place: Place,
        center: Vec2,
        radius: f32,
        scale: f32,
    },
}

pub(super) struct Gesture<'a> {
    pub start: &'a World,
    /// The nodes that move together. The last is the one that snaps.
    pub nodes: &'a [Actor],
    /// Where in the world the press was, and where the pointer is.
    pub from: Vec2,
    pub to: Vec2,
    pub snap: Snap,
    pub modifiers: Modifiers,
}

fn set(node: Actor, controller: &str, field: &'static str, value: Value) -> Change {
    Change::Fields(node, controller.into(), Ron(patch::of_field(field, value)))
}

fn set_box(node: Actor, controller: &str, area: Rect) -> [Change; 2] {
    let shape = Value::of(&Shape::Box(tidy(area.size()))).unwrap_or_default();
    [set(node, controller, "shape", shape), set(node, controller, "offset", patch::of_vector(tidy(area.center())))]
}

fn pair(vector: Vec2, between: &str) -> String {
    format!("{}{between}{}", tidy(vector).x, tidy(vector).y)
}

impl Grip {
    /// The changes that bring the shown world to where the gesture has got, and what to tell the user of that.
    pub fn changes(&self, gesture: &Gesture, state: &EditorState) -> (Vec<Change>, String) {
        let Gesture { start, from, to, snap, .. } = *gesture;
        let (mut changes, text) = match *self {
            Self::Move(axis) => {
                let lead = gesture.positions().last().map_or(from, |(_, at)| at);
                let shift = (snap.point(lead + to - from) - lead) * axis;
                (moves(state, gesture.positions().map(|(node, at)| (node, at + shift))), pair(lead + shift, ", "))
            }
            Self::Rotate { pivot } => gesture.rotate(pivot, state),
            Self::Scale { pivot, right, axes } => gesture.scale(pivot, right, axes, state),
            Self::Side { node, frame, area, side, ref of } => {
                let new = gesture.resized(frame, area, side);
                (gesture.resize(node, frame, (area, new), of, state), pair(new.size(), " × "))
            }
            Self::Point { ref place, frame, at, adds } => {
                let point = tidy(frame.to_local(snap.point(at + to - from)));
                let change = match &place.path[..] {
                    [list @ .., Segment::Item(index)] if adds => place.with_path(list).change(start, |value| {
                        if let Value::List(points) = value {
                            points.insert((*index).min(points.len()), patch::of_vector(point));
                        }
                    }),
                    _ => place.change(start, |value| *value = patch::of_vector(point)),
                };
                (change.into_iter().collect(), pair(point, ", "))
            }
            Self::Radius { ref place, center, radius, scale } => {
                let reach = radius * scale + to.distance(center) - from.distance(center);
                let radius = snap.point(Vec2::splat(reach)).x.max(snap.finest) / scale.max(f32::EPSILON);
                (place.set_number(start, radius).into_iter().collect(), tidy(Vec2::splat(radius)).x.to_string())
            }
        };
        // A collider that had the very outline of its node's figure keeps it.
        let followers = changes.iter().filter_map(|change| match change {
            Change::Fields(node, controller, fields) if controller == FIGURE => {
                let (figure, collider) = (start.of::<Figure>(*node).ok()?, start.of::<Collider>(*node).ok()?);
                let is_alike = (figure.shape, figure.offset) == (collider.shape, collider.offset);
                is_alike.then(|| Change::Fields(*node, COLLIDER.into(), fields.clone()))
            }
            _ => None,
        });
        changes.extend(followers.collect::<Vec<_>>());
        // A value that is already so is not written, or it would become an override.
        changes.retain(|change| {
            let Change::Fields(node, controller, Ron(fields)) = change else { return true };
            state.world().value_of(*node, controller).is_ok_and(|now| patch::between(&now, fields).is_some())
        });
        (changes, text)
    }
}

impl Gesture<'_> {
    fn positions(&self) -> impl Iterator<Item = (Actor, Vec2)> {
        self.nodes.iter().filter_map(|&node| Some((node, self.start.world_position(node).ok()?)))
    }

    fn transforms(&self) -> impl Iterator<Item = (Actor, &Transform)> {
        self.nodes.iter().filter_map(|&node| Some((node, self.start.of(node).ok()?)))
    }

    fn rotate(&self, pivot: Vec2, state: &EditorState) -> (Vec<Change>, String) {
        // Below a parent that is mirrored, a node's own rotation runs the other way.
        let sign = |node| {
            let parent = self.start.parent(node).and_then(|parent| self.start.world_pose(parent).ok());
            if parent.is_some_and(|pose| pose.scale.element_product() < 0.0) { -1.0 } else { 1.0 }
        };
        let angle = |transform: &Transform| degrees(&Value::F32(transform.rotation));
        let Some((lead, transform)) = self.transforms().last() else { return Default::default() };
        let swept = f64::from((self.to - pivot).to_angle() - (self.from - pivot).to_angle()).to_degrees();
        let step = if self.snap.is_on { 15.0 } else { 1.0 };
        let turn = (((angle(transform) + swept * sign(lead)) / step).round() * step - angle(transform)) * sign(lead);
        let turned = |node, transform| 180.0 - (180.0 - angle(transform) - turn * sign(node)).rem_euclid(360.0);
        let rotation = |(node, it)| set(node, TRANSFORM, "rotation", Value::F32(turned(node, it).to_radians() as f32));
        let direction = Vec2::from_angle(turn.to_radians() as f32);
        let goals = self.positions().map(|(node, at)| (node, pivot + direction.rotate(at - pivot)));
        let changes = self.transforms().map(rotation).chain(moves(state, goals)).collect();
        (changes, format!("{:.0}°", turned(lead, transform)))
    }

    fn scale(&self, pivot: Vec2, right: Vec2, axes: Vec2, state: &EditorState) -> (Vec<Change>, String) {
        let Some((_, lead)) = self.transforms().last() else { return Default::default() };
        let direction = right.rotate(axes);
        let stretch = (self.to - pivot).dot(direction) / (self.from - pivot).dot(direction);
        // The lead's scale goes in steps, and never to 0, from which no factor leads back.
        let step = if self.snap.is_on { 0.1 } else { 0.01 };
        let before =
            Some(if axes.x == 0.0 { lead.scale.y } else { lead.scale.x }).filter(|it| *it != 0.0).unwrap_or(1.0);
        let after = ((before * stretch).abs() / step).round().max(1.0) * step * (before * stretch).signum();
        let factor = Vec2::ONE + axes * (Some(after / before).filter(|it| it.is_finite()).unwrap_or(1.0) - 1.0);
        let scale =
            |(node, it): (_, &Transform)| set(node, TRANSFORM, "scale", patch::of_vector(tidy(it.scale * factor)));
        let goals = self.positions().map(|(node, at)| (node, pivot + (at - pivot) * factor));
        (self.transforms().map(scale).chain(moves(state, goals)).collect(), pair(lead.scale * factor, " × "))
    }

    /// The box with one side or corner dragged. Shift keeps its proportions, and Alt its middle.
    fn resized(&self, frame: Pose, area: Rect, side: Vec2) -> Rect {
        let grabbed = area.center() + area.size() / 2.0 * side;
        let goal = frame.to_world(grabbed) + self.to - self.from;
        // The sides of a box that is turned cannot lie on the grid, so it grows by steps of the grid instead.
        let goal = match frame.rotation == 0.0 {
            true => frame.to_local(self.snap.point(goal)),
            false => grabbed + self.snap.point(frame.to_local(goal) - grabbed),
        };
        let (anchor, sides) = if self.modifiers.alt { (Vec2::ZERO, 2.0) } else { (-side, 1.0) };
        let stretched = (area.size() + (goal - grabbed) * side * sides).max(Vec2::splat(self.snap.finest));
        let mut size = Vec2::select(side.cmpeq(Vec2::ZERO), area.size(), stretched);
        if self.modifiers.shift && area.size().min_element() > 0.0 {
            size = area.size() * (size / area.size() * side.abs()).max_element();
        }
        Rect::centered(area.center() + (area.size() - size) / 2.0 * anchor, size)
    }

    fn resize(
        &self,
        node: Actor,
        frame: Pose,
        (old, new): (Rect, Rect),
        of: &BoxOf,
        state: &EditorState,
    ) -> Vec<Change> {
        // What is seen is stretched about its node, which then moves so that the other sides stay where they were.
        let factor = Vec2::select(old.size().cmpeq(Vec2::ZERO), Vec2::ONE, new.size() / old.size());
        let stretched = Rect { min: old.min * factor, max: old.min * factor + new.size() };
        let mut changes: Vec<_> = match of {
            BoxOf::Collider => return set_box(node, COLLIDER, new).into(),
            BoxOf::Area(place) => {
                let area = Value::of(&Rect { min: tidy(new.min), max: tidy(new.max) }).unwrap_or_default();
                return place.change(self.start, |value| *value = area).into_iter().collect();
            }
            BoxOf::Figure => set_box(node, FIGURE, stretched).into(),
            BoxOf::Lengths(places) => {
                (0..2).filter_map(|axis| places[axis].as_ref()?.set_number(self.start, new.size()[axis])).collect()
            }
            BoxOf::Sprite => {
                let offset = self.start.of::<Sprite>(node).map_or(Vec2::ZERO, |sprite| sprite.offset);
                let size = Value::Option(Some(Box::new(patch::of_vector(tidy(new.size())))));
                let own = [("size", size), ("offset", patch::of_vector(tidy(offset * factor)))];
                let collider = self.start.of::<Collider>(node).ok();
                let is_alike =
                    collider.is_some_and(|it| (it.shape, it.offset) == (Shape::Box(old.size()), old.center()));
                let follower = set_box(node, COLLIDER, stretched).into_iter().filter(|_| is_alike);
                own.map(|(field, value)| set(node, "Sprite", field, value)).into_iter().chain(follower).collect()
            }
        };
        changes.extend(moves(state, [(node, frame.to_world(new.min - stretched.min))]));
        changes
    }
}
