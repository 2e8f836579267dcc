//! The wasp, played with no window.

use callboard::{prelude::*, testing::TestWorld};
use game::{ACROSS, hero::Hero, wasp::Chasing};

#[test]
fn the_wasp_robs_a_hero_who_stands_still() -> Result {
    let mut world = TestWorld::new(&game::app()?);
    let (hero, wasp) = (world.run(1).find("hero")?, world.find("wasp")?);

    world.pad().set_axis(ACROSS, 1.0)?;
    world.run_until(60, |world| world.is_in::<Chasing>(wasp));
    assert_eq!(world.of::<Hero>(hero)?.coins, 1);

    world.pad().set_axis(ACROSS, 0.0)?;
    world.run_until(120, |world| !world.is_in::<Chasing>(wasp));
    assert_eq!(world.of::<Hero>(hero)?.coins, 0);
    Ok(())
}
