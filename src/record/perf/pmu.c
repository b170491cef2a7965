#include "record/perf/pmu.h"

#include "util/figure.h"
#include "util/kernel_file.h"

#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

#define DEVICES "%s/sys/bus/event_source/devices"

/* An ARM PMU lists which events below this code it implements, and nothing of the rest. */
enum { ARM_COMMON_EVENTS = 0x40 };
/* Where a generic event's config holds the PMU that it is meant for. */
enum { PMU_TYPE_SHIFT = 32 };

static struct bf_core_id core_id(const char *entry)
{
    g_autofree char *vendor = bf_field_text(entry, "vendor_id");
    double implementer = bf_field_number(entry, "CPU implementer");
    struct bf_core_id core = {
        .family = (unsigned)bf_known_or(implementer, bf_known_or(bf_field_number(entry, "cpu family"), 0)),
        .model = (unsigned)bf_known_or(bf_field_number(entry, vendor ? "model" : "CPU part"), 0)};
    g_strlcpy(core.vendor, vendor ? vendor : bf_known(implementer) ? "arm" : "", sizeof core.vendor);
    return core;
}

/* Some device trees put unlike cores under one PMU; it then gets only the events that any core has. */
static void identify_cores(struct bf_pmu *pmu, char **cpuinfo)
{
    struct bf_core_id chosen = {0};
    for (char **entry = cpuinfo; *entry; entry++) {
        struct bf_core_id core = core_id(*entry);
        unsigned cpu = (unsigned)bf_known_or(bf_field_number(*entry, "processor"), 0);
        if (!*core.vendor || (*pmu->cpus && !bf_range_list_count(pmu->cpus, cpu, cpu)))
            continue;
        if (*chosen.vendor && bf_family_of(&core, pmu->name) != bf_family_of(&chosen, pmu->name)) {
            chosen.model = 0;
            break;
        }
        chosen = core;
    }
    pmu->is_arm_pmu = strcmp(chosen.vendor, "arm") == 0;
    pmu->family = bf_family_of(&chosen, pmu->name);
}

static bool encode_name(const char *table, const char *name, uint64_t *config)
{
    g_autofree char *qualified = table ? g_strconcat(table, "::", name, NULL) : g_strdup(name);
    struct perf_event_attr attr = {.size = sizeof attr};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof request};
    if (pfm_get_os_event_encoding(qualified, PFM_PLM3, PFM_OS_PERF_EVENT, &request) != PFM_SUCCESS ||
        attr.type != PERF_TYPE_RAW)
        return false;
    *config = attr.config;
    return true;
}

/* libpfm4 detects one type of core alone. Naming the table keeps that core's codes off another's PMU. */
static bool encode_by_name(const struct bf_family *family, const struct bf_pmu_event *event, uint64_t *config)
{
    g_auto(GStrv) names = g_strsplit(event->names ? event->names : "", " ", -1);
    g_auto(GStrv) tables = family->tables ? g_strsplit(family->tables, " ", -1) : NULL;
    for (char **name = names; *name; name++) {
        if (!tables && encode_name(NULL, *name, config))
            return true;
        for (char **table = tables; table && *table; table++)
            if (encode_name(*table, *name, config))
                return true;
    }
    return false;
}

static struct bf_event_encoding encode(const struct bf_pmu *pmu, enum bf_role role, bool hybrid)
{
    const struct bf_pmu_event *event = bf_family_event(pmu->family, role);
    if (!event)
        return (struct bf_event_encoding){0};
    if (event->flags & BF_EVENT_GENERIC)
        return (struct bf_event_encoding){.present = true,
                                          .type = PERF_TYPE_HARDWARE,
                                          .config = event->code | (uint64_t)(hybrid ? pmu->type : 0) << PMU_TYPE_SHIFT};
    struct bf_event_encoding encoding = {
        .type = pmu->type, .config = event->code, .speculative = event->flags & BF_EVENT_SPECULATIVE};
    encoding.named = encode_by_name(pmu->family, event, &encoding.config);
    encoding.present = encoding.named || (event->flags & BF_EVENT_RAW);
    return encoding;
}

/* Bit N is set if the PMU implements event N. All are, if it does not say. */
static uint64_t listed_arm_events(const char *root, const struct bf_pmu *pmu)
{
    g_autofree char *path = g_strdup_printf(DEVICES "/%s/events", root, pmu->name);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    uint64_t listed = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *text = bf_kernel_text("%s/%s", path, name);
        if (!text || !g_str_has_prefix(text, "event="))
            continue;
        unsigned long code = strtoul(text + strlen("event="), NULL, 0);
        if (code < ARM_COMMON_EVENTS)
            listed |= UINT64_C(1) << code;
    }
    return listed ? listed : UINT64_MAX;
}

static void choose_events(const char *root, struct bf_pmu *pmu, bool hybrid)
{
    uint64_t listed = pmu->is_arm_pmu ? listed_arm_events(root, pmu) : UINT64_MAX;
    for (int role = 0; role < BF_ROLE_COUNT; role++) {
        struct bf_event_encoding event = encode(pmu, role, hybrid);
        if (event.type != PERF_TYPE_HARDWARE && event.config < ARM_COMMON_EVENTS && !(listed >> event.config & 1))
            event.present = false;
        pmu->events[role] = event;
    }
}

static int by_type(const void *a, const void *b)
{
    return (int)((const struct bf_pmu *)a)->type - (int)((const struct bf_pmu *)b)->type;
}

/* A core's PMU is called "cpu" or has a `cpus` file; those of caches and buses have a `cpumask` instead. */
static void list_core_pmus(const char *root, struct bf_pmus *found)
{
    g_autofree char *path = g_strdup_printf(DEVICES, root);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && found->count < BF_MAX_PMUS && (name = g_dir_read_name(folder));) {
        g_autofree char *cpus = bf_kernel_text("%s/%s/cpus", path, name);
        double type = bf_kernel_number("%s/%s/type", path, name);
        if (!bf_known(type) || (cpus ? !*cpus : strcmp(name, "cpu") != 0))
            continue;
        struct bf_pmu *pmu = &found->pmus[found->count++];
        pmu->type = (uint32_t)type;
        g_strlcpy(pmu->name, name, sizeof pmu->name);
        g_strlcpy(pmu->cpus, cpus ? cpus : "", sizeof pmu->cpus);
    }
    qsort(found->pmus, found->count, sizeof *found->pmus, by_type);
}

void bf_pmus_discover(const char *root, struct bf_pmus *found)
{
    *found = (struct bf_pmus){0};
    list_core_pmus(root, found);
    if (found->count == 0)
        found->pmus[found->count++].type = PERF_TYPE_RAW;

    g_autofree char *text = bf_kernel_text("%s/proc/cpuinfo", root);
    g_auto(GStrv) cpuinfo = g_strsplit(text ? text : "", "\n\n", -1);
    pfm_initialize(); /* if it fails no name is found, and the codes serve */
    for (unsigned i = 0; i < found->count; i++) {
        identify_cores(&found->pmus[i], cpuinfo);
        choose_events(root, &found->pmus[i], found->count > 1);
    }
    pfm_terminate();
}
