// The haptic proxy, by cutting planes. A round projects the goal onto the planes of the contacts
// known so far, and tries a leg that way. The contacts at its end, or the first on its way, either
// give new planes or let the proxy move. docs/internals/rigid-meshes.md explains the rules.
#include "projection.h"
#include "tool_search.h"

/// These are shares of the thickness: how exactly the gap is kept,
#define TOLERANCE 0x1p-7
/// below which it is all rounding,
#define LEAST_SINK 0x1p-22
/// how far a contact gives under the whole pull,
#define GIVE 0x1p-14
/// how far a tool that is pressed on looks for contacts,
#define NEAR 1.125
/// what a leg must keep at its end, and what the result must.
#define LEG_GAP 0.875
#define FINAL_GAP 0.984375

/// Of the gap: the length of a leg that needs no sweep.
#define SHORT_LEG 0.875

/// Of the coordinates. Rounding in a distance is then far below the tolerance.
#define LEAST_THICKNESS 1e-9

enum { MOST_ROUNDS = 64 };

/// Past so many steps in the trees, a call only keeps up with the hand, or goes a quarter of its
/// way. A tool that slips off a bump then takes a few ticks to land, where one tick would be late.
enum { ENOUGH_STEPS = 384 };

typedef struct {
    bk_tool_search *search;
    bk_spread spread;
    double thickness, lever;
    bk_placing goal, at;
    double pace; ///< A little more than the goal has moved since the last tick.
    double gap;  ///< At `at`, or a lower bound on it.
    /// A twist's angular part is twice the sine of half the angle, times this length.
    double arm;
    bk_tool_contact contacts[BK_MOST_HALF_SPACES];
    bk_half_space planes[BK_MOST_HALF_SPACES];
    int count;
} proxy_state;

/// From one placing to another, about the tool's centre.
static bk_twist twist_between(const proxy_state *p, bk_placing from, bk_placing to) {
    const bk_rotation turn = bk_composed(to.rotation, bk_reversed(from.rotation));
    return (bk_twist){
        bk_vec_sub(bk_placed(to, p->spread.centre), bk_placed(from, p->spread.centre)),
        bk_vec_scale(turn.axial, turn.real < 0 ? -2 * p->arm : 2 * p->arm)};
}

static bk_placing moved_by(const proxy_state *p, bk_twist move) {
    const bk_vec axial = bk_vec_scale(move.angular, 1 / (2 * p->arm));
    const bk_rotation turn = {axial, sqrt(bk_max(1 - bk_vec_square(axial), 0))},
                      turned = bk_composed(turn, p->at.rotation),
                      rotation = bk_rotation_of(turned.axial, turned.real);
    const bk_vec centre = bk_vec_add(bk_placed(p->at, p->spread.centre), move.linear);
    return (bk_placing){bk_vec_sub(centre, bk_rotate(rotation, p->spread.centre)), rotation};
}

/// No vertex goes farther.
static double length_of(const proxy_state *p, bk_twist move) {
    return bk_vec_length(move.linear) + bk_vec_length(move.angular) / p->arm * p->spread.reach;
}

/// The moves after which a contact keeps the thickness, to first order.
static bk_half_space plane_of(const proxy_state *p, const bk_tool_contact *contact) {
    const bk_vec offset = bk_rotate(p->at.rotation, bk_vec_sub(contact->point, p->spread.centre));
    const double gap =
        bk_vec_dot(contact->normal, bk_vec_sub(bk_placed(p->at, contact->point), contact->anchor));
    return (bk_half_space){
        {contact->normal, bk_vec_scale(bk_vec_cross(offset, contact->normal), 1 / p->arm)},
        p->thickness - gap,
        0};
}

static double lack_after(bk_half_space plane, bk_twist move) {
    return plane.least - bk_twist_dot(plane.normal, move);
}

