//! The watch loop in the window's real shell, with scripts in the place of the compiler and of the new program.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    time::{Duration, UNIX_EPOCH},
};

use callboard_core::{App, Button, Controller, Cx, Inspect, Level, Prefab, Result, World};
use callboard_host::{Device, DeviceEvent, Host, HostAccess, Key, MemoryStorage};
use eframe::egui::{self, Event, Modifiers};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{watch::WatchedWindow, *};
use crate::{event_loop::Shell, window::Window};

/// It "compiles" `src/lib.rs`, a script, into the program, once the file `hold` is gone.
const BUILD: &str = r#"
    cd "$(dirname "$0")"; echo built >> log; cp src/lib.rs copy
    while [ -e hold ]; do sleep 0.01; done
    if grep -q typo copy; then echo 'warning: unused'; echo 'error[E0425]: cannot find value `typo`' >&2; exit 101; fi
    cmp -s copy game || { rm -f game; cp copy game; chmod +x game; }
"#;

#[derive(Clone, Serialize, Deserialize)]
struct Walker {
    speed: u32,
    walked: u32,
}

impl Controller for Walker {
    fn simulate(&mut self, _: &mut Cx) -> Result {
        self.walked += self.speed;
        Ok(())
    }
}

fn game(speed: u32) -> App {
    let level = Level::new().place(Prefab::new().named("ann").with(Walker { speed, walked: 0 }));
    let mut app = App::builder();
    app.name("Game").button(Button::new("act"), ["Z", "PadSouth"]).controller::<Walker>("Walker").seats(3);
    app.level("yard", level).first_level("yard").build().unwrap()
}

struct Project {
    folder: TempDir,
    saves: std::cell::Cell<u64>,
}

impl Project {
    fn new() -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap(), saves: Default::default() };
        for (name, text) in [("Cargo.toml", ""), ("build.sh", BUILD), ("log", ""), ("content/a.ron", "")] {
            project.save(name, text);
        }
        project.save_code("");
        fs::copy(project.path("src/lib.rs"), project.path("game")).unwrap();
        fs::set_permissions(project.path("game"), fs::Permissions::from_mode(0o755)).unwrap();
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Each save gets a time of its own, however coarse the file system's clock is.
    fn save(&self, name: &str, text: &str) {
        self.saves.set(self.saves.get() + 1);
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(".draft"), text).unwrap();
        let time = UNIX_EPOCH + Duration::from_secs(self.saves.get());
        fs::File::options().write(true).open(self.path(".draft")).unwrap().set_modified(time).unwrap();
        fs::rename(self.path(".draft"), self.path(name)).unwrap();
    }

    fn save_code(&self, code: &str) {
        self.save("src/lib.rs", &format!("#!/bin/sh\n{code}\n"));
    }

    fn builds(&self) -> usize {
        fs::read_to_string(self.path("log")).unwrap().lines().count()
    }

    fn program(&self) -> Program {
        let package = CargoPackage { folder: Some(self.path("")), ..CargoPackage::default() };
        let build = format!("sh \"{}\"", self.path("build.sh").display());
        Program::new(self.path("game"), vec!["play".into()], Some(build), package)
    }
}

/// A watched window, and the text that its last frame showed.
struct Screen<'a> {
    shell: WatchedWindow<'a>,
    egui: egui::Context,
    text: String,
    has_closed: bool,
}

impl Screen<'_> {
    fn frame(&mut self, events: Vec<Event>) {
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(640.0, 400.0)));
        let input = egui::RawInput { events, screen_rect, ..Default::default() };
        let mut output = self.egui.run_ui(input, |ui| self.shell.ui(ui));
        output.textures_delta.clear();
        let text = |shape: &egui::Shape| {
            if let egui::Shape::Text(it) = shape { it.galley.text().into() } else { String::new() }
        };
        self.text = output.shapes.iter().map(|clipped| text(&clipped.shape)).collect();
        self.has_closed = self.shell.wake(&self.egui).is_break();
    }

    #[track_caller]
    fn until(&mut self, done: impl Fn(&mut Self) -> bool) -> &mut Self {
        for _ in 0..10_000 {
            if done(self) {
                return self;
            }
            assert!(!self.has_closed, "the window closed");
            self.frame(Vec::new());
        }
        panic!("it never happened; the window shows {:?}", self.text);
    }

    fn tick(&mut self) -> u64 {
        self.shell.window.host().world().unwrap().tick()
    }

    fn handover(&mut self) -> Handover {
        self.until(|screen| screen.has_closed).shell.close();
        Handover::read(self.shell.handover().unwrap()).unwrap()
    }
}

