//! What `--filter` lets through. The run and the gate both ask here, so that the gate misses
//! exactly what the run would have measured.

/// Lets a name through if it contains one of these texts in any letter case, or if there are none.
#[derive(Clone, Debug, Default)]
pub struct Filters(pub Vec<String>);

impl Filters {
    /// The name of the suite's item that measures all that an image registers.
    pub const IMAGE: &str = "firmware";

    /// Whether this name is wanted.
    pub fn allow(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let mut texts = self.0.iter();
        self.0.is_empty() || texts.any(|text| name.contains(&text.to_lowercase()))
    }

    /// Whether a tree or function that an image registers is wanted, by its name or the image's.
    pub fn allow_registered(&self, name: &str) -> bool {
        self.allow(name) || self.allow(Self::IMAGE)
    }
}
