#include "renderer.h"

#include "host/base/error.h"

enum { SHADOW_PIXELS = 2048 };

static const float no_tint[4] = {0}, wire_colour[4] = {0.03F, 0.05F, 0.09F, 0.5F};
static const float hit_face_colour[4] = {0.9F, 0.13F, 0.12F, 1};
static const float dark_pin_colour[4] = {0.15F, 0.15F, 0.15F, 1};

static const struct {
    float colour[4], pixels;
    float share; ///< Of a rod's own radius, so that a mark on a rod is not inside it.
} mark_styles[MARK_KINDS] = {[MARK_ZONE] = {{0}, 3, 1.05F},
                             [MARK_EDGE] = {{1, 0.72F, 0.1F, 1}, 0.9F, 1.05F},
                             [MARK_VERTEX] = {{1, 0.2F, 0.15F, 1}, 2.5F, 1.2F},
                             [MARK_PIN] = {{1, 1, 1, 1}, 3.5F, 1.2F},
                             [MARK_TANGLED] = {{1, 0.5F, 0.1F, 1}, 3, 1.2F},
                             [MARK_PINCHED] = {{1, 0.1F, 0.9F, 1}, 4, 1.2F}};

static void load_indices(index_buffer *buffer, const void *indices, size_t count) {
    if (!buffer->name) glGenBuffers(1, &buffer->name);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer->name);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof(uint32_t)), indices,
                 GL_STATIC_DRAW);
    buffer->count = (GLsizei)count;
}

static void describe_vertices(void) {
    static const struct {
        GLint size;
        GLenum type;
        size_t offset;
    } attributes[] = {{3, GL_FLOAT, offsetof(shot_vertex, position[0])},
                      {3, GL_FLOAT, offsetof(shot_vertex, position[1])},
                      {3, GL_FLOAT, offsetof(shot_vertex, normal[0])},
                      {3, GL_FLOAT, offsetof(shot_vertex, normal[1])},
                      {1, GL_FLOAT, offsetof(shot_vertex, radius)},
                      {4, GL_UNSIGNED_BYTE, offsetof(shot_vertex, colour)}};
    for (GLuint i = 0; i < sizeof attributes / sizeof *attributes; i++) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer.
        const void *offset = (const void *)attributes[i].offset;
        glEnableVertexAttribArray(i);
        glVertexAttribPointer(i, attributes[i].size, attributes[i].type, GL_TRUE,
                              sizeof(shot_vertex), offset);
    }
}

bk_status renderer_create(renderer *painter, const model *shape, bk_error *error) {
    *painter = (renderer){0};
    if (shape->triangles.count > INT32_MAX / 3 || shape->rods.count > INT32_MAX / 2)
        return BK_FAIL(error, BK_ERROR_DEVICE, NULL, "the mesh is too large for OpenGL");
    glGenVertexArrays(1, &painter->layout);
    glBindVertexArray(painter->layout);
    glGenBuffers(1, &painter->vertices);
    glBindBuffer(GL_ARRAY_BUFFER, painter->vertices);
    describe_vertices();
    load_indices(&painter->triangles, shape->triangles.indices, 3 * shape->triangles.count);
    load_indices(&painter->rods, shape->rods.data, 2 * shape->rods.count);
    return shaders_build(painter->programs, error);
}

bk_status renderer_load(renderer *painter, const model *shape, const shot *picture,
                        bk_error *error) {
    glBindVertexArray(painter->layout);
    glBindBuffer(GL_ARRAY_BUFFER, painter->vertices);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(shape->vertex_count * sizeof(shot_vertex)),
                 picture->vertices, GL_DYNAMIC_DRAW);
    load_indices(&painter->hit_faces, picture->hit_faces.data, 3 * picture->hit_faces.count);
    for (int kind = 0; kind < MARK_KINDS; kind++)
        load_indices(&painter->marks[kind], picture->marks[kind].data,
                     2 * picture->marks[kind].count);
    painter->reach = picture->reach;
    if (glGetError() != GL_OUT_OF_MEMORY) return BK_OK;
    return BK_FAIL(error, BK_ERROR_MEMORY, NULL, "OpenGL has no memory for the mesh");
}

static void set_scene_uniforms(const renderer *painter, const camera *eye, style look) {
    mat4 view, projection;
    camera_view(eye, view);
    camera_projection(eye, painter->reach, projection);
    for (int i = 0; i < SHADER_COUNT; i++) {
        const GLuint program = painter->programs[i];
        glUseProgram(program);
        glUniformMatrix4fv(glGetUniformLocation(program, "view"), 1, GL_FALSE, view[0]);
        glUniformMatrix4fv(glGetUniformLocation(program, "projection"), 1, GL_FALSE, projection[0]);
        glUniform2f(glGetUniformLocation(program, "pixels"), (float)eye->width, (float)eye->height);
        glUniform1f(glGetUniformLocation(program, "time"), look.time);
        glUniform1i(glGetUniformLocation(program, "is_light"), look.is_light);
    }
}

static void draw(GLuint program, GLenum mode, index_buffer indices, const float tint[4]) {
    if (indices.count == 0) return;
    glUseProgram(program);
    glUniform4fv(glGetUniformLocation(program, "tint"), 1, tint);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices.name);
    glDrawElements(mode, indices.count, GL_UNSIGNED_INT, NULL);
}

