//! Joins a description with the one that it overrides, and splits one in two.

use callboard_core::Value;

use super::Node;
use crate::editor::patch;

impl Node {
    /// Takes in all that `base` says and this does not override, but for its pool and its children.
    pub fn absorb(&mut self, base: &Self) {
        self.set_text("extends", "");
        self.set_text("prefab", base.prefab().unwrap_or_default());
        for name in ["name", "id", "life_span", "persistent"] {
            self.set(name, self.field(name).or(base.field(name)).cloned());
        }
        let mut vars = base.vars().to_vec();
        vars.retain(|(name, _)| self.vars().iter().all(|(own, _)| own != name));
        self.set("vars", Some(Value::Map([&vars, self.vars()].concat())));

        // The base's controllers come first, since they start in that order.
        let mut controllers: Vec<_> = base.controllers().filter(|(name, _)| !self.lists("without", name)).collect();
        let inherited = controllers.len();
        let added: Vec<_> = self.controllers().filter(|own| controllers.iter().all(|it| it.0 != own.0)).collect();
        controllers.extend(added);
        let merged = controllers.into_iter().enumerate().map(|(at, (name, fields))| {
            let mut fields = fields.clone();
            if let Some(own) = self.controller(name).filter(|own| at < inherited && **own != Value::Unit) {
                fields.merge(own);
            }
            Value::Variant(name.to_owned().into(), Box::new(fields))
        });
        self.set("controllers", Some(Value::List(merged.collect())));

        for list in ["tags", "without"] {
            let own = self.list(list).iter().filter(|item| !base.list(list).contains(item));
            self.set(list, Some(Value::List(base.list(list).iter().chain(own).cloned().collect())));
        }
    }

    /// Leaves in its `without` only the controllers that it inherits, as the loader refuses any other.
    pub fn retain_without(&mut self, inherits: impl Fn(&str) -> bool) {
        let kept = self.list("without").iter().filter(|name| matches!(name, Value::Text(name) if inherits(name)));
        self.set("without", Some(Value::List(kept.cloned().collect())));
    }

    /// Gives it these children, in the place of those that it has.
    pub fn set_children(&mut self, children: Vec<Self>) {
        (self.children, self.is_edited) = (Vec::new(), true);
        for child in children {
            self.adopt(child);
        }
    }

    /// Takes out the variables and fields that have a value which passes `test` in them, and returns those as an
    /// override. With `whole`, a controller that has such a field is taken out altogether.
    pub fn split_off(&mut self, test: &impl Fn(&Value) -> bool, whole: bool) -> Self {
        let (before, mut taken) = (self.clone(), Self { is_part: self.is_part, ..Self::new() });
        for (name, fields) in before.controllers().filter(|(_, fields)| patch::contains(fields, test)) {
            if whole || !matches!(fields, Value::Struct(_)) {
                self.set_controller(name, None);
                taken.set_controller(name, Some(fields.clone()));
                continue;
            }
            let mut rest = fields.clone();
            for (path, value) in patch::leaves(fields).into_iter().filter(|leaf| patch::contains(leaf.1, test)) {
                rest = patch::without(&rest, &path);
                taken.patch_controller(name, &patch::of_path(&path, value.clone()));
            }
            self.set_controller(name, Some(rest));
        }
        for (name, value) in before.vars().iter().filter(|(_, value)| test(value)) {
            if let Value::Text(name) = name {
                self.set_var(name, None);
                taken.set_var(name, Some(value.clone()));
            }
        }
        taken
    }
}
