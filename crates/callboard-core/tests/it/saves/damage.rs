//! Bytes that are cut, altered, foreign or forged.

use super::{changes::fixture, zoo};
use callboard_core::*;
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::xxh3_64;

/// Gives altered bytes the hash that they need to get to the decoder.
fn reseal(bytes: &mut [u8]) {
    if let Some((sealed, hash)) = bytes.split_last_chunk_mut() {
        *hash = xxh3_64(sealed).to_le_bytes();
    }
}

fn recorded(app: &App, seed: u64, from: u64) -> Vec<u8> {
    let mut world = zoo::after(app, seed, from);
    let mut recording = Recording::new(&world);
    for tick in 0..30 {
        if tick % 10 == 5 {
            world.edit(|cx| cx.spawn(Spawn::prefab("lion"))).unwrap();
        }
        recording.step(&mut world, &zoo::inputs(tick));
    }
    recording.to_bytes().unwrap()
}

fn each_damage(bytes: &[u8], mut refused: impl FnMut(&[u8]) -> SaveError) {
    for at in 0..bytes.len() {
        let mut altered = bytes.to_vec();
        altered[at] ^= 1 << (at % 8);
        for error in [refused(&bytes[..at]), refused(&altered)] {
            assert!(matches!((at, &error), (..8, SaveError::WrongKind(_)) | (8.., SaveError::Damaged(_))), "{error}");
        }
    }
}

