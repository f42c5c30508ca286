use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::prelude::*;
use skillrack_core::{Discovery, Locations, Root};

use crate::errors;
use crate::runtime::{Held, compute, wait};
use crate::skill::Skill;

#[pyclass(frozen, module = "skillrack._native")]
pub(crate) struct Catalog(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) catalog: Held<skillrack_core::Catalog>,
    is_indexed: AtomicBool,
}

impl Shared {
    /// Indexing may take seconds, so it is done apart from any search, where Ctrl-C can end the wait.
    pub(crate) async fn index(&self) -> PyResult<()> {
        if !self.is_indexed.load(Ordering::Relaxed) {
            let catalog = self.catalog.clone();
            compute(move || catalog.prepare_search(&|_, _| {}))
                .await?
                .map_err(|error| errors::core(&error, None))?;
            self.is_indexed.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}

impl From<skillrack_core::Catalog> for Catalog {
    fn from(catalog: skillrack_core::Catalog) -> Self {
        Self(Arc::new(Shared { catalog: catalog.into(), is_indexed: AtomicBool::new(false) }))
    }
}

fn gather(py: Python<'_>, discovery: Discovery) -> PyResult<Catalog> {
    wait(py, compute(move || discovery.gather()))?.map(Catalog::from)
}

#[pymethods]
impl Catalog {
    #[new]
    fn new(py: Python<'_>, roots: Vec<PathBuf>, cache_folder: Option<PathBuf>) -> PyResult<Self> {
        let roots = roots.into_iter().map(Root::named).collect();
        gather(py, Discovery { roots, cache_folder, ..Discovery::default() })
    }

    #[staticmethod]
    fn from_parts(py: Python<'_>, skills: Vec<Py<Skill>>, parts: Vec<Py<Self>>) -> Self {
        let parts: Vec<_> = parts.iter().map(|part| &*part.get().0.catalog).collect();
        let skills: Vec<skillrack_core::Skill> = skills.iter().map(|skill| skill.get().0.clone()).collect();
        py.detach(|| skillrack_core::Catalog::from_parts(skills, &parts)).into()
    }

    #[staticmethod]
    fn in_default_places(
        py: Python<'_>,
        working_dir: PathBuf,
        home: Option<PathBuf>,
        trust_project: bool,
        cache_folder: Option<PathBuf>,
    ) -> PyResult<Self> {
        let roots = Locations { working_dir, home, configured: Vec::new(), trust_project }.roots();
        gather(py, Discovery { roots, cache_folder, ..Discovery::default() })
    }

    fn __len__(&self) -> usize {
        self.0.catalog.skills().len()
    }

    fn skills(&self) -> Vec<Skill> {
        self.0.catalog.skills().iter().cloned().map(Skill::from).collect()
    }

    fn roots(&self) -> &[PathBuf] {
        self.0.catalog.roots()
    }

    fn get(&self, name: &str) -> Option<Skill> {
        self.0.catalog.get(name).cloned().map(Skill::from)
    }

    fn find(&self, name: &str) -> PyResult<Skill> {
        self.0.catalog.find(name).cloned().map(Skill::from).map_err(|error| errors::core(&error, None))
    }

    fn skipped(&self) -> Vec<(PathBuf, Option<usize>, String, bool)> {
        let all = self.0.catalog.skipped().iter();
        all.map(|it| (it.path.clone(), it.line(), it.cause.to_string(), it.cause.is_problem())).collect()
    }

    fn search(&self, py: Python<'_>, query: &str, limit: usize) -> PyResult<Vec<Skill>> {
        wait(py, async {
            self.0.index().await?;
            let found = self.0.catalog.search(query, limit).map_err(|error| errors::core(&error, None))?;
            Ok(found.into_iter().cloned().map(Skill::from).collect())
        })?
    }
}