/// If there is no room, it takes the place of the oldest that pushes least.
static void add_contact(proxy_state *p, bk_tool_contact contact) {
    if (p->count == BK_MOST_HALF_SPACES) {
        int idle = 0;
        for (int k = 1; k < p->count; k++)
            if (p->planes[k].multiplier < p->planes[idle].multiplier) idle = k;
        for (p->count--; idle < p->count; idle++) {
            p->contacts[idle] = p->contacts[idle + 1];
            p->planes[idle] = p->planes[idle + 1];
        }
    }
    p->contacts[p->count] = contact;
    p->planes[p->count++].multiplier = 0;
}

typedef struct {
    bk_twist move;   ///< To the point within the planes that is nearest to the goal.
    bk_twist rise;   ///< The least move that gets within them.
    double force;    ///< With which all planes push.
    bool is_pressed; ///< If not, the move is the one to the goal.
} proxy_plan;

/// The most by which a move falls short of a plane.
static double lack_of(const proxy_state *p, bk_twist move) {
    double lack = 0;
    for (int k = 0; k < p->count; k++) lack = bk_max(lack, lack_after(p->planes[k], move));
    return lack;
}

static proxy_plan plan_move(proxy_state *p) {
    proxy_plan plan = {0};
    double compliance = 0;
    // Planes lack the curvature of turning, which is up to the force times the reach. Where that
    // would make the tool overshoot, the turn is damped, and the planes are solved again.
    for (double damping = 1;;) {
        p->arm = p->lever * sqrt(damping);
        bk_twist target = twist_between(p, p->at, p->goal);
        target.angular = bk_vec_scale(target.angular, 1 / damping);
        for (int k = 0; k < p->count; k++) {
            const double multiplier = p->planes[k].multiplier;
            p->planes[k] = plane_of(p, p->contacts + k);
            p->planes[k].multiplier = multiplier;
        }
        compliance = GIVE * p->thickness / bk_max(sqrt(bk_twist_dot(target, target)), p->thickness);
        plan.move = bk_project_twist(target, p->planes, p->count, compliance);
        const double push = bk_vec_distance(plan.move.linear, target.linear),
                     needed = (1 + push / p->lever * (p->spread.reach / p->lever)) / 1.5;
        if (damping > 1 || needed <= 1) break;
        damping = needed;
    }
    bk_half_space unloaded[BK_MOST_HALF_SPACES];
    for (int k = 0; k < p->count; k++) {
        plan.force += p->planes[k].multiplier;
        unloaded[k] = (bk_half_space){p->planes[k].normal, p->planes[k].least, 0};
    }
    plan.rise = bk_project_twist(plan.rise, unloaded, p->count, compliance);
    plan.is_pressed = plan.force > 0 || p->arm != p->lever;
    return plan;
}

/// The share of a move that one leg may take. A sweep follows chords, so in a leg that needs one,
/// the arcs may stray from those by only an eighth of the gap.
static double share_of_leg(const proxy_state *p, bk_twist move, double trust) {
    const double length = length_of(p, move), turn = bk_vec_length(move.angular) / p->arm;
    const double bulge = turn * turn * p->spread.reach, gap = bk_min(p->gap, p->thickness);
    double share = bulge > gap ? bk_max(sqrt(gap / bulge), SHORT_LEG * p->gap / length) : 1;
    if (turn * share > 1) share = 1 / turn;
    return bk_min(length * share > trust ? trust / length : share, 1);
}

typedef struct {
    bk_placing pose; ///< Its end, as the caller would get it,
    bk_placing end;  ///< and as the next call would read that. This is the one to check.
    double length, left;
    double due;  ///< The gap that the planes promise at its end,
    double sink; ///< and how far below that it may end, and still bring the proxy nearer to rest.
} proxy_leg;

