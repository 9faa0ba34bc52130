//! Loading a million triangles, against tobj's parsing of them.

use crate::{
    Result,
    timing::{medians, milliseconds},
};
use instanced_cubes::{
    glam::{DVec3, Vec3Swizzles},
    mesh::Model,
};
use std::io::{BufWriter, Write};

const SIDE: usize = 709;
const TRIANGLES: usize = 2 * (SIDE - 1) * (SIDE - 1);

pub fn run() -> Result {
    println!(
        "\n| {TRIANGLES} triangles | tobj, ms | Ours, ms | Ours over tobj |\n|---|--:|--:|--:|"
    );
    for (name, has_attributes) in [("positions only", false), ("with UVs and normals", true)] {
        let file = tempfile::NamedTempFile::new()?;
        write_terrain(&mut BufWriter::new(file.as_file()), has_attributes)?;
        let [theirs, ours] = medians(|side| {
            milliseconds(|| {
                let triangles = match side {
                    0 => {
                        tobj::load_obj(file.path(), &tobj::LoadOptions::default())?.0[0]
                            .mesh
                            .indices
                            .len()
                            / 3
                    }
                    _ => Model::load(file.path())?.triangle_count(),
                };
                if triangles == TRIANGLES { Ok(()) } else { Err("triangles were lost".into()) }
            })
        })?;
        println!("| {name} | {theirs:.0} | {ours:.0} | {:.2} |", ours / theirs);
    }
    Ok(())
}

fn write_terrain(out: &mut impl Write, has_attributes: bool) -> Result {
    for index in 0..SIDE * SIDE {
        let (x, z) = ((index % SIDE) as f64, (index / SIDE) as f64);
        let position = DVec3::new(x, 9.0 * (x / 17.0).sin() * (z / 23.0).cos(), z);
        writeln!(out, "v {:.6} {:.6} {:.6}", position.x, position.y, position.z)?;
        if has_attributes {
            let (uv, normal) = (position.xz() / SIDE as f64, (position + 1.0).normalize());
            writeln!(
                out,
                "vt {:.6} {:.6}\nvn {:.4} {:.4} {:.4}",
                uv.x, uv.y, normal.x, normal.y, normal.z
            )?;
        }
    }
    let corner = |n: usize| if has_attributes { format!("{n}/{n}/{n}") } else { n.to_string() };
    for here in (1..=SIDE * (SIDE - 1)).filter(|here| here % SIDE != 0) {
        let [a, b, c, d] = [here, here + SIDE, here + 1, here + SIDE + 1].map(corner);
        writeln!(out, "f {a} {b} {c}\nf {c} {b} {d}")?;
    }
    Ok(out.flush()?)
}
