//! What the panels show and change: the document, its world, the game that is being played, and the selection.

use std::collections::BTreeSet;

use callboard_core::{Actor, App, Inspect, World};

use super::{
    authoring::Author,
    change::Change,
    document::{Document, Node, Sheets},
    faults::FaultLog,
    play::{Breakpoints, Halt, Interest, Play, Script},
    stage::{Placements, Spot, Stage},
};

const MOST_UNDOS: usize = 200;
/// Controllers that say little about what an actor is.
const COMMON: [&str; 6] = ["Transform", "Collider", "Body", "Sprite", "Figure", "Statechart"];

/// A line for the status bar.
#[derive(Clone, Default)]
pub(crate) struct Notice {
    pub text: String,
    pub is_error: bool,
}

/// The document as it was before or after an edit.
pub(crate) struct Step {
    pub label: String,
    sheets: Sheets,
    selection: Vec<Spot>,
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
    /// Counts the changes to the world that is shown, other than ticks.
    pub revision: u64,
    pub undos: Vec<Step>,
    pub redos: Vec<Step>,
    /// Whether a mouse button is down. Changes to values then gather into one edit.
    held: bool,
    gathered: Option<(String, Sheets)>,
    /// The document with the values that were tuned in the last play, until the next edit.
    pub leftovers: Option<Sheets>,
}

impl Desk {
    pub fn new(base: App, mut document: Document, seed: u64) -> Result<Self, String> {
        let app = document.adopt(&base, document.sheets.clone()).map_err(|error| error.to_string())?;
        let stage = Stage::new(&app, &document, seed);
        let (selection, breakpoints, interest, notice, undos, redos) = Default::default();
        let (play, revision, held, gathered, leftovers) = (None, 0, false, None, None);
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
            undos,
            redos,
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

    /// What the level itself says of a node.
    pub fn description(&self, node: Actor) -> Option<&Node> {
        let spot = self.placements().row(node).map(|row| row.spot).filter(|spot| !spot.is_inherited())?;
        self.gathered.as_ref().map_or(&self.document.sheets, |(_, sheets)| sheets)[0].find(spot.key)
    }

    pub fn prefab_of(&self, node: Actor) -> Option<&str> {
        self.placements().row(node).and_then(|row| row.prefab.as_deref()).or_else(|| self.world().spawned_from(node))
    }

    /// Its name, or else the best that says what it is.
    pub fn label(&self, node: Actor) -> &str {
        let world = self.world();
        let telling = || world.controllers(node).find(|name| !COMMON.contains(name)).or(world.controllers(node).last());
        world
            .name(node)
            .or_else(|| self.prefab_of(node))
            .or_else(|| telling().map(|name| name as &str))
            .unwrap_or("actor")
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
        let sheets = author.sheets;
        changes.iter().try_for_each(|change| change.apply(&mut self.stage.world).map(drop))?;
        self.gathered = Some((label, sheets));
        Ok(())
    }

    pub fn author(&self) -> Author<'_> {
        let sheets = self.gathered.as_ref().map_or(&self.document.sheets, |(_, sheets)| sheets).clone();
        Author::new(sheets, self.world(), self.placements(), self.document.read_only.as_deref())
    }

    /// One step of the undo history.
    pub fn edit(&mut self, label: String, edit: impl FnOnce(&mut Author) -> Result<(), String>) -> Result<(), String> {
        let mut author = self.author();
        edit(&mut author)?;
        let (sheets, made) = (author.sheets, author.made);
        self.commit(label, sheets)?;
        if !made.is_empty() && self.play.is_none() {
            self.selection = self.stage.placements.nodes(&made);
        }
        Ok(())
    }

