//! A game's content and build id, as its build script found them.

#[cfg(feature = "2d")]
mod media;
#[cfg(all(test, feature = "chart", feature = "import"))]
mod tests;

use std::{collections::BTreeMap, fmt};

#[cfg(feature = "chart")]
use callboard_chart::AddCharts;
use callboard_core::{App, AppBuilder, BuildError, ContentError, Plugin, Source, tools::nearest};

/// The [`Package`] of the crate that it is written in, whose `build.rs` must call `callboard_build::package()`.
#[macro_export]
macro_rules! package {
    () => {
        $crate::Package::__new(
            ::core::env!("CARGO_PKG_VERSION"),
            ::core::env!("CALLBOARD_BUILD_ID", "call `callboard_build::package()` in this crate's build.rs"),
            ::core::env!("CARGO_MANIFEST_DIR"),
            ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/callboard-content.rs")),
        )
        .__built_with(::core::option_env!("CALLBOARD_FEATURES"), ::core::option_env!("CALLBOARD_TARGET"))
    };
}

/// A game's `content` folder, compiled into its program, so that it runs from any folder and on targets with no disk.
///
/// Get it from [`package!`], and add it as a plugin. It sets the [build id](AppBuilder::build_id), tells live reload
/// where the files came from, and adds them by where they are:
///
/// | Under `content` | Is |
/// |---|---|
/// | `prefabs.ron`, `prefabs/NAME.ron` | Prefabs |
/// | `levels/NAME.ron` | The level `NAME` |
/// | `levels/*.ldtk`, `levels/*.world`, or with no world `levels/*.tmx`, `levels/*.tmj` | Imported levels |
/// | `charts/NAME.ron`, `charts/NAME.scxml` | The chart `NAME` |
/// | `sequences/NAME.ron` | The sequence `NAME` |
/// | `images/NAME.png`, or another format that is drawn | The image `NAME` |
/// | `images/NAME.aseprite`, `images/NAME.json`, `images/NAME.clips.ron` | The sprite sheet `NAME` |
/// | `sounds/NAME.wav`, `sounds/NAME.ogg` | The sound `NAME` |
/// | `fonts/NAME.ttf`, `fonts/NAME.otf`, `fonts/NAME.ttc` | The font `NAME` |
/// | `translations/TAG.ftl`, `translations/TAG/*.ftl` | Messages in the language `TAG` |
///
/// A name may have folders in it, as in `caves/deep`. Other files are there for [`source`](Self::source),
/// [`bytes`](Self::bytes), `import` and [tables](crate::AddTables::table), by their paths from `content`.
/// An app takes one package.
#[derive(Clone, Copy)]
pub struct Package {
    version: &'static str,
    build_id: &'static str,
    pub(crate) folder: &'static str,
    files: &'static [(&'static str, &'static [u8])],
    /// The crate's features that were on, and the platform that it was built for. Only a rebuild needs them.
    #[cfg_attr(
        any(not(all(feature = "cli", feature = "editor")), target_family = "wasm"),
        allow(dead_code, reason = "nothing rebuilds")
    )]
    pub(crate) built_with: (Option<&'static str>, Option<&'static str>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Prefabs,
    Level,
    /// An LDtk project or a Tiled world.
    World,
    /// A Tiled map.
    Map,
    Chart,
    Sequence,
    Image,
    Clips,
    /// It may be Aseprite's export.
    Json,
    Sound,
    Font,
    Translation,
}

/// The place of a file's format among those that are drawn. Of two images with one name, the lower is used.
#[cfg_attr(not(feature = "2d"), expect(unused_variables, reason = "nothing is drawn"))]
fn image_rank(path: &str) -> Option<usize> {
    #[cfg(not(feature = "2d"))]
    return None;
    #[cfg(feature = "2d")]
    {
        let (_, extension) = path.rsplit_once('.')?;
        callboard_2d::Images::EXTENSIONS.iter().position(|known| known.eq_ignore_ascii_case(extension))
    }
}

/// A path without this extension, in whatever case it has it.
fn without_extension<'a>(path: &'a str, extension: &str) -> Option<&'a str> {
    path.rsplit_once('.').filter(|(_, found)| found.eq_ignore_ascii_case(extension)).map(|(stem, _)| stem)
}

