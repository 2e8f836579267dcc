//! A baseline as a merge reads it: with this build's names for its types, and its values as trees.

use super::repeats::Repeat;
use super::trees::{self, LABELS, NAME, PERSISTENT};
use crate::base::wire::{Document, Flaw, Reader, Upgrade};
use crate::base::{Actor, Checksum, Limits, Name, Role, Time, TypeIndex, Value};
use crate::catalog::Catalog;
use crate::save::schema::{self, Contents, Payload};
use std::collections::BTreeMap;
use std::rc::Rc;

pub(super) struct Baseline {
    /// Parents first.
    pub nodes: Vec<BaseNode>,
    /// The node that each handle in its values stands for.
    pub numbers: BTreeMap<Actor, usize>,
    /// It was pieced together from a save of format 1, so it holds the values that play had left.
    pub is_guessed: bool,
}

#[derive(Default)]
pub(super) struct BaseNode {
    pub parent: Option<usize>,
    pub part: bool,
    /// `None` too if this build has no such prefab.
    pub prefab: Option<String>,
    pub id: Option<String>,
    pub name: Option<String>,
    /// It is not to be matched by likeness, as nothing is known of it or the game has declared it removed.
    pub is_withheld: bool,
    pub life_span: Option<Time>,
    /// See [`schema::BaselineNode::ended`].
    pub ended: bool,
    /// Its labels under [`LABELS`], and then its controllers in order.
    pub written: Samples,
    pub started: Samples,
    /// The sorted controllers of each actor that start hooks put under it.
    pub spawned: Vec<Vec<TypeIndex>>,
    /// The repeating timers that start hooks set, in that order.
    pub repeats: Vec<Repeat>,
}

#[derive(Clone, Default)]
pub(super) struct Samples(pub Vec<(TypeIndex, Rc<Sample>)>);

/// A value, and what is worked out from it once however many nodes share it.
pub(super) struct Sample {
    pub tree: Value,
    pub has_references: bool,
    /// Of all its leaves, and of those in its vectors. Handles, a node's name and the types of numbers do not count.
    pub digest: u64,
    pub vector_digest: u64,
    /// The first few of those leaves, each under a hash of its path.
    pub leaves: Vec<(u64, Leaf)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leaf {
    Number(f64),
    /// A hash of anything else.
    Other(u64),
}

impl Samples {
    pub fn get(&self, kind: TypeIndex) -> Option<&Rc<Sample>> {
        self.0.iter().find(|(other, _)| *other == kind).map(|(_, sample)| sample)
    }

    pub fn kinds(&self) -> impl DoubleEndedIterator<Item = TypeIndex> {
        self.0.iter().map(|&(kind, _)| kind).filter(|&kind| kind != LABELS)
    }

    pub fn sorted_kinds(&self) -> Vec<TypeIndex> {
        let mut kinds: Vec<_> = self.kinds().collect();
        kinds.sort_unstable();
        kinds
    }

    pub fn is_persistent(&self) -> bool {
        self.get(LABELS).is_some_and(|labels| labels.tree.field(PERSISTENT).is_some())
    }
}

impl BaseNode {
    /// What a link would call it.
    pub fn key(&self) -> Option<&str> {
        self.id.as_deref().or(self.name.as_deref())
    }
}

impl Sample {
    const MOST_LEAVES: usize = 64;

    pub fn new(kind: TypeIndex, mut tree: Value) -> Rc<Self> {
        trees::forget_copies(&mut tree);
        let has_references = trees::contains(&tree, &trees::is_reference);
        let digest = if kind == LABELS { 0 } else { hash(&kind) };
        let mut sample = Self { tree: Value::Unit, has_references, digest, vector_digest: 0, leaves: Vec::new() };
        match &tree {
            Value::Struct(labels) if kind == LABELS => {
                for (name, value) in labels.iter().filter(|(name, _)| name != NAME) {
                    sample.add_leaves(value, hash(name), false);
                }
            }
            _ => sample.add_leaves(&tree, hash(&kind), false),
        }
        Rc::new(Self { tree, ..sample })
    }

