//! Clients and servers that break the protocol, on purpose and at random, on a network in memory.
//!
//! `CALLBOARD_FUZZ_ROUNDS` sets how many random rounds each direction gets.

mod clients;
mod servers;

use std::time::Duration;

use callboard_core::*;
use serde::{Deserialize, Serialize};

use crate::wire::{Channel, Channels, InputChange};

const FRAME: Duration = Duration::from_micros(16_667);
const HOP: Button = Button::new("hop");

/// Part of the reason that the other end must give, and the violation of the protocol that causes it.
type Violation<Scene> = (&'static str, fn(&mut Scene));

#[derive(Clone, Serialize, Deserialize)]
enum Note {
    Text(String),
    Nested(Vec<Note>, Option<Message>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Tally(u64);

impl System for Tally {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.react_to_event(|tally, _: &Command<Note>, _| {
            tally.0 += 1;
            Ok(())
        });
    }
}

fn app() -> App {
    let mut app = App::builder();
    app.button(HOP, ["Z"]).axis(Axis::new("walk"), ["Left"], ["Right"]);
    app.command::<Note>("Note").system("Tally", Tally::default()).build().unwrap()
}

fn rounds() -> u64 {
    std::env::var("CALLBOARD_FUZZ_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap())
}

fn note(app: &App, length: usize) -> InputChange {
    let inner = Note::Nested(vec![Note::Text("x".repeat(length))], Some(Message::new(Note::Text(String::new()))));
    InputChange::Command(app.encode(&Message::new(inner)).unwrap())
}

/// A number that is mostly near `usual`, and sometimes extreme.
fn number(rng: &mut Rng, usual: u64) -> u64 {
    match rng.below(16) {
        0 => 0,
        1 => u64::MAX - u64::from(rng.below(2)),
        2 => rng.u64() >> rng.below(64),
        _ => usual.saturating_add(rng.below(4).into()),
    }
}

fn change(rng: &mut Rng, app: &App) -> InputChange {
    match (rng.below(8), note(app, rng.below(700) as usize)) {
        (0, InputChange::Command(bytes)) => InputChange::Command(mangled(rng, bytes)),
        (1..=2, command) => command,
        (3, _) => InputChange::Controls(number(rng, 0), vec![i16::MIN; rng.below(10) as usize], None),
        _ => InputChange::Controls(rng.below(2).into(), vec![rng.u32() as i16], None),
    }
}

/// The input with a few bytes changed, cut, added or repeated, mostly near the front, where the headers are.
fn mangled(rng: &mut Rng, mut bytes: Vec<u8>) -> Vec<u8> {
    for _ in 0..=rng.below(3) {
        let reach = if rng.chance(0.6) { bytes.len().min(12) } else { bytes.len() };
        let at = rng.below(reach as u32 + 1) as usize;
        match rng.below(7) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, rng.u32() as u8),
            2 => bytes.extend_from_within(at..),
            3 => bytes.iter_mut().skip(at).take(9).for_each(|byte| *byte = 0xff),
            4 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte = rng.below(6) as u8),
            _ => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << rng.below(8)),
        }
    }
    bytes.truncate(1100);
    bytes
}

/// A datagram with any prefix and any short length, with contents that make extreme sequence numbers.
fn stray_datagram(rng: &mut Rng) -> Vec<u8> {
    let length = if rng.chance(0.1) { 1077 } else { rng.below(40) };
    let filler = rng.chance(0.5).then_some(0xff);
    [rng.u32() as u8].into_iter().chain((0..length).map(|_| filler.unwrap_or(rng.u32() as u8))).collect()
}

/// The layer at which a round does its harm. The others stay sound, or they would hide it.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Datagrams,
    Packets,
    Bytes,
    Messages,
}

impl Layer {
    fn of_round(round: u64) -> Self {
        [Self::Datagrams, Self::Packets, Self::Bytes, Self::Messages, Self::Messages][(round % 5) as usize]
    }

    fn send(self, rng: &mut Rng, channels: &mut Channels, channel: Channel, message: Vec<u8>) {
        channels.send(channel, if self == Self::Bytes && rng.chance(0.2) { mangled(rng, message) } else { message });
    }

    fn pack(self, rng: &mut Rng, bundle: &[u8]) -> Vec<u8> {
        if self == Self::Packets && rng.chance(0.3) { mangled(rng, bundle.to_vec()) } else { bundle.to_vec() }
    }
}