/// What a file is by its path, and its name. Case counts only in the name.
fn classify(path: &str) -> Option<(Kind, &str)> {
    let (stem, extension) = path.strip_prefix("content/")?.rsplit_once('.')?;
    let (folder, name) = stem.split_once('/').unwrap_or((stem, ""));
    let kind = match (folder.to_ascii_lowercase().as_str(), extension.to_ascii_lowercase().as_str()) {
        ("prefabs", "ron") => Kind::Prefabs,
        _ if name.is_empty() => return None,
        ("levels", "ron") => Kind::Level,
        ("levels", "ldtk" | "world") => Kind::World,
        ("levels", "tmx" | "tmj") => Kind::Map,
        ("charts", "ron" | "scxml") => Kind::Chart,
        ("sequences", "ron") => Kind::Sequence,
        ("images", "ron") => return Some((Kind::Clips, without_extension(name, "clips")?)),
        ("images", "json") => Kind::Json,
        ("images", _) if image_rank(path).is_some() => Kind::Image,
        ("sounds", "wav" | "ogg") => Kind::Sound,
        ("fonts", "ttf" | "otf" | "ttc" | "otc") => Kind::Font,
        ("translations", "ftl") => Kind::Translation,
        _ => return None,
    };
    Some((kind, name))
}

impl Package {
    #[doc(hidden)]
    pub const fn __new(
        version: &'static str,
        build_id: &'static str,
        folder: &'static str,
        files: &'static [(&'static str, &'static [u8])],
    ) -> Self {
        Self { version, build_id, folder, files, built_with: (None, None) }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn __built_with(self, features: Option<&'static str>, target: Option<&'static str>) -> Self {
        Self { built_with: (features, target), ..self }
    }

    /// The version in the game's `Cargo.toml`.
    pub fn version(&self) -> &'static str {
        self.version
    }

    /// The path of each file, from `content`, such as `levels/cave.ron`, in order.
    pub fn paths(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.crate_paths().filter_map(|path| path.strip_prefix("content/"))
    }

    /// A file's bytes, by one of the [`paths`](Self::paths).
    pub fn bytes(&self, path: &str) -> Result<&'static [u8], ContentError> {
        self.find(path).map(|(_, bytes)| bytes)
    }

    /// A text file, by one of the [`paths`](Self::paths).
    pub fn source(&self, path: &str) -> Result<Source, ContentError> {
        self.find(path).and_then(|(path, bytes)| Source::from_bytes(path, bytes))
    }

    /// An LDtk or Tiled file, with the files that it refers to. Those must be under `content` too, except for a Tiled
    /// project, which may be above it.
    #[cfg(feature = "import")]
    pub fn import(&self, path: &str) -> Result<callboard_import::Import, ContentError> {
        self.find(path).map(|(path, _)| callboard_import::Import::packaged(path, self.files))
    }

    /// The files that are imported without being asked for. If there is a Tiled world, it says which maps are levels.
    #[cfg(feature = "import")]
    fn level_imports(&self) -> Vec<&'static str> {
        // LDtk can write a copy of `NAME.ldtk` for Tiled into `NAME/tiled`, and that would add each level twice.
        let is_export = |path: &str| {
            path.rsplit_once("/tiled/").is_some_and(|(project, _)| {
                self.crate_paths().any(|other| without_extension(other, "ldtk") == Some(project))
            })
        };
        let of_kind =
            |kind| self.crate_paths().filter(move |path| classify(path).is_some_and(|(found, _)| found == kind));
        let mut paths: Vec<_> = of_kind(Kind::World).filter(|path| !is_export(path)).collect();
        if !paths.iter().any(|path| path.to_ascii_lowercase().ends_with(".world")) {
            paths.extend(of_kind(Kind::Map).filter(|path| !is_export(path)));
        }
        paths.sort_unstable();
        paths
    }

    /// A file's path from the crate, and its bytes. It takes that path too, as errors and the importer give it.
    fn find(&self, path: &str) -> Result<File, ContentError> {
        let with_path = |wanted: &str| self.files.iter().copied().find(|&(other, _)| other == wanted);
        with_path(&format!("content/{path}")).or_else(|| with_path(path)).ok_or_else(|| {
            let near = nearest(path.strip_prefix("content/").unwrap_or(path), self.paths());
            let hint = near.map(|near| format!("; the nearest is {near:?}")).unwrap_or_default();
            ContentError::new(format!("the package has no such file{hint}")).in_file(path)
        })
    }

    /// The path of each file from the crate, such as `content/levels/cave.ron`.
    fn crate_paths(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.files.iter().map(|&(path, _)| path)
    }
}

