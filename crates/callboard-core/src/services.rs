//! An app's shared, read-only services.

use crate::base::{AnyData, Data, Field, Refusal, ValueError, short_name};
use litemap::LiteMap;
use std::any::{Any, TypeId};
use std::sync::Arc;

/// Shared, read-only values by type. Each entry is an `Arc<T>`, so `T` may be a trait object.
#[derive(Clone, Default)]
pub(crate) struct Services(LiteMap<TypeId, Vec<Arc<dyn Any + Send + Sync>>>);

impl Services {
    pub fn push(&mut self, to: TypeId, service: Arc<dyn Any + Send + Sync>) {
        self.0.entry(to).or_default().push(service);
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

/// What a controller's [check](crate::Describe::check) gets: the app's services, the controllers around
/// it, and a way to object to a field.
pub struct ContentCheck<'a> {
    pub(crate) services: &'a Services,
    /// Finds a controller on the node that is this many steps above. The outer `None` is past the root.
    pub(crate) find: &'a dyn Fn(usize, TypeId) -> Option<Option<&'a dyn AnyData>>,
    pub(crate) error: Option<ValueError>,
}

/// Takes a controller's value.
pub(crate) type Check = Arc<dyn Fn(&dyn AnyData, &mut ContentCheck) + Send + Sync>;

impl<'a> ContentCheck<'a> {
    /// The one service that is bound to a type or trait, if there is one.
    pub fn service<T: ?Sized + 'static>(&self) -> Option<&'a T> {
        self.services.one().ok().map(|service| &**service)
    }

    /// Another controller of the same node.
    pub fn sibling<T: Data>(&self) -> Option<&'a T> {
        (self.find)(0, TypeId::of::<T>())??.get()
    }

    /// The `T` of the nearest node, at or above this one, that has an `M`.
    #[doc(hidden)]
    pub fn nearest_with<M: Data, T: Data>(&self) -> Option<&'a T> {
        let height = (0..).map_while(|height| (self.find)(height, TypeId::of::<M>())).position(|it| it.is_some())?;
        (self.find)(height, TypeId::of::<T>())??.get()
    }

    /// If `outcome` is an error, the build fails with it, at the line that sets this field.
    pub fn field<T>(&mut self, name: &'static str, outcome: Result<T, impl std::fmt::Display>) -> &mut Self {
        if let (None, Err(error)) = (&self.error, outcome) {
            self.error = Some(ValueError::new(error).within(Field::Named(name.into())));
        }
        self
    }
}
