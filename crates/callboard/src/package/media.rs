//! The files of a package that are seen and heard. Each is added so that live reload can read it again.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use callboard_2d::{AddSpriteSheets, Fonts, Images, SharedStr, Sounds, SpriteSheet, Translations};
use callboard_core::{AppBuilder, ContentError, Source};

use super::{Kind, Package, classify, image_rank};

type Bytes = Cow<'static, [u8]>;
/// Takes a file's path, its name and its bytes.
type ReadSheet = fn(&'static str, &'static str, Bytes) -> Result<SpriteSheet, ContentError>;

impl Package {
    pub(super) fn add_media(&self, app: &mut AppBuilder) {
        for &(path, bytes) in self.files {
            let Some((kind, name)) = classify(path) else { continue };
            let add = match kind {
                Kind::Sound => add_sound,
                Kind::Font => add_font,
                Kind::Translation => add_translation,
                _ => continue,
            };
            app.content_file(path, bytes, move |app, bytes| add(app, path, name, bytes));
        }
        self.add_images(app);
        self.add_sheets(app);
    }

    /// Adds every image by its paths, and those under `images` by their names too.
    fn add_images(&self, app: &mut AppBuilder) {
        let mut files: Vec<_> = self.files.iter().filter(|(path, _)| image_rank(path).is_some()).collect();
        // An export wins over the Aseprite file that it was made from.
        files.sort_by_key(|(path, _)| image_rank(path));
        let mut taken = BTreeSet::new();
        for &(path, bytes) in files {
            let name = classify(path).filter(|&(kind, name)| kind == Kind::Image && taken.insert(name));
            let names = [Some(path), path.strip_prefix("content/"), name.map(|(_, name)| name)];
            let names: Vec<_> = names.into_iter().flatten().collect();
            app.content_file(path, bytes, move |app, bytes| match (name, bytes) {
                // Nothing may ever draw one that has no name, and an import checks those that it does.
                (None, Cow::Borrowed(bytes)) => {
                    for &name in &names {
                        app.service_mut::<Images>().embed(name, bytes);
                    }
                    Ok(())
                }
                (_, bytes) => app.service_mut::<Images>().embed_checked(&names, bytes),
            });
        }
    }

    /// Of several files with one name, a file of clips wins over a JSON export, and that over an Aseprite file.
    fn add_sheets(&self, app: &mut AppBuilder) {
        let mut sheets = BTreeMap::<_, (u8, _, _, ReadSheet)>::new();
        for &(path, bytes) in self.files {
            let Some((kind, name)) = classify(path) else { continue };
            let is_aseprite = [".aseprite", ".ase"].iter().any(|end| path.to_ascii_lowercase().ends_with(end));
            let (rank, read): (_, ReadSheet) = match kind {
                Kind::Clips => (0, |path, name, bytes| SpriteSheet::from_ron(name, &Source::from_bytes(path, bytes)?)),
                Kind::Json if is_export(bytes) => (1, read_export),
                Kind::Image if is_aseprite => (2, |path, _, bytes| SpriteSheet::from_aseprite(path, &bytes)),
                _ => continue,
            };
            if sheets.get(name).is_none_or(|&(best, ..)| rank < best) {
                sheets.insert(name, (rank, path, bytes, read));
            }
        }
        for (name, (_, path, bytes, read)) in sheets {
            app.content_file(path, bytes, move |app, bytes| {
                let mut sheet = read(path, name, bytes)?;
                // An export names the picture by where it was written, which may be on another machine.
                if app.service_mut::<Images>().has(name) && !app.service_mut::<Images>().has(sheet.image()) {
                    sheet = sheet.with_image(name);
                }
                app.sprite_sheet(name, sheet);
                Ok(())
            });
        }
    }
}

fn add_sound(app: &mut AppBuilder, _: &str, name: &'static str, bytes: Bytes) -> Result<(), ContentError> {
    app.service_mut::<Sounds>().embed_checked(name, bytes)
}

fn add_font(app: &mut AppBuilder, _: &str, name: &'static str, bytes: Bytes) -> Result<(), ContentError> {
    app.service_mut::<Fonts>().embed(name, bytes).map(drop)
}

/// The language is the file's name, or that of its folder.
fn add_translation(app: &mut AppBuilder, path: &str, name: &'static str, bytes: Bytes) -> Result<(), ContentError> {
    let language = name.split('/').next().unwrap_or(name);
    app.service_mut::<Translations>().add(language, &Source::from_bytes(path, bytes)?).map(drop)
}

/// A game may keep JSON of its own beside its images. The keys are looked for in any encoding, so that an export in a
/// wrong one is refused by name. Without its zeros, UTF-16 spells them as the others do.
fn is_export(bytes: &[u8]) -> bool {
    let bytes: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != 0).collect();
    let text = String::from_utf8_lossy(&bytes);
    ["\"frames\"", "\"duration\"", "\"sourceSize\""].iter().all(|key| text.contains(key))
}

fn read_export(path: &'static str, _: &'static str, bytes: Bytes) -> Result<SpriteSheet, ContentError> {
    SpriteSheet::from_aseprite_json(&Source::from_bytes(path, bytes)?, |image| {
        let mut parts: Vec<_> = path.split('/').collect();
        parts.pop();
        for part in image.split(['/', '\\']).filter(|&part| part != ".") {
            match part {
                ".." => _ = parts.pop(),
                _ => parts.push(part),
            }
        }
        SharedStr::from(parts.join("/"))
    })
}
