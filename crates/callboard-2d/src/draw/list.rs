use std::{
    fmt,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::{Color, Draw, Pose, Rect, Space, TextMetrics, Tiles, Viewport, text::Typesetter};

/// Everything to draw in one frame. It is emptied before the render hooks run.
#[derive(Clone, Debug)]
pub struct DrawList {
    items: Vec<Draw>,
    /// The tile maps, in the order of their items.
    maps: Vec<ListedMap>,
    /// The places that are kept for what is drawn once the view is known, in order: how many items and maps come before.
    places: Vec<(usize, usize)>,
    /// Where the items for the first of those begin.
    late: usize,
    /// The part of the world that it has been painted for, in this frame and in the last.
    painted: Arc<Mutex<[Option<Rect>; 2]>>,
    /// Lays out its text, in the fonts and the language of the frame.
    typesetter: Arc<Mutex<Typesetter>>,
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
        let (items, maps, places, painted, typesetter) = Default::default();
        Self { items, maps, places, late: 0, painted, typesetter, background: Color::BLACK }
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
        self.places.clear();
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

    /// The items in the order that they were added. Those of tile maps, sprites and figures are filled in once
    /// the render hooks have run, as far as they may be in sight.
    pub fn items(&self) -> &[Draw] {
        &self.items
    }

    /// The text of every text item, for tests and screen readers.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(|item| Some(&*item.as_text()?.text))
    }

    /// The same, each with the window point of its pivot, for a test that clicks what it reads.
    pub fn placed_texts(&self, viewport: Viewport) -> impl Iterator<Item = (&str, glam::Vec2)> {
        self.items
            .iter()
            .filter_map(move |item| Some((&*item.as_text()?.text, viewport.to_window(item.space, item.position))))
    }

    /// How much room a text item will take when it is painted. Any other item takes none.
    pub fn measure(&self, item: &Draw) -> TextMetrics {
        let layout = item.as_text().and_then(|text| self.typesetter().layout(text));
        layout.map(|layout| layout.metrics()).unwrap_or_default()
    }

    pub(crate) fn typesetter(&self) -> MutexGuard<'_, Typesetter> {
        self.typesetter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Empties it for a new frame.
    pub(crate) fn begin_frame(&mut self) {
        self.typesetter().begin_frame();
        self.clear();
        let mut painted = self.painted.lock().unwrap_or_else(PoisonError::into_inner);
        *painted = [None, painted[0]];
    }

    pub(super) fn note_painted(&self, area: Rect) {
        let painted = &mut self.painted.lock().unwrap_or_else(PoisonError::into_inner)[0];
        *painted = Some(painted.map_or(area, |painted| painted.union(&area)));
    }

    /// Keeps a place for the items that will be pushed between [`Self::begin_place`] and [`Self::fill_place`].
    pub(crate) fn keep_place(&mut self) {
        self.places.push((self.items.len(), self.maps.len()));
    }

    /// It returns the part of the world that the last frame was painted for.
    pub(crate) fn begin_place(&mut self) -> Option<Rect> {
        self.late = self.items.len();
        self.painted.lock().unwrap_or_else(PoisonError::into_inner)[1]
    }

    /// Moves the latest items to the first place that is kept. If a hook has emptied the list since, they go too.
    pub(crate) fn fill_place(&mut self) {
        if self.places.is_empty() {
            return self.items.truncate(self.late);
        }
        let ((place, maps), count) = (self.places.remove(0), self.items.len() - self.late);
        self.items[place..].rotate_right(count);
        for (later, _) in &mut self.places {
            *later += count;
        }
        for ListedMap { items, .. } in &mut self.maps[maps..] {
            *items = items.start + count..items.end + count;
        }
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
        for (map, number) in maps.iter_mut().zip(1..) {
            self.items.extend(earlier.by_ref().take(map.items.start - taken));
            earlier.by_ref().take(map.items.len()).for_each(drop);
            taken = map.items.end;
            let start = self.items.len();
            map.tiles.draw(&map.pose, viewport, map.clock, self);
            for (place, _) in self.places.iter_mut().filter(|(_, maps)| *maps >= number) {
                *place = *place + (self.items.len() - start) - map.items.len();
            }
            (map.items, map.culled_for) = (start..self.items.len(), Some(*viewport));
        }
        self.items.extend(earlier);
        self.maps = maps;
    }
}
