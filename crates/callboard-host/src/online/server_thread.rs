//! The server of a match that is hosted here. It has a thread of its own, so a slow frame stalls no guest.

use std::{
    io,
    net::SocketAddr,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread::JoinHandle,
};

use callboard_core::World;

use super::{Service, ServiceOrder};
use crate::{assists::slot_requests, slots::SlotRequest, storage::Archive};

/// Dropping it stops the server, without waiting for that.
pub(crate) struct ServerThread {
    pub address: SocketAddr,
    stop: Arc<AtomicBool>,
    requests: mpsc::Sender<SlotRequest>,
    /// It gives whether the server failed.
    thread: Option<JoinHandle<bool>>,
}

impl ServerThread {
    /// Loads and the game's own saves are carried out there, since only the server has the world as it is at the end of a tick.
    pub fn spawn(mut service: Service, archive: Archive) -> io::Result<Self> {
        let (address, stop, (requests, asked)) = (service.address(), Arc::<AtomicBool>::default(), mpsc::channel());
        let is_stopped = stop.clone();
        let asked = Mutex::new(asked);
        service.server.after_tick(move |_, world, effects| {
            let (asked, mut loaded) = (asked.lock().unwrap_or_else(PoisonError::into_inner), None::<World>);
            for request in slot_requests(effects).chain(asked.try_iter()) {
                let request = SlotRequest { is_from_match: true, ..request };
                loaded = archive.serve(request, loaded.as_ref().unwrap_or(world)).or(loaded);
            }
            loaded
        });
        let thread = std::thread::Builder::new().name("server".into()).spawn(move || {
            service.run(|_| if is_stopped.load(Ordering::Relaxed) { ServiceOrder::Stop } else { ServiceOrder::Serve });
            service.failed
        })?;
        Ok(Self { address, stop, requests, thread: Some(thread) })
    }

    /// Has a load carried out after the next tick.
    pub fn serve(&self, request: SlotRequest) -> Result<(), SlotRequest> {
        self.requests.send(request).map_err(|error| error.0)
    }

    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    pub fn has_stopped(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Stops it, and waits until the guests have heard of that. Returns whether it failed.
    pub fn finish(&mut self) -> bool {
        self.stop();
        self.thread.take().is_some_and(|thread| thread.join().unwrap_or(true))
    }
}

impl Drop for ServerThread {
    fn drop(&mut self) {
        self.stop();
    }
}
