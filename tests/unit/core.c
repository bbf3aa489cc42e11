#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/device.h"
#include "core/number.h"
#include "core/random.h"
#include "core/sort.h"
#include "layout/ranges.h"

static void integers_are_read_in_any_spelling(void **state)
{
    (void)state;
    const struct {
        const char *text;
        int64_t value;
    } good[] = {{"0", 0},
                {"+12", 12},
                {"12.000", 12},
                {"1.200000000000000000e+01", 12},
                {"0e999999", 0},
                {"9007199254740993.0", 9007199254740993},
                {"9223372036854775807", INT64_MAX},
                {"-9223372036854775808", INT64_MIN}};
    const char *bad[] = {"",    "-", ".", "1.5", "1e", "1e-1", "0x10", "1,0", "9223372036854775808",
                         "1e19"};
    int64_t value;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(parse_integer(slice_of(good[i].text), &value));
        assert_true(value == good[i].value);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_integer(slice_of(bad[i]), &value));
}

static void reals_agree_with_the_c_library(void **state)
{
    (void)state;
    for (uint64_t i = 0; i < 20000; i++) {
        char text[64];
        double value = ldexp((double)(draw(1, i) >> 11), (int)(draw(2, i) % 240) - 170);
        double parsed;
        snprintf(text, sizeof text, "%.*g", 1 + (int)(i % 20), value);
        assert_true(parse_real(slice_of(text), &parsed));
        assert_true(parsed == strtod(text, NULL));
        *format_real(text, value) = '\0';
        assert_true(strtod(text, NULL) == value);
    }
}

static void sizes_have_binary_prefixes(void **state)
{
    (void)state;
    size_t bytes;
    assert_true(parse_size(slice_of("512M"), &bytes) && bytes == 512 << 20);
    assert_true(parse_size(slice_of("1.5 GiB"), &bytes) && bytes == (size_t)3 << 29);
    assert_true(parse_size(slice_of("100"), &bytes) && bytes == 100);
    assert_false(parse_size(slice_of("0"), &bytes));
    assert_false(parse_size(slice_of("lots"), &bytes));
}

static void sorting_is_stable_for_any_spread_of_keys(void **state)
{
    const int64_t counts[] = {0, 1, 24, 25, 5000};
    for (size_t c = 0; c < COUNT_OF(counts); c++)
        for (int spread = 0; spread < 4; spread++) {
            int64_t count = counts[c];
            int64_t *keys = TAKE(*state, int64_t, count);
            for (int64_t i = 0; i < count; i++) {
                uint64_t bits = draw(3, (uint64_t)i);
                uint64_t choices[] = {bits, bits % 7, bits >> (bits % 64), 42};
                keys[i] = (int64_t)choices[spread];
            }
            const key_value *sorted = sorted_positions(*state, keys, count);
            for (int64_t i = 0; i < count; i++) {
                assert_true(sorted[i].key == keys[sorted[i].value]);
                assert_true(
                    i == 0 || sorted[i - 1].key < sorted[i].key ||
                    (sorted[i - 1].key == sorted[i].key && sorted[i - 1].value < sorted[i].value));
            }
        }
}

static void the_hash_order_is_a_permutation(void **state)
{
    for (int64_t vertices = 1; vertices < 300; vertices++) {
        bool *taken = TAKE_ZEROED(*state, bool, vertices);
        for (int64_t vertex = 0; vertex < vertices; vertex++) {
            global_index position = hashed_position(vertex, vertices);
            assert_true(position >= 0 && position < vertices && !taken[position]);
            taken[position] = true;
        }
    }
}

static void a_pool_counts_its_memory_and_keeps_to_the_limit(void **state)
{
    pool *scratch = *state;
    memory_account *account = &scratch->context->host_memory;
    memory_account before = *account;
    account->limit = before.used + 1000;
    char *block = TAKE(scratch, char, 600);
    assert_int_equal(account->used, before.used + 600);
    assert_null(TAKE(scratch, char, 600));
    assert_int_equal(scratch->context->status, HLG_NO_MEMORY);
    assert_null(TAKE(scratch, char, 1));
    pool_drop(scratch, block);
    assert_int_equal(account->used, before.used);
    *account = before;
}

static void the_device_scans_gathers_and_scatters(void **state)
{
    enum { COUNT = 5000 };
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    local_index *at = TAKE(scratch, local_index, COUNT);
    for (int i = 0; i < COUNT; i++)
        at[i] = (local_index)(COUNT - 1 - i) / 2;
    const local_index *places = pool_to_device(scratch, at, COUNT, sizeof *at);
    int64_t *words = TAKE_DEVICE(scratch, int64_t, COUNT);
    int64_t *other = TAKE_DEVICE(scratch, int64_t, COUNT);

    context->device->fill(context, words, COUNT, 3);
    context->device->scan(context, words, COUNT);
    context->device->gather(context, other, words, places, COUNT);
    const int64_t *gathered = pool_to_host(scratch, other, COUNT, sizeof *other);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(gathered[i], 3 * at[i]);

    context->device->fill(context, other, COUNT, INT64_MAX);
    context->device->scatter_min(context, other, places, words, COUNT);
    const int64_t *lowered = pool_to_host(scratch, other, COUNT, sizeof *other);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(lowered[i], i < COUNT / 2 ? 3 * (COUNT - 2 - 2 * i) : INT64_MAX);
}

int run_core_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_read_in_any_spelling),
        cmocka_unit_test(reals_agree_with_the_c_library),
        cmocka_unit_test(sizes_have_binary_prefixes),
        POOL_TEST(sorting_is_stable_for_any_spread_of_keys),
        POOL_TEST(the_hash_order_is_a_permutation),
        POOL_TEST(a_pool_counts_its_memory_and_keeps_to_the_limit),
        POOL_TEST(the_device_scans_gathers_and_scatters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
