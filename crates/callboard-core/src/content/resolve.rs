//! Applies each description over the prefab that it extends, checking every value on the way.

use super::{Entry, Origin, Prefab, Setting};
use crate::base::{
    Actor, ContentError, Field, Limits, Link, Links, Role, Time, TypeIndex, Value, ValueError, printable, unknown,
};
use crate::catalog::Catalog;
use crate::spawn::{Linked, Pool, Preset};
use litemap::LiteMap;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A description with all that it inherits.
#[derive(Clone, Default)]
pub(super) struct Tree<'a> {
    /// The prefab that it is, or that it places.
    pub prefab: Option<&'a str>,
    pub name: Option<&'a str>,
    pub id: Option<&'a str>,
    pub tags: BTreeSet<&'a str>,
    pub vars: BTreeMap<&'a str, (&'a Setting, &'a Origin)>,
    pub controllers: Vec<Held<'a>>,
    /// Shared with the prefab until one is overridden, so that prefabs which double at each level stay small here.
    pub children: Vec<(bool, Arc<Tree<'a>>)>,
    pub life_span: Option<Time>,
    pub persistent: bool,
    pub pool: Option<Pool>,
    /// The description that was applied last.
    pub origin: Option<&'a Origin>,
    /// Of itself and all below it.
    pub size: usize,
    pub depth: usize,
}

#[derive(Clone)]
pub(super) struct Held<'a> {
    pub kind: TypeIndex,
    pub preset: Arc<Preset>,
    /// The description that gave it its value last, and its number in that.
    pub origin: (&'a Origin, usize),
}

pub(super) struct Resolver<'a> {
    catalog: &'a Catalog,
    prefabs: &'a LiteMap<String, Arc<Prefab>>,
    done: LiteMap<&'a str, Tree<'a>>,
    /// The prefabs that are being resolved, outermost first.
    open: Vec<&'a str>,
}

impl<'a> Resolver<'a> {
    pub fn new(catalog: &'a Catalog, prefabs: &'a LiteMap<String, Arc<Prefab>>) -> Self {
        Self { catalog, prefabs, done: LiteMap::new(), open: Vec::new() }
    }

