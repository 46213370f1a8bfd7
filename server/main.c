#include "commands/command.h"

/* jemalloc reads this. By default it keeps what a load has freed for ten busy seconds or more. */
[[gnu::used]] const char *malloc_conf = "background_thread:true,dirty_decay_ms:1000";

int main(int argc, char **argv) {
    return command_main(argc, argv);
}
