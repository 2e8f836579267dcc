//! A controller type's hooks as function pointers.

use super::{Controller, ScriptHook};
use crate::base::{AnyData, Delta, EndReason, Result};
use crate::catalog::Catalog;
use crate::cx::{Cx, WorldCx};
use crate::hook::{Hook, Phase};
use crate::input::Input;
use crate::state::Records;
use crate::store::{Lent, Observer, Store, Walk};
use crate::view::RenderCx;

type Pass = fn(&mut Store, &mut Walk, &mut Records, &Catalog, Delta) -> Result;

#[derive(Clone, Copy)]
pub(crate) struct Hooks {
    /// Any lifecycle hook.
    pub call: fn(Lent, Hook, &mut Cx) -> Result,
    /// A hook of a script that has left the store. Only `ready_to_finish_destroy` can answer false.
    pub call_detached: fn(&mut dyn AnyData, Hook, &mut Cx) -> Result<bool>,
    pub input: fn(&mut dyn AnyData, &mut Input, &mut Cx) -> Result,
    pub render: fn(&dyn AnyData, Hook, &mut RenderCx) -> Result,
    /// One for each [`Phase`].
    pub passes: [Pass; 3],
}

impl Hooks {
    pub fn of<T: Controller>() -> Self {
        Self {
            call: call::<T>,
            call_detached: |value, hook, cx| match (T::script_hooks(), value.get_mut()) {
                (Some(call), Some(script)) => call(script, ScriptHook(hook), cx),
                _ => Ok(true),
            },
            input: |value, input, cx| value.get_mut::<T>().map_or(Ok(()), |value| value.input(input, cx)),
            render: |value, hook, cx| match (value.get::<T>(), hook) {
                (Some(value), Hook::Render) => value.render(cx),
                (Some(value), _) => value.after_render(cx),
                (None, _) => Ok(()),
            },
            passes: [pass::<T, 0>, pass::<T, 1>, pass::<T, 2>],
        }
    }
}

/// This is the only place that calls a phase hook, which makes LLVM all the readier to inline it.
fn pass<T: Controller, const PHASE: usize>(
    store: &mut Store,
    walk: &mut Walk,
    records: &mut Records,
    catalog: &Catalog,
    delta: Delta,
) -> Result {
    let kind = walk.kind;
    let trace = |records: &mut Records, node| records.trace_hook(catalog, node, kind, Phase::ALL[PHASE].hook());
    store.pass::<false, _, _, _, _>(
        walk,
        if records.is_tracing() { Observer::After(&trace) } else { Observer::None },
        &mut (),
        records,
        #[inline(always)]
        move |value: &mut T, (), access, records| {
            let cx = &mut Cx(WorldCx::new(access, records, catalog, delta));
            match Phase::ALL[PHASE] {
                Phase::BeforeSimulate => value.before_simulate(cx),
                Phase::Simulate => value.simulate(cx),
                Phase::AfterSimulate => value.after_simulate(cx),
            }
        },
    )
}

fn call<T: Controller>(value: Lent, hook: Hook, cx: &mut Cx) -> Result {
    let Some(value) = value.into_typed::<T>() else { return Ok(()) };
    match hook {
        Hook::PoolSpawned => value.pool_spawned(cx),
        Hook::Awake => value.awake(cx),
        Hook::Init => value.init(cx),
        Hook::SceneAwake => value.scene_awake(cx),
        Hook::SceneStart => value.scene_start(cx),
        Hook::BeginPlay => value.begin_play(cx),
        // A node that lives on is losing just this controller.
        Hook::EndPlay => value.end_play(cx.read().nodes()[cx.me()].reason.unwrap_or(EndReason::Destroyed), cx),
        Hook::PoolDespawned => value.pool_despawned(cx),
        Hook::Clear => value.clear(cx),
        Hook::Created | Hook::PostLoad | Hook::Construct | Hook::PostDuplicate | Hook::PostInit => {
            T::script_hooks().map_or(Ok(()), |call| call(value, ScriptHook(hook), cx).map(drop))
        }
        // These have other entries in `Hooks`, or belong to states.
        Hook::Input
        | Hook::BeforeSimulate
        | Hook::Simulate
        | Hook::AfterSimulate
        | Hook::Render
        | Hook::AfterRender
        | Hook::PostClear
        | Hook::BeginDestroy
        | Hook::ReadyToFinishDestroy
        | Hook::FinishDestroy
        | Hook::CanEnter => Ok(()),
    }
}
