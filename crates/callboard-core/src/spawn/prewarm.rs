//! Filling pools when a world is made.

use super::pools::Kept;
use super::recipe::Recipe;
use crate::base::TypeIndex;
use crate::dispatcher::Dispatcher;

impl Dispatcher<'_> {
    /// Fills the pools that ask for it, and makes room for their actors.
    pub fn prewarm(&mut self) {
        self.set_site(TypeIndex::NONE, "prewarm");
        for recipe in self.catalog.content.prefabs.values() {
            self.guarded((None, TypeIndex::NONE), |this| Ok(this.fill_pool(recipe).is_some()));
        }
    }

    fn fill_pool(&mut self, recipe: &Recipe) -> Option<()> {
        let (prefab, settings) = recipe.nodes[0].pool.as_ref().filter(|(_, pool)| pool.prewarm > 0)?;
        let mut idle = Vec::new();
        for (node, nth) in recipe.nodes.iter().zip(0..).filter(|(node, _)| node.pool_root == Some(0)) {
            self.store.reserve(&node.kinds, settings.prewarm as usize);
            let presets = node.kinds.iter().zip(&node.presets);
            let kept = presets.filter(|(kind, preset)| self.catalog[**kind].kept && preset.linked.is_none());
            idle.extend(kept.map(|(_, preset)| Kept { nth, value: preset.ready.clone(), awake: false }));
        }
        let pools = &mut self.records.state.pools;
        let pool = pools.open(prefab, *settings);
        pools[pool].idle.resize(settings.prewarm as usize, idle);
        Some(())
    }
}
