use crate::support::*;

#[test]
fn a_steady_tick_allocates_nothing() {
    let mut world = World::new(&app().build().unwrap(), 0);
    spawn(&mut world, TileMap::new("room"));
    spawn(&mut world, (at(30.0, 0.0), square(12.0), Body::default().gravity(900.0)));
    let balls: Vec<_> = (0..200)
        .map(|n| {
            let collider = if n % 2 == 0 { square(6.0).stay() } else { Collider::new(Shape::Circle(2.0)).swept() };
            let drift = Drift(math::direction(n as f32) * 3.0);
            spawn(&mut world, (at((n % 20) as f32 * 9.0, (n / 20) as f32 * 9.0), collider, drift, Ear))
        })
        .collect();
    let (inputs, mut events) = (Inputs::new(), 0);
    let mut there_and_back = || {
        for tick in 1..=40 {
            world.step(&inputs);
            world.edit(|cx| {
                assert_ne!(cx.overlaps(Shape::Circle(30.0), vec2(50.0, 30.0), Filter::ALL).len(), 0);
                cx.cast_ray(vec2(-200.0, 5.0), vec2(900.0, 40.0), Filter::ALL).unwrap();
                events += cx.resource_mut::<Log>().unwrap().0.drain(..).count();
                if tick % 20 == 0 {
                    balls.iter().for_each(|&ball| cx.of_mut::<Drift>(ball).unwrap().0 *= -1.0);
                }
            });
        }
    };
    (0..3).for_each(|_| there_and_back());
    assert_eq!(allocation_counter::measure(there_and_back).count_total, 0);
    assert!(events > 10_000);
}

#[test]
fn carrying_crushing_and_changing_animations_allocate_nothing() {
    let mut world = World::new(&app().build().unwrap(), 0);
    let lift = spawn(&mut world, (at(0.0, 10.0), slab(200.0, 8.0).solid(), Drift(vec2(1.0, -1.0))));
    spawn(&mut world, (at(-50.0, -30.0), slab(60.0, 8.0).solid()));
    let sprite = Sprite::new("sheet").region(CELL);
    let riders = [(-50.0, 0.0), (50.0, 0.0), (50.0, -12.0)].map(|(x, y)| {
        spawn(&mut world, (at(x, y), square(12.0).solid(), Body::default().gravity(900.0), sprite.clone()))
    });
    let (inputs, mut crushed) = (Inputs::new(), 0);
    let mut up_and_down = || {
        for tick in 1..=60 {
            world.step(&inputs);
            crushed += usize::from(world.of::<Body>(riders[0]).unwrap().is_crushed());
            let animation = (tick % 3 > 0).then(|| Animation::new(tick, 2, 8.0));
            write(&mut world, riders[1], |sprite: &mut Sprite| sprite.animation = animation);
            if tick % 30 == 0 {
                write(&mut world, lift, |drift: &mut Drift| drift.0 *= -1.0);
            }
        }
    };
    (0..2).for_each(|_| up_and_down());
    assert_eq!(allocation_counter::measure(up_and_down).count_total, 0);
    assert!(crushed > 30, "{crushed}");
}

#[test]
fn a_restored_world_reuses_the_buffers_of_its_colliders() {
    let mut world = World::new(&app().build().unwrap(), 0);
    (0..500).for_each(|n| _ = spawn(&mut world, (at(n as f32 * 9.0, 0.0), square(6.0), Drift(Vec2::Y))));
    let (inputs, snapshot) = (Inputs::new(), world.snapshot());
    let mut roll_back = || {
        world.restore(&snapshot);
        allocation_counter::measure(|| (0..3).for_each(|_| world.step(&inputs))).bytes_total
    };
    let (first, later) = (roll_back(), [(); 4].map(|()| roll_back())[3]);
    assert!(first > 50_000 && later < 1_000, "{first}, and then {later}");
}

#[test]
fn rewriting_a_controller_again_allocates_nothing_and_a_tree_that_does_not_fit_changes_nothing() {
    let mut world = World::new(&app().build().unwrap(), 0);
    let node = spawn(&mut world, at(1.0, 2.0));
    let turn = |to: Value| Value::Struct(vec![("rotation".into(), to)]);
    world.edit(|cx| {
        let mut rewrite = |patch: &Value| cx.rewrite(node, "Transform", |tree| tree.merge(patch));
        let [first, second, wrong] = [Value::F32(1.0), Value::F32(2.0), Value::Bool(true)].map(turn);
        rewrite(&first).unwrap();
        assert_eq!(allocation_counter::measure(|| rewrite(&second).unwrap()).count_total, 0);
        assert!(rewrite(&wrong).unwrap_err().to_string().contains("`Transform`"));
    });
    assert_eq!(*world.of::<Transform>(node).unwrap(), at(1.0, 2.0).rotation(2.0));
}

#[test]
fn a_text_that_is_no_longer_shown_is_forgotten_and_one_that_stays_is_shaped_once() {
    let mut world = World::new(&app().build().unwrap(), 0);
    world.on_render(|cx| {
        let text = Draw::text(format!("The clock shows {}", cx.clock()), 10.0);
        assert!(cx.local::<DrawList>().measure(&text).size.x > 0.0);
        Ok(())
    });
    let mut show = |clocks: &mut dyn Iterator<Item = u32>| {
        allocation_counter::measure(|| clocks.for_each(|clock| world.render(Frame::new(clock.into(), 0.0))))
    };
    show(&mut [0; 300].into_iter());
    let [short, long] = [10, 1000].map(|frames| show(&mut std::iter::repeat_n(0, frames)).count_total);
    assert_eq!(long, 100 * short, "each frame costs the same");

    let kept = show(&mut (1..2000).chain([0; 300])).bytes_current;
    assert!(kept < 2000, "{kept} bytes");
}
