//! Following and checking the names of content that a save holds.

use super::schema::{Header, Held};
use crate::app::{App, ContentChange};
use crate::base::{Gather, NameKind, SaveError, SavedNames, nearest, printable, with_saved_names};
use crate::input::{Controls, KeyBinding};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// A name that this build lacks, as it is after any renames.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MissingName {
    kind: NameKind,
    /// The level or chart that it is within; otherwise empty.
    scope: String,
    name: String,
}

/// A forged save could hold millions, and nobody reads more than the first few.
const MOST_MISSING: usize = 10_000;

/// Takes the names in one save to this build, and notes those that it lacks.
pub(crate) struct NameCheck {
    app: App,
    header: Header,
    /// Whether the save is of this very build and content, so that no name needs a look.
    unchanged: bool,
    /// By its saved label: what content is called that has kept its lasting id under another name.
    by_id: BTreeMap<String, String>,
    /// The names in each level or chart that has been asked about.
    scopes: RefCell<BTreeMap<(NameKind, String), BTreeSet<String>>>,
    /// If given, these are the only names that count as missing.
    suspects: Option<BTreeSet<MissingName>>,
    missing: RefCell<BTreeSet<MissingName>>,
}

impl NameCheck {
    pub fn new(app: &App, header: &Header) -> Rc<Self> {
        let unchanged = header.is_comparable() && header.content == *app.fingerprint();
        let by_id = if unchanged { BTreeMap::new() } else { renames_by_id(&header.ids, &app.0.recipe.lasting_ids) };
        let (app, header, scopes, missing) = (app.clone(), header.clone(), Default::default(), Default::default());
        Rc::new(Self { app, header, unchanged, by_id, scopes, suspects: None, missing })
    }

    /// A check of which of this one's missing names are still in the world, once the game's edits have run on it and
    /// it has been saved again with this header.
    pub fn again(&self, header: &Header) -> Rc<Self> {
        let (app, header, by_id, scopes) = (self.app.clone(), header.clone(), Default::default(), Default::default());
        let suspects = Some(self.missing.take());
        Rc::new(Self { app, header, unchanged: false, by_id, scopes, suspects, missing: Default::default() })
    }

    /// Takes over what a check from [`again`](Self::again) found.
    pub fn adopt(&self, again: &Self) {
        self.missing.replace(again.missing.take());
    }

    /// Runs `read` so that the values which it decodes have their names followed and checked.
    pub fn scope<R>(self: &Rc<Self>, read: impl FnOnce() -> R) -> R {
        with_saved_names((!self.unchanged).then(|| self.clone() as _), read)
    }

    /// Whether the save is of this very build and content, as far as a fingerprint can tell.
    pub fn is_unchanged(&self) -> bool {
        self.unchanged
    }

    /// Whether a name that a chart's progress depends on is missing.
    pub fn has_missing_in_charts(&self) -> bool {
        self.missing
            .borrow()
            .iter()
            .any(|it| matches!(it.kind, NameKind::State | NameKind::Sequence | NameKind::Action))
    }

    pub fn has_missing(&self) -> bool {
        !self.missing.borrow().is_empty()
    }

    /// Whether a level that is loaded in the save was declared removed, and has not come back.
    pub fn is_removed_level(&self, name: &str) -> bool {
        let removes = |change: &ContentChange| (change.kind, change.old, change.new) == (NameKind::Level, name, None);
        !self.has(NameKind::Level, "", name)
            && self.renamed(NameKind::Level, "", name).is_none_or(|_| self.changes().iter().any(removes))
    }

    fn changes(&self) -> &[ContentChange] {
        self.app.0.recipe.save_changes.content_changes()
    }

    /// What a name is now, whether or not this build has it; `None` if it was declared removed since the save.
    pub fn renamed<'a>(&'a self, kind: NameKind, scope: &str, name: &'a str) -> Option<&'a str> {
        if self.unchanged {
            return Some(name);
        }
        if let Some(by_id) = (!self.by_id.is_empty()).then(|| self.by_id.get(&kind.label(name))).flatten() {
            return Some(by_id);
        }
        // A declaration may name its level or chart as it was called then, or as it is now.
        let scope_now = kind.scope().and_then(|outer| self.renamed(outer, "", scope));
        let (mut scope, mut name) = (scope, name);
        let (mut version, mut scope_before) = (self.header.version, scope);
        for change in self.changes().iter().filter(|change| change.version > self.header.version) {
            if change.version != version {
                (version, scope_before) = (change.version, scope);
            }
            let is_within = [Some(scope_before), Some(scope), scope_now].contains(&Some(change.scope));
            if change.kind == kind && change.old == name && is_within {
                name = change.new?;
            } else if Some(change.kind) == kind.scope() && change.old == scope {
                scope = change.new.unwrap_or(scope);
            }
        }
        Some(name)
    }

