//! Hosting, joining and leaving a match.

use callboard_core::{Inspect, Result};
use callboard_host::{HostAccess, Hosting, Joining, OnlineStatus};

use crate::{Ui, words::say};

/// Room for a token.
const MAX_LETTERS: usize = 8192;

/// What the player has filled in. It is never stored, since the address may be a token, and opening is a choice for each run.
#[derive(Default)]
struct Form {
    address: String,
    is_open: bool,
    /// Whether the last thing tried was to join, so that the player comes back to the address and not to hosting.
    has_tried_joining: bool,
}

/// Hosts a match on port 7777, joins one by its address or a token, or leaves the one that this machine is in. Only this
/// machine can reach a hosted match, unless the player lets others. A browser only joins.
pub fn online(ui: &mut Ui) -> Result {
    online_with(ui, Hosting::new(), 7777)
}

/// Like [`online`], for a screen of your own that says where a match starts, and on which port.
pub fn online_with(ui: &mut Ui, hosting: Hosting, port: u16) -> Result {
    ui.title("callboard-online");
    match ui.online().status() {
        OnlineStatus::Offline => {
            let mut form = std::mem::take(ui.local::<Form>());
            fill_in(ui, &mut form, hosting, port);
            *ui.local() = form;
        }
        OnlineStatus::Connecting(share) => {
            let text = say(ui, "callboard-connecting", &[("percent", ((share * 100.0) as u32).into())]);
            ui.label(text);
            // Nothing else is offered, so that no attempt goes on unseen.
            if ui.button("callboard-cancel") || ui.backs_out() {
                ui.online().leave();
            }
            return Ok(());
        }
        status => {
            if let Some(address) = ui.online().hosted_at() {
                let text = say(ui, "callboard-hosting", &[("port", address.port().to_string().into())]);
                ui.label(text);
            }
            let count = ui.players().count();
            let text = say(ui, "callboard-players", &[("count", count.into())]);
            ui.label(text);
            if status == OnlineStatus::Waiting {
                ui.warning("callboard-waiting");
            }
            if ui.button("callboard-leave") {
                ui.online().leave();
            }
        }
    }
    ui.back_button();
    Ok(())
}

fn fill_in(ui: &mut Ui, form: &mut Form, hosting: Hosting, port: u16) {
    if ui.online().can_host() {
        if ui.button("callboard-host") {
            let hosting = if form.is_open { hosting.open() } else { hosting };
            ui.online().host(hosting.listen(&format!("{}:{port}", if form.is_open { "0.0.0.0" } else { "127.0.0.1" })));
        }
        ui.toggle("callboard-open", &mut form.is_open);
        if form.is_open {
            ui.warning("callboard-open-warning");
        }
    }
    if std::mem::take(&mut form.has_tried_joining) {
        ui.take_focus();
    }
    if ui.text_field("callboard-address", &mut form.address, MAX_LETTERS) | ui.button("callboard-join") {
        form.has_tried_joining = true;

        ui.online().join(Joining::new(&form.address).port(port));
    }
}
