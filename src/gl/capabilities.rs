use crate::{Error, Result};
use glam::UVec2;
use glow::HasContext;

/// The driver's identity, its limits, and the optional features that this library uses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// `GL_VENDOR`.
    pub vendor: String,
    /// `GL_RENDERER`.
    pub renderer: String,
    /// `GL_VERSION`.
    pub version: String,
    /// `GL_SHADING_LANGUAGE_VERSION`.
    pub glsl_version: String,
    /// The driver rasterises on the CPU. Its timer queries miss most of a frame's cost.
    pub software: bool,
    /// `GL_KHR_debug`: driver messages, object labels and debug groups.
    pub khr_debug: bool,
    /// `GL_ARB_base_instance`: a draw can start part-way through an instance buffer.
    pub base_instance: bool,
    /// `GL_ARB_clip_control`: a [`Target`](super::Target) can have reversed depth. glow lacks the
    /// call, so this is false for a context adopted with [`Gpu::from_glow`](super::Gpu::from_glow).
    pub clip_control: bool,
    /// apitrace or RenderDoc is recording the calls.
    pub traced: bool,
    /// The longest side of a texture.
    pub max_texture_side: u32,
    /// The longest side of a [`Target`](super::Target).
    pub max_target_side: u32,
    /// How much of a [`BufferTexture`](super::BufferTexture) can be read: at least 65,536.
    pub max_buffer_texels: u32,
    /// How many attribute locations there are.
    pub max_attributes: u32,
    /// `GL_SUBPIXEL_BITS`: a lower bound on the rasteriser's precision.
    pub subpixel_bits: u32,
    /// The widest point, in pixels.
    pub max_point_size: f32,
}

pub(super) fn has_khr_debug(gl: &glow::Context) -> bool {
    gl.supported_extensions().contains("GL_KHR_debug")
}

/// `glClipControl`.
pub(super) type ClipControl = unsafe extern "system" fn(origin: u32, depth: u32);

/// # Safety
///
/// `load` must give the functions of the context behind `gl`.
#[cfg(feature = "headless")]
pub(super) unsafe fn load_clip_control(
    gl: &glow::Context,
    load: impl FnOnce(&std::ffi::CStr) -> *const std::ffi::c_void,
) -> Option<ClipControl> {
    // A loader may return an address for any name, so only the extension says that it works.
    if !gl.supported_extensions().contains("GL_ARB_clip_control") {
        return None;
    }
    // SAFETY: this is the extension's signature, and a null address becomes `None`.
    unsafe { std::mem::transmute(load(c"glClipControl")) }
}

/// Refuses a picture that is empty, or has a side over `limit`.
pub(super) fn require_sides(what: &str, size: UVec2, limit: u32) -> Result<()> {
    if size.min_element() == 0 || size.max_element() > limit {
        let rule = format!("a side must be 1 to {limit} pixels on this GPU");
        return Err(Error::Invalid(format!("{what} is {}x{}: {rule}", size.x, size.y)));
    }
    Ok(())
}

impl Capabilities {
    /// # Safety
    ///
    /// The context must be current.
    pub(super) unsafe fn detect(gl: &glow::Context, clip_control: bool) -> Self {
        let has = |extension: &str| gl.supported_extensions().contains(extension);
        // SAFETY: each name is of the type that it is read as.
        let text = |name| unsafe { gl.get_parameter_string(name) };
        // SAFETY: as above.
        let number = |name| unsafe { gl.get_parameter_i32(name) as u32 };
        let mut point_sizes = [1.0; 2];
        // SAFETY: the range is two floats.
        unsafe { gl.get_parameter_f32_slice(glow::POINT_SIZE_RANGE, &mut point_sizes) };

        let renderer = text(glow::RENDERER);
        Self {
            vendor: text(glow::VENDOR),
            version: text(glow::VERSION),
            glsl_version: text(glow::SHADING_LANGUAGE_VERSION),
            software: ["llvmpipe", "softpipe", "SwiftShader"].iter().any(|s| renderer.contains(s)),
            renderer,
            khr_debug: has_khr_debug(gl),
            base_instance: has("GL_ARB_base_instance"),
            clip_control,
            // No driver has these: apitrace adds the first, RenderDoc the second.
            traced: has("GL_GREMEDY_frame_terminator") || has("GL_EXT_debug_tool"),
            max_texture_side: number(glow::MAX_TEXTURE_SIZE),
            max_target_side: number(glow::MAX_RENDERBUFFER_SIZE),
            max_buffer_texels: number(glow::MAX_TEXTURE_BUFFER_SIZE),
            max_attributes: number(glow::MAX_VERTEX_ATTRIBS),
            subpixel_bits: number(glow::SUBPIXEL_BITS),
            max_point_size: point_sizes[1],
        }
    }

    pub(super) fn require_floor(&self, gl: &glow::Context) -> Result<()> {
        let version = gl.version();
        if version.is_embedded || (version.major, version.minor) < (3, 3) {
            let cause = format!("OpenGL 3.3 is needed, not {}", self.version);
            return Err(Error::Context(cause.into()));
        }
        Ok(())
    }
}
