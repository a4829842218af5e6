// options.c: see options.h. Nothing here depends on the locale.
#include "core/options.h"

#include <stdio.h>

#define AT(field) offsetof(struct options, field)
#define ON_OR_OFF 0, 1, "on or off"

const struct option_rule option_table[OPTION_TOTAL] = {
    {"heap_limit", "HeapLimit", OPTION_SIZE, AT(heap_limit_bytes), 2 * MB, 16384 * GB,
     "a size of at least 2MB, such as 512MB or 1.5GB"},
    {"nursery", "Nursery", OPTION_SIZE, AT(nursery_bytes), 64 * KB, 4 * GB,
     "a size from 64KB to 4GB, such as 8MB"},
    {"pause_goal", "PauseGoal", OPTION_TIME, AT(pause_goal_ns), 100 * MICROSECOND, 60 * SECOND,
     "a time with its unit, from 100us to 60s, such as 1ms"},
    {"workers", "Workers", OPTION_COUNT, AT(workers), 1, 64, "a whole number from 1 to 64"},
    {"concurrent", "Concurrent", OPTION_SWITCH, AT(concurrent), ON_OR_OFF},
    {"verify", "Verify", OPTION_SWITCH, AT(verify), ON_OR_OFF},
    {"stress", "Stress", OPTION_COUNT, AT(stress), 0, 1000000000,
     "a whole number, such as 10, or 0 for none"},
    {"stats", "Stats", OPTION_SWITCH, AT(stats), ON_OR_OFF},
    {"log", "Log", OPTION_PATH, AT(log_path), 0, 0,
     "the path of a file, in quotes if it has a comma, or off"},
#if HOST_CHECKS_PROGRAM
    {"seed", "Seed", OPTION_COUNT, AT(seed), 0, UINT32_MAX, "a whole number below 4294967296"},
    {"oom", "Oom", OPTION_COUNT, AT(oom), 0, INT64_MAX,
     "the number of the allocation to fail, or 0 for none"},
#endif
};

struct text {
    const char *start, *end;
};

// A word that may follow a number, or stand for a switch's value. A list ends with a null name.
struct word {
    const char *name;
    uint64_t value;
};

static const struct word switch_words[] = {{"on", 1}, {"true", 1}, {"yes", 1},
                                           {"1", 1},  {"off", 0},  {"false", 0},
                                           {"no", 0}, {"0", 0},    {NULL, 0}};
static const struct word count_units[] = {{"", 1}, {NULL, 0}};
static const struct word size_units[] = {
    {"", 1},           {"b", 1},          {"k", KB},          {"kb", KB},  {"ki", KB},
    {"kib", KB},       {"m", MB},         {"mb", MB},         {"mi", MB},  {"mib", MB},
    {"g", GB},         {"gb", GB},        {"gi", GB},         {"gib", GB}, {"t", 1024 * GB},
    {"tb", 1024 * GB}, {"ti", 1024 * GB}, {"tib", 1024 * GB}, {NULL, 0}};
static const struct word time_units[] = {{"ns", 1},
                                         {"us", MICROSECOND},
                                         {"\u00b5s", MICROSECOND},
                                         {"\u03bcs", MICROSECOND},
                                         {"ms", MILLISECOND},
                                         {"s", SECOND},
                                         {NULL, 0}};

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static struct text trim(struct text text)
{
    while (text.start < text.end && is_space(*text.start))
        text.start++;
    while (text.start < text.end && is_space(text.end[-1]))
        text.end--;
    return text;
}

// How much of a text a message quotes.
static int shown(struct text text)
{
    return (int)min_size((size_t)(text.end - text.start), 80);
}

// Whether `text` spells `word`, whatever the case, leaving out the characters in `ignored`.
static bool spells(struct text text, const char *word, const char *ignored)
{
    for (const char *c = text.start; c < text.end; c++) {
        if (!strchr(ignored, *c) && lower(*c) != lower(*word++))
            return false;
    }
    return *word == '\0';
}

static bool find_word(struct text text, const struct word *words, uint64_t *value)
{
    for (const struct word *word = words; word->name; word++) {
        if (spells(trim(text), word->name, "")) {
            *value = word->value;
            return true;
        }
    }
    return false;
}

static bool parse_quantity(struct text text, const struct word *units, uint64_t *value)
{
    uint64_t digits = 0, divisor = 1, unit = 0;
    bool seen_digit = false, seen_point = false;
    for (; text.start < text.end; text.start++) {
        if (*text.start == '.' && !seen_point) {
            seen_point = true;
            continue;
        }
        if (!is_digit(*text.start))
            break;
        if (max_size(digits, divisor) >= UINT64_MAX / 100)
            return false;
        digits = digits * 10 + (uint64_t)(*text.start - '0');
        divisor *= seen_point ? 10 : 1;
        seen_digit = true;
    }
    if (!seen_digit || !find_word(text, units, &unit) || (seen_point && unit == 1))
        return false;
    const double quantity = (double)digits * (double)unit / (double)divisor;
    *value = quantity < 0x1p63 ? (uint64_t)quantity : UINT64_MAX;
    return true;
}

static bool parse_value(enum option_type type, struct text text, uint64_t *value)
{
    if (type == OPTION_SWITCH)
        return find_word(text, switch_words, value);
    const struct word *units = type == OPTION_SIZE   ? size_units
                               : type == OPTION_TIME ? time_units
                                                     : count_units;
    return parse_quantity(text, units, value);
}

