//! Flags, environment and configuration, resolved into ready objects.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::Context as _;
use skillrack_core::{Catalog, Discovery, Found, LiveCatalog, Locations, Root, Scope, Skill, ToolkitOptions};
use skillrack_format::Rule;

use crate::cli::{BudgetArgs, SkillArgs};
use crate::config::{self, Config, ProjectConfig};
use crate::failure::Misuse;
use crate::terminal;

/// More would bury a command's own output; `list` shows all.
const MOST_WARNINGS: usize = 3;

pub(crate) struct Context {
    pub(crate) config: Config,
    pub(crate) config_path: PathBuf,
    pub(crate) working_dir: PathBuf,
    pub(crate) workspace: PathBuf,
    project: ProjectConfig,
}

impl Context {
    /// The user's configuration alone.
    pub(crate) fn without_project() -> anyhow::Result<Self> {
        let config_path = config::path()?;
        let working_dir = dunce::canonicalize(".").context("Failed to find the working directory")?;
        let workspace = Locations::workspace(&working_dir).to_owned();
        Ok(Self {
            config: config::read(&config_path)?,
            config_path,
            working_dir,
            workspace,
            project: ProjectConfig::default(),
        })
    }

    /// The user's configuration, and the project's if it is trusted, with warnings about both.
    pub(crate) fn load() -> anyhow::Result<Self> {
        let context = Self::read()?;
        if std::env::var_os("SKILLRACK_CONFIG_PATH").is_some_and(|path| !path.is_empty())
            && !context.config_path.exists()
        {
            terminal::warning(format!(
                "`{}`, in `SKILLRACK_CONFIG_PATH`, does not exist",
                context.config_path.display()
            ));
        }
        for key in context.project.ignored_keys() {
            terminal::warning(format!(
                "`{key}` in `{}` is ignored: a project cannot set it",
                config::PROJECT_FILE
            ));
        }
        for missing in context.user_paths().chain(context.project_paths()).filter(|path| !path.exists()) {
            terminal::warning(format!("`{}`, in `skills.paths`, does not exist", missing.display()));
        }
        Ok(context)
    }

    /// Like [`Self::load`], without the warnings.
    pub(crate) fn read() -> anyhow::Result<Self> {
        let mut context = Self::without_project()?;
        if context.is_trusted() && context.has_project_settings() {
            context.project = config::read(&context.workspace.join(config::PROJECT_FILE))?;
        }
        Ok(context)
    }

    /// The rules that the user or the project allows. CI trusts no workspace, so a project needs trust only to allow a hazard.
    pub(crate) fn allowed_rules() -> anyhow::Result<Vec<Rule>> {
        let context = Self::without_project()?;
        let project: ProjectConfig = config::read(&context.workspace.join(config::PROJECT_FILE))?;
        // Files that are not read may hold any hazard.
        let needs_trust = |rule: &Rule| {
            rule.is_hazard() || matches!(rule, Rule::TooLarge | Rule::Unreadable | Rule::Unsearched)
        };
        let by_project =
            project.check.allow.into_iter().filter(|rule| !needs_trust(rule) || context.is_trusted());
        Ok(by_project.chain(context.config.check.allow.clone()).collect())
    }

    /// The skill at a path, or else the one with that name.
    pub(crate) fn skill_called(&self, name: &str, args: &SkillArgs) -> anyhow::Result<Skill> {
        let (is_path, is_here) = (name.contains(['/', '\\']), Found::at(Path::new(name)).is_ok());
        let catalog = if is_path || (is_here && args.folders.is_empty()) {
            Catalog::default()
        } else {
            self.discovery(args)?.gather()
        };
        match catalog.find(name) {
            Ok(skill) => Ok(skill.clone()),
            Err(_) if is_path || is_here => Ok(Skill::load(name)?),
            Err(error) => {
                self.hint_at_trust(&catalog);
                Err(Misuse::new(error).into())
            }
        }
    }

