//! What the panels show and change: the document, its world, the game that is being played, and the selection.

use std::collections::BTreeSet;

use callboard_core::{Actor, App, Inspect, World};

use super::{
    authoring::DocumentWriter,
    change::Change,
    document::{ContentFiles, Document, Node},
    faults::FaultLog,
    flags::Flags,
    history::{History, Step},
    keep::PastTunings,
    loaded_level::{Candidate, LoadedLevel, NodeAddress, Placements},
    overrides::Overrides,
    play::{Breakpoints, Halt, HostedPlay, Play, Script, StartPoint, WatchOptions},
};

/// Controllers that say little about what an actor is.
const GENERIC_CONTROLLERS: [&str; 6] = ["Transform", "Collider", "Body", "Sprite", "Figure", "Statechart"];

/// A line for the status bar.
#[derive(Clone, Default)]
pub(crate) struct Notice {
    pub text: String,
    pub is_error: bool,
}

/// The controller that says most about what a node is.
pub(crate) fn main_controller(world: &impl Inspect, node: Actor) -> Option<&'static str> {
    world.controllers(node).find(|name| !GENERIC_CONTROLLERS.contains(name)).or(world.controllers(node).last())
}

/// A node, and then each that is above it.
pub(crate) fn lineage(world: &World, node: Actor) -> impl Iterator<Item = Actor> {
    std::iter::successors(Some(node), |&node| world.parent(node))
}

/// The changes that have been made since the mouse button went down.
struct PendingEdit {
    label: String,
    files: ContentFiles,
    overrides: Overrides,
    /// What the status bar says once the edit is made.
    notice: Option<String>,
}

pub(crate) struct EditorState {
    /// The app without the document's changes.
    pub base: App,
    pub document: Document,
    pub loaded_level: LoadedLevel,
    pub play: Option<HostedPlay>,
    /// The selected nodes of the world that is shown. The last is the one that has the handles.
    pub selection: Vec<Actor>,
    pub breakpoints: Breakpoints,
    pub watch_options: WatchOptions,
    pub seed: u64,
    pub notice: Notice,
    /// Counts the changes to the world that is shown, other than ticks, and to what is unsaved.
    pub revision: u64,
    pub history: History,
    /// Whether a mouse button is down. Changes to values then merge into one pending edit.
    mouse_down: bool,
    pending_edit: Option<PendingEdit>,
    pub past_tunings: PastTunings,
    pub flags: Flags,
    /// The way back from the open prefab: each prefab, or the level, that was left for it, with its selection.
    pub trail: Vec<(Option<String>, Vec<NodeAddress>)>,
}

impl EditorState {
    pub fn new(base: App, mut document: Document, seed: u64) -> Result<Self, String> {
        let app = document.adopt(document.build(&base, document.files.clone()).map_err(|error| error.to_string())?);
        let loaded_level = LoadedLevel::new(&app, &document, &document.files, seed);
        Ok(Self {
            base,
            document,
            loaded_level,
            play: None,
            selection: Vec::new(),
            breakpoints: Breakpoints::default(),
            watch_options: WatchOptions::default(),
            seed,
            notice: Notice::default(),
            revision: 0,
            history: History::default(),
            mouse_down: false,
            pending_edit: None,
            past_tunings: PastTunings::default(),
            flags: Flags::default(),
            trail: Vec::new(),
        })
    }

    /// The world that is shown.
    pub fn world(&self) -> &World {
        self.play.as_ref().map_or(&self.loaded_level.world, |play| play.world())
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.play.as_mut().map_or(&mut self.loaded_level.world, |play| play.world_mut())
    }

    /// Changes whenever the world that is shown does.
    pub fn version(&self) -> (u64, u64) {
        (self.revision, self.play.as_ref().map_or(0, |play| play.position()))
    }

    pub fn placements(&self) -> &Placements {
        self.play.as_ref().map_or(&self.loaded_level.placements, |play| &play.placements)
    }

