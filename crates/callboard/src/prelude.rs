//! What gameplay code needs: `use callboard::prelude::*;`. What only hosts and tools need is at the crate's root.
//!
//! The traits that only add verbs come in without their names, so a game's own `Play` or `Place` hides no verb.

#[cfg(feature = "2d")]
pub use callboard_2d::{
    AddSpriteSheets as _, AddTiles as _, Anchor, Animate as _, Animation, Body, BodyCrushed, Camera, Collide as _,
    Collider, ColliderKind, Color, ContactEnter, ContactExit, ContactStay, Draw, Figure, Filter, Flip, IVec2, Images,
    Layer, LayerNames, Mask, Place as _, Plugin2d, Pointer, Rect, Render2d as _, Shape, Space, Spatial, Sprite, Text,
    TileMap, Transform, Vec2, Viewport, ivec2, math, vec2,
};
#[cfg(feature = "chart")]
pub use callboard_chart::{AddCharts as _, ChartPlugin, Ease, Play as _, Playback, Sequence, Signal, Statechart};
pub use callboard_core::{
    Actor, App, AppBuilder, AtCap, Axis, BuildError, Button, Command, Controller, Cull, Cx, Describe, DescribeState,
    DescribeSystem, EndReason, Ended, Error, FieldHint, FocusChanged, FrameCx, Group, Input, Inputs, Inspect, Level,
    LevelId, Link, Machine, MachineKind, Members, Pad, ParallelCx, Phase, Player, PlayerJoined, PlayerLeft, Plugin,
    Pool, Prefab, Profile, Quit, Refusal, RemovePlayer, RenderCx, Result, Rows, SaveToProfile, Script, Source, Spawn,
    Spawned, State, System, Time, Timer, Trigger, Var, VarChanged, World, WorldCx, secs,
};
pub use callboard_host::HostAccess as _;
#[cfg(feature = "import")]
pub use callboard_import::{Footprint, Import, ImportPlugin};
pub use serde::{Deserialize, Serialize};

pub use crate::tables::{AddTables as _, ReadTables as _};
