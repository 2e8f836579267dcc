//! Writes to prefabs, which never take what belongs to one actor: its position, and its links within a level.

use callboard_core::{Actor, Value};

use super::{DocumentWriter, Done};
use crate::editor::{
    change::{Change, TRANSFORM},
    document::Key,
    patch,
};

const NOT_SHARED: &str = "a position or a link within a level belongs to one actor, not to its prefab";

/// Splits a controller's patch into what a prefab can take, and what belongs to one actor. The position of a node
/// within a prefab is the prefab's, and only that of its root is not.
fn split(controller: &str, fields: &Value, is_root: bool) -> (Value, Value) {
    let (mut shared, mut own) = (Value::Unit, Value::Unit);
    let unnamed = patch::fields(fields).filter(|_| controller == TRANSFORM).map(|it| Value::Struct(it.to_vec()));
    for (path, value) in patch::leaves(unnamed.as_ref().unwrap_or(fields)) {
        let is_position = is_root && controller == TRANSFORM && path.first().is_some_and(|name| name == "position");
        let is_own = is_position || patch::contains(value, &patch::is_local_link);
        patch::overlay(if is_own { &mut own } else { &mut shared }, &patch::of_path(&path, value.clone()));
    }
    (shared, own)
}

impl DocumentWriter<'_> {
    pub(super) fn prefab_key(&self, prefab: &str) -> Result<Key, String> {
        let key = self.files.iter().find_map(|file| file.prefab(prefab));
        key.ok_or_else(|| format!("the prefab `{prefab}` is made in code"))
    }

    /// Moves what a node's own description says of a controller into the prefab that the node comes from.
    pub fn apply_to_prefab(&mut self, node: Actor, controller: &str) -> Done {
        let own_key = self.key(node)?;
        let prefab = self.at(own_key)?.prefab().map(String::from);
        let key = match &prefab {
            Some(prefab) => self.prefab_key(prefab)?,
            None => {
                let layers = self.resolved(node).map(|resolved| resolved.layers).unwrap_or_default();
                let inherited = layers.iter().map(|layer| layer.node.key).rfind(|&key| !self.is_own(key));
                inherited.ok_or("this comes from no prefab that is in a file")?
            }
        };
        let placement = self.at(own_key)?;
        let (shared, own) =
            split(controller, placement.controller(controller).unwrap_or(&Value::Unit), prefab.is_some());
        if shared == Value::Unit && own != Value::Unit {
            return Err(NOT_SHARED.into());
        }
        placement.keeping_comments(|it| it.set_controller(controller, Some(own).filter(|own| *own != Value::Unit)));
        self.at(key)?.keeping_comments(|it| it.patch_controller(controller, &shared));
        if prefab.is_none() {
            self.drop_if_empty(own_key);
        }
        let mut roots = self.files.iter().flat_map(|file| file.labelled_roots());
        let name = roots.find(|(_, root)| root.find(key).is_some()).and_then(|(name, _)| name);
        self.notice = Some(format!("Applied to the prefab {}.", name.unwrap_or_default()));
        Ok(())
    }

    /// Writes a change to an actor that the game has spawned into that actor's prefab.
    ///
    /// If only some of a controller's fields can go there, those are written and the error is about the others.
    pub fn change_prefab(&mut self, prefab: &str, change: &Change) -> Done {
        match change {
            Change::Fields(_, controller, fields) => {
                let (shared, own) = split(controller, &fields.0, true);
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
                self.remove_controller(key, controller, is_inherited)
            }
            Change::Var(_, _, Some(value)) if patch::is_local_link(&value.0) => Err(NOT_SHARED.into()),
            Change::Var(_, name, value) => self.set_var(self.prefab_key(prefab)?, name, value.as_ref().map(|it| &it.0)),
            Change::Tag(_, tag, tagged) => self.set_tag(self.prefab_key(prefab)?, tag, *tagged),
            _ => Err("the game spawns this actor, so it is not in the level".into()),
        }
    }
}
