//! Any number of skills at a small, fixed cost.

use futures::executor::block_on;
use serde_json::json;
use skillrack_core::{Catalog, Message, Skill, Toolkit, ToolkitOptions, estimate_tokens};

fn rack(count: usize) -> Catalog {
    let skill = |number| {
        Skill::new(
            &format!("skill-{number}"),
            &format!("Handles topic{number}. {}", "Common words. ".repeat(20)),
            "Body",
        )
    };
    Catalog::new((0..count).map(|number| skill(number).unwrap()))
}

fn with_budget(catalog: &Catalog, budget: usize) -> Toolkit {
    Toolkit::new(catalog.clone()).with_options(ToolkitOptions { budget, ..ToolkitOptions::default() })
}

#[test]
fn the_switch_to_search_comes_exactly_at_the_budget() {
    let catalog = rack(20);
    let cost = estimate_tokens(Toolkit::new(catalog.clone()).prompt_section().len());
    let (mut within, over) = (with_budget(&catalog, cost), with_budget(&catalog, cost - 1));
    assert_eq!(
        (within.tools().len(), within.listed().len(), within.matches("topic3").unwrap()),
        (1, 20, None)
    );
    assert_eq!((over.tools()[1].name.as_str(), over.listed().len()), ("search_skills", 0));
    assert!(over.tools()[0].parameters["properties"]["name"].get("enum").is_none());
}

#[test]
fn the_section_and_one_messages_matches_stay_under_the_smaller_limit() {
    let catalog = rack(300);
    for budget in [100, 200, 500, 1_999, 10_000] {
        let mut toolkit = with_budget(&catalog, budget);
        let section = toolkit.prompt_section();
        let matches = toolkit.matches("common words of topic250").unwrap().unwrap();
        assert_eq!(matches.shown()[0], "skill-250");
        assert!(
            section.contains("300")
                && estimate_tokens(section.len() + matches.text().len()) < budget.min(2_000),
            "{budget}"
        );
        assert_eq!(toolkit.prompt_section(), section);
    }
}

#[test]
fn what_is_in_context_or_matches_nothing_is_not_suggested() {
    let catalog = rack(300);
    let mut toolkit = Toolkit::new(catalog.clone());
    let messages =
        [toolkit.matches("topic1").unwrap().unwrap(), block_on(toolkit.preload("skill-2")).unwrap().unwrap()];
    let options = ToolkitOptions { pinned: ["skill-3".to_owned()].into(), ..ToolkitOptions::default() };
    let mut resumed = Toolkit::resume(catalog, &messages).with_options(options);
    assert!(resumed.prompt_section().contains("- skill-3: Handles topic3."));
    assert_eq!(
        resumed.matches("topic1 topic2 topic3 topic4").unwrap().as_ref().map(Message::shown),
        Some(&["skill-4".to_owned()][..])
    );
    assert_eq!(resumed.matches("Thanks, that is all!").unwrap(), None);
    assert!(block_on(resumed.call("skill", &json!({"name": "skill-299"}))).loaded.is_some());
}
