//! Save slots.

use std::{
    collections::BTreeSet,
    io,
    sync::{Arc, Mutex},
    time::{Duration, SystemTime},
};

use crate::rig::*;

/// A storage whose writes wait while the test holds its lock, and fail while that holds `true`.
#[derive(Clone, Default)]
pub struct Disk {
    files: MemoryStorage,
    pub is_full: Arc<Mutex<bool>>,
}

impl Storage for Disk {
    fn read(&self, name: &str, limit: usize) -> io::Result<Vec<u8>> {
        self.files.read(name, limit)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        if *self.is_full.lock().unwrap() {
            Err(io::ErrorKind::StorageFull.into())
        } else {
            self.files.write(name, bytes)
        }
    }

    fn copy(&self, from: &str, to: &str) -> io::Result<()> {
        self.files.copy(from, to)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.files.remove(name)
    }

    fn list(&self) -> io::Result<Vec<(String, SystemTime)>> {
        self.files.list()
    }
}

fn save(slot: &str) -> Order {
    Order::Save(slot.into())
}

fn summaries(host: &mut Host) -> Vec<String> {
    let line = |slot: &Slot| {
        let last = slot.last.as_ref().map_or_else(|error| error.id(), |save| &save.summary);
        format!("{}: {last}; {}", slot.name, slot.previous.as_ref().map_or("none", |save| &save.summary))
    };
    host.slots().list().iter().map(line).collect()
}

fn last_report(host: &Host) -> (SlotAction, Option<SlotError>) {
    host.ledger().reports.last().map(|report| (report.action, report.error)).unwrap()
}

#[test]
fn slots_are_listed_with_their_time_play_time_and_summary_the_latest_first() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = Folder::new(temporary.path().join("game"));
    let mut host = start(&builder(), &folder);
    assert!(host.slots().is_listed() && host.slots().list().is_empty());
    host.tap("Z").order(save("../첫 번째"));
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30);
    std::fs::File::options()
        .write(true)
        .open(folder.path("%2e;%2e;%2f;첫-번째.save"))
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
    host.tap("Z").order(save("b"));
    assert_eq!((last_report(&host), host.told()), ((SlotAction::Save, None), vec![(NoticeKind::Saved, ""); 2]));
    for name in ["notes.txt", "b.save.bak", "b.0.save", ".draft-x"] {
        folder.write(name, b"not a slot").unwrap();
    }

    let mut later = start(&builder(), &folder);
    assert_eq!(summaries(&mut later), ["b: 2 hops; none", "../첫 번째: 1 hops; none"]);
    let first = later.slots().list()[1].last.clone().unwrap();
    assert_eq!((first.time, first.play_time.as_millis()), (long_ago, 400));
}

#[test]
fn a_menu_saves_loads_and_deletes_and_the_game_hears_each() {
    let storage = MemoryStorage::new();
    let mut host = start(&builder(), &storage);
    for _ in 0..2 {
        host.tap("Z").slots().save("a");
        host.settle();
    }
    host.tap("Z").slots().load("a");
    assert_eq!((host.settle().hops(), last_report(&host)), (vec![(0, 2)], (SlotAction::Load, None)));
    host.slots().delete("a");
    assert_eq!(
        (last_report(host.settle()), summaries(&mut host), storage.list().unwrap()),
        ((SlotAction::Delete, None), vec![], vec![])
    );
    host.order(Order::Load("a".into()));
    assert_eq!((last_report(&host), host.hops()), ((SlotAction::Load, Some(SlotError::Empty)), vec![(0, 2)]));
}

#[test]
fn a_damaged_save_leaves_the_previous_one_to_offer_and_both_outlast_the_next_save() {
    let storage = MemoryStorage::new();
    start(&builder(), &storage).tap("Z").order(save("a")).tap("Z").order(save("a"));
    let whole = storage.read("a.save", 1 << 20).unwrap();
    storage.write("a.save", &whole[..whole.len() / 2]).unwrap();

    let mut host = start(&builder(), &storage);
    assert_eq!(summaries(&mut host), ["a: damaged; 1 hops"]);
    assert_eq!(last_report(host.order(Order::Load("a".into()))), (SlotAction::Load, Some(SlotError::Damaged)));
    assert!(host.seen().notices[0].to_string().starts_with("The slot `a` was not loaded: a.save: it is damaged"));
    host.slots().load_previous("a");
    assert_eq!((host.settle().hops(), last_report(&host)), (vec![(0, 1)], (SlotAction::LoadPrevious, None)));
    assert_eq!(summaries(host.tap("Z").tap("Z").order(save("a"))), ["a: 3 hops; 1 hops"]);
    assert_eq!(storage.read("a.save", 1 << 20).unwrap(), whole[..whole.len() / 2]);
}