    pub fn set_held(&mut self, held: bool) {
        self.held = held;
        if let Some((label, sheets)) = self.gathered.take_if(|_| !held) {
            let outcome = self.commit(label, sheets);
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

    pub fn step(&self, label: String) -> Step {
        Step { label, sheets: self.document.sheets.clone(), selection: self.placements().spots(&self.selection) }
    }

    pub fn commit(&mut self, label: String, sheets: Sheets) -> Result<(), String> {
        let (before, texts) = (self.step(label), self.document.texts().map(String::from).collect::<Vec<_>>());
        self.load(sheets)?;
        self.notice = Notice::default();
        if !self.document.texts().eq(&texts) {
            self.remember(before);
        }
        Ok(())
    }

    pub fn remember(&mut self, before: Step) {
        self.undos.push(before);
        self.undos.drain(..self.undos.len().saturating_sub(MOST_UNDOS));
        self.redos.clear();
    }

    pub fn load(&mut self, sheets: Sheets) -> Result<(), String> {
        let app = self.document.adopt(&self.base, sheets).map_err(|error| error.to_string())?;
        self.restage(&app);
        Ok(())
    }

    pub fn restage(&mut self, app: &App) {
        let before = std::mem::replace(&mut self.stage, Stage::new(app, &self.document, self.seed));
        (self.gathered, self.leftovers, self.revision) = (None, None, self.revision + 1);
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
        let Some(step) = if redo { &self.redos } else { &self.undos }.last() else { return Ok(()) };
        let (present, sheets, selection) = (self.step(step.label.clone()), step.sheets.clone(), step.selection.clone());
        self.load(sheets)?;
        self.selection = self.stage.placements.nodes(&selection);
        self.say(format!("{} {}", if redo { "Redid" } else { "Undid" }, present.label));
        let (from, to) = if redo { (&mut self.redos, &mut self.undos) } else { (&mut self.undos, &mut self.redos) };
        from.pop();
        to.push(present);
        Ok(())
    }

    /// Plays a copy of the edited world, and with a script does what that says.
    pub fn start(&mut self, script: Option<Script>) -> Result<(), String> {
        self.set_held(false);
        let mut play = Play::start(&self.stage, self.interest)?;
        script.into_iter().for_each(|script| play.follow(script));
        self.show(play);
        Ok(())
    }

    pub fn show(&mut self, play: Play) {
        (self.play, self.notice, self.leftovers) = (Some(play), Notice::default(), None);
        self.revision += 1;
    }

    /// It gives the last of the trace.
    pub fn stop(&mut self) -> Vec<callboard_core::Trace> {
        let (sheets, kept, _) = self.with_tunings(|_| true);
        let Some(play) = self.play.take() else { return Vec::new() };
        self.carry_over(&play.placements, play.world());
        let (faults, before) = (play.faults.clone(), play.faults.lock().kept.len());
        let trace = play.stop(self.interest);
        (self.leftovers, self.revision) = (Some(sheets).filter(|_| !kept.is_empty()), self.revision + 1);
        self.say(if kept.is_empty() { "" } else { "Values were tuned while playing." });
        self.report(faults.lock().kept.get(before).map_or(Ok(()), |fault| Err(fault.to_string())));
        trace
    }

    pub fn halt(&mut self, halt: Option<Halt>) {
        if let Some(Halt { reason, actor }) = halt {
            self.say(format!("Paused: {reason}"));
            actor.into_iter().for_each(|actor| self.selection = vec![actor]);
        }
    }

    /// The document with the chosen tunings in it, those that it could take, and why it could not take another.
    fn with_tunings(&self, chosen: impl Fn(&Change) -> bool) -> (Sheets, Vec<Change>, Result<(), String>) {
        let (mut author, mut kept, mut outcome) = (self.author(), Vec::new(), Ok(()));
        for change in self.play.iter().flat_map(Play::unkept).filter(|change| chosen(change)) {
            outcome = outcome.and(author.apply(change).map(|()| kept.push(change.clone())));
        }
        (author.sheets, kept, outcome)
    }

    /// Writes tuned values to the level, or for a spawned actor to its prefab.
    pub fn keep(&mut self, chosen: impl Fn(&Change) -> bool) -> Result<(), String> {
        let (sheets, kept, outcome) = self.with_tunings(chosen);
        self.commit("keep tuned values".into(), sheets)?;
        self.play.iter_mut().for_each(|play| play.mark_kept(&kept));
        self.say("Kept. Save to write it to disk.");
        outcome.map_err(|error| format!("not kept: {error}"))
    }
}
