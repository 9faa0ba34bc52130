// Whether a pixel's ray strikes a cube, and the colour that it finds there.
#include "palette.glsl"
#include "ray.glsl"
#include "snap.glsl"

bool strikes(vec3 origin, vec3 centre) {
#ifdef SNAP_OUTLINE
    origin = snapped_origin(origin, centre);
#endif
    Crossing cube = cross_cube(origin, centre);
    return entry(cube) <= departure(cube);
}

vec4 struck_color(vec3 origin, vec3 centre) {
#if defined(SNAP_OUTLINE) || defined(SNAP_SHADING)
    vec3 snapped = snapped_origin(origin, centre);
#else
    vec3 snapped = origin;
#endif
#ifdef SNAP_SHADING
    origin = snapped;
#endif
    // The axis entered last is the face that the ray strikes.
    Crossing cube = cross_cube(snapped, centre);
    float light = entry(cube) == cube.enter.y ? face_light(vec3(0.0, -away.y, 0.0))
                : entry(cube) == cube.enter.x ? face_light(vec3(-away.x, 0.0, 0.0))
                                              : face_light(vec3(0.0, 0.0, -away.z));
    vec3 world = entry_point(origin, centre);
    return cube_color(world, world - centre, light);
}