/// The rise comes first, so that short legs towards a far goal still restore the whole gap.
static proxy_leg cut_leg(const proxy_state *p, const proxy_plan *plan, double trust) {
    const bk_twist slide = bk_twist_step(plan->move, plan->rise, -1), none = {0};
    bk_twist move = plan->move;
    double share = share_of_leg(p, move, trust);
    if (share < 1) {
        const double room = share * length_of(p, move) - length_of(p, plan->rise);
        share = room > 0 ? room / length_of(p, slide) : 0;
        move = bk_twist_step(plan->rise, slide, share);
        move = bk_twist_step(none, move, share_of_leg(p, move, trust));
    }
    const bk_placing pose = share == 1 && !plan->is_pressed ? p->goal : moved_by(p, move);
    // Sinking costs the force times its depth. Held to half of what the leg gains, it cannot make
    // the proxy go round in circles under a still goal. A goal that moves allows more.
    const double gain = bk_twist_dot(slide, slide) * share * (1 - share / 2),
                 lack = lack_of(p, move);
    const double sink =
        plan->force > 0 ? gain / plan->force + bk_max(lack_of(p, none) - lack, 0) : INFINITY;
    return (proxy_leg){pose,
                       {pose.position, bk_rotation_of(pose.rotation.axial, pose.rotation.real)},
                       length_of(p, move),
                       share < 1 ? length_of(p, bk_twist_step(plan->move, move, -1)) : 0,
                       p->thickness - lack,
                       sink / 2 + p->pace / 16 + LEAST_SINK * p->thickness};
}

/// Returns whether any of the contacts rules out the plan, and adds those.
static bool add_cuts(proxy_state *p, const bk_contact_set *set, const proxy_plan *plan,
                     const proxy_leg *leg) {
    const double tolerance = bk_min(TOLERANCE * p->thickness, leg->sink),
                 allowed = lack_of(p, plan->move) + tolerance;
    bool is_cut = false;
    for (const bk_tool_contact *c = set->contacts; c < set->contacts + set->count; c++)
        if (c->gap < leg->due - tolerance && lack_after(plane_of(p, c), plan->move) > allowed) {
            add_contact(p, *c);
            is_cut = true;
        }
    return is_cut;
}

static void add_contacts_within(proxy_state *p, const bk_contact_set *set, double gap) {
    for (const bk_tool_contact *c = set->contacts; c < set->contacts + set->count; c++)
        if (c->gap < gap) add_contact(p, *c);
}

/// Far enough to let the tool reach its goal in one short leg, if nothing is there.
static double limit_in_the_open(const proxy_state *p, bk_placing at) {
    return 2 * (p->thickness + length_of(p, twist_between(p, at, p->goal)));
}

/// Returns whether the proxy may take the leg. The contacts are the one that blocks its way, or
/// else those at its end.
static bool try_leg(proxy_state *p, const proxy_leg *leg, bool is_pressed, bk_contact_set *found) {
    const double least = LEG_GAP * bk_min(p->gap, p->thickness);
    // No arc is over 1.05 times its chord, so a short leg can reach nothing.
    if (leg->length > SHORT_LEG * p->gap * 1.001) {
        bk_sweep_with_tool(p->search, p->at, leg->end, least, found);
        if (found->count) return false;
    }
    bk_touch_with_tool(p->search, leg->end,
                       is_pressed ? NEAR * p->thickness : limit_in_the_open(p, leg->end), found);
    return found->gap >= bk_max(least, leg->due - leg->sink);
}

