//! Random games are played and patched, again and again, and must stay as the model says.

use super::model::{Being, Content, Declared, Field, Model, Origin, Placement, Prefab as Design, Values};
use super::waits::{Waiting, with_quest};
use super::*;
use std::collections::{BTreeMap, BTreeSet};

const LEVELS: [&str; 2] = ["a", "b"];
/// Placements stand this far apart, and no chain of nudges takes one halfway to the next.
const SPACING: i32 = 1000;

fn renumber_speed(stats: &mut Value) -> Result {
    let old: Stats = stats.to()?;
    *stats = Value::of(&Stats { speed: old.speed + 1, ..old })?;
    Ok(())
}

fn with_values(mut prefab: Prefab, values: &Values) -> Prefab {
    for (field, &value) in values {
        let number = Value::Int(value.into());
        prefab = match field {
            Field::Speed => prefab.field("Stats", "speed", number),
            Field::Health => prefab.field("Stats", "health", number),
            Field::Gold => prefab.field("Stats", "gold", number),
            Field::Width => prefab.field("Ground", "width", number),
            Field::Reach => unreachable!("it is never written"),
            Field::Place => prefab.with(Spot { at: (value, 0) }),
            Field::Shield => prefab.with(Shield),
            Field::Tag => prefab.tagged("tag"),
            Field::Var => prefab.var("var", value),
        };
    }
    prefab
}

fn build(content: &Content) -> AppBuilder {
    let mut app = with_quest(game("", ""), &content.time_outs);
    app.progress_field("Stats", "gold");
    for design in &content.prefabs {
        let mut prefab = with_values(Prefab::new().with((Coin, Reach::default())), &design.values);
        for &(serial, speed) in &design.parts {
            let stats = Stats { speed, health: serial as i32, gold: 0 };
            prefab = prefab.part(Prefab::new().named(format!("part {serial}")).with(stats));
        }
        app.prefab(&design.name, if design.pooled { prefab.pooled(Pool::new()) } else { prefab });
    }
    for (name, placements) in LEVELS.iter().zip(&content.levels) {
        let mut level = Level::new();
        level.extend(placements.iter().map(|placement| {
            let prefab = Prefab::extending(&content.prefabs[placement.prefab].name).persistent(placement.persistent);
            with_values(placement.name.iter().fold(prefab, Prefab::named), &placement.overrides)
        }));
        app.level(*name, level);
    }
    for (declared, version) in content.versions.iter().zip(2..) {
        app.save_version(version, |changes| match *declared {
            Declared::Migration => changes.migration("Stats", renumber_speed),
            Declared::RenamedPrefab(old, new) => changes.renamed_prefab(old, new),
        });
    }
    app
}

struct Game {
    rng: Rng,
    serial: u32,
    content: Content,
    model: Model,
}

/// What one patch has done so far. Some pairs of edits would leave nothing to tell a placement by, and so are not made.
#[derive(Default)]
struct Edits {
    /// The prefabs of which placements were added, or removed, each with whether that one had a name.
    added: BTreeSet<(usize, bool)>,
    removed: BTreeSet<(usize, bool)>,
    /// The placements that were renamed or nudged.
    touched: BTreeSet<u32>,
}

impl Game {
    fn below(&mut self, count: usize) -> usize {
        self.rng.below(count as u32) as usize
    }

    /// Small, so that play often leaves a field at the very value that some build gives it.
    fn number(&mut self) -> i32 {
        self.rng.below(4) as i32
    }

    fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    fn edit(&mut self, edits: &mut Edits) {
        let (level, prefab, number, serial) = (self.below(2), self.below(3), self.number(), self.next_serial());
        let field = [Field::Speed, Field::Health, Field::Gold, Field::Width, Field::Var][self.below(5)];
        let (first, second, coin) = (self.below(1 << 20), self.below(1 << 20), self.rng.chance(0.5));
        let (kind, content) = (self.rng.below(17), &mut self.content);
        let (placements, design) = (&mut content.levels[level], &mut content.prefabs[prefab]);
        let clashes = |others: &BTreeSet<_>, prefab, is_named: bool| {
            others.contains(&(prefab, false)) || !is_named && others.contains(&(prefab, true))
        };
        let at = first % placements.len().max(1);
        match kind {
            0..=2 if !clashes(&edits.removed, prefab, coin) => {
                edits.added.insert((prefab, coin));
                let (name, overrides) =
                    (coin.then(|| format!("name {serial}")), [(Field::Place, serial as i32 * SPACING)].into());
                let placement = Placement { serial, prefab, name, persistent: number == 0, overrides };
                placements.insert(first % (placements.len() + 1), placement);
            }
            3 | 4 if placements.get(at).is_some_and(|it| !clashes(&edits.added, it.prefab, it.name.is_some())) => {
                let removed = placements.remove(at);
                edits.removed.insert((removed.prefab, removed.name.is_some()));
            }
            5 if !placements.is_empty() => {
                let other = second % placements.len();
                placements.swap(at, other);
            }
            6 if placements.get(at).is_some_and(|it| edits.touched.insert(it.serial)) => {
                *placements[at].overrides.entry(Field::Place).or_default() += 2 * number - 3;
            }
            7 if placements.get(at).is_some_and(|it| it.name.is_some() && edits.touched.insert(it.serial)) => {
                placements[at].name = Some(format!("name {serial}"));
            }
            8 if !placements.is_empty() => match placements[at].overrides.remove(&field) {
                Some(_) if coin => {}
                _ => _ = placements[at].overrides.insert(field, number),
            },
            9 | 10 => _ = design.values.insert(field, number),
            11 => {
                let field = [Field::Shield, Field::Tag, Field::Var][first % 3];
                if design.values.remove(&field).is_none() {
                    design.values.insert(field, 1);
                }
            }
            12 if coin || design.parts.is_empty() => {
                design.parts.insert(first % (design.parts.len() + 1), (serial, number))
            }
            12 => _ = design.parts.remove(first % design.parts.len()),
            13 if !design.parts.is_empty() => {
                design.parts.rotate_left(1);
                design.parts[0].1 = number;
            }
            14 => {
                // None is short enough to fire, as a game lasts fewer seconds than this.
                let (target, seconds) = ((first % 3) as u8, coin.then_some(1000.0 + 100.0 * f64::from(number)));
                content.time_outs.retain(|&(other, had)| other != target || had.is_none() && second % 2 == 0);
                content.time_outs.insert(0, (target, seconds));
                content.time_outs.insert(0, (target, None));
            }
            15 if coin => {
                content.versions.push(Declared::Migration);
                content.migrate();
            }
            16 if coin => {
                const NAMES: [[&str; 2]; 3] = [["bat", "moth"], ["orc", "troll"], ["slime", "jelly"]];
                let [old, new] =
                    if design.name == NAMES[prefab][0] { NAMES[prefab] } else { [NAMES[prefab][1], NAMES[prefab][0]] };
                design.name = new.into();
                content.versions.push(Declared::RenamedPrefab(old, new));
            }
            _ => {}
        }
    }

    fn new(seed: u64) -> (Self, World, Actor) {
        let mut game = Self { rng: Rng::new(seed, 0), serial: 0, content: Content::default(), model: Model::default() };
        for name in ["bat", "orc", "slime"] {
            let mut values =
                Values::from([Field::Speed, Field::Health, Field::Gold, Field::Width].map(|it| (it, game.number())));
            values.insert(Field::Place, 0);
            let pooled = game.rng.chance(0.3);
            game.content.prefabs.push(Design { name: name.into(), values, parts: Vec::new(), pooled });
        }
        (0..60).for_each(|_| game.edit(&mut Edits::default()));
        let mut world = start(&build(&game.content));
        world.step(Inputs::new().join(Player::FIRST));
        game.model.open(&game.content, 0);
        game.model.timers = (0..3).filter_map(|target| Some((target, game.content.seconds_to(target)?))).collect();
        let quest = world.edit(|cx| {
            cx.spawn(Machine::new(Waiting::default())).and_then(|it| cx.set_persistent(it, true).map(|()| it))
        });
        (game, world, quest.unwrap())
    }

    fn play(&mut self, world: &mut World) -> Result {
        let (kind, number, prefab, level) = (self.rng.below(16), self.number(), self.below(3), self.below(2));
        let (at, model) = (self.below(self.model.beings.len().max(1)), &mut self.model);
        match (kind, model.beings.get_mut(at)) {
            (0, _) => {
                world.edit(|cx| cx.open_level(LEVELS[level]))?;
                model.open(&self.content, level);
            }
            (1 | 2, _) => {
                world.edit(|cx| cx.spawn(Spawn::prefab(&self.content.prefabs[prefab].name)))?;
                model.start(&self.content, Origin::Spawned(prefab));
            }
            (3, _) | (_, None) => {
                world.step(&Inputs::new());
                model.timers.values_mut().for_each(|left| *left -= 1.0);
            }
            (4 | 5, Some(being)) => {
                world.edit(|cx| cx.destroy(being.handle.unwrap()));
                model.beings.remove(at);
                model.loot += 1;
            }
            (_, Some(being)) => world.edit(|cx| change(being, kind, number, cx))?,
        }
        Ok(())
    }

    /// Finds the actors that the model has no handles for yet, and compares all.
    fn check(&mut self, world: &World, quest: Actor) {
        let mut unknown: BTreeSet<Actor> = world.actors::<Coin>().collect();
        for handle in self.model.beings.iter().filter_map(|being| being.handle) {
            assert!(unknown.remove(&handle), "{handle} is gone");
        }
        for being in &mut self.model.beings {
            let is_it = |&it: &Actor| world.of::<Spot>(it).unwrap().at.0 == being.values[&Field::Place];
            let handle = being.handle.or_else(|| unknown.take(&unknown.iter().copied().find(is_it)?));
            let handle = *being.handle.insert(handle.unwrap_or_else(|| panic!("{being:?} was not placed")));
            assert_eq!(observe(world, handle), (being.values.clone(), being.parts.clone()), "{being:?}");
        }
        assert_eq!(unknown, BTreeSet::new(), "these should not be there");

        let count = |line: &str| logged(world).iter().filter(|it| *it == line).count();
        assert_eq!((count("coin began"), count("coin Destroyed")), (self.model.starts, self.model.loot));
        assert_eq!(world.actors::<Marker>().len(), self.model.beings.len(), "`construct` spawns one for each");
        let timers: BTreeMap<_, _> = world.timers(quest).into_iter().map(|timer| (timer.purpose, timer.left)).collect();
        let expected =
            self.model.timers.iter().map(|(target, &left)| (format!("time-out to Done{target}"), secs(left)));
        assert_eq!(timers, expected.collect());
    }
}

