//! Adding an editor's file to an app, and adding it again when it has changed.

use std::path::{Path, PathBuf};

use callboard_2d::{AddTiles, Images};
use callboard_core::{App, AppBuilder, BuildError, ContentError, Source};

use crate::convert::{Converted, WHITE, convert};
use crate::files::{Files, Origin};
use crate::model::Map;
use crate::node::Node;
use crate::reading::Reading;
use crate::relative::Relative;
use crate::report::{At, Budget, Result};
use crate::{Atlas, Counts, ImportPlugin, Warning, ldtk, tiled};

/// An LDtk project, a Tiled map or a Tiled world, to add to an app. Its kind is told from what it holds.
///
/// ```no_run
/// # use callboard_core::*;
/// # use callboard_import::Import;
/// let game = App::builder().prefab_file(Source::read("prefabs.ron")?).build()?;
/// let imported = Import::file("levels/world.ldtk").add_to(&game)?;
/// imported.warnings().iter().for_each(|warning| eprintln!("{warning}"));
/// let world = World::new(imported.app(), 0);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Import {
    path: PathBuf,
    origin: Origin,
    first_name: Option<String>,
}

/// An app with an import's levels in it.
#[derive(Clone, Debug)]
pub struct Imported {
    app: App,
    levels: Vec<String>,
    warnings: Vec<Warning>,
    counts: Counts,
}

/// The service that remembers an app's imports.
#[derive(Clone, Default)]
struct History(Vec<Record>);

impl History {
    fn of(app: &App) -> impl Iterator<Item = &Record> {
        app.service::<Self>().into_iter().flat_map(|history| &history.0)
    }
}

#[derive(Clone)]
struct Record {
    import: Import,
    levels: Vec<String>,
    files: Vec<PathBuf>,
    /// For a file of a package, the crate that this was built from, if that is on this machine.
    package_folder: Option<PathBuf>,
    warnings: Vec<Warning>,
}

