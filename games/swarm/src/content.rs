//! The game's files. They are compiled in, so it runs from any folder and on targets that have no disk.

use callboard::prelude::*;

macro_rules! source {
    ($($path:literal),+) => {
        Source::new(concat!("content/", $($path),+), include_str!(concat!("../content/", $($path),+)))
    };
}

macro_rules! sequences {
    ($($name:literal),*) => { [$(($name, source!("sequences/", $name, ".ron"))),*] };
}

macro_rules! images {
    ($($name:literal),*) => { Images::new()$(.embed($name, include_bytes!(concat!("../content/images/", $name, ".png"))))* };
}

pub fn plugin(app: &mut AppBuilder) {
    // Where the game was built, saving one of them shows the change in the window.
    app.source_folder(env!("CARGO_MANIFEST_DIR"));
    app.prefab_file(source!("prefabs.ron")).chart_file("boss", source!("charts/boss.ron"));
    app.level_file("hive", source!("levels/hive.ron"))
        .level_file("sparse", source!("levels/sparse.ron"))
        .first_level("hive");
    for (name, source) in sequences!("wheel", "wake", "bloom", "spiral", "storm", "rage", "fall") {
        app.sequence_file(name, source);
    }
    *app.service_mut() = images!("bullet", "shot", "ship", "core", "turret", "glow", "stars");
}
