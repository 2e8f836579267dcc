//! Shows a replay, with keys and a bar to pause and seek.

use std::time::Duration;

use callboard_2d::{Anchor, Color, Draw, Pointer, Viewport, vec2};
use callboard_core::{Accumulator, Cue, Divergence, Effect, Frame, Inputs, Inspect, Pad, Player, Replay, World};

use crate::{
    Key, Runner,
    mode::Mode,
    overlay::{Shown, TEXT_HEIGHT, put, text},
};

const HELP: &str =
    "Space: pause   Left, Right: 5 s   Comma, Period: one tick   Up, Down: speed   Tab: player   Click: seek";
const JUMP_SECONDS: f64 = 5.0;
const MARGIN: f32 = 12.0;
const BAR_HEIGHT: f32 = 6.0;
const PANEL_HEIGHT: f32 = BAR_HEIGHT + 2.0 * TEXT_HEIGHT + 3.0 * MARGIN;

pub(crate) struct Viewer {
    replay: Replay,
    /// Input can change nothing, so this is emptied in each frame.
    pad: Pad,
    paused: bool,
    speed: f32,
    time: Accumulator,
    /// Which of the world's players the frames are drawn for, counted round and round.
    watched: usize,
    clock: f64,
    dragging: bool,
    /// The first tick that came out differently.
    pub diverged: Option<u64>,
}

impl Viewer {
    pub fn new(replay: Replay) -> Self {
        Self {
            pad: Pad::new(replay.world().app()),
            time: Accumulator::new(replay.world().ticks(1)),
            replay,
            paused: false,
            speed: 1.0,
            watched: 0,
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
        for _ in 0..self.time.advance(elapsed, self.speed) {
            let outcome = self.replay.step().map(drop);
            self.note(outcome);
        }
        self.replay.world_mut().take_effects().collect()
    }

    fn is_playing(&self) -> bool {
        !self.paused && !self.dragging && self.replay.position() < self.replay.recording().len()
    }

    fn draw_bar(&mut self) {
        let (position, length) = (self.replay.position(), self.replay.recording().len());
        let [now, end] = [position, length].map(|steps| {
            let seconds = (steps as f64 * self.step_seconds()) as u64;
            format!("{}:{:02}", seconds / 60, seconds % 60)
        });
        let pace = if self.is_playing() { format!("{}x", self.speed) } else { "paused".into() };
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

    pub fn press(&mut self, key: Key) {
        let (position, jump) = (self.replay.position(), (JUMP_SECONDS / self.step_seconds()).ceil() as usize);
        self.paused |= matches!(key.name(), "Comma" | "Period");
        match key.name() {
            "Tab" => self.watched += 1,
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
}

impl Runner for Viewer {
    fn world(&self) -> Option<&World> {
        Some(self.replay.world())
    }

    fn world_mut(&mut self) -> Option<&mut World> {
        Some(self.replay.world_mut())
    }

    fn pad(&mut self) -> &mut Pad {
        &mut self.pad
    }

    fn player_in(&self, _: usize) -> Option<Player> {
        None
    }

    /// Render hooks get the effects, but the host does not: what the recorded game stored or quit is long past.
    fn frame(&mut self, elapsed: Duration) -> Vec<Cue> {
        self.pad.sample(Player::FIRST, &mut Inputs::new());
        self.follow_pointer();
        let playing = self.is_playing();
        let effects = if playing { self.advance(elapsed) } else { Vec::new() };
        // Animations keep to the replay's pace.
        let (dt, alpha) = if playing { (elapsed.as_secs_f32() * self.speed, self.time.fraction()) } else { (0.0, 1.0) };
        self.clock += f64::from(dt);
        let world = self.replay.world_mut();
        let watched = world.players().nth(self.watched % world.players().count().max(1));
        world.render(Frame::new(self.clock, dt).alpha(alpha).player(watched).effects(&effects));
        world.take_commands().for_each(drop);
        Vec::new()
    }

    fn shut_down(&mut self) -> Vec<Effect> {
        Vec::new()
    }
}

impl Mode for Viewer {
    fn runner(&self) -> &dyn Runner {
        self
    }

    fn runner_mut(&mut self) -> &mut dyn Runner {
        self
    }

    fn is_paused(&self) -> bool {
        !self.is_playing()
    }

    fn draw(&mut self, _: Shown) -> bool {
        self.draw_bar();
        true
    }
}
