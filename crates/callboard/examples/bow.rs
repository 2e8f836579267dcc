//! Subscribe to [`Ended`] when one actor keeps a list of others that can end without it: a bow and its arrows, a
//! spawner and its wave, a quest and its targets.
//!
//! The bow hears of each arrow's end exactly once, whatever the cause, so its list never goes stale. The arrows are
//! not its children, since they must not move with it, and so it destroys them itself when it is unequipped.

use callboard::{LocalRunner, prelude::*};

const SHOOT: Button = Button::new("shoot");
const UNEQUIP: Button = Button::new("unequip");

/// An effect: a line for the host to print.
#[derive(Clone, Serialize, Deserialize)]
struct Say(String);

#[derive(Clone, Serialize, Deserialize)]
struct Archer;

impl Script for Archer {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, joined: &PlayerJoined, cx| Ok(cx.possess(joined.player, cx.me())?));
    }

    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.add(cx.me(), Bow::default())?;
        Ok(())
    }

    fn input(&mut self, input: &mut Input, cx: &mut Cx) -> Result {
        if input.pressed(UNEQUIP) {
            cx.remove::<Bow>(cx.me())?;
        }
        Ok(())
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Bow {
    arrows: Vec<Actor>,
}

impl Controller for Bow {
    fn describe(this: &mut Describe<Self>) {
        this.on(Self::forget);
    }

    fn input(&mut self, input: &mut Input, cx: &mut Cx) -> Result {
        if input.pressed(SHOOT) {
            let arrow = cx.spawn(Spawn::prefab("arrow"))?;
            cx.subscribe::<Ended>(arrow)?;
            self.arrows.push(arrow);
            cx.effect(Say(format!("the bow shoots, and tracks {}", self.arrows.len())));
        }
        Ok(())
    }

    /// This runs when the bow is removed, and also when its archer ends.
    fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
        cx.effect(Say(format!("the bow is unequipped, and destroys {}", self.arrows.len())));
        // No hook runs inside `destroy`, so nothing changes the list during the walk.
        for &arrow in &self.arrows {
            cx.destroy(arrow);
        }
        Ok(())
    }
}

impl Bow {
    fn forget(&mut self, ended: &Ended, cx: &mut Cx) -> Result {
        self.arrows.retain(|&arrow| arrow != ended.actor);
        cx.effect(Say(format!("the bow forgets an arrow, and tracks {}", self.arrows.len())));
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Arrow {
    speed: f32,
    flown: f32,
}

impl Controller for Arrow {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.flown += self.speed * cx.dt();
        Ok(())
    }

    fn end_play(&mut self, reason: EndReason, cx: &mut Cx) -> Result {
        cx.effect(Say(format!("an arrow ends after {:.0} m: {reason:?}", self.flown)));
        Ok(())
    }
}

fn app() -> Result<App, BuildError> {
    // The pool changes nothing for the bow: each life of a pooled arrow has a handle of its own.
    let arrow = Prefab::new().with(Arrow { speed: 60.0, flown: 0.0 }).life_span(secs(1.0)).pooled(Pool::new());
    App::builder()
        .controller::<Archer>("Archer")
        .controller::<Bow>("Bow")
        .controller::<Arrow>("Arrow")
        .effect::<Say>("Say")
        .button(SHOOT, ["Space"])
        .button(UNEQUIP, ["Q"])
        .prefab("arrow", arrow)
        .level("range", Level::new().place(Prefab::new().with(Archer)))
        .first_level("range")
        .build()
}

fn play() -> Result<Vec<String>> {
    let mut runner = LocalRunner::new(World::new(&app()?, 0));
    let mut lines = Vec::new();
    for tick in 1..=120 {
        runner.pad().set(SHOOT, [10, 50, 80, 110].contains(&tick))?;
        runner.pad().set(UNEQUIP, tick == 100)?;
        let said = runner.tick().iter().filter_map(|effect| effect.get::<Say>());
        lines.extend(said.map(|Say(line)| format!("tick {tick}: {line}")));
    }
    lines.push(format!("arrows left: {}", runner.world().actors::<Arrow>().len()));
    Ok(lines)
}

fn main() -> Result {
    println!("{}", play()?.join("\n"));
    Ok(())
}

#[test]
fn the_bow_forgets_arrows_that_expire_and_destroys_the_rest() -> Result {
    let expected = [
        "tick 10: the bow shoots, and tracks 1",
        "tick 50: the bow shoots, and tracks 2",
        "tick 70: an arrow ends after 59 m: LifeSpanExpired",
        "tick 70: the bow forgets an arrow, and tracks 1",
        "tick 80: the bow shoots, and tracks 2",
        "tick 100: the bow is unequipped, and destroys 2",
        "tick 100: an arrow ends after 49 m: Destroyed",
        "tick 100: an arrow ends after 19 m: Destroyed",
        "arrows left: 0",
    ];
    assert_eq!(play()?, expected);
    Ok(())
}
