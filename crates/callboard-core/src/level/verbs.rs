//! Asking for levels to come and go.

use super::loaded::LevelRequest;
use crate::base::{Actor, LevelId, Limits, Refusal};
use crate::cx::WorldCx;
use smol_str::SmolStr;

impl WorldCx<'_> {
    /// At the end of this tick, ends every actor that is not persistent and loads this level as the main one.
    pub fn open_level(&mut self, name: &str) -> Result<LevelId, Refusal> {
        self.request_new(name, LevelRequest::Open)
    }

    /// At the end of this tick, loads a level beside the others. The same level can be added many times.
    pub fn add_level(&mut self, name: &str) -> Result<LevelId, Refusal> {
        self.request_new(name, |id, name| LevelRequest::Add(id, name, None))
    }

    /// Like [`add_level`](Self::add_level), with the level's placements as children of `anchor`, so that they take
    /// its place in space. The level is removed when the anchor ends.
    pub fn add_level_under(&mut self, name: &str, anchor: Actor) -> Result<LevelId, Refusal> {
        self.read().alive(anchor)?;
        self.request_new(name, |id, name| LevelRequest::Add(id, name, Some(anchor)))
    }

    /// At the end of this tick, ends the level's actors, other than persistent ones, and unloads it.
    pub fn remove_level(&mut self, level: LevelId) -> Result<(), Refusal> {
        self.request_for(level, LevelRequest::Remove(level))
    }

    /// At the end of this tick, ends the level's actors, other than persistent ones, and places them afresh.
    pub fn restart_level(&mut self, level: LevelId) -> Result<(), Refusal> {
        self.request_for(level, LevelRequest::Restart(level))
    }

    /// Lets an actor and what is below it travel on when its level ends. If its parent goes with a level, it becomes a
    /// root where it stands. It still ends with a parent that is destroyed.
    ///
    /// What travels on is not placed again while it lives.
    pub fn set_persistent(&mut self, actor: Actor, persistent: bool) -> Result<(), Refusal> {
        self.read().living_actor(actor)?;
        self.records.state.nodes.details_mut(actor).persistent = persistent;
        Ok(())
    }

    fn request_new(
        &mut self,
        name: &str,
        request: impl FnOnce(LevelId, SmolStr) -> LevelRequest,
    ) -> Result<LevelId, Refusal> {
        self.catalog.content.level(name)?;
        let id = LevelId(self.records.state.levels.last_id + 1);
        self.request(request(id, name.into()))?;
        self.records.state.levels.last_id = id.0;
        Ok(id)
    }

    fn request_for(&mut self, level: LevelId, request: LevelRequest) -> Result<(), Refusal> {
        if self.records.state.levels.expects(level) { self.request(request) } else { Err(Refusal::NoSuchLevel(level)) }
    }

    fn request(&mut self, request: LevelRequest) -> Result<(), Refusal> {
        let requests = &mut self.records.state.levels.requests;
        Limits::check(requests.len() + 1, u16::MAX.into(), "changes to levels in one tick")?;
        // Two players who die in one tick should restart their level once.
        let same = |other: &LevelRequest| matches!((other, &request), (LevelRequest::Restart(a), LevelRequest::Restart(b)) if a == b);
        if !matches!(request, LevelRequest::Restart(_)) || !requests.iter().any(same) {
            requests.push(request);
        }
        Ok(())
    }
}
