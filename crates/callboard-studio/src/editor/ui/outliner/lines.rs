//! Works out which lines the outliner has: the tree with its folds, or what a search finds.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use callboard_core::{Actor, Inspect, LevelId};

use super::Outliner;
use crate::editor::state::EditorState;

/// This many siblings with one label are folded into one line.
const MIN_GROUP: usize = 10;
/// While the game runs, the list is rebuilt only after this many times as long as the last rebuild took.
const REFRESH_FACTOR: u32 = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Line {
    Level(Option<LevelId>),
    /// A node and its depth.
    Node(Actor, u16),
    /// The index of a group, and its depth.
    Group(usize, u16),
}

/// Many siblings that have one label.
pub(super) struct Group {
    pub id: GroupId,
    pub members: Vec<Actor>,
}

/// The members' parent and their label.
pub(super) type GroupId = (Option<Actor>, String);

impl Outliner {
    pub(super) fn refresh(&mut self, state: &EditorState) {
        let (version, began) = (state.version(), Instant::now());
        let is_current = |&(refreshed, due): &((u64, u64), _)| {
            refreshed == version || refreshed.0 == version.0 && state.is_running() && began < due
        };
        if self.refreshed.as_ref().is_some_and(is_current) {
            return;
        }
        self.lines = if self.search.trim().is_empty() { self.tree(state) } else { self.matches(state) };
        self.refreshed = Some((version, began + (began.elapsed() * REFRESH_FACTOR).min(Duration::from_secs(2))));
    }

    fn tree(&mut self, state: &EditorState) -> Vec<Line> {
        let (world, mut lines) = (state.world(), Vec::new());
        let mut levels: BTreeMap<_, Vec<_>> = world.levels().map(|(id, _)| (Some(id), Vec::new())).collect();
        for root in world.actors::<()>().filter(|&node| world.parent(node).is_none()) {
            levels.entry(world.level_of(root)).or_default().push(root);
        }
        self.groups.clear();
        for (level, mut roots) in levels {
            // A level that was added under an actor has its actors listed there.
            if roots.is_empty() && !lines.is_empty() {
                continue;
            }
            lines.push(Line::Level(level));
            // A pool hands out its actors in any order, and the list is to read as the file does.
            roots.sort_by_cached_key(|&node| (state.placements().index_of(node).unwrap_or(usize::MAX), node));
            let mut waiting = if self.folded.contains(&level) { Vec::new() } else { self.siblings(roots, 0, state) };
            while let Some(line) = waiting.pop() {
                lines.push(line);
                match line {
                    Line::Node(node, depth) if self.unfolded.contains(&node) => {
                        waiting.extend(self.siblings(world.children(node).collect(), depth + 1, state));
                    }
                    Line::Group(at, depth) if self.unfolded_groups.contains(&self.groups[at].id) => {
                        waiting.extend(self.groups[at].members.iter().rev().map(|&node| Line::Node(node, depth + 1)));
                    }
                    _ => {}
                }
            }
        }
        lines
    }

    /// The lines for some siblings, the last first. A group stands where its first member would.
    fn siblings(&mut self, nodes: Vec<Actor>, depth: u16, state: &EditorState) -> Vec<Line> {
        let mut alike: BTreeMap<&str, Vec<Actor>> = BTreeMap::new();
        for &node in nodes.iter().filter(|_| self.folds_alike && nodes.len() >= MIN_GROUP) {
            alike.entry(state.label(node)).or_default().push(node);
        }
        let mut lines: BTreeMap<Actor, Option<Line>> = BTreeMap::new();
        for (label, members) in alike.into_iter().filter(|(_, members)| members.len() >= MIN_GROUP) {
            lines.extend(members.iter().map(|&member| (member, None)));
            lines.insert(members[0], Some(Line::Group(self.groups.len(), depth)));
            self.groups.push(Group { id: (state.world().parent(members[0]), label.into()), members });
        }
        nodes.iter().rev().filter_map(|node| *lines.get(node).unwrap_or(&Some(Line::Node(*node, depth)))).collect()
    }

    /// The nodes that have every word of the search somewhere.
    fn matches(&self, state: &EditorState) -> Vec<Line> {
        let (world, search) = (state.world(), self.search.to_lowercase());
        let mut nodes: Vec<_> = world.actors::<()>().collect();
        for word in search.split_whitespace() {
            let fits = |text: &str| text.to_lowercase().contains(word);
            let controllers: Vec<_> = world.app().controllers().filter(|name| fits(name)).collect();
            nodes.retain(|&node| {
                world.name(node).into_iter().chain(state.prefab_of(node)).chain(world.tags(node)).any(fits)
                    || !controllers.is_empty() && world.controllers(node).any(|name| controllers.contains(&name))
                    || word.starts_with('#') && node.to_string().starts_with(word)
            });
        }
        nodes.sort_unstable();
        nodes.into_iter().map(|node| Line::Node(node, 0)).collect()
    }
}
