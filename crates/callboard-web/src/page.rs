//! The shell: it gives a host the page's events and time, and the page what the host draws, sounds and asks for.

use std::time::Duration;

use callboard_2d::{DrawList, Images, Mixer, Viewport};
use callboard_core::{App, Error, Inspect, Recording, Replay, Result, World, tools::printable};
use callboard_host::{Cursor, DeviceEvent, Host, HostAccess, HostBuilder, Joining, WindowOptions, files, playable};
use serde::Serialize;

use crate::{
    bridge::{self, Request},
    canvas::Canvas,
    events::Event,
    storage::BrowserStorage,
};

pub(crate) struct Page {
    app: App,
    is_for_players: bool,
    host: Host,
    canvas: Canvas,
    mixer: Mixer,
    wishes: Option<Wishes>,
    /// The page's size and density, and the browser's locale. A host that is started later must hear them too.
    size: Option<([f32; 2], f32)>,
    locale: Option<String>,
    needs_painting: bool,
}

/// What the game wants of its window. The page is told only when it changes.
#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct Wishes {
    title: String,
    cursor: &'static str,
    is_fullscreen: bool,
    is_typing: bool,
    has_stick: bool,
    /// Each is a label and a key.
    buttons: Vec<(String, String)>,
}

#[derive(Serialize)]
pub(crate) struct Status {
    tick: Option<u64>,
    checksum: Option<String>,
    faults: Option<u64>,
    is_paused: bool,
    online: String,
    texts: Vec<String>,
}

fn builder(app: &App, is_for_players: bool) -> HostBuilder {
    let builder = Host::builder(app, BrowserStorage).for_players(is_for_players);
    #[cfg(feature = "net")]
    let builder = builder.dial_with(crate::socket::dial);
    builder
}

impl Page {
    pub fn new(app: App, is_for_players: bool) -> Result<Self> {
        Request::Begin { name: app.name() }.tell(&[]);
        let mut seed = [0; 8];
        bridge::random(&mut seed)?;
        let mut host = builder(&app, is_for_players).start_in(World::new(&app, u64::from_le_bytes(seed)))?;
        // A page may fill the screen only when it is asked to.
        host.settings().set_fullscreen(false);
        let images = app.service::<Images>().map_or_else(|_| Images::new(), |images| Images::clone(images));
        Ok(Self {
            app,
            is_for_players,
            host,
            canvas: Canvas::new(images),
            mixer: Mixer::new(),
            wishes: None,
            size: None,
            locale: None,
            needs_painting: true,
        })
    }

    /// Says whether the browser should do nothing else about it.
    pub fn handle(&mut self, event: Event) -> bool {
        match event {
            Event::Frame { seconds, paints, samples, rate } => self.frame(seconds, paints, samples, rate),
            Event::Fullscreen { on } => self.host.settings().set_fullscreen(on),
            Event::ContextRestored => {
                self.canvas.forget_textures();
                self.needs_painting = true;
            }
            Event::Join { token, room, name, spectates } => {
                let joining = Joining::new(&token.unwrap_or_default());
                let joining = joining.room(room.as_deref().unwrap_or("main")).name(&name.unwrap_or_default());
                self.host.online().join(if spectates { joining.spectate() } else { joining });
            }
            Event::OpenFile => return report(self.open_file()),
            Event::DownloadSave => return report(self.download_save()),
            Event::DownloadReplay => return self.download_replay(),
            Event::Status => Request::Status(&self.status()).tell(&[]),
            Event::Close => _ = self.host.close(),
            event => return event.of_device().is_some_and(|event| self.input(event)),
        }
        false
    }

    fn input(&mut self, event: DeviceEvent) -> bool {
        match &event {
            &DeviceEvent::Resized(size, density) => (self.size, self.needs_painting) = (Some((size, density)), true),
            DeviceEvent::Locale(locale) => self.locale = Some(locale.clone()),
            _ => {}
        }
        let devices = self.host.devices();
        let is_rebinding = devices.rebinding().is_some();
        let is_taken = matches!(event, DeviceEvent::Key(key, _) if is_rebinding || devices.bindings().is_bound(key));
        self.host.input(event);
        is_taken
    }

