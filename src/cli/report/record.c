#include "cli/report/record.h"

#include "cli/log_file.h"
#include "cli/message.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ARENA_BYTES = 64 << 10, ARENA_ALIGNMENT = 16 };

static const char opening[] = LOG_OPENING;

// A line makes Jansson allocate some two hundred times, and all of it dies with the line.
static _Thread_local struct {
    _Alignas(ARENA_ALIGNMENT) char bytes[ARENA_BYTES];
    size_t left;
} arena;

static void *arena_allocate(size_t bytes)
{
    if (bytes + ARENA_ALIGNMENT > arena.left)
        return allocated(malloc(bytes));
    arena.left = (arena.left - bytes) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    return arena.bytes + arena.left;
}

static void arena_free(void *memory)
{
    if ((uintptr_t)memory - (uintptr_t)arena.bytes >= ARENA_BYTES)
        free(memory);
}

void record_prepare(void)
{
    json_set_alloc_funcs(arena_allocate, arena_free);
    json_object_seed(0);
}

// Reads the members of one line, and notes in the record the name of one that is wrong.
struct source {
    const json_t *object;
    struct record *record;
};

static double checked(struct source from, const char *name, const json_t *value)
{
    const double number = json_number_value(value);
    if (json_is_number(value) && number >= 0 && number <= 0x1p63)
        return floor(number);
    from.record->fault = from.record->fault != NULL ? from.record->fault : name;
    return 0;
}

static double required(struct source from, const char *name)
{
    return checked(from, name, json_object_get(from.object, name));
}

static double optional(struct source from, const char *name, double fallback)
{
    const json_t *value = json_object_get(from.object, name);
    return value != NULL ? checked(from, name, value) : fallback;
}

static void read_list(struct source from, const char *name, double numbers[], size_t count)
{
    const json_t *list = json_object_get(from.object, name);
    for (size_t i = 0; list != NULL && i < count; i++)
        numbers[i] = checked(from, name, json_array_get(list, i));
}

static struct word word_from(const json_t *value)
{
    struct word word = {0};
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    for (size_t i = 0; text[i] != '\0' && i < WORD_ROOM - 1; i++)
        word.text[i] = isalnum((unsigned char)text[i]) || text[i] == '.' ? text[i] : '_';
    return word;
}

static struct word read_word(struct source from, const char *name)
{
    return word_from(json_object_get(from.object, name));
}

static void read_phases(struct source from, struct pause *pause)
{
    const json_t *phases = json_object_get(from.object, "phases_ns");
    double rest_ns = pause->length_ns;
    for (enum phase phase = 0; phase < PHASE_OTHER; phase++) {
        const json_t *value = json_object_get(phases, phase_name(phase));
        pause->phase_ns[phase] = value ? fmin(checked(from, "phases_ns", value), rest_ns) : 0;
        rest_ns -= pause->phase_ns[phase];
    }
    pause->phase_ns[PHASE_OTHER] = rest_ns;
}

static void read_progress(struct source from, struct pause *pause)
{
    pause->at_ns = required(from, "at_ns");
    pause->allocated_bytes = optional(from, "allocated", 0);
    pause->resident_bytes = optional(from, "resident", NAN);
    from.record->lost_count = optional(from, "lost", 0);
}

static void read_pause(struct source from, struct pause *pause)
{
    read_progress(from, pause);
    pause->number = optional(from, "n", 0);
    pause->length_ns = required(from, "pause_ns");
    pause->generation = optional(from, "generation", 0);
    read_phases(from, pause);
    pause->kind = read_word(from, "kind");
    pause->reason = read_word(from, "reason");
    const json_t *whys = json_object_get(from.object, "why");
    for (size_t i = 0; i < MOST_WHYS; i++)
        pause->whys[i] = word_from(json_array_get(whys, i));
    pause->background = read_word(from, "background");
    pause->nursery_by = read_word(from, "nursery_by");
    pause->large_bytes = optional(from, "allocated_large", 0);
    pause->promoted_bytes = optional(from, "promoted", 0);
    read_list(from, "before", pause->before, AREA_COUNT);
    read_list(from, "after", pause->after, AREA_COUNT);
    read_list(from, "holes", pause->holes, AREA_COUNT);
    pause->committed_bytes = optional(from, "committed", 0);
    pause->live_bytes = optional(from, "live", NAN);
    read_list(from, "survived_0", pause->survival, 2);
    read_list(from, "mark_ns", pause->mark_ns, 2);
    read_list(from, "finalizers", pause->waiting_counts, 2);
    pause->pin_count = optional(from, "pins", 0);
    pause->goal_ns = optional(from, "goal_ns", 0);
    pause->nursery_bytes = optional(from, "nursery", 0);
}

