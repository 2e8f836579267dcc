//! The threads that run rooms.
//!
//! Tasks wait in one queue, and a fixed number of threads take from it. A thread whose turn is *slow* does not count
//! towards that number: a spare one takes its place, and the system shares the cores between them. So a slow room holds
//! up the others for a few milliseconds once, and not at all after that. A thread whose turn *hangs* is abandoned,
//! since no thread can be stopped from outside.

use std::{
    collections::VecDeque,
    sync::{Arc, Condvar, Mutex, PoisonError},
    thread::ThreadId,
    time::{Duration, Instant},
};

use super::task::{Context, RoomTask};
use crate::lock;

/// A turn that takes longer than this is slow.
const SLOW_TURN: Duration = Duration::from_millis(4);
/// With more slow turns at once than this, the server is simply overloaded, and more threads would not help.
const MAX_SPARE_THREADS: usize = 64;
/// A spare thread ends once no turn has been slow for this long.
const SPARE_THREAD_LIFE: Duration = Duration::from_secs(10);
/// A thread with nothing to do shows this often that it is alive.
const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(250);
/// Of a longer time between two looks, only this much counts towards a hang. The whole process may have been stopped.
const LONGEST_LOOK: Duration = Duration::from_millis(250);
/// Hooks get as much stack as a main thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// Dropping it lets the threads end, without waiting for them.
pub(super) struct Workers {
    shared: Arc<Shared>,
    last_look: Instant,
}

struct Shared {
    threads: usize,
    state: Mutex<State>,
    has_work: Condvar,
    has_finished: Condvar,
}

struct State {
    context: Arc<Context>,
    queue: VecDeque<Box<RoomTask>>,
    turns: Vec<Turn>,
    finished: VecDeque<Box<RoomTask>>,
    /// The threads that are in no turn.
    idle: usize,
    last_slow_turn: Instant,
    heartbeats: u64,
    is_closed: bool,
}

/// A turn that a thread is running.
struct Turn {
    thread: ThreadId,
    room: Arc<str>,
    began: Instant,
    /// For how long the network loop has seen it run.
    watched: Duration,
    is_slow: bool,
}

impl State {
    /// How many turns count against the number of threads.
    fn counted_turns(&self) -> usize {
        let slow = self.turns.iter().filter(|turn| turn.is_slow).count();
        self.turns.len() - slow.min(MAX_SPARE_THREADS)
    }
}

impl Workers {
    pub fn new(context: Arc<Context>) -> std::io::Result<Self> {
        let threads = context.settings.threads;
        let state = State {
            context,
            queue: VecDeque::new(),
            turns: Vec::new(),
            finished: VecDeque::new(),
            idle: 0,
            last_slow_turn: Instant::now(),
            heartbeats: 0,
            is_closed: false,
        };
        let (state, has_work, has_finished) = (Mutex::new(state), Condvar::new(), Condvar::new());
        let workers =
            Self { shared: Arc::new(Shared { threads, state, has_work, has_finished }), last_look: Instant::now() };
        let started = workers.shared.staff(&mut lock(&workers.shared.state));
        started.map(|()| workers)
    }

    pub fn set_context(&self, context: Arc<Context>) {
        lock(&self.shared.state).context = context;
    }

    /// Queues these tasks.
    pub fn start(&self, tasks: impl IntoIterator<Item = Box<RoomTask>>) {
        let mut state = lock(&self.shared.state);
        state.queue.extend(tasks);
        // If no thread can be started, the running ones take these tasks, and the next call tries again.
        _ = self.shared.staff(&mut state);
    }

    /// Takes the tasks whose turns have ended, and the names of the rooms whose turns have now run for `hang_time`.
    pub fn look(&mut self, hang_time: Duration) -> (VecDeque<Box<RoomTask>>, Vec<Arc<str>>) {
        let now = Instant::now();
        let elapsed = (now - std::mem::replace(&mut self.last_look, now)).min(LONGEST_LOOK);
        let mut state = lock(&self.shared.state);
        let counted = state.counted_turns();
        for turn in &mut state.turns {
            let age = now.saturating_duration_since(turn.began);
            turn.watched += elapsed.min(age);
            turn.is_slow |= age > SLOW_TURN;
        }
        let hung = state.turns.extract_if(.., |turn| turn.watched >= hang_time).map(|turn| turn.room).collect();
        if state.counted_turns() < counted {
            _ = self.shared.staff(&mut state);
        }
        (std::mem::take(&mut state.finished), hung)
    }

    /// Sleeps until no task is queued or running, but no longer than it takes to find that a turn is slow.
    pub fn wait(&self) {
        let is_busy = |state: &mut State| !(state.queue.is_empty() && state.turns.is_empty());
        drop(self.shared.has_finished.wait_timeout_while(lock(&self.shared.state), SLOW_TURN, is_busy));
    }

    pub fn heartbeats(&self) -> u64 {
        lock(&self.shared.state).heartbeats
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        lock(&self.shared.state).is_closed = true;
        self.shared.has_work.notify_all();
    }
}

impl Shared {
    /// Starts threads until there are enough, and wakes as many as have work.
    fn staff(self: &Arc<Self>, state: &mut State) -> std::io::Result<()> {
        let free = self.threads.saturating_sub(state.counted_turns());
        for _ in 0..free.min(state.queue.len()) {
            self.has_work.notify_one();
        }
        while state.idle < free {
            let shared = self.clone();
            std::thread::Builder::new().name("rooms".into()).stack_size(STACK_BYTES).spawn(move || shared.work())?;
            state.idle += 1;
        }
        Ok(())
    }

    /// The life of one thread.
    fn work(self: Arc<Self>) {
        let (thread, mut state) = (std::thread::current().id(), lock(&self.state));
        while !state.is_closed {
            state.heartbeats += 1;
            let may_begin = state.counted_turns() < self.threads;
            let Some(mut task) = state.queue.pop_front_if(|_| may_begin) else {
                let is_spare = state.idle + state.counted_turns() > self.threads;
                if is_spare && state.last_slow_turn.elapsed() > SPARE_THREAD_LIFE {
                    break;
                }
                state = self.has_work.wait_timeout(state, HEARTBEAT_INTERVAL).unwrap_or_else(PoisonError::into_inner).0;
                continue;
            };

            let (room, is_slow) = (task.name.clone(), task.report.took > SLOW_TURN);
            state.turns.push(Turn { thread, room, began: Instant::now(), watched: Duration::ZERO, is_slow });
            state.idle -= 1;
            if is_slow {
                state.last_slow_turn = Instant::now();
                _ = self.staff(&mut state);
            }
            let context = state.context.clone();
            drop(state);
            task.run(&context);
            state = lock(&self.state);

            let Some(turn) = state.turns.iter().position(|turn| turn.thread == thread) else {
                // It has been abandoned. Dropping the task runs the game's code, so the lock goes first.
                return drop(state);
            };
            state.turns.swap_remove(turn);
            state.idle += 1;
            state.finished.push_back(task);
            if state.queue.is_empty() && state.turns.is_empty() {
                self.has_finished.notify_one();
            }
        }
        state.idle -= 1;
    }
}
