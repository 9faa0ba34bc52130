use super::{Gpu, capabilities::require_sides};
use crate::{Error, Picture, Result, Sampling, Wrap};
use bytemuck::Pod;
use glam::UVec2;
use glow::{HasContext, PixelUnpackData, TEXTURE_2D};
use std::cell::Cell;

/// How a texture is sampled between and across its texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The nearest texel.
    Nearest,
    /// The nearest four, blended.
    Linear,
    /// Linear, within and between mipmaps.
    Mipmapped,
}

/// A 2D texture, which repeats unless it is told otherwise. Its picture's top row is at v = 0.
#[derive(Debug)]
pub struct Texture {
    gpu: Gpu,
    pub(super) handle: glow::Texture,
    size: UVec2,
    sampling: Cell<Sampling>,
}

impl Texture {
    /// Uploads `picture`. A shader reads its levels as they are.
    pub fn new(gpu: &Gpu, label: &str, picture: &Picture, filter: Filter) -> Result<Self> {
        let format = [glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE];
        Self::with_texels(gpu, label, picture.size(), filter, format, Some(picture.pixels()))
    }

    /// Uploads an sRGB `picture`, which is filtered and read in linear light.
    pub(crate) fn srgb(gpu: &Gpu, label: &str, picture: &Picture) -> Result<Self> {
        let format = [glow::SRGB8_ALPHA8, glow::RGBA, glow::UNSIGNED_BYTE];
        Self::with_texels(
            gpu,
            label,
            picture.size(),
            Filter::Mipmapped,
            format,
            Some(picture.pixels()),
        )
    }

    /// For `texelFetch` from a `usampler2D`.
    pub(crate) fn of_word_pairs(
        gpu: &Gpu,
        label: &str,
        size: UVec2,
        texels: &[[u32; 2]],
    ) -> Result<Self> {
        let format = [glow::RG32UI, glow::RG_INTEGER, glow::UNSIGNED_INT];
        Self::with_texels(gpu, label, size, Filter::Nearest, format, Some(texels))
    }

    pub(super) fn of_float_pairs(gpu: &Gpu, label: &str, size: UVec2) -> Result<Self> {
        let format = [glow::RG32F, glow::RG, glow::FLOAT];
        Self::with_texels::<[f32; 2]>(gpu, label, size, Filter::Nearest, format, None)
    }

    /// The three formats are those of `glTexImage2D`, and describe a `T`.
    fn with_texels<T: Pod>(
        gpu: &Gpu,
        label: &str,
        size: UVec2,
        filter: Filter,
        [stored, format, kind]: [u32; 3],
        texels: Option<&[T]>,
    ) -> Result<Self> {
        let texture = Self::without_storage(gpu, label, size, filter)?;
        assert!(texels.is_none_or(|texels| texels.len() == size.as_usizevec2().element_product()));
        let ([width, height], texels) = (size.as_ivec2().to_array(), texture.unpack(texels));
        // SAFETY: `unpack` made GL read exactly the texels' bytes.
        gpu.allocating(label, |gl| unsafe {
            gl.tex_image_2d(TEXTURE_2D, 0, stored as i32, width, height, 0, format, kind, texels);
            if filter == Filter::Mipmapped {
                gl.generate_mipmap(TEXTURE_2D);
            }
        })?;
        Ok(texture)
    }

