//! Agents.

use serde::{Deserialize, Serialize};

use crate::{paths::*, support::*};

/// Notes what its agent has been told.
#[derive(Clone, Default, Serialize, Deserialize)]
struct News(Vec<AgentStatus>);

impl Controller for News {
    fn describe(this: &mut Describe<Self>) {
        this.on(|news, _: &AgentArrived, _| {
            news.0.push(AgentStatus::Arrived);
            Ok(())
        });
        this.on(|news, stuck: &AgentStuck, _| {
            news.0.push(AgentStatus::Stuck(stuck.why));
            Ok(())
        });
    }
}

const MAZE: [&str; 7] =
    ["....#.......", "....#..###..", "....#....#..", "....####.#..", ".........#..", "....######..", "............"];
const NO_WAY: AgentStatus = AgentStatus::Stuck(Stuck::NoPath(PathError::NoWay));

fn world_of(rows: &[impl AsRef<str>], steps: u32) -> TestWorld {
    start(level_of(rows, NavigationPlugin::new(16.0).steps_per_tick(steps)).controller::<News>("News"))
}

fn field(width: usize, height: usize) -> TestWorld {
    world_of(&vec![".".repeat(width); height], 8000)
}

fn agent_with(world: &mut World, position: Vec2, collider: Collider, goal: Goal) -> Actor {
    spawn(world, (Transform::at(position), collider, Body::default(), Agent::new(120.0).goal(goal), News::default()))
}

fn agent(world: &mut World, position: Vec2, goal: Goal) -> Actor {
    agent_with(world, position, Collider::new(Shape::Circle(6.0)), goal)
}

fn status(world: &World, agent: Actor) -> AgentStatus {
    world.of::<Agent>(agent).unwrap().status()
}

fn news(world: &World, agent: Actor) -> &[AgentStatus] {
    &world.of::<News>(agent).unwrap().0
}

fn place(world: &World, node: Actor) -> Vec2 {
    world.world_position(node).unwrap()
}

#[test]
fn an_agent_of_any_shape_walks_its_path_at_its_speed_and_says_once_that_it_has_arrived() {
    for collider in [Collider::new(Shape::Circle(6.0)), square(16.0).solid(), square(3.0).offset(vec2(5.0, 0.0))] {
        let (mut world, goal) = (world_of(&MAZE, 8000), cell(5, 2));
        let walker = agent_with(&mut world, cell(0, 0), collider, Goal::Point(goal));
        assert_eq!(status(&world, walker), AgentStatus::Planning);
        let ticks = world.run_until(300, |world| status(world, walker) == AgentStatus::Arrived);
        assert!((80..130).contains(&ticks), "{ticks}");
        assert!(world.run(30).collider_bounds(walker).unwrap().center().distance(goal) < 0.1);
        assert_eq!(news(&world, walker), [AgentStatus::Arrived]);
    }
}

#[test]
fn it_goes_another_way_when_a_door_shuts_and_waits_for_one_to_open() {
    let mut world = world_of(&MAZE, 8000);
    let walker = agent(&mut world, cell(0, 4), Goal::Point(cell(5, 2)));
    world.run(10);
    let doors = [cell(6, 4), cell(6, 6)].map(|it| spawn(&mut world, (Transform::at(it), square(16.0).solid())));
    assert_eq!(news(world.run(60), walker), [NO_WAY]);
    world.edit(|cx| cx.set_enabled::<Collider>(doors[1], false)).unwrap();
    world.run_until(400, |world| status(world, walker) == AgentStatus::Arrived);
    assert_eq!(news(&world, walker), [NO_WAY, AgentStatus::Arrived]);
}

#[test]
fn it_goes_on_when_a_room_streams_in() {
    let room = |x| Level::new().place(Prefab::new().with((at(x, 0.0), TileMap::new("map"))));
    let mut app = level_of(&["....", "...."], NavigationPlugin::new(16.0));
    let mut world = start(app.controller::<News>("News").level("between", room(-64.0)).level("far", room(-128.0)));
    world.edit(|cx| cx.add_level("far")).unwrap();
    let lure = spawn(&mut world, at(-120.0, 24.0));
    let walkers = [Goal::Point(vec2(-100.0, 8.0)), Goal::Actor(lure)].map(|goal| agent(&mut world, cell(1, 1), goal));
    world.run(40).edit(|cx| cx.add_level("between")).unwrap();
    world.run(150);
    assert_eq!(walkers.map(|it| news(&world, it)), [[NO_WAY, AgentStatus::Arrived]; 2]);
}

#[test]
fn searches_share_a_budget_of_steps_and_the_longest_waiting_goes_first() {
    let waits = |steps| {
        let mut world = world_of(&MAZE, steps);
        let walkers = [0, 1, 2].map(|y| agent(&mut world, cell(0, y), Goal::Point(cell(5, 2))));
        walkers.map(|it| {
            while status(&world, it) == AgentStatus::Planning {
                world.run(1);
            }
            world.tick()
        })
    };
    let ([one, two, three], [_, _, at_five]) = (waits(1), waits(5));
    assert!(one > 15 && two > one + 15 && three > two + 15, "{one}, {two}, {three}");
    assert_eq!((at_five, waits(8000)), (three.div_ceil(5), [1; 3]));
}

