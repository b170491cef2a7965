#include "arch/uop.h"

const char *const bf_op_names[BF_OP_COUNT] = {
#define BF_OP_NAME(id, name) name,
    BF_OPS(BF_OP_NAME)};
