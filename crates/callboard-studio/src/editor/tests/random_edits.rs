//! Random edits, undos, outside changes and saves lose no change and no comment.
//!
//! The edits go in as the commands and changes that the panels send, since a frame costs more than an edit does.
//! For a longer run, set `CALLBOARD_SESSIONS` to the number of sessions.

use std::collections::BTreeSet;

use callboard_2d::Transform;

use super::rig::*;
use crate::editor::{
    arrange::Arrangement,
    authoring::NewPrefab,
    change::{Change, Ron},
    document::Node,
    patch,
    state::EditorState,
    ui::command::Command,
};

const FILES: [&str; 2] = ["yard.ron", "prefabs.ron"];

/// Each comment is `c` and a number of its own.
const PREFABS: &str = r#"// c1
(format: 1, prefabs: {
    // c2
    "crate": (controllers: [Transform(), Figure(/* c3 */ shape: Box((32, 32)))]), // c4
    "walker": (tags: ["alive"], controllers: [
        Transform(), // c5
        Walker(speed: 1 /* c6 */),
    ]),
    "runner": (extends: "walker", controllers: [Walker(speed: 4), /* c7 */ Collider()]),
    "cart": (controllers: [Transform()], parts: [(name: "wheel", controllers: [Transform()]) /* c8 */], children: [
        (prefab: "runner", controllers: [Transform(position: (8, 0))]), // c9
        (prefab: "crate"),
    ]),
})
"#;

const LEVEL: &str = r#"(format: 1, actors: [ // c10
    // c11

    // c12
    (prefab: "walker", name: "ann", controllers: [Walker(stops: [1, /* c13 */ 2], friend: Link("box") /* c14 */)]),
    (prefab: "crate", /* c15 */ name: "box", vars: {"gold": 1, /* c16 */}), // c17
    (
        prefab: "cart", // c18
        tags: [/* c19 */ "old"],
        controllers: [Transform(/* c20 */ position: (64, 0))],
        parts: [(name: "wheel", controllers: [/* c21 */ Transform(position: (0, 8))])],
    ),
    (name: "heap", controllers: [Transform(position: (0, 96)) /* c22 */], children: [
        (prefab: "runner", without: ["Collider" /* c23 */]), // c24
    ]),
    // c25
])
"#;

fn comments(texts: &[String]) -> BTreeSet<u32> {
    let words = texts.iter().flat_map(|text| text.split_whitespace());
    words.filter_map(|word| word.strip_prefix('c')?.parse().ok()).collect()
}

/// All that a player could tell of a world, which has nothing of names, order or nesting.
fn picture(world: &World) -> Vec<String> {
    let place = |node| world.world_position(node).ok().map(|at| (at * 16.0).round().as_ivec2());
    let describe = |node| {
        let values = world.controllers(node).filter(|name| *name != "Transform").map(|name| {
            let mut value = world.value_of(node, name).unwrap();
            patch::visit_mut(&mut value, &mut |value| {
                if let Value::Actor(target) = value {
                    *value = Value::Text(format!("{:?}", place(*target)));
                }
            });
            format!("{name}{value}")
        });
        let (values, tags) = (values.collect::<Vec<_>>(), world.tags(node).collect::<Vec<_>>());
        let vars: Vec<_> = world.vars(node).filter(|_| !world.is_part(node)).collect();
        (!values.is_empty()).then(|| format!("{:?} {values:?} {tags:?} {vars:?}", place(node)))
    };
    let mut all: Vec<_> = world.actors::<()>().filter_map(describe).collect();
    all.sort();
    all
}

struct Session {
    rig: Rig,
    random: u64,
    /// Makes new names and comments.
    serial: u32,
    /// The texts before each edit that can be undone, and after each that can be redone.
    undos: Vec<Vec<String>>,
    redos: Vec<Vec<String>>,
    /// The kinds of edit that have changed a file.
    made: BTreeSet<usize>,
}

impl Session {
    const KINDS: usize = 16;

