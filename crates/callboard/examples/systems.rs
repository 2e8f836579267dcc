//! Use a system for a rule that is about many actors, or about none: scoring, regeneration, what is on show. It finds
//! its actors by their controllers, so they need not know of it.
//!
//! This binds one system of each kind, in no particular order, and takes one knight through his life.

use callboard::{LocalRunner, prelude::*};
use std::sync::{Arc, Mutex};

/// A service, bound by its trait. Writing to it is safe only because the game never reads it back.
trait Console: Send + Sync {
    fn print(&self, line: String);
}

impl Console for Mutex<Vec<String>> {
    fn print(&self, line: String) {
        self.lock().unwrap().push(line);
    }
}

fn print(world: &impl Inspect, line: impl Into<String>) -> Result {
    world.service::<dyn Console>()?.print(line.into());
    Ok(())
}

/// A service, bound by its type.
struct Rules {
    first_points: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Health(u32);

impl Controller for Health {}

#[derive(Clone, Serialize, Deserialize)]
struct Hit(u32);

#[derive(Clone, Serialize, Deserialize)]
struct Nightfall;

/// A view resolver. Its views are the host's, and no part of the world.
#[derive(Clone, Serialize, Deserialize)]
struct Models;

impl System for Models {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Health>()).resolve_view(
            |_, cx| print(cx, "view: the knight gets a model").map(|()| "knight.gltf"),
            |_, model, cx| print(cx, format!("view: {model} is put away")),
        );
    }
}

/// A setup system, whose data comes from a service.
#[derive(Clone, Serialize, Deserialize)]
struct Enlist {
    points: u32,
}

impl System for Enlist {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Health>()).setup(|enlist, cx| {
            cx.get_mut::<Health>()?.0 = enlist.points;
            print(cx, format!("setup: he starts with {} points", enlist.points))
        });
    }
}

/// Reacts to its group: one trigger runs it over every member.
#[derive(Clone, Serialize, Deserialize)]
struct Patrol;

impl System for Patrol {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Health>()).react_to_group(Trigger::each_tick(Phase::Simulate), |_, cx| {
            print(cx, format!("group: he patrols in tick {}", cx.tick()))
        });
    }
}

/// Reacts to an actor: each member has a trigger of its own.
#[derive(Clone, Serialize, Deserialize)]
struct Flinch;

impl System for Flinch {
    fn describe(this: &mut DescribeSystem<Self>) {
        let wounded = Trigger::changed::<Health>().filter(|health| health.0 < 5);
        this.group(Group::of::<Health>()).react_to_actor(wounded, |_, cx| print(cx, "actor: he flinches"));
    }
}

/// Reacts to data: the same, with the trigger's value.
#[derive(Clone, Serialize, Deserialize)]
struct Damage;

impl System for Damage {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Health>()).react_to_data(Trigger::event::<Hit>().map(|hit| hit.0), |_, &damage, cx| {
            let health = cx.get_mut::<Health>()?;
            health.0 = health.0.saturating_sub(damage);
            print(cx, format!("data: he takes {damage} damage"))
        });
    }
}

/// Reacts to an event that is sent to the world.
#[derive(Clone, Serialize, Deserialize)]
struct Curfew;

impl System for Curfew {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.react_to_event(|_, _: &Nightfall, cx| {
            cx.actors::<Health>().for_each(|knight| _ = cx.destroy(knight));
            print(cx, "event: night falls, and he is sent home")
        });
    }
}

/// A manual system: it is started when it comes on, and stopped when it goes off.
#[derive(Clone, Serialize, Deserialize)]
struct Music;

impl System for Music {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.manual(|_, cx| print(cx, "manual: the music starts"), |_, cx| print(cx, "manual: the music stops"));
    }
}

/// A teardown system. It can still read the departing values.
#[derive(Clone, Serialize, Deserialize)]
struct Farewell;

impl System for Farewell {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.group(Group::of::<Health>())
            .teardown(|_, cx| print(cx, format!("teardown: he leaves with {} points", cx.get::<Health>()?.0)));
    }
}

fn play() -> Result<Vec<String>> {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let console = lines.clone();
    let app = App::builder()
        .controller::<Health>("Health")
        .event::<Hit>("Hit")
        .event::<Nightfall>("Nightfall")
        .bind_system("Farewell", |_| Ok(Farewell))
        .bind_system("Damage", |_| Ok(Damage))
        .bind_system("Music", |_| Ok(Music))
        .bind_system("Enlist", |container| Ok(Enlist { points: container.one::<Rules>()?.first_points }))
        .bind_system("Curfew", |_| Ok(Curfew))
        .bind_system("Patrol", |_| Ok(Patrol))
        .bind_system("Models", |_| Ok(Models))
        .bind_system("Flinch", |_| Ok(Flinch))
        .bind::<dyn Console>(move |_| Ok(console.clone()))
        .service(Rules { first_points: 10 })
        .register_bound_systems()
        .build()?;

    let mut runner = LocalRunner::new(World::new(&app, 0));
    let knight = runner.world_mut().edit(|cx| cx.spawn(Health(0)))?;
    runner.tick();
    let world = runner.world_mut();
    world.edit(|cx| cx.send(knight, Hit(7)));
    world.edit(|cx| cx.broadcast(Nightfall));
    world.shut_down(EndReason::Quit);
    Ok(lines.lock().unwrap().clone())
}

fn main() -> Result {
    println!("{}", play()?.join("\n"));
    Ok(())
}

#[test]
fn each_kind_runs_in_its_turn_whatever_the_order_of_binding() -> Result {
    let expected = [
        "manual: the music starts",
        "view: the knight gets a model",
        "setup: he starts with 10 points",
        "group: he patrols in tick 1",
        "data: he takes 7 damage",
        "actor: he flinches",
        "event: night falls, and he is sent home",
        "teardown: he leaves with 3 points",
        "view: knight.gltf is put away",
        "manual: the music stops",
    ];
    assert_eq!(play()?, expected);
    Ok(())
}
