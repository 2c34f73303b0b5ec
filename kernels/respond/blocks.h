// Cutting a round's contacts into blocks that can be swept independently, by mass splitting (Tonge
// et al., 2012). A block has its own copies, or slots, of each vertex that it moves, each with a
// fraction of that vertex's mass. Its contacts are coloured so that one colour's share no slot.
#ifndef BK_KERNELS_RESPOND_BLOCKS_H
#define BK_KERNELS_RESPOND_BLOCKS_H

#include "../base/team.h"
#include "../math/padded.h"
#include "contact.h"

/// Contacts in a block. Larger ones converge faster, and smaller ones spread over more cores.
#define BK_BLOCK 512u

/// Contacts that find no colour get the last, and are taken one after another.
#define BK_COLOURS 64u

/// A slot holds its copy's correction, and in the spare lane the inverse of its copy's mass.
#define bk_inverse_mass_of(slot) BK_AXIS(slot, 3)

/// A slot's momentum (see merge_slots) holds in the spare lane its fraction of the vertex's mass.
#define bk_mass_fraction_of(momentum) BK_AXIS(momentum, 3)

/// A free vertex that has live contacts.
typedef struct {
    uint32_t vertex, zone;
    double inverse_mass;
} bk_mover;

/// A vertex's load is the exponent of the heaviest mass that bears on it, or 0. It is solved with
/// at least the power of two this many below that; see heavy_loads.h.
#define BK_LOAD_BITS 4

BK_INLINE uint32_t bk_load_of(double mass) {
    return (uint32_t)(bk_double_bits(mass) >> 52);
}

BK_INLINE double bk_loaded_inverse_mass(double inverse_mass, uint32_t load) {
    if (load <= BK_LOAD_BITS) return inverse_mass;
    return bk_min(inverse_mass, 1 / bk_bits_double((uint64_t)(load - BK_LOAD_BITS) << 52));
}

/// A slot serves at most so many corners, or a busy vertex would take as many colours as it has
/// contacts, and a team as many turns.
#define BK_SLOT_CORNERS 12u

/// Corner 4 i + c is vertex c of contact i. A mover's corners are listed in ascending order, so
/// those of one slot stand together. Returns where that run ends. A rigid body's rows are taken one
/// by one, so it needs no colours, and has one slot in a block.
BK_INLINE uint32_t bk_end_of_run(BK_GLOBAL const uint32_t *corners, uint32_t k, uint32_t end,
                                 bool is_body) {
    const uint32_t block = corners[k] / (4 * BK_BLOCK);
    if (!is_body) end = BK_MIN(end, k + BK_SLOT_CORNERS);
    while (k < end && corners[k] / (4 * BK_BLOCK) == block) k++;
    return k;
}

/// The sorted `keys` of the corners name the movers' vertices.
#define BK_MOVER_KEY_ARGS(ARRAY, VALUE) \
    ARRAY(const uint64_t, keys) \
    ARRAY(const uint32_t, body_of) \
    VALUE(uint32_t, has_bodies)
#define BK_IS_BODY(a, mover) \
    ((a)->has_bodies && (a)->body_of[(a)->keys[(a)->starts[mover]]] != BK_NONE)

/// Item i is a mover, or one past the last. Until the slots are numbered, each goes by its first
/// corner.
#define BK_ARGS_count_slots(ARRAY, VALUE) \
    BK_MOVER_KEY_ARGS(ARRAY, VALUE) \
    ARRAY(const uint32_t, starts) \
    ARRAY(const uint32_t, corners) \
    ARRAY(uint32_t, corner_slots) \
    ARRAY(uint32_t, slot_starts) \
    VALUE(uint32_t, mover_count)
BK_KERNEL(count_slots) {
    a->slot_starts[i] = 0;
    if (i == a->mover_count) return;
    const bool is_body = BK_IS_BODY(a, i);
    for (uint32_t k = a->starts[i]; k < a->starts[i + 1]; a->slot_starts[i]++) {
        const uint32_t slot = a->corners[k],
                       end = bk_end_of_run(a->corners, k, a->starts[i + 1], is_body);
        for (; k < end; k++)
            if (!is_body) a->corner_slots[a->corners[k]] = slot;
    }
}

/// Item i is a block. Gives each of its contacts a turn, and a place among the block's rows in that
/// order. The colouring is greedy, and so one member's work.
#define BK_ARGS_colour_blocks(ARRAY, VALUE) \
    ARRAY(const uint32_t, corner_slots) \
    ARRAY(uint32_t, row_of) \
    ARRAY(uint16_t, turns) \
    VALUE(uint32_t, contact_count)
typedef struct {
    uint64_t colours_taken[4 * BK_BLOCK];
    uint16_t slots[4 * BK_BLOCK], ranks[BK_BLOCK], ends[BK_COLOURS];
    uint8_t colours[BK_BLOCK];
} bk_colour_blocks_shared;

