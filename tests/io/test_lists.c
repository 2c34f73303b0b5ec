#include "scratch.h"

#include "host/io/lists.h"
#include "host/io/table.h"

#include <stdlib.h>

SCRATCH_SUITE(lists);

Test(lists, every_spelling_gives_the_same_pins) {
    static const char *const spellings[] = {
        "0\n12\n345\n",
        "0 12\t345",
        "0,12,345\n",
        "[0, 12, 345]\n",
        "\ufeff0;\r\n12;\r\n;\r\n345;\r\n",
        "Pins of step 2, revised\n\nvertex\n\"0\"\n\"12\"\n\"345\"\n",
        "# corners\n0 # left\n12#right\n345\xc2\xa0\n",
        "sep=;\r\nvertex\r\n0;\r\n12;\r\n345;\r\n",
        "\"0,0\"\n12\n\"345,00\"\n",
        "0.000000000000000000e+00\n1.2e+01\n345.0\n",
    };
    const uint32_t expected[] = {0, 12, 345};
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        write_text("pins", spellings[i]);
        bk_array pins = {0};
        bk_error error = {0};
        cr_assert_eq(bk_indices_read("pins", 2000, &pins, &error), BK_OK, "%s", error.message);
        cr_assert_eq(pins.count, 3, "%s", spellings[i]);
        cr_expect_arr_eq(pins.data, expected, sizeof expected);
        free(pins.data);
    }
}

Test(lists, doubtful_pins_are_refused) {
    static const char *const cases[][2] = {
        {"1\n2000\n", "pins:2: vertex index 2000 is out of range; there are 2000 vertices"},
        {"-1\n", "pins:1: vertex index -1 is out of range"},
        {"1\n2.5\n", "pins:2: vertex index 2.5 is not a whole number"},
        {"1\ntwo\n", "pins:2: vertex index: 'two' is not a number"},
        {"1-5\n7\n", "pins:1: vertex index: '1-5' is not a number"},
        {"7\n1,234\n", "pins:2: '1,234' is ambiguous"},
        {"7\n1.000\n", "pins:2: '1.000' is ambiguous"},
        {"row,vertex\n0,7\n", "pins:1: the table has 2 columns"},
        {"vertex\nN/A\n7\n", "pins:2: vertex index: 'N/A' is not a number"},
        {"vertex\nabout 5\n7\n", "pins:2: vertex index: 'about' is not a number"},
        {"5\n#REF!\n7\n", "pins:2: vertex index: '#REF!' is not a number"},
        {"3,0\n12,0\n", "pins:1: '3,0' is ambiguous"},
        {"(1, 2,\n3)\n", "pins:1: vertex index: '(1' is not a number"},
        {"vertex;weight\n5;0,5\n", "pins:1: the table has 2 columns"},
        {"5\n#WERT!\n7\n", "pins:2: vertex index: '#WERT!' is not a number"},
        {"hem\n", "pins:1: there is text but no list of numbers"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_text("pins", cases[i][0]);
        bk_array pins = {0};
        bk_error error = {0};
        expect_refusal(bk_indices_read("pins", 2000, &pins, &error), &error, cases[i][1]);
        free(pins.data);
    }
}

Test(lists, every_spelling_gives_the_same_masses) {
    static const char *const spellings[] = {
        "0.5\n2\n1.125\n",       "0.5,2,1.125",   "mass (kg)\r\n0,5\r\n2\r\n1,125\r\n",
        "\"0,5\"\n2\n\"1,125\"", "0,5;2;1,125\n", "5E-01,\n2,\n1.125,\n,\n",
    };
    const double expected[] = {0.5, 2, 1.125};
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        write_text("masses", spellings[i]);
        double masses[3];
        bk_error error = {0};
        cr_assert_eq(bk_values_read("masses", "mass", 3, masses, &error), BK_OK, "%s",
                     error.message);
        cr_expect_arr_eq(masses, expected, sizeof expected, "%s", spellings[i]);
    }
}

Test(lists, doubtful_masses_are_refused) {
    static const char *const cases[][2] = {
        {"1\n2\n", "expected one mass for each of 3 vertices, but found 2"},
        {"1\n2\n3\n4\n", "but found 4"},
        {"1,2,3,4\n", "but found 4"},
        {"0,5\n1,5\n", "but found"},
        {"0,5\n2\n", "but found 2"},
        {"nan\n2\n3\n", "masses:1: mass is NaN"},
        {"1\n1.#INF\n3\n", "masses:2: mass: '1.#INF' is not a number"},
        {"1\n-2\n3\n", "masses:2: mass -2 is negative"},
        {"1\n1,250\n3\n", "masses:2: '1,250' is ambiguous"},
        {"0.5\n1,5\n3\n", "masses:2: '1,5' has a comma, but '0.5' on line 1 has a point"},
        {"vertex,mass\n0,1\n1,1\n2,1\n", "masses:1: the table has 2 columns"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_text("masses", cases[i][0]);
        double masses[3];
        bk_error error = {0};
        expect_refusal(bk_values_read("masses", "mass", 3, masses, &error), &error, cases[i][1]);
    }
}

Test(lists, utf16_is_read_and_a_workbook_is_named) {
    double masses[2];
    bk_error error = {0};
    write_utf16("masses", "mass\r\n1E-05\r\n2\r\n", false);
    cr_assert_eq(bk_values_read("masses", "mass", 2, masses, NULL), BK_OK);
    cr_expect(masses[0] == 1e-5 && masses[1] == 2);
    write_bytes("masses", "PK\3\4\x14\0\6\0\n1\n2\n", 13);
    expect_refusal(bk_values_read("masses", "mass", 2, masses, &error), &error, "save a workbook");
}

Test(lists, numbered_rows_are_not_taken_for_decimal_commas) {
    double values[3];
    bk_error error = {0};
    static const char *const numbered[] = {"0,1\n1,1\n2,5\n", "1,2\r\n2,2\r\n3,2\r\n"};
    for (size_t i = 0; i < LENGTH(numbered); i++) {
        write_text("masses", numbered[i]);
        expect_refusal(bk_values_read("masses", "mass", 3, values, &error), &error,
                       "masses:1: the commas are ambiguous");
    }
    write_text("masses", "0,5\n1,5\n1,5\n");
    cr_expect(bk_values_read("masses", "mass", 3, values, &error) == BK_OK && values[2] == 1.5);
}

Test(lists, a_row_whose_name_begins_like_a_comment_does_not_vanish) {
    const bk_columns wanted = {.names = (const char *[]){"x", "y"}, .count = 2, .summary = "x,y"};
    double *values = NULL;
    size_t rows = 0;
    bk_error error = {0};
    write_text("table", "name,x,y\nA,0,1\n#2,0,2\n");
    expect_refusal(bk_columns_read("table", &wanted, &values, &rows, &error), &error,
                   "table:3: a row that begins with #");
    write_text("table", "name,x,y\n# two, or three\nA,0,1\n\"#2\",0,2\n");
    cr_expect(bk_columns_read("table", &wanted, &values, &rows, &error) == BK_OK && rows == 2);
    free(values);
}
