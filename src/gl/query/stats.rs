/// A figure that the GPU may not have reported yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// A query's result is not available yet.
    Pending,
    /// The figure.
    Ready(u64),
}

/// What one frame did. `N` is [`Count`] for a frame that may still be on the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats<N = u64> {
    /// The frame's number, from 0.
    pub frame: u64,
    /// Every draw of the frame, inside the scene pass or not.
    pub draws: u64,
    /// The draws of the scene pass, which the next eight fields also describe.
    pub draw_calls: u64,
    /// Draws that carried more than one instance.
    pub instanced_draws: N,
    /// Instances carried. A plain draw carries one.
    pub instances: N,
    /// Objects neither hidden nor culled: the draws it would take without instancing.
    pub submitted_draws: N,
    /// Groups of two or more such objects, or 0 with grouping off.
    pub instance_groups: N,
    /// `GL_PRIMITIVES_GENERATED`, or 0 where counting them was turned off.
    pub primitives: N,
    /// The triangles of those draws.
    pub triangles: u64,
    /// The triangles that the same objects have at full detail.
    pub full_detail_triangles: u64,
    /// Bytes written to buffers.
    pub uploaded_bytes: u64,
    /// The time taken to issue the frame.
    pub cpu_ms: f64,
    /// The time the GPU took. `None` until it is known, and where the timer cannot be trusted.
    pub gpu_ms: Option<f64>,
}

impl FrameStats {
    /// The same frame, less what its queries have yet to report.
    pub(super) fn before_results(self, awaits_live_count: bool) -> FrameStats<Count> {
        let counted =
            |figure| if awaits_live_count { Count::Pending } else { Count::Ready(figure) };
        FrameStats {
            frame: self.frame,
            draws: self.draws,
            draw_calls: self.draw_calls,
            instanced_draws: counted(self.instanced_draws),
            instances: counted(self.instances),
            submitted_draws: counted(self.submitted_draws),
            instance_groups: counted(self.instance_groups),
            primitives: Count::Pending,
            triangles: self.triangles,
            full_detail_triangles: self.full_detail_triangles,
            uploaded_bytes: self.uploaded_bytes,
            cpu_ms: self.cpu_ms,
            gpu_ms: None,
        }
    }
}

/// What a scene set out to draw, which GL cannot tell from the draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Submitted {
    /// Objects neither hidden nor culled.
    pub objects: u64,
    /// Groups of two or more of them that share draws.
    pub groups: u64,
}

/// Running totals, raised where the calls are issued.
#[derive(Clone, Copy, Default)]
pub(in crate::gl) struct Counters {
    pub draws: u64,
    pub instanced_draws: u64,
    pub instances: u64,
    pub triangles: u64,
    pub uploaded_bytes: u64,
}

impl Counters {
    pub fn add_draw(&mut self, instances: u64, triangles_each: u64) {
        self.triangles += instances * triangles_each;
        self.draws += 1;
        self.instanced_draws += u64::from(instances > 1);
        self.instances += instances;
    }
}
