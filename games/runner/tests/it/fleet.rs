//! `serve` as an operator runs it: with metrics, a JSON log, and a stand-in for Agones.

use std::{
    io::{Read, Write},
    net::{TcpStream, UdpSocket},
    process::Stdio,
    time::Duration,
};

use serde_json::Value;

use crate::{
    agones_stand_in::{Mood, PUBLIC_PORT, StandIn},
    commands::Shell,
    processes::{Running, assert_same_world, join},
};

fn serve(shell: &Shell, agones: &StandIn, flags: &str) -> Running {
    let mut command = shell.command(&format!("serve --agones --listen 127.0.0.1:0 --json {flags}"));
    command.env("AGONES_SDK_HTTP_PORT", agones.port.to_string());
    Running::spawn(command)
}

fn port_of(address: &str) -> u16 {
    address.rsplit(':').next().unwrap().parse().unwrap()
}

#[test]
fn a_match_is_allocated_joined_counted_and_followed_by_a_shutdown() {
    let (shell, agones) = (Shell::new(), StandIn::start(Mood::Down));
    shell.run("token --new-key key");
    let mut server = serve(&shell, &agones, "--key key --ticks 240 --rooms 4");
    agones.until(|server| server.refused > 1);
    agones.get().mood = Mood::Working;
    let address = server.wait_for("listening on ");
    agones.until(|server| server.state == "Ready" && server.capacity == 4 && server.health >= 2);

    let mut token = shell.command("token --key key --allocation - --room finals --name ann --out ann.token");
    let mut token = token.stdin(Stdio::piped()).spawn().unwrap();
    token.stdin.take().unwrap().write_all(agones.allocate(port_of(&address)).as_bytes()).unwrap();
    assert!(token.wait().unwrap().success());
    let mut ann = join(&shell, "--token ann.token");
    agones.until(|server| server.players == ["ann"]);
    assert_eq!(agones.get().rooms, 1);

    assert_same_world(&server.finish(0), &ann.finish(0));
    let end = agones.get();
    assert_eq!((&*end.state, end.rooms, end.capacity, end.players.len()), ("Shutdown", 0, 0, 0));
}

#[test]
fn a_token_may_name_the_port_that_agones_gives_out() {
    use callboard::net::{Client, Key, Pass, Socket, Status, Token, Udp};

    /// What a node does with the port of a pod.
    struct Forwarded(Udp, std::net::SocketAddr);
    impl Socket for Forwarded {
        fn address(&self) -> std::net::SocketAddr {
            self.0.address()
        }
        fn send(&mut self, _: std::net::SocketAddr, datagram: &[u8]) {
            self.0.send(self.1, datagram);
        }
        fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, std::net::SocketAddr)> {
            self.0.receive(buffer).map(|(length, _)| (length, ([127, 0, 0, 1], PUBLIC_PORT).into()))
        }
    }

    let (shell, agones, key) = (Shell::new(), StandIn::start(Mood::Working), Key::generate());
    let mut server = serve(shell.write("key", key.to_text()), &agones, "--key key --idle 120");
    let pod = server.wait_for("listening on ").parse().unwrap();
    let token = Token::issue(&key, ([127, 0, 0, 1], PUBLIC_PORT).into(), Pass::new("main"), Duration::from_secs(600));
    let socket = Forwarded(Udp::towards(pod).unwrap(), pod);
    let mut client = Client::with_token(&runner::app().unwrap(), socket, token.unwrap(), Default::default()).unwrap();
    while client.status() == Status::Connecting {
        std::thread::sleep(Duration::from_millis(10));
        client.update(Duration::from_millis(2));
    }
    assert!(matches!(client.status(), Status::Loading(_) | Status::Playing), "{client:?}");
}

#[test]
fn an_allocated_room_that_nobody_joins_is_given_back() {
    let (shell, agones) = (Shell::new(), StandIn::start(Mood::Working));
    let _server = serve(&shell, &agones, "--join-time 1 --idle 120");
    agones.until(|server| server.state == "Ready");
    agones.allocate(1);
    agones.allocate(1);
    agones.get().players.push("expected".into());
    agones.until(|server| server.rooms == 0 && server.players.is_empty() && server.state == "Ready");
}

#[cfg(unix)]
#[test]
fn a_failing_agones_ends_no_match_and_sigterm_lets_the_match_finish() {
    let (shell, agones) = (Shell::new(), StandIn::start(Mood::Working));
    let mut server =
        serve(&shell, &agones, "--drain-time 600 --rejoin-time 0 --join-time 1 --record replays --idle 120");
    let address = server.wait_for("listening on ");
    agones.until(|server| server.state == "Ready");
    // Nothing was allocated for this room, so the server counts it itself.
    let mut ann = join(&shell, &format!("{address} --room finals"));
    let is_true = |server: &crate::agones_stand_in::GameServer| {
        (&*server.state, server.rooms) == ("Allocated", 1) && server.players == ["finals/0"]
    };
    agones.until(is_true);
    for mood in [Mood::Down, Mood::Failing, Mood::Mute] {
        let mut state = agones.get();
        (state.mood, state.refused, state.state, state.rooms) = (mood, 0, "Scheduled".into(), 0);
        state.players.clear();
        drop(state);
        agones.until(|server| server.refused > 3);
        agones.get().mood = Mood::Working;
        agones.until(is_true);
    }

    server.signal("TERM");
    agones.until(|server| server.capacity == 1);
    let mut late = join(&shell, &format!("{address} --room other"));
    late.finish(1);
    assert!(late.log.contains("opens no new room"), "{}", late.log);
    assert!(is_true(&agones.get()));
    ann.signal("INT");
    assert_eq!(ann.finish(130)["desyncs"], 0);
    assert_eq!(server.finish(0)["players"], 1);
    assert_eq!(
        (&*agones.get().state.clone(), shell.0.path().join("replays").read_dir().unwrap().count()),
        ("Shutdown", 1)
    );
}

