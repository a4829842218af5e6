#include "cli/report/outline.h"

#include "cli/report/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ADD_ROW(table, ...) add_row(table, (const char *[MOST_COLUMNS]){__VA_ARGS__})

static void add_row(struct table *table, const char *const cells[MOST_COLUMNS])
{
    if (table->row_count < MOST_ROWS)
        memcpy(table->cells[table->row_count++], cells, sizeof table->cells[0]);
}

static struct table *add_table(struct section *section, const char *title, const char *alignments)
{
    struct table *table = section->tables;
    while (table->title != NULL)
        table++;
    table->title = title;
    table->alignments = alignments;
    return table;
}

static void add_note(const char *notes[MOST_NOTES], const char *note)
{
    while (*notes != NULL)
        notes++;
    *notes = note;
}

static void list_worst(struct section *section)
{
    struct table *table = add_table(section, "Longest pauses", "rrrlll");
    ADD_ROW(table, "pause", "at", "number", "collection", "set off by", "longest phase");
    for (size_t i = 0; i < WORST_COUNT && section->account->worst[i].length_ns > 0; i++) {
        const struct pause *pause = &section->account->worst[i];
        const enum phase phase = longest_phase(pause->phase_ns);
        ADD_ROW(table, as_time(pause->length_ns), as_time(pause->at_ns),
                phrase("%.0f", pause->number), describe_pause(pause), meaning_of(&pause->reason),
                phrase("%s, %s", phase_name(phase),
                       as_share(pause->phase_ns[phase], pause->length_ns)));
    }
}

static int by_falling_count(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : strcmp(a->word.text, b->word.text);
}

static void list_tallies(struct section *section, const char *title, struct tallies *tallies)
{
    if (tallies->count == 0)
        return;
    qsort(tallies->items, tallies->count, sizeof *tallies->items, by_falling_count);
    struct table *table = add_table(section, title, "lrrr");
    ADD_ROW(table, "", "pauses", "in all", "longest");
    for (const struct tally *tally = tallies->items; tally < tallies->items + tallies->count;
         tally++)
        ADD_ROW(table, meaning_of(&tally->word), as_count(tally->count), as_time(tally->paused_ns),
                as_time(tally->worst_ns));
}

static void list_phases(struct section *section)
{
    const struct account *account = section->account;
    struct table *table = add_table(section, "Where the pauses went", "lrr");
    ADD_ROW(table, "phase", "in all", "share");
    double left_ns[PHASE_COUNT];
    memcpy(left_ns, account->phase_ns, sizeof left_ns);
    for (enum phase phase = longest_phase(left_ns); left_ns[phase] > account->paused_ns / 100;
         phase = longest_phase(left_ns)) {
        ADD_ROW(table, phase_name(phase), as_time(left_ns[phase]),
                as_share(left_ns[phase], account->paused_ns));
        left_ns[phase] = 0;
    }
}

static struct fact *add_pause_facts(const struct account *account, struct fact *fact)
{
    *fact++ =
        (struct fact){"Paused", as_time(account->paused_ns),
                      phrase("%s of the run, in %s",
                             as_share(account->paused_ns, account->end_ns - account->start_ns),
                             as_count_of(account->pause_count, "pause"))};
    *fact++ = (struct fact){"Longest pause", as_time(account->worst[0].length_ns),
                            phrase("%s over the goal of %s",
                                   as_count_of(account->over_goal_count, "pause"),
                                   as_time(account->last.goal_ns))};
    *fact++ = (struct fact){"Median pause", as_time(account_percentile_ns(account, 0.5)),
                            phrase("99%% within %s, 99.9%% within %s",
                                   as_time(account_percentile_ns(account, 0.99)),
                                   as_time(account_percentile_ns(account, 0.999)))};
    return fact;
}

static const char *describe_marks(const struct account *account)
{
    if (account->mark_count == 0)
        return "generation 2 was never marked";
    const char *marks = phrase("by the last of %s", as_count_of(account->mark_count, "mark"));
    if (account->background_count == 0)
        return marks;
    return phrase("%s; %s in the background cost the program %s and helpers %s", marks,
                  as_count(account->background_count), as_time(account->background_ns[0]),
                  as_time(account->background_ns[1]));
}

static struct fact *add_collection_facts(const struct account *account, struct fact *fact)
{
    const char *survival = account->survival[1] > 0
                               ? phrase("; %s of generation 0 survived when traced",
                                        as_share(account->survival[0], account->survival[1]))
                               : "";
    // Untraced promotion counts the unused ends of threads' pieces too.
    const double most_bytes = account->allocated_bytes + sum_of_areas(account->first_sizes);
    *fact++ = (struct fact){"Promoted", as_size(fmin(account->promoted_bytes, most_bytes)),
                            phrase("to generation 2%s", survival)};
    *fact++ =
        (struct fact){"Alive", account->mark_count > 0 ? as_size(account->live_bytes) : "unknown",
                      describe_marks(account)};
    const struct tally *rule = account->nursery_rules.items;
    for (size_t i = 0; i < account->nursery_rules.count; i++) {
        if (by_falling_count(&account->nursery_rules.items[i], rule) < 0)
            rule = &account->nursery_rules.items[i];
    }
    if (rule != NULL)
        *fact++ =
            (struct fact){"Nursery", as_size(account->last.nursery_bytes),
                          phrase("at the end; most often set by %s", meaning_of(&rule->word))};
    return fact;
}