#[test]
fn a_save_cut_or_altered_at_any_byte_is_refused_and_the_world_is_untouched() {
    let mut world = zoo::after(&zoo::app(), 1, 40);
    let before = world.checksum();
    each_damage(&zoo::after(world.app(), 0, 10).to_bytes().unwrap(), |bytes| world.load(bytes).unwrap_err());
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_replay_cut_or_altered_at_any_byte_is_refused() {
    let app = zoo::app();
    each_damage(&recorded(&app, 0, 0), |bytes| Recording::from_bytes(&app, bytes).unwrap_err());
}

#[test]
fn another_game_a_newer_build_and_the_wrong_kind_of_bytes_are_named() {
    let mut world = zoo::after(&zoo::app(), 1, 40);
    let before = world.checksum();
    let mut refusal = |bytes: &[u8]| world.load(bytes).unwrap_err().to_string();
    let save_of = |app: &mut AppBuilder| World::new(&app.build().unwrap(), 0).to_bytes().unwrap();
    assert_eq!(refusal(&save_of(zoo::builder().name("Farm\n"))), r"it belongs to the game `Farm\n`, and this is `Zoo`");
    assert_eq!(
        refusal(&save_of(zoo::builder().save_version(4, |changes| changes))),
        "it is from a newer build: this one reads saves up to version 1, not version 4"
    );
    let mut future = save_of(&mut zoo::builder());
    future[8] = 3;
    reseal(&mut future);
    assert_eq!(refusal(&future), "it is from a newer build: this one reads a save up to format 2, not format 3");
    assert_eq!(refusal(&recorded(&zoo::app(), 0, 0)), "it is a replay, not a save");
    assert_eq!(refusal(b"(format: 1)"), "it is not a callboard save");
    assert_eq!(world.checksum(), before);
}

#[test]
fn endless_nesting_and_huge_lengths_are_refused() {
    let app = zoo::app();
    for opening in [11, 12, 13, 14, 15] {
        let bytes = [vec![0], vec![opening; 1 << 20]].concat();
        assert!(app.decode::<Time>(&bytes).unwrap_err().to_string().contains("levels of nesting"));
    }
    assert!(app.decode::<String>(&[0, 7, 0xff, 0xff, 0xff, 0xff, 0x0f]).unwrap_err().to_string().contains("it ends"));
    assert!(app.decode::<String>(&[0xff, 0xff, 0xff, 0xff, 0x0f]).unwrap_err().to_string().contains("names"));
}

#[test]
fn a_forged_list_of_records_that_would_fill_the_memory_is_refused() {
    let app = zoo::app();
    let mut bytes = recorded(&app, 0, 0);
    // A list of steps is added, each of which is `()`: one byte.
    let end = bytes.len() - 8;
    bytes.splice(end..end, [vec![13], vec![0; 4 << 20], vec![16]].concat());
    reseal(&mut bytes);
    let error = Recording::from_bytes(&app, &bytes).unwrap_err().to_string();
    assert!(error.starts_with("it is damaged: ") && error.ends_with("it is too large to unfold"), "{error}");
}

#[test]
fn a_forged_difference_is_refused_by_name() {
    const ONE_STEP: [u8; 4] = [13, 17, 0, 16];
    let (app, world) = (zoo::app(), World::new(&zoo::app(), 0));
    let original = Recording::of(world.snapshot(), [Inputs::new()]).to_bytes().unwrap();
    let with = |pieces: &[&[u8]]| {
        let mut bytes = [&original[..original.len() - 8], &pieces.concat(), &[0; 8]].concat();
        reseal(&mut bytes);
        Recording::from_bytes(&app, &bytes)
    };
    // Each edit keeps and skips so many bytes, and inserts none.
    let difference = |edits: &[[u64; 2]]| {
        let number = |number: u64| app.encode(&number).unwrap()[1..].to_vec();
        let edits = edits.iter().flat_map(|&[keep, skip]| [number(keep), number(skip), vec![8, 0]]);
        [vec![14], edits.flatten().collect(), vec![16]].concat()
    };
    let len = world.to_bytes().unwrap().len() as u64;
    let same = difference(&[[len, 0]]);
    assert_eq!(Replay::new(with(&[&same, &ONE_STEP]).unwrap()).seek(2), Ok(()));

    for edits in [&[][..], &[[len, 1]], &[[len - 1, 0]], &[[len, 0], [len, 0]], &[[u32::MAX.into(); 2]]] {
        let error = with(&[&difference(edits), &ONE_STEP]).unwrap_err().to_string();
        assert_eq!(error, "it is damaged: a difference does not fit the world before it");
    }
    for pieces in [&[&same[..], &[13, 16]][..], &[&same, &[13, 16], &same, &ONE_STEP]] {
        let error = with(pieces).unwrap_err().to_string();
        assert_eq!(error, "it is damaged: a difference between snapshots lacks a tick before or after it");
    }
    let cut = with(&[&difference(&[[len - 20, 20]]), &ONE_STEP]).unwrap();
    let error = Replay::new(cut).seek(2).unwrap_err().to_string();
    assert!(
        error.ends_with("before step 2 cannot be loaded, as it is damaged: it was cut short or altered"),
        "{error}"
    );

    // Loading and seeking pay for the differences, and not for a world at each of them.
    let many = [&same[..], &ONE_STEP].concat().repeat(5_000);
    let counted = allocation_counter::measure(|| Replay::new(with(&[&many]).unwrap()).seek(usize::MAX).unwrap());
    assert!(counted.bytes_total < 5_000 * len, "{} bytes for worlds of {len}", counted.bytes_total);
}

/// Makes a few changes. Most keep the document whole, so that they reach the checks of the world's structure.
fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    const HUGE: [&[u8]; 4] = [
        &[3, 0xff, 0xff, 0xff, 0xff, 0x0f],
        &[3, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1],
        &[3, 0xff, 0xff, 3],
        &[3, 0xff, 1],
    ];
    for _ in 0..1 + rng.below(3) * rng.below(2) {
        let mut place = || 12 + rng.below(bytes.len() as u32 - 24) as usize;
        let (from, other) = (place(), place());
        let next = |from, wanted: &dyn Fn(u8) -> bool| (from..bytes.len() - 12).find(|&at| wanted(bytes[at]));
        let tagged = |from, tags: &[u8]| next(from, &|byte| tags.contains(&byte)).unwrap_or(from);
        let (number, length) = (next(from, &|byte| byte >= 128).unwrap_or(from), 1 + rng.below(40) as usize);
        let (at, removed, new) = match rng.below(13) {
            0 | 1 => (number, 1, vec![128 + rng.below(24) as u8]),
            2 => (number, 1, HUGE[rng.below(4) as usize].to_vec()),
            3 => (tagged(from, &[1, 2]), 1, vec![1 + rng.below(2) as u8]),
            4 => (tagged(from, &[9]) + 1, 2, vec![rng.below(30) as u8, 1 + rng.below(3) as u8]),
            5 => (tagged(from, &[10]), 1, vec![11, 9, rng.below(30) as u8, 1 + rng.below(2) as u8]),
            6 => (tagged(from, &[11]), 4, vec![10]),
            // Another variant, or another type's name.
            7 => (tagged(from, &[18, 19]) + 1, 1, vec![bytes[tagged(other, &[18, 19]) + 1]]),
            8 => {
                let text = |at: usize| at..(at + 2 + usize::from(bytes[at + 1])).min(bytes.len());
                (tagged(from, &[7]), text(tagged(from, &[7])).len(), bytes[text(tagged(other, &[7]))].to_vec())
            }
            9 => (tagged(from, &[3]) + 1 + rng.below(4) as usize, 1, vec![rng.u32() as u8 | 128]),
            10 => (from, 1, vec![rng.u32() as u8]),
            11 => (from, length, vec![]),
            _ => (from, 0, bytes[other..(other + length).min(bytes.len())].to_vec()),
        };
        bytes.splice(at..(at + removed).min(bytes.len()), new);
    }
    reseal(bytes);
}

