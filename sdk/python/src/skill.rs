use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use serde_json::{Map, Value, json};
use skillrack_agent::ToolRegistry;
use skillrack_core::format::{self, Document, Header, SkillPath};
use skillrack_core::{Catalog, Error, Toolkit, ToolkitOptions};

use crate::runtime::{Held, wait};
use crate::tool::{Tool, unwrapped};
use crate::{errors, from_python, to_python};

#[pyclass(frozen, module = "skillrack._native")]
pub(crate) struct Skill(pub(crate) Held<skillrack_core::Skill>);

impl From<skillrack_core::Skill> for Skill {
    fn from(skill: skillrack_core::Skill) -> Self {
        Self(skill.into())
    }
}

impl Skill {
    fn wait_for<T: Send>(
        &self,
        py: Python<'_>,
        work: impl Future<Output = Result<T, Error>> + Send,
    ) -> PyResult<T> {
        wait(py, work)?.map_err(|error| errors::core(&error, self.0.path()))
    }
}

#[pymethods]
impl Skill {
    #[new]
    fn new(frontmatter: &Bound<'_, PyAny>, body: String, files: BTreeMap<String, Vec<u8>>) -> PyResult<Self> {
        let fields: Map<String, Value> = from_python(frontmatter)?;
        let header =
            fields.into_iter().fold(Header::new("", ""), |header, (key, value)| header.with(&key, value));
        let skill_file = (SkillPath::skill_file(), Document { header, body }.to_string().into_bytes());
        let files = files.into_iter().map(|(path, bytes)| Ok((path.parse()?, bytes))).chain([Ok(skill_file)]);
        let skill = files.collect::<Result<Vec<_>, Error>>().and_then(skillrack_core::Skill::from_files);
        skill.map(Self::from).map_err(|error| errors::core(&error, None))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| skillrack_core::Skill::load(path))
            .map(Self::from)
            .map_err(|skipped| errors::skipped(&skipped))
    }

    #[staticmethod]
    fn of_tools(name: &str, description: Option<&str>, tools: Vec<Py<Tool>>) -> PyResult<Self> {
        let mut registry = ToolRegistry::default();
        registry.extend(unwrapped(&tools));
        registry.to_skill(name, description).map(Self::from).map_err(|error| errors::core(&error, None))
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn description(&self) -> &str {
        self.0.description()
    }

    #[getter]
    fn path(&self) -> Option<&Path> {
        self.0.path()
    }

    #[getter]
    fn tools(&self) -> Vec<Tool> {
        self.0.tools().iter().map(|tool| Tool(tool.clone().into())).collect()
    }

    fn details(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let header = self.0.header();
        let details = json!({
            "frontmatter": header.fields().to_json(), "license": header.license(), "compatibility": header.compatibility(),
            "metadata": header.metadata().into_iter().collect::<BTreeMap<_, _>>(), "allowed_tools": header.allowed_tools(),
            "tags": header.tags(), "tools": header.tools(), "defaults": header.defaults(), "extra": header.extra(),
        });
        to_python(py, &details)
    }

    fn with_tools(&self, tools: Vec<Py<Tool>>) -> Self {
        self.0.with_tools(unwrapped(&tools)).into()
    }

    fn with_extra(&self, extra: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut merged = self.0.header().extra();
        skillrack_agent::merge_deeply(&mut merged, from_python(extra)?);
        Ok(self.0.with_header(self.0.header().clone().with("extra", Value::Object(merged))).into())
    }

    fn body(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format::normalize_line_ends(&self.wait_for(py, self.0.document())?.document.body).into_owned())
    }

    fn revision(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.wait_for(py, self.0.source().manifest())?.revision().to_string())
    }

    fn files(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        let others =
            self.wait_for(py, self.0.source().files())?.into_iter().filter(|file| !file.path.is_skill_file());
        Ok(others.map(|file| file.path.to_string()).collect())
    }

    fn read_bytes(&self, py: Python<'_>, path: &str) -> PyResult<Vec<u8>> {
        self.wait_for(py, async { self.0.source().read(&path.parse()?).await })
    }

    fn read_text(&self, py: Python<'_>, path: &str) -> PyResult<String> {
        let bytes = self.read_bytes(py, path)?;
        let not_text = |_| {
            errors::core(
                &Error::Source(format!("`{path}` is not text, so read it as bytes").into()),
                self.0.path(),
            )
        };
        format::decode(&bytes).map(Into::into).map_err(not_text)
    }

    fn zip(&self, py: Python<'_>, folder: &str) -> PyResult<Vec<u8>> {
        let bundle = self.wait_for(py, self.0.bundle())?;
        Ok(py.detach(|| format::archive::write(&bundle, folder, format::archive::Kind::Zip))?)
    }

    fn activation_prompt(&self, py: Python<'_>) -> PyResult<String> {
        let options = ToolkitOptions { shows_folders: true, is_stateless: true, ..ToolkitOptions::default() };
        let mut toolkit = Toolkit::new(Catalog::default()).with_options(options);
        Ok(self.wait_for(py, toolkit.open(&self.0, None, 0))?.text)
    }
}
