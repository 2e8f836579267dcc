//! The build script of a callboard game. Add this crate to `[build-dependencies]`, and call [`package`] from the
//! `main` of `build.rs`. The game then gets its content and its build id from `callboard::package!()`.

#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::return_self_not_must_use)]

mod editors;

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

/// Deeper folders are taken for a circle of symbolic links.
const DEEPEST: usize = 32;
/// The largest file, in bytes.
const LARGEST: u64 = 256 << 20;

/// Lists the files under `content` for `callboard::package!()`, and makes a build id from the Rust files under `src`.
///
/// Hidden files and editors' backups are left out, and a Tiled project above `content` is put in. A file that cannot be
/// read fails the build, by name.
pub fn package() {
    let instructions = match (env::var_os("CARGO_MANIFEST_DIR"), env::var_os("OUT_DIR")) {
        (Some(root), Some(out)) => instructions(root.as_ref(), out.as_ref()),
        _ => panic!("call `callboard_build::package` from build.rs"),
    };
    // So that the editor and `play --watch` can build the game again as it is built now.
    for (given, ours) in [("CARGO_CFG_FEATURE", "CALLBOARD_FEATURES"), ("TARGET", "CALLBOARD_TARGET")] {
        if let Ok(value) = env::var(given) {
            println!("cargo::rustc-env={ours}={value}");
        }
    }
    // Cargo reads one instruction from each line.
    println!("{}", instructions.unwrap_or_else(|error| format!("cargo::error={}", error.replace(['\n', '\r'], " "))));
}

/// The sorted paths, from the crate at `root`, of the files that its package holds.
#[doc(hidden)]
pub fn packaged_files(root: &Path) -> Result<Vec<String>, String> {
    refuse_other_case(root, "content")?;
    let mut names = files(root, "content")?;
    names.extend(editors::tiled_project_files(root, &names));
    names.sort();
    names.dedup();
    Ok(names)
}

/// A folder such as `Content` is found on Windows and macOS, and the same game would have no content on Linux.
fn refuse_other_case(root: &Path, folder: &str) -> Result<(), String> {
    let entries = fs::read_dir(root).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let names: Vec<_> = entries.map_err(|error| failed(root, &error))?.iter().map(fs::DirEntry::file_name).collect();
    match names.iter().find(|name| name.eq_ignore_ascii_case(folder) && root.join(name).is_dir()) {
        Some(name) if !names.iter().any(|name| name == folder) => {
            Err(format!("{}: rename this folder to `{folder}`, as case counts on some systems", name.display()))
        }
        _ => Ok(()),
    }
}

/// Writes the list of files, and returns what to tell Cargo.
fn instructions(root: &Path, out: &Path) -> Result<String, String> {
    let mut list = String::from("&[\n");
    let names = packaged_files(root)?;
    for name in &names {
        list += &format!("({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {name:?}))),\n");
    }
    let path = out.join("callboard-content.rs");
    fs::write(&path, list + "]\n").map_err(|error| failed(&path, &error))?;

    let mut lines = format!("cargo::rustc-env=CALLBOARD_BUILD_ID={:016x}", build_id(root)?);
    // Told of a folder that is missing, Cargo would build every time. Told of none, it watches the whole package.
    if root.join("content").is_dir() && root.join("src").is_dir() {
        lines += "\ncargo::rerun-if-changed=content\ncargo::rerun-if-changed=src";
        for name in names.iter().filter(|name| !name.starts_with("content/")) {
            lines += &format!("\ncargo::rerun-if-changed={name}");
        }
    }
    Ok(lines)
}

/// FNV-1a over callboard's version and the code. It is the same on every platform, whatever the line endings.
fn build_id(root: &Path) -> Result<u64, String> {
    let mut code = env!("CARGO_PKG_VERSION").as_bytes().to_vec();
    for name in files(root, "src")?.iter().filter(|name| name.ends_with(".rs")) {
        code.extend(format!("\0{name}\0").bytes());
        code.extend(read(root, name)?.into_iter().filter(|&byte| byte != b'\r'));
    }
    Ok(code
        .into_iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)))
}

/// The sorted paths, from `root` and with `/` between their parts, of the files in and below a folder.
fn files(root: &Path, folder: &str) -> Result<Vec<String>, String> {
    let (mut found, mut folders) = (Vec::new(), Vec::from_iter(root.join(folder).exists().then(|| folder.to_owned())));
    while let Some(folder) = folders.pop() {
        if folder.matches('/').count() > DEEPEST {
            return Err(format!("{folder}: folders nest more than {DEEPEST} deep; does a link lead in a circle?"));
        }
        let entries = fs::read_dir(root.join(&folder)).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        for entry in entries.map_err(|error| failed(folder.as_ref(), &error))? {
            let (name, path) = (entry.file_name(), PathBuf::from(&folder).join(entry.file_name()));
            let name = name.to_str().ok_or_else(|| format!("{}: the name is not Unicode", path.display()))?;
            if name.starts_with('.') || editors::is_backup(&entry.path()) {
                continue;
            }
            match fs::metadata(entry.path()).map_err(|error| failed(&path, &error))? {
                kind if kind.is_dir() => folders.push(format!("{folder}/{name}")),
                // The compiler would take minutes and gigabytes to put it in.
                kind if kind.len() > LARGEST => {
                    return Err(format!("{}: it is over the limit of {} MiB", path.display(), LARGEST >> 20));
                }
                kind if kind.is_file() => found.push(format!("{folder}/{name}")),
                _ => return Err(format!("{}: it is not a regular file", path.display())),
            }
        }
    }
    found.sort();
    Ok(found)
}

