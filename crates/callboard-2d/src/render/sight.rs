//! Finding the sprites and figures that may be in sight, so that those which are not cost a frame nothing.

use std::collections::BTreeMap;

use callboard_core::{Actor, CacheChanges, Controller, Describe, FrameCx, Inspect, LateRendering, Result, Written};
use glam::Vec2;

use crate::{
    Animator, DrawList, Figure, Images, Layer, Mask, Rect, SharedStr, Space, Sprite, Transform,
    animation::SpriteSheets,
    collision::{Class, Grid},
    follower::{Followed, Follower},
    math,
    transform::pose_of,
};

/// The view is widened on each side by this much of its size. That takes in what is drawn short of its true position, by
/// interpolation or after a rollback, and lets what comes into sight be interpolated from its first frame there.
const MARGIN: f32 = 0.25;

/// The grid is made for colliders, and has no other use for classes.
const CLASS: Class = Class::new(Layer::new(0), Mask::ALL);

/// The cache of where each sprite and figure is.
#[derive(Default)]
pub(crate) struct Sight {
    followed: Followed,
    boxes: Boxes,
}

#[derive(Default)]
struct Boxes {
    /// Its ids are actor indices.
    grid: Grid,
    /// By actor index: the node, and how far from it anything is drawn, before it is scaled.
    nodes: Vec<Option<(Actor, f32)>>,
    /// The size of each image that has been asked about, if it is known.
    image_sizes: BTreeMap<SharedStr, Option<Vec2>>,
}

/// Has a type's `render` run only on the nodes that may be in sight. What it draws keeps the type's place in the list.
pub(super) fn render_in_sight<T: Controller>(this: &mut Describe<T>) {
    this.render_late(LateRendering {
        at_its_turn: |cx| cx.local::<DrawList>().keep_place(),
        choose,
        afterwards: |cx| cx.local::<DrawList>().fill_place(),
    });
}

fn choose(cx: &mut FrameCx, chosen: &mut Vec<Actor>) -> Result {
    let view = cx.local::<crate::Viewport>().visible(Space::World);
    let painted = cx.local::<DrawList>().begin_place();
    Ok(cx.cache(|sight: &mut Sight, changes, cx| {
        sight.update(cx, changes);
        let Boxes { grid, nodes, .. } = &mut sight.boxes;
        // A host may paint with another viewport than the frame ends with, and is then likely to do so again.
        let area = painted.map_or(view, |painted| painted.union(&view));
        grid.prepare_search(|_| true);
        grid.search(
            area.grown(area.size() * MARGIN),
            |_| true,
            |found| chosen.extend(nodes[found.id as usize].map(|it| it.0)),
        );
        grid.clear_dirty();
    })?)
}

impl Sight {
    fn update(&mut self, cx: &FrameCx, changes: CacheChanges) {
        if changes.is_everything() {
            self.boxes.grid.clear();
            self.boxes.image_sizes.clear();
            self.followed.rebuild(cx, &mut self.boxes);
        } else {
            self.followed.update(cx, changes, &mut self.boxes);
        }
    }
}

impl Boxes {
    /// It is read from the file's header. A sheet of the same name may have larger frames, if they were trimmed.
    fn image_size(&mut self, name: &SharedStr, cx: &impl Inspect) -> Option<Vec2> {
        *self.image_sizes.entry(name.clone()).or_insert_with(|| {
            let bytes = cx.service::<Images>().ok().and_then(|images| images.bytes(name).ok());
            let size = bytes.and_then(|bytes| imagesize::blob_size(&bytes).ok());
            let frame = cx.service::<SpriteSheets>().ok().and_then(|sheets| sheets.largest_frame(name));
            size.map(|size| Vec2::new(size.width as f32, size.height as f32)).into_iter().chain(frame).reduce(Vec2::max)
        })
    }
}

impl Follower for Boxes {
    type Kinds = (Sprite, Figure);

    fn refresh(&mut self, cx: &impl Inspect, node: Actor) -> bool {
        let sprite = cx
            .of::<Sprite>(node)
            .ok()
            .map(|sprite| sprite.reach(cx.has::<Animator>(node), || self.image_size(&sprite.image, cx)));
        let reaches = sprite.into_iter().chain(cx.of::<Figure>(node).ok().map(Figure::reach));
        let Some(reach) =
            reaches.map(|reach| reach.filter(|it| it.is_finite()).unwrap_or(f32::INFINITY)).reduce(math::max)
        else {
            self.grid.remove(node.index());
            return false;
        };
        self.nodes.resize(self.nodes.len().max(node.index() as usize + 1), None);
        self.nodes[node.index() as usize] = Some((node, reach));
        let pose = pose_of(cx, node);
        self.grid.set(node.index(), CLASS, bounds(pose.position, pose.scale, reach), pose.position);
        true
    }

    #[inline(always)]
    fn moved(&mut self, written: &Written<Transform>) -> bool {
        let (index, &Transform { position, scale, .. }) = (written.index(), written.value());
        self.nodes[index as usize]
            .is_some_and(|(_, reach)| self.grid.move_box(index, bounds(position, scale, reach), position))
    }
}

/// A box around all that a node may draw, however it is turned. If that cannot be told, it is the whole plane.
#[inline(always)]
fn bounds(position: Vec2, scale: Vec2, reach: f32) -> Rect {
    let radius = reach * math::max(scale.x.abs(), scale.y.abs());
    if (position.x + position.y + radius).is_nan() || radius == f32::INFINITY {
        return Rect { min: Vec2::NEG_INFINITY, max: Vec2::INFINITY };
    }
    Rect { min: position - radius, max: position + radius }
}
