//! What is printed on the keyboard's keys, before any is pressed.
//!
//! winit tells that only with a press. An X server can be asked, and most Wayland desktops run one with the same layout.

use callboard_host::DeviceEvent;

#[cfg(not(all(unix, not(target_vendor = "apple"), not(target_os = "android"))))]
pub(super) fn of_keyboard() -> Option<Vec<DeviceEvent>> {
    None
}

#[cfg(all(unix, not(target_vendor = "apple"), not(target_os = "android")))]
pub(super) fn of_keyboard() -> Option<Vec<DeviceEvent>> {
    use winit::{keyboard::PhysicalKey, platform::scancode::PhysicalKeyExtScancode};
    use x11rb::{connection::Connection, protocol::xproto::ConnectionExt};

    /// X numbers the keys as Linux does, but from here.
    const FIRST_KEYCODE: u8 = 8;

    let (server, _) = x11rb::connect(None).ok()?;
    let (first, last) = (server.setup().min_keycode, server.setup().max_keycode);
    let mapping = server.get_keyboard_mapping(first, last.checked_sub(first)?.saturating_add(1)).ok()?.reply().ok()?;
    let keys = (first..=last).zip(mapping.keysyms.chunks(usize::from(mapping.keysyms_per_keycode).max(1)));
    let labels = keys.filter_map(|(keycode, symbols)| {
        let key = crate::events::place(PhysicalKey::from_scancode(keycode.checked_sub(FIRST_KEYCODE)?.into()))?;
        Some(DeviceEvent::Label(key, xkeysym::Keysym::new(symbols[0]).key_char()?))
    });
    Some(labels.collect())
}
