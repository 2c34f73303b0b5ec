/// Buckram keeps deforming meshes from passing through each other.
///
/// In a step every vertex moves on a straight line from `start` to `end` as t goes from 0 to 1.
/// The library copies what it needs from the caller's arrays before a call returns. Outputs may not
/// overlap inputs unless a call says so. A context and its scenes serve one thread at a time;
/// separate contexts are independent. After an error a scene can be used again, or destroyed.
#ifndef BUCKRAM_BUCKRAM_H
#define BUCKRAM_BUCKRAM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// On Windows, BK_DLL says that the libraries are DLLs, which saves a jump in each call. CMake's
// shared targets define it. Without it a program links to the DLLs and the static libraries alike.
#if defined(_WIN32) && defined(BK_DLL)
#define BK_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define BK_API __attribute__((visibility("default")))
#else
#define BK_API
#endif

/// The library's version, as "major.minor.patch".
BK_API const char *bk_version(void);

// ---- Errors ------------------------------------------------------------------------------------

typedef enum bk_status {
    BK_OK = 0,
    BK_PINCHED = 1,         ///< bk_resolve wrote its output, but some pairs still collide.
    BK_ERROR_INPUT = 2,     ///< A bad argument or file, or a job past one of the limits.
    BK_ERROR_MEMORY = 3,    ///< An allocation failed, or the memory budget is too small.
    BK_ERROR_DEVICE = 4,    ///< OpenCL is absent, or the device or its driver failed.
    BK_ERROR_DISK = 5,      ///< A file could not be written.
    BK_ERROR_CANCELLED = 6, ///< The progress callback stopped the step.
} bk_status;

/// Every call that can fail takes one of these, or NULL, and fills it unless it returns BK_OK.
typedef struct bk_error {
    bk_status status;
    char message[508]; ///< One line that names the cause and the argument, index or place.
} bk_error;

// ---- Arrays ------------------------------------------------------------------------------------

typedef enum bk_scalar { BK_FLOAT = 1, BK_DOUBLE = 2 } bk_scalar;

/// `count` points of three consecutive scalars, `stride` bytes apart (0: packed), at any alignment.
typedef struct bk_view {
    const void *data;
    size_t count, stride;
    bk_scalar scalar;
} bk_view;

/// A bk_view that the library writes. Bytes between the points are left alone.
typedef struct bk_output {
    void *data;
    size_t count, stride;
    bk_scalar scalar;
} bk_output;

/// `count` triangles of three vertex indices each.
typedef struct bk_triangles {
    const uint32_t *indices;
    size_t count;
} bk_triangles;

static inline bk_view bk_floats(const void *data, size_t count, size_t stride) {
    const bk_view view = {data, count, stride, BK_FLOAT};
    return view;
}

static inline bk_view bk_doubles(const void *data, size_t count, size_t stride) {
    const bk_view view = {data, count, stride, BK_DOUBLE};
    return view;
}

static inline bk_output bk_floats_out(void *data, size_t count, size_t stride) {
    const bk_output output = {data, count, stride, BK_FLOAT};
    return output;
}

static inline bk_output bk_doubles_out(void *data, size_t count, size_t stride) {
    const bk_output output = {data, count, stride, BK_DOUBLE};
    return output;
}

static inline bk_triangles bk_indices(const uint32_t *indices, size_t triangle_count) {
    const bk_triangles triangles = {indices, triangle_count};
    return triangles;
}

// ---- Contexts ----------------------------------------------------------------------------------
// Option structs begin with their size and grow at the end. Start from the _INIT macro, or pass
// NULL for all defaults. Zero is every field's default.

#ifdef __cplusplus
#define BK_OPTIONS_INIT(type) \
    [] { \
        type options{}; \
        options.size = sizeof options; \
        return options; \
    }()
#else
#define BK_OPTIONS_INIT(type) \
    { .size = sizeof(type) }
#endif

/// A device, its threads and its memory budget.
typedef struct bk_context bk_context;

