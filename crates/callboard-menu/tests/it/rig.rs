//! A host that shows a menu, and a player who reads it off the screen.

use std::time::Duration;

pub use callboard_2d::*;
pub use callboard_core::*;
pub use callboard_host::*;
pub use callboard_menu::*;

pub const JUMP: Button = Button::new("jump");
pub const DUCK: Button = Button::new("duck");
pub const WINDOW: Vec2 = vec2(800.0, 600.0);

/// The values that the tests' menus change.
#[derive(Default)]
pub struct Form {
    pub is_closed: bool,
    pub pressed: Vec<String>,
    pub switch: bool,
    pub level: f32,
    pub chosen: usize,
    pub text: String,
}

pub struct Rig(pub Host);

pub fn builder() -> AppBuilder {
    let mut app = App::builder();
    app.build_id("test").plugin(Plugin2d).button(JUMP, ["Space", "PadSouth"]).button(DUCK, ["X"]);
    app.plugin(Assists::new().summary(|world| Ok(format!("tick {}", world.tick()))))
        .plugin(WindowOptions::new().notices(false));
    app
}

impl Rig {
    pub fn new(rows: fn(&mut Ui, &mut Form) -> Result) -> Self {
        Self::with(&builder(), &MemoryStorage::new(), rows)
    }

    pub fn with(app: &AppBuilder, storage: &MemoryStorage, rows: fn(&mut Ui, &mut Form) -> Result) -> Self {
        let mut host = Host::builder(&app.build().unwrap(), storage.clone()).start().unwrap();
        host.input(DeviceEvent::Resized(WINDOW.into(), 1.0));
        host.world_mut().unwrap().on_render(move |cx| {
            let mut form = std::mem::take(cx.local::<Form>());
            let result = if form.is_closed { Ok(()) } else { Menu::new("test").show(cx, |ui| rows(ui, &mut form)) };
            *cx.local() = form;
            result
        });
        let mut rig = Self(host);
        rig.frames(2);
        rig
    }

    pub fn frames(&mut self, count: u32) -> &mut Self {
        for _ in 0..count {
            self.0.flush();
            self.0.frame(Duration::from_millis(20));
        }
        assert_eq!(self.world().fault_count(), 0);
        self
    }

    pub fn send(&mut self, event: DeviceEvent) -> &mut Self {
        self.0.input(event);
        self
    }

    pub fn key(&mut self, name: &str, down: bool) -> &mut Self {
        self.send(DeviceEvent::Key(Key::named(name).unwrap(), down))
    }

    /// Taps each of these keys, with frames in between.
    pub fn keys(&mut self, names: &str) -> &mut Self {
        names.split(' ').for_each(|name| _ = self.key(name, true).key(name, false).frames(3));
        self
    }

    pub fn world(&mut self) -> &mut World {
        self.0.world_mut().unwrap()
    }

    pub fn form(&mut self) -> &mut Form {
        self.world().local()
    }

    /// Each text that is painted, and where its pivot is in the window.
    pub fn painted(&mut self) -> Vec<(String, Vec2)> {
        let viewport = *self.world().local::<Viewport>();
        self.world().local::<DrawList>().placed_texts(viewport).map(|(text, at)| (text.to_owned(), at)).collect()
    }

    pub fn texts(&mut self) -> Vec<String> {
        self.painted().into_iter().map(|(text, _)| text).filter(|text| !text.is_empty()).collect()
    }

    #[track_caller]
    pub fn at(&mut self, text: &str) -> Vec2 {
        let painted = self.painted();
        painted
            .iter()
            .rfind(|(other, _)| other == text)
            .unwrap_or_else(|| panic!("{text:?} is not among {painted:?}"))
            .1
    }

    pub fn click_at(&mut self, at: Vec2) -> &mut Self {
        self.send(DeviceEvent::Pointer(Some(at.into()))).keys("MouseLeft")
    }

    #[track_caller]
    pub fn click(&mut self, text: &str) -> &mut Self {
        let at = self.at(text);
        self.click_at(at)
    }
}
