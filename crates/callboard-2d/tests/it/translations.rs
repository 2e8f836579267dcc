use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use crate::support::*;

const ENGLISH: &str = "\
-game = Dusk
hello = Hello, { $name }!
coins = { $count ->
    [one] One coin in { -game }
   *[other] { $count } coins
}
story =
    First line.

    Third line.
    .title = A tale
quit = Quit
";
const KOREAN: &str = "hello = { $name }님, 안녕하세요!\n";

fn world_with(files: &[(&str, &str)]) -> TestWorld {
    let mut app = app();
    for &(language, text) in files {
        app.service_mut::<Translations>().add(language, &Source::new(language, text.to_owned())).unwrap();
    }
    start(&app)
}

fn in_frame<T: Send + 'static>(world: &mut TestWorld, language: &str, ask: fn(&mut FrameCx) -> T) -> T {
    let answer = Arc::new(Mutex::new(None));
    let sink = answer.clone();
    world.on_render(move |cx| {
        *sink.lock().unwrap() = Some(ask(cx));
        Ok(())
    });
    *world.local() = Language::new(language);
    world.frame(Duration::ZERO);
    answer.lock().unwrap().take().unwrap()
}

fn warnings(world: &World) -> Vec<String> {
    world.service::<AssetWarnings>().unwrap().all()
}

#[test]
fn messages_take_arguments_and_plurals_and_follow_the_language_while_playing() {
    let mut world = world_with(&[("en", ENGLISH), ("ko", KOREAN)]);
    let hello = |cx: &mut FrameCx| cx.translate("hello", &[("name", "{ $x } <b>".into())]);
    assert_eq!(in_frame(&mut world, "", hello), "Hello, { $x } <b>!");
    assert_eq!(in_frame(&mut world, "ko_KR.UTF-8", hello), "{ $x } <b>님, 안녕하세요!");
    assert_eq!(in_frame(&mut world, "fr", hello), "Hello, { $x } <b>!");
    let coins = |cx: &mut FrameCx| [1.0, 0.1_f32].map(|count| cx.translate("coins", &[("count", count.into())]));
    assert_eq!(in_frame(&mut world, "en-GB", coins), ["One coin in Dusk", "0.1 coins"]);
    assert_eq!(warnings(&world), [""; 0]);
}

#[test]
fn what_is_missing_falls_back_and_is_reported_once_unless_it_was_only_tried() {
    let mut world = world_with(&[("en", ENGLISH), ("ko", KOREAN)]);
    let tried = |cx: &mut FrameCx| ["quit", "nothing"].map(|id| cx.try_translate(id, &[]));
    assert_eq!(in_frame(&mut world, "ko", tried), [None, None]);
    assert_eq!(in_frame(&mut world, "fr", tried), [Some("Quit".into()), None]);
    assert_eq!(warnings(&world), [""; 0]);
    for _ in 0..2 {
        let texts = in_frame(&mut world, "ko", |cx| ["quit", "quitt", "hello"].map(|id| cx.translate(id, &[])));
        assert_eq!(texts, ["Quit", "quitt", "{$name}님, 안녕하세요!"]);
    }
    let expected = [
        "the language `ko` lacks the message `quit`",
        "the message `hello` in `ko`: Resolver error: Unknown variable: $name",
        "unknown message `quitt`; did you mean `quit`?",
    ];
    assert_eq!(warnings(&world), expected);
}

#[test]
fn the_nearest_dialect_is_shown_and_each_language_has_its_own_name() {
    let named = "language-name = Pirate\n";
    let mut world =
        world_with(&[("en", named), ("pt", ""), ("pt_br", ""), ("zh-Hans", ""), ("zh-Hant", ""), ("xx", "")]);
    for (chosen, shown) in [("pt-BR", "pt-BR"), ("pt-PT", "pt"), ("zh_TW", "zh-Hant"), ("zh", "zh-Hans"), ("C", "en")] {
        assert_eq!(in_frame(&mut world, chosen, |cx| cx.language()).as_deref(), Some(shown));
    }
    let names = in_frame(&mut world, "", |cx| cx.languages()).into_iter().map(|language| language.name.to_string());
    assert!(names.eq(["Pirate", "Português", "Português (Brasil)", "xx", "简体中文", "繁體中文"]));
}

#[test]
fn a_file_reads_the_same_as_windows_saves_it() {
    let crlf = ENGLISH.replace('\n', " \r\n");
    let wide: Vec<u8> = format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{crlf}").into(), wide, ENGLISH.replace('\n', "\r").trim_end().into()] {
        let mut app = app();
        app.service_mut::<Translations>().add("en", &Source::from_bytes("en.ftl", bytes).unwrap()).unwrap();
        let texts =
            in_frame(&mut start(&app), "", |cx| ["story", "story.title", "quit"].map(|id| cx.translate(id, &[])));
        assert_eq!(texts, ["First line.\n\nThird line.", "A tale", "Quit"]);
    }
}

#[test]
fn a_mistake_names_its_file_and_line() {
    let deep = format!("a = b\nc = {}", "{".repeat(100_000));
    let calls = format!("a = {{\n{}", "F(\n".repeat(100_000));
    let cases = [
        ("en", "a = b\r\nc d\r\n", "a.ftl:2:"),
        ("en", "a = b\n\na = c\n", "a.ftl:3:1: the language `en` has `a` twice"),
        ("en", "a = b\n\tc\n", "a.ftl:2:1: Fluent is indented with spaces"),
        ("en", &deep, "a.ftl:2:69: this nests more than 64 deep"),
        ("en", &calls, "a.ftl:65:2: this nests"),
        ("english", "", "a.ftl: `english` is not a language's tag"),
    ];
    for (language, text, expected) in cases {
        let error = Translations::default().add(language, &Source::new("a.ftl", text.to_owned())).unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
    let braces: String = (0..100).map(|n| format!("# {{\nm{n} = {{ \"{{\" }} :(\n")).collect();
    Translations::default().add("en", &Source::new("a.ftl", braces)).unwrap();
}

#[test]
fn a_text_controller_shows_a_message_with_its_actors_variables() {
    let mut app = app();
    app.service_mut::<Translations>().add("en", &Source::new("en.ftl", ENGLISH)).unwrap();
    let sign = |id| Prefab::new().with(Text::message(id, 8.0)).var("count", 3);
    let error = app.clone().prefab("sign", sign("coin")).build().unwrap_err().to_string();
    assert_eq!(error, "prefab `sign`: Text.text: unknown message `coin`; did you mean `coins`?");
    let mut world = start(app.prefab("sign", sign("coins")));
    spawn(&mut world, Spawn::prefab("sign"));
    assert!(world.frame(Duration::ZERO).local::<DrawList>().texts().eq(["3 coins"]));
}
