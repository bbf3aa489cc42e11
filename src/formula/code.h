/* A compiled formula: instructions, each of which computes one value from earlier ones. The last
 * gives the result. */
#ifndef HLG_FORMULA_CODE_H
#define HLG_FORMULA_CODE_H

#include <math.h>

#include "formula/table_math.h"

/* X(opcode, C function), for functions of one argument. */
#define FOR_EACH_FUNCTION(X)                                                                       \
    X(SIN, sin)                                                                                    \
    X(COS, cos)                                                                                    \
    X(TAN, tan)                                                                                    \
    X(ASIN, asin)                                                                                  \
    X(ACOS, acos)                                                                                  \
    X(ATAN, atan)                                                                                  \
    X(SINH, sinh)                                                                                  \
    X(COSH, cosh)                                                                                  \
    X(TANH, tanh)                                                                                  \
    X(ASINH, asinh)                                                                                \
    X(ACOSH, acosh)                                                                                \
    X(ATANH, atanh)                                                                                \
    X(EXP, exp) X(LOG, log) X(LOG2, log2) X(LOG10, log10) X(SQRT, sqrt) X(FLOOR, floor)

#define FUNCTION_OPCODE(name, function) OP_##name,
typedef enum opcode {
    OP_X,
    OP_Y,
    OP_Z,
    OP_TEMPERATURE, /* It varies by place, so it counts as a fourth axis. */
    OP_TIME,
    OP_CONSTANT,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_POWER,
    OP_MIN,
    OP_MAX,
    OP_ATAN2,
    OP_LESS,
    OP_AT_MOST,
    OP_EQUAL,
    OP_TABLE,
    OP_SELECT, /* The second operand if the first is not 0, and else the third. */
    FOR_EACH_FUNCTION(FUNCTION_OPCODE)
} opcode;

/* What a value depends on. */
enum { ON_PLACE = 1, ON_TIME = 2, ON_TEMPERATURE = 4 };

typedef struct instruction {
    opcode operation;
    int depends;
    int operands[3]; /* The registers of earlier instructions. Unused ones repeat the first. */
    int result;      /* Its register. */
    double constant;
    const lookup_table *table; /* For OP_TABLE; in the same memory as the instruction. */
} instruction;

/* A GPU's thread has so many registers. */
enum { DEVICE_REGISTERS = 32 };

typedef struct formula_code {
    const instruction *instructions; /* Each has the register of its own number. */
    int count;
    /* Device, on a GPU: the same with few registers. NULL if it would need too many. */
    const instruction *compact;
    int compact_count;
} formula_code;

/* Not for OP_TABLE. */
HOST_DEVICE __attribute__((always_inline)) double apply(opcode operation, double a, double b,
                                                        double c)
{
#define FUNCTION_CASE(name, function)                                                              \
    case OP_##name:                                                                                \
        return function(a);
    switch (operation) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_POWER:
        return b == 2 ? a * a : pow(a, b);
    case OP_MIN:
        return fmin(a, b);
    case OP_MAX:
        return fmax(a, b);
    case OP_ATAN2:
        return atan2(a, b);
    case OP_LESS:
        return a < b;
    case OP_AT_MOST:
        return a <= b;
    case OP_EQUAL:
        return a == b;
    case OP_SELECT:
        return a != 0 ? b : c;
        FOR_EACH_FUNCTION(FUNCTION_CASE)
    default:
        return a;
    }
}

#endif
