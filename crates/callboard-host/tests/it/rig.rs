//! A small game of ten ticks a second, and ways to work its host.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

pub use callboard_core::*;
pub use callboard_host::*;
pub use serde::{Deserialize, Serialize};

pub const HOP: Button = Button::new("hop");
pub const JOIN: Button = Button::new("join");
pub const WALK: Axis = Axis::new("walk");
pub const CLIMB: Axis = Axis::new("climb");
pub const TICK: Duration = Duration::from_millis(100);
pub const SECOND: Player = Player::new(1);

#[derive(Clone, Serialize, Deserialize)]
pub enum Order {
    Save(String),
    Load(String),
    Best(u32),
    Resign,
    Quit,
}

/// All that the game has been through.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub hops: BTreeMap<Player, u32>,
    pub joins: u32,
    pub reports: Vec<SlotReport>,
    pub profiles: Vec<(Player, Option<u32>)>,
    pub focus: Vec<bool>,
}

/// All that its render hook has seen.
#[derive(Default)]
pub struct Seen {
    pub presses: Vec<Press>,
    pub typed: String,
    pub notices: Vec<Notice>,
    pub rebounds: Vec<Rebound>,
    pub is_menu_open: bool,
}

impl System for Ledger {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.while_paused().render(Self::watch).react_to_event(Self::obey).in_phase(Phase::Simulate, Self::count);
        this.react_to_event(|ledger, _: &PlayerJoined, _| {
            ledger.joins += 1;
            Ok(())
        });
        this.react_to_event(|ledger, report: &Command<SlotReport>, _| {
            ledger.reports.push(report.value.clone());
            Ok(())
        });
        this.react_to_event(|ledger, profile: &Command<Profile>, _| {
            ledger.profiles.push((profile.player, profile.value.get("best")?));
            Ok(())
        });
        this.react_to_event(|ledger, focus: &Command<FocusChanged>, cx| {
            ledger.focus.push(focus.value.focused);
            cx.set_paused(!focus.value.focused);
            Ok(())
        });
    }
}

impl Ledger {
    fn count(&mut self, cx: &mut WorldCx) -> Result {
        for player in cx.players().filter(|&player| cx.input_of(player).pressed(HOP)) {
            *self.hops.entry(player).or_default() += 1;
        }
        Ok(())
    }

    fn obey(&mut self, order: &Command<Order>, cx: &mut WorldCx) -> Result {
        match &order.value {
            Order::Save(slot) => cx.effect(SaveGame::new(slot)),
            Order::Load(slot) => cx.effect(LoadGame::new(slot)),
            &Order::Best(best) => cx.effect(SaveToProfile::new("best", best)),
            Order::Resign => cx.effect(RemovePlayer::new(order.player)),
            Order::Quit => cx.effect(Quit),
        }
        Ok(())
    }

    fn watch(&self, cx: &mut FrameCx) -> Result {
        let mut seen = std::mem::take(cx.local::<Seen>());
        seen.presses.extend_from_slice(cx.devices().presses());
        seen.typed += cx.devices().typed();
        seen.rebounds.extend(cx.devices().rebound().cloned());
        seen.notices.extend_from_slice(cx.notices());
        if seen.is_menu_open {
            cx.devices().capture();
        }
        *cx.local() = seen;
        Ok(())
    }
}

pub fn assists() -> Assists {
    Assists::new().summary(|world| Ok(format!("{} hops", world.system::<Ledger>()?.hops.values().sum::<u32>())))
}

pub fn builder_with(assists: Assists) -> AppBuilder {
    let mut app = App::builder();
    app.name("Ledger").build_id("test").timestep(secs(0.1)).plugin(assists);
    app.button(HOP, ["Z", "1", "Q", "PadSouth"]).button(JOIN, ["Enter", "Tab", "PadStart"]);
    app.axis(WALK, ["Left", "A", "LeftStickLeft"], ["Right", "D", "LeftStickRight"]);
    app.axis(CLIMB, ["LeftStickDown"], ["LeftStickUp"]);
    app.command::<Order>("Order").system("Ledger", Ledger::default());
    app
}

