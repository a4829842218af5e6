#include "cli/report/account.h"

#include "cli/message.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { TIME_BUCKETS = 500, ALLOCATION_BUCKETS = 64, LONG_PAUSE_GOALS = 3 };

// An account starts with its id.
static int compare_ids(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

struct account *accounts_find(struct accounts *accounts, double heap_id)
{
    struct account *const *found = tfind(&heap_id, &accounts->by_id, compare_ids);
    if (found != NULL)
        return *found;
    if (accounts->count == accounts->room) {
        accounts->room = 2 * accounts->room + 4;
        accounts->items =
            allocated(reallocarray(accounts->items, accounts->room, sizeof(struct account *)));
    }
    struct account *account = allocated(calloc(1, sizeof *account));
    accounts->items[accounts->count++] = account;
    account->heap_id = heap_id;
    account->ordinal = accounts->count;
    allocated(tsearch(account, &accounts->by_id, compare_ids));
    return account;
}

static void free_account(void *memory)
{
    struct account *account = memory;
    process_free(&account->process);
    free(account->bins);
    free(account->kinds.items);
    free(account->reasons.items);
    free(account->whys.items);
    free(account->nursery_rules.items);
    free(account->by_time.buckets);
    free(account->by_allocation.buckets);
    free(account);
}

void accounts_free(struct accounts *accounts)
{
    tdestroy(accounts->by_id, free_account);
    free(accounts->items);
}

static struct tally *find_tally(const struct tallies *tallies, const char *word)
{
    for (size_t i = 0; i < tallies->count; i++) {
        if (word_is(&tallies->items[i].word, word))
            return &tallies->items[i];
    }
    return NULL;
}

struct tally tallies_get(const struct tallies *tallies, const char *word)
{
    const struct tally *tally = find_tally(tallies, word);
    return tally != NULL ? *tally : (struct tally){0};
}

// The last place takes every word that there is no room for.
static struct tally *make_tally(struct tallies *tallies, struct word word)
{
    if (tallies->count < MOST_TALLIES) {
        tallies->items =
            allocated(reallocarray(tallies->items, ++tallies->count, sizeof(struct tally)));
        tallies->items[tallies->count - 1] =
            (struct tally){.word = tallies->count < MOST_TALLIES ? word : (struct word){"other"}};
    }
    return &tallies->items[tallies->count - 1];
}

static void add_to_tally(struct tallies *tallies, struct word word, double length_ns)
{
    if (word.text[0] == '\0')
        return;
    struct tally *found = find_tally(tallies, word.text);
    struct tally *tally = found != NULL ? found : make_tally(tallies, word);
    tally->count++;
    tally->paused_ns += length_ns;
    tally->worst_ns = fmax(tally->worst_ns, length_ns);
}

static void add_choices(struct account *account, const struct pause *pause)
{
    add_to_tally(&account->kinds, kind_of(pause), pause->length_ns);
    add_to_tally(&account->reasons, pause->reason, pause->length_ns);
    add_to_tally(&account->nursery_rules, pause->nursery_by, pause->length_ns);
    for (size_t i = 0; i < MOST_WHYS; i++)
        add_to_tally(&account->whys, pause->whys[i], pause->length_ns);
}

// Whether it is so far over the goal that it needs explaining.
static bool pause_is_long(const struct pause *pause)
{
    return pause->goal_ns > 0 && pause->length_ns > LONG_PAUSE_GOALS * pause->goal_ns;
}

static void add_length(struct account *account, const struct pause *pause)
{
    account->pause_count++;
    account->paused_ns += pause->length_ns;
    account->over_goal_count += pause->goal_ns > 0 && pause->length_ns > pause->goal_ns;
    account->long_count += pause_is_long(pause);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        account->phase_ns[phase] += pause->phase_ns[phase];
        account->long_phase_ns[phase] += pause_is_long(pause) ? pause->phase_ns[phase] : 0;
    }
    if (account->bins == NULL)
        account->bins = allocated(calloc(BIN_COUNT, sizeof *account->bins));
    const double bin = log2(fmax(pause->length_ns, 1)) * BINS_PER_DOUBLING;
    account->bins[(size_t)fmin(bin, BIN_COUNT - 1)]++;

    size_t place = WORST_COUNT;
    while (place > 0 && pause->length_ns > account->worst[place - 1].length_ns)
        place--;
    if (place < WORST_COUNT) {
        memmove(&account->worst[place + 1], &account->worst[place],
                (WORST_COUNT - place - 1) * sizeof *pause);
        account->worst[place] = *pause;
    }
}

