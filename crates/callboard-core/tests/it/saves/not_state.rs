//! A type that cannot be state does not compile, and the compiler says what to do.

use std::process::Command;

/// Compiles against the build of this crate that is beside the test, and returns the errors.
fn errors_of(code: &str) -> String {
    let (test, folder) = (std::env::current_exe().unwrap(), tempfile::tempdir().unwrap());
    let built = test.parent().unwrap();
    let files = built.read_dir().unwrap().map(|entry| entry.unwrap());
    let ours = files.filter(|file| {
        file.file_name().to_str().is_some_and(|name| name.starts_with("libcallboard_core-") && name.ends_with(".rlib"))
    });
    let library = ours.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap().path();
    std::fs::write(folder.path().join("game.rs"), format!("use callboard_core::*;\n{code}")).unwrap();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["game.rs", "--edition=2024", "--crate-type=lib", "--emit=metadata", "-L"]).arg(built);
    let output = rustc.arg(format!("--extern=callboard_core={}", library.display())).current_dir(&folder).output();
    String::from_utf8(output.unwrap().stderr).unwrap()
}

#[test]
fn a_controller_a_resource_and_an_event_that_are_not_data_each_get_advice() {
    let errors = errors_of(
        "#[derive(Clone)] pub struct Door;
        impl Controller for Door {}
        pub fn resource(app: &mut AppBuilder, log: std::fs::File) { app.resource(\"Log\", log); }
        pub fn event(cx: &mut Cx) { cx.broadcast(std::rc::Rc::new(1_u8)); }",
    );
    let messages: Vec<_> = errors.split("error[").skip(1).collect();
    // For the bound of a supertrait, the compiler shows serde's advice in the place of ours.
    assert!(errors.contains("consider adding `#[derive(serde::Serialize)]` to your `Door` type"), "{errors}");
    for name in ["File", "Rc<u8>"] {
        let headline = format!("`{name}` cannot be part of a world's state");
        let message = messages.iter().find(|message| message.contains(&headline)).unwrap_or_else(|| panic!("{errors}"));
        assert!(message.contains("add `#[derive(Clone, Serialize, Deserialize)]`"), "{message}");
        assert!(message.contains("belongs in a view or a service"), "{message}");
    }
}
