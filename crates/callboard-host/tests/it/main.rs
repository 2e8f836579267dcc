//! A host with scripted devices and no display.

mod assists;
mod devices;
mod online;
mod rig;
mod seats;
mod settings;
mod slots;
mod window;