typedef enum bk_backend {
    /// A GPU with doubles that passes the self-test, else the CPU path. Scenes and batches that are
    /// too small to pay for the GPU run on the CPU path too. If the GPU fails or runs out of memory
    /// later, that call and all after it run on the CPU path, with a warning and the same bytes.
    /// With `options.device` it is BK_BACKEND_OPENCL.
    BK_BACKEND_AUTO = 0,
    BK_BACKEND_CPU = 1,    ///< The threaded, vectorised CPU path.
    BK_BACKEND_OPENCL = 2, ///< An OpenCL device, or an error: it never falls back.
} bk_backend;

typedef enum bk_instruction_set {
    BK_ISA_BEST = 0,
    BK_ISA_PORTABLE = 1, ///< 128-bit vectors: SSE2 or NEON.
    BK_ISA_AVX2 = 2,
    BK_ISA_AVX512 = 3,
} bk_instruction_set;

typedef enum bk_log_level { BK_LOG_WARNING = 1, BK_LOG_INFO = 2 } bk_log_level;

typedef enum bk_stage {
    BK_STAGE_SETUP = 0,    ///< Topology and the first tree; not a part of BK_STAGE_TOTAL.
    BK_STAGE_TOTAL = 1,    ///< From the caller's arrays to results in host memory.
    BK_STAGE_REFIT = 2,    ///< Upload, boxes, and rebuilding a tree that has decayed.
    BK_STAGE_PAIRS = 3,    ///< Tree traversal and the float filter.
    BK_STAGE_CCD = 4,      ///< The double solver, and ordering and describing its hits.
    BK_STAGE_RESPONSE = 5, ///< Contacts, zones, Jacobi sweeps and the fail-safe.
} bk_stage;

enum {
    BK_CONTEXT_SKIP_SELF_TEST = 1, ///< Open a device even if its arithmetic is wrong.
    BK_CONTEXT_NO_FP64 = 2,        ///< Treat the device as one without doubles.
    BK_CONTEXT_NO_CACHE = 4,       ///< Neither read nor write built programs on disk.
    BK_CONTEXT_TIME_KERNELS = 8,   ///< For bk_context_kernel_time. A device then runs slower.
};

typedef struct bk_context_options {
    size_t size;
    bk_backend backend;
    uint32_t device;  ///< 1 + the index of a device in bk_device_list; 0 picks one.
    uint32_t threads; ///< 0: one for each core that the process may use, up to its CPU quota.
    bk_instruction_set instruction_set;
    size_t max_memory; ///< Bytes of working memory for all scenes, results apart; 0: no limit.
    /// Both callbacks run on the calling thread, and may not call into this context. Without `log`,
    /// the checks that only warn are skipped.
    void (*log)(void *user, bk_log_level level, const char *message);
    /// Called between batches and sweeps; `round` counts bk_resolve's detections. Non-zero cancels
    /// the step with BK_ERROR_CANCELLED.
    int (*progress)(void *user, bk_stage stage, uint32_t round);
    void *user; ///< Given to every callback.
    /// For built programs. NULL: $XDG_CACHE_HOME/buckram, else $HOME/.cache/buckram. macOS has
    /// $HOME/Library/Caches for the latter, and Windows %LOCALAPPDATA% for both.
    const char *cache_directory;
    const char *kernel_flags; ///< Added to the OpenCL compiler's options, to diagnose a driver.
    uint32_t work_group_size; ///< 0: chosen for the device.
    uint32_t flags;           ///< BK_CONTEXT_ bits.
    /// Both or neither. They serve all host memory of the context and its scenes, but for what
    /// hwloc and a driver take, and may be called from several threads at once. NULL means failure.
    /// Mesh files and the simulator's own arrays do not use them.
    void *(*allocate)(void *user, size_t size, size_t alignment);
    void (*release)(void *user, void *memory);
    /// The caller's scheduler, in place of threads of the context's own. It must call `job(data,
    /// k)` once for each k below `count`, in any order and on any threads, and return when all are
    /// done. `count` is at most `threads`, and no job waits for another.
    void (*run_jobs)(void *user, uint32_t count, void (*job)(void *data, uint32_t k), void *data);
} bk_context_options;

