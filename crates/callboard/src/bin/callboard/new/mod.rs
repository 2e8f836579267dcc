//! `callboard new`: writes a small playable game.

mod manifest;
mod origin;

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use callboard::{Error, Result, tools::printable};

use self::origin::Origin;

macro_rules! template {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../../../../template/", $path)))),*] };
}

/// The files that are the same in every new game.
const FIXED: [(&str, &str); 9] = template!(
    "README.md",
    "build.rs",
    "clippy.toml",
    "content/levels/yard.ron",
    "content/prefabs.ron",
    "src/coin.rs",
    "src/hero.rs",
    "src/main.rs",
    "tests/coins.rs"
);
const LIBRARY: &str = include_str!("../../../../template/src/lib.rs");
const IGNORED: &str = include_str!("../../../../template/gitignore");

#[derive(clap::Args)]
pub(crate) struct New {
    /// The game's folder, which gives it its name. It may exist, but no file in it is ever overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Depend on callboard from this git repository [default: from where this tool was installed]
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
    /// Depend on callboard from this checkout, or this folder of its unpacked crates
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
}

impl New {
    pub(crate) fn execute(&self) -> Result<ExitCode> {
        let origin = match (&self.git, &self.path) {
            (Some(url), _) => Origin::git(url)?,
            (_, Some(path)) => Origin::path(path)?,
            _ => Origin::of_this_tool()?,
        };
        let folder = resolve(&self.folder).map_err(|error| failed(&self.folder, "cannot use it", &error))?;
        let title = title(&folder)?;
        let name = manifest::package_name(title);

        let mut files = FIXED.map(|(path, text)| (path, text.to_owned())).to_vec();
        files.push(("Cargo.toml", manifest::manifest(&name, &origin, &folder)?));
        files.push(("src/lib.rs", LIBRARY.replacen(".name(\"coins\")", &format!(".name({title:?})"), 1)));
        // A repository that was made beforehand often has a `.gitignore`.
        if !is_taken(&folder.join(".gitignore")) {
            files.push((".gitignore", IGNORED.into()));
        }
        // It may have a README too, and the game does not need ours.
        files.retain(|(path, _)| *path != "README.md" || !is_taken(&folder.join(path)));
        write_all(&folder, &files)?;

        let (place, mut out) = (shown(&self.folder), io::stdout());
        writeln!(out, "Wrote the game `{name}` in {place}, on callboard from {}.", printable(&origin.to_string()))?;
        writeln!(out, "In that folder, `cargo run` plays it and `cargo test` tests it.")?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The absolute path, free of links and `..`, of a folder that need not exist.
fn resolve(folder: &Path) -> io::Result<PathBuf> {
    let folder = std::path::absolute(folder)?;
    match (fs::canonicalize(&folder), folder.parent().zip(folder.file_name())) {
        (Ok(found), _) if !found.is_dir() => Err(io::ErrorKind::NotADirectory.into()),
        (Err(error), Some((parent, name))) if error.kind() == io::ErrorKind::NotFound => {
            Ok(resolve(parent)?.join(name))
        }
        (found, _) => found,
    }
}

/// What the window and the saves call the game.
fn title(folder: &Path) -> Result<&str> {
    let refuse = |why: &str| Error::msg(format!("{}: {why}; choose another folder", shown(folder)));
    let path = folder.to_str().ok_or_else(|| refuse("Cargo cannot build in a path that is not Unicode"))?;
    if path.contains(char::is_control) {
        return Err(refuse("Cargo cannot build in a path that has a control character"));
    }
    if cfg!(unix) && path.contains(':') {
        return Err(refuse("Cargo cannot build in a path that has a `:`"));
    }
    let name = folder.file_name().and_then(|name| name.to_str()).map(str::trim).filter(|name| !name.is_empty());
    name.ok_or_else(|| refuse("it has no name to give the game"))
}

/// Whether anything exists at a path. A symbolic link that leads nowhere counts too.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Writes every file or none.
fn write_all(folder: &Path, files: &[(&str, String)]) -> Result {
    let mut taken: Vec<_> = files.iter().map(|&(path, _)| path).filter(|path| is_taken(&folder.join(path))).collect();
    if !taken.is_empty() {
        taken.sort_unstable();
        return Err(Error::msg(format!("{} already has {}; nothing was written", shown(folder), taken.join(", "))));
    }
    let mut made = Vec::new();
    for (path, text) in files {
        let path = folder.join(path);
        if let Err(error) = write(&path, text, &mut made) {
            for path in made.iter().rev() {
                _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
            }
            return Err(failed(&path, "cannot write it, so nothing was written", &error));
        }
    }
    Ok(())
}

/// Adds each folder and file that it makes to `made`.
fn write(path: &Path, text: &str, made: &mut Vec<PathBuf>) -> io::Result<()> {
    let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !is_taken(folder)).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        made.push(folder.into());
    }
    let mut file = File::create_new(path)?;
    made.push(path.into());
    file.write_all(text.as_bytes())
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

fn failed(path: &Path, what: &str, error: &io::Error) -> Error {
    Error::msg(format!("{}: {what}: {error}", shown(path)))
}