    fn add_leaves(&mut self, value: &Value, path: u64, in_vector: bool) {
        let in_vector = in_vector || trees::is_vector(value);
        let mut add_all = |items: &mut dyn Iterator<Item = &Value>| {
            items.zip(0_u64..).for_each(|(item, at)| self.add_leaves(item, hash(&(path, at)), in_vector));
        };
        let leaf = match value {
            Value::Actor(_) | Value::Unit => return,
            Value::Option(Some(inner)) => return self.add_leaves(inner, path, in_vector),
            Value::Tuple(only) if only.len() == 1 => return self.add_leaves(&only[0], path, in_vector),
            Value::List(items) | Value::Tuple(items) => return add_all(&mut items.iter()),
            Value::Map(entries) => return add_all(&mut entries.iter().flat_map(|(key, value)| [key, value])),
            Value::Struct(fields) => {
                return fields.iter().for_each(|(name, it)| self.add_leaves(it, hash(&(path, name)), in_vector));
            }
            Value::Variant(name, fields) => {
                self.add_leaves(fields, hash(&(path, name)), in_vector);
                Leaf::Other(hash(name))
            }
            Value::Int(number) => Leaf::Number(*number as f64),
            Value::F32(number) if number.is_finite() => Leaf::Number((*number).into()),
            Value::F64(number) if number.is_finite() => Leaf::Number(*number),
            other => Leaf::Other(hash(&other.to_string())),
        };
        let digest = match leaf {
            Leaf::Number(number) => hash(&(path, number)),
            Leaf::Other(other) => hash(&(path, other)),
        };
        // A sum does not depend on the order of a struct's fields.
        self.digest = self.digest.wrapping_add(digest);
        self.vector_digest = self.vector_digest.wrapping_add(if in_vector { digest } else { 0 });
        if self.leaves.len() < Self::MOST_LEAVES {
            self.leaves.push((path, leaf));
        }
    }
}

pub(super) fn hash(value: &impl serde::Serialize) -> u64 {
    Checksum::of(value).to_bits()
}

/// This build's controller of a saved name.
pub(super) fn controller_named(catalog: &Catalog, upgrade: Upgrade, saved: &str) -> Option<TypeIndex> {
    catalog.types.named(upgrade.name(saved)?, Some(Role::Controller)).ok()
}

impl Baseline {
    /// The bytes need not be trusted. A value whose type is gone, or whose migration fails, is left out.
    pub fn read(bytes: &[u8], catalog: &Catalog, upgrade: Upgrade) -> Result<Self, Flaw> {
        let document = Document::open(bytes)?;
        let stored: schema::Baseline = Reader::bounded(document.start()).read()?;
        let numbers = stored.nodes.iter().enumerate().map(|(at, node)| (node.handle, at)).collect();
        let kind_of = |saved: &str| controller_named(catalog, upgrade, saved);
        let values = stored.values.iter().map(|&payload| {
            let Payload::Stored(position) = payload else { return None };
            let kind = kind_of(document.at(position).type_name().ok()?)?;
            Some((kind, Sample::new(kind, document.at(position).typed_value(upgrade).ok()?)))
        });
        let values: Vec<_> = values.collect();
        let samples = |contents: &Contents| {
            Limits::check(contents.controllers.len(), Limits::CONTROLLER_TYPES, "controllers").map_err(Flaw::new)?;
            let (tags, vars) = (contents.tags.iter().map(|it| &**it), contents.vars.iter().map(|it| (&**it.0, it.1)));
            let labels = trees::labels_tree(contents.name.as_deref(), contents.persistent, tags, vars);
            let controllers = contents.controllers.iter().filter_map(|&at| values.get(at as usize)?.clone());
            Ok::<_, Flaw>(Samples([(LABELS, Sample::new(LABELS, labels))].into_iter().chain(controllers).collect()))
        };

        let mut reading = Reading { numbers, lasting: BTreeMap::new() };
        let mut nodes = Vec::new();
        for node in stored.nodes {
            if node.parent.is_some_and(|parent| parent as usize >= nodes.len()) {
                return Err(Flaw::new("a placement comes before its parent"));
            }
            let written = samples(&node.written)?;
            let started = match &node.started {
                Some(started) => reading.without_transients(samples(started)?, &written),
                None => written.clone(),
            };
            let spawned = node.spawned.iter().map(|names| {
                let mut kinds: Vec<_> = names.iter().filter_map(|name| kind_of(name)).collect();
                kinds.sort_unstable();
                kinds
            });
            nodes.push(BaseNode {
                parent: node.parent.map(|parent| parent as usize),
                part: node.part,
                spawned: spawned.collect(),
                repeats: node.repeats.iter().filter_map(|stored| Repeat::read(stored, catalog, upgrade)).collect(),
                prefab: node.prefab,
                id: node.id,
                name: node.written.name,
                is_withheld: false,
                life_span: node.life_span,
                ended: node.ended,
                written,
                started,
            });
        }
        Ok(Self { nodes, numbers: reading.numbers, is_guessed: false })
    }
}

struct Reading {
    numbers: BTreeMap<Actor, usize>,
    /// What each started value came to, by its address and that of its written value.
    lasting: BTreeMap<(*const Sample, Option<*const Sample>), Rc<Sample>>,
}

impl Reading {
    /// Timers, and handles to what start hooks spawned, mean nothing outside the world that the baseline was started in.
    /// A field that holds any goes back to its written value.
    fn without_transients(&mut self, mut started: Samples, written: &Samples) -> Samples {
        let numbers = &self.numbers;
        let is_transient = |value: &Value| match value {
            Value::Actor(actor) => !numbers.contains_key(actor),
            other => trees::is_timer(other),
        };
        for (kind, sample) in &mut started.0 {
            let written = written.get(*kind);
            let lasting = || {
                let mut transients = Vec::new();
                list_where(&sample.tree, &is_transient, &mut Vec::new(), &mut transients);
                if transients.is_empty() {
                    return sample.clone();
                }
                let mut tree = sample.tree.clone();
                for path in transients.iter().take(Sample::MOST_LEAVES) {
                    trees::set(&mut tree, path, written.and_then(|it| trees::get(&it.tree, path)).cloned());
                }
                let is_mended = transients.len() <= Sample::MOST_LEAVES;
                written.filter(|_| !is_mended).cloned().unwrap_or_else(|| Sample::new(*kind, tree))
            };
            // Controllers' values are shared and outlive this, while each node's labels are its own.
            let key = (Rc::as_ptr(sample), written.map(Rc::as_ptr));
            *sample = if *kind == LABELS { lasting() } else { self.lasting.entry(key).or_insert_with(lasting).clone() };
        }
        started
    }
}

/// Lists the fields that merge whole and hold something for which `test` is true.
fn list_where(value: &Value, test: &impl Fn(&Value) -> bool, path: &mut Vec<Name>, found: &mut Vec<Vec<Name>>) {
    let state = if let (Value::Variant(_, state), true) = (value, path.is_empty()) { state } else { value };
    match trees::fields_of(state, !path.is_empty()) {
        Some(fields) => {
            for (name, field) in fields {
                path.push(name.clone());
                list_where(field, test, path, found);
                path.pop();
            }
        }
        None if trees::contains(value, test) => found.push(path.clone()),
        None => {}
    }
}
