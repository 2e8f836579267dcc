//! A main loop by hand, for an engine or a netcode that decides itself when ticks run. Otherwise use a `Host`.

use std::time::{Duration, Instant};

use callboard::{Accumulator, Frame, prelude::*};

const KICK: Button = Button::new("kick");

fn main() -> Result {
    let app = App::builder().controller::<Ball>("Ball").button(KICK, ["Space"]).build()?;
    let (mut world, mut pad, mut inputs) = (World::new(&app, 7), Pad::new(&app), Inputs::new());
    world.edit(|cx| cx.spawn(Ball::default()))?;
    inputs.join(Player::FIRST);

    let (start, mut clock, mut time) = (Instant::now(), Duration::ZERO, Accumulator::new(app.timestep()));
    while world.is_playing() {
        let elapsed = start.elapsed() - clock;
        clock += elapsed;
        // A real host passes on its window's key events.
        pad.key("Space", clock.subsec_millis() < 100);

        for _ in 0..time.advance(elapsed, 1.0) {
            pad.sample(Player::FIRST, &mut inputs);
            world.step(&inputs);
            inputs.clear();
        }
        let effects: Vec<_> = world.take_effects().collect();
        let frame = Frame::new(clock.as_secs_f64(), elapsed.as_secs_f32());
        world.render(frame.alpha(time.fraction()).effects(&effects));
        world.take_commands().for_each(|command| pad.command(command));
        println!("{}", world.local::<String>());

        if effects.iter().any(|effect| effect.get::<Quit>().is_some()) {
            world.shut_down(EndReason::Quit);
        }
        std::thread::sleep(Duration::from_millis(40));
    }
    Ok(())
}

/// Rolls to a halt after each kick, and ends the game at the goal.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Ball {
    x: f32,
    /// In columns per tick.
    speed: f32,
}

impl Controller for Ball {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.speed = if cx.input_of(Player::FIRST).pressed(KICK) { 1.5 } else { self.speed * 0.95 };
        self.x += self.speed;
        if self.x > 50.0 {
            cx.effect(Quit);
        }
        Ok(())
    }

    fn render(&self, cx: &mut RenderCx) -> Result {
        let column = (self.x - self.speed * (1.0 - cx.alpha())) as usize;
        *cx.local() = " ".repeat(column) + "o";
        Ok(())
    }
}

#[test]
fn the_ball_reaches_the_goal_and_the_loop_ends() {
    main().unwrap();
}
