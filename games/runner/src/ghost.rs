//! Quick saves, rewinding, and a ghost of the best run. The host does the work; this only marks out the runs.

use callboard::{Assists, Attempt, prelude::*};

use crate::{hero::leader, race::Race, score::Score};

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.plugin(Assists::new().quick_save("F5", "F9").rewind("Backspace", secs(10.0)).summary(distance))
        .bind_system("Attempts", |_| Ok(Attempts { hero: None }));
}

/// What a list of saves shows.
fn distance(world: &World) -> Result<String> {
    let metres = world.actors::<Score>().filter_map(|hero| world.of::<Score>(hero).ok()).map(|score| score.metres);
    Ok(format!("{} m", metres.max().unwrap_or(0)))
}

#[derive(Clone, Serialize, Deserialize)]
struct Attempts {
    /// Whose run is under way.
    hero: Option<Actor>,
}

impl System for Attempts {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.in_phase(Phase::AfterSimulate, Self::watch);
    }
}

impl Attempts {
    fn watch(&mut self, cx: &mut WorldCx) -> Result {
        let alone = cx.players().count() == 1 && cx.resource::<Race>()?.begun;
        let hero = leader(cx).filter(|_| alone).map(|(hero, _)| hero);
        let before = std::mem::replace(&mut self.hero, hero);
        if before == hero {
            return Ok(());
        }
        // A run that was given up in a pause has no hero left, and does not count.
        if let Some(points) = before.and_then(|before| cx.of::<Score>(before).ok()).map(Score::points) {
            cx.effect(Attempt::Ended(points.into()));
        }
        let course = hero.and(cx.levels().next()).map(|(_, name)| name.to_owned());
        if let Some(course) = course {
            cx.effect(Attempt::Begun(course));
        }
        Ok(())
    }
}
