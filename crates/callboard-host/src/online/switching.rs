//! Takes a host from its local game into a match, and back.

use std::{
    any::Any,
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
    thread::JoinHandle,
    time::Duration,
};

use callboard_core::Inspect;
use callboard_net::{Reason, Secret, Status};

use super::{Dial, OnlineGame, OnlineStatus, Request, connect};
use crate::{
    Host, Notice, NoticeKind,
    mode::{Mode, Services},
};

#[derive(Default)]
pub(crate) struct Network {
    /// What the host ran before the match, and goes back to.
    pub title: Option<Box<dyn Mode>>,
    attempt: Option<Attempt>,
    /// A preparation to host that is no longer wanted. It may yet take its port.
    abandoned: Option<Preparation>,
    /// Matches that the player has left, whose server or guests may not know yet.
    leaving: Vec<OnlineGame>,
    /// Each server gets a secret of its own, so that none can pose as this machine on another.
    secrets: Arc<Mutex<BTreeMap<String, Secret>>>,
    dial: Option<Dial>,
}

type Preparation = JoinHandle<Result<OnlineGame, Notice>>;

enum Attempt {
    /// It waits for earlier matches to end, since one of them may have the port.
    Queued(Request),
    Preparing {
        thread: Preparation,
        hosts: bool,
    },
    Joining(Box<OnlineGame>),
}

impl Network {
    pub fn new(dial: Option<Dial>) -> Self {
        Self { dial, ..Self::default() }
    }

    pub fn is_busy(&self) -> bool {
        self.attempt.is_some() || self.is_winding_down()
    }

    fn is_winding_down(&self) -> bool {
        !self.leaving.is_empty() || self.abandoned.is_some()
    }

    /// Leaves every match but the one that is shown, and waits for that.
    pub fn finish(&mut self, services: &mut Services) {
        self.abandon();
        for mut game in self.leaving.drain(..) {
            game.close(services);
        }
    }

    fn abandon(&mut self) {
        match self.attempt.take() {
            Some(Attempt::Preparing { thread, hosts: true }) => self.abandoned = Some(thread),
            Some(Attempt::Joining(game)) => self.leaving.push(*game),
            // A preparation to join has sent nothing to its server, and its lookup of a name cannot be broken off.
            Some(Attempt::Preparing { .. } | Attempt::Queued(_)) | None => {}
        }
    }

    /// Goes on leaving the matches that are not shown.
    fn wind_down(&mut self, elapsed: Duration, services: &mut Services) {
        if let Some(Ok(Ok(game))) = self.abandoned.take_if(|thread| thread.is_finished()).map(JoinHandle::join) {
            self.leaving.push(game);
        }
        self.leaving.retain_mut(|game| !game.wind_down(elapsed, services));
    }
}

impl Host {
    /// Acts on what the game has asked for, and on how the connection has fared.
    pub(crate) fn update_online(&mut self, elapsed: Duration) {
        if let Some(request) = self.shared.online.request.take() {
            self.network.abandon();
            self.leave_match(Reason::Left);
            if self.online_game().is_none() && !matches!(request, Request::Leave) {
                (self.network.attempt, self.shared.online.ended) = (Some(Attempt::Queued(request)), None);
            }
        }
        self.network.wind_down(elapsed, &mut self.services);
        if let Some(attempt) = self.network.attempt.take() {
            match self.advance(attempt, elapsed) {
                Ok(attempt) => self.network.attempt = attempt,
                Err(notice) => self.tell_end(notice),
            }
        }
        if let Some(Status::Ended(reason)) = self.online_game().map(|game| game.client.status())
            && self.network.title.is_some()
        {
            self.leave_match(reason);
        }

        let game = match &self.network.attempt {
            Some(Attempt::Joining(game)) => Some(&**game),
            _ => self.online_game(),
        };
        let waiting =
            if self.network.attempt.is_some() { OnlineStatus::Connecting(0.0) } else { OnlineStatus::Offline };
        let hosted_at = game.and_then(|game| game.server.as_ref()).map(|server| server.address);
        (self.shared.online.status, self.shared.online.hosted_at) =
            (game.map_or(waiting, OnlineGame::status), hosted_at);
    }

    /// Leaves the match that is shown, and waits for its last ticks. Its world stays as they leave it, until the host is closed.
    #[doc(hidden)]
    pub fn finish_match(&mut self) {
        if let Some(game) = (&mut *self.mode as &mut dyn Any).downcast_mut::<OnlineGame>() {
            game.finish(&mut self.services);
        }
    }

