//! The mixer, rendered to a buffer.

use crate::support::*;

const RATE: u32 = 8000;
/// Four seconds of 200 Hz at half of the full level, which is long enough to be streamed.
const HUM: &[u8] = include_bytes!("../cases/hum.ogg");

/// A mono file of floats.
fn wav(samples: impl IntoIterator<Item = f32>) -> Vec<u8> {
    let data: Vec<u8> = samples.into_iter().flat_map(f32::to_le_bytes).collect();
    let format = [3_u16, 1, RATE as u16, 0, 4 * RATE as u16, 0, 4, 32].map(u16::to_le_bytes).concat();
    let [whole, length] = [36 + data.len() as u32, data.len() as u32].map(u32::to_le_bytes);
    [b"RIFF", &whole[..], b"WAVEfmt \x10\0\0\0", &format, b"data", &length, &data].concat()
}

/// Its level is a tenth of the seconds that it has played, so a sample tells how far it has got.
fn ramp(seconds: f32) -> Vec<u8> {
    wav((0..(seconds * RATE as f32) as u32).map(|at| at as f32 / RATE as f32 / 10.0))
}

fn game() -> AppBuilder {
    let mut app = app();
    let sounds = app.service_mut::<Sounds>();
    sounds.embed("flat", wav([0.25; RATE as usize])).embed("low", wav([-0.25; RATE as usize]));
    sounds.embed("short", ramp(1.0)).embed("long", ramp(4.0)).embed("hum", HUM);
    app
}

struct Rig {
    world: TestWorld,
    mixer: Mixer,
}

impl Rig {
    fn new() -> Self {
        Self { world: start(&game()), mixer: Mixer::new() }
    }

    fn playlist(&mut self) -> &mut Playlist {
        self.world.local()
    }

    fn frame(&mut self, played: &[Effect], cancelled: &[Effect]) -> &mut Self {
        self.world.render(Frame::new(0.0, 0.0).effects(played).cancelled(cancelled));
        self
    }

    fn effect(&mut self, sound: Sound) -> Vec<Effect> {
        self.world.edit(|cx| cx.effect(sound));
        self.world.take_effects().collect()
    }

    /// Plays what the playlist has for this long.
    fn listen(&mut self, seconds: f32) -> Vec<[f32; 2]> {
        self.mixer.update(&mut self.world);
        let mut samples = vec![[9.0; 2]; (seconds * RATE as f32).round() as usize];
        self.mixer.output().render(&mut samples, RATE);
        samples
    }

    /// The left and the right after this long, in thousandths.
    fn after(&mut self, seconds: f32) -> [i32; 2] {
        self.listen(seconds).last().unwrap().map(|level| (level * 1000.0).round() as i32)
    }

    /// Renders a frame, and gives the left after this long.
    fn later(&mut self, seconds: f32) -> i32 {
        self.frame(&[], &[]).after(seconds)[0]
    }

    fn warnings(&self) -> Vec<String> {
        self.world.service::<AssetWarnings>().unwrap().all()
    }
}

#[test]
fn a_sound_effect_plays_once_through_sample_for_sample() {
    let mut rig = Rig::new();
    let effects = [rig.effect(Sound::new("short")), rig.effect(Sound::new("flat").player(Player::new(2)))].concat();
    let samples = rig.frame(&effects, &[]).listen(1.5);
    let expected = (0..12_000).map(|at| [if at < RATE { at as f32 / RATE as f32 / 10.0 } else { 0.0 }; 2]);
    assert!(samples.into_iter().eq(expected));
    assert_eq!(rig.mixer.playing(), []);
}

#[test]
fn a_handle_fades_pitches_and_stops_its_sound() {
    let mut rig = Rig::new();
    let flat = rig.playlist().start(Sound::new("flat"));
    rig.playlist().fade(flat, 0.0, 0.4);
    assert_eq!([rig.after(0.2)[0], rig.after(0.3)[0]], [125, 0]);
    rig.playlist().fade(flat, 2.0, 0.0);
    assert_eq!(rig.after(0.1)[0], 500);
    rig.playlist().stop(flat, 60.0);
    rig.playlist().stop(flat, 0.05);
    assert_eq!(rig.after(0.1)[0], 0);

    let long = rig.playlist().start(Sound::new("long").speed(2.0));
    assert_eq!(rig.after(0.5)[0], 100);
    rig.playlist().set_speed(long, 0.5);
    rig.playlist().stop(flat, 0.0);
    assert_eq!(rig.after(1.0)[0], 150);
}

