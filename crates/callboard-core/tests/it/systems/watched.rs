//! Watched types that have phase hooks of their own.

use super::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Gains its rate each tick. It cannot be cloned while that is negative.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Fuse {
    heat: i32,
    rate: i32,
}

impl Clone for Fuse {
    fn clone(&self) -> Self {
        assert!(self.rate >= 0, "no copy");
        Self { ..*self }
    }
}

impl Controller for Fuse {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        cue(cx, "Fuse.simulate")?;
        self.heat += self.rate;
        Ok(())
    }
}

system!(Watch, |this| {
    this.group(Group::of::<Fuse>()).react_to_data(Trigger::changed::<Fuse>(), |_, fuse, cx| say(cx, fuse.heat))
});

#[test]
fn what_a_hook_writes_to_itself_is_a_change_in_the_same_order_traced_or_not() {
    let culled = |number: i32| number % 7 == 0 && number < 100;
    let [traced, untraced] = [true, false].map(|tracing| {
        let mut play = Play::new(cast().controller::<Fuse>("Fuse").system("Watch", Watch));
        play.set_tracing(tracing);
        for number in 0..200 {
            let fuse = play.spawn(&number.to_string(), Fuse { heat: 0, rate: number % 2 });
            play.change(|cx| cx.set_culled(fuse, Cull::Simulation, culled(number)));
        }
        play.on("9 Fuse.simulate", |cx| done(cx.of_mut::<Fuse>(cx.find("151")?)));
        play.run(1).notes()
    });
    assert_eq!(traced, untraced);
    let mut numbers: Vec<i32> = traced.iter().map(|line| line.strip_prefix("1 ").unwrap().parse().unwrap()).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, (0..200).filter(|&number| number % 2 == 1 && !culled(number)).collect::<Vec<_>>());
}

#[test]
fn a_value_that_panics_when_it_is_cloned_for_its_hook_is_disabled_alone() {
    let mut play = Play::new(cast().controller::<Fuse>("Fuse").system("Watch", Watch));
    play.set_tracing(false);
    let [_, bad, _] = ["a", "bad", "c"].map(|name| play.spawn(name, Fuse { heat: 0, rate: 1 }));
    play.run(1).forget().allow_faults();
    play.change(|cx| Ok(cx.of_mut::<Fuse>(bad).map(|fuse| fuse.rate = -1)?));
    play.faults();
    assert_eq!(play.run(1).notes(), ["2 a", "2 c"]);
    assert!(play.fault().contains(&format!("bad {bad} Fuse.simulate panicked: no copy")));
    assert!(!play.is_enabled::<Fuse>(bad));
}

#[test]
fn a_cache_learns_of_what_a_hook_writes_to_itself_after_using_it() {
    type Heats = std::collections::BTreeMap<Actor, i32>;
    fn total(cx: &mut WorldCx) -> Result<i32, Refusal> {
        cx.cache(|heats: &mut Heats, changes, cx| {
            let mut nodes: Vec<_> = changes.nodes(cx).chain(changes.written::<Fuse>(cx).map(|it| it.node())).collect();
            nodes.extend(cx.actors::<Fuse>().filter(|_| changes.is_everything()));
            heats.extend(nodes.into_iter().filter_map(|node| Some((node, cx.of::<Fuse>(node).ok()?.heat))));
            heats.values().sum()
        })
    }
    let mut play = Play::new(cast().controller::<Fuse>("Fuse").cache::<Heats>(|watch| _ = watch.controller::<Fuse>()));
    play.set_tracing(false);
    (0..3).for_each(|_| _ = play.make(Fuse { heat: 0, rate: 1 }));
    play.on("Fuse.simulate", |cx| total(cx).map_err(Into::into).and_then(|total| note(cx, total)));
    assert_eq!(play.run(2).notes(), ["0", "1", "2", "3", "4", "5"]);
    assert_eq!(play.change(total), 6);
}

#[test]
fn a_variable_that_only_a_trigger_names_has_no_predicate_asked_again() {
    static ASKED: AtomicU32 = AtomicU32::new(0);
    system!(Picky, |this| {
        this.group(Group::of::<Health>().when(|_: &Health| ASKED.fetch_add(1, Relaxed) < u32::MAX))
            .react_to_actor(Trigger::var_changed("mood"), |_, cx| say(cx, "moody"))
    });
    let mut play = play_with(Picky);
    let (actor, asked) = (play.spawn("x", health(1)), ASKED.load(Relaxed));
    play.change(|cx| cx.set_var(actor, "mood", 2));
    assert_eq!((play.notes(), ASKED.load(Relaxed)), (vec!["moody x".into()], asked));
}
