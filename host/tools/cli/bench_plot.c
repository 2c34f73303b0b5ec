// A bar for each step, stacked by stage, with a mark at the step's total.
#include "bench.h"
#include "gnuplot.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MOST_PARTED_BARS = 200, MOST_UNIT_TICKS = 12 };

/// Each is as wide as a page's text, 7 inches; the PNG at 300 pixels an inch.
static const struct {
    const char *extension, *terminal;
} formats[] = {
    {".png", "pngcairo size 2100,960 font 'sans,10' fontscale 2.6 linewidth 2.5 pointscale 2.5"},
    {".pdf", "pdfcairo size 7in,3.2in font 'sans,12'"},
    {".svg", "svg size 700,320 font 'sans,12' background 'white'"},
};

/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
static const char *const colours[BK_STAGE_COUNT] = {[BK_STAGE_REFIT] = "#009e73",
                                                    [BK_STAGE_PAIRS] = "#0072b2",
                                                    [BK_STAGE_CCD] = "#d55e00",
                                                    [BK_STAGE_RESPONSE] = "#e69f00"};

typedef struct stage_plot {
    const char *terminal;
    const bench_replay *replay;
} stage_plot;

static bk_status choose_terminal(const char *path, stage_plot *plot, bk_error *error) {
    const char *extension = strrchr(bk_path_name(path), '.');
    if (!extension && bk_path_is_stream(path)) extension = formats[0].extension;
    for (size_t i = 0; extension && i < sizeof formats / sizeof *formats; i++)
        if (strcasecmp(extension, formats[i].extension) == 0) plot->terminal = formats[i].terminal;
    return plot->terminal ? BK_OK : BK_BAD_INPUT(error, path, "--plot writes .png, .pdf or .svg");
}

static void print_terminal(const void *subject, FILE *commands) {
    fprintf(commands, "set encoding utf8\nset terminal %s noenhanced\n",
            ((const stage_plot *)subject)->terminal);
}

/// Column 1 is the step, and column 1 + s the time of stage s. Whole nanoseconds need no decimal
/// mark, so no locale can change them.
static void print_data(const bench_replay *replay, FILE *commands) {
    fputs("$steps << END\n", commands);
    for (size_t i = 0; i < replay->count; i++) {
        fprintf(commands, "%zu", i);
        for (int stage = BK_STAGE_TOTAL; stage < BK_STAGE_COUNT; stage++)
            fprintf(commands, " %llde-6", llround(1e9 * replay->steps[i].seconds[stage]));
        fputc('\n', commands);
    }
    fputs("END\n", commands);
}

static void print_frame(const bench_replay *replay, FILE *commands) {
    const bk_device_info *device = bk_context_device(replay->ran->context);
    const bool is_opencl = device->backend == BK_BACKEND_OPENCL;
    char title[300];
    int used = snprintf(title, sizeof title, "%s, %zu triangles; %.60s, %u %s%s", replay->mode,
                        replay->ran->triangles, device->name, device->threads,
                        is_opencl ? "compute unit" : "thread", device->threads == 1 ? "" : "s");
    if (replay->passes > 1)
        snprintf(title + used, sizeof title - (size_t)used, "; median of %" PRIu64, replay->passes);
    fputs("set title ", commands);
    gnuplot_quote(commands, title);
    fprintf(commands,
            "\nset xlabel 'step'\nset ylabel 'time (ms)'\n"
            "set xrange [-0.75:%zu.75]\nset yrange [0:*]\nset offsets 0, 0, graph 0.02, 0\n"
            "set border 3\nset tics out nomirror\nset xtics %s\n"
            "set grid ytics linetype 1 linecolor '#dddddd'\n"
            "set key outside right center reverse Left samplen 1.5 spacing 1.3\n"
            "set style fill solid noborder\nset boxwidth %s absolute\n",
            replay->count - 1, replay->count > MOST_UNIT_TICKS ? "autofreq" : "1",
            replay->count > MOST_PARTED_BARS ? "1" : "0.8");
}

static bool is_spent(const bench_replay *replay, int stage) {
    for (size_t i = 0; i < replay->count; i++)
        if (replay->steps[i].seconds[stage] > 0) return true;
    return false;
}

// Each stage's bar rises from 0 to its sum with the stages before it, which then cover its foot.
static void print_plot(const void *subject, FILE *commands) {
    const bench_replay *replay = ((const stage_plot *)subject)->replay;
    print_terminal(subject, commands);
    print_data(replay, commands);
    print_frame(replay, commands);
    fputs("plot ", commands);
    for (int stage = BK_STAGE_COUNT - 1; stage >= BK_STAGE_REFIT; stage--)
        if (is_spent(replay, stage))
            fprintf(commands,
                    "$steps using 1:(sum [k=%d:%d] column(k)) with boxes linecolor '%s' "
                    "title '%s', ",
                    1 + BK_STAGE_REFIT, 1 + stage, colours[stage], bk_stage_label((bk_stage)stage));
    fprintf(commands,
            "$steps using 1:%d with points pointtype 7 pointsize 0.25 linecolor 'black' "
            "title '%s'\n",
            1 + BK_STAGE_TOTAL, bk_stage_label(BK_STAGE_TOTAL));
}

bk_status bench_plot_check(const char *path, bk_error *error) {
    stage_plot plot = {0};
    BK_TRY(choose_terminal(path, &plot, error));
    BK_TRY(bk_output_file_check(path, error));
    return gnuplot_draw(print_terminal, &plot, path, NULL, error);
}

bk_status bench_plot_write(const bench_replay *replay, const char *path, bk_output_file *file,
                           bk_error *error) {
    stage_plot plot = {.replay = replay};
    BK_TRY(choose_terminal(path, &plot, error));
    return gnuplot_draw(print_plot, &plot, path, file, error);
}