/// Returns the last placing that keeps the promised gap.
static bk_placing follow_goal(proxy_state *p, bk_contact_set *found) {
    const double thickness = p->thickness, tolerance = TOLERANCE * thickness;
    const double promised = bk_min(FINAL_GAP * thickness, (1 - TOLERANCE / 4) * p->gap),
                 fresh_way = bk_max(thickness, p->spread.reach / 16);
    const bk_tool_search *search = p->search;
    bk_placing kept = p->at;
    bool was_blocked = false;
    // The longest next leg, the way gone with the present planes, and that gone in this tick.
    double trust = 0, way = INFINITY, whole_way = 0;
    for (int round = 0; round < MOST_ROUNDS && bk_is_ok(search->posed->topology->engine); round++) {
        if (way > fresh_way) {
            // Planes go stale as the tool slides. A short leg finds the missing ones cheaply.
            p->count = 0;
            add_contacts_within(p, found, 2 * thickness);
            trust = SHORT_LEG * p->gap;
            was_blocked = false;
            way = 0;
        }
        const proxy_plan plan = plan_move(p);
        const double size = sqrt(bk_twist_dot(plan.move, plan.move));
        const bool is_late = search->steps > ENOUGH_STEPS;
        // It is at rest, or so near that a long tick would gain nothing.
        if (plan.is_pressed && size < tolerance / 64) break;
        if (search->steps > 4 * ENOUGH_STEPS && size < thickness / 32 &&
            p->gap >= FINAL_GAP * thickness)
            break;
        // A late tick takes no longer a leg than it needs to end; see ENOUGH_STEPS.
        const double enough =
            bk_max(bk_max(length_of(p, plan.move) / 3 - whole_way / 2, p->pace - whole_way),
                   SHORT_LEG * p->gap);
        const proxy_leg leg = cut_leg(p, &plan, is_late ? bk_min(trust, enough) : trust);
        const bool is_good = try_leg(p, &leg, plan.is_pressed, found);
        if (add_cuts(p, found, &plan, &leg)) continue;
        if (!is_good) {
            trust = leg.length * bk_max(found->time, 0.25) / 2;
            was_blocked = true;
            continue;
        }

        p->at = leg.end;
        p->gap = found->gap;
        if (p->gap >= promised) kept = leg.pose;
        way += leg.length;
        whole_way += leg.length;
        // A long sweep along a surface is dear, so legs grow by degrees.
        trust = was_blocked
                    ? 2 * leg.length
                    : bk_max(bk_max(2 * whole_way, p->spread.reach / 16), SHORT_LEG * p->gap);
        if (p->gap < leg.due - tolerance) {
            add_contacts_within(p, found, leg.due - tolerance);
            way = bk_min(way, fresh_way);
            continue;
        }
        const bool is_restored = leg.left == 0 || p->gap >= FINAL_GAP * thickness;
        const bool has_kept_up =
            leg.left == 0 || whole_way >= bk_max(leg.left / 3, 0.875 * p->pace);
        if (is_restored && has_kept_up && search->steps > ENOUGH_STEPS) break;
        // A whole move that ends off the surface was held up by stale planes.
        if (leg.left == 0 && p->gap > thickness + tolerance) way = INFINITY;
        if (leg.left == 0 && (!plan.is_pressed || way <= fresh_way)) break;
    }
    return kept;
}

/// Its square is the energy that the proxy lowers.
static double spring_length(proxy_state *p, bk_placing at) {
    p->arm = p->lever;
    const bk_twist spring = twist_between(p, p->goal, at);
    return sqrt(bk_twist_dot(spring, spring));
}

/// Stale planes can lift the proxy a little. Unless its gap needs that, it stays where it is if the
/// spring would grow by more than the goal has moved.
static bk_placing make_tick(proxy_state *p, bk_contact_set *found) {
    const bk_placing start = p->at;
    const bool may_stay = p->gap >= (1 - TOLERANCE) * p->thickness;
    const bk_placing end = follow_goal(p, found);
    return may_stay && spring_length(p, end) > spring_length(p, start) + p->pace ? start : end;
}