static void draw_rods(const renderer *painter, index_buffer rods, const float tint[4], float pixels,
                      float share) {
    const GLuint program = painter->programs[SHADER_ROD];
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "radii"), pixels, share);
    draw(program, GL_LINES, rods, tint);
}

static void draw_wireframe(const renderer *painter) {
    glEnable(GL_BLEND);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    draw(painter->programs[SHADER_PLAIN], GL_TRIANGLES, painter->triangles, wire_colour);
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    glDisable(GL_BLEND);
}

static void draw_hit_faces(const renderer *painter) {
    draw(painter->programs[SHADER_SURFACE], GL_TRIANGLES, painter->hit_faces, hit_face_colour);
}

// Most pairs lie inside folds. The stencil veils a pixel once, however many lie behind it.
static void draw_hidden_pairs(const renderer *painter) {
    static const float veil[4] = {1, 0.25F, 0.1F, 0.4F};
    glEnable(GL_BLEND);
    glEnable(GL_STENCIL_TEST);
    glDisable(GL_DEPTH_TEST);
    glStencilFunc(GL_EQUAL, 0, 1);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    draw(painter->programs[SHADER_PLAIN], GL_TRIANGLES, painter->hit_faces, veil);
    draw(painter->programs[SHADER_PLAIN], GL_LINES, painter->marks[MARK_EDGE], veil);
    glEnable(GL_DEPTH_TEST);
    glDisable(GL_STENCIL_TEST);
    glDisable(GL_BLEND);
}

static void bind_shadow_map(renderer *painter) {
    if (!painter->shadow_map) {
        glGenTextures(1, &painter->shadow_map);
        glBindTexture(GL_TEXTURE_2D, painter->shadow_map);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, SHADOW_PIXELS, SHADOW_PIXELS, 0,
                     GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
        glGenFramebuffers(1, &painter->shadow_framebuffer);
    }
    glBindTexture(GL_TEXTURE_2D, painter->shadow_map);
    glBindFramebuffer(GL_FRAMEBUFFER, painter->shadow_framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, painter->shadow_map, 0);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
}

// Draws the depths as the key light sees them. It moves with the camera, as in the shaders.
static void cast_shadows(renderer *painter, const camera *eye, style look) {
    mat4 view, light, turn, box;
    camera_view(eye, view);
    glm_lookat((vec3){-0.45F, 0.65F, 0.6F}, GLM_VEC3_ZERO, GLM_YUP, turn);
    glm_vec3_zero(turn[3]);
    const float reach = 1.1F * painter->reach + 1e-3F;
    glm_ortho(-reach, reach, -reach, reach, -reach, reach, box);
    glm_mat4_mul(box, turn, light);
    glm_translate(light, (vec3){-view[3][0], -view[3][1], -view[3][2]});
    const GLuint surface = painter->programs[SHADER_SURFACE],
                 plain = painter->programs[SHADER_PLAIN];
    glUseProgram(surface);
    glUniformMatrix4fv(glGetUniformLocation(surface, "to_light"), 1, GL_FALSE, light[0]);
    set_scene_uniforms(painter, eye, look);
    glUseProgram(plain);
    glUniformMatrix4fv(glGetUniformLocation(plain, "projection"), 1, GL_FALSE, light[0]);

    GLint canvas = 0, viewport[4];
    glGetIntegerv(GL_FRAMEBUFFER_BINDING, &canvas);
    glGetIntegerv(GL_VIEWPORT, viewport);
    bind_shadow_map(painter);
    glViewport(0, 0, SHADOW_PIXELS, SHADOW_PIXELS);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    draw(plain, GL_TRIANGLES, painter->triangles, no_tint);
    glBindFramebuffer(GL_FRAMEBUFFER, (GLuint)canvas);
    glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
}

void renderer_draw(renderer *painter, const camera *eye, style look) {
    glBindVertexArray(painter->layout);
    if (look.is_light) cast_shadows(painter, eye, look);
    set_scene_uniforms(painter, eye, look);
    glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glDisable(GL_DEPTH_TEST);
    glUseProgram(painter->programs[SHADER_BACKGROUND]);
    glDrawArrays(GL_TRIANGLES, 0, 3);

    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    glEnable(GL_POLYGON_OFFSET_FILL); // Faces stand back, for the lines that lie in them.
    glPolygonOffset(1, 2);
    draw(painter->programs[SHADER_SURFACE], GL_TRIANGLES, painter->triangles, no_tint);
    if (!look.x_ray) {
        draw_hidden_pairs(painter);
        draw_hit_faces(painter);
    }
    glDisable(GL_POLYGON_OFFSET_FILL);
    if (look.wireframe) draw_wireframe(painter);
    draw_rods(painter, painter->rods, no_tint, 0, 1);

    if (look.x_ray) {
        glDisable(GL_DEPTH_TEST);
        draw_hit_faces(painter);
    }
    // The surface shows the zones that are in sight, so their points serve only the x-ray.
    for (int kind = look.x_ray ? MARK_ZONE : MARK_EDGE; kind < MARK_KINDS; kind++)
        draw_rods(painter, painter->marks[kind],
                  kind == MARK_PIN && look.is_light ? dark_pin_colour : mark_styles[kind].colour,
                  mark_styles[kind].pixels, mark_styles[kind].share);
}
