//! Views, effects and faults when ticks are run again.

use super::state;
use callboard_core::*;

state! {
    struct Knight { tolls: u32 }
    struct Banner;
    struct Toll;
    struct Sound(u32);
    struct Trophy;
    enum Order { Sound(u32), Trophy, Slay, Summon(bool), Fail(u32) }
    struct Herald;
}

#[derive(Default)]
struct Frames(u32);

#[derive(Default)]
struct Shown(Vec<Actor>);

fn show(cx: &mut RenderCx) -> Result {
    let me = cx.me();
    cx.view::<Frames>().0 += 1;
    cx.local::<Shown>().0.push(me);
    Ok(())
}

impl Controller for Knight {
    fn describe(this: &mut Describe<Self>) {
        this.on(|this, _: &Toll, _| {
            this.tolls += 1;
            Ok(())
        });
    }
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        Ok(cx.after(cx.ticks(10), Toll).map(drop)?)
    }
    fn render(&self, cx: &mut RenderCx) -> Result {
        show(cx)
    }
}

impl Controller for Banner {
    fn render(&self, cx: &mut RenderCx) -> Result {
        show(cx)
    }
}

impl System for Herald {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.react_to_event(|_, order: &Command<Order>, cx| {
            match order.value {
                Order::Sound(sound) => cx.effect(Sound(sound)),
                Order::Trophy => cx.effect(Trophy),
                Order::Slay => cx.actors::<Knight>().for_each(|knight| _ = cx.destroy(knight)),
                Order::Summon(true) => _ = cx.spawn(Knight { tolls: 0 })?,
                Order::Summon(false) => _ = cx.spawn(Banner)?,
                Order::Fail(number) => return Err(Error::msg(number)),
            }
            Ok(())
        });
    }
}

/// A host that rolls back.
struct Host {
    world: World,
    history: History,
    cues: Cues,
}

impl Host {
    fn new() -> Self {
        let mut app = App::builder();
        app.controller::<Knight>("Knight").controller::<Banner>("Banner").event::<Toll>("Toll");
        app.effect::<Sound>("Sound").confirmed_effect::<Trophy>("Trophy");
        app.command::<Order>("Order").system("Herald", Herald);
        let mut host =
            Self { world: World::new(&app.build().unwrap(), 0), history: History::new(8), cues: Cues::new() };
        host.world.on_fault(|_| {});
        host.history.save(&host.world);
        host
    }

    /// Runs this tick, going back first if it has run before.
    fn run(&mut self, tick: u64, orders: &[Order]) -> &mut Self {
        if self.world.tick() + 1 != tick {
            self.history.restore(tick - 1, &mut self.world).unwrap();
        }
        let mut inputs = Inputs::new();
        inputs.join(Player::FIRST);
        orders.iter().for_each(|order| _ = inputs.command(Player::FIRST, order.clone()));
        self.world.step(&inputs);
        self.cues.collect(&mut self.world);
        self.history.save(&self.world);
        self
    }

    fn heard(&mut self) -> String {
        let word = |effect: Effect| effect.get::<Sound>().map_or("trophy".into(), |sound| sound.0.to_string());
        let cues = self.cues.take().map(|cue| match cue {
            Cue::Play(effect) => format!("+{}", word(effect)),
            Cue::Cancel(effect) => format!("-{}", word(effect)),
            _ => unreachable!(),
        });
        cues.collect::<Vec<_>>().join(" ")
    }

    fn shown(&mut self) -> Vec<Actor> {
        self.world.render(Frame::new(0.0, 0.0));
        std::mem::take(&mut self.world.local::<Shown>().0)
    }
}

#[test]
fn a_death_that_is_undone_brings_back_the_handle_children_timers_and_picture() {
    let mut host = Host::new();
    let knight = host.world.edit(|cx| cx.spawn(Knight { tolls: 0 })).unwrap();
    let banner = host.world.edit(|cx| cx.spawn(Spawn::new(Banner).parent(knight))).unwrap();
    assert_eq!(host.run(1, &[]).shown(), [knight, banner]);
    assert_eq!(host.run(2, &[Order::Slay]).run(3, &[]).run(4, &[]).shown(), []);
    assert_eq!(host.world.stage(knight), Stage::Gone);

    assert_eq!(host.run(2, &[]).shown(), [knight, banner]);
    assert_eq!(host.world.children(knight).as_slice(), [banner]);
    let tolls: Vec<_> = (3..=10).map(|tick| host.run(tick, &[]).world.of::<Knight>(knight).unwrap().tolls).collect();
    assert_eq!(tolls, [0, 0, 0, 0, 0, 0, 0, 1]);
}