#define BK_CONTEXT_OPTIONS_INIT BK_OPTIONS_INIT(bk_context_options)

/// On failure `*context` is NULL.
BK_API bk_status bk_context_create(const bk_context_options *options, bk_context **context,
                                   bk_error *error);

/// Accepts NULL. Destroy the context's scenes first.
BK_API void bk_context_destroy(bk_context *context);

/// Always allocated by the library, so that it can grow at the end. No string is NULL.
typedef struct bk_device_info {
    bk_backend backend; ///< BK_BACKEND_CPU or BK_BACKEND_OPENCL.
    uint32_t index;     ///< The place of an OpenCL device in bk_device_list.
    const char *name;
    const char *platform; ///< The OpenCL platform, or the CPU path's instruction set.
    const char *driver;
    const char *locality;  ///< The cores nearest to the device, such as "0-15"; may be empty.
    const char *reason;    ///< For a context: why this device was taken.
    const char *build_log; ///< For a context: what the OpenCL compiler said.
    const char *defect;    ///< Why the device is unusable or failed its self-test; else empty.
    uint64_t memory;       ///< Bytes.
    uint64_t cache;        ///< Bytes: a core's level 2 cache, or the device's global cache.
    uint32_t threads;      ///< Threads of the CPU path, or the device's compute units.
    uint32_t is_gpu;
    uint32_t has_doubles; ///< Without them, the double stages run on the CPU path.
} bk_device_info;

/// What the context's last call ran on, or at first the device that it opened. Valid while the
/// context lives, as are its strings.
BK_API const bk_device_info *bk_context_device(const bk_context *context);

/// Always allocated by the library, so that it can grow at the end.
typedef struct bk_kernel_time {
    const char *name; ///< A kernel, or "upload" or "download". The names may change in any release.
    uint64_t launches;
    double seconds; ///< Of all its launches, by the device's own clock.
} bk_kernel_time;

/// Under BK_CONTEXT_TIME_KERNELS: what the context's last call launched, in order of first use.
/// Valid until the next call; NULL past the last kernel.
BK_API const bk_kernel_time *bk_context_kernel_time(const bk_context *context, size_t index);

/// Works on the items from `begin` up to `end`.
typedef void bk_range_task(void *data, size_t begin, size_t end);

/// Lends the context's threads to the caller's own solver, so that two pools don't fight for the
/// cores. Runs `task` under the default floating-point modes on ranges that cover [0, count), each
/// beginning at a multiple of `grain`, and returns when all are done. A task may not call into the
/// context. Does nothing if `context` or `task` is NULL.
BK_API void bk_context_parallel_for(bk_context *context, size_t count, size_t grain,
                                    bk_range_task *task, void *data);

/// The OpenCL devices of all platforms. Without a loader or a platform the list is empty.
typedef struct bk_device_list bk_device_list;

BK_API bk_status bk_device_list_create(bk_device_list **list, bk_error *error);

/// Accepts NULL.
BK_API void bk_device_list_destroy(bk_device_list *list);

/// Valid while the list lives; NULL past the last device.
BK_API const bk_device_info *bk_device_list_get(const bk_device_list *list, size_t index);

// ---- Scenes ------------------------------------------------------------------------------------

/// A mesh's topology, with the trees and buffers that its steps reuse.
typedef struct bk_scene bk_scene;

enum {
    /// An object's vertices that coincide in `rest` move as one: as a prescribed one among them,
    /// else as the first. A step that parts two prescribed ones is refused, unless their object is
    /// all prescribed.
    BK_SCENE_WELD = 1,
    BK_SCENE_OWN_RESTS = 2, ///< `rest` has a shape for each of the `worlds`, one after another.
};

typedef enum bk_guide_kind { BK_GUIDE_LINE = 1, BK_GUIDE_PLANE = 2 } bk_guide_kind;