    pub fn faults(&self) -> &FaultLog {
        self.play.as_ref().map_or(&self.loaded_level.faults, |play| &play.faults)
    }

    pub fn is_running(&self) -> bool {
        self.play.as_ref().is_some_and(|play| !play.paused)
    }

    /// Whether ending the program now would lose anything.
    pub fn has_unsaved_work(&self) -> bool {
        self.document.is_dirty() || self.pending().next().is_some()
    }

    /// The document's files, with what has been changed since the mouse button went down.
    fn files(&self) -> &ContentFiles {
        self.pending_edit.as_ref().map_or(&self.document.files, |pending_edit| &pending_edit.files)
    }

    /// What the level or the open prefab itself says of a node.
    pub fn description(&self, node: Actor) -> Option<&Node> {
        let address = self.placements().row(node).map(|row| row.address).filter(|address| !address.is_inherited())?;
        self.files()[self.document.open_prefab(self.files()).map_or(0, |(at, _)| at)].find(address.key)
    }

    pub fn prefab_of(&self, node: Actor) -> Option<&str> {
        self.placements().row(node).and_then(|row| row.root_of.as_deref()).or_else(|| self.world().spawned_from(node))
    }

    /// What the panels call a node: its name, or else its prefab or its main controller.
    pub fn label(&self, node: Actor) -> &str {
        let world = self.world();
        let open = || self.document.prefab.as_deref().filter(|_| self.prefab_root() == Some(node));
        world
            .name(node)
            .or_else(open)
            .or_else(|| self.prefab_of(node))
            .or_else(|| main_controller(world, node))
            .unwrap_or("actor")
    }

    pub fn primary(&self) -> Option<Actor> {
        self.selection.last().copied()
    }

    /// Selects a node alone. With `toggle`, the node joins or leaves the selection.
    pub fn select(&mut self, node: Option<Actor>, toggle: bool) {
        let was_in = toggle && node.is_some_and(|node| self.selection.contains(&node));
        self.selection.retain(|&other| toggle && Some(other) != node);
        if !was_in {
            self.selection.extend(node);
        }
    }

    /// The living selected nodes that are not below another selected one.
    pub fn topmost_selected(&self) -> Vec<Actor> {
        let (world, all) = (self.world(), self.selection.iter().collect::<BTreeSet<_>>());
        let is_covered = |node| lineage(world, node).skip(1).any(|it| all.contains(&it));
        self.selection.iter().copied().filter(|&node| world.is_alive(node) && !is_covered(node)).collect()
    }

    pub fn set_notice(&mut self, text: impl Into<String>) {
        self.notice = Notice { text: text.into(), is_error: false };
    }

    /// Shows the error, if there is one, and says whether all went well.
    pub fn report(&mut self, outcome: Result<(), String>) -> bool {
        let Err(text) = outcome else { return true };
        self.notice = Notice { text, is_error: true };
        false
    }

    pub fn change(&mut self, changes: &[Change]) {
        let outcome = self.try_change(changes);
        self.report(outcome);
    }

    /// Edits the level, or while playing tunes the copy. An edit that is refused leaves all as it was.
    pub fn try_change(&mut self, changes: &[Change]) -> Result<(), String> {
        let Some(label) = changes.first().map(Change::label) else { return Ok(()) };
        self.revision += 1;
        if let Some(play) = &mut self.play {
            if let Some(actor) = play.tune(changes, self.mouse_down)? {
                self.selection = vec![actor];
            }
            if self.notice.is_error {
                self.notice.text.clear();
            }
            return Ok(());
        }
        if !(self.mouse_down && changes.iter().all(Change::is_value)) {
            return self.edit(label, |writer| changes.iter().try_for_each(|change| writer.apply(change)));
        }
        // Loading the level again at each move of the mouse would be too slow for a large one.
        let mut writer = self.writer();
        changes.iter().try_for_each(|change| writer.apply(change))?;
        let DocumentWriter { files, overrides: added, notice, .. } = writer;
        changes.iter().try_for_each(|change| change.apply(&mut self.loaded_level.world).map(drop))?;
        let (mut overrides, earlier) = self.pending_edit.take().map(|it| (it.overrides, it.notice)).unwrap_or_default();
        overrides.extend(added);
        self.pending_edit = Some(PendingEdit { label, files, overrides, notice: notice.or(earlier) });
        Ok(())
    }

