#include "claims.h"

#include "host/io/formats.h"
#include "outputs.h"

#include <stdlib.h>
#include <string.h>

typedef enum file_use {
    USE_READ,
    USE_CORRECTED, ///< The mesh that -o is a correction of, and so may replace.
    USE_WRITTEN,
} file_use;

typedef struct file_claim {
    char *path;  ///< As it was spelt.
    char *place; ///< Absolute, and free of links.
    /// Of the file or, if there is none yet, of the nearest folder above it that exists.
    uint64_t volume, number;
    const char *missing; ///< The end of `place` that does not exist yet; else empty.
    file_use use;
    option_id option; ///< That asks for an output.
    size_t order;
} file_claim;

/// Fills in the claim's identity. False for what cannot be lost: a pipe or a device.
static bool identify(file_claim *claim) {
    bk_file_status about = {0};
    char *cut = claim->place + strlen(claim->place);
    const char *first = claim->place + bk_root_length(claim->place);
    const int descriptor = bk_path_descriptor(claim->path);
    // A path such as "new/../old" leads to its place only once "new" has been made.
    bool exists = descriptor >= 0
                      ? bk_examine_open(descriptor, &about)
                      : bk_examine(claim->path, &about) || bk_examine(claim->place, &about);
    while (!exists && cut >= first) {
        while (*--cut != '/') continue;
        *cut = '\0';
        exists = cut >= first && bk_examine(claim->place, &about);
        *cut = '/';
    }
    claim->volume = about.volume;
    claim->number = about.number;
    claim->missing = exists ? cut : claim->place;
    return about.kind == BK_KIND_FILE || about.kind == BK_KIND_FOLDER;
}

static bk_status add_claim(invocation *call, const char *path, file_use use, option_id option) {
    if (!path) return BK_OK;
    file_claim claim = {.place = bk_path_resolve(path), .use = use, .option = option};
    if (!claim.place) return BK_CANNOT(&call->error, path, "follow the path", errno);
    claim.path = strdup(path);
    claim.order = call->claims.count;
    const bool is_needless = claim.path && !identify(&claim);
    if (claim.path && !is_needless && bk_array_append(&call->claims, &claim, 1, sizeof claim))
        return BK_OK;
    free(claim.path);
    free(claim.place);
    return is_needless ? BK_OK : BK_NO_MEMORY(&call->error, NULL);
}

bk_status claim_input(invocation *call, const char *path) {
    return add_claim(call, path, USE_READ, OPTION_COUNT);
}

bk_status claim_output_in(invocation *call, option_id option, const char *name) {
    char *path = bk_path_join(call->args.given[option], name);
    const bk_status status =
        path ? add_claim(call, path, USE_WRITTEN, option) : BK_NO_MEMORY(&call->error, NULL);
    free(path);
    return status;
}

bk_status claim_output(invocation *call, const char *path, option_id option) {
    return add_claim(call, path, USE_WRITTEN, option);
}

/// Outputs such as STEM0000.ply, with the numbers from `first` up to `end`.
typedef struct numbered_files {
    const char *stem, *extension;
    size_t first, end;
    option_id option;
} numbered_files;

static bk_status claim_if_numbered(invocation *call, const numbered_files *files,
                                   const char *name) {
    const long number = number_in_name(name, bk_path_name(files->stem), files->extension);
    if (number < 0 || (size_t)number < files->first || (size_t)number >= files->end) return BK_OK;
    char *path = bk_path_beside(files->stem, name);
    const bk_status status =
        path ? claim_output(call, path, files->option) : BK_NO_MEMORY(&call->error, NULL);
    free(path);
    return status;
}

// There may be a million numbers, so only the names that can clash are claimed: those that exist,
// and those that another output leads to.
static bk_status claim_numbered(invocation *call, numbered_files files) {
    char *spelt = bk_path_beside(files.stem, "."), *folder = spelt ? bk_path_resolve(spelt) : NULL;
    bk_listing *listing = folder ? bk_listing_open(folder) : NULL;
    const int failure = listing ? 0 : errno;
    free(spelt);
    free(folder);
    if (failure && failure != ENOENT && failure != ENOTDIR)
        return BK_CANNOT(&call->error, files.stem, "list its folder", failure);
    bk_status status = BK_OK;
    for (const char *name; listing && status == BK_OK && (name = bk_listing_next(listing));)
        status = claim_if_numbered(call, &files, name);
    if (listing) bk_listing_close(listing);
    for (size_t i = 0, count = call->claims.count; status == BK_OK && i < count; i++) {
        const char *missing = ((const file_claim *)call->claims.data)[i].missing;
        status = claim_if_numbered(call, &files, bk_path_name(missing));
    }
    return status;
}

bk_status claim_meshes_in(invocation *call, option_id option, const char *prefix, size_t first,
                          size_t end) {
    char *stem = bk_path_join(call->args.given[option], prefix);
    const bk_status status =
        stem ? claim_numbered(call, (numbered_files){stem, ".ply", first, end, option})
             : BK_NO_MEMORY(&call->error, NULL);
    free(stem);
    return status;
}

bk_status claim_files_in(invocation *call, option_id option, const char *prefix,
                         const char *extension) {
    char *stem = bk_path_join(call->args.given[option], prefix);
    const bk_status status =
        stem ? claim_numbered(call, (numbered_files){stem, extension, 0, SIZE_MAX, option})
             : BK_NO_MEMORY(&call->error, NULL);
    free(stem);
    return status;
}

