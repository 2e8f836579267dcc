//! Where a new game gets callboard from.

use std::{
    collections::BTreeMap,
    env, fmt, fs,
    path::{Path, PathBuf},
};

use callboard::{Error, Result, tools::printable};

use super::{failed, shown};

const CRATES_IO: [&str; 2] = ["https://github.com/rust-lang/crates.io-index", "sparse+https://index.crates.io/"];

pub(super) enum Origin {
    /// A registry, with the address of its index unless it is crates.io.
    Registry(Option<String>),
    Git {
        url: String,
        commit: Option<String>,
    },
    Path(Crates),
}

/// The folders of callboard's crates.
pub(super) struct Crates {
    pub callboard: PathBuf,
    pub build: PathBuf,
    /// The others, if they were unpacked from packages and so do not know each other's folders.
    pub patches: BTreeMap<String, PathBuf>,
}

impl Origin {
    pub(super) fn git(url: &str) -> Result<Self> {
        let is_scheme = |scheme: &str| ["file", "git", "http", "https", "ssh"].contains(&scheme);
        match url.split_once("://") {
            Some((scheme, rest)) if is_scheme(scheme) && !rest.is_empty() && !rest.contains(char::is_control) => {
                Ok(Self::Git { url: url.into(), commit: None })
            }
            _ => Err(Error::msg(format!(
                "`{}` is not a URL that Cargo takes; write https://HOST/PATH, ssh://git@HOST/PATH or file:///PATH",
                printable(url)
            ))),
        }
    }

    /// Takes a checkout, the folder of the `callboard` crate, or the folder that has that one in it.
    pub(super) fn path(given: &Path) -> Result<Self> {
        let folder = fs::canonicalize(given).map_err(|error| failed(given, "cannot find callboard there", &error))?;
        let holders = match package_in(&folder).as_deref() {
            Some("callboard") => vec![folder.join("..")],
            _ => vec![folder.join("crates"), folder.clone()],
        };
        let mut crates = holders.iter().map(|holder| crates_in(holder)).find(|all| !all.is_empty()).unwrap_or_default();
        if package_in(&folder).as_deref() == Some("callboard") {
            crates.insert("callboard".into(), folder);
        }
        let mut take = |name: &str| {
            let refusal = || Error::msg(format!("{}: the crate `{name}` is not there", shown(given)));
            crates.remove(name).ok_or_else(refusal)
        };
        let (callboard, build) = (take("callboard")?, take("callboard-build")?);
        // The tool in the crate `callboard` depends on this one too.
        crates.insert("callboard-build".into(), build.clone());
        let patches = if callboard.join("Cargo.toml.orig").exists() { crates } else { BTreeMap::new() };
        Ok(Self::Path(Crates { callboard, build, patches }))
    }

    /// What `cargo install` noted beside this program, or else where it was built.
    pub(super) fn of_this_tool() -> Result<Self> {
        let built_in = Path::new(env!("CARGO_MANIFEST_DIR"));
        let root = env::current_exe().and_then(fs::canonicalize).ok();
        let record = root.and_then(|program| fs::read_to_string(program.parent()?.parent()?.join(".crates.toml")).ok());
        if let Some(origin) = record.as_deref().and_then(Self::recorded) {
            return Ok(origin);
        }
        // Cargo unpacks a registry's crates into registry/src/INDEX/CRATE.
        if built_in.ancestors().nth(2).is_some_and(|folder| folder.ends_with("registry/src")) {
            return Ok(Self::Registry(None));
        }
        Self::path(built_in).map_err(|error| {
            Error::msg(format!("the source of this tool is gone ({error}); give --git URL or --path DIR"))
        })
    }

    /// Reads a line such as `"callboard 0.1.0 (git+URL?branch=main#COMMIT)" = ["callboard"]`. A path gives nothing.
    fn recorded(record: &str) -> Option<Self> {
        let start = concat!("\"callboard ", env!("CARGO_PKG_VERSION"), " (");
        let (source, _) = record.lines().find_map(|line| line.strip_prefix(start)?.rsplit_once(")\" = "))?;
        let registry = |index: &str| Self::Registry((!CRATES_IO.contains(&index)).then(|| index.into()));
        match source.split_once('+')? {
            ("registry", index) => Some(registry(index)),
            ("sparse", _) => Some(registry(source)),
            ("git", place) => {
                let (url, commit) = place.rsplit_once('#')?;
                Some(Self::Git { url: url.split('?').next()?.into(), commit: Some(commit.into()) })
            }
            _ => None,
        }
    }
}

/// Callboard's crates among a folder's folders. Of several versions, this tool's own is taken.
fn crates_in(holder: &Path) -> BTreeMap<String, PathBuf> {
    let entries = fs::canonicalize(holder).and_then(fs::read_dir).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).collect();
    folders.sort_by_key(|folder| (folder.to_string_lossy().ends_with(env!("CARGO_PKG_VERSION")), folder.clone()));
    folders.into_iter().filter_map(|folder| Some((package_in(&folder)?, folder))).collect()
}

/// The name of the package in a folder, if it is one of callboard's.
fn package_in(folder: &Path) -> Option<String> {
    let manifest = Some(folder.join("Cargo.toml")).filter(|path| path.is_file())?;
    let manifest = fs::read_to_string(manifest).ok()?;
    let name = manifest.lines().find_map(|line| line.strip_prefix("name = \"")?.strip_suffix('"'))?;
    // `callboard` does not depend on the Bevy plugin, and Cargo warns of a patch that is not used.
    (name == "callboard" || name.starts_with("callboard-") && name != "callboard-bevy").then(|| name.into())
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Registry(index) => f.write_str(index.as_deref().unwrap_or("crates.io")),
            Self::Git { url, .. } => f.write_str(url),
            Self::Path(crates) => write!(f, "{}", crates.callboard.display()),
        }
    }
}
