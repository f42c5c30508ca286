//! Writes values as block YAML that every parser reads back the same.

use std::fmt::Write as _;

use crate::value::literal;
use crate::{Map, Value};

/// YAML allows 1,024 characters in a key before it needs the `? key` form.
const LONGEST_SIMPLE_KEY: usize = 1_000;

pub(crate) fn write(map: &Map, indent: usize, out: &mut String) {
    let margin = " ".repeat(indent);
    for (key, value) in map.iter() {
        let key = scalar(key);
        let _ = if key.len() > LONGEST_SIMPLE_KEY {
            write!(out, "{margin}? {key}\n{margin}:")
        } else {
            write!(out, "{margin}{key}:")
        };
        write_value(value, indent + 2, out);
    }
}

fn write_value(value: &Value, indent: usize, out: &mut String) {
    let line = match value {
        Value::Text(text) => scalar(text),
        Value::Literal(text) => text.clone(),
        Value::List(items) if items.is_empty() => "[]".to_owned(),
        Value::Map(map) if map.0.is_empty() => "{}".to_owned(),
        Value::List(items) => {
            out.push('\n');
            for item in items {
                let _ = write!(out, "{:indent$}-", "");
                write_value(item, indent + 2, out);
            }
            return;
        }
        Value::Map(map) => {
            out.push('\n');
            return write(map, indent, out);
        }
    };
    let _ = writeln!(out, "{}{line}", if line.is_empty() { "" } else { " " });
}

pub(crate) fn scalar(text: &str) -> String {
    // YAML 1.1 parsers, which many clients use, take these for booleans.
    let is_old_boolean =
        ["y", "n", "yes", "no", "on", "off"].iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " -_.,;/()'?!+=".contains(c))
        && literal(text).is_none()
        && !is_old_boolean;
    if is_plain { text.to_owned() } else { quote(text) }
}

pub(super) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            _ if c.is_control()
                || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') =>
            {
                let _ = write!(quoted, "\\u{:04x}", u32::from(c));
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
