//! Fifty rooms of eight play over real sockets on loopback, with delay and loss, against `serve` in a process of its own.
//! Clients are killed and come back, and halfway through one room hangs. The game is tiny, so that 400 clients fit on a core.
//!
//! `net_soak [MINUTES]` prints the server's memory and lateness each minute. It needs Linux.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpStream},
    process::{Command as Process, ExitCode, Stdio},
    time::{Duration, Instant},
};

use facade::{Rng, net::*, prelude::*};

const ROOMS: usize = 50;
const PLAYERS: usize = 8;
const FRAME: Duration = Duration::from_nanos(16_666_667);
const HOP: Button = Button::new("hop");

#[derive(Clone, Default, Serialize, Deserialize)]
struct Pawn {
    hops: u32,
    height: f32,
}

impl Controller for Pawn {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let hops = cx.input().pressed(HOP);
        self.hops += u32::from(hops);
        self.height = self.height * 0.9 + f32::from(u8::from(hops));
        Ok(())
    }
}

/// The command that makes a room hang, on the server alone.
#[derive(Clone, Serialize, Deserialize)]
struct Hang;

fn is_server() -> bool {
    std::env::args().nth(1).is_some_and(|first| first == "serve")
}

#[derive(Clone, Serialize, Deserialize)]
struct Referee;

impl System for Referee {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.react_to_event(|_, joined: &PlayerJoined, cx| {
            let pawn = cx.spawn(Spawn::new(Pawn::default()))?;
            Ok(cx.possess(joined.player, pawn)?)
        });
        this.react_to_event(|_, _: &Command<Hang>, _| {
            while is_server() {
                std::thread::sleep(FRAME);
            }
            Ok(())
        });
    }
}

fn app() -> Result<App, facade::BuildError> {
    let mut app = App::builder();
    app.name("Soak").build_id("1").button(HOP, ["Z"]).controller::<Pawn>("Pawn");
    app.command::<Hang>("Hang").system("Referee", Referee).build()
}

struct Guest {
    pass: Pass,
    /// `None` from when it is killed until `returns_at`.
    client: Option<Client>,
    returns_at: Duration,
}

fn main() -> Result<ExitCode> {
    if is_server() {
        return Ok(facade::main(app()));
    }
    let length = Duration::from_secs_f64(60.0 * std::env::args().nth(1).map_or(Ok(10.0), |minutes| minutes.parse())?);
    let flags = "serve --listen 127.0.0.1:0 --metrics 0 --rejoin-time 30 --idle 30".split(' ');
    let mut server =
        Process::new(std::env::current_exe()?).args(flags).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let mut log = BufReader::new(server.stderr.take().expect("it is piped")).lines().map_while(Result::ok);
    let mut address_after = |text: &str| -> SocketAddr {
        let address = log.find_map(|line| line.split_once(text)?.1.trim_end_matches("/metrics").parse().ok());
        address.expect("the server has started")
    };
    let (metrics, address) = (address_after("http://"), address_after("listening on "));
    let is_news = |line: &String| ["hangs", "draining", "behind", "refused"].iter().any(|word| line.contains(word));
    let log = std::thread::spawn(move || log.filter(is_news).for_each(|line| println!("server:{line}")));

    play(address, length, |time| report(time, metrics, server.id()))?;
    let status = server.wait()?;
    log.join().expect("printing does not panic");
    println!("the server has exited by itself, with {status}");
    Ok(ExitCode::SUCCESS)
}

fn play(server: SocketAddr, length: Duration, mut report: impl FnMut(Duration) -> Result) -> Result {
    let (app, mut rng, mut link) = (app()?, Rng::new(1, 1), Conditions::default());
    (link.round_trip, link.jitter, link.loss) = (Duration::from_millis(100), Duration::from_millis(15), 0.05);
    let guests = (0..ROOMS * PLAYERS).map(|number| Guest {
        pass: Pass::new(format!("room-{}", number / PLAYERS)).name(format!("player-{number}")),
        client: None,
        returns_at: FRAME * number as u32 / 2,
    });
    let mut guests: Vec<_> = guests.collect();
    let (mut kills, mut desyncs, mut told, mut has_hung, mut reports) = (0, 0, 0, false, 1);
    let (start, mut last) = (Instant::now(), Duration::ZERO);
    while guests.iter().any(|guest| guest.client.is_some()) || last < length {
        std::thread::sleep((last + FRAME).saturating_sub(start.elapsed()));
        let now = start.elapsed();
        let elapsed = now - std::mem::replace(&mut last, now);
        for (number, guest) in guests.iter_mut().enumerate() {
            let is_doomed = number < PLAYERS;
            let Some(client) = &mut guest.client else {
                if now >= guest.returns_at && now < length {
                    let socket = SimulatedLink::new(Udp::towards(server)?, link, rng.u64())?;
                    guest.client =
                        Some(Client::new(&app, socket, server, guest.pass.clone(), ClientSettings::default())?);
                }
                continue;
            };
            client.pad().set(HOP, rng.chance(0.03))?;
            if is_doomed && now > length / 2 && !std::mem::replace(&mut has_hung, true) {
                client.pad().command(Hang);
            }
            if now >= length {
                client.leave();
            }
            client.update(elapsed);
            guest.returns_at = match client.status() {
                Status::Ended(Reason::RoomFailed(_)) if is_doomed => {
                    told += 1;
                    length
                }
                Status::Ended(Reason::Left) => length,
                Status::Ended(reason) => panic!("client {number} has ended: {reason}"),
                // Some come back before the server has missed them, and some after.
                Status::Playing if !is_doomed && rng.chance(0.0001) => {
                    kills += 1;
                    now + Duration::from_secs(rng.below(20).into())
                }
                _ => continue,
            };
            desyncs += client.stats().desyncs;
            guest.client = None;
        }
        if now >= length * reports / 10 && reports <= 10 {
            reports += 1;
            report(now)?;
        }
    }
    println!("{kills} clients were killed; {told} were told of the hang; {desyncs} desyncs");
    assert_eq!((told, desyncs), (PLAYERS, 0));
    Ok(())
}

fn report(time: Duration, metrics: SocketAddr, server: u32) -> Result {
    let (mut stream, mut page) = (TcpStream::connect(metrics)?, String::new());
    stream.write_all(b"GET /metrics HTTP/1.1\r\n\r\n")?;
    stream.read_to_string(&mut page)?;
    let status = fs::read_to_string(format!("/proc/{server}/status"))?;
    let value = |text: &str, name: &str| -> f64 {
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok());
        value.unwrap_or_else(|| panic!("there is no {name}"))
    };
    let metric = |name: &str| value(&page, &format!("callboard_{name} "));
    let within = |seconds| {
        100.0 * metric(&format!("lateness_seconds_bucket{{le=\"{seconds}\"}}")) / metric("lateness_seconds_count")
    };
    println!(
        "{:4} s: {} rooms, {} players, {:.1} MB, {} threads; begun within 5 ms {:.2}%, within 25 ms {:.2}%; {} ticks dropped; {} desyncs",
        time.as_secs(),
        metric("rooms"),
        metric("players"),
        value(&status, "VmRSS:") / 1024.0,
        value(&status, "Threads:"),
        within(0.005),
        within(0.025),
        metric("dropped_ticks_total"),
        metric("desyncs_total"),
    );
    Ok(())
}
