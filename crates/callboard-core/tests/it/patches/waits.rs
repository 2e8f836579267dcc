//! Time-outs, throttles and debounces that a patch adds, removes and reorders.

use super::*;
use std::cell::RefCell;

thread_local! {
    /// What the next app on this thread declares: each time-out from `Waiting` as the number of its target and its
    /// seconds, or with no seconds a transition that never holds.
    pub static TIME_OUTS: RefCell<Vec<(u8, Option<f64>)>> = const { RefCell::new(Vec::new()) };
}

pub struct Quest;
impl MachineKind for Quest {}

data! {
    pub struct Waiting { #[serde(default)] pub patience: i32 }
    pub struct Done<const N: u8>;
    struct Knock(i32);
    struct Ring(i32);
    struct Door<const VERSION: u8>;
    /// It sets a timer for each value of `Ring` and period.
    struct Chimes { rings: Vec<(i32, u32)>, #[serde(default)] timers: Vec<Timer> }
    struct Tolling<const N: u8> { period: u32, #[serde(default)] timer: Timer }
    /// It rings at each of its periods, with that period's index.
    struct Bell { periods: Vec<u32>, #[serde(default)] timers: Vec<Timer> }
}

impl State for Waiting {
    type Machine = Quest;
}

impl<const N: u8> State for Done<N> {
    type Machine = Quest;
    fn describe(this: &mut DescribeState<Self>) {
        for (_, after) in TIME_OUTS.with_borrow(Vec::clone).into_iter().filter(|&(target, _)| target == N) {
            match after {
                // The last state is never entered, so its time-outs are offered and refused.
                Some(after) => this.from::<Waiting>().after(secs(after), |_| (N != 2).then_some(Self)),
                None => this.from::<Waiting>().when(|_| None),
            };
        }
    }
    fn enter(&mut self, cx: &mut Cx) -> Result {
        let line = format!("{N} at {}", cx.tick());
        log(cx, line)
    }
}

pub fn with_quest(mut app: AppBuilder, time_outs: &[(u8, Option<f64>)]) -> AppBuilder {
    TIME_OUTS.set(time_outs.to_vec());
    app.timestep(secs(1.0)).machine::<Quest>("Quest").state::<Waiting>("Waiting");
    app.state::<Done<0>>("Done0").state::<Done<1>>("Done1").state::<Done<2>>("Done2");
    app
}

fn quest(time_outs: &[(u8, Option<f64>)]) -> AppBuilder {
    with_quest(game("", r#"(name: "quest", controllers: [Quest(Waiting)])"#), time_outs)
}

fn run(mut world: World, ticks: u32) -> World {
    (0..ticks).for_each(|_| world.step(&Inputs::new()));
    world
}

/// How a quest that is saved after nine seconds ends under other declarations.
fn ending(before: &[(u8, Option<f64>)], after: &[(u8, Option<f64>)]) -> String {
    let world = run(start(&quest(before)), 9);
    logged(&run(patched(&world, &quest(after)), 99)).concat()
}

#[test]
fn a_time_out_is_known_by_its_target_and_length_and_not_by_its_number() {
    let (soon, late) = (Some(10.0), Some(60.0));
    assert_eq!(ending(&[(0, soon), (1, late)], &[(1, late)]), "1 at 60");
    assert_eq!(ending(&[(0, soon), (0, late)], &[(0, late)]), "0 at 60");
    assert_eq!(ending(&[(0, late)], &[(0, None), (0, late)]), "0 at 60");
    assert_eq!(ending(&[(0, None), (0, late)], &[(0, late), (0, Some(80.0))]), "0 at 60");
}

#[test]
fn an_added_time_out_fires_and_a_changed_one_keeps_the_time_that_it_has_run() {
    assert_eq!(ending(&[], &[(0, Some(1.0))]), "0 at 10");
    assert_eq!(ending(&[(0, Some(60.0))], &[(0, Some(20.0))]), "0 at 20");
    assert_eq!(ending(&[(0, Some(60.0))], &[(0, Some(5.0))]), "0 at 10");
}

#[test]
fn a_time_out_that_has_been_offered_is_not_offered_again() -> Result {
    let world = run(start(&quest(&[(2, Some(3.0))])), 9);
    let later = patched(&world, &quest(&[(2, None), (2, Some(3.0))]));
    assert_eq!(later.timers(later.find("quest")?), []);
    Ok(())
}

#[test]
fn a_machine_that_is_still_in_its_first_state_follows_that() -> Result {
    let first = |state: &str| with_quest(game("", &format!(r#"(name: "quest", controllers: [Quest({state})])"#)), &[]);
    let world = run(start(&first("Waiting(patience: 1)")), 9);
    assert_eq!(
        patched(&world, &first("Waiting(patience: 2)")).state(world.find("quest")?),
        Ok(&Waiting { patience: 2 })
    );
    assert_eq!(logged(&patched(&world, &first("Done1"))), ["1 at 9"]);

    let mut done = world;
    done.edit(|cx| cx.change_state(cx.find("quest").unwrap(), Done::<0>))?;
    assert!(patched(&done, &first("Done1")).is_in::<Done<0>>(done.find("quest")?));
    Ok(())
}

impl<const VERSION: u8> System for Door<VERSION> {
    fn describe(this: &mut DescribeSystem<Self>) {
        let (knocks, rings) = (Trigger::event::<Knock>().map(|it| it.0), Trigger::event::<Ring>().map(|it| -it.0));
        let heard = |_: &mut Self, value: &i32, cx: &mut WorldCx| log(cx, format!("{value} at {}", cx.tick()));
        match VERSION {
            0 => this.react_to(knocks.debounce(secs(5.0)), heard),
            1 => this.react_to(rings.debounce(secs(5.0)), heard).react_to(knocks.debounce(secs(5.0)), heard),
            2 => this.react_to(rings.merge(knocks).debounce(secs(8.0)), heard),
            _ => this.react_to(rings.debounce(secs(5.0)), heard),
        };
    }
}

#[test]
fn a_debounce_is_known_by_what_leads_into_it() {
    fn door<const VERSION: u8>() -> AppBuilder {
        let mut app = game("", "");
        app.timestep(secs(1.0)).optional_event::<Knock>("Knock").optional_event::<Ring>("Ring");
        app.system("Door", Door::<VERSION>);
        app
    }
    let mut world = start(&door::<0>());
    world.edit(|cx| cx.broadcast(Knock(7)));
    let world = run(world, 2);
    let heard = [door::<1>(), door::<2>(), door::<3>()].map(|app| logged(&run(loaded(&world, &app).0, 9)).concat());
    assert_eq!(heard, ["7 at 5", "7 at 8", ""]);
}

impl Controller for Bell {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, ring: &Ring, cx| {
            let line = format!("{} at {}", ring.0, cx.tick());
            log(cx, line)
        });
    }
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        for (&period, index) in self.periods.iter().zip(0..) {
            self.timers.push(cx.every(secs(period.into()), Ring(index))?);
        }
        Ok(())
    }
}

fn belfry(periods: &str) -> AppBuilder {
    let prefab = format!(r#""bell": (name: "bell", controllers: [Bell(periods: [{periods}])])"#);
    let mut app = game(&prefab, r#"(prefab: "bell")"#);
    app.timestep(secs(1.0)).controller::<Bell>("Bell").event::<Ring>("Ring");
    app
}

#[test]
fn a_repeating_timer_of_a_start_hook_follows_its_period_and_keeps_the_time_that_it_has_run() {
    let rings = |before, after| logged(&run(patched(&run(start(&belfry(before)), 13), &belfry(after)), 12)).join(", ");
    assert_eq!(rings("10", "5"), "0 at 15, 0 at 20, 0 at 25");
    assert_eq!(rings("10", "14"), "0 at 24");
    assert_eq!(rings("12, 12", "12, 7"), "1 at 19, 0 at 24");
    assert_eq!(rings("10, 12", "12, 10"), "0 at 22, 1 at 22");
    assert_eq!(rings("10", "5, 6"), "0 at 15, 0 at 20, 0 at 25");
    assert!(rings("10", "2").starts_with("0 at 14, 0 at 16"), "one that has run its new period rings once");
}

#[test]
fn a_timer_that_follows_keeps_its_handle_and_its_pause_and_one_of_another_period_is_plays_own() -> Result {
    let mut world = start(&belfry("10"));
    let placed = world.find("bell")?;
    let own = Bell { periods: vec![8], timers: Vec::new() };
    let spawned = world.edit(|cx| cx.spawn(Spawn::prefab("bell").with(own)))?;
    let [paused, own] = [placed, spawned].map(|bell| world.of::<Bell>(bell).unwrap().timers[0]);
    let mut world = run(world, 3);
    world.edit(|cx| cx.set_timer_paused(paused, true));

    let (world, report) = loaded(&world, &belfry("5"));
    assert_eq!(report.changes().iter().filter(|line| line.contains("`Ring` now repeats every")).count(), 1);
    let world = run(world, 1);
    assert_eq!([paused, own].map(|timer| world.time_left(timer)), [Some(secs(2.0)), Some(secs(4.0))]);
    Ok(())
}

impl Controller for Chimes {
    fn describe(this: &mut Describe<Self>) {
        this.on(|_, _: &Ring, _| Ok(()));
    }
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        for &(ring, period) in &self.rings {
            self.timers.push(cx.every(secs(period.into()), Ring(ring))?);
        }
        Ok(())
    }
}

fn chimes(rings: &str, pool: &str) -> AppBuilder {
    let mut app = game(&format!(r#""chimes": ({pool} controllers: [Chimes(rings: [{rings}])])"#), "");
    app.controller::<Chimes>("Chimes").event::<Ring>("Ring");
    app
}

/// The seconds that are left of each timer under a patch, once play has cancelled some. A cancelled one has 0.
fn seconds_left(before: &AppBuilder, cancelled: &[usize], after: &AppBuilder) -> Vec<f64> {
    let mut world = start(before);
    let actor = world.edit(|cx| cx.spawn(Spawn::prefab("chimes"))).unwrap();
    let timers = world.of::<Chimes>(actor).unwrap().timers.clone();
    for &at in cancelled {
        world.edit(|cx| cx.cancel(timers[at]));
    }
    let world = patched(&world, after);
    timers.iter().map(|&timer| world.time_left(timer).map_or(0.0, Time::as_secs_f64)).collect()
}

#[test]
fn repeating_timers_of_one_event_type_are_known_by_their_events_values() {
    for pools in [["", ""], ["", "pool: (),"], ["pool: (prewarm: 1),"; 2]] {
        let left =
            |before, cancelled, after| seconds_left(&chimes(before, pools[0]), cancelled, &chimes(after, pools[1]));
        assert_eq!(left("(1, 10), (2, 12)", &[], "(2, 12), (1, 10)"), [10.0, 12.0]);
        assert_eq!(left("(1, 12), (2, 12)", &[0], "(1, 7), (2, 12)"), [0.0, 12.0]);
        assert_eq!(left("(1, 12), (2, 12)", &[0], "(1, 12), (2, 7)"), [0.0, 7.0]);
        assert_eq!(left("(1, 10), (1, 12)", &[], "(1, 12), (1, 5)"), [12.0, 5.0]);
        assert_eq!(left("(1, 10)", &[], "(2, 5)"), [5.0]);
        assert_eq!(left("(1, 10)", &[], "(1, 5), (1, 6)"), [10.0], "it is not known which of the two it is");
    }
}

#[test]
fn a_repeating_timer_stays_with_a_field_that_is_progress() {
    let left = |field| seconds_left(&chimes("(1, 10)", ""), &[], chimes("(1, 5)", "").progress_field("Chimes", field));
    assert_eq!([left("rings"), left("timers")], [[10.0], [5.0]]);
}

struct Tower;
impl MachineKind for Tower {}

impl<const N: u8> State for Tolling<N> {
    type Machine = Tower;
    fn describe(this: &mut DescribeState<Self>) {
        if N == 1 {
            this.from::<Tolling<0>>().after(secs(2.0), |_| Some(Self { period: 10, ..Self::default() }));
        }
    }
    fn enter(&mut self, cx: &mut Cx) -> Result {
        self.timer = cx.every(secs(self.period.into()), Ring(0))?;
        Ok(())
    }
}

#[test]
fn a_first_states_repeating_timer_follows_and_that_of_a_later_state_does_not() {
    let tower = |period: u32| {
        let mut app = game("", &format!(r#"(name: "tower", controllers: [Tower(First(period: {period}))])"#));
        app.timestep(secs(1.0)).machine::<Tower>("Tower").event::<Ring>("Ring");
        app.controller::<Bell>("Bell").state::<Tolling<0>>("First").state::<Tolling<1>>("Second");
        app
    };
    let timers_changed = |ticks| {
        let (_, report) = loaded(&run(start(&tower(10)), ticks), &tower(5));
        report.changes().iter().filter(|line| line.contains("now repeats")).count()
    };
    assert_eq!([timers_changed(1), timers_changed(3)], [1, 0]);
}
