// Gives one text to every reader of lists and tables.
#include "host/io/lists.h"
#include "host/io/results.h"
#include "support.h"

#include <math.h>
#include <stdlib.h>

#define PATH "input.csv"

enum { VERTICES = 4 };

static void read_lists(void) {
    bk_error error = {0};
    bk_array indices = {0};
    if (accepted(bk_indices_read(PATH, VERTICES, &indices, &error), &error))
        for (size_t i = 0; i < indices.count; i++)
            require(((const uint32_t *)indices.data)[i] < VERTICES, "an index in range");
    free(indices.data);
    double masses[VERTICES];
    if (accepted(bk_values_read(PATH, "mass", VERTICES, masses, &error), &error))
        for (size_t i = 0; i < VERTICES; i++)
            require(masses[i] >= 0 && isfinite(masses[i]), "a finite mass");
}

static void read_batch(bool is_rays) {
    bk_error error = {0};
    double *values = NULL;
    size_t rows = 0;
    accepted(bk_batch_read(PATH, is_rays, &values, &rows, &error), &error);
    for (size_t i = 0; i < rows * (is_rays ? 6 : 3); i++)
        require(isfinite(values[i]), "a finite coordinate");
    free(values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    write_input(PATH, data, size);
    read_lists();
    read_batch(false);
    read_batch(true);
    bk_error error = {0};
    bk_array guides = {0}, attachments = {0};
    bk_query *queries = NULL;
    size_t count = 0;
    accepted(bk_guides_read(PATH, VERTICES, &guides, &error), &error);
    accepted(bk_attachments_read(PATH, VERTICES, &attachments, &error), &error);
    accepted(bk_queries_read(PATH, &queries, &count, &error), &error);
    free(guides.data);
    free(attachments.data);
    free(queries);
    return 0;
}
