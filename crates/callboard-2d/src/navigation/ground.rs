//! The cache: the features, the grids that follow from them, and the searches on those.

use std::sync::Arc;

use callboard_core::{Inspect, Refusal, WorldCx};
use glam::{IVec2, Vec2};

use super::{
    NavigationPlugin, PathError, Walker,
    cells::{BLOCKED, Cells, Extent, Footprint, Source, block},
    features::Features,
    search::{Answer, Search, SearchKey},
};
use crate::{Rect, follower::Followed, geometry::Primitive};

/// How many grids are kept. One that is dropped is filled in again when it is needed. The grid for a solid target does not
/// count, and is kept as long as a search on it is.
const KEPT_GRIDS: usize = 64;
/// How many searches are kept besides those that the last tick used. They spare a rollback its work.
const SPARE_SEARCHES: usize = 6;

#[derive(Default)]
pub(super) struct GroundCache(Option<Ground>);

pub(super) struct Ground {
    pub settings: Arc<NavigationPlugin>,
    followed: Followed,
    pub features: Features,
    extent: Result<Extent, PathError>,
    grids: Vec<Cells>,
    /// Each with the number of its last use.
    searches: Vec<(u64, Search)>,
    uses: u64,
    /// The number of uses as the last tick began, and as this one did.
    tick_starts: [u64; 2],
}

impl Ground {
    /// Lends out the ground as the world is at this moment.
    pub fn with<R>(cx: &mut WorldCx, work: impl FnOnce(&mut Self, &mut WorldCx) -> R) -> Result<R, Refusal> {
        let settings = cx.service::<NavigationPlugin>()?.clone();
        cx.cache(|GroundCache(cache): &mut GroundCache, changes, cx| {
            let ground = match cache {
                Some(ground) if !changes.is_everything() => {
                    ground.followed.update(cx, changes, &mut ground.features);
                    ground.catch_up();
                    ground
                }
                _ => cache.insert(Self::of(cx, settings)),
            };
            work(ground, cx)
        })
    }

    pub fn of(cx: &impl Inspect, settings: Arc<NavigationPlugin>) -> Self {
        let (mut followed, mut features) = (Followed::default(), Features::new(settings.cell_size));
        followed.rebuild(cx, &mut features);
        let (extent, grids, searches) = (Err(PathError::NoMap), Vec::new(), Vec::new());
        let mut ground = Self { settings, followed, features, extent, grids, searches, uses: 0, tick_starts: [0; 2] };
        ground.catch_up();
        ground
    }

    /// Mends the chunks in which features have changed, and restarts the searches that have read one which now differs.
    fn catch_up(&mut self) {
        if self.features.dirty.is_empty() {
            return;
        }
        let dirty = std::mem::take(&mut self.features.dirty);
        self.features.prepare_search();
        let extent = Extent::of(&self.features, self.settings.cell_size);
        if std::mem::replace(&mut self.extent, extent) != extent {
            self.grids.clear();
            self.searches.clear();
        }
        let Ok(extent) = &self.extent else { return };
        let source = Source { features: &self.features, settings: &self.settings, extent };
        for grid in &mut self.grids {
            let footprint = grid.footprint;
            let mut corners: Vec<_> = dirty.iter().flat_map(|&it| extent.chunks_under(it, footprint.span)).collect();
            corners.sort_unstable_by_key(IVec2::to_array);
            corners.dedup();
            corners.retain(|&corner| grid.refill(source, corner));
            for (_, search) in self.searches.iter_mut().filter(|(_, it)| it.key.footprint == footprint) {
                if corners.iter().any(|&corner| search.has_read(corner)) {
                    search.restart();
                }
            }
        }
    }

    pub fn begin_tick(&mut self) {
        self.tick_starts = [self.tick_starts[1], self.uses];
        while self.take_spare(SPARE_SEARCHES + 1).is_some() {}
        let is_searched = |footprint| self.searches.iter().any(|(_, search)| search.key.footprint == footprint);
        self.grids.retain(|grid| grid.footprint.target.is_none() || is_searched(grid.footprint));
    }

    /// Takes the search that has been unused for longest, if at least this many are spare.
    fn take_spare(&mut self, least: usize) -> Option<Search> {
        let spare = || self.searches.iter().enumerate().filter(|(_, (used, _))| *used <= self.tick_starts[0]);
        let (oldest, _) = spare().min_by_key(|(_, (used, _))| *used).filter(|_| spare().count() >= least)?;
        Some(self.searches.swap_remove(oldest).1)
    }

