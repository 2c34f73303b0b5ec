#include "renderer.h"

#include "host/base/error.h"

#define GLSL(...) #__VA_ARGS__

// clang-format off
static const char common[] = "#version 330 core\n" GLSL(
    uniform mat4 view, projection;
    uniform vec2 pixels;
    uniform float time;
    uniform bool is_light;
    // Its alpha says how much of the vertices' own colour it replaces.
    uniform vec4 tint;
    // Of a mark: the least in pixels, and on a rod the factor on that of the rod.
    uniform vec2 radii;

    // The lights move with the camera, so that no side of a mesh is dark.
    vec3 lit(vec3 colour, vec3 normal, float sun) {
        const vec3 key = normalize(vec3(-0.45, 0.65, 0.6)), fill = normalize(vec3(0.8, -0.1, 0.5));
        float light = 0.13 + 0.05 * normal.y + 0.85 * max(dot(normal, key), 0.0) +
                      0.2 * max(dot(normal, fill), 0.0);
        if (is_light)
            light = 0.16 + 0.07 * normal.y + 0.72 * sun * max(dot(normal, key), 0.0) +
                    0.2 * max(dot(normal, fill), 0.0) + 0.2 * max(normal.z, 0.0);
        float gloss = (is_light ? 0.04 * sun : 0.1) *
                      pow(max(dot(normal, normalize(key + vec3(0, 0, 1))), 0.0), 40.0);
        return pow(pow(colour, vec3(2.2)) * light + gloss, vec3(1.0 / 2.2));
    }
);

static const char background_vertex[] = GLSL(
    out float height;
    void main() {
        gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);
        height = 0.5 + 0.5 * gl_Position.y;
    }
);

static const char background_fragment[] = GLSL(
    in float height;
    out vec4 pixel;
    void main() {
        vec3 dark = mix(vec3(0.09, 0.10, 0.12), vec3(0.21, 0.23, 0.27), height);
        pixel = vec4(is_light ? vec3(1) : dark, 0);
    }
);

static const char mesh_vertex[] = GLSL(
    layout(location = 0) in vec3 start;
    layout(location = 1) in vec3 end;
    layout(location = 2) in vec3 start_normal;
    layout(location = 3) in vec3 end_normal;
    layout(location = 4) in float radius;
    layout(location = 5) in vec4 colour;
    out Vertex { vec3 place; vec4 normal; vec4 colour; float radius; } vertex;
    invariant gl_Position;
    void main() {
        vec3 normal = mat3(view) * mix(start_normal, end_normal, time);
        vertex.place = (view * vec4(mix(start, end, time), 1)).xyz;
        vertex.normal = vec4(normal, length(normal));
        vertex.colour = vec4(mix(colour.rgb, tint.rgb, tint.a), colour.a);
        vertex.radius = radius;
        gl_Position = projection * vec4(vertex.place, 1);
    }
);

static const char surface_fragment[] = GLSL(
    in Vertex { vec3 place; vec4 normal; vec4 colour; float radius; } vertex;
    out vec4 pixel;
    uniform mat4 to_light;
    uniform sampler2DShadow shadows;
    // The share of the key light that arrives, from a spiral of samples that follows the surface.
    float sunlight(vec3 normal) {
        vec3 facing = normalize(mat3(to_light) * normal);
        vec3 spot = 0.5 + 0.5 * (to_light * vec4(vertex.place, 1)).xyz + 0.0012 * facing;
        vec2 slope = facing.xy / max(-facing.z, 0.2);
        float sum = 0.0;
        for (int i = 0; i < 48; i++) {
            vec2 aside = 0.005 * sqrt((i + 0.5) / 48.0) * vec2(cos(2.4 * i), sin(2.4 * i));
            sum += texture(shadows, spot + vec3(aside, dot(aside, slope) - 0.5 * length(aside)));
        }
        return sum / 48.0;
    }
    void main() {
        // Towards a crease the smooth normal fades, and the face's own takes its place.
        vec3 face = normalize(cross(normalize(dFdx(vertex.place)), normalize(dFdy(vertex.place))));
        vec3 rounded = gl_FrontFacing ? vertex.normal.xyz : -vertex.normal.xyz;
        vec3 normal = normalize(rounded + max(1.0 - vertex.normal.w, 1e-3) * face);
        // The back is paler, so that folds and crossings stand out.
        float paleness = gl_FrontFacing ? 0.0 : 0.3 * vertex.colour.a * (1.0 - tint.a);
        vec3 colour = mix(vertex.colour.rgb, vec3(0.9), paleness);
        pixel = vec4(lit(colour, normal, is_light ? sunlight(normal) : 1.0), vertex.colour.a);
    }
);

static const char plain_fragment[] = GLSL(
    out vec4 pixel;
    void main() { pixel = tint; }
);

