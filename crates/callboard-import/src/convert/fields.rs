//! Puts an entity's fields into its prefab's controllers, or else into its variables.

use std::borrow::Cow;
use std::collections::BTreeMap;

use callboard_core::{Link, Prefab, Value, Var};

use super::prefabs::{Known, Slot, member};
use super::{Converter, flags};
use crate::document::MAX_DEPTH;
use crate::model::{Data, Field, Fields};
use crate::report::{At, Result, excerpt};

/// The field that is being converted.
#[derive(Clone, Copy)]
struct Site<'a> {
    at: &'a At,
    field: &'a str,
    subject: &'a str,
    /// A list replaces the prefab's whole, so an empty value in it has nothing to leave as it is.
    in_list: bool,
}

impl Converter<'_> {
    pub(super) fn apply_fields(
        &mut self,
        mut actor: Prefab,
        prefab: Option<&Known>,
        fields: &Fields,
        subject: &str,
    ) -> Result<Prefab> {
        let mut taken = BTreeMap::new();
        for (name, field) in fields {
            let site = Site { at: &field.at, field: name, subject, in_list: false };
            if name.matches('.').count() > MAX_DEPTH {
                return Err(self.error(site, format!("the name has more parts than the limit of {MAX_DEPTH}")));
            }
            let slot = prefab.map_or(Ok(None), |prefab| prefab.slot(name, &field.data));
            let Some(slot) = slot.map_err(|message| self.error(site, message))? else {
                if let Some(near) = prefab.and_then(|prefab| prefab.nearest_field(name)) {
                    let message = format!("the field {} becomes a variable; did you mean `{near}`?", excerpt(name));
                    self.reading.warnings.add(&field.at, subject, message);
                }
                actor = self.variables(actor, prefab, name, field, subject)?;
                continue;
            };
            let data = self.with_flags_fitted(&field.data, &slot);
            let Some(value) = self.value(&data, slot.current, site)? else { continue };
            if let Some(other) = taken.insert((slot.controller, slot.path.clone()), name) {
                return Err(self.error(site, format!("the field {} sets the same thing; remove one", excerpt(other))));
            }
            let patch = slot.path.into_iter().rfold(value, |value, name| Value::Struct(vec![(name.into(), value)]));
            actor = actor.patch(slot.controller, patch);
        }
        Ok(actor)
    }

    fn with_flags_fitted<'d>(&mut self, data: &'d Data, slot: &Slot) -> Cow<'d, Data> {
        let mut data = Cow::Borrowed(data);
        if flags::has_flags(&data) {
            let explore = || self.app.schema(slot.controller).unwrap_or_default();
            let controller = &*self.schemas.entry(slot.controller).or_insert_with(explore);
            flags::fit(data.to_mut(), slot.path.iter().fold(controller, |schema, name| flags::member(schema, name)));
        }
        data
    }

    fn error(&self, site: Site, message: String) -> callboard_core::ContentError {
        self.reading.warnings.blame(site.at.error(site.field, message), site.subject)
    }

    /// The value for a controller's field, shaped after what the prefab has there. Nothing leaves that as it is.
    fn value(&mut self, data: &Data, current: Option<&Value>, site: Site) -> Result<Option<Value>> {
        if data.is_empty() && current.is_some() && !site.in_list {
            return Ok(None);
        }
        let current = match current {
            Some(Value::Option(inner)) => inner.as_deref(),
            Some(Value::Tuple(items)) if items.len() == 1 => return self.value(data, items.first(), site),
            other => other,
        };
        let wants_link = match current {
            Some(Value::Variant(name, _)) => name == "Link",
            other => matches!(other, Some(Value::Actor(_))),
        };
        Ok(Some(match data {
            Data::Unset => return Ok(None),
            Data::Bool(value) => Value::Bool(*value),
            // In JSON, an object inside a class is a bare number.
            Data::Int(0) if wants_link => return Ok(None),
            Data::Int(id) if wants_link => {
                return self.value(&Data::Link { map: None, id: id.to_string() }, None, site);
            }
            Data::Int(value) => Value::Int((*value).into()),
            Data::Float(value) if matches!(current, Some(Value::F32(_))) && !(*value as f32).is_finite() => {
                return Err(self.error(site, format!("{value:e} is too large for an f32")));
            }
            // A whole number suits a field of either kind.
            Data::Float(value) if value.fract() == 0.0 && value.abs() < 9e15 => Value::Int(*value as i128),
            Data::Float(value) => Value::F64(*value),
            Data::Text(text) => Value::Text(text.clone()),
            Data::Color(color) => Value::Text(color.to_string()),
            Data::Point(point) => Value::Tuple((self.map.origin + *point).to_array().map(Value::F32).into()),
            Data::Link { map, id } => match self.target(*map, id, site) {
                Some(map) if map == self.index => Value::link(id),
                Some(map) => Value::link_into(&self.targets[map].level, id),
                None => return Ok(None),
            },
            Data::List(items) => {
                let first =
                    if let Some(Value::List(items) | Value::Tuple(items)) = current { items.first() } else { None };
                let mut values = Vec::new();
                for item in items {
                    if matches!(item, Data::Unset) {
                        let message = format!("an empty item of {} is left out", excerpt(site.field));
                        self.reading.warnings.add(site.at, site.subject, message);
                    }
                    values.extend(self.value(item, first, Site { in_list: true, ..site })?);
                }
                Value::List(values)
            }
            Data::Flags { stored, .. } => return self.value(stored, current, site),
            Data::Members(members) => self.members(members, current, site)?,
        }))
    }

    fn members(&mut self, members: &Fields, current: Option<&Value>, site: Site) -> Result<Value> {
        // A class with `x` and `y` is how Tiled holds a vector. It leaves out a member that has its default.
        if let Some(Value::Tuple(pair)) = current
            && pair.len() == 2
            && members.keys().all(|name| name == "x" || name == "y")
        {
            let mut pair = pair.clone();
            for (name, field) in members {
                let slot = &mut pair[usize::from(name == "y")];
                *slot = self.value(&field.data, Some(slot), site)?.unwrap_or_else(|| slot.clone());
            }
            return Ok(Value::Tuple(pair));
        }
        let mut fields = Vec::new();
        for (name, field) in members {
            let (name, current) = member(current, name);
            fields.extend(
                self.value(&field.data, current, Site { at: &field.at, ..site })?.map(|value| (name.into(), value)),
            );
        }
        Ok(Value::Struct(fields))
    }

    /// The index of the map that a link leads into; or nothing, with a warning.
    fn target(&mut self, map: Option<usize>, id: &str, site: Site) -> Option<usize> {
        let map = map.unwrap_or(self.index);
        if self.targets[map].ids.contains(id) {
            return Some(map);
        }
        self.out.counts.broken_links += 1;
        let message =
            format!("the field {} links to {}, which does not exist; it is not set", excerpt(site.field), excerpt(id));
        self.reading.warnings.add(site.at, site.subject, message);
        None
    }

    /// An empty field leaves a variable of the prefab as it is, and otherwise makes an empty one.
    pub(super) fn variables(
        &mut self,
        mut actor: Prefab,
        prefab: Option<&Known>,
        name: &str,
        field: &Field,
        subject: &str,
    ) -> Result<Prefab> {
        for (name, var) in self.flattened(name, field, subject)? {
            let is_empty = field.data.is_empty() || matches!(&var, Var::Text(text) if text.is_empty());
            if !(is_empty && prefab.is_some_and(|prefab| self.app.prefab_has_var(&prefab.name, &name))) {
                actor = actor.var(name, var);
            }
        }
        Ok(actor)
    }

    /// A variable holds one value, so a list is `name.len`, `name.0`, `name.1`, and a point `name.x` and `name.y`.
    pub(super) fn flattened(&mut self, name: &str, field: &Field, subject: &str) -> Result<Vec<(String, Var)>> {
        let (mut vars, site) = (Vec::new(), Site { at: &field.at, field: name, subject, in_list: false });
        self.flatten(name.to_owned(), &field.data, site, &mut vars)?;
        Ok(vars)
    }

    fn flatten(&mut self, name: String, data: &Data, site: Site, vars: &mut Vec<(String, Var)>) -> Result<()> {
        self.reading.budget.spend(
            (name.len() + size_of::<(String, Var)>()) as u64,
            site.at,
            site.field,
            "this field",
        )?;
        match data {
            Data::Unset => {}
            Data::Bool(value) => vars.push((name, Var::Bool(*value))),
            Data::Int(value) if value.unsigned_abs() > 1 << f64::MANTISSA_DIGITS => {
                return Err(self.error(site, format!("{value} is too large for a variable to hold exactly")));
            }
            Data::Int(value) => vars.push((name, Var::Number(*value as f64))),
            Data::Float(value) => vars.push((name, Var::Number(*value))),
            Data::Text(text) => vars.push((name, Var::Text(text.clone()))),
            Data::Color(color) => vars.push((name, Var::Text(color.to_string()))),
            Data::Point(point) => {
                let point = self.map.origin + *point;
                vars.extend([(format!("{name}.x"), point.x.into()), (format!("{name}.y"), point.y.into())]);
            }
            Data::Link { map, id } => {
                let link = self.target(*map, id, site).map(|map| Link::new(&self.targets[map].level, id));
                vars.extend(link.map(|link| (name, Var::Link(link))));
            }
            Data::List(items) => {
                vars.push((format!("{name}.len"), Var::Number(items.len() as f64)));
                for (index, item) in items.iter().enumerate() {
                    self.flatten(format!("{name}.{index}"), item, site, vars)?;
                }
            }
            Data::Flags { stored, .. } => self.flatten(name, stored, site, vars)?,
            Data::Members(members) => {
                for (member, field) in members {
                    self.flatten(format!("{name}.{member}"), &field.data, site, vars)?;
                }
            }
        }
        Ok(())
    }
}
