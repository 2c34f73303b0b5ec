// Finds the control displacements c of least sum |c_j|^2 such that n . sum B_j c_j >= depth for
// each demand, where B_j are the basis functions at its vertex and n is its direction. Hildreth's
// iteration takes each demand in turn, and changes its multiplier by
//
//     push = max((depth - n . sum B_j c_j) / sum B_j^2, -multiplier),    c_j += push B_j n.
#include "denting.h"

enum { MOST_SWEEPS = 64, ORDER = 4 };

/// The sweeps end once no demand changes by more than this share of the first one's depth.
#define SETTLED 0x1p-12

/// The control points that bear on a place.
typedef struct {
    int cell[3];
    double weights[3][ORDER];
} stencil;

typedef struct {
    stencil reach;
    double square; ///< The sum of B_j^2.
    double multiplier;
} constraint;

static stencil stencil_at(const bk_lattice *lattice, bk_vec rest) {
    const bk_vec at = bk_vec_scale(bk_vec_sub(rest, lattice->origin), lattice->inverse_cell);
    const double axes[3] = {at.x, at.y, at.z};
    stencil s;
    for (int k = 0; k < 3; k++) {
        s.cell[k] = (int)floor(axes[k]);
        const double u = axes[k] - s.cell[k], v = 1 - u;
        s.weights[k][0] = v * v * v / 6;
        s.weights[k][1] = (4 - u * u * (6 - 3 * u)) / 6;
        s.weights[k][2] = (4 - v * v * (6 - 3 * v)) / 6;
        s.weights[k][3] = u * u * u / 6;
    }
    return s;
}

static bk_vec *row_of(const bk_lattice *lattice, int y, int z) {
    return lattice->controls + ((size_t)z * lattice->counts[1] + y) * lattice->counts[0];
}

static bk_vec gather(const bk_lattice *lattice, const stencil *s) {
    int base[3], from[3], to[3];
    for (int k = 0; k < 3; k++) {
        base[k] = s->cell[k] - lattice->first[k];
        from[k] = BK_MAX(-base[k], 0);
        to[k] = BK_MIN(lattice->counts[k] - base[k], ORDER);
    }
    bk_vec sum = {0, 0, 0};
    for (int z = from[2]; z < to[2]; z++)
        for (int y = from[1]; y < to[1]; y++) {
            const bk_vec *row = row_of(lattice, base[1] + y, base[2] + z);
            bk_vec along = {0, 0, 0};
            for (int x = from[0]; x < to[0]; x++)
                along = bk_vec_step(along, row[base[0] + x], s->weights[0][x]);
            sum = bk_vec_step(sum, along, s->weights[1][y] * s->weights[2][z]);
        }
    return sum;
}

static void scatter(bk_lattice *lattice, const stencil *s, bk_vec push) {
    const int *first = lattice->first;
    for (int z = 0; z < ORDER; z++)
        for (int y = 0; y < ORDER; y++) {
            bk_vec *row = row_of(lattice, s->cell[1] - first[1] + y, s->cell[2] - first[2] + z) +
                          (s->cell[0] - first[0]);
            const bk_vec share = bk_vec_scale(push, s->weights[1][y] * s->weights[2][z]);
            for (int x = 0; x < ORDER; x++) row[x] = bk_vec_step(row[x], share, s->weights[0][x]);
        }
}

/// Returns the largest change at a demand. Since no weight is negative, a sweep that takes nothing
/// back leaves all demands of one direction met.
static double sweep(bk_lattice *lattice, const bk_demand *demands, constraint *constraints,
                    size_t count, bool takes_back) {
    double largest = 0;
    for (size_t k = 0; k < count; k++) {
        constraint *c = constraints + k;
        const double lack =
            demands[k].depth - bk_vec_dot(demands[k].direction, gather(lattice, &c->reach));
        const double push = bk_max(lack / c->square, takes_back ? -c->multiplier : 0);
        if (push == 0) continue;
        c->multiplier += push;
        scatter(lattice, &c->reach, bk_vec_scale(demands[k].direction, push));
        largest = bk_max(largest, fabs(push) * c->square);
    }
    return largest;
}

static void enclose(bk_lattice *lattice, constraint *constraints, size_t count) {
    for (int k = 0; k < 3; k++) {
        int low = constraints[0].reach.cell[k], high = low;
        for (constraint *c = constraints; c < constraints + count; c++) {
            const double *w = c->reach.weights[k];
            c->square *= w[0] * w[0] + w[1] * w[1] + w[2] * w[2] + w[3] * w[3];
            low = BK_MIN(low, c->reach.cell[k]);
            high = BK_MAX(high, c->reach.cell[k]);
        }
        lattice->first[k] = low;
        lattice->counts[k] = high - low + ORDER;
    }
}

bk_lattice bk_fit_lattice(const bk_topology *topology, bk_bounds box, uint32_t level,
                          const bk_demand *demands, size_t count) {
    const bk_vec sides = bk_vec_sub(box.high, box.low);
    const double size = bk_vec_largest(sides);
    bk_lattice lattice = {.origin = bk_vec_step(box.low, sides, 0.5),
                          .inverse_cell = size > BK_LEAST_SQUARE ? (1 << level) / size : 0};
    constraint *constraints = bk_new(topology->engine, count, sizeof *constraints);
    if (!constraints) return lattice;
    for (size_t k = 0; k < count; k++)
        constraints[k] =
            (constraint){stencil_at(&lattice, topology->rest[demands[k].vertex]), 1, 0};
    enclose(&lattice, constraints, count);
    const size_t controls = (size_t)lattice.counts[0] * lattice.counts[1] * lattice.counts[2];
    if (bk_expect(topology->engine, controls * sizeof(bk_vec) + count * sizeof *constraints))
        lattice.controls = bk_new(topology->engine, controls, sizeof(bk_vec));
    if (lattice.controls) {
        for (int k = 0; k < MOST_SWEEPS; k++)
            if (sweep(&lattice, demands, constraints, count, true) < SETTLED * demands->depth)
                break;
        sweep(&lattice, demands, constraints, count, false);
    }
    bk_free(topology->engine->heap, constraints);
    return lattice;
}

bk_vec bk_lattice_at(const bk_lattice *lattice, bk_vec rest) {
    if (!lattice->controls) return bk_vec_of(0, 0, 0);
    const stencil s = stencil_at(lattice, rest);
    return gather(lattice, &s);
}
