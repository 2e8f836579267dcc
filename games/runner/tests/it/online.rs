//! `serve`, `host`, `join` and `token`, as real processes that talk over UDP on loopback.

use std::time::Duration;

use serde_json::Value;

use crate::{
    commands::Shell,
    processes::{Running, assert_same_world, join},
};

#[test]
fn a_server_and_two_clients_of_which_one_is_late_end_by_themselves_on_the_same_world() {
    let shell = Shell::new();
    let (mut server, address) = Running::listen(&shell, "serve --ticks 600");
    let mut early = join(&shell, &address);
    server.wait_for("has entered");
    std::thread::sleep(Duration::from_secs(2));
    let mut late = join(&shell, &format!("{address} --predict own --lag 100 --loss 5"));

    let [server, early, late] = [&mut server, &mut early, &mut late].map(|process| process.finish(0));
    assert_eq!((server["tick"].as_u64(), server["players"].as_u64()), (Some(600), Some(2)));
    assert_same_world(&server, &early);
    assert_same_world(&server, &late);
    assert_eq!(std::fs::read_dir(&shell.0).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn a_killed_client_returns_to_its_seat_and_an_interrupt_writes_the_replay() {
    let shell = Shell::new();
    let (mut server, address) = Running::listen(&shell, "serve --idle 120 --record replays");
    let mut clients = ["ann", "bo"].map(|name| {
        let client = join(&shell, &format!("{address} --name {name}"));
        server.wait_for("has joined the game");
        client
    });
    clients[0].child.kill().unwrap();
    let mut impostor = join(&shell, &format!("{address} --name ann --secret other"));
    impostor.finish(1);
    assert!(impostor.log.contains("somebody else plays under that name"), "{}", impostor.log);
    let mut ann = join(&shell, &format!("{address} --name ann"));
    server.wait_for("is back");

    server.signal("INT");
    let [server, ann, bo] = [&mut server, &mut ann, &mut clients[1]].map(|process| process.finish(0));
    assert_eq!([&server["players"], &ann["player"], &bo["player"]].map(Value::as_u64), [2, 0, 1].map(Some));
    assert_same_world(&server, &ann);
    assert_same_world(&server, &bo);

    let replay = std::fs::read_dir(shell.0.path().join("replays")).unwrap().next().unwrap().unwrap();
    assert_same_world(&server, &shell.json(&format!("replay replays/{}", replay.file_name().to_str().unwrap())));
}

#[cfg(unix)]
#[test]
fn a_host_with_a_key_lets_in_a_guest_with_a_token_and_logs_no_secret() {
    use std::os::unix::fs::PermissionsExt;

    let shell = Shell::new();
    assert_eq!([(); 2].map(|()| shell.run("token --new-key key").code), [Some(0), Some(1)]);
    let (mut host, address) = Running::listen(&shell, "host --key key --headless --autopilot --ticks 7200");
    host.wait_for("has joined the game");
    assert_eq!(shell.run(&format!("token --key key --server {address} --name bo --out bo.token")).code, Some(0));

    let mut stranger = join(&shell, &address);
    stranger.finish(1);
    assert!(stranger.log.contains("only those who have a token"), "{}", stranger.log);
    let mut guest = join(&shell, "--token bo.token");
    assert!(host.wait_for("player 1 `bo`").contains("has entered"));
    host.wait_for("has joined the game");
    host.signal("INT");
    host.finish(130);
    assert_eq!(guest.finish(0)["player"], 1);

    for file in ["key", "bo.token"].map(|name| shell.0.path().join(name)) {
        let text = std::fs::read_to_string(&file).unwrap();
        assert!(!(host.log.clone() + &guest.log).contains(&text[20..40]));
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_client_with_another_level_is_told_which_differs() {
    let shell = Shell::new();
    shell.write("bare.ron", include_str!("../../content/levels/meadow.ron"));
    let (mut server, address) = Running::listen(&shell, "serve --idle 120");
    let mut client = join(&shell, &format!("{address} --level bare.ron"));
    client.finish(1);
    assert!(client.log.contains("the server has other content: level `"), "{}", client.log);
    server.wait_for("was refused");
}

#[test]
fn a_server_for_one_match_gives_up_if_nobody_joins() {
    let (mut server, _) = Running::listen(&Shell::new(), "serve --ticks 60 --idle 0.2");
    server.finish(1);
    assert!(server.log.contains("nobody joined"));
}

#[test]
fn a_wrong_call_or_a_bad_file_is_refused_before_any_datagram_is_sent() {
    let shell = Shell::new();
    let (_server, address) = Running::listen(&shell, "serve --idle 120");
    shell.write("junk", "hunter2");
    for (call, code, message) in [
        ("join".into(), 2, "ADDRESS"),
        (format!("join {address} --loss 101"), 2, "from 0 to 100"),
        (format!("join {address}"), 1, "`--headless`"),
        (format!("join {address} --headless --room ../up"), 1, "a room's name"),
        (format!("join {address} --headless --input-delay 61"), 1, "from 0 to 60"),
        ("join --headless --token junk".into(), 1, "this is not a token"),
        ("serve --listen 127.0.0.1:0 --idle 0 --key junk".into(), 1, "this is not a key"),
        ("serve --listen 127.0.0.1:0 --idle 0 --record junk".into(), 1, "junk"),
        (format!("serve --listen {address} --idle 0"), 1, "cannot listen on"),
        ("token --key junk".into(), 2, "--server"),
    ] {
        let outcome = shell.run(&call);
        let told = outcome.errors.contains(message) && !outcome.errors.contains("hunter2");
        assert!(outcome.code == Some(code) && told, "{call}: {outcome:?}");
    }
}
