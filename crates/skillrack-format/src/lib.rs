//! Read, check and write [Agent Skills](https://agentskills.io).
//!
//! Loading is lenient: whatever a person would read in only one way gets the value that its author
//! meant, and the repair is reported. [`check`] is strict. Nothing here touches a disk.
//!
//! ```
//! use skillrack_format::{Document, Rule};
//!
//! let text = "---\nname: rota\ndescription: Use when: planning shifts\n---\nAsk who is away.\n";
//! let parsed = Document::parse(text.as_bytes(), "rota")?;
//!
//! assert_eq!(parsed.document.header.description(), "Use when: planning shifts");
//! assert_eq!(parsed.repairs[0].rule, Rule::InvalidYaml);
//! # Ok::<(), skillrack_format::Finding>(())
//! ```

pub mod archive;
mod bundle;
mod check;
mod digest;
mod document;
pub mod edit;
mod fence;
mod finding;
mod fix;
mod header;
pub mod limits;
mod name;
mod path;
pub mod review;
mod text;
mod value;
mod yaml;

pub use bundle::{Bundle, File};
pub use check::{Strictness, check, check_name};
pub use digest::{Digest, FileEntry, Manifest};
pub use document::{Document, Parsed};
pub use finding::{Finding, Level, Rule};
pub use fix::fix;
pub use header::{Header, ToolDefinition};
pub use name::{NameError, SkillName};
pub use path::{
    PathError, SKILL_FILE, SkillPath, first_clash, is_ignored_name, is_litter_name, is_secret_name,
};
pub use text::{decode, normalize_line_ends};
pub use value::{Map, Value};