#[test]
fn a_goal_that_moves_in_every_tick_is_followed_however_small_the_budget() {
    let mut world = world_of(&MAZE, 3);
    let lure = spawn(&mut world, at(0.0, 0.0));
    let walkers = [agent(&mut world, cell(0, 0), Goal::None), agent(&mut world, cell(1, 0), Goal::Actor(lure))];
    for tick in 0..600 {
        let goal = cell(6, 0) + vec2(20.0 * math::sin(tick as f32 / 3.0), 0.0);
        put(&mut world, lure, goal.x, goal.y);
        write(&mut world, walkers[0], |agent: &mut Agent| agent.goal = Goal::Point(goal));
        world.run(1);
    }
    assert!(
        walkers.iter().all(|&it| place(&world, it).distance(cell(6, 0)) < 40.0),
        "{:?}",
        walkers.map(|it| place(&world, it))
    );
}

#[test]
fn it_arrives_at_the_nearest_side_of_a_solid_of_any_size_and_shape() {
    let shapes = [
        Shape::Box(Vec2::splat(16.0)),
        Shape::Box(vec2(32.0, 150.0)),
        Shape::Box(Vec2::splat(130.0)),
        Shape::Circle(50.0),
    ];
    for (shape, reach) in shapes.into_iter().flat_map(|shape| [(shape, 0.0), (shape, 20.0)]) {
        let (mut world, middle) = (field(21, 21), cell(10, 10));
        let base = spawn(&mut world, (Transform::at(middle), Collider::new(shape).solid()));
        let starts = [cell(0, 10), cell(20, 10), cell(10, 0), cell(10, 20), cell(0, 3)];
        let walkers = starts.map(|start| agent(&mut world, start, Goal::Actor(base)));
        for walker in walkers {
            world.edit(|cx| cx.of_mut::<Agent>(walker).unwrap().reach = reach);
        }
        world.run(120);
        for (walker, start) in walkers.into_iter().zip(starts) {
            assert_eq!(news(&world, walker), [AgentStatus::Arrived], "{shape:?} from {start}");
            assert!((place(&world, walker) - middle).normalize().dot((start - middle).normalize()) > 0.8);
        }
    }
}

#[test]
fn a_solid_is_a_wall_to_all_but_those_who_are_going_to_it() {
    let mut world = world_of(&["...#...", ".......", "...#..."], 8000);
    let door = spawn(&mut world, (Transform::at(cell(3, 1)), square(16.0).solid()));
    let lure = spawn(&mut world, Transform::at(cell(6, 0)));
    let knockers = [cell(0, 1), cell(6, 1)].map(|start| agent(&mut world, start, Goal::Actor(door)));
    let passer = agent(&mut world, cell(0, 0), Goal::Actor(lure));
    let bytes = world.run(5).to_bytes().unwrap();
    let mut copy = World::from_bytes(world.app(), &bytes).unwrap();
    for _ in 0..60 {
        copy.step(&Inputs::new());
    }
    assert_eq!(world.run(60).diff(&copy), Ok(vec![]));
    assert_eq!(knockers.map(|it| news(&world, it)), [[AgentStatus::Arrived]; 2]);
    assert_eq!(news(&world, passer), [NO_WAY]);
}

#[test]
fn a_chaser_arrives_each_time_that_it_catches_up_and_says_when_its_target_is_gone() {
    let mut world = world_of(&MAZE, 8000);
    let hero = spawn(&mut world, (Transform::at(cell(5, 2)), square(10.0), Body::default()));
    let chaser = agent(&mut world, cell(0, 0), Goal::Actor(hero));
    assert_eq!(news(world.run(200), chaser), [AgentStatus::Arrived]);
    put(&mut world, hero, 8.0, 104.0);
    assert!(place(world.run(200), chaser).distance(vec2(8.0, 104.0)) < 14.0);
    world.edit(|cx| cx.destroy(hero));
    assert_eq!(news(world.run(9), chaser)[1..], [AgentStatus::Arrived, AgentStatus::Stuck(Stuck::TargetGone)]);
}

