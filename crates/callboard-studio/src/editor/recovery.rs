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
    resume::Suspended,
    ui::dialog::{Dialog, Question},
};

/// A state file that no other editor writes or offers while this exists.
pub(crate) struct Claim {
    pub path: PathBuf,
    lock: File,
}

impl Claim {
    fn fresh(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let (_, lock) = tempfile::Builder::new().prefix("editor-").suffix(".lock").tempfile_in(folder)?.keep()?;
        Self::of(lock.with_extension("ron"))
    }

    /// It fails if an editor that still runs has the file.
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

impl Drop for Claim {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started has a copy of the descriptor.
        _ = self.lock.unlock();
        if !self.path.exists() {
            _ = fs::remove_file(self.path.with_extension("lock"));
        }
    }
}

/// Work that another editor has left.
pub(crate) struct Orphan {
    pub claim: Claim,
    pub state: Suspended,
}

/// This editor's own copy.
#[derive(Default)]
pub(crate) struct Backup {
    pub claim: Option<Claim>,
    /// The desk's revision when it was last brought up to date.
    pub revision: Option<u64>,
    /// Whether the last write failed. Only the first failure in a row is reported.
    has_failed: bool,
}

impl Editor {
    /// Brings the copy up to date if anything has changed. A drag is copied when it ends.
    pub(super) fn back_up(&mut self) {
        if self.desk.is_held() || self.backup.revision.replace(self.desk.revision) == Some(self.desk.revision) {
            return;
        }
        let outcome = if self.desk.has_unsaved_work() { self.write_backup() } else { self.discard_backup() };
        if !std::mem::replace(&mut self.backup.has_failed, outcome.is_err()) {
            self.desk.report(outcome.map_err(|why| format!("no copy for recovery was kept: {why}")));
        }
    }

    fn write_backup(&mut self) -> Result<(), String> {
        let Some(folder) = self.host.recovery_folder() else { return Ok(()) };
        let failed = |error| format!("cannot write to {}: {error}", folder.display());
        let text = self.suspended().to_text()?;
        let claim = self.backup.claim.take().map_or_else(|| Claim::fresh(&folder), Ok).map_err(failed)?;
        document::write(&self.backup.claim.insert(claim).path, &text).map_err(failed)
    }

    /// Call it when the work has been saved, or the user has given it up.
    pub(super) fn discard_backup(&mut self) -> Result<(), String> {
        self.backup.claim.take().map_or(Ok(()), |claim| claim.discard())
    }

    /// Asks about the newest work that was left on the open level, or with `any_level` on any level of this game.
    pub(super) fn offer_recovery(&mut self, any_level: bool) {
        let entries = self.host.recovery_folder().and_then(|folder| fs::read_dir(folder).ok());
        let paths = entries.into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "ron")).collect();
        paths.sort_by_cached_key(|path| path.metadata().and_then(|about| about.modified()).ok());
        for claim in paths.into_iter().rev().filter_map(|path| Claim::of(path).ok()) {
            let source = Source::read(&claim.path).map_err(|error| error.to_string());
            match source.and_then(|source| Suspended::parse(source.text())) {
                Ok(state) if state.is_of_level(self) || any_level && state.is_of_game(&self.game) => {
                    let question = Question::Recover { orphan: Box::new(Orphan { claim, state }), any_level };
                    self.dialog = Some(Dialog::new(question, String::new(), None));
                    return;
                }
                Ok(_) => {}
                Err(why) => _ = self.desk.report(Err(format!("cannot recover {}: {why}", claim.path.display()))),
            }
        }
    }

    /// Opens what an orphan holds. Its file is removed only once this editor has its own copy.
    pub(super) fn recover(&mut self, orphan: &Orphan) -> Result<(), String> {
        let stays = |why| format!("{why}\nThe work stays in {}.", orphan.claim.path.display());
        self.switch(orphan.state.origin.clone(), &orphan.state.drafts).map_err(stays)?;
        self.restore(&orphan.state).map_err(stays)?;
        self.desk.leftovers.are_old = true;
        self.desk.say("Recovered. Nothing is saved yet.");
        self.write_backup().and_then(|()| orphan.claim.discard()).map_err(stays)
    }
}