fn host(world: World) -> Host {
    Host::builder(&world.app().clone(), MemoryStorage::new()).start_in(world).unwrap()
}

fn watched(project: &Project, earlier: Option<&Handover>, test: impl FnOnce(&mut Screen)) {
    let (mut host, mut watch) = (host(World::new(&game(1), 0)), Watch::new(project.program(), earlier).unwrap());
    let shell = WatchedWindow { window: Window::new(&mut host), watch: &mut watch };
    test(&mut Screen { shell, egui: egui::Context::default(), text: String::new(), has_closed: false });
}

#[test]
fn saving_a_source_file_hands_the_same_moment_to_the_patched_game_and_ends_no_actor() {
    let project = Project::new();
    watched(&project, None, |screen| {
        screen.until(|screen| screen.tick() > 2);
        project.save_code(r#"[ "$1 $3" = "play --trial" ] && [ -s "${2#--resume=}" ]"#);
        let world = screen.handover().world(&game(5)).unwrap().unwrap();
        let ann = world.of::<Walker>(world.find("ann").unwrap()).unwrap();
        assert_eq!((world.tick(), u64::from(ann.walked), ann.speed), (screen.tick(), screen.tick(), 5));
        assert!(screen.shell.window.host().world().unwrap().is_playing());
    });
}

#[test]
fn a_compile_error_shows_over_a_game_that_plays_on_until_it_is_mended() {
    let project = Project::new();
    watched(&project, None, |screen| {
        project.save_code("typo");
        let tick = screen.until(|screen| screen.text.contains("error[E0425]: cannot find value `typo`")).tick();
        assert!(!screen.until(|screen| screen.tick() > tick + 2).text.contains("unused") && project.builds() == 1);
        // This gives the program that is running.
        project.save_code("");
        screen.until(|screen| screen.text.is_empty() && project.builds() == 2);
        project.save_code("# mended");
        screen.handover();
    });
}

#[test]
fn a_build_that_cannot_take_over_says_why_and_starts_afresh_only_when_asked() {
    let project = Project::new();
    watched(&project, None, |screen| {
        project.save_code(
            r#"! grep -q cb.world "${2#--resume=}" || { echo 'error: Walker.walked: unknown field'; exit 1; }"#,
        );
        screen.until(|screen| screen.text.contains("Ctrl+R") && screen.text.contains("Walker.walked: unknown field"));
        let (key, modifiers) = (egui::Key::R, Modifiers::COMMAND);
        screen.frame(vec![Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }]);
        assert!(screen.handover().world(&game(1)).unwrap().is_none());
    });
}

