//! What the party carries. `content/items.csv` says what each item does.

use std::collections::BTreeSet;

use callboard::{Sound, Table, prelude::*};

use crate::{fight::Health, hero::Hero};

pub(crate) fn plugin(app: &mut AppBuilder) {
    app.resource("Bag", Bag::default())
        .controller::<Pickup>("Pickup")
        .controller::<Magnet>("Magnet")
        .chart_task("trade", trade);
}

/// A row of the table. Health is in half hearts.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    /// Its place in the image `items`.
    pub icon: u32,
    /// Whether it goes into the bag. Any other is used up at once.
    pub kept: bool,
    /// The coins that it brings.
    pub coins: u32,
    /// The health that it gives back to each hero.
    pub heals: u32,
    /// What it adds to each hero's health.
    pub health: u32,
    /// What it adds to a sword's damage.
    pub damage: u32,
    /// What it adds to their speed, in pixels a second.
    pub speed: u32,
    /// What it costs in a talk.
    pub price: u32,
}

impl Item {
    pub(crate) fn region(&self) -> Rect {
        Rect::new(16.0 * self.icon as f32, 0.0, 16.0, 16.0)
    }
}

/// What the whole party shares. It holds only the items' ids, so a save follows a patch to the table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bag {
    /// The items that are kept.
    pub items: BTreeSet<String>,
    /// The purse.
    pub coins: u32,
    /// The item that was last put in, and when.
    pub latest: Option<(String, Time)>,
}

impl Default for Bag {
    fn default() -> Self {
        Self { items: ["sword".into()].into(), coins: 0, latest: None }
    }
}

impl Bag {
    /// Whether it holds the item with this id.
    pub fn has(&self, id: &str) -> bool {
        self.items.contains(id)
    }
}

/// The sum of one column over all that is in the bag.
pub fn total(cx: &impl Inspect, column: fn(&Item) -> u32) -> Result<u32> {
    let table = cx.table::<Item>()?;
    cx.resource::<Bag>()?.items.iter().map(|id| Ok(column(table.get(id)?))).sum()
}

fn give(id: &str, cx: &mut Cx) -> Result {
    let (&Item { kept, coins, heals, .. }, now) = (cx.table::<Item>()?.get(id)?, cx.time());
    let bag = cx.resource_mut::<Bag>()?;
    bag.coins += coins;
    if kept {
        bag.items.insert(id.into());
        bag.latest = Some((id.into(), now));
    }
    for hero in cx.actors::<Hero>() {
        let health = cx.of_mut::<Health>(hero)?;
        health.lost = health.lost.saturating_sub(heals);
    }
    cx.effect(Sound::new(if kept {
        "treasure"
    } else if heals > 0 {
        "heart"
    } else {
        "coin"
    }));
    Ok(())
}

/// Sells the item that a chart's variable `ware` names, and tells the chart how that went.
fn trade(cx: &mut Cx) -> Result<Option<&'static str>> {
    let id: String = cx.var(cx.me(), "ware")?;
    let price = cx.table::<Item>()?.get(&id)?.price;
    let bag = cx.resource_mut::<Bag>()?;
    Ok(Some(match bag.coins.checked_sub(price) {
        _ if bag.has(&id) => "owned",
        None => "poor",
        Some(change) => {
            bag.coins = change;
            give(&id, cx)?;
            "sold"
        }
    }))
}

/// An item that lies on the floor.
#[derive(Clone, Serialize, Deserialize)]
struct Pickup {
    item: String,
}

impl Controller for Pickup {
    fn describe(this: &mut Describe<Self>) {
        this.requires::<Sprite>().check(|pickup, content| {
            if let Ok(items) = Table::<Item>::of(content) {
                content.field("item", items.get(&pickup.item));
            }
        });
        // Of two heroes who reach it at once, only the first finds it there to destroy.
        this.on(|pickup, _: &ContactEnter, cx| if cx.destroy(cx.me()) { give(&pickup.item, cx) } else { Ok(()) });
    }

    fn awake(&mut self, cx: &mut Cx) -> Result {
        cx.get_mut::<Sprite>()?.region = Some(cx.table::<Item>()?.get(&self.item)?.region());
        Ok(())
    }
}

/// Draws in what foes and pots have dropped, also from over water.
#[derive(Clone, Serialize, Deserialize)]
struct Magnet {
    reach: f32,
    /// In pixels a second.
    speed: f32,
}

impl Controller for Magnet {
    fn simulate(&mut self, cx: &mut Cx) -> Result {
        if let Some((loot, way)) = cx.nearest(cx.me(), cx.tagged("dropped")).filter(|it| it.1.length() < self.reach) {
            let step = way.clamp_length_max(self.speed * cx.dt());
            cx.of_mut::<Transform>(loot)?.position -= step;
        }
        Ok(())
    }
}