// A terminal would obey a control character, of either of the two ranges that UTF-8 has.
static void print_argument(FILE *stream, const json_t *argument)
{
    const char *text = json_is_string(argument) ? json_string_value(argument) : "";
    const size_t length = json_string_length(argument);
    const char *quote = length == 0 || memchr(text, ' ', length) != NULL ? "'" : "";
    fputs(quote, stream);
    for (size_t i = 0; i < length; i++) {
        const bool is_high = text[i] == '\xc2' && (unsigned char)text[i + 1] < 0xa0;
        const unsigned char c = (unsigned char)text[i += is_high];
        if (is_high || c < ' ' || c == 0x7f)
            fprintf(stream, "\\x%02x", c);
        else
            fputc(c, stream);
    }
    fputs(quote, stream);
}

static char *read_command(const json_t *arguments)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = allocated(open_memstream(&text, &length));
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        fputs(i > 0 ? " " : "", stream);
        print_argument(stream, json_array_get(arguments, i));
    }
    fclose(stream);
    return allocated(text);
}

// Those that make a run unlike an ordinary one.
static char *read_settings(const json_t *settings)
{
    const bool verify = json_object_get(settings, "verify") != NULL;
    const bool stress = json_object_get(settings, "stress") != NULL;
    return format_text("%s%s%s", verify ? "verify" : "", verify && stress ? " and " : "",
                       stress ? "stress" : "");
}

static void read_process(struct source from, struct process *process)
{
    process->release = read_word(from, "release");
    process->host = read_word(from, "host");
    process->id = required(from, "pid");
    process->unix_us = optional(from, "unix_us", 0);
    process->limit_bytes = optional(from, "limit", 0);
    process->is_forked = optional(from, "forked_from", 0) > 0;
    process->command = read_command(json_object_get(from.object, "command"));
    process->settings = read_settings(json_object_get(from.object, "settings"));
}

static enum event read_event(const json_t *object, struct record *record)
{
    const struct source from = {object, record};
    record->format = json_number_value(json_object_get(object, "gari"));
    if (record->format < 1)
        return EVENT_FOREIGN;
    if (record->format > NEWEST_FORMAT)
        return EVENT_TOO_NEW;
    const struct word name = read_word(from, "event");
    const enum event event = word_is(&name, "pause")   ? EVENT_PAUSE
                             : word_is(&name, "start") ? EVENT_START
                             : word_is(&name, "end")   ? EVENT_END
                                                       : EVENT_UNKNOWN;
    if (event != EVENT_UNKNOWN)
        record->heap_id = required(from, "heap");
    if (event == EVENT_PAUSE)
        read_pause(from, &record->pause);
    else if (event == EVENT_START)
        read_process(from, &record->process);
    else if (event == EVENT_END)
        read_progress(from, &record->pause);
    else if (name.text[0] == '\0')
        record->fault = "event";
    return record->fault != NULL ? EVENT_FAULTY : event;
}

// False if it is not JSON.
static bool parse_json(const char *line, size_t length, struct record *record)
{
    arena.left = ARENA_BYTES;
    json_t *object = json_loadb(line, length, JSON_ALLOW_NUL, NULL);
    if (object != NULL)
        record->event = read_event(object, record);
    json_decref(object);
    arena.left = 0;
    return object != NULL;
}

static const char *last_opening(const char *line, size_t length)
{
    const char *last = NULL, *end = line + length;
    for (const char *next = line;
         (next = memmem(next, (size_t)(end - next), opening, strlen(opening))) != NULL; next++)
        last = next;
    return last;
}

void record_parse(const char *line, size_t length, struct record *record)
{
    *record = (struct record){.event = EVENT_BLANK};
    // A machine that crashes may leave zeroes where it had yet to write.
    while (length > 0 && (line[length - 1] == '\0' || isspace((unsigned char)line[length - 1])))
        length--;
    if (length == 0 || parse_json(line, length, record))
        return;
    // After a write that was cut short, the next goes on in the same line.
    const char *last = last_opening(line, length);
    record->follows_cut =
        last != NULL && last > line && parse_json(last, length - (size_t)(last - line), record);
    const bool is_cut =
        last != NULL || (length < strlen(opening) && !memcmp(line, opening, length));
    if (!record->follows_cut)
        record->event = is_cut ? EVENT_CUT : EVENT_FOREIGN;
}

void process_free(struct process *process)
{
    free(process->command);
    free(process->settings);
    *process = (struct process){0};
}

bool word_is(const struct word *word, const char *text)
{
    return strcmp(word->text, text) == 0;
}

struct word kind_of(const struct pause *pause)
{
    if (!word_is(&pause->kind, "young"))
        return pause->kind;
    return pause->generation == 0 ? (struct word){"young_0"} : (struct word){"young_1"};
}

double sum_of_areas(const double bytes[AREA_COUNT])
{
    double sum = 0;
    for (enum area area = 0; area < AREA_COUNT; area++)
        sum += bytes[area];
    return sum;
}

enum phase longest_phase(const double phase_ns[PHASE_COUNT])
{
    enum phase longest = 0;
    for (enum phase phase = 1; phase < PHASE_COUNT; phase++)
        longest = phase_ns[phase] > phase_ns[longest] ? phase : longest;
    return longest;
}