/// Does the same to an actor and to its model.
fn change(being: &mut Being, kind: u32, number: i32, cx: &mut WorldCx) -> Result {
    let (actor, values) = (being.handle.unwrap(), &mut being.values);
    let mut set = |field, value| values.insert(field, value).map_or(value, |_| value);
    match kind {
        6 => cx.of_mut::<Stats>(actor)?.speed = set(Field::Speed, number),
        7 => cx.of_mut::<Stats>(actor)?.health = set(Field::Health, number),
        8 => cx.of_mut::<Reach>(actor)?.constructed = set(Field::Reach, number),
        9 => cx.of_mut::<Spot>(actor)?.at.0 = set(Field::Place, number * SPACING),
        10 => cx.set_var(actor, "var", set(Field::Var, number))?,
        11 if number < 2 => cx.set_tag(actor, "tag", set(Field::Tag, 1) == 1)?,
        11 => _ = (cx.set_tag(actor, "tag", false)?, values.remove(&Field::Tag)),
        12 if number < 2 => _ = (cx.add(actor, Shield)?, set(Field::Shield, 1)),
        12 => _ = (cx.remove::<Shield>(actor)?, values.remove(&Field::Shield)),
        13 => {
            cx.possess(Player::FIRST, actor)?;
            being.possessed = true;
        }
        _ => {
            let Some(part) = cx.children(actor).find(|&child| cx.is_part(child)) else { return Ok(()) };
            let serial = cx.of::<Stats>(part)?.health as u32;
            if kind == 14 {
                cx.destroy(part);
                being.parts.remove(&serial);
            } else {
                cx.of_mut::<Stats>(part)?.speed = number;
                being.parts.insert(serial, number);
            }
        }
    }
    Ok(())
}

fn observe(world: &World, actor: Actor) -> (Values, BTreeMap<u32, i32>) {
    let stats = world.of::<Stats>(actor).unwrap();
    let all = [
        (Field::Speed, Some(stats.speed)),
        (Field::Health, Some(stats.health)),
        (Field::Gold, Some(stats.gold)),
        (Field::Width, Some(world.of::<Ground>(actor).unwrap().width)),
        (Field::Reach, Some(world.of::<Reach>(actor).unwrap().constructed)),
        (Field::Place, Some(world.of::<Spot>(actor).unwrap().at.0)),
        (Field::Shield, world.has::<Shield>(actor).then_some(1)),
        (Field::Tag, world.tags(actor).next().map(|_| 1)),
        (Field::Var, world.var(actor, "var").ok()),
    ];
    let parts: Vec<_> = world.children(actor).filter_map(|part| world.of::<Stats>(part).ok()).collect();
    let speeds: BTreeMap<_, _> = parts.iter().map(|stats| (stats.health as u32, stats.speed)).collect();
    assert_eq!(parts.len(), speeds.len(), "a part is there twice");
    (all.into_iter().filter_map(|(field, value)| Some((field, value?))).collect(), speeds)
}

/// `CALLBOARD_PATCHES` gives another number of patches, and `CALLBOARD_FUZZ_FROM` the seed of the first game.
#[test]
fn random_games_follow_random_patches_as_a_plain_model_does() {
    const CHAIN: u64 = 10;
    let setting = |name, default| std::env::var(name).map_or(default, |number: String| number.parse().unwrap());
    for seed in (setting("CALLBOARD_FUZZ_FROM", 0)..).take((setting("CALLBOARD_PATCHES", 300) / CHAIN) as usize) {
        // The test runner shows this only on a failure, whose seed is then the last line.
        println!("game {seed}");
        let (mut game, mut world, quest) = Game::new(seed);
        for _ in 0..CHAIN {
            for _ in 0..game.below(10) {
                game.check(&world, quest);
                game.play(&mut world).unwrap();
            }
            game.check(&world, quest);

            // A player may have missed any number of builds, so a patch is one edit or several.
            let (old, mut edits) = (game.content.clone(), Edits::default());
            (0..[1, 3, 12][game.below(3)]).for_each(|_| game.edit(&mut edits));
            game.model.patch(&old, &game.content);
            let (later, _) = loaded(&world, &build(&game.content));
            // What a save version declares is for saves alone.
            if old.versions.len() == game.content.versions.len() {
                world.reload(later.app()).unwrap();
                assert_eq!(world.checksum(), later.checksum());
            } else {
                world = later;
            }
            game.check(&world, quest);
        }
        assert_eq!(World::from_bytes(world.app(), &world.to_bytes().unwrap()).unwrap().checksum(), world.checksum());
    }
}
