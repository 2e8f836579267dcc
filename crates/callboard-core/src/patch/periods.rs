//! Having the periods of start hooks' repeating timers follow a patch, since no hook would ever set them again.

use super::instance::Matched;
use super::plan::Plan;
use super::repeats::{Repeat, running};
use super::report::PatchReport;
use super::trees::{self, Path};
use crate::base::TypeIndex;
use crate::cx::WorldCx;

impl Plan {
    /// Gives its new period to each timer that still has its old one. It keeps its handle and the time that it has run.
    ///
    /// A timer is known by its owner and its event's type. Where several share those, it is known by the event's value,
    /// and then by their order.
    pub(super) fn follow_repeats(&self, cx: &mut WorldCx, matched: Matched, report: &mut PatchReport) {
        let Matched { handle, old, new } = matched;
        if old.repeats == new.repeats {
            return;
        }
        let mut timers = running(cx.read(), handle);
        for (at, is) in new.repeats.iter().enumerate() {
            let is_alone = |all: &[Repeat]| all.iter().filter(|it| it.is_like(is)).count() == 1;
            let is_alone = is_alone(&old.repeats) && is_alone(&new.repeats);
            let is_same = |it: &&Repeat| it.is_like(is) && (is_alone || it.digest == is.digest);
            let count = |all: &[Repeat]| all.iter().filter(is_same).count();
            let was = old.repeats.iter().filter(is_same).nth(count(&new.repeats[..at]));
            let Some(was) = was.filter(|_| count(&old.repeats) == count(&new.repeats)) else { continue };

            let is_unchanged = |it: &Repeat| it == was || is_alone && it.is_like(was) && it.period == was.period;
            let Some((&timer, _)) = timers.iter().find(|(_, it)| is_unchanged(it)) else { continue };
            timers.remove(&timer);
            let state = &mut cx.records.state;
            let is_progress = state.timers.get(timer).is_some_and(|it| self.keeps_progress(matched, it.owner.kind));
            if was.period != is.period && !is_progress {
                state.timers.set_period(timer, is.period, &state.clock);
                let event = cx.catalog.name(is.event);
                report.change(cx.read(), handle, format_args!("`{event}` now repeats every {:?}", is.period));
            }
        }
    }

    /// Whether all of a controller is progress, or a field is that the patch has changed. A period may come from that.
    fn keeps_progress(&self, Matched { old, new, .. }: Matched, kind: TypeIndex) -> bool {
        self.progress(kind).iter().any(|field| {
            let path: Path = field.split('.').map(|name| name.to_owned().into()).collect();
            let [was, is] = [old, new].map(|node| trees::get(&node.started.get(kind)?.tree, &path));
            field.is_empty() || !trees::is_same(was, is)
        })
    }
}
