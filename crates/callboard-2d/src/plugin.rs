use callboard_core::{App, AppBuilder, BuildError, Plugin};

use crate::{
    Animator, AssetWarnings, Body, BodyCrushed, Camera, CameraFollow, CameraRoom, ClipEnded, ClipEvent, Collider,
    ContactEnter, ContactExit, ContactStay, Figure, Fonts, HitBox, Music, Shake, Sound, SoundSource, Sprite, Text,
    TileMap, Transform, Translations,
    camera::ShakeView,
    collision::{BeginSweeps, CarryBodies, CarryBodiesLate, Contacts, FindContacts, Placements, Scene},
    render::{AnimationStarts, BeginFrame, CullTiles, NoteAnimations, Sight, SpriteWrites},
    sound::ListSounds,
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
            // A game may have a type of its own with one of these names, and that one then keeps it.
            .controller::<Animator>("Animator")
            .or_named("callboard.Animator")
            .controller::<HitBox>("HitBox")
            .or_named("callboard.HitBox")
            .controller::<CameraFollow>("CameraFollow")
            .or_named("callboard.CameraFollow")
            .controller::<CameraRoom>("CameraRoom")
            .or_named("callboard.CameraRoom")
            .controller::<SoundSource>("SoundSource")
            .or_named("callboard.SoundSource")
            .controller::<Music>("Music")
            .or_named("callboard.Music")
            .optional_event::<ClipEvent>("ClipEvent")
            .or_named("callboard.ClipEvent")
            .optional_event::<ClipEnded>("ClipEnded")
            .or_named("callboard.ClipEnded")
            .effect::<Sound>("Sound")
            .or_named("callboard.Sound")
            .effect::<Shake>("Shake")
            .or_named("callboard.Shake")
            .system("callboard.ListSounds", ListSounds)
            .system("callboard.ShakeView", ShakeView)
            .before_detach(crate::transform::make_absolute)
            .on_merge(crate::patch::follow_transforms)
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
