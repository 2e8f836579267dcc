//! Does a host's writing on another thread, in the order in which it was asked for.

use std::{
    collections::{BTreeMap, VecDeque},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
};

use callboard_core::{App, Recording, Result, Snapshot, Var, World, tools::printable};

use super::{
    SlotFailure, Storage, ValuesFile,
    slot_files::{SlotFiles, SlotList},
    values::Changes,
};
use crate::{Notice, NoticeKind, Slot, SlotAction, SlotError, files, slots::SlotRequest};

/// Each waiting save holds a snapshot, so past this many a save is refused.
const MAX_WAITING_SAVES: usize = 32;
/// How many replays of one kind are kept.
const MAX_REPLAYS: usize = 10;

/// A handle to the storage and its queue of jobs. A thread runs only while there are jobs.
#[derive(Clone)]
pub(crate) struct Archive(Arc<Inner>);

struct Inner {
    storage: Box<dyn Storage>,
    queue: Mutex<Queue>,
    finished: Condvar,
}

struct Queue {
    /// The app that saves are loaded with. Live reload changes it.
    app: App,
    jobs: VecDeque<Job>,
    is_working: bool,
    unfinished_saves: usize,
    slots: SlotList,
    /// The changes that could not be stored. They are tried again with the next change of their file, and at the end.
    unstored: BTreeMap<ValuesFile, Changes>,
    done: Vec<Done>,
}

enum Job {
    Save(SlotRequest, Box<Snapshot>),
    Delete(SlotRequest),
    /// Lists every slot anew, as the app that loads them has changed.
    List,
    /// Lists those whose files have changed.
    Refresh,
    Values(ValuesFile, Changes),
    /// A replay's kind, such as `ghost`, and the rest of its name.
    Replay(&'static str, String, Box<Recording>),
}

/// What the host has yet to hear of.
pub(crate) enum Done {
    Slot(SlotRequest, Result<(), SlotFailure>),
    Listed(Arc<[Slot]>),
    Notice(Notice),
}

impl Archive {
    pub fn new(app: &App, storage: Box<dyn Storage>) -> Self {
        let (jobs, slots, unstored, done) = Default::default();
        let queue = Queue { app: app.clone(), jobs, is_working: false, unfinished_saves: 0, slots, unstored, done };
        Self(Arc::new(Inner { storage, queue: Mutex::new(queue), finished: Condvar::new() }))
    }

    pub fn storage(&self) -> &dyn Storage {
        &*self.0.storage
    }

    /// Lists the slots anew, as this app loads them.
    pub fn list(&self, app: &App) {
        self.queue().app = app.clone();
        self.submit(Job::List);
    }

    /// Brings the list up to date with what another process has saved.
    pub fn refresh(&self) {
        self.submit(Job::Refresh);
    }

    /// Carries out a request against a world, and returns the world to go on from if it was a load that worked.
    ///
    /// A save only takes a snapshot here. A load waits for what is being written, so that it gets the last save.
    pub fn serve(&self, request: SlotRequest, world: &World) -> Option<World> {
        match request.action {
            SlotAction::Save => self.submit(Job::Save(request, Box::new(world.snapshot()))),
            SlotAction::Delete => self.delete(request),
            SlotAction::Load | SlotAction::LoadPrevious => {
                let (loaded, outcome) = match self.load(&request, world.app()) {
                    Ok(loaded) => (Some(loaded), Ok(())),
                    Err(failure) => (None, Err(failure)),
                };
                self.queue().done.push(Done::Slot(request, outcome));
                return loaded;
            }
        }
        None
    }

    pub fn load(&self, request: &SlotRequest, app: &App) -> Result<World, SlotFailure> {
        self.wait();
        SlotFiles { storage: self.storage(), app }.load(&request.slot, request.action == SlotAction::LoadPrevious)
    }

    pub fn delete(&self, request: SlotRequest) {
        self.submit(Job::Delete(request));
    }

    pub fn refuse(&self, request: SlotRequest, why: &str) {
        self.queue().done.push(Done::Slot(request, Err(SlotFailure(SlotError::NotAllowed, why.into()))));
    }

    pub fn store(&self, file: &ValuesFile, changes: impl IntoIterator<Item = (String, Option<Var>)>) {
        let changes: Changes = changes.into_iter().collect();
        if !changes.is_empty() {
            self.submit(Job::Values(file.clone(), changes));
        }
    }

    /// Stores `KIND-NAME.replay`, and removes all but the latest of that kind.
    pub fn store_replay(&self, kind: &'static str, name: String, recording: Recording) {
        self.submit(Job::Replay(kind, name, Box::new(recording)));
    }

    pub fn take_done(&self) -> Vec<Done> {
        std::mem::take(&mut self.queue().done)
    }

    pub fn is_saving(&self) -> bool {
        self.queue().unfinished_saves > 0
    }

    /// Returns once every job is done.
    pub fn wait(&self) {
        drop(self.0.finished.wait_while(self.queue(), |queue| queue.is_working));
    }

