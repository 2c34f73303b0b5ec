// The kept contacts as bytes.
#include "bytes.h"
#include "contacts.h"

enum { NUMBERS = 11, CONTACT_BYTES = 5 * sizeof(uint32_t) + NUMBERS * sizeof(double) };

size_t bk_contacts_state_size(const bk_contact_cache *contacts) {
    return contacts->kept.count * CONTACT_BYTES;
}

void bk_contacts_save(const bk_contact_cache *contacts, unsigned char *bytes) {
    for (size_t k = 0; k < contacts->kept.count; k++) {
        const bk_sim_contact *c = &contacts->kept.items[k];
        for (int a = 0; a < 4; a++) bk_put_u32(&bytes, c->pair.v[a]);
        bk_put_u32(&bytes, c->pair.face);
        for (int a = 0; a < 4; a++) bk_put_double(&bytes, c->pair.weights[a]);
        bk_put_vec(&bytes, c->pair.normal);
        bk_put_double(&bytes, c->normal_force);
        bk_put_vec(&bytes, c->friction_force);
    }
}

static bool fits(const bk_world *world, const unsigned char *bytes) {
    for (int a = 0; a < 4; a++)
        if (bk_get_u32(&bytes) >= world->body.count) return false;
    const uint32_t face = bk_get_u32(&bytes);
    return (face == BK_NONE || face < world->model->triangle_count) &&
           bk_skip_finite(&bytes, NUMBERS);
}

bk_status bk_contacts_restore(bk_contact_cache *contacts, const bk_world *world,
                              const unsigned char *bytes, size_t size, bk_error *error) {
    if (size % CONTACT_BYTES != 0)
        return BK_BAD_INPUT(error, NULL, "the saved state ends within a contact");
    const size_t count = size / CONTACT_BYTES;
    for (size_t k = 0; k < count; k++)
        if (!fits(world, bytes + k * CONTACT_BYTES))
            return BK_BAD_INPUT(error, NULL, "saved contact %zu does not fit the scene", k);
    // The two lists change places at every step, and one of them has held any earlier state.
    if (contacts->kept.capacity < count && contacts->now.capacity >= count)
        bk_contacts_accept(contacts);
    if (!BK_MAKE_ROOM(&contacts->kept, count)) return BK_NO_MEMORY(error, NULL);
    contacts->kept.count = count;
    for (size_t k = 0; k < count; k++) {
        bk_sim_contact *c = &contacts->kept.items[k];
        for (int a = 0; a < 4; a++) c->pair.v[a] = bk_get_u32(&bytes);
        c->pair.face = bk_get_u32(&bytes);
        for (int a = 0; a < 4; a++) c->pair.weights[a] = bk_get_double(&bytes);
        c->pair.normal = bk_get_vec(&bytes);
        c->normal_force = bk_get_double(&bytes);
        c->friction_force = bk_get_vec(&bytes);
    }
    return BK_OK;
}