BK_INLINE void bk_colour_greedily(BK_LOCAL bk_colour_blocks_shared *s, uint32_t count) {
    for (uint32_t k = 0; k < count; k++) {
        uint32_t slots[4];
        uint64_t taken[4];
        for (uint32_t c = 0; c < 4; c++) {
            slots[c] = s->slots[4 * k + c];
            taken[c] = s->colours_taken[slots[c]];
        }
        const uint32_t colour = bk_lowest_long_bit(~(taken[0] | taken[1] | taken[2] | taken[3]) |
                                                   (uint64_t)1 << (BK_COLOURS - 1));
        for (uint32_t c = 0; c < 4; c++)
            s->colours_taken[slots[c]] = taken[c] | (uint64_t)1 << colour;
        s->colours[k] = (uint8_t)colour;
        s->ranks[k] = s->ends[colour]++;
    }
    for (uint32_t colour = 1; colour < BK_COLOURS; colour++) s->ends[colour] += s->ends[colour - 1];
}

BK_DECLARE_ARGS(colour_blocks)
BK_TEAM_KERNEL(colour_blocks, 128) {
    const uint32_t begin = i * BK_BLOCK, count = BK_MIN(a->contact_count - begin, BK_BLOCK);
    BK_FOR_TEAM (corner, 4 * count) {
        // A corner that has no slot stands for itself, and so meets no other.
        const uint32_t slot = a->corner_slots[4 * begin + corner];
        s->slots[corner] = (uint16_t)(slot == BK_NONE ? corner : slot - 4 * begin);
        s->colours_taken[corner] = 0;
    }
    BK_FOR_TEAM (colour, BK_COLOURS) s->ends[colour] = 0;
    bk_team_barrier();
    if (bk_member() == 0) bk_colour_greedily(s, count);
    bk_team_barrier();
    BK_FOR_TEAM (k, count) {
        const uint32_t colour = s->colours[k], rank = s->ranks[k];
        a->row_of[begin + k] = begin + (colour ? s->ends[colour - 1] : 0) + rank;
        a->turns[begin + k] = (uint16_t)(colour == BK_COLOURS - 1 ? colour + rank : colour);
    }
}

/// Item i is a mover. Its mass is split among its slots in proportion to sqrt(sum |w|) over each
/// slot's corners, and its coupling is sum |w| / m over all of them. Each corner's entry in the
/// list becomes its contact's row.
#define BK_ARGS_prepare_movers(ARRAY, VALUE) \
    BK_MOVER_KEY_ARGS(ARRAY, VALUE) \
    ARRAY(const uint32_t, starts) \
    ARRAY(uint32_t, corners) \
    ARRAY(const bk_contact, contacts) \
    ARRAY(const uint32_t, zone_of) \
    ARRAY(const double, inverse_masses) \
    ARRAY(const uint32_t, row_of) \
    ARRAY(const uint32_t, slot_starts) \
    ARRAY(uint32_t, corner_slots) \
    ARRAY(bk_mover, movers) \
    ARRAY(double, corner_weights) \
    ARRAY(double, couplings) \
    ARRAY(bk_padded, slots) \
    ARRAY(bk_padded, slot_momenta) \
    ARRAY(bk_padded, slot_spins) \
    ARRAY(bk_padded, spin_momenta) \
    ARRAY(uint32_t, slot_blocks) \
    ARRAY(uint32_t, mover_of) \
    ARRAY(const uint32_t, loads) \
    VALUE(uint32_t, has_loads)
BK_KERNEL(prepare_movers) {
    const uint32_t first = a->corners[a->starts[i]];
    const uint32_t vertex = (uint32_t)a->keys[a->starts[i]];
    const bool is_body = BK_IS_BODY(a, i);
    const bk_mover mover = {
        vertex, a->zone_of[first / 4],
        bk_loaded_inverse_mass(a->inverse_masses[vertex], a->has_loads ? a->loads[vertex] : 0)};
    double load = 0, all_shares = 0;
    for (uint32_t k = a->starts[i], slot = a->slot_starts[i]; k < a->starts[i + 1]; slot++) {
        double weight = 0;
        a->slot_blocks[slot] = a->corners[k] / (4 * BK_BLOCK);
        for (const uint32_t end = bk_end_of_run(a->corners, k, a->starts[i + 1], is_body); k < end;
             k++) {
            const uint32_t corner = a->corners[k];
            a->corner_weights[k] = a->contacts[corner / 4].weights[corner % 4];
            a->corner_slots[corner] = slot;
            a->corners[k] = a->row_of[corner / 4];
            weight += fabs(a->corner_weights[k]);
        }
        a->slot_momenta[slot] = bk_padded_of(0.0, 0.0, 0.0, sqrt(weight));
        all_shares += bk_mass_fraction_of(a->slot_momenta[slot]);
        load += weight;
    }
    for (uint32_t slot = a->slot_starts[i]; slot < a->slot_starts[i + 1]; slot++) {
        const double part = bk_mass_fraction_of(a->slot_momenta[slot]) / all_shares;
        a->slot_momenta[slot] = bk_padded_of(0.0, 0.0, 0.0, part);
        a->slots[slot] = bk_padded_of(0.0, 0.0, 0.0, mover.inverse_mass / part);
        if (!a->has_bodies) continue;
        a->slot_spins[slot] = a->slots[slot];
        a->spin_momenta[slot] = a->slot_momenta[slot];
    }
    a->movers[i] = mover;
    a->mover_of[vertex] = i;
    a->couplings[vertex] = load * mover.inverse_mass;
}

#endif
