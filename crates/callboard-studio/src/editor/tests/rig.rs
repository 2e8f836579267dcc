//! A user's hands and eyes.

use std::{cell::RefCell, path::PathBuf, rc::Rc};

pub use crate::{Editor, EditorHost, Exit};
pub use callboard_2d::{Spatial, Vec2, vec2};
pub use callboard_core::*;
pub use eframe::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, Role};
use egui_kittest::Harness;
pub use egui_kittest::kittest::{NodeT, Queryable};
use tempfile::TempDir;

use super::game;
pub use super::game::{LEVEL, PREFABS, Slab, Walker};
use crate::rebuild::Program;

pub const CTRL: Modifiers = Modifiers::COMMAND;

#[derive(Clone, Default)]
pub struct Host {
    pub trace: Rc<RefCell<Vec<String>>>,
    /// The arguments that Rebuild runs Cargo with.
    pub build: Rc<RefCell<&'static str>>,
    recovery: PathBuf,
    /// Where the layout is remembered. With none, each start is like the first.
    pub layout: Option<PathBuf>,
}

impl EditorHost for Host {
    fn recovery_folder(&mut self) -> Option<PathBuf> {
        Some(self.recovery.clone())
    }

    fn layout_file(&mut self) -> Option<PathBuf> {
        self.layout.clone()
    }

    fn is_tracing(&self) -> bool {
        true
    }

    fn trace(&mut self, lines: &[Trace]) {
        self.trace.borrow_mut().extend(lines.iter().map(Trace::call));
    }

    /// The tests' own program stands for the new one. It takes the trial's flags for filters, and lists no test.
    fn program(&mut self) -> Option<Program> {
        let (arguments, build) =
            (["--list", "--"].map(Into::into), format!("\"{}\" {}", env!("CARGO"), self.build.borrow()));
        Some(Program::new(std::env::current_exe().ok()?, arguments.into(), Some(build), Default::default()))
    }
}

pub struct Rig {
    pub ui: Harness<'static, Editor>,
    pub host: Host,
    folder: TempDir,
}

/// The left mouse button goes down or up.
pub fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

/// Each frame lasts one tick.
fn harness(editor: Editor) -> Harness<'static, Editor> {
    let builder = Harness::builder().with_size([1280.0, 1000.0]).with_step_dt(1.0 / 60.0 + 1e-6);
    let harness = builder.build_ui_state(|ui, editor: &mut Editor| editor.ui(ui), editor);
    harness.ctx.add_plugin(Clipboard::default());
    harness
}

/// Stands for the system's clipboard, as eframe uses it.
#[derive(Default)]
struct Clipboard {
    text: String,
    is_asked: bool,
}

impl egui::Plugin for Clipboard {
    fn debug_name(&self) -> &'static str {
        "clipboard"
    }

    fn input_hook(&mut self, _: &egui::Context, input: &mut egui::RawInput) {
        if std::mem::take(&mut self.is_asked) && !self.text.is_empty() {
            input.events.push(Event::Paste(self.text.clone()));
        }
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        for command in &output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.text.clone_from(text);
            }
        }
        let mut commands = output.viewport_output.values().flat_map(|viewport| &viewport.commands);
        self.is_asked |= commands.any(|command| matches!(command, egui::ViewportCommand::RequestPaste));
    }
}

impl Rig {
    pub fn new() -> Self {
        Self::with_level(LEVEL)
    }

    /// The usual level with one unsaved edit, which has moved the box from (96, 64) to (96, 72).
    pub fn nudged() -> Self {
        let mut rig = Self::new();
        rig.select("box").key(Key::ArrowDown);
        rig
    }

    pub fn with_actors(actors: &str) -> Self {
        Self::with_level(&format!("(format: 1, actors: [{actors}])"))
    }

    pub fn with_level(level: &str) -> Self {
        Self::with_files(PREFABS, level)
    }

    /// The usual prefabs with more after them, and a level of these actors.
    pub fn with_prefabs(more: &str, actors: &str) -> Self {
        let prefabs = PREFABS.replace("    },", &format!("        {more},\n    }},"));
        Self::with_files(&prefabs, &format!("(format: 1, actors: [{actors}])"))
    }

    pub fn with_files(prefabs: &str, level: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let host = Host { recovery: folder.path().join("recovery"), ..Host::default() };
        std::fs::write(folder.path().join("prefabs.ron"), prefabs).unwrap();
        std::fs::write(folder.path().join("yard.ron"), level).unwrap();
        let editor = Editor::new(&game::app(folder.path(), 1.0), None, host.clone()).unwrap();
        let mut rig = Self { ui: harness(editor), host, folder };
        rig.frames(2);
        rig
    }

    /// Ends the program with no warning, and starts it again on the same files.
    pub fn restart(&mut self, stride: f32, open: impl FnOnce(&App, Host) -> Result<Editor>) -> &mut Self {
        let app = game::app(self.folder.path(), stride);
        self.ui = harness(Editor::new(&app, None, ()).unwrap());
        self.ui = harness(open(&app, self.host.clone()).unwrap());
        self.frames(2)
    }