    pub(crate) fn online_game(&self) -> Option<&OnlineGame> {
        (&*self.mode as &dyn Any).downcast_ref()
    }

    /// Takes an attempt one step on. Returns it, unless it has become the match that is shown.
    fn advance(&mut self, attempt: Attempt, elapsed: Duration) -> Result<Option<Attempt>, Notice> {
        let broken = |why: &dyn std::fmt::Display| {
            Notice::failure(NoticeKind::OnlineFailed, "internal", format_args!("Cannot go online: {why}"))
        };
        Ok(Some(match attempt {
            Attempt::Queued(request) if !self.network.is_winding_down() => {
                // Live reload may have changed the content, which only the world's app shows.
                let app = self.world().map(|world| world.app().clone()).unwrap_or_else(|| self.pad().app().clone());
                let archive = self.services.archive.clone();
                let secrets = self.network.secrets.clone();
                let secret_for = move |server| {
                    secrets
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .entry(server)
                        .or_insert_with(Secret::generate)
                        .clone()
                };
                let (dial, hosts) = (self.network.dial, matches!(request, Request::Host(_)));
                let prepare = move || match request {
                    Request::Host(hosting) => connect::host(&app, hosting, crate::host::random_seed(), archive),
                    Request::Join(joining) => connect::join(&app, joining, dial, secret_for),
                    Request::Leave => unreachable!("leaving is no attempt"),
                };
                // A browser has no threads, and nothing to wait for either.
                if cfg!(target_family = "wasm") {
                    return Ok(Some(Attempt::Joining(Box::new(prepare()?))));
                }
                let thread = std::thread::Builder::new().name("going online".into()).spawn(prepare);
                Attempt::Preparing { thread: thread.map_err(|error| broken(&error))?, hosts }
            }
            Attempt::Preparing { thread, .. } if thread.is_finished() => {
                Attempt::Joining(Box::new(thread.join().map_err(|_| broken(&"there was a panic, as reported above"))??))
            }
            Attempt::Joining(mut game) => {
                game.client.update(elapsed);
                match game.client.status() {
                    Status::Playing => {
                        let earlier = self.switch_to(game);
                        self.network.title = Some(earlier);
                        return Ok(None);
                    }
                    Status::Ended(reason) => {
                        self.network.leaving.push(*game);
                        return Err(Notice::failure(
                            NoticeKind::OnlineFailed,
                            reason.id(),
                            format_args!("Cannot join: {reason}"),
                        ));
                    }
                    _ => Attempt::Joining(game),
                }
            }
            waiting => waiting,
        }))
    }

    /// Goes back to the local game. A host that began online has none: it goes on showing the match, and starts no other.
    fn leave_match(&mut self, reason: Reason) {
        let Some(game) = (&mut *self.mode as &mut dyn Any).downcast_mut::<OnlineGame>() else { return };
        game.client.leave();
        let Some(title) = self.network.title.take() else { return };
        if let Some(world) = game.client.confirmed() {
            tracing::info!("left the match at tick {}, checksum {}", world.tick(), world.checksum());
        }
        let left: Box<dyn Any> = self.switch_to(title);
        self.network.leaving.extend(left.downcast().map(|game| *game));
        let mut notice =
            Notice::new(NoticeKind::Disconnected, format_args!("Disconnected: {reason}")).because(reason.id());
        notice.is_quiet = reason == Reason::Left;
        self.tell_end(notice);
    }

    fn tell_end(&mut self, notice: Notice) {
        self.shared.online.ended = Some(notice.clone());
        self.services.notices.push(notice);
    }

    /// Shows another mode, to which this machine's players go along. Returns the one from before.
    fn switch_to(&mut self, mut mode: Box<dyn Mode>) -> Box<dyn Mode> {
        self.router.spend(self.mode.runner_mut(), |_, _| true);
        self.serve_host_keys();
        let seats = &mut self.shared.devices.seats;
        // A client's first seat is taken by connecting. With nobody left, the players that the local game had come back.
        if let Some(first) = seats.first() {
            seats.0.swap(0, first);
            for (number, seat) in seats.0.iter().enumerate() {
                if mode.runner().is_seat_taken(number) != seat.is_taken {
                    mode.runner_mut().set_seat_taken(number, seat.is_taken);
                }
            }
        }
        std::mem::replace(&mut self.mode, mode)
    }
}
