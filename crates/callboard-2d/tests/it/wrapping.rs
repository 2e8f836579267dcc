//! Lines in the built-in font, which are the same with and without the feature `text`.

use crate::support::*;

/// A letter of the built-in font is this wide, in lines that are 10 high.
const LETTER: f32 = 10.0 * 1233.0 / 2384.0;

/// A painter with a font of its own, which notes the runs that it gets.
struct Lines(Vec<String>);

impl Painter for Lines {
    type Texture = ();

    fn load(&mut self, _: &str, _: &[u8]) -> Result<((), UVec2), String> {
        Err("there are no images".into())
    }
    fn image(&mut self, _: &(), _: [Vec2; 4], _: [Vec2; 4], _: Color) {}
    fn fill(&mut self, _: &[Vec2], _: Color) {}
    fn stroke(&mut self, _: &[Vec2], _: bool, _: f32, _: Color) {}
    fn text(&mut self, run: &TextRun) {
        self.0.push(run.text.into());
    }
}

fn lines(item: Draw) -> Vec<String> {
    let (mut list, mut lines) = (DrawList::default(), Lines(Vec::new()));
    list.push(item);
    list.paint(&Viewport::default(), &mut Textures::new(Images::new()), &mut lines);
    lines.0
}

fn measure(item: &Draw) -> TextMetrics {
    DrawList::default().measure(item)
}

#[test]
fn lines_break_at_spaces_and_hyphens_and_within_a_word_only_if_they_must() {
    let wrapped = |text, letters: f32| lines(Draw::text(text, 10.0).wrap(letters * LETTER + 0.01));
    assert_eq!(wrapped("one two   three", 7.0), ["one two", "three"]);
    assert_eq!(wrapped("well-known\r\nfact", 8.0), ["well-", "known", "fact"]);
    assert_eq!(wrapped("a abcdefg", 3.0), ["a", "abc", "def", "g"]);
    assert_eq!(wrapped("10\u{a0}kg more", 6.0), ["10\u{a0}kg", "more"]);
    assert_eq!(wrapped("ab", 0.0), ["a", "b"]);
}

#[test]
fn korean_breaks_between_words_and_japanese_anywhere_but_before_a_stop() {
    let wrapped = |text, room| lines(Draw::text(text, 10.0).wrap(measure(&Draw::text(room, 10.0)).size.x));
    assert_eq!(wrapped("안녕 하세요", "안녕 하세"), ["안녕", "하세요"]);
    assert_eq!(wrapped("こんにちは。元気", "こんにちは"), ["こんにち", "は。元気"]);
}

#[test]
fn a_text_is_measured_in_lines_and_in_letters_as_a_reader_counts_them() {
    let metrics = measure(&Draw::text("e\u{301}a \n\nb", 10.0));
    assert_eq!((metrics.lines, metrics.letters, metrics.size.y), (3, 6, 30.0));
    assert!((metrics.size.x - 3.0 * LETTER).abs() < 1e-3, "{metrics:?}");
    assert_eq!(measure(&Draw::text("", 10.0)).size, vec2(0.0, 10.0));
    assert_eq!(measure(&Draw::circle(3.0)), TextMetrics::default());
    assert_eq!(lines(Draw::text("e\u{301}a\nbc", 10.0).reveal(4)), ["e\u{301}a", "b"]);
}

#[test]
fn a_huge_text_is_cut() {
    assert_eq!(measure(&Draw::text("\n".repeat(1 << 20), 10.0)).letters, 64 << 10);
}
