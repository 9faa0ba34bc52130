use glam::{IVec2, UVec2, Vec2};

/// What a texture shows beyond its edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// Itself again.
    #[default]
    Repeat,
    /// Its edge, drawn out.
    Clamp,
    /// Its mirror image.
    Mirror,
}

/// How a texture is read. The default repeats it, and blends its texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Across, and down.
    pub wrap: [Wrap; 2],
    /// Close up, each texel is a sharp square.
    pub nearest: bool,
    /// The coarsest mipmap that may be read, where 0 is the picture itself. It keeps the colours
    /// of an atlas from running together in the distance. `None` allows them all.
    pub max_mip_level: Option<u8>,
}

impl Sampling {
    /// The texel that `uv` falls in, in a texture of this size.
    #[inline]
    pub(crate) fn texel(self, uv: Vec2, size: UVec2) -> UVec2 {
        self.wrapped(floor(uv * size.as_vec2()), size)
    }

    /// The texel that shows at a column and a row that may be beyond the edge.
    #[inline]
    pub(crate) fn wrapped(self, texel: IVec2, size: UVec2) -> UVec2 {
        let within = |axis: usize| {
            let (at, size) = (texel[axis], size[axis] as i32);
            match self.wrap[axis] {
                _ if (0..size).contains(&at) => at,
                Wrap::Repeat => at.rem_euclid(size),
                Wrap::Clamp => at.clamp(0, size - 1),
                Wrap::Mirror => at.rem_euclid(2 * size).min(2 * size - 1 - at.rem_euclid(2 * size)),
            }
        };
        IVec2::new(within(0), within(1)).as_uvec2()
    }
}

/// Without SSE 4, `f32::floor` is a call that takes as long as the rest of a lookup.
#[inline]
pub(super) fn floor(point: Vec2) -> IVec2 {
    let truncated = point.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_ivec2();
    truncated - IVec2::from(truncated.as_vec2().cmpgt(point))
}
