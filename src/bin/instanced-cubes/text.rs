//! Numbers and names as people read them.

/// `1,000,000`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 cube`, `625 cubes`.
pub fn counted(number: u64, one: &str, many: &str) -> String {
    format!("{} {}", grouped(number), if number == 1 { one } else { many })
}

/// A name from a file: shortened, in quotes, and with whatever could upset a terminal escaped.
pub fn quoted(name: &str) -> String {
    const LONGEST: usize = 60;
    format!("{:?}", name.chars().take(LONGEST).collect::<String>())
}

/// About three significant digits, and never an exponent.
pub fn rounded(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&step| value < step).count();
    format!("{value:.decimals$}")
}

/// Lines up `rows` in columns: the first `left_aligned` to the left, the others to the right.
pub fn table(rows: &[Vec<String>], left_aligned: usize) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max()
    };
    let widths: Vec<_> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column < left_aligned {
                format!("{cell:<width$}")
            } else {
                format!("{cell:>width$}")
            }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