    /// Like [`renamed`](Self::renamed), and notes a name that this build lacks.
    pub fn checked<'a>(&'a self, kind: NameKind, saved_scope: &str, saved: &'a str) -> Option<&'a str> {
        let name = self.renamed(kind, saved_scope, saved)?;
        if self.unchanged {
            return Some(name);
        }
        let scope = match kind.scope().map(|outer| (outer, self.renamed(outer, "", saved_scope))) {
            None => "",
            Some((outer, Some(scope))) if self.has(outer, "", scope) => scope,
            // The level or chart itself is gone, which is checked by itself.
            Some(_) => return Some(name),
        };
        if self.has(kind, scope, name) {
            return Some(name);
        }
        // What was removed before the save was made can still be named in it, as by a link that leads nowhere.
        let removes = |change: &ContentChange| (change.kind, change.old, change.new) == (kind, name, None);
        if self.changes().iter().any(|change| removes(change) && change.version <= self.header.version) {
            return None;
        }
        let missing = MissingName { kind, scope: scope.into(), name: name.into() };
        let counts = match &self.suspects {
            Some(suspects) => suspects.contains(&missing),
            None => self.may_have_had(kind, [saved_scope, scope], saved),
        };
        if counts && self.missing.borrow().len() < MOST_MISSING {
            self.missing.borrow_mut().insert(missing);
        }
        Some(name)
    }

    /// Whether the build that wrote the save may have had a name. One that led nowhere then is no worse now.
    fn may_have_had(&self, kind: NameKind, [saved_scope, scope]: [&str; 2], saved: &str) -> bool {
        let then = &self.header.content;
        match (kind, kind.scope()) {
            (_, Some(outer)) => then.get(&outer.label(saved_scope)) != self.app.fingerprint().get(&outer.label(scope)),
            // A fingerprint has no buttons by name, and the first release's had no actions.
            (NameKind::Button, _) => true,
            (NameKind::Action, _) if self.header.callboard.is_empty() => true,
            _ => then.get(&kind.label(saved)).is_some(),
        }
    }

    fn has(&self, kind: NameKind, scope: &str, name: &str) -> bool {
        if kind.scope().is_none() && kind != NameKind::Button {
            return self.app.fingerprint().get(&kind.label(name)).is_some();
        }
        let mut scopes = self.scopes.borrow_mut();
        scopes.entry((kind, scope.into())).or_insert_with(|| self.known(kind, scope)).contains(name)
    }

    /// The names of a kind that this build has.
    fn known(&self, kind: NameKind, scope: &str) -> BTreeSet<String> {
        let app = &self.app;
        match kind {
            NameKind::Placement => {
                let level = app.0.catalog.content.levels.get(scope);
                level.into_iter().flat_map(|level| level.placements.keys()).map(|name| name.to_string()).gather()
            }
            NameKind::State => app.0.recipe.chart_states.map(|list| list(app, scope)).unwrap_or_default(),
            NameKind::Button => app.buttons().iter().chain(app.axes()).map(|action| action.name().into()).gather(),
            _ => app.fingerprint().labels().filter_map(|label| kind.name_in(label)).map(Into::into).gather(),
        }
    }

    /// Refuses the save if any name is missing, with a line for each of the first few.
    pub fn verdict(&self) -> Result<(), SaveError> {
        const MOST_LISTED: usize = 8;
        let missing = self.missing.borrow();
        let mut lines: Vec<String> = missing.iter().take(MOST_LISTED).map(|name| self.advice(name)).collect();
        if missing.len() > MOST_LISTED {
            lines.push(format!("and {} more", missing.len() - MOST_LISTED));
        }
        if lines.is_empty() { Ok(()) } else { Err(SaveError::missing(self.next_version(), &lines)) }
    }

    /// The version under which a declaration would reach this save.
    pub fn next_version(&self) -> u32 {
        self.app.0.recipe.save_changes.version().saturating_add(1)
    }

    fn advice(&self, MissingName { kind, scope, name }: &MissingName) -> String {
        let (word, known) = (kind.word(), self.known(*kind, scope));
        // What the save's own build did not have is the likeliest new name, however it is spelt.
        let is_new = |name: &&str| kind.scope().is_some() || self.header.content.get(&kind.label(name)).is_none();
        let new: Vec<&str> = known.iter().map(String::as_str).filter(is_new).collect();
        let only = if let [only] = new[..] { Some(only) } else { None };
        let near = nearest(name, new.iter().copied()).or(only).or_else(|| nearest(name, known.iter().map(|it| &**it)));

        let (within, scope) = match kind.scope() {
            Some(outer) => (format!(" in the {}", outer.label(scope)), format!("{scope:?}, ")),
            None => Default::default(),
        };
        let (guess, new) =
            near.map_or((".".into(), "..".into()), |near| (format!("; did you mean `{near}`?"), format!("{near:?}")));
        let otherwise = match kind {
            NameKind::Tiles | NameKind::Chart => "an `.edit(..)` that removes what names it".into(),
            _ => format!("`.removed_{word}({scope}{name:?})`"),
        };
        let renamed = format!("`.renamed_{word}({scope}{name:?}, {new})`");
        printable(&format!("unknown {}{within}{guess} Declare {renamed}, or {otherwise}", kind.label(name)))
    }

