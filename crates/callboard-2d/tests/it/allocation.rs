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
