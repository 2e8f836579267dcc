//! What the panels show and change: the document, its world, the game that is being played, and the selection.

use std::collections::BTreeSet;

use callboard_core::{Actor, App, Inspect, World};

use super::{
    authoring::Author,
    change::Change,
    document::{Document, Node, Sheets},
    faults::FaultLog,
    history::{History, Step},
    keep::Leftovers,
    overrides::Overrides,
    play::{Breakpoints, Halt, Interest, Play, Script},
    stage::{Placements, Stage, Trial},
};

/// Controllers that say little about what an actor is.
const COMMON: [&str; 6] = ["Transform", "Collider", "Body", "Sprite", "Figure", "Statechart"];

/// A line for the status bar.
#[derive(Clone, Default)]
pub(crate) struct Notice {
    pub text: String,
    pub is_error: bool,
}

/// The controller that says most about what a node is.
pub(crate) fn telling_controller(world: &World, node: Actor) -> Option<&'static str> {
    world.controllers(node).find(|name| !COMMON.contains(name)).or(world.controllers(node).last())
}

/// The changes that have been made since the mouse button went down.
struct Gathered {
    label: String,
    sheets: Sheets,
    overrides: Overrides,
}

pub(crate) struct Desk {
    /// The app without the document's changes.
    pub base: App,
    pub document: Document,
    pub stage: Stage,
    pub play: Option<Play>,
    /// In the world that is shown. The last is the one that the inspector shows.
    pub selection: Vec<Actor>,
    pub breakpoints: Breakpoints,
    pub interest: Interest,
    pub seed: u64,
    pub notice: Notice,
    /// Counts the changes to the world that is shown, other than ticks, and to what is unsaved.
    pub revision: u64,
    pub history: History,
    /// Whether a mouse button is down. Changes to values then gather into one edit.
    held: bool,
    gathered: Option<Gathered>,
    pub leftovers: Leftovers,
}

impl Desk {
    pub fn new(base: App, mut document: Document, seed: u64) -> Result<Self, String> {
        let app = document.adopt(document.build(&base, document.sheets.clone()).map_err(|error| error.to_string())?);
        let stage = Stage::new(&app, &document, &document.sheets[0], seed);
        let (selection, breakpoints, interest, notice, history, leftovers) = Default::default();
        let (play, revision, held, gathered) = (None, 0, false, None);
        Ok(Self {
            base,
            document,
            stage,
            play,
            selection,
            breakpoints,
            interest,
            seed,
            notice,
            revision,
            history,
            held,
            gathered,
            leftovers,
        })
    }

    /// The world that is shown.
    pub fn world(&self) -> &World {
        self.play.as_ref().map_or(&self.stage.world, Play::world)
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.play.as_mut().map_or(&mut self.stage.world, Play::world_mut)
    }

    /// Changes whenever the world that is shown does.
    pub fn version(&self) -> (u64, u64) {
        (self.revision, self.play.as_ref().map_or(0, Play::position))
    }

    pub fn placements(&self) -> &Placements {
        self.play.as_ref().map_or(&self.stage.placements, |play| &play.placements)
    }

    pub fn faults(&self) -> &FaultLog {
        self.play.as_ref().map_or(&self.stage.faults, |play| &play.faults)
    }

    pub fn is_running(&self) -> bool {
        self.play.as_ref().is_some_and(|play| !play.paused)
    }

    /// Whether ending the program now would lose anything.
    pub fn has_unsaved_work(&self) -> bool {
        self.document.is_dirty() || self.pending().next().is_some()
    }

    /// The document's sheets, with what has been changed since the mouse button went down.
    fn sheets(&self) -> &Sheets {
        self.gathered.as_ref().map_or(&self.document.sheets, |gathered| &gathered.sheets)
    }

    /// What the level itself says of a node.
    pub fn description(&self, node: Actor) -> Option<&Node> {
        let spot = self.placements().row(node).map(|row| row.spot).filter(|spot| !spot.is_inherited())?;
        self.sheets()[0].find(spot.key)
    }

    pub fn prefab_of(&self, node: Actor) -> Option<&str> {
        self.placements().row(node).and_then(|row| row.prefab.as_deref()).or_else(|| self.world().spawned_from(node))
    }

