//! What a level remembers while it is out.

use std::collections::BTreeMap;

use callboard_core::tools::{Merge, NameKind, saved_name_if_any};
use callboard_core::{Controller, Cx, Describe, EndReason, FieldHint, Inspect, Link, Result, Var, WorldCx};
use serde::{Deserialize, Deserializer, Serialize};

pub(crate) const REMEMBERED: &str = "Remembered";

type Vars = BTreeMap<String, Var>;

/// Has a placed actor come back with its level as play left it: once destroyed it stays away, and otherwise it has the
/// variables that play gave it. Its controllers start afresh.
///
/// A spawn is not remembered, nor is a placement in a RON file that has neither an id nor a name of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remembered {
    /// The variables that its placement gives it. Only what differs from these is stored, so the rest follows a patch.
    placed: Vars,
    /// Whether a patch added this controller to an actor that was already in play. The merge has then set `placed`, and
    /// `awake` must not take it from variables that play may have changed.
    is_from_patch: bool,
    is_forgotten: bool,
}

impl Remembered {
    /// Forgets all that has happened so far, also to the actors that are there now. Call it for a new game, together
    /// with `open_level`.
    pub fn forget_all(cx: &mut WorldCx) -> Result {
        cx.resource_mut::<Memory>()?.0.clear();
        for actor in cx.actors::<Self>() {
            cx.of_mut::<Self>(actor)?.is_forgotten = true;
        }
        Ok(())
    }

    /// A handle is left out, since what it leads to is placed afresh too.
    fn changes(&self, now: &Vars) -> BTreeMap<String, Option<Var>> {
        let names = self.placed.keys().chain(now.keys());
        let changed = names.filter(|&name| self.placed.get(name) != now.get(name));
        let lasting = changed.filter(|&name| !matches!(now.get(name), Some(Var::Actor(_))));
        lasting.map(|name| (name.clone(), now.get(name).cloned())).collect()
    }
}

impl Controller for Remembered {
    fn describe(this: &mut Describe<Self>) {
        for field in ["placed", "is_from_patch", "is_forgotten"] {
            this.hint(field, FieldHint::Internal);
        }
    }

    fn awake(&mut self, cx: &mut Cx) -> Result {
        if self.is_from_patch {
            return Ok(());
        }
        let me = cx.me();
        let Some(link) = cx.link_to(me) else { return Ok(()) };
        self.placed = vars_of(cx);
        let fate = cx.resource::<Memory>()?.0.get(link.level()).and_then(|fates| fates.get(link.placement()));
        match fate.cloned() {
            Some(Fate::Destroyed) => _ = cx.destroy(me),
            Some(Fate::Changed(vars)) => {
                for (name, value) in vars {
                    match value {
                        Some(value) => cx.set_var(me, &name, value)?,
                        None => _ = cx.remove_var(me, &name),
                    }
                }
            }
            None => {}
        }
        Ok(())
    }

    fn end_play(&mut self, reason: EndReason, cx: &mut Cx) -> Result {
        let Some(link) = cx.link_to(cx.me()).filter(|_| !self.is_forgotten) else { return Ok(()) };
        // Taking this controller off an actor also ends its play as `Destroyed`.
        let is_gone = !cx.is_alive(cx.me()) && matches!(reason, EndReason::Destroyed | EndReason::LifeSpanExpired);
        let fate = if is_gone { Fate::Destroyed } else { Fate::Changed(self.changes(&vars_of(cx))) };
        cx.resource_mut::<Memory>()?.record(&link, fate);
        Ok(())
    }
}

/// Where a patch has added [`Remembered`] in a level that is loaded, what play has done there so far is remembered too.
pub(crate) fn remember_earlier_play(cx: &mut WorldCx, merge: &mut Merge) -> Result {
    for (link, actor, fresh) in merge.gained(cx, REMEMBERED) {
        if !cx.is_alive(actor) {
            cx.resource_mut::<Memory>()?.record(&link, Fate::Destroyed);
        } else if let Ok(added) = cx.of_mut::<Remembered>(actor) {
            *added = Remembered { is_from_patch: true, ..fresh.to()? };
        }
    }
    Ok(())
}

fn vars_of(cx: &Cx) -> Vars {
    cx.vars(cx.me()).map(|(name, value)| (name.to_owned(), value.clone())).collect()
}

#[derive(Clone, Serialize, Deserialize)]
enum Fate {
    Destroyed,
    /// The variables that play has set, or with `None` removed.
    Changed(BTreeMap<String, Option<Var>>),
}

type Fates = BTreeMap<String, BTreeMap<String, Fate>>;

/// By level and placement. These are no `Link`s, since a save is refused if a patch removes what one of those leads to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Memory(#[serde(deserialize_with = "renamed")] Fates);

impl Memory {
    /// A placement that play has left unchanged needs no entry.
    fn record(&mut self, link: &Link, fate: Fate) {
        let fates = self.0.entry(link.level().to_owned()).or_default();
        match fate {
            Fate::Changed(vars) if vars.is_empty() => fates.remove(link.placement()),
            fate => fates.insert(link.placement().to_owned(), fate),
        };
    }
}

/// While a save is read, this follows the patch's renames.
fn renamed<'de, D: Deserializer<'de>>(from: D) -> Result<Fates, D::Error> {
    let levels = Fates::deserialize(from)?.into_iter().filter_map(|(level, fates)| {
        let now = |placement: &str| saved_name_if_any(NameKind::Placement, &level, placement);
        let fates = fates.into_iter().filter_map(|(placement, fate)| Some((now(&placement)?, fate))).collect();
        Some((saved_name_if_any(NameKind::Level, "", &level)?, fates))
    });
    Ok(levels.collect())
}
