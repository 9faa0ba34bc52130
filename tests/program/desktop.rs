//! A private X server, and the program's window on it.

use crate::harness::*;
use instanced_cubes::{Picture, glam::UVec2};
use rustix::process::Signal;
use serde_json::Value;
use x11rb::{
    connection::Connection,
    protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask, ImageFormat, MapState},
    rust_connection::RustConnection,
};

pub struct Desktop {
    pub sandbox: Sandbox,
    x11: RustConnection,
    server: Option<Running>,
}

impl Desktop {
    pub fn new() -> Self {
        Self::with(24, &[])
    }

    pub fn with(depth: u8, variables: &[(&str, &str)]) -> Self {
        let sandbox = Sandbox::new();
        let server = sandbox.start_shell(&format!(
            "exec Xvfb -displayfd 1 -noreset -nolisten tcp -screen 0 1400x900x{depth}"
        ));
        let number = eventually("Xvfb", || server.stdout().strip_suffix('\n').map(String::from));
        let display = format!(":{number}");
        let (x11, _) = x11rb::connect(Some(&display)).unwrap();
        Self {
            sandbox: sandbox.with(&[("DISPLAY", &display)]).with(variables),
            x11,
            server: Some(server),
        }
    }

    /// Asked to end, Xvfb removes its socket.
    pub fn stop_server(&mut self) {
        self.server.take().map(|server| server.signal(Signal::TERM));
    }

    /// Starts the program, and waits for its first frame.
    pub fn open(&self, arguments: &str) -> Window<'_> {
        self.open_through("", arguments)
    }

    /// Likewise, as an argument of the `wrapper` command.
    pub fn open_through(&self, wrapper: &str, arguments: &str) -> Window<'_> {
        let _ = std::fs::remove_file(self.sandbox.path("live"));
        let program = self
            .sandbox
            .start_shell(&format!("exec {wrapper} \"$CUBES\" {arguments} --stats live"));
        let window = self.adopt(program);
        window.await_frame("the first frame", |_| true);
        window
    }

    /// Finds the window of a program that is starting, and gives it the keyboard.
    pub fn adopt(&self, program: Running) -> Window<'_> {
        let root = self.x11.setup().roots[0].root;
        let is_shown = |&id: &u32| {
            let attributes = self.x11.get_window_attributes(id).unwrap().reply();
            attributes.is_ok_and(|attributes| attributes.map_state == MapState::VIEWABLE)
        };
        let id = eventually("the window", || {
            self.x11.query_tree(root).unwrap().reply().unwrap().children.into_iter().find(is_shown)
        });
        let window = Window { desktop: self, id, program };
        window.xdotool("windowfocus --sync $W");
        window
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.stop_server();
    }
}

pub struct Window<'a> {
    desktop: &'a Desktop,
    id: u32,
    pub program: Running,
}

impl Window<'_> {
    /// `$W` is the window.
    pub fn xdotool(&self, commands: &str) -> String {
        self.desktop.sandbox.shell(&format!("W={}; xdotool {commands}", self.id)).succeeds().stdout
    }

    pub fn press(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    /// Presses P, and returns the picture that was saved and the command that was printed.
    pub fn screenshot(&self) -> (Picture, String) {
        let before = self.program.stdout().len();
        self.press("p");
        let (path, command) = eventually("the command", || {
            let stdout = self.program.stdout();
            let (path, rest) = stdout[before..].split_once("Saved ")?.1.split_once('\n')?;
            let command = rest.split_once('\n').filter(|_| rest.contains("--samples"))?.0;
            Some((path.to_owned(), command.to_owned()))
        });
        (Picture::load(path).unwrap(), command)
    }

    /// The same, and requires that a shell gets the very same picture from the command.
    #[track_caller]
    pub fn reproduced_screenshot(&self) -> (Picture, String) {
        let ((saved, command), sandbox) = (self.screenshot(), &self.desktop.sandbox);
        sandbox.shell(&format!("{command} --screenshot again.png")).succeeds();
        let again = sandbox.picture("again.png");
        assert!(again == saved, "{} pixels differ: {command}", pixels_apart(&again, &saved, 0));
        (saved, command)
    }

    pub fn exit(self) -> Ended {
        self.press("Escape");
        self.program.wait().succeeds()
    }

    /// As a window manager's close button does.
    pub fn close(self) -> Ended {
        let x11 = &self.desktop.x11;
        let atom =
            |name: &str| x11.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let message = ClientMessageEvent::new(
            32,
            self.id,
            atom("WM_PROTOCOLS"),
            [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0],
        );
        x11.send_event(false, self.id, EventMask::NO_EVENT, message).unwrap().check().unwrap();
        self.program.wait().succeeds()
    }

    pub fn picture(&self) -> Picture {
        let x11 = &self.desktop.x11;
        let shape = x11.get_geometry(self.id).unwrap().reply().unwrap();
        assert_eq!(shape.depth, 24, "a window with alpha is see-through");
        let image =
            x11.get_image(ImageFormat::Z_PIXMAP, self.id, 0, 0, shape.width, shape.height, !0);
        let bytes = image.unwrap().reply().unwrap().data;
        let pixels =
            bytes.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue, 255]);
        Picture::new(UVec2::new(shape.width.into(), shape.height.into()), pixels.collect()).unwrap()
    }

    /// Waits until the window shows what a screenshot with these `arguments` holds. A few edge
    /// pixels may differ, since a window's rows run the other way.
    #[track_caller]
    pub fn await_picture_of(&self, arguments: &str) {
        let expected = self.desktop.sandbox.screenshot(arguments);
        let matches = |shown: Picture| {
            shown.size() == expected.size() && pixels_apart(&shown, &expected, 1) <= 60
        };
        eventually(arguments, || matches(self.picture()).then_some(()));
    }

    #[track_caller]
    pub fn await_change_from(&self, before: &Picture) {
        eventually("a change", || (pixels_apart(before, &self.picture(), 1) > 60).then_some(()));
    }

    /// Waits until the newest frame's statistics pass `check`.
    #[track_caller]
    pub fn await_frame(&self, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        let newest = || {
            let text = std::fs::read_to_string(self.desktop.sandbox.path("live")).ok()?;
            serde_json::from_str(text.lines().last()?).ok()
        };
        eventually(what, || newest().filter(&check))
    }

    /// Lets so many more frames pass.
    pub fn skip_frames(&self, count: u64) {
        let [now] = figures(&self.await_frame("a frame", |_| true), ["frame"]);
        self.await_frame("more frames", |frame| figures(frame, ["frame"])[0] >= now + count);
    }
}
