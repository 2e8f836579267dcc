//! Works out which handles the selection has, and draws the outlines that they lie on.

use callboard_2d::{Collider, Figure, Pose, Rect, Shape, Spatial, Sprite, Vec2, vec2};
use callboard_core::{Actor, FieldHint, Inspect, Value};
use eframe::egui::{self, Color32, Pos2, Stroke};

use super::{
    Handle, Look, Tool,
    grip::{BoxOf, COLLIDER, FIGURE, Grip, Place},
};
use crate::editor::{
    arrange::{self, bounding_box},
    field_path::{self, Segment},
    state::EditorState,
    ui::{
        extents::{Extents, outline},
        overlays::OverlayPainter,
        theme,
    },
};

/// The length of an arrow and the radius of the ring, in points.
const ARM: f32 = 48.0;
/// The least width and height, in points, at which a box has handles on its corners too.
const MIN_SIDE: f32 = 20.0;
/// A longer path has handles only on its first points.
const MAX_POINTS: usize = 500;
const AXES: [(Vec2, &str, Color32); 2] = [(Vec2::X, "x", theme::FAULT), (Vec2::Y, "y", theme::ACTIVE)];
const SIDES: [(Vec2, &str); 8] = [
    (vec2(0.0, -1.0), "top"),
    (vec2(1.0, 0.0), "right"),
    (vec2(0.0, 1.0), "bottom"),
    (vec2(-1.0, 0.0), "left"),
    (vec2(-1.0, -1.0), "top left"),
    (vec2(1.0, -1.0), "top right"),
    (vec2(1.0, 1.0), "bottom right"),
    (vec2(-1.0, 1.0), "bottom left"),
];

pub(super) struct Listing<'a> {
    overlay: &'a OverlayPainter,
    pub handles: Vec<Handle>,
    /// Why the tool has no handles, if it has none.
    pub remark: Option<String>,
}

impl<'a> Listing<'a> {
    pub fn of(tool: Tool, overlay: &'a OverlayPainter, state: &EditorState, extents: &mut Extents) -> Self {
        let (world, mut listing) = (state.world(), Self { overlay, handles: Vec::new(), remark: None });
        let node = state.primary().filter(|&node| world.is_alive(node) && state.is_within_reach()(node));
        let is_editable = state.play.is_some() || state.document.why_read_only().is_none();
        let Some((node, pose)) = node.filter(|_| is_editable).and_then(|it| Some((it, world.world_pose(it).ok()?)))
        else {
            return listing;
        };
        let fields = hinted_fields(state, node);
        let is_length = |hint| matches!(hint, FieldHint::Width | FieldHint::Height);
        let (label, collider) = (state.label(node), world.of::<Collider>(node).ok());
        match tool {
            Tool::Move | Tool::Rotate | Tool::Scale => listing.transform(tool, state),
            Tool::Resize if fields.iter().any(|field| is_length(field.hint)) => listing.lengths(node, pose, &fields),
            Tool::Resize if world.has::<Sprite>(node) => {
                if let Some(area) = extents.sprite_box(world, node) {
                    listing.sides("Sprite", node, pose, area, BoxOf::Sprite, theme::TUNED);
                }
            }
            Tool::Resize | Tool::Collider => {
                match (world.of::<Figure>(node).ok().filter(|_| tool == Tool::Resize), collider) {
                    (Some(figure), _) => listing.shape(FIGURE, node, pose, (figure.shape, figure.offset)),
                    (None, Some(collider)) => listing.shape(COLLIDER, node, pose, (collider.shape, collider.offset)),
                    (None, None) => {
                        let lacks = if tool == Tool::Resize { "nothing to resize" } else { "no collider" };
                        let advice =
                            if world.children(node).next().is_some() { " Double-click a part of it." } else { "" };
                        listing.remark = Some(format!("{label} itself has {lacks}.{advice}"));
                    }
                }
            }
        }
        for field in fields {
            listing.field(field, pose);
        }
        listing
    }

    fn add(&mut self, name: String, at: Pos2, look: Look, color: Color32, grip: Grip) {
        if at.is_finite() {
            self.handles.push(Handle { name, at, look, color, grip });
        }
    }

