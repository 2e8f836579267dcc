//! A plain model of a game under patches. It knows each placement, prefab and part by a serial number, which the
//! runtime never sees.

use callboard_core::Actor;
use std::collections::BTreeMap;

/// Every value is a number, and one that is not there is left out: a controller, a tag, a variable or an override.
pub type Values = BTreeMap<Field, i32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Speed,
    Health,
    /// It is declared as progress.
    Gold,
    Width,
    /// `construct` makes it twice the width.
    Reach,
    Place,
    Shield,
    Tag,
    Var,
}

#[derive(Clone, Debug)]
pub struct Prefab {
    pub name: String,
    pub values: Values,
    /// Each part's serial, which its name is made of, and its speed.
    pub parts: Vec<(u32, i32)>,
    pub pooled: bool,
}

#[derive(Clone, Debug)]
pub struct Placement {
    pub serial: u32,
    pub prefab: usize,
    pub name: Option<String>,
    pub persistent: bool,
    pub overrides: Values,
}

#[derive(Clone, Debug, Default)]
pub struct Content {
    pub prefabs: Vec<Prefab>,
    pub levels: [Vec<Placement>; 2],
    /// A target and its seconds, or with none a transition that only takes up a number.
    pub time_outs: Vec<(u8, Option<f64>)>,
    /// What each save version after the first declares.
    pub versions: Vec<Declared>,
}

#[derive(Clone, Debug)]
pub enum Declared {
    /// Every speed is counted from one higher.
    Migration,
    RenamedPrefab(&'static str, &'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// A level, and a placement's serial.
    Placed(usize, u32),
    Spawned(usize),
    /// Its placement was removed, and it stayed.
    Gone,
}

#[derive(Clone, Debug)]
pub struct Being {
    /// `None` until it has been found in the world.
    pub handle: Option<Actor>,
    pub origin: Origin,
    pub values: Values,
    /// The speed of each living part.
    pub parts: BTreeMap<u32, i32>,
    pub persistent: bool,
    pub possessed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub level: usize,
    pub beings: Vec<Being>,
    pub starts: usize,
    pub loot: usize,
    /// The seconds that are left of the time-out to each target.
    pub timers: BTreeMap<u8, f64>,
}

impl Content {
    /// An actor as it is once it has started, unless its placement is gone.
    pub fn fresh(&self, origin: Origin) -> Option<Being> {
        let (prefab, placement) = match origin {
            Origin::Placed(level, serial) => {
                let placement = self.levels[level].iter().find(|placement| placement.serial == serial)?;
                (&self.prefabs[placement.prefab], Some(placement))
            }
            Origin::Spawned(prefab) => (&self.prefabs[prefab], None),
            Origin::Gone => return None,
        };
        let mut values = prefab.values.clone();
        values.extend(placement.into_iter().flat_map(|placement| placement.overrides.clone()));
        values.insert(Field::Reach, 2 * values[&Field::Width]);
        let (parts, persistent) = (prefab.parts.iter().copied().collect(), placement.is_some_and(|it| it.persistent));
        Some(Being { handle: None, origin, values, parts, persistent, possessed: false })
    }

    pub fn seconds_to(&self, target: u8) -> Option<f64> {
        self.time_outs.iter().find_map(|&(other, seconds)| seconds.filter(|_| other == target))
    }

    /// What one [`Declared::Migration`] does to the content.
    pub fn migrate(&mut self) {
        for prefab in &mut self.prefabs {
            migrate(&mut prefab.values, prefab.parts.iter_mut().map(|(_, speed)| speed));
        }
        self.levels.iter_mut().flatten().for_each(|placement| migrate(&mut placement.overrides, [].into_iter()));
    }
}

fn migrate<'a>(values: &'a mut Values, parts: impl Iterator<Item = &'a mut i32>) {
    values.get_mut(&Field::Speed).into_iter().chain(parts).for_each(|speed| *speed += 1);
}

/// Each entry that is as it was follows, which may add it or remove it.
fn follow<K: Ord + Copy>(live: &mut BTreeMap<K, i32>, old: &BTreeMap<K, i32>, new: &BTreeMap<K, i32>) {
    for &key in old.keys().chain(new.keys()) {
        if live.get(&key) == old.get(&key) {
            match new.get(&key) {
                Some(&value) => live.insert(key, value),
                None => live.remove(&key),
            };
        }
    }
}

impl Model {
    pub fn start(&mut self, content: &Content, origin: Origin) {
        self.beings.extend(content.fresh(origin));
        self.starts += 1;
    }

    pub fn open(&mut self, content: &Content, level: usize) {
        self.level = level;
        self.beings.retain(|being| being.persistent);
        for origin in content.levels[level].iter().map(|placement| Origin::Placed(level, placement.serial)) {
            if self.beings.iter().all(|being| being.origin != origin) {
                self.start(content, origin);
            }
        }
    }

    pub fn patch(&mut self, old: &Content, new: &Content) {
        let mut old = old.clone();
        for _ in new.versions[old.versions.len()..].iter().filter(|it| matches!(it, Declared::Migration)) {
            old.migrate();
            self.beings.iter_mut().for_each(|being| migrate(&mut being.values, being.parts.values_mut()));
        }
        self.beings.retain_mut(|being| match (old.fresh(being.origin), new.fresh(being.origin), being.origin) {
            (Some(was), Some(mut is), _) => {
                is.values.insert(Field::Gold, was.values[&Field::Gold]);
                follow(&mut being.values, &was.values, &is.values);
                follow(&mut being.parts, &was.parts, &is.parts);
                being.parts.retain(|part, _| is.parts.contains_key(part));
                true
            }
            (Some(_), None, Origin::Placed(level, _)) => {
                being.origin = Origin::Gone;
                being.possessed || level != self.level
            }
            _ => true,
        });
        let level = self.level;
        for origin in new.levels[level].iter().map(|placement| Origin::Placed(level, placement.serial)) {
            if old.fresh(origin).is_none() {
                self.start(new, origin);
            }
        }
        let left = |target| {
            let run = old.seconds_to(target).map_or(0.0, |was| was - self.timers[&target]);
            Some((target, new.seconds_to(target)? - run))
        };
        self.timers = (0..3).filter_map(left).collect();
    }
}
