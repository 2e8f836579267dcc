use std::sync::atomic::Ordering::Relaxed;

use crate::rig::*;

fn miscount(rig: &mut Rig, guest: usize, frames: u32) {
    let app = rig.guests[guest].app.clone();
    app.service::<Host>().unwrap().miscounts.store(true, Relaxed);
    rig.run(frames);
    app.service::<Host>().unwrap().miscounts.store(false, Relaxed);
}

#[test]
fn a_divergence_is_named_by_actor_and_field_and_the_client_recovers() {
    for prediction in [Prediction::Everything, Prediction::OwnActors] {
        let mut rig = Rig::with(200, |_| {});
        rig.join_as(Pass::new(ROOM), bad(), predicting(prediction));
        rig.join_as(Pass::new(ROOM).spectator(true), bad(), Default::default());
        let planted = rig.guests[0].confirmed().tick();
        miscount(&mut rig, 0, 10);
        for _ in 0..30 {
            rig.guests[0].tap();
            rig.run(10);
        }

        let [Notice::Desync(desync)] = &rig.guests[0].client.take_notices()[..] else { panic!("not one desync") };
        let [difference] = &desync.differences[..] else { panic!("{desync}") };
        assert!(desync.agreed <= planted + 10 && (planted..planted + 45).contains(&desync.noticed), "{desync}");
        assert_eq!(difference.actor(), rig.world().find("pawn0").ok());
        assert!(desync.to_string().contains("pawn0") && desync.to_string().contains("Pawn.age"), "{desync}");

        rig.run(60);
        rig.finish([0, 1]);
        assert_eq!(rig.guests[0].cued::<Scored>(true), rig.effects::<Scored>());
        assert_eq!([0, 1].map(|guest| rig.guests[guest].client.stats().desyncs), [1, 0]);
    }
}

#[test]
fn a_client_that_never_agrees_gets_few_snapshots_and_says_so_at_the_end() {
    let mut rig = Rig::new();
    rig.join(lag(30));
    miscount(&mut rig, 0, 1200);
    let repairs = rig.guests[0].client.stats().desyncs;
    assert!((5..=11).contains(&repairs), "{repairs}");
    rig.run(300);
    miscount(&mut rig, 0, 3);
    rig.server.shut_down();
    rig.end_of(0);
    let last = rig.guests[0].client.take_notices().pop();
    assert!(matches!(&last, Some(Notice::Desync(desync)) if desync.compared.is_none()), "{last:?}");
}

#[test]
fn a_fault_is_raised_once_on_a_client_however_often_its_tick_is_predicted() {
    let mut rig = Rig::new();
    rig.join_as(Pass::new(ROOM), lag(200), predicting(Prediction::OwnActors));
    rig.guests[0].order(Order::Panic);
    rig.run(60);
    let guest = &rig.guests[0];
    assert_eq!([rig.world(), guest.confirmed(), guest.shown()].map(World::fault_count), [1, 1, 0]);
    rig.finish([0]);
}
