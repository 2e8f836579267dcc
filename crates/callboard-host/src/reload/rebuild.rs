//! The kinds of file that an app is built from, and building it from them again.

use std::path::PathBuf;

#[cfg(feature = "2d")]
use callboard_2d::Images;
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

/// The files on disk that it holds only the paths of: those that its imports read, and images that are read when drawn.
#[cfg_attr(not(feature = "2d"), expect(unused_variables, reason = "there are no such files"))]
pub(super) fn named_files(app: &App) -> Vec<PathBuf> {
    let files = std::iter::empty();
    #[cfg(feature = "import")]
    let files = files.chain(Import::files_of(app).map(PathBuf::from));
    #[cfg(feature = "2d")]
    let files = files.chain(app.service::<Images>().into_iter().flat_map(|images| images.files()).map(PathBuf::from));
    files.collect()
}

/// `read` gives the present text of each of the [`sources`], and `changed` has the paths and the bytes of the content files
/// that have changed. Whatever imports look for is added to `files`.
#[cfg_attr(not(feature = "import"), expect(unused_variables, clippy::ptr_arg, reason = "there are no imports"))]
pub(super) fn rebuild(
    app: &App,
    read: impl Fn(&Source) -> Result<Source, ContentError>,
    changed: &[(PathBuf, Vec<u8>)],
    files: &mut Vec<PathBuf>,
) -> Result<App, BuildError> {
    let mut builder = app.to_builder();
    for (path, bytes) in changed {
        builder.replace_content_file(path, bytes);
    }
    // A host reads the images on disk again when it is given another service.
    #[cfg(feature = "2d")]
    if app.service::<Images>().is_ok() {
        builder.service_mut::<Images>();
    }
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
