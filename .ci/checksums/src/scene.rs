//! Balls that fall through spinning paddles: rotation, trigonometry, random numbers, contacts, casts and sliding.

use callboard::prelude::*;

#[derive(Clone, Serialize, Deserialize)]
struct Paddle {
    turn: f32,
}

impl Controller for Paddle {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let angle = self.turn * cx.dt();
        let transform = cx.get_mut::<Transform>()?;
        transform.rotation = math::wrap_angle(transform.rotation + angle);
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Ball;

impl Controller for Ball {
    fn describe(this: &mut Describe<Self>) {
        this.on(Self::bounce);
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        if cx.get::<Body>()?.on_ground() {
            cx.resource_mut::<Tally>()?.landings += 1;
        }
        Ok(())
    }
}

impl Ball {
    fn bounce(&mut self, contact: &ContactEnter, cx: &mut Cx) -> Result {
        let (here, Ok(there)) = (cx.world_position(cx.me())?, cx.world_position(contact.other)) else { return Ok(()) };
        let angle = math::atan2(here.y - there.y, here.x - there.x) + cx.rng().float(-0.3..0.3);
        let speed = 60.0 * math::pow(1.5 + cx.rng().unit(), 1.3) + math::ln(1.0 + here.length());
        cx.get_mut::<Body>()?.velocity = math::direction(angle) * speed;
        cx.get_mut::<Transform>()?.rotation = angle;
        cx.resource_mut::<Tally>()?.bounces += 1;
        Ok(())
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Tally {
    bounces: u32,
    landings: u32,
    sightings: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Fountain;

impl System for Fountain {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.in_phase(Phase::BeforeSimulate, |_, cx| {
            if cx.rng().chance(0.25) {
                let (x, radius) = (cx.rng().float(-90.0..90.0), cx.rng().float(2.0..6.0));
                let parts = (Transform::at(vec2(x, -120.0)), Collider::new(Shape::Circle(radius)).swept());
                let ball = cx.spawn((parts, Body::default().gravity(300.0), Ball))?;
                cx.set_life_span_of(ball, secs(3.0));
            }
            let beam = math::direction(cx.time().as_secs_f32()) * 90.0;
            let seen = cx.cast_ray(vec2(0.0, -60.0), beam, Mask::ALL).is_some();
            cx.resource_mut::<Tally>()?.sightings += u32::from(seen);
            Ok(())
        });
    }
}

pub fn app() -> Result<App, BuildError> {
    let plank = |width| Collider::new(Shape::Box(vec2(width, 6.0)));
    let mut level = Level::new().place(Prefab::new().with((Transform::at(vec2(0.0, 80.0)), plank(900.0).solid())));
    for (x, turn) in [(-70.0, 2.1), (0.0, -1.3), (70.0, 3.7)] {
        let tip = Prefab::new().with((Transform::at(vec2(28.0, 0.0)).rotation(0.7), plank(14.0)));
        level = level.place(Prefab::new().with((Transform::at(vec2(x, 0.0)), plank(50.0), Paddle { turn })).part(tip));
    }
    let mut app = App::builder();
    app.plugin(Plugin2d).controller::<Paddle>("Paddle").controller::<Ball>("Ball");
    app.resource("Tally", Tally::default()).system("Fountain", Fountain);
    app.level("scene", level).first_level("scene").build()
}

/// A scene in which nothing happened would agree everywhere.
pub fn check_it_was_busy(world: &World) -> Result {
    let &Tally { bounces, landings, sightings } = world.resource()?;
    if bounces.min(landings).min(sightings) < 20 {
        return Err(Error::msg(format_args!("only {bounces} bounces, {landings} landings and {sightings} sightings")));
    }
    Ok(())
}
