//! What a system declared, with its type erased.

use crate::base::{Actor, AnyData, Delta, Error, Result, Types};
use crate::catalog::Catalog;
use crate::controller::TypeRef;
use crate::cx::Cx;
use crate::state::Records;
use crate::store::{Kinds, Share, Store, TakeChanges, Walk};
use crate::view::{FrameCx, Local, RenderCx};
use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use super::group::Group;
use super::parallel_cx::Outbox;
use super::trigger::{Cause, Source};

/// Each takes the system first. A job takes its trigger's value, or `()`. One that is for no member is shown only the
/// [`WorldCx`](crate::WorldCx) in its context.
pub(crate) type Job = Arc<dyn Fn(&mut dyn AnyData, &dyn Any, &mut Cx) -> Result + Send + Sync>;
pub(crate) type Pass =
    Arc<dyn Fn(&mut dyn AnyData, &mut Store, &mut Walk, &mut Records, &Catalog, Delta) -> Result + Send + Sync>;
type Paint = Arc<dyn Fn(&dyn AnyData, &mut FrameCx) -> Result + Send + Sync>;
type PaintMember = Arc<dyn Fn(&dyn AnyData, &mut RenderCx) -> Result + Send + Sync>;
type MakeView = Arc<dyn Fn(&dyn AnyData, &mut RenderCx) -> Result<Local> + Send + Sync>;
type RemoveView = Arc<dyn Fn(&dyn AnyData, Local, &mut FrameCx) -> Result + Send + Sync>;

#[derive(Clone)]
pub(crate) enum RenderJob {
    World(Paint),
    Members(PaintMember),
}

#[derive(Clone)]
pub(crate) struct Resolver {
    pub make: MakeView,
    pub remove: RemoveView,
}

#[derive(Clone)]
pub(crate) struct Reaction {
    pub sources: Vec<Source>,
    pub target: Target,
}

/// A member's reaction as one loop over some nodes, from the one at the cursor on. After an error or a panic, the node
/// before the cursor is the one that failed.
pub(crate) type Batch =
    Arc<dyn Fn(&mut dyn AnyData, Subjects, &mut usize, &mut Store, &mut Records, &Catalog) -> Result + Send + Sync>;

/// The nodes that a member's reaction runs on.
#[derive(Clone, Copy)]
pub(crate) struct Subjects<'a> {
    pub nodes: &'a [Actor],
    /// A `Vec` with a value for each, or the value of the only one.
    pub values: &'a dyn Any,
    /// How many steps their `dt` is.
    pub ticks: u32,
}

/// What a trigger runs.
#[derive(Clone)]
pub(crate) enum Target {
    World(Job),
    Group(GroupPass),
    Actor(Batch),
    Data(Batch),
}

/// How a reaction goes over a whole group.
#[derive(Clone)]
pub(crate) enum GroupPass {
    Members(Pass),
    Rows(Pass),
    Parallel(ParallelPass),
}

impl Target {
    /// Whether each member has a trigger of its own.
    pub fn is_per_member(&self) -> bool {
        matches!(self, Self::Actor(..) | Self::Data(..))
    }

    pub fn takes_value(&self) -> bool {
        matches!(self, Self::World(_) | Self::Data(..))
    }
}

#[derive(Clone, Default)]
pub(crate) struct DeclaredSystem {
    pub order: i32,
    pub while_paused: bool,
    pub starts_off: bool,
    pub group: Option<Group>,
    pub resolver: Option<Resolver>,
    pub setups: Vec<Job>,
    pub teardowns: Vec<Job>,
    /// Each a start and a stop.
    pub manuals: Vec<(Job, Job)>,
    /// What it runs last in each tick.
    pub tick_ends: Vec<Job>,
    pub reactions: Vec<Reaction>,
    /// Each with whether it runs after the `render` phase.
    pub renders: Vec<(bool, RenderJob)>,
    /// A computed value is kept as a system whose data is that value. This works it out, from the `inputs`.
    pub computation: Option<Job>,
    pub inputs: Vec<(TypeRef, TakeChanges)>,
    /// The services that it asks for while it runs.
    pub needs: Vec<TypeRef>,
    /// A declaration that cannot stand, to report when the app is built.
    pub mistake: Option<&'static str>,
}

impl DeclaredSystem {
    pub fn causes(&self) -> impl Iterator<Item = &Cause> {
        self.reactions.iter().flat_map(|reaction| &reaction.sources).map(|source| &source.cause)
    }

    /// The controller types whose values it compares with earlier ones.
    pub fn compared(&self) -> impl Iterator<Item = (TypeRef, TakeChanges)> {
        let triggers = self.causes().filter_map(|cause| match cause {
            Cause::Changed(watched, take) => Some((*watched, *take)),
            _ => None,
        });
        triggers.chain(self.inputs.iter().copied())
    }

    /// Whether a reaction to changes of this type needs their values.
    pub fn reads_changes(&self, of: TypeRef) -> bool {
        self.reactions.iter().any(|reaction| {
            let reads = |source: &Source| reaction.target.takes_value() || !source.ops.is_empty();
            let is_it = |source: &Source| matches!(source.cause, Cause::Changed(it, _) if it == of);
            reaction.sources.iter().any(|source| reads(source) && is_it(source))
        })
    }

    /// The controller types that its predicates read.
    pub fn asked(&self) -> impl Iterator<Item = TypeRef> {
        self.group.iter().flat_map(|group| group.controllers.iter().copied())
    }

    pub fn parallel_passes(&self) -> impl Iterator<Item = &ParallelPass> {
        self.reactions.iter().filter_map(|reaction| match &reaction.target {
            Target::Group(GroupPass::Parallel(pass)) => Some(pass),
            _ => None,
        })
    }

    pub fn needs_group(&self) -> bool {
        !(self.setups.is_empty() && self.teardowns.is_empty() && self.resolver.is_none())
            || self.reactions.iter().any(|reaction| !matches!(reaction.target, Target::World(_)))
            || self.causes().any(|cause| matches!(cause, Cause::Changed(..) | Cause::Var(_)))
            || self.renders.iter().any(|(_, job)| matches!(job, RenderJob::Members(_)))
    }
}

/// The declarations of one system, made in [`System::describe`](crate::System::describe). One system may make any number of them.
///
/// A function that runs on a member gets a [`Cx`] of that member. The timers that it sets and the subscriptions that it
/// makes end when the member leaves the group.
pub struct DescribeSystem<S>(pub(crate) DeclaredSystem, pub(super) PhantomData<fn(S)>);

/// Only a save from a build whose systems were declared differently can bring this about.
#[cold]
pub(super) fn another_type() -> Error {
    Error::msg("the saved value is of another type than the system now takes")
}

/// What all threads of a pass read.
#[derive(Clone, Copy)]
pub(crate) struct Common<'a> {
    pub system: &'a dyn AnyData,
    pub records: &'a Records,
    pub catalog: &'a Catalog,
    /// One for each run.
    pub deltas: &'a [Delta],
}

pub(super) type Loop = Arc<dyn Fn(Common, Share, &mut Outbox) + Send + Sync>;

#[derive(Clone)]
pub(crate) struct ParallelPass {
    pub columns: Vec<TypeRef>,
    /// The kinds of those that are written to.
    pub written: fn(&Types) -> Kinds,
    pub run: Loop,
}
