//! One change to a world, as data, so that it can be written to a level or made again in a replay.

use callboard_2d::{Place, Transform, Vec2};
use callboard_core::{Actor, Inspect, Source, Spawn, Value, World, WorldCx};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::patch;

/// A value that is stored as its RON.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ron(pub Value);

impl Ron {
    pub fn parse(text: &str) -> Result<Value, String> {
        Value::from_ron(&Source::new("", text.to_owned())).map_err(|error| error.message().into())
    }
}

impl Serialize for Ron {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Ron {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map(Self).map_err(serde::de::Error::custom)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Change {
    /// Overrides fields of a controller, or adds one.
    Fields(Actor, String, Ron),
    RemoveController(Actor, String),
    Var(Actor, String, Option<Ron>),
    Name(Actor, String),
    Tag(Actor, String, bool),
    Resource(String, Ron),
    Destroy(Actor),
    /// Gives a node another parent. The node stays where it is in the world.
    Reparent(Actor, Option<Actor>),
    /// Spawns a prefab, or an empty actor, at a position.
    Place(Option<String>, Vec2),
}

impl Change {
    /// The change that puts a node at a position in its parent.
    pub fn position(node: Actor, position: Vec2) -> Self {
        Self::Fields(node, TRANSFORM.into(), Ron(position_patch(position)))
    }

    /// The fields that it gives this controller of this node.
    pub fn fields_of(&self, node: Actor, controller: &str) -> Option<&Value> {
        match self {
            Self::Fields(other, name, fields) if *other == node && name == controller => Some(&fields.0),
            _ => None,
        }
    }

    /// Whether it only sets fields or a variable, and leaves the level's structure alone.
    pub fn is_value(&self) -> bool {
        matches!(self, Self::Fields(..) | Self::Var(..))
    }

    /// Visits every handle in the change. The handle of the changed node comes first.
    pub fn visit_handles(&mut self, visit: &mut dyn FnMut(&mut Actor)) {
        let (node, parent, value) = match self {
            Self::Fields(node, _, value) => (Some(node), None, Some(value)),
            Self::Var(node, _, value) => (Some(node), None, value.as_mut()),
            Self::RemoveController(node, _) | Self::Name(node, _) | Self::Tag(node, ..) | Self::Destroy(node) => {
                (Some(node), None, None)
            }
            Self::Reparent(node, parent) => (Some(node), parent.as_mut(), None),
            Self::Resource(_, value) => (None, None, Some(value)),
            Self::Place(..) => (None, None, None),
        };
        for handle in node.into_iter().chain(parent) {
            visit(handle);
        }
        if let Some(Ron(value)) = value {
            patch::visit_mut(value, &mut |value| {
                if let Value::Actor(handle) = value {
                    visit(handle);
                }
            });
        }
    }

    /// What the Edit menu calls it.
    pub fn label(&self) -> String {
        match self {
            Self::Fields(_, name, _) | Self::Var(_, name, _) | Self::Resource(name, _) => format!("change {name}"),
            Self::RemoveController(_, name) => format!("remove {name}"),
            Self::Name(..) => "rename".into(),
            Self::Tag(..) => "change tags".into(),
            Self::Destroy(_) => "delete".into(),
            Self::Reparent(..) => "reparent".into(),
            Self::Place(prefab, _) => format!("place {}", prefab.as_deref().unwrap_or("an actor")),
        }
    }

    /// Makes the change in a world. Returns the actor that it spawned, if any.
    pub fn apply(&self, world: &mut World) -> Result<Option<Actor>, String> {
        world.edit(|cx| self.make(cx)).map_err(|error| error.to_string())
    }

    /// The same, within an edit that is under way.
    pub fn make(&self, cx: &mut WorldCx) -> callboard_core::Result<Option<Actor>> {
        match self {
            Self::Fields(node, controller, fields) => cx.patch(*node, controller, &fields.0)?,
            Self::RemoveController(node, controller) => _ = cx.remove_controller(*node, controller)?,
            Self::Var(node, name, None) => _ = cx.remove_var(*node, name),
            Self::Var(node, name, Some(value)) => {
                cx.set_var(*node, name, patch::to_var(&value.0).map_err(callboard_core::Error::msg)?)?;
            }
            Self::Name(node, name) => cx.set_name(*node, name)?,
            Self::Tag(node, tag, tagged) => cx.set_tag(*node, tag, *tagged)?,
            Self::Resource(name, fields) => cx.patch_resource(name, &fields.0)?,
            Self::Destroy(node) => _ = cx.destroy(*node),
            Self::Reparent(node, parent) if cx.has::<Transform>(*node) => cx.attach_in_place(*node, *parent)?,
            Self::Reparent(node, parent) => cx.set_parent(*node, *parent)?,
            Self::Place(prefab, at) => {
                let actor = match prefab {
                    Some(prefab) => cx.spawn(Spawn::prefab(prefab))?,
                    None => cx.spawn(Transform::default())?,
                };
                if let Ok(transform) = cx.of_mut::<Transform>(actor) {
                    transform.position = *at;
                }
                return Ok(Some(actor));
            }
        }
        Ok(None)
    }
}

/// The name that the 2D plugin registers [`Transform`] under.
pub(crate) const TRANSFORM: &str = "Transform";

pub(crate) fn position_patch(position: Vec2) -> Value {
    patch::of_field("position", patch::of_vector(position))
}
