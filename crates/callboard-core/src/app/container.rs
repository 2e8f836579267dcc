//! The container: services that are bound by type or trait, and systems that are built from them.

use super::builder::{AppBuilder, Detail, Registration};
use super::error::{BuildError, Built};
use crate::base::{Boxed, Error, Result, Role, TypeInfo, short_name};
use crate::controller::TypeRef;
use crate::services::Services;
use crate::system::{DescribeSystem, System};
use std::any::{Any, TypeId};
use std::sync::Arc;

/// Holds an `Arc<T>`, so `T` may be a trait object.
type Erased = Arc<dyn Any + Send + Sync>;
pub(super) type Factory<T> = Arc<dyn Fn(&mut Container) -> Result<T> + Send + Sync>;

#[derive(Clone)]
pub(super) struct Binding {
    to: TypeRef,
    /// Whether it may be one of several.
    many: bool,
    supply: Supply,
}

#[derive(Clone)]
enum Supply {
    Ready(Erased),
    Made(Factory<Erased>),
}

/// What a factory gets its dependencies from, while the app is built. Each service is made once.
pub struct Container<'a> {
    bindings: &'a [Binding],
    made: Vec<Option<Erased>>,
    /// What is being made, outermost first, each with its binding if it is a service.
    chain: Vec<(String, Option<usize>)>,
}

impl Container<'_> {
    /// The one service that is bound to a type or trait.
    pub fn one<T: ?Sized + 'static>(&mut self) -> Result<Arc<T>, BuildError> {
        let (mut all, wanted) = (self.all()?, TypeRef::of::<T>());
        match all.pop() {
            Some(service) if all.is_empty() => Ok(service),
            Some(_) => {
                let (chain, name) = (self.chain_to(wanted), short_name(wanted.name));
                Err(BuildError::Duplicate(format!("{chain}, but several are bound; ask for `all::<{name}>()`")))
            }
            None => Err(self.missing(wanted)),
        }
    }

    /// All services that are bound to a type or trait, in the order of binding. There may be none.
    pub fn all<T: ?Sized + 'static>(&mut self) -> Result<Vec<Arc<T>>, BuildError> {
        let bindings = self.bindings;
        let mut all = Vec::new();
        for at in (0..bindings.len()).filter(|&at| bindings[at].to.id == TypeId::of::<T>()) {
            all.extend(self.service(at)?.downcast_ref().cloned());
        }
        Ok(all)
    }

    fn chain_to(&self, last: TypeRef) -> String {
        let names = self.chain.iter().map(|(name, _)| name.clone()).chain([short_name(last.name).to_string()]);
        names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" needs ")
    }

    fn missing(&self, wanted: TypeRef) -> BuildError {
        let (chain, name) = (self.chain_to(wanted), short_name(wanted.name));
        let advice = format!("add `.bind::<{name}>(..)` or `.service(..)` to the app");
        BuildError::Missing(format!("{chain}, which is not bound; {advice}"))
    }

    fn service(&mut self, at: usize) -> Result<Erased, BuildError> {
        let Binding { to, supply, .. } = &self.bindings[at];
        let factory = match (supply, &self.made[at]) {
            (Supply::Ready(service), _) | (_, Some(service)) => return Ok(service.clone()),
            (Supply::Made(factory), None) => factory,
        };
        if self.chain.iter().any(|(_, making)| *making == Some(at)) {
            let (chain, advice) = (self.chain_to(*to), "move what they share into a service of its own");
            return Err(BuildError::Cycle(format!("services need each other in a circle: {chain}; {advice}")));
        }
        let service = self.make(short_name(to.name).to_string(), Some(at), factory)?;
        Ok(self.made[at].insert(service).clone())
    }

    fn make<T>(&mut self, name: String, binding: Option<usize>, factory: &Factory<T>) -> Result<T, BuildError> {
        self.chain.push((name, binding));
        let made = factory(self).map_err(|error: Error| {
            error.downcast_ref::<BuildError>().cloned().unwrap_or_else(|| {
                let chain: Vec<_> = self.chain.iter().map(|(name, _)| format!("`{name}`")).collect();
                BuildError::Invalid(format!("{}, which could not be made: {error}", chain.join(" needs ")))
            })
        });
        self.chain.pop();
        made
    }

    /// The data that a system starts with. The services that it says it `needs` must be bound too.
    pub(super) fn system(&mut self, name: &str, needs: &[TypeRef], first: &Factory<Boxed>) -> Built<Boxed> {
        let value = self.make(name.into(), None, first)?;
        self.chain.push((name.into(), None));
        let unbound = needs.iter().find(|needed| self.bindings.iter().all(|binding| binding.to.id != needed.id));
        let checked = unbound.map_or(Ok(value), |&needed| Err(self.missing(needed)));
        self.chain.pop();
        checked
    }

    /// Makes every service that nothing has asked for yet.
    pub(super) fn finish(mut self) -> Result<Services, BuildError> {
        let mut services = Services::default();
        for (at, binding) in self.bindings.iter().enumerate() {
            services.push(binding.to.id, self.service(at)?);
        }
        Ok(services)
    }
}

