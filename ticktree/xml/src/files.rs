//! Reads files and follows their includes. Each file is parsed once.

use std::collections::{HashMap, HashSet};

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::diagnostic::{SourceFile, clipped, quoted, read_file};
use crate::document::{Document, Include};

use crate::{Diagnostic, Options, Result, element, limits};

const MEGABYTE: usize = 1 << 20;

/// The files of one load.
pub(crate) struct FileReader<'a> {
    options: &'a Options,
    parsed: HashMap<PathBuf, Rc<Document>>,
    bytes: usize,
    parts: usize,
}

impl<'a> FileReader<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            parsed: HashMap::new(),
            bytes: 0,
            parts: 0,
        }
    }

    /// A file, and then every file that it includes.
    pub fn open(&mut self, path: &Path) -> Result<Vec<Rc<Document>>> {
        let document = self.read(path, None)?;
        self.with_includes(document)
    }

    /// The same for a text that stands for the file at `path`.
    pub fn open_text(&mut self, path: &Path, text: &str) -> Result<Vec<Rc<Document>>> {
        self.count(path, text.len())?;
        let source = SourceFile::new(path, text.trim_start_matches('\u{feff}').to_owned());
        let document = Document::parse(&source, &mut self.parts)?;
        self.with_includes(Rc::new(document))
    }

    /// Keeps its own stack, since a chain of includes may be thousands long.
    fn with_includes(&mut self, first: Rc<Document>) -> Result<Vec<Rc<Document>>> {
        let mut seen = HashSet::from([Rc::as_ptr(&first)]);
        let mut documents = vec![Rc::clone(&first)];
        let mut chain = vec![(first, 0)];
        while let Some((document, next)) = chain.last_mut() {
            let document = Rc::clone(document);
            let Some(include) = document.includes.get(*next) else {
                chain.pop();
                continue;
            };
            *next += 1;
            let included = self.read(&self.locate(&document, include)?, Some(include))?;
            if let Some(start) = chain
                .iter()
                .position(|(open, _)| Rc::ptr_eq(open, &included))
            {
                let cycle = chain[start..]
                    .iter()
                    .map(|(open, _)| open)
                    .chain([&included]);
                let cycle = cycle.map(|document| document.path().to_string_lossy());
                let message = format!("a file includes itself: {}", cycle_text(cycle));
                return Err(Diagnostic::error(&include.path.span, message)
                    .help("remove one of these includes"));
            }
            if seen.insert(Rc::as_ptr(&included)) {
                documents.push(Rc::clone(&included));
                chain.push((included, 0));
            }
        }
        Ok(documents)
    }

    fn locate(&self, document: &Document, include: &Include) -> Result<PathBuf> {
        // Groot on Windows saves its own separator.
        let path = PathBuf::from(include.path.replace('\\', "/"));
        let folder = match &include.package {
            Some(package) if path.is_relative() => {
                let folder = self.options.packages.get(package.as_str());
                folder.cloned().ok_or_else(|| {
                    let (file, name) = (quoted(&include.path), quoted(package));
                    let message = format!("{file} is missing: it is in the ROS package {name}");
                    let option = format!("--ros-pkg {}=FOLDER", clipped(package, 80));
                    Diagnostic::error(&package.span, message)
                        .help(format!("say where the package is, with `{option}`"))
                })?
            }
            _ => document.folder(),
        };
        Ok(folder.join(path).components().collect())
    }

    fn read(&mut self, path: &Path, include: Option<&Include>) -> Result<Rc<Document>> {
        let unreadable = |error: io::Error| {
            let path = clipped(&path.to_string_lossy(), 300);
            match include {
                None => Diagnostic::without_span(format!("cannot read {path}: {error}")),
                Some(include) => {
                    let message = format!("cannot read the included file {path}: {error}");
                    Diagnostic::error(&include.path.span, message)
                        .help("a relative path starts at the folder of the file that includes it")
                }
            }
        };
        // A pipe has no canonical path.
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(document) = self.parsed.get(&identity) {
            return Ok(Rc::clone(document));
        }
        // A device or a pipe could keep us waiting for ever, so only the user may name one.
        if include.is_some() && !path.metadata().map_err(unreadable)?.is_file() {
            return Err(unreadable(io::Error::other("it is not a plain file")));
        }
        let bytes = read_file(path).map_err(unreadable)?;
        self.count(path, bytes.len())?;
        let source = SourceFile::new(path, element::decode(&bytes));
        drop(bytes);
        let document = Rc::new(Document::parse(&source, &mut self.parts)?);
        self.parsed.insert(identity, Rc::clone(&document));
        Ok(document)
    }

    fn count(&mut self, path: &Path, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        let limit = if bytes > limits::FILE_BYTES {
            format!("{} MB a file", limits::FILE_BYTES / MEGABYTE)
        } else if self.bytes > limits::TOTAL_BYTES {
            format!("{} MB in all files", limits::TOTAL_BYTES / MEGABYTE)
        } else if self.parsed.len() >= limits::FILES {
            format!("{} files", limits::FILES)
        } else {
            return Ok(());
        };
        let message = format!("{} passes the limit of {limit}", path.display());
        Err(Diagnostic::without_span(message).help("leave out the trees not in use"))
    }
}

/// `a -> b -> a`, with the middle of a long cycle left out.
pub(crate) fn cycle_text<S: AsRef<str>>(steps: impl Iterator<Item = S>) -> String {
    const SHOWN_AT_EACH_END: usize = 5;
    let mut steps: Vec<_> = steps.map(|step| clipped(step.as_ref(), 200)).collect();
    if steps.len() > 2 * SHOWN_AT_EACH_END + 1 {
        let middle = SHOWN_AT_EACH_END..steps.len() - SHOWN_AT_EACH_END;
        steps.splice(middle, ["…".to_owned()]);
    }
    steps.join(" -> ")
}
