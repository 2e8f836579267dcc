//! Two players who push one pile of crates over a bad network, on virtual time.

use std::time::Duration;

use callboard::{net::*, physics::*, prelude::*};

const FRAME: Duration = Duration::from_nanos(16_666_667);
const WALK: Axis = Axis::new("walk");
const JUMP: Button = Button::new("jump");

#[derive(Clone, Serialize, Deserialize)]
struct Pusher {
    /// The ticks in which it has pushed a crate sideways.
    pushes: u32,
}

impl Controller for Pusher {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.pushes += u32::from(cx.contacts(cx.me()).any(|touch| touch.impulse(cx).x.abs() > 1.0));
        let (walk, jumps) = (cx.input().axis(WALK), cx.input().pressed(JUMP));
        let body = cx.get_mut::<Body>()?;
        body.velocity.x = 90.0 * walk;
        if jumps && body.on_ground() {
            body.velocity.y = -260.0;
        }
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Welcome;

impl System for Welcome {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.react_to_event(|_, joined: &PlayerJoined, cx| {
            let (place, mut body) =
                (vec2(f32::from(joined.player.seat()) * 200.0 - 100.0, -90.0), Body::default().gravity(600.0));
            body.mass = 3.0;
            let pusher = cx.spawn((Transform::at(place), Collider::default().solid(), body, Pusher { pushes: 0 }))?;
            Ok(cx.possess(joined.player, pusher)?)
        });
    }
}

fn app() -> Result<App, BuildError> {
    let block =
        |x, y, width, height| (Transform::at(vec2(x, y)), Collider::new(Shape::Box(vec2(width, height))).solid());
    let mut level = Level::new();
    for wall in [block(0.0, 20.0, 400.0, 40.0), block(-170.0, -200.0, 40.0, 400.0), block(170.0, -200.0, 40.0, 400.0)] {
        level = level.place(Prefab::new().with(wall));
    }
    for (row, column) in (0..4).flat_map(|row| (row..4).map(move |column| (row as f32, column as f32))) {
        let place = block(column * 15.0 - row * 7.5 - 22.0, -7.0 - row * 14.0, 14.0, 14.0);
        level = level.place(Prefab::new().with((place, RigidBody::default().friction(0.3))));
    }
    let mut app = App::builder();
    app.plugin(PhysicsPlugin::new(vec2(0.0, 600.0))).controller::<Pusher>("Pusher").system("Welcome", Welcome);
    app.axis(WALK, ["A"], ["D"]).button(JUMP, ["Space"]).level("pit", level).first_level("pit");
    app.autopilot(|world, player, pad| {
        let beat = world.tick() + 97 * u64::from(player.seat());
        pad.set_axis(WALK, if beat % 331 < 165 { 1.0 } else { -1.0 })?;
        Ok(pad.set(JUMP, beat % 140 < 5)?)
    });
    app.build()
}

/// `CALLBOARD_PILE_SECONDS` sets how long they play.
#[test]
fn two_clients_push_one_pile_of_crates_with_no_desync() -> Result {
    let seconds: u32 = std::env::var("CALLBOARD_PILE_SECONDS").map_or(Ok(10), |seconds| seconds.parse())?;
    let (app, network, mut link) = (app()?, MemoryNetwork::new(), Conditions::default());
    (link.round_trip, link.jitter, link.loss) = (Duration::from_millis(150), Duration::from_millis(20), 0.1);
    let mut server = Server::new(&app, network.socket(), ServerSettings::default())?;
    let mut clients = Vec::new();
    let run = |server: &mut Server, clients: &mut [Client], frames| {
        for _ in 0..frames {
            server.update(FRAME);
            clients.iter_mut().for_each(|client| _ = client.frame(FRAME));
        }
    };
    // The second joins while the pile is falling over.
    for (number, frames) in [(0, 120), (1, 60 * seconds)] {
        let socket = SimulatedLink::new(network.socket(), link, number)?;
        let mut client = Client::new(&app, socket, server.address(), Pass::new("pit"), ClientSettings::default())?;
        client.set_autopilot(true)?;
        clients.push(client);
        run(&mut server, &mut clients, frames);
    }

    let world = server.room("pit").unwrap();
    let pushes: Vec<_> = world.actors::<Pusher>().map(|it| world.of::<Pusher>(it).unwrap().pushes).collect();
    assert!(pushes.len() == 2 && pushes.iter().all(|&ticks| ticks > 2 * seconds), "{pushes:?}");
    let (checksum, faults) = (world.checksum(), world.fault_count());
    server.shut_down();
    run(&mut server, &mut clients, 60);
    for client in &clients {
        assert_eq!(client.confirmed().unwrap().checksum(), checksum);
        assert!(client.stats().rollbacks > 0);
        assert_eq!((client.stats().desyncs, faults + client.world().unwrap().fault_count()), (0, 0));
    }
    Ok(())
}
