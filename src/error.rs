use std::{error, fmt, path::PathBuf};

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words that can be shown to a user.
///
/// The message is complete. [`source`](error::Error::source) gives the error underneath, such as
/// an [`std::io::Error`], for a program to inspect.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// No OpenGL 3.3 core context could be had.
    Context(Cause),
    /// The driver refused a call.
    Gl(String),
    /// There is no room for the named object.
    OutOfMemory(String),
    /// A shader could not be read, compiled or linked.
    Shader(String),
    /// The handle's object was removed, or belongs to another world.
    Stale(&'static str),
    /// An argument breaks the rule that the text states.
    Invalid(String),
    /// A model or picture could not be read or written.
    File {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it, and on which line where that is known.
        cause: Cause,
    },
}

#[cfg(feature = "files")]
impl Error {
    pub(crate) fn file(path: impl Into<PathBuf>, cause: impl Into<Cause>) -> Self {
        Self::File { path: path.into(), cause: cause.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Context(cause) => cause.fmt(f),
            Self::Gl(text) => write!(f, "OpenGL: {text}"),
            Self::OutOfMemory(object) => write!(f, "out of memory for {object}"),
            Self::Shader(text) | Self::Invalid(text) => f.write_str(text),
            Self::Stale(kind) => {
                write!(f, "stale {kind} handle: it was removed, or belongs to another world")
            }
            // It may quote the file, whose control characters must not reach a terminal.
            Self::File { path, cause } => {
                format!("{}: {cause}", path.display()).chars().try_for_each(|letter| {
                    if letter.is_control() { letter.escape_default().fmt(f) } else { letter.fmt(f) }
                })
            }
        }
    }
}

impl error::Error for Error {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        match self {
            Self::Context(cause) | Self::File { cause, .. } => Some(cause.source.as_deref()?),
            _ => None,
        }
    }
}

/// A message, with the error from another crate that led to it, if there was one.
#[derive(Debug)]
pub struct Cause {
    message: String,
    source: Option<Box<dyn error::Error + Send + Sync>>,
}

impl Cause {
    /// `message` should say what `source` does.
    pub fn new(message: String, source: impl Into<Box<dyn error::Error + Send + Sync>>) -> Self {
        Self { message, source: Some(source.into()) }
    }
}

#[cfg(feature = "files")]
impl Cause {
    /// Says where in a file it is.
    pub(crate) fn within(self, place: &str) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

impl From<String> for Cause {
    fn from(message: String) -> Self {
        Self { message, source: None }
    }
}

impl From<&str> for Cause {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl From<std::io::Error> for Cause {
    fn from(source: std::io::Error) -> Self {
        Self::new(source.to_string(), source)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}
