//! A set of handles that is cheap to add to, and lists only its members.

use super::actor::Actor;

/// Handles in the order in which they were first added. A slot is held once, under its latest handle.
#[derive(Clone, Default)]
pub(crate) struct SlotSet {
    /// For each slot, one more than its place in `members`; 0 if it has none.
    places: Vec<u32>,
    members: Vec<Actor>,
}

impl SlotSet {
    /// Says whether the handle is new to the set.
    #[inline(always)]
    pub fn insert(&mut self, actor: Actor) -> bool {
        let slot = actor.slot as usize;
        if slot >= self.places.len() {
            self.make_place(slot);
        }
        match self.places[slot] {
            0 => {
                self.members.push(actor);
                self.places[slot] = self.members.len() as u32;
                true
            }
            place => {
                // Writes are passed on late, so a slot's earlier occupant can arrive after its later one.
                let held = &mut self.members[place as usize - 1];
                held.generation < actor.generation && std::mem::replace(held, actor) != actor
            }
        }
    }

    #[cold]
    fn make_place(&mut self, slot: usize) {
        self.places.resize((slot + 1).next_multiple_of(64), 0);
    }

    /// Takes all of another set's handles. Only those of the smaller set are looked at, so the order is lost.
    pub fn absorb(&mut self, other: &mut Self) {
        if other.members.len() > self.members.len() {
            std::mem::swap(self, other);
        }
        other.members.iter().for_each(|&actor| _ = self.insert(actor));
        other.clear();
    }

    pub fn members(&self) -> &[Actor] {
        &self.members
    }

    pub fn clear(&mut self) {
        // Scattered writes cost many times more than those in a row.
        if self.members.len() > self.places.len() / 8 {
            self.places.fill(0);
        } else {
            self.members.iter().for_each(|actor| self.places[actor.slot as usize] = 0);
        }
        self.members.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_keeps_its_latest_handle_in_whichever_order_they_come() {
        let [old, new] = [1, 2].map(|generation| Actor::from_bits(generation << 32 | 7).unwrap());
        for (order, added) in [([old, new], [true, true]), ([new, old], [true, false])] {
            let mut set = SlotSet::default();
            assert_eq!(order.map(|actor| set.insert(actor)), added);
            assert_eq!(set.members(), [new]);
        }
    }
}
