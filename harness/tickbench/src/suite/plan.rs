//! What one run is to do: a suite, and the part of it that the command line picks.

use tickbench_reports::Filters;

use super::{ItemWork, ShardArg, SuiteItem};
use crate::image_builder::OwnImage;
use crate::tree::TreeFiles;

/// Everything that the command line names, loaded and checked.
pub struct RunPlan {
    /// The whole suite.
    pub suite: Vec<SuiteItem>,
    /// Whether it is the bundled suite. That is built whole, so that its parts share one image.
    pub is_bundled: bool,
    pub filters: Filters,
    pub shard: Option<ShardArg>,
    /// The user's own image.
    pub own_image: Option<OwnImage>,
    /// The files that its trees should have been built from.
    pub tree_files: TreeFiles,
}

impl RunPlan {
    /// Only the image knows the names of what it registers, so that item is filtered later.
    pub fn filtered(&self) -> Vec<&SuiteItem> {
        let is_wanted = |item: &&SuiteItem| {
            matches!(item.work, ItemWork::Registered) || self.filters.allow(&item.name)
        };
        self.suite.iter().filter(is_wanted).collect()
    }

    /// The items that the filters and the shard leave.
    pub fn chosen(&self) -> Vec<&SuiteItem> {
        let numbered = self.filtered().into_iter().enumerate();
        let chosen = numbered.filter(|&(at, _)| self.shard.is_none_or(|shard| shard.has(at)));
        chosen.map(|it| it.1).collect()
    }
}