    /// The handles that all of the selection shares. One node turns about its position, and several about their middle.
    fn transform(&mut self, tool: Tool, state: &EditorState) {
        let nodes = arrange::positions(state);
        let (Some(&(lead, _)), Some(all)) = (nodes.last(), bounding_box(nodes.iter().map(|it| it.1))) else { return };
        let turn = state.world().world_pose(lead).ok().filter(|_| nodes.len() == 1).map_or(0.0, |pose| pose.rotation);
        let (pivot, right) = (all.center(), Vec2::from_angle(if tool == Tool::Move { 0.0 } else { turn }));
        let (center, scale) = (self.overlay.point(pivot), self.overlay.scale());
        let overlay = self.overlay;
        let tip = |direction: Vec2| overlay.point(pivot + right.rotate(direction) * ARM / scale);
        if tool == Tool::Rotate {
            return self.add("rotate".into(), tip(Vec2::X), Look::Ring(center), theme::ACCENT, Grip::Rotate { pivot });
        }
        for (axis, name, color) in AXES {
            match tool {
                Tool::Move => self.add(format!("move {name}"), tip(axis), Look::Arrow(center), color, Grip::Move(axis)),
                _ => {
                    let grip = Grip::Scale { pivot, right, axes: axis };
                    self.add(format!("scale {name}"), tip(axis), Look::Stalk(center), color, grip);
                }
            }
        }
        if tool == Tool::Scale {
            let grip = Grip::Scale { pivot, right, axes: Vec2::ONE };
            self.add("scale".into(), tip(Vec2::splat(0.7)), Look::Stalk(center), theme::TUNED, grip);
        }
    }

    /// The sides and corners of a box that is given in the coordinates of `frame`.
    fn sides(&mut self, name: &str, node: Actor, frame: Pose, area: Rect, of: BoxOf, color: Color32) {
        self.overlay.path(&area.corners().map(|corner| frame.to_world(corner)), color);
        let fixed = if let BoxOf::Lengths(places) = &of { places.each_ref().map(Option::is_none) } else { [false; 2] };
        // On a box that is small on the screen, the corners would cover the sides.
        let is_small = (area.size() * frame.scale).abs().min_element() * self.overlay.scale() < MIN_SIDE;
        let sides = SIDES.into_iter().take(if is_small { 4 } else { 8 });
        for (side, side_name) in sides.filter(|(side, _)| (0..2).all(|it| !fixed[it] || side[it] == 0.0)) {
            let at = self.overlay.point(frame.to_world(area.center() + area.size() / 2.0 * side));
            let grip = Grip::Side { node, frame, area, side, of: of.clone() };
            self.add(format!("{name} {side_name}"), at, Look::Square, color, grip);
        }
    }

    fn lengths(&mut self, node: Actor, pose: Pose, fields: &[HintedField]) {
        let [width, height] =
            [FieldHint::Width, FieldHint::Height].map(|hint| fields.iter().find(|it| it.hint == hint));
        let [x, y] = [width, height].map(|field| field.and_then(|it| it.value.to().ok()).unwrap_or(0.0));
        let name = width.or(height).map_or("", |field| field.place.controller);
        let places = [width, height].map(|field| field.map(|it| it.place.clone()));
        self.sides(name, node, pose, Rect::new(0.0, 0.0, x, y), BoxOf::Lengths(places), theme::TUNED);
    }

