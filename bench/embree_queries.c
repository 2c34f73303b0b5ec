// The peer of the part `queries`: Embree's rays and closest points, in floats and on one thread.
//
//   embree_queries rays|closest REPEATS QUERIES DISTANCES < mesh
//
// The mesh comes as for the judges. QUERIES holds six doubles a row, an origin and a unit
// direction, and DISTANCES receives one. It prints the seconds of the build, and a batch's median.
//
// Robust mode is Embree's watertight one. A build of high quality, streams and packets were all
// within 5% of single rays on these batches, so the plainest calls are kept.
#include <embree3/rtcore.h>

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    float x, y, z;
} point;

typedef struct {
    point *vertices;
    uint32_t (*triangles)[3];
} mesh;

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "embree_queries: cannot %s\n", what);
    exit(2);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static point step(point a, float s, point b) {
    return (point){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z};
}

static float dot(point a, point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static float square_to_side(point offset, point side) {
    const float ahead = dot(offset, side), square = dot(side, side);
    const point gap = step(offset, ahead <= 0 ? 0 : ahead >= square ? -1 : -ahead / square, side);
    return dot(gap, gap);
}

/// Embree walks its tree, and leaves the distance to a triangle to its caller.
static bool visit(struct RTCPointQueryFunctionArguments *call) {
    const mesh *m = call->userPtr;
    const uint32_t *corners = m->triangles[call->primID];
    const point a = m->vertices[corners[0]];
    const point u = step(m->vertices[corners[1]], -1, a), v = step(m->vertices[corners[2]], -1, a),
                p = step((point){call->query->x, call->query->y, call->query->z}, -1, a);
    const float uu = dot(u, u), uv = dot(u, v), vv = dot(v, v), area = uu * vv - uv * uv;
    const float s = dot(p, u) * vv - dot(p, v) * uv, r = dot(p, v) * uu - dot(p, u) * uv;
    float square = INFINITY;
    if (s < 0 || area <= 0) square = square_to_side(p, v);
    if (r < 0 || area <= 0) square = fminf(square, square_to_side(p, u));
    if (s + r > area) square = fminf(square, square_to_side(step(p, -1, u), step(v, -1, u)));
    if (square == INFINITY) {
        const point gap = step(step(p, -s / area, u), -r / area, v);
        square = dot(gap, gap);
    }
    if (!(square < call->query->radius * call->query->radius)) return false;
    call->query->radius = sqrtf(square);
    return true;
}

static double closest(RTCScene scene, mesh *m, const double *row) {
    struct RTCPointQuery query = {(float)row[0], (float)row[1], (float)row[2], 0, INFINITY};
    struct RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(scene, &query, &context, visit, m);
    return query.radius;
}

static double first_hit(RTCScene scene, const double *row) {
    struct RTCRayHit query = {.ray = {.org_x = (float)row[0],
                                      .org_y = (float)row[1],
                                      .org_z = (float)row[2],
                                      .dir_x = (float)row[3],
                                      .dir_y = (float)row[4],
                                      .dir_z = (float)row[5],
                                      .tfar = INFINITY,
                                      .mask = UINT32_MAX},
                              .hit.geomID = RTC_INVALID_GEOMETRY_ID};
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene, &context, &query);
    return query.ray.tfar;
}

static mesh read_mesh(RTCGeometry geometry) {
    int64_t counts[2];
    require(fread(counts, sizeof counts, 1, stdin) == 1, "read the counts");
    const mesh m = {rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                            sizeof(point), (size_t)counts[0]),
                    rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                            sizeof *m.triangles, (size_t)counts[1])};
    require(m.vertices && m.triangles, "hold the mesh");
    for (int64_t v = 0; v < counts[0]; v++) {
        double x[3];
        require(fread(x, sizeof x, 1, stdin) == 1, "read a vertex");
        m.vertices[v] = (point){(float)x[0], (float)x[1], (float)x[2]};
    }
    require(fread(m.triangles, sizeof *m.triangles, (size_t)counts[1], stdin) == (size_t)counts[1],
            "read the triangles");
    return m;
}

static double *read_rows(const char *path, size_t *count) {
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, "open the queries");
    *count = (size_t)ftell(file) / sizeof(double[6]);
    rewind(file);
    double *rows = calloc(*count + 1, sizeof(double[6]));
    require(rows && fread(rows, sizeof(double[6]), *count, file) == *count, "read the queries");
    fclose(file);
    return rows;
}

int main(int argc, char **argv) {
    require(argc == 5, "run without rays|closest REPEATS QUERIES DISTANCES");
    RTCDevice device = rtcNewDevice("threads=1");
    require(device != NULL, "start Embree");
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    mesh m = read_mesh(geometry);
    size_t count;
    double *rows = read_rows(argv[3], &count), *distances = calloc(count + 1, sizeof *distances);
    require(distances != NULL, "hold the answers");
    const long repeats = strtol(argv[2], NULL, 10);
    double *seconds = repeats > 0 ? calloc((size_t)repeats, sizeof *seconds) : NULL;
    require(seconds != NULL, "repeat that often");

    double began = now();
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcCommitScene(scene);
    const double build = now() - began;
    const bool is_rays = strcmp(argv[1], "rays") == 0;
    for (long repeat = 0; repeat < repeats; repeat++) {
        began = now();
        for (size_t k = 0; k < count; k++)
            distances[k] =
                is_rays ? first_hit(scene, rows + 6 * k) : closest(scene, &m, rows + 6 * k);
        seconds[repeat] = now() - began;
    }
    qsort(seconds, (size_t)repeats, sizeof *seconds, compare);
    FILE *out = fopen(argv[4], "wb");
    require(out && fwrite(distances, sizeof *distances, count, out) == count && fclose(out) == 0,
            "write the answers");
    printf("{\"seconds\": {\"setup\": %g, \"total\": %g}}\n", build,
           (seconds[repeats / 2] + seconds[(repeats - 1) / 2]) / 2);
    free(seconds);
    free(distances);
    free(rows);
    rtcReleaseGeometry(geometry);
    rtcReleaseScene(scene);
    rtcReleaseDevice(device);
    return 0;
}
