//! What a typed line asks for.

pub(super) const COMMANDS: [(&str, &str, &str); 6] = [
    ("/skill", " NAME [TEXT]", "Activate a skill without asking the model; also /skill:NAME"),
    ("/skills", " [WORDS]", "List the skills, or search them"),
    ("/compact", "", "Summarise the conversation so far, keeping its skills"),
    ("/settings", "", "Show or change whether project skills are trusted"),
    ("/help", "", "Show this"),
    ("/exit", "", "Leave; so does Ctrl-D. Ctrl-C cancels a turn"),
];

pub(super) enum Line<'a> {
    Message(&'a str),
    Skill { name: &'a str, text: &'a str },
    Skills(&'a str),
    Compact,
    Settings(&'a str),
    Help,
    Exit,
}

impl<'a> Line<'a> {
    pub(super) fn parse(line: &'a str) -> anyhow::Result<Self> {
        let line = line.trim_start_matches('\u{feff}').trim();
        let (command, rest) = first_word(line);
        let skill = |(name, text): (&'a str, &'a str)| {
            anyhow::ensure!(!name.is_empty(), "`/skill` needs a name; `/skills` lists them");
            Ok(Self::Skill { name, text })
        };
        Ok(match command {
            "/skill" => skill(first_word(rest))?,
            "/skills" => Self::Skills(rest),
            "/compact" => Self::Compact,
            "/settings" => Self::Settings(rest),
            "/help" => Self::Help,
            "/exit" | "/quit" => Self::Exit,
            _ => match (command.strip_prefix("/skill:"), command.strip_prefix('/')) {
                (Some(name), _) => skill((name, rest))?,
                // A message may start with a path.
                (_, Some(word)) if !word.contains(['/', '.']) => {
                    anyhow::bail!("There is no command `{command}`; `/help` lists them")
                }
                _ => Self::Message(line),
            },
        })
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

pub(super) fn help() -> String {
    COMMANDS
        .map(|(command, arguments, about)| format!("{:20}{about}", format!("{command}{arguments}")))
        .join("\n")
}
