//! A small game that keeps count of all that the network must get right.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
};

use callboard_core::*;
use serde::{Deserialize, Serialize, Serializer, ser::Error as _};

pub const HOP: Button = Button::new("hop");
pub const WALK: Axis = Axis::new("walk");

/// What differs from host to host, as nothing in a real game may.
#[derive(Default)]
pub struct Host {
    pub miscounts: AtomicBool,
    pub begun: AtomicU32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pawn {
    pub x: f32,
    pub age: u32,
    pub presses: u32,
    pub releases: u32,
    pub pressed_at: u64,
    /// How often its axis has gone from rest to 1.
    pub strides: u32,
    pub striding: bool,
}

/// Scenery that moves, and does not compress.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mote(pub u64);

/// A predicted effect, and a confirmed-only one, of a press.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Hopped(pub Player, pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Scored(pub Player, pub u32);
/// Raised in each tick in which a pawn's button is held.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hum(pub Player);
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bowed(pub EndReason);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    Say(u32, String),
    Rematch,
    Quit,
    Panic,
    /// Makes the world impossible to write, with an error or with a panic.
    Spoil(bool),
    Remove(Player),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Minutes {
    /// How many numbers each player has said, and how many of all were not the next in turn.
    pub said: BTreeMap<Player, u32>,
    pub out_of_turn: u32,
    pub matches: u32,
    #[serde(serialize_with = "unless_spoilt")]
    spoilt: Option<bool>,
}

fn unless_spoilt<S: Serializer>(spoilt: &Option<bool>, serializer: S) -> Result<S::Ok, S::Error> {
    match spoilt {
        None => serializer.serialize_none(),
        Some(false) => Err(S::Error::custom("the minutes are spoilt")),
        Some(true) => panic!("the minutes are on fire"),
    }
}

/// What the last frame showed: each pawn's owner, the tick that it was drawn at, and its age without a rollback.
#[derive(Default)]
pub struct Drawn(pub BTreeMap<Player, (f64, Option<Pawn>)>);

impl Controller for Pawn {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.service::<Host>()?.begun.fetch_add(1, Relaxed);
        Ok(())
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let (input, Some(player)) = (cx.input(), cx.authority(cx.me())) else { return Ok(()) };
        let (pressed, held) = (input.pressed(HOP), input.held(HOP));
        self.x += input.axis(WALK);
        let was_striding = std::mem::replace(&mut self.striding, input.axis(WALK) == 1.0);
        self.strides += u32::from(self.striding && !was_striding);
        self.releases += u32::from(input.released(HOP));
        self.age += 1 + u32::from(cx.service::<Host>()?.miscounts.load(Relaxed));
        if pressed {
            (self.presses, self.pressed_at) = (self.presses + 1, cx.tick());
            cx.effect(Hopped(player, self.presses));
            cx.effect(Scored(player, self.presses));
        }
        if held {
            cx.effect(Hum(player));
        }
        Ok(())
    }

    fn end_play(&mut self, reason: EndReason, cx: &mut Cx) -> Result {
        cx.effect(Bowed(reason));
        Ok(())
    }

    fn render(&self, cx: &mut RenderCx) -> Result {
        let ((tick, alpha), before) = (cx.moment_of(cx.me()), cx.uncorrected::<Self>(cx.me()).cloned());
        let drawn = cx.authority(cx.me()).map(|player| (player, (tick as f64 - 1.0 + f64::from(alpha), before)));
        cx.local::<Drawn>().0.extend(drawn);
        Ok(())
    }
}

impl Controller for Mote {
    fn simulate(&mut self, _: &mut Cx) -> Result {
        self.0 = self.0.rotate_left(1);
        Ok(())
    }
}

/// Placed in the level, it gives everybody a pawn when that starts.
#[derive(Clone, Serialize, Deserialize)]
struct Whistle;

impl Controller for Whistle {
    fn begin_play(&mut self, cx: &mut Cx) -> Result {
        cx.resource_mut::<Minutes>()?.matches += 1;
        cx.players().collect::<Vec<_>>().into_iter().try_for_each(|player| enter(player, cx))
    }
}

fn enter(player: Player, cx: &mut WorldCx) -> Result {
    let pawn = cx.spawn(Spawn::new(Pawn::default()).named(&format!("pawn{}", player.seat())))?;
    Ok(cx.possess(player, pawn)?)
}

#[derive(Clone, Serialize, Deserialize)]
struct Umpire;

impl System for Umpire {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.react_to_event(|_, joined: &PlayerJoined, cx| enter(joined.player, cx))
            .react_to_event(|_, left: &PlayerLeft, cx| {
                cx.named(&format!("pawn{}", left.player.seat())).for_each(|pawn| _ = cx.destroy(pawn));
                Ok(())
            })
            .react_to_event(Self::obey);
    }
}

impl Umpire {
    fn obey(&mut self, order: &Command<Order>, cx: &mut WorldCx) -> Result {
        let minutes = cx.resource_mut::<Minutes>()?;
        match order.value {
            Order::Say(number, _) => {
                let said = minutes.said.entry(order.player).or_default();
                minutes.out_of_turn += u32::from(number != *said);
                *said += 1;
            }
            Order::Rematch => {
                cx.actors::<Pawn>().for_each(|pawn| _ = cx.destroy(pawn));
                cx.open_level("arena")?;
            }
            Order::Quit => cx.effect(Quit),
            Order::Remove(player) => cx.effect(RemovePlayer::new(player)),
            Order::Panic => panic!("the umpire has fainted"),
            Order::Spoil(panics) => minutes.spoilt = Some(panics),
        }
        Ok(())
    }
}

pub fn arena(motes: u32) -> AppBuilder {
    let mut rng = Rng::new(1, 1);
    let level = (0..motes).fold(Level::new(), |level, _| level.place(Prefab::new().with(Mote(rng.u64()))));
    let mut app = App::builder();
    app.name("Arena").seats(3).button(HOP, ["Z"]).axis(WALK, ["Left"], ["Right"]).service(Host::default());
    app.controller::<Pawn>("Pawn").controller::<Mote>("Mote").controller::<Whistle>("Whistle");
    app.effect::<Hopped>("Hopped").effect::<Hum>("Hum").effect::<Bowed>("Bowed").confirmed_effect::<Scored>("Scored");
    app.command::<Order>("Order").resource("Minutes", Minutes::default()).system("Umpire", Umpire);
    app.level("arena", level.place(Prefab::new().with(Whistle))).first_level("arena");
    app
}

pub fn pawn_of(world: &World, player: Player) -> Option<(Actor, &Pawn)> {
    world.possessed(player).next().and_then(|actor| Some((actor, world.of(actor).ok()?)))
}