pub fn builder() -> AppBuilder {
    builder_with(assists())
}

/// With three seats, of which one can have the left of the keyboard.
pub fn couch() -> AppBuilder {
    let mut app = builder();
    app.seats(3).keyboard_part(["Q", "A", "D", "Tab"]);
    app
}

pub fn key(name: &str) -> Key {
    Key::named(name).unwrap()
}

pub fn start(app: &AppBuilder, storage: &(impl Storage + Clone)) -> Host {
    let mut host = Host::builder(&app.build().unwrap(), storage.clone()).start().unwrap();
    host.settle();
    host
}

pub fn fresh(app: &AppBuilder) -> Host {
    start(app, &MemoryStorage::new())
}

pub trait Script {
    fn key(&mut self, name: &str, down: bool) -> &mut Self;
    /// Presses a key, lets it go, and runs the two ticks that see that.
    fn tap(&mut self, name: &str) -> &mut Self;
    fn tap_on(&mut self, gamepad: u64, name: &str) -> &mut Self;
    fn ticks(&mut self, count: u32) -> &mut Self;
    /// Has the storage do all that it was asked, and the game hear of it.
    fn settle(&mut self) -> &mut Self;
    fn order(&mut self, order: Order) -> &mut Self;
    fn ledger(&self) -> &Ledger;
    fn hops(&self) -> Vec<(u8, u32)>;
    fn players(&self) -> Vec<u8>;
    fn seen(&mut self) -> &mut Seen;
    /// Takes the kind and the cause of each notice so far.
    fn told(&mut self) -> Vec<(NoticeKind, &'static str)>;
}

impl Script for Host {
    fn key(&mut self, name: &str, down: bool) -> &mut Self {
        self.input(DeviceEvent::Key(key(name), down));
        self
    }

    fn tap(&mut self, name: &str) -> &mut Self {
        self.key(name, true).key(name, false).ticks(2)
    }

    fn tap_on(&mut self, gamepad: u64, name: &str) -> &mut Self {
        for down in [true, false] {
            self.input(DeviceEvent::Button(GamepadId(gamepad), key(name), down));
        }
        self.ticks(2)
    }

    fn ticks(&mut self, count: u32) -> &mut Self {
        (0..count).for_each(|_| _ = self.frame(TICK));
        assert_eq!(self.world().unwrap().fault_count(), 0);
        self
    }

    fn settle(&mut self) -> &mut Self {
        self.flush();
        self.ticks(1)
    }

    fn order(&mut self, order: Order) -> &mut Self {
        self.pad().command(order);
        self.ticks(1).settle()
    }

    fn ledger(&self) -> &Ledger {
        self.world().unwrap().system().unwrap()
    }

    fn hops(&self) -> Vec<(u8, u32)> {
        self.ledger().hops.iter().map(|(player, &hops)| (player.seat(), hops)).collect()
    }

    fn players(&self) -> Vec<u8> {
        self.world().unwrap().players().map(Player::seat).collect()
    }

    fn seen(&mut self) -> &mut Seen {
        self.world_mut().unwrap().local()
    }

    fn told(&mut self) -> Vec<(NoticeKind, &'static str)> {
        self.seen().notices.drain(..).map(|notice| (notice.kind(), notice.cause())).collect()
    }
}

/// Runs hosts on the real clock until something holds. It fails the test if that never comes.
#[track_caller]
pub fn until<const N: usize>(mut hosts: [&mut Host; N], mut done: impl FnMut(&mut [&mut Host; N]) -> bool) {
    let (began, mut last) = (Instant::now(), Instant::now());
    while !done(&mut hosts) {
        assert!(began.elapsed().as_secs() < 120, "it never happened: {:?}", hosts.map(|host| host.online().clone()));
        std::thread::sleep(Duration::from_millis(5));
        let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
        hosts.iter_mut().for_each(|host| _ = host.frame(elapsed));
    }
}