    pub fn writer(&self) -> DocumentWriter<'_> {
        DocumentWriter::new(self, &self.loaded_level, self.files().clone())
    }

    /// Makes an edit, as one step of the undo history.
    pub fn edit(
        &mut self,
        label: String,
        edit: impl FnOnce(&mut DocumentWriter) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut writer = self.writer();
        edit(&mut writer)?;
        writer.check_overrides_hold()?;
        let DocumentWriter { files, overrides, made, notice, .. } = writer;
        self.finish_edit(PendingEdit { label, files, overrides, notice })?;
        if !made.is_empty() && self.play.is_none() {
            self.selection = self.loaded_level.placements.nodes(&made);
        }
        Ok(())
    }

    /// Loads and commits an edit. If `construct` overwrites some of an edit's values, the rest is still made, and the
    /// error names those.
    fn finish_edit(&mut self, edit: PendingEdit) -> Result<(), String> {
        let (candidate, overwritten) = self.try_edit(edit.files, &edit.overrides)?;
        self.commit(edit.label, candidate);
        self.set_notice(edit.notice.unwrap_or_default());
        if overwritten.is_empty() { Ok(()) } else { Err(overwritten.join("; ")) }
    }

    pub fn is_mouse_down(&self) -> bool {
        self.mouse_down
    }

    pub fn set_mouse_down(&mut self, mouse_down: bool) {
        self.mouse_down = mouse_down;
        if let Some(outcome) = self.play.as_mut().filter(|_| !mouse_down).and_then(|play| play.finish_tuning()) {
            self.revision += 1;
            self.report(outcome);
        }
        if let Some(pending_edit) = self.pending_edit.take_if(|_| !mouse_down) {
            let outcome = self.finish_edit(pending_edit);
            if !self.report(outcome) {
                self.reload_level();
            }
        }
    }

    /// Takes back what has been changed since the mouse button went down.
    pub fn cancel_pending_edit(&mut self) {
        if self.pending_edit.take().is_some() {
            self.reload_level();
        }
    }

    fn step(&self, label: String) -> Step {
        let (files, prefab) = (self.document.files.clone(), self.document.prefab.clone());
        Step { label, files, selection: self.placements().addresses(&self.selection), prefab }
    }

    /// Makes a candidate the document, as one step of the undo history.
    pub fn commit(&mut self, label: String, candidate: Candidate) {
        let (before, texts) = (self.step(label), self.document.texts().map(String::from).collect::<Vec<_>>());
        self.adopt(candidate);
        (self.notice, self.past_tunings.are_old) = (Notice::default(), true);
        if !self.document.texts().eq(&texts) {
            self.history.remember(before);
        }
    }

    /// Loads files as the game would, and changes nothing.
    pub fn try_load(&self, files: ContentFiles) -> Result<Candidate, String> {
        let built = self.document.build(&self.base, files).map_err(|error| error.to_string())?;
        Ok(Candidate { loaded_level: LoadedLevel::new(&built.app, &self.document, &built.files, self.seed), built })
    }

    pub fn load(&mut self, files: ContentFiles) -> Result<(), String> {
        self.try_load(files).map(|candidate| self.adopt(candidate))
    }

    fn adopt(&mut self, candidate: Candidate) {
        self.document.adopt(candidate.built);
        self.set_loaded_level(candidate.loaded_level);
    }

    /// Makes the edited world anew, from the files as they are.
    pub fn reload_level(&mut self) {
        self.load_level_of(&self.loaded_level.world.app().clone());
    }

    /// Does the same with an app that the document has just adopted.
    pub fn load_level_of(&mut self, app: &App) {
        self.set_loaded_level(LoadedLevel::new(app, &self.document, &self.document.files, self.seed));
    }

    fn set_loaded_level(&mut self, loaded_level: LoadedLevel) {
        let before = std::mem::replace(&mut self.loaded_level, loaded_level);
        (self.pending_edit, self.revision) = (None, self.revision + 1);
        if self.play.is_none() {
            self.remap_selection(&before.placements, &before.world);
        }
    }

    /// Finds the selection and the breakpoints of another world in the edited one.
    fn remap_selection(&mut self, from: &Placements, world: &World) {
        let (loaded_level, read_only) = (&self.loaded_level, self.document.why_read_only().is_some());
        let carry = |nodes: Vec<Actor>| match read_only {
            // A read-only level has no lasting keys, but gets the same handles each time it is loaded.
            true => nodes
                .into_iter()
                .filter(|&it| loaded_level.world.is_alive(it) && loaded_level.world.name(it) == world.name(it))
                .collect(),
            false => {
                nodes.into_iter().filter_map(|node| loaded_level.placements.find_again(node, from, world)).collect()
            }
        };
        self.selection = carry(std::mem::take(&mut self.selection));
        self.breakpoints.endings = carry(self.breakpoints.endings.iter().copied().collect()).into_iter().collect();
    }

    pub fn undo(&mut self, redo: bool) -> Result<(), String> {
        let Some(step) = if redo { &self.history.redos } else { &self.history.undos }.last() else { return Ok(()) };
        let Step { label, files, selection, prefab } = step.clone();
        let present = Step { prefab: prefab.clone(), ..self.step(label) };
        self.load_showing(prefab, files)?;
        self.selection = self.loaded_level.placements.nodes(&selection);
        self.set_notice(format!("{} {}", if redo { "Redid" } else { "Undid" }, present.label));
        let History { undos, redos, .. } = &mut self.history;
        let (from, to) = if redo { (redos, undos) } else { (undos, redos) };
        from.pop();
        to.push(present);
        Ok(())
    }

    /// Plays a copy of the edited world, and replays the script in it if there is one.
    pub fn start(&mut self, script: Option<Script>, from: Option<StartPoint>) -> Result<(), String> {
        self.set_mouse_down(false);
        self.close_prefabs()?;
        self.show(Play::start(&self.loaded_level, &self.document, self.watch_options, script, from)?)
    }

    pub fn show(&mut self, play: Play) -> Result<(), String> {
        let play = HostedPlay::new(play)?;
        (self.play, self.notice, self.past_tunings.are_old) = (Some(play), Notice::default(), true);
        self.revision += 1;
        Ok(())
    }

    /// Ends the play, and leaves its tunings to be kept. Returns the trace that the host has not been given.
    pub fn stop(&mut self) -> Vec<callboard_core::Trace> {
        let (tunings, earlier): (Vec<_>, _) = (self.pending().cloned().collect(), self.past_tunings.tunings.len());
        let Some(mut play) = self.play.take() else { return Vec::new() };
        self.remap_selection(&play.placements, play.world());
        self.flags.forget_spawned(&self.loaded_level.world);
        let (faults, before) = (play.faults.clone(), play.faults.lock().kept.len());
        let trace = play.stop(self.watch_options);
        self.set_notice(if tunings.len() > earlier { "Values were tuned while playing." } else { "" });
        (self.past_tunings, self.revision) = (PastTunings { tunings, are_old: earlier > 0 }, self.revision + 1);
        self.report(faults.lock().kept.get(before).map_or(Ok(()), |fault| Err(fault.to_string())));
        trace
    }

    pub fn halt(&mut self, halt: Option<Halt>) {
        if let Some(Halt { reason, actor }) = halt {
            self.set_notice(format!("Paused: {reason}"));
            if let Some(actor) = actor {
                self.selection = vec![actor];
            }
        }
    }
}
