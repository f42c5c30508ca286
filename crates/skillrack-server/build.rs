//! Tells the compiler where the example skills are.

fn main() {
    // A packaged crate has its own copy. In a checkout that is a link, which Windows may not have made.
    let folder = ["example-skills", "../../examples/skills"].map(std::path::Path::new);
    let folder = folder.iter().find(|folder| folder.is_dir()).expect("the example skills are missing");
    println!("cargo::rerun-if-changed={}", folder.display());
    // Relative, because this output is kept when the crate moves or shares its target folder.
    println!("cargo::rustc-env=EXAMPLE_SKILLS={}", folder.display());
}
