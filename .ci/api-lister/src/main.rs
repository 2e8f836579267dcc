//! Lists each published crate's features and public items, one to a line.
//!
//! It reads `cargo metadata` from standard input. Its arguments are the folder of rustdoc's JSON, and one to write to.

use std::{collections::BTreeSet, env, error::Error, fs, io, path::Path};

use serde_json::Value;

/// The compiler implements these by itself, and nothing is promised about them. `Send` and `Sync` are promised.
const UNPROMISED: [&str; 7] =
    ["Freeze", "RefUnwindSafe", "StructuralPartialEq", "TrivialClone", "Unpin", "UnsafeUnpin", "UnwindSafe"];

/// Leaves our private modules out of each path, so that moving an item among them changes no line.
fn without_private_modules(line: &str, public_modules: &BTreeSet<String>) -> String {
    let in_path = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
    let shorten = |word: &str| {
        let mut names = word.split_inclusive("::");
        let mut path = names.next().unwrap_or_default().to_owned();
        for name in names {
            let is_ours = path.starts_with("callboard") && !path.contains(char::is_uppercase);
            let module = name.strip_suffix("::").filter(|name| is_ours && name.starts_with(char::is_lowercase));
            if module.is_none_or(|module| public_modules.contains(&format!("{path}{module}"))) {
                path += name;
            }
        }
        path
    };
    line.split_inclusive(|c| !in_path(c)).map(shorten).collect()
}

fn items(json: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let is_trait_impl = |line: &str| line.starts_with("impl") && line.contains(" for ");
    let trait_impls: BTreeSet<_> = api.items().filter(|it| is_trait_impl(&it.to_string())).map(|it| it.id()).collect();
    let modules = api.items().filter_map(|it| Some(it.to_string().strip_prefix("pub mod ")?.to_owned())).collect();
    let lines = api.items().filter_map(|item| {
        let line = item.to_string();
        // The trait says what its functions are.
        let implied =
            line.starts_with("pub fn") && item.parent_id().is_some_and(|parent| trait_impls.contains(&parent));
        let unpromised = UNPROMISED.iter().any(|name| line.contains(&format!("::{name} for ")));
        (!implied && !unpromised).then(|| without_private_modules(&line, &modules))
    });
    Ok(lines.collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, docs, out] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: cargo metadata --no-deps | api-lister JSON_FOLDER OUT_FOLDER".into());
    };
    let metadata: Value = serde_json::from_reader(io::stdin())?;
    let packages = metadata["packages"].as_array().ok_or("the metadata has no packages")?;
    for package in packages.iter().filter(|package| package["publish"].is_null()) {
        let name = package["name"].as_str().ok_or("a package has no name")?;
        let mut lines = Vec::new();
        for (feature, needs) in package["features"].as_object().into_iter().flatten() {
            let needs = needs.as_array().into_iter().flatten().filter_map(Value::as_str);
            let features: Vec<_> = needs.filter(|need| !need.contains([':', '/'])).collect();
            lines.push(format!("feature {feature} = {features:?}"));
        }
        let json = Path::new(docs).join(name.replace('-', "_")).with_extension("json");
        lines.extend(items(&json).map_err(|error| format!("{}: {error}", json.display()))?);
        lines.dedup();
        fs::write(Path::new(out).join(name).with_extension("txt"), lines.join("\n") + "\n")?;
    }
    Ok(())
}
