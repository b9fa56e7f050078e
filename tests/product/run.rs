//! Runs the command, in a folder of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_noisekiln");
/// Leaves wgpu no graphics API to find an adapter on.
pub const NO_ADAPTER: [(&str, &str); 1] = [("WGPU_BACKEND", "noop")];

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
    pub folder: TempDir,
}

impl Ran {
    pub fn of(command: &mut Command, folder: TempDir) -> Self {
        let output = command.current_dir(&folder).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err, folder }
    }

    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}{}", self.out, self.err);
        self
    }

    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok().out).unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs another command in the same folder.
    pub fn then(self, line: &str) -> Self {
        Self::of(Command::new(BINARY).args(line.split(' ')).envs(NO_ADAPTER), self.folder)
    }

    /// Asserts that it was refused, saying this.
    #[track_caller]
    pub fn refused(self, says: &str) -> Self {
        assert!(self.code == 2 && self.err.contains(says), "exit {}, and not {says:?}: {}", self.code, self.err);
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn files(&self) -> usize {
        fs::read_dir(&self.folder).unwrap().count()
    }
}

pub fn run_with(env: &[(&str, &str)], line: &str) -> Ran {
    Ran::of(Command::new(BINARY).args(line.split(' ')).envs(env.iter().copied()), tempfile::tempdir().unwrap())
}

pub fn run(line: &str) -> Ran {
    run_with(&NO_ADAPTER, line)
}

/// In a folder that has these files.
pub fn run_among(files: &[(&str, &str)], line: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files.iter().map(|(name, text)| (folder.path().join(name), text)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Ran { code: 0, out: String::new(), err: String::new(), folder }.then(line)
}

/// Every file under a folder, hidden ones too.
pub fn tree(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let of_entry = |path: PathBuf| match (path.is_dir(), PathBuf::from(path.file_name().unwrap())) {
        (true, name) => tree(&path).into_iter().map(|(inner, bytes)| (name.join(inner), bytes)).collect(),
        (false, name) => vec![(name, fs::read(&path).unwrap())],
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| of_entry(entry.unwrap().path())).collect()
}

/// Runs another program, which must succeed, and returns what it printed.
pub fn tool(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; tests/run installs it"));
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?}\n{out}{err}");
    out
}

/// A process that ends with the test, even one that fails.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program())))
    }

    pub fn is_running(&mut self) -> bool {
        self.0.try_wait().unwrap().is_none()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Asked, not killed, so that it ends its own children and removes its sockets.
        if self.is_running() && !Command::new("kill").arg(self.0.id().to_string()).status().is_ok_and(|s| s.success()) {
            _ = self.0.kill();
        }
        _ = self.0.wait();
    }
}
