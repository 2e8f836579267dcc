//! The game's files. They are compiled in, so it runs from any folder and on targets that have no disk.

use callboard::prelude::*;

macro_rules! source {
    ($($path:literal),+) => {
        Source::new(
            concat!("content/", $($path),+),
            include_str!(concat!("../content/", $($path),+)),
        )
    };
}

macro_rules! files {
    ($folder:literal: $($name:literal),*) => { [$(($name, source!($folder, "/", $name, ".ron"))),*] };
}

macro_rules! images {
    ($($name:literal),*) => { Images::new()$(.embed($name, include_bytes!(concat!("../assets/", $name, ".png"))))* };
}

pub fn plugin(app: &mut AppBuilder) {
    // Where the game was built, saving one of them shows the change in the window.
    app.source_folder(env!("CARGO_MANIFEST_DIR"));
    app.prefab_file(source!("prefabs.ron")).level_file("endless", source!("endless.ron")).first_level("endless");
    for (name, source) in files!("sections": "meadow", "brook", "hive", "bridges", "steps", "thicket", "canopy", "roost", "chasm", "gauntlet")
    {
        app.level_file(name, source);
    }
    app.chart_file("bat", source!("bat.ron"));
    for (name, source) in files!("sequences": "swoop", "climb", "cut_in") {
        app.sequence_file(name, source);
    }
    *app.service_mut() = images!(
        "hero",
        "enemies",
        "pickups",
        "finish",
        "tiles",
        "title",
        "sky",
        "clouds",
        "mountains",
        "hills",
        "woods"
    );
}
