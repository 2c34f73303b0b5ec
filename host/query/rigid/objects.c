#include "objects.h"

void bk_store_rules_between_objects(bk_scene *scene, bk_workspace *workspace, bk_buffer *buffer) {
    const size_t size = scene->vertex_count * sizeof(bk_rule);
    const bk_rule *given = bk_download(scene->engine, &scene->rules, scene->rules.storage.size);
    bk_reserve(workspace, buffer, size);
    bk_rule *rules = bk_host_memory(scene->engine, buffer);
    for (uint32_t v = 0; rules && v < scene->vertex_count; v++)
        rules[v] = (bk_rule){bk_object_of_vertex(scene, v), given ? given[v].groups : UINT32_MAX,
                             given ? given[v].mask : UINT32_MAX, false};
    bk_upload(scene->engine, buffer, size);
}
