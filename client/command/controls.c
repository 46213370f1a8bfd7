/* The commands that change things. */
#include "base/typed.h"
#include "client/command/output.h"

#include <ctype.h>
#include <inttypes.h>

#define FOR_OWNER "Only the server's user and root may do this.\n"

/* Starts this many params with the first argument, a table's or a stream's name. */
static void begin_with_name(struct params *params, const struct invocation *invocation,
                            size_t count) {
    params_begin(params);
    msgpack_pack_array(&params->packer, count);
    wire_write_text(&params->packer, invocation->arguments[0]);
}

static enum exit_status send_control(struct params *params, const struct invocation *invocation,
                                     const char *method) {
    struct wire_reader result;
    return params_send(params, invocation, method, &result) ? EXIT_YES : EXIT_TROUBLE;
}

/* Cuts the text at the mark, and reads the number after it. */
static bool cut_number(char *text, char mark, int64_t *number) {
    char *at = strrchr(text, mark);
    if (!at || !typed_number(at + 1, 0, INT64_MAX, number))
        return false;
    *at = '\0';
    return true;
}

static enum exit_status control_flow(const struct invocation *invocation, const char *method) {
    char *topic = invocation->arguments[1];
    int64_t partition = -1;
    if (topic && strchr(topic, ':') && !cut_number(topic, ':', &partition))
        return complain("a partition is written TOPIC:NUMBER, as in messages:0");
    struct params params;
    begin_with_name(&params, invocation, 1U + !!topic + (partition >= 0));
    if (topic)
        wire_write_text(&params.packer, topic);
    if (partition >= 0)
        msgpack_pack_int64(&params.packer, partition);
    return send_control(&params, invocation, method);
}

static enum exit_status run_pause(const struct invocation *invocation) {
    return control_flow(invocation, "pause");
}

static enum exit_status run_resume(const struct invocation *invocation) {
    return control_flow(invocation, "resume");
}

static bool write_positions(const struct invocation *invocation, msgpack_packer *packer) {
    msgpack_pack_array(packer, invocation->argument_count - 1);
    for (char **topic = invocation->arguments + 1; *topic; topic++) {
        int64_t partition, offset;
        if (!cut_number(*topic, '=', &offset) || !cut_number(*topic, ':', &partition))
            return false;
        msgpack_pack_array(packer, 3);
        wire_write_text(packer, *topic);
        msgpack_pack_int64(packer, partition);
        msgpack_pack_int64(packer, offset);
    }
    return true;
}

static bool write_target(const struct invocation *invocation, msgpack_packer *packer) {
    const char *target = invocation->arguments[1];
    if (invocation->argument_count > 2 || strchr(target, '='))
        return write_positions(invocation, packer);
    if (isdigit((unsigned char)*target)) {
        int64_t time_ms;
        return typed_time(target, &time_ms) && msgpack_pack_int64(packer, time_ms) == 0;
    }
    wire_write_text(packer, strcmp(target, "beginning") == 0 ? "earliest"
                            : strcmp(target, "end") == 0     ? "latest"
                                                             : target);
    return true;
}

static enum exit_status run_seek(const struct invocation *invocation) {
    struct params params;
    begin_with_name(&params, invocation, 2);
    if (write_target(invocation, &params.packer))
        return send_control(&params, invocation, "seek");
    buffer_free(&params.bytes);
    return complain("write an offset as TOPIC:N=OFFSET, and a time " TYPED_TIME_FORMS);
}

static enum exit_status run_skip(const struct invocation *invocation) {
    struct params params;
    struct wire_reader skipped;
    begin_with_name(&params, invocation, 1);
    if (!params_send(&params, invocation, "skip", &skipped))
        return EXIT_TROUBLE;
    fputs("skipped ", stdout);
    print_safely(stdout, text_field(skipped, "topic"));
    printf(" partition %" PRId64 " offset %" PRId64 "\n", wire_figure(skipped, "partition"),
           wire_figure(skipped, "offset"));
    return EXIT_YES;
}

static enum exit_status run_rebuild(const struct invocation *invocation) {
    struct params params;
    begin_with_name(&params, invocation, 1);
    return send_control(&params, invocation, "rebuild");
}

const struct command pause_command = {
    .name = "pause",
    .arguments = "STREAM [TOPIC[:PARTITION]]",
    .summary = "Pause a stream, or one of its topics or partitions.",
    .details =
        "What was processed is committed first. The stream keeps its place in its group, and\n"
        "the pause lasts through a restart.\n" FOR_OWNER,
    .examples = "ktable pause messages\n"
                "ktable pause messages orders:3\n",
    .fewest = 1,
    .most = 2,
    .timeout_ms = CONTROL_TIMEOUT_MS,
    .run = run_pause,
};

const struct command resume_command = {
    .name = "resume",
    .arguments = "STREAM [TOPIC[:PARTITION]]",
    .summary = "Undo a pause, or retry a stream that has failed.",
    .details = FOR_OWNER,
    .examples = "ktable resume messages\n"
                "ktable resume messages orders:3\n",
    .fewest = 1,
    .most = 2,
    .timeout_ms = CONTROL_TIMEOUT_MS,
    .run = run_resume,
};

const struct command seek_command = {
    .name = "seek",
    .arguments = "STREAM beginning|end|TIME|TOPIC:N=OFFSET...",
    .summary = "Move a stream to another place in its topics.",
    .details =
        "TIME is ISO 8601, in UTC unless it names a zone, or milliseconds since 1970. It is\n"
        "refused while the stream's group has members elsewhere.\n" FOR_OWNER,
    .examples = "ktable seek messages 2026-01-31T08:00:00Z\n"
                "ktable seek messages beginning\n"
                "ktable seek messages orders:0=1200 orders:1=980\n",
    .fewest = 2,
    .most = ANY_NUMBER,
    .timeout_ms = CONTROL_TIMEOUT_MS,
    .run = run_seek,
};

const struct command skip_command = {
    .name = "skip",
    .arguments = "STREAM",
    .summary = "Pass over the message that stopped a stream.",
    .details =
        "The message is written nowhere. Its topic, partition and offset are printed.\n" FOR_OWNER,
    .examples = "ktable skip messages\n",
    .fewest = 1,
    .most = 1,
    .timeout_ms = CONTROL_TIMEOUT_MS,
    .run = run_skip,
};

const struct command rebuild_command = {
    .name = "rebuild",
    .arguments = "TABLE",
    .summary = "Build a table again from its topic.",
    .details = "It returns at once. Until the table is ready, lookups get an error and streams "
               "wait.\n" FOR_OWNER,
    .examples = "ktable rebuild blacklist && ktable wait blacklist\n",
    .fewest = 1,
    .most = 1,
    .timeout_ms = CONTROL_TIMEOUT_MS,
    .run = run_rebuild,
};