    pub fn kill_and_reopen(&mut self) -> &mut Self {
        self.restart(1.0, |app, host| Editor::new(app, None, host))
    }

    /// Starts again with a game that has a second level, in `cave.ron`.
    pub fn add_cave(&mut self, text: &str) -> &mut Self {
        let cave = self.path("cave.ron");
        std::fs::write(&cave, text).unwrap();
        self.restart(1.0, |app, host| {
            Editor::new(&app.to_builder().level_file("cave", Source::read(&cave)?).build()?, None, host)
        })
    }

    /// The tests have no font for Korean, and by default fail on a character that cannot be drawn.
    pub fn without_fonts(&mut self) -> &mut Self {
        self.ui.ctx.set_missing_glyph_policy(egui::MissingGlyphPolicy::Tofu);
        self
    }

    pub fn close_window(&mut self) -> &mut Self {
        self.ui
            .input_mut()
            .viewports
            .entry(egui::ViewportId::ROOT)
            .or_default()
            .events
            .push(egui::ViewportEvent::Close);
        self.frames(1).ui.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().events.clear();
        self.frames(3)
    }

    pub fn save_as(&mut self, name: &str) -> &mut Self {
        self.chord(CTRL | Modifiers::SHIFT, Key::S).type_text(name).key(Key::Enter)
    }

    pub fn prefab_menu(&mut self, item: &str) -> &mut Self {
        self.click("Prefab").click(item)
    }

    pub fn make_prefab(&mut self, name: &str) -> &mut Self {
        self.prefab_menu("Make a prefab…").type_text(name).key(Key::Enter)
    }

    pub fn open_prefab(&mut self, name: &str) -> &mut Self {
        self.press(PointerButton::Secondary, self.at(&format!("Place {name}"))).click("Open prefab")
    }

    pub fn delete_prefab(&mut self, name: &str) -> &mut Self {
        self.press(PointerButton::Secondary, self.at(&format!("Place {name}"))).click("Delete prefab")
    }

    /// Writes a file as another program would, and gives the editor time to notice.
    pub fn write(&mut self, name: &str, text: &str) -> &mut Self {
        std::fs::write(self.path(name), text).unwrap();
        self.frames(20)
    }

    /// Places a prefab in the middle of the scene, which leaves it selected.
    pub fn place(&mut self, prefab: &str) -> &mut Self {
        self.click("Prefabs").click("Scene").click(&format!("Place {prefab}")).click("Viewport").key(Key::Escape)
    }

    pub fn clipboard(&self) -> String {
        self.ui.ctx.plugin::<Clipboard>().lock().text.clone()
    }

    /// Copies text in another program.
    pub fn set_clipboard(&mut self, text: &str) -> &mut Self {
        self.ui.ctx.plugin::<Clipboard>().lock().text = text.into();
        self
    }

