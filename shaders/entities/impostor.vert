#version 330 core
#include "color.glsl"
#include "fog.glsl"
#include "impostor.glsl"
#include "record.glsl"
#include "sun_space.glsl"

uniform usamplerBuffer ic_frames; // For each picture, the transform from it to the model.
uniform int ic_first_key;         // After those, a key for each point at each even step of a clip.
uniform int ic_steps;
uniform int ic_points;
uniform vec3 ic_centre;           // These two give the model's box.
uniform vec3 ic_half_size;
uniform vec4 ic_eye;              // Homogeneous, so that it is a direction for an orthographic camera.
uniform vec4 ic_viewport;         // Its middle, and half its size.
uniform vec2 ic_to_depth;         // The scale and the offset from normalised z to depth.
uniform float ic_point_margin;
uniform vec3 ic_material_color;

flat out uint ic_packed_tint;      // 10 bits each of the square roots of linear light, and the layer.
flat out uint ic_first_texel;      // 16 bits each of x and y.
flat out vec4 ic_to_picture;       // A 2 by 2 matrix, from pixels to the picture's -1 to 1.
flat out vec4 ic_middle_parallax;  // The picture's middle in pixels, and its shift at a height of 1.
flat out vec4 ic_depth_plane;      // From a point on the picture's plane, a height, and 1.
flat out vec3 ic_light;            // In the model's coordinates, scaled by the normal matrix.
flat out vec3 ic_up;               // Likewise.
flat out vec3 ic_normal_scale;
flat out vec4 ic_middle_in_sun;    // As `sun_space.glsl` says, and then clip w.
flat out mat3 ic_axes_in_sun;
flat out float ic_clearness;
// Only a surface shader reads these.
flat out mat4x3 ic_picture_to_world;
flat out mat3 ic_normal_to_world;
invariant gl_Position;

int ic_nearest_view(vec3 toward_eye) {
    vec3 size = abs(toward_eye);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    vec3 turned = axis == 0 ? toward_eye : axis == 1 ? toward_eye.yzx : toward_eye.zxy;
    vec2 on_face = turned.yz / max(abs(turned.x), 1e-36);
    // The cells are narrowest beside the axis planes, where a model's look changes fastest.
    vec2 warped = sign(on_face) * sqrt(abs(on_face));
    ivec2 cell = clamp(ivec2((warped + 1.0) * (0.5 * float(ic_cells))), 0, ic_cells - 1);
    return ((2 * axis + int(turned.x < 0.0)) * ic_cells + cell.y) * ic_cells + cell.x;
}

