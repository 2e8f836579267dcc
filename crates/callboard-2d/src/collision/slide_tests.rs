use glam::vec2;

use super::*;
use crate::{ColliderKind::*, Pose, Rect, Shape, collision::obstacles::Owner, geometry::tests::Dice};

const DT: f32 = 1.0 / 60.0;
const SHAPES: [Shape; 2] = [Shape::Box(vec2(12.0, 12.0)), Shape::Circle(6.0)];

struct Course(Vec<(Primitive, ColliderKind)>);

impl Obstacles for Course {
    fn near(&self, area: Rect, visit: &mut impl FnMut(Obstacle)) {
        let near = self.0.iter().enumerate().filter(|(_, (primitive, _))| primitive.bounds().intersects(&area));
        for (number, &(primitive, kind)) in near {
            let node = Actor::from_bits(1 << 32 | number as u64).unwrap();
            visit(Obstacle {
                owner: Owner { node, actor: node, is_tile: true, is_solved: false },
                primitive,
                kind,
                motion: Vec2::ZERO,
            });
        }
    }
}

impl Course {
    /// Tiles 16 wide: solid `#`, one-way `-`, and the slopes `/` and `\`.
    fn new(origin: Vec2, rows: &[&str]) -> Self {
        let mut primitives = Vec::new();
        for (y, row) in rows.iter().enumerate() {
            for (x, symbol) in row.chars().enumerate() {
                let cell = Rect::new(x as f32 * 16.0, y as f32 * 16.0, 16.0, 16.0).translated(origin);
                let [a, b, c, d] = cell.corners();
                primitives.extend(match symbol {
                    '#' => Some((Primitive::Box(cell), Solid)),
                    '-' => Some((Primitive::Box(cell), OneWay)),
                    '/' => Some((Primitive::Quad([b, c, d, d]), Solid)),
                    '\\' => Some((Primitive::Quad([a, c, d, d]), Solid)),
                    _ => None,
                });
            }
        }
        Self(primitives)
    }
}

struct Walker {
    shape: Shape,
    position: Vec2,
    last: Slide,
}

impl Walker {
    fn new(shape: Shape, position: Vec2) -> Self {
        let last = Slide::new(shape.primitive(position, &Pose::IDENTITY), Vec2::ZERO, 0.8);
        Self { shape, position, last }
    }

    fn step(&mut self, course: &Course, velocity: Vec2) {
        let fresh = Slide::new(self.shape.primitive(self.position, &Pose::IDENTITY), velocity, 0.8);
        self.last = Slide { floor: self.last.floor, drop_through: self.last.drop_through, ..fresh };
        self.last.run(course, DT);
        self.position += self.last.moved;
    }

    fn walk(&mut self, course: &Course, speed: f32, gravity: f32) {
        self.step(course, vec2(speed, self.last.velocity.y + gravity * DT));
    }
}

#[test]
fn a_body_never_snags_on_the_seams_of_a_floor() {
    let mut dice = Dice(4);
    for round in 0..120 {
        let origin = dice.point([100.0, 5_000.0, 500_000.0][round % 3]);
        let course = Course::new(origin, &[&["#", "-"][round / 2 % 2].repeat(60)]);
        let mut body = Walker::new(SHAPES[round % 2], origin + vec2(480.0, -6.0));
        let (speed, gravity) = (dice.between(-400.0, 400.0), [0.0, 1.0, 30.0, 2000.0][dice.below(4) as usize]);
        for _ in 0..60 {
            body.walk(&course, speed, gravity);
            assert!(body.last.floor.is_some() && body.last.wall.is_none(), "round {round}");
            assert!((body.last.moved.x - speed * DT).abs() <= body.last.primitive.tolerance(), "round {round}");
            assert!((body.position.y - origin.y + 6.0).abs() <= body.last.primitive.tolerance(), "round {round}");
        }
    }
}

#[test]
fn a_body_pressed_to_a_wall_slides_over_its_seams() {
    let course = Course::new(Vec2::ZERO, &["#"; 60]);
    for shape in SHAPES {
        for speed in [-333.0, 7.0, 200.0] {
            let mut body = Walker::new(shape, vec2(-6.0, 480.0));
            for _ in 0..60 {
                body.step(&course, vec2(90.0, speed));
                assert!(body.last.wall.is_some() && body.last.floor.is_none() && body.last.ceiling.is_none());
            }
            assert!(body.position.distance(vec2(-6.0, 480.0 + speed)) < 0.05, "{}", body.position);
        }
    }
}

