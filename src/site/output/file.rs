//! A file of the site, before it is written.

#[derive(Hash)]
pub struct File {
    pub(super) name: String,
    pub(super) content: Vec<u8>,
}

impl File {
    pub fn new(name: &str, content: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: content.into() }
    }
}