#[test]
fn a_view_is_kept_only_for_the_very_same_spawn() {
    let mut host = Host::new();
    let first = host.run(1, &[Order::Summon(true)]).shown();
    let frames = |host: &Host| host.world.find_view::<Frames>(first[0]).map(|frames| frames.0);
    assert_eq!(host.run(1, &[Order::Summon(true)]).shown(), first);
    assert_eq!(frames(&host), Some(2));
    assert_eq!(host.run(1, &[Order::Summon(false)]).shown(), first, "the handle is issued again");
    assert_eq!(frames(&host), Some(1));
    assert_eq!(host.run(1, &[]).shown(), []);
    assert_eq!(frames(&host), None);
}

#[test]
fn a_sound_in_a_tick_that_is_simulated_four_times_plays_once() {
    let mut host = Host::new();
    assert_eq!([0; 4].map(|_| host.run(1, &[Order::Sound(7)]).heard()), ["+7", "", "", ""]);
    host.cues.confirm(1);
    assert_eq!(host.heard(), "");
    assert_eq!(host.run(1, &[Order::Sound(7)]).heard(), "");
}

#[test]
fn a_correction_cancels_the_sound_that_vanishes_and_plays_the_one_that_appears() {
    let mut host = Host::new();
    assert_eq!(host.run(1, &[Order::Sound(1), Order::Sound(2), Order::Sound(2)]).heard(), "+1 +2 +2");
    assert_eq!(host.run(1, &[Order::Sound(3), Order::Sound(2), Order::Sound(1)]).heard(), "-2 +3");
    assert_eq!(host.run(1, &[Order::Sound(3)]).run(2, &[Order::Sound(1)]).heard(), "-2 -1 +1");
    assert_eq!(host.run(1, &[]).heard(), "-3", "tick 2 has not been run again yet");
}

#[test]
fn a_sound_that_comes_and_goes_within_one_frame_is_never_heard() {
    assert_eq!(Host::new().run(1, &[Order::Sound(1)]).run(1, &[]).heard(), "");
}

#[test]
fn a_confirmed_only_effect_waits_for_its_tick_and_is_never_cancelled() {
    let mut host = Host::new();
    assert_eq!(host.run(1, &[Order::Trophy]).heard(), "");
    assert_eq!(host.run(1, &[]).run(2, &[Order::Trophy]).run(2, &[Order::Trophy]).heard(), "");
    let heard = [1, 2, 2].map(|tick| {
        host.cues.confirm(tick);
        host.heard()
    });
    assert_eq!(heard, ["", "+trophy", ""]);
}

#[test]
fn a_fault_is_not_repeated_but_one_that_a_correction_brings_is_reported() {
    let mut host = Host::new();
    let mut faults = |tick, orders: &[Order]| host.run(tick, orders).world.fault_count();
    assert_eq!([0; 3].map(|_| faults(1, &[Order::Fail(1)])), [1, 1, 1]);
    assert_eq!(faults(1, &[Order::Fail(1), Order::Fail(1), Order::Fail(2)]), 3);
    assert_eq!(faults(2, &[Order::Fail(1)]), 4);
}

#[test]
fn a_history_holds_its_last_ticks_and_forgets_a_future_that_was_undone() {
    let mut host = Host::new();
    (1..=20).for_each(|tick| _ = host.run(tick, &[]));
    assert!(host.history.ticks().eq(13..=20));
    assert!(host.run(15, &[]).history.ticks().eq(13..=15));
    let error = host.history.restore(16, &mut host.world).unwrap_err();
    assert_eq!(error.to_string(), "tick 16 is not in the history, which runs from tick 13 to tick 15");
}

#[test]
fn what_a_full_history_allocates_does_not_grow_with_the_world() {
    let [few, many] = [10, 1000].map(|knights| {
        let mut host = Host::new();
        host.run(1, &vec![Order::Summon(true); knights]);
        (2..=9).for_each(|tick| _ = host.run(tick, &[]));
        allocation_counter::measure(|| {
            host.history.restore(5, &mut host.world).unwrap();
            host.history.save(&host.world);
        })
    });
    assert_eq!(few, many);
}
