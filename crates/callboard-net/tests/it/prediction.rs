use crate::rig::*;

const KINDS: [Prediction; 2] = [Prediction::Everything, Prediction::OwnActors];

/// The first guest renders, and predicts as given.
fn pair(prediction: Prediction, link: Conditions) -> Rig {
    let mut rig = Rig::new();
    rig.join_as(Pass::new(ROOM), link, predicting(prediction));
    rig.join(link);
    rig.guests[0].renders = true;
    rig.run(240);
    rig
}

fn drawn(rig: &mut Rig, seat: u8) -> (f64, Option<Pawn>) {
    rig.guests[0].client.world_mut().unwrap().local::<Drawn>().0[&Player::new(seat)].clone()
}

#[test]
fn a_press_shows_at_once_and_a_confirmed_effect_waits_for_the_server() {
    for prediction in KINDS {
        let mut rig = pair(prediction, lag(200));
        rig.guests[0].tap();
        rig.run(2);
        let guest = &rig.guests[0];
        assert_eq!((pawn_of(guest.shown(), Player::FIRST).unwrap().1.presses, rig.pawn(0).presses), (1, 0));
        assert_eq!((guest.cued::<Hopped>(true).len(), guest.cued::<Scored>(true).len()), (1, 0));
        rig.run(60);
        let guest = &rig.guests[0];
        assert_eq!((guest.cued::<Hopped>(true).len(), guest.cued::<Scored>(true).len()), (1, 1));
        assert_eq!(guest.cued::<Hopped>(false), []);
    }
}

#[test]
fn others_are_proxies_at_the_confirmed_tick_or_else_predicted_too() {
    for prediction in KINDS {
        let rig = pair(prediction, lag(200));
        let (guest, other) = (&rig.guests[0], Player::new(1));
        let ((actor, shown), confirmed) =
            (pawn_of(guest.shown(), other).unwrap(), pawn_of(guest.confirmed(), other).unwrap().1);
        let (own, ahead) = (prediction == Prediction::OwnActors, guest.client.stats().ahead);
        assert!(ahead >= 12);
        assert_eq!((guest.shown().is_proxy(actor), shown.age - confirmed.age), (own, if own { 0 } else { ahead }));
        assert!(!guest.shown().is_proxy(guest.shown().find("pawn0").unwrap()));
    }
}

#[test]
fn proxies_are_drawn_steadily_between_confirmed_ticks_that_come_in_bursts() {
    let mut link = lag(150);
    link.jitter = millis(15);
    let mut rig = pair(Prediction::OwnActors, link);
    let moments = [(); 600].map(|()| {
        rig.frame();
        (drawn(&mut rig, 0).0, drawn(&mut rig, 1).0)
    });
    let unsteady = moments.windows(2).filter(|pair| (pair[1].1 - pair[0].1 - 1.0).abs() > 0.15).count();
    assert!(unsteady <= 12 && moments.is_sorted_by(|a, b| a.1 <= b.1), "{unsteady}");
    assert!(moments.iter().all(|(own, proxy)| (9.0..22.0).contains(&(own - proxy))), "{:?}", moments[599]);
}

#[test]
fn only_a_wrong_guess_is_rolled_back_and_views_are_told_what_it_was() {
    let mut rig = pair(Prediction::Everything, lag(200));
    let before = rig.guests[0].client.stats().rollbacks;
    rig.guests[0].tap();
    rig.run(60);
    assert_eq!(rig.guests[0].client.stats().rollbacks, before);

    rig.guests[1].client.pad().set_axis(WALK, 1.0).unwrap();
    rig.until(|rig| rig.guests[0].client.stats().rollbacks > before);
    let (wrong, right) =
        (drawn(&mut rig, 1).1.unwrap(), pawn_of(rig.guests[0].shown(), Player::new(1)).unwrap().1.clone());
    assert!(wrong.age == right.age && wrong.x == 0.0 && right.x >= 12.0, "{wrong:?} and {right:?}");
    assert!(rig.guests[0].client.stats().rollback_depth >= 12);
    rig.run(60);
    assert_eq!((drawn(&mut rig, 1).1, rig.guests[0].client.stats().rollbacks), (None, before + 1));
}

#[test]
fn effects_of_a_wrong_guess_are_cancelled() {
    let mut rig = pair(Prediction::Everything, lag(200));
    rig.guests[1].hold(true);
    rig.run(40);
    rig.guests[1].hold(false);
    rig.run(60);
    let [played, cancelled] = [true, false].map(|played| rig.guests[0].cued::<Hum>(played).len());
    assert!(cancelled >= 10);
    assert_eq!(played - cancelled, rig.effects::<Hum>().len());
}

#[test]
fn the_kind_of_prediction_can_change_in_a_match() {
    let mut rig = pair(Prediction::OwnActors, bad());
    for prediction in [Prediction::Everything, Prediction::OwnActors, Prediction::Everything] {
        rig.guests[0].client.set_settings(predicting(prediction)).unwrap();
        rig.guests[0].tap();
        rig.run(60);
    }
    let ages = [0, 1].map(|seat| pawn_of(rig.guests[0].shown(), Player::new(seat)).unwrap().1.age);
    assert_eq!((ages[0] - ages[1], rig.pawn(0).presses), (rig.pawn(0).age - rig.pawn(1).age, 3));
    rig.finish([0, 1]);
}