    pub fn has_ended(&self) -> bool {
        self.ui.state().exit().is_some()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Saves, and reads the level's file.
    pub fn saved(&mut self) -> String {
        self.chord(CTRL, Key::S).file("yard.ron")
    }

    pub fn edited(&self) -> &World {
        self.ui.state().edited()
    }

    pub fn played(&self) -> &World {
        self.ui.state().played().expect("nothing is being played")
    }

    pub fn shown(&self) -> &World {
        self.ui.state().played().unwrap_or(self.edited())
    }

    pub fn position(&self, name: &str) -> Vec2 {
        self.shown().world_position(self.shown().find(name).unwrap()).unwrap()
    }

    pub fn walker(&self, name: &str) -> &Walker {
        self.shown().of(self.shown().find(name).unwrap()).unwrap()
    }

    pub fn selected(&self) -> Vec<&str> {
        self.ui.state().selection().iter().map(|&node| self.shown().name(node).unwrap_or("?")).collect()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.ui.query_all_by_label_contains(text).next().is_some()
    }

    pub fn frames(&mut self, count: usize) -> &mut Self {
        self.ui.run_steps(count);
        self
    }

    /// For what takes real time: a seek, or another process.
    pub fn until(&mut self, done: impl Fn(&Self) -> bool) -> &mut Self {
        for _ in 0..6000 {
            if done(self) {
                return self.frames(1);
            }
            std::thread::sleep(std::time::Duration::from_millis(5));
            self.ui.step();
        }
        panic!("it never happened");
    }

    pub fn send(&mut self, events: impl IntoIterator<Item = Event>) -> &mut Self {
        events.into_iter().for_each(|event| self.ui.event(event));
        self.frames(3)
    }

    pub fn key(&mut self, key: Key) -> &mut Self {
        self.chord(Modifiers::NONE, key)
    }

    pub fn chord(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.ui.key_press_modifiers(modifiers, key);
        self.frames(3)
    }

    pub fn type_text(&mut self, text: &str) -> &mut Self {
        self.send([Event::Text(text.into())])
    }

    /// The middle of the last widget that has this name.
    #[track_caller]
    pub fn at(&self, name: &str) -> Pos2 {
        let found = self.ui.query_all_by_label(name).rfind(|node| node.accesskit_node().role() != Role::Pane);
        found.unwrap_or_else(|| panic!("nothing is called {name:?}")).rect().center()
    }

    #[track_caller]
    pub fn row(&self, name: &str) -> Pos2 {
        self.ui.get_all_by_role_and_label(Role::TreeItem, name).next().unwrap().rect().center()
    }

    /// Where a position is in the scene, which must have framed [`LEVEL`] when it opened.
    pub fn in_scene(&self, x: f32, y: f32) -> Pos2 {
        self.at("Viewport") + egui::vec2(x - 52.0, y - 36.0) * 2.0
    }

    /// Where a position is in the scene, wherever that looks.
    pub fn point(&self, x: f32, y: f32) -> Pos2 {
        let scene = &self.ui.state().scene;
        self.at("Viewport") + egui::vec2(x - scene.center.x, y - scene.center.y) * scene.zoom
    }

    /// Has the scene look at the origin, with two points for each unit.
    pub fn look_at_origin(&mut self) -> &mut Self {
        let scene = &mut self.ui.state_mut().scene;
        (scene.center, scene.zoom) = (Vec2::ZERO, 2.0);
        self.frames(2)
    }

    /// Drags a handle by so many of the world's units.
    #[track_caller]
    pub fn pull(&mut self, handle: &str, x: f32, y: f32) -> &mut Self {
        let from = self.at(&format!("Handle {handle}"));
        self.drag(from, from + egui::vec2(x, y) * self.ui.state().scene.zoom)
    }

    /// Does something with these keys held.
    pub fn holding(&mut self, modifiers: Modifiers, act: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        act(self.send([Event::ModifiersChanged(modifiers)])).send([Event::ModifiersChanged(Modifiers::NONE)])
    }

    /// Selects several lines of the outliner.
    pub fn select_all(&mut self, names: &[&str]) -> &mut Self {
        self.select(names[0]).holding(CTRL, |rig| names[1..].iter().fold(rig, |rig, name| rig.select(name)))
    }

    pub fn double_click_at(&mut self, pos: Pos2) -> &mut Self {
        // Any earlier click must be too long ago to count.
        self.frames(40).click_at(pos).click_at(pos)
    }

    #[track_caller]
    pub fn controller<T: Controller>(&self, name: &str) -> &T {
        self.shown().of(self.shown().find(name).unwrap()).unwrap()
    }

    /// The text of every file, as saving would write it.
    pub fn texts(&self) -> Vec<String> {
        self.ui.state().state.document.texts().map(String::from).collect()
    }

    /// Makes an edit, and checks that one undo takes all of it back and one redo brings it again.
    #[track_caller]
    pub fn in_one_step(&mut self, edit: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let before = self.texts();
        let after = edit(self).texts();
        assert_ne!(before, after, "nothing has changed: {}", self.ui.state().state.notice.text);
        let selection = self.ui.state().selection().to_vec();
        assert_eq!(self.chord(CTRL, Key::Z).texts(), before);
        assert_eq!(self.chord(CTRL, Key::Y).texts(), after);
        assert_eq!(self.ui.state().selection(), selection);
        self
    }

    pub fn press(&mut self, button: PointerButton, pos: Pos2) -> &mut Self {
        let event = |pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        self.send([Event::PointerMoved(pos), event(true), event(false)])
    }

    pub fn click_at(&mut self, pos: Pos2) -> &mut Self {
        self.press(PointerButton::Primary, pos)
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) -> &mut Self {
        self.click_at(self.at(name))
    }

    /// Opens a submenu, whose name has an arrow after it.
    #[track_caller]
    pub fn click_containing(&mut self, text: &str) -> &mut Self {
        let found = self.ui.query_all_by_label_contains(text).next_back().expect(text).rect();
        self.click_at(found.center())
    }

    #[track_caller]
    pub fn select(&mut self, name: &str) -> &mut Self {
        self.click_at(self.row(name))
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) -> &mut Self {
        let moves = [0.4, 0.7, 1.0].map(|part| Event::PointerMoved(from.lerp(to, part)));
        self.send([Event::PointerMoved(from), button(from, true)].into_iter().chain(moves).chain([button(to, false)]))
    }

    /// Types over what a field holds.
    #[track_caller]
    pub fn fill(&mut self, name: &str, text: &str) -> &mut Self {
        self.click(name).chord(CTRL, Key::A).type_text(text).key(Key::Enter)
    }

    /// Plays from here for at least this many ticks, and pauses.
    pub fn play(&mut self, ticks: usize) -> &mut Self {
        self.key(Key::F5).frames(ticks).key(Key::F7)
    }

    pub fn go_to(&mut self, tick: u64) -> &mut Self {
        self.fill("Tick", &tick.to_string()).until(|rig| rig.played().tick() == tick)
    }
}
