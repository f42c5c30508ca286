//! Credentials, text that a reader cannot see, and downloads that are run unread.

use std::fmt::Write as _;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{MOST_OF_A_KIND, Text};
use crate::{Finding, Rule};

/// On a line, this says that what looks like a credential there is none.
const WAIVER: &str = "skillrack: not a secret";
const SHOWN_CHARACTERS: usize = 160;

/// How each kind begins, the fewest characters that follow, and what it is.
const CREDENTIALS: [(&str, usize, &str); 24] = [
    ("AKIA", 16, "an AWS access key"),
    ("ASIA", 16, "an AWS access key"),
    ("AIza", 35, "a Google API key"),
    ("ghp_", 36, "a GitHub token"),
    ("gho_", 36, "a GitHub token"),
    ("ghs_", 36, "a GitHub token"),
    ("ghu_", 36, "a GitHub token"),
    ("ghr_", 36, "a GitHub token"),
    ("github_pat_", 40, "a GitHub token"),
    ("glpat-", 20, "a GitLab token"),
    ("npm_", 36, "an npm token"),
    ("pypi-AgE", 40, "a PyPI token"),
    ("hf_", 34, "a Hugging Face token"),
    ("sk-", 32, "a model provider's key"),
    ("gsk_", 48, "a model provider's key"),
    ("xai-", 64, "a model provider's key"),
    ("sk_live_", 24, "a Stripe key"),
    ("rk_live_", 24, "a Stripe key"),
    ("sr_", 40, "a skillrack key"),
    ("xoxb-", 24, "a Slack token"),
    ("xoxp-", 24, "a Slack token"),
    ("hooks.slack.com/services/", 40, "a Slack webhook"),
    ("PRIVATE KEY-----", 40, "a private key"),
    ("PRIVATE KEY BLOCK-----", 40, "a private key"),
];
const DOWNLOADERS: [&str; 8] = [
    "curl ",
    "curl.exe ",
    "wget ",
    "iwr ",
    "irm ",
    "Invoke-WebRequest ",
    "Invoke-RestMethod ",
    "DownloadString(",
];
/// Each runs its input, unless it is given something else to run.
const SHELLS: [&str; 14] = [
    "sh",
    "bash",
    "zsh",
    "dash",
    "fish",
    "iex",
    "invoke-expression",
    "pwsh",
    "powershell",
    "python",
    "python3",
    "node",
    "perl",
    "ruby",
];
/// What ends a command, in a script or in prose.
const COMMAND_ENDS: [&str; 4] = ["`", "||", "&&", "; "];

static STARTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let starts = CREDENTIALS.iter().map(|(start, ..)| start).chain(&DOWNLOADERS);
    AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(starts).expect("the patterns are few")
});

pub(super) fn find(file: &Text<'_>) -> Vec<Finding> {
    let (text, mut findings, mut seen_to) = (&*file.text, Vec::new(), 0);
    let (mut counts, mut line) = ([0, 0], 0..0);
    let starts_word = |before: &str| !before.ends_with(char::is_alphanumeric) || before.ends_with("\\n");
    for found in STARTS.find_iter(text).filter(|found| starts_word(&text[..found.start()])) {
        let kind = CREDENTIALS.get(found.pattern().as_usize());
        // Each kind has its own count, so that many downloads cannot hide a key.
        let count = &mut counts[usize::from(kind.is_some())];
        if *count >= MOST_OF_A_KIND || (kind.is_none() && found.start() < seen_to) {
            continue;
        }
        let (rule, message) = if let Some((_, fewest, kind)) = kind {
            let is_secret = secret(text, found.range(), *fewest).is_some()
                && !text[line_around(text, found.start())].contains(WAIVER);
            if !is_secret {
                continue;
            }
            (Rule::Credential, format!("This looks like {kind}"))
        } else {
            if !line.contains(&found.start()) {
                line = line_around(text, found.start());
            }
            let command = first_command(&text[found.start()..line.end]);
            seen_to = found.start() + command.len();
            if !runs_download(&text[line.start..found.start()], command) {
                continue;
            }
            seen_to = line.end;
            (Rule::PipedDownload, "This runs whatever the address serves, unread".to_owned())
        };
        *count += 1;
        findings.push(Finding::new(rule, file.line_at(found.start()), message));
    }
    findings.extend(hidden(file));
    findings
}

