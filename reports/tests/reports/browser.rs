//! The HTML report in a real browser. The pages and their screenshots stay in `target/tmp`.

use std::{fs, path::Path, process::Command};

use tickbench_reports::{Engine, render::Format};

use crate::{hostile, sample::*};

/// Shows `report.html` at a phone's width, with every panel open, and writes down what it finds.
const INSPECTOR: &str = r#"<!doctype html><iframe src="report.html" style="width:360px;height:640px"
onload="
  const page = this.contentDocument, root = page.documentElement;
  for (const panel of page.querySelectorAll('details')) panel.open = true;
  document.body.textContent = [
    'answer in view: ' + (page.querySelector('.tally').getBoundingClientRect().bottom < 640),
    'scrolls sideways: ' + (root.scrollWidth > root.clientWidth),
    'active elements: ' + page.querySelectorAll('script, img, link, iframe, [src]').length,
    'nodes: ' + page.querySelectorAll('.chunk .node').length,
    'name: ' + encodeURIComponent(page.querySelector('.card h3').textContent),
  ].join('; ');
"></iframe>"#;

fn chromium(dir: &Path, page: &str, options: &[&str]) -> String {
    let output = Command::new("chromium")
        .args([
            "--headless",
            "--no-sandbox",
            "--allow-file-access-from-files",
        ])
        .args([
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--user-data-dir=profile",
        ])
        .args(options)
        .arg(dir.join(page))
        .current_dir(dir)
        .output()
        .expect("chromium is on the PATH; `cargo xtask test` installs it");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_page_opens_on_the_answer_and_fits_a_phone() {
    let hostile = hostile::NAMES[..4].concat() + &"w".repeat(20);
    for (name, nodes) in [("patrol", 500), (hostile.as_str(), 5000)] {
        let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("report-{nodes}"));
        let mut results = everything(name);
        results.benchmarks[2] = profiled(name, Engine::Table, nodes);
        fs::create_dir_all(&dir).unwrap();
        fs::write(dir.join("report.html"), render(Format::Html, &results)).unwrap();
        fs::write(dir.join("inspector.html"), INSPECTOR).unwrap();

        let found = chromium(&dir, "inspector.html", &["--dump-dom"]);
        let facts = "answer in view: true; scrolls sideways: false; active elements: 0";
        assert_says(&found, &format!("{facts}; nodes: {}", nodes + 9));
        assert_says(
            &found,
            if nodes == 500 {
                "name: patrol"
            } else {
                "name: %3Cscript%3E"
            },
        );
        chromium(
            &dir,
            "report.html",
            &["--screenshot=report.png", "--window-size=1100,4000"],
        );
    }
}
