// /proc/self/cgroup names the process's group in each hierarchy, and /proc/self/mountinfo says in
// which folder that hierarchy appears. See cgroups(7) and proc(5).
#include "machine.h"

#include "host/system/files.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_PATH = 4096, LONGEST_LINE = 4096 };

/// v1 has no word for "no memory limit", and shows a number just below 2^63 instead.
#define LEAST_UNLIMITED (UINT64_C(1) << 62)

// ---- Text --------------------------------------------------------------------------------------

/// In place of a FILE, whose buffer would bypass the caller's allocator.
typedef struct {
    int file;
    size_t next, end; ///< The part of `block` that is still to be read.
    char block[1024], line[LONGEST_LINE];
} line_reader;

static bool open_lines(line_reader *reader, const char *folder, const char *name) {
    char path[LONGEST_PATH];
    if ((size_t)snprintf(path, sizeof path, "%s/%s", folder, name) >= sizeof path) return false;
    reader->next = reader->end = 0;
    reader->file = bk_open(path, BK_OPEN_READ_NOW);
    return reader->file >= 0;
}

/// Returns -1 at the end of the file, or after an error.
static int next_byte(line_reader *reader) {
    while (reader->next == reader->end) {
        const ssize_t size = read(reader->file, reader->block, sizeof reader->block);
        if (size < 0 && errno == EINTR) continue;
        if (size <= 0) return -1;
        reader->next = 0;
        reader->end = (size_t)size;
    }
    return (unsigned char)reader->block[reader->next++];
}

/// NULL past the last line. One that is too long, as an overlay mount's can be, comes back empty.
static char *next_line(line_reader *reader) {
    int byte = next_byte(reader);
    if (byte < 0) return NULL;
    size_t length = 0;
    for (; byte >= 0 && byte != '\n'; byte = next_byte(reader))
        if (length < LONGEST_LINE) reader->line[length++] = (char)byte;
    reader->line[length < LONGEST_LINE ? length : 0] = '\0';
    return reader->line;
}

/// Cuts the text up to `separator` from `*rest`. Past the last field it gives empty ones.
static char *next_field(char **rest, char separator) {
    char *field = *rest, *end = strchr(field, separator);
    *rest = end ? end + 1 : field + strlen(field);
    if (end) *end = '\0';
    return field;
}

/// Whether a list such as "rw,cpu,cpuacct" has this very word.
static bool has_word(const char *list, const char *word) {
    const size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ',') && (at[length] == ',' || at[length] == '\0')) return true;
    return false;
}

/// Gives 0 for anything but a plain number that is a limit, so also for "max" and "-1".
static uint64_t parse_limit(const char *text) {
    uint64_t value = 0;
    for (; *text; text++) {
        if (*text < '0' || *text > '9' || value > LEAST_UNLIMITED / 10) return 0;
        value = 10 * value + (uint64_t)(*text - '0');
    }
    return value < LEAST_UNLIMITED ? value : 0;
}

/// mountinfo writes a space, tab, newline or backslash in a path as "\" and three octal digits.
static char *unescape(char *path) {
    char *to = path;
    for (const char *from = path; *from; to++) {
        const bool is_escape = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(is_escape ? (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0')
                               : from[0]);
        from += is_escape ? 4 : 1;
    }
    *to = '\0';
    return path;
}

// ---- One group ---------------------------------------------------------------------------------

/// Reads a file of `count` numbers on one line, and gives zeros if it holds anything else.
static void read_numbers(const char *folder, const char *name, uint64_t *numbers, size_t count) {
    memset(numbers, 0, count * sizeof *numbers);
    line_reader reader;
    if (!open_lines(&reader, folder, name)) return;
    char *rest = next_line(&reader);
    for (size_t k = 0; rest && k < count; k++)
        numbers[k] = parse_limit(k + 1 < count ? next_field(&rest, ' ') : rest);
    close(reader.file);
}

static bk_cgroup_limits read_group(const char *folder, bool is_v2) {
    bk_cgroup_limits limits = {0};
    uint64_t cpu[2]; // The quota and its period, in microseconds.
    if (is_v2) {
        read_numbers(folder, "cpu.max", cpu, 2);
        read_numbers(folder, "memory.max", &limits.memory, 1);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &cpu[0], 1);
        read_numbers(folder, "cpu.cfs_period_us", &cpu[1], 1);
        read_numbers(folder, "memory.limit_in_bytes", &limits.memory, 1);
    }
    if (cpu[1]) limits.cores = (cpu[0] + cpu[1] - 1) / cpu[1];
    return limits;
}

