//! Where the program begins, and what the page calls from then on.

#![expect(unsafe_code, reason = "the page calls these functions by name")]

use std::{cell::RefCell, process::ExitCode};

use callboard_core::{App, BuildError};

use crate::{bridge::Request, console, page::Page};

thread_local! {
    static PAGE: RefCell<Option<Page>> = const { RefCell::new(None) };
}

/// Starts a game on the page that has loaded this program, and returns. The page then runs its frames.
///
/// `is_for_players` is as for [`HostBuilder::for_players`](callboard_host::HostBuilder::for_players).
pub fn play(app: Result<App, BuildError>, is_for_players: bool) -> ExitCode {
    console::install();
    match app.map_err(Into::into).and_then(|app| Page::new(app, is_for_players)) {
        Ok(page) => {
            PAGE.set(Some(page));
            ExitCode::SUCCESS
        }
        Err(error) => {
            Request::Fail { text: &error.to_string() }.tell(&[]);
            ExitCode::FAILURE
        }
    }
}

/// Takes an event, and says whether the browser should do nothing else about it.
#[cfg_attr(target_family = "wasm", unsafe(no_mangle))]
#[cfg_attr(not(target_family = "wasm"), expect(dead_code, reason = "only a page calls it"))]
extern "C" fn callboard_event() -> bool {
    let event = Request::Event.value(&[]).inspect_err(|error| tracing::warn!("an event is passed over: {error}"));
    PAGE.with_borrow_mut(|page| page.as_mut().zip(event.ok()).is_some_and(|(page, event)| page.handle(event)))
}

/// After a panic, offers the replay that leads to it as a download. Says whether there is one.
#[cfg_attr(target_family = "wasm", unsafe(no_mangle))]
#[cfg_attr(not(target_family = "wasm"), expect(dead_code, reason = "only a page calls it"))]
extern "C" fn callboard_last_replay() -> bool {
    // SAFETY: a panic aborts without unwinding, so the cell still counts as borrowed by a call that no longer exists. The
    // page calls nothing else after it, and only the recording is read, which a tick does not change while it runs.
    PAGE.with(|page| unsafe { &*page.as_ptr() }.as_ref().is_some_and(Page::download_replay))
}

#[cfg(all(feature = "net", target_family = "wasm"))]
getrandom::register_custom_getrandom!(random);

#[cfg(all(feature = "net", target_family = "wasm"))]
fn random(buffer: &mut [u8]) -> Result<(), getrandom::Error> {
    crate::bridge::random(buffer).map_err(|_| getrandom::Error::UNSUPPORTED)
}