impl Import {
    /// A file on disk. The files that it refers to are read from there too.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), origin: Origin::Disk, first_name: None }
    }

    /// A file in memory, with every tileset, template, map and level file that it refers to, under the paths that
    /// they have beside it. Its images are drawn by their paths too: add them to [`Images`] under those. Add
    /// them first, and they are checked and measured as images on disk are.
    pub fn embedded(file: Source, others: impl IntoIterator<Item = Source>) -> Self {
        let import = Self::file(file.path());
        Self { origin: Origin::Embedded([file].into_iter().chain(others).collect()), ..import }
    }

    /// One of the files of a game's package, which are listed by their paths from its crate.
    #[doc(hidden)]
    pub fn packaged(path: &str, files: &'static [(&'static str, &'static [u8])]) -> Self {
        Self { origin: Origin::Package(files), ..Self::file(path) }
    }

    /// Adds the file's first level under this name instead of its own, unless one of its levels has the name already.
    pub fn named(self, level: impl Into<String>) -> Self {
        Self { first_name: Some(level.into()), ..self }
    }

    /// Whether a file's extension is one that LDtk or Tiled uses.
    pub fn handles(path: &Path) -> bool {
        const EXTENSIONS: [&str; 12] =
            ["ldtk", "ldtkl", "tmx", "tmj", "world", "json", "xml", "tsx", "tsj", "tx", "tj", "tiled-project"];
        path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
    }

    /// Makes an app that is `app` with this file's levels. If `app` has no first level, the file's first becomes it.
    ///
    /// Every value is checked here, so a level that was added also loads. `app` and its worlds are never changed.
    pub fn add_to(&self, app: &App) -> Result<Imported, BuildError> {
        self.add_noting_files(app, &mut Vec::new())
    }

    /// Builds an app, reading again every file that was imported into it. Its prefabs may have changed too.
    ///
    /// `embedded` gives the present text of each embedded file, and a package's files are read from where it was built.
    /// Each file that is looked for on disk is added to `files`, also on failure, so that a host knows what to watch.
    pub fn rebuild(
        mut builder: AppBuilder,
        mut embedded: impl FnMut(&Source) -> Result<Source, ContentError>,
        files: &mut Vec<PathBuf>,
    ) -> Result<Imported, BuildError> {
        let History(mut records) = std::mem::take(builder.service_mut());
        for record in &mut records {
            match (&mut record.import.origin, record.package_folder.take()) {
                (Origin::Embedded(sources), _) => {
                    for source in sources {
                        *source = embedded(source)?;
                    }
                }
                (origin, Some(folder)) => *origin = Origin::PackageFolder(folder),
                _ => {}
            }
        }
        *builder.service_mut() = Atlas::default();
        let first = builder.first_level_name().map(str::to_owned);
        records.iter().flat_map(|record| &record.levels).for_each(|level| _ = builder.remove_level(level));
        let mut all =
            Imported { app: builder.build()?, levels: Vec::new(), warnings: Vec::new(), counts: Counts::default() };
        let mut successor = None;
        for record in records {
            let Imported { app, levels, warnings, counts } = record.import.add_noting_files(&all.app, files)?;
            if first.as_ref().is_some_and(|first| record.levels.contains(first)) {
                successor = first.clone().filter(|first| levels.contains(first)).or_else(|| levels.first().cloned());
            }
            all.app = app;
            all.levels.extend(levels);
            all.warnings.extend(warnings);
            all.counts.add(counts);
        }
        if let Some(first) = successor.filter(|first| all.app.first_level() != Some(first)) {
            all.app = all.app.to_builder().first_level(first).build()?;
        }
        Ok(all)
    }

    /// The files on disk that were read or looked for by an app's imports, images too.
    #[doc(hidden)]
    pub fn files_of(app: &App) -> impl Iterator<Item = &Path> {
        History::of(app).flat_map(|record| &record.files).map(PathBuf::as_path)
    }

    /// The warnings of an app's imports, for a host that sets up its log only after the app is built.
    pub fn warnings_of(app: &App) -> impl Iterator<Item = &Warning> {
        History::of(app).flat_map(|record| &record.warnings)
    }

    /// The files of an app's [embedded](Self::embedded) imports.
    #[doc(hidden)]
    pub fn embedded_in(app: &App) -> impl Iterator<Item = &Source> {
        History::of(app).flat_map(|record| match &record.import.origin {
            Origin::Embedded(sources) => &sources[..],
            _ => &[],
        })
    }

    fn add_noting_files(&self, app: &App, files: &mut Vec<PathBuf>) -> Result<Imported, BuildError> {
        let rules =
            app.service::<ImportPlugin>().map_or_else(|_| ImportPlugin::new(), |rules| ImportPlugin::clone(rules));
        let mut builder = app.to_builder();
        let History(records) = builder.service_mut();
        let number = records.iter().position(|record| record.import.path == self.path).unwrap_or(records.len());

        let folder = self.path.parent().unwrap_or(Path::new(""));
        let source = Files::new(self.origin.clone(), folder);
        let mut reading = Reading::new(source, Budget::new(rules.size_limit), format!("import {}/", number + 1), app);
        let converted = self
            .read(&mut reading)
            .and_then(|maps| convert(maps, self.first_name.as_deref(), app, &rules, &mut reading));
        let package_folder = self.origin.package_folder(&self.path, app);
        let place = |file: &Relative| match &package_folder {
            Some(folder) => Some(folder.join(reading.files.key(file).as_str())),
            None => reading.files.on_disk(file),
        };
        let watched: Vec<PathBuf> = reading.files.asked_for.iter().filter_map(place).collect();
        files.extend_from_slice(&watched);
        let Converted { levels, tiles, ids, mut areas, counts } = converted?;

        let names: Vec<String> = areas.iter().map(|area| area.name.clone()).collect();
        let record = Record {
            import: self.clone(),
            levels: names.clone(),
            files: watched,
            package_folder,
            warnings: Vec::new(),
        };
        let earlier = records.splice(number..records.len().min(number + 1), [record]).next();
        earlier.iter().flat_map(|record| &record.levels).for_each(|level| _ = builder.remove_level(level));

        let replaces = |name: &&String| {
            app.levels().any(|level| level == *name)
                && self.first_name.as_ref() != Some(name)
                && earlier.as_ref().is_none_or(|record| !record.levels.contains(name))
        };
        if let [name, others @ ..] = &names.iter().filter(replaces).collect::<Vec<_>>()[..] {
            reading.warnings.level = Some(String::clone(name));
            let more = if others.is_empty() { String::new() } else { format!(", as do {} more", others.len()) };
            let at = At::file(&self.path.to_string_lossy());
            reading.warnings.add(&at, "", format!("it replaces the game's other level of this name{more}"));
        }

        builder.plugin(rules.clone());
        areas.iter_mut().for_each(|area| area.world.0 = number);
        builder.service_mut::<Atlas>().replace(&areas);
        builder.content(format!("the places of the levels of import {}", number + 1), &areas);
        names.iter().zip(levels).for_each(|(name, level)| _ = builder.level(name, level));
        tiles.into_iter().for_each(|(name, tiles)| _ = builder.tiles(name, tiles));
        for (kind, name, id) in ids {
            builder.lasting_id(kind, &name, id);
        }
        builder.service_mut::<Images>().embed(WHITE.0, WHITE.1).mark_imported(WHITE.0);
        reading.images.add_to(&mut builder, &mut reading.files, &mut reading.warnings, rules.size_limit);
        if builder.first_level_name().is_none() {
            builder.first_level(
                app.first_level().filter(|first| names.iter().any(|name| name == first)).unwrap_or(&names[0]),
            );
        }
        builder.service_mut::<History>().0[number].warnings.clone_from(&reading.warnings.list);
        Ok(Imported { app: builder.build()?, levels: names, warnings: reading.warnings.list, counts })
    }

    /// At least one map.
    fn read(&self, reading: &mut Reading) -> Result<Vec<Map>> {
        let name = Relative::new(&self.path.file_name().unwrap_or_default().to_string_lossy());
        reading.files.read(&name, None, &mut reading.budget)?.with_root(|root| {
            let maps = match root {
                _ if ldtk::is_project(root) => ldtk::read(root, reading)?,
                _ if tiled::is_map(root) || tiled::is_world(root) => tiled::read(root, reading)?,
                _ => return Err(root.at().error("", what_else(root))),
            };
            if maps.is_empty() {
                let hints = reading.warnings.list.iter().map(|warning| format!("; {}", warning.message));
                return Err(root.at().error("", format!("the file has no levels{}", hints.collect::<String>())));
            }
            Ok(maps)
        })
    }
}

/// Says what a file is, that is not one to import.
fn what_else(root: &Node) -> &'static str {
    match root.tag().map(str::to_owned).or_else(|| root.word("type").ok()?).as_deref() {
        Some("tileset") => "this is a Tiled tileset; open a map that uses it",
        Some("template") => "this is a Tiled template; open a map that uses it",
        _ if ldtk::is_lone_level(root) => "this is one level of an LDtk project; open the project's .ldtk file",
        _ => "this is not an LDtk project, a Tiled map or a Tiled world",
    }
}

impl Imported {
    /// The app, with the levels in it.
    pub fn app(&self) -> &App {
        &self.app
    }

    /// The same, dropping the rest. The warnings are logged, so that none is lost.
    pub fn into_app(self) -> App {
        self.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        self.app
    }

    /// The names of the levels that were added, in the order of the file.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// What loaded, but not as the designer may expect.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// How much is in those levels.
    pub fn counts(&self) -> Counts {
        self.counts
    }
}
