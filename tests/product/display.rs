//! An X server of a test's own, which keeps its screen in a file.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::run::Running;

pub struct Display {
    _server: Running,
    name: String,
    size: [usize; 2],
    folder: TempDir,
}

impl Display {
    pub fn new(size: [usize; 2]) -> Self {
        let (folder, screen) = (tempfile::tempdir().unwrap(), format!("{}x{}x24", size[0], size[1]));
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-noreset", "-screen", "0", &screen]);
        let mut server = Running::start(command.arg("-fbdir").arg(folder.path()).stdout(Stdio::piped()));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, name: format!(":{number}"), size, folder }
    }

    /// The command, with this as its display.
    pub fn showing(&self, mut command: Command) -> Command {
        command.env("DISPLAY", &self.name).env("WINIT_X11_SCALE_FACTOR", "1").env_remove("WAYLAND_DISPLAY");
        // The window keeps unsaved work there.
        command.env("XDG_DATA_HOME", self.folder.path());
        command
    }

    /// Red, green and blue, row by row.
    pub fn screen(&self) -> Vec<[u8; 3]> {
        // The file is an XWD image, which ends with its pixels.
        let file = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        file[file.len() - 4 * self.size[0] * self.size[1]..].chunks(4).map(|bgr| [bgr[2], bgr[1], bgr[0]]).collect()
    }
}
