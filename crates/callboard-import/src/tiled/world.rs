//! World files, which place maps by name or by a pattern in their file names.

use std::collections::BTreeSet;

use glam::Vec2;

use super::Project;
use crate::model::Map;
use crate::node::Node;
use crate::relative::Relative;
use crate::report::{Result, excerpt};

impl Project<'_> {
    pub(super) fn world(&mut self, root: &Node) -> Result<Vec<Map>> {
        let (mut maps, mut placed) = (Vec::new(), BTreeSet::new());
        let mut place = |project: &mut Self, file: Relative, origin: Vec2, entry: &Node, field: &str| {
            if placed.insert(file.clone()) {
                let map = project.reading.open(&file, entry, field)?.with_root(|root| project.map(root))?;
                maps.push(Map { origin, ..map });
            } else {
                let message = format!("{:?} is placed more than once; only its first place is used", file.as_str());
                project.reading.warnings.add(&entry.at(), "", message);
            }
            project.reading.warnings.level = None;
            Result::<()>::Ok(())
        };
        for entry in root.list("maps", &[])? {
            let file = entry.path("fileName")?.ok_or_else(|| entry.missing("fileName"))?;
            place(self, file, entry.pair("x", "y", Vec2::ZERO)?, &entry, "fileName")?;
        }
        let (here, names) = (&root.document.path, self.reading.files.names_beside(&root.document.path));
        for pattern in root.list("patterns", &[])? {
            let matches = matching(&pattern, &names)?;
            if matches.is_empty() {
                let message = format!("no file matches the pattern {}", excerpt(&pattern.need::<String>("regexp")?));
                self.reading.warnings.add(&pattern.at(), "", message);
            }
            for (name, origin) in matches {
                place(self, here.sibling(name), origin, &pattern, "regexp")?;
            }
        }
        Ok(maps)
    }
}

/// The files that a pattern matches, and where it puts each.
fn matching<'a>(pattern: &Node, names: &'a [String]) -> Result<Vec<(&'a str, Vec2)>> {
    let regex = regex_lite::Regex::new(&pattern.need::<String>("regexp")?)
        .map_err(|error| pattern.error("regexp", format!("bad regular expression: {error}")))?;
    if regex.captures_len() != 3 {
        return Err(pattern.error("regexp", "the pattern must capture two numbers, x and y"));
    }
    let step = pattern.pair("multiplierX", "multiplierY", Vec2::ONE)?;
    let offset = pattern.pair("offsetX", "offsetY", Vec2::ZERO)?;
    let mut matches = Vec::new();
    // Tiled matches anywhere in a name, but lists only maps. Backups and editors' temporary files are not maps.
    let is_map =
        |name: &&String| [".tmx", ".tmj", ".json", ".xml"].iter().any(|end| name.to_lowercase().ends_with(end));
    for name in names.iter().filter(is_map) {
        let Some(captures) = regex.captures(name) else { continue };
        let number = |group| captures.get(group).and_then(|it| it.as_str().parse::<i32>().ok()).map(|it| it as f32);
        let origin = number(1).zip(number(2)).map(|place| Vec2::from(place) * step + offset);
        let origin = origin.filter(|origin| origin.abs().cmple(Vec2::splat(1e9)).all());
        let bad = || pattern.error("regexp", format!("{name:?} does not give a position between -1e9 and 1e9"));
        matches.push((name.as_str(), origin.ok_or_else(bad)?));
    }
    Ok(matches)
}
