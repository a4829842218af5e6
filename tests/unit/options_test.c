// options_test.c: the text of settings, and the messages for mistakes in it.
#include "core/options.h"
#include "unit.h"

#include <stdio.h>

static struct options parsed(const char *text)
{
    struct options options = options_default();
    struct option_error error;
    if (!options_parse(&options, text, &error))
        fail_msg("'%s' was refused: %s", text, error.text);
    return options;
}

static const char *message_for(const char *text)
{
    static struct option_error error;
    struct options options = options_default();
    if (options_parse(&options, text, &error))
        fail_msg("'%s' was accepted", text);
    return error.text;
}

static void assert_starts_with(const char *text, const char *start)
{
    if (strncmp(text, start, strlen(start)) != 0)
        fail_msg("'%s' does not start with '%s'", text, start);
}

// `values` has a '|' between each two.
static void assert_refused(const char *name, const char *values)
{
    for (const char *value = values; value;) {
        const int length = (int)strcspn(value, "|");
        char text[100], start[100];
        snprintf(text, sizeof text, "%s=%.*s", name, length, value);
        snprintf(start, sizeof start, "%s cannot be '%.*s': give ", name, length, value);
        assert_starts_with(message_for(text), start);
        value = value[length] ? value + length + 1 : NULL;
    }
}

TEST(no_text_leaves_the_defaults)
{
    const struct options defaults = options_default(), blank = parsed(" ,\t,\r\n,");
    assert_true(parsed("").concurrent);
    for (size_t i = 0; i < OPTION_TOTAL; i++)
        assert_int_equal(option_value(&blank, &option_table[i]),
                         option_value(&defaults, &option_table[i]));
    assert_string_equal(blank.log_path, "");
}

TEST(sizes_have_binary_units)
{
    assert_int_equal(parsed("nursery=65537").nursery_bytes, 65537);
    assert_int_equal(parsed("nursery=65537b").nursery_bytes, 65537);
    static const char *const suffixes[] = {"", "B", "i", "iB"};
    for (unsigned power = 1; power <= 4; power++) {
        const uint64_t count = power == 1 ? 4096 : 3;
        for (size_t i = 0; i < LENGTH(suffixes); i++) {
            char text[40];
            snprintf(text, sizeof text, "heap_limit=%u%c%s", (unsigned)count, " KMGT"[power],
                     suffixes[i]);
            assert_int_equal(parsed(text).heap_limit_bytes, count << 10 * power);
        }
    }
}

TEST(times_need_a_unit)
{
    assert_int_equal(parsed("pause_goal=250000ns").pause_goal_ns, 250000);
    assert_int_equal(parsed("pause_goal=250us").pause_goal_ns, 250000);
    assert_int_equal(parsed("pause_goal=250\u00b5s").pause_goal_ns, 250000);
    assert_int_equal(parsed("pause_goal=250\u03bcs").pause_goal_ns, 250000);
    assert_int_equal(parsed("pause_goal=2ms").pause_goal_ns, 2000000);
    assert_int_equal(parsed("pause_goal=2s").pause_goal_ns, 2000000000);
    assert_refused("pause_goal", "1|1000000|1m|1MB|ms");
}

TEST(only_quantities_with_a_unit_have_fractions)
{
    assert_int_equal(parsed("heap_limit=1.5GB").heap_limit_bytes, 1536 * MB);
    assert_int_equal(parsed("nursery=.5MB").nursery_bytes, 512 * KB);
    assert_int_equal(parsed("pause_goal=0.29ms").pause_goal_ns, 290000);
    assert_refused("workers", "1.5|2.0|2.");
    assert_refused("nursery", "70000.5|1.2.3MB|.MB");
}

TEST(switches_take_the_usual_words_or_none)
{
    assert_true(parsed("verify").verify);
    assert_true(parsed("verify=on").verify && parsed("verify=True").verify);
    assert_true(parsed("verify=YES").verify && parsed("verify=1").verify);
    assert_false(parsed("concurrent=off").concurrent || parsed("concurrent=False").concurrent);
    assert_false(parsed("concurrent=NO").concurrent || parsed("concurrent=0").concurrent);
    assert_refused("verify", "|2|o|onn|o n");
}

TEST(names_ignore_case_and_separators)
{
    assert_int_equal(parsed("HeapLimit=8mb").heap_limit_bytes, 8 * MB);
    assert_int_equal(parsed("HEAP-LIMIT=8Mb").heap_limit_bytes, 8 * MB);
    assert_int_equal(parsed("heap limit=8MB").heap_limit_bytes, 8 * MB);
}

TEST(spaces_and_line_ends_are_fine)
{
    const struct options options =
        parsed(" nursery\t= 8 MB ,, workers=3\r\n stats \r\nstress=4,\n");
    assert_int_equal(options.nursery_bytes, 8 * MB);
    assert_int_equal(options.workers, 3);
    assert_int_equal(options.stress, 4);
    assert_true(options.stats);
}

static void assert_path(const char *text, const char *path)
{
    const struct options options = parsed(text);
    assert_string_equal(options.log_path, path);
    assert_true(options.verify);
}

TEST(a_path_is_kept_as_typed)
{
    assert_path("Log = My Logs/it's=1.jsonl \r\nverify", "My Logs/it's=1.jsonl");
    assert_path("log=a,verify,log=off", "");
    assert_path("log=a,verify,log=", "");
    assert_refused("log", "on|1|True");

    struct options options = {0};
    struct option_error error;
    assert_true(options_set(&options, "Log", "'a',b", &error));
    assert_string_equal(options.log_path, "'a',b");
}

