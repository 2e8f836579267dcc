//! Who touches whom: the state, its events, and the pass that brings it up to date.

use callboard_core::{Actor, DescribeSystem, Inspect, Phase, Result, System, WorldCx};
use serde::{Deserialize, Serialize, Serializer};

use super::{
    contact_search::{Found, Pair},
    scene::Scene,
    sweeps,
};
use crate::{
    Collider, TileMap,
    sorted_map::{Listed, SortedMap},
};

macro_rules! contact_types {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct $name {
            /// The other actor.
            pub other: Actor,
            /// The node with the other's collider or tile map: that actor, or one of its parts.
            pub other_part: Actor,
            /// The node with this side's collider or tile map.
            pub part: Actor,
        }

        #[cfg(feature = "physics")]
        impl $name {
            /// The impulse that the other side has given this one in this tick. It is zero unless either is a dynamic
            /// [rigid body](crate::physics::RigidBody).
            pub fn impulse(&self, cx: &impl Inspect) -> glam::Vec2 {
                crate::physics::impulse_on(cx, (self.part, self.other_part))
            }
        }

        impl From<&ContactSide> for $name {
            fn from(side: &ContactSide) -> Self {
                Self { other: side.other, other_part: side.other_part, part: side.part }
            }
        }
    )*};
}

contact_types! {
    /// One thing that a node touches.
    Contact;
    /// Sent to both actors when their colliders begin to touch.
    ContactEnter;
    /// Sent in each later tick of a contact, to the side whose collider asks for it.
    ContactStay;
    /// Sent to both actors, as far as they live, when a contact is over. The other may be gone already.
    ContactExit;
}

/// A node that touches another, and that other.
pub(crate) type Key = (Actor, Actor);

/// A number that orders keys as their handles do, as no two living nodes have one index.
#[inline]
pub(crate) fn rank((ours, theirs): Key) -> u64 {
    u64::from(ours.index()) << 32 | u64::from(theirs.index())
}

/// One side of a contact, as it is saved.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct ContactSide {
    part: Actor,
    other_part: Actor,
    actor: Actor,
    other: Actor,
    stay: bool,
    /// Format 1 also lists sides that have had their exit.
    #[serde(default, skip_serializing)]
    over: bool,
}

impl ContactSide {
    fn new((part, other_part): Key, [actor, other]: [Actor; 2]) -> Self {
        Self { part, other_part, actor, other, stay: false, over: false }
    }

    fn send_exit(&self, cx: &mut WorldCx) {
        self.send(cx, |cx, to| cx.send_paired(to, ContactExit::from(self)));
    }

    /// Sends a stay or an exit to the actor that received the enter. If the part has moved to another actor since, the
    /// part gets the event too.
    fn send(&self, cx: &mut WorldCx, send: impl Fn(&mut WorldCx, Actor)) {
        let moved = cx.actor_of(self.part).is_some_and(|actor| actor != self.actor);
        for to in [Some(self.actor), moved.then_some(self.part)].into_iter().flatten() {
            if cx.is_alive(to) {
                send(cx, to);
            }
        }
    }
}

/// The resource that holds both sides of every contact.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Saved<Vec<ContactSide>>")]
pub(crate) struct Contacts {
    /// By [`rank`], with the actors that the two nodes had when the contact began.
    sides: SortedMap<u64, (Key, [Actor; 2])>,
    /// The sides that ask for stay events.
    stays: SortedMap<u64, ()>,
    /// Whether more pairs touched in the last tick than the limit allows.
    overflowed: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Contacts")]
struct Saved<L> {
    sides: L,
    #[serde(default)]
    overflowed: bool,
}

impl From<Saved<Vec<ContactSide>>> for Contacts {
    fn from(Saved { sides, overflowed }: Saved<Vec<ContactSide>>) -> Self {
        let open = || sides.iter().filter(|side| !side.over).map(|side| ((side.part, side.other_part), side));
        Self {
            sides: open().map(|(key, side)| (rank(key), (key, [side.actor, side.other]))).collect(),
            stays: open().filter(|(_, side)| side.stay).map(|(key, _)| (rank(key), ())).collect(),
            overflowed,
        }
    }
}

impl Serialize for Contacts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let side = |&(rank, (key, actors))| ContactSide {
            stay: self.stays.get(rank).is_some(),
            ..ContactSide::new(key, actors)
        };
        let sides = Listed(self.sides.len(), || self.sides.iter().map(side));
        Saved { sides, overflowed: self.overflowed }.serialize(serializer)
    }
}

impl Clone for Contacts {
    fn clone(&self) -> Self {
        Self { sides: self.sides.clone(), stays: self.stays.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.sides.clone_from(&source.sides);
        self.stays.clone_from(&source.stays);
        self.overflowed = source.overflowed;
    }
}

impl Contacts {
    /// The sides of whichever nodes have or had an index.
    fn at_index(&self, index: u32) -> impl Iterator<Item = &(Key, [Actor; 2])> {
        let later = self.sides.iter_from(move |&rank| rank < u64::from(index) << 32);
        later.take_while(move |(rank, _)| rank >> 32 == u64::from(index)).map(|(_, side)| side)
    }

    pub(crate) fn of(&self, node: Actor) -> impl Iterator<Item = Contact> + use<'_> {
        let sides = self.at_index(node.index()).filter(move |((part, _), _)| *part == node);
        sides.map(|&(key, actors)| Contact::from(&ContactSide::new(key, actors)))
    }

    pub(super) fn keys_at_index(&self, index: u32) -> impl Iterator<Item = Key> {
        self.at_index(index).map(|&(key, _)| key)
    }