#[test]
fn a_save_of_a_later_build_is_listed_as_that() {
    let storage = MemoryStorage::new();
    start(builder().save_version(2, |changes| changes), &storage).order(save("a"));
    assert_eq!(summaries(&mut start(&builder(), &storage)), ["a: newer; none"]);
}

#[test]
fn a_save_that_fails_is_told_and_is_not_listed_and_costs_no_earlier_one() {
    let disk = Disk::default();
    let mut host = start(&builder(), &disk);
    host.tap("Z").order(save("a")).tap("Z").order(save("a")).told();
    *disk.is_full.lock().unwrap() = true;
    host.tap("Z").order(save("a")).order(save("b")).order(Order::Best(1));
    assert_eq!(last_report(&host), (SlotAction::Save, Some(SlotError::Storage)));
    let failed = (NoticeKind::SaveFailed, "storage");
    assert_eq!(host.told(), [failed, failed, (NoticeKind::ProfileFailed, "storage")]);
    assert_eq!(summaries(&mut host), ["a: 2 hops; 1 hops"]);
    assert_eq!(disk.list().unwrap().len(), 2);
}

#[test]
fn frames_go_on_while_the_disk_hangs_and_only_the_latest_save_waits() {
    let disk = Disk::default();
    let mut host = start(&builder(), &disk);
    let hung = disk.is_full.lock().unwrap();
    for _ in 0..200 {
        host.pad().command(save("auto"));
        host.pad().command(Order::Best(3));
        host.tap("Z").settings().set("tick", 1);
    }
    assert!(host.slots().is_saving() && host.ledger().reports.is_empty());
    drop(hung);
    assert!(!host.settle().slots().is_saving() && (1..=2).contains(&host.ledger().reports.len()));
    assert_eq!(host.slots().get("auto").unwrap().last.as_ref().unwrap().summary, "200 hops");
}

#[test]
fn a_load_gets_the_save_of_the_same_tick_and_closing_finishes_a_save() {
    let storage = MemoryStorage::new();
    let mut host = start(&builder(), &storage);
    host.tap("Z").pad().command(Order::Load("a".into()));
    assert_eq!(last_report(host.order(save("a"))), (SlotAction::Load, None));
    host.tap("Z").slots().save("last");
    host.close();
    assert_eq!(summaries(&mut start(&builder(), &storage)), ["last: 2 hops; none", "a: 1 hops; none"]);
}

#[test]
fn a_host_that_is_dropped_stores_the_save_that_it_was_asked_for() {
    let storage = MemoryStorage::new();
    start(&builder(), &storage).tap("Z").slots().save("a");
    assert_eq!(summaries(&mut start(&builder(), &storage)), ["a: 1 hops; none"]);
}

#[test]
fn a_save_and_a_load_are_obeyed_in_a_frame_that_runs_no_tick() {
    let mut host = fresh(&builder());
    host.tap("Z").world_mut().unwrap().edit(|cx| cx.effect(SaveGame::new("a")));
    host.frame(Duration::ZERO);
    assert_eq!(summaries(host.settle()), ["a: 1 hops; none"]);
    host.tap("Z").world_mut().unwrap().edit(|cx| cx.effect(LoadGame::new("a")));
    host.frame(Duration::ZERO);
    assert_eq!((host.settle().hops(), last_report(&host)), (vec![(0, 1)], (SlotAction::Load, None)));
}

#[test]
fn a_loaded_world_runs_no_tick_before_it_knows_the_high_score() {
    /// It scores a point in each tick.
    #[derive(Clone, Serialize, Deserialize)]
    struct Best(u32);
    impl System for Best {
        fn describe(this: &mut DescribeSystem<Self>) {
            this.react_to_event(|best, profile: &Command<Profile>, _| {
                best.0 = profile.value.get("best")?.unwrap_or(0);
                Ok(())
            });
            this.in_phase(Phase::Simulate, |best, cx| {
                if cx.tick() as u32 > best.0 {
                    best.0 = cx.tick() as u32;
                    cx.effect(SaveToProfile::new("best", best.0));
                }
                Ok(())
            });
        }
    }
    let mut host = fresh(builder().system("Best", Best(0)));
    host.order(save("a")).ticks(20).pad().command(Order::Load("a".into()));
    let last_tick = host.world().unwrap().tick() as u32 + 1;
    host.frame(TICK * 3);
    assert_eq!(host.settle().profile().get("best"), Ok(Some(last_tick)));
}

