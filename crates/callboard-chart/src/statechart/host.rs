//! What a chart's actions do to its actor.

use callboard_core::{Cx, Error, Inspect, Result, Timer, Var};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use thin_vec::ThinVec;

use super::TimeOut;
use crate::{
    diagnostic::quoted,
    events::Signal,
    expr::Scalar,
    interpreter::{ActionOutcome, Host},
    library::{ActionResult, Charts, LinkedChart},
    model::SourceText,
    playing::{Play, Playback},
    program::{Delayed, ScopedOp},
};

/// Something that a chart has started and may have to end.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Held {
    /// A delayed signal.
    Signal {
        id: Option<SmolStr>,
        timer: Timer,
    },
    /// The timer of an `after` transition. The entry stays after the timer has fired, until its state is left.
    TimeOut {
        id: SmolStr,
        timer: Timer,
        /// The name that the timer's event bears, if its state has been renamed. It is set anew when the chart is bound.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        set_as: Option<SmolStr>,
    },
    Sequence {
        owner: SmolStr,
        name: SmolStr,
        handle: Playback,
    },
    State {
        name: SmolStr,
    },
}

impl Held {
    pub fn release(&self, cx: &mut Cx) -> Result {
        match self {
            Self::Signal { timer, .. } | Self::TimeOut { timer, .. } => _ = cx.cancel(*timer),
            Self::Sequence { handle, .. } => _ = handle.stop(cx),
            Self::State { name } => {
                let exit = Charts::of(cx)?.registry().states.get(&**name).map(|state| state.exit);
                if let Some(exit) = exit {
                    exit(cx)?;
                }
            }
        }
        Ok(())
    }
}

pub(super) struct ActorHost<'a, 'b> {
    pub chart: &'a LinkedChart,
    pub held: &'a mut ThinVec<Held>,
    pub cx: &'a mut Cx<'b>,
}

#[cold]
fn failed(what: &str, name: &SourceText, error: &Error) -> Box<str> {
    format!("the {what} {} failed: {error}", quoted(&name.text)).into()
}

impl LinkedChart {
    /// An action's answer as the interpreter takes it.
    #[inline]
    pub(super) fn outcome(&self, action: u32, answer: ActionResult) -> ActionOutcome {
        answer.map_err(|error| failed("action", &self.program.imports.actions[action as usize], &error))
    }
}

impl ActorHost<'_, '_> {
    fn release(&mut self, which: impl Fn(&Held) -> bool) -> Result {
        self.held.extract_if(.., |held| which(held)).try_for_each(|held| held.release(self.cx))
    }

    fn cancel_where(&mut self, is_meant: impl Fn(Option<&SmolStr>) -> bool) {
        self.held.retain(|held| {
            let (id, timer) = match held {
                Held::Signal { id, timer } => (id.as_ref(), *timer),
                Held::TimeOut { id, timer, .. } => (Some(id), *timer),
                Held::Sequence { .. } | Held::State { .. } => return true,
            };
            let meant = is_meant(id);
            if meant {
                self.cx.cancel(timer);
            }
            !meant
        });
    }

    /// Enters a machine's state. A name that is not registered is skipped: it has a stand-in, or the app would not have
    /// been built.
    fn enter_state(&mut self, name: &SmolStr) -> Result {
        let enter = Charts::of(self.cx)?.registry().states.get(&**name).map(|state| state.enter.clone());
        if let Some(enter) = enter.filter(|_| self.cx.is_alive(self.cx.me())) {
            enter(self.cx)?;
            self.held.push(Held::State { name: name.clone() });
        }
        Ok(())
    }

    fn play(&mut self, name: &SmolStr, owner: &SmolStr) -> Result {
        if Charts::of(self.cx)?.registry().sequences.contains_key(&**name) {
            let handle = self.cx.play_named(name)?;
            self.held.push(Held::Sequence { owner: owner.clone(), name: name.clone(), handle });
        }
        Ok(())
    }
}

