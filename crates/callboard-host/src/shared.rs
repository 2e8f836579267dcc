//! What the host shares with render hooks.

use std::sync::Arc;

use callboard_core::{Actions, FrameCx, Inspect, Profile, Refusal};

use crate::{Assists, Bindings, Devices, Notice, Online, Settings, Slots, Window, WindowOptions};

/// All that render hooks can see and ask of this machine. The host gives each frame a copy as a local of the world, and
/// takes that back afterwards. So nothing is lost with a world that is replaced in mid-frame.
#[derive(Clone, Debug)]
pub struct Shared {
    pub(crate) settings: Settings,
    pub(crate) profile: Arc<Profile>,
    pub(crate) devices: Devices,
    pub(crate) slots: Slots,
    pub(crate) online: Online,
    pub(crate) window: Window,
    pub(crate) notices: Vec<Notice>,
}

/// The local that holds a frame's copy.
#[derive(Default)]
pub(crate) struct Lent {
    shared: Option<Shared>,
    /// Whether a host gave it. If not, it holds defaults that no host must take for the player's choices.
    is_from_host: bool,
}

impl Lent {
    pub fn new(shared: Shared) -> Self {
        Self { shared: Some(shared), is_from_host: true }
    }

    pub fn take_back(&mut self) -> Option<Shared> {
        let Self { shared, is_from_host } = std::mem::take(self);
        shared.filter(|_| is_from_host)
    }
}

impl Shared {
    pub(crate) fn new(game: &str, actions: &Actions, bindings: Bindings, options: WindowOptions) -> Self {
        Self {
            window: Window::new(game, &options),
            devices: Devices::new(bindings, actions.seats, &options),
            settings: Settings::new(options),
            profile: Arc::default(),
            slots: Slots::default(),
            online: Online::default(),
            notices: Vec::new(),
        }
    }
}

/// One of the host's plugins as the app has it, or else its default.
pub(crate) fn or_default<T: Clone + Default>(service: Result<&Arc<T>, Refusal>) -> T {
    service.map(|service| T::clone(service)).unwrap_or_default()
}

pub(crate) mod sealed {
    pub trait HasShared {
        fn shared(&mut self) -> &mut super::Shared;
    }
}

/// The verbs by which a render hook, or a program that owns a [`Host`](crate::Host), reaches this machine.
///
/// Under a runner with no host, as in a `TestWorld`, a render hook gets the defaults: nothing is pressed, no slot is
/// listed, and what it asks for is not carried out.
pub trait HostAccess: sealed::HasShared {
    /// This machine's settings.
    fn settings(&mut self) -> &mut Settings {
        &mut self.shared().settings
    }

    /// The profile as it is stored now. Gameplay changes it, with [`SaveToProfile`](callboard_core::SaveToProfile).
    fn profile(&mut self) -> &Profile {
        &self.shared().profile
    }

    /// The seats, the bindings, and what was pressed and typed since the last frame.
    fn devices(&mut self) -> &mut Devices {
        &mut self.shared().devices
    }

    /// The save slots.
    fn slots(&mut self) -> &mut Slots {
        &mut self.shared().slots
    }

    /// Hosting, joining and leaving a match.
    fn online(&mut self) -> &mut Online {
        &mut self.shared().online
    }

    /// The window.
    fn window(&mut self) -> &mut Window {
        &mut self.shared().window
    }

    /// What the host has to tell in this frame. Each notice comes once.
    fn notices(&mut self) -> &[Notice] {
        &self.shared().notices
    }
}

impl HostAccess for FrameCx<'_> {}

impl sealed::HasShared for FrameCx<'_> {
    fn shared(&mut self) -> &mut Shared {
        let (actions, is_lent) = (self.actions(), self.local::<Lent>().shared.is_some());
        let plugins = (!is_lent).then(|| (or_default::<Assists>(self.service()), or_default(self.service())));
        self.local::<Lent>().shared.get_or_insert_with(|| {
            let (assists, options) = plugins.unwrap_or_default();
            // A runner takes any name for a key, and only a host refuses one that it does not know.
            let mut shared =
                Shared::new("", actions, Bindings::declared(actions, assists).unwrap_or_default(), options);
            shared.slots.list = Some(Arc::default());
            shared
        })
    }
}
