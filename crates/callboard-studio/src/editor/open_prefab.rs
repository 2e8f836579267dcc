//! Shows a prefab alone in the place of the level, and finds the way back.

use callboard_core::{Actor, Inspect};

use super::{document::ContentFiles, state::EditorState};

impl EditorState {
    /// The root of the open prefab.
    pub fn prefab_root(&self) -> Option<Actor> {
        self.loaded_level.placements.node(self.document.open_prefab(&self.document.files)?.1)
    }

    /// The prefab that a node is the root of, or else the nearest that it comes with.
    pub fn source_prefab(&self, node: Actor) -> Option<&str> {
        let is_inherited = |&node: &Actor| self.placements().row(node).is_some_and(|row| row.from_prefab);
        let above = |node: &Actor| self.world().parent(*node).filter(|_| is_inherited(node));
        std::iter::successors(Some(node), above).find_map(|node| self.prefab_of(node))
    }

    /// Whether a node is a prefab that the level, or the open prefab, itself places.
    pub fn can_unpack(&self, node: Actor) -> bool {
        let row = self.placements().row(node).filter(|_| self.prefab_root() != Some(node));
        row.is_some_and(|row| row.prefab.is_some() && !row.from_prefab)
    }

    /// Whether one of the files has a prefab, as against the game's code.
    pub fn has_prefab_in_file(&self, name: &str) -> bool {
        self.document.files.iter().any(|file| file.prefab(name).is_some())
    }

    /// Loads files, and shows this prefab of theirs or else the level. If that fails, all stays as it was.
    pub fn load_showing(&mut self, prefab: Option<String>, files: ContentFiles) -> Result<(), String> {
        let before = std::mem::replace(&mut self.document.prefab, prefab);
        self.load(files).inspect_err(|_| self.document.prefab = before)?;
        if let Some(at) = self.trail.iter().position(|(left, _)| *left == self.document.prefab) {
            self.trail.truncate(at);
        }
        Ok(())
    }

    pub fn open_prefab(&mut self, name: &str) -> Result<(), String> {
        if !self.has_prefab_in_file(name) {
            return Err(format!("the prefab `{name}` is made in code; make a variant of it to edit here"));
        }
        self.trail.push((self.document.prefab.clone(), self.placements().addresses(&self.selection)));
        self.load_showing(Some(name.into()), self.document.files.clone()).inspect_err(|_| _ = self.trail.pop())?;
        self.selection = self.prefab_root().into_iter().collect();
        self.set_notice("");
        Ok(())
    }

    /// Goes back to the prefab or the level from which the open prefab was opened.
    pub fn go_back(&mut self) -> Result<(), String> {
        let (prefab, selection) = self.trail.last().cloned().unwrap_or_default();
        self.load_showing(prefab, self.document.files.clone())?;
        self.selection = self.loaded_level.placements.nodes(&selection);
        Ok(())
    }

    /// Goes back to the level, if a prefab is open.
    pub fn close_prefabs(&mut self) -> Result<(), String> {
        if self.document.prefab.is_none() {
            return Ok(());
        }
        let level = self.trail.iter().position(|(left, _)| left.is_none());
        self.trail.truncate(level.map_or(0, |at| at + 1));
        self.go_back()
    }
}
