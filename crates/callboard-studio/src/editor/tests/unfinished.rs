//! What is being typed or dragged is work too.

use super::rig::*;

#[test]
fn a_drag_outlasts_a_file_that_changes_meanwhile() {
    let mut rig = Rig::new();
    let (from, to) = (rig.in_scene(96.0, 64.0), rig.in_scene(96.0, 96.0));
    rig.send([Event::PointerMoved(from), button(from, true), Event::PointerMoved(from.lerp(to, 0.5))]);
    rig.send([Event::PointerMoved(to)]).write("prefabs.ron", &PREFABS.replace("speed: 1", "speed: 3"));
    rig.send([button(to, false)]).frames(20);
    assert_eq!((rig.position("box").y, rig.walker("ann").speed), (96.0, 3.0));

    let field = rig.select("ann").at("Walker.speed");
    let to = field + egui::vec2(50.0, 0.0);
    rig.send([Event::PointerMoved(field), button(field, true), Event::PointerMoved(field.lerp(to, 0.5))]);
    let dragged = rig.send([Event::PointerMoved(to)]).walker("ann").speed;
    rig.write("prefabs.ron", PREFABS).send([button(to, false)]).frames(20);
    assert!(dragged > 3.0);
    assert_eq!(rig.walker("ann").speed, dragged);
}

#[test]
fn closing_the_window_asks_about_text_that_was_not_entered() {
    for (field, text) in [("Name", "상자"), ("Walker.speed", "7.5")] {
        let mut rig = Rig::new();
        assert!(
            !rig.without_fonts()
                .select("ann")
                .click(field)
                .chord(CTRL, Key::A)
                .type_text(text)
                .close_window()
                .has_ended()
        );
        assert!(rig.click("Save").file("yard.ron").contains(text));
    }
    let mut rig = Rig::new();
    rig.select("ann")
        .click("Walker menu")
        .click_containing("Edit as text")
        .chord(CTRL, Key::A)
        .type_text("(speed: 7.5)");
    assert!(!rig.close_window().has_ended());
    assert_eq!(rig.click("Apply").walker("ann").speed, 7.5);
}

#[test]
fn text_that_is_being_typed_when_a_build_ends_comes_along() {
    let mut rig = Rig::new();
    *rig.host.build.borrow_mut() = "--version";
    rig.select("ann").click("Name").chord(CTRL, Key::A).type_text("anna");
    // The shortcut and the button would both enter the text.
    rig.ui.state_mut().rebuild().unwrap();
    let Some(Exit::Restart(state)) = rig.until(Rig::has_ended).ui.state().exit().cloned() else { panic!() };
    assert!(rig.restart(1.0, |app, host| Editor::resume(app, &state, host)).saved().contains("anna"));
}
