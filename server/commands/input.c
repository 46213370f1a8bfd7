#include "commands/input.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool input_open(struct input *input, const char *operand, struct error *error) {
    if (strcmp(operand, "-") == 0) {
        *input = (struct input){"standard input", STDIN_FILENO};
        return true;
    }
    *input = (struct input){operand, open(operand, O_RDONLY | O_CLOEXEC)};
    return input->file >= 0 || fail_errno(error, "cannot open %s", operand);
}

void input_close(struct input *input) {
    if (input->file != STDIN_FILENO)
        close(input->file);
}
