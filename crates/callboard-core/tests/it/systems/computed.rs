//! Computed values.

use super::*;

data! {
    struct Total(i32);
    struct Count(usize);
}

fn play() -> Play {
    let mut app = cast();
    app.computed("Total", Group::of::<()>().without::<B>(), |all: Members<Health>| {
        Total(all.map(|(_, health)| health.points).sum())
    });
    Play::new(app.computed("Count", Group::of::<Health>(), |all: Members| Count(all.count())))
}

#[test]
fn a_computed_value_is_worked_out_again_only_when_its_inputs_changed() {
    let mut play = play();
    let (x, outsider) = (play.spawn("x", (health(1), Keep(0))), play.spawn("outsider", (health(5), B)));
    play.forget().change(|cx| {
        cx.of_mut::<Keep>(x)?.0 = 1;
        set_health(cx, x, 1).and(set_health(cx, outsider, 6))
    });
    play.run(3).expect("compute", "");
    play.change(|cx| set_health(cx, x, 2).and(set_health(cx, x, 3)));
    play.expect("compute", "Total.compute");
    assert_eq!(play.computed::<Total>().unwrap(), &Total(3));
    play.change(|cx| cx.remove::<B>(outsider));
    assert_eq!(play.computed::<Total>().unwrap(), &Total(9));
    play.destroy(x);
    assert_eq!((play.computed().unwrap(), play.computed().unwrap()), (&Total(6), &Count(1)));
}

#[test]
fn begin_play_reads_a_value_that_counts_all_who_start_with_it() {
    let mut play = play();
    play.on("A.begin_play", |cx| say(cx, cx.computed::<Count>()?.0));
    play.change(|cx| cx.spawn(Spawn::new((A, health(1))).named("first")).and(cx.spawn(health(1))));
    assert_eq!(play.notes(), ["2 first"]);
}

#[test]
fn a_value_that_was_not_registered_is_refused_with_advice() {
    let refusal = crate::support::play().computed::<Total>().unwrap_err().to_string();
    assert!(refusal.contains("`Total` is not registered") && refusal.contains(".computed"), "{refusal}");
}