    fn frame(&mut self, seconds: f64, paints: bool, samples: usize, rate: u32) {
        self.host.frame(Duration::try_from_secs_f64(seconds).unwrap_or_default());
        self.needs_painting |= self.host.has_changed();
        if let Some(world) = self.host.world_mut() {
            self.mixer.update(world);
            if paints && std::mem::take(&mut self.needs_painting) {
                let viewport = *world.local::<Viewport>();
                let density = self.size.map_or(1.0, |(_, density)| density);
                self.canvas.paint(world.local::<DrawList>(), &viewport, density);
            }
        }
        if samples > 0 {
            let mut mix = vec![[0.0; 2]; samples];
            self.mixer.output().render(&mut mix, rate);
            Request::Samples.tell(&mix.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>());
        }
        let wishes = self.wishes();
        if self.wishes.as_ref() != Some(&wishes) {
            Request::Wishes(self.wishes.insert(wishes)).tell(&[]);
        }
        if self.host.is_finished() {
            self.host.close();
            Request::Finish.tell(&[]);
        }
    }

    fn wishes(&mut self) -> Wishes {
        let options = self.app.service::<WindowOptions>().ok();
        let buttons = options.into_iter().flat_map(|options| options.touch_buttons());
        Wishes {
            title: printable(self.host.window().title()),
            cursor: match self.host.window().cursor() {
                Cursor::Hand => "pointer",
                Cursor::Crosshair => "crosshair",
                Cursor::Hidden => "none",
                _ => "default",
            },
            is_fullscreen: self.host.settings().is_fullscreen(),
            is_typing: self.host.devices().is_typing(),
            has_stick: options.is_some_and(|options| options.has_touch_stick()),
            buttons: buttons.map(|(label, key)| (label.into(), key.into())).collect(),
        }
    }

    fn status(&mut self) -> Status {
        let online = format!("{:?}", self.host.online().status());
        let texts = self.host.world_mut().map(|world| world.local::<DrawList>().texts().map(Into::into).collect());
        let world = self.host.world();
        Status {
            tick: world.map(World::tick),
            checksum: world.map(|world| world.checksum().to_string()),
            faults: world.map(World::fault_count),
            is_paused: world.is_some_and(World::is_paused),
            online,
            texts: texts.unwrap_or_default(),
        }
    }

    /// Goes on from a save, or shows a replay. A file that is refused leaves the game as it is.
    fn open_file(&mut self) -> Result {
        let bytes = files::unpack(Request::OpenedFile.bytes(&[])?)?;
        let builder = builder(&self.app, self.is_for_players);
        // The old host is closed first, so that the new one reads all that it stores.
        let start: Box<dyn FnOnce() -> Result<Host>> = if files::is_recording(&bytes) {
            let replay = Replay::new(Recording::from_bytes(&self.app, &bytes)?);
            Box::new(|| builder.watch(replay))
        } else {
            let (world, _) = playable(&self.app, &bytes)?;
            Box::new(|| builder.start_in(world))
        };
        self.host.close();
        self.host = start()?;
        self.mixer.stop();
        if let Some((size, density)) = self.size {
            self.input(DeviceEvent::Resized(size, density));
        }
        if let Some(locale) = self.locale.clone() {
            self.input(DeviceEvent::Locale(locale));
        }
        Ok(())
    }

    fn download_save(&self) -> Result {
        if self.host.needs_real_time() {
            return Err(Error::msg("only the machine that hosts a match can save it"));
        }
        let world = self.host.world().ok_or_else(|| Error::msg("there is no world"))?;
        download(&format!("tick-{}.save", world.tick()), &world.to_bytes()?)
    }

    /// Says whether there is one.
    pub fn download_replay(&self) -> bool {
        let Some(recording) = self.host.recording_so_far() else { return false };
        report(recording.to_bytes().map_err(Into::into).and_then(|bytes| download("last-minute.replay", &bytes)))
    }
}

fn download(name: &str, bytes: &[u8]) -> Result {
    Ok(Request::Download { name }.bytes(&files::pack(bytes)?).map(drop)?)
}

/// Tells the player of a failure, and says whether there was none.
fn report(outcome: Result) -> bool {
    outcome.inspect_err(|error| Request::Refuse { text: &error.to_string() }.tell(&[])).is_ok()
}
