//! Telling late subscribers that an actor has ended, exactly once.

use crate::actor::Owner;
use crate::base::Actor;
use std::collections::BTreeMap;

/// Who is told, at this settle point, of an actor that had ended already. Such a listener has no subscription to
/// say whether it has heard or has changed its mind, so this does.
#[derive(Default)]
pub(crate) struct EndedNotices(BTreeMap<(Owner, Actor), Notice>);

#[derive(Clone, Copy, PartialEq)]
enum Notice {
    Due,
    Heard,
    Cancelled,
}

impl EndedNotices {
    pub fn has(&self, listener: Owner, source: Actor) -> bool {
        self.0.contains_key(&(listener, source))
    }

    /// Says whether an event must be sent.
    pub fn ask(&mut self, listener: Owner, source: Actor) -> bool {
        let notice = self.0.entry((listener, source)).or_insert(Notice::Cancelled);
        let new = *notice == Notice::Cancelled;
        if new {
            *notice = Notice::Due;
        }
        new
    }

    /// Says whether an event that has arrived is to be heard.
    pub fn take(&mut self, listener: Owner, source: Actor) -> bool {
        match self.0.get_mut(&(listener, source)) {
            Some(notice @ Notice::Due) => *notice = Notice::Heard,
            Some(_) => return false,
            None => {}
        }
        true
    }

    /// Says whether an event was on its way.
    pub fn cancel(&mut self, listener: Owner, source: Actor) -> bool {
        self.0
            .get_mut(&(listener, source))
            .is_some_and(|notice| std::mem::replace(notice, Notice::Cancelled) == Notice::Due)
    }

    pub fn cancel_all(&mut self, listener: Owner) {
        let notices = self.0.range_mut((listener, Actor::FIRST)..=(listener, Actor::NOBODY));
        notices.for_each(|(_, notice)| *notice = Notice::Cancelled);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
