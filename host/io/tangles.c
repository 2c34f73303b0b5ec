#include "results.h"

#include "formats.h"

void bk_tangle_pairs_write(bk_output_file *file, const bk_tangle_rows *rows) {
    static const char *const kinds[] = {",cross,", ",touch,", ",overlap,"};
    bk_output_file_text(file, "face0,face1,kind,curve,x0,y0,z0,x1,y1,z1\n");
    for (size_t row = 0; row < rows->count; row++) {
        bk_output_file_index(file, "", rows->pairs[2 * row]);
        bk_output_file_index(file, ",", rows->pairs[2 * row + 1]);
        bk_output_file_index(file, kinds[rows->kinds[row]], rows->curves[row]);
        bk_output_file_cells(file, rows->segments + 6 * row, 6);
        bk_output_file_text(file, "\n");
    }
}

void bk_tangle_curves_write(bk_output_file *file, const bk_tangle_rows *rows) {
    size_t written = 0;
    for (size_t curve = 0; curve < rows->curve_count; curve++) {
        const double *points = rows->curve_points + 3 * (size_t)rows->curve_starts[curve];
        const size_t length = rows->curve_starts[curve + 1] - rows->curve_starts[curve];
        const double *last = points + 3 * (length - 1);
        const size_t distinct =
            length - (points[0] == last[0] && points[1] == last[1] && points[2] == last[2]);
        for (size_t k = 0; k < distinct; k++)
            bk_print_point(file, "v ", bk_doubles(points, length, 3 * sizeof *points), k, "\n");
        bk_output_file_text(file, "l");
        for (size_t k = 0; k < length; k++)
            bk_output_file_print(file, " %zu", written + (k < distinct ? k : 0) + 1);
        bk_output_file_text(file, "\n");
        written += distinct;
    }
}
