//! One frame of a menu: its input, its rows, and the screens that it has opened.

use std::collections::BTreeMap;

use callboard_2d::{Playlist, Sound, Vec2};
use callboard_core::{Error, FrameCx, Inspect, Result};
use callboard_host::{HostAccess, Notice, NoticeKind, OnlineStatus};

use crate::{
    Screen, Skin, Ui,
    input::{Input, Reader},
    layout::{Layout, Placing},
    page::Page,
    paint::paint,
    ui::Contents,
};

/// Past this many screens on top of each other, one is opening itself.
const MAX_DEPTH: usize = 32;

/// A menu, which is open in each frame that [shows](Self::show) it.
#[derive(Clone, Debug)]
#[must_use = "show it"]
pub struct Menu {
    name: &'static str,
    placing: Placing,
    skin: Option<Skin>,
}

/// The menus that were open in the last frame, by name.
#[derive(Default)]
struct OpenMenus(BTreeMap<&'static str, Open>);

#[derive(Default)]
struct Open {
    /// The number of the frame that last showed it.
    frame: u64,
    reader: Reader,
    first: Page,
    screens: Vec<(Screen, Page)>,
    /// What the host has last told, which is shown until the player goes to another screen.
    notice: Option<Notice>,
}

impl Menu {
    /// A menu in the middle of the screen. Its name tells it from other menus, and is not shown.
    pub fn new(name: &'static str) -> Self {
        Self { name, placing: Placing::PANEL, skin: None }
    }

    /// With its middle this far from the screen's, as far as it then fits. The screens that it opens are in the middle.
    pub fn at(self, center: Vec2) -> Self {
        Self { placing: Placing { center, ..self.placing }, ..self }
    }

    /// With no panel behind it, and no shade over the game.
    pub fn bare(self) -> Self {
        Self { placing: Placing { has_panel: false, ..self.placing }, ..self }
    }

    /// With this skin in place of the game's.
    pub fn skin(self, skin: Skin) -> Self {
        Self { skin: Some(skin), ..self }
    }

    /// Draws it with the rows that `rows` adds, or else the screen that it has opened, and keeps keys from the game.
    pub fn show(self, cx: &mut FrameCx, rows: impl FnOnce(&mut Ui) -> Result) -> Result {
        let frame = cx.frame_number();
        let kept = cx.local::<OpenMenus>().0.remove(self.name).filter(|open| open.frame + 1 == frame);
        let (listens, mut open) = (kept.is_some(), Open { frame, ..kept.unwrap_or_default() });
        let result = self.run(cx, &mut open, listens, rows);
        cx.local::<OpenMenus>().0.insert(self.name, open);
        result
    }

    fn run(&self, cx: &mut FrameCx, open: &mut Open, listens: bool, rows: impl FnOnce(&mut Ui) -> Result) -> Result {
        cx.devices().capture();
        // The screen that has asked for a load has done its job.
        if cx.notices().iter().any(|notice| notice.kind() == NoticeKind::Loaded) {
            (open.screens, open.notice) = Default::default();
        } else if let Some(notice) = cx.notices().last() {
            open.notice = Some(notice.clone());
        }
        if matches!(cx.online().status(), OnlineStatus::Connecting(_)) {
            open.notice = None;
        }

        let (screen, page) = match open.screens.last_mut() {
            Some((screen, page)) => (Some(*screen), page),
            None => (None, &mut open.first),
        };
        // While the host waits for a key to bind, the pointer must not move the focus off that row.
        let listens = listens && cx.devices().rebinding().is_none();
        let mut input = if listens { open.reader.read(cx, page) } else { Input::default() };
        open.reader.pass_over(cx);
        if input.backs_out && std::mem::take(&mut page.is_spelling) {
            input.backs_out = false;
        }
        let mut ui = Ui { cx, page, input, listens, contents: Contents::default() };
        let result = match screen {
            Some(screen) => screen(&mut ui),
            None => rows(&mut ui),
        };
        if let Some(notice) = &open.notice {
            ui.notice(notice);
        }
        let Ui { input, contents, .. } = ui;

        let skin =
            self.skin.clone().or_else(|| cx.service::<Skin>().ok().map(|skin| Skin::clone(skin))).unwrap_or_default();
        let placing = if screen.is_some() { Placing::PANEL } else { self.placing };
        let layout = Layout::new(cx, &skin, placing, &contents, page);
        paint(cx, &skin, &layout, &contents.rows, page);
        let sound = if contents.has_accepted { &skin.accept_sound } else { &skin.move_sound };
        if let Some(sound) = sound.clone().filter(|_| contents.has_accepted || contents.has_changed || input.has_moved)
        {
            cx.local::<Playlist>().push(Sound::new(sound));
        }

        let closes = contents.closes.max(usize::from(input.backs_out)).min(open.screens.len());
        open.screens.truncate(open.screens.len() - closes);
        if closes > 0 || contents.opens.is_some() {
            open.notice = None;
        }
        if open.screens.len() == MAX_DEPTH && contents.opens.is_some() {
            return Err(Error::msg(format!("the menu `{}` has {MAX_DEPTH} screens open already", self.name)));
        }
        open.screens.extend(contents.opens.map(|screen| (screen, Page::default())));
        result
    }
}