impl Host for ActorHost<'_, '_> {
    fn variable(&self, name: &str) -> Scalar {
        self.cx.var::<Var>(self.cx.me(), name).map_or(Scalar::Undefined, Scalar::from_var)
    }

    fn set_variable(&mut self, name: &str, value: Scalar) -> Result<(), Box<str>> {
        let me = self.cx.me();
        match value.into_var() {
            Some(value) => self.cx.set_var(me, name, value).map_err(|refusal| refusal.to_string())?,
            None => _ = self.cx.remove_var(me, name),
        }
        Ok(())
    }

    fn session(&self) -> Scalar {
        Scalar::Text(SmolStr::new(self.cx.me().to_string()))
    }

    #[inline]
    fn guard(&self, guard: u32) -> Result<bool, Box<str>> {
        let (chart, index) = (self.chart, guard as usize);
        chart.guards[index](self.cx).map_err(|error| failed("guard", &chart.program.imports.guards[index], &error))
    }

    #[inline]
    fn call(&mut self, action: u32) -> ActionOutcome {
        self.chart.outcome(action, self.chart.actions[action as usize].call(self.cx))
    }

    fn run_scoped_op(&mut self, op: ScopedOp) -> Result<(), Box<str>> {
        let program = &self.chart.program;
        match op {
            ScopedOp::EnterState(state) => {
                let name = &program.imports.states[state as usize];
                self.enter_state(&self.chart.state_names[state as usize]).map_err(|error| failed("state", name, &error))
            }
            ScopedOp::ExitState(state) => {
                let name = &program.imports.states[state as usize];
                let released = self.release(|held| matches!(held, Held::State { name: held } if **held == name.text));
                released.map_err(|error| failed("state", name, &error))
            }
            ScopedOp::Play { sequence, owner } => {
                let name = &program.imports.sequences[sequence as usize];
                self.play(&self.chart.sequence_names[sequence as usize], &program.node(owner).name)
                    .map_err(|error| failed("sequence", name, &error))
            }
            ScopedOp::Stop { owner: state } => {
                let owned =
                    |held: &Held| matches!(held, Held::Sequence { owner, .. } if *owner == program.node(state).name);
                self.release(owned).map_err(|error| error.to_string().into())
            }
        }
    }

    fn send(&mut self, event: &SmolStr) {
        let me = self.cx.me();
        self.cx.send(me, Signal(event.clone()));
    }

    fn send_later(&mut self, Delayed { delay, event, id, timeout }: &Delayed) -> Result<(), Box<str>> {
        let (node, name) = (self.cx.me(), event.clone());
        let timer =
            if *timeout { self.cx.after(*delay, TimeOut { node, name }) } else { self.cx.after(*delay, Signal(name)) };
        let timer = timer.map_err(|refusal| refusal.to_string())?;
        // Signals that have been delivered are forgotten when the list's length doubles, so that it stays short.
        if self.held.len().is_power_of_two() {
            self.held.retain(|held| !matches!(held, Held::Signal { timer, .. } if self.cx.time_left(*timer).is_none()));
        }
        self.held.push(if *timeout {
            Held::TimeOut { id: event.clone(), timer, set_as: None }
        } else {
            Held::Signal { id: id.clone(), timer }
        });
        Ok(())
    }

    fn cancel(&mut self, wanted: &str) {
        self.cancel_where(|id| id.is_some_and(|id| **id == *wanted));
    }

    fn cancel_all(&mut self) {
        self.cancel_where(|_| true);
    }

    fn log(&mut self, text: &str) {
        tracing::info!(
            "{} {}: {}",
            self.chart.name.escape_debug(),
            self.cx.me(),
            callboard_core::tools::printable(text)
        );
        self.cx.trace("log", || text.to_owned());
    }

    #[inline]
    fn entered(&mut self, state: u32) {
        self.cx.trace("enter", || (*self.chart.program.node(state).name).to_owned());
    }

    #[inline]
    fn exited(&mut self, state: u32) {
        self.cx.trace("exit", || (*self.chart.program.node(state).name).to_owned());
    }
}
