//! tick, aged, memory and snapshot.

use crate::Transform;
use callboard_core::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Mover(pub peers::Mover);

impl Controller for Mover {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Transform>();
    }
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.0.step(&mut cx.get_mut::<Transform>()?.0);
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Health(peers::Health);

impl Controller for Health {
    fn simulate(&mut self, _: &mut Cx) -> Result {
        self.0.step();
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Cooldown(peers::Cooldown);

impl Controller for Cooldown {
    fn simulate(&mut self, _: &mut Cx) -> Result {
        self.0.step();
        Ok(())
    }
}

/// A controller around one of the shared rules' values.
pub trait Holds<T>: Controller {
    fn new(value: T) -> Self;
    fn value(&self) -> &T;
}

macro_rules! holds {
    ($($type:ident)*) => {$(
        impl crate::actors::Holds<peers::$type> for $type {
            fn new(value: peers::$type) -> Self {
                Self(value)
            }
            fn value(&self) -> &peers::$type {
                &self.0
            }
        }
    )*};
}
pub(crate) use holds;

holds!(Mover Health Cooldown);

pub struct Game<M, H, C> {
    pub world: World,
    saved: Snapshot,
    controllers: std::marker::PhantomData<(M, H, C)>,
}

pub fn with_hooks() -> impl peers::Actors {
    Game::<Mover, Health, Cooldown>::new(&mut App::builder())
}

impl<M: Controller, H: Controller, C: Controller> Game<M, H, C> {
    pub fn new(app: &mut AppBuilder) -> Self {
        app.controller::<Transform>("Transform").controller::<M>("Mover");
        app.controller::<H>("Health").controller::<C>("Cooldown");
        let world = World::new(&app.build().unwrap(), 0);
        Self { saved: world.snapshot(), world, controllers: Default::default() }
    }
}

impl<M: Holds<peers::Mover>, H: Holds<peers::Health>, C: Holds<peers::Cooldown>> peers::Actors for Game<M, H, C> {
    fn spawn(&mut self, id: u32) -> u64 {
        let body = (Transform(peers::Transform::new(id)), M::new(peers::Mover::new(id)));
        let vitals = (H::new(peers::Health::new(id)), C::new(peers::Cooldown::new(id)));
        self.world.edit(|cx| cx.spawn((body, vitals))).unwrap().to_bits()
    }
    fn despawn(&mut self, handle: u64) {
        assert!(self.world.edit(|cx| cx.destroy(Actor::from_bits(handle).unwrap())));
    }
    fn tick(&mut self) {
        self.world.step(&Inputs::new());
    }
    fn rows(&mut self) -> Vec<(u64, u64)> {
        let world = &self.world;
        let hash = |actor| -> Result<u64> {
            let (mover, health, cooldown) = (world.of::<M>(actor)?, world.of::<H>(actor)?, world.of::<C>(actor)?);
            Ok(peers::actor_hash(&world.of::<Transform>(actor)?.0, mover.value(), health.value(), cooldown.value()))
        };
        world.actors::<M>().map(|actor| (actor.to_bits(), hash(actor).unwrap())).collect()
    }
    fn save(&mut self) {
        self.world.snapshot_into(&mut self.saved);
    }
    fn restore(&mut self) {
        self.world.restore(&self.saved);
    }
}
