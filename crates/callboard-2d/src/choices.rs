//! The names that an editor offers for a field.

use callboard_core::{Actor, FieldHint, Inspect, World};

use crate::{Animator, Fonts, Images, Sounds, Sprite, animation::SpriteSheets, transform::self_and_ancestors};

/// A name that a field can take.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Choice {
    /// What the field would hold.
    pub name: String,
    /// The image that shows it, if there is one.
    pub image: Option<String>,
}

/// All that a field of `node` with this hint can name, sorted. It is empty for a hint that names nothing.
pub fn choices(world: &World, node: Actor, hint: FieldHint) -> Vec<Choice> {
    let sheet = || {
        let animated = self_and_ancestors(world, node).find(|&above| world.has::<Animator>(above))?;
        SpriteSheets::of(world, &world.of::<Sprite>(animated).ok()?.image).ok()
    };
    let is_sheet = hint == FieldHint::Image && world.has::<Animator>(node);
    let names: Vec<&str> = match hint {
        FieldHint::Image if is_sheet => world.services::<SpriteSheets>().flat_map(|all| all.names()).collect(),
        FieldHint::Image => world.services::<Images>().flat_map(|all| all.names()).collect(),
        FieldHint::Clip => sheet().into_iter().flat_map(|sheet| sheet.clips()).collect(),
        FieldHint::Slice => sheet().into_iter().flat_map(|sheet| sheet.slice_names()).collect(),
        FieldHint::Sound => world.services::<Sounds>().flat_map(|all| all.names()).collect(),
        FieldHint::Font => world.services::<Fonts>().flat_map(|all| all.names()).collect(),
        FieldHint::Prefab => world.app().prefabs().collect(),
        FieldHint::Level => world.app().levels().collect(),
        _ => Vec::new(),
    };
    let image = |name: &str| match is_sheet {
        true => SpriteSheets::of(world, name).ok().map(|sheet| sheet.image().into()),
        false => (hint == FieldHint::Image).then(|| name.into()),
    };
    let mut all: Vec<_> = names.into_iter().map(|name| Choice { name: name.into(), image: image(name) }).collect();
    all.sort();
    all
}