static void add_facts(struct section *section)
{
    const struct account *account = section->account;
    const double seconds = (account->end_ns - account->start_ns) / 1e9;
    const bool has_paused = account->pause_count > 0;
    struct fact *fact = has_paused ? add_pause_facts(account, section->facts) : section->facts;
    if (seconds <= 0)
        return;
    *fact++ = (struct fact){"Peak memory", as_size(account->peak_resident_bytes),
                            has_paused ? phrase("resident; the heap's objects reached %s",
                                                as_size(account->peak_heap_bytes))
                                       : "resident at the end"};
    *fact++ = (struct fact){"Allocated", as_size(account->allocated_bytes),
                            phrase("%s a second; %s in large objects",
                                   as_size(account->allocated_bytes / seconds),
                                   as_share(account->large_bytes, account->allocated_bytes))};
    if (has_paused)
        add_collection_facts(account, fact);
}

static const char *describe_run(const struct account *account)
{
    const struct process *process = &account->process;
    const char *length = phrase("%s logged", as_time(account->end_ns - account->start_ns));
    const time_t seconds = (time_t)((process->unix_us + account->start_ns / 1e3) / 1e6);
    char date[64];
    struct tm parts;
    if (process->command == NULL || gmtime_r(&seconds, &parts) == NULL ||
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S UTC", &parts) == 0)
        return length;
    return phrase("%s from %s, on gari %s", length, date, process->release.text);
}

static void make_section(struct section *section, struct account *account)
{
    section->account = account;
    section->title = describe_heap(account);
    section->subtitle = describe_run(account);
    if (!account->has_ended)
        add_note(section->notes, "The log has no end for this heap: the program is still running, "
                                 "was killed, or did not free it.");
    if (account->lost_count > 0)
        add_note(section->notes, phrase("%s could not be written, so the totals are too low.",
                                        as_count_of(account->lost_count, "line")));
    if (account->process.settings != NULL && account->process.settings[0] != '\0')
        add_note(section->notes, phrase("It ran with %s on, so its pauses are not typical.",
                                        account->process.settings));
    add_facts(section);
    section->finding_count = findings_of(account, section->findings);
    if (section->finding_count == 0)
        section->verdict = account->pause_count > 0 ? "Nothing here needs attention."
                                                    : "There were no collections.";
    if (account->pause_count == 0)
        return;
    list_worst(section);
    list_tallies(section, "Collections", &account->kinds);
    list_tallies(section, "What set them off", &account->reasons);
    list_tallies(section, "What the policy saw, and did", &account->whys);
    list_phases(section);
}

static void note_skipped(struct outline *outline, struct skipped skipped, const char *why)
{
    if (skipped.count == 1)
        add_note(outline->notes, phrase("Line %zu was left out: %s.", skipped.first_line, why));
    else if (skipped.count > 1)
        add_note(outline->notes, phrase("%s lines were left out, from line %zu on: %s.",
                                        as_count((double)skipped.count), skipped.first_line, why));
}

static void note_damage(struct outline *outline, const struct damage *damage)
{
    note_skipped(outline, damage->cut, "cut short or garbled, as by a crash or a full disk");
    note_skipped(outline, damage->foreign, "not written by gari");
    note_skipped(outline, damage->unknown, "an event that this gari does not know");
    note_skipped(outline, damage->repeated, "repeated or out of order");
    if (damage->first_fault != NULL)
        note_skipped(outline, damage->faulty,
                     phrase("\"%s\" is missing or wrong", damage->first_fault));
}

static int by_interest(const void *left, const void *right)
{
    const struct account *a = *(struct account *const *)left, *b = *(struct account *const *)right;
    if ((a->finding_count > 0) != (b->finding_count > 0))
        return a->finding_count > 0 ? -1 : 1;
    if (a->worst[0].length_ns != b->worst[0].length_ns)
        return a->worst[0].length_ns > b->worst[0].length_ns ? -1 : 1;
    return a->ordinal < b->ordinal ? -1 : 1;
}

static int by_appearance(const void *left, const void *right)
{
    const struct account *a = *(struct account *const *)left, *b = *(struct account *const *)right;
    return a->ordinal < b->ordinal ? -1 : 1;
}

static void list_others(struct table *table, struct account *const accounts[], size_t count)
{
    table->title =
        phrase("%s%s; --pid N shows one in full", as_count_of((double)count, "other heap"),
               count > MOST_OTHERS ? phrase(", of which the first %d", MOST_OTHERS) : "");
    table->alignments = "rrrrl";
    ADD_ROW(table, "findings", "pauses", "longest", "allocated", "");
    for (size_t i = 0; i < count && i < MOST_OTHERS; i++)
        ADD_ROW(table, as_count((double)accounts[i]->finding_count),
                as_count(accounts[i]->pause_count), as_time(accounts[i]->worst[0].length_ns),
                as_size(accounts[i]->allocated_bytes), describe_heap(accounts[i]));
}

struct outline *outline_make(const char *name, struct account *accounts[], size_t count,
                             const struct damage *damage)
{
    for (size_t i = 0; i < count; i++) {
        struct finding findings[MOST_FINDINGS];
        accounts[i]->finding_count = findings_of(accounts[i], findings);
        wording_free();
    }
    struct outline *outline = allocated(calloc(1, sizeof *outline));
    outline->name = name;
    outline->section_count = count < MOST_SECTIONS ? count : MOST_SECTIONS;
    note_damage(outline, damage);
    qsort(accounts, count, sizeof(struct account *), by_interest);
    qsort(accounts, outline->section_count, sizeof(struct account *), by_appearance);
    for (size_t i = 0; i < outline->section_count; i++)
        make_section(&outline->sections[i], accounts[i]);
    if (count > MOST_SECTIONS)
        list_others(&outline->others, accounts + MOST_SECTIONS, count - MOST_SECTIONS);
    return outline;
}
