use std::path::PathBuf;

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words that can be shown to a user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No OpenGL 3.3 core context could be had.
    #[error("{0}")]
    Context(String),
    /// The driver refused a call.
    #[error("OpenGL: {0}")]
    Gl(String),
    /// There is no room for the named object.
    #[error("out of memory for {0}")]
    OutOfMemory(String),
    /// A shader could not be read, compiled or linked.
    #[error("{0}")]
    Shader(String),
    /// The handle's object was removed, or belongs to another world.
    #[error("stale {0} handle: it was removed, or belongs to another world")]
    Stale(&'static str),
    /// An argument breaks the rule that the text states.
    #[error("{0}")]
    Invalid(String),
    /// A model or picture could not be read.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it, and on which line where that is known.
        cause: String,
    },
}