/// Gives a vertex an inverse-mass matrix: bk_resolve corrects it only along a line or within a
/// plane. The caller's own step should keep to the same, since the last resort is to stay at the
/// start.
typedef struct bk_guide {
    uint32_t vertex;
    bk_guide_kind kind;
    double direction[3]; ///< Along the line, or the plane's normal; of any length but zero.
} bk_guide;

/// Objects a and b collide if (groups[a] & masks[b]) and (groups[b] & masks[a]) are both non-zero.
/// An object collides with itself unless `self_collision` turns that off. `excluded` takes away
/// further pairs.
typedef struct bk_scene_options {
    size_t size;
    const uint32_t *edges; ///< Loose edges (rods), two vertex indices each.
    size_t edge_count;
    const uint32_t *prescribed; ///< Vertices of obstacles and pins, which always reach `end`.
    size_t prescribed_count;
    const double *masses;    ///< One for each vertex, positive unless prescribed; NULL: all equal.
    const double *thickness; ///< One for each vertex; the larger of it and a step's own counts.
    const uint32_t *objects; ///< Each vertex's object, below `object_count`; NULL: one object.
    size_t object_count;
    const uint32_t *groups;        ///< Bits for each object; NULL: all set.
    const uint32_t *masks;         ///< Bits for each object; NULL: all set.
    const uint8_t *self_collision; ///< For each object, zero to ignore itself; NULL: all on.
    uint64_t flags;                ///< BK_SCENE_ bits.
    const double *friction;        ///< For each object; the larger of it and a step's own counts.
    const bk_guide *guides;        ///< At most one for a vertex.
    size_t guide_count;
    /// Each vertex's group, which may be any number; NULL: its own index. Pass `objects` here to
    /// exclude pairs of objects. Welded vertices have the group of the one that they follow.
    const uint32_t *vertex_groups;
    /// Pairs of groups that ignore each other, two numbers each, in any order. Two primitives are
    /// no pair if any corner of one and any corner of the other are in such groups.
    const uint32_t *excluded;
    size_t excluded_count;
    /// If not 0, the scene has so many copies of all this, which never meet; see bk_scene_world.
    size_t worlds;
    /// Objects that are rigid and free. bk_resolve moves each by a translation and a rotation of
    /// its `rest` shape, with the mass and inertia of its vertices. It does not collide with
    /// itself. None of its vertices may be prescribed or guided, and they may not all lie on one
    /// line.
    const uint32_t *rigid;
    size_t rigid_count;
} bk_scene_options;

#define BK_SCENE_OPTIONS_INIT BK_OPTIONS_INIT(bk_scene_options)

/// Takes any triangle soup. A vertex in no triangle or edge is a loose point. `rest` is the shape
/// in which distances along the surface are measured: usually the first step's start.
/// On failure `*scene` is NULL.
BK_API bk_status bk_scene_create(bk_context *context, bk_view rest, bk_triangles triangles,
                                 const bk_scene_options *options, bk_scene **scene,
                                 bk_error *error);

/// For cutting, tearing and remeshing: replaces `*scene` by one that gives the results of a new
/// scene from the same arguments, but keeps the trees as far as faces and edges keep their
/// vertices' numbers. It does not warn again of tangles or coincident vertices, and the next warm
/// start is cold. Both scenes count against the budget for a moment. On failure `*scene` is as it
/// was.
BK_API bk_status bk_scene_remesh(bk_scene **scene, bk_view rest, bk_triangles triangles,
                                 const bk_scene_options *options, bk_error *error);

/// Accepts NULL.
BK_API void bk_scene_destroy(bk_scene *scene);

/// One of a scene's `worlds`, or NULL if it has none of that index. The whole scene owns it, until
/// that is remeshed or destroyed.
///
/// bk_detect, bk_resolve and the calls of contact.h take all worlds at once. Their arrays then hold
/// one world after another, and options such as attachments apply to each. A world gets the bytes
/// that a scene of its own would, and has its own bk_scene_result. The whole scene's result has
/// only totals, with the most rounds and legs and the worst qualities, and all its arrays are NULL.
/// Any call on a scene also works on a single world, and the others only so.
BK_API bk_scene *bk_scene_world(bk_scene *scene, size_t index);

