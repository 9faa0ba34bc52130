//! The kinds of picture file.

use crate::gltf_writer::{Gltf, KTX2_FILES};
use image::{DynamicImage, ImageFormat, RgbaImage};
use instanced_cubes::{Mesh, Picture, Result, glam::UVec2};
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
