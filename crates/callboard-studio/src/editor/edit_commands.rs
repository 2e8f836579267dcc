//! Carries out the commands that are about the selection, the clipboard and prefabs.

use callboard_2d::{Rect, Spatial, Vec2};
use callboard_core::{Actor, Inspect};
use eframe::egui;

use super::{
    Done, Editor,
    arrange::{Arrangement, bounding_box, moves, positions},
    authoring::NewPrefab,
    change::Change,
    document::Node,
    ui::{
        command::{Command, PasteAt},
        dialog::{Dialog, Question},
        inspector, outliner, theme,
    },
};

impl Editor {
    /// Says whether the command was one of these.
    pub(super) fn run_edit_command(&mut self, command: &Command, egui: &egui::Context) -> Result<bool, String> {
        let (state, step) = (&mut self.state, self.scene.step());
        match command {
            Command::Copy => self.copy(egui)?,
            Command::Cut => {
                state.writer().check_not_overridden(&state.topmost_selected())?;
                self.copy(egui).and_then(|()| self.delete())?;
            }
            Command::Paste(at) => {
                self.paste_request = Some((*at, egui.cumulative_frame_nr()));
                egui.send_viewport_cmd(egui::ViewportCommand::RequestPaste);
            }
            Command::PasteText(text) => {
                let request = self.paste_request.take().filter(|(_, frame)| egui.cumulative_frame_nr() <= frame + 1);
                self.paste(Node::read_list(text)?, request.map_or(PasteAt::Sight, |(at, _)| at))?;
            }
            Command::Duplicate => {
                let nodes = state.topmost_selected();
                state.edit("duplicate".into(), |writer| writer.duplicate(&nodes, Vec2::X * step * 2.0))?;
            }
            Command::Delete => self.delete()?,
            Command::SelectAll => {
                let (world, root) = (state.world(), state.prefab_root());
                state.selection = sorted(world.actors::<()>().filter(|&node| world.parent(node) == root));
            }
            Command::SelectCopies(prefab) => {
                state.selection =
                    sorted(state.world().actors::<()>().filter(|&it| state.prefab_of(it) == Some(prefab)));
            }
            Command::Rename => {
                if let Some(node) = state.primary() {
                    theme::focus(egui, inspector::name_id(node), 0);
                }
            }
            Command::Find => theme::focus(egui, outliner::search_id(), 0),
            Command::Frame => (self.scene.wants_framing, self.scene.as_game) = (true, false),
            Command::UseTool(tool) => (self.scene.handles.tool, self.dock.palette.armed) = (*tool, None),
            Command::Nudge(direction) => {
                let goals = positions(state).into_iter().map(|(node, at)| (node, at + direction * step));
                state.try_change(&moves(state, goals))?;
            }
            Command::Arrange(arrangement) => self.arrange(*arrangement)?,
            Command::Group => {
                let (nodes, center) = (state.topmost_selected(), self.selection_center());
                self.state.edit("group".into(), |writer| {
                    writer.group(&nodes, &writer.free_name("group"), center).map(drop)
                })?;
            }
            &Command::SetPart(is_part) => {
                let nodes = state.selection.clone();
                let label = if is_part { "make a part" } else { "make an actor" };
                state.edit(label.into(), |writer| nodes.iter().try_for_each(|&node| writer.set_part(node, is_part)))?;
            }
            &Command::Toggle(flag) => state.set_flag(flag, &state.selection.clone(), !state.is_selection_flagged(flag)),
            &Command::Clear(flag) => state.clear_flag(flag),
            Command::MakePrefab => {
                let name = state.primary().filter(|_| state.selection.len() == 1).and_then(|it| state.world().name(it));
                let name = name.unwrap_or_default().to_owned();
                self.ask_for_prefab(None, name);
            }
            Command::MakeVariant(base) => {
                let base = self.named_or_selected(base)?;
                self.ask_for_prefab(Some(base.clone()), format!("{base}_variant"));
            }
            Command::OpenPrefab(name) => self.open_prefab(&self.named_or_selected(name)?)?,
            Command::LeavePrefab => state.go_back()?,
            Command::Unpack => {
                let nodes: Vec<_> = state.topmost_selected().into_iter().filter(|&it| state.can_unpack(it)).collect();
                state.edit("unpack".into(), |writer| writer.unpack(&nodes))?;
            }
            Command::DeletePrefab(name) => {
                let outcome = state.edit(format!("delete the prefab {name}"), |writer| writer.delete_prefab(name));
                outcome.map_err(|why| format!("`{name}` is still in use: {why}"))?;
                self.dock.palette.armed = None;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn delete(&mut self) -> Done {
        self.state.try_change(&self.state.topmost_selected().into_iter().map(Change::Destroy).collect::<Vec<_>>())
    }

    /// Copies the selected placements to the system's clipboard, as a level file has them.
    fn copy(&mut self, egui: &egui::Context) -> Done {
        let (mut writer, mut nodes) = (self.state.writer(), self.state.topmost_selected());
        nodes.sort_by_key(|&node| self.state.placements().index_of(node));
        let copies = nodes.iter().map(|&node| writer.copy_for_clipboard(node)).collect::<Result<Vec<_>, _>>()?;
        egui.copy_text(Node::write_list(&copies));
        self.state.set_notice(format!("Copied {} actor{}.", nodes.len(), if nodes.len() == 1 { "" } else { "s" }));
        Ok(())
    }

    fn paste(&mut self, nodes: Vec<Node>, at: PasteAt) -> Done {
        let (world, step, sight) = (self.state.world(), self.scene.step(), self.scene.visible_area);
        let bits = |at: Vec2| at.to_array().map(|number| (number + 0.0).to_bits());
        let taken = world.actors::<()>().filter_map(|node| world.world_position(node).ok());
        let taken: std::collections::BTreeSet<_> = taken.map(bits).collect();
        let target = if let PasteAt::Position(position) = at { Some(position) } else { self.scene.pointer };
        let offset_for = |bounds: Rect, positions: &[Vec2]| {
            if at == PasteAt::Origin {
                return Vec2::ZERO;
            }
            // It moves by whole steps, so that what stood on the grid still does.
            let target = target.or(Some(sight.center()).filter(|_| !sight.contains(bounds.center())));
            let mut offset = target.map_or(Vec2::ZERO, |to| ((to - bounds.center()) / step).round() * step);
            // A copy that lay exactly on its original, or on the last paste, could not be seen.
            for _ in 0..taken.len() {
                if !positions.iter().all(|&position| taken.contains(&bits(position + offset))) {
                    break;
                }
                offset += step.max(8.0);
            }
            offset
        };
        self.state.edit("paste".into(), |writer| writer.paste(nodes, offset_for))
    }

    fn arrange(&mut self, arrangement: Arrangement) -> Done {
        let (world, nodes) = (self.state.world(), positions(&self.state));
        let extent = |&(node, at)| self.scene.extents.of_subtree(world, node).unwrap_or(Rect { min: at, max: at });
        let shifts = arrangement.shifts(&nodes.iter().map(extent).collect::<Vec<_>>());
        let goals = nodes.into_iter().zip(shifts).map(|((node, at), shift)| (node, at + shift));
        self.state.try_change(&moves(&self.state, goals))
    }

    /// The middle of the selected nodes' positions, on the grid.
    fn selection_center(&self) -> Vec2 {
        let positions = self.state.topmost_selected().into_iter().flat_map(|it| self.state.world().world_position(it));
        let bounds = bounding_box(positions).unwrap_or_default();
        (bounds.center() / self.scene.step()).round() * self.scene.step() + 0.0
    }

    fn named_or_selected(&self, name: &Option<String>) -> Result<String, String> {
        let selected = || self.state.source_prefab(self.state.primary()?);
        name.as_deref().or_else(selected).map(Into::into).ok_or_else(|| "this actor has no prefab".into())
    }

    fn open_prefab(&mut self, name: &str) -> Done {
        self.dock.palette.armed = None;
        self.state.open_prefab(name)
    }

    fn ask_for_prefab(&mut self, base: Option<String>, name: String) {
        let document = &self.state.document;
        let files: Vec<_> = document.prefab_files().map(|at| (at, document.name_of(at))).collect();
        let has_base = |at: usize| base.as_ref().is_some_and(|base| document.files[at].prefab(base).is_some());
        let file = files.iter().find(|(at, _)| has_base(*at)).or(files.first()).map_or(0, |(at, _)| *at);
        self.dialog = Some(Dialog::new(Question::Prefab { base, files, file }, name, None));
    }

    /// Makes a prefab of the selection, or a variant of `base`, which it then opens.
    pub(super) fn make_prefab(&mut self, base: Option<&str>, new: NewPrefab) -> Done {
        let (nodes, center) = (self.state.topmost_selected(), self.selection_center());
        let label = format!("make the prefab {}", new.name);
        match base {
            None => self.state.edit(label, |writer| writer.make_prefab(&nodes, center, new)),
            Some(base) => {
                self.state.edit(label, |writer| writer.make_variant(base, new))?;
                let outcome = self.open_prefab(new.name);
                self.state.report(outcome);
                Ok(())
            }
        }
    }
}

fn sorted(nodes: impl Iterator<Item = Actor>) -> Vec<Actor> {
    let mut nodes: Vec<_> = nodes.collect();
    nodes.sort_unstable();
    nodes
}
