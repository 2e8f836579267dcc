//! Playing sequences on actors.

use callboard_core::{Actor, Controller, Cx, Describe, Error, Inspect, Message, Result, Time, Timer, WorldCx};
use serde::{Deserialize, Serialize};

use crate::{
    diagnostic::quoted,
    events::Signal,
    library::{Charts, look_up},
    plugin::{Sealed, is_game_event},
    sequence::{
        Amount, Amounts, BufferPool, Numbers, Sequence, SequenceHost, Track, Trigger, controller_of, waits_for,
    },
};

/// A handle to a sequence that was started. Once that has ended, using it does nothing.
// A sequence lasts as long as a paused timer that its starter set, so it ends with that controller or state as timers
// do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Playback(pub(crate) Timer);

impl Playback {
    /// Whether it has neither reached its end nor been stopped.
    pub fn is_playing(self, cx: &impl Inspect) -> bool {
        cx.time_left(self.0).is_some()
    }

    /// Stops it where it is: it takes no further step. Says whether it was still playing.
    pub fn stop(self, cx: &mut WorldCx) -> bool {
        cx.cancel(self.0)
    }
}

/// Starts sequences. From a system or the host, use it inside [`as_actor`](WorldCx::as_actor).
pub trait Play: Sealed {
    /// Plays a sequence on this hook's node, from the next settle point.
    ///
    /// It runs in the actor's time, and ends early with the actor, or with the controller or state that played it.
    fn play(&mut self, sequence: Sequence) -> Result<Playback>;

    /// Plays a [sequence of the app](crate::AddCharts::sequence_file).
    fn play_named(&mut self, name: &str) -> Result<Playback>;
}

impl Play for Cx<'_> {
    fn play(&mut self, sequence: Sequence) -> Result<Playback> {
        Charts::of(self)?
            .registry()
            .check_sequence(&sequence, None)
            .map_err(|diagnostic| diagnostic.locate(None, "a sequence"))?;
        begin(self, sequence)
    }

    fn play_named(&mut self, name: &str) -> Result<Playback> {
        let sequence = look_up(&Charts::of(self)?.compiled()?.sequences, "sequence", name)?.clone();
        begin(self, sequence)
    }
}

fn begin(cx: &mut Cx, sequence: Sequence) -> Result<Playback> {
    let node = cx.me();
    if !cx.is_alive(node) {
        return Ok(Playback::default());
    }
    if !cx.has::<Sequences>(node) {
        cx.add(node, Sequences::default())?;
    }
    let lease = cx.after(Time::from_millis(1000), Lease)?;
    cx.set_timer_paused(lease, true);
    cx.send(node, Begin { node, handle: Playback(lease), sequence });
    Ok(Playback(lease))
}

/// The event of the paused timer that a `Playback` refers to. That timer never fires.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Lease;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Begin {
    /// The node that is to play the sequence. An actor's parts receive its events too, and must ignore this one.
    node: Actor,
    handle: Playback,
    sequence: Sequence,
}

/// The sequences of one node, oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sequences {
    playing: Vec<PlayingSequence>,
    #[serde(skip)]
    pool: BufferPool,
}

/// A sequence that is playing. It holds its own steps, so that neither a live reload nor a later build can change them.
#[derive(Clone, Serialize, Deserialize)]
struct PlayingSequence {
    handle: Playback,
    sequence: Sequence,
    track: Track,
}

impl Controller for Sequences {
    fn describe(this: &mut Describe<Self>) {
        this.on(Self::begin).on(|this, signal: &Signal, cx| this.trigger(Trigger::Event(signal.name()), cx));
        this.on_any(Self::is_awaited, |this, name, cx| {
            if is_game_event(name) { this.trigger(Trigger::Event(name), cx) } else { Ok(()) }
        });
    }

    fn simulate(&mut self, cx: &mut Cx) -> Result {
        self.trigger(Trigger::Elapsed(cx.delta()), cx)
    }
}

impl Sequences {
    /// Whether a sequence of the app, or one that is playing, waits for an event at any of its steps.
    fn is_awaited(cx: &WorldCx, event: &str) -> bool {
        let compiled = cx.service::<Charts>().ok().and_then(|charts| charts.compiled().ok());
        let plays_one = |node| match cx.of::<Self>(node) {
            Ok(it) if cx.is_controller_initialized::<Self>(node) => {
                it.playing.iter().any(|playing| waits_for(&playing.sequence.0, event))
            }
            // The controller cannot be read at this moment, so it may be waiting for the event.
            _ => true,
        };
        compiled.is_some_and(|all| all.sequences.values().any(|sequence| waits_for(&sequence.0, event)))
            || cx.actors::<Self>().any(plays_one)
    }

