use super::{Gpu, capabilities::require_sides};
use crate::{Error, Picture, Result, Sampling, Wrap};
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
    sampling: Cell<Sampling>,
}

impl Texture {
    /// Uploads `picture`.
    pub fn new(gpu: &Gpu, label: &str, picture: &Picture, filter: Filter) -> Result<Self> {
        let texture = Self::without_storage(gpu, label, picture.size(), filter)?;
        let [width, height] = picture.size().as_ivec2().to_array();
        let (stored, format, kind) = (glow::RGBA8 as i32, glow::RGBA, glow::UNSIGNED_BYTE);
        let pixels = texture.unpack(Some(picture));
        // SAFETY: `unpack` made GL read exactly the picture's bytes.
        gpu.allocating(label, |gl| unsafe {
            gl.tex_image_2d(TEXTURE_2D, 0, stored, width, height, 0, format, kind, pixels);
            if filter == Filter::Mipmapped {
                gl.generate_mipmap(TEXTURE_2D);
            }
        })?;
        Ok(texture)
    }

    pub(super) fn of_float_pairs(gpu: &Gpu, label: &str, size: UVec2) -> Result<Self> {
        let texture = Self::without_storage(gpu, label, size, Filter::Nearest)?;
        let ([width, height], none) = (size.as_ivec2().to_array(), texture.unpack(None));
        // SAFETY: reads no client memory.
        gpu.allocating(label, |gl| unsafe {
            gl.tex_image_2d(
                TEXTURE_2D,
                0,
                glow::RG32F as i32,
                width,
                height,
                0,
                glow::RG,
                glow::FLOAT,
                none,
            );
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
        let texture = Self { gpu: gpu.clone(), handle, sampling };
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
        let pixels = self.unpack(Some(picture));
        // SAFETY: `unpack` made GL read exactly the picture's bytes.
        unsafe { gl.tex_sub_image_2d(TEXTURE_2D, 0, x, y, width, height, format, kind, pixels) };
    }

    /// Binds to texture unit 0, which every sampler uniform reads unless it is set.
    pub fn bind(&self) {
        let gl = self.gpu.raw();
        // SAFETY: the texture is alive.
        unsafe {
            gl.active_texture(glow::TEXTURE0);
            gl.bind_sampler(0, None);
            gl.bind_texture(TEXTURE_2D, Some(self.handle));
        }
    }

    /// Binds it, and sets how it is read from now on.
    pub fn bind_with(&self, sampling: Sampling) {
        self.bind();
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
        ] {
            // SAFETY: sets state only.
            unsafe { self.gpu.raw().tex_parameter_i32(TEXTURE_2D, name, value as i32) };
        }
    }

    /// Resets the unpack state, which a host program may have changed.
    fn unpack<'a>(&self, picture: Option<&'a Picture>) -> PixelUnpackData<'a> {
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
        PixelUnpackData::Slice(picture.map(|picture| picture.pixels().as_flattened()))
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        // SAFETY: this is the texture's only owner.
        unsafe { self.gpu.raw().delete_texture(self.handle) };
    }
}
