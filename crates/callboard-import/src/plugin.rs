//! The plugin, which holds a game's rules for all its imports.

use callboard_2d::{ColliderKind, Layer, Plugin2d};
use callboard_core::{AppBuilder, Limits, Plugin};

use crate::convert::Names;
use crate::memory::{Memory, REMEMBERED, remember_earlier_play};
use crate::model::fold;
use crate::room::{ROOM, Room, move_rooms};
use crate::stream::{Streaming, stream_again};
use crate::{Footprint, Remembered, StreamLevels};

/// Registers [`Footprint`], [`StreamLevels`] and [`Remembered`], and sets how the game's imports collide.
///
/// An [`Import`](crate::Import) adds it if the game has not. Add it yourself to change a rule, which then holds for
/// `--level` and live reload too, or to use its controllers in prefabs.
#[derive(Clone, Debug)]
#[must_use]
pub struct ImportPlugin {
    pub(crate) names: Names,
    pub(crate) layer: Layer,
    pub(crate) size_limit: u64,
}

impl Default for ImportPlugin {
    fn default() -> Self {
        Self { names: Names::default(), layer: Layer::default(), size_limit: Limits::FILE_BYTES as u64 }
    }
}

impl ImportPlugin {
    /// The usual rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says what an IntGrid value, class, enum tag, bool property or layer of this name collides as.
    /// `None` lets everything through. Case, spaces, `_` and `-` do not count.
    pub fn collision(mut self, name: &str, kind: Option<ColliderKind>) -> Self {
        self.names.0.insert(fold(name), kind);
        self
    }

    /// The collision layer of tiles, and of solid shapes that have no prefab. The default is 0.
    pub fn layer(self, layer: Layer) -> Self {
        Self { layer, ..self }
    }

    /// How many bytes one import may unpack, 256 MiB unless set. It may hold a tile or cell for every 64 of them.
    pub fn size_limit(self, bytes: u64) -> Self {
        Self { size_limit: bytes, ..self }
    }
}

impl Plugin for ImportPlugin {
    fn starting(&self, app: &mut AppBuilder) {
        app.plugin(Plugin2d)
            .controller::<Footprint>("Footprint")
            .controller::<StreamLevels>("StreamLevels")
            .controller::<Remembered>(REMEMBERED)
            .resource("callboard.import.Memory", Memory::default())
            .controller::<Room>(ROOM)
            .progress(ROOM)
            .on_merge(remember_earlier_play)
            .on_merge(move_rooms)
            .on_merge(stream_again)
            .system("Streaming", Streaming::default())
            .service(self.clone());
    }
}
