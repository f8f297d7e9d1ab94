//! Users' names stay text. Each format is read back with a parser of its own.

use pulldown_cmark::{Event, Options, Parser, Tag};
use tickbench_reports::render::Format;

use crate::{formats::csv_rows, sample::*};

pub const NAMES: [&str; 8] = [
    "<script>alert(1)</script>",
    "]]> --> </pre></details> &amp;",
    "a | b \\| c",
    "\"><img src=x onerror='y'>",
    "one\n\n# two\r\n- three",
    "=1+1",
    "*a* _b_ `c` [d](e) ~~f~~ $g$ @h https://i.example",
    "\u{1b}[2J\u{1b}]0;title\u{7}\u{9b}\u{0}\u{202e}\u{ffff} größe 巡回",
];

#[test]
fn no_control_character_reaches_a_terminal_or_a_parser() {
    for (name, format) in NAMES
        .iter()
        .flat_map(|name| Format::ALL.iter().map(move |f| (name, *f)))
    {
        let report = render(format, &everything(name));
        let is_unsafe = |c: char| c.is_control() && c != '\n' || "\u{202e}\u{ffff}".contains(c);
        assert_eq!(report.find(is_unsafe), None, "{format:?}: {name:?}");
    }
}

/// A name as reports spell it.
fn spelt(name: &str) -> String {
    let spell = |c: char| match c {
        '\u{202e}' | '\u{ffff}' | '\0'..='\u{1f}' | '\u{9b}' => c.escape_default().to_string(),
        _ => c.to_string(),
    };
    name.chars().map(spell).collect()
}

#[test]
fn markdown_has_the_same_structure_whatever_the_name() {
    let read = |name: &str| {
        let markdown = render(Format::Markdown, &everything(name));
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
        let (mut structure, mut text) = (Vec::new(), String::new());
        for event in Parser::new_ext(&markdown, options) {
            match event {
                Event::Text(part) => text += &part.replace('\u{2060}', ""),
                Event::Html(html) => structure.extend(html.matches('<').map(String::from)),
                Event::Start(Tag::Heading { level, .. }) => structure.push(level.to_string()),
                other => structure.push(format!("{other:?}")),
            }
        }
        (structure, text)
    };
    for name in NAMES {
        let (structure, text) = read(name);
        assert_eq!(structure, read("plain").0, "{name:?}");
        assert_says(text, &spelt(name));
    }
}

#[test]
fn html_has_the_same_tags_and_attributes_whatever_the_name() {
    let markup =
        |name| render(Format::Html, &everything(name)).replace(|c| !"<>\"".contains(c), "");
    for name in NAMES {
        assert_eq!(markup(name), markup("plain"), "{name:?}");
    }
}

#[test]
fn junit_gives_the_name_back() {
    use quick_xml::events::Event;
    for name in NAMES {
        let junit = render(Format::Junit, &everything(name));
        let mut reader = quick_xml::Reader::from_str(&junit);
        let mut cases = Vec::new();
        loop {
            match reader.read_event().unwrap() {
                Event::Start(tag) | Event::Empty(tag) => {
                    let is_case = tag.try_get_attribute("classname").unwrap().is_some();
                    if let Some(name) = tag.try_get_attribute("name").unwrap().filter(|_| is_case) {
                        let version = quick_xml::XmlVersion::Explicit1_0;
                        cases.push(name.normalized_value(version).unwrap().into_owned());
                    }
                }
                Event::Eof => break,
                _ => {}
            }
        }
        assert_eq!((cases.len(), &cases[0]), (9, &spelt(name)));
    }
}

#[test]
fn csv_starts_no_cell_with_a_formula() {
    let rows = |name| csv_rows(&render(Format::Csv, &everything(name)));
    for name in NAMES
        .into_iter()
        .chain(["+1", "-1", "@SUM(A1)", " =1", "\t=1"])
    {
        assert_eq!(rows(name).len(), rows("plain").len());
        for cell in rows(name).iter().flat_map(|row| row.values()) {
            assert!(
                !cell.trim_start().starts_with(['=', '+', '-', '@']),
                "{cell:?}"
            );
        }
    }
    assert_eq!(rows("=1+1")[0]["name"], "'=1+1");
    assert_eq!(rows("a,\"b\"\nc")[0]["name"], "a,\"b\"\nc");
}

#[test]
fn json_formats_keep_the_name_exactly() {
    for name in NAMES {
        let quoted = serde_json::to_string(name).unwrap();
        for format in [Format::Json, Format::Bencher, Format::GithubBenchmark] {
            let value: serde_json::Value =
                serde_json::from_str(&render(format, &everything(name))).unwrap();
            assert_says(value, &quoted[..quoted.len() - 1]);
        }
    }
}
