//! Recording, playing back and seeking.

use super::zoo;
use callboard_core::*;

/// Records some ticks, with `meddle` before each, and returns the checksum at each position.
fn record(
    begin: fn(&World) -> Recording,
    ticks: u64,
    mut meddle: impl FnMut(u64, &mut World),
) -> (Recording, Vec<Checksum>) {
    let mut world = zoo::after(&zoo::app(), 3, 5);
    let (mut recording, mut checksums) = (begin(&world), vec![world.checksum()]);
    for step in 0..ticks {
        meddle(step, &mut world);
        recording.step(&mut world, &zoo::inputs(step));
        checksums.push(world.checksum());
    }
    (recording, checksums)
}

fn stored(recording: &Recording, app: &App) -> Replay {
    Replay::new(Recording::from_bytes(app, &recording.to_bytes().unwrap()).unwrap())
}

fn play(replay: &mut Replay) -> Vec<Checksum> {
    let first = replay.world().checksum();
    let rest = std::iter::from_fn(|| replay.step().unwrap().then(|| replay.world().checksum()));
    [first].into_iter().chain(rest).collect()
}

/// Changes the world in each way that is not a step.
fn meddler() -> impl FnMut(u64, &mut World) {
    let mut kept = None;
    move |step, world| match step {
        10 => _ = world.edit(|cx| cx.spawn(Spawn::prefab("lion"))),
        20 => kept = Some(world.snapshot()),
        30 => world.restore(kept.as_ref().unwrap()),
        40 => world.load(&zoo::after(world.app(), 9, world.tick()).to_bytes().unwrap()).unwrap(),
        50 => *world = zoo::after(world.app(), 10, world.tick()),
        60 => zoo::step(world),
        _ => {}
    }
}

#[test]
fn a_replay_has_the_recorded_checksums_through_edits_restores_and_loads() {
    let (recording, checksums) = record(Recording::new, 80, meddler());
    assert_eq!(play(&mut stored(&recording, &zoo::app())), checksums);
}

#[test]
fn seeking_to_any_position_in_any_order_gives_the_world_of_that_position() {
    let (recording, checksums) = record(Recording::new, 400, meddler());
    let mut rng = Rng::new(0, 0);
    for mut replay in [stored(&recording, &zoo::app()), Replay::new(recording)] {
        let random: Vec<_> = (0..25).map(|_| rng.below(401) as usize).collect();
        for position in [400, 0, 10, 11, 10, 30, 31, 240, 239, 120, 61, 60, 9].into_iter().chain(random) {
            replay.seek(position).unwrap();
            assert_eq!((replay.position(), replay.world().checksum()), (position, checksums[position]));
            assert_eq!(replay.world_mut().take_effects().len(), 0);
        }
        replay.seek(usize::MAX).unwrap();
        assert_eq!((replay.position(), replay.step()), (400, Ok(false)));
    }
}

#[test]
fn a_rolling_recording_keeps_only_its_last_steps() {
    for ticks in [0, 19, 20, 21, 40, 41, 130] {
        let (recording, checksums) = record(|world| Recording::rolling(world, 20), ticks, |_, _| {});
        assert!((ticks.min(20)..=40).contains(&(recording.len() as u64)), "{} of {ticks}", recording.len());
        assert_eq!(play(&mut stored(&recording, &zoo::app())), checksums[ticks as usize - recording.len()..]);
    }
    let (edited, _) = record(|world| Recording::rolling(world, 1000), 100, |_, world| world.edit(|_| {}));
    assert_eq!(edited.len(), 16);
}

#[test]
fn a_replay_with_other_content_names_that_and_the_first_tick_that_differs() {
    let mut world = World::new(&zoo::app(), 3);
    let mut recording = Recording::new(&world);
    (0..100).for_each(|step| recording.step(&mut world, &zoo::inputs(step)));
    let other = zoo::builder().level("wing", Level::new()).build().unwrap();
    let mut replay = stored(&recording, &other);
    assert_eq!(replay.recording().changed_content(), ["level `wing`"]);
    let divergence = replay.seek(100).unwrap_err();
    assert!(divergence.to_string().ends_with("the recording differs in level `wing`"), "{divergence}");

    let mut original = Replay::new(recording);
    let first_load = (1..100).find(|_| {
        let before = original.world().levels().count();
        original.step().unwrap() && original.world().levels().count() > before
    });
    assert_eq!(Some(divergence.tick()), first_load);

    // The keeper has been to the wing by tick 5, so the patch changes the very world that this recording starts from.
    let (late, _) = record(Recording::new, 100, |_, _| {});
    assert_eq!(stored(&late, &other).seek(100).unwrap_err().tick(), 6);
}

