//! A recording with an edit before each tick costs what changed.

use crate::support::*;

data! {
    /// Its values differ from each other, and yet most of their bytes are the same.
    struct Place { x: u32, room: String }
    struct Secret(u32);
}

impl Controller for Place {}
impl Controller for Secret {}

const ACTORS: u32 = 1_500;
const EDITS: u32 = 24;

fn place(x: u32) -> Place {
    Place { x, room: "the same long name of a room".into() }
}

fn app() -> App {
    cast().controller::<Place>("Place").controller::<Secret>("Secret").build().unwrap()
}

/// Changes one or two actors. It is given the number of the edit.
type Edit = fn(&mut WorldCx, &[Actor], u32) -> Result;

/// The bytes of a recording with no step and of one with an edit before each step, and the last checksum.
fn record(edit: Edit) -> ([Vec<u8>; 2], Checksum) {
    let mut world = World::new(&app(), 0);
    let actors: Vec<Actor> = world.edit(|cx| {
        let spawn = |x: u32| cx.spawn(Spawn::new((place(x), Health { points: 5 })).named(&format!("actor {x}")));
        (0..ACTORS).map(spawn).collect::<Result<_, _>>().unwrap()
    });
    // To count down is no change.
    world.edit(|cx| {
        for &actor in actors.iter().step_by(5) {
            cx.set_life_span_of(actor, secs(600.0));
            cx.as_actor(actor, |cx| cx.after(secs(300.0), Ping)).unwrap().unwrap();
        }
    });
    let mut recording = Recording::new(&world);
    recording.set_checksum_interval(EDITS);
    let empty = recording.to_bytes().unwrap();
    for nth in 0..EDITS {
        world.edit(|cx| edit(cx, &actors, nth)).unwrap();
        recording.step(&mut world, &Inputs::new());
    }
    ([empty, recording.to_bytes().unwrap()], world.checksum())
}

/// An actor that is far from those of the edits before and after.
fn pick(actors: &[Actor], nth: u32) -> Actor {
    actors[(nth * 677 % ACTORS) as usize]
}

#[test]
fn each_edit_adds_few_bytes_to_the_file_and_to_the_loaded_recording() {
    let edits: [(&str, Edit); 7] = [
        ("nothing", |_, _, _| Ok(())),
        ("a value", |cx, actors, nth| done(cx.of_mut::<Place>(pick(actors, nth)).map(|place| place.x = nth << 20))),
        ("a spawn", |cx, _, nth| done(cx.spawn((place(nth), Health { points: 5 })))),
        ("an ending", |cx, actors, nth| cx.destroy(pick(actors, nth)).then_some(()).ok_or(Error::msg("it was gone"))),
        ("a new table", |cx, actors, nth| done(cx.add(pick(actors, nth), Secret(nth)))),
        ("a mark that moves among equal values", |cx, actors, nth| {
            cx.of_mut::<Health>(pick(actors, nth))?.points = 5;
            done(cx.of_mut::<Health>(pick(actors, nth + 1)).map(|health| health.points = 1_000 + nth as i32 / 2))
        }),
        ("a field's name that comes and goes", |cx, actors, nth| done(cx.set_tag(actors[0], "odd", nth % 2 == 1))),
    ];
    let app = app();
    for (what, edit) in edits {
        let ([empty, edited], checksum) = record(edit);
        let stored = (edited.len() - empty.len()) / EDITS as usize;
        assert!(stored < 300, "{what} takes {stored} bytes in the file");

        let held = |bytes: &[u8]| {
            let mut recording = None;
            allocation_counter::measure(|| recording = Some(Recording::from_bytes(&app, bytes).unwrap())).bytes_current
        };
        // The first load also fills the thread's reused buffers.
        held(&empty);
        // The first world's bytes are kept beside its snapshot.
        let held = (held(&edited) - held(&empty) - empty.len() as i64) / i64::from(EDITS);
        assert!(held < 3 * stored as i64 + 500, "{what} takes {held} bytes of memory");

        let mut replay = Replay::new(Recording::from_bytes(&app, &edited).unwrap());
        replay.seek(usize::MAX).unwrap();
        assert_eq!(replay.world().checksum(), checksum, "{what}");
    }
}

#[test]
fn a_minute_of_edits_is_within_the_manuals_bound_and_can_be_sought_in() {
    let (app, mut rng) = (app(), Rng::new(0, 0));
    let mut world = World::new(&app, 0);
    let actors: Vec<Actor> = world.edit(|cx| (0..30).map(|x| cx.spawn(place(x)).unwrap()).collect());
    let (mut recording, mut checksums) = (Recording::new(&world), Vec::new());
    for _ in 0..3_600 {
        world.edit(|cx| cx.of_mut::<Place>(*rng.pick(&actors).unwrap()).unwrap().x = rng.u32());
        recording.step(&mut world, &Inputs::new());
        checksums.push(world.checksum());
    }
    let (bytes, mut loaded) = (recording.to_bytes().unwrap(), None);
    let held = allocation_counter::measure(|| loaded = Recording::from_bytes(&app, &bytes).ok()).bytes_current;
    assert!(bytes.len() < 1_000_000 && held < 3_000_000, "{} bytes stored, and {held} held", bytes.len());

    let mut replay = Replay::new(loaded.unwrap());
    for step in (0..12).map(|_| rng.below(3_600) as usize) {
        replay.seek(step + 1).unwrap();
        assert_eq!(replay.world().checksum(), checksums[step]);
    }
}

#[test]
fn a_later_snapshot_that_this_build_cannot_load_is_named_when_a_replay_gets_to_it() {
    let mut world = World::new(&app(), 0);
    let mut recording = Recording::new(&world);
    for step in 0..5 {
        if step == 3 {
            world.edit(|cx| cx.spawn(Secret(1))).unwrap();
        }
        recording.step(&mut world, &Inputs::new());
    }
    let mut replay =
        Replay::new(Recording::from_bytes(&cast().build().unwrap(), &recording.to_bytes().unwrap()).unwrap());
    replay.seek(3).unwrap();
    let error = replay.seek(5).unwrap_err().to_string();
    assert!(error.contains("snapshot before step 4 cannot be loaded") && error.contains("`Secret`"), "{error}");
    assert_eq!((replay.position(), replay.seek(2), replay.world().tick()), (5, Ok(()), 2));
}