/// A line that ends in a backslash goes on, and so does one that ends in a pipe, unless it is a table's row.
fn line_around(text: &str, offset: usize) -> Range<usize> {
    let mut starts = memchr::memrchr_iter(b'\n', &text.as_bytes()[..offset]);
    let start = starts.find(|end| !text[..*end].ends_with('\\')).map_or(0, |end| end + 1);
    let is_row = text[start..].trim_start().starts_with('|');
    let goes_on = |line: &str| line.ends_with('\\') || (line.ends_with('|') && !is_row);
    let mut ends = memchr::memchr_iter(b'\n', &text.as_bytes()[offset..]).map(|end| offset + end);
    start..ends.find(|end| !goes_on(&text[..*end])).unwrap_or(text.len())
}

fn first_command(text: &str) -> &str {
    let mut places = text.match_indices(['`', '|', '&', ';']).map(|(at, _)| at);
    &text[..places
        .find(|at| COMMAND_ENDS.iter().any(|end| text[*at..].starts_with(end)))
        .unwrap_or(text.len())]
}

/// Where the random part after a credential's start is, unless it is an obvious example.
fn secret(text: &str, start: Range<usize>, fewest: usize) -> Option<Range<usize>> {
    let (prefix, rest) = (&text[start.clone()], &text[start.end..]);
    let is_base64 = prefix.ends_with("--") || prefix.ends_with('/');
    let rest = if is_base64 { rest.trim_start().trim_start_matches("\\n") } else { rest };
    let is_part =
        |c: char| c.is_ascii_alphanumeric() || if is_base64 { "+/".contains(c) } else { "-_".contains(c) };
    let rest_start = text.len() - rest.len();
    let body = &rest[..rest.char_indices().take(400).take_while(|(_, c)| is_part(*c)).count()];
    let lower = body.to_ascii_lowercase();
    let is_example = ["example", "xxxx", "00000", "12345", "abcde", "your", "redacted", "placeholder"]
        .iter()
        .any(|sign| lower.contains(sign));
    // Names such as `hf_hub_download` have short parts, and one kind of character.
    let longest = body.split(['-', '_', '/']).max_by_key(|part| part.len()).unwrap_or_default();
    let kinds = [char::is_ascii_digit, char::is_ascii_lowercase, char::is_ascii_uppercase]
        .iter()
        .filter(|is_kind| longest.chars().any(|c| is_kind(&c)))
        .count();
    let is_random = if prefix.starts_with('A') && fewest == 16 {
        body.len() == 16 && body == body.to_ascii_uppercase() && (prefix == "AKIA" || kinds == 2)
    } else {
        longest.len() >= 12 && kinds >= 2
    };
    (body.len() >= fewest && is_random && !is_example).then_some(rest_start..rest_start + body.len())
}