#[cfg(unix)]
#[test]
fn a_match_that_outlasts_the_drain_time_is_ended_properly() {
    let (shell, agones) = (Shell::new(), StandIn::start(Mood::Working));
    let mut server = serve(&shell, &agones, "--drain-time 0.5 --idle 120");
    let mut ann = join(&shell, &server.wait_for("listening on "));
    server.wait_for("has joined the game");
    server.signal("TERM");
    assert_same_world(&server.finish(0), &ann.finish(0));
    assert_eq!(agones.get().state, "Shutdown");
}

#[test]
fn an_allocation_is_read_as_tools_save_it_and_a_failed_one_is_refused_with_its_state() {
    let (shell, agones) = (Shell::new(), StandIn::start(Mood::Working));
    shell.run("token --new-key key");
    let json = agones.allocate(7654);
    let from_power_shell: Vec<u8> = format!("\u{feff}{json}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let from_the_service = r#"{"gameServerName":"a","address":"127.0.0.1","ports":[{"name":"default","port":7654}]}"#;
    for bytes in [json.as_bytes(), &from_power_shell, from_the_service.as_bytes()] {
        let token = shell.write("a.json", bytes).run("token --key key --allocation a.json").out;
        assert_eq!(callboard::net::Token::from_text(&token).unwrap().server().to_string(), "127.0.0.1:7654");
    }
    for (text, message) in [
        (r#"{"status":{"state":"UnAllocated","gameServerName":""}}"#, "the state is `UnAllocated`"),
        (r#"{"kind":"GameServerAllocation","spec":{}}"#, "it has no address and port"),
        ("status:\n  state: Allocated", "not the JSON of a GameServerAllocation"),
    ] {
        let outcome = shell.write("a.json", text).run("token --key key --allocation a.json");
        assert!(outcome.code == Some(1) && outcome.errors.contains(message) && outcome.out.is_empty(), "{outcome:?}");
    }
}

#[test]
fn metrics_are_on_loopback_the_log_is_json_and_neither_holds_a_secret() {
    let shell = Shell::new();
    shell.run("token --new-key key");
    let mut server =
        Running::start(&shell, "serve --listen 127.0.0.1:0 --key key --metrics 0 --log-format json --ticks 180");
    let mut value_after = |text| server.wait_for(text).split(['"', '/']).next().unwrap().to_owned();
    let (metrics, address) = (value_after("metrics are at http://"), value_after("listening on "));
    assert!(metrics.starts_with("127.0.0.1:"));
    shell.run(&format!(r#"token --key key --server {address} --room Valhalla --name Wil"helm --out token"#));
    let _client = join(&shell, "--token token");

    // A connection that says nothing holds up no other.
    let _silent = TcpStream::connect(&metrics).unwrap();
    let scrape = || {
        let (mut stream, mut page) = (TcpStream::connect(&metrics).unwrap(), String::new());
        stream.write_all(b"GET /metrics HTTP/1.1\r\nHost: pod\r\n\r\n").unwrap();
        stream.read_to_string(&mut page).unwrap();
        std::thread::sleep(Duration::from_millis(20));
        page
    };
    let page = std::iter::repeat_with(scrape).find(|page| page.contains("\ncallboard_players 1\n")).unwrap();
    assert!(page.starts_with("HTTP/1.1 200") && !page.contains("Valhalla") && !page.contains("helm"));

    server.wait_for("has closed");
    let lines: Vec<Value> = server.log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().all(|line| line["timestamp"].is_string() && line["level"].is_string()));
    assert!(lines.iter().any(|line| line["message"].as_str().unwrap().contains(r#"`Wil"helm`"#)));
    for file in ["key", "token"] {
        let text = std::fs::read_to_string(shell.0.path().join(file)).unwrap();
        assert!(!(page.clone() + &server.log).contains(&text[20..40]));
    }

    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let failure = shell.run(&format!("serve --listen {} --log-format json", taken.local_addr().unwrap()));
    assert_eq!(serde_json::from_str::<Value>(&failure.errors).unwrap()["level"], "ERROR");
}

/// The fleet listens on every address of its pod. Here it gets loopback, and a key in a folder of the test's.
#[cfg(unix)]
#[test]
fn the_flags_of_the_example_fleet_serve() {
    let fleet = include_str!("../../../../deploy/fleet.yaml");
    let flags = fleet.lines().filter_map(|line| line.trim().strip_prefix("- --")).map(|flag| {
        format!("--{} ", flag.replace("0.0.0.0:7777", "127.0.0.1:0").replace("0.0.0.0:9100", "0").replace("=/", "="))
    });
    let (shell, agones) = (Shell::new(), StandIn::start(Mood::Working));
    shell.run("token --new-key secrets/key");
    let mut command = shell.command(&format!("serve --idle 120 {}", flags.collect::<String>()));
    command.env("AGONES_SDK_HTTP_PORT", agones.port.to_string());
    let mut server = Running::spawn(command);
    agones.until(|server| server.state == "Ready");
    server.signal("TERM");
    server.finish(0);
    assert!(server.log.contains("listening on 127.0.0.1:") && agones.get().state == "Shutdown");
}
