//! Depth textures that are drawn into, and then read with comparisons: what shadow maps are.

use super::{Gpu, Rect, capabilities::require_sides};
use crate::{Error, Result};
use glam::{UVec2, UVec3, Vec3Swizzles};
use glow::{DEPTH_ATTACHMENT, FRAMEBUFFER, HasContext, TEXTURE_2D_ARRAY};
use std::cell::Cell;

/// An array texture of 16-bit depths, for a `sampler2DArrayShadow`, and a framebuffer for its
/// layers.
pub struct DepthArray {
    gpu: Gpu,
    texture: glow::Texture,
    framebuffer: glow::Framebuffer,
    /// The width, the height and the number of layers.
    size: UVec3,
    unit: u8,
    /// For each layer, the size of the corner outside of which it is clear.
    drawn: Vec<Cell<UVec2>>,
}

impl DepthArray {
    /// It is only ever bound to the texture `unit`. Its depths are undefined until they are drawn.
    pub fn new(gpu: &Gpu, label: &str, size: UVec3, unit: u8) -> Result<Self> {
        require_sides(label, size.xy(), gpu.capabilities().max_texture_side)?;
        let gl = gpu.raw();
        // SAFETY: these take no arguments.
        let (texture, framebuffer) = unsafe {
            (gl.create_texture().map_err(Error::Gl)?, gl.create_framebuffer().map_err(Error::Gl)?)
        };
        let drawn = vec![Cell::new(size.xy()); size.z as usize];
        let array = Self { gpu: gpu.clone(), texture, framebuffer, size, unit, drawn };
        array.bind();
        gpu.label(glow::TEXTURE, texture.0, label);
        let [width, height, layers] = size.as_ivec3().to_array();
        // SAFETY: with no unpack buffer and no pixels, this allocates on the GPU only.
        gpu.allocating(label, |gl| unsafe {
            for (name, value) in [
                (glow::TEXTURE_MIN_FILTER, glow::LINEAR),
                (glow::TEXTURE_MAG_FILTER, glow::LINEAR),
                (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
                (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
                (glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE),
            ] {
                gl.tex_parameter_i32(TEXTURE_2D_ARRAY, name, value as i32);
            }
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
            gl.tex_image_3d(
                TEXTURE_2D_ARRAY,
                0,
                glow::DEPTH_COMPONENT16 as i32,
                width,
                height,
                layers,
                0,
                glow::DEPTH_COMPONENT,
                glow::UNSIGNED_SHORT,
                glow::PixelUnpackData::Slice(None),
            );
        })?;
        // SAFETY: sets state only.
        array.while_bound(|| unsafe {
            gpu.label(FRAMEBUFFER, framebuffer.0, label);
            gl.draw_buffer(glow::NONE);
            gl.read_buffer(glow::NONE);
        });
        Ok(array)
    }

    pub fn size(&self) -> UVec3 {
        self.size
    }

    /// Binds the texture to its unit, which becomes the active one.
    pub fn bind(&self) {
        let gl = self.gpu.raw();
        // SAFETY: the texture is alive.
        unsafe {
            gl.active_texture(glow::TEXTURE0 + u32::from(self.unit));
            gl.bind_sampler(self.unit.into(), None);
            gl.bind_texture(TEXTURE_2D_ARRAY, Some(self.texture));
        }
    }

    /// Clears a layer, and sends the draws of `draw` to its corner that is `area` in size.
    ///
    /// What is before the near plane is flattened onto it, and not clipped. Each triangle is pushed
    /// back by `slope_bias` times what its depth changes by from one texel to the next.
    pub fn draw_into<T>(
        &self,
        layer: u32,
        area: UVec2,
        slope_bias: f32,
        draw: impl FnOnce() -> T,
    ) -> T {
        let (gpu, gl, mut depth_range) = (&self.gpu, self.gpu.raw(), [0.0, 1.0]);
        let switch = |on| {
            gpu.set_enabled(glow::DEPTH_CLAMP, on);
            gpu.set_enabled(glow::POLYGON_OFFSET_FILL, on);
        };
        self.while_bound(|| {
            // The scissor keeps the clear to what needs it, which is often a small part.
            gpu.viewport(Rect::from(self.drawn[layer as usize].replace(area)));
            switch(true);
            // SAFETY: the texture is alive, the depth range is two floats, and a depth is one.
            unsafe {
                let texture = Some(self.texture);
                gl.framebuffer_texture_layer(FRAMEBUFFER, DEPTH_ATTACHMENT, texture, 0, layer as _);
                gl.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut depth_range);
                gl.depth_range_f64(0.0, 1.0);
                gl.polygon_offset(slope_bias, 0.0);
                gl.depth_mask(true);
                gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[1.0]);
            }
            gpu.viewport(Rect::from(area));
            let result = draw();
            switch(false);
            // SAFETY: sets state only.
            unsafe { gl.depth_range_f64(depth_range[0].into(), depth_range[1].into()) };
            result
        })
    }

    /// Afterwards the caller's framebuffers are bound again, with their convention of depth.
    fn while_bound<T>(&self, work: impl FnOnce() -> T) -> T {
        let (gpu, gl) = (&self.gpu, self.gpu.raw());
        // SAFETY: reads state only.
        let [drawn, read] = [glow::DRAW_FRAMEBUFFER_BINDING, glow::READ_FRAMEBUFFER_BINDING]
            .map(|name| unsafe { gl.get_parameter_framebuffer(name) });
        let was_reversed = gpu.depth_is_reversed();
        gpu.bind_framebuffer(Some(self.framebuffer), false);
        let result = work();
        gpu.bind_framebuffer(drawn, was_reversed);
        // SAFETY: it was bound a moment ago.
        unsafe { gl.bind_framebuffer(glow::READ_FRAMEBUFFER, read) };
        result
    }
}

impl Drop for DepthArray {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of both.
        unsafe {
            self.gpu.raw().delete_framebuffer(self.framebuffer);
            self.gpu.raw().delete_texture(self.texture);
        }
    }
}