TEST(a_path_does_not_swallow_the_next_setting)
{
    assert_starts_with(message_for("log=a.jsonl stats"),
                       "log cannot be 'a.jsonl stats': put a comma");
    assert_starts_with(message_for("log=a;pause_goal=1ms"),
                       "log cannot be 'a;pause_goal=1ms': put");
    assert_path("log=my stats.jsonl,verify", "my stats.jsonl");
    assert_path("log='a stats',verify", "a stats");
}

TEST(quotes_protect_a_path)
{
    assert_path("log= \" a,b\n\" ,verify", " a,b\n");
    assert_path("log='a,\"b''s',verify", "a,\"b's");
    assert_path("log=\"\"\"a,\"\"\",verify", "\"a,\"");
    assert_path("verify,log='on'", "on");
    assert_path("verify,log=a,log=''", "");
    assert_refused("log", "\"a|'a'b|'|'a\"|'a''");
}

TEST(a_path_too_long_is_refused_and_not_cut)
{
    char text[OS_PATH_BYTES + 5] = "log=";
    memset(text + 4, 'x', OS_PATH_BYTES - 1);
    const struct options options = parsed(text);
    assert_int_equal(strlen(options.log_path), OS_PATH_BYTES - 1);
    text[OS_PATH_BYTES + 3] = 'x';
    assert_starts_with(message_for(text), "log cannot be 'xxx");
}

TEST(the_last_value_wins)
{
    assert_int_equal(parsed("workers=2,workers=5").workers, 5);
    assert_false(parsed("verify,verify=off").verify);
}

TEST(each_setting_has_a_place_and_a_range_of_its_own)
{
    for (const struct option_rule *rule = option_table; rule < option_table + OPTION_TOTAL;
         rule++) {
        const uint64_t values[] = {rule->least, rule->most, rule->least - 1, rule->most + 1};
        for (size_t i = 0; i < LENGTH(values) && rule->type != OPTION_PATH; i++) {
            char text[40];
            snprintf(text, sizeof text, "%llu%s", (unsigned long long)values[i],
                     rule->type == OPTION_TIME ? "ns" : "");
            struct options options = {0};
            struct option_error error;
            const bool in_range = i < 2;
            assert_int_equal(options_set(&options, i % 2 ? rule->name : rule->title, text, &error),
                             in_range);
            for (const struct option_rule *other = option_table;
                 other < option_table + OPTION_TOTAL; other++)
                assert_int_equal(option_value(&options, other),
                                 other == rule && in_range ? values[i] : 0);
        }
    }
}

// Each of the first values is in range if it wraps round at 2^64.
TEST(numbers_do_not_overflow)
{
    assert_refused("workers", "18446744073709551618|4294967298|99999999999999999999999999999");
    assert_refused("heap_limit", "16777217TB|17179869185GB|0.000000000000000000000000001TB");
    assert_refused("pause_goal", "18446744075s");
}

TEST(other_number_formats_are_refused)
{
    assert_refused("stress", "|-1|+1|0x10|1e3|1 0|1_000|10MB|ten|=1");
    assert_refused("nursery", "8M B|8XB|MB|8MB;verify");
}

TEST(a_bad_value_is_quoted_with_what_would_work)
{
    assert_string_equal(message_for("verify, Nursery = 1 KB "),
                        "nursery cannot be '1 KB': give a size from 64KB to 4GB, such as 8MB");
    assert_string_equal(message_for("stats=%s%n"), "stats cannot be '%s%n': give on or off");
}

TEST(a_missing_value_is_asked_for)
{
    assert_string_equal(
        message_for("workers"),
        "workers needs a value: write workers= and give a whole number from 1 to 64");
}

TEST(an_unknown_name_is_quoted_with_the_known_ones)
{
    assert_starts_with(message_for("verif"), "unknown setting 'verif'; the settings are ");
    assert_starts_with(message_for("verifyy=1"), "unknown setting 'verifyy'; ");
    assert_starts_with(message_for("=1"), "unknown setting ''; ");
    for (size_t i = 0; i < OPTION_TOTAL; i++)
        assert_non_null(strstr(message_for("x"), option_table[i].name));
}

TEST(a_very_long_mistake_leaves_room_for_the_advice)
{
    char text[5000] = {0};
    memset(text, 'x', sizeof text - 1);
    assert_non_null(strstr(message_for(text), option_table[OPTION_TOTAL - 1].name));
    memcpy(text, "verify=x", sizeof "verify=");
    assert_non_null(strstr(message_for(text), "give on or off"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_text_leaves_the_defaults),
        cmocka_unit_test(sizes_have_binary_units),
        cmocka_unit_test(times_need_a_unit),
        cmocka_unit_test(only_quantities_with_a_unit_have_fractions),
        cmocka_unit_test(switches_take_the_usual_words_or_none),
        cmocka_unit_test(names_ignore_case_and_separators),
        cmocka_unit_test(spaces_and_line_ends_are_fine),
        cmocka_unit_test(a_path_is_kept_as_typed),
        cmocka_unit_test(a_path_does_not_swallow_the_next_setting),
        cmocka_unit_test(quotes_protect_a_path),
        cmocka_unit_test(a_path_too_long_is_refused_and_not_cut),
        cmocka_unit_test(the_last_value_wins),
        cmocka_unit_test(each_setting_has_a_place_and_a_range_of_its_own),
        cmocka_unit_test(numbers_do_not_overflow),
        cmocka_unit_test(other_number_formats_are_refused),
        cmocka_unit_test(a_bad_value_is_quoted_with_what_would_work),
        cmocka_unit_test(a_missing_value_is_asked_for),
        cmocka_unit_test(an_unknown_name_is_quoted_with_the_known_ones),
        cmocka_unit_test(a_very_long_mistake_leaves_room_for_the_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
