//! Findings for people, for programs and for code hosts.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::json;
use skillrack_core::markup::{in_url, one_line};
use skillrack_format::review::Remark;
use skillrack_format::{Finding, Level, Rule};

use crate::terminal::{self, DIM, RED, YELLOW, on_stdout};

pub(crate) const NO_GUARANTEE: &str =
    "These checks find only common hazards. They are no guarantee: read a skill before you trust it.";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Serialize)]
pub(crate) struct Located {
    path: String,
    #[serde(flatten)]
    pub(crate) remark: Remark,
    help: &'static str,
}

impl Located {
    pub(crate) fn all(skill_file: &Path, remarks: Vec<Remark>) -> Vec<Self> {
        let locate = |remark: Remark| {
            let path = if remark.path.is_skill_file() {
                skill_file.to_owned()
            } else {
                skill_file.with_file_name(remark.path.as_str())
            };
            Self { path: path.display().to_string(), help: remark.finding.rule.help(), remark }
        };
        remarks.into_iter().map(locate).collect()
    }
}

pub(crate) fn findings(findings: &[Located], format: Format) -> io::Result<()> {
    #[derive(Serialize)]
    struct Report<'a> {
        findings: &'a [Located],
    }
    match format {
        Format::Text => as_text(findings, terminal::stdout(), [RED, YELLOW, DIM].map(on_stdout)),
        Format::Json => terminal::print_json(&Report { findings }),
        Format::Sarif => as_sarif(findings),
        Format::Github => as_annotations(findings),
    }
}

/// For a command whose own output is something else.
pub(crate) fn as_messages(findings: &[Located]) {
    let _ = as_text(findings, anstream::stderr(), [RED, YELLOW, DIM]);
}

fn as_text(
    findings: &[Located],
    mut out: impl Write,
    [red, yellow, dim]: [anstyle::Style; 3],
) -> io::Result<()> {
    for Located {
        path,
        remark: Remark { finding: Finding { line, rule, level, message }, source, .. },
        help,
    } in findings
    {
        let style = if *level == Level::Error { red } else { yellow };
        writeln!(out, "{}:{line}: {style}{level}[{rule}]{style:#}: {}", one_line(path), one_line(message))?;
        if !source.is_empty() {
            writeln!(out, "{dim}{line:>6} |{dim:#} {source}")?;
        }
        writeln!(out, "{dim}  help: {help}{dim:#}")?;
    }
    out.flush()
}

fn as_annotations(findings: &[Located]) -> io::Result<()> {
    let (mut out, data) = (terminal::stdout(), |text: &str| one_line(text).replace('%', "%25"));
    for Located { path, remark: Remark { finding: Finding { line, rule, level, message }, .. }, help } in
        findings
    {
        let file = data(path).replace(':', "%3A").replace(',', "%2C");
        writeln!(out, "::{level} file={file},line={line},title={rule}::{}%0A{}", data(message), data(help))?;
    }
    out.flush()
}

fn as_sarif(findings: &[Located]) -> io::Result<()> {
    let rules = Rule::ALL.map(|rule| {
        json!({ "id": rule, "shortDescription": { "text": rule.about() }, "help": { "text": rule.help() }, "defaultConfiguration": { "level": rule.level() } })
    });
    let results = findings.iter().map(|Located { path, remark: Remark { finding, .. }, .. }| {
        let uri = in_url(&path.replace(std::path::MAIN_SEPARATOR, "/")).to_string();
        let uri = if uri.starts_with('/') { format!("file://{uri}") } else { uri };
        let location = json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": finding.line } } });
        json!({ "ruleId": finding.rule, "level": finding.level, "message": { "text": finding.message }, "locations": [location] })
    });
    let driver = json!({ "name": "skillrack", "version": env!("CARGO_PKG_VERSION"), "rules": &rules[..] });
    terminal::print_json(
        &json!({ "version": "2.1.0", "runs": [{ "tool": { "driver": driver }, "results": results.collect::<Vec<_>>() }] }),
    )
}

pub(crate) fn rules() -> io::Result<()> {
    let mut out = terminal::stdout();
    writeln!(
        out,
        "# Rules\n\nWhat [`skillrack check`](authoring.md) reports. `skillrack check --rules` prints this page.\n"
    )?;
    writeln!(out, "| Rule | Level | Finds | To fix it |\n| --- | --- | --- | --- |")?;
    for rule in Rule::ALL {
        writeln!(out, "| `{rule}` | {} | {} | {} |", rule.level(), rule.about(), rule.help())?;
    }
    out.flush()
}
