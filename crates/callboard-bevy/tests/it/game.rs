//! A game in three dimensions that knows nothing of Bevy. It has ten ticks to the second.

use callboard::prelude::*;

pub const BEEP: Button = Button::new("beep");
pub const DRIVE: Axis = Axis::new("drive");

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Place {
    pub at: [f32; 3],
    pub yaw: f32,
    pub jumps: u32,
}

impl Controller for Place {}

pub fn at(x: f32, y: f32, z: f32) -> Place {
    Place { at: [x, y, z], ..Place::default() }
}

/// Moves along x and turns, by this much in each tick.
#[derive(Clone, Serialize, Deserialize)]
pub struct Drift(pub f32, pub f32);

impl Controller for Drift {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        let place = cx.get_mut::<Place>()?;
        (place.at[0], place.yaw) = (place.at[0] + self.0, place.yaw + self.1);
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Noise {
    Beep,
    /// A car has reached this whole x.
    Passed(i32),
    Parked,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Car;

impl Controller for Car {
    fn input(&mut self, input: &mut Input, cx: &mut Cx) -> Result {
        if input.pressed(BEEP) {
            cx.effect(Noise::Beep);
        }
        let (drive, place) = (input.axis(DRIVE), cx.get_mut::<Place>()?);
        (place.at[0], place.yaw) = (place.at[0] + drive, place.yaw + drive / 100.0);
        let x = place.at[0];
        if drive == 1.0 {
            cx.effect(Noise::Passed(x as i32));
            cx.spawn(at(x, -1.0, 0.0))?;
        }
        Ok(())
    }

    fn end_play(&mut self, reason: EndReason, cx: &mut Cx) -> Result {
        if reason == EndReason::Quit {
            cx.effect(Noise::Parked);
        }
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Garage;

impl System for Garage {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.react_to_event(|_, joined: &PlayerJoined, cx| {
            let car = cx.spawn((Place::default(), Car))?;
            Ok(cx.possess(joined.player, car)?)
        });
    }
}

pub fn builder() -> AppBuilder {
    let mut app = App::builder();
    app.timestep(secs(0.1)).plugin(Plugin2d).system("Garage", Garage).effect::<Noise>("Noise");
    app.controller::<Place>("Place").controller::<Drift>("Drift").controller::<Car>("Car");
    app.button(BEEP, ["space", "MouseLeft", "PadSouth"]).axis(
        DRIVE,
        ["Left", "LeftStickLeft"],
        ["D", "LeftStickRight"],
    );
    app
}

pub fn app() -> App {
    builder().build().unwrap()
}
