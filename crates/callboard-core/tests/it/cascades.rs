//! The fault of a runaway cascade names its actors and their states, however they drive each other.

use crate::support::*;

struct Lamp;
impl MachineKind for Lamp {}

data! { struct Lit; struct Dark; }

fn rival(cx: &Cx) -> Result<Actor> {
    Ok(cx.var(cx.me(), "rival")?)
}

macro_rules! lamp_state {
    ($state:ident, $other:ident) => {
        impl State for $state {
            type Machine = Lamp;

            fn describe(this: &mut DescribeState<Self>) {
                this.from::<$other>().on(|_: &Pong, _| Some($state));
            }

            fn enter(&mut self, cx: &mut Cx) -> Result {
                cue(cx, "enter")
            }
        }
    };
}
lamp_state!(Lit, Dark);
lamp_state!(Dark, Lit);

/// The fault when each of a ring of lamps does `drive` on entering a state.
fn fault_of(names: &[&str], drive: fn(&mut Cx) -> Result) -> String {
    let mut app = cast();
    app.machine::<Lamp>("Lamp").state::<Lit>("Lit").state::<Dark>("Dark").limits(|limits| limits.events = 5000);
    let mut world = Play::new(&app);
    let lamps: Vec<Actor> = names.iter().map(|name| world.spawn(name, Machine::new(Lit))).collect();
    for (&lamp, &next) in lamps.iter().zip(lamps.iter().cycle().skip(1)) {
        world.change(|cx| cx.set_var(lamp, "rival", next));
    }
    world.on("enter", drive).allow_faults();
    world.change(|cx| cx.change_state(lamps[0], Dark));
    world.fault()
}

#[test]
fn machines_that_drive_each_other_are_named_with_their_states() {
    let by_request = |cx: &mut Cx| match rival(cx)? {
        rival if cx.is_in::<Lit>(rival) => done(cx.change_state(rival, Dark)),
        rival => done(cx.change_state(rival, Lit)),
    };
    let by_event = |cx: &mut Cx| rival(cx).map(|rival| cx.send(rival, Pong));
    let drives: [fn(&mut Cx) -> Result; 2] = [by_request, by_event];
    for names in [&["left", "right"][..], &["a", "b", "c", "d", "e", "f", "g"]] {
        for fault in drives.map(|drive| fault_of(names, drive)) {
            assert!(names.iter().all(|name| fault.contains(&format!("for {name} #"))), "{fault}");
            assert!(fault.contains(" in Lit") && fault.contains(" in Dark"), "{fault}");
        }
    }
}

#[test]
fn those_who_hear_a_runaway_broadcast_are_named() {
    let fault = fault_of(&["left", "right"], |cx| {
        cx.broadcast(Pong);
        Ok(())
    });
    assert!(fault.contains("event Pong for left #0.1 in ") && fault.contains(" and right #1.1 in "), "{fault}");
}

#[test]
fn an_actor_whose_changes_feed_a_system_is_named() {
    data! { struct Greed; }
    impl System for Greed {
        fn describe(this: &mut DescribeSystem<Self>) {
            this.group(Group::of::<Health>()).react_to_actor(Trigger::changed::<Health>(), |_, cx| {
                cx.get_mut::<Health>()?.points += 1;
                Ok(())
            });
        }
    }
    let mut world = Play::new(cast().system("Greed", Greed));
    let troll = world.spawn("troll", Health { points: 0 });
    world.allow_faults().edit(|cx| cx.of_mut::<Health>(troll).map(|health| health.points = 1)).unwrap();
    let fault = world.fault();
    assert!(fault.ends_with("change of Health (for Greed) on troll #0.1 -> and so on"), "{fault}");
}
