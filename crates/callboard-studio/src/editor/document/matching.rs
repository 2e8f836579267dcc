//! Recognises the nodes of a file in a version of it that another program has written.

use std::collections::BTreeMap;

use super::Node;

/// Something that two versions of one node have in common, if the node has such a thing.
type Signature = fn(&Node) -> Option<String>;

/// The signatures, from the most distinctive to the least, each with whether several nodes that share it are paired in
/// their order.
const SIGNATURES: [(Signature, bool); 3] = [
    (|node| Some(node.own_value().to_string()), true),
    (|node| node.text("id").or(node.text("name")).map(Into::into), false),
    (|node| Some(node.prefab().unwrap_or_default().into()), false),
];

/// Gives each of `new` that is recognised among `old` that one's key, and does the same for the nodes below it.
pub(super) fn inherit_keys(mut new: Vec<&mut Node>, mut old: Vec<&Node>) {
    for (signature, in_order) in SIGNATURES {
        let mut alike: BTreeMap<_, (Vec<&mut Node>, Vec<&Node>)> = BTreeMap::new();
        for node in new.drain(..) {
            alike.entry(signature(node)).or_default().0.push(node);
        }
        for node in old.drain(..) {
            alike.entry(signature(node)).or_default().1.push(node);
        }
        for (shared, (mut ours, mut theirs)) in alike {
            // Of several nodes that are only somewhat alike, the order says too little about which is which.
            let is_clear = shared.is_some() && (in_order || ours.len() == 1 && theirs.len() == 1);
            let pairs = if is_clear { ours.len().min(theirs.len()) } else { 0 };
            for (node, earlier) in ours.drain(..pairs).zip(theirs.drain(..pairs)) {
                node.key = earlier.key;
                inherit_keys(node.children.iter_mut().collect(), earlier.children.iter().collect());
            }
            new.append(&mut ours);
            old.append(&mut theirs);
        }
    }
}
