//! Where the open level comes from, and opening another.

use std::path::{Path, PathBuf};

use callboard_core::{App, Source};
use serde::{Deserialize, Serialize};

use super::{
    Done, Editor, EditorHost,
    document::{ContentFile, Document, Draft, canonical_path},
    saving::SAVED,
    state::EditorState,
    ui::dock::Dock,
};

/// What the level is called in a game that has no first level.
const MAIN: &str = "main";

/// Where the open level comes from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Origin {
    New,
    /// One of the app's levels, by name.
    Level(String),
    /// A file. It takes the place of the app's first level, unless it is the file of another level.
    File(PathBuf),
}

impl Origin {
    pub fn open(
        &self,
        game: &App,
        host: &mut dyn EditorHost,
        drafts: &[Draft],
        seed: u64,
    ) -> Result<EditorState, String> {
        let empty = |path: &Path| Source::new(path, ContentFile::EMPTY_LEVEL);
        let (mut base, mut level) = (game.clone(), game.first_level().unwrap_or(MAIN).to_owned());
        let (mut read_only, mut is_own) = (None, false);
        let mut files = game.files().filter_map(|(level, source)| Some((level?, source)));
        let (path, source) = match self {
            Self::New => (None, empty("untitled.ron".as_ref())),
            Self::Level(name) => {
                level.clone_from(name);
                let source = files.find(|(level, _)| level == name).map(|(_, source)| source);
                is_own = source.is_some();
                read_only = source
                    .is_none()
                    .then(|| "This level comes from LDtk, Tiled or the game's code, and is edited there.".into());
                source.map_or((None, empty(name.as_ref())), |source| (game.file_of(source), source.clone()))
            }
            Self::File(path) => match host.import(game, path) {
                Some(imported) => {
                    base = imported.map_err(|error| error.to_string())?;
                    level = base.first_level().unwrap_or(MAIN).into();
                    let is_ldtk =
                        path.extension().is_some_and(|it| it.to_string_lossy().to_lowercase().starts_with("ldtk"));
                    let (name, tool) =
                        (path.file_name().unwrap_or_default().display(), if is_ldtk { "LDtk" } else { "Tiled" });
                    read_only = Some(format!("{name} is edited in {tool}. Here it can be played and inspected."));
                    (None, empty(path))
                }
                None => {
                    let is_it =
                        |source| game.file_of(source).is_some_and(|it| canonical_path(&it) == canonical_path(path));
                    if let Some((name, _)) = files.find(|(_, source)| is_it(source)) {
                        (level, is_own) = (name.into(), true);
                    }
                    (Some(path.clone()), empty(path))
                }
            },
        };
        let mut document = Document::open(&level, path, &source, is_own).map_err(|error| error.to_string())?;
        document.add_files_of(game, &base).map_err(|error| error.to_string())?;
        document.read_only = read_only;
        document.files = document.with_drafts(drafts).map_err(|error| error.to_string())?;
        EditorState::new(base, document, seed).inspect(|state| host.watch(&state.base))
    }
}

impl Editor {
    /// Opens another level, and offers any work that a killed editor has left on it.
    pub(super) fn open_level(&mut self, origin: Origin) -> Done {
        // The notice of a save that came just before must outlast the old level's state.
        let notice = self.state.notice.clone();
        self.switch(origin, &[])?;
        if notice.text.starts_with(SAVED) {
            self.state.notice = notice;
        }
        self.offer_recovery(false);
        Ok(())
    }

    /// Opens another level with these unsaved changes. If that fails, this one stays.
    pub(super) fn switch(&mut self, origin: Origin, drafts: &[Draft]) -> Done {
        let state = origin.open(&self.game, &mut *self.host, drafts, self.state.seed)?;
        self.stop();
        self.remember_level();
        (self.state, self.origin, self.outliner, self.dock) = (state, origin, Default::default(), Dock::default());
        self.backup.revision = None;
        self.scene.reset(&self.state);
        self.recall_level();
        Ok(())
    }

    /// Whether a level is another of the LDtk or Tiled file that is open.
    pub(super) fn is_imported(&self, level: &str) -> bool {
        self.state.base.level(level).is_some() && self.game.levels().all(|other| other != level)
    }

    /// Shows another level of the file that is open.
    pub(super) fn show_imported_level(&mut self, level: String) -> Done {
        self.stop();
        let state = &mut self.state;
        let before = std::mem::replace(&mut state.document.level, level);
        state.selection.clear();
        state.discard_past_tunings();
        self.scene.wants_framing = true;
        state.load(state.document.files.clone()).inspect_err(|_| state.document.level = before)
    }
}
