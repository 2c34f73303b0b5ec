// All that bk_resolve adds.
#ifndef BK_KERNELS_PROGRAMS_RESPONSE_H
#define BK_KERNELS_PROGRAMS_RESPONSE_H

#include "../respond/groups.h"
#include "../respond/zone_labels.h"
#if BK_HAS_DOUBLES
#include "../respond/add_contacts.h"
#include "../respond/body_rows.h"
#include "../respond/booking.h"
#include "../respond/checks.h"
#include "../respond/conjugate.h"
#include "../respond/failsafe.h"
#include "../respond/free_zones.h"
#include "../respond/gains.h"
#include "../respond/heavy_loads.h"
#include "../respond/jacobi.h"
#include "../respond/quality.h"
#include "../respond/report.h"
#include "../respond/shadows.h"
#include "../respond/squeeze.h"
#include "../respond/tethers.h"
#include "../respond/velocities.h"
#include "../respond/warm_start.h"
#include "../respond/zoning.h"
#include "../scene/points.h"
#endif

#define BK_RESPONSE_KERNELS(KERNEL) \
    KERNEL(mark_groups, EACH, FLOAT, BOTH, 8192) \
    KERNEL(place_groups, EACH, FLOAT, BOTH, 8192) \
    KERNEL(separate_vertices, EACH, FLOAT, BOTH, 32768) \
    KERNEL(label_zones, EACH, FLOAT, BOTH, 8192) \
    KERNEL(store_points, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(measure_pairs, RANGE, DOUBLE, BOTH, 128) \
    KERNEL(cross_pairs, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(activate_in_contact, EACH, DOUBLE, BOTH, 16384) \
    KERNEL(activate_unmeasured, EACH, DOUBLE, CPU, 4096) \
    KERNEL(activate_moving, EACH, DOUBLE, BOTH, 8192) \
    KERNEL(sum_blocks, EACH, DOUBLE, BOTH, 128) \
    KERNEL(mark_supports, EACH, DOUBLE, BOTH, 512) \
    KERNEL(add_contacts, EACH, DOUBLE, BOTH, 128) \
    KERNEL(finish_touching, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(drop_hidden_contacts, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(defer_impacts, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(cast_shadows, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(retire_shadowed, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(add_attachments, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(limit_edges, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(unite_contacts, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(find_disturbed_zones, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(zone_keys, RANGE, DOUBLE, BOTH, 2048) \
    KERNEL(gather_contacts, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(count_slots, EACH, DOUBLE, BOTH, 256) \
    KERNEL(colour_blocks, TEAM, DOUBLE, BOTH, 1) \
    KERNEL(prepare_movers, EACH, DOUBLE, BOTH, 256) \
    KERNEL(prepare_rows, EACH, DOUBLE, BOTH, 512) \
    KERNEL(sweep_blocks, TEAM, DOUBLE, BOTH, 1) \
    KERNEL(load_slots, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(merge_slots, EACH, DOUBLE, BOTH, 512) \
    KERNEL(gather_impulses, EACH, DOUBLE, BOTH, 128) \
    KERNEL(find_residuals, EACH, DOUBLE, BOTH, 512) \
    KERNEL(find_direction_factors, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(update_directions, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(find_curvatures, EACH, DOUBLE, BOTH, 512) \
    KERNEL(find_step_lengths, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(take_steps, EACH, DOUBLE, BOTH, 512) \
    KERNEL(check_zones, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(check_blocks, TEAM, DOUBLE, BOTH, 1) \
    KERNEL(book_impulses, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(find_unsettled, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(lower_targets, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(correct_positions, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(suspect_squeezes, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(find_pressures, EACH, DOUBLE, BOTH, 256) \
    KERNEL(find_bearing_rows, EACH, DOUBLE, BOTH, 512) \
    KERNEL(spread_pressure, EACH, DOUBLE, BOTH, 256) \
    KERNEL(mark_squeezed, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(release_crushed, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(spread_loads, EACH, DOUBLE, BOTH, 256) \
    KERNEL(find_balances, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(restore_balances, EACH, DOUBLE, BOTH, 512) \
    KERNEL(join_bodies, EACH, DOUBLE, BOTH, 8192) \
    KERNEL(fit_bodies, TEAM, DOUBLE, BOTH, 4) \
    KERNEL(move_bodies, TEAM, DOUBLE, BOTH, 4) \
    KERNEL(drop_inner_tethers, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(level_body_impacts, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(key_by_heads, EACH, DOUBLE, BOTH, 16384) \
    KERNEL(follow_heads, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(prepare_body_rows, EACH, DOUBLE, BOTH, 512) \
    KERNEL(sweep_body_rows, EACH, DOUBLE, BOTH, 1) \
    KERNEL(gather_torques, EACH, DOUBLE, BOTH, 128) \
    KERNEL(mark_free_zones, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(list_free_zones, EACH, DOUBLE, BOTH, 8192) \
    KERNEL(measure_free_zones, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(fit_free_zones, EACH, DOUBLE, BOTH, 128) \
    KERNEL(turn_free_zones, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(keep_wanted, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(end_leg, EACH, DOUBLE, BOTH, 8192) \
    KERNEL(find_stale_contacts, EACH, DOUBLE, BOTH, 512) \
    KERNEL(choose_zones, EACH, DOUBLE, BOTH, 16384) \
    KERNEL(begin_leg, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(join_zones, EACH, DOUBLE, BOTH, 8192) \
    KERNEL(list_zone_vertices, EACH, DOUBLE, BOTH, 8192) \
    KERNEL(measure_gains, EACH, DOUBLE, BOTH, 256) \
    KERNEL(judge_zones, EACH, DOUBLE, BOTH, 512) \
    KERNEL(find_forbidden_hits, EACH, DOUBLE, BOTH, 512) \
    KERNEL(undo_zones, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(replace_contacts, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(straighten_paths, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(restore_leg, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(judge_step, EACH, DOUBLE, BOTH, 1) \
    KERNEL(measure_quality, TEAM, DOUBLE, BOTH, 1) \
    KERNEL(record_pose, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(begin_failsafe, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(merge_rigid_zones, EACH, DOUBLE, BOTH, 256) \
    KERNEL(relabel_rigid_zones, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(find_moments, EACH, DOUBLE, BOTH, 512) \
    KERNEL(fit_motions, EACH, DOUBLE, BOTH, 64) \
    KERNEL(move_rigid_zones, EACH, DOUBLE, BOTH, 1024) \
    KERNEL(find_motions, EACH, DOUBLE, BOTH, 8192) \
    KERNEL(revive_contacts, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(correct_motions, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(pushed_keys, RANGE, DOUBLE, BOTH, 2048) \
    KERNEL(describe_contacts, EACH, DOUBLE, BOTH, 512) \
    KERNEL(store_warm_start, EACH, DOUBLE, BOTH, 2048) \
    KERNEL(load_warm_start, EACH, DOUBLE, BOTH, 512) \
    KERNEL(measure_warm_start, EACH, DOUBLE, BOTH, 512) \
    KERNEL(scale_warm_start, EACH, DOUBLE, BOTH, 2048)

#endif