bk_status claim_sequence_frames(invocation *call, const char *path, size_t count) {
    if (bk_mesh_format_of(path) != BK_FORMAT_PVD) return BK_OK;
    char *stem = strdup(path);
    if (!stem) return BK_NO_MEMORY(&call->error, NULL);
    memcpy(strrchr(stem, '.'), "_", sizeof "_");
    const bk_status status =
        claim_numbered(call, (numbered_files){stem, ".vtp", 0, count, OPTION_OUTPUT});
    free(stem);
    return status;
}

static int compare_identities(const file_claim *a, const file_claim *b) {
    if (a->volume != b->volume) return a->volume < b->volume ? -1 : 1;
    if (a->number != b->number) return a->number < b->number ? -1 : 1;
    return bk_compare_names(a->missing, b->missing);
}

static int by_identity_and_use(const void *left, const void *right) {
    const file_claim *a = left, *b = right;
    const int order = compare_identities(a, b);
    if (order || a->use != b->use) return order ? order : (int)a->use - (int)b->use;
    return (a->order > b->order) - (a->order < b->order);
}

/// Whether `output` may go to the file of an earlier claim.
static bool may_share(const file_claim *earlier, const file_claim *output) {
    if (earlier->use == USE_READ) return false;
    if (earlier->use == USE_CORRECTED) return output->option == OPTION_OUTPUT;
    // An open descriptor is appended to, and never replaced.
    if (bk_path_descriptor(earlier->path) >= 0) return bk_path_descriptor(output->path) >= 0;
    // One option may claim a path twice. And frames that a tool has hard-linked, to save space,
    // each get a new file.
    return earlier->option == output->option &&
           (bk_compare_names(earlier->place, output->place) != 0 ||
            strcmp(earlier->path, output->path) == 0);
}

bk_status check_claims(invocation *call) {
    file_claim *claims = call->claims.data;
    if (!claims) return BK_OK;
    qsort(claims, call->claims.count, sizeof *claims, by_identity_and_use);
    // Of several clashes the earliest output's is named, so that no message depends on inodes.
    const file_claim *output = NULL, *other = NULL;
    for (size_t i = 0, first_alike = 0; i < call->claims.count; i++) {
        if (compare_identities(&claims[first_alike], &claims[i]) != 0) first_alike = i;
        for (size_t k = first_alike; k < i && claims[i].use == USE_WRITTEN; k++) {
            if ((output && output->order <= claims[i].order) || may_share(&claims[k], &claims[i]))
                continue;
            output = &claims[i];
            other = &claims[k];
        }
    }
    if (!output) return BK_OK;
    const size_t length = strlen(other->path);
    return BK_BAD_INPUT(&call->error, output->path,
                        "this output would overwrite %s, %s%s; choose another path",
                        other->use == USE_WRITTEN ? "another output" : "an input",
                        length > 180 ? "..." : "", other->path + (length > 180 ? length - 180 : 0));
}

bool is_same_file(const char *path, const char *other) {
    bk_file_status a, b;
    return bk_examine(path, &a) && bk_examine(other, &b) && a.volume == b.volume &&
           a.number == b.number;
}

static bk_status claim_operands(invocation *call, const command *chosen) {
    const arguments *args = &call->args;
    // Theirs may be the name of something built in. create_sim claims a scene's file.
    if (chosen->bit & (FOR_GENERATE | FOR_SIMULATE)) return BK_OK;
    const bool corrects = chosen->bit & (FOR_RESOLVE | FOR_UNTANGLE) && !args->is_animation;
    for (size_t i = 0; i < args->operand_count; i++) {
        const char *path = args->operands[i];
        const bool is_corrected =
            corrects && is_same_file(path, args->operands[args->operand_count - 1]);
        BK_TRY(add_claim(call, path, is_corrected ? USE_CORRECTED : USE_READ, OPTION_COUNT));
    }
    return BK_OK;
}

bk_status claim_arguments(invocation *call, const command *chosen) {
    const arguments *args = &call->args;
    BK_TRY(claim_operands(call, chosen));
    BK_TRY(claim_input(call, args->table));
    BK_TRY(claim_input(call, args->roles.source));
    const bk_frame_files *obstacles = args->obstacles.data;
    for (size_t i = 0; i < args->obstacles.count; i++) {
        for (size_t k = 0; k < obstacles[i].count; k++)
            BK_TRY(claim_input(call, obstacles[i].paths[k]));
        BK_TRY(claim_input(call, obstacles[i].mesh));
    }
    BK_TRY(claim_input(call, args->mesh));
    for (size_t i = 0; i < args->folders.count; i++)
        BK_TRY(claim_input(call, ((const char **)args->folders.data)[i]));
    // The shell may have sent the report to a file.
    BK_TRY(claim_output(call, "/dev/stdout", OPTION_COUNT));
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (option_reads_file(id)) BK_TRY(claim_input(call, args->given[id]));
        if (option_writes_file(id)) BK_TRY(claim_output(call, args->given[id], id));
    }
    if (args->given[OPTION_OUTPUT] && (chosen->bit & FOR_FRAMES))
        BK_TRY(claim_sequence_frames(call, args->given[OPTION_OUTPUT], args->operand_count));
    return check_claims(call);
}

void claims_free(bk_array *claims) {
    for (size_t i = 0; i < claims->count; i++) {
        free(((file_claim *)claims->data)[i].path);
        free(((file_claim *)claims->data)[i].place);
    }
    free(claims->data);
}
