//! Notices when a game's sources have changed. It polls, for the same reasons as live reload does.

use std::{
    collections::BTreeSet,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{Program, cargo};

/// How often the files are looked at, and how long a change must stand. An editor may write several, or one in pieces.
const INTERVAL: Duration = Duration::from_millis(100);
const SETTLING_TIME: Duration = Duration::from_millis(30);
/// Deeper folders are taken for a circle of symbolic links.
const DEEPEST: usize = 32;

/// When a file was last written, and its length. Nothing if it is missing.
pub(super) type FileStamp = Option<(SystemTime, u64)>;

pub(super) fn stamp(path: &Path) -> FileStamp {
    path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok()
}

/// Hashes of how the sources stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Version {
    /// Of what needs a build: the code, and which content files there are.
    pub code: u64,
    /// Of the content files themselves, which a running game reloads.
    pub content: u64,
}

/// The places that a program is built from.
pub(super) struct Sources {
    /// Rust files and manifests.
    files: BTreeSet<PathBuf>,
    /// The folders of its own package and of those that it depends on by path.
    packages: BTreeSet<PathBuf>,
}

impl Sources {
    pub fn of(program: &Program) -> Self {
        let mut files = BTreeSet::from_iter(cargo::sources(&program.path));
        // What a build script has generated changes with each build.
        let output = program.path.ancestors().skip(1).find(|folder| !folder.ends_with("examples"));
        files.retain(|file| is_rust(file) && output.is_none_or(|output| !file.starts_with(output)));
        let folders: BTreeSet<_> = files.iter().filter_map(|file| file.parent()).collect();
        let package_of = |folder: &Path| folder.ancestors().find(|it| it.join("Cargo.toml").is_file()).map(Into::into);
        let packages: BTreeSet<PathBuf> =
            folders.into_iter().filter_map(package_of).chain(program.package.folder.clone()).collect();
        files.extend(packages.iter().flat_map(|package| ["Cargo.toml", "build.rs"].map(|name| package.join(name))));
        Self { files, packages }
    }

    pub fn is_empty(&self) -> bool {
        !self.files.iter().any(|file| file.is_file())
    }

    /// All of `src` counts, since a module that a failed build lacks is in no list.
    pub fn version(&self) -> Version {
        let (mut code, mut content) = (DefaultHasher::new(), DefaultHasher::new());
        let mut rust_files = self.files.clone();
        for package in &self.packages {
            rust_files.extend(files_in(&package.join("src")).into_iter().filter(|file| is_rust(file)));
            for file in files_in(&package.join("content")) {
                file.hash(&mut code);
                stamp(&file).hash(&mut content);
            }
        }
        for file in rust_files {
            if let Some(stamp) = stamp(&file) {
                (file, stamp).hash(&mut code);
            }
        }
        Version { code: code.finish(), content: content.finish() }
    }

    /// Sends each new version from a thread of its own, which ends when the sender that it returns is dropped.
    pub fn watch(self, mut known: Version) -> io::Result<(Receiver<Version>, Sender<()>)> {
        let ((sender, versions), (running, stopped)) = (mpsc::channel(), mpsc::channel());
        std::thread::Builder::new().name("source watch".into()).spawn(move || {
            let mut last = known;
            while stopped.recv_timeout(if last == known { INTERVAL } else { SETTLING_TIME })
                == Err(RecvTimeoutError::Timeout)
            {
                let now = self.version();
                if std::mem::replace(&mut last, now) == now && std::mem::replace(&mut known, now) != now {
                    _ = sender.send(now);
                }
            }
        })?;
        Ok((versions, running))
    }
}

fn is_rust(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "rs")
}

/// The files in and below a folder, without hidden ones and editors' backups.
fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    let (mut files, mut folders) = (BTreeSet::new(), vec![(folder.to_owned(), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if name.starts_with(['.', '#']) || ["~", ".bak", ".orig"].iter().any(|end| name.ends_with(end)) {
                continue;
            }
            if !entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && path.is_dir()) {
                files.insert(path);
            } else if depth < DEEPEST {
                folders.push((path, depth + 1));
            }
        }
    }
    files
}