// ---- Steps -------------------------------------------------------------------------------------
// A step or query with quadratically many pairs, as in a collapsed mesh, fails with BK_ERROR_INPUT
// and its likely cause. docs/reference/limits.md has the numbers.

enum {
    BK_DETECT_EARLIEST = 1,  ///< Find only the first collision, which is faster.
    BK_DETECT_ON_DEVICE = 2, ///< For bk_cl_detect: leave the named columns in device buffers.
};

/// The pair arrays of a result.
typedef enum bk_column {
    BK_COLUMN_VERTICES = 1,
    BK_COLUMN_FACES = 2,
    BK_COLUMN_TIMES = 4,
    BK_COLUMN_NORMALS = 8,
    BK_COLUMN_WEIGHTS = 16,
    BK_COLUMN_POINTS = 32,
} bk_column;

typedef struct bk_detect_options {
    size_t size;
    double thickness; ///< The whole gap within which a pair collides, in the mesh's units.
    uint64_t flags;   ///< BK_DETECT_ bits.
    /// The bk_column bits of what the caller will read. A device delivers these with the step. Any
    /// other column is computed when its accessor is first called, which takes another wait.
    uint64_t columns;
} bk_detect_options;

#define BK_DETECT_OPTIONS_INIT BK_OPTIONS_INIT(bk_detect_options)

/// Finds the step's collisions, for bk_scene_result. None is missed and no time is late.
BK_API bk_status bk_detect(bk_scene *scene, bk_view start, bk_view end,
                           const bk_detect_options *options, bk_error *error);

/// An elastic: keeps `vertex` within `length` of a point of a face, edge or vertex. The pull is
/// solved together with the contacts, which win. It stops short at the thickness, or a hair's
/// breadth.
typedef struct bk_attachment {
    uint32_t vertex, anchors[3];
    double weights[3]; ///< Of the anchors: none negative, and 1 in sum. {1, 0, 0} makes a seam.
    double length;
} bk_attachment;

typedef enum bk_solver {
    BK_SOLVER_JACOBI = 0,
    BK_SOLVER_CONJUGATE_GRADIENTS = 1,
} bk_solver;

enum {
    BK_RESOLVE_RELEASE = 1,    ///< Let primitives that intersect at the start pass, to come apart.
    BK_RESOLVE_WARM_START = 2, ///< Start from the last result's impulses, if it had this flag too.
    BK_RESOLVE_CONTACTS = 4,   ///< Fill the result's pair arrays with the contacts that pushed.
    BK_RESOLVE_STRAIGHT = 8,   ///< Take one leg, so that the straight move to the result is clean.
    BK_RESOLVE_PATH = 16,      ///< Keep the ends of the legs, for bk_result_path.
    BK_RESOLVE_FORCES = 32,    ///< Sum the contacts, for bk_result_forces and bk_result_torques.
};

typedef struct bk_resolve_options {
    size_t size;
    uint64_t rounds;  ///< Rounds of the solver before the fail-safe ends the step; 0: 128.
    double thickness; ///< The whole gap at which layers are held, in the mesh's units.
    double friction;  ///< Coulomb's coefficient. A pair takes the geometric mean of its sides'.
    double duration;  ///< Of the step, for velocities and impulses; 0: 1.
    /// If not NULL, receives the step's velocities, corrected so that no contact goes on closing.
    const bk_output *velocities;
    double restitution;  ///< From 0 to 1: the share of its speed at which a contact rebounds.
    double strain_limit; ///< How much longer than in `rest` an edge may be, such as 0.1; 0: any.
    const bk_attachment *attachments;
    size_t attachment_count;
    bk_solver solver;
    uint32_t flags; ///< BK_RESOLVE_ bits.
} bk_resolve_options;

#define BK_RESOLVE_OPTIONS_INIT BK_OPTIONS_INIT(bk_resolve_options)