#[test]
fn groups_multiply_and_follow_the_settings_while_playing() {
    let mut rig = Rig::new();
    spawn(&mut rig.world, Music::new("flat").fade(0.0));
    rig.frame(&[], &[]).playlist().push(Sound::new("low").volume(0.4));
    assert_eq!(rig.after(0.1)[0], 150);
    rig.world.local::<Volumes>().set(Volumes::EFFECTS, 0.0);
    assert_eq!(rig.later(0.1), 250);
    rig.world.local::<Volumes>().set(Volumes::MASTER, 0.5).set(Volumes::MUSIC, 0.4);
    assert_eq!(rig.later(0.1), 50);
}

#[test]
fn a_source_is_panned_and_faded_by_its_place_in_the_view_and_ends_with_its_actor() {
    let mut rig = Rig::new();
    let fire = spawn(&mut rig.world, (at(0.0, 0.0), SoundSource::new("flat").volume(1.6)));
    rig.world.set_render_culled(fire, true).unwrap();
    for (x, expected) in
        [(0.0, [400, 400]), (-640.0, [400, 100]), (1280.0, [50, 200]), (2000.0, [0, 0]), (0.0, [400; 2])]
    {
        put(&mut rig.world, fire, x, 0.0);
        assert_eq!(rig.frame(&[], &[]).after(0.7), expected);
    }
    rig.world.edit(|cx| cx.destroy(fire));
    assert_eq!((rig.later(0.02), rig.mixer.playing()), (0, vec![]));
}

#[test]
fn a_source_waits_through_a_pause_and_one_that_plays_once_is_not_started_again() {
    let mut rig = Rig::new();
    spawn(&mut rig.world, SoundSource::new("short").once());
    assert_eq!(rig.later(0.3), 30);
    rig.world.edit(|cx| cx.set_paused(true));
    assert_eq!(rig.later(2.0), 0);
    rig.world.edit(|cx| cx.set_paused(false));
    assert_eq!([rig.later(0.2), rig.later(1.0), rig.later(0.5)], [52, 0, 0]);
}

#[test]
fn music_loops_to_its_loop_start_without_a_gap_whether_it_is_kept_or_streamed() {
    for (track, length) in [("short", 8000), ("long", 32_000)] {
        let (mut rig, mut music) = (Rig::new(), Music::new(track).fade(0.0));
        music.loop_start = 0.75;
        spawn(&mut rig.world, music);
        let heard = rig.frame(&[], &[]).listen(9.0).into_iter().map(|[left, _]| (left * 80_000.0).round() as u32);
        assert!(heard.eq((0..length).chain((6000..length).cycle()).take(72_000)), "{track}");
    }
}

#[test]
fn an_ogg_file_streams_and_loops_in_phase() {
    let mut rig = Rig::new();
    spawn(&mut rig.world, Music::new("hum").fade(0.0));
    for ([left, _], at) in rig.frame(&[], &[]).listen(8.5).into_iter().zip(0..) {
        let expected = 0.5 * math::sin(std::f32::consts::TAU * (at % 40) as f32 / 40.0);
        assert!((left - expected).abs() < 0.07, "{at}: {left} for {expected}");
    }
}

#[test]
fn tracks_cross_fade_and_the_one_of_lower_priority_comes_back() {
    let mut rig = Rig::new();
    spawn(&mut rig.world, Music::new("flat").fade(0.4));
    assert_eq!([rig.later(0.1), rig.later(0.4)], [125, 250]);
    let boss = spawn(&mut rig.world, Music::new("low").priority(1).fade(2.0));
    assert_eq!([rig.later(1.0), rig.later(1.1)], [0, -250]);
    rig.world.edit(|cx| cx.destroy(boss));
    assert_eq!(rig.later(0.5), 250);
}

#[test]
fn after_a_load_the_saved_music_plays_and_the_same_track_is_not_restarted() {
    let mut rig = Rig::new();
    let [app, before] = [0, 1].map(|_| rig.world.app().clone());
    let jukebox = spawn(&mut rig.world, Music::new("long").fade(0.1));
    let save = rig.world.to_bytes().unwrap();
    assert_eq!(rig.later(1.0), 100);
    *rig.world = World::from_bytes(&app, &save).unwrap();
    // The mixer may see a new world before its first frame.
    rig.listen(0.01);
    assert_eq!(rig.later(0.99), 200);
    write(&mut rig.world, jukebox, |music: &mut Music| music.track = "low".into());
    assert_eq!(rig.later(0.5), -250);
    *rig.world = World::from_bytes(&before, &save).unwrap();
    assert_eq!((rig.later(0.5), rig.mixer.playing()), (50, vec!["long".into()]));
}