    /// Its name, or else the best that says what it is.
    pub fn label(&self, node: Actor) -> &str {
        let world = self.world();
        world.name(node).or_else(|| self.prefab_of(node)).or_else(|| telling_controller(world, node)).unwrap_or("actor")
    }

    pub fn primary(&self) -> Option<Actor> {
        self.selection.last().copied()
    }

    /// With `toggle`, the node joins or leaves the selection.
    pub fn select(&mut self, node: Option<Actor>, toggle: bool) {
        let was_in = toggle && node.is_some_and(|node| self.selection.contains(&node));
        self.selection.retain(|&other| toggle && Some(other) != node);
        self.selection.extend(node.filter(|_| !was_in));
    }

    /// The living selected nodes that are not below another selected one.
    pub fn topmost(&self) -> Vec<Actor> {
        let (world, all) = (self.world(), self.selection.iter().collect::<BTreeSet<_>>());
        let is_covered =
            |node| std::iter::successors(world.parent(node), |&it| world.parent(it)).any(|it| all.contains(&it));
        self.selection.iter().copied().filter(|&node| world.is_alive(node) && !is_covered(node)).collect()
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Notice { text: text.into(), is_error: false };
    }

    /// Shows the error, if there is one, and says whether all went well.
    pub fn report(&mut self, outcome: Result<(), String>) -> bool {
        outcome.map_err(|text| self.notice = Notice { text, is_error: true }).is_ok()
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
            let made = changes.iter().map(|change| play.tune(change)).collect::<Result<Vec<_>, _>>()?;
            made.into_iter().flatten().for_each(|actor| self.selection = vec![actor]);
            self.notice.text.retain(|_| !self.notice.is_error);
            return Ok(());
        }
        if !(self.held && changes.iter().all(Change::is_value)) {
            return self.edit(label, |author| changes.iter().try_for_each(|change| author.apply(change)));
        }
        // Loading the level again at each move of the mouse would be too slow for a large one.
        let mut author = self.author();
        changes.iter().try_for_each(|change| author.apply(change))?;
        let Author { sheets, overrides: added, .. } = author;
        changes.iter().try_for_each(|change| change.apply(&mut self.stage.world).map(drop))?;
        let mut overrides = self.gathered.take().map(|gathered| gathered.overrides).unwrap_or_default();
        overrides.extend(added);
        self.gathered = Some(Gathered { label, sheets, overrides });
        Ok(())
    }

    pub fn author(&self) -> Author<'_> {
        Author::new(self, &self.stage, self.sheets().clone())
    }

    /// One step of the undo history.
    pub fn edit(&mut self, label: String, edit: impl FnOnce(&mut Author) -> Result<(), String>) -> Result<(), String> {
        let mut author = self.author();
        edit(&mut author)?;
        let Author { sheets, overrides, made, .. } = author;
        self.finish_edit(Gathered { label, sheets, overrides })?;
        if !made.is_empty() && self.play.is_none() {
            self.selection = self.stage.placements.nodes(&made);
        }
        Ok(())
    }

    /// If `construct` overwrites some of an edit's values, the rest is still made, and the error names those.
    fn finish_edit(&mut self, edit: Gathered) -> Result<(), String> {
        let (trial, overwritten) = self.try_edit(edit.sheets, &edit.overrides)?;
        self.commit(edit.label, trial);
        if overwritten.is_empty() { Ok(()) } else { Err(overwritten.join("; ")) }
    }

    pub fn is_held(&self) -> bool {
        self.held
    }

    pub fn set_held(&mut self, held: bool) {
        self.held = held;
        if let Some(gathered) = self.gathered.take_if(|_| !held) {
            let outcome = self.finish_edit(gathered);
            if !self.report(outcome) {
                self.restage(&self.stage.world.app().clone());
            }
        }
    }

    /// Takes back what has been changed since the mouse button went down.
    pub fn cancel_gathered(&mut self) {
        if self.gathered.take().is_some() {
            self.restage(&self.stage.world.app().clone());
        }
    }

    fn step(&self, label: String) -> Step {
        Step { label, sheets: self.document.sheets.clone(), selection: self.placements().spots(&self.selection) }
    }

    /// Makes a trial the document, as one step of the undo history.
    pub fn commit(&mut self, label: String, trial: Trial) {
        let (before, texts) = (self.step(label), self.document.texts().map(String::from).collect::<Vec<_>>());
        self.adopt(trial);
        (self.notice, self.leftovers.are_old) = (Notice::default(), true);
        if !self.document.texts().eq(&texts) {
            self.history.remember(before);
        }
    }

    /// Loads sheets as the game would, and changes nothing.
    pub fn try_load(&self, sheets: Sheets) -> Result<Trial, String> {
        let built = self.document.build(&self.base, sheets).map_err(|error| error.to_string())?;
        Ok(Trial { stage: Stage::new(&built.app, &self.document, &built.sheets[0], self.seed), built })
    }

    pub fn load(&mut self, sheets: Sheets) -> Result<(), String> {
        self.try_load(sheets).map(|trial| self.adopt(trial))
    }

    fn adopt(&mut self, trial: Trial) {
        self.document.adopt(trial.built);
        self.set_stage(trial.stage);
    }

    pub fn restage(&mut self, app: &App) {
        self.set_stage(Stage::new(app, &self.document, &self.document.sheets[0], self.seed));
    }

    fn set_stage(&mut self, stage: Stage) {
        let before = std::mem::replace(&mut self.stage, stage);
        (self.gathered, self.revision) = (None, self.revision + 1);
        if self.play.is_none() {
            self.carry_over(&before.placements, &before.world);
        }
    }

    /// Finds the selection and the breakpoints of another world in the edited one.
    fn carry_over(&mut self, from: &Placements, world: &World) {
        let (stage, read_only) = (&self.stage, self.document.read_only.is_some());
        let carry = |nodes: Vec<Actor>| match read_only {
            // Such a level has no lasting keys, but loads alike each time.
            true => nodes
                .into_iter()
                .filter(|&it| stage.world.is_alive(it) && stage.world.name(it) == world.name(it))
                .collect(),
            false => stage.placements.nodes(&from.spots(&nodes)),
        };
        self.selection = carry(std::mem::take(&mut self.selection));
        self.breakpoints.endings = carry(self.breakpoints.endings.iter().copied().collect()).into_iter().collect();
    }

    pub fn undo(&mut self, redo: bool) -> Result<(), String> {
        let Some(step) = if redo { &self.history.redos } else { &self.history.undos }.last() else { return Ok(()) };
        let (present, sheets, selection) = (self.step(step.label.clone()), step.sheets.clone(), step.selection.clone());
        self.load(sheets)?;
        self.selection = self.stage.placements.nodes(&selection);
        self.say(format!("{} {}", if redo { "Redid" } else { "Undid" }, present.label));
        let History { undos, redos } = &mut self.history;
        let (from, to) = if redo { (redos, undos) } else { (undos, redos) };
        from.pop();
        to.push(present);
        Ok(())
    }

    /// Plays a copy of the edited world, and with a script does what that says.
    pub fn start(&mut self, script: Option<Script>) -> Result<(), String> {
        self.set_held(false);
        let mut play = Play::start(&self.stage, self.document.read_only.is_none(), self.interest)?;
        if let Some(script) = script {
            play.follow(script);
        }
        self.show(play);
        Ok(())
    }

    pub fn show(&mut self, play: Play) {
        (self.play, self.notice, self.leftovers.are_old) = (Some(play), Notice::default(), true);
        self.revision += 1;
    }

    /// Ends the play, and leaves its tunings to be kept. It gives the last of the trace.
    pub fn stop(&mut self) -> Vec<callboard_core::Trace> {
        let (tunings, earlier): (Vec<_>, _) = (self.pending().cloned().collect(), self.leftovers.tunings.len());
        let Some(play) = self.play.take() else { return Vec::new() };
        self.carry_over(&play.placements, play.world());
        let (faults, before) = (play.faults.clone(), play.faults.lock().kept.len());
        let trace = play.stop(self.interest);
        self.say(if tunings.len() > earlier { "Values were tuned while playing." } else { "" });
        (self.leftovers, self.revision) = (Leftovers { tunings, are_old: earlier > 0 }, self.revision + 1);
        self.report(faults.lock().kept.get(before).map_or(Ok(()), |fault| Err(fault.to_string())));
        trace
    }

    pub fn halt(&mut self, halt: Option<Halt>) {
        if let Some(Halt { reason, actor }) = halt {
            self.say(format!("Paused: {reason}"));
            actor.into_iter().for_each(|actor| self.selection = vec![actor]);
        }
    }
}
