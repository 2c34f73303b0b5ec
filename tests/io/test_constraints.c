#include "scratch.h"

#include "host/io/lists.h"

#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(constraints);

Test(constraints, guides_read_in_every_dialect_and_as_written) {
    static const bk_guide expected[] = {{3, BK_GUIDE_LINE, {0.1, 0, -1}},
                                        {0, BK_GUIDE_PLANE, {0, 2, 0}}};
    static const char *const texts[] = {
        "# rails\n3, line, 0.1, 0, -1\n0,plane,0,2,0",
        "Vertex;Kind;X;Y;Z\r\n3;LINE;0,1;0;-1\r\n0;plane;0;2;0\r\n",
        "sep=;\nRails\n\n;vertex;kind;x;y;z\n;3,0;line;1E-01;0;-1;\n;0.0;plane;0;2;0\n;;;\n",
        "z,note,y,x,kind,vertex\n-1,\"left, 2\",0,0.1,line,3\n0,,2,0,plane,0\n",
        "3  line 0.1 0 -1\n\n0\tplane\t0\t2\t0\n"};
    cr_assert_eq(bk_guides_write("table", expected, LENGTH(expected), NULL), BK_OK);
    for (size_t i = 0; i <= LENGTH(texts); i++) {
        if (i > 0) write_text("table", texts[i - 1]);
        bk_array guides = {0};
        cr_assert_eq(bk_guides_read("table", 4, &guides, NULL), BK_OK, "%zu", i);
        cr_expect(guides.count == 2 && memcmp(guides.data, expected, sizeof expected) == 0);
        free(guides.data);
    }
}

Test(constraints, attachments_read_in_both_forms_and_as_written) {
    static const bk_attachment expected[] = {{3, {0, 1, 2}, {0.1, 0.2, 0.7}, 0.3},
                                             {1, {2, 2, 2}, {1, 0, 0}, 0}};
    write_text("typed", "3,0,1,2,0.1,0.2,0.7,0.3\nvertex,anchor,length\n1,2,0\n");
    cr_assert_eq(bk_attachments_write("written", expected, LENGTH(expected), NULL), BK_OK);
    for (int i = 0; i < 2; i++) {
        bk_array rows = {0};
        cr_assert_eq(bk_attachments_read(i ? "typed" : "written", 4, &rows, NULL), BK_OK);
        cr_expect(rows.count == 2 && memcmp(rows.data, expected, sizeof expected) == 0);
        free(rows.data);
    }
}

Test(constraints, a_bad_row_names_its_line) {
    static const char *const guides[][2] = {
        {"0,line,1,0,0\n4,line,1,0,0", "table:2: vertex index 4 is out of range"},
        {"0,curve,1,0,0", "neither line nor plane"},
        {"0,line,0,0,0", "direction is zero"},
        {"0,line,nan,0,0", "NaN"},
        {"x,line,1,0,0\n0,line,1,0,0", "table:1: vertex index: 'x' is not a number"},
        {"kind,vertex,x,y,z\nline,0,1,,0", "table:2: direction is missing"},
        {"0,line,1,,0", "expected the columns"},
        {"vertex,kind,z,y,y", "expected the columns"}};
    static const char *const attachments[][2] = {
        {"0,1.5,1", "vertex index 1.5 is not a whole number"},
        {"0,1,-1", "length -1 is negative"},
        {"0,1,2,3,1,1,1,0", "table:1: the weights sum to 3"},
        {"0,1,2,3,2,-1,0,0", "weight -1 is negative"},
        {"0,1,2,3,1,0,0,0,5", "expected the columns"}};
    bk_array rows = {0};
    bk_error error = {0};
    for (size_t i = 0; i < LENGTH(guides); i++) {
        write_text("table", guides[i][0]);
        expect_refusal(bk_guides_read("table", 4, &rows, &error), &error, guides[i][1]);
    }
    for (size_t i = 0; i < LENGTH(attachments); i++) {
        write_text("table", attachments[i][0]);
        expect_refusal(bk_attachments_read("table", 4, &rows, &error), &error, attachments[i][1]);
    }
    free(rows.data);
}