    /// A named prefab, which `user` refers to from `depth` levels down a hierarchy.
    pub fn prefab(&mut self, name: &str, user: &Prefab, depth: usize) -> Result<Tree<'a>, ContentError> {
        let (user, field) = (&user.origin, if user.says_extends { "extends" } else { "prefab" });
        if let Some(tree) = self.done.get(name) {
            return Ok(tree.clone());
        }
        let Some((name, prefab)) = self.prefabs.find_index(name).ok().and_then(|at| self.prefabs.get_indexed(at))
        else {
            return Err(user.complaint(field, unknown("prefab", name, self.prefabs.keys().map(String::as_str))));
        };
        if let Some(first) = self.open.iter().position(|open| open == name) {
            let circle =
                self.open[first..].iter().chain([&name.as_str()]).map(|name| printable(name)).collect::<Vec<_>>();
            return Err(user.complaint(field, format!("these prefabs need each other: {}", circle.join(" -> "))));
        }
        Limits::check(self.open.len() + 1, Limits::NESTING, "prefabs within prefabs")
            .map_err(|limit| user.complaint(field, limit))?;
        self.open.push(name);
        let resolved = self.node(prefab, None, depth).map_err(|error| in_code(error, "prefab", name));
        self.open.pop();
        let mut tree = resolved?;
        (tree.prefab, tree.pool) = (Some(name.as_str()), prefab.pool.or(tree.pool));
        let failed = |message: &str| Err(prefab.origin.complaint("pool", message));
        match tree.pool {
            Some(pool) if pool.prewarm > pool.idle_limit || pool.prewarm as usize > self.catalog.limits.actors => {
                let most = self.catalog.limits.actors.min(pool.idle_limit as usize);
                failed(&format!("`prewarm` is above the limit of {most}; raise `idle_limit`"))
            }
            Some(Pool { cap: Some(0), .. }) => failed("a cap of 0 lets nothing spawn"),
            _ => Ok(self.done.entry(name).or_insert(tree).clone()),
        }
    }

    pub fn placement(&mut self, placement: &'a Prefab) -> Result<Tree<'a>, ContentError> {
        self.nested(placement, None, 0)
    }

    fn nested(&mut self, node: &'a Prefab, base: Option<Tree<'a>>, depth: usize) -> Result<Tree<'a>, ContentError> {
        if node.pool.is_some() {
            let advice = "only a named prefab has a pool; make this one, and place it here";
            return Err(node.origin.complaint("pool", advice));
        }
        self.node(node, base, depth)
    }

    fn node(&mut self, node: &'a Prefab, inherited: Option<Tree<'a>>, depth: usize) -> Result<Tree<'a>, ContentError> {
        let (origin, limits) = (&node.origin, self.catalog.limits);
        Limits::check(depth + 1, limits.hierarchy, "levels of hierarchy")
            .map_err(|limit| origin.complaint("children", limit))?;
        let mut tree = match &node.base {
            Some(base) => self.prefab(base, node, depth)?,
            None => inherited.unwrap_or_default(),
        };
        tree.origin = Some(origin);
        tree.name = node.name.as_deref().or(tree.name);
        tree.id = node.id.as_deref().or(tree.id);
        tree.life_span = node.life_span.or(tree.life_span);
        tree.persistent = node.persistent.unwrap_or(tree.persistent);
        tree.tags.extend(node.tags.iter().map(String::as_str));
        tree.vars.extend(node.vars.iter().map(|(name, setting)| (name.as_str(), (setting, origin))));
        for name in &node.without {
            let held = tree.controllers.iter().map(|held| self.catalog.name(held.kind));
            let missing = || origin.complaint("without", unknown("inherited controller", name, held.clone()));
            let at = held.clone().position(|held| held == name).ok_or_else(missing)?;
            tree.controllers.remove(at);
        }
        node.controllers.iter().enumerate().try_for_each(|(at, entry)| self.apply(&mut tree, entry, (origin, at)))?;
        let inherited = tree.children.len();
        for (part, child) in &node.children {
            let same = |(_, other): &(bool, Arc<Tree>)| other.name.is_some() && other.name == child.name.as_deref();
            match tree.children[..inherited].iter().position(same) {
                Some(at) => {
                    let base = Tree::clone(&tree.children[at].1);
                    tree.children[at] = (*part, Arc::new(self.nested(child, Some(base), depth + 1)?));
                }
                None => tree.children.push((*part, Arc::new(self.nested(child, None, depth + 1)?))),
            }
        }
        tree.size = tree.children.iter().fold(1, |size, (_, child)| child.size.saturating_add(size));
        tree.depth = tree.children.iter().map(|(_, child)| child.depth + 1).max().unwrap_or(0);
        let fits = Limits::check(tree.size, limits.actors, "actors");
        let fits = fits.and(Limits::check(tree.depth + 1, limits.hierarchy, "levels of hierarchy"));
        fits.map(|()| tree).map_err(|limit| origin.complaint("children", limit))
    }

    fn apply(&self, tree: &mut Tree<'a>, entry: &Entry, origin: (&'a Origin, usize)) -> Result<(), ContentError> {
        let types = &self.catalog.types;
        let failed = |subject: &str, error: ValueError| controller_error(origin, subject, &error);
        let (kind, preset) = match entry {
            Entry::Whole(value) => {
                let kind = types.of_value_in(&**value, Role::Controller);
                let kind = kind.map_err(|error| failed("", ValueError::new(error)))?;
                (kind, Preset { ready: value.clone(), linked: None })
            }
            Entry::Patch(name, patch) => {
                let kind = types.named(name, Some(Role::Controller)).map_err(|error| {
                    let error = error.to_string();
                    // Only a suggestion ends in a question.
                    let advice = if error.ends_with('?') {
                        ""
                    } else {
                        "; the app needs `.controller::<..>(..)` for it, or the plugin that brings it"
                    };
                    failed("controllers", ValueError::new(error + advice))
                })?;
                let mut value = match tree.controllers.iter().find(|held| held.kind == kind).map(|held| &*held.preset) {
                    Some(_) if *patch == Value::Unit => return Ok(()),
                    Some(Preset { linked: Some(linked), .. }) => linked.value.clone(),
                    Some(preset) => Value::of(&*preset.ready).map_err(|error| failed(name, error))?,
                    None => Value::Unit,
                };
                value.merge(patch);
                let seen = Seen::default();
                let ready = types.decode(kind, &value, &seen).map_err(|error| failed(name, error))?;
                let (handles, links) = (seen.handles.take(), seen.links.take());
                let linked = (!handles.is_empty() || !links.is_empty()).then_some(Linked { value, handles, links });
                (kind, Preset { ready, linked })
            }
        };
        let held = Held { kind, preset: Arc::new(preset), origin };
        match tree.controllers.iter_mut().find(|held| held.kind == kind) {
            Some(inherited) => *inherited = held,
            None => tree.controllers.push(held),
        }
        Ok(())
    }
}

pub(super) fn controller_error((origin, at): (&Origin, usize), subject: &str, error: &ValueError) -> ContentError {
    origin.error(&[Field::Named("controllers".into()), Field::Index(at)], subject, error)
}

/// An error in content that was made in code has no file, so it says which prefab or level it is in.
pub(super) fn in_code(error: ContentError, what: &str, name: &str) -> ContentError {
    match error.field() {
        _ if error.file().is_some() => error,
        Some(field) if field.starts_with("prefab `") => error,
        field => {
            let field = format!("{what} `{name}`{}", field.map(|field| format!(": {field}")).unwrap_or_default());
            error.in_field(field)
        }
    }
}

/// Notes the links that a value has, and gives stand-ins for them.
#[derive(Default)]
struct Seen {
    handles: RefCell<Vec<String>>,
    links: RefCell<Vec<(Option<String>, String)>>,
}

impl Links for Seen {
    fn actor(&self, placement: &str) -> Result<Actor, String> {
        self.handles.borrow_mut().push(placement.into());
        Ok(Actor::NOBODY)
    }

    fn link(&self, level: Option<&str>, placement: &str) -> Result<Link, String> {
        self.links.borrow_mut().push((level.map(Into::into), placement.into()));
        Ok(Link::new(level.unwrap_or_default(), placement))
    }
}