#[test]
fn a_runner_records_its_ticks() {
    let mut runner = LocalRunner::new(World::new(&zoo::app(), 0));
    runner.set_recording(Some(Recording::new(runner.world())));
    runner.pad().command(zoo::Rename("park".into()));
    (0..5).for_each(|_| _ = runner.frame(std::time::Duration::from_millis(50)));
    let checksums = play(&mut stored(runner.recording().unwrap(), &zoo::app()));
    assert_eq!((checksums.len(), checksums[15]), (16, runner.world().checksum()));
}

#[test]
fn a_rolling_recording_that_was_edited_seeks_to_every_position_that_it_keeps() {
    let edit_at = |steps: &'static [u64]| {
        move |step, world: &mut World| {
            if steps.contains(&step) {
                world.edit(|cx| cx.spawn(Spawn::prefab("lion"))).unwrap();
            }
        }
    };
    // The second edits where a rolling recording and a replay would each take a snapshot of their own.
    for edits in [&[][..], &[130, 250, 260, 261]] {
        let (recording, checksums) = record(|world| Recording::rolling(world, 130), 380, edit_at(edits));
        let (len, mut rng) = (recording.len(), Rng::new(0, 0));
        assert!((130..=260).contains(&len), "{len}");
        for mut replay in [stored(&recording, &zoo::app()), Replay::new(recording)] {
            let random: Vec<_> = (0..8).map(|_| 1 + rng.below(len as u32) as usize).collect();
            for position in [len, 120, 121, 119, 131, 130, 1].into_iter().filter(|&at| at <= len).chain(random) {
                replay.seek(position).unwrap();
                assert_eq!(replay.world().checksum(), checksums[380 - len + position], "{position} of {len}");
            }
        }
    }
}

#[test]
fn a_copy_of_a_rolling_recording_stays_as_it_was_while_the_original_rolls_on() {
    let mut world = zoo::after(&zoo::app(), 3, 5);
    let mut recording = Recording::rolling(&world, 5);
    (0..8).for_each(|step| recording.step(&mut world, &zoo::inputs(step)));
    let (copy, bytes) = (recording.clone(), recording.to_bytes().unwrap());
    (8..40).for_each(|step| recording.step(&mut world, &zoo::inputs(step)));
    assert_eq!(copy.to_bytes().unwrap(), bytes);
}

#[test]
fn what_a_replay_did_to_its_world_does_not_reach_its_recording() {
    let (recording, checksums) = record(Recording::new, 130, |_, _| {});
    let bytes = recording.to_bytes().unwrap();
    let mut edited = Replay::new(recording);
    edited.world_mut().edit(|cx| cx.spawn(Spawn::prefab("lion"))).unwrap();
    assert!(edited.seek(130).is_err());
    assert_eq!(edited.recording().to_bytes().unwrap(), bytes);

    let mut fresh = Replay::new(edited.recording().clone());
    fresh.seek(125).unwrap();
    assert_eq!(fresh.world().checksum(), checksums[125]);
}

#[test]
fn a_loaded_recording_is_saved_as_it_was_and_can_be_recorded_on() {
    let (recording, mut checksums) = record(Recording::new, 45, meddler());
    let (app, bytes) = (zoo::app(), recording.to_bytes().unwrap());
    let mut loaded = Recording::from_bytes(&app, &bytes).unwrap();
    assert!(loaded.to_bytes().unwrap() == bytes);

    let mut world = zoo::after(&app, 8, 20);
    loaded.step(&mut world, &Inputs::new());
    checksums.push(world.checksum());
    assert_eq!(play(&mut stored(&loaded, &app)), checksums);
    assert_eq!(play(&mut Replay::new(loaded)), checksums);
}

#[test]
fn a_recording_plays_through_edits_on_either_side_of_a_change_of_app() {
    let other = zoo::builder().level("annex", Level::new()).build().unwrap();
    let (recording, checksums) = record(Recording::new, 12, |step, world| match step {
        6 => *world = World::from_bytes(&other, &world.to_bytes().unwrap()).unwrap(),
        _ => _ = world.edit(|cx| cx.spawn(Spawn::prefab("lion"))),
    });
    let mut replay = stored(&recording, &zoo::app());
    assert_eq!(replay.recording().changed_content(), ["level `annex`"]);
    for position in [12, 3, 8, 7, 6, 9, 1] {
        replay.seek(position).unwrap();
        assert_eq!(replay.world().checksum(), checksums[position]);
    }
}
