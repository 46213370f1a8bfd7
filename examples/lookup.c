/* Is this key blocked? Exits with 0 if it is, 1 if it is not, and 2 if nobody knows.
 *
 *     cc lookup.c $(pkg-config --cflags --libs ktable) -o lookup
 *     ./lookup blacklist user42
 */
#include <ktable/ktable.h>

#include <stdio.h>
#include <stdlib.h>

static int report(struct ktable *client, struct ktable_row row) {
    switch (row.answer) {
    case KTABLE_FOUND: {
        char *json = ktable_to_json(row.value);
        printf("blocked: %s\n", json ? json : "");
        free(json);
        return 0;
    }
    case KTABLE_NOT_FOUND:
        puts("not blocked");
        return 1;
    case KTABLE_ERROR:
        break;
    }
    fprintf(stderr, "%s: %s\n", ktable_code_name(row.code), ktable_message(client));
    return 2;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s TABLE KEY\n", argv[0]);
        return 2;
    }
    struct ktable *client = ktable_open(NULL); /* $KTABLE_SOCKET, or the default */
    if (!client)
        return 2;
    ktable_set_timeout(client, 1000);
    int status = report(client, ktable_get(client, argv[1], ktable_text(argv[2]), 0));
    ktable_close(client);
    return status;
}