// ---- Hierarchies -------------------------------------------------------------------------------

typedef struct {
    const char *top;   ///< The group that appears at the mount point.
    const char *point; ///< The folder.
    const char *type, *options;
} mount;

/// A line is "ID PARENT DEVICE TOP POINT FLAGS [TAG...] - TYPE SOURCE OPTIONS".
static mount parse_mount(char *line) {
    mount found;
    for (int skipped = 0; skipped < 3; skipped++) next_field(&line, ' ');
    found.top = unescape(next_field(&line, ' '));
    found.point = unescape(next_field(&line, ' '));
    while (*line && strcmp(next_field(&line, ' '), "-") != 0) continue;
    found.type = next_field(&line, ' ');
    next_field(&line, ' ');
    found.options = next_field(&line, ' ');
    return found;
}

/// The rest of `path` if it is `top` or lies below it, else NULL.
static const char *path_below(const char *top, const char *path) {
    const size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(path, top, length) != 0) return NULL;
    const char *rest = path + length;
    if (*rest == '\0' || strcmp(rest, "/") == 0) return "";
    return *rest == '/' ? rest : NULL;
}

/// Climbs from the group to the mount point. A folder that does not exist sets no limit, so the
/// climb also finds a container's own group where that is mounted as if it were the root.
static void read_ancestry(const char *root, const mount *mounted, const char *group, bool is_v2,
                          bk_cgroup_limits *least) {
    const char *below = path_below(mounted->top, group);
    // A path that begins with "/.." leaves the cgroup namespace, and so what is mounted in it.
    if (!below || path_below("/..", below)) return;
    char folder[LONGEST_PATH];
    const size_t length =
        (size_t)snprintf(folder, sizeof folder, "%s%s%s", root, mounted->point, below);
    if (length >= sizeof folder) return;
    char *const tail = folder + length - strlen(below);
    for (char *end = folder + length; end; end = strrchr(tail, '/')) {
        *end = '\0';
        const bk_cgroup_limits own = read_group(folder, is_v2);
        least->cores = bk_least_limit(least->cores, own.cores);
        least->memory = bk_least_limit(least->memory, own.memory);
    }
}

/// `controller` picks a hierarchy of v1. NULL stands for the only one of v2.
static void read_hierarchy(const char *root, const char *controller, const char *group,
                           bk_cgroup_limits *least) {
    line_reader reader;
    if (!open_lines(&reader, root, "proc/self/mountinfo")) return;
    for (char *line; (line = next_line(&reader));) {
        const mount mounted = parse_mount(line);
        if (strcmp(mounted.type, controller ? "cgroup" : "cgroup2") == 0 &&
            (!controller || has_word(mounted.options, controller)))
            read_ancestry(root, &mounted, group, !controller, least);
    }
    close(reader.file);
}

bk_cgroup_limits bk_cgroup_read_limits(const char *root) {
    bk_cgroup_limits least = {0};
    line_reader reader;
    if (!open_lines(&reader, root, "proc/self/cgroup")) return least;
    // A line is "ID:CONTROLLERS:GROUP". That of v2 lists no controllers.
    for (char *line; (line = next_line(&reader));) {
        next_field(&line, ':');
        const char *controllers = next_field(&line, ':'), *group = line;
        if (*group != '/') continue;
        if (*controllers == '\0') read_hierarchy(root, NULL, group, &least);
        if (has_word(controllers, "cpu")) read_hierarchy(root, "cpu", group, &least);
        if (has_word(controllers, "memory")) read_hierarchy(root, "memory", group, &least);
    }
    close(reader.file);
    return least;
}
