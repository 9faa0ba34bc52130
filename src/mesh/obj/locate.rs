use super::text::original_bytes;
use std::{
    fs,
    path::{Path, PathBuf},
};

/// Finds a file that was named on another machine: with backslashes, in any case, or by a path
/// whose leading folders exist only there.
pub fn find_beside(naming_file: &Path, name: &str) -> Option<PathBuf> {
    let folder = naming_file.parent()?;
    let exact = folder.join(original_bytes(name));
    let steps: Vec<_> = name.split(['/', '\\']).filter(|step| !step.is_empty()).collect();
    let walk = |skipped| {
        steps[skipped..].iter().try_fold(folder.to_owned(), |path, step| entry_like(&path, step))
    };
    [exact].into_iter().chain((0..steps.len()).filter_map(walk)).find(|path| path.is_file())
}

fn entry_like(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(original_bytes(name))).filter(|exact| exact.exists()).or_else(|| {
        let mut entries = fs::read_dir(Path::new(".").join(folder))
            .ok()?
            .flatten()
            .map(|entry| entry.file_name());
        let wanted = name.to_lowercase();
        entries
            .find(|entry| entry.to_string_lossy().to_lowercase() == wanted)
            .map(|entry| folder.join(entry))
    })
}
