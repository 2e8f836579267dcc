//! All of an app's code, arranged for calling.

use crate::base::{Actor, Result, TypeIndex};
use crate::controller::{Declared, Handler, Hooks};
use crate::cx::WorldCx;
use crate::input::Wrap;
use crate::machine::StateAccess;
use crate::system::{RenderJob, SystemTable, TriggerId};
use litemap::LiteMap;

/// All of an app's code, arranged for calling.
#[derive(Default)]
pub(crate) struct HookTable {
    /// By kind, after a `None` for no kind.
    pub controllers: Vec<Option<ControllerCode>>,
    /// By the kind of the event.
    pub audiences: Vec<Audience>,
    /// Who runs in each fixed-step phase, and in each of the two render phases, in order.
    pub phases: [Vec<Turn<TriggerId>>; 3],
    pub renders: [Vec<Turn<RenderJob>>; 2],
    pub systems: SystemTable,
    /// By the kind of a command: how to make the event that delivers it.
    pub commands: LiteMap<TypeIndex, Wrap>,
    pub before_detach: Vec<BeforeDetach>,
}

/// See [`AppBuilder::before_detach`](crate::AppBuilder::before_detach).
pub(crate) type BeforeDetach = fn(&mut WorldCx, Actor) -> Result;

/// One controller type's code.
pub(crate) struct ControllerCode {
    pub hooks: Hooks,
    pub handlers: Vec<(TypeIndex, Handler)>,
    pub machine: Option<StateAccess>,
    pub declared: Declared,
}

/// Who hears one type of event when it is sent to the world.
#[derive(Default)]
pub(crate) struct Audience {
    pub controllers: Vec<TypeIndex>,
    pub systems: Vec<TriggerId>,
}

#[derive(Clone, Copy)]
pub(crate) enum Turn<J> {
    Controller(TypeIndex),
    System(TypeIndex, J),
}

impl HookTable {
    #[inline]
    pub(crate) fn controller(&self, kind: TypeIndex) -> &ControllerCode {
        self.controllers[kind.index()].as_ref().expect("every column's kind is a controller")
    }
}
