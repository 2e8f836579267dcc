use callboard_core::{App, AppBuilder, BuildError, Plugin};

use crate::{
    AssetWarnings, Body, BodyCrushed, Camera, Collider, ContactEnter, ContactExit, ContactStay, Figure, Fonts, Sprite,
    Text, TileMap, Transform, Translations,
    collision::{BeginSweeps, CarryBodies, CarryBodiesLate, Contacts, FindContacts, Placements, Scene},
    render::{AnimationStarts, BeginFrame, CullTiles, NoteAnimations, Sight, SpriteWrites},
};

/// Registers this crate's controllers and events, each under the name of its type.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plugin2d;

impl Plugin for Plugin2d {
    fn starting(&self, app: &mut AppBuilder) {
        app.service_mut::<AssetWarnings>();
        app.service_mut::<Fonts>();
        app.service_mut::<Translations>();
        app.controller::<Transform>("Transform")
            .controller::<Collider>("Collider")
            // This has the order of bodies, and runs before them by being registered first.
            .system("CarryBodies", CarryBodies)
            .controller::<Body>("Body")
            .controller::<Camera>("Camera")
            .controller::<TileMap>("TileMap")
            .controller::<Figure>("Figure")
            .controller::<Sprite>("Sprite")
            .controller::<Text>("Text")
            .optional_event::<ContactEnter>("ContactEnter")
            .optional_event::<ContactStay>("ContactStay")
            .optional_event::<ContactExit>("ContactExit")
            .optional_event::<BodyCrushed>("BodyCrushed")
            .resource("CarryPlacements", Placements::default())
            .resource("Contacts", Contacts::default())
            .resource("AnimationStarts", AnimationStarts::default())
            .system("BeginSweeps", BeginSweeps)
            .system("CarryBodiesLate", CarryBodiesLate)
            .system("FindContacts", FindContacts)
            .system("BeginFrame", BeginFrame)
            .system("NoteAnimations", NoteAnimations)
            .system("CullTiles", CullTiles)
            .before_detach(crate::transform::make_absolute)
            .on_merge(crate::transform::teleport_patched)
            .cache::<SpriteWrites>(|watch| {
                watch.controller::<Sprite>();
            })
            .cache::<Scene>(|watch| {
                watch.controller::<Transform>().controller::<Collider>().controller::<TileMap>();
            })
            .cache::<Sight>(|watch| {
                watch.for_rendering().controller::<Transform>().controller::<Sprite>().controller::<Figure>();
            });
    }

    fn check(&self, app: &App) -> Result<(), BuildError> {
        app.service::<Fonts>()?.check_choices().map_err(BuildError::Missing)?;
        app.service::<Translations>()?.check_fallback().map_err(BuildError::Missing)
    }
}
