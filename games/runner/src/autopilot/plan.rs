//! Looks a second ahead with a small model of the hero, for a way through that survives and gathers the most.

use std::collections::BTreeSet;

use callboard::prelude::*;

use crate::hero::{DoubleJump, FastFall, Jump, SLIDING, STANDING, landing_path};

/// A move lasts this many ticks, which leaves time to let go of a button before the next.
pub const TICKS_PER_MOVE: u64 = 3;
/// How many moves a plan has.
pub const MOVES: u32 = 24;
/// The room to leave around dangers. A plan is sought with the first, and in a tight spot with the next.
const MARGINS: [f32; 3] = [8.0, 3.0, 0.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Wait,
    Slide,
    Jump,
}

/// The hero, as far as it matters to a plan.
#[derive(Clone, Copy)]
pub struct Model {
    pub feet: Vec2,
    pub velocity: Vec2,
    pub grounded: bool,
    pub can_double_jump: bool,
}

/// What lies ahead.
pub struct Scene {
    /// The seconds in a tick.
    pub dt: f32,
    pub gravity: f32,
    /// Below this there is no way back up.
    pub pit: f32,
    pub solids: Vec<Rect>,
    /// The solids, and the platforms too.
    pub floors: Vec<Rect>,
    pub enemies: Vec<Rect>,
    pub pickups: Vec<Rect>,
}

/// The first move of the best plan, unless no plan survives.
pub fn best_move(scene: &Scene, hero: Model) -> Option<Move> {
    MARGINS.into_iter().find_map(|margin| {
        let mut search = Search { scene, margin, doomed: BTreeSet::new() };
        let plans = options(hero).iter().filter_map(|&first| Some((first, search.follow(hero, first, MOVES)?)));
        // Of equal plans the last wins, so reversing prefers the one that does least.
        plans.rev().max_by_key(|(_, gathered)| gathered.count_ones()).map(|(first, _)| first)
    })
}

/// The moves worth trying, laziest first.
fn options(hero: Model) -> &'static [Move] {
    match hero {
        Model { grounded: true, .. } => &[Move::Wait, Move::Slide, Move::Jump],
        Model { can_double_jump: true, .. } => &[Move::Wait, Move::Jump, Move::Slide],
        _ => &[Move::Wait, Move::Slide],
    }
}

/// A bit for each of the nearest pick-ups.
type Gathered = u64;

struct Search<'a> {
    scene: &'a Scene,
    margin: f32,
    /// Situations that are known to end badly, to the nearest pixel.
    doomed: BTreeSet<(u32, i32, i32, bool)>,
}

impl Search<'_> {
    /// What the laziest plan that begins with `first` and survives would gather.
    fn follow(&mut self, mut hero: Model, first: Move, moves_left: u32) -> Option<Gathered> {
        let gathered = self.make(&mut hero, first)?;
        let situation = (moves_left, hero.feet.y as i32, hero.velocity.y as i32, hero.can_double_jump);
        if moves_left == 0 {
            return Some(gathered);
        }
        if self.doomed.contains(&situation) {
            return None;
        }
        let later = options(hero).iter().find_map(|&next| self.follow(hero, next, moves_left - 1));
        if later.is_none() {
            self.doomed.insert(situation);
        }
        Some(gathered | later?)
    }

    /// Plays out one move, or gives `None` if it is fatal.
    fn make(&self, hero: &mut Model, chosen: Move) -> Option<Gathered> {
        let Scene { dt, gravity, pit, solids, floors, enemies, pickups } = self.scene;
        let (mut size, start) = (STANDING, hero.feet);
        match (chosen, hero.grounded) {
            (Move::Wait, _) => {}
            (Move::Slide, true) => size = SLIDING,
            (Move::Slide, false) => (hero.velocity.y, hero.can_double_jump) = (FastFall::SPEED, false),
            (Move::Jump, true) => hero.velocity.y = -Jump::SPEED,
            // So close to the ground, the press would be kept for the landing.
            (Move::Jump, false) if self.is_about_to_land(hero) => return None,
            (Move::Jump, false) => (hero.velocity.y, hero.can_double_jump) = (-DoubleJump::SPEED, false),
        }
        for _ in 0..TICKS_PER_MOVE {
            let from = hero.feet.y;
            hero.velocity.y += gravity * dt;
            hero.feet += hero.velocity * dt;
            let floor = floors.iter().find(|floor| self.catches(floor, from, hero.feet));
            hero.grounded = floor.is_some();
            if let Some(floor) = floor {
                (hero.feet.y, hero.velocity.y, hero.can_double_jump) = (floor.min.y, 0.0, true);
            }
        }
        let body = |feet: Vec2| Rect::new(feet.x - size.x / 2.0, feet.y - size.y, size.x, size.y - 1.0);
        let swept = body(start).union(&body(hero.feet));
        let wary = swept.grown(vec2(self.margin, self.margin / 4.0));
        let fatal = hero.feet.y > *pit
            || solids.iter().any(|solid| solid.intersects(&body(hero.feet)))
            || enemies.iter().any(|enemy| enemy.intersects(&wary));
        let touched = pickups.iter().zip(0..Gathered::BITS).filter(|(pickup, _)| pickup.intersects(&swept));
        (!fatal).then(|| touched.map(|(_, bit)| 1 << bit).sum())
    }

    /// Whether feet that drop from the height `from` land on this floor, and not on its very edge.
    fn catches(&self, floor: &Rect, from: f32, feet: Vec2) -> bool {
        let overhang = STANDING.x / 2.0 - self.margin;
        (floor.min.x - overhang..floor.max.x + overhang).contains(&feet.x)
            && (from - 0.5..=feet.y).contains(&floor.min.y)
    }

    fn is_about_to_land(&self, hero: &Model) -> bool {
        let path = landing_path(hero.velocity, self.scene.gravity);
        let reach = Rect::centered(hero.feet, vec2(STANDING.x + 2.0, 2.0));
        let reach = reach.union(&reach.translated(path));
        hero.velocity.y > 0.0 && self.scene.floors.iter().any(|floor| floor.intersects(&reach))
    }
}
