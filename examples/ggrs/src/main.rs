//! Use this recipe when netcode of your own choosing should drive a world, as GGRS does here.
//!
//! GGRS asks for three things: save, load and advance. A [`History`] serves the first two, so GGRS itself stores only
//! checksums, and [`Cues`] makes sure that each sound plays once however often its tick runs. The session here is
//! GGRS's sync test, which rolls back in every frame; a peer-to-peer session makes the same requests.

use callboard::{Controls, Cue, Cues, History, Inputs, prelude::*};
use ggrs::{GgrsRequest, PredictRepeatLast, SessionBuilder};

const FIRE: Button = Button::new("fire");
const PLAYERS: [Player; 2] = [Player::new(0), Player::new(1)];
/// How many ticks the sync test goes back.
const ROLLBACK: usize = 7;

#[derive(Clone, Serialize, Deserialize)]
struct Bang;

#[derive(Clone, Serialize, Deserialize)]
struct Cannon;

impl Controller for Cannon {
    fn input(&mut self, input: &mut Input, cx: &mut Cx) -> Result {
        if input.pressed(FIRE) {
            let speed = cx.rng().float(50.0..80.0);
            let ball = cx.spawn(Ball { x: 0.0, speed })?;
            cx.set_life_span_of(ball, secs(0.5));
            cx.effect(Bang);
        }
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Ball {
    x: f32,
    speed: f32,
}

impl Controller for Ball {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.x += self.speed * cx.dt();
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Quartermaster;

impl System for Quartermaster {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.react_to_event(|_, joined: &PlayerJoined, cx| {
            let cannon = cx.spawn(Cannon)?;
            Ok(cx.possess(joined.player, cannon)?)
        });
    }
}

fn game() -> AppBuilder {
    let mut app = App::builder();
    app.button(FIRE, ["Space"]).effect::<Bang>("Bang").system("Quartermaster", Quartermaster);
    app.controller::<Cannon>("Cannon").controller::<Ball>("Ball");
    app
}

struct Config;

impl ggrs::Config for Config {
    type Input = Controls;
    type InputPredictor = PredictRepeatLast;
    type State = ();
    type Address = ();
}

/// GGRS's frame is the world's tick.
fn serve(request: GgrsRequest<Config>, world: &mut World, history: &mut History, cues: &mut Cues) -> Result {
    match request {
        GgrsRequest::SaveGameState { cell, frame } => {
            history.save(world);
            cell.save(frame, Some(()), Some(world.checksum().to_bits().into()));
        }
        GgrsRequest::LoadGameState { frame, .. } => history.restore(frame.try_into()?, world)?,
        GgrsRequest::AdvanceFrame { inputs: held } => {
            let mut inputs = Inputs::new();
            for (player, (controls, _)) in PLAYERS.into_iter().zip(held) {
                inputs.join(player).hold(player, controls);
            }
            world.step(&inputs);
            cues.collect(world);
        }
    }
    Ok(())
}

/// Plays ten seconds, and returns how many sounds were played.
fn play(app: &App) -> Result<usize> {
    let builder = SessionBuilder::<Config>::new().with_num_players(PLAYERS.len())?;
    let mut session = builder.with_check_distance(ROLLBACK).start_synctest_session()?;
    let (mut world, mut history, mut cues) = (World::new(app, 7), History::new(ROLLBACK + 2), Cues::new());
    let (mut pads, mut sounds) = (PLAYERS.map(|_| Pad::new(app)), 0);

    for frame in 0..600 {
        let mut local = Inputs::new();
        for (handle, (player, pad)) in PLAYERS.into_iter().zip(&mut pads).enumerate() {
            pad.set(FIRE, frame % (20 + 10 * handle) == 5)?;
            pad.sample(player, &mut local);
            session.add_local_input(handle, local.held_by(player).unwrap_or_default())?;
        }
        for request in session.advance_frame()? {
            serve(request, &mut world, &mut history, &mut cues)?;
        }
        // A peer-to-peer session says which frame is confirmed.
        cues.confirm(world.tick().saturating_sub(ROLLBACK as u64));
        sounds += cues.take().filter(|cue| matches!(cue, Cue::Play(_))).count();
    }
    Ok(sounds)
}

fn main() -> Result {
    println!("in sync, and {} shots were heard", play(&game().build()?)?);
    Ok(())
}

#[test]
fn the_sync_test_passes_and_each_shot_is_heard_once() -> Result {
    assert_eq!(play(&game().build()?)?, 600 / 20 + 600 / 30);
    Ok(())
}

#[test]
fn the_sync_test_fails_for_state_outside_the_world() -> Result {
    use std::sync::atomic::{AtomicU32, Ordering};
    static CALLS: AtomicU32 = AtomicU32::new(0);

    #[derive(Clone, Serialize, Deserialize)]
    struct Leak(u32);
    impl System for Leak {
        fn describe(this: &mut DescribeSystem<Self>) {
            this.in_phase(Phase::Simulate, |leak, _| {
                leak.0 = CALLS.fetch_add(1, Ordering::Relaxed);
                Ok(())
            });
        }
    }
    let error = play(&game().system("Leak", Leak(0)).build()?).unwrap_err();
    assert!(matches!(error.downcast_ref(), Some(ggrs::GgrsError::MismatchedChecksum { .. })), "{error}");
    Ok(())
}
