//! What editors keep around a game's content: backups, which are not content, and Tiled's project, which is.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// The importer looks this many folders above a map for its project.
const PROJECT_SEARCH_HEIGHT: usize = 3;

/// Whether a file or a folder was left by an editor, a merge or a file manager. Office's locks begin with `~$`.
pub(crate) fn is_backup(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let endings = ["~", ".bak", ".orig", ".backup.ldtk", ".crash.ldtk"];
    name.starts_with('#')
        || name.starts_with("~$")
        || ["thumbs.db", "desktop.ini"].contains(&&*name)
        || endings.iter().any(|end| name.ends_with(end))
        || is_ldtk_backup_folder(path, &name)
}

/// LDtk copies `NAME.ldtk` to `ID_2026-01-31_10-00-00/NAME.ldtk`, under `NAME/backups` or a folder of the user's choice.
fn is_ldtk_backup_folder(path: &Path, name: &str) -> bool {
    if name == "backups" {
        return path.parent().is_some_and(|parent| parent.with_added_extension("ldtk").is_file());
    }
    let pattern: String = name.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    pattern.contains("_0000-00-00_00-00-00") && names_in(path).iter().any(|name| name.ends_with(".ldtk"))
}

/// The project files above `content` that its maps take their classes from, and the object types that those name.
///
/// A map holds only the properties that differ from its classes', so it would be read wrongly without them.
pub(crate) fn tiled_project_files(root: &Path, content: &[String]) -> Vec<String> {
    let is_map = |name: &&String| {
        [".tmx", ".tmj", ".world", ".json", ".xml"].iter().any(|end| name.to_ascii_lowercase().ends_with(end))
    };
    let folders: BTreeSet<_> = content.iter().filter(is_map).map(|map| sibling(map, "any")).collect();
    let mut found = Vec::new();
    for map in folders {
        for height in 0..=PROJECT_SEARCH_HEIGHT {
            let beside = sibling(&map, &format!("{}any", "../".repeat(height)));
            let mut names = names_in(&root.join(&beside).with_file_name(""));
            names.retain(|name| name.ends_with(".tiled-project") && !name.starts_with(['.', '#']));
            for name in &names {
                let project = sibling(&beside, name);
                found.extend(object_types_file(root, &project));
                found.push(project);
            }
            if !names.is_empty() {
                break;
            }
        }
    }
    found
}

/// A project that cannot be read is left for the importer to report.
fn object_types_file(root: &Path, project: &str) -> Option<String> {
    let json: serde_json::Value = serde_json::from_slice(&fs::read(root.join(project)).ok()?).ok()?;
    Some(sibling(project, json["objectTypesFile"].as_str()?)).filter(|file| root.join(file).is_file())
}

/// The path that `reference` means in the file `from`, with no `..` but at its start.
fn sibling(from: &str, reference: &str) -> String {
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in reference.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}
