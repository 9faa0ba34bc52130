//! OBJ, MTL and picture files as people really save them.

use crate::gltf_writer::load;
use instanced_cubes::{
    Mesh, Picture,
    glam::{Vec2, Vec3},
    mesh::Model,
};

const ROOF: &str = "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 1 1.5 0\nv 0 1.5 0\nusemtl tile\nf 1 2 3 4\n";
const TILE: &str = "newmtl tile\nKd 1 0.2 0\n";

fn with_material(obj: impl AsRef<[u8]>, mtl: impl AsRef<[u8]>) -> instanced_cubes::Result<Model> {
    load(&[("m.obj", obj.as_ref()), ("m.mtl", mtl.as_ref())])
}

fn mesh(obj: &str) -> Mesh {
    load(&[("m.obj", obj.as_bytes())]).unwrap().parts.remove(0).mesh
}

/// Each triangle's area, negative if it faces away from +Z.
fn areas(mesh: &Mesh) -> Vec<f32> {
    let corners = mesh
        .triangles()
        .iter()
        .map(|triangle| triangle.map(|index| mesh.vertices()[index as usize].position));
    corners.map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).collect()
}

fn encoded(format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(3, 2, [200, 100, 0].into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn every_way_of_saving_gives_the_same_model() {
    let clean = with_material(ROOF, TILE).unwrap();
    assert_eq!((clean.triangle_count(), clean.parts[0].color), (2, [255, 51, 0]));
    let utf_16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    type Saving<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savings: [Saving; 11] = [
        &|text| format!("\u{feff}{text}").into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| text.replace('\n', "\r").into(),
        &|text| text.trim_end().into(),
        &|text| utf_16(text, u16::to_le_bytes),
        &|text| utf_16(text, u16::to_be_bytes),
        &|text| [b"# caf\xe9 C:\\\n", text.as_bytes()].concat(),
        &|text| text.replace(' ', "\t ").replace('\n', " # note\n\n  ").into(),
        &|text| text.replace(" 0\n", " \\\r\n0\n").into(),
        &|text| text.replace("1.5", "1,5").replace("0.2", "0,2").into(),
        &|text| text.replace("1 2 3 4", "-4// -3/0 +3 -1").replace("tile", "Material #25").into(),
    ];
    for (number, save) in savings.iter().enumerate() {
        let model = with_material(save(ROOF), save(TILE)).unwrap();
        assert!(
            model.parts == clean.parts && model.warnings.is_empty(),
            "saving {number}: {model:?}"
        );
    }
}

#[test]
fn a_concave_face_is_covered_exactly_from_any_starting_corner() {
    let corners = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\n";
    for (start, step) in (0..8).flat_map(|start| [(start, 1), (start, 7)]) {
        let face: Vec<_> =
            (0..8).map(|corner| ((start + corner * step) % 8 + 1).to_string()).collect();
        let facing = if step == 1 { 1.0 } else { -1.0 };
        let areas = areas(&mesh(&format!("{corners}f {}", face.join(" "))));
        assert!(
            areas.iter().all(|area| area * facing >= 0.0)
                && areas.iter().sum::<f32>() == 7.0 * facing
        );
    }
}

#[test]
fn a_hole_stays_open_and_a_twisted_face_leaves_none() {
    let frame = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\nf 1 2 3 4 1 5 6 7 8 5";
    assert_eq!(areas(&mesh(frame)).iter().map(|area| area.abs()).sum::<f32>(), 8.0);
    assert_eq!(mesh("v 0 0 0\nv 3 0 0\nv 1 2 0.1\nv 2 2 -0.1\nf 1 2 3 4").triangles().len(), 2);
}

#[test]
fn missing_normals_are_smooth_over_a_bend_and_sharp_at_a_crease() {
    let ridge = |drop: f32| {
        mesh(&format!(
            "v 0 0 0\nv 0 1 0\nv -1 0 {0}\nv 1 0 {0}\nvn -1.#IND nan 0\nf 1//1 2 3\nf 2 1 4",
            -drop
        ))
    };
    let bend = ridge(0.2);
    assert_eq!((bend.vertices().len(), bend.vertices()[0].normal), (4, Vec3::Z));
    let crease = ridge(1.0);
    assert_eq!(crease.vertices().len(), 6);
    assert!(crease.vertices()[0].normal.abs_diff_eq(Vec3::new(-1.0, 0.0, 1.0).normalize(), 1e-6));
}

#[test]
fn vertex_colours_are_read_on_either_scale() {
    for red in ["1 0.2 0", "255 51 0"] {
        let mesh = mesh(&format!("v 0 0 0 {red}\nv 1 0 0 1\nv 0 1 0\nf 1 2 3"));
        assert_eq!([0, 1].map(|index| mesh.vertices()[index].color), [[255, 51, 0, 255], [255; 4]]);
    }
}

#[test]
fn opacity_comes_from_d_or_else_tr() {
    for (statement, opacity) in [
        ("d 0.25", 0.25),
        ("Tr 0.25", 0.75),
        ("d 1\nTr 0.5", 1.0),
        ("Tr 1", 1.0),
        ("d -halo 0.5", 0.5),
    ] {
        assert_eq!(
            with_material(ROOF, format!("{TILE}{statement}")).unwrap().parts[0].opacity,
            opacity
        );
    }
}

#[test]
fn a_texture_is_found_however_it_was_named() {
    let obj = "mtllib my m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.25\nusemtl a\nf 1/1 2/1 3/1";
    for (statement, uv) in [
        ("maps/old tile.png", Vec2::new(0.25, 0.75)),
        (".\\MAPS\\Old Tile.PNG", Vec2::new(0.25, 0.75)),
        ("\"C:\\Users\\me\\maps\\old tile.png\"", Vec2::new(0.25, 0.75)),
        ("-clamp off -s 2 2 1 -o 0.5 maps/old tile.png", Vec2::new(1.0, 0.5)),
    ] {
        let mtl = format!("newmtl a\nKd 0 0 0\nmap_Kd {statement}");
        // The name says PNG, and the contents decide.
        let model = load(&[
            ("m.obj", obj.as_bytes()),
            ("my m.mtl", mtl.as_bytes()),
            ("maps/old tile.png", &encoded(image::ImageFormat::Jpeg)),
        ])
        .unwrap();
        let part = &model.parts[0];
        assert_eq!(
            (part.texture, part.color, part.mesh.vertices()[0].uv),
            (Some(0), [255; 3], uv),
            "{statement}"
        );
        assert!(model.textures[0].pixel(2, 1)[0].abs_diff(200) < 4);
    }
}

#[test]
fn what_is_missing_is_a_warning_and_the_mesh_stays() {
    for (model, warning) in [
        (load(&[("m.obj", ROOF.as_bytes())]), "m.obj: cannot find the material file m.mtl"),
        (with_material(ROOF, "newmtl other"), "no material file defines tile"),
        (
            with_material(ROOF, format!("{TILE}map_Kd gone.png")),
            "m.mtl: cannot find the texture gone.png",
        ),
    ] {
        let model = model.unwrap();
        assert!(
            model.triangle_count() == 2
                && model.warnings.len() == 1
                && model.warnings[0].ends_with(warning),
            "{model:?}"
        );
    }
}

#[test]
fn a_broken_file_is_an_error_that_names_it_and_the_cause() {
    let huge_face = format!("v 0 0 0\nf{}", " 1".repeat(Model::MAX_FACE_CORNERS + 1));
    for (obj, mtl, cause) in [
        ("", "", "m.obj: it is empty"),
        ("hello", "", "m.obj: it is neither glTF nor OBJ"),
        ("v 0 0 0\nv 1 1 1\np 1 2", "", "m.obj: it has 2 vertices but no faces"),
        ("BLENDER\x02\0\0\0x", "", "m.obj: it is not a text file"),
        ("\nv 0 zero 0", "", "m.obj: line 2: `zero` is not a number"),
        ("v 0 nan 0", "", "line 1: a vertex needs three finite numbers"),
        ("v 0 0", "", "line 1: a vertex needs three finite numbers"),
        ("v 0 0 0\nf 1 1", "", "line 2: a face needs at least three corners"),
        ("v 0 0 0\nf 1 1 9\nf 1 1 1", "", "line 2: a face uses vertex 9, but there are 1"),
        ("v 0 0 0\nf 0 1 1", "", "line 2: a face uses vertex 0"),
        ("v 0 0 0\nf 1 1 -2", "", "line 2: a face uses vertex -2"),
        ("v 0 0 0\nf 1 1 4294967297", "", "vertex 4294967297"),
        ("v 0 0 0\nf 1 1 1.5", "", "`1.5` is not a face's corner"),
        (&huge_face, "", "over the limit of 20000 corners"),
        (ROOF, "newmtl tile\nKd red", "m.mtl: line 2: `red` is not a number"),
    ] {
        let message = with_material(obj, mtl).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let cut_short = &encoded(image::ImageFormat::Png)[..40];
    let error = load(&[
        ("m.obj", ROOF.as_bytes()),
        ("m.mtl", b"newmtl tile\nmap_Kd t.png"),
        ("t.png", cut_short),
    ])
    .unwrap_err();
    assert!(error.to_string().contains("t.png: "));
}

#[test]
fn oversized_files_are_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(Model::MAX_FILE_BYTES + 1).unwrap();
    assert!(Model::load(file.path()).unwrap_err().to_string().contains("limit of 1 GiB"));
    for (width, fits) in [(Picture::MAX_SIDE, true), (Picture::MAX_SIDE + 1, false)] {
        image::GrayImage::new(width, 1)
            .save_with_format(file.path(), image::ImageFormat::Png)
            .unwrap();
        assert_eq!(Picture::load(file.path()).is_ok(), fits);
    }
}

#[test]
fn material_names_match_as_bytes_and_the_first_library_wins() {
    let obj = b"mtllib a.mtl b.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl \xe0\xe1\nf 1 2 3\nusemtl \xe2\xe3\nf 3 2 1";
    let model = load(&[
        ("m.obj", obj),
        ("a.mtl", b"newmtl \xe0\xe1\nKd 1 0 0"),
        ("b.mtl", b"newmtl \xe0\xe1\nKd 0 0 1\nnewmtl \xe2\xe3\nKd 0 1 0"),
    ]);
    let colors: Vec<_> = model.unwrap().parts.iter().map(|part| part.color).collect();
    assert_eq!(colors, [[255, 0, 0], [0, 255, 0]]);
}

#[test]
fn a_picture_is_read_by_its_content_and_one_cut_short_is_an_error() {
    use image::ImageFormat::{Bmp, Jpeg, Png, Tga};
    let textured = |name: &str, bytes: &[u8]| {
        load(&[
            ("m.obj", ROOF.as_bytes()),
            ("m.mtl", format!("newmtl tile\nmap_Kd {name}").as_bytes()),
            (name, bytes),
        ])
    };
    for (format, name) in
        [(Png, "t.jpg"), (Jpeg, "t.tga"), (Tga, "t.png"), (Bmp, "t.tif"), (Png, "t")]
    {
        assert_eq!(
            textured(name, &encoded(format)).unwrap().textures.len(),
            1,
            "{format:?} as {name}"
        );
    }
    assert_eq!(textured("t.png", b"GIF89a and so on").unwrap().warnings.len(), 1);

    let jpeg = encoded(Jpeg);
    assert!(textured("t.jpg", &[&jpeg[..], b"a trailer"].concat()).is_ok());
    let error = textured("t.jpg", &jpeg[..jpeg.len() - 4]).unwrap_err().to_string();
    assert!(error.ends_with("t.jpg: the JPEG is cut short"), "{error}");
}

#[test]
fn ke_glows_unless_it_is_an_exporters_filler() {
    let emissive = |statements: &str| {
        let mtl = format!("{TILE}{statements}");
        let png = encoded(image::ImageFormat::Png);
        let model = load(&[("m.obj", ROOF.as_bytes()), ("m.mtl", mtl.as_bytes()), ("t.png", &png)]);
        let part = model.unwrap().parts.remove(0);
        (part.emissive, part.emissive_texture, part.mesh.emissive_uvs().len())
    };
    assert_eq!(emissive("Ke 1 0.2 0"), ([255, 51, 0], None, 0));
    assert_eq!(emissive("Ke 20 4 0"), ([255, 51, 0], None, 0));
    assert_eq!(emissive("Kd 0.8\nKe 1"), ([255; 3], None, 0));
    assert_eq!(emissive("Ke 0 0 0\nmap_Ke t.png"), ([255; 3], Some(0), 0));
    assert_eq!(emissive("map_Kd t.png\nmap_Ke -o 0.5 t.png"), ([255; 3], Some(0), 4));
    for filler in ["Ke 1 1 1", "Ke undefined", "Ke nan nan nan", "Ke 1 0 0\nmap_Ke gone.png"] {
        assert_eq!(emissive(filler), ([0; 3], None, 0), "{filler}");
    }
}