#[test]
fn a_save_that_is_asked_for_as_the_world_ends_is_refused_aloud_and_costs_no_earlier_one() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Late;
    impl Controller for Late {
        fn end_play(&mut self, _: EndReason, cx: &mut Cx) -> Result {
            cx.effect(SaveGame::new("a"));
            Ok(())
        }
    }
    let mut host = fresh(builder().controller::<Late>("Late"));
    host.world_mut().unwrap().edit(|cx| cx.spawn(Late)).unwrap();
    host.tap("Z").order(save("a")).tap("Z").close();
    let mut inputs = Inputs::new();
    host.pad().sample(Player::FIRST, &mut inputs);
    assert!(format!("{inputs:?}").contains("SlotReport"), "{inputs:?}");
    assert_eq!(summaries(&mut host), ["a: 1 hops; none"]);
}

#[test]
fn no_two_slots_share_a_file_where_case_does_not_count_and_none_is_a_device_of_windows() {
    let (storage, names) = (MemoryStorage::new(), ["Anna", "anna", "aNNA", "É", "é", "nul", "COM1", "", ".", "안나"]);
    let mut host = start(&builder(), &storage);
    for name in names {
        host.tap("Z").order(save(name)).order(save(name));
    }
    let files: BTreeSet<_> = storage.list().unwrap().iter().map(|(file, _)| file.to_lowercase()).collect();
    assert_eq!(files.len(), 2 * names.len());
    assert!(files.contains("anna.save") && !files.contains("nul.save") && !files.contains("com1.save"), "{files:?}");

    host.slots().delete("Anna");
    host.settle();
    let mut later = start(&builder(), &storage);
    assert_eq!(later.slots().list().len(), names.len() - 1);
    for (hops, name) in (1..).zip(names).skip(1) {
        assert_eq!(later.order(Order::Load(name.into())).hops(), [(0, hops)], "{name}");
    }
}

#[test]
fn a_slot_keeps_the_file_that_the_first_release_gave_it() {
    let storage = MemoryStorage::new();
    start(&builder(), &storage).tap("Z").order(save("Anna"));
    for name in ["anna", "nul"] {
        storage.copy("Anna.save", &format!("{name}.save")).unwrap();
        let mut host = start(&builder(), &storage);
        host.order(Order::Load(name.into())).tap("Z").order(save(name));
        assert_eq!(summaries(&mut host)[0], format!("{name}: 2 hops; 1 hops"));
    }
}

#[test]
fn a_long_name_works_wholly_or_is_refused_with_the_limit() {
    let temporary = tempfile::tempdir().unwrap();
    let mut host = start(&builder(), &Folder::new(temporary.path()));
    let longest = "한".repeat(80) + "a";
    host.order(save(&longest)).tap("Z").order(save(&longest)).told();
    host.order(save(&format!("{longest}a")));
    assert!(host.seen().notices[0].to_string().ends_with("the limit is 241"));
    assert_eq!(summaries(&mut host), [format!("{longest}: 1 hops; 0 hops")]);
}

#[test]
fn a_slot_that_another_copy_of_the_game_has_saved_is_listed_when_the_player_comes_back() {
    let storage = MemoryStorage::new();
    let [mut first, mut second] = [0, 1].map(|_| start(&builder(), &storage));
    first.input(DeviceEvent::Focus(false));
    second.tap("Z").order(save("1"));
    first.input(DeviceEvent::Focus(true));
    assert_eq!(summaries(first.settle()), ["1: 1 hops; none"]);
}

#[test]
fn what_a_full_disk_did_not_take_is_stored_with_the_next_change_or_at_the_end() {
    let disk = Disk::default();
    let mut host = start(&builder(), &disk);
    *disk.is_full.lock().unwrap() = true;
    host.settings().set_language("ko");
    host.settings().set_volume("music", 0.5);
    host.devices().bindings().bind(Layout::Keyboard(0), HOP, &[key("K")]).unwrap();
    host.order(Order::Best(7));
    *disk.is_full.lock().unwrap() = false;
    host.settings().set_volume("music", 0.25);
    host.close();

    let mut later = start(&builder(), &disk);
    assert_eq!((later.settings().language(), later.settings().volume("music")), (Some("ko".into()), 0.25));
    assert_eq!((later.tap("K").hops(), later.profile().get("best")), (vec![(0, 1)], Ok(Some(7))));
}
