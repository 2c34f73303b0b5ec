#include "query.h"

#include <math.h>

const difference_polygon *query_polygon(query_kind kind) {
    static const difference_polygon polygons[QUERY_KINDS] = {
        [QUERY_VERTEX_FACE] = {3, {0, 0, 0}, {1, 2, 3}},
        [QUERY_EDGE_EDGE] = {4, {0, 1, 1, 0}, {2, 2, 3, 3}},
    };
    return &polygons[kind];
}

const char *query_kind_name(query_kind kind) {
    return kind == QUERY_VERTEX_FACE ? "vf" : "ee";
}

double query_size(const ccd_query *query) {
    const difference_polygon *polygon = query_polygon(query->kind);
    double size = 0;
    for (int end = 0; end < 2; end++) {
        for (int corner = 0; corner < polygon->corners; corner++) {
            const double *first = query->points[end][polygon->first[corner]];
            const double *second = query->points[end][polygon->second[corner]];
            for (int axis = 0; axis < 3; axis++)
                size = fmax(size, fabs(first[axis] - second[axis]));
        }
    }
    return size;
}

void query_scale(ccd_query *query, double factor) {
    for (int end = 0; end < 2; end++)
        for (int point = 0; point < 4; point++)
            for (int axis = 0; axis < 3; axis++) query->points[end][point][axis] *= factor;
}

void query_print(const ccd_query *query, FILE *stream) {
    fputs(query_kind_name(query->kind), stream);
    for (int end = 0; end < 2; end++)
        for (int point = 0; point < 4; point++)
            for (int axis = 0; axis < 3; axis++)
                fprintf(stream, ",%a", query->points[end][point][axis]);
    fputc('\n', stream);
}
