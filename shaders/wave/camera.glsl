uniform mat4 camera;

// Where a point of the world falls in the viewport, from -1 to 1.
vec2 on_screen(vec3 world) {
    return (camera * vec4(world, 1.0)).xy;
}
