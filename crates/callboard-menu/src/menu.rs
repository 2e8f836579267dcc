//! One frame of a menu: its input, its rows, and the screens that it has opened.

use std::{borrow::Cow, collections::BTreeMap};

use callboard_2d::{Playlist, Sound, Vec2};
use callboard_core::{Error, FrameCx, Inspect, Result};
use callboard_host::{Action, HostAccess, Notice, NoticeKind, OnlineStatus};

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
    name: Cow<'static, str>,
    accept: Option<Action>,
    placing: Placing,
    skin: Option<Skin>,
}

/// The menus that were open in the last frame, by name.
#[derive(Default)]
struct OpenMenus(BTreeMap<Cow<'static, str>, Open>);

#[derive(Default)]
struct Open {
    /// The number of the frame that last showed it.
    frame: u64,
    /// Whether it is one of [`Menu::show_on`], which other menus give way to.
    is_on_top: bool,
    /// Whether its first screen has asked to close.
    has_closed: bool,
    was_paused: bool,
    /// Whether Escape does something in it.
    takes_back: bool,
    reader: Reader,
    first: Page,
    screens: Vec<(Screen, Page)>,
    /// What the host has last told, which is shown until the player goes to another screen.
    notice: Option<Notice>,
}

/// Whether a menu of [`Menu::show_on`] has asked to close, from whichever of its screens.
pub(crate) fn has_closed(name: &str, cx: &mut FrameCx) -> bool {
    cx.local::<OpenMenus>().0.get(name).is_some_and(|open| open.has_closed)
}

/// Whether any menu was shown in this frame or the last.
pub(crate) fn is_any_open(cx: &mut FrameCx) -> bool {
    let frame = cx.frame_number();
    cx.local::<OpenMenus>().0.values().any(|open| open.frame + 1 >= frame)
}

impl Menu {
    /// A menu in the middle of the screen. Its name tells it from other menus, and is not shown. Under another name, as
    /// for each line of a talk, it starts afresh with the focus on its first row.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), accept: None, placing: Placing::PANEL, skin: None }
    }

    /// With one of the game's buttons as a further way to press a row of its first screen.
    pub fn accept_with(self, action: impl Into<Action>) -> Self {
        Self { accept: Some(action.into()), ..self }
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
        if cx.local::<OpenMenus>().0.values().any(|open| open.is_on_top && open.frame + 1 >= frame) {
            return Ok(());
        }
        self.open(false, cx, rows)
    }

    /// Shows it from a press of `action` until its rows [`close`](Ui::close) it, and whenever the game is paused. It also
    /// closes when a pause ends. Returns whether it is open.
    ///
    /// Other menus are not shown meanwhile. The press is left to one that the player can back out of.
    pub fn show_on(
        self,
        action: impl Into<Action>,
        cx: &mut FrameCx,
        rows: impl FnOnce(&mut Ui) -> Result,
    ) -> Result<bool> {
        let (frame, is_paused, is_pressed) = (cx.frame_number(), cx.is_paused(), cx.devices().pressed(action));
        let mut recent = cx.local::<OpenMenus>().0.iter().filter(|(_, open)| open.frame + 1 >= frame);
        let own = recent.clone().find(|(name, _)| **name == self.name);
        let stays = own.is_some_and(|(_, open)| !open.has_closed && !open.was_paused);
        let is_open = is_paused || stays || is_pressed && recent.all(|(_, open)| !open.takes_back);
        if is_open {
            self.open(true, cx, rows)?;
        }
        Ok(is_open)
    }

    fn open(self, is_on_top: bool, cx: &mut FrameCx, rows: impl FnOnce(&mut Ui) -> Result) -> Result {
        let (frame, was_paused) = (cx.frame_number(), cx.is_paused());
        let OpenMenus(menus) = cx.local();
        menus.retain(|_, open| open.frame + 1 >= frame);
        let kept = menus.remove(&self.name).filter(|open| open.frame + 1 == frame);
        let (listens, mut open) = (kept.is_some(), Open { frame, is_on_top, was_paused, ..kept.unwrap_or_default() });
        let result = self.run(cx, &mut open, listens, rows);
        cx.local::<OpenMenus>().0.insert(self.name, open);
        result
    }

    fn run(&self, cx: &mut FrameCx, open: &mut Open, listens: bool, rows: impl FnOnce(&mut Ui) -> Result) -> Result {
        cx.devices().capture();
        // The screen that has asked for a load has done its job.
        if cx.notices().iter().any(|notice| notice.kind() == NoticeKind::Loaded) {
            open.screens.clear();
        }
        if let Some(notice) = cx.notices().last() {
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
        let has_just_opened = !listens;
        let listens = listens && cx.devices().rebinding().is_none();
        let mut input = if listens { open.reader.read(cx, page) } else { Input::default() };
        open.reader.pass_over(cx);
        if let Some(action) = self.accept.filter(|_| listens && screen.is_none() && !page.is_on_field()) {
            input.accepts |= cx.devices().pressed(action);
        }
        if input.backs_out && std::mem::take(&mut page.is_spelling) {
            input.backs_out = false;
        }
        let mut ui = Ui { cx, page, input, listens, has_just_opened, contents: Contents::default() };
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

        open.takes_back = screen.is_some() || contents.opens.is_some() || contents.asks_for_back.get();
        open.has_closed = contents.closes > open.screens.len();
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