#[test]
fn a_rollback_ends_a_sound_that_never_happened_and_neither_doubles_nor_cuts_one_that_only_moved() {
    let mut rig = Rig::new();
    let [guessed, corrected] = [1.0, 2.0].map(|y| rig.effect(Sound::new("short").at(vec2(0.0, y))));
    assert_eq!(rig.frame(&guessed, &[]).after(0.2)[0], 20);
    assert_eq!(rig.frame(&corrected, &guessed).after(0.2)[0], 40);
    assert_eq!(rig.frame(&[], &corrected).after(0.05)[0], 0);
}

#[test]
fn a_loop_plays_on_when_a_rollback_gives_its_actor_another_handle() {
    let mut rig = Rig::new();
    let snapshot = rig.world.snapshot();
    let guessed = spawn(&mut rig.world, SoundSource::new("long"));
    assert_eq!(rig.later(0.5), 50);
    rig.world.restore(&snapshot);
    spawn(&mut rig.world, at(0.0, 0.0));
    assert_ne!(spawn(&mut rig.world, SoundSource::new("long")), guessed);
    assert_eq!(rig.later(0.5), 100);
}

#[test]
fn a_flood_keeps_to_the_cap_spares_the_music_and_does_not_clip() {
    let mut rig = Rig::new();
    rig.mixer.set_max_voices(12);
    spawn(&mut rig.world, Music::new("hum"));
    for x in 0..200 {
        spawn(&mut rig.world, (at(x as f32 * 20.0, 0.0), SoundSource::new("short")));
    }
    for _ in 0..5 {
        rig.frame(&[], &[]);
        (0..1000).for_each(|_| rig.playlist().push(Sound::new("flat").volume(4.0)));
        let samples = rig.listen(0.05);
        // Clipping would hold every sample at the top, and flatten the music's wave.
        assert!(samples.as_flattened().iter().all(|level| (0.0..=1.0).contains(level)));
        assert!(samples.iter().filter(|[left, _]| *left < 1.0).count() > samples.len() / 4);
        let count = |name| rig.mixer.playing().iter().filter(|playing| &***playing == name).count();
        assert_eq!([count("hum"), count("short"), count("flat")], [1, 6, 5]);
    }
}

#[test]
fn a_reloaded_track_starts_over_and_others_play_on() {
    let mut rig = Rig::new();
    spawn(&mut rig.world, (Music::new("flat").fade(0.0), SoundSource::new("long")));
    assert_eq!(rig.later(0.5), 300);
    let mut app = rig.world.app().to_builder();
    app.service_mut::<Sounds>().embed("flat", wav([0.5; 100]));
    rig.world.reload(&app.build().unwrap()).unwrap();
    assert_eq!(rig.later(0.5), 600);
}

#[test]
fn a_missing_or_broken_sound_is_reported_once_by_name_and_nonsense_is_silent() {
    let mut app = game();
    let sounds = app.service_mut::<Sounds>();
    sounds.embed("cut wav", ramp(1.0)[..999].to_vec()).embed("cut ogg", &HUM[..HUM.len() - 9]).embed("mp3", b"ID3\x04");
    sounds.embed("nan", wav([f32::NAN; 4000]));
    let mut rig = Rig { world: start(&app), mixer: Mixer::new() };
    for _ in 0..2 {
        let odd =
            [Sound::new("flat").speed(f32::NAN), Sound::new("flat").volume(f32::NAN), Sound::new("flat").at(Vec2::NAN)];
        for sound in ["cut wav", "cut ogg", "mp3", "flet", "nan"].map(Sound::new).into_iter().chain(odd) {
            rig.playlist().push(sound);
        }
        assert_eq!(rig.listen(0.1), [[0.0; 2]; 800]);
    }
    let expected = [
        "the sound \"cut ogg\" cannot be played: it stops short",
        "the sound \"cut wav\" cannot be played: it stops short",
        "the sound \"mp3\" cannot be played: it is not a WAV or Ogg Vorbis file",
        "unknown sound `flet`; did you mean `flat`?",
    ];
    assert_eq!(rig.warnings(), expected);
}

#[test]
fn no_damage_to_a_header_hangs_or_breaks_the_mix() {
    let (whole, mut rng, mut rig) = (ramp(0.01), Rng::new(2, 2), Rig::new());
    spawn(&mut rig.world, Music::new("flat"));
    for _ in 0..200 {
        let (mut bytes, mut app) = (whole.clone(), rig.world.app().to_builder());
        bytes[rng.below(44) as usize] = [0, 1, 255, rng.below(256) as u8][rng.below(4) as usize];
        app.service_mut::<Sounds>().embed("flat", bytes);
        rig.world.reload(&app.build().unwrap()).unwrap();
        assert!(rig.frame(&[], &[]).listen(0.02).as_flattened().iter().all(|level| level.abs() <= 1.0));
    }
    assert!(rig.warnings().len() > 3);
}
