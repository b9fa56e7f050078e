//! A copy of the unsaved work, kept up to date so that the next start can offer it after a crash.
//!
//! Each window holds a lock for as long as it runs. A copy whose lock is free was left by one that has ended.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;
use std::time::{SystemTime, UNIX_EPOCH};

use toml_edit::{DocumentMut, value};

use super::document::Document;
use crate::View;
use crate::disk::write_file;
use crate::error::Result;
use crate::recipe::BUILT_IN_PREFIX;

fn locked(copy: &Path) -> Option<File> {
    let file = File::options().create(true).append(true).open(copy.with_extension("lock")).ok()?;
    file.try_lock().ok().map(|()| file)
}

/// Work that another window left.
#[derive(Debug)]
pub struct Abandoned {
    copy: PathBuf,
    keys: DocumentMut,
    /// So that only one window offers it.
    lock: File,
}

impl Abandoned {
    /// The newest.
    pub fn find(folder: &Path) -> Option<Self> {
        let mut copies: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
        copies.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
        copies.sort();
        copies.into_iter().rev().find_map(|copy| {
            Some(Self { lock: locked(&copy)?, keys: fs::read_to_string(&copy).ok()?.parse().ok()?, copy })
        })
    }

    fn key(&self, name: &str) -> &str {
        self.keys.get(name).and_then(|item| item.as_str()).unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.key("name")
    }

    /// Its source with the work on top or, if that no longer opens, the work alone. With it come the changes that a newer edit
    /// of the source has replaced.
    pub fn document(&self) -> Result<(Document, Vec<String>)> {
        let source = Path::new(self.key("source"));
        let (mut document, base) = match Document::open(source) {
            Ok(document) => (document, self.key("base").into()),
            Err(_) => (Document::empty_at(source), Document::empty().base().text().to_owned()),
        };
        document.resume(&base, self.key("text")).map(|lost| (document, lost))
    }

    pub fn remove(self) {
        drop(self.lock);
        _ = fs::remove_file(&self.copy).and_then(|()| fs::remove_file(self.copy.with_extension("lock")));
    }
}

/// This window's copy. A thread writes it, and dropping this waits for that.
pub struct Recovery {
    folder: PathBuf,
    /// What the copy was last made from.
    kept: Option<(String, View)>,
    writer: Option<(Sender<Option<String>>, JoinHandle<()>)>,
}

impl Recovery {
    pub fn new(folder: PathBuf) -> Self {
        let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let (copy, (sender, texts)) = (folder.join(format!("{started}-{}.toml", std::process::id())), channel());
        let own = folder.clone();
        let thread = std::thread::spawn(move || {
            let mut lock = None;
            while let Ok(first) = texts.recv() {
                match texts.try_iter().last().unwrap_or(first) {
                    Some(text) => {
                        lock = lock.or_else(|| fs::create_dir_all(&folder).ok().and_then(|()| locked(&copy)));
                        _ = write_file(&copy, text);
                    }
                    None => {
                        _ = fs::remove_file(&copy);
                        lock = None;
                        _ = fs::remove_file(copy.with_extension("lock"));
                    }
                }
            }
        });
        Self { folder: own, kept: None, writer: Some((sender, thread)) }
    }

    /// For another document in the same window.
    pub fn another(&self) -> Self {
        Self::new(self.folder.clone())
    }

    /// Keeps a document's unsaved work, or with `None`, nothing.
    pub fn keep(&mut self, document: Option<&Document>) {
        let document = document.filter(|document| document.is_unsaved());
        let now = document.map(|document| (document.draft().text(), &document.draft().view));
        if now == self.kept.as_ref().map(|(text, view)| (text.as_str(), view)) {
            return;
        }
        self.kept = now.map(|(text, view)| (text.into(), view.clone()));
        let copy = document.map(|document| {
            let (draft, recipe) = (document.draft(), &document.base().sketch.recipe);
            let source = match (document.source(), recipe.path()) {
                (_, Some(path)) => std::path::absolute(path).unwrap_or(path.into()).to_string_lossy().into(),
                (Some(_), None) => format!("{BUILT_IN_PREFIX}{}", recipe.name().trim_start_matches(BUILT_IN_PREFIX)),
                (None, None) => String::new(),
            };
            let texts = [document.stem(), source, document.base().text().into(), draft.text_with(&draft.view)];
            let mut keys = DocumentMut::new();
            keys.extend(["name", "source", "base", "text"].into_iter().zip(texts.map(value)));
            keys.to_string()
        });
        _ = self.writer.as_ref().map(|(sender, _)| sender.send(copy));
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}