/// Writes positions near `end`, which a path of straight legs reaches from `start`. Each leg is
/// free of collisions, in the very numbers of its two ends, except at the vertices that the result
/// lists as touching or pinched, or under BK_RESOLVE_RELEASE as tangled. The one straight move to
/// the result may collide, unless BK_RESOLVE_STRAIGHT is set. `resolved` may be the memory of
/// either input, must be as precise as both, and is left alone on error.
BK_API bk_status bk_resolve(bk_scene *scene, bk_view start, bk_view end,
                            const bk_resolve_options *options, bk_output resolved, bk_error *error);

// ---- Results -----------------------------------------------------------------------------------

/// What a scene's last step found. A step that fails leaves it empty.
typedef struct bk_result bk_result;

/// The scene owns the result and its arrays, until its next step.
BK_API const bk_result *bk_scene_result(const bk_scene *scene);

typedef enum bk_count {
    BK_COUNT_PAIRS = 0,          ///< Rows in the pair arrays.
    BK_COUNT_VERTEX_FACE = 1,    ///< Colliding vertex-face pairs in the input.
    BK_COUNT_EDGE_EDGE = 2,      ///< Colliding edge-edge pairs in the input.
    BK_COUNT_CAPPED = 3,         ///< Of both kinds, those called hits at the solver's work cap.
    BK_COUNT_ROUNDS = 4,         ///< Detections that bk_resolve ran.
    BK_COUNT_ZONES = 5,          ///< Impact zones: sets of vertices that contacts joined.
    BK_COUNT_SWEEPS = 6,         ///< The solver's iterations, over all rounds.
    BK_COUNT_MOVED = 7,          ///< Vertices that did not end at `end`.
    BK_COUNT_RIGID_VERTICES = 8, ///< Vertices that the fail-safe moved.
    BK_COUNT_TOUCHING = 9,       ///< Length of bk_result_touching.
    BK_COUNT_PINCHED = 10,       ///< Length of bk_result_pinched.
    BK_COUNT_MEMORY = 11,        ///< The context's peak working memory, in bytes.
    BK_COUNT_TANGLED = 12,       ///< Length of bk_result_tangled.
    BK_COUNT_STAYED = 13, ///< Vertices that stayed behind as a last resort, losing their momentum.
    BK_COUNT_LEGS = 14,   ///< Straight moves that lead to bk_resolve's result.
} bk_count;

BK_API size_t bk_result_count(const bk_result *result, bk_count what);

/// The quality of bk_resolve's result.
typedef enum bk_quality {
    BK_QUALITY_LARGEST_CORRECTION = 0, ///< The farthest that a vertex lies from `end`.
    /// The largest ratio of an edge's length to the longer of its lengths in `start` and `end`.
    BK_QUALITY_LARGEST_STRETCH = 1,
    /// The least ratio of a pair's gap to its due gap, at most 1; NaN without a thickness. A pair
    /// is due its thickness, or its gap in `start` if that is less.
    BK_QUALITY_LEAST_GAP = 2,
} bk_quality;

/// NaN unless the last step was a bk_resolve.
BK_API double bk_result_quality(const bk_result *result, bk_quality what);

/// After BK_RESOLVE_PATH: BK_COUNT_LEGS + 1 poses, from `start` to the result, each with three
/// numbers for each vertex. The straight move from each to the next is certified. Prescribed
/// vertices reach their ends in the first leg. NULL without that flag.
BK_API const double *bk_result_path(const bk_result *result);

BK_API double bk_result_seconds(const bk_result *result, bk_stage stage);

/// The input's first time of impact, or infinity if nothing collides.
BK_API double bk_result_earliest(const bk_result *result);

// The pair arrays have BK_COUNT_PAIRS rows. Vertex-face pairs come first, ordered by vertex and
// then by face; edge-edge pairs follow, ordered by their vertices.

/// Four a row: the vertex and the face's corners, or the ends of both edges, the lower first.
BK_API const uint32_t *bk_result_vertices(const bk_result *result);

/// One a row: the triangle's index, or UINT32_MAX for an edge-edge pair.
BK_API const uint32_t *bk_result_faces(const bk_result *result);

/// One a row: the time of impact.
BK_API const double *bk_result_times(const bk_result *result);