    fn user_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.config.skills.paths.iter().map(|path| self.configured_path(path))
    }

    fn project_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.project.skills.paths.iter().map(|path| self.workspace.join(path))
    }

    pub(crate) fn context_window(&self) -> Option<usize> {
        self.config.context_window.map(NonZeroUsize::get)
    }

    /// Each `AGENTS.md` from the workspace's root down to the working directory, if they are trusted.
    pub(crate) fn instruction_files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = self.agents_files().filter(|_| self.is_trusted()).collect();
        files.reverse();
        files
    }

    fn agents_files(&self) -> impl Iterator<Item = PathBuf> {
        Locations::project_folders(&self.working_dir).map(|folder| folder.join("AGENTS.md"))
    }

    /// For the commands that would read `AGENTS.md`.
    pub(crate) fn hint_at_instructions(&self, catalog: &Catalog) {
        if !self.is_trusted()
            && catalog.trust_hint().is_none()
            && !self.has_project_settings()
            && self.agents_files().any(|path| path.is_file())
        {
            terminal::hint("This workspace's `AGENTS.md` is skipped until you run `skillrack trust`");
        }
    }

    pub(crate) fn is_trusted(&self) -> bool {
        let skills = &self.config.skills;
        skills.trust_project || skills.trusted_workspaces.iter().any(|path| self.is_workspace(path))
    }

    /// Whether a path in the configuration names this workspace.
    pub(crate) fn is_workspace(&self, path: &Path) -> bool {
        dunce::canonicalize(self.configured_path(path)).is_ok_and(|path| path == self.workspace)
    }

    /// A path in the configuration starts at `~` or beside the file.
    fn configured_path(&self, path: impl AsRef<Path>) -> PathBuf {
        match (path.as_ref().strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.config_path.with_file_name("").join(path),
        }
    }

    fn has_project_settings(&self) -> bool {
        let path = self.workspace.join(config::PROJECT_FILE);
        path.is_file() && path != self.config_path
    }

    pub(crate) fn discovery(&self, args: &SkillArgs) -> anyhow::Result<Discovery> {
        let roots = if args.folders.is_empty() {
            self.default_roots()
        } else {
            existing(&args.folders)?.iter().map(Root::named).collect()
        };
        let settings_files = vec![self.config_path.clone(), self.workspace.join(config::PROJECT_FILE)];
        Ok(Discovery {
            roots,
            disabled: &self.config.skills.disabled | &self.project.skills.disabled,
            settings_files,
            cache_folder: config::cache_folder(),
            ..Discovery::default()
        })
    }

    /// A catalog that follows edits to the skills and to the configuration. `base` adds to what is gathered.
    pub(crate) fn live_catalog(&self, args: &SkillArgs, base: Discovery) -> anyhow::Result<LiveCatalog> {
        let (args, last) = (args.clone(), Mutex::new(self.discovery(args)?));
        let live = LiveCatalog::watch(move || {
            let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
            // A configuration that is being edited, or is broken, leaves the last good one in force.
            if let Ok(discovery) = Self::read().and_then(|context| context.discovery(&args)) {
                *last = discovery;
            }
            Discovery {
                skills: base.skills.clone(),
                client_folders: base.client_folders.clone(),
                ..last.clone()
            }
        });
        self.warn_of_skipped(&live.last());
        Ok(live)
    }

    fn default_roots(&self) -> Vec<Root> {
        let locations = Locations {
            working_dir: self.working_dir.clone(),
            home: std::env::home_dir(),
            configured: [self.configured_path("skills")].into_iter().chain(self.user_paths()).collect(),
            trust_project: self.is_trusted(),
        };
        let mut roots = locations.roots();
        let after_project = roots.partition_point(|root| root.scope == Scope::Project);
        roots.splice(
            after_project..after_project,
            self.project_paths().map(|path| Root { path, scope: Scope::Project, trusted: true }),
        );
        roots
    }

    /// The catalog, with a few warnings about what is missing from it.
    pub(crate) fn catalog(&self, args: &SkillArgs) -> anyhow::Result<Catalog> {
        let catalog = self.discovery(args)?.gather();
        self.warn_of_skipped(&catalog);
        Ok(catalog)
    }

    /// The budget and the pinned skills. A pin in a file may be meant for other folders, but a flag must name a skill.
    pub(crate) fn toolkit_options(
        &self,
        args: &BudgetArgs,
        catalog: &Catalog,
        context_window: Option<usize>,
    ) -> Result<ToolkitOptions, Misuse> {
        for name in &args.pinned {
            catalog.find(name).map_err(Misuse::new)?;
        }
        let (user, project) = (&self.config.skills, &self.project.skills);
        Ok(ToolkitOptions {
            budget: args
                .budget
                .or(project.budget)
                .or(user.budget)
                .unwrap_or_else(|| ToolkitOptions::default_budget(context_window)),
            pinned: args.pinned.iter().chain(&user.pinned).chain(&project.pinned).cloned().collect(),
            ..ToolkitOptions::default()
        })
    }

    pub(crate) fn warn_of_skipped(&self, catalog: &Catalog) {
        let problems: Vec<_> =
            catalog.skipped().iter().filter(|skipped| skipped.cause.is_problem()).collect();
        if problems.len() > MOST_WARNINGS {
            terminal::warning(format!(
                "Skipped {}; `skillrack list` says why",
                terminal::count(problems.len(), "skill")
            ));
        } else {
            for skipped in problems {
                terminal::warning(format!("Skipped {skipped}"));
            }
        }
        self.hint_at_trust(catalog);
    }

    pub(crate) fn hint_at_trust(&self, catalog: &Catalog) {
        if let Some(hint) = catalog.trust_hint() {
            terminal::hint(hint);
        } else if !self.is_trusted() && self.has_project_settings() {
            terminal::hint("This workspace's settings are skipped until you run `skillrack trust`");
        }
    }
}

/// Refuses a mistyped path, which would otherwise look like a folder with no skills.
pub(crate) fn existing(paths: &[PathBuf]) -> Result<&[PathBuf], Misuse> {
    match paths.iter().find(|path| !path.exists()) {
        Some(missing) => Err(Misuse::new(format!("`{}` does not exist", missing.display()))),
        None => Ok(paths),
    }
}
