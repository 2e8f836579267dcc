//! Finds the prefab that an entity means, and the controller field that one of its fields means.

use std::collections::BTreeMap;

use callboard_core::{App, Value, tools::nearest};

use crate::model::{Data, Entity, fold};

/// These have fields called `kind`, `size`, `layer` or `text`, which a designer seldom means, so a field reaches them
/// only by naming them.
const ENGINE: [&str; 10] =
    ["Body", "Camera", "Collider", "Figure", "Footprint", "Sprite", "StreamLevels", "Text", "TileMap", "Transform"];
/// These are the engine's too, unless a game has its own of the name. The engine's then has a prefix.
const YIELDING: [&str; 6] = ["Animator", "CameraFollow", "CameraRoom", "HitBox", "Music", "SoundSource"];

fn is_engines(controller: &str, app: &App) -> bool {
    let is_taken = || app.controllers().any(|other| other.strip_prefix("callboard.") == Some(controller));
    ENGINE.contains(&controller)
        || controller.starts_with("callboard.")
        || YIELDING.contains(&controller) && !is_taken()
}

pub(super) struct Prefabs {
    /// By folded name.
    known: BTreeMap<String, Vec<Known>>,
}

pub(super) struct Known {
    pub name: String,
    controllers: Vec<(&'static str, Value)>,
    /// Those of them that are not the game's.
    engines: Vec<&'static str>,
    /// The controllers' fields, by their folded names, both bare and with the controller's in front.
    slots: BTreeMap<String, Vec<(usize, usize)>>,
}

/// Where a field's value goes.
pub(super) struct Slot<'a> {
    pub controller: &'static str,
    /// The names that lead to it. Empty for the controller as a whole.
    pub path: Vec<String>,
    /// What the prefab has there.
    pub current: Option<&'a Value>,
}

impl Prefabs {
    pub fn of(app: &App) -> Self {
        let mut known = BTreeMap::<_, Vec<_>>::new();
        for name in app.prefabs() {
            known.entry(fold(name)).or_default().push(Known::new(
                name,
                app.prefab_controllers(name).unwrap_or_default(),
                app,
            ));
        }
        Self { known }
    }

    /// The prefab of this very name, or else the only one that differs in case and separators.
    pub fn find(&self, name: &str) -> Option<&Known> {
        match &self.known.get(&fold(name))?[..] {
            [only] => Some(only),
            several => several.iter().find(|known| known.name == name),
        }
    }

    pub fn for_entity(&self, entity: &Entity) -> Option<&Known> {
        self.find(if entity.class.is_empty() { &entity.name } else { &entity.class })
    }

    pub fn nearest(&self, name: &str) -> Option<&str> {
        nearest(name, self.known.values().flatten().map(|known| &*known.name))
    }
}

pub(super) fn fields_of(value: &Value) -> &[(std::borrow::Cow<'static, str>, Value)] {
    match value {
        Value::Struct(fields) => fields,
        Value::Option(Some(inner)) => fields_of(inner),
        Value::Tuple(items) if items.len() == 1 => fields_of(&items[0]),
        _ => &[],
    }
}

/// The field of `value` that `name` means, under its own spelling.
pub(super) fn member<'a>(value: Option<&'a Value>, name: &str) -> (String, Option<&'a Value>) {
    let (fields, folded) = (value.map_or(&[][..], fields_of), fold(name));
    let found =
        fields.iter().find(|field| field.0 == name).or_else(|| fields.iter().find(|field| fold(&field.0) == folded));
    found.map_or((name.to_owned(), None), |(name, value)| (name.to_string(), Some(value)))
}

impl Known {
    fn new(name: &str, controllers: Vec<(&'static str, Value)>, app: &App) -> Self {
        let engines: Vec<_> = controllers.iter().map(|&(name, _)| name).filter(|name| is_engines(name, app)).collect();
        let mut slots = BTreeMap::<_, Vec<_>>::new();
        for (at, (controller, value)) in controllers.iter().enumerate() {
            for (index, (field, _)) in fields_of(value).iter().enumerate() {
                let bare = (!engines.contains(controller)).then(|| fold(field));
                for key in bare.into_iter().chain([fold(controller) + &fold(field)]) {
                    slots.entry(key).or_default().push((at, index));
                }
            }
        }
        Self { name: name.to_owned(), controllers, engines, slots }
    }

    pub fn controller(&self, name: &str) -> Option<&Value> {
        self.controllers.iter().find(|(controller, _)| *controller == name).map(|(_, value)| value)
    }

    /// Where a field goes: nowhere if it is a variable, and an error if it could mean several things.
    pub fn slot(&self, field: &str, data: &Data) -> Result<Option<Slot<'_>>, String> {
        let mut steps = field.split('.');
        let (head, dotted) = (fold(steps.next().unwrap_or_default()), field.contains('.'));
        let whole = self.controllers.iter().find(|(controller, _)| fold(controller) == head);
        // A plain value is for the controller itself only if that is one value, as `Speed(f32)` is.
        let fits = |value: &Value| {
            dotted || matches!(data, Data::Members(_)) || matches!(value, Value::Tuple(_) | Value::Variant(..))
        };
        let mut slot = match (whole.filter(|(_, value)| fits(value)), self.slots.get(&head).map(|slots| &slots[..])) {
            (Some((controller, value)), _) => Slot { controller, path: Vec::new(), current: Some(value) },
            (None, Some(&[(at, index)])) => {
                let (controller, value) = &self.controllers[at];
                let (name, current) = &fields_of(value)[index];
                Slot { controller, path: vec![name.to_string()], current: Some(current) }
            }
            (None, Some(several)) => {
                let spell = |&(at, index): &(usize, usize)| {
                    let (controller, value) = &self.controllers[at];
                    format!("`{controller}_{}`", fields_of(value)[index].0)
                };
                let choices: Vec<_> = several.iter().map(spell).collect();
                return Err(format!("several controllers have such a field; call it {}", choices.join(" or ")));
            }
            (None, None) => return Ok(None),
        };
        for step in steps {
            let (name, current) = member(slot.current, step);
            slot.path.push(name);
            slot.current = current;
        }
        Ok(Some(slot))
    }

    /// The controller field that a variable may be a misspelling of.
    pub fn nearest_field(&self, name: &str) -> Option<&str> {
        let own = self.controllers.iter().filter(|(controller, _)| !self.engines.contains(controller));
        nearest(name, own.flat_map(|(_, value)| fields_of(value)).map(|(name, _)| &**name))
    }
}