fn runs_download(before: &str, command: &str) -> bool {
    let is_shell = |word: &str| {
        let program =
            word.trim_matches(|c: char| !c.is_alphanumeric()).rsplit('/').next().unwrap_or_default();
        SHELLS.iter().any(|shell| shell.eq_ignore_ascii_case(program))
    };
    let pipes_to_shell = |step: &str| {
        let mut previous = "";
        let mut words = step.split_whitespace().skip_while(|word| {
            std::mem::replace(&mut previous, word) == "-u"
                || ["sudo", "env", "\\"].contains(word)
                || word.starts_with('-')
                || word.contains('=')
        });
        // With a program of its own, it reads the download as data.
        let is_program = |word: &str| {
            ["-c", "-e", "-m", "-p", "-ne", "-pe"].contains(&word)
                || (!word.starts_with(['>', '-']) && word.trim_end_matches('.').contains('.'))
        };
        words.next().is_some_and(|shell| {
            is_shell(shell)
                && !words
                    .next()
                    .is_some_and(|word| is_program(word) && !(word == "-e" && shell.ends_with("sh")))
        })
    };
    let mut steps = command.split('|');
    // Without an address, the text is about the pattern.
    let has_address = steps.next().is_some_and(|download| {
        download.split_whitespace().any(|word| {
            word.contains('$') || (word.contains('/') && word.trim_end_matches('.').contains('.'))
        })
    });
    let runner = before.split_whitespace().rev().take(6).find(|word| {
        let word = word.trim_start_matches('`');
        word.contains(char::is_alphanumeric) && !word.starts_with('-') || word == "."
    });
    let evaluates =
        |word: &str| is_shell(word) || ["eval", "source", "."].contains(&word.trim_start_matches('`'));
    let is_substituted = if command.starts_with("DownloadString") {
        before.split_whitespace().rev().take(4).any(|word| word.split('(').any(is_shell))
    } else {
        before.ends_with('(') && runner.is_some_and(evaluates)
    };
    has_address && (is_substituted || steps.any(pipes_to_shell))
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2064}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}' | '\u{e0100}'..='\u{e01ef}')
}

/// One finding for the file, at the first that has no ordinary use where it stands.
fn hidden(file: &Text<'_>) -> Option<Finding> {
    let text = &*file.text;
    // These bytes start all such characters.
    let mut found = memchr::memchr3_iter(0xe2, 0xef, 0xf3, text.as_bytes()).filter_map(|at| {
        let c = text[at..].chars().next().filter(|c| is_invisible(*c))?;
        let (before, after) = (text[..at].chars().next_back(), text[at + c.len_utf8()..].chars().next());
        let is_script = |c: Option<char>| c.is_some_and(|c| !c.is_ascii() && !is_invisible(c));
        let is_ordinary = match c {
            // Emoji and many scripts are written with joiners and marks.
            '\u{200c}'..='\u{200f}' => is_script(before) || is_script(after),
            '\u{e0100}'.. => is_script(before),
            '\u{e0000}'.. => text[..at].chars().rev().take(7).any(|c| c == '🏴'),
            // It keeps a code fence inside another from closing it.
            '\u{200b}' => after == Some('`'),
            _ => false,
        };
        (!is_ordinary).then_some((at, c))
    });
    let ((at, c), more) = (found.next()?, found.count());
    let effect = if matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
        "changes the direction of the text"
    } else {
        "is invisible, but a model reads it"
    };
    let others = if more > 0 { format!(", and the file has {more} more like it") } else { String::new() };
    Some(Finding::new(
        Rule::HiddenCharacter,
        file.line_at(at),
        format!("U+{:04X} {effect}{others}", u32::from(c)),
    ))
}

/// The start of a line, as it may be shown in a terminal or a log.
pub(super) fn printable(line: &str) -> String {
    let credential = STARTS.find_iter(line).find_map(|found| {
        let (start, fewest, _) = CREDENTIALS.get(found.pattern().as_usize())?;
        // A private key may go on in the next line.
        secret(line, found.range(), *fewest).or(start.ends_with("--").then(|| found.end()..line.len()))
    });
    // A key's other half, which has no known start, may stand before it.
    let hidden_from = |secret: &Range<usize>| {
        let runs =
            line[..secret.start].split_inclusive(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
        runs.take_while(|run| run.len() <= 20).map(str::len).sum()
    };
    let (kept, mut shown) =
        (line[..credential.as_ref().map_or(line.len(), hidden_from)].trim_end(), String::new());
    let mut characters = kept.chars();
    for c in characters.by_ref().take(SHOWN_CHARACTERS) {
        match c {
            '\t' => shown.push(' '),
            c if c.is_control() || is_invisible(c) => drop(write!(shown, "<U+{:04X}>", u32::from(c))),
            c => shown.push(c),
        }
    }
    if credential.is_some() || characters.next().is_some() { shown + "…" } else { shown }
}