fn read(root: &Path, name: &str) -> Result<Vec<u8>, String> {
    fs::read(root.join(name)).map_err(|error| failed(name.as_ref(), &error))
}

fn failed(path: &Path, error: &io::Error) -> String {
    format!("{}: {error}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        root
    }

    #[test]
    fn content_is_listed_in_order_without_hidden_files_or_backups() {
        let names = ["content/z.ron", "content/a/洞窟.ron", "content/.git/x", "content/z.ron~", "content/#z.ron#"];
        let litter = ["content/.DS_Store", "content/Thumbs.db", "content/~$items.xlsx", "content/Z.RON.BAK"];
        let root = folder(&names.iter().chain(&litter).map(|&name| (name, &b""[..])).collect::<Vec<_>>());
        assert_eq!(files(root.path(), "content").unwrap(), ["content/a/洞窟.ron", "content/z.ron"]);
    }

    #[test]
    fn no_backup_of_ldtk_is_content_wherever_it_is_kept() {
        let kept = [
            "content/backups/a.ron",
            "content/runs/b_2026-01-01_10-00-00/c.txt",
            "content/world.ldtk",
            "content/world/A.ldtkl",
        ];
        let backups = [
            "content/world/backups/abc_2026-01-01_10-00-00/world.ldtk",
            "content/world/backups/older.ldtk",
            "content/old/abc_2026-01-01_10-00-00_crash/world.ldtk",
            "content/old/abc_2026-01-01_10-00-00_crash/world/A.ldtkl",
            "content/world.backup.ldtk",
            "content/world.ldtk.bak",
            "content/world.ldtk.orig",
        ];
        let files: Vec<_> = kept.iter().chain(&backups).map(|&name| (name, &b""[..])).collect();
        assert_eq!(packaged_files(folder(&files).path()).unwrap(), kept);
    }

    #[test]
    fn a_tiled_project_above_the_content_is_packaged_and_watched_if_a_map_can_use_it() {
        let project = ("game.tiled-project", &br#"{"objectTypesFile": "tiled/types.xml"}"#[..]);
        let root = folder(&[project, ("tiled/types.xml", b""), ("game/src/lib.rs", b""), ("game/content/a.ron", b"")]);
        let game = root.path().join("game");
        assert_eq!(packaged_files(&game).unwrap(), ["content/a.ron"]);

        fs::write(game.join("content/b.tmx"), "").unwrap();
        let expected = ["../game.tiled-project", "../tiled/types.xml", "content/a.ron", "content/b.tmx"];
        assert_eq!(packaged_files(&game).unwrap(), expected);
        assert!(instructions(&game, &game).unwrap().contains("rerun-if-changed=../game.tiled-project"));
    }

    #[test]
    fn the_build_id_follows_the_code_but_not_its_line_endings_or_the_content() {
        let id = |files: &[(&str, &[u8])]| build_id(folder(files).path()).unwrap();
        let first = id(&[("src/lib.rs", b"a\nb\n")]);
        assert_eq!(first, id(&[("src/lib.rs", b"a\r\nb\r\n"), ("src/notes.txt", b"x"), ("content/a.ron", b"x")]));
        assert_ne!(first, id(&[("src/lib.rs", b"a\nc\n")]));
        assert_ne!(first, id(&[("src/lib.rs", b"a\n"), ("src/more/mod.rs", b"b\n")]));
    }

    #[test]
    fn a_package_without_content_is_watched_whole() {
        let watches = |root: tempfile::TempDir| instructions(root.path(), root.path()).unwrap().contains("rerun-if");
        assert!(!watches(folder(&[("src/lib.rs", b"")])));
        assert!(watches(folder(&[("src/lib.rs", b""), ("content/a.ron", b"")])));
    }

    #[test]
    fn a_content_folder_with_capitals_is_refused_on_every_system() {
        let error = packaged_files(folder(&[("Content/a.ron", b"")]).path()).unwrap_err();
        assert!(error.starts_with("Content: rename this folder to `content`"), "{error}");
    }

    #[test]
    fn a_huge_file_is_refused_by_name() {
        let root = folder(&[("content/song.wav", b"")]);
        fs::File::create(root.path().join("content/song.wav")).unwrap().set_len(LARGEST + 1).unwrap();
        assert!(packaged_files(root.path()).unwrap_err().ends_with("song.wav: it is over the limit of 256 MiB"));
    }

    #[cfg(unix)]
    #[test]
    fn a_circle_of_links_is_refused() {
        let root = folder(&[("content/a.ron", b"")]);
        std::os::unix::fs::symlink(".", root.path().join("content/again")).unwrap();
        assert!(files(root.path(), "content").unwrap_err().contains("in a circle"));
    }
}
