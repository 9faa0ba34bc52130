use glam::{UVec2, Vec2};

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
    pub(crate) fn texel(self, uv: Vec2, size: UVec2) -> UVec2 {
        let within = |axis: usize| match self.wrap[axis] {
            Wrap::Repeat => uv[axis].rem_euclid(1.0),
            Wrap::Clamp => uv[axis],
            Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
        };
        (Vec2::new(within(0), within(1)) * size.as_vec2()).as_uvec2().min(size - 1)
    }
}
