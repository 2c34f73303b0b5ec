/// A model while its objects are read, one after the other.
#ifndef BK_SIM_SCENE_DRAFT_H
#define BK_SIM_SCENE_DRAFT_H

#include "geometry.h"
#include "host/base/heap.h"
#include "host/sim/model/model.h"

enum { BK_SIM_MOST_OBJECTS = 10000 };

/// An obstacle's, unless the file gives one, until all cloth is known.
#define BK_DRAFT_NO_THICKNESS (-1.0)

/// An item of the file's `objects`, which seams refer to.
typedef struct bk_draft_entry {
    const char *name; ///< The document's; may be empty.
    uint32_t first_object, copies;
    size_t first_file;    ///< Where its paths begin among the files.
    bk_geometry geometry; ///< In the object's own coordinates.
} bk_draft_entry;

/// The arrays hold what the model's of the same names will.
typedef struct bk_draft {
    const bk_sim_options *options;
    bk_array *files;  ///< The scene's,
    bk_arena *memory; ///< as is this.
    uint32_t resolution;
    double frame_rate;
    size_t pose_vertices, keys; ///< Of all motions so far.
    double visits;              ///< The vertices that all selections so far look at.
    bk_array entries;           ///< bk_draft_entry.
    bk_array objects, rest, start, velocity, added_mass, prescribed, surfaces, triangles, edges;
    bk_array seams, former_seams, motions;
} bk_draft;

/// Tells the options' log of something at that place that is legal but suspect.
void bk_draft_warn(const bk_draft *draft, bk_json_node node, const char *message);

/// A file under the options' `directory`, or one of their meshes.
bool bk_read_mesh(bk_json_node name, const bk_draft *draft, bk_geometry *geometry);

/// `room` bounds the vertices of all its meshes together.
bool bk_read_sequence(bk_json_node sequence, const bk_draft *draft, size_t room,
                      bk_geometry *geometry);

/// Whether the node is the name of a point cache.
bool bk_names_cache(bk_json_node sequence);

/// As bk_read_sequence for a point cache. `mesh` has its faces; if absent, a file beside it does.
bool bk_read_cache(bk_json_node sequence, bk_json_node mesh, const bk_draft *draft, size_t room,
                   bk_geometry *geometry);

/// Adds an entry, and an object for each of its copies.
bool bk_draft_add_object(bk_draft *draft, bk_json_node object);

/// Reads `grain`, and gives the object the geometry's texture coordinates if it needs them.
/// `flat_scale` turns those into its rest shape, unless it is 0.
bool bk_draft_weave_object(bk_draft *draft, bk_json_node node, const bk_geometry *geometry,
                           double flat_scale, bk_sim_object *object);

/// Reads `friction`, `group` and `ignores`, of an object or a region.
bool bk_read_surface(bk_json_node node, bk_sim_surface *surface);

/// Gives the object that was added last its pins, motions, masses and regions.
bool bk_draft_rig_object(bk_draft *draft, bk_json_node object, const double *poses,
                         uint32_t pose_count);

/// What selections see of an entry: its first copy.
bk_selectable bk_draft_selectable(const bk_draft *draft, const bk_draft_entry *entry);

/// Fails once the scene's selections have looked at too many vertices.
bool bk_draft_count_visits(bk_draft *draft, bk_json_node node, double visits);

/// Adds the stitches of its mesh file to the object that was added last.
bool bk_draft_add_stitches(bk_draft *draft, bk_json_node object, const bk_geometry *geometry);

/// Checks its keys, and counts its work. All seams are checked before any is added.
bool bk_draft_check_seam(bk_draft *draft, bk_json_node seam);

bool bk_draft_add_seam(bk_draft *draft, bk_json_node seam);

#endif
