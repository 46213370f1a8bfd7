#include "base/clock.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/typed.h"
#include "client/command/archive.h"
#include "client/command/draft.h"
#include "client/command/output.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAUSE_US = 2000, NOTABLE_AGE_MS = 60 * 1000 };

struct download {
    const struct invocation *invocation;
    const char *table;
    int64_t bytes;
    int64_t rows;
    int64_t confirmed_at_ms;
    int64_t shown_percent;
};

static bool ask_for_piece(struct download *download, bool first, struct wire_reader *piece) {
    struct params params;
    params_begin(&params);
    msgpack_pack_array(&params.packer, first ? 1 : 2);
    wire_write_text(&params.packer, download->table);
    if (!first)
        msgpack_pack_int64(&params.packer, download->bytes);
    return params_send(&params, download->invocation, "snapshot", piece);
}

static void draw(struct download *download, int64_t percent) {
    if (percent != download->shown_percent)
        show_progress("snapshot: %" PRId64 "%%, %.1f MB", percent, (double)download->bytes / 1e6);
    download->shown_percent = percent;
}

/* On failure it has complained. */
static bool download_to(struct download *download, FILE *file, const char *name) {
    struct wire_reader piece;
    for (bool first = true; ask_for_piece(download, first, &piece); first = false) {
        struct ktable_bytes data = text_field(piece, "data");
        struct wire_reader at_last = wire_field(piece, "last");
        struct wire_token last;
        if (!wire_read(&at_last, WIRE_BOOL, &last)) {
            complain("the server's answer is not a piece of a snapshot");
            return false;
        }
        if ((data.size > 0 && fwrite(data.data, data.size, 1, file) != 1) || fflush(file) != 0) {
            complain("cannot write %s: %m", name);
            clearerr(file);
            return false;
        }
        download->bytes += (int64_t)data.size;
        download->rows = wire_figure(piece, "rows");
        download->confirmed_at_ms = wire_figure(piece, "confirmed_at");
        if (last.natural) {
            erase_progress();
            return true;
        }
        draw(download, wire_figure(piece, "percent"));
        if (data.size == 0)
            usleep(PAUSE_US);
    }
    return false;
}

static enum exit_status save_to_stream(struct download *download, const char *target) {
    bool is_output = strcmp(target, "-") == 0;
    const char *name = is_output ? "the output" : target;
    FILE *file = is_output ? stdout : fopen(target, "we");
    if (!file)
        return complain("cannot open %s: %m", target);
    bool saved = false;
    if (isatty(fileno(file)))
        complain("a snapshot is not for a terminal; name a file, or use a pipe");
    else
        saved = download_to(download, file, name);
    if (!is_output)
        fclose(file);
    return saved ? EXIT_YES : EXIT_TROUBLE;
}

static enum exit_status save_to_file(struct download *download, const char *path) {
    struct error error;
    FILE *file = draft_open(path, &error);
    if (!file)
        return complain("%s", error.text);
    if (!download_to(download, file, path)) {
        draft_discard(file);
        return EXIT_TROUBLE;
    }
    if (!draft_publish(file, path, &error))
        return complain("%s", error.text);
    printf("%s: %" PRId64 " rows, %.1f MB, in ", download->table, download->rows,
           (double)download->bytes / 1e6);
    print_safely(stdout, ktable_text(path));
    putchar('\n');
    return EXIT_YES;
}

static enum exit_status save_to_folder(struct download *download, const char *folder,
                                       int64_t keep) {
    struct error error;
    if (strchr(download->table, '/'))
        return complain("no table has a / in its name; TABLE comes before FILE");
    if (!folder_make(folder, &error))
        return complain("%s", error.text);
    char *path = archive_new_path(folder, download->table);
    enum exit_status status = save_to_file(download, path);
    if (status == EXIT_YES && !archive_rotate(folder, download->table, path, keep, &error))
        status = complain("%s", error.text);
    free(path);
    return status;
}

static enum exit_status save(struct download *download, const char *target, const char *keep_text) {
    int64_t keep = INT64_MAX;
    if (keep_text && !typed_number(keep_text, 1, INT64_MAX, &keep))
        return complain("--keep takes a number from 1 up");
    if (!*target)
        return complain("the file's name is empty");
    struct stat facts = {};
    bool is_output = strcmp(target, "-") == 0;
    bool exists = is_output || stat(target, &facts) == 0;
    if (exists ? S_ISDIR(facts.st_mode) : keep_text || target[strlen(target) - 1] == '/')
        return save_to_folder(download, target, keep);
    if (keep_text)
        return complain("--keep rotates a folder, and %s is not one", target);
    if (exists && !S_ISREG(facts.st_mode))
        return save_to_stream(download, target);
    /* A link stays, and the file that it leads to is replaced. */
    char *linked =
        lstat(target, &facts) == 0 && S_ISLNK(facts.st_mode) ? realpath(target, nullptr) : nullptr;
    enum exit_status status = save_to_file(download, linked ? linked : target);
    free(linked);
    return status;
}

static enum exit_status run_snapshot(const struct invocation *invocation) {
    signal(SIGXFSZ, SIG_IGN); /* so that a write past the limit fails, and can say so */
    int64_t began_ms = clock_wall_ms();
    struct download download = {invocation, invocation->arguments[0], .shown_percent = -1};
    enum exit_status status =
        save(&download, invocation->arguments[1], option_text(invocation, OPTION_KEEP));
    int64_t age_ms = began_ms - download.confirmed_at_ms;
    if (status == EXIT_YES && age_ms > NOTABLE_AGE_MS)
        complain("the snapshot is whole, but its table was last confirmed %" PRId64 " s ago",
                 age_ms / 1000);
    return status;
}

const struct command snapshot_command = {
    .name = "snapshot",
    .arguments = "TABLE FILE|FOLDER|-",
    .summary = "Save a table as it is at one moment.",
    .details =
        "Streams and lookups go on meanwhile. The file has mode 0600, and appears only when it\n"
        "is whole and synced. In a folder it is named after the table and the time. Standard\n"
        "output is -. `ktabled verify`, `restore` and `sync` read it.\n",
    .examples = "ktable snapshot --keep 7 blacklist /var/backups/ktabled\n"
                "ktable snapshot blacklist - | ssh HOST sudo -u ktabled ktabled restore -c FILE "
                "blacklist -\n",
    .fewest = 2,
    .most = 2,
    .options = TAKES(KEEP),
    .timeout_ms = CONTROL_TIMEOUT_MS,
    .run = run_snapshot,
};
