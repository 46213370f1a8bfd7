/* Gives a fuzz target each file of a folder, in a build without libFuzzer. */
#include "fuzz.h"

#include "base/files.h"
#include "base/memory.h"

#include <glob.h>

static void replay(const char *path) {
    struct buffer seed = {};
    struct error error;
    puts(path);
    require(file_read(path, LIMIT_MESSAGE_BYTES, &seed, &error));
    /* With no room to spare, a read past the end is seen by the sanitizer. */
    uint8_t *exact = reallocate(seed.data, seed.size, 1);
    LLVMFuzzerTestOneInput(exact, seed.size);
    free(exact);
}

int main(int argc, char **argv) {
    require(argc == 2);
    char *pattern = text_of("%s/*", argv[1]);
    glob_t seeds;
    require(glob(pattern, 0, nullptr, &seeds) == 0);
    for (size_t i = 0; i < seeds.gl_pathc; i++)
        replay(seeds.gl_pathv[i]);
    globfree(&seeds);
    free(pattern);
    return 0;
}