#[test]
fn a_body_fits_a_passage_of_its_own_height() {
    let course = Course::new(Vec2::ZERO, &["  ########", "", "##########"]);
    let mut body = Walker::new(Shape::Box(vec2(16.0, 16.0)), vec2(8.0, 24.0));
    (0..60).for_each(|_| body.walk(&course, 130.0, 900.0));
    assert!(body.position.distance(vec2(138.0, 24.0)) < 0.01);
}

#[test]
fn no_speed_takes_a_body_into_a_solid_or_out_of_a_room() {
    let mut dice = Dice(5);
    for round in 0..60 {
        let walls = [(-100.0, -100.0, 200.0, 0.5), (-100.0, 100.0, 200.0, 0.5)];
        let walls = walls.into_iter().flat_map(|(x, y, w, h)| [Rect::new(x, y, w, h), Rect::new(y, x, h, w)]);
        let mut body = Walker::new(SHAPES[round % 2], Vec2::ZERO);
        let clutter = (0..25)
            .map(|_| dice.primitive(95.0))
            .filter(|primitive| primitive.penetration(&body.last.primitive).depth < 0.0);
        let course = Course(walls.map(Primitive::Box).chain(clutter).map(|primitive| (primitive, Solid)).collect());
        let mut travelled = 0.0;
        for _ in 0..20 {
            let velocity = dice.point([100.0, 1e3, 1e5][round % 3]);
            for _ in 0..5 {
                body.step(&course, velocity);
                travelled += body.last.moved.length();
                assert!(body.position.abs().cmplt(Vec2::splat(94.6)).all(), "round {round}");
                for (primitive, _) in &course.0 {
                    assert!(body.last.here().penetration(primitive).depth < 0.02, "round {round}: {primitive:?}");
                }
            }
        }
        assert!(travelled > 30.0);
    }
}

#[test]
fn a_one_way_platform_holds_only_from_above_and_can_be_dropped_through() {
    let course = Course::new(Vec2::ZERO, &["---"]);
    for shape in SHAPES {
        let mut body = Walker::new(shape, vec2(-20.0, 8.0));
        (0..60).for_each(|_| body.walk(&course, 90.0, 0.0));
        assert!(body.position.distance(vec2(70.0, 8.0)) < 1e-3);

        let mut body = Walker::new(shape, vec2(24.0, 40.0));
        body.step(&course, vec2(0.0, -400.0));
        (0..120).for_each(|_| body.walk(&course, 0.0, 900.0));
        assert!(body.last.floor.is_some() && (body.position.y + 6.0).abs() < 0.01);

        body.last.drop_through = true;
        (0..30).for_each(|_| body.walk(&course, 0.0, 900.0));
        assert!(body.position.y > 40.0);
    }
}

#[test]
fn a_body_walks_over_a_hill_without_leaving_it_and_stands_still_on_it() {
    let course = Course::new(Vec2::ZERO, &["    /#\\", "   /###\\", "############"]);
    for shape in SHAPES {
        let mut body = Walker::new(shape, vec2(8.0, 26.0));
        for tick in 0..80 {
            body.walk(&course, 120.0, 900.0);
            assert!(body.last.floor.is_some() && body.last.wall.is_none(), "{shape:?} at tick {tick}");
            let before = body.position;
            (0..5).for_each(|_| body.walk(&course, 0.0, 900.0));
            assert!(body.position.distance(before) < 0.01);
        }
        assert!(body.position.distance(vec2(168.0, 26.0)) < 0.05, "{}", body.position);
    }
}

#[test]
fn a_body_set_down_too_deep_is_lifted_straight_out() {
    let course = Course::new(Vec2::ZERO, &["####"]);
    let mut body = Walker::new(SHAPES[0], vec2(12.0, -2.0));
    body.step(&course, Vec2::ZERO);
    assert_eq!(body.position, vec2(12.0, -6.0));
}

#[test]
fn a_slope_that_is_too_steep_cannot_be_climbed() {
    let mut course = Course::new(Vec2::ZERO, &["########"]);
    course.0.push((Primitive::Quad([vec2(40.0, 0.0), vec2(90.0, -90.0), vec2(90.0, 0.0), vec2(90.0, 0.0)]), Solid));
    for shape in SHAPES {
        for start in [vec2(10.0, -6.0), vec2(50.0, -60.0)] {
            let mut body = Walker::new(shape, start);
            (0..120).for_each(|_| body.walk(&course, 300.0, 900.0));
            assert!(body.last.floor.is_some() && body.last.wall.is_some(), "{shape:?} from {start}");
            assert!((body.position.y + 6.0).abs() < 0.01, "{}", body.position);
        }
    }
}