#[test]
fn mending_the_content_that_a_new_build_has_refused_builds_again() {
    let project = Project::new();
    watched(&project, None, |screen| {
        project.save_code(r#"grep -q gold "$(dirname "$0")/content/a.ron""#);
        screen.until(|screen| screen.text.contains("cannot go on"));
        project.save("content/a.ron", "gold");
        screen.handover();
    });
}

#[test]
fn a_new_program_that_hangs_or_crashes_does_not_end_the_watch() {
    let project = Project::new();
    watched(&project, None, |screen| {
        project.save_code(r#"touch "$0.ran"; exec sleep 600"#);
        screen.until(|_| project.path("game.ran").exists());
        project.save_code("exit 7");
        screen.until(|screen| screen.text.contains("It ended with exit status: 7"));
    });
}

#[test]
fn no_save_is_missed_during_a_build_or_between_two_programs() {
    let (project, mut earlier) = (Project::new(), None);
    watched(&project, None, |screen| {
        project.save("hold", "");
        project.save_code("# first");
        screen.until(|screen| screen.text == "Building…" && project.path("copy").exists());
        project.save_code("# second");
        fs::remove_file(project.path("hold")).unwrap();
        earlier = Some(screen.handover());
    });
    // Whichever program gets to see the second save builds it.
    if !fs::read_to_string(project.path("game")).unwrap().contains("second") {
        watched(&project, earlier.take().as_ref(), |screen| earlier = Some(screen.handover()));
    }
    assert!(fs::read_to_string(project.path("game")).unwrap().contains("second") && project.builds() == 2);

    project.save("content/a.ron", "changed");
    watched(&project, earlier.as_ref(), |screen| _ = screen.until(|_| project.builds() == 3));
}

#[test]
fn code_and_new_content_need_a_build_but_saved_content_backups_and_a_builds_own_output_do_not() {
    let project = Project::new();
    let listed = ["my lib/src/lib.rs", "examples/bow.rs", "out/debug/build/made.rs"];
    let rule: String =
        listed.iter().map(|name| format!(" {}", project.path(name).display()).replace("y l", "y\\ l")).collect();
    project.save("out/debug/game.d", &format!("game:{rule}\n"));
    project.save("my lib/Cargo.toml", "");
    let mut program = project.program();
    program.path = project.path("out/debug/game");
    let sources = sources::Sources::of(&program);
    let needs_build = |name: &&str| {
        let before = sources.version();
        project.save(name, "saved");
        sources.version().code != before.code
    };
    let code = ["src/new/mod.rs", "Cargo.toml", "build.rs", "content/b.png", "my lib/src/more.rs", "examples/bow.rs"];
    assert!(code.iter().all(needs_build));
    let others = ["content/a.ron", "content/a.ron~", "src/.#lib.rs", "src/notes.txt", "tests/it.rs", listed[2]];
    assert_eq!(others.into_iter().find(needs_build), None);
}

#[test]
fn a_program_that_cargo_did_not_build_there_is_refused_at_the_start() {
    let project = Project::new();
    let program = Program::new(project.path("game"), Vec::new(), None, CargoPackage::default());
    assert!(Watch::new(program, None).unwrap_err().to_string().contains("give `--build`"));
}

#[test]
fn a_locked_program_is_moved_aside_for_the_build_and_back_if_that_fails() {
    let project = Project::new();
    let mut program = project.program();
    program.is_locked = true;
    let files = || {
        fs::read_dir(project.path(""))
            .unwrap()
            .filter(|it| it.as_ref().unwrap().file_name().to_string_lossy().starts_with("game"))
            .count()
    };
    for (code, succeeds, count) in [("typo", false, 1), ("# one", true, 2), ("# two", true, 2), ("typo", false, 1)] {
        project.save("hold", "");
        project.save_code(code);
        let mut rebuild = Rebuild::start(&program).unwrap();
        assert!(!project.path("game").exists());
        fs::remove_file(project.path("hold")).unwrap();
        let outcome = std::iter::repeat_with(|| rebuild.poll(|| Ok(Vec::new())))
            .inspect(|_| std::thread::sleep(Duration::from_millis(2)))
            .flatten()
            .next();
        assert_eq!(
            (outcome.unwrap().is_ok(), project.path("game").exists(), files()),
            (succeeds, true, count),
            "{code}"
        );
    }
}

#[test]
fn players_keep_their_seats_and_devices() {
    let mut old = host(World::new(&game(1), 0));
    let (pad, join) = (callboard_host::GamepadId(3), Key::named("PadSouth").unwrap());
    old.input(DeviceEvent::Key(Key::named("Z").unwrap(), true));
    old.input(DeviceEvent::Button(pad, join, true));
    old.frame(Duration::from_millis(50));
    let handover =
        Handover::read(&Handover::write(&mut old, Default::default(), Default::default(), false).unwrap()).unwrap();

    let mut new = host(handover.world(&game(1)).unwrap().unwrap());
    handover.restore(&mut new);
    new.input(DeviceEvent::Button(pad, join, true));
    new.frame(Duration::from_millis(50));
    let seats: Vec<_> = new.devices().seats().iter().map(|seat| (seat.device(), seat.is_unplugged())).collect();
    assert_eq!(seats, [(Some(Device::Keyboard(0)), false), (Some(Device::Gamepad(pad)), false), (None, false)]);
    assert_eq!(new.world().unwrap().players().count(), 2);
}
