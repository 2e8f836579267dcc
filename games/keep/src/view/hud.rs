//! Hearts, the bag, the room's name, the boss's health, and words that come and go.

use callboard::{menu::hint, prelude::*};

use super::{GOLD, HUD, INK, label, pinned};
use crate::{
    SWORD,
    fight::Health,
    hero::{Hero, standing},
    items::{Bag, Item},
    party::{HEROES, Quest, here, room_name},
    talk,
};

/// How long a find is announced.
const NEWS: Time = secs(4.0);

#[derive(Clone, Serialize, Deserialize)]
pub struct Hud;

impl System for Hud {
    fn describe(this: &mut DescribeSystem<Self>) {
        this.render(|_, cx| {
            cx.draw(Draw::image("vignette").screen(Anchor::Center).layer(HUD - 1));
            if matches!(cx.resource()?, Quest::Begun(_)) { hearts(cx).and(bag(cx)).and(foot(cx)) } else { Ok(()) }
        });
    }
}

/// The image `hearts` has a row for each hero's colour: an empty heart, a half and a whole one, and a face.
fn hearts(cx: &mut FrameCx) -> Result {
    for hero in cx.actors::<Hero>() {
        let (health, Some(player)) = (cx.of::<Health>(hero)?, cx.authority(hero)) else { continue };
        let seat = usize::from(player.seat()) % HEROES;
        let hearts = (0..health.most.div_ceil(2)).map(|heart| health.left().saturating_sub(2 * heart).min(2));
        for (place, picture) in [3].into_iter().chain(hearts).enumerate() {
            let icon = Draw::image("hearts").region(Rect::new(9.0 * picture as f32, 9.0 * seat as f32, 9.0, 9.0));
            let (x, y) = (4 + 82 * (seat % 2) + 9 * place, 4 + 11 * (seat / 2));
            cx.draw(pinned(icon, Anchor::TopLeft, x as f32, y as f32));
        }
        if talk::listener(cx, hero).is_some() && talk::line(cx).is_none() && cx.devices().is_local(player) {
            let (key, at) = (cx.devices().prompt(Some(player), SWORD), cx.drawn_pose(hero)?.position);
            let words = cx.translate("speak", &[("key", key.into())]);
            cx.draw(label(words).color(GOLD).at(at + Vec2::Y * 14.0));
        }
    }
    Ok(())
}

fn bag(cx: &mut FrameCx) -> Result {
    let (bag, table) = (cx.resource::<Bag>()?.clone(), cx.table::<Item>()?);
    let shown = table.iter().filter(|&(id, item)| id == "coin" || bag.has(id) && item.health == 0);
    let icons: Vec<_> = shown.map(|(_, item)| Draw::image("items").region(item.region())).collect();
    for (place, icon) in icons.into_iter().enumerate() {
        cx.draw(pinned(icon, Anchor::TopRight, -22.0 - 15.0 * place as f32, 1.0));
    }
    cx.draw(pinned(label(bag.coins.to_string()), Anchor::TopRight, -23.0, 3.0).align(Anchor::TopLeft));
    Ok(())
}

/// The foot of the screen has one thing at a time.
fn foot(cx: &mut FrameCx) -> Result {
    let news = cx.resource::<Bag>()?.latest.clone().filter(|(_, since)| cx.time() < *since + NEWS);
    let read =
        standing(cx).filter_map(|hero| cx.nearest(hero, cx.actors::<Sign>())).find(|(_, way)| way.length() < 26.0);
    let boss = here(cx, "boss").find(|&boss| cx.of::<Statechart>(boss).is_ok_and(|chart| chart.is_in("fighting")));
    let id = match (news, read, boss) {
        _ if talk::line(cx).is_some() => return Ok(()),
        _ if cx.actors::<Hero>().len() > 0 && standing(cx).next().is_none() => "beaten".into(),
        (Some((item, _)), ..) => format!("found-{item}"),
        (_, Some((sign, _)), _) => cx.of::<Sign>(sign)?.words.clone(),
        (.., Some(boss)) => {
            let width = 160.0 * cx.of::<Health>(boss)?.share();
            cx.draw(pinned(Draw::rect(vec2(164.0, 8.0)).color(INK), Anchor::Bottom, 0.0, -4.0));
            cx.draw(pinned(
                Draw::rect(vec2(width, 4.0)).color(Color::hex(0xe5484d)),
                Anchor::Bottom,
                width / 2.0 - 80.0,
                -6.0,
            ));
            return Ok(());
        }
        _ => {
            let name = cx.translate(&format!("summary-{}", room_name(cx)), &[]);
            cx.draw(pinned(label(name), Anchor::BottomLeft, 5.0, -2.0));
            return Ok(());
        }
    };
    let words = label(hint(cx, &id, None)).wrap(340.0);
    let panel = Draw::rect(cx.measure(&words).size + vec2(14.0, 8.0)).rounded(3.0).color(INK.faded(0.9));
    cx.draw(pinned(panel, Anchor::Bottom, 0.0, -3.0));
    cx.draw(pinned(words, Anchor::Bottom, 0.0, -7.0));
    Ok(())
}

/// Its message shows while a hero stands near.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sign {
    words: String,
}

impl Controller for Sign {}
