//! The widgets for fields that refer to something else: an actor, or an asset by its name.

use callboard_2d::Choice;
use callboard_core::{Actor, FieldHint, Inspect, Link, Value, tools::Schema};
use eframe::egui::{self, Label, Rect, Response, RichText, Sense, Stroke, StrokeKind, Ui};

use super::{
    Form, FormRequest,
    edit::{Field, Operation},
};
use crate::editor::{
    document::PREFAB_LEVEL,
    state::EditorState,
    ui::{
        outliner::Dragged,
        palette::Brush,
        picker::{self, Picture},
        theme::{self, MIXED},
    },
};

impl Form<'_> {
    fn choose_button(&self, ui: &mut Ui, field: &Field) -> Response {
        ui.button("…").on_hover_text("Choose").accessible_name(format!("Choose {}", self.name(field)))
    }

    /// The button that lists what a text field can name, if its hint says that it names something.
    pub(super) fn choose_name(&mut self, ui: &mut Ui, field: &Field, present: &str) {
        let (Some(hint), Some(node), state) = (self.hint(field), self.state.primary(), self.state) else { return };
        let what = match hint {
            FieldHint::Image => "images",
            FieldHint::Clip => "clips",
            FieldHint::Slice => "slices",
            FieldHint::Sound => "sounds",
            FieldHint::Font => "fonts",
            FieldHint::Prefab => "prefabs",
            FieldHint::Level => "levels",
            _ => return,
        };
        let button = self.choose_button(ui, field);
        let choices = || {
            let all = callboard_2d::choices(state.world(), node, hint).into_iter();
            all.filter(|choice| choice.name != PREFAB_LEVEL).map(|choice| (choice.name.clone(), choice)).collect()
        };
        let mut picture = |ui: &Ui, area: Rect, choice: &Choice| match &choice.image {
            Some(image) => self.pictures.image(ui, area, state, image),
            None => self.pictures.prefab(ui, area, state, &Brush(Some(choice.name.clone()))),
        };
        let picture = matches!(hint, FieldHint::Image | FieldHint::Prefab).then_some(&mut picture as Picture<Choice>);
        let chosen = picker::show(&button, what, present, choices, picture);
        if let Some(choice) = chosen.filter(|choice| choice.name != present || field.is_mixed()) {
            self.edit(field, Operation::Set(Value::Text(choice.name)));
        }
    }

    /// Lets a prefab be dropped on a field that names one.
    pub(super) fn accept_prefab(&mut self, ui: &Ui, field: &Field, area: Rect) {
        if self.hint(field) != Some(FieldHint::Prefab) {
            return;
        }
        let response = ui.interact(area, self.id(ui, field).with("drop"), Sense::hover());
        if let Some(name) = dropped::<Brush>(ui, &response).and_then(|brush| brush.0.clone()) {
            self.edit(field, Operation::Set(Value::Text(name)));
        }
    }

    pub(super) fn handle(&mut self, ui: &mut Ui, field: &Field, actor: Actor) {
        let text = format!("{} {actor}", self.state.label(actor));
        if let Some(target) = self.target(ui, field, Some(actor), &text, |_| true) {
            self.edit(field, Operation::Set(Value::Actor(target)));
        }
    }

    pub(super) fn link(&mut self, ui: &mut Ui, field: &Field, link: &Link) {
        let (state, placement) = (self.state, link.placement());
        let text =
            if link.level() == PREFAB_LEVEL { placement.into() } else { format!("{}: {placement}", link.level()) };
        let target = self.target(ui, field, state.world().follow(link), &text, |node| link_to(state, node).is_some());
        match target.map(|target| link_to(state, target)) {
            Some(Some(link)) => self.edit(field, Operation::Set(link)),
            Some(None) => self.request = Some(FormRequest::Complain("give that actor a name to link to it".into())),
            None => {}
        }
    }

    /// Shows where a field leads. Returns another target, if one is chosen from a list or dropped from the outliner.
    fn target(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        actor: Option<Actor>,
        text: &str,
        is_possible: impl Fn(Actor) -> bool,
    ) -> Option<Actor> {
        let (state, world) = (self.state, self.state.world());
        let choices = || {
            let mut nodes: Vec<_> = world.actors::<()>().filter(|&node| is_possible(node)).collect();
            nodes.sort_unstable();
            nodes.into_iter().map(|node| (format!("{} {node}", state.label(node)), node)).collect()
        };
        let chosen = picker::show(&self.choose_button(ui, field), "actors", text, choices, None);
        let actor = actor.filter(|&actor| world.is_alive(actor) && !field.is_mixed());
        let text = match actor {
            Some(_) => RichText::new(text).color(theme::ACCENT).underline(),
            None if field.is_mixed() => RichText::new(MIXED),
            None => RichText::new(format!("{text} (gone)")).weak(),
        };
        let response = ui.add(Label::new(text).truncate().sense(Sense::CLICK));
        if let Some(actor) = actor.filter(|_| response.clicked()) {
            self.request = Some(FormRequest::Select(actor));
        }
        chosen.or(dropped::<Dragged>(ui, &response.on_hover_cursor(egui::CursorIcon::PointingHand)).map(|it| it.0))
    }
}

/// What has been dropped on a widget. While that is still held over it, the widget is outlined.
fn dropped<T: Send + Sync + 'static>(ui: &Ui, response: &Response) -> Option<std::sync::Arc<T>> {
    response.dnd_hover_payload::<T>()?;
    ui.painter().rect_stroke(response.rect, 2.0, Stroke::new(1.0, theme::ACCENT), StrokeKind::Outside);
    response.dnd_release_payload()
}

fn link_to(state: &EditorState, target: Actor) -> Option<Value> {
    let world = state.world();
    let (_, level) = world.levels().find(|(id, _)| Some(*id) == world.level_of(target))?;
    let placement = state.description(target).and_then(|node| node.text("id")).or(world.name(target))?;
    Value::of(&Link::new(level, placement)).ok()
}

/// The schema's blank, with handles and links that lead to the inspected actor until they are given another.
pub(crate) fn blank(state: &EditorState, schema: &Schema) -> Value {
    match schema {
        Schema::Handle => state.primary().map(Value::Actor).unwrap_or_default(),
        Schema::Link => {
            let mut nodes = state.primary().into_iter().chain(state.world().actors::<()>());
            nodes.find_map(|node| link_to(state, node)).unwrap_or_default()
        }
        Schema::Tuple(items) => Value::Tuple(items.iter().map(|item| blank(state, item)).collect()),
        Schema::Struct(fields) => {
            Value::Struct(fields.iter().map(|(name, it)| ((*name).into(), blank(state, it))).collect())
        }
        _ => schema.blank(),
    }
}
