//! Keeps the levels around some actors loaded.

use std::collections::BTreeSet;

use callboard_2d::{Spatial, Transform};
use callboard_core::tools::{Merge, NameKind, saved_name};
use callboard_core::{
    Actor, Controller, Cx, Describe, DescribeSystem, Error, FieldHint, Inspect, LevelId, Phase, Result, System, WorldCx,
};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Area, Atlas};

/// Keeps the imported level that its actor is in loaded, with that level's neighbours, and removes the other
/// imported levels of that world. It makes its actor persistent, so that it outlives the level that placed it.
///
/// Several actors may have one; a level stays while any of them needs it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StreamLevels {
    #[serde(deserialize_with = "saved_level")]
    inside: Option<String>,
}

impl StreamLevels {
    /// The level that its actor is in, or was in last.
    pub fn inside(&self) -> Option<&str> {
        self.inside.as_deref()
    }

    /// That level's place in the world.
    pub fn area<'a>(&self, cx: &'a impl Inspect) -> Option<&'a Area> {
        cx.service::<Atlas>().ok()?.area(self.inside()?)
    }

    /// That level while it is loaded, to restart it or to compare with an actor's `level_of`.
    pub fn level(&self, cx: &impl Inspect) -> Option<LevelId> {
        cx.levels().find(|&(_, name)| Some(name) == self.inside()).map(|(id, _)| id)
    }

    /// Says which level its actor is in, where its position cannot: on another floor, or in another world.
    pub fn enter(&mut self, level: impl Into<String>) {
        self.inside = Some(level.into());
    }
}

impl Controller for StreamLevels {
    fn describe(this: &mut Describe<Self>) {
        this.hint("inside", FieldHint::Internal);
        this.requires::<Transform>();
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        let me = cx.me();
        Ok(cx.set_persistent(cx.actor_of(me).unwrap_or(me), true)?)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Streaming {
    /// The levels that actors were in at the last tick. Levels of their worlds are removed once nobody needs them.
    #[serde(deserialize_with = "saved_levels")]
    occupied: BTreeSet<String>,
    /// How many levels were loaded once the last changes were made.
    loaded: usize,
}

impl System for Streaming {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.in_phase(Phase::AfterSimulate, Self::stream);
    }
}

impl Streaming {
    fn stream(&mut self, cx: &mut WorldCx) -> Result {
        let Ok(atlas) = cx.service::<Atlas>().cloned() else { return Ok(()) };
        let mut occupied = Vec::new();
        for actor in cx.actors::<StreamLevels>() {
            occupied.extend(locate(actor, &atlas, cx)?);
        }
        let names: BTreeSet<&str> = occupied.iter().map(|area| area.name()).collect();
        let moved = !names.iter().copied().eq(self.occupied.iter().map(String::as_str));
        if occupied.is_empty() || !moved && self.loaded == cx.levels().count() {
            return Ok(());
        }
        let mut wanted = names.clone();
        wanted.extend(occupied.iter().flat_map(|area| atlas.neighbors(area)).map(Area::name));
        let left = self.occupied.iter().filter_map(|name| atlas.area(name));
        let worlds: BTreeSet<_> = occupied.iter().copied().chain(left).map(|area| &area.world).collect();

        let loaded: Vec<_> = cx.levels().map(|(id, name)| (id, name.to_owned())).collect();
        self.loaded = loaded.len();
        for name in wanted.iter().filter(|name| loaded.iter().all(|(_, other)| other != *name)) {
            cx.add_level(name)?;
            self.loaded += 1;
        }
        for (id, name) in &loaded {
            if !wanted.contains(&**name) && atlas.area(name).is_some_and(|area| worlds.contains(&area.world)) {
                cx.remove_level(*id)?;
                self.loaded -= 1;
            }
        }
        self.occupied = names.into_iter().map(str::to_owned).collect();
        Ok(())
    }
}

/// Has the next tick work out the neighbours afresh, since a patch may have changed which levels touch.
pub(crate) fn stream_again(cx: &mut WorldCx, _: &mut Merge) -> Result {
    cx.system_mut::<Streaming>()?.loaded = 0;
    Ok(())
}

/// The level that an actor is in, which its `StreamLevels` is told.
fn locate<'a>(actor: Actor, atlas: &'a Atlas, cx: &mut WorldCx) -> Result<Option<&'a Area>> {
    let loaded = |area: &&Area| cx.levels().any(|(_, name)| name == area.name());
    let told = cx.of::<StreamLevels>(actor)?.inside();
    let last =
        told.map(|name| atlas.area(name).ok_or_else(|| Error::msg(format!("no imported level is called {name:?}"))));
    let own = || cx.levels().find(|(id, _)| Some(*id) == cx.level_of(actor)).and_then(|(_, name)| atlas.area(name));
    let Some(from) = last.transpose()?.or_else(own).or_else(|| atlas.areas().iter().find(loaded)) else {
        return Ok(None);
    };
    let area = atlas.area_at(from, cx.world_position(actor)?).unwrap_or(from);
    if told != Some(area.name()) {
        cx.of_mut::<StreamLevels>(actor)?.enter(area.name());
    }
    Ok(Some(area))
}

/// What a level that a save names is called now; `None` if it was removed.
fn level_now(saved: String) -> Option<String> {
    saved_name(NameKind::Level, "", &saved).map(Into::into)
}

fn saved_level<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Option::deserialize(from)?.and_then(level_now))
}

fn saved_levels<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeSet<String>, D::Error> {
    Ok(Vec::deserialize(from)?.into_iter().filter_map(level_now).collect())
}
