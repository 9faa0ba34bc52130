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

impl Wrap {
    /// The same as [`Sampling::wrapped`], along one side.
    #[inline(always)]
    fn applied(self, at: i32, side: u32) -> u32 {
        let side = side as i32;
        let within = match self {
            _ if (0..side).contains(&at) => at,
            Self::Repeat => at.rem_euclid(side),
            Self::Clamp => at.clamp(0, side - 1),
            Self::Mirror => at.rem_euclid(2 * side).min(2 * side - 1 - at.rem_euclid(2 * side)),
        };
        within as u32
    }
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
    #[inline(always)]
    pub(crate) fn wrapped(self, texel: IVec2, size: UVec2) -> UVec2 {
        UVec2::new(self.wrap[0].applied(texel.x, size.x), self.wrap[1].applied(texel.y, size.y))
    }
}

/// Without SSE 4, `f32::floor` is a call that takes as long as the rest of a lookup.
#[inline]
pub(super) fn floor(point: Vec2) -> IVec2 {
    let truncated = point.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_ivec2();
    truncated - IVec2::from(truncated.as_vec2().cmpgt(point))
}
