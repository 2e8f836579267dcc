//! The verbs again on the contexts that deref to theirs, since `cx.verb(cx.me())` does not compile through `Deref`.

use callboard_core::{Actor, Actors, Cx, LookupError, Refusal, RenderCx};
use glam::Vec2;

use crate::{
    Argument, Collide, Draw, Filter, Hit, LanguageName, Place, Pointer, Pose, Render2d, Shape, SharedStr, TextMetrics,
    Viewport,
};

macro_rules! forward {
    ($(impl $verbs:ident for $cx:ident { $(fn $verb:ident($($arg:ident: $type:ty),*) $(-> $answer:ty)?;)* })*) => {$(
        impl $verbs for $cx<'_> {$(
            #[inline]
            fn $verb(&mut self, $($arg: $type),*) $(-> $answer)? {
                (**self).$verb($($arg),*)
            }
        )*}
    )*};
}

forward! {
    impl Place for Cx {
        fn set_world_position(node: Actor, position: Vec2) -> Result<(), LookupError>;
        fn attach_in_place(node: Actor, parent: impl Into<Option<Actor>>) -> Result<(), Refusal>;
    }
    impl Collide for Cx {
        fn overlaps(shape: Shape, at: impl Into<Pose>, filter: impl Into<Filter>) -> Actors;
        fn cast_shape(shape: Shape, from: impl Into<Pose>, motion: Vec2, filter: impl Into<Filter>) -> Option<Hit>;
    }
    impl Render2d for RenderCx {
        fn draw(item: Draw);
        fn viewport() -> Viewport;
        fn pointer() -> Pointer;
        fn measure(text: &Draw) -> TextMetrics;
        fn translate(id: &str, arguments: &[(&str, Argument)]) -> String;
        fn try_translate(id: &str, arguments: &[(&str, Argument)]) -> Option<String>;
        fn languages() -> Vec<LanguageName>;
        fn language() -> Option<SharedStr>;
        fn drawn_pose(node: Actor) -> Result<Pose, LookupError>;
    }
}