    /// Moves the tweens of a point whose origin a patch has moved. They would otherwise take it back to the old place.
    pub(crate) fn shift(cx: &mut WorldCx, node: Actor, point: &str, by: [f32; 2]) {
        let Ok(this) = cx.of_mut::<Self>(node) else { return };
        for PlayingSequence { sequence, track, .. } in &mut this.playing {
            track.shift(std::sync::Arc::make_mut(&mut sequence.0).as_mut_slice(), point, by);
        }
    }

    fn begin(&mut self, begin: &Begin, cx: &mut Cx) -> Result {
        if begin.node != cx.me() {
            return Ok(());
        }
        self.playing.push(PlayingSequence {
            handle: begin.handle,
            sequence: begin.sequence.clone(),
            track: Track::default(),
        });
        self.trigger(Trigger::Start, cx)
    }

    fn trigger(&mut self, trigger: Trigger, cx: &mut Cx) -> Result {
        self.playing.retain_mut(|PlayingSequence { handle, sequence, track }| {
            let ended = track
                .advance(&sequence.0, trigger, &mut ActorSequenceHost { cx, handle: *handle }, &mut self.pool)
                .unwrap_or_else(|message| {
                    cx.report(Error::msg(format_args!("a sequence was stopped: {message}")));
                    true
                });
            if ended {
                handle.stop(cx);
            }
            let is_wanted = handle.is_playing(cx);
            if !is_wanted {
                self.pool.recycle(track);
            }
            is_wanted
        });
        let me = cx.me();
        if cx.is_alive(me) {
            cx.set_ticking::<Self>(me, self.playing.iter().any(|playing| playing.track.is_timed()))?;
        }
        Ok(())
    }
}

struct ActorSequenceHost<'a, 'b> {
    cx: &'a mut Cx<'b>,
    handle: Playback,
}

impl ActorSequenceHost<'_, '_> {
    /// Hands `work` the numbers that the target names, and writes back what it makes of them.
    fn with_field<R>(&mut self, target: &str, work: impl FnOnce(Numbers) -> R) -> Result<R> {
        let Some(controller) = controller_of(target, self.cx.controllers(self.cx.me())) else {
            let written = target.split('.').next().unwrap_or(target);
            self.cx.value_of(self.cx.me(), written)?;
            return Err(Error::msg(format_args!("the actor has no {}", quoted(written))));
        };
        let (me, path) = (self.cx.me(), &target[controller.len() + 1..]);
        Ok(self.cx.rewrite(me, controller, |value| Numbers::at(value, path).map(work))??)
    }

    fn try_read(&mut self, target: &str) -> Result<Amounts> {
        if !target.contains('.') {
            return Ok(smallvec::smallvec![Amount::Float(self.cx.var(self.cx.me(), target)?)]);
        }
        let numbers = self.with_field(target, |numbers| numbers.read())?;
        numbers.ok_or_else(|| Error::msg("it is not a number, a vector or a colour"))
    }

    fn try_write(&mut self, target: &str, numbers: &[Amount]) -> Result {
        let me = self.cx.me();
        if let (false, [number]) = (target.contains('.'), numbers) {
            return Ok(self.cx.set_var(me, target, number.to_f64())?);
        }
        self.with_field(target, |field| field.write(numbers))
    }
}

impl SequenceHost for ActorSequenceHost<'_, '_> {
    fn is_wanted(&self) -> bool {
        self.handle.is_playing(self.cx) && self.cx.is_alive(self.cx.me())
    }

    fn tick(&self) -> u64 {
        self.cx.tick()
    }

    fn send(&mut self, event: &Message) {
        let me = self.cx.me();
        self.cx.send(me, event.clone());
    }

    fn effect(&mut self, effect: &Message) {
        self.cx.effect(effect.clone());
    }

    fn call(&mut self, name: &str) -> Result<(), String> {
        let action = Charts::of(self.cx).and_then(|charts| Ok(*look_up(&charts.registry().actions, "action", name)?));
        let answer = action.and_then(|action| action.call(self.cx));
        if let Some(event) = answer.map_err(|error| format!("the action {} failed: {error}", quoted(name)))? {
            let me = self.cx.me();
            self.cx.send(me, Signal::new(event));
        }
        Ok(())
    }

    fn read(&mut self, target: &str) -> Result<Amounts, String> {
        self.try_read(target).map_err(|error| untweenable(target, &error))
    }

    fn write(&mut self, target: &str, numbers: &[Amount]) -> Result<(), String> {
        self.try_write(target, numbers).map_err(|error| untweenable(target, &error))
    }
}

fn untweenable(target: &str, error: &Error) -> String {
    format!("{} cannot be tweened: {error}", quoted(target))
}