    fn below(&mut self, limit: usize) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.random >> 33) as usize % limit
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> Option<T> {
        all.get(self.below(all.len().max(1))).cloned()
    }

    fn state(&mut self) -> &mut EditorState {
        &mut self.rig.ui.state_mut().state
    }

    fn run(&mut self, command: Command) {
        let egui = self.rig.ui.ctx.clone();
        self.rig.ui.state_mut().execute(command, &egui);
    }

    fn edit(&mut self) {
        let nodes: Vec<_> = self.rig.edited().actors::<Transform>().collect();
        let prefabs: Vec<_> = self.rig.edited().app().prefabs().map(String::from).collect();
        let (other, prefab, number) = (self.pick(&nodes), self.pick(&prefabs), self.below(100) as f32);
        let Some(node) = self.pick(&nodes) else { return };
        let (kind, is_pair) = (self.below(Self::KINDS), self.below(3) == 0);
        self.state().selection = other.filter(|&it| is_pair && it != node).into_iter().chain([node]).collect();
        self.state().set_notice("");
        self.serial += 1;
        let (before, seen, name) = (self.rig.texts(), picture(self.rig.edited()), format!("n{}", self.serial));
        let controller = self.rig.edited().controllers(node).last().unwrap();
        let is_large = self.rig.edited().actor_count() > 40;
        let fields = |text: String| Change::Fields(node, "Walker".into(), Ron(Ron::parse(&text).unwrap()));
        let (mut keeps_picture, mut may_lose) = (false, BTreeSet::new());
        match kind {
            0 => {
                let goal = self.rig.edited().world_position(node).unwrap() + vec2(8.0, 0.0);
                self.run(Command::Nudge(Vec2::X));
                let moved = self.rig.edited().world_position(self.rig.ui.state().state.primary().unwrap()).unwrap();
                assert!(self.state().notice.is_error || moved.distance(goal) < 0.01, "{moved} is not {goal}");
            }
            1 => {
                let outcome = self.state().try_change(&[fields(format!("(speed: {number}, stops: [2])"))]);
                if outcome.is_ok() {
                    let node = self.state().primary().unwrap();
                    assert_eq!(self.rig.edited().of::<Walker>(node).unwrap().speed, number);
                }
            }
            2 => self.state().change(&[Change::Name(node, name)]),
            3 => self.state().change(&[Change::Tag(node, "old".into(), is_pair)]),
            4 => self.state().change(&[Change::Var(node, "gold".into(), is_pair.then_some(Ron(Value::F64(2.0))))]),
            5 if controller != "Transform" => self.state().change(&[Change::RemoveController(node, controller.into())]),
            6 => _ = self.state().edit("revert".into(), |writer| writer.revert(node, controller, &[])),
            7 => _ = self.state().edit("apply".into(), |writer| writer.apply_to_prefab(node, controller)),
            8 if !is_large => self.state().change(&[Change::Place(prefab, vec2(number, 0.0))]),
            9 if !is_large => self.run(Command::Duplicate),
            10 => self.run(Command::Arrange(Arrangement::Align(1, 0.0))),
            11 => {
                // A deleted node takes its comments along, and so do the overrides of it.
                let state = self.state();
                let names: Vec<_> = state.selection.iter().map(|&it| state.world().name(it)).collect();
                let is_override = |it: &&Node| state.document.prefab.is_some() && names.contains(&it.text("name"));
                let overrides = state.document.files.iter().flat_map(|file| file.nodes()).filter(is_override);
                let gone = state.selection.iter().filter_map(|&it| state.description(it)).chain(overrides);
                may_lose = comments(&[Node::write_list(&gone.cloned().collect::<Vec<_>>())]);
                self.run(Command::Delete);
            }
            12..Self::KINDS => {
                keeps_picture = true;
                match kind {
                    12 => self.state().change(&[Change::Reparent(node, other)]),
                    13 => self.run(Command::Group),
                    14 => self.run(Command::Unpack),
                    _ => _ = self.rig.ui.state_mut().make_prefab(None, NewPrefab { name: &name, file: 1 }),
                }
            }
            _ => {}
        }
        let after = self.rig.texts();
        let story = format!("edit {kind} made\n{}\ninto\n{}", before.concat(), after.concat());
        let lost: Vec<_> = comments(&before).difference(&comments(&after)).copied().collect();
        assert!(lost.iter().all(|comment| may_lose.contains(comment)), "{lost:?} are lost: {story}");
        assert!(!keeps_picture || picture(self.rig.edited()) == seen, "the world has changed: {story}");
        assert!(!self.state().notice.is_error || after == before, "a refusal has changed a file: {story}");
        if after != before {
            self.made.insert(kind);
            self.undos.push(before);
            self.redos.clear();
        }
    }

    fn undo(&mut self, is_redo: bool) {
        let before = self.rig.texts();
        self.run(if is_redo { Command::Redo } else { Command::Undo });
        let (after, is_refused) = (self.rig.texts(), self.state().notice.is_error);
        let (from, to) = if is_redo { (&mut self.redos, &mut self.undos) } else { (&mut self.undos, &mut self.redos) };
        // A step cannot be made if it no longer loads beside what another program has written.
        if !(is_refused && after == before) {
            assert_eq!(after, from.pop().inspect(|_| to.push(before.clone())).unwrap_or(before));
        }
    }

    fn save(&mut self) {
        self.run(Command::Save);
        assert_eq!(FILES.map(|name| self.rig.file(name))[..], self.rig.texts());
        self.state().close_prefabs().unwrap();
        let app = super::game::app(&self.rig.path(""), 1.0);
        assert_eq!(World::builder(&app).edited().checksum(), self.rig.edited().checksum());
    }

    /// Another program adds a comment to one file. If that file has unsaved changes, saving asks which to keep.
    fn change_outside(&mut self) {
        let (at, ours) = (self.below(2), self.rig.texts());
        self.serial += 1;
        let stored = self.rig.file(FILES[at]);
        let theirs = format!("// c{}\n{stored}", self.serial);
        std::fs::write(self.rig.path(FILES[at]), &theirs).unwrap();
        self.rig.ui.state_mut().poll_files(&egui::Context::default());
        if stored != ours[at] {
            self.run(Command::Save);
            assert_eq!((self.rig.texts(), self.rig.file(FILES[at])), (ours.clone(), theirs.clone()));
            let takes_theirs = self.below(2) == 0;
            self.rig.frames(3);
            if !takes_theirs || self.rig.click("Load it, and drop my changes").shows("not reloaded") {
                assert_eq!(self.rig.click("Overwrite it").texts(), ours);
                return self.save();
            }
        }
        let mut expected = ours;
        for texts in self.undos.iter_mut().chain(&mut self.redos).chain([&mut expected]) {
            texts[at].clone_from(&theirs);
        }
        assert_eq!(self.rig.texts(), expected);
        for steps in [&mut self.undos, &mut self.redos] {
            steps.push(expected.clone());
            steps.dedup();
            steps.pop();
        }
    }
}

#[test]
fn no_change_and_no_comment_is_lost() {
    let seeds = std::env::var("CALLBOARD_SESSIONS").map_or(6, |count| count.parse().unwrap());
    let mut made = BTreeSet::new();
    // The first six from here include two that have found faults.
    for seed in (9..).take(seeds) {
        println!("seed {seed}");
        let rig = Rig::with_files(PREFABS, LEVEL);
        let mut session = Session { rig, random: seed, serial: 100, undos: Vec::new(), redos: Vec::new(), made };
        for _ in 0..120 {
            session.state().set_notice("");
            match session.below(20) {
                0..3 => session.undo(false),
                3 => session.undo(true),
                4 => session.save(),
                5 => session.change_outside(),
                6 if session.state().document.prefab.is_some() => session.run(Command::LeavePrefab),
                6 => session.run(Command::OpenPrefab(None)),
                _ => session.edit(),
            }
        }
        session.save();
        made = session.made;
    }
    assert_eq!(made, (0..Session::KINDS).collect());
}
