use std::{collections::BTreeMap, sync::Arc};

use callboard_core::tools::{NameKind, saved_name};
use callboard_core::{AppBuilder, Controller, Cx, Describe, EndReason, FieldHint, Inspect, RenderCx, Result};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{DrawList, Layer, Mask, Render2d, SharedStr, Tiles, TilesError, collision::end_all};

/// Shows named [`Tiles`] at its node, and has their shapes collide as one collider would.
///
/// It holds only the name, so a snapshot costs the same however large the map is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TileMap {
    /// The name given to [`AddTiles::tiles`].
    #[serde(deserialize_with = "saved_tiles")]
    pub tiles: SharedStr,
    /// The collision layer of its shapes.
    pub layer: Layer,
    /// The layers that they can meet.
    pub mask: Mask,
}

/// In a save, the name follows a rename, and is checked.
fn saved_tiles<'de, D: Deserializer<'de>>(from: D) -> Result<SharedStr, D::Error> {
    let saved = SharedStr::deserialize(from)?;
    Ok(match saved_name(NameKind::Tiles, "", &saved) {
        Some(std::borrow::Cow::Owned(renamed)) => renamed.into(),
        _ => saved,
    })
}

impl TileMap {
    /// Named tiles on collision layer 0, which meet every layer.
    pub fn new(tiles: impl Into<SharedStr>) -> Self {
        Self { tiles: tiles.into(), ..Self::default() }
    }

    /// The same, meeting only some layers.
    #[must_use]
    pub fn mask(self, mask: impl Into<Mask>) -> Self {
        Self { mask: mask.into(), ..self }
    }

    /// The same, on a collision layer.
    #[must_use]
    pub fn layer(self, layer: Layer) -> Self {
        Self { layer, ..self }
    }

    /// The tiles that it names.
    pub fn content<'a>(&self, cx: &'a (impl Inspect + ?Sized)) -> Result<&'a Tiles, TilesError> {
        self.shared(cx).map(|tiles| &**tiles)
    }

    pub(crate) fn shared<'a>(&self, cx: &'a (impl Inspect + ?Sized)) -> Result<&'a Arc<Tiles>, TilesError> {
        let library = cx.service::<TileLibrary>().ok();
        library
            .and_then(|library| library.0.get(&self.tiles))
            .ok_or_else(|| TilesError::NoSuchMap(self.tiles.to_string()))
    }
}

impl Controller for TileMap {
    fn describe(this: &mut Describe<Self>) {
        this.hint("layer", FieldHint::Layer).hint("mask", FieldHint::Mask);
    }

    fn init(&mut self, cx: &mut Cx) -> Result {
        self.shared(cx)?;
        Ok(())
    }

    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        let me = cx.me();
        end_all(cx, me)
    }

    fn render(&self, cx: &mut RenderCx) -> Result {
        let (tiles, me) = (self.shared(cx)?.clone(), cx.me());
        let (pose, clock) = (cx.drawn_pose(me)?, cx.clock());
        cx.local::<DrawList>().push_map(tiles, pose, clock);
        Ok(())
    }
}

/// The service that holds every named map.
#[derive(Clone, Default, Serialize)]
struct TileLibrary(BTreeMap<SharedStr, Arc<Tiles>>);

/// Whether an app has tile maps, and none of them has a layer of this name.
#[cfg(feature = "navigation")]
pub(crate) fn lacks_layer(app: &callboard_core::App, name: &str) -> bool {
    let has_it = |tiles: &Arc<Tiles>| tiles.layers().any(|layer| layer.name == name);
    app.service::<TileLibrary>().is_ok_and(|library| !library.0.values().any(has_it))
}

/// Adding tile maps to an app.
pub trait AddTiles: crate::Sealed {
    /// Names tiles for [`TileMap`]s to show, in place of any that had the name.
    fn tiles(&mut self, name: impl Into<SharedStr>, tiles: impl Into<Arc<Tiles>>) -> &mut Self;
}

impl AddTiles for AppBuilder {
    fn tiles(&mut self, name: impl Into<SharedStr>, tiles: impl Into<Arc<Tiles>>) -> &mut Self {
        let (name, tiles) = (name.into(), tiles.into());
        self.content(NameKind::Tiles.label(&name), &tiles);
        self.service_mut::<TileLibrary>().0.insert(name, tiles);
        self
    }
}
