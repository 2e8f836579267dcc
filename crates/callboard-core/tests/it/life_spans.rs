//! Life spans, which are kept apart from timers until their actor has a time of its own.

use crate::support::*;

/// How many ticks an actor with a span of 20 lives, if this is done to it after the 10th and that after the 14th.
fn ticks_lived(this: Verb, that: Verb) -> u32 {
    let mut world = play();
    let actor = world.change(|cx| cx.spawn(()).inspect(|&actor| cx.set_life_span_of(actor, cx.ticks(20))));
    world.run(10).change(|cx| this(cx, actor));
    world.run(4).change(|cx| that(cx, actor));
    let bytes = world.to_bytes().unwrap();
    let lived = world.run_until(99, |world| !world.is_alive(actor));
    world.load(&bytes).unwrap();
    assert_eq!(world.run_until(99, |world| !world.is_alive(actor)), lived, "after a load");
    14 + lived
}

const NOTHING: Verb = |_, _| Ok(());

#[test]
fn a_life_span_follows_a_change_of_scale_or_of_parent_from_then_on() {
    assert_eq!(ticks_lived(NOTHING, NOTHING), 20);
    assert_eq!(ticks_lived(|cx, it| cx.set_time_scale(it, 0.5), NOTHING), 30);
    assert_eq!(ticks_lived(|cx, it| cx.set_time_scale(it, 0.0), |cx, it| cx.set_time_scale(it, 1.0)), 24);
    assert_eq!(ticks_lived(|cx, _| cx.set_world_time_scale(0.5), |cx, it| cx.set_time_scale(it, 2.0)), 22);
    let adopt: Verb = |cx, it| cx.spawn(()).and_then(|slow| cx.set_time_scale(slow, 0.5).and(cx.set_parent(it, slow)));
    assert_eq!(ticks_lived(adopt, |cx, it| cx.set_parent(it, None)), 22);
}

#[test]
fn a_life_span_stands_still_in_a_pause_unless_its_actor_runs() {
    let pause: Verb = |cx, _| {
        cx.set_paused(true);
        Ok(())
    };
    assert_eq!(ticks_lived(pause, |cx, it| cx.set_runs_while_paused(it, true)), 24);
}

#[test]
fn a_life_span_that_is_set_again_counts_from_then_whichever_time_it_had() {
    let renew: Verb = |cx, it| {
        cx.set_life_span_of(it, cx.ticks(30));
        Ok(())
    };
    assert_eq!(ticks_lived(NOTHING, renew), 44);
    assert_eq!(ticks_lived(|cx, it| cx.set_time_scale(it, 2.0), renew), 29);
    assert_eq!(ticks_lived(renew, |cx, it| cx.set_time_scale(it, 2.0)), 27);
}

#[test]
fn the_life_span_of_an_actor_that_is_gone_ends_no_later_occupant_of_its_slot() {
    let mut world = play();
    let first = world.change(|cx| cx.spawn(()).inspect(|&actor| cx.set_life_span_of(actor, cx.ticks(5))));
    world.destroy(first);
    let second = world.run(2).make(());
    world.edit(|cx| cx.set_life_span_of(first, Time::ZERO));
    assert_eq!((second.index(), world.life_span(second), world.life_span(first)), (first.index(), None, None));
    assert!(world.run(10).is_alive(second));
}

/// An actor with a life span, and a twin that is treated alike and has a timer instead.
#[derive(Clone, Copy)]
struct Twins {
    mortal: Actor,
    timed: Actor,
    timer: Timer,
}

impl Twins {
    fn wind(&mut self, cx: &mut WorldCx, span: Time) -> Result<(), Refusal> {
        cx.set_life_span_of(self.mortal, span);
        cx.cancel(self.timer);
        self.timer = cx.as_actor(self.timed, |cx| cx.after(span, Ping))??;
        Ok(())
    }
}

#[test]
fn a_life_span_keeps_step_with_a_timer_through_scales_pauses_moves_saves_and_restores() {
    let (mut world, mut rng, mut expired) = (play(), Rng::new(11, 0), 0);
    let parents = [None, Some(world.make(())), Some(world.make(()))];
    let (mut all, mut earlier) = (Vec::<Twins>::new(), None);
    for _ in 0..run_length("CALLBOARD_ROUNDS", 1500) {
        let (span, scale) =
            (Time::from_millis(rng.below(400).into()), [0.0, 0.3, 1.0, 1.0, 2.5][rng.below(5) as usize]);
        let (parent, yes) = (parents[rng.below(3) as usize], rng.chance(0.3));
        let one = rng.below(all.len().max(1) as u32) as usize;
        let pair = all.get(one).map_or(Vec::new(), |twins| vec![twins.mortal, twins.timed]);
        match rng.below(14) {
            0..4 => world.change(|cx| {
                let mut twins = Twins { mortal: cx.spawn(())?, timed: cx.spawn(())?, timer: Timer::default() };
                twins.wind(cx, span).map(|()| all.push(twins))
            }),
            4 => world.change(|cx| all.get_mut(one).map_or(Ok(()), |twins| twins.wind(cx, span))),
            5 => world.change(|cx| pair.iter().try_for_each(|&it| cx.set_time_scale(it, scale))),
            6 => world.change(|cx| pair.iter().try_for_each(|&it| cx.set_parent(it, parent))),
            7 => world.change(|cx| pair.iter().try_for_each(|&it| cx.set_runs_while_paused(it, yes))),
            8 => world.change(|cx| parent.map_or(Ok(()), |parent| cx.set_time_scale(parent, scale))),
            9 => world.change(|cx| cx.set_world_time_scale(scale)),
            10 => world.edit(|cx| cx.set_paused(yes)),
            11 if yes => world.to_bytes().and_then(|bytes| world.load(&bytes)).unwrap(),
            12 => match earlier.take() {
                None => earlier = Some((world.snapshot(), all.clone())),
                Some((snapshot, then)) => (world.restore(&snapshot), all = then).0,
            },
            _ => {}
        }
        world.run(1).forget();
        all.retain(|twins| {
            let left = world.time_left(twins.timer);
            assert_eq!((world.life_span(twins.mortal), world.is_alive(twins.mortal)), (left, left.is_some()));
            expired += u32::from(left.is_none() && world.destroy(twins.timed));
            left.is_some()
        });
    }
    assert!(expired > 100, "{expired}");
}