/// A path from the crate, and the bytes.
type File = (&'static str, &'static [u8]);
type UseFile = fn(&mut AppBuilder, &'static str, &'static [u8]);

/// The service by which a file can be asked for before or after the package is added.
#[derive(Clone, Default)]
struct Requests {
    package: Option<Package>,
    waiting: Vec<(&'static str, UseFile)>,
}

/// Fails the build of an app that has asked for a file and has no package.
struct NeedsPackage;

impl Plugin for NeedsPackage {
    fn starting(&self, _: &mut AppBuilder) {}

    fn check(&self, app: &App) -> Result<(), BuildError> {
        let advice = "the app has no package to find this in; add `.plugin(callboard::package!())`";
        app.service::<Requests>()?
            .waiting
            .first()
            .map_or(Ok(()), |(path, _)| Err(ContentError::new(advice).in_file(path).into()))
    }
}

/// Hands a file of the app's package to `use_file`, now or when the package is added.
pub(crate) fn with_package(app: &mut AppBuilder, path: &'static str, use_file: UseFile) {
    match app.service_mut::<Requests>().package.map(|package| package.find(path)) {
        Some(Ok((path, bytes))) => use_file(app, path, bytes),
        Some(Err(error)) => _ = app.refuse(error),
        None => app.plugin(NeedsPackage).service_mut::<Requests>().waiting.push((path, use_file)),
    }
}

/// Hands a text file to `add`, or fails the app's build if it is not text.
fn add_text(app: &mut AppBuilder, path: &str, bytes: &'static [u8], add: impl FnOnce(&mut AppBuilder, Source)) {
    match Source::from_bytes(path, bytes) {
        Ok(source) => add(app, source),
        Err(error) => _ = app.refuse(error),
    }
}

impl Plugin for Package {
    fn starting(&self, app: &mut AppBuilder) {
        app.build_id(self.build_id).source_folder(self.folder).service(*self);
        for &(path, bytes) in self.files {
            match classify(path) {
                Some((Kind::Prefabs, _)) => add_text(app, path, bytes, |app, file| _ = app.prefab_file(file)),
                Some((Kind::Level, name)) => add_text(app, path, bytes, |app, file| _ = app.level_file(name, file)),
                #[cfg(feature = "chart")]
                Some((Kind::Chart, name)) => add_text(app, path, bytes, |app, file| _ = app.chart_file(name, file)),
                #[cfg(feature = "chart")]
                Some((Kind::Sequence, name)) => {
                    add_text(app, path, bytes, |app, file| _ = app.sequence_file(name, file))
                }
                _ => {}
            }
        }
        #[cfg(feature = "2d")]
        self.add_media(app);
        let requests = std::mem::replace(app.service_mut(), Requests { package: Some(*self), waiting: Vec::new() });
        for (path, use_file) in requests.waiting {
            with_package(app, path, use_file);
        }
        #[cfg(feature = "import")]
        for path in self.level_imports() {
            let import = callboard_import::Import::packaged(path, self.files);
            app.after_build(move |app| Ok(import.add_to(app)?.into_app()));
        }
    }

    fn check(&self, _: &App) -> Result<(), BuildError> {
        let mut seen = BTreeMap::new();
        for path in self.crate_paths() {
            let Some((kind, name)) = classify(path) else { continue };
            let refuse = |why: String| Err(ContentError::new(why).in_file(path).into());
            if !cfg!(feature = "chart") && matches!(kind, Kind::Chart | Kind::Sequence) {
                return refuse("charts and sequences need callboard's `chart` feature".into());
            }
            if !cfg!(feature = "import") && matches!(kind, Kind::World | Kind::Map) {
                return refuse("LDtk and Tiled levels need callboard's `import` feature".into());
            }
            if let Some(other) = seen.insert((kind, name, image_rank(path)), path) {
                return refuse(format!("{other:?} has the same name; rename or remove one"));
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Package {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let paths: Vec<_> = self.paths().collect();
        f.debug_struct("Package").field("version", &self.version).field("paths", &paths).finish_non_exhaustive()
    }
}