impl AppBuilder {
    /// Binds a service: shared, read-only data or code that hooks reach by its type.
    ///
    /// If gameplay depends on its data, give that to [`content`](Self::content) too, so that a replay or a server can
    /// tell when it differs.
    pub fn service<T: Send + Sync + 'static>(&mut self, service: T) -> &mut Self {
        self.add_binding::<T>(false, Supply::Ready(Arc::new(Arc::new(service))))
    }

    /// A service that several plugins add to, such as a table of images. It is made on first use.
    pub fn service_mut<T: Clone + Default + Send + Sync + 'static>(&mut self) -> &mut T {
        let is_it =
            |binding: &Binding| binding.to.id == TypeId::of::<T>() && matches!(binding.supply, Supply::Ready(_));
        let at = self.bindings.iter().position(is_it).unwrap_or_else(|| self.service(T::default()).bindings.len() - 1);
        let Supply::Ready(shared) = &mut self.bindings[at].supply else { unreachable!("it was picked as ready") };
        if Arc::get_mut(shared).is_none() {
            *shared = Arc::new(shared.downcast_ref::<Arc<T>>().cloned().unwrap_or_default());
        }
        let value = Arc::get_mut(shared).and_then(|value| value.downcast_mut::<Arc<T>>());
        Arc::make_mut(value.expect("services are listed by their type"))
    }

    /// Binds a type or trait to the one service that `make` builds from others. Bindings may come in any order.
    ///
    /// ```
    /// # use callboard_core::*;
    /// # use std::sync::Arc;
    /// trait Rules: Send + Sync {
    ///     fn lives(&self) -> u32;
    /// }
    /// struct Settings { hard: bool }
    /// struct Arcade(Arc<Settings>);
    /// impl Rules for Arcade {
    ///     fn lives(&self) -> u32 { if self.0.hard { 1 } else { 3 } }
    /// }
    ///
    /// let mut app = App::builder();
    /// app.bind::<dyn Rules>(|container| Ok(Arc::new(Arcade(container.one()?))));
    /// app.service(Settings { hard: true });
    /// assert_eq!(app.build()?.service::<dyn Rules>()?.lives(), 1);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn bind<T: ?Sized + Send + Sync + 'static>(
        &mut self,
        make: impl Fn(&mut Container) -> Result<Arc<T>> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_binding::<T>(false, Supply::made(make))
    }

    /// Like [`bind`](Self::bind), for one of several services that are asked for all together.
    pub fn bind_many<T: ?Sized + Send + Sync + 'static>(
        &mut self,
        make: impl Fn(&mut Container) -> Result<Arc<T>> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_binding::<T>(true, Supply::made(make))
    }

    fn add_binding<T: ?Sized + 'static>(&mut self, many: bool, supply: Supply) -> &mut Self {
        let to = TypeRef::of::<T>();
        if self.bindings.iter().any(|other| other.to.id == to.id && !(many && other.many)) {
            let (name, advice) = (short_name(to.name), "remove one, or bind each with `.bind_many`");
            self.mistakes.push(BuildError::Duplicate(format!("the service `{name}` is bound twice; {advice}")));
        }
        self.bindings.push(Binding { to, many, supply });
        self
    }

    /// Binds a system whose first data `make` builds from services, for
    /// [`register_bound_systems`](Self::register_bound_systems).
    ///
    /// A system's data is state, so it keeps what it reads of a service and not the service itself.
    pub fn bind_system<S: System>(
        &mut self,
        name: &'static str,
        make: impl Fn(&mut Container) -> Result<S> + Send + Sync + 'static,
    ) -> &mut Self {
        let first: Factory<Boxed> = Arc::new(move |container| make(container).map(Boxed::new));
        let detail = Detail::System { first, declared: DescribeSystem::<S>::declared().into() };
        self.bound_systems.push(Registration { info: TypeInfo::new::<S>(name, Role::System), detail });
        self
    }

    /// Registers every system that has been bound so far, in the order of binding. One that is bound and never
    /// registered is an error.
    pub fn register_bound_systems(&mut self) -> &mut Self {
        self.types.append(&mut self.bound_systems);
        self
    }

    pub(super) fn container(&self) -> Result<Container<'_>, BuildError> {
        if let Some(Registration { info, .. }) = self.bound_systems.first() {
            let (name, advice) = (info.name, "call `.register_bound_systems()` after the last `.bind_system`");
            return Err(BuildError::Missing(format!("the system `{name}` is bound but not registered; {advice}")));
        }
        Ok(Container { bindings: &self.bindings, made: vec![None; self.bindings.len()], chain: Vec::new() })
    }
}

impl Supply {
    fn made<T: ?Sized + Send + Sync + 'static>(
        make: impl Fn(&mut Container) -> Result<Arc<T>> + Send + Sync + 'static,
    ) -> Self {
        Self::Made(Arc::new(move |container| Ok(Arc::new(make(container)?))))
    }
}
