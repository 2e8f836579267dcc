//! Keeps a copy of unsaved work on disk, and offers what an editor that was killed has left.
//!
//! Each editor has two files in the host's folder. `NAME.ron` is its state, in the format that a rebuild uses, and
//! exists only while there is unsaved work. `NAME.lock` is locked for as long as that editor runs; the system unlocks
//! it however the process ends.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use callboard_core::Source;

use super::{
    Editor, document,
    resume::SavedSession,
    ui::dialog::{Dialog, Question},
};

/// A state file that no other editor writes or offers while this exists.
pub(crate) struct RecoveryFile {
    pub path: PathBuf,
    lock: File,
}

impl RecoveryFile {
    fn fresh(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let (_, lock) = tempfile::Builder::new().prefix("editor-").suffix(".lock").tempfile_in(folder)?.keep()?;
        Self::of(lock.with_extension("ron"))
    }

    /// Locks a state file. Fails if an editor that is still running has locked it.
    pub fn of(path: PathBuf) -> io::Result<Self> {
        let lock = File::options().create(true).append(true).read(true).open(path.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self { path, lock })
    }

    pub fn discard(&self) -> Result<(), String> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(format!("cannot remove {}: {error}", self.path.display()))
            }
            _ => Ok(()),
        }
    }
}

impl Drop for RecoveryFile {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started has a copy of the descriptor.
        _ = self.lock.unlock();
        if !self.path.exists() {
            _ = fs::remove_file(self.path.with_extension("lock"));
        }
    }
}

/// Work that another editor has left.
pub(crate) struct AbandonedWork {
    pub recovery_file: RecoveryFile,
    pub state: SavedSession,
}

/// This editor's own copy of its unsaved work.
#[derive(Default)]
pub(crate) struct Backup {
    pub recovery_file: Option<RecoveryFile>,
    /// The editor state's revision when the copy was last brought up to date.
    pub revision: Option<u64>,
    /// Whether the last write failed. Only the first failure in a row is reported.
    has_failed: bool,
}

impl Editor {
    /// Brings the copy up to date if anything has changed. A drag is copied when it ends.
    pub(super) fn back_up(&mut self) {
        if self.state.is_mouse_down() || self.backup.revision.replace(self.state.revision) == Some(self.state.revision)
        {
            return;
        }
        let outcome = if self.state.has_unsaved_work() { self.write_backup() } else { self.discard_backup() };
        if !std::mem::replace(&mut self.backup.has_failed, outcome.is_err()) {
            self.state.report(outcome.map_err(|why| format!("no copy for recovery was kept: {why}")));
        }
    }

    fn write_backup(&mut self) -> Result<(), String> {
        let Some(folder) = self.host.recovery_folder() else { return Ok(()) };
        let failed = |error| format!("cannot write to {}: {error}", folder.display());
        let text = self.saved_session().to_text()?;
        let recovery_file =
            self.backup.recovery_file.take().map_or_else(|| RecoveryFile::fresh(&folder), Ok).map_err(failed)?;
        document::write(&self.backup.recovery_file.insert(recovery_file).path, &text).map_err(failed)
    }

    /// Removes the copy. Call it when the work has been saved, or the user has given it up.
    pub(super) fn discard_backup(&mut self) -> Result<(), String> {
        self.backup.recovery_file.take().map_or(Ok(()), |recovery_file| recovery_file.discard())
    }

    /// Asks about the newest work that was left on the open level, or with `any_level` on any level of this game.
    pub(super) fn offer_recovery(&mut self, any_level: bool) {
        let entries = self.host.recovery_folder().and_then(|folder| fs::read_dir(folder).ok());
        let paths = entries.into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "ron")).collect();
        paths.sort_by_cached_key(|path| path.metadata().and_then(|about| about.modified()).ok());
        for recovery_file in paths.into_iter().rev().filter_map(|path| RecoveryFile::of(path).ok()) {
            let source = Source::read(&recovery_file.path).map_err(|error| error.to_string());
            match source.and_then(|source| SavedSession::parse(source.text())) {
                Ok(state) if state.is_of_level(self) || any_level && state.is_of_game(&self.game) => {
                    let question =
                        Question::Recover { work: Box::new(AbandonedWork { recovery_file, state }), any_level };
                    self.dialog = Some(Dialog::new(question, String::new(), None));
                    return;
                }
                Ok(_) => {}
                Err(why) => {
                    _ = self.state.report(Err(format!("cannot recover {}: {why}", recovery_file.path.display())))
                }
            }
        }
    }

    /// Opens abandoned work. Its file is removed only once this editor has its own copy.
    pub(super) fn recover(&mut self, work: &AbandonedWork) -> Result<(), String> {
        let stays = |why| format!("{why}\nThe work stays in {}.", work.recovery_file.path.display());
        self.switch(work.state.origin.clone(), &work.state.drafts).map_err(stays)?;
        self.restore(&work.state).map_err(stays)?;
        self.state.past_tunings.are_old = true;
        self.state.set_notice("Recovered. Nothing is saved yet.");
        self.write_backup().and_then(|()| work.recovery_file.discard()).map_err(stays)
    }
}
