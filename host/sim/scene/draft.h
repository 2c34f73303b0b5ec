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
    bk_array objects, rest, start, velocity, added_mass, prescribed, triangles, edges;
    bk_array seams, motions;
} bk_draft;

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

/// Gives the object that was added last its pins, motions and masses.
bool bk_draft_rig_object(bk_draft *draft, bk_json_node object, const double *poses,
                         uint32_t pose_count);

/// Checks its keys, and counts its work. All seams are checked before any is added.
bool bk_draft_check_seam(bk_draft *draft, bk_json_node seam);

bool bk_draft_add_seam(bk_draft *draft, bk_json_node seam);

#endif