    /// Each pair once, with its lower node first, in order.
    pub(super) fn pairs(&self) -> impl Iterator<Item = Key> {
        self.sides.iter().map(|&(_, (key, _))| key).filter(|(ours, theirs)| ours.index() < theirs.index())
    }

    pub(super) fn pair_count(&self) -> usize {
        self.sides.len() / 2
    }

    pub(super) fn has(&self, key: Key) -> bool {
        self.sides.get(rank(key)).is_some_and(|(held, _)| *held == key)
    }

    pub(super) fn has_overflowed(&self) -> bool {
        self.overflowed
    }

    fn remove(&mut self, key: Key) -> Option<ContactSide> {
        self.stays.remove(rank(key));
        self.sides.remove(rank(key)).map(|(key, actors)| ContactSide::new(key, actors))
    }
}

/// Ends the contacts of a node whose collider or tile map ends, without waiting for the next pass.
pub(crate) fn end_all(cx: &mut WorldCx, node: Actor) -> Result {
    // A node that had both a collider and a tile map may still touch with the other, which only the pass can tell.
    if cx.is_alive(node) && (cx.is_enabled::<Collider>(node) || cx.is_enabled::<TileMap>(node)) {
        return Ok(());
    }
    loop {
        let Some(Contact { other_part, .. }) = cx.resource::<Contacts>()?.of(node).next() else { return Ok(()) };
        let contacts = cx.resource_mut::<Contacts>()?;
        for side in [(node, other_part), (other_part, node)].map(|key| contacts.remove(key)).into_iter().flatten() {
            side.send_exit(cx);
        }
    }
}

/// Sends contact events. It holds only buffers, which it keeps from one tick to the next.
#[derive(Default)]
pub(super) struct ContactEventSender {
    left: Vec<Key>,
    entered: Vec<Pair>,
    /// The sides of those.
    sides: Vec<(Key, [Actor; 2], bool)>,
    /// The sides that go on, and have begun or ceased to ask for stay events.
    switched: Vec<(Key, bool)>,
    stayed: Vec<ContactSide>,
}

/// The system that finds contacts, last in `simulate`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FindContacts;

impl System for FindContacts {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.order(i32::MAX).while_paused().in_phase(Phase::Simulate, Self::run);
    }
}

impl FindContacts {
    fn run(&mut self, cx: &mut WorldCx) -> Result {
        Scene::with(cx, |scene, cx| {
            let mut search = std::mem::take(&mut scene.contact_search);
            let announced = search.run(scene, cx).and_then(|found| scene.event_sender.send_events(found, cx));
            scene.contact_search = search;
            sweeps::restart(scene, cx, true);
            scene.put_at_rest();
            announced
        })?
    }
}

impl ContactEventSender {
    /// Stores what was found, and sends all exits, then all enters, then all stays.
    ///
    /// Enters and exits are sent as paired events, which the core never drops. The limit of contacts bounds them.
    fn send_events(&mut self, found: &Found, cx: &mut WorldCx) -> Result {
        self.compare(found, cx.resource()?);
        if cx.resource::<Contacts>()?.overflowed != found.overflowed {
            cx.resource_mut::<Contacts>()?.overflowed = found.overflowed;
        }
        self.left.sort_unstable_by_key(|&key| rank(key));
        for key in self.left.drain(..) {
            if let Some(side) = cx.resource_mut::<Contacts>()?.remove(key) {
                side.send_exit(cx);
            }
        }
        for (key, stay) in self.switched.drain(..) {
            let stays = &mut cx.resource_mut::<Contacts>()?.stays;
            if stay {
                stays.insert(rank(key), ());
            } else {
                stays.remove(rank(key));
            }
        }
        let Contacts { sides, stays, .. } = cx.resource()?;
        self.stayed.extend(
            stays.iter().filter_map(|&(rank, ())| sides.get(rank)).map(|&(key, actors)| ContactSide::new(key, actors)),
        );
        // In the order of their keys, the sides go into one leaf after another.
        self.sides.extend(self.entered.iter().flat_map(|pair| pair.sides()));
        self.sides.sort_unstable_by_key(|&(key, ..)| rank(key));
        for (key, actors, stay) in self.sides.drain(..) {
            let contacts = cx.resource_mut::<Contacts>()?;
            contacts.sides.insert(rank(key), (key, actors));
            if stay {
                contacts.stays.insert(rank(key), ());
            }
        }
        self.entered.sort_unstable_by_key(|pair| (pair.when.to_bits(), rank(pair.nodes)));
        for (key, actors, _) in self.entered.drain(..).flat_map(|pair| pair.sides()) {
            cx.send_paired(actors[0], ContactEnter::from(&ContactSide::new(key, actors)));
        }
        for side in self.stayed.drain(..) {
            if !cx.is_paused() || cx.runs_while_paused(side.part) {
                side.send(cx, |cx, to| cx.send(to, ContactStay::from(&side)));
            }
        }
        Ok(())
    }

    /// Lists how what was found differs from the contacts that there are.
    fn compare(&mut self, found: &Found, contacts: &Contacts) {
        let mut earlier = found.earlier.iter().copied().peekable();
        for pair in &found.pairs {
            while let Some((a, b)) = earlier.next_if(|&old| old != pair.nodes && rank(old) <= rank(pair.nodes)) {
                self.left.extend([(a, b), (b, a)]);
            }
            if earlier.next_if_eq(&pair.nodes).is_none() {
                self.entered.push(*pair);
                continue;
            }
            for (key, _, stay) in pair.sides() {
                if stay != contacts.stays.get(rank(key)).is_some() {
                    self.switched.push((key, stay));
                }
            }
        }
        self.left.extend(earlier.flat_map(|(a, b)| [(a, b), (b, a)]));
    }
}
