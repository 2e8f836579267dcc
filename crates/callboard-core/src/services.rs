//! An app's shared, read-only services.

use crate::base::{Refusal, SmallMap, short_name};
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
