//! tick, with plain data and a system for each rule.

use crate::Transform;
use crate::actors::{Game, holds};
use callboard_core::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Mover(peers::Mover);

#[derive(Clone, Serialize, Deserialize)]
struct Health(peers::Health);

#[derive(Clone, Serialize, Deserialize)]
struct Cooldown(peers::Cooldown);

impl Controller for Mover {}
impl Controller for Health {}
impl Controller for Cooldown {}

holds!(Mover Health Cooldown);

macro_rules! system {
    ($name:ident over $group:ty: $react:ident($run:expr)) => {
        #[derive(Clone, Serialize, Deserialize)]
        struct $name;

        impl System for $name {
            fn describe(this: &mut DescribeSystem<Self>) {
                this.group(Group::of::<$group>()).$react(Trigger::each_tick(Phase::Simulate), $run);
            }
        }
    };
}

fn game(first: impl System, second: impl System, third: impl System) -> impl peers::Actors {
    Game::<Mover, Health, Cooldown>::new(
        App::builder().system("Move", first).system("Heal", second).system("Cool", third),
    )
}

pub fn by_rows() -> impl peers::Actors {
    system!(Move over (Transform, Mover): react_to_rows(|_, rows| {
        Ok(rows.for_each::<(&mut Transform, &Mover)>(|(transform, mover)| mover.0.step(&mut transform.0))?)
    }));
    system!(Heal over Health: react_to_rows(|_, rows| Ok(rows.for_each::<&mut Health>(|health| health.0.step())?)));
    system!(Cool over Cooldown: react_to_rows(|_, rows| Ok(rows.for_each::<&mut Cooldown>(|it| it.0.step())?)));
    game(Move, Heal, Cool)
}

pub fn one_by_one() -> impl peers::Actors {
    system!(Move over (Transform, Mover): react_to_group(|_, cx| {
        let mover = cx.get::<Mover>()?.0;
        mover.step(&mut cx.get_mut::<Transform>()?.0);
        Ok(())
    }));
    system!(Heal over Health: react_to_group(|_, cx| {
        cx.get_mut::<Health>()?.0.step();
        Ok(())
    }));
    system!(Cool over Cooldown: react_to_group(|_, cx| {
        cx.get_mut::<Cooldown>()?.0.step();
        Ok(())
    }));
    game(Move, Heal, Cool)
}