static void check_tool(const proxy_state *p) {
    const bk_tool_search *search = p->search;
    const bk_topology *topology = search->posed->topology;
    bk_error *error = &topology->engine->error;
    if (!p->spread.count)
        bk_fail(error, BK_ERROR_INPUT, "the tool, object %u, is empty", search->tool);
    double size = bk_vec_largest(p->goal.position);
    for (uint32_t k = 0; k < topology->object_count; k++) {
        const bk_placed_pair pair = {search->objects[k].placing, {search->tool, k}};
        size = bk_max(size, bk_size_of_placed_pair(bk_stored(&search->posed->nodes), pair) / 2);
    }
    if (!(p->thickness > LEAST_THICKNESS * size))
        bk_fail(error, BK_ERROR_INPUT,
                "the thickness is %g; at these coordinates it must be above %g", p->thickness,
                LEAST_THICKNESS * size);
}

static void write_results(proxy_state *p, bk_placing end, bk_pose *pose,
                          const bk_proxy_options *options) {
    memcpy(pose->position, &end.position, sizeof pose->position);
    memcpy(pose->rotation, &end.rotation, sizeof pose->rotation);
    p->arm = p->lever * p->lever;
    const bk_twist spring = twist_between(p, p->goal, end);
    const bk_vec offset = bk_rotate(p->goal.rotation, p->spread.centre),
                 torque = bk_vec_add(spring.angular, bk_vec_cross(offset, spring.linear));
    if (options->force) memcpy(options->force, &spring.linear, sizeof(bk_vec));
    if (options->torque) memcpy(options->torque, &torque, sizeof torque);
}

void bk_run_proxy(bk_posed *posed, bk_pose *poses, size_t pose_count, uint32_t tool,
                  const bk_pose *goal, double thickness, const bk_proxy_options *options) {
    const bk_topology *topology = posed->topology;
    bk_error *error = &topology->engine->error;
    bk_proxy_options own;
    bk_read_options(options, &own, sizeof own, error);
    bk_check_range(own.lever, "lever", BK_LARGEST_COORDINATE, error);
    bk_check_range(thickness, "thickness", BK_LARGEST_COORDINATE, error);
    if (tool >= topology->object_count)
        bk_fail(error, BK_ERROR_INPUT, "the tool is object %u, but there are %zu objects", tool,
                topology->object_count);
    if (bk_check_poses(topology, poses, pose_count) != 1)
        bk_fail(error, BK_ERROR_INPUT, "there are %zu poses, but the scene has %zu objects",
                pose_count, topology->object_count);
    proxy_state p = {.thickness = thickness,
                     .goal = bk_read_pose(goal, "goal", "object", tool, error)};
    bk_build_obb_trees(posed);
    bk_switch_stage(topology->context, BK_STAGE_RESPONSE);
    p.search = bk_open_tool_search(posed, poses, tool, thickness);
    if (!p.search) return;
    p.spread = ((const bk_spread *)bk_stored(&posed->spreads))[tool];
    // A point turns with its goal too, so its turns need a length.
    p.spread.reach = bk_max(p.spread.reach, LEAST_SINK * thickness);
    p.arm = p.lever = own.lever > 0 ? own.lever : bk_max(p.spread.gyration, thickness);
    p.at = p.search->objects[tool].placing;
    bk_placing *last_goal = &p.search->objects[tool].goal;
    const bool is_first =
        last_goal->rotation.real == 0 && bk_vec_largest(last_goal->rotation.axial) == 0;
    p.pace = is_first ? INFINITY : 1.25 * length_of(&p, twist_between(&p, *last_goal, p.goal));
    check_tool(&p);
    bk_contact_set found;
    bk_touch_with_tool(p.search, p.at, NEAR * thickness, &found);
    if (!found.count) bk_touch_with_tool(p.search, p.at, limit_in_the_open(&p, p.at), &found);
    // The first search may have been kept from the last tick, and no result may depend on that.
    p.search->steps = 0;
    if (found.gap == 0)
        bk_fail(error, BK_ERROR_INPUT, "the proxy touches object %u; start it where it is free",
                found.object);
    p.gap = found.gap;
    const bk_placing end = make_tick(&p, &found);
    if (error->status != BK_OK) return;
    *last_goal = p.goal;
    write_results(&p, end, poses + tool, &own);
}
