//! Checking subscriptions that may have come from any bytes.

use super::Subscriptions;
use crate::base::{Broken, Kind, holds};
use std::sync::Arc;

impl Subscriptions {
    pub fn drop_removed(&mut self) {
        let (maps, known) = (Arc::make_mut(&mut self.0), |kinds: [Kind; 2]| !kinds.contains(&Kind::REMOVED));
        maps.by_source.retain(|&(_, event, _), listener| known([event, listener.kind]));
        maps.by_listener.retain(|&(listener, _, event), _| known([event, listener.kind]));
    }

    pub fn check(&self) -> Result<(), Broken> {
        let maps = &self.0;
        let mirrored = maps.by_listener.iter().all(|(&(listener, source, event), &serial)| {
            serial <= maps.last_serial && maps.by_source.get(&(source, event, serial)) == Some(&listener)
        });
        holds(mirrored && maps.by_source.len() == maps.by_listener.len(), "both sides list a subscription", None)?;
        holds(maps.last_serial <= u64::MAX / 2, "more subscriptions can be made", None)
    }
}
