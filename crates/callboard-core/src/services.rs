//! An app's shared, read-only services.

use crate::base::{AnyData, Field, Refusal, SmallMap, ValueError, short_name};
use std::any::{Any, TypeId};
use std::sync::Arc;

/// Shared, read-only values by type. Each entry is an `Arc<T>`, so `T` may be a trait object.
#[derive(Clone, Default)]
pub(crate) struct Services(SmallMap<TypeId, Vec<Arc<dyn Any + Send + Sync>>>);

impl Services {
    pub fn push(&mut self, to: TypeId, service: Arc<dyn Any + Send + Sync>) {
        self.0.get_or_insert_with(to, Vec::new).push(service);
    }

    pub fn one<T: ?Sized + 'static>(&self) -> Result<&Arc<T>, Refusal> {
        let (mut all, type_name) = (self.all(), std::any::type_name::<T>());
        match (all.next(), all.next()) {
            (Some(service), None) => Ok(service),
            (None, _) => Err(Refusal::Unregistered { type_name, role: "service" }),
            _ => {
                Err(Refusal::Invalid(format!("several services are bound to `{}`; ask for all", short_name(type_name))))
            }
        }
    }

    /// In the order in which they were bound.
    pub fn all<T: ?Sized + 'static>(&self) -> impl Iterator<Item = &Arc<T>> {
        self.0.get(&TypeId::of::<T>()).into_iter().flatten().filter_map(|service| service.downcast_ref())
    }
}

/// What a controller's [check](crate::Describe::check) gets: the app's services, and a way to object to a field.
pub struct ContentCheck<'a> {
    pub(crate) services: &'a Services,
    pub(crate) error: Option<ValueError>,
}

/// Takes a controller's value.
pub(crate) type Check = Arc<dyn Fn(&dyn AnyData, &mut ContentCheck) + Send + Sync>;

impl<'a> ContentCheck<'a> {
    /// The one service that is bound to a type or trait, if there is one.
    pub fn service<T: ?Sized + 'static>(&self) -> Option<&'a T> {
        self.services.one().ok().map(|service| &**service)
    }

    /// If `outcome` is an error, the build fails with it, at the line that sets this field.
    pub fn field<T>(&mut self, name: &'static str, outcome: Result<T, impl std::fmt::Display>) -> &mut Self {
        if let (None, Err(error)) = (&self.error, outcome) {
            self.error = Some(ValueError::new(error).within(Field::Named(name.into())));
        }
        self
    }
}

impl std::fmt::Debug for ContentCheck<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("ContentCheck").field("error", &self.error).finish_non_exhaustive()
    }
}