fn closest(world: &World, agents: &[Actor]) -> f32 {
    let places: Vec<_> = agents.iter().map(|&it| place(world, it)).collect();
    let pairs = (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    pairs.map(|(a, b)| places[a].distance(places[b])).fold(f32::INFINITY, math::min)
}

#[test]
fn agents_that_cross_each_others_way_keep_clear_and_all_arrive() {
    for count in [2, 16] {
        let mut world = field(20, 20);
        let spot = |nth: u32| math::direction(nth as f32 * std::f32::consts::TAU / count as f32) * 120.0;
        let agents: Vec<_> =
            (0..count).map(|it| agent(&mut world, 160.0 + spot(it), Goal::Point(160.0 - spot(it)))).collect();
        for _ in 0..400 {
            assert!(closest(world.run(1), &agents) > 11.0, "{}", closest(&world, &agents));
        }
        assert!(agents.iter().all(|&it| news(&world, it) == [AgentStatus::Arrived]));
    }
}

#[test]
fn a_crowd_from_one_spot_spreads_out_and_gets_through_a_gap() {
    let mut rows = vec!["..........#............."; 12];
    (rows[5], rows[6]) = ("........................", "........................");
    let mut world = world_of(&rows, 8000);
    let hero = spawn(&mut world, Transform::at(cell(20, 3)));
    let agents: Vec<_> = (0..40).map(|_| agent(&mut world, cell(3, 9), Goal::Actor(hero))).collect();
    world.run(600);
    let far: Vec<_> =
        agents.iter().map(|&it| place(&world, it)).filter(|it| it.distance(cell(20, 3)) >= 80.0).collect();
    assert_eq!(far, []);
    assert!(closest(&world, &agents) > 10.0, "{}", closest(&world, &agents));
}

#[test]
fn it_says_when_it_makes_no_headway_and_goes_on_when_it_can() {
    let mut world = world_of(&["########", "........", "########"], 8000);
    let guard = spawn(&mut world, (Transform::at(cell(4, 1)), square(16.0).solid(), Body::default()));
    let walker = agent(&mut world, cell(0, 1), Goal::Point(cell(7, 1)));
    assert_eq!(news(world.run(130), walker), []);
    assert_eq!(news(world.run(120), walker), [AgentStatus::Stuck(Stuck::Blocked)]);
    world.edit(|cx| cx.destroy(guard));
    assert_eq!(status(world.run(10), walker), AgentStatus::Walking);
    assert_eq!(status(world.run(60), walker), AgentStatus::Arrived);
}

#[test]
fn it_obeys_pauses_culling_time_scales_and_being_disabled() {
    type Change = fn(&mut WorldCx, Actor) -> Result<(), Refusal>;
    let changes: [(f32, Change); 5] = [
        (0.0, |cx, _| {
            cx.set_paused(true);
            Ok(())
        }),
        (0.0, |cx, it| cx.set_culled(it, Cull::Simulation, true)),
        (0.0, |cx, it| cx.set_enabled::<Agent>(it, false)),
        (0.5, |cx, it| cx.set_time_scale(it, 0.5)),
        (0.0, |cx, it| Ok(cx.of_mut::<Agent>(it).map(|agent| agent.goal = Goal::None)?)),
    ];
    for (pace, change) in changes {
        let mut world = field(40, 1);
        let walker = agent(&mut world, cell(0, 0), Goal::Point(cell(39, 0)));
        let before = place(world.run(10), walker);
        world.edit(|cx| change(cx, walker)).unwrap();
        assert_near(place(world.run(180), walker) - before, 360.0 * pace, 0.0);
        assert_eq!(news(&world, walker), []);
    }
}

#[test]
fn a_goal_or_a_number_that_cannot_be_right_is_one_fault_that_names_the_agent() {
    type Mistake = fn(&mut Agent);
    let mistakes: [(&str, Mistake); 3] = [
        ("outside the map", |agent| agent.goal = Goal::Point(vec2(-500.0, 0.0))),
        ("its goal is", |agent| agent.goal = Goal::Point(Vec2::NAN)),
        ("its speed is NaN", |agent| agent.speed = f32::NAN),
    ];
    for (words, mistake) in mistakes {
        let mut world = field(40, 1);
        let walker = agent(&mut world, cell(0, 0), Goal::Point(cell(39, 0)));
        write(world.allow_faults().run(5), walker, mistake);
        let faults = world.run(90).faults();
        assert!(
            matches!(&faults[..], [it] if it.contains(words) && it.contains(&walker.to_string())),
            "{words}: {faults:?}"
        );
        assert!(place(&world, walker).x < 22.0);
    }
}

#[test]
fn the_editors_overlay_shows_the_selected_agents_ground_and_way() {
    let mut world = world_of(&["..#..", "~.#..", "....."], 8000);
    let walker = agent(&mut world, cell(1, 0), Goal::Point(cell(3, 0)));
    let draw = world.run(1).services::<Overlay>().next().unwrap().draw;
    let marks = draw(&world, Rect::new(0.0, 0.0, 80.0, 48.0), &[walker]);
    let area = |mark: &Mark| if let Mark::Fill(area, _) = mark { area.size().element_product() } else { 0.0 };
    assert_eq!(marks.iter().map(area).sum::<f32>(), 13.0 * 256.0);
    assert!(matches!(marks.last(), Some(Mark::Line(way, _)) if way[1..] == [cell(1, 2), cell(3, 2), cell(3, 0)]));
}
