use serde_json::Value;
use skillrack_client::Client;
use skillrack_core::Catalog;
use skillrack_store::DEFAULT_PROJECT;
use skillrack_testing::TestFolder;

use crate::support::{Api, each, id};

async fn push(api: &Api, folder: &TestFolder, force: bool) -> String {
    let mut results = Vec::new();
    let catalog = Catalog::from_folders([folder.root()]);
    let client = Client::new(&api.url, &api.key).unwrap();
    client
        .push(catalog.skills(), force, |skill, result| {
            results.push(format!("{} {:?}", skill.name(), result.status));
        })
        .await
        .unwrap();
    results.sort();
    results.join(", ")
}

async fn path_of(api: &Api, name: &str) -> String {
    let skills = api.get("/skills").await;
    format!(
        "/skills/{}",
        id(skills["data"].as_array().unwrap().iter().find(|skill| skill["name"] == name).unwrap())
    )
}

#[tokio::test]
async fn push_sends_what_changed_and_stops_at_what_was_changed_on_the_server() {
    let (api, folder) = (Api::new().await, TestFolder::default());
    folder
        .skill("a", "A", "")
        .write("a/data", "Kept")
        .write("a/.env", "SECRET")
        .skill("b", "B", "")
        .skill("c", "C", "")
        .skill("d", "D", "");
    api.skill("", "d", "Written on the server").await;
    assert_eq!(push(&api, &folder, false).await, "a Created, b Created, c Created, d Conflict");

    let b = path_of(&api, "b").await;
    api.put(&b, "note", "Server").await;
    api.ok(&format!("DELETE {}", path_of(&api, "c").await), Value::Null).await;
    folder.skill("a", "A2", "").skill("b", "B2", "");
    assert_eq!(push(&api, &folder, false).await, "a Updated, b Conflict, c Conflict, d Conflict");
    let a = path_of(&api, "a").await;
    assert_eq!(
        (
            api.get(&format!("{a}/files?path=data")).await,
            api.get(&a).await["files"].as_array().unwrap().len()
        ),
        ("Kept".into(), 2)
    );

    assert_eq!(push(&api, &folder, true).await, "a Unchanged, b Updated, c Created, d Updated");
    assert_eq!(api.get(&format!("{b}/files?path=note&revision=2")).await, "Server");
}

#[tokio::test]
async fn importing_at_each_start_follows_the_folder_but_never_undoes_an_edit() {
    let (api, folder) = (Api::new().await, TestFolder::default());
    let project = api.store.project_named(DEFAULT_PROJECT).await.unwrap();
    let import = async || {
        skillrack_server::import_folder(&project, Catalog::from_folders([folder.root()]).skills())
            .await
            .unwrap();
    };
    folder.skill("a", "A", "").skill("b", "B", "");
    import().await;
    api.put(&path_of(&api, "b").await, "SKILL.md", "---\nname: renamed\ndescription: Server\n---\n").await;
    folder.skill("a", "A2", "").skill("b", "B2", "");
    import().await;
    let agents = each(&api.get("/agents").await, "id");
    assert_eq!(
        (agents.len(), api.seen_by(&format!("/agents/{}", agents[0].as_str().unwrap())).await),
        (1, vec!["a: A2".to_owned(), "renamed: Server".to_owned()])
    );
}

#[tokio::test]
async fn a_restart_with_an_old_folder_undoes_neither_a_push_nor_a_deleted_agent() {
    let (api, old, new) = (Api::new().await, TestFolder::default(), TestFolder::default());
    let project = api.store.project_named(DEFAULT_PROJECT).await.unwrap();
    let catalog = Catalog::from_folders([old.skill("a", "Old", "").root()]);
    skillrack_server::import_folder(&project, catalog.skills()).await.unwrap();
    assert_eq!(push(&api, new.skill("a", "New", ""), false).await, "a Updated");
    api.ok(&format!("DELETE /agents/{}", id(&api.get("/agents").await["data"][0])), Value::Null).await;
    skillrack_server::import_folder(&project, catalog.skills()).await.unwrap();
    assert_eq!(
        (each(&api.get("/skills").await, "description"), api.count("agents").await),
        (vec!["New".into()], 0)
    );
}