    fn without_storage(gpu: &Gpu, label: &str, size: UVec2, filter: Filter) -> Result<Self> {
        require_sides(label, size, gpu.capabilities().max_texture_side)?;
        let gl = gpu.raw();
        // SAFETY: takes no arguments.
        let handle = unsafe { gl.create_texture() }.map_err(Error::Gl)?;
        let sampling =
            Cell::new(Sampling { nearest: filter == Filter::Nearest, ..Sampling::default() });
        let texture = Self { gpu: gpu.clone(), handle, size, sampling };
        texture.bind();
        gpu.label(glow::TEXTURE, handle.0, label);
        let (minify, magnify) = match filter {
            Filter::Nearest => (glow::NEAREST, glow::NEAREST),
            Filter::Linear => (glow::LINEAR, glow::LINEAR),
            Filter::Mipmapped => (glow::LINEAR_MIPMAP_LINEAR, glow::LINEAR),
        };
        // SAFETY: sets state only.
        unsafe {
            gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, minify as i32);
            gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MAG_FILTER, magnify as i32);
        }
        Ok(texture)
    }

    /// Replaces part of the full-size level with `picture`, whose top-left texel lands `at`.
    pub fn write(&self, at: UVec2, picture: &Picture) {
        let [x, y] = at.as_ivec2().to_array();
        let [width, height] = picture.size().as_ivec2().to_array();
        let (gl, format, kind) = (self.gpu.raw(), glow::RGBA, glow::UNSIGNED_BYTE);
        self.bind();
        let pixels = self.unpack(Some(picture.pixels()));
        // SAFETY: `unpack` made GL read exactly the picture's bytes.
        unsafe { gl.tex_sub_image_2d(TEXTURE_2D, 0, x, y, width, height, format, kind, pixels) };
    }

    /// `glGetTexImage`: the picture that it was made from.
    pub(crate) fn read(&self) -> Result<Picture> {
        let (gl, mut pixels) = (self.gpu.raw(), Vec::<[u8; 4]>::new());
        let count = self.size.as_usizevec2().element_product();
        pixels
            .try_reserve_exact(count)
            .map_err(|_| Error::OutOfMemory("a texture's copy".into()))?;
        pixels.resize(count, [0; 4]);
        self.bind();
        let into = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        // SAFETY: with this pack state, GL writes exactly four bytes for each texel.
        unsafe {
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            self.gpu.reset_pack_state();
            gl.get_tex_image(TEXTURE_2D, 0, glow::RGBA, glow::UNSIGNED_BYTE, into);
        }
        Picture::new(self.size, pixels)
    }

    /// Binds to texture unit 0, which every sampler uniform reads unless it is set.
    pub fn bind(&self) {
        self.bind_to(0);
    }

    /// Binds it, and sets how it is read from now on.
    pub fn bind_with(&self, sampling: Sampling) {
        self.bind_to_with(0, sampling);
    }

    fn bind_to(&self, unit: u8) {
        let gl = self.gpu.raw();
        // SAFETY: the texture is alive.
        unsafe {
            gl.active_texture(glow::TEXTURE0 + u32::from(unit));
            gl.bind_sampler(unit.into(), None);
            gl.bind_texture(TEXTURE_2D, Some(self.handle));
        }
    }

    pub(crate) fn bind_to_with(&self, unit: u8, sampling: Sampling) {
        self.bind_to(unit);
        if self.sampling.replace(sampling) == sampling {
            return;
        }
        let [across, down] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Repeat => glow::REPEAT,
            Wrap::Clamp => glow::CLAMP_TO_EDGE,
            Wrap::Mirror => glow::MIRRORED_REPEAT,
        });
        let magnify = if sampling.nearest { glow::NEAREST } else { glow::LINEAR };
        for (name, value) in [
            (glow::TEXTURE_WRAP_S, across),
            (glow::TEXTURE_WRAP_T, down),
            (glow::TEXTURE_MAG_FILTER, magnify),
            (glow::TEXTURE_MAX_LOD, sampling.max_mip_level.map_or(1000, u32::from)),
        ] {
            // SAFETY: sets state only.
            unsafe { self.gpu.raw().tex_parameter_i32(TEXTURE_2D, name, value as i32) };
        }
    }

    /// Resets the unpack state, which a host program may have changed.
    fn unpack<'a, T: Pod>(&self, texels: Option<&'a [T]>) -> PixelUnpackData<'a> {
        let gl = self.gpu.raw();
        // SAFETY: sets state only.
        unsafe {
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 4);
            for name in [glow::UNPACK_ROW_LENGTH, glow::UNPACK_SKIP_ROWS, glow::UNPACK_SKIP_PIXELS]
            {
                gl.pixel_store_i32(name, 0);
            }
        }
        PixelUnpackData::Slice(texels.map(bytemuck::cast_slice))
    }
}

impl Gpu {
    /// Makes reads of RGBA8 pixels tightly packed, whatever a host program has set.
    pub(super) fn reset_pack_state(&self) {
        // SAFETY: sets state only.
        unsafe {
            self.raw().pixel_store_i32(glow::PACK_ALIGNMENT, 4);
            for name in [glow::PACK_ROW_LENGTH, glow::PACK_SKIP_ROWS, glow::PACK_SKIP_PIXELS] {
                self.raw().pixel_store_i32(name, 0);
            }
        }
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        // SAFETY: this is the texture's only owner.
        unsafe { self.gpu.raw().delete_texture(self.handle) };
    }
}
