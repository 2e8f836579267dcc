use std::{fmt, ops::Range, sync::Arc};

use super::item::Kind;
use crate::{Color, Draw, Pose, Space, Tiles, Viewport};

/// Everything to draw in one frame. It is emptied before the render hooks run.
#[derive(Clone, Debug)]
pub struct DrawList {
    items: Vec<Draw>,
    /// The tile maps, in the order of their items.
    maps: Vec<ListedMap>,
    /// The colour behind everything. The active camera sets it.
    pub background: Color,
}

/// A tile map's place in the list. Which of its tiles go there depends on the view, which any hook may still change.
#[derive(Clone)]
struct ListedMap {
    tiles: Arc<Tiles>,
    pose: Pose,
    clock: f64,
    items: Range<usize>,
    /// The viewport that those items were chosen for.
    culled_for: Option<Viewport>,
}

impl fmt::Debug for ListedMap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ListedMap").field("items", &self.items).finish_non_exhaustive()
    }
}

impl Default for DrawList {
    fn default() -> Self {
        Self { items: Vec::new(), maps: Vec::new(), background: Color::BLACK }
    }
}

impl DrawList {
    /// Adds an item.
    pub fn push(&mut self, item: Draw) {
        self.items.push(item);
    }

    /// Removes every item.
    pub fn clear(&mut self) {
        self.items.clear();
        self.maps.clear();
    }

    /// Removes the items that are placed on the screen, such as a HUD, and leaves those in the world.
    #[doc(hidden)]
    pub fn clear_screen(&mut self) {
        let (mut counted, mut removed) = (0, 0);
        for ListedMap { items, .. } in &mut self.maps {
            removed += self.items[counted..items.start].iter().filter(|item| item.space != Space::World).count();
            counted = items.end;
            *items = items.start - removed..items.end - removed;
        }
        self.items.retain(|item| item.space == Space::World);
    }

    /// The items in the order that they were added. A tile map's are filled in once the render hooks have run.
    pub fn items(&self) -> &[Draw] {
        &self.items
    }

    /// The text of every text item, for tests and screen readers.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(|item| if let Kind::Text(text, _) = &item.kind { Some(&**text) } else { None })
    }

    /// Keeps a place for a tile map, which [`Self::cull_for`] fills.
    pub(crate) fn push_map(&mut self, tiles: Arc<Tiles>, pose: Pose, clock: f64) {
        let end = self.items.len();
        self.maps.push(ListedMap { tiles, pose, clock, items: end..end, culled_for: None });
    }

    pub(super) fn is_culled_for(&self, viewport: &Viewport) -> bool {
        self.maps.iter().all(|map| map.culled_for.as_ref() == Some(viewport))
    }

    /// Fills each tile map's place with the tiles that this viewport shows.
    pub(crate) fn cull_for(&mut self, viewport: &Viewport) {
        if self.is_culled_for(viewport) {
            return;
        }
        let fresh = Vec::with_capacity(self.items.capacity());
        let (mut earlier, mut taken) = (std::mem::replace(&mut self.items, fresh).into_iter(), 0);
        let mut maps = std::mem::take(&mut self.maps);
        for map in &mut maps {
            self.items.extend(earlier.by_ref().take(map.items.start - taken));
            earlier.by_ref().take(map.items.len()).for_each(drop);
            taken = map.items.end;
            let start = self.items.len();
            map.tiles.draw(&map.pose, viewport, map.clock, self);
            (map.items, map.culled_for) = (start..self.items.len(), Some(*viewport));
        }
        self.items.extend(earlier);
        self.maps = maps;
    }
}
