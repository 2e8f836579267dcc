//! The game, played with no window.

use callboard::{prelude::*, testing::TestWorld};
use game::{ACROSS, hero::Hero};

#[test]
fn walking_into_a_coin_takes_it() -> Result {
    let mut world = TestWorld::new(&game::app()?);
    let hero = world.run(1).find("hero")?;
    assert_eq!(world.of::<Hero>(hero)?.coins, 0);

    world.pad().set_axis(ACROSS, 1.0)?;
    assert_eq!(world.run(40).of::<Hero>(hero)?.coins, 1);
    Ok(())
}
