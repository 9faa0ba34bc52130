#version 330 core
#include "impostor.glsl"
#include "record.glsl"

uniform vec4 sphere;   // Around the mesh: its centre and radius.
uniform vec4 eye;      // Homogeneous, so that it is a direction for an orthographic camera.
uniform vec4 viewport; // Its middle, and half its size.

flat out uint packed_color;
flat out int first_texel;
flat out vec2 middle;      // Of the picture, in the framebuffer.
flat out vec4 to_picture;  // A 2 by 2 matrix, from pixels to the picture's -1 to 1.
flat out vec4 depth_plane; // From a place in the picture, its depth there, and 1.
flat out vec3 light;       // In the mesh's own coordinates, scaled by the normal matrix.
flat out vec3 normal_scale;
flat out float pixel_size; // In radii.
invariant gl_Position;

int nearest_direction(vec3 toward_eye) {
    vec2 flat_place = toward_eye.xz / max(dot(abs(toward_eye), vec3(1.0)), 1e-36);
    if (toward_eye.y < 0.0) {
        flat_place = (1.0 - abs(flat_place.yx)) * (2.0 * step(0.0, flat_place) - 1.0);
    }
    ivec2 node = ivec2((flat_place + 1.0) * (0.5 * float(directions - 1)) + 0.5);
    return node.y * directions + node.x;
}

void main() {
    Record entity = read_record();
    // Brought near 1 first, so that no product of a tiny or huge entity leaves a float's range.
    vec3 spans = abs(entity.axes[0]) + abs(entity.axes[1]) + abs(entity.axes[2]);
    mat3 normal_matrix = handedness * cofactors(entity.axes / max(spans.x + spans.y + spans.z, 1e-36));
    vec3 centre = entity.axes * sphere.xyz + entity.place;
    int header = nearest_direction((eye.xyz - eye.w * centre) * normal_matrix) * (side * side + 2);
    vec4 right = uintBitsToFloat(texelFetch(impostor, header));
    vec4 up = uintBitsToFloat(texelFetch(impostor, header + 1));
    vec3 toward_eye = sphere.w * cross(normalize(right.xyz), normalize(up.xyz));

    // So small a thing sees the projection as linear: each axis becomes a vector on screen.
    vec3 in_mesh = sphere.xyz + right.xyz * right.w + up.xyz * up.w;
    vec3 placed = place_point(entity, in_mesh);
    mat3 axes = entity.axes * mat3(right.xyz, up.xyz, toward_eye);
#ifdef VERTEX_HOOK
    // The hook is taken as linear too, so the picture sways and shifts with the mesh.
    axes[0] = place_point(entity, in_mesh + right.xyz) - placed;
    axes[1] = place_point(entity, in_mesh + up.xyz) - placed;
#endif
    vec4 clip = view_projection * vec4(placed, 1.0);
    vec3 at = clip.xyz / clip.w;
    mat3x4 in_clip = mat3x4(view_projection) * axes;
    mat3 on_screen = (mat3(in_clip) - outerProduct(at, vec3(in_clip[0].w, in_clip[1].w, in_clip[2].w))) / clip.w;
    mat2 to_pixels = mat2(on_screen[0].xy * viewport.zw, on_screen[1].xy * viewport.zw);
    mat2 inverted = inverse(to_pixels);

    packed_color = entity.color;
    first_texel = header + 2;
    middle = viewport.xy + at.xy * viewport.zw;
    to_picture = vec4(inverted[0], inverted[1]);
    depth_plane = 0.5 * vec4(on_screen[0].z, on_screen[1].z, on_screen[2].z, at.z + 1.0);
    light = toward_light * normal_matrix;
    normal_scale = vec3(length(normal_matrix[0]), length(normal_matrix[1]), length(normal_matrix[2]));
    pixel_size = length(right.xyz) / (sphere.w * length(to_pixels[0]));

    // GL may drop a point whose centre is off screen. Pulled just inside, it still covers the part
    // of the picture that shows.
    vec2 reach = abs(to_pixels[0]) + abs(to_pixels[1]);
    gl_PointSize = 2.0 * max(reach.x, reach.y) + 0.125;
    gl_Position = vec4(clamp(at.xy, -0.99999, 0.99999), clip.w > 0.0 ? 0.0 : 2.0, 1.0);
}
