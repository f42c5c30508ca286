//! A conversation on disk: one JSON record a line, only ever appended, so that neither a kill nor a
//! compaction loses what was said.

use std::borrow::Cow;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use skillrack_core::Message;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "One record exists at a time")]
enum Record<'a> {
    /// The first line.
    Format(u32),
    /// One more message.
    Message(Cow<'a, Message>),
    /// All the messages, after a compaction or a change to a skill.
    Context(Cow<'a, [Message]>),
}

#[derive(Debug)]
pub(super) struct Journal {
    file: File,
    /// Where the last whole record ends.
    length: u64,
    /// Whether a write failed, so that the file lacks something.
    is_behind: bool,
}

impl Journal {
    pub(super) fn open(path: &Path) -> io::Result<(Self, Vec<Message>)> {
        let mut file =
            skillrack_core::system::private_file().read(true).append(true).create(true).open(path)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("Another process has it open"));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;

        let (mut messages, mut length) = (Vec::new(), 0);
        for (line, number) in bytes.split_inclusive(|byte| *byte == b'\n').zip(1..) {
            match (serde_json::from_slice(line), number) {
                (Ok(Record::Format(FORMAT)), 1) => {}
                (Ok(Record::Format(format)), 1) => {
                    return Err(io::Error::other(format!("Its format, {format}, needs a newer skillrack")));
                }
                (Ok(Record::Message(message)), 2..) => message.into_owned().append_to(&mut messages),
                (Ok(Record::Context(context)), 2..) => messages = context.into_owned(),
                _ if line.trim_ascii().is_empty() => {}
                // Only a kill in the middle of a write leaves a line unfinished.
                (Err(_), 2..) if !line.ends_with(b"\n") => break,
                (Err(error), _) => {
                    return Err(io::Error::other(format!("Line {number} is damaged: {error}")));
                }
                (Ok(_), _) => return Err(io::Error::other(format!("Line {number} is out of place"))),
            }
            length += line.len();
        }
        if length > 0 && bytes[length - 1] != b'\n' {
            file.write_all(b"\n")?;
            length += 1;
        }
        Ok((Self { file, length: length as u64, is_behind: length < bytes.len() }, messages))
    }

    /// Adds a message to `earlier`.
    pub(super) fn append(&mut self, message: &Message, earlier: &[Message]) -> io::Result<()> {
        if self.is_behind {
            self.restate(earlier)?;
        }
        self.write(&Record::Message(Cow::Borrowed(message)))
    }

    pub(super) fn restate(&mut self, messages: &[Message]) -> io::Result<()> {
        if self.is_behind {
            self.file.set_len(self.length)?;
        }
        self.write(&Record::Context(Cow::Borrowed(messages)))
    }

    fn write(&mut self, record: &Record<'_>) -> io::Result<()> {
        let mut lines = Vec::new();
        for record in (self.length == 0).then_some(&Record::Format(FORMAT)).into_iter().chain([record]) {
            serde_json::to_writer(&mut lines, record)?;
            lines.push(b'\n');
        }
        self.is_behind = true;
        self.file.write_all(&lines)?;
        self.is_behind = false;
        self.length += lines.len() as u64;
        Ok(())
    }
}