    /// Like [`wait`](Self::wait), and tries once more to store the values that could not be.
    pub fn finish(&self) {
        self.wait();
        let files: Vec<_> = self.queue().unstored.keys().cloned().collect();
        for file in files {
            self.submit(Job::Values(file, Changes::new()));
        }
        self.wait();
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn submit(&self, job: Job) {
        let mut queue = self.queue();
        queue.add(job);
        if !std::mem::replace(&mut queue.is_working, true) {
            drop(queue);
            let archive = self.clone();
            // A browser has no threads.
            if std::thread::Builder::new().name("storage".into()).spawn(move || archive.work()).is_err() {
                self.work();
            }
        }
    }

    fn work(&self) {
        loop {
            let mut queue = self.queue();
            let Some(job) = queue.jobs.pop_front() else {
                queue.is_working = false;
                return self.0.finished.notify_all();
            };
            let (app, is_save) = (queue.app.clone(), matches!(job, Job::Save(..)));
            let request =
                if let Job::Save(request, _) | Job::Delete(request) = &job { Some(request.clone()) } else { None };
            drop(queue);
            // A game's `Serialize` runs here, and so does the storage's own code.
            let done = catch_unwind(AssertUnwindSafe(|| self.run(job, &app))).unwrap_or_else(|_| {
                let failure = SlotFailure(SlotError::Refused, "there was a panic, as reported above".into());
                Vec::from_iter(request.map(|request| Done::Slot(request, Err(failure))))
            });
            let mut queue = self.queue();
            queue.done.extend(done);
            queue.unfinished_saves -= usize::from(is_save);
        }
    }

    fn run(&self, job: Job, app: &App) -> Vec<Done> {
        let slot_files = SlotFiles { storage: self.storage(), app };
        let mut slots = if matches!(job, Job::List) { SlotList::default() } else { self.queue().slots.clone() };
        if let Job::Save(request, _) | Job::Delete(request) = &job {
            slots.forget(&request.slot);
        }
        let mut list = || {
            if let Err(SlotFailure(_, why)) = slot_files.update_list(&mut slots) {
                tracing::warn!("the slots cannot be listed: {why}");
            }
            self.queue().slots.clone_from(&slots);
            Done::Listed(slots.slots())
        };
        match job {
            Job::Save(request, snapshot) => {
                let saved = slot_files.save(&request.slot, &snapshot);
                vec![list(), Done::Slot(request, saved)]
            }
            Job::Delete(request) => {
                let deleted = slot_files.delete(&request.slot);
                vec![list(), Done::Slot(request, deleted)]
            }
            Job::List | Job::Refresh => vec![list()],
            Job::Values(file, latest) => {
                let mut changes = self.queue().unstored.remove(&file).unwrap_or_default();
                changes.extend(latest);
                let Err(error) = file.store(self.storage(), changes.clone()) else { return Vec::new() };
                self.queue().unstored.insert(file.clone(), changes);
                let (kind, what) = match file {
                    ValuesFile::Profile(_) => (NoticeKind::ProfileFailed, "The profile was"),
                    ValuesFile::Settings => (NoticeKind::SettingsFailed, "The settings were"),
                };
                vec![Done::Notice(Notice::failure(kind, "storage", format_args!("{what} not stored: {error}")))]
            }
            Job::Replay(kind, name, recording) => {
                let name = format!("{kind}-{name}.replay");
                let path = printable(&self.storage().path(&name).to_string_lossy());
                match self.write_replay(kind, &name, &recording) {
                    Ok(()) if kind == "fault" => tracing::info!("to see this fault again: replay {path}"),
                    Ok(()) => {}
                    Err(error) => tracing::warn!("{path} was not written: {error}"),
                }
                Vec::new()
            }
        }
    }

    fn write_replay(&self, kind: &str, name: &str, recording: &Recording) -> Result {
        self.storage().write(name, &files::pack(&recording.to_bytes()?)?)?;
        let mut replays = self.storage().list()?;
        replays.retain(|(name, _)| name.starts_with(&format!("{kind}-")) && name.ends_with(".replay"));
        replays.sort_by_key(|&(_, time)| time);
        Ok(replays.iter().rev().skip(MAX_REPLAYS).try_for_each(|(name, _)| self.storage().remove(name))?)
    }
}

impl Queue {
    /// A job that would only be undone by this one gives way to it, so that a slow disk makes no backlog.
    fn add(&mut self, job: Job) {
        let is_same_target = |waiting: &&mut Job| match (&job, &**waiting) {
            (Job::Save(new, _), Job::Save(old, _) | Job::Delete(old)) => new.slot == old.slot,
            (Job::Values(new, _), Job::Values(old, _)) => new == old,
            (Job::List, Job::List) | (Job::Refresh, Job::Refresh) => true,
            _ => false,
        };
        match (self.jobs.iter_mut().rfind(is_same_target), job) {
            (Some(Job::Values(_, waiting)), Job::Values(_, changes)) => waiting.extend(changes),
            (Some(waiting @ (Job::Save(..) | Job::List | Job::Refresh)), job) => *waiting = job,
            (_, Job::Save(request, _)) if self.unfinished_saves == MAX_WAITING_SAVES => {
                let why = format!("{MAX_WAITING_SAVES} other saves are still being written");
                self.done.push(Done::Slot(request, Err(SlotFailure(SlotError::Storage, why))));
            }
            (_, job) => {
                self.unfinished_saves += usize::from(matches!(job, Job::Save(..)));
                self.jobs.push_back(job);
            }
        }
    }
}