    fn shape(&mut self, controller: &'static str, node: Actor, pose: Pose, (shape, offset): (Shape, Vec2)) {
        let color = if controller == COLLIDER { theme::ACTIVE } else { theme::TUNED };
        let place = |path| Place { node, controller, path };
        let inside = |variant: &'static str, at| {
            place(vec![Segment::Field("shape".into()), Segment::Variant(variant.into()), Segment::Item(at)])
        };
        let centered = Pose { position: pose.to_world(offset), ..pose };
        self.overlay.path(&outline(shape, offset, &pose), color);
        if controller == COLLIDER {
            self.point(place(vec![Segment::Field("offset".into())]), pose, offset, color);
        }
        match shape {
            Shape::Box(size) => {
                let of = if controller == COLLIDER { BoxOf::Collider } else { BoxOf::Figure };
                self.sides(controller, node, pose, Rect::centered(offset, size.abs()), of, color);
            }
            Shape::Circle(radius) => {
                let (name, scale) = (format!("{controller} radius"), pose.scale.abs().max_element());
                self.radius(&name, inside("Circle", 0), centered.position, (radius, scale), color);
            }
            Shape::Triangle(a, b, c) => {
                for (at, corner) in [a, b, c].into_iter().enumerate() {
                    self.point(inside("Triangle", at), centered, corner, color);
                }
            }
            _ => {}
        }
    }

    fn radius(&mut self, name: &str, place: Place, center: Vec2, (radius, scale): (f32, f32), color: Color32) {
        for (side, side_name) in &SIDES[..4] {
            let (at, grip) =
                (center + *side * radius * scale, Grip::Radius { place: place.clone(), center, radius, scale });
            self.add(format!("{name} {side_name}"), self.overlay.point(at), Look::Square, color, grip);
        }
    }

    fn point(&mut self, place: Place, frame: Pose, point: Vec2, color: Color32) {
        let (name, at) = (field_path::describe(place.controller, &place.path), frame.to_world(point));
        self.add(name, self.overlay.point(at), Look::Dot, color, Grip::Point { place, frame, at, adds: false });
    }

    fn field(&mut self, HintedField { place, value, hint }: HintedField, pose: Pose) {
        let (overlay, color) = (self.overlay, theme::ACCENT);
        let frame = if matches!(hint, FieldHint::WorldPoint | FieldHint::WorldPath) { Pose::IDENTITY } else { pose };
        let name = field_path::describe(place.controller, &place.path);
        match hint {
            FieldHint::Point | FieldHint::WorldPoint => {
                let point = value.to().unwrap_or_default();
                let ends = [pose.position, frame.to_world(point)].map(|at| overlay.point(at));
                overlay.painter.line_segment(ends, Stroke::new(1.0, color.gamma_multiply(0.5)));
                self.point(place, frame, point, color);
            }
            FieldHint::Path | FieldHint::WorldPath => {
                self.path(&place, frame, &value.to::<Vec<_>>().unwrap_or_default(), pose)
            }
            FieldHint::Area => {
                let area = value.to().unwrap_or_default();
                self.sides(&name, place.node, pose.position.into(), area, BoxOf::Area(place.clone()), color);
            }
            FieldHint::Radius => {
                let radius = value.to().unwrap_or_default();
                overlay.path(&outline(Shape::Circle(radius), Vec2::ZERO, &pose.position.into()), color);
                self.radius(&name, place, pose.position, (radius, 1.0), color);
            }
            _ => {}
        }
    }

    /// A handle for each point, and one that adds a point between each two and after the last.
    fn path(&mut self, place: &Place, frame: Pose, points: &[Vec2], pose: Pose) {
        let (overlay, color) = (self.overlay, theme::ACCENT);
        let in_world: Vec<_> = points.iter().map(|&point| frame.to_world(point)).collect();
        overlay.painter.add(egui::Shape::line(in_world.iter().map(|&at| overlay.point(at)).collect(), (1.5, color)));
        let item = |at| place.with_path(&[&place.path[..], &[Segment::Item(at)]].concat());
        let step = ARM / 2.0 / overlay.scale();
        let beyond = match in_world[..] {
            [] => pose.position + vec2(step, -step),
            [only] => only + vec2(step, -step),
            [.., before, last] => last + (last - before).normalize_or(Vec2::X) * step,
        };
        let is_long = |pair: &[Vec2]| pair[0].distance(pair[1]) > step;
        let middles = in_world.windows(2).zip(1..).take(MAX_POINTS).filter(|(pair, _)| is_long(pair));
        for (at, index) in
            middles.map(|(pair, index)| (pair[0].midpoint(pair[1]), index)).chain([(beyond, points.len())])
        {
            let name = format!("add {}", field_path::describe(place.controller, &item(index).path));
            self.add(
                name,
                overlay.point(at),
                Look::Plus,
                color,
                Grip::Point { place: item(index), frame, at, adds: true },
            );
        }
        for (index, &point) in points.iter().enumerate().take(MAX_POINTS) {
            self.point(item(index), frame, point, color);
        }
    }
}

/// A value that has a handle, by its controller's hint.
struct HintedField {
    place: Place,
    value: Value,
    hint: FieldHint,
}

fn hinted_fields(state: &EditorState, node: Actor) -> Vec<HintedField> {
    let (world, mut found) = (state.world(), Vec::new());
    for controller in world.controllers(node).filter(|name| !state.base.field_hints(name).is_empty()) {
        let Ok(whole) = world.value_of(node, controller) else { continue };
        field_path::walk(&whole, state.base.field_hints(controller), &mut |path, value, hint| {
            let is_point =
                |value: &Value| matches!(value, Value::Tuple(items) if items.len() == 2) && value.to::<Vec2>().is_ok();
            let fits = match (hint, value) {
                (Some(FieldHint::Point | FieldHint::WorldPoint), _) => is_point(value),
                (Some(FieldHint::Path | FieldHint::WorldPath), Value::List(points)) => points.iter().all(is_point),
                (Some(FieldHint::Area), Value::Struct(_)) => value.to::<Rect>().is_ok(),
                (Some(FieldHint::Radius | FieldHint::Width | FieldHint::Height), _) => {
                    matches!(value, Value::F32(_) | Value::F64(_) | Value::Int(_))
                }
                _ => false,
            };
            if let Some(hint) = hint.filter(|_| fits) {
                found.push(HintedField {
                    place: Place { node, controller, path: path.into() },
                    value: value.clone(),
                    hint,
                });
            }
            fits
        });
    }
    found
}
