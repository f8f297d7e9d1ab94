//! One renderer for each format.
//!
//! To add a format, write a module with `fn render(&[Results]) -> String` and list it below.
//! The formats for people share their words and tables through `digest`.

mod bencher;
mod csv;
mod github_benchmark;
mod html;
mod json;
mod junit;
mod markdown;
mod summary;
mod terminal;

pub use terminal::Terminal;

use crate::Results;

macro_rules! formats {
    ($(#[doc = $help:literal] $variant:ident = $name:literal => $render:path,)+) => {
        /// A way to write results down.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Format {
            $(#[doc = $help] $variant,)+
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name that `--format` takes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            /// What it is for, in a line.
            pub fn help(self) -> &'static str {
                match self {
                    $(Self::$variant => $help.trim(),)+
                }
            }

            /// Renders runs on one or more boards.
            pub fn render(self, runs: &[Results]) -> String {
                match self {
                    $(Self::$variant => $render(runs),)+
                }
            }
        }
    };
}

formats! {
    /// Tables for a terminal
    Text = "text" => terminal::render,
    /// Markdown that fits a pull-request comment
    Markdown = "md" => markdown::render,
    /// One row for each benchmark, scenario and figure
    Csv = "csv" => csv::render,
    /// The shape of results.json
    Json = "json" => json::render,
    /// JUnit XML for a CI server
    Junit = "junit" => junit::render,
    /// One page that needs no network
    Html = "html" => html::render,
    /// Bencher Metric Format
    Bencher = "bencher" => bencher::render,
    /// customSmallerIsBetter for github-action-benchmark
    GithubBenchmark = "github-benchmark" => github_benchmark::render,
}

/// One run as tables for a terminal, with its verdict on the last line.
pub fn terminal(results: &Results, terminal: Terminal) -> String {
    terminal.render(std::slice::from_ref(results))
}
