//! A wasp that chases heroes, and steals their coins.

use callboard::prelude::*;

use crate::hero::Hero;

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.controller::<Wasp>("Wasp").machine::<Mood>("Mood");
    app.state::<Resting>("Resting").state::<Chasing>("Chasing");
}

#[derive(Clone, Serialize, Deserialize)]
struct Wasp {
    speed: f32,
    sight: f32,
    #[serde(default)]
    hoard: u32,
}

impl Controller for Wasp {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Collider>().on(Self::sting);
    }
}

impl Wasp {
    fn sting(&mut self, touch: &ContactEnter, cx: &mut Cx) -> Result {
        self.hoard += std::mem::take(&mut cx.of_mut::<Hero>(touch.other)?.coins);
        cx.go(Resting)?;
        Ok(())
    }
}

/// The wasp's machine.
pub struct Mood;
impl MachineKind for Mood {}

/// It sits still.
#[derive(Clone, Serialize, Deserialize)]
pub struct Resting;

impl State for Resting {
    type Machine = Mood;

    fn describe(this: &mut DescribeState<Self>) {
        this.from::<Chasing>().after(secs(3.0), |_| Some(Resting));
    }
}

/// It flies at a hero.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chasing {
    prey: Actor,
}

impl State for Chasing {
    type Machine = Mood;

    fn describe(this: &mut DescribeState<Self>) {
        // A guard returns the new state, or `None` to stay in the old one.
        this.from::<Resting>().when(|cx| {
            let sight = cx.get::<Wasp>().ok()?.sight;
            let here = cx.world_position(cx.me()).ok()?;
            let prey = cx.actors::<Hero>().find(|&hero| {
                let near = |there: Vec2| there.distance(here) < sight;
                cx.of::<Hero>(hero).is_ok_and(|hero| hero.coins > 0)
                    && cx.world_position(hero).is_ok_and(near)
            })?;
            Some(Chasing { prey })
        });
    }

    fn update(&mut self, cx: &mut Cx) -> Result {
        // A handle is safe to keep. If the hero has left the game, the look-up fails.
        let Ok(there) = cx.world_position(self.prey) else {
            cx.go(Resting)?;
            return Ok(());
        };
        let step = cx.get::<Wasp>()?.speed * cx.dt();
        let position = &mut cx.get_mut::<Transform>()?.position;
        *position = position.move_towards(there, step);
        Ok(())
    }
}
