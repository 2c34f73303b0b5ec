#include "estimate.h"

enum { SAMPLE_INTERVALS = 64, SEARCH_STEPS = 48 }; // The search ends 3e-12 of a step wide.

/// Lengths are parts of `size`, so that no power of them overflows.
typedef struct moving_polygon {
    int count;
    double size;
    vector start[4], motion[4];
} moving_polygon;

/// Subtracting first keeps the digits of a pair far from the origin.
static vector difference(const ccd_query *query, int end, int a, int b, double size) {
    const vector d =
        vector_subtract(vector_load(query->points[end][a]), vector_load(query->points[end][b]));
    return size > 0 ? (vector){d.x / size, d.y / size, d.z / size} : d;
}

static moving_polygon polygon_of(const ccd_query *query) {
    const difference_polygon *layout = query_polygon(query->kind);
    moving_polygon polygon = {.count = layout->corners, .size = query_size(query)};
    for (int i = 0; i < polygon.count; i++) {
        polygon.start[i] = difference(query, 0, layout->first[i], layout->second[i], polygon.size);
        const vector end = difference(query, 1, layout->first[i], layout->second[i], polygon.size);
        polygon.motion[i] = vector_subtract(end, polygon.start[i]);
    }
    return polygon;
}

typedef struct polygon_view {
    double rim_distance;
    vector normal; ///< Its length is the area of the parallelogram on two sides.
    double area;
    double height; ///< Of the polygon's plane above the origin, along the normal.
    double inset;  ///< The origin's least barycentric coordinate: negative outside.
} polygon_view;

static polygon_view pose_at(const moving_polygon *polygon, double time) {
    vector corners[5] = {{0, 0, 0}};
    for (int i = 0; i < polygon->count; i++)
        corners[i] = vector_step(polygon->start[i], time, polygon->motion[i]);
    corners[polygon->count] = corners[0];
    const vector normal = vector_cross(vector_subtract(corners[1], corners[0]),
                                       vector_subtract(corners[2], corners[1]));

    double least_square = INFINITY;
    double least_turn = INFINITY;
    for (int i = 0; i < polygon->count; i++) {
        const vector side = vector_subtract(corners[i + 1], corners[i]);
        const double along = -vector_dot(corners[i], side);
        const double length_square = vector_dot(side, side);
        const double fraction = along <= 0 ? 0 : along >= length_square ? 1 : along / length_square;
        const vector nearest = vector_step(corners[i], fraction, side);
        const double square = vector_dot(nearest, nearest);
        const double turn = vector_dot(vector_cross(corners[i], side), normal);
        if (square < least_square) least_square = square;
        if (turn < least_turn) least_turn = turn;
    }

    polygon_view result = {sqrt(least_square), normal, vector_length(normal), 0, -1};
    if (result.area > 0) {
        result.height = vector_dot(corners[0], normal) / result.area;
        result.inset = least_turn / (result.area * result.area);
    }
    return result;
}

static timed_gap sample(const moving_polygon *polygon, double time) {
    const polygon_view now = pose_at(polygon, time);
    // Below this area the normal is mostly rounding, and the rim is nearly all there is.
    const bool over_interior = now.area > 1e-14 && now.inset > 0;
    return (timed_gap){time, over_interior ? fabs(now.height) : now.rim_distance};
}

double estimate_distance(const ccd_query *query) {
    const moving_polygon polygon = polygon_of(query);
    return sample(&polygon, 0).distance * polygon.size;
}

static timed_gap closer(timed_gap a, timed_gap b) {
    return b.distance < a.distance ? b : a;
}

/// Golden-section search.
static timed_gap search_dip(const moving_polygon *polygon, double low, double high) {
    const double part = 0.3819660112501051;
    timed_gap best = sample(polygon, low + part * (high - low));
    for (int step = 0; step < SEARCH_STEPS; step++) {
        const double far_end = high - best.time > best.time - low ? high : low;
        const timed_gap trial = sample(polygon, best.time + part * (far_end - best.time));
        const double worse_time = trial.distance < best.distance ? best.time : trial.time;
        best = closer(best, trial);
        if (worse_time < best.time) low = worse_time;
        else high = worse_time;
    }
    return best;
}

timed_gap estimate_closest_approach(const ccd_query *query, double until) {
    const moving_polygon polygon = polygon_of(query);
    timed_gap samples[SAMPLE_INTERVALS + 1];
    for (int i = 0; i <= SAMPLE_INTERVALS; i++)
        samples[i] = sample(&polygon, until * i / SAMPLE_INTERVALS);

    timed_gap best = samples[0];
    for (int i = 0; i <= SAMPLE_INTERVALS; i++) {
        const timed_gap before = samples[i > 0 ? i - 1 : i];
        const timed_gap after = samples[i < SAMPLE_INTERVALS ? i + 1 : i];
        const double fall = before.distance - samples[i].distance;
        const double rise = after.distance - samples[i].distance;
        best = closer(best, samples[i]);
        // A constant distance ripples with rounding, and those dips hide nothing.
        if (fall >= 0 && rise >= 0 && fall + rise > 1e-14)
            best = closer(best, search_dip(&polygon, before.time, after.time));
    }
    best.distance *= polygon.size;
    return best;
}

double estimate_weighted_gap(const ccd_query *query, double time, const double weights[4]) {
    // The weights sum to zero, so positions may be taken from the first point.
    const double size = query_size(query);
    vector sum = {0, 0, 0};
    for (int point = 1; point < 4; point++) {
        sum = vector_step(sum, weights[point] * (1 - time), difference(query, 0, point, 0, size));
        sum = vector_step(sum, weights[point] * time, difference(query, 1, point, 0, size));
    }
    return vector_length(sum);
}

bool estimate_clean_crossing(const ccd_query *query, double time, vector *normal) {
    const double moment = 1e-6;
    const double least_speed = 1e-3;
    if (time < moment) return false;

    const moving_polygon polygon = polygon_of(query);
    const polygon_view now = pose_at(&polygon, time);
    const polygon_view before = pose_at(&polygon, time - moment);
    if (now.area < 1e-3 || now.inset < 0.01) return false;
    if (fabs(before.height) - fabs(now.height) < least_speed * moment) return false;
    *normal = vector_scale(copysign(1 / now.area, before.height), now.normal);
    return true;
}
