//! Menus under a host with scripted devices and no display.

mod pause;
mod rig;
mod rows;
mod screens;