/// Whatever is accepted must play on, end, and save again. Hooks may fail, but nothing may panic.
fn exercise(mut world: World) {
    world.validate().unwrap();
    world.on_fault(|fault| assert!(!fault.is_panic(), "{fault}"));
    let mut copy = World::from_bytes(world.app(), &world.to_bytes().unwrap()).unwrap();
    copy.on_fault(|_| {});
    for _ in 0..25 {
        zoo::step(&mut world);
        zoo::step(&mut copy);
    }
    assert_eq!(world.checksum(), copy.checksum());
    world.render(Frame::new(0.0, 0.0));
    world.step(Inputs::new().leave(Player::FIRST));
    world.shut_down(EndReason::Quit);
    world.to_bytes().unwrap();
}

/// `CALLBOARD_FUZZ_SECONDS` makes it run that much longer, and `CALLBOARD_FUZZ_FROM` gives its first case.
#[test]
fn forged_bytes_behind_a_valid_hash_are_refused_or_give_a_world_that_plays() {
    let setting = |name| std::env::var(name).map_or(0, |number: String| number.parse().unwrap());
    let (first, until) = (setting("CALLBOARD_FUZZ_FROM"), Duration::from_secs(setting("CALLBOARD_FUZZ_SECONDS")));
    let app = zoo::builder().limits(|limits| limits.events = 500).build().unwrap();
    let mut later = app.to_builder();
    later.save_version(2, |changes| {
        changes.renamed_level("wing", "yard").removed_prefab("cub").removed_placement("wing", "old");
        changes.removed_type("Clock").removed_type("Meal").removed_type("Vet").removed_field("Keeper", "later")
    });
    let later = later.build().unwrap();
    let (lion, cub) = (Prefab::extending("lion"), Prefab::extending("cub"));
    let mut patched = app.to_builder();
    patched.level("wing", Level::new().place(cub).place(lion.clone()).place(lion.named("old").persistent(true)));
    let patched = patched.build().unwrap();
    let ages = [(0, 3), (1, 45), (2, 90), (3, 160)];
    let mut saves = ages.map(|(seed, ticks)| zoo::after(&app, seed, ticks).to_bytes().unwrap()).to_vec();
    saves.extend(std::iter::repeat_n(fixture("zoo-*.world", 1, Vec::new), 2));
    let replays = [recorded(&app, 4, 0), fixture("zoo-*.ticks", 1, Vec::new)];
    let (started, mut accepted, mut cases) = (Instant::now(), 0, 0);

    for case in (first..).take_while(|case| case - first < 640 || started.elapsed() < until) {
        let mut rng = Rng::new(case, 0);
        let original = rng.pick(if case % 8 == 0 { &replays[..] } else { &saves }).unwrap();
        let mut bytes = original.clone();
        mutate(&mut bytes, &mut rng);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| match case % 8 {
            0 => Recording::from_bytes(&app, &bytes).map(|recording| {
                let mut replay = Replay::new(recording);
                replay.world_mut().on_fault(|_| {});
                _ = replay.seek(usize::MAX);
            }),
            1 if case % 32 == 1 => SavedWorld::read(&bytes).and_then(|saved| {
                saved.to_text()?;
                saved.diff(&SavedWorld::read(original)?).map(drop)
            }),
            2 => World::from_bytes(&later, &bytes).map(exercise),
            3 | 4 => World::from_bytes(&patched, &bytes).map(exercise),
            _ => World::from_bytes(&app, &bytes).map(exercise),
        }));
        accepted += u32::from(outcome.unwrap_or_else(|_| panic!("case {case} failed")).is_ok());
        cases += 1;
    }
    println!("{accepted} of {cases} cases were accepted");
    assert!(accepted > cases / 20, "too few cases get past the checks to test what follows them");
}
