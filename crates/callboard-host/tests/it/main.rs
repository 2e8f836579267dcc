//! A host with scripted devices and no display.

mod assists;
mod devices;
mod leaving;
mod online;
mod rig;
mod seats;
mod service;
mod settings;
mod slots;
mod window;
