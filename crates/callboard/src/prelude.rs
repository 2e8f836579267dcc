//! What gameplay code needs: `use callboard::prelude::*;`. What only hosts and tools need is at the crate's root.

#[cfg(feature = "2d")]
pub use callboard_2d::{
    AddTiles, Anchor, Animation, Body, Camera, Collide, Collider, ColliderKind, Color, ContactEnter, ContactExit,
    ContactStay, Draw, Figure, Filter, Flip, Images, Layer, Mask, Place, Plugin2d, Pointer, Rect, Render2d, Shape,
    Space, Spatial, Sprite, Text, TileMap, Transform, Vec2, Viewport, math, vec2,
};
#[cfg(feature = "chart")]
pub use callboard_chart::{AddCharts, ChartPlugin, Ease, Play, Playing, Sequence, Signal, Statechart};
pub use callboard_core::{
    Actor, App, AppBuilder, AtCap, Axis, BuildError, Button, Command, Controller, Cull, Cx, Describe, DescribeState,
    DescribeSystem, EndReason, Ended, Error, FrameCx, Group, Input, Inspect, Level, LevelId, Link, Machine,
    MachineKind, Members, Pad, Phase, Player, PlayerJoined, PlayerLeft, Plugin, Pool, Prefab, Profile, Quit, RenderCx,
    Result, Rows, SaveToProfile, Script, Source, Spawn, State, System, Time, Timer, Trigger, World, WorldCx, secs,
};
#[cfg(feature = "import")]
pub use callboard_import::{Footprint, Import, ImportPlugin};
pub use serde::{Deserialize, Serialize};
