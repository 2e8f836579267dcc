//! Sends a mixer's samples to the machine's sound device. Without the feature `sound` there is only the silent speaker.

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

    #[cfg(feature = "editor")]
    pub(crate) fn stop(&mut self) {}
}

#[cfg(feature = "sound")]
mod audible {
    use std::convert::Infallible;

    use callboard_2d::{Mixer, MixerOutput, Playlist};
    use callboard_core::World;
    use kira::{
        AudioManager, AudioManagerSettings, Frame,
        info::Info,
        sound::{Sound, SoundData},
    };

    pub(crate) struct Speaker {
        mixer: Mixer,
        device: Device,
    }

    /// The device is opened for the first sound, and not tried again if there is none.
    enum Device {
        NotOpened,
        Open { _playing_until_dropped: Box<AudioManager> },
        Missing,
    }

    impl Speaker {
        pub(crate) fn new() -> Self {
            Self { mixer: Mixer::new(), device: Device::NotOpened }
        }

        pub(crate) fn play(&mut self, world: &mut World) {
            if matches!(self.device, Device::Missing) {
                return world.local::<Playlist>().take().for_each(drop);
            }
            self.mixer.update(world);
            if matches!(self.device, Device::NotOpened) && !self.mixer.playing().is_empty() {
                self.device = open(self.mixer.output()).unwrap_or_else(|error| {
                    tracing::info!("playing without sound: {error}");
                    Device::Missing
                });
            }
        }

        #[cfg(feature = "editor")]
        pub(crate) fn stop(&mut self) {
            self.mixer.stop();
        }
    }

    fn open(output: MixerOutput) -> Result<Device, String> {
        let mut device = <AudioManager>::new(AudioManagerSettings::default()).map_err(|error| error.to_string())?;
        device.play(Mix(output)).map_err(|error| error.to_string())?;
        Ok(Device::Open { _playing_until_dropped: Box::new(device) })
    }

    /// The whole mix, as one sound that never ends. Kira looks after sample formats, and devices that come and go.
    struct Mix(MixerOutput);

    impl SoundData for Mix {
        type Error = Infallible;
        type Handle = ();

        fn into_sound(self) -> Result<(Box<dyn Sound>, ()), Infallible> {
            Ok((Box::new(self), ()))
        }
    }

    impl Sound for Mix {
        fn process(&mut self, output: &mut [Frame], seconds_per_sample: f64, _: &Info) {
            let mut samples = [[0.0; 2]; 128];
            for frames in output.chunks_mut(samples.len()) {
                self.0.render(&mut samples[..frames.len()], seconds_per_sample.recip().round() as u32);
                for (frame, &[left, right]) in frames.iter_mut().zip(&samples) {
                    *frame = Frame::new(left, right);
                }
            }
        }

        fn finished(&self) -> bool {
            false
        }
    }

    #[cfg(test)]
    mod tests {
        use callboard_2d::Sounds;
        use callboard_core::App;
        use kira::info::MockInfoBuilder;

        use super::*;

        /// A world that asks for a quarter of a second at a quarter of the full level, with 8,000 samples a second.
        fn humming_world() -> World {
            let format = [1_u16, 1, 8000, 0, 16000, 0, 2, 16].map(u16::to_le_bytes).concat();
            let [whole, length] = [4036_u32, 4000].map(u32::to_le_bytes);
            let wav = [b"RIFF", &whole[..], b"WAVEfmt \x10\0\0\0", &format, b"data", &length, &[0, 0x20].repeat(2000)];
            let mut app = App::builder();
            app.service_mut::<Sounds>().embed("hum", wav.concat());
            let mut world = World::new(&app.build().unwrap(), 0);
            world.local::<Playlist>().push(callboard_2d::Sound::new("hum"));
            world
        }

        #[test]
        fn the_device_gets_the_mix_at_its_own_rate() {
            let (mut mixer, mut frames) = (Mixer::new(), [Frame::ZERO; 5000]);
            mixer.update(&mut humming_world());
            Mix(mixer.output()).process(&mut frames, 1.0 / 16_000.0, &MockInfoBuilder::new().build());
            assert_eq!([frames[3990], frames[4010]], [Frame::from_mono(0.25), Frame::ZERO]);
        }

        #[test]
        fn with_no_device_the_game_plays_on() {
            let mut world = humming_world();
            Speaker { mixer: Mixer::new(), device: Device::Missing }.play(&mut world);
            assert_eq!(world.local::<Playlist>().take().len(), 0);
        }
    }
}
