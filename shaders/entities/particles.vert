#version 330 core
// One instance for each particle, living or not: OpenGL 3.3 cannot take a count from the GPU.
#include "color.glsl"
#include "fog.glsl"
#include "particle_state.glsl"
#include "sun_space.glsl"

uniform mat4 view;
uniform mat4 projection;
uniform bool has_fog;
uniform vec3 from_origin; // The emitter's place, as fog takes it.
uniform float size;
uniform vec3 launch_color;
uniform vec3 landing_color;

out vec2 offset;
flat out vec3 color;
flat out vec3 rim_color;

void main() {
    Particle self = particle(uint(gl_InstanceID));
    // One triangle around the unit circle.
    offset = gl_VertexID == 0 ? vec2(0.0, 2.0) : vec2(gl_VertexID == 1 ? -1.7321 : 1.7321, -1.0);
    color = mix(launch_color, landing_color, self.progress);
    rim_color = 0.65 * color;
    if (has_fog) {
        float clearness = ic_clearness_at(mat3(ic_to_sun) * (from_origin + self.position));
        color = ic_encode(mix(ic_fog_color, ic_decode(color), clearness));
        rim_color = ic_encode(mix(ic_fog_color, ic_decode(rim_color), clearness));
    }

    vec4 corner = view * vec4(self.position, 1.0) + vec4(0.5 * size * offset, 0.0, 0.0);
    gl_Position = self.alive ? projection * corner : vec4(2.0, 2.0, 2.0, 1.0);
}
