//! Plays a world's playlist. Without the feature `sound` there is only the silent speaker.

#[cfg(feature = "sound")]
pub(crate) use audible::Speaker;

#[cfg(not(feature = "sound"))]
pub(crate) struct Speaker;

#[cfg(not(feature = "sound"))]
impl Speaker {
    pub(crate) fn new() -> Self {
        Self
    }

    pub(crate) fn play(&mut self, _: &mut callboard_core::World) {}
}

#[cfg(feature = "sound")]
mod audible {
    use std::{cell::LazyCell, collections::BTreeMap, io::Cursor};

    use callboard_2d::{Playlist, SharedStr, Sound, Sounds, math};
    use callboard_core::{App, World};
    use kira::{AudioManager, AudioManagerSettings, Decibels, sound::static_sound::StaticSoundData};

    pub(crate) struct Speaker {
        /// The device is opened for the first sound, and not tried again if there is none.
        device: LazyCell<Option<AudioManager>>,
        library: Library,
    }

    impl Speaker {
        pub(crate) fn new() -> Self {
            let open = || {
                let device = AudioManager::new(AudioManagerSettings::default());
                device.inspect_err(|error| tracing::info!("playing without sound: {error}")).ok()
            };
            Self { device: LazyCell::new(open), library: Library::default() }
        }

        pub(crate) fn play(&mut self, world: &mut World) {
            let app = world.app().clone();
            for sound in world.local::<Playlist>().take() {
                if let (Some(data), Some(device)) = (self.library.data(&app, &sound), &mut *self.device) {
                    // It fails only when more sounds are playing than anyone could tell apart.
                    _ = device.play(data);
                }
            }
        }
    }

    /// A sound that cannot be decoded is reported once, and then held as `None`.
    #[derive(Default)]
    struct Library(BTreeMap<SharedStr, Option<StaticSoundData>>);

    impl Library {
        fn data(&mut self, app: &App, sound: &Sound) -> Option<StaticSoundData> {
            let name = &sound.name;
            let report = |cause: &String| tracing::warn!("the sound {:?} cannot be played: {cause}", &**name);
            let data = self.0.entry(name.clone()).or_insert_with(|| decode(app, name).inspect_err(report).ok());
            let data = data.as_ref().filter(|_| sound.volume > 0.0 && sound.speed > 0.0)?;
            let volume = Decibels(20.0 / std::f32::consts::LN_10 * math::ln(math::min(sound.volume, 4.0)));
            Some(data.volume(volume).playback_rate(f64::from(sound.speed.clamp(1.0 / 16.0, 16.0))))
        }
    }

    fn decode(app: &App, name: &str) -> Result<StaticSoundData, String> {
        let bytes = app.service::<Sounds>().ok().and_then(|sounds| sounds.bytes(name));
        let bytes = bytes.ok_or("no sound has that name")?.to_vec();
        StaticSoundData::from_cursor(Cursor::new(bytes)).map_err(|error| error.to_string())
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        /// A quarter of a second at 8,000 samples of 16 bits.
        fn wav() -> Vec<u8> {
            let format = [1_u16, 1, 8000, 0, 16000, 0, 2, 16].map(u16::to_le_bytes).concat();
            let [whole, samples] = [4036_u32, 4000].map(u32::to_le_bytes);
            [b"RIFF", &whole[..], b"WAVEfmt \x10\0\0\0", &format, b"data", &samples, &[0x20; 4000]].concat()
        }

        fn app() -> App {
            let mut app = App::builder();
            app.service_mut::<Sounds>().embed("hum", wav()).embed("junk", b"RIFF");
            app.build().unwrap()
        }

        #[test]
        fn a_sound_is_decoded_with_its_volume_and_one_that_cannot_be_played_is_left_out() {
            let (app, mut library) = (app(), Library::default());
            let data = library.data(&app, &Sound::new("hum").volume(0.5)).unwrap();
            assert_eq!(data.duration().as_millis(), 250);
            assert!(matches!(data.settings.volume, kira::Value::Fixed(it) if (it.as_amplitude() - 0.5).abs() < 1e-3));
            let bad = [Sound::new("junk"), Sound::new("lost"), Sound::new("hum").speed(f32::NAN)];
            assert!(bad.iter().all(|sound| library.data(&app, sound).is_none()));
        }

        #[test]
        fn with_no_device_the_game_plays_on() {
            let mut world = World::new(&app(), 0);
            world.local::<Playlist>().push(Sound::new("hum"));
            Speaker { device: LazyCell::new(|| None), library: Library::default() }.play(&mut world);
            assert_eq!(world.local::<Playlist>().take().len(), 0);
        }
    }
}
