/* Instructions whose values are never used are dropped. A register is free again after the last
 * instruction that reads it. */
#include "formula/compact.h"

#include "core/context.h"
#include "core/device.h"

static bool has_operands(const instruction *step)
{
    return step->operation > OP_CONSTANT;
}

/* Sets last_uses[count], which start as 0, and stay so for unused values. */
static void find_last_uses(const formula_code *code, int *last_uses)
{
    last_uses[code->count - 1] = code->count;
    for (int i = code->count - 1; i >= 0; i--)
        for (int k = 0; k < 3 && last_uses[i] > 0 && has_operands(&code->instructions[i]); k++) {
            int *use = &last_uses[code->instructions[i].operands[k]];
            *use = GREATER(*use, i);
        }
}

/* Returns the number of instructions written to `compact`, or 0 if the registers ran out. */
static int assign_registers(const formula_code *code, const int *last_uses, int *registers,
                            instruction *compact)
{
    _Static_assert(DEVICE_REGISTERS == 32, "each has a bit of a word");
    uint32_t vacant = UINT32_MAX;
    int count = 0;
    for (int i = 0; i < code->count; i++) {
        instruction step = code->instructions[i];
        if (last_uses[i] == 0)
            continue;
        for (int k = 0; k < 3 && has_operands(&step); k++) {
            int operand = step.operands[k];
            step.operands[k] = registers[operand];
            vacant |= (uint32_t)(last_uses[operand] == i) << registers[operand];
        }
        if (vacant == 0)
            return 0;
        step.result = registers[i] = lowest_set_bit(vacant);
        vacant &= vacant - 1;
        compact[count++] = step;
    }
    return count;
}

static const lookup_table *table_on_device(pool *owner, const lookup_table *table)
{
    lookup_table *copy = TAKE(owner, lookup_table, 1);
    if (!copy)
        return NULL;
    *copy = *table;
    copy->rows = pool_to_device(owner, table->rows, table->count, sizeof *table->rows);
    return pool_to_device(owner, copy, 1, sizeof *copy);
}

void compact_code(pool *owner, formula_code *code)
{
    pool scratch = pool_open(owner->context);
    int *last_uses = TAKE_ZEROED(&scratch, int, code->count);
    int *registers = TAKE_ZEROED(&scratch, int, code->count);
    instruction *compact = TAKE(&scratch, instruction, code->count);
    if (compact) {
        find_last_uses(code, last_uses);
        code->compact_count = assign_registers(code, last_uses, registers, compact);
    }
    for (int i = 0; compact && i < code->compact_count; i++)
        if (compact[i].table)
            compact[i].table = table_on_device(owner, compact[i].table);
    if (code->compact_count > 0)
        code->compact = pool_to_device(owner, compact, code->compact_count, sizeof *compact);
    owner->context->device->wait(owner->context);
    pool_close(&scratch);
}