    /// How the save's buttons and axes are numbered in this build.
    pub fn inputs(&self) -> InputMap<'_> {
        let renumber = |saved: &[String], known: &[KeyBinding], most: usize| {
            let same = saved.iter().eq(known.iter().map(|action| action.name));
            let number = |name: &String| {
                let name = self.renamed(NameKind::Button, "", name)?;
                known.iter().position(|action| action.name == name)
            };
            let swaps = || self.changes().iter().any(|change| change.kind == NameKind::Button) && !self.unchanged;
            (!same || swaps()).then(|| saved.iter().take(most).map(number).collect())
        };
        let buttons = renumber(&self.header.buttons, self.app.buttons(), Controls::BUTTONS);
        InputMap { names: self, buttons, axes: renumber(&self.header.axes, self.app.axes(), Controls::AXES) }
    }
}

impl SavedNames for NameCheck {
    fn name<'a>(&'a self, kind: NameKind, scope: &str, name: &'a str) -> Option<&'a str> {
        self.checked(kind, scope, name)
    }

    fn name_if_any<'a>(&'a self, kind: NameKind, scope: &str, name: &'a str) -> Option<&'a str> {
        self.renamed(kind, scope, name)
    }

    fn type_path(&self, path: &str) -> String {
        self.app.0.recipe.save_changes.upgrade_from(self.header.version).path(path)
    }
}

/// An id that several labels of one kind have, as in two copies of a file, says nothing about a rename.
fn renames_by_id(then: &BTreeMap<String, String>, now: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let mut renames = BTreeMap::new();
    for kind in [NameKind::Level, NameKind::Tiles] {
        let mut names = BTreeMap::new();
        for (name, id) in now.iter().filter_map(|(label, id)| Some((kind.name_in(label)?, id))) {
            names.entry(id).and_modify(|only| *only = None).or_insert(Some(name));
        }
        for (label, id) in
            then.iter().filter(|&(label, id)| kind.name_in(label).is_some() && now.get(label) != Some(id))
        {
            renames.extend(names.get(id).copied().flatten().map(|name| (label.clone(), name.to_owned())));
        }
    }
    renames
}

/// For each saved button and axis, its number in this build. A list is `None` if nothing in it has moved.
pub(crate) struct InputMap<'a> {
    names: &'a NameCheck,
    buttons: Option<Vec<Option<usize>>>,
    axes: Option<Vec<Option<usize>>>,
}

impl InputMap<'_> {
    /// A button that this build lacks is let go.
    pub fn buttons(&self, saved: u64) -> u64 {
        let Some(numbers) = &self.buttons else { return saved };
        let held = numbers.iter().enumerate().filter(|(bit, _)| saved >> bit & 1 != 0);
        held.filter_map(|(_, &number)| number).fold(0, |all, bit| all | 1 << bit)
    }

    pub fn controls(&self, saved: Held) -> Controls {
        let with_axes = |axes| Controls::new(self.buttons(saved.buttons), axes).with_pointer(saved.pointer);
        let Some(numbers) = &self.axes else { return with_axes(saved.axes) };
        let mut axes = [0; Controls::AXES];
        for (number, value) in numbers.iter().zip(saved.axes).filter_map(|(number, value)| number.zip(Some(value))) {
            axes[number] = value;
        }
        with_axes(axes)
    }

    /// Notes the buttons and axes that are in use and that this build lacks. A recording cannot do without them.
    pub fn check(&self, saved: Held) {
        let header = &self.names.header;
        let buttons = header.buttons.iter().zip(self.buttons.iter().flatten()).enumerate();
        let buttons = buttons.filter(|(bit, _)| saved.buttons >> bit & 1 != 0).map(|(_, button)| button);
        let axes = header.axes.iter().zip(self.axes.iter().flatten()).zip(saved.axes);
        let axes = axes.filter(|(_, value)| *value != 0).map(|(axis, _)| axis);
        for (name, _) in buttons.chain(axes).filter(|(_, number)| number.is_none()) {
            self.names.checked(NameKind::Button, "", name);
        }
    }
}