// The cofactor matrix. The axes are brought near 1 first, or a tiny entity's products would vanish.
mat3 ic_normal_matrix(mat3 axes) {
    vec3 spans = abs(axes[0]) + abs(axes[1]) + abs(axes[2]);
    mat3 m = axes * (1.0 / max(spans.x + spans.y + spans.z, 1e-36));
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

void main() {
    ic_Record entity = ic_read_record();
    vec3 centre = entity.axes * ic_centre + (entity.translation - ic_origin);
    mat3 model_axes = entity.axes;
#ifdef IC_VERTEX_HOOK
    // The hook is taken as linear, through four points around the centre. So the picture sways with
    // the mesh, and is the one for the side that then faces the eye.
    vec3 spread = 0.5 * ic_half_size;
    vec3 a = ic_transform_point(entity, ic_centre + spread);
    vec3 b = ic_transform_point(entity, ic_centre + spread * vec3(1.0, -1.0, -1.0));
    vec3 c = ic_transform_point(entity, ic_centre + spread * vec3(-1.0, 1.0, -1.0));
    vec3 d = ic_transform_point(entity, ic_centre + spread * vec3(-1.0, -1.0, 1.0));
    centre = 0.25 * (a + b + c + d);
    model_axes = 0.25 * mat3((a - c + (b - d)) / spread.x, (a - b + (c - d)) / spread.y, (a - b + (d - c)) / spread.z);
#endif
    vec3 toward_eye = ic_eye.xyz - ic_eye.w * centre;
    vec3 middle = centre - model_axes * ic_centre;
    float handedness = ic_handedness;
    int view = 0;
#ifdef IC_ANIMATED
    // A key says which shape this point shows, and places that in the model.
    int moment = min(int(ic_phase(entity.playhead) * float(ic_steps)), ic_steps - 1);
    int key = ic_first_key + 4 * (moment * ic_points + (ic_points > 1 ? gl_VertexID : 0));
    mat3x4 placing = ic_transform_at(ic_frames, key);
    middle += model_axes * ic_translation(placing);
    model_axes *= mat3(placing);
    entity.axes *= mat3(placing);
    handedness *= ic_orientation_of(mat3(placing));
    view = int(uintBitsToFloat(texelFetch(ic_frames, key + 3).x));
#endif
    mat3 normal_matrix = handedness * ic_normal_matrix(entity.axes);
    view += ic_nearest_view(toward_eye * (handedness * ic_normal_matrix(model_axes)));
    mat3x4 frame = ic_transform_at(ic_frames, 3 * view);

    // So small a thing sees the projection as linear: each axis becomes a vector on screen.
    middle += model_axes * ic_translation(frame);
    mat3 axes = model_axes * mat3(frame);
    vec4 clip = ic_view_projection * vec4(middle, 1.0);
    vec3 at = clip.xyz / clip.w;
    mat3x4 in_clip = mat3x4(ic_view_projection) * axes;
    mat3 on_screen = (mat3(in_clip) - outerProduct(at, vec3(in_clip[0].w, in_clip[1].w, in_clip[2].w))) / clip.w;
    mat2 to_pixels = mat2(on_screen[0].xy * ic_viewport.zw, on_screen[1].xy * ic_viewport.zw);
    mat2 to_picture = inverse(to_pixels);
    vec2 shift = on_screen[2].xy * ic_viewport.zw;
    vec2 parallax = to_picture * shift;
    vec3 slopes = vec3(on_screen[0].z, on_screen[1].z, on_screen[2].z);

    float texels_per_pixel = 0.5 * float(ic_side) / max(length(to_pixels[0]), length(to_pixels[1]));
    int layer = min(int(dot(step(vec3(3.0, 12.0, 48.0), vec3(texels_per_pixel)), vec3(1.0))), ic_layers - 1);
    int row = int((float(view) + 0.5) / float(ic_columns));
    int column = view - row * ic_columns;
    ic_first_texel = uint((((row + layer * ic_rows) << 16) + column) * ic_side);
    vec3 tint = ic_decode(ic_unpack_bytes(entity.color).rgb / 255.0);
#ifdef IC_MATERIAL_COLOR
    tint *= ic_material_color;
#endif
    ivec3 roots = ivec3(min(sqrt(tint), 1.0) * 1023.0 + 0.5) << ivec3(0, 10, 20);
    ic_packed_tint = uint(roots.r | roots.g | roots.b | layer << 30);
    ic_data = entity.data;
    ic_to_picture = vec4(to_picture[0], to_picture[1]);
    ic_middle_parallax = vec4(ic_viewport.xy + at.xy * ic_viewport.zw, parallax);
    ic_depth_plane = ic_to_depth.x * vec4(slopes.xy, slopes.z - dot(slopes.xy, parallax), at.z);
    ic_depth_plane.w += ic_to_depth.y;
    // Its depth is in steps, which must not shadow the surface that they stand for.
    float step_size = 2.0 / float(ic_side) * max(length(axes[0]), length(axes[1]));
#ifdef IC_CASTER
    float slope = dot(abs(ic_depth_plane.xy * to_picture), vec2(1.0));
    ic_depth_plane.w += slope + ic_to_depth.x * (ic_view_projection * vec4(-step_size * ic_toward_light, 0.0)).z;
#endif
    ic_middle_in_sun = vec4(mat3(ic_to_sun) * (middle + step_size * ic_toward_light), clip.w);
    ic_axes_in_sun = mat3(ic_to_sun) * axes;
    ic_clearness = ic_clearness_at(mat3(ic_to_sun) * middle);
    ic_light = ic_toward_light * normal_matrix;
    ic_up = vec3(0.0, 1.0, 0.0) * normal_matrix;
    ic_normal_scale = vec3(length(normal_matrix[0]), length(normal_matrix[1]), length(normal_matrix[2]));
    ic_picture_to_world = mat4x3(axes[0], axes[1], axes[2], middle + ic_origin);
    ic_normal_to_world = normal_matrix;

    // GL may drop a point whose centre is off screen. Pulled just inside, it still covers the part
    // of the picture that shows.
    vec2 reach = abs(to_pixels[0]) + abs(to_pixels[1]) + abs(shift);
    gl_PointSize = 2.0 * max(reach.x, reach.y) + ic_point_margin;
    gl_Position = vec4(clamp(at.xy, -0.99999, 0.99999), clip.w > 0.0 ? 0.5 : 2.0, 1.0);
}
