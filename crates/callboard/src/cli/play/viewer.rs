//! `play --replay`: a recording in the window.

use std::{ops::ControlFlow, time::Duration};

use callboard_2d::{Anchor, Color, Draw, Pointer, Viewport, vec2};
use callboard_core::{Divergence, Effect, Frame, Inspect, LocalRunner, Replay, World};
use callboard_studio::Session;

use super::overlay::{TEXT_HEIGHT, put, text};
use crate::cli::interrupt::Interrupt;

const KEYS: [&str; 9] = ["Space", "Left", "Right", "Comma", "Period", "Home", "End", "Up", "Down"];
const HELP: &str = "Space: pause   Left, Right: 5 s   Comma, Period: one tick   Up, Down: speed   Click: seek";
const JUMP_SECONDS: f64 = 5.0;
const MARGIN: f32 = 12.0;
const BAR_HEIGHT: f32 = 6.0;
const PANEL_HEIGHT: f32 = BAR_HEIGHT + 2.0 * TEXT_HEIGHT + 3.0 * MARGIN;

pub(super) struct Viewer {
    replay: Replay,
    interrupt: Interrupt,
    paused: bool,
    speed: f64,
    /// The part of a tick that has passed since the last.
    tick_fraction: f64,
    clock: f64,
    dragging: bool,
    /// The first tick that came out differently.
    pub diverged: Option<u64>,
}

impl Viewer {
    pub fn new(replay: Replay, interrupt: Interrupt) -> Self {
        Self {
            replay,
            interrupt,
            paused: false,
            speed: 1.0,
            tick_fraction: 0.0,
            clock: 0.0,
            dragging: false,
            diverged: None,
        }
    }

    fn step_seconds(&self) -> f64 {
        self.replay.world().app().timestep().as_secs_f64()
    }

    fn note(&mut self, outcome: Result<(), Divergence>) {
        if let (Err(divergence), None) = (outcome, self.diverged) {
            tracing::error!("{divergence}");
            self.diverged = Some(divergence.tick());
        }
    }

    fn seek(&mut self, position: usize) {
        let outcome = self.replay.seek(position);
        self.note(outcome);
    }

    fn follow_pointer(&mut self) {
        let world = self.replay.world_mut();
        // The game gets no pointer: a click on one of its buttons could change nothing.
        let (pointer, area) = (std::mem::take(world.local::<Pointer>()), world.local::<Viewport>().area());
        let Some(at) = pointer.position else { return };
        self.dragging |= pointer.pressed && at.y > area.max.y - PANEL_HEIGHT;
        if self.dragging {
            let fraction = ((at.x - area.min.x - MARGIN) / (area.size().x - 2.0 * MARGIN)).clamp(0.0, 1.0);
            self.seek((f64::from(fraction) * self.replay.recording().len() as f64).round() as usize);
        }
        self.dragging &= pointer.down;
    }

    fn advance(&mut self, elapsed: Duration) -> Vec<Effect> {
        let most = f64::from(LocalRunner::MAX_STEPS) * self.speed.ceil();
        let due = self.tick_fraction + (self.speed * elapsed.as_secs_f64() / self.step_seconds()).clamp(0.0, most);
        self.tick_fraction = due.fract();
        for _ in 0..due as u32 {
            let outcome = self.replay.step().map(drop);
            self.note(outcome);
        }
        self.replay.world_mut().take_effects().collect()
    }

    fn draw(&mut self, playing: bool) {
        let (position, length) = (self.replay.position(), self.replay.recording().len());
        let [now, end] = [position, length].map(|steps| {
            let seconds = (steps as f64 * self.step_seconds()) as u64;
            format!("{}:{:02}", seconds / 60, seconds % 60)
        });
        let pace = if playing { format!("{}x", self.speed) } else { "paused".into() };
        let diverged = self.diverged.map(|tick| format!("   DIVERGED at tick {tick}")).unwrap_or_default();
        let status = format!("{now} / {end}   tick {}   {pace}{diverged}", self.replay.world().tick());

        let world = self.replay.world_mut();
        let width = world.local::<Viewport>().area().size().x;
        let mut row = |x, height: f32, item| put(world, Anchor::BottomLeft, vec2(x, -height), item);
        row(0.0, 0.0, Draw::rect(vec2(width, PANEL_HEIGHT)).color(Color::rgba(0, 0, 0, 170)));
        row(MARGIN, MARGIN / 2.0, text(HELP.into()).color(Color::rgb(170, 170, 170)));
        row(MARGIN, MARGIN + TEXT_HEIGHT, text(status));
        for (fraction, color) in [(1.0, 0x60_6060), (position as f32 / length.max(1) as f32, 0xff_c933)] {
            let bar = Draw::rect(vec2((width - 2.0 * MARGIN) * fraction, BAR_HEIGHT));
            row(MARGIN, 2.0 * (MARGIN + TEXT_HEIGHT), bar.color(Color::hex(color)));
        }
    }
}

impl Session for Viewer {
    fn world(&mut self) -> &mut World {
        self.replay.world_mut()
    }

    fn own_keys(&self) -> &[&'static str] {
        &KEYS
    }

    fn key(&mut self, name: &str, down: bool) {
        let (position, jump) = (self.replay.position(), (JUMP_SECONDS / self.step_seconds()).ceil() as usize);
        self.paused |= down && matches!(name, "Comma" | "Period");
        match name {
            _ if !down => {}
            "Space" => self.paused = !self.paused,
            "Left" => self.seek(position.saturating_sub(jump)),
            "Right" => self.seek(position + jump),
            "Comma" => self.seek(position.saturating_sub(1)),
            "Period" => self.seek(position + 1),
            "Home" => self.seek(0),
            "End" => self.seek(usize::MAX),
            "Up" => self.speed = (self.speed * 2.0).clamp(0.125, 16.0),
            "Down" => self.speed = (self.speed / 2.0).clamp(0.125, 16.0),
            _ => {}
        }
    }

    fn frame(&mut self, elapsed: Duration) -> ControlFlow<()> {
        self.follow_pointer();
        let playing = !self.paused && !self.dragging && self.replay.position() < self.replay.recording().len();
        let effects = if playing { self.advance(elapsed) } else { Vec::new() };
        // Animations keep to the replay's pace.
        let (dt, alpha) = if playing { (elapsed.as_secs_f64() * self.speed, self.tick_fraction) } else { (0.0, 1.0) };
        self.clock += dt;
        let world = self.replay.world_mut();
        let frame = Frame::new(self.clock, dt as f32).alpha(alpha as f32).player(world.players().next());
        world.render(frame.effects(&effects));
        world.take_commands().for_each(drop);
        self.draw(playing);
        if self.interrupt.is_raised() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
