//! Services, bound systems and plugins.

use super::*;
use std::sync::Arc;

trait Rule: Send + Sync {
    fn bonus(&self) -> u32;
}

struct Settings(u32);
struct Flat(u32);
struct Book(Vec<Arc<dyn Rule>>);

impl Rule for Flat {
    fn bonus(&self) -> u32 {
        self.0
    }
}

data! { struct Score(u32); }

impl System for Score {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.needs::<Book>();
    }
}

fn bind_score_and_book(app: &mut AppBuilder) -> &mut AppBuilder {
    app.bind_system("Score", |container| Ok(Score(container.one::<Book>()?.0.iter().map(|rule| rule.bonus()).sum())));
    app.bind(|container| Ok(Arc::new(Book(container.all()?))));
    app.bind_many::<dyn Rule>(|container| Ok(Arc::new(Flat(container.one::<Settings>()?.0))))
}

#[test]
fn systems_are_built_from_services_bound_in_any_order_and_each_service_is_made_once() {
    let mut app = App::builder();
    bind_score_and_book(&mut app).bind_many::<dyn Rule>(|_| Ok(Arc::new(Flat(1)))).service(Settings(20));
    let world = World::new(&app.register_bound_systems().build().unwrap(), 0);
    assert_eq!(world.system::<Score>().unwrap(), &Score(21));
    let rules: Vec<_> = world.services::<dyn Rule>().collect();
    assert_eq!(rules.iter().map(|rule| rule.bonus()).collect::<Vec<_>>(), [20, 1]);
    assert!(Arc::ptr_eq(rules[0], &world.service::<Book>().unwrap().0[0]));
}

#[track_caller]
fn refusal(app: &mut AppBuilder) -> BuildError {
    app.register_bound_systems().build().unwrap_err()
}

#[test]
fn a_missing_binding_shows_the_chain() {
    let advice = "which is not bound; add `.bind::<Settings>(..)` or `.service(..)` to the app";
    assert_eq!(
        refusal(bind_score_and_book(&mut App::builder())),
        BuildError::Missing(format!("`Score` needs `Book` needs `dyn Rule` needs `Settings`, {advice}"))
    );
    let declared = refusal(App::builder().system("Score", Score(0))).to_string();
    assert!(declared.starts_with("`Score` needs `Book`, which is not bound"), "{declared}");
}

#[test]
fn a_cycle_shows_the_chain() {
    let mut app = App::builder();
    bind_score_and_book(&mut app).bind(|container| Ok(Arc::new(Settings(container.one::<Book>()?.0.len() as u32))));
    let chain = "`Score` needs `Book` needs `dyn Rule` needs `Settings` needs `Book`";
    let advice = "move what they share into a service of its own";
    assert_eq!(
        refusal(&mut app),
        BuildError::Cycle(format!("services need each other in a circle: {chain}; {advice}"))
    );
}

#[test]
fn a_duplicate_says_what_to_do() {
    let twice = "the service `Settings` is bound twice; remove one, or bind each with `.bind_many`";
    let mut app = App::builder();
    app.service(Settings(1)).bind_many(|_| Ok(Arc::new(Settings(2))));
    assert_eq!(refusal(&mut app), BuildError::Duplicate(twice.into()));

    let mut app = App::builder();
    bind_score_and_book(&mut app).bind_many(|_| Ok(Arc::new(Settings(1)))).bind_many(|_| Ok(Arc::new(Settings(2))));
    let several =
        "`Score` needs `Book` needs `dyn Rule` needs `Settings`, but several are bound; ask for `all::<Settings>()`";
    assert_eq!(refusal(&mut app), BuildError::Duplicate(several.into()));

    let mut app = App::builder();
    assert!(matches!(refusal(bind_score_and_book(&mut app).system("Again", Score(0))), BuildError::Duplicate(_)));
}

#[test]
fn a_factory_that_fails_is_named_with_its_chain() {
    let mut app = App::builder();
    bind_score_and_book(&mut app).bind(|_| Ok(Arc::new(Settings("many".parse()?))));
    let refusal = refusal(&mut app).to_string();
    assert!(refusal.ends_with("needs `Settings`, which could not be made: invalid digit found in string"), "{refusal}");
}

#[test]
fn a_system_that_is_bound_and_never_registered_is_an_error() {
    let refusal = bind_score_and_book(&mut App::builder()).build().unwrap_err().to_string();
    assert!(refusal.contains("`Score` is bound but not registered; call `.register_bound_systems()`"), "{refusal}");
}

#[test]
fn plugins_start_after_those_that_they_add_and_stop_in_reverse() {
    struct Layer<const N: u32>;
    impl<const N: u32> Plugin for Layer<N> {
        fn starting(&self, app: &mut AppBuilder) {
            app.plugin(Layer::<0>);
        }
        fn started(&self, cx: &mut WorldCx) -> Result {
            note(cx, format!("{N} started with {} actor", cx.actor_count()))
        }
        fn stopping(&self, cx: &mut WorldCx) -> Result {
            note(cx, format!("{N} stopping"))
        }
    }
    let mut app = cast();
    app.plugin(Layer::<1>).plugin(Layer::<2>).level("yard", Level::new().place(Prefab::new())).first_level("yard");
    let mut play = Play::new(&app);
    assert_eq!(play.notes(), ["0 started with 1 actor", "1 started with 1 actor", "2 started with 1 actor"]);
    play.shut_down(EndReason::Quit);
    assert_eq!(play.notes(), ["2 stopping", "1 stopping", "0 stopping"]);
}
