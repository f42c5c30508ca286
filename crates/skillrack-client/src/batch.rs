/// Skills on their way into a project. Each batch is one write there, which others wait for.
pub struct Batch<T> {
    skills: Vec<T>,
    bytes: usize,
}

impl<T> Default for Batch<T> {
    fn default() -> Self {
        Self { skills: Vec::new(), bytes: 0 }
    }
}

impl<T> Batch<T> {
    const BYTES: usize = 2 << 20;

    /// Adds a skill of about this size.
    pub fn push(&mut self, skill: T, bytes: usize) {
        self.skills.push(skill);
        self.bytes += bytes;
    }

    /// Its skills, if they are enough to write or no more will follow.
    pub fn take_if_ready(&mut self, is_last: bool) -> Option<Vec<T>> {
        (self.bytes >= Self::BYTES || (is_last && !self.skills.is_empty()))
            .then(|| std::mem::take(self).skills)
    }
}
