//! The kinds of picture file.

use crate::gltf_writer::{self, Gltf, KTX2_FILES};
use image::{DynamicImage, ImageFormat, RgbaImage};
use instanced_cubes::{Mesh, Picture, Result, glam::UVec2, mesh::Model};
use serde_json::json;

fn load(bytes: &[u8]) -> Result<Picture> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Picture::load(&file)
}

#[test]
fn every_pixel_layout_becomes_rgba() {
    let source = RgbaImage::from_fn(5, 3, |x, y| {
        [x * 50, y * 100, 7, 255 - x * y].map(|it| it as u8).into()
    });
    let source = DynamicImage::from(source);
    let layouts: [DynamicImage; 5] = [
        source.to_luma8().into(),
        source.to_luma_alpha8().into(),
        source.to_rgb8().into(),
        source.to_rgb16().into(),
        source,
    ];
    for image in layouts {
        let mut png = std::io::Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png).unwrap();
        let picture = load(png.get_ref()).unwrap();
        assert_eq!(
            picture.pixels().as_flattened(),
            image.to_rgba8().as_raw(),
            "{:?}",
            image.color()
        );
    }
}

#[test]
fn ktx2_is_read_alone_and_as_a_texture() {
    for bytes in KTX2_FILES {
        let picture = load(bytes).unwrap();
        assert_eq!(picture.size(), UVec2::splat(8));
        let mut left = picture.pixel(1, 6).into_iter().zip([200, 40, 40, 255]);
        assert!(
            left.all(|(level, expected)| level.abs_diff(expected) <= 8)
                && picture.pixel(6, 1)[3] <= 8
        );

        let mut file = Gltf::of(&Mesh::square(1.0));
        file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] =
            file.add_ktx2_texture(bytes);
        file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
        let model = file.load().unwrap();
        assert_eq!((model.parts[0].texture, model.textures), (Some(0), vec![picture]));
    }
}

#[test]
fn a_ktx2_file_with_false_sizes_is_refused() {
    const WIDTH: usize = 20;
    const UNCOMPRESSED_LENGTH_HIGH: usize = 100;
    for (offset, cause) in [(WIDTH, "pixels a side"), (UNCOMPRESSED_LENGTH_HIGH, "broken")] {
        let mut bytes = KTX2_FILES[1].to_vec();
        bytes[offset..][..4].copy_from_slice(&100_000u32.to_le_bytes());
        assert!(load(&bytes).unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert!(load(&KTX2_FILES[0][..300]).unwrap_err().to_string().contains("broken"));
}

#[test]
fn a_picture_file_over_the_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    Picture::from_fn(UVec2::ONE, |_, _| [9; 4]).write_png(file.as_file()).unwrap();
    file.as_file().set_len(Model::MAX_FILE_BYTES + 1).unwrap();
    assert!(Picture::load(&file).unwrap_err().to_string().contains("limit of 1 GiB"));
}

#[test]
fn too_many_pixels_in_all_are_refused_from_the_headers() {
    // The header of a grey TGA of 16384×16384. To decode it would be another error.
    let header = [0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 64, 0, 64, 8, 0];
    let names: Vec<_> = (0..9).map(|n| format!("{n}.tga")).collect();
    let mut gltf = Gltf::of(&Mesh::square(1.0));
    let (mut obj, mut mtl) =
        ("mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n".to_owned(), String::new());
    for name in &names {
        let source = gltf.push("images", json!({"uri": name}));
        let index = gltf.push("textures", json!({"source": source}));
        let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": index}}});
        let mut primitive = gltf.primitive().clone();
        primitive["material"] = json!(gltf.push("materials", material));
        gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(primitive);
        obj += &format!("usemtl {name}\nf 1 2 3\n");
        mtl += &format!("newmtl {name}\nmap_Kd {name}\n");
    }
    for model in [gltf.binary(), obj.into_bytes()] {
        let mut files = vec![("model", &model[..]), ("m.mtl", mtl.as_bytes())];
        files.extend(names.iter().map(|name| (name.as_str(), &header[..])));
        let message = gltf_writer::load(&files).unwrap_err().to_string();
        assert!(message.contains("2147483648 pixels in all"), "{message}");
    }
}

#[test]
fn a_picture_that_is_too_wide_is_refused_for_that_alone() {
    let mut png = Vec::new();
    let size = UVec2::new(Picture::MAX_SIDE + 1, 1);
    Picture::from_fn(size, |_, _| [9; 4]).write_png(&mut png).unwrap();
    assert!(load(&png).unwrap_err().to_string().ends_with("over 16384 pixels a side"));
}
