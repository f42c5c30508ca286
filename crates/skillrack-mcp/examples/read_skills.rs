//! Lists the skills of the MCP server at a URL, and with `--load` also reads each one's files.
//!
//! ```sh
//! cargo run --example read_skills -- --load http://127.0.0.1:8700/mcp
//! ```

use std::io::Write;

use serde_json::json;
use skillrack_core::{Catalog, Toolkit};
use skillrack_mcp::{Connection, ServerConfig};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().skip(1).next_back().ok_or("Usage: read_skills [--load] URL")?;
    let catalog =
        Catalog::new(Connection::open("server", &ServerConfig::http(url)).await?.skills(&[]).await?);
    let (mut toolkit, mut out) = (Toolkit::new(catalog.clone()), std::io::stdout());
    writeln!(out, "{}", toolkit.prompt_section())?;
    if !std::env::args().any(|argument| argument == "--load") {
        return Ok(());
    }
    for skill in catalog.skills() {
        let loaded = toolkit.call("skill", &json!({ "name": skill.name() })).await;
        writeln!(out, "{}", loaded.text)?;
        for file in
            skill.source().files().await?.iter().filter(|file| !loaded.is_error && !file.path.is_skill_file())
        {
            writeln!(
                out,
                "{}",
                toolkit
                    .call("skill", &json!({ "name": skill.name(), "path": file.path.as_str() }))
                    .await
                    .text
            )?;
        }
    }
    Ok(())
}