// A rod is a rectangle on the screen, out of which the fragments cut a capsule.
static const char rod_geometry[] = GLSL(
    const float rod_pixels = 3.0;
    layout(lines) in;
    layout(triangle_strip, max_vertices = 4) out;
    in Vertex { vec3 place; vec4 normal; vec4 colour; float radius; } ends[];
    noperspective out vec2 offset;
    flat out vec3 axis;
    flat out vec4 depths;
    out vec4 colour;
    void main() {
        if (gl_in[0].gl_Position.w <= 0.0 || gl_in[1].gl_Position.w <= 0.0) return;
        float focal = 0.5 * pixels.y * projection[1][1], radius = radii.x;
        vec2 centres[2];
        for (int i = 0; i < 2; i++) {
            centres[i] = 0.5 * pixels * gl_in[i].gl_Position.xy / gl_in[i].gl_Position.w;
            float own = max(rod_pixels, ends[i].radius * focal / gl_in[i].gl_Position.w);
            if (min(ends[0].radius, ends[1].radius) >= 0.0) radius = max(radius, radii.y * own);
        }
        float span = distance(centres[0], centres[1]);
        vec2 along = span > 1e-3 ? (centres[1] - centres[0]) / span : vec2(1, 0);
        // Of each end's centre, and of the nearest point of its ball. A mark stands out farther.
        vec4 reach;
        for (int i = 0; i < 4; i++) {
            float lift = (i / 2 + tint.a) * radius / focal;
            vec4 point = projection * vec4(ends[i % 2].place * max(1.0 - lift, 0.5), 1);
            reach[i] = 0.5 + 0.5 * point.z / point.w;
        }
        for (int corner = 0; corner < 4; corner++) {
            int i = corner / 2;
            vec2 outwards = vec2(2 * i - 1, 2 * (corner % 2) - 1);
            vec2 spot = centres[i] + radius * mat2(along, -along.y, along.x) * outwards;
            gl_Position = vec4(2.0 * spot / pixels, 2.0 * reach[i] - 1.0, 1);
            depths = reach;
            offset = outwards + vec2(i * span / radius, 0);
            axis = vec3(along, span / radius);
            colour = ends[i].colour;
            EmitVertex();
        }
    }
);

static const char rod_fragment[] = GLSL(
    noperspective in vec2 offset;
    flat in vec3 axis;
    flat in vec4 depths;
    in vec4 colour;
    out vec4 pixel;
    void main() {
        vec2 radial = offset - vec2(clamp(offset.x, 0.0, axis.z), 0);
        float height = 1.0 - dot(radial, radial);
        if (height < 0.0) discard;
        vec3 normal = vec3(mat2(axis.xy, -axis.y, axis.x) * radial, sqrt(height));
        vec2 range = mix(depths.xz, depths.yw, clamp(offset.x / max(axis.z, 1e-6), 0.0, 1.0));
        gl_FragDepth = mix(range.x, range.y, normal.z);
        pixel = vec4(mix(lit(colour.rgb, normal, 1.0), colour.rgb, 0.6 * tint.a), colour.a);
    }
);
// clang-format on

static bk_status attach(GLuint program, GLenum stage, const char *body, bk_error *error) {
    if (!body) return BK_OK;
    const GLuint part = glCreateShader(stage);
    glShaderSource(part, 2, (const char *[]){common, body}, NULL);
    glCompileShader(part);
    glAttachShader(program, part);
    GLint is_compiled = 0;
    char log[256] = "";
    glGetShaderiv(part, GL_COMPILE_STATUS, &is_compiled);
    glGetShaderInfoLog(part, sizeof log, NULL, log);
    glDeleteShader(part);
    if (is_compiled) return BK_OK;
    return BK_FAIL(error, BK_ERROR_DEVICE, NULL, "OpenGL cannot compile a shader: %s", log);
}

bk_status shaders_build(GLuint programs[SHADER_COUNT], bk_error *error) {
    static const GLenum stages[] = {GL_VERTEX_SHADER, GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER};
    static const char *const bodies[SHADER_COUNT][3] = {
        [SHADER_BACKGROUND] = {background_vertex, NULL, background_fragment},
        [SHADER_SURFACE] = {mesh_vertex, NULL, surface_fragment},
        [SHADER_PLAIN] = {mesh_vertex, NULL, plain_fragment},
        [SHADER_ROD] = {mesh_vertex, rod_geometry, rod_fragment}};
    for (int i = 0; i < SHADER_COUNT; i++) {
        programs[i] = glCreateProgram();
        for (int k = 0; k < 3; k++) BK_TRY(attach(programs[i], stages[k], bodies[i][k], error));
        glLinkProgram(programs[i]);
        GLint is_linked = 0;
        char log[256] = "";
        glGetProgramiv(programs[i], GL_LINK_STATUS, &is_linked);
        glGetProgramInfoLog(programs[i], sizeof log, NULL, log);
        if (!is_linked)
            return BK_FAIL(error, BK_ERROR_DEVICE, NULL, "OpenGL cannot link a shader: %s", log);
    }
    return BK_OK;
}
