//! An eval's report, for people.

use std::io::{self, Write};

use skillrack_core::markup::{one_line, shorten};
use skillrack_eval::{Benchmark, Method, Report, Spread, Triggers};

use crate::terminal::{self, BOLD, DIM, RED, count, on_stdout};

const MOST_ERRORS: usize = 5;

fn percent(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), |share| format!("{:.0}%", share * 100.0))
}

pub(super) fn report(report: &Report) -> io::Result<()> {
    let (mut out, bold) = (terminal::stdout(), on_stdout(BOLD));
    let model = report.model.as_deref().unwrap_or("no model");
    writeln!(
        out,
        "{bold}{}{bold:#}, revision {}, with {model}",
        one_line(&report.skill_name),
        report.revision.short()
    )?;
    if let Some(triggers) = &report.triggers {
        print_triggers(&mut out, triggers)?;
    }
    if let Some(outcomes) = &report.outcomes {
        writeln!(out, "\n{bold}Outcomes{bold:#}, graded by {}", report.grader.as_deref().unwrap_or(model))?;
        print_outcomes(&mut out, outcomes)?;
    }
    writeln!(out, "\nResults are in {}", report.folder.display())?;
    out.flush()
}

fn print_triggers(out: &mut impl Write, triggers: &Triggers) -> io::Result<()> {
    let [bold, red, dim] = [BOLD, RED, DIM].map(on_stdout);
    match triggers.method {
        Method::Model => writeln!(out, "\n{bold}Triggers{bold:#}")?,
        Method::SearchRank => {
            writeln!(out, "\n{bold}Search rank{bold:#}, which is not what a model would load")?;
        }
    }
    for result in &triggers.results {
        let verdict = match result.pass {
            Some(true) => "pass ".to_owned(),
            Some(false) => format!("{red}FAIL{red:#} "),
            None => format!("{red}error{red:#}"),
        };
        let figure = match triggers.method {
            Method::Model => format!("{}/{}", result.triggers, result.runs),
            Method::SearchRank => result.rank.map_or("none".to_owned(), |rank| format!("#{rank}")),
        };
        let wanted = if result.query.should_trigger { "should    " } else { "should not" };
        write!(
            out,
            "  {verdict} {figure:>5}  {dim}{wanted}{dim:#}  {}",
            shorten(&one_line(&result.query.query), 70)
        )?;
        for (winner, runs) in result.winners.iter().filter(|_| result.query.should_trigger) {
            write!(out, "{dim} → {} ({runs}){dim:#}", one_line(winner))?;
        }
        writeln!(out)?;
    }
    let [pass_rate, precision, recall] =
        [triggers.pass_rate, triggers.precision, triggers.recall].map(percent);
    writeln!(out, "  {pass_rate} of queries pass; precision {precision}, recall {recall}")
}

fn print_outcomes(out: &mut impl Write, outcomes: &Benchmark) -> io::Result<()> {
    let red = on_stdout(RED);
    for [task, assertion, evidence] in &outcomes.failures {
        writeln!(
            out,
            "  {red}FAIL{red:#}  eval-{task}: {}\n        {}",
            one_line(assertion),
            shorten(&one_line(evidence), 200)
        )?;
    }
    let mut row = |cells: [&str; 4]| {
        writeln!(out, "  {:<22} {:>12} {:>16} {:>14}", cells[0], cells[1], cells[2], cells[3])
    };
    row(["", "pass rate", "tokens", "seconds"])?;
    let baseline = outcomes
        .baseline_revision
        .map_or("without it".to_owned(), |revision| format!("revision {}", revision.short()));
    for (label, summary) in [("with the skill", outcomes.with_skill), (&baseline, outcomes.baseline)] {
        let Some(summary) = summary else { continue };
        let spread =
            |spread: Spread, digits: usize| format!("{:.digits$} ± {:.digits$}", spread.mean, spread.stddev);
        let pass_rate =
            format!("{} ± {:.0}", percent(Some(summary.pass_rate.mean)), summary.pass_rate.stddev * 100.0);
        row([label, &pass_rate, &spread(summary.tokens, 0), &spread(summary.time_seconds, 1)])?;
    }
    match outcomes.differences() {
        Some([pass_rate, seconds, tokens]) => row([
            "difference",
            &format!("{:+.0} points", pass_rate * 100.0),
            &format!("{tokens:+.0}"),
            &format!("{seconds:+.1}"),
        ]),
        None => Ok(()),
    }
}

pub(super) fn errors(report: &Report) {
    report.errors.iter().take(MOST_ERRORS).for_each(terminal::warning);
    if !report.errors.is_empty() {
        terminal::error(&anyhow::anyhow!(
            "{} failed, and no figure counts them",
            count(report.errors.len(), "run")
        ));
        terminal::hint("The same command tries only those again");
    }
}
