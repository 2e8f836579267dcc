//! `Debug` for the types that hold code or borrow a whole world, and so cannot derive it.

use crate::base::debug;
use crate::*;

debug! {
    App { name }
    AppBuilder {}
    CacheChanges<'_> {}
    CacheWatch {}
    Container<'_> {}
    ContentCheck<'_> {}
    Cx<'_> { tick, me }
    Describe<T> {}
    DescribeState<S> {}
    DescribeSystem<S> {}
    DescribeTransition<'_, S> {}
    FrameCx<'_> { tick, clock }
    Group {}
    Input<'_> {}
    Members<'_, R> {}
    ParallelCx<'_, S> { tick, me }
    RenderCx<'_> { tick, clock, me }
    Rows<'_> { tick }
    SavedWorld<'_> { game }
    Snapshot { tick }
    Trigger<V> {}
    World { tick, actor_count }
    WorldBuilder {}
    WorldCx<'_> { tick }
    Written<'_, T> { node }
    WrittenRun<'_, T> {}
}