    /// The grid for a walker.
    pub fn grid(&mut self, walker: &Walker) -> Result<Grid<'_>, PathError> {
        let at = self.grid_at(Footprint::of(walker, self.settings.cell_size)?)?;
        let source = Source {
            features: &self.features,
            settings: &self.settings,
            extent: self.extent.as_ref().map_err(|&it| it)?,
        };
        Ok(Grid { cells: &mut self.grids[at], source, radius: walker.radius })
    }

    fn grid_at(&mut self, footprint: Footprint) -> Result<usize, PathError> {
        let extent = self.extent.as_ref().map_err(|&error| error)?;
        if let Some(at) = self.grids.iter().position(|grid| grid.footprint == footprint) {
            return Ok(at);
        }
        let mut shared = (0..self.grids.len()).filter(|&at| self.grids[at].footprint.target.is_none());
        if shared.clone().count() >= KEPT_GRIDS
            && let Some(oldest) = shared.next()
        {
            let dropped = self.grids.remove(oldest).footprint;
            self.searches.retain(|(_, search)| search.key.footprint != dropped);
        }
        self.grids.push(Cells::new(footprint, extent));
        Ok(self.grids.len() - 1)
    }

    /// A search for a walker of its footprint, with that walker's grid.
    pub fn search(&mut self, key: SearchKey, radius: f32) -> Result<(&mut Search, Grid<'_>), PathError> {
        let grid = self.grid_at(key.footprint)?;
        let extent = self.extent?;
        self.uses += 1;
        let at = self.searches.iter().position(|(_, search)| search.key == key).unwrap_or_else(|| {
            // Paths are searched for one after another, so few of those are worth keeping.
            let paths = || self.searches.iter().enumerate().filter(|(_, (_, it))| it.key.start.is_some());
            let oldest =
                paths().min_by_key(|(_, (used, _))| *used).filter(|_| key.start.is_some() && paths().count() > 2);
            let spare = match oldest {
                Some((at, _)) => Some(self.searches.swap_remove(at).1),
                None => self.take_spare(SPARE_SEARCHES),
            };
            self.searches.push((0, Search::new(key, &extent, spare)));
            self.searches.len() - 1
        });
        let (used, search) = &mut self.searches[at];
        *used = self.uses;
        let source = Source {
            features: &self.features,
            settings: &self.settings,
            extent: self.extent.as_ref().map_err(|&it| it)?,
        };
        Ok((search, Grid { cells: &mut self.grids[grid], source, radius }))
    }

    /// Drops nearly all searches if there are more than `most`. A world that never ticks would otherwise keep every one.
    pub fn limit_fields(&mut self, most: usize) {
        if self.searches.len() > most {
            self.tick_starts = [self.uses; 2];
            self.begin_tick();
        }
    }
}

/// The ground as one walker finds it.
pub(super) struct Grid<'a> {
    pub cells: &'a mut Cells,
    pub source: Source<'a>,
    pub radius: f32,
}

/// Why there is no node for a position.
#[derive(Clone, Copy)]
pub(super) enum Unfit {
    OffMap,
    Blocked,
}

impl Unfit {
    pub fn as_start(self) -> PathError {
        if matches!(self, Self::OffMap) { PathError::StartOffMap } else { PathError::StartBlocked }
    }

    pub fn as_goal(self) -> PathError {
        if matches!(self, Self::OffMap) { PathError::GoalOffMap } else { PathError::GoalBlocked }
    }
}

impl Grid<'_> {
    pub fn footprint(&self) -> Footprint {
        self.cells.footprint
    }

    #[inline]
    pub fn cost(&mut self, node: IVec2) -> u8 {
        self.cells.cost(self.source, node)
    }

    #[inline]
    pub fn position(&self, node: IVec2) -> Vec2 {
        self.source.extent.position(node, self.footprint().span)
    }

    #[inline]
    pub fn ask(&mut self, search: &mut Search, node: IVec2, limit: u32) -> Answer {
        search.ask(self.cells, self.source, node, limit)
    }

    /// The node at a position. Beside a wall that may be blocked, and then it is the nearest on the same side of the wall.
    #[inline]
    pub fn node_at(&mut self, position: Vec2) -> Result<IVec2, Unfit> {
        let nearest = self.nearest_node(position);
        if position.is_finite() && self.cost(nearest) != BLOCKED {
            Ok(nearest)
        } else {
            self.node_near(position, nearest)
        }
    }

    #[inline]
    fn nearest_node(&self, position: Vec2) -> IVec2 {
        (self.source.extent.to_nodes(position, self.footprint().span) + 0.5).floor().as_ivec2()
    }

    #[inline]
    pub fn is_on_map(&mut self, position: Vec2) -> bool {
        self.cost(self.nearest_node(position)) != BLOCKED || self.source.is_on_map(position)
    }

    fn node_near(&mut self, position: Vec2, nearest: IVec2) -> Result<IVec2, Unfit> {
        if !self.source.is_on_map(position) {
            return Err(Unfit::OffMap);
        }
        let (extent, span) = (self.source.extent, self.footprint().span);
        let reach = i32::from(span) + 1;
        let mut free: Vec<_> =
            block([nearest - reach, nearest + reach]).filter(|&it| self.cost(it) != BLOCKED).collect();
        let distance = |&node: &IVec2| extent.position(node, span).distance_squared(position);
        free.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        free.into_iter().find(|&node| self.sees(position, self.position(node))).ok_or(Unfit::Blocked)
    }

    /// Whether a line meets no solid but those that it starts in.
    pub fn sees(&self, from: Vec2, to: Vec2) -> bool {
        let (point, mut sees) = (Primitive::Box(Rect { min: from, max: from }), true);
        let area = Rect { min: from.min(to), max: from.max(to) };
        self.source.features.solids_near(area, self.footprint(), |solid| {
            sees &= from == to || point.sweep(to - from, &solid, point.slack()).is_none();
        });
        sees
    }

    /// Whether the walker has room to stand at a position, by the shapes themselves.
    pub fn fits(&self, position: Vec2) -> bool {
        let (circle, mut fits) = (Primitive::Circle(position, self.radius), true);
        self.source.features.solids_near(circle.bounds(), self.footprint(), |solid| {
            fits &= circle.penetration(&solid).depth <= circle.tolerance();
        });
        fits
    }
}
