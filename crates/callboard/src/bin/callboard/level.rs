//! `level`: loads a level file and says what is in it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use callboard::import::{Atlas, Counts, Import, ImportPlugin};
use callboard::{App, Error, Inputs, Level, Limits, Prefab, Result, Source, World, tools::printable};

#[derive(clap::Args)]
pub(crate) struct Summary {
    /// A RON level, an LDtk project, or a Tiled map or world
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// How many MiB an LDtk or Tiled file may unpack to; it may have 16,384 tiles for each
    #[arg(long, value_name = "MIB", default_value_t = (Limits::FILE_BYTES >> 20) as u32)]
    size_limit: u32,
}

impl Summary {
    pub(crate) fn execute(&self) -> Result<ExitCode> {
        let is_ron = self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"));
        let (counts, places) =
            if is_ron { (read_ron(&self.file)?, Vec::new()) } else { import(&self.file, self.size_limit)? };
        let mut out = io::stdout().lock();
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&counts)?)?;
            return Ok(ExitCode::SUCCESS);
        }
        let Counts { levels, actors, links, broken_links, cells, tiles, .. } = counts;
        let broken = if broken_links > 0 { format!(" ({broken_links} broken)") } else { String::new() };
        writeln!(out, "levels  {levels}\nactors  {actors}\nlinks   {links}{broken}\ncells   {cells}\ntiles   {tiles}")?;
        places.iter().try_for_each(|place| writeln!(out, "{place}"))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Counts what a RON level holds. Its prefabs and controllers are a game's, so only its syntax can be checked here.
fn read_ron(path: &Path) -> Result<Counts> {
    fn links(placement: &Prefab) -> usize {
        placement.link_count() + placement.nested().map(links).sum::<usize>()
    }
    let level = Level::from_ron(&Source::read(path)?)?;
    let mut counts = Counts::default();
    (counts.levels, counts.actors, counts.links) =
        (1, level.placements().len(), level.placements().iter().map(links).sum());
    Ok(counts)
}

/// Imports the file into an empty game, and runs each of its levels for a tick. Gives a line about each, too.
fn import(path: &Path, size_limit: u32) -> Result<(Counts, Vec<String>)> {
    let game = App::builder().plugin(ImportPlugin::new().size_limit(u64::from(size_limit) << 20)).build()?;
    let imported = Import::file(path).add_to(&game)?;
    for warning in imported.warnings() {
        _ = writeln!(io::stderr(), "warning: {warning}");
    }
    let mut world = World::new(imported.app(), 0);
    for (index, level) in imported.levels().iter().enumerate() {
        if index > 0 {
            world.edit(|cx| cx.open_level(level))?;
        }
        world.step(&Inputs::default());
        if world.fault_count() > 0 {
            return Err(Error::msg(format!("the level {level:?} loads, but does not run")));
        }
    }
    let places = imported.app().service::<Atlas>()?.areas().iter().map(|area| {
        let (corner, size) = (area.bounds().min, area.bounds().size());
        format!("  {}: {} by {} at ({}, {})", printable(area.name()), size.x, size.y, corner.x, corner.y)
    });
    Ok((imported.counts(), places.collect()))
}