static void add_sizes(struct account *account, const struct pause *pause)
{
    account->large_bytes += pause->large_bytes;
    account->promoted_bytes += pause->promoted_bytes;
    account->peak_heap_bytes = fmax(account->peak_heap_bytes,
                                    fmax(sum_of_areas(pause->before), sum_of_areas(pause->after)));
    for (enum area area = 0; area < AREA_COUNT; area++)
        account->peak_sizes[area] = fmax(account->peak_sizes[area], pause->after[area]);
    account->survival[0] += pause->survival[0];
    account->survival[1] += pause->survival[1];
}

static void add_marking(struct account *account, const struct pause *pause)
{
    const bool is_finished = word_is(&pause->background, "finished");
    const bool is_over = is_finished || word_is(&pause->background, "abandoned");
    account->ended_mark_ns =
        is_over && account->mark_begun_ns > 0 ? account->end_ns - account->mark_begun_ns : 0;
    if (is_over || word_is(&pause->background, "begun"))
        account->mark_begun_ns = is_over ? 0 : pause->at_ns;
    account->background_count += is_finished;
    account->background_ns[0] += pause->mark_ns[0];
    account->background_ns[1] += pause->mark_ns[1];
    if (!isnan(pause->live_bytes)) {
        account->mark_count++;
        account->live_bytes = pause->live_bytes;
    }
}

static void add_burdens(struct account *account, const struct pause *pause)
{
    account->pinned_pause_count += pause->pin_count >= MANY_PINS;
    account->most_pins = fmax(account->most_pins, pause->pin_count);
    account->most_young_hole_bytes =
        fmax(account->most_young_hole_bytes, pause->holes[AREA_0] + pause->holes[AREA_1]);
    account->waiting_run = pause->waiting_counts[0] >= MANY_WAITING ? account->waiting_run + 1 : 0;
    account->longest_waiting_run = fmax(account->longest_waiting_run, account->waiting_run);
    account->most_waiting = fmax(account->most_waiting, pause->waiting_counts[0]);
}

// A log that was rotated or trimmed takes up the run in the middle.
static void begin_at(struct account *account, const struct pause *pause)
{
    account->start_ns = pause->at_ns;
    memcpy(account->first_sizes, pause->before, sizeof account->first_sizes);
}

bool account_add(struct account *account, struct record *record)
{
    const struct pause *pause = &record->pause;
    if (record->event == EVENT_START) {
        if (account->process.command != NULL)
            return false;
        account->process = record->process;
        record->process = (struct process){0};
        return true;
    }
    if (account->has_ended || pause->at_ns < account->end_ns)
        return false;
    if (account->pause_count == 0 && pause->number != 1 && record->event == EVENT_PAUSE)
        begin_at(account, pause);
    account->end_ns = pause->at_ns + pause->length_ns;
    account->lost_count += record->lost_count;
    account->allocated_bytes += pause->allocated_bytes;
    account->peak_resident_bytes = fmax(account->peak_resident_bytes, pause->resident_bytes);
    account->has_ended = record->event == EVENT_END;
    if (account->has_ended)
        return true;
    add_length(account, pause);
    add_choices(account, pause);
    add_sizes(account, pause);
    add_marking(account, pause);
    add_burdens(account, pause);
    series_add(&account->by_time, pause->at_ns, pause, TIME_BUCKETS);
    series_add(&account->by_allocation, account->allocated_bytes, pause, ALLOCATION_BUCKETS);
    account->last = *pause;
    return true;
}

double bin_start_ns(size_t bin)
{
    return exp2((double)bin / BINS_PER_DOUBLING);
}

double account_percentile_ns(const struct account *account, double share)
{
    const double rank = ceil(share * account->pause_count);
    const double longer_count = account->pause_count - rank;
    if (longer_count < WORST_COUNT)
        return account->worst[(size_t)longer_count].length_ns;
    size_t bin = 0;
    for (size_t seen = account->bins[0]; (double)seen < rank && bin < BIN_COUNT - 1;)
        seen += account->bins[++bin];
    return fmin((bin_start_ns(bin) + bin_start_ns(bin + 1)) / 2,
                account->worst[WORST_COUNT - 1].length_ns);
}
