use crate::rig::*;

/// Eight players tap about three times a second, and say something about once. Returns what each did.
fn romp(rig: &mut Rig, frames: u32) -> [(u32, u32); 8] {
    let (mut rng, mut done) = (Rng::new(3, 3), [(0, 0); 8]);
    for _ in 0..frames {
        for (guest, (taps, said)) in rig.guests.iter_mut().zip(&mut done) {
            if rng.chance(0.05) {
                guest.tap();
                *taps += 1;
            }
            if rng.chance(0.01) {
                guest.order(Order::Say(*said, String::new()));
                *said += 1;
            }
        }
        rig.frame();
    }
    done
}

fn crowd(motes: u32, link: Conditions, prediction: impl Fn(usize) -> ClientSettings) -> Rig {
    let mut rig = Rig::with(motes, |_| {});
    (0..8).for_each(|guest| _ = rig.connect(Pass::new(ROOM), link, prediction(guest)));
    rig.until(|rig| rig.server.room(ROOM).is_some_and(|world| world.players().count() == 8));
    rig.run(60);
    rig
}

/// `CALLBOARD_SOAK_MINUTES=10` plays for longer.
#[test]
fn eight_clients_on_bad_links_lose_and_double_nothing() {
    let minutes = std::env::var("CALLBOARD_SOAK_MINUTES").map_or(0.5, |minutes| minutes.parse().unwrap());
    let mut rig = crowd(4, bad(), |guest| {
        let mut settings = predicting([Prediction::Everything, Prediction::OwnActors][guest % 2]);
        settings.input_delay = guest as u32 / 2;
        settings
    });
    let done = romp(&mut rig, (minutes * 3600.0) as u32);
    rig.run(120);

    let said = rig.world().resource::<Minutes>().unwrap();
    assert_eq!(said.out_of_turn, 0);
    for (number, (taps, commands)) in done.into_iter().enumerate() {
        let (pawn, player) = (rig.pawn(number), rig.guests[number].player());
        assert_eq!((pawn.presses, pawn.releases, said.said[&player]), (taps, taps, commands));
    }
    rig.finish(0..8);
    let (scored, hops) = (rig.effects::<Scored>(), rig.effects::<Hopped>().len());
    for guest in &mut rig.guests {
        assert!(guest.cued::<Scored>(true) == scored && guest.cued::<Scored>(false).is_empty());
        assert_eq!(guest.cued::<Hopped>(true).len() - guest.cued::<Hopped>(false).len(), hops);
        let stats = guest.client.stats();
        assert!(stats.rollbacks > 100 && stats.desyncs == 0 && guest.client.take_notices().is_empty(), "{stats:?}");
        assert!(stats.late_inputs * 20 < hops as u64 / 4, "{stats:?}");
        println!("{stats:?}");
    }
}

#[test]
fn traffic_is_under_eight_kilobytes_a_second_whatever_the_number_of_actors() {
    let [few, many] = [1, 100].map(|motes| {
        let mut rig = crowd(motes, bad(), |_| ClientSettings::default());
        let total =
            |rig: &Rig| rig.guests.iter().map(|guest| guest.client.stats()).map(|s| s.sent + s.received).sum::<u64>();
        let before = total(&rig);
        romp(&mut rig, 300);
        (total(&rig) - before) / 8 / 5
    });
    assert!(few < 8000 && few.abs_diff(many) < few / 20, "{few} and {many}");
}
