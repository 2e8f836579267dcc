//! empty. Each of 500 component types has a system. The types are registered at run time, as markers, so that one
//! function serves for all: 500 typed systems take minutes to compile, and would be no faster.

use crate::{App, C};
use bevy_ecs::component::{ComponentDescriptor, ComponentId};
use bevy_ecs::prelude::*;
use bevy_ecs::ptr::OwningPtr;
use bevy_ecs::system::QueryParamBuilder;

#[derive(Component)]
struct Marker;

pub fn run(_: &str) {
    let mut app = App::new(|| {});
    let mut types: Vec<ComponentId> = vec![];
    for _ in 0..500 {
        let id = app.world.register_component_with_descriptor(ComponentDescriptor::new::<Marker>());
        let system = (QueryParamBuilder::new(move |query: &mut QueryBuilder<&mut C<u32>>| _ = query.with_id(id)),)
            .build_state(&mut app.world)
            .build_system(|mut q: Query<&mut C<u32>>| q.iter_mut().for_each(|mut counter| counter.0 += 1));
        app.schedule.add_systems(system);
        types.push(id);
    }
    let probe = |app: &mut App| {
        let entities = [0, 499].map(|number| {
            let mut entity = app.world.spawn(C(number as u32));
            // SAFETY: the id is this world's, and was described as a `Marker`.
            OwningPtr::make(Marker, |marker| unsafe { entity.insert_by_id(types[number], marker).id() })
        });
        app.update(0);
        entities.map(|entity| app.world.get::<C<u32>>(entity).unwrap().0)
    };
    peers::empty::run(app, |app| app.schedule.run(&mut app.world), probe);
}