static const struct option_rule *option_named(struct text name)
{
    for (size_t i = 0; i < OPTION_TOTAL; i++) {
        if (spells(name, option_table[i].title, " _-"))
            return &option_table[i];
    }
    return NULL;
}

static const struct option_rule *find_option(struct text name, struct option_error *error)
{
    const struct option_rule *option = option_named(name);
    if (option)
        return option;
    int length = snprintf(error->text, sizeof error->text,
                          "unknown setting '%.*s'; the settings are", shown(name), name.start);
    for (size_t i = 0; i < OPTION_TOTAL; i++)
        length += snprintf(error->text + length, sizeof error->text - (size_t)length, "%s %s",
                           i > 0 ? "," : "", option_table[i].name);
    return NULL;
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

// Just past the quote that closes the one at `open`, or NULL.
static const char *after_quotes(const char *open)
{
    const char *close = open;
    while ((close = strchr(close + 1, *open)) && close[1] == *open)
        close++;
    return close ? close + 1 : NULL;
}

// `log=on` is a mistake, and should not make a file of that name.
static bool parse_path(struct text text, bool may_be_quoted, char path[OS_PATH_BYTES])
{
    const bool quoted = may_be_quoted && text.start < text.end && is_quote(*text.start);
    uint64_t is_on = 0;
    if (quoted && after_quotes(text.start) != text.end)
        return false;
    if (find_word(text, switch_words, &is_on))
        text.end = text.start;
    size_t length = 0;
    for (const char *c = text.start + quoted; c < text.end - quoted; c++) {
        if (length == OS_PATH_BYTES - 1)
            return false;
        path[length++] = *c;
        c += quoted && *c == *text.start;
    }
    path[length] = '\0';
    return !is_on;
}

static bool store_value(struct options *options, const struct option_rule *option,
                        struct text value, bool in_list)
{
    char *place = (char *)options + option->offset;
    if (option->type == OPTION_PATH)
        return parse_path(value, in_list, place);
    uint64_t number = 1;
    if (value.start && (!parse_value(option->type, value, &number) || number < option->least ||
                        number > option->most))
        return false;
    memcpy(place, &number, sizeof number);
    return true;
}

// Whether an unquoted path runs on into a setting, after the wrong separator.
static bool swallows_a_setting(struct text path)
{
    const char *word = NULL;
    for (const char *c = path.start; c < path.end && !is_quote(*path.start); c++) {
        if (is_space(*c) || *c == ';')
            word = c + 1;
        else if (word && (c + 1 == path.end || c[1] == '=') &&
                 option_named((struct text){word, c + 1}))
            return true;
    }
    return false;
}

// `value.start` is null when the name stands alone.
static bool set(struct options *options, struct text name, struct text value, bool in_list,
                struct option_error *error)
{
    const struct option_rule *option = find_option(trim(name), error);
    if (!option)
        return false;
    if (!value.start && option->type != OPTION_SWITCH) {
        snprintf(error->text, sizeof error->text, "%s needs a value: write %s= and give %s",
                 option->name, option->name, option->acceptable);
        return false;
    }
    value = trim(value);
    if (option->type == OPTION_PATH && in_list && swallows_a_setting(value)) {
        snprintf(error->text, sizeof error->text,
                 "%s cannot be '%.*s': put a comma between settings, or the path in quotes",
                 option->name, shown(value), value.start);
        return false;
    }
    if (!store_value(options, option, value, in_list)) {
        snprintf(error->text, sizeof error->text, "%s cannot be '%.*s': give %s", option->name,
                 shown(value), value.start, option->acceptable);
        return false;
    }
    return true;
}

struct options options_default(void)
{
    return (struct options){.concurrent = true, .process_bytes = 2 * MB, .host_name = "c"};
}

uint64_t option_value(const struct options *options, const struct option_rule *option)
{
    uint64_t value = 0;
    if (option->type != OPTION_PATH)
        memcpy(&value, (const char *)options + option->offset, sizeof value);
    return value;
}

bool options_set(struct options *options, const char *name, const char *value,
                 struct option_error *error)
{
    return set(options, (struct text){name, name + strlen(name)},
               (struct text){value, value + strlen(value)}, false, error);
}

// Separators do not count inside a quoted value.
static const char *end_of_item(const char *text)
{
    const char *rest = text + strcspn(text, "=,\n");
    if (*rest == '=') {
        rest += 1 + strspn(rest + 1, " \t");
        const char *after = is_quote(*rest) ? after_quotes(rest) : NULL;
        rest = after ? after : rest;
    }
    return rest + strcspn(rest, ",\n");
}

bool options_parse(struct options *options, const char *text, struct option_error *error)
{
    while (*text) {
        const char *end = end_of_item(text);
        const struct text item = trim((struct text){text, end});
        text = end + (*end != '\0');
        if (item.start == item.end)
            continue;
        const char *equals = memchr(item.start, '=', (size_t)(item.end - item.start));
        const struct text name = {item.start, equals ? equals : item.end};
        const struct text value = equals ? (struct text){equals + 1, item.end} : (struct text){0};
        if (!set(options, name, value, true, error))
            return false;
    }
    return true;
}
