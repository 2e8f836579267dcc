//! Writes to prefabs, which never take what belongs to one actor: its position, and its links within a level.

use callboard_core::{Actor, Value};

use super::{DocumentWriter, Done};
use crate::editor::{
    change::{Change, TRANSFORM},
    document::Key,
    patch,
};

const NOT_SHARED: &str = "a position or a link within a level belongs to one actor, not to its prefab";

/// Splits a controller's patch into what a prefab can take, and what belongs to one actor.
fn split(controller: &str, fields: &Value) -> (Value, Value) {
    let (mut shared, mut own) = (Value::Unit, Value::Unit);
    let unnamed = patch::fields(fields).filter(|_| controller == TRANSFORM).map(|it| Value::Struct(it.to_vec()));
    for (path, value) in patch::leaves(unnamed.as_ref().unwrap_or(fields)) {
        let is_position = controller == TRANSFORM && path.first().is_some_and(|name| name == "position");
        let is_own = is_position || patch::contains(value, &patch::is_local_link);
        patch::overlay(if is_own { &mut own } else { &mut shared }, &patch::of_path(&path, value.clone()));
    }
    (shared, own)
}

impl DocumentWriter<'_> {
    fn prefab_key(&self, prefab: &str) -> Result<Key, String> {
        let key = self.files.iter().find_map(|file| file.prefab(prefab));
        key.ok_or_else(|| format!("the prefab `{prefab}` is made in code"))
    }

    /// Moves what a placement says of a controller into its prefab.
    pub fn apply_to_prefab(&mut self, node: Actor, controller: &str) -> Done {
        let placement = self.node(node)?;
        let prefab = placement.prefab().ok_or("this actor has no prefab")?.to_owned();
        let (shared, own) = split(controller, placement.controller(controller).unwrap_or(&Value::Unit));
        if shared == Value::Unit && own != Value::Unit {
            return Err(NOT_SHARED.into());
        }
        placement.keeping_comments(|it| it.set_controller(controller, Some(own).filter(|own| *own != Value::Unit)));
        let key = self.prefab_key(&prefab)?;
        self.at(key)?.patch_controller(controller, &shared);
        Ok(())
    }

    /// Writes a change to an actor that the game has spawned into that actor's prefab.
    ///
    /// If only some of a controller's fields can go there, those are written and the error is about the others.
    pub fn change_prefab(&mut self, prefab: &str, change: &Change) -> Done {
        match change {
            Change::Fields(_, controller, fields) => {
                let (shared, own) = split(controller, &fields.0);
                if shared != Value::Unit || own == Value::Unit {
                    let is_new = !self.prefab_has(prefab, controller);
                    self.set_fields(self.prefab_key(prefab)?, controller, &shared, is_new)?;
                }
                if own == Value::Unit { Ok(()) } else { Err(NOT_SHARED.into()) }
            }
            Change::RemoveController(_, controller) => {
                let key = self.prefab_key(prefab)?;
                let base = self.at(key)?.prefab().map(String::from);
                let is_inherited = base.is_some_and(|base| self.prefab_has(&base, controller));
                let node = self.at(key)?;
                node.set_controller(controller, None);
                node.set_listed("without", controller, is_inherited);
                Ok(())
            }
            Change::Var(_, _, Some(value)) if patch::is_local_link(&value.0) => Err(NOT_SHARED.into()),
            Change::Var(_, name, value) => self.set_var(self.prefab_key(prefab)?, name, value.as_ref().map(|it| &it.0)),
            Change::Tag(_, tag, tagged) => self.set_tag(self.prefab_key(prefab)?, tag, *tagged),
            _ => Err("the game spawns this actor, so it is not in the level".into()),
        }
    }
}
