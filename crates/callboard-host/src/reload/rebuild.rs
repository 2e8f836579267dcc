//! The kinds of file that an app is built from, and building it from them again.

use std::path::PathBuf;

#[cfg(feature = "chart")]
use callboard_chart::{AddCharts, Charts};
use callboard_core::{App, BuildError, ContentError, Source};
#[cfg(feature = "import")]
use callboard_import::Import;

/// The texts that an app holds.
pub(super) fn sources(app: &App) -> Vec<&Source> {
    let sources = app.files().map(|(_, source)| source);
    #[cfg(feature = "chart")]
    let sources = {
        let charts = app.service::<Charts>().into_iter();
        sources.chain(charts.flat_map(|it| it.chart_files().chain(it.sequence_files())).map(|(_, source)| source))
    };
    #[cfg(feature = "import")]
    let sources = sources.chain(Import::embedded_in(app));
    sources.collect()
}

/// The files on disk that its imports read.
#[cfg_attr(not(feature = "import"), expect(unused_variables, reason = "there are no imports"))]
pub(super) fn imported_files(app: &App) -> Vec<PathBuf> {
    let files = std::iter::empty();
    #[cfg(feature = "import")]
    let files = files.chain(Import::files_of(app).map(PathBuf::from));
    files.collect()
}

/// `read` gives the present text of each of the [`sources`]. Whatever imports look for is added to `files`.
#[cfg_attr(not(feature = "import"), expect(unused_variables, clippy::ptr_arg, reason = "there are no imports"))]
pub(super) fn rebuild(
    app: &App,
    read: impl Fn(&Source) -> Result<Source, ContentError>,
    files: &mut Vec<PathBuf>,
) -> Result<App, BuildError> {
    let mut builder = app.to_builder();
    for (level, source) in app.files() {
        match level {
            Some(name) => builder.level_file(name, read(source)?),
            None => builder.prefab_file(read(source)?),
        };
    }
    #[cfg(feature = "chart")]
    if let Ok(charts) = app.service::<Charts>() {
        for (name, source) in charts.chart_files() {
            builder.chart_file(name, read(source)?);
        }
        for (name, source) in charts.sequence_files() {
            builder.sequence_file(name, read(source)?);
        }
    }
    #[cfg(feature = "import")]
    return Ok(Import::rebuild(builder, read, files)?.into_app());
    #[cfg(not(feature = "import"))]
    builder.build()
}
