//! What one body meets while solids carry and push it.

use callboard_core::{Actor, WorldCx};
use glam::Vec2;

use super::{
    Class,
    item::Item,
    obstacles::{Obstacle, Obstacles},
    placement::{Motion, Placement, Placements},
    scene::Scene,
    slide::Slide,
};
use crate::{Rect, geometry::Primitive};

/// The obstacles around one body, each with its motion relative to where that body is.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub scene: &'a Scene,
    pub cx: &'a WorldCx<'a>,
    pub placements: &'a Placements,
    pub class: Class,
    pub counts: &'a dyn Fn(&Item) -> bool,
    /// The furthest that any solid has moved along each axis. With `None`, everything is at rest where its motion has
    /// ended.
    pub reach: Option<Vec2>,
    /// The point of the body at which the motion of a solid that turns is taken.
    pub anchor: Vec2,
    /// See [`Displacement::written`](super::placement::Displacement::written).
    pub written: Vec2,
}

impl Surroundings<'_> {
    /// Has the body's floor carry it, and the rest push it.
    pub fn carry(&self, slide: &mut Slide, has_floors: bool, inherited: Vec2) {
        let floor = slide.floor.map(|(node, _)| node).filter(|&node| has_floors && self.touched(slide, node));
        let carry = floor.map(|node| self.shift_of(node)).filter(|&shift| shift != Vec2::ZERO);
        // What a floor and a parent both do to the body is done once, and without rounding.
        let is_inherited = |shift: &Vec2| inherited != Vec2::ZERO && shift.distance(inherited) <= slide.slack / 8.0;
        let carry = carry.filter(|shift| !is_inherited(shift)).unwrap_or(inherited);
        let at_rest = Self { reach: None, ..*self };
        slide.be_pushed(self, &at_rest, carry);
        if let Some(floor) = floor.filter(|_| !slide.rising) {
            // The floor may have tilted away under the body, or slid beneath it.
            let tilt =
                self.motion_of(floor).map_or(0.0, |motion| motion.turn()) * slide.primitive.bounds().size().length();
            slide.find_floor(&at_rest, tilt + slide.steepest_drop((slide.moved - carry).length()), true);
        }
    }

    /// Whether the body touched a node before that moved. It does not if the game has put it elsewhere since.
    fn touched(&self, slide: &Slide, node: Actor) -> bool {
        let size = slide.primitive.bounds().size().length();
        let gap = slide.skin * 2.0 + self.motion_of(node).map_or(0.0, |motion| motion.turn()) * size;
        let (primitive, mut touches) = (slide.primitive.translated(self.shift_of(node)), false);
        for item in self.scene.items_of(node).filter(|item| self.class.meets(item.class) && (self.counts)(item)) {
            item.obstacles_near(primitive.bounds().grown(Vec2::splat(gap)), &mut |obstacle| {
                touches |= primitive.penetration(&obstacle.primitive).depth >= -gap;
            });
        }
        touches
    }

    fn motion_of(&self, node: Actor) -> Option<Motion> {
        self.placements.get(node)?.motion_to(&Placement::of(self.cx, node))
    }

    /// How far a node has moved where the body is. If the game has moved the body along with it, as when it shifts a
    /// whole level, then for that body the node has not moved.
    fn shift_of(&self, node: Actor) -> Vec2 {
        let shift = self.motion_of(node).map_or(Vec2::ZERO, |motion| motion.of(self.anchor));
        let rounding = Primitive::Box(Rect::centered(self.anchor, self.written.abs() * 2.0)).tolerance();
        let went_along = self.written.length() > rounding && shift.distance(self.written) <= rounding;
        if went_along || !shift.length().is_finite() { Vec2::ZERO } else { shift }
    }
}

impl Obstacles for Surroundings<'_> {
    fn near(&self, area: Rect, visit: &mut impl FnMut(Obstacle)) {
        self.scene.search(
            area.grown(self.reach.unwrap_or_default()),
            |class| self.class.meets(class),
            |item| {
                if (self.counts)(&item) {
                    let motion = if self.reach.is_some() { self.shift_of(item.node) } else { Vec2::ZERO };
                    let crossed = area.union(&area.translated(motion));
                    item.obstacles_near(crossed, &mut |obstacle| visit(Obstacle { motion, ..obstacle }));
                }
            },
        );
    }
}
