#include "client/command/output.h"

#include "base/utf8.h"
#include "client/library/json.h"

#include <inttypes.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LONGEST_SENTENCE = 2047, USUAL_COLUMNS = 80 };

static bool is_text(struct ktable_bytes bytes) {
    return utf8_is_valid((struct slice){bytes.data, bytes.size});
}

static void print_hex(FILE *out, struct ktable_bytes bytes) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++) {
        putc_unlocked(digits[(uint8_t)bytes.data[i] >> 4], out);
        putc_unlocked(digits[bytes.data[i] & 0xf], out);
    }
}

void print_safely(FILE *out, struct ktable_bytes text) {
    if (is_text(text)) {
        json_write_plain(out, text);
    } else {
        fputs("0x", out);
        print_hex(out, text);
    }
}

struct ktable_bytes text_field(struct wire_reader map, const char *name) {
    struct wire_reader field = wire_field(map, name);
    struct ktable_bytes text = {"", 0};
    wire_read_bytes(&field, &text);
    return text;
}

static bool progress_is_shown;

void erase_progress() {
    if (progress_is_shown)
        fputs("\033[K", stderr);
    progress_is_shown = false;
}

/* Formats before it writes, which could change errno. A sentence that was cut short, or that quotes
 * an argument, may not be UTF-8. */
[[gnu::format(printf, 3, 0)]] static void print_sentence(const char *label, size_t most,
                                                         const char *format, va_list arguments) {
    char sentence[LONGEST_SENTENCE + 1];
    vsnprintf(sentence, sizeof sentence, format, arguments);
    size_t size = strnlen(sentence, most);
    utf8_mend(sentence, size);
    fflush(stdout);
    erase_progress();
    fputs(label, stderr);
    json_write_plain(stderr, (struct ktable_bytes){sentence, size});
}

/* The cursor waits at the start of the line. */
void show_progress(const char *format, ...) {
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_sentence("", (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1U, format, arguments);
    va_end(arguments);
    fputc('\r', stderr);
    progress_is_shown = true;
}

enum exit_status complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_sentence("ktable: ", LONGEST_SENTENCE, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return EXIT_TROUBLE;
}

enum exit_status complain_of_request(const struct ktable *client, enum ktable_code code) {
    return complain("%s (%s)", ktable_message(client), ktable_code_name(code));
}

enum exit_status print_json(struct ktable_bytes value) {
    bool written = json_write_value(stdout, value);
    putchar_unlocked('\n');
    return written ? EXIT_YES : complain("the answer cannot be written as JSON");
}

struct row_printer row_printer_of(const struct invocation *invocation) {
    return (struct row_printer){
        .options = (option_text(invocation, OPTION_FRESH) ? KTABLE_FRESH : 0) |
                   (option_text(invocation, OPTION_STALE) ? KTABLE_ACCEPT_STALE : 0) |
                   (option_text(invocation, OPTION_META) ? KTABLE_META : 0),
        .hex = option_text(invocation, OPTION_HEX),
    };
}

static void print_key(const struct row_printer *printer, struct ktable_bytes key) {
    if (printer->hex || !is_text(key)) {
        fputs_unlocked("\"key_hex\":\"", stdout);
        print_hex(stdout, key);
        putchar_unlocked('"');
    } else {
        fputs_unlocked("\"key\":", stdout);
        json_write_string(stdout, key);
    }
}

static void print_meta(const struct ktable_row *row) {
    printf(",\"partition\":%d,\"offset\":%" PRId64 ",\"timestamp\":", row->partition, row->offset);
    if (row->timestamp < 0)
        fputs_unlocked("null", stdout);
    else
        printf("%" PRId64, row->timestamp);
}

void print_keyed_row(struct row_printer *printer, struct ktable_bytes key,
                     const struct ktable_row *row) {
    putchar_unlocked('{');
    print_key(printer, key);
    switch (row->answer) {
    case KTABLE_FOUND:
        fputs_unlocked(",\"found\":true,\"value\":", stdout);
        printer->errors += !json_write_value(stdout, row->value);
        printer->found++;
        break;
    case KTABLE_NOT_FOUND:
        fputs_unlocked(",\"found\":false,\"value\":null", stdout);
        break;
    case KTABLE_ERROR:
        printf(",\"error\":\"%s\",\"message\":", ktable_code_name(row->code));
        json_write_string(stdout, row->reason);
        printer->errors++;
        break;
    }
    if (row->offset >= 0)
        print_meta(row);
    fputs_unlocked("}\n", stdout);
}

enum exit_status print_bare_row(const struct row_printer *printer, const struct ktable_row *row) {
    if (!(printer->options & KTABLE_META))
        return print_json(row->value);
    fputs("{\"value\":", stdout);
    bool written = json_write_value(stdout, row->value);
    print_meta(row);
    fputs("}\n", stdout);
    return written ? EXIT_YES : complain("the answer cannot be written as JSON");
}

enum exit_status row_printer_finish(const struct row_printer *printer) {
    if (printer->errors)
        return complain("%" PRId64 " of the rows could not be read; their lines have \"error\"",
                        printer->errors);
    return printer->found ? EXIT_YES : EXIT_NO;
}
