// The scenes of data/scenes, which the build embeds.
#include <buckram/sim.h>
#include <string.h>

static const struct {
    const char *name;
    const unsigned char *text;
} examples[] = {
#include "examples.inc"
    {NULL, NULL},
};

const char *bk_sim_example_name(size_t index) {
    return index < sizeof examples / sizeof *examples ? examples[index].name : NULL;
}

const char *bk_sim_example_text(const char *name) {
    for (size_t i = 0; name && examples[i].name; i++)
        if (strcmp(examples[i].name, name) == 0) return (const char *)examples[i].text;
    return NULL;
}
