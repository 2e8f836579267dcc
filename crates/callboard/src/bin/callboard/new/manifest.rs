//! A new game's `Cargo.toml`.

use std::path::Path;

use callboard::{Error, Result};

use super::{origin::Origin, shown};

const TEMPLATE: &str = include_str!("../../../../template/Cargo.toml.in");

/// Names that Cargo, rustc or Windows keep for themselves, and those of the game's dependencies.
const RESERVED: &str = "alloc aux build con core crate deps examples incremental nul prn proc-macro self serde std \
                        super test";

/// A name that Cargo takes for a package and its program, on every platform.
pub(super) fn package_name(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    name.truncate(56);
    let (name, plain) = (name.trim_end_matches('-'), name.replace('_', "-"));
    let is_port = matches!(name.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
    let is_reserved = RESERVED.split(' ').any(|word| word == plain) || is_port || name.starts_with("callboard");
    match name.bytes().next() {
        None => "game".into(),
        Some(first) if is_reserved || !first.is_ascii_alphabetic() => format!("game-{name}"),
        Some(_) => name.into(),
    }
}

pub(super) fn manifest(name: &str, origin: &Origin, folder: &Path) -> Result<String> {
    let (mut patches, mut inside) = (String::new(), Vec::new());
    let (callboard, build) = match origin {
        Origin::Registry(index) => {
            let index = index.iter().map(|index| format!(", registry-index = {}", quoted(index))).collect::<String>();
            let keys = format!("version = {}{index}", quoted(env!("CARGO_PKG_VERSION")));
            (keys.clone(), keys)
        }
        Origin::Git { url, commit } => {
            let commit = commit.iter().map(|commit| format!(", rev = {}", quoted(commit))).collect::<String>();
            let keys = format!("git = {}{commit}", quoted(url));
            (keys.clone(), keys)
        }
        Origin::Path(crates) => {
            for (name, path) in &crates.patches {
                patches += &format!("{name} = {{ path = {} }}\n", quoted_path(path)?);
            }
            // Cargo would take the crates that are in the game's folder for members of its workspace.
            for path in [&crates.callboard, &crates.build].into_iter().chain(crates.patches.values()) {
                let top = path.strip_prefix(folder).ok().and_then(|below| below.iter().next());
                inside.extend(top.map(|top| quoted_path(top.as_ref())).transpose()?);
            }
            (format!("path = {}", quoted_path(&crates.callboard)?), format!("path = {}", quoted_path(&crates.build)?))
        }
    };

    // Each line is filled in once, so that a path which looks like a blank stays as it is.
    let blanks = [("$NAME", name), ("$CALLBOARD", &callboard), ("$BUILD", &build)];
    let fill = |line: &str| match blanks.iter().find(|(blank, _)| line.contains(blank)) {
        Some((blank, value)) => line.replacen(blank, value, 1),
        None => line.to_owned(),
    };
    let mut text: String = TEMPLATE.split_inclusive('\n').map(fill).collect();
    inside.sort();
    inside.dedup();
    if !inside.is_empty() {
        text += &format!("exclude = [{}]\n", inside.join(", "));
    }
    if !patches.is_empty() {
        text += &format!("\n# Packaged crates look for each other in the registry.\n[patch.crates-io]\n{patches}");
    }
    Ok(text)
}

fn quoted_path(path: &Path) -> Result<String> {
    let refusal = || Error::msg(format!("{}: Cargo.toml cannot hold a path that is not Unicode", shown(path)));
    let path = path.to_str().ok_or_else(refusal)?;
    // Windows gives a canonical path a prefix that Cargo does not understand.
    Ok(quoted(path.strip_prefix(r"\\?\").filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(path)))
}

/// A TOML string.
fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