/// Three a row: the unit direction in which the vertex or first edge lay just before the impact.
BK_API const double *bk_result_normals(const bk_result *result);

/// Four a row. The first side's sum to 1 and the second's to -1, so that the weighted sum of the
/// four positions is the vector between the closest points.
BK_API const double *bk_result_weights(const bk_result *result);

/// Three a row: midway between the closest points, at the time of impact.
BK_API const double *bk_result_points(const bk_result *result);

/// Writes, for each vertex of the scene, the first time of impact of its pairs, or 1 if it has
/// none. Moving each vertex to its own time is not safe, since that is another motion: only moving
/// all to the least time is. Fails unless the last step was a bk_detect of all pairs.
BK_API bk_status bk_result_safe_times(const bk_result *result, double *times, size_t vertex_count,
                                      bk_error *error);

/// After bk_resolve: the vertices of pairs that touch at the start, ascending.
BK_API const uint32_t *bk_result_touching(const bk_result *result);

/// After bk_resolve: the free vertices of the other pairs that still collide, ascending. They stay
/// near where they were wanted, and pass prescribed primitives that move, but never still ones.
BK_API const uint32_t *bk_result_pinched(const bk_result *result);

/// After bk_resolve: the vertices of primitives that intersect at the start, ascending. Only under
/// BK_RESOLVE_RELEASE may they pass, and then the list also has the vertices that they passed.
BK_API const uint32_t *bk_result_tangled(const bk_result *result);

/// After bk_resolve: each vertex's zone, below BK_COUNT_ZONES, or UINT32_MAX for none.
BK_API const uint32_t *bk_result_zones(const bk_result *result);

/// After BK_RESOLVE_CONTACTS, three a row: a vertex receives its weight times this. The impulses
/// account for the solver's change of the velocities if those were asked for, else of the
/// positions; for light cloth under a heavy load, only roughly. A pair may have several rows, and
/// their points are those at the end of the step.
BK_API const double *bk_result_impulses(const bk_result *result);

/// After BK_RESOLVE_FORCES, three for each object: the force from its contacts, friction included,
/// as the mean over the step's `duration`. It accounts for the change of the velocities if those
/// were asked for, else of the positions, also under a heavy load. Attachments, strain limits and
/// what holds a pin or a guide are not in it.
BK_API const double *bk_result_forces(const bk_result *result);

/// Likewise the torque, at the end of the step. It is about the centre of mass of the object's free
/// vertices, or about the mean of its vertices if all are prescribed.
BK_API const double *bk_result_torques(const bk_result *result);

typedef enum bk_ending {
    BK_ENDED_UNCHANGED = 0, ///< Nothing had to move.
    BK_ENDED_BY_SOLVER = 1,
    BK_ENDED_BY_FAIL_SAFE = 2,
} bk_ending;

/// After bk_resolve: the stage that finished the step.
BK_API bk_ending bk_result_ending(const bk_result *result);

// ---- Single pairs ------------------------------------------------------------------------------

typedef enum bk_pair_kind { BK_VERTEX_FACE = 0, BK_EDGE_EDGE = 1 } bk_pair_kind;

typedef struct bk_ccd_options {
    size_t size;
    double thickness;
    double *normals; ///< If not NULL, receives three a pair as in bk_result_normals; 0 for a miss.
    double *weights; ///< If not NULL, receives four a pair as in bk_result_weights; 0 for a miss.
    uint8_t *capped; ///< If not NULL, receives 1 for a pair called a hit at the work cap, else 0.
} bk_ccd_options;

#define BK_CCD_OPTIONS_INIT BK_OPTIONS_INIT(bk_ccd_options)

/// Solves independent pairs, for callers with a broad phase of their own. The views hold four
/// points a pair: a vertex and a face's corners, or the ends of two edges. `times` receives each
/// pair's time of impact, or infinity for a miss.
BK_API bk_status bk_ccd(bk_context *context, bk_pair_kind kind, bk_view start, bk_view end,
                        const bk_ccd_options *options, double *times, bk_error *error);

#ifdef __cplusplus
}
#endif

#endif
