//! Speeds the race up, evenly, until it is as fast as it gets.

use callboard::prelude::*;

use crate::{race::Race, rules::Rules};

pub fn plugin(app: &mut AppBuilder) {
    app.bind_system("Difficulty", |container| {
        let Rules { first_speed, top_speed, time_to_top, .. } = *container.one()?;
        Ok(Difficulty { first_speed, top_speed, acceleration: (top_speed - first_speed) / time_to_top.as_secs_f32() })
    });
}

#[derive(Clone, Serialize, Deserialize)]
struct Difficulty {
    first_speed: f32,
    top_speed: f32,
    acceleration: f32,
}

impl System for Difficulty {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.in_phase(Phase::BeforeSimulate, Self::advance);
    }
}

impl Difficulty {
    fn advance(&mut self, cx: &mut WorldCx) -> Result {
        let delta = cx.delta();
        let race = cx.resource_mut::<Race>()?;
        if race.begun {
            race.elapsed += delta;
            race.speed = math::min(self.top_speed, self.first_speed + self.acceleration * race.elapsed.as_secs_f32());
        }
        Ok(())
    }
}
