#version 330 core
// One instance for each particle, living or not: OpenGL 3.3 cannot take a count from the GPU.
#include "particle_state.glsl"

uniform mat4 view;
uniform mat4 projection;
uniform float size;
uniform vec3 launch_color;
uniform vec3 landing_color;

out vec2 offset;
flat out vec3 color;

void main() {
    Particle self = particle(uint(gl_InstanceID));
    // One triangle around the unit circle.
    offset = gl_VertexID == 0 ? vec2(0.0, 2.0) : vec2(gl_VertexID == 1 ? -1.7321 : 1.7321, -1.0);
    color = mix(launch_color, landing_color, self.progress);

    vec4 corner = view * vec4(self.position, 1.0) + vec4(0.5 * size * offset, 0.0, 0.0);
    gl_Position = self.alive ? projection * corner : vec4(2.0, 2.0, 2.0, 1.0);
}
