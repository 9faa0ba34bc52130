// The colour that a ray finds on a cube.
#include "palette.glsl"
#include "ray.glsl"

vec4 hit_color(vec3 origin, vec3 centre) {
    // The slab entered last is the face that the ray hits.
    Slabs cube = cube_slabs(origin, centre);
    float along = entry_distance(cube);
    float light = along == cube.enter.y ? face_light(vec3(0.0, -away.y, 0.0))
                : along == cube.enter.x ? face_light(vec3(-away.x, 0.0, 0.0))
                                        : face_light(vec3(0.0, 0.0, -away.z));
    vec3 world = origin + along * forward;
    return cube_color(world, world - centre, light);
}
